//! Configuration warnings that depend on other nodes, which signal none of their edits.

use godot::prelude::*;

const SECONDS_BETWEEN_LOOKS: f64 = 0.25;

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

/// The messages whose condition holds.
pub fn those_that_apply<'a>(
    warnings: impl IntoIterator<Item = (bool, &'a str)>,
) -> PackedStringArray {
    let warnings = warnings.into_iter().filter(|(applies, _)| *applies);
    warnings.map(|(_, message)| message.into()).collect()
}
