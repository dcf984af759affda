//! Runs a step of any length, as substeps that are short enough to be stable.

use fearless_simd::dispatch;
use smallvec::SmallVec;

use super::combat::knockback;
use super::error::{CrowdError, check_number};
use super::geometry::capsule::DEFAULT_HEIGHT;
use super::geometry::circle::Circle;
use super::geometry::raised::Raised;
use super::ground::maps::{GroundMaps, WallChanges};
use super::ground::terrain::Terrain;
use super::input::CrowdInput;
use super::kinds::Kind;
use super::phases::{Phase, timed};
use super::routing::roles::Goal;
use super::routing::route::Route;
use super::routing::survey::SURVEY_INTERVAL;
use super::routing::{RoutingContext, finish_spreading, spread};
use super::solver::context::{Substep, SubstepContext};
use super::solver::movement::{reset_motion, top_speed};
use super::spawning::stacks::SpawnStacks;
use super::{Crowd, World, WorldState};
use crate::parallel::CORES;

/// This is in seconds. A step of a little over a sixtieth of a second still takes one substep.
const LONGEST_SUBSTEP: f32 = 1.0 / 55.0;
/// A step of at least this fraction of the longest stable substep corrects overlaps in full.
const FIRM_SUBSTEP: f32 = 0.9;
/// The farthest that any agent may walk in one substep, in its own radii.
const LONGEST_STRIDE: f32 = 0.4;
/// A longer step drops the rest of its time, so that one slow frame does not cause the next.
const MAX_SUBSTEPS: u32 = 16;
/// With more active agents than this, a substep that runs a regular survey of the agents does not
/// also advance the flow fields.
const MAX_AGENTS_FOR_SHORT_SURVEY: usize = 20_000;
/// With fewer agents than this, waking a thread costs more time than the thread saves.
const AGENTS_PER_THREAD: usize = 2000;
/// More threads than this are limited by memory speed, so other cores are left to the game.
const MAX_AUTOMATIC_THREADS: usize = 8;
/// Beyond this many radii from the origin, rounding noticeably changes a slow agent's movement.
const FAR_FROM_ORIGIN: f32 = 2048.0;

impl World {
    /// Simulates `delta` seconds, or about a quarter of a second if `delta` is longer, for the
    /// crowds in `inputs`. For the others no time passes, and their agents stand in the way.
    pub fn step(&mut self, delta: f32, inputs: &[CrowdInput]) -> Result<(), CrowdError> {
        check_number("delta", delta, 0.0..=1e6)?;
        inputs.iter().try_for_each(CrowdInput::check)?;
        if !inputs.iter().all(|input| self.is_enabled(input.crowd)) {
            return Err(CrowdError::Disabled);
        }
        inputs.iter().for_each(|input| self.move_chased(input));
        // In a shorter step, the movement would be lost to rounding.
        if delta >= 1e-6 && !inputs.is_empty() {
            let delta = delta.min(LONGEST_SUBSTEP * MAX_SUBSTEPS as f32);
            self.begin_step(inputs, delta);
            let needed = self.substeps_needed(delta);
            let substeps = (needed.ceil() as u32).clamp(1, MAX_SUBSTEPS);
            let (seconds, firmness) = (delta / substeps as f32, (needed / FIRM_SUBSTEP).min(1.0));
            for index in 0..substeps {
                let stepping = &self.scratch.participants.movers;
                let (number, timer_units) = self.state.advance_clocks(stepping, index, seconds);
                self.substep(Substep {
                    number,
                    seconds,
                    firmness,
                    timer_units,
                    is_first: index == 0,
                });
            }
            self.end_step(seconds * substeps as f32);
        }
        (inputs.iter()).for_each(|input| self.state.crowds[input.crowd].events.end_step());
        Ok(())
    }

