//! A step of any length, cut into ticks that are short enough to be stable.

use std::num::NonZero;
use std::sync::LazyLock;

use fearless_simd::dispatch;
use smallvec::SmallVec;

use super::input::CrowdInput;
use super::{World, fields};
use crate::crowd::combat::throws;
use crate::crowd::error::{CrowdError, check_number};
use crate::crowd::ground::maps::GroundMaps;
use crate::crowd::ground::relief::Relief;
use crate::crowd::plane::capsule::USUAL_HEIGHT;
use crate::crowd::plane::circle::Circle;
use crate::crowd::plane::raised::Raised;
use crate::crowd::state::WorldState;
use crate::crowd::state::attributes::timer;
use crate::crowd::state::crowds::CrowdState;
use crate::crowd::state::heaps::Heaps;
use crate::crowd::state::kinds::Kind;
use crate::crowd::tick::movement::{briskest, forget_motion};
use crate::crowd::tick::phases::{Phase, timed};
use crate::crowd::tick::roles::Objective;
use crate::crowd::tick::scene::{Tick, TickScene};
use crate::crowd::tick::steering::Guide;
use crate::crowd::tick::survey::SURVEY_INTERVAL;

/// A step a little over a sixtieth of a second still takes one tick.
const LONGEST_TICK: f32 = 1.0 / 55.0;
/// A tick of at least this share of the longest one corrects overlaps in full.
const FIRM_TICK: f32 = 0.9;
/// The farthest that the briskest agent walks in a tick, in radii.
const LONGEST_STRIDE: f32 = 0.4;
/// A longer step drops the rest of its time, so that one slow frame does not cause the next.
const MOST_TICKS: u32 = 16;
/// With more agents than this, a survey takes the place of a tick's work on the fields.
const LONG_SURVEY: usize = 20_000;
/// Below this many agents a thread costs more to wake than it saves.
const AGENTS_PER_THREAD: usize = 2000;
/// Past this many threads, memory is the limit; the rest of the cores are left to the game.
const MOST_CHOSEN_THREADS: usize = 8;
/// From this many radii out, rounding is a noticeable share of a slow stride.
const FAR_OUT: f32 = 2048.0;

static CORES: LazyLock<usize> =
    LazyLock::new(|| std::thread::available_parallelism().map_or(1, NonZero::get));

impl World {
    /// Simulates `delta` seconds, or about a quarter of a second if `delta` is longer, for the
    /// crowds in `inputs`. For the others no time passes, and their agents stand in the way.
    pub fn step(&mut self, delta: f32, inputs: &[CrowdInput]) -> Result<(), CrowdError> {
        check_number("delta", delta, 0.0..=1e6)?;
        inputs.iter().try_for_each(CrowdInput::check)?;
        // Shorter than this, a stride is lost to rounding.
        if delta >= 1e-6 && !inputs.is_empty() {
            let delta = delta.min(LONGEST_TICK * MOST_TICKS as f32);
            self.begin_step(inputs, delta);
            let needed = self.ticks_needed(delta);
            let ticks = (needed.ceil() as u32).clamp(1, MOST_TICKS);
            let (seconds, firmness) = (delta / ticks as f32, (needed / FIRM_TICK).min(1.0));
            for index in 0..ticks {
                let tick = self.advance_clocks(seconds, firmness, index == 0);
                self.tick(tick);
            }
            self.end_step(seconds * ticks as f32);
        }
        (inputs.iter()).for_each(|input| self.state.crowds[input.crowd].events.end_step());
        Ok(())
    }

    fn begin_step(&mut self, inputs: &[CrowdInput], delta: f32) {
        self.times = Default::default();
        (inputs.iter()).for_each(|input| self.state.crowds[input.crowd].squads.prune());
        self.free_the_walled_in(&[]);
        self.drop_unused_maps();
        self.saved_order.clear();
        self.note_newcomers(inputs);
        self.state.crowds.separate_ranks();
        let WorldState { crowds, frame, .. } = &mut self.state;
        for (_, crowd) in crowds.iter_mut() {
            (crowd.is_restored, crowd.clock.missed) = (false, crowd.clock.missed.saturating_add(1));
        }
        let to_local = |body: &Circle| Circle::new(frame.to_local(body.center), body.radius);
        for input in inputs {
            let crowd = &mut crowds[input.crowd];
            crowd.targets.clear();
            crowd.targets.extend(input.targets.iter().map(to_local));
            crowd.target_heights.clear();
            (crowd.target_heights).extend(input.target_heights.iter().take(input.targets.len()));
            crowd.clock.step_began = crowd.clock.seconds;
            (crowd.heaps, crowd.clock.missed) = (Heaps::default(), 0);
            crowd.place_spots(self.simd.0, self.ground.as_ref());
        }
        let (crowds, frame, ground) = (&*crowds, *frame, self.ground.as_ref());
        let pushers_of = |id| {
            let crowd: &CrowdState = &crowds[id];
            let own = inputs.iter().filter(move |input| input.crowd == id);
            let obstacles = own
                .flat_map(CrowdInput::raised_obstacles)
                .map(move |body| frame.local_body(body));
            let quarries =
                (crowd.squads.quarries()).filter(|body| !crowd.targets.contains(&body.flat));
            let all = crowd.raised_targets().chain(quarries).chain(obstacles);
            all.filter(move |&body| !is_out_of_touch(body, crowd, ground))
                .map(|body| body.flat)
        };
        let movers = inputs.iter().map(|input| input.crowd);
        self.scratch.lineup.draw_up(crowds, movers, pushers_of);
        self.observe_calm(delta);
        let crowds = &mut self.state.crowds;
        (self.scratch.roles).cast(crowds, &self.scratch.lineup, self.ground.as_ref());
        self.lease_fields();
        self.choose_threads();
    }

