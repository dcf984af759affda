//! Measures the time that each phase of a step takes. The simulation never reads these times.

use std::time::{Duration, Instant};

/// A part of a step. The names of the variants appear in Godot's performance monitors.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    /// Moving the agents that were knocked back or are off the ground.
    Throw,
    /// Choosing each agent's rate, sorting agents into bins, and finding their neighbours.
    Sort,
    /// Updating the flow fields. With more than one thread this runs beside the sort and the second
    /// pass, and counts with its share of the threads' time.
    Flow,
    /// Finding each agent's direction.
    Steer,
    /// Pushing overlapping agents apart, and moving the agents forward.
    Walk,
    /// Pushing agents apart a second time, and turning them.
    Settle,
    /// Updating senses and orders, and searching for enemies.
    Think,
    /// Resolving attacks, moving weapons, and ageing corpses.
    Combat,
    /// Waking agents, and putting them to sleep.
    Sleep,
}

impl Phase {
    /// All the phases, in the order in which they run.
    pub const ALL: &[Self] = &[
        Self::Throw,
        Self::Sleep,
        Self::Sort,
        Self::Flow,
        Self::Steer,
        Self::Walk,
        Self::Settle,
        Self::Think,
        Self::Combat,
    ];
}

/// The time that each phase of a step took, summed over its substeps.
#[derive(Clone, Copy, Debug, Default)]
pub struct PhaseTimes([Duration; Phase::ALL.len()]);

impl PhaseTimes {
    /// Returns the time spent in `phase`.
    pub fn get(&self, phase: Phase) -> Duration {
        self.0[phase as usize]
    }

    pub(crate) fn add(&mut self, phase: Phase, time: Duration) {
        self.0[phase as usize] += time;
    }
}

pub fn timed(work: impl FnOnce()) -> Duration {
    let started = Instant::now();
    work();
    started.elapsed()
}

impl super::World {
    /// Returns what the latest step spent its time on.
    pub fn phase_times(&self) -> PhaseTimes {
        self.times
    }
}
