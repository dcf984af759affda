//! Configuration warnings that depend on other nodes, which signal none of their edits. The
//! editor shows them, and a debug build of a game logs them.

use std::sync::LazyLock;

use godot::classes::Os;
use godot::prelude::*;

use super::scene::in_editor;

const SECONDS_BETWEEN_LOOKS: f64 = 0.25;
/// In a game, a script has this many frames to supply what a node lacks.
pub const SETUP_FRAMES: u32 = 300;

static IS_DEBUG_GAME: LazyLock<bool> =
    LazyLock::new(|| Os::singleton().is_debug_build() && !in_editor());

/// Paces the editor's checks, and remembers what it shows.
#[derive(Default)]
pub struct WarningWatch {
    wait: f64,
    /// `None` at first, when the editor shows whatever held as the scene loaded.
    shown: Option<PackedStringArray>,
}

impl WarningWatch {
    /// Whether it is time for another look, after a frame of `seconds`.
    pub fn is_due(&mut self, seconds: f64) -> bool {
        self.wait -= seconds;
        let due = self.wait <= 0.0;
        if due {
            self.wait = SECONDS_BETWEEN_LOOKS;
        }
        due
    }

    pub fn wait_at_least(&mut self, seconds: f64) {
        self.wait = self.wait.max(seconds);
    }

    /// Whether `warnings` differ from those of the last look.
    pub fn changed(&mut self, warnings: PackedStringArray) -> bool {
        self.shown.replace(warnings) != self.shown
    }
}

/// The warnings that a node has logged in a running game.
#[derive(Default)]
pub struct WarningLog {
    looks: u32,
    is_urgent: bool,
    logged: PackedStringArray,
}

impl WarningLog {
    /// Whether to look now. That is so on the first call, and on every `interval`th after it.
    pub fn is_due(&mut self, interval: u32) -> bool {
        let is_due = self.looks.is_multiple_of(interval) | std::mem::take(&mut self.is_urgent);
        self.looks = self.looks.wrapping_add(1);
        is_due && *IS_DEBUG_GAME
    }

    /// Like `is_due`, for a node that looks only once.
    pub fn is_first_look(&mut self) -> bool {
        self.is_due(u32::MAX)
    }

    /// Whether a script has had its time to set the node up. In the editor no script will.
    pub fn is_setup_over(&self) -> bool {
        self.looks > SETUP_FRAMES || in_editor()
    }

    pub fn look_next_time(&mut self) {
        self.is_urgent = true;
    }

    /// Logs those that it has not logged yet.
    pub fn log(&mut self, node: &Node, warnings: &PackedStringArray) {
        for warning in warnings.as_slice() {
            if !self.logged.contains(warning) {
                godot_warn!("{} \"{}\": {warning}", node.get_class(), node.get_name());
                self.logged.push(warning);
            }
        }
    }
}

/// The messages whose condition holds.
pub fn those_that_apply<'a>(
    warnings: impl IntoIterator<Item = (bool, &'a str)>,
) -> PackedStringArray {
    let warnings = warnings.into_iter().filter(|(applies, _)| *applies);
    warnings.map(|(_, message)| message.into()).collect()
}
