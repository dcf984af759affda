//! The way to a goal at any angle, from the cells where agents need one.
//!
//! A wave spreads from the goal, a bounded number of cells a tick, and overwrites the old field as
//! it passes. So a rebuild is never a hitch and stops nobody. It ends once it has reached its agents.

pub mod demand;
pub mod fields;
pub mod queue;
pub mod sample;
pub mod tiles;

mod front;
mod marching;
mod profile;
mod upkeep;

use glam::{IVec2, Vec2};
use serde::{Deserialize, Serialize};

use super::geometry::circle::Circle;
use super::ground::wall_map::WallMap;
use crate::grid::Region;
use crate::save::{SaveError, require};
use demand::Demand;
use front::{Front, Scope, WaveSource};
use marching::{March, Stash, source_at};
use profile::PackProfile;
use sample::FlowSample;
use tiles::{FlowTiles, cells_of};

/// A wave goes at least this far past its agents, in cells, so that a push leaves them on the field.
const MARGIN: f32 = 12.0;
/// It aims this far past them.
const SLACK: f32 = 24.0;
/// While a long wave is under way, a brief one tells the nearest agents of a change this often, in
/// ticks. It is also the rest between two waves after enemies.
const NEWS_INTERVAL: u32 = 7;
/// A brief wave may do the work of this many ticks, up to this many cells.
const NEWS_SUBSTEPS: usize = 4;
const MOST_NEWS_CELLS: usize = 8192;
/// The ticks between two waves that only jams call for.
const JAM_INTERVAL: u32 = 8;
/// Fewer agents than this in a queue are not worth a wave.
const SHORTEST_QUEUE: u32 = 8;
/// A target that is suddenly this many cells away has jumped, and the old wave leads nowhere.
const JUMP: i32 = 32;

/// Calls its argument with the position of each enemy.
pub type EnemyVisitor<'a> = &'a dyn Fn(&mut dyn FnMut(Vec2));

/// What a field leads to.
#[derive(Clone, Copy)]
pub struct Destination<'a> {
    pub map: &'a WallMap,
    pub targets: &'a [Circle],
    pub enemies: Option<EnemyVisitor<'a>>,
    /// Whether agents that are sealed off are led up to the wall.
    pub allows_partial_path: bool,
    /// How many cells round it get a way whether agents are there or not.
    pub least_cells: u32,
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
enum Progress {
    /// There has been no wave, or what it knew has been dropped.
    #[default]
    Blank,
    Spreading,
    /// Clearing up after the wave, in the slots below this one.
    Sweeping(usize),
    Resting,
}

/// What the latest wave began with.
#[derive(Clone, Default, Serialize, Deserialize)]
struct WaveInputs {
    /// The fingerprint of the walls, unless they have changed since.
    walls: Option<u64>,
    allows_partial_path: bool,
    has_enemies: bool,
    jam: u64,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Flow {
    /// The origin and size of the grid that it is for.
    region: [IVec2; 2],
    pub tiles: FlowTiles,
    pub demand: Demand,
    front: Front,
    progress: Progress,
    wave_inputs: WaveInputs,
    /// The walls and the targets as of the latest wave, brief or not.
    latest_update: (u64, Vec<Option<SourceSpot>>),
    /// Ticks since then.
    age: u32,
    profile: PackProfile,
    /// The latest whole wave found no way for some agent.
    pub has_dead_ends: bool,
    /// The wave under way took over from one that had not finished.
    is_restart: bool,
}

/// The memory of a brief wave.
#[derive(Default)]
pub struct NewsScratch {
    front: Front,
    stash: Stash,
    was_in_wave: Vec<bool>,
}

impl Flow {
    pub fn new(map: &WallMap) -> Self {
        Self {
            region: corners(map.grid.region()),
            ..Self::default()
        }
    }

    pub fn fits(&self, map: &WallMap) -> bool {
        self.region == corners(map.grid.region())
    }

    #[inline]
    pub fn sample(&self, cell: IVec2) -> FlowSample {
        match self.tiles.is_unopened() {
            true => FlowSample::NO_ROUTE,
            false => self.tiles.samples[self.tiles.address(cell)],
        }
    }

    /// How far a pack that covers `cells` reaches along the way, in cells.
    pub fn pack_reach(&self, cells: f32) -> f32 {
        self.profile.reach(cells)
    }

    /// Whether agents wait for their first way.
    pub fn is_awaited(&self) -> bool {
        self.demand.lost > 0 && !self.has_dead_ends
    }

    /// Whether all who follow it know their way.
    pub fn is_resting(&self) -> bool {
        self.demand.followers == 0 || (self.progress == Progress::Resting && !self.is_awaited())
    }

    pub fn is_spreading(&self) -> bool {
        self.progress == Progress::Spreading
    }

