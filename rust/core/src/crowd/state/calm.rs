//! For how long nothing has changed that a crowd's sleepers would have to answer.

use serde::{Deserialize, Serialize};

/// The seconds after which agents have had time to think about a change, and to start moving.
const SETTLING_TIME: f32 = 0.5;

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Calm {
    /// Its kinds, its team and where the grid is.
    pub settings: Stillness,
    pub walls: Stillness,
    /// What those with no order walk to, and the walls in between.
    pub way: Stillness,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Stillness {
    fingerprint: u64,
    seconds: f32,
}

impl Stillness {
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
