//! A timer for each phase of a step. Nothing in the simulation reads them.

use std::time::{Duration, Instant};

/// A part of a step.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    /// Moving the agents that were knocked back.
    Throw,
    /// Sorting agents into bins, and finding their neighbours.
    Sort,
    /// Spreading the flow fields. With more than one thread it runs beside the sort.
    Flow,
    /// Finding each agent's direction.
    Steer,
    /// Separating and walking.
    Walk,
    /// Separating once more, and turning.
    Settle,
    /// Senses, orders and the search for foes.
    Think,
    /// Blows and corpses.
    Combat,
    /// Waking agents, and putting them to sleep.
    Sleep,
}

impl Phase {
    /// In the order in which they run.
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

/// How long each phase of a step took, over all its ticks.
#[derive(Clone, Copy, Debug, Default)]
pub struct PhaseTimes([Duration; Phase::ALL.len()]);

impl PhaseTimes {
    /// The time spent in `phase`.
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