    /// Lets a tick pass. Returns whether there is work for [`Self::advance`].
    pub fn substep(&mut self, to: &Destination) -> bool {
        self.age = self.age.saturating_add(1);
        (self.wave_inputs.walls).take_if(|walls| *walls != to.map.fingerprint);
        let has_work = match self.progress {
            Progress::Spreading | Progress::Sweeping(_) => true,
            Progress::Blank => self.misses_someone() || self.is_outdated(to),
            Progress::Resting => {
                self.is_outdated(to) || (self.misses_someone() && self.can_go_on())
            }
        };
        has_work && self.demand.followers > 0
    }

    /// Does the work of settling about `budget` cells, and returns what is left of that.
    pub fn advance(
        &mut self,
        to: &Destination,
        mut budget: usize,
        scratch: &mut NewsScratch,
    ) -> usize {
        match self.progress {
            Progress::Blank => self.start_wave(to),
            Progress::Resting if self.is_outdated(to) => self.start_wave(to),
            Progress::Resting => self.progress = Progress::Spreading,
            _ if self.age < NEWS_INTERVAL || !self.has_news(to) => {}
            // Only once in a row, or far agents would never hear of a target that keeps jumping.
            _ if self.has_jumped(to) && !self.is_restart => {
                self.start_wave(to);
                self.is_restart = true;
            }
            _ => {
                let cells = (budget * NEWS_SUBSTEPS).min(MOST_NEWS_CELLS);
                self.spread_news(to, cells, scratch);
                budget = budget.saturating_sub(cells).max(budget / 4);
            }
        }
        if self.is_spreading() {
            self.spread(to, &mut budget);
        }
        if let Progress::Sweeping(below) = self.progress {
            self.sweep(to.map, below, &mut budget);
        }
        budget
    }

    fn misses_someone(&self) -> bool {
        self.tiles.is_unopened()
            || (self.demand.farthest_agents.iter()).any(|farthest_agent| {
                farthest_agent.distance.is_infinite()
                    && !self.sample(farthest_agent.cell.get()).is_current()
            })
    }

    fn can_go_on(&self) -> bool {
        !self.front.deferred.is_empty() || !self.front.walls_met.is_empty()
    }

    fn is_outdated(&self, to: &Destination) -> bool {
        let (wave_inputs, demand) = (&self.wave_inputs, &self.demand);
        let sources = self.front.sources.iter().map(|source| source.map(spot));
        let has_jam_changed = demand.queueing >= SHORTEST_QUEUE
            || demand.jam.abs_diff(wave_inputs.jam) > wave_inputs.jam / 2 + (1 << 14)
            || (demand.jam == 0 && wave_inputs.jam > 0);
        wave_inputs.walls.is_none()
            || wave_inputs.allows_partial_path != to.allows_partial_path
            || ((wave_inputs.has_enemies || to.enemies.is_some()) && self.age >= NEWS_INTERVAL)
            || (has_jam_changed && self.age >= JAM_INTERVAL)
            || !sources.eq(spots(to))
    }

    /// Enemies are too many for a brief wave.
    fn has_news(&self, to: &Destination) -> bool {
        let (walls, told) = &self.latest_update;
        to.enemies.is_none()
            && (*walls != to.map.fingerprint || !told.iter().copied().eq(spots(to)))
    }

    fn has_jumped(&self, to: &Destination) -> bool {
        let is_far = |(old, new): (&Option<SourceSpot>, Option<SourceSpot>)| {
            (old.zip(new))
                .is_none_or(|((old, _), (new, _))| old.chebyshev_distance(new) > JUMP as u32)
        };
        self.latest_update.1.iter().zip(spots(to)).all(is_far)
    }

    fn note_news(&mut self, to: &Destination) {
        (self.latest_update.0, self.age) = (to.map.fingerprint, 0);
        self.latest_update.1.clear();
        self.latest_update.1.extend(spots(to));
    }

    /// The cost of the dearest way of a witness, and whether the wave has settled them all.
    fn farthest_cost(&self) -> (f32, bool) {
        let costs = (self.demand.farthest_agents.iter())
            .map(|farthest_agent| self.tiles.settled_cost(farthest_agent.cell.get()));
        costs.fold((0.0, true), |(most, all), cost| {
            (most.max(cost.unwrap_or(0.0)), all && cost.is_some())
        })
    }

    fn start_wave(&mut self, to: &Destination) {
        if self.tiles.is_unopened() {
            self.tiles = FlowTiles::new(to.map.size());
        }
        self.front.restart(Scope {
            agents: self.demand.corners(),
            bound: self.farthest_cost().0 + SLACK,
            step: SLACK,
        });
        (self.tiles.headers.iter_mut()).for_each(|head| head.is_in_wave = false);
        self.wave_inputs = WaveInputs {
            walls: Some(to.map.fingerprint),
            allows_partial_path: to.allows_partial_path,
            has_enemies: to.enemies.is_some(),
            jam: self.demand.jam,
        };
        (self.progress, self.is_restart) = (Progress::Spreading, false);
        self.note_news(to);
        let mut march = self.march(to);
        (to.targets.iter()).for_each(|target| march.add_target(target.center));
        if let Some(enemies) = to.enemies {
            enemies(&mut |enemy| match to.map.is_open(enemy) {
                true => march.add_point(enemy, enemy),
                false => {
                    (to.map.approaches(enemy).iter()).for_each(|&side| march.add_point(side, enemy))
                }
            });
        }
    }

