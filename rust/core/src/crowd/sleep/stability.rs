//! For how long nothing has changed that a crowd's sleepers would have to answer.

use serde::{Deserialize, Serialize};

/// The seconds after which agents have had time to think about a change, and to start moving.
const SETTLING_TIME: f32 = 0.5;

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Stability {
    /// Its kinds, its team and where the grid is.
    pub settings: StableTime,
    /// The walls, while it has a target.
    pub walls: StableTime,
    /// What those with no order walk to.
    pub way: StableTime,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct StableTime {
    fingerprint: u64,
    seconds: f32,
}

impl Stability {
    /// Whether those who have no order would go on as they are.
    pub fn has_steady_way(&self) -> bool {
        self.walls.has_lasted() && self.way.has_lasted()
    }
}

impl StableTime {
    pub fn has_lasted(self) -> bool {
        self.seconds >= SETTLING_TIME
    }

    /// Lets `seconds` pass. Returns whether a stillness that had lasted is over.
    pub fn observe(&mut self, fingerprint: u64, seconds: f32) -> bool {
        if fingerprint == self.fingerprint {
            self.seconds = (self.seconds + seconds).min(SETTLING_TIME);
            return false;
        }
        std::mem::replace(
            self,
            Self {
                fingerprint,
                seconds: 0.0,
            },
        )
        .has_lasted()
    }
}
