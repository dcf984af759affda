//! Tracks how long the things that would wake a crowd's agents have stayed the same.

use serde::{Deserialize, Serialize};

/// The seconds after which agents have had time to think about a change, and to start moving.
const SETTLING_TIME: f32 = 0.5;

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Stability {
    /// This covers the crowd's kinds, its team and the position of the grid.
    pub settings: StableTime,
    /// This covers the edits that may change a path, as long as the crowd has a target.
    pub walls: StableTime,
    /// This covers what the agents without an order walk to.
    pub way: StableTime,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct StableTime {
    fingerprint: u64,
    seconds: f32,
}

impl Stability {
    /// Returns whether the paths of the agents without an order have stayed the same for a while.
    pub fn has_steady_way(&self) -> bool {
        self.walls.has_lasted() && self.way.has_lasted()
    }
}

impl StableTime {
    pub fn has_lasted(self) -> bool {
        self.seconds >= SETTLING_TIME
    }

    /// Lets `seconds` pass, or starts again from zero if the fingerprint has changed. Returns
    /// whether a change ended a time that had been long enough for agents to fall asleep.
    pub fn observe(&mut self, fingerprint: u64, seconds: f32) -> bool {
        if fingerprint == self.fingerprint {
            self.seconds = (self.seconds + seconds).min(SETTLING_TIME);
            return false;
        }
        let had_lasted = self.has_lasted();
        (self.fingerprint, self.seconds) = (fingerprint, 0.0);
        had_lasted
    }
}
