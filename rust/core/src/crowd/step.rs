//! A step of any length, cut into ticks that are short enough to be stable.

use std::num::NonZero;
use std::sync::LazyLock;

use fearless_simd::dispatch;

use super::agents::timer;
use super::error::{CrowdError, MAX_TARGETS, check_number};
use super::motion::Tick;
use super::phases::{Phase, timed};
use super::solver::Scene;
use super::steering::Guide;
use super::{Attack, Circle, Crowd};

/// A step a little over a sixtieth of a second still takes one tick.
const LONGEST_TICK: f32 = 1.0 / 55.0;
/// The farthest that the briskest agent walks in a tick, in radii.
const LONGEST_STRIDE: f32 = 0.4;
/// A longer step drops the rest of its time, so that one slow frame does not cause the next.
const MOST_TICKS: u32 = 16;
/// The cells of the flow field that a tick settles: a tenth of the grid, within these bounds. A
/// large crowd settles more, on a thread that would otherwise wait for its sort.
const FLOW_SLICES: usize = 10;
const LEAST_FLOW_CELLS: usize = 4000;
const MOST_FLOW_CELLS: usize = 12_000;
const AGENTS_PER_FLOW_CELL: usize = 6;
/// Below this many agents a thread costs more to wake than it saves.
const AGENTS_PER_THREAD: usize = 2000;
/// Past this many threads, memory is the limit; the rest of the cores are left to the game.
const MOST_CHOSEN_THREADS: usize = 8;

static CORES: LazyLock<usize> =
    LazyLock::new(|| std::thread::available_parallelism().map_or(1, NonZero::get));

/// What a crowd meets during one step.
#[derive(Clone, Copy, Default)]
#[non_exhaustive]
pub struct StepInput<'a> {
    /// Each agent chases the one that is nearest by path, and stays out of the bodies of all.
    pub targets: &'a [Circle],
    /// Bodies that push agents aside.
    pub obstacles: &'a [Circle],
    /// Crowds on the same ground, whose agents this one does not overlap.
    pub neighbours: &'a [&'a Crowd],
    /// How agents strike the targets, if they do.
    pub attack: Option<Attack>,
}

impl<'a> StepInput<'a> {
    /// Only targets.
    pub fn chasing(targets: &'a [Circle]) -> Self {
        Self {
            targets,
            ..Self::default()
        }
    }

    fn check(&self) -> Result<(), CrowdError> {
        if self.targets.len() > MAX_TARGETS {
            return Err(CrowdError::TooManyTargets(self.targets.len()));
        }
        self.attack.map_or(Ok(()), Attack::check)?;
        self.targets
            .iter()
            .chain(self.obstacles)
            .try_for_each(|body| body.check())
    }
}

impl Crowd {
    /// Simulates `delta` seconds, or about a quarter of a second if `delta` is longer.
    pub fn step(&mut self, delta: f32, input: &StepInput) -> Result<(), CrowdError> {
        check_number("delta", delta, 0.0..=1e6)?;
        input.check()?;
        self.strikes.clear();
        // Shorter than this, a stride is lost to rounding.
        if delta < 1e-6 {
            return Ok(());
        }
        let (ticks, seconds) = self.divide(delta);
        let started = self.clock;
        self.times = Default::default();
        self.choose_threads();
        let guests = self.invite_guests(input.neighbours, seconds * ticks as f32);
        for index in 0..ticks {
            let tick = self.advance_clock(seconds, index == 0);
            self.tick(tick, input);
        }
        if guests > 0 {
            self.dismiss_guests();
        }
        self.latest_step = seconds * ticks as f32;
        let combat = timed(|| {
            self.age_corpses(self.latest_step);
            if let Some(attack) = input.attack {
                self.strike(input.targets, attack, started);
            }
        });
        self.times.add(Phase::Combat, combat);
        Ok(())
    }

    /// How many ticks `delta` takes, and the seconds of each.
    fn divide(&self, delta: f32) -> (u32, f32) {
        let delta = delta.min(LONGEST_TICK * MOST_TICKS as f32);
        let ticks = (delta / LONGEST_TICK).max(delta * self.briskest / LONGEST_STRIDE);
        let ticks = (ticks.ceil() as u32).clamp(1, MOST_TICKS);
        (ticks, delta / ticks as f32)
    }

    fn choose_threads(&mut self) {
        let useful = (self.count() / AGENTS_PER_THREAD).clamp(1, MOST_CHOSEN_THREADS.min(*CORES));
        self.workers.resize(match self.thread_count {
            // Never fewer than before, or a count that hovers at a threshold would restart them.
            0 => useful.max(self.workers.threads().min(*CORES)),
            count => count,
        });
    }

    fn advance_clock(&mut self, seconds: f32, is_first: bool) -> Tick {
        let units = |clock: f64| (clock * timer::PER_SECOND) as u64;
        let before = units(self.clock);
        self.clock += f64::from(seconds);
        self.ticks = self.ticks.wrapping_add(1);
        Tick {
            number: self.ticks,
            seconds,
            timer_units: (units(self.clock) - before) as u8,
            is_first,
        }
    }

    fn tick(&mut self, mut tick: Tick, input: &StepInput) {
        if tick.is_first && !self.knocked.is_empty() {
            self.forget_motion();
            tick.is_first = false;
        }
        let throw = timed(|| self.fly(tick.seconds));
        self.times.add(Phase::Throw, throw);
        self.sort_and_spread_flow(input.targets);
        let field = self
            .ground
            .as_ref()
            .map(|(terrain, flow)| (terrain, flow.posts.as_slice()));
        let scene = Scene {
            simd: self.simd,
            tick,
            bins: &self.bins,
            guide: Guide {
                targets: input.targets,
                field,
            },
            obstacles: input.obstacles,
        };
        self.solver
            .tick(&mut self.agents, scene, &mut self.workers, &mut self.times);
        self.roster.forget_places();
        self.newcomers = Default::default();
    }

    /// Neither job can be split, so they run side by side.
    fn sort_and_spread_flow(&mut self, targets: &[Circle]) {
        let count = self.count();
        let (mut sort_time, mut flow_time) = Default::default();
        let mut sort = || {
            sort_time = timed(
                || dispatch!(self.simd, simd => self.bins.sort(simd, &self.agents, &self.sizes)),
            );
        };
        match &mut self.ground {
            Some((terrain, flow)) if count > 0 && flow.has_work(terrain, targets) => {
                let slice =
                    (flow.posts.len() / FLOW_SLICES).clamp(LEAST_FLOW_CELLS, MOST_FLOW_CELLS);
                let budget = slice.max(count / AGENTS_PER_FLOW_CELL);
                let mut spread = || flow_time = timed(|| flow.advance(terrain, targets, budget));
                let jobs: [&mut (dyn FnMut() + Send); 2] = [&mut sort, &mut spread];
                self.workers.for_each(jobs.into_iter(), |job| job());
            }
            _ => sort(),
        }
        self.times.add(Phase::Sort, sort_time);
        self.times.add(Phase::Flow, flow_time);
    }
}