    fn begin_step(&mut self, inputs: &[CrowdInput], delta: f32) {
        self.times = Default::default();
        (inputs.iter()).for_each(|input| self.state.crowds[input.crowd].squads.prune());
        self.move_agents_out_of_walls(&WallChanges::default());
        self.drop_unused_maps();
        self.note_changed_crowds(inputs);
        self.state.start_clocks(inputs);
        let WorldState { crowds, frame, .. } = &mut self.state;
        for input in inputs {
            let crowd = &mut crowds[input.crowd];
            let targets = input.targets.iter().map(|&body| frame.local_body(body));
            crowd.targets.clear();
            crowd.targets.extend(targets.map(|body| body.flat));
            crowd.target_heights.clear();
            (crowd.target_heights).extend(input.targets.iter().map_while(|target| target.height));
            let terrain = Terrain::of(self.ground.as_ref(), crowd.settings.elevation);
            let on_sheets = input
                .targets
                .iter()
                .filter(|_| self.ground.as_ref().is_some_and(GroundMaps::has_sheets));
            crowd.target_sheets.clear();
            (crowd.target_sheets)
                .extend(on_sheets.map(|&body| terrain.sheet_at(frame.local_body(body).center())));
            crowd.wanted_heights = Default::default();
            crowd.spawn_stacks = SpawnStacks::default();
            crowd.place_destinations(self.simd.0, self.ground.as_ref());
        }
        let (crowds, frame, ground) = (&*crowds, *frame, self.ground.as_ref());
        let pushers_of = |id| {
            let crowd: &Crowd = &crowds[id];
            let own = inputs.iter().filter(move |input| input.crowd == id);
            let obstacles = own.flat_map(|input| &input.obstacles);
            let chased_targets =
                (crowd.squads.chased_targets()).filter(|body| !crowd.targets.contains(&body.flat));
            (crowd.raised_targets().chain(chased_targets))
                .chain(obstacles.map(move |&body| frame.local_body(body)))
                .map(move |body| (body.flat, sheets_touched(body, crowd, ground)))
                .filter(|&(_, sheets)| sheets != 0)
        };
        let movers = inputs.iter().map(|input| input.crowd);
        (self.scratch.participants).rebuild(crowds, movers, pushers_of);
        self.observe_changes(delta);
        let (scratch, ground) = (&mut self.scratch, self.ground.as_ref());
        (scratch.roles).rebuild(&self.state, &scratch.participants, ground);
        self.assign_fields();
        self.choose_threads();
    }

    fn choose_threads(&mut self) {
        let useful = self.active_count() / AGENTS_PER_THREAD;
        let useful = useful.clamp(1, MAX_AUTOMATIC_THREADS.min(*CORES));
        // The automatic count never drops, or a crowd near a threshold would keep restarting
        // threads.
        let chosen = useful.max(self.workers.threads().min(*CORES));
        let asked = (self.state.crowds.iter()).map(|(_, crowd)| crowd.settings.thread_count);
        let counts = asked.map(|count| if count == 0 { chosen } else { count });
        self.workers.resize(counts.max().unwrap_or(1));
    }

    /// Returns `delta` divided by the length of the longest stable substep.
    fn substeps_needed(&mut self, delta: f32) -> f32 {
        let needed =
            |top_speed: f32| (delta / LONGEST_SUBSTEP).max(delta * top_speed / LONGEST_STRIDE);
        let least = needed(0.0);
        // The cached top speed is only an upper bound and is not saved. It may be used only where
        // the exact speed would give the same substeps.
        let gives_same_substeps = |bound| {
            needed(bound).ceil() == least.ceil()
                && (least >= FIRM_SUBSTEP || needed(bound) == least)
        };
        if self.broadphase.top_speed.is_some_and(gives_same_substeps) {
            return least;
        }
        let (bodies, participants) = (&self.state.bodies.active, &self.scratch.participants);
        let (of_movers, of_all) =
            dispatch!(self.simd.0, simd => top_speed(simd, bodies, participants));
        self.broadphase.top_speed = Some(of_all);
        needed(of_movers)
    }