    fn choose_threads(&mut self) {
        let useful = self.ticked_count() / AGENTS_PER_THREAD;
        let useful = useful.clamp(1, MOST_CHOSEN_THREADS.min(*CORES));
        // Never fewer than before, or a count that hovers at a threshold would restart them.
        let chosen = useful.max(self.workers.threads().min(*CORES));
        let asked = self
            .state
            .crowds
            .iter()
            .map(|(_, crowd)| crowd.settings.thread_count);
        let most = asked
            .map(|count| if count == 0 { chosen } else { count })
            .max();
        self.workers.resize(most.unwrap_or(1));
    }

    /// How many of the longest stable ticks make `delta`.
    fn ticks_needed(&mut self, delta: f32) -> f32 {
        let needed = |briskest: f32| (delta / LONGEST_TICK).max(delta * briskest / LONGEST_STRIDE);
        let least = needed(0.0);
        // The bound is a cache, so it serves only where the exact speed would give the same ticks.
        let is_settled = |bound| {
            needed(bound).ceil() == least.ceil() && (least >= FIRM_TICK || needed(bound) == least)
        };
        if self.index.briskest.is_some_and(is_settled) {
            return least;
        }
        let (bodies, lineup) = (&self.state.bodies.ticked, &self.scratch.lineup);
        let (of_movers, of_all) = dispatch!(self.simd.0, simd => briskest(simd, bodies, lineup));
        self.index.briskest = Some(of_all);
        needed(of_movers)
    }

    fn tick(&mut self, mut tick: Tick) {
        let is_first = tick.is_first;
        let time = timed(|| self.throw(&mut tick));
        self.times.add(Phase::Throw, time);
        let time = timed(|| self.wake(tick.number));
        self.times.add(Phase::Sleep, time);
        self.sort_and_spread_flow(tick.number, is_first);
        self.solve(tick);
        let time = timed(|| self.doze(tick.number));
        self.times.add(Phase::Sleep, time);
        for index in 0..self.scratch.lineup.movers.len() {
            self.end_effects(self.scratch.lineup.movers[index]);
        }
    }

    /// The world has no clock of its own, which no crowd's save would hold. The eldest crowd's serves.
    fn advance_clocks(&mut self, seconds: f32, firmness: f32, is_first: bool) -> Tick {
        let units = |clock: f64| (clock * timer::PER_SECOND) as u64;
        let ticks = self.scratch.lineup.movers.iter().map(|&crowd| {
            let clock = &mut self.state.crowds[crowd].clock;
            let before = units(clock.seconds);
            clock.seconds += f64::from(seconds);
            clock.ticks = clock.ticks.wrapping_add(1);
            let timer_units = (units(clock.seconds) - before) as u8;
            Tick {
                number: clock.ticks,
                seconds,
                firmness,
                timer_units,
                is_first,
            }
        });
        ticks.reduce(|eldest, _| eldest).expect("some crowd steps")
    }

    fn throw(&mut self, tick: &mut Tick) {
        let (WorldState { crowds, bodies, .. }, lineup) = (&mut self.state, &self.scratch.lineup);
        if lineup
            .movers
            .iter()
            .all(|&crowd| crowds[crowd].thrown.is_empty())
        {
            return;
        }
        if std::mem::take(&mut tick.is_first) {
            dispatch!(self.simd.0, simd => forget_motion(simd, &mut bodies.ticked, lineup));
        }
        for &crowd in &lineup.movers {
            throws::fly(
                (crowd, &mut crowds[crowd]),
                bodies,
                &self.index,
                self.ground.as_ref(),
                tick.seconds,
            );
        }
    }

