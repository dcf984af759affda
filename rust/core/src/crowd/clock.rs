//! Counts ticks and simulated time.
//!
//! In one *tick* each crowd takes at most one *step*, together with the others or in turn. A step
//! is simulated as one or more *substeps*.

use serde::{Deserialize, Serialize};

use super::bodies::attributes::timer;
use super::input::CrowdInput;
use super::{Crowd, CrowdId, World, WorldState};

/// A time may be over this many seconds early, so that rounding does not add a tick to it.
pub const TIME_TOLERANCE: f64 = 1e-5;

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct WorldClock {
    pub tick: u64,
    /// The simulated time at the start of the present tick, in seconds.
    pub tick_began: f64,
    /// The simulated time at the end of the longest step of the present tick.
    seconds: f64,
}

/// Each crowd has its own clock, because it can be paused or stepped by itself.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct CrowdClock {
    pub seconds: f64,
    /// Work that is not done in every substep is scheduled by this number.
    substeps: u32,
    /// The value of `seconds` before the latest step.
    pub step_began: f64,
    /// The length of the latest step, in seconds.
    pub latest_step: f32,
    /// The world's tick in which the crowd last stepped.
    pub last_tick: u64,
}

impl WorldClock {
    pub fn has_stepped(self, crowd: &Crowd) -> bool {
        crowd.clock.last_tick == self.tick
    }

    /// Returns whether the crowd has missed a whole tick, and is not just waiting for its turn.
    pub fn is_paused(self, crowd: &Crowd) -> bool {
        self.tick.saturating_sub(crowd.clock.last_tick) > 1
    }

    pub fn is_in_range(self) -> bool {
        self.tick < 1 << 62 && [self.tick_began, self.seconds].into_iter().all(is_time)
    }
}

impl CrowdClock {
    pub fn is_in_range(self) -> bool {
        is_time(self.seconds) && (0.0..=1.0).contains(&self.latest_step)
    }
}

fn is_time(seconds: f64) -> bool {
    (0.0..=1e15).contains(&seconds)
}

impl World {
    /// Returns the number of ticks that the world has simulated.
    pub fn tick(&self) -> u64 {
        self.state.clock.tick
    }
}

impl WorldState {
    /// Starts a new tick, unless other crowds have stepped in the present tick and these have not.
    pub(super) fn start_clocks(&mut self, inputs: &[CrowdInput]) {
        let (clock, crowds) = (&mut self.clock, &mut self.crowds);
        let has_stepped = |input: &CrowdInput| clock.has_stepped(&crowds[input.crowd]);
        let joins_tick = !inputs.iter().any(has_stepped)
            && crowds.enabled().any(|(_, crowd)| clock.has_stepped(crowd));
        if !joins_tick {
            (clock.tick, clock.tick_began) = (clock.tick + 1, clock.seconds);
        }
        let substeps_of = |input: &CrowdInput| crowds[input.crowd].clock.substeps;
        let substeps = inputs.iter().map(substeps_of).max().unwrap_or(0);
        for input in inputs {
            let own = &mut crowds[input.crowd].clock;
            (own.step_began, own.substeps, own.last_tick) = (own.seconds, substeps, clock.tick);
        }
    }

    /// Advances the clocks through substep `index` of a step. Returns the number of that substep,
    /// and how far it counts the agents' timers down.
    pub(super) fn advance_clocks(
        &mut self,
        stepping: &[CrowdId],
        index: u32,
        seconds: f32,
    ) -> (u32, u8) {
        let mut number = 0;
        for &crowd in stepping {
            let own = &mut self.crowds[crowd].clock;
            own.seconds += f64::from(seconds);
            own.substeps = own.substeps.wrapping_add(1);
            number = own.substeps;
        }
        let [start, end] = [index, index + 1]
            .map(|done| self.clock.tick_began + f64::from(seconds) * f64::from(done));
        self.clock.seconds = self.clock.seconds.max(end);
        let units = |time: f64| (time * timer::PER_SECOND) as u64;
        (number, (units(end) - units(start)) as u8)
    }
}