    fn substep(&mut self, mut substep: Substep) {
        let is_first = substep.is_first;
        self.run_phase(Phase::Throw, |world| world.apply_knockbacks(&mut substep));
        self.run_phase(Phase::Sleep, |world| world.wake(substep.number));
        self.run_phase(Phase::Sort, Self::cross_seams);
        self.sort_and_spread_flow(substep.number, is_first);
        self.solve(substep);
        self.run_phase(Phase::Sleep, |world| {
            world.put_idle_to_sleep(substep.number)
        });
        for index in 0..self.scratch.participants.movers.len() {
            self.end_effects(self.scratch.participants.movers[index]);
        }
    }

    fn run_phase(&mut self, phase: Phase, work: impl FnOnce(&mut Self)) {
        let time = timed(|| work(self));
        self.times.add(phase, time);
    }

    /// Moves the agents that have been knocked back. In the first substep this resets the recorded
    /// motion, and clears `is_first` so that the solver does not reset it again.
    fn apply_knockbacks(&mut self, substep: &mut Substep) {
        let WorldState { crowds, bodies, .. } = &mut self.state;
        let participants = &self.scratch.participants;
        if (participants.movers.iter()).all(|&crowd| crowds[crowd].knockbacks.is_empty()) {
            return;
        }
        if std::mem::take(&mut substep.is_first) {
            dispatch!(self.simd.0, simd => reset_motion(simd, &mut bodies.active, participants));
        }
        for &crowd in &participants.movers {
            knockback::apply_knockback(
                crowd,
                &mut crowds[crowd],
                bodies,
                &self.broadphase,
                self.ground.as_ref(),
                substep.seconds,
            );
        }
    }

    /// Updating the flow fields cannot be split between threads, so one thread does it while the
    /// others put the bodies in order.
    fn sort_and_spread_flow(&mut self, substep: u32, is_first: bool) {
        let is_survey_short = self.active_count() <= MAX_AGENTS_FOR_SHORT_SURVEY;
        let (crowds, bodies) = (&mut self.state.crowds, &self.state.bodies);
        let (fields, scratch) = (&mut self.state.fields, &mut self.scratch);
        let (roles, ground) = (&scratch.roles, self.ground.as_ref());
        let context = RoutingContext {
            bodies,
            crowds,
            roles,
            ground,
        };
        let is_regular = substep.is_multiple_of(SURVEY_INTERVAL);
        let is_due = |goal: &Goal| goal.is_active && (is_regular || (goal.is_new && is_first));
        let has_survey = roles.goals.iter().any(is_due);
        let (level, mut flow_time) = (self.simd.0, Default::default());
        let survey_time = timed(|| {
            if has_survey {
                (scratch.survey).survey(context, fields, level, &mut self.workers, is_due);
            }
        });
        let spread_flow = || {
            flow_time = timed(|| {
                if has_survey {
                    scratch.survey.update_demand(fields);
                }
                if !is_regular || is_survey_short {
                    spread(context, fields, &mut scratch.fields);
                }
            });
        };
        let sort_time = timed(|| {
            let (broadphase, workers) = (&mut self.broadphase, &mut self.workers);
            broadphase.sort(level, &bodies.active, workers);
            let (active, bins) = (&bodies.active, &broadphase.bins);
            (scratch.solver).gather_sorted(active, bins, level, substep, workers, spread_flow);
        });
        for &id in scratch.participants.movers.iter().filter(|_| has_survey) {
            (scratch.survey).measure_packs(id, &mut crowds[id], roles, ground, fields, is_due);
        }
        self.times.add(Phase::Sort, sort_time);
        self.times.add(Phase::Flow, survey_time + flow_time);
    }