    /// A wave cannot be split, so it spreads while the other threads put the bodies in order.
    fn sort_and_spread_flow(&mut self, tick: u32, is_first: bool) {
        let is_survey_short = self.ticked_count() <= LONG_SURVEY;
        let (
            WorldState {
                crowds,
                bodies,
                fields,
                ..
            },
            scratch,
        ) = (&mut self.state, &mut self.scratch);
        let (roles, ground) = (&scratch.roles, self.ground.as_ref());
        let is_regular = tick.is_multiple_of(SURVEY_INTERVAL);
        let is_due = |goal: &Objective| goal.is_active && (is_regular || (goal.is_new && is_first));
        let has_survey = roles.goals.iter().any(is_due);
        let (level, mut flow_time) = (self.simd.0, Default::default());
        let survey_time = timed(|| {
            if has_survey {
                let (agents, ways) = ((&*bodies, &*crowds, roles), (ground, &*fields));
                (scratch.survey).take((level, &mut self.workers), agents, ways, is_due);
            }
        });
        let spread = || {
            flow_time = timed(|| {
                if has_survey {
                    scratch.survey.hand_in(fields);
                }
                if let Some(ground) = ground.filter(|_| !is_regular || is_survey_short) {
                    fields::spread(fields, (bodies, crowds, roles), ground, &mut scratch.fields);
                }
            });
        };
        let sort_time = timed(|| {
            let (index, workers) = (&mut self.index, &mut self.workers);
            index.sort(level, &bodies.ticked, workers);
            (scratch.solver).line_up(
                (&bodies.ticked, &index.bins),
                (level, tick),
                workers,
                spread,
            );
        });
        for &id in scratch.lineup.movers.iter().filter(|_| has_survey) {
            scratch
                .survey
                .measure_packs((id, crowds, roles), (ground, fields), is_due);
        }
        self.times.add(Phase::Sort, sort_time);
        self.times.add(Phase::Flow, survey_time + flow_time);
    }

    fn solve(&mut self, tick: Tick) {
        let (
            WorldState {
                crowds,
                bodies,
                fields,
                ..
            },
            scratch,
        ) = (&mut self.state, &mut self.scratch);
        let ground = self.ground.as_ref();
        let guide = |goal: &Objective| {
            let crowd = &crowds[goal.crowd];
            Guide::of(crowd, &crowd.squads.list[goal.squad], fields, ground)
        };
        let guides: SmallVec<[_; 4]> = scratch.roles.goals.iter().map(guide).collect();
        let bins = &self.index.bins;
        let smallest = bins
            .tables
            .last()
            .map_or(f32::INFINITY, |table| table.class.smallest);
        let is_far_out = bins.bounds.magnitude() > FAR_OUT * smallest;
        let scene = TickScene {
            simd: self.simd.0,
            tick,
            bins,
            ground,
            crowds,
            lineup: &scratch.lineup,
            roles: &scratch.roles,
            guides: &guides,
            is_far_out,
        };
        let drift = scratch.solver.tick(
            (&mut bodies.ticked, &mut self.index.places),
            &scene,
            &mut self.workers,
            &mut self.times,
        );
        self.index.note_drift(drift);
    }

    fn end_step(&mut self, seconds: f32) {
        let time = timed(|| self.think());
        self.times.add(Phase::Think, time);
        let time = timed(|| {
            for &id in &self.scratch.lineup.movers {
                let crowd = &mut self.state.crowds[id];
                crowd.clock.latest_step = seconds;
                throws::age_corpses(
                    &mut crowd.corpses,
                    self.ground.as_ref().map(GroundMaps::sight),
                    seconds,
                );
            }
            self.fight();
        });
        self.times.add(Phase::Combat, time);
        if let Some(smallest) = self
            .index
            .bins
            .tables
            .last()
            .map(|table| table.class.smallest)
            // Moving the origin would wake them all.
            && self.state.bodies.sleepers.count() == 0
        {
            self.keep_origin_near(self.index.bins.bounds, smallest);
        }
    }
}

/// Whether `body` is too high above the ground for the tallest kind of `crowd` to touch it, or too
/// far below.
fn is_out_of_touch(body: Raised<Circle>, crowd: &CrowdState, ground: Option<&GroundMaps>) -> bool {
    let settings = &crowd.settings;
    let relief = Relief::of(ground, settings.elevation);
    let Some(feet) = relief.feet_of(body).filter(|_| settings.rules.uses_height) else {
        return false;
    };
    let (rise, radius) = (feet - relief.height_at(body.flat.center), body.flat.radius);
    let passes_under = |kind: &Kind| kind.height_of(kind.breed.radius) < rise - radius;
    rise < -USUAL_HEIGHT * radius || settings.kinds.iter().all(passes_under)
}