    fn march<'a>(&'a mut self, to: &Destination<'a>) -> March<'a> {
        March {
            map: to.map,
            tiles: &mut self.tiles,
            front: &mut self.front,
            stash: None,
            notes_walls: to.allows_partial_path,
        }
    }

    fn spread(&mut self, to: &Destination, budget: &mut usize) {
        let unbounded = to.least_cells.saturating_add(self.demand.pack_cells);
        while *budget > 0 {
            if !self.front.queue.is_empty() {
                let mark = PackProfile::next_mark(self.front.settled);
                let distance = self.march(to).spread(budget, mark, unbounded);
                if let Some(distance) =
                    distance.filter(|_| self.front.settled == mark && mark <= unbounded)
                {
                    self.profile.note(mark, distance);
                }
                *budget -= usize::from(distance.is_none() && *budget > 0);
                continue;
            }
            let (farthest, has_all) = self.farthest_cost();
            let is_wide_enough = has_all && farthest + MARGIN <= self.front.scope.bound;
            // Looking through the cells that wait is about a quarter of the work of settling them.
            *budget = budget.saturating_sub(1 + self.front.deferred.len() / 4);
            if !self.front.deferred.is_empty() && !is_wide_enough {
                self.front.scope.agents = self.demand.corners();
                self.march(to).widen(farthest);
            } else if !self.front.walls_met.is_empty() && !has_all {
                self.march(to).breach();
            } else {
                self.has_dead_ends = !has_all;
                self.progress = Progress::Sweeping(self.tiles.headers.len());
                return;
            }
        }
    }

    /// A whole wave of at most `cells`, which leaves the one under way as it was.
    fn spread_news(&mut self, to: &Destination, mut cells: usize, scratch: &mut NewsScratch) {
        self.note_news(to);
        let NewsScratch {
            front,
            stash,
            was_in_wave,
        } = scratch;
        was_in_wave.clear();
        was_in_wave.extend(
            self.tiles
                .headers
                .iter_mut()
                .map(|head| std::mem::take(&mut head.is_in_wave)),
        );
        front.restart(Scope::default());
        stash.slots.clear();
        stash.arrival.clear();
        let mut march = March {
            map: to.map,
            tiles: &mut self.tiles,
            front,
            stash: Some(stash),
            notes_walls: false,
        };
        (to.targets.iter()).for_each(|target| march.add_target(target.center));
        march.spread(&mut cells, u32::MAX, u32::MAX);
        for (index, &slot) in stash.slots.iter().enumerate() {
            self.tiles.arrival[cells_of(slot)].copy_from_slice(&stash.arrival[cells_of(index)]);
        }
        for (slot, head) in self.tiles.headers.iter_mut().enumerate() {
            head.is_in_wave = was_in_wave.get(slot) == Some(&true);
        }
        // Even if all is as it was by the time that the long wave ends, these posts are not.
        self.wave_inputs.walls = None;
    }

    /// Checks a field that was read from a save, and rebuilds what the save leaves out.
    pub fn restore(&mut self) -> Result<(), SaveError> {
        const COMPLAINT: &str = "a flow field is out of range";
        let [origin, size] = self.region;
        require(
            Region::new(origin, size).is_ok() && self.tiles.restore(size + 2),
            COMPLAINT,
        )?;
        let is_inside = |cell: IVec2| cell.cmpge(IVec2::ONE).all() && cell.cmple(size).all();
        let holds = self.front.is_in_range(is_inside)
            && self.profile.is_in_range()
            && (self.demand.farthest_agents.iter())
                .all(|farthest_agent| is_inside(farthest_agent.cell.get()))
            && self
                .latest_update
                .1
                .iter()
                .flatten()
                .all(|&(cell, _)| is_inside(cell))
            && match self.progress {
                Progress::Blank => true,
                Progress::Sweeping(below) => (1..=self.tiles.headers.len()).contains(&below),
                _ => !self.tiles.is_unopened(),
            };
        require(holds, COMPLAINT)
    }
}

fn corners(region: Region) -> [IVec2; 2] {
    [region.origin(), region.size()]
}

/// All about a source that a new wave would depend on.
type SourceSpot = (IVec2, u8);

fn spot(source: WaveSource) -> SourceSpot {
    (source.cell, source.sides)
}

fn spots(to: &Destination) -> impl Iterator<Item = Option<SourceSpot>> {
    (to.targets.iter()).map(|target| Some(spot(source_at(to.map, target.center))))
}
