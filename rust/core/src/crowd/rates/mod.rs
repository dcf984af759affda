//! Simulates each agent as often as its situation needs.
//!
//! In a large crowd, the ground that is far from every target, enemy and observer is divided into
//! four *bands* with about as many agents each. The bands take turns, and each turn moves a band
//! four steps into the future. Every step therefore costs about the same. Queries and drawing find a
//! body of a band part of the way along its latest move.
//!
//! A few agents that are much faster than the rest have a set of their own, with shorter substeps.
//!
//! A body keeps its present position when it changes its set, so it never jumps. [`ghosts`] carry
//! the contacts between the sets.

pub mod ghosts;
pub mod layout;
pub mod near;
pub mod regrouping;
pub mod substeps;

mod storeys;

use serde::{Deserialize, Serialize};

use super::bodies::BodySet;
use super::bodies::attributes::timer;
use super::bodies::sets::{ACTIVE_SETS, BANDS};
use super::input::CrowdInput;
use super::solver::context::{LONGEST_SUBSTEP, Substep};
use super::{Crowd, CrowdId, World};
use layout::Layout;
use near::NearGround;
use substeps::{MAX_SUBSTEPS, firmness};

/// Rates are reduced once a world has more than the first number of agents, and until it has fewer
/// than the second. The gap keeps a crowd near the limit from switching back and forth.
const LARGE_CROWD: [usize; 2] = [12_000, 11_000];
/// Rates are not reduced if more than one agent in this many must stay at the full rate,
/// because the ghosts around those agents would cost more than the bands save.
const FULL_RATE_ONE_IN: usize = 8;
/// After all agents had to return to the full rate, they stay there for this many steps.
const PAUSE_STEPS: u32 = 30;
/// The bands are laid out again once in this many steps.
const LAYOUT_INTERVAL: u32 = 32;

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Rates {
    /// This is `None` while the bands are not in use.
    pub reduced: Option<ReducedRate>,
    /// The number of steps before rates may be reduced again.
    pause: u32,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct ReducedRate {
    /// The number of steps since rates were reduced. It decides whose turn it is.
    steps: u32,
    /// The lengths of the latest steps. A turn simulates their sum, so no time is lost or gained
    /// when the steps differ in length.
    recent_seconds: [f32; BANDS],
    pub layout: Layout,
    near: NearGround,
}

impl Rates {
    /// Returns [`Bodies::leads`](super::bodies::Bodies::leads) once `done` of the latest step has
    /// been simulated, from 0 to 1.
    pub fn leads(&self, done: f32) -> [f32; ACTIVE_SETS] {
        let mut leads = [0.0; ACTIVE_SETS];
        if let Some(reduced) = &self.reduced {
            for band in 0..BANDS {
                let steps_ago = (reduced.turn() + BANDS - band) % BANDS;
                leads[BodySet::band(band).index()] = 1.0 - (steps_ago as f32 + done) / BANDS as f32;
            }
        }
        leads
    }

    pub fn is_in_range(&self) -> bool {
        self.reduced.as_ref().is_none_or(|reduced| {
            let is_step = |seconds: &f32| (0.0..=1.0).contains(seconds);
            reduced.recent_seconds.iter().all(is_step) && reduced.layout.is_in_range()
        })
    }
}

impl ReducedRate {
    /// Returns the index of the band whose turn it is in the latest step.
    fn turn(&self) -> usize {
        self.steps as usize % BANDS
    }

    pub fn due_band(&self) -> BodySet {
        BodySet::band(self.turn())
    }

    /// Returns the seconds that the present turn simulates.
    pub fn seconds(&self) -> f32 {
        self.recent_seconds.iter().sum()
    }

    /// Returns the present turn as one substep, and the number of parts that it needs. `now` is the
    /// world's time.
    pub fn substep(&self, now: f64) -> (Substep, u32) {
        let seconds = self.seconds();
        let needed =
            (seconds / (LONGEST_SUBSTEP * BANDS as f32)).max(self.layout.strides_in(seconds));
        let units = |time: f64| (time * timer::PER_SECOND) as u64;
        let substep = Substep {
            number: self.steps / BANDS as u32,
            seconds,
            firmness: firmness(needed),
            timer_units: (units(now + f64::from(seconds)) - units(now)).min(255) as u8,
            is_first: true,
        };
        (substep, (needed.ceil() as u32).clamp(1, MAX_SUBSTEPS))
    }
}

impl Crowd {
    fn keeps_full_rate(&self) -> bool {
        self.settings.rules.full_rate_distance == f32::INFINITY
    }
}

impl World {
    /// Returns how many of a crowd's agents are simulated at a reduced rate.
    pub fn at_reduced_rate(&self, crowd: CrowdId) -> usize {
        let bodies = &self.state.bodies;
        let places = BodySet::bands().flat_map(|set| bodies.places_in(set));
        places
            .filter(|&place| bodies.crowd(place) == crowd.0)
            .count()
    }

    /// Starts the turn of the next band. Call this at the start of a step of `seconds`.
    pub(super) fn update_rates(&mut self, inputs: &[CrowdInput], seconds: f32) {
        let is_reduced = self.state.rates.reduced.is_some();
        if !self.may_reduce_rates() {
            return self.restore_full_rate();
        } else if !is_reduced && self.state.rates.pause > 0 {
            self.state.rates.pause -= 1;
            return;
        }
        let mut reduced = (self.state.rates.reduced.take()).unwrap_or_else(|| ReducedRate {
            steps: u32::MAX,
            recent_seconds: [seconds; BANDS],
            layout: Layout::default(),
            near: NearGround::default(),
        });
        reduced.steps = reduced.steps.wrapping_add(1);
        reduced.recent_seconds[reduced.turn()] = seconds;
        if reduced.steps.is_multiple_of(LAYOUT_INTERVAL) {
            let count = self.active_count();
            (reduced.layout).update(&self.state.bodies, count, &mut self.scratch.sample);
        }
        let frame = self.state.frame;
        let observers = inputs.iter().flat_map(|input| &input.observers);
        let observers = observers.map(|&position| frame.to_local(position));
        let has_far_ground = self.update_near_ground(&mut reduced, observers);
        self.state.rates.reduced = Some(reduced);
        if !has_far_ground {
            self.restore_full_rate();
        }
    }

    fn may_reduce_rates(&self) -> bool {
        let (state, mut all, mut at_full_rate) = (&self.state, 0, 0);
        for (id, crowd) in state.crowds.enabled() {
            // Sleeping agents count too. Otherwise falling asleep would change the rate, and the
            // firmer contacts would wake the agents again.
            let count = crowd.records.living();
            // All bodies of a band must be equally far ahead, so the crowds must step together.
            let steps_apart =
                !self.scratch.participants.moves(id.0) && !state.clock.is_paused(crowd);
            if steps_apart && count > 0 {
                return false;
            }
            all += count;
            at_full_rate += if crowd.keeps_full_rate() { count } else { 0 };
        }
        all > LARGE_CROWD[usize::from(state.rates.reduced.is_some())]
            && at_full_rate <= all / FULL_RATE_ONE_IN
    }

    /// Moves the bodies of all bands to the full rate, and keeps them there for a while.
    pub(super) fn restore_full_rate(&mut self) {
        if self.state.rates.reduced.take().is_some() {
            self.state.rates.pause = PAUSE_STEPS;
            self.empty_sets(BodySet::bands());
            self.state.bodies.leads = Default::default();
        }
    }
}
