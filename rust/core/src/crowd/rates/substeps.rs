//! Chooses how many substeps a step needs, and which agents are too fast for them.

use fearless_simd::dispatch;
use fearless_simd::prelude::*;

use crate::crowd::World;
use crate::crowd::bodies::BodySet;
use crate::crowd::bodies::list::BodyList;
use crate::crowd::geometry::lanes::{Floats, load, only, set_lanes, splat};
use crate::crowd::routing::participants::Participants;
use crate::crowd::solver::context::LONGEST_SUBSTEP;

/// A longer step drops the rest of its time, so that one slow frame does not cause the next.
pub const MAX_SUBSTEPS: u32 = 16;
/// A step of at least this fraction of the longest stable substep corrects overlaps in full.
const FIRM_SUBSTEP: f32 = 0.9;
/// The farthest that an agent may walk in one substep at the full rate, in its own radii.
const LONGEST_STRIDE: f32 = 0.4;
/// With its ghosts, an agent that is simulated apart from its neighbours costs as much as this many
/// others.
const OUTLIER_COST: usize = 16;
/// A substep of a set costs as much as this many agents, however small the set is.
const SET_COST: usize = 100;

/// How one step is divided.
#[derive(Clone, Copy, Default)]
pub struct SubstepPlan {
    pub count: u32,
    pub firmness: f32,
    /// Each substep of the fast set is divided into this many parts. It is zero if that set is not
    /// needed.
    pub fast_parts: u32,
    /// An agent belongs in the fast set if it is faster than this, in radii per second.
    pub speed_limit: f32,
}

/// Counts agents by the number of substeps that they need. The index is that number minus one.
#[derive(Default)]
pub struct SubstepNeeds([usize; MAX_SUBSTEPS as usize]);

impl SubstepNeeds {
    pub fn add(&mut self, needed: f32, agents: usize) {
        self.0[(needed.ceil() as usize).clamp(1, self.0.len()) - 1] += agents;
    }

    pub fn most(&self) -> u32 {
        self.0.iter().rposition(|&count| count > 0).unwrap_or(0) as u32 + 1
    }

    /// Returns the number of substeps that costs least, if each agent that needs more is simulated
    /// apart from the rest with `outlier_substeps`.
    pub fn cheapest(&self, fewest: u32, outlier_substeps: u32) -> u32 {
        let agents: usize = self.0.iter().sum();
        let cost = |&substeps: &u32| {
            let outliers: usize = self.0[substeps as usize..].iter().sum();
            let apart = outliers.min(1) * SET_COST + outliers * OUTLIER_COST;
            substeps as u64 * agents as u64 + u64::from(outlier_substeps) * apart as u64
        };
        (fewest..=self.most()).min_by_key(cost).unwrap_or(fewest)
    }
}

/// Returns [`Substep::firmness`](crate::crowd::solver::context::Substep::firmness) for a step that
/// is `needed` times as long as the longest stable substep.
pub fn firmness(needed: f32) -> f32 {
    (needed / FIRM_SUBSTEP).min(1.0)
}

/// Returns the speeds of a block in radii per second, and zero for vacant places.
#[inline(always)]
pub fn speeds_in<S: Simd>(simd: S, bodies: &BodyList, block: usize) -> Floats<S> {
    let radius = load(simd, &bodies.radii.0[block]);
    let speed = load(simd, &bodies.attributes[block].speed);
    only(radius.simd_gt(0.0), speed / radius)
}

/// The speeds of the agents at the full rate or above, in radii per second.
#[derive(Default)]
struct SpeedCensus {
    /// The needs of the agents that step, and are too fast for the fewest substeps.
    needs: SubstepNeeds,
    fast_agents: usize,
    /// The top speed of the other agents that step.
    top_of_rest: f32,
    top_of_all: f32,
}

impl SpeedCensus {
    /// `stride_speed` is the speed at which the whole step takes the longest stride.
    #[inline(always)]
    fn add<S: Simd>(
        &mut self,
        simd: S,
        bodies: &BodyList,
        participants: &Participants,
        stride_speed: f32,
        fewest: u32,
    ) {
        let (mut of_rest, mut of_all) =
            (splat(simd, self.top_of_rest), splat(simd, self.top_of_all));
        for (block, owners) in bodies.owners.iter().enumerate() {
            let all = speeds_in(simd, bodies, block);
            let speeds = only(participants.who_moves(simd, owners), all);
            let is_fast = speeds.simd_gt(stride_speed * fewest as f32);
            (of_rest, of_all) = (of_rest.max(only(!is_fast, speeds)), of_all.max(all));
            for lane in set_lanes(is_fast.to_bitmask()) {
                self.needs.add(speeds[lane] / stride_speed, 1);
                self.fast_agents += 1;
            }
        }
        (self.top_of_rest, self.top_of_all) = (of_rest.reduce_max(), of_all.reduce_max());
    }
}

impl World {
    pub(in crate::crowd) fn plan_substeps(&mut self, delta: f32) -> SubstepPlan {
        let (least, stride_speed) = (delta / LONGEST_SUBSTEP, LONGEST_STRIDE / delta);
        let fewest = (least.ceil() as u32).clamp(1, MAX_SUBSTEPS);
        let mut plan = SubstepPlan {
            count: fewest,
            firmness: firmness(least),
            fast_parts: 0,
            speed_limit: f32::INFINITY,
        };
        // The cached top speed is only an upper bound and is not saved. It may be used only where
        // the exact speeds would give the same plan.
        let changes_nothing = |speed: f32| {
            speed <= stride_speed * fewest as f32 && firmness(speed / stride_speed) <= plan.firmness
        };
        if self.broadphase.top_speed.is_some_and(changes_nothing) {
            return plan;
        }
        let (mut census, mut agents) = (SpeedCensus::default(), 0);
        for set in [BodySet::FULL_RATE, BodySet::FAST] {
            let (bodies, participants) = (self.state.bodies.list(set), &self.scratch.participants);
            dispatch!(self.simd.0, simd => census.add(simd, bodies, participants, stride_speed, fewest));
            agents += self.broadphase.sets[set.index()].count;
        }
        self.broadphase.top_speed = Some(census.top_of_all);
        census.needs.add(0.0, agents - census.fast_agents);
        let most = census.needs.most();
        plan.count = census.needs.cheapest(fewest, most);
        plan.firmness = match plan.count > fewest {
            true => 1.0,
            false => firmness(least.max(census.top_of_rest / stride_speed)),
        };
        if plan.count < most {
            plan.fast_parts = most.div_ceil(plan.count);
            plan.speed_limit = stride_speed * plan.count as f32;
        }
        plan
    }
}