    fn solve(&mut self, substep: Substep) {
        let smallest = self.smallest_radius().unwrap_or(f32::INFINITY);
        let (crowds, fields) = (&self.state.crowds, &mut self.state.fields);
        let (ground, scratch) = (self.ground.as_ref(), &mut self.scratch);
        let route = |goal: &Goal| {
            let crowd = &crowds[goal.crowd];
            Route::of(crowd, &crowd.squads.list[goal.squad], fields, ground)
        };
        let routes: SmallVec<[_; 4]> = scratch.roles.goals.iter().map(route).collect();
        let bins = &self.broadphase.bins;
        let is_far_from_origin = bins.bounds.magnitude() > FAR_FROM_ORIGIN * smallest;
        let context = SubstepContext {
            simd: self.simd.0,
            substep,
            bins,
            ground,
            crowds,
            participants: &scratch.participants,
            roles: &scratch.roles,
            routes: &[],
            is_far_from_origin,
            has_outsiders: self.may_have_outsiders,
        };
        let (bodies, workers) = (&mut self.state.bodies.active, &mut self.workers);
        let with_routes = SubstepContext {
            routes: &routes,
            ..context
        };
        (scratch.solver).steer_and_walk(
            bodies,
            &mut self.broadphase.places,
            &with_routes,
            workers,
            &mut self.times,
        );
        // The routes borrow the flow fields, which change during the second pass.
        drop(routes);
        let (mut drift, mut flow_time) = Default::default();
        let finish_flow = || {
            if let Some(ground) = ground {
                flow_time = timed(|| {
                    finish_spreading(context.roles, crowds, ground, fields, &mut scratch.fields)
                });
            }
        };
        let time =
            timed(|| drift = (scratch.solver).settle(bodies, &context, workers, finish_flow));
        self.times.add(Phase::Settle, time);
        self.times.add(Phase::Flow, flow_time);
        self.broadphase.set_drift(drift);
    }

    fn end_step(&mut self, seconds: f32) {
        self.run_phase(Phase::Think, Self::think);
        self.run_phase(Phase::Combat, |world| {
            for &id in &world.scratch.participants.movers {
                let crowd = &mut world.state.crowds[id];
                crowd.clock.latest_step = seconds;
                knockback::age_corpses(&mut crowd.corpses, world.ground.as_ref(), seconds);
            }
            world.fight();
        });
        // Moving the origin would wake every sleeping agent.
        if self.state.bodies.sleepers.count() == 0
            && let Some(smallest) = self.smallest_radius()
        {
            self.keep_origin_near(self.broadphase.bins.bounds, smallest);
        }
    }

    /// Returns the smallest radius among the bodies of the latest sort.
    fn smallest_radius(&self) -> Option<f32> {
        Some(self.broadphase.bins.tables.last()?.class.smallest)
    }
}

/// Returns the sheets on which some kind of `crowd` is near enough in height to touch `body`, as bits.
fn sheets_touched(body: Raised<Circle>, crowd: &Crowd, ground: Option<&GroundMaps>) -> u64 {
    let (settings, Circle { center, radius }) = (&crowd.settings, body.flat);
    let terrain = Terrain::of(ground, settings.elevation);
    let feet = terrain.feet_of(body).filter(|_| settings.rules.uses_height);
    let is_near = |&sheet: &u32| {
        feet.is_none_or(|feet| {
            let rise = feet - terrain.height_at(center, sheet);
            let passes_under = |kind: &Kind| kind.height_of(kind.radius) < rise - radius;
            rise >= -DEFAULT_HEIGHT * radius && !settings.kinds.iter().all(passes_under)
        })
    };
    let Some(ground) = ground.filter(|ground| ground.has_sheets()) else {
        return is_near(&0).into();
    };
    let (map, own) = (ground.plain(), terrain.sheet_at(body.center()));
    let has_ground = |&sheet: &u32| {
        let owner = map.owner(map.cell(ground.on_sheet(center, sheet))).sheet();
        sheet == own || owner.is_some_and(|owner| feet.is_some() || owner as u32 == own)
    };
    let sheets = 0..map.grid.sheets().count() as u32;
    sheets
        .filter(has_ground)
        .filter(is_near)
        .fold(0, |bits, sheet| bits | 1 << sheet)
}
