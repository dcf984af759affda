//! Sorts, steers and moves the active sets in a substep, and advances the flow fields meanwhile.

use std::time::Duration;

use smallvec::SmallVec;

use super::World;
use super::bodies::{BodySet, level};
use super::phases::{Phase, timed};
use super::routing::roles::Goal;
use super::routing::route::Route;
use super::routing::survey::SURVEY_INTERVAL;
use super::routing::{RoutingContext, finish_spreading, spread};
use super::solver::Solver;
use super::solver::context::{Substep, SubstepContext};

/// With more active agents than this, a substep that runs a regular survey of the agents does not
/// also advance the flow fields.
const MAX_AGENTS_FOR_SHORT_SURVEY: usize = 20_000;

/// At reduced rates, each time this many active agents halve the number of surveys, down to a quarter.
const AGENTS_FOR_RARE_SURVEYS: usize = 80_000;

/// Beyond this many radii from the origin, rounding noticeably changes a slow agent's movement.
const FAR_FROM_ORIGIN: f32 = 2048.0;

/// The working memory of the full-rate set, of the fast set, and of the bands, which share theirs.
#[derive(Default)]
pub struct Solvers([Solver; 3]);

impl std::ops::Index<BodySet> for Solvers {
    type Output = Solver;

    fn index(&self, set: BodySet) -> &Solver {
        &self.0[set.index().min(2)]
    }
}

impl std::ops::IndexMut<BodySet> for Solvers {
    fn index_mut(&mut self, set: BodySet) -> &mut Solver {
        &mut self.0[set.index().min(2)]
    }
}

/// The work on the flow fields in one substep. It cannot be split between threads, so one thread
/// does it while the others sort and settle the first set that moves.
#[derive(Clone, Copy)]
struct FlowWork {
    has_survey: bool,
    spreads: bool,
}

impl World {
    /// Returns the sets that are sorted in the present step. The bins of the other sets differ after
    /// a load, so no result may depend on them.
    pub(super) fn moved_sets(&self) -> impl Iterator<Item = BodySet> + Clone + use<> {
        let band = self
            .state
            .rates
            .reduced
            .as_ref()
            .map(|reduced| reduced.due_band());
        let fast = (self.scratch.plan.fast_parts > 0).then_some(BodySet::FAST);
        band.into_iter().chain([BodySet::FULL_RATE]).chain(fast)
    }

    /// Moves the sets through one substep. A band takes its whole turn if the substep `is_first` in
    /// its step.
    pub(super) fn move_active_sets(&mut self, substep: Substep, is_first: bool) {
        let sets = self.moved_sets().filter(|set| is_first || !set.is_band());
        self.run_phase(Phase::Sort, |world| {
            sets.clone().for_each(|set| world.cross_seams(set));
            world.take_outsiders_in();
        });
        let is_regular = substep.number.is_multiple_of(self.survey_interval());
        let is_due = |goal: &Goal| goal.is_active && (is_regular || (goal.is_new && is_first));
        let has_survey = self.scratch.roles.goals.iter().any(is_due);
        if has_survey {
            self.run_phase(Phase::Flow, |world| world.survey(is_due));
        }
        self.run_phase(Phase::Sort, |world| world.add_ghosts(is_first));

        let mut flow_work = Some(FlowWork {
            has_survey,
            spreads: !is_regular || self.active_count() <= MAX_AGENTS_FOR_SHORT_SURVEY,
        });
        for set in sets {
            let (whole, parts) = match &self.state.rates.reduced {
                Some(reduced) if set.is_band() => reduced.substep(self.state.clock.tick_began),
                _ if set == BodySet::FAST => (
                    Substep {
                        firmness: 1.0,
                        ..substep
                    },
                    self.scratch.plan.fast_parts,
                ),
                _ => (substep, 1),
            };
            let mut travel = 0.0;
            for index in 0..parts {
                let (part, flow_work) = (whole.part(index, parts), flow_work.take());
                if index > 0 {
                    self.run_phase(Phase::Sort, |world| world.cross_seams(set));
                }
                self.sort(set, part, flow_work);
                if flow_work.is_some_and(|work| work.has_survey) {
                    self.run_phase(Phase::Flow, |world| world.measure_packs(is_due));
                }
                travel += self.solve(set, part, flow_work.is_some());
            }
            self.run_phase(Phase::Sort, |world| {
                world.remove_ghosts(set);
                if set.is_band() {
                    let index = &mut world.broadphase.sets[set.index()];
                    index.travel = travel;
                    index.measure_chunks(
                        world.simd.0,
                        world.state.bodies.list(set),
                        &mut world.workers,
                    );
                }
            });
        }
    }

    /// The wave of a large crowd takes many substeps, and would not use the results of most surveys.
    fn survey_interval(&self) -> u32 {
        let doublings = (self.active_count() / AGENTS_FOR_RARE_SURVEYS).min(2);
        SURVEY_INTERVAL
            << if self.state.rates.reduced.is_some() {
                doublings
            } else {
                0
            }
    }

