//! Runs a step of any length, as substeps that are short enough to be stable.

use std::borrow::Cow;

use super::routing::participants::Pusher;
use super::weapons::forces::solid_areas;
use fearless_simd::dispatch;

use super::bodies::BodySet;
use super::combat::knockback;
use super::error::{CrowdError, check_number};
use super::geometry::bounds::Bounds;
use super::geometry::capsule::DEFAULT_HEIGHT;
use super::geometry::circle::Circle;
use super::geometry::raised::Raised;
use super::ground::maps::{GroundMaps, WallChanges};
use super::ground::terrain::Terrain;
use super::input::CrowdInput;
use super::kinds::Kind;
use super::phases::{Phase, timed};
use super::rates::substeps::{MAX_SUBSTEPS, SubstepPlan};
use super::solver::context::{LONGEST_SUBSTEP, Substep};
use super::solver::movement::reset_motion;
use super::spawning::stacks::SpawnStacks;
use super::{Crowd, World, WorldState};
use crate::parallel::CORES;

/// With fewer agents than this, waking a thread costs more time than the thread saves.
const AGENTS_PER_THREAD: usize = 2000;
/// More threads than this are limited by memory speed, so other cores are left to the game.
const MAX_AUTOMATIC_THREADS: usize = 8;
impl World {
    /// Simulates `delta` seconds, or about a quarter of a second if `delta` is longer, for the
    /// crowds in `inputs`. For the others no time passes, and their agents stand in the way.
    pub fn step(&mut self, delta: f32, inputs: &[CrowdInput]) -> Result<(), CrowdError> {
        if !self.admit_step(delta, inputs) {
            return Ok(());
        }
        check_number("delta", delta, 0.0..=1e6)?;
        inputs.iter().try_for_each(CrowdInput::check)?;
        if !inputs.iter().all(|input| self.is_enabled(input.crowd)) {
            return Err(CrowdError::Disabled);
        }
        self.scratch.first_with_events = 0;
        inputs.iter().for_each(|input| self.move_chased(input));
        // In a shorter step, the movement would be lost to rounding.
        if delta >= 1e-6 {
            self.simulate(delta.min(LONGEST_SUBSTEP * MAX_SUBSTEPS as f32), inputs);
        }
        inputs.iter().for_each(|input| self.follow_carriers(input));
        // A weapon also hurts the crowds that do not step.
        let has_weapons = inputs.iter().any(|input| self.is_weapon(input.crowd));
        for (id, crowd) in self.state.crowds.iter_mut() {
            if has_weapons || inputs.iter().any(|input| input.crowd == id) {
                crowd.events.end_step();
            }
        }
        Ok(())
    }

    fn simulate(&mut self, delta: f32, all: &[CrowdInput]) {
        self.times = Default::default();
        let is_weapon = |input: &CrowdInput| self.is_weapon(input.crowd);
        let inputs = match all.iter().any(is_weapon) {
            true => Cow::from_iter(all.iter().filter(|input| !is_weapon(input)).cloned()),
            false => Cow::Borrowed(all),
        };
        // This compares the new targets with the old, which the next call replaces.
        self.note_changed_crowds(&inputs);
        self.store_targets(delta, all);
        self.begin_weapons(delta, all);
        if inputs.is_empty() {
            self.run_phase(Phase::Combat, |world| world.deal_damage(delta, all));
        } else {
            self.begin_step(&inputs, delta);
            let SubstepPlan {
                count: substeps,
                firmness,
                ..
            } = self.scratch.plan;
            let seconds = delta / substeps as f32;
            for index in 0..substeps {
                let stepping = &self.scratch.participants.movers;
                let (number, timer_units) = self.state.advance_clocks(stepping, index, seconds);
                let substep = Substep {
                    number,
                    seconds,
                    firmness,
                    timer_units,
                    is_first: index == 0,
                };
                self.substep(substep, (index + 1) as f32 / substeps as f32);
            }
            self.end_step(seconds * substeps as f32, all);
            self.run_phase(Phase::Flow, Self::continue_waves_in_background);
        }
    }

    fn store_targets(&mut self, seconds: f32, inputs: &[CrowdInput]) {
        let frame = self.state.frame;
        for input in inputs {
            let own = &mut self.state.crowds[input.crowd];
            let targets = input
                .targets
                .iter()
                .map(|&body| frame.local_body(body).flat);
            own.target_velocities.clear();
            if own.targets.len() == input.targets.len() {
                let moves = targets
                    .clone()
                    .zip(&own.targets)
                    .map(|(new, old)| new.center - old.center);
                own.target_velocities
                    .extend(moves.map(|moved| moved / seconds));
            }
            own.targets.clear();
            own.targets.extend(targets);
            own.target_heights.clear();
            (own.target_heights).extend(input.targets.iter().map_while(|target| target.height));
        }
    }

