//! Decides how many frames a peer replays in each of its own ticks.
//!
//! A peer that runs out of frames waits, so its reserve grows until it covers the jitter of the
//! connection. A reserve that goes unused is given up again.

/// The host sends this many frames at a time, because a message has more overhead than a frame has
/// content.
pub const FRAMES_PER_BATCH: usize = 3;

/// With more frames than this waiting, a peer catches up as fast as it may.
const FAR_BEHIND: usize = 24;
const MAX_FRAMES_PER_TICK: usize = 8;
/// The reserve is measured over this many ticks.
const WINDOW_TICKS: u32 = 120;
/// A peer that gives up a reserve replays one extra frame in this many ticks, which is hard to see.
const TICKS_PER_EXTRA_FRAME: u32 = 4;

#[derive(Default)]
pub struct Pacing {
    is_catching_up: bool,
    ticks: u32,
    /// The fewest frames that were left after any tick of this window.
    lowest: Option<usize>,
    extra_frames: usize,
}

impl Pacing {
    pub fn catch_up(&mut self) {
        *self = Self {
            is_catching_up: true,
            ..Self::default()
        };
    }

    pub fn frames_due(&mut self, waiting: usize) -> usize {
        if waiting > FAR_BEHIND || (self.is_catching_up && waiting > 2 * FRAMES_PER_BATCH) {
            self.catch_up();
            return (waiting - FRAMES_PER_BATCH).min(MAX_FRAMES_PER_TICK);
        }
        (self.is_catching_up, self.ticks) = (false, (self.ticks + 1) % WINDOW_TICKS);
        let is_extra = self.extra_frames > 0 && self.ticks.is_multiple_of(TICKS_PER_EXTRA_FRAME);
        self.extra_frames -= usize::from(is_extra);
        let due = waiting.min(1 + usize::from(is_extra));
        self.lowest = Some(self.lowest.unwrap_or(usize::MAX).min(waiting - due));
        if self.ticks == 0 {
            self.extra_frames = self.lowest.take().unwrap_or(0).saturating_sub(1);
        }
        due
    }
}
