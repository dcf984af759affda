//! Polls for configuration warnings that depend on other nodes, because those nodes do not signal
//! their edits. The editor shows the warnings, and a debug build of a game logs them.

use std::sync::LazyLock;

use godot::classes::Os;
use godot::prelude::*;

use super::scene::in_editor;

const SECONDS_BETWEEN_CHECKS: f64 = 0.25;
/// In a game, a script has this many frames to supply what a node lacks.
pub const SETUP_FRAMES: u32 = 300;

static IS_DEBUG_GAME: LazyLock<bool> =
    LazyLock::new(|| Os::singleton().is_debug_build() && !in_editor());

/// Limits how often the editor checks for warnings, and remembers which ones it shows.
#[derive(Default)]
pub struct WarningWatch {
    wait: f64,
    /// This is `None` at first, when the editor shows the warnings from loading the scene.
    shown: Option<PackedStringArray>,
}

impl WarningWatch {
    /// Advances the timer by `seconds` and returns whether another check is due.
    pub fn is_due(&mut self, seconds: f64) -> bool {
        self.wait -= seconds;
        let due = self.wait <= 0.0;
        if due {
            self.wait = SECONDS_BETWEEN_CHECKS;
        }
        due
    }

    pub fn wait_at_least(&mut self, seconds: f64) {
        self.wait = self.wait.max(seconds);
    }

    /// Stores `warnings` and returns whether they differ from those of the last check.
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
    /// Returns true on the first call and on every `interval`th call after it, but only in a debug
    /// build of a game.
    pub fn is_due(&mut self, interval: u32) -> bool {
        let is_due = self.looks.is_multiple_of(interval) | std::mem::take(&mut self.is_urgent);
        self.looks = self.looks.wrapping_add(1);
        is_due && *IS_DEBUG_GAME
    }

    /// Works like `is_due` for a node that checks only once.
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

    /// Logs the warnings that have not been logged before.
    pub fn log(&mut self, node: &Node, warnings: &PackedStringArray) {
        for warning in warnings.as_slice() {
            if !self.logged.contains(warning) {
                godot_warn!("{} \"{}\": {warning}", node.get_class(), node.get_name());
                self.logged.push(warning);
            }
        }
    }
}

/// Returns the messages whose condition is true.
pub fn those_that_apply<'a>(
    warnings: impl IntoIterator<Item = (bool, &'a str)>,
) -> PackedStringArray {
    let warnings = warnings.into_iter().filter(|(applies, _)| *applies);
    warnings.map(|(_, message)| message.into()).collect()
}