    fn begin_step(&mut self, inputs: &[CrowdInput], delta: f32) {
        self.run_phase(Phase::Flow, |world| _ = world.state.fields.finish());
        (inputs.iter()).for_each(|input| self.state.crowds[input.crowd].squads.prune());
        self.move_agents_out_of_walls(&WallChanges::default());
        for input in inputs {
            self.follow_attacked_enemies(input.crowd);
            self.measure_formations(input.crowd);
        }
        self.drop_unused_maps();
        self.state.start_clocks(inputs);
        let carried = &self.carried_bodies();
        let WorldState { crowds, frame, .. } = &mut self.state;
        for input in inputs {
            let crowd = &mut crowds[input.crowd];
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
                .chain(carried.iter().copied())
                .map(move |body| Pusher::round(body.flat, sheets_touched(body, crowd, ground)))
                .chain(solid_areas(crowds, crowd, ground))
                .filter(|pusher| pusher.sheets != 0)
        };
        let movers = inputs.iter().map(|input| input.crowd);
        (self.scratch.participants).rebuild(crowds, movers, pushers_of);
        self.reset_lifts();
        self.observe_changes(delta);
        self.choose_path_squads(inputs.iter().map(|input| input.crowd));
        let (scratch, ground) = (&mut self.scratch, self.ground.as_ref());
        (scratch.roles).rebuild(&self.state, &scratch.participants, ground);
        self.assign_fields();
        self.choose_threads(self.active_count());
        self.run_phase(Phase::Sort, |world| {
            world.update_rates(inputs, delta);
            world.scratch.plan = world.plan_substeps(delta);
            world.regroup();
        });
    }

    /// Starts enough threads to move `count` agents or projectiles.
    pub(super) fn choose_threads(&mut self, count: usize) {
        let useful = count / AGENTS_PER_THREAD;
        let useful = useful.clamp(1, MAX_AUTOMATIC_THREADS.min(*CORES));
        // The automatic count never drops, or a crowd near a threshold would keep restarting
        // threads.
        let chosen = useful.max(self.workers.threads().min(*CORES));
        let asked = (self.state.crowds.with_agents()).map(|(_, crowd)| crowd.settings.thread_count);
        let counts = asked.map(|count| if count == 0 { chosen } else { count });
        self.workers.resize(counts.max().unwrap_or(1));
    }

    /// `done` is the fraction of the step that has been simulated after this substep.
    fn substep(&mut self, mut substep: Substep, done: f32) {
        let is_first = substep.is_first;
        self.run_phase(Phase::Sort, |world| {
            world.find_ghosts_for_fast_set(substep.seconds)
        });
        self.run_phase(Phase::Throw, |world| world.apply_knockbacks(&mut substep));
        self.run_phase(Phase::Sleep, |world| world.wake(substep.number));
        self.move_active_sets(substep, is_first);
        self.state.bodies.leads = self.state.rates.leads(done);
        self.run_phase(Phase::Sleep, |world| {
            world.put_idle_to_sleep(substep.number)
        });
        for index in 0..self.scratch.participants.movers.len() {
            self.end_overrides(self.scratch.participants.movers[index]);
        }
    }

    pub(super) fn run_phase(&mut self, phase: Phase, work: impl FnOnce(&mut Self)) {
        let time = timed(|| work(self));
        self.times.add(phase, time);
    }

    /// Moves the agents that are knocked back or airborne. In the first substep this resets the
    /// recorded motion, and clears `is_first` so that the solver does not reset it again.
    fn apply_knockbacks(&mut self, substep: &mut Substep) {
        let WorldState { crowds, bodies, .. } = &mut self.state;
        let participants = &self.scratch.participants;
        let has_lifts = (participants.movers.iter()).any(|&crowd| !crowds[crowd].lifts.is_empty());
        if !has_lifts
            && (participants.movers.iter()).all(|&crowd| crowds[crowd].knockbacks.is_empty())
        {
            return;
        }
        if std::mem::take(&mut substep.is_first) {
            for set in [BodySet::FULL_RATE, BodySet::FAST] {
                dispatch!(self.simd.0, simd => reset_motion(simd, bodies.list_mut(set), participants));
            }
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
        if has_lifts {
            self.move_airborne(substep.seconds);
        }
    }

    fn end_step(&mut self, seconds: f32, inputs: &[CrowdInput]) {
        self.run_phase(Phase::Think, Self::think);
        self.run_phase(Phase::Combat, |world| {
            for &id in &world.scratch.participants.movers {
                let crowd = &mut world.state.crowds[id];
                crowd.clock.latest_step = seconds;
                knockback::move_corpses(crowd, world.ground.as_ref(), seconds);
            }
            world.fight();
            for index in 0..world.scratch.participants.movers.len() {
                world.advance_effects(world.scratch.participants.movers[index]);
            }
            world.deal_damage(seconds, inputs);
        });
        self.run_phase(Phase::Throw, |world| world.update_lifts(seconds));
        inputs.iter().for_each(|input| self.end_dashes(input.crowd));
        // Moving the origin would wake every sleeping agent.
        if self.state.bodies.sleepers.count() == 0 {
            let (mut bounds, mut smallest) = (Bounds::EMPTY, f32::INFINITY);
            for bins in self
                .moved_sets()
                .map(|set| &self.broadphase.sets[set.index()].bins)
            {
                (bounds, smallest) = (
                    bounds.union(bins.bounds),
                    smallest.min(bins.smallest_radius()),
                );
            }
            let bands = self
                .state
                .rates
                .reduced
                .iter()
                .map(|reduced| reduced.layout.bounds());
            if smallest.is_finite() {
                self.keep_origin_near(bands.fold(bounds, Bounds::union), smallest);
            }
        }
    }
}

/// Returns the sheets on which some kind of `crowd` is near enough in height to touch `body`, as
/// bits.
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