    fn survey(&mut self, is_due: impl Fn(&Goal) -> bool) {
        let context = RoutingContext {
            bodies: &self.state.bodies,
            crowds: &self.state.crowds,
            roles: &self.scratch.roles,
            ground: self.ground.as_ref(),
        };
        let (fields, level) = (&self.state.fields, self.simd.0);
        (self.scratch.survey).survey(context, fields, level, &mut self.workers, is_due);
    }

    fn measure_packs(&mut self, is_due: impl Fn(&Goal) -> bool) {
        let (state, scratch, ground) = (&mut self.state, &self.scratch, self.ground.as_ref());
        for &id in &scratch.participants.movers {
            let (crowd, fields) = (&mut state.crowds[id], &mut state.fields);
            (scratch.survey).measure_packs(id, crowd, &scratch.roles, ground, fields, &is_due);
        }
    }

    /// Puts the bodies of a set in the order of their bins.
    fn sort(&mut self, set: BodySet, substep: Substep, flow_work: Option<FlowWork>) {
        let (fields, scratch) = (&mut self.state.fields, &mut self.scratch);
        let context = RoutingContext {
            bodies: &self.state.bodies,
            crowds: &self.state.crowds,
            roles: &scratch.roles,
            ground: self.ground.as_ref(),
        };
        let (level, mut flow_time) = (self.simd.0, Duration::ZERO);
        let spread_flow = flow_work.map(|work| {
            let (survey, field_scratch, flow_time) =
                (&mut scratch.survey, &mut scratch.fields, &mut flow_time);
            move || {
                *flow_time = timed(|| {
                    if work.has_survey {
                        survey.update_demand(fields);
                    }
                    if work.spreads {
                        spread(context, fields, field_scratch);
                    }
                });
            }
        });
        let time = timed(|| {
            let (bodies, workers) = (context.bodies.list(set), &mut self.workers);
            let index = &mut self.broadphase.sets[set.index()];
            index.sort(level, bodies, workers);
            (scratch.solvers[set]).gather_sorted(
                bodies,
                &index.bins,
                level,
                substep.number,
                workers,
                spread_flow,
            );
        });
        self.add_time_beside_flow(Phase::Sort, time, flow_time);
    }

    /// Steers and moves a set that has just been sorted, and returns the farthest that a body has
    /// moved along an axis.
    fn solve(&mut self, set: BodySet, substep: Substep, finishes_flow: bool) -> f32 {
        let (crowds, fields) = (&self.state.crowds, &mut self.state.fields);
        let (ground, scratch) = (self.ground.as_ref(), &mut self.scratch);
        let route = |goal: &Goal| {
            let crowd = &crowds[goal.crowd];
            Route::of(crowd, &crowd.squads.list[goal.squad], fields, ground)
        };
        let routes: SmallVec<[_; 4]> = scratch.roles.goals.iter().map(route).collect();
        let bins = &self.broadphase.sets[set.index()].bins;
        let context = SubstepContext {
            simd: self.simd.0,
            substep,
            set,
            has_bands: self.state.rates.reduced.is_some(),
            bins,
            ground,
            crowds,
            participants: &scratch.participants,
            roles: &scratch.roles,
            routes: &[],
            is_far_from_origin: bins.bounds.magnitude() > FAR_FROM_ORIGIN * bins.smallest_radius(),
            has_outsiders: self.may_have_outsiders,
            has_airborne: (bins.tables.iter()).any(|table| table.level() == level::AIRBORNE),
        };
        let (bodies, workers) = (self.state.bodies.list_mut(set), &mut self.workers);
        let (solver, places) = (&mut scratch.solvers[set], &mut self.broadphase.places);
        let with_routes = SubstepContext {
            routes: &routes,
            ..context
        };
        solver.steer_and_walk(bodies, places, &with_routes, workers, &mut self.times);
        // The routes borrow the flow fields, which change during the second pass.
        drop(routes);
        let (mut drift, mut flow_time) = Default::default();
        let finish_flow = ground.filter(|_| finishes_flow).map(|ground| {
            let (field_scratch, flow_time) = (&mut scratch.fields, &mut flow_time);
            move || {
                *flow_time =
                    timed(|| finish_spreading(context.roles, crowds, ground, fields, field_scratch))
            }
        });
        let time = timed(|| drift = solver.settle(bodies, &context, workers, finish_flow));
        self.add_time_beside_flow(Phase::Settle, time, flow_time);
        self.broadphase.sets[set.index()].drift = drift;
        drift
    }

    /// Divides `time` between a phase and the flow fields, which kept one thread busy for
    /// `flow_time` of it. The times of the phases then add up to that of the step.
    fn add_time_beside_flow(&mut self, phase: Phase, time: Duration, flow_time: Duration) {
        let of_flow = flow_time / self.workers.threads().max(1) as u32;
        self.times.add(Phase::Flow, of_flow);
        self.times.add(phase, time.saturating_sub(of_flow));
    }
}
