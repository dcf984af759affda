//! Flow fields, which give each cell a direction toward a goal, at any angle.
//!
//! A field is built by a *wave* that spreads from the goal and overwrites the old field as it
//! passes. The wave settles a limited number of cells in each substep, so a rebuild causes no frame
//! spike and agents keep walking meanwhile. It ends once it has reached all of its agents.
//!
//! If the walls or the targets change while a wave is spreading, a *short wave* updates the cells
//! near the targets at once, and the main wave then continues.

pub mod background;
pub mod demand;
pub mod fields;
pub mod links;
pub mod queue;
pub mod sample;
pub mod tiles;

mod cleanup;
mod front;
mod marching;
mod pile_sites;
mod profile;

use glam::{IVec2, Vec2};
use serde::{Deserialize, Serialize};

use super::CrowdId;
use super::geometry::circle::Circle;
use super::ground::maps::{EDIT_REACH, GroundMaps};
use super::ground::wall_map::WallMap;
use crate::grid::Region;
use crate::save::{SaveError, require};
use demand::{Demand, FarthestAgent};
use front::{Front, Scope, WaveSource};
use marching::{March, WaveBackup, source_at};
use profile::PackProfile;
use queue::ShortCell;
use sample::FlowSample;
use tiles::FlowTiles;

/// A wave goes at least this many cells past its agents, so that a pushed agent stays on the field.
const MARGIN: f32 = 12.0;
/// A wave first tries to go this many cells past its agents.
const SLACK: f32 = 24.0;
/// This many substeps pass between two short waves, and between two waves that follow enemies.
const SHORT_WAVE_INTERVAL: u32 = 7;
/// A short wave may do the work of this many substeps, up to [`MAX_SHORT_WAVE_CELLS`].
const SHORT_WAVE_SUBSTEPS: usize = 4;
const MAX_SHORT_WAVE_CELLS: usize = 8192;
/// While walls or enemies keep changing, a field settles about this many cells in each substep, and
/// one more for every [`FOLLOWERS_PER_CELL`] of its agents.
const STEADY_CELLS: u32 = 400;
const FOLLOWERS_PER_CELL: u32 = 2;
/// It waits at most this many substeps between two waves to keep to that.
const LONGEST_PAUSE: u32 = 20;
/// A change in the jams starts a new wave only after this many substeps.
const JAM_INTERVAL: u32 = 8;
/// It waits this long while a quarter of the agents are at a pile, because they have no other way.
const PILE_JAM_INTERVAL: u32 = 180;
/// A new wave starts when at least this many agents are queueing.
const MIN_QUEUEING: u32 = 8;
/// A target that has moved more than this many cells has jumped, which makes the wave useless.
const JUMP_DISTANCE: i32 = 32;

/// This function lists the sources of a goal besides its targets, such as enemies. It gets the
/// index of the goal and the corners of a box around its agents. It calls its last argument with
/// each point on its sheet, and with the point that an agent faces there.
pub type OtherSources<'a> = &'a dyn Fn(usize, [IVec2; 2], &mut dyn FnMut(Vec2, Vec2));

/// A destination is what a field leads to, with the walls that it leads around.
#[derive(Clone, Copy)]
pub struct Destination<'a> {
    /// The first crowd whose agents follow the field.
    pub crowd: CrowdId,
    pub map: &'a WallMap,
    pub ground: &'a GroundMaps,
    pub targets: &'a [Circle],
    /// The sheet of each target. A target past the end of the list is on the first sheet.
    pub sheets: &'a [u32],
    /// The function that lists the other sources, and the index that it takes.
    pub enemies: Option<(OtherSources<'a>, usize)>,
    /// If this is set, agents that are walled off from the goal are led up to the wall.
    pub allows_partial_path: bool,
    /// This many cells around the goal get a path even if no agent is on them.
    pub min_cells: u32,
}

/// The part of a [`Destination`] that a wave needs once it has started.
#[derive(Clone, Copy)]
pub struct WaveGround<'a> {
    pub map: &'a WallMap,
    pub plain: &'a WallMap,
    pub allows_partial_path: bool,
    pub min_cells: u32,
}

impl<'a> Destination<'a> {
    pub fn wave_ground(&self) -> WaveGround<'a> {
        WaveGround {
            map: self.map,
            plain: self.ground.plain(),
            allows_partial_path: self.allows_partial_path,
            min_cells: self.min_cells,
        }
    }

    /// Returns a fingerprint of the walls and links.
    fn walls(&self) -> u64 {
        self.ground.fingerprint ^ self.map.view_hash ^ self.map.links.hash
    }

    /// Returns the position of each target on its sheet.
    fn sources(&self) -> impl Iterator<Item = Vec2> {
        let sheets = self.sheets.iter().copied().chain(std::iter::repeat(0));
        (self.targets.iter().zip(sheets))
            .map(|(target, sheet)| self.ground.on_sheet(target.center, sheet))
    }
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
enum Progress {
    /// No wave has run yet, or its state was dropped to save memory.
    #[default]
    Blank,
    Spreading,
    /// The wave has ended, and the tiles in the slots below this one are still to be cleaned up.
    Sweeping(usize),
    Resting,
}

/// These are the inputs that the latest main wave started with.
#[derive(Clone, Default, Serialize, Deserialize)]
struct WaveInputs {
    /// This is the fingerprint of the walls. `None` means that a new wave is needed.
    walls: Option<u64>,
    allows_partial_path: bool,
    has_enemies: bool,
    /// The walls had changed since the wave before.
    #[serde(default)]
    follows_edit: bool,
    jam: u64,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Flow {
    /// This is the origin and the size of the grid.
    region: [IVec2; 2],
    pub tiles: FlowTiles,
    pub demand: Demand,
    front: Front,
    progress: Progress,
    wave_inputs: WaveInputs,
    /// These are the wall fingerprint and the targets at the start of the latest main or short
    /// wave.
    latest_update: (u64, Vec<Option<SourceKey>>),
    /// This counts the substeps since `latest_update`.
    age: u32,
    profile: PackProfile,
    /// The latest finished wave found no path for some agent.
    pub has_dead_ends: bool,
    /// The current wave replaced an unfinished wave.
    is_restart: bool,
    /// This counts the edits that may have changed a path.
    #[serde(default)]
    pub edits: u32,
    /// The latest finished wave settled this many cells.
    #[serde(default)]
    wave_cells: u32,
}

/// All fields share these buffers for their short waves.
#[derive(Default)]
pub struct ShortWaveScratch {
    front: Front,
    backup: WaveBackup,
}

impl Flow {
    pub fn new(map: &WallMap) -> Self {
        Self {
            region: region_of(map),
            ..Self::default()
        }
    }

    /// Returns whether the field was made for a grid with the origin and size of `map`.
    pub fn fits(&self, map: &WallMap) -> bool {
        self.region == region_of(map)
    }

    #[inline]
    pub fn sample(&self, cell: IVec2) -> FlowSample {
        match self.tiles.is_empty() {
            true => FlowSample::NO_ROUTE,
            false => self.tiles.samples[self.tiles.address(cell)],
        }
    }

    /// Moves the field to a region that overlaps its own. Agents follow the old paths until a new
    /// wave reaches them.
    pub fn move_region(&mut self, from: Region, to: Region) {
        let [origin, size] = self.region;
        let scale = size.x / from.size().x;
        if scale == 0 || self.region != [from.origin() * scale, from.size() * scale] {
            return;
        }
        let region = [to.origin() * scale, to.size() * scale];
        if Region::new(region[0], region[1]).is_err() {
            return;
        }
        let (offset, is_inside) = (origin - region[0], |cell: IVec2| {
            cell.min_element() > 0 && cell.cmple(region[1]).all()
        });
        let mut demand = std::mem::take(&mut self.demand);
        demand.farthest_agents.retain_mut(|agent| {
            let cell = agent.cell.get() + offset;
            agent.cell = ShortCell::of(cell);
            is_inside(cell)
        });
        let (tiles, profile) = (
            self.tiles.moved(offset, region[1] + 2),
            std::mem::take(&mut self.profile),
        );
        *self = Self {
            region,
            tiles,
            demand,
            profile,
            ..Self::default()
        };
    }

    /// Takes note of an edit that changed the fingerprint of the walls by the bits in `change`.
    /// `area` is the edited part of a grid with one sheet and the region `whole`, if that is known.
    /// An edit outside the tiles that waves have entered changes no path, so it starts no wave.
    pub fn note_edit(&mut self, change: u64, area: Option<Region>, whole: Region) {
        let scale = self.region[1].x / whole.size().x;
        let is_apart = area.is_some_and(|area| {
            let first = (area.origin() - whole.origin() - EDIT_REACH) * scale;
            let end = first + (area.size() + 2 * EDIT_REACH) * scale;
            let [first, last] =
                [first, end].map(|cell| cell.clamp(IVec2::ZERO, self.region[1] + 1));
            self.region[1] == whole.size() * scale && !self.tiles.has_any_between(first, last)
        });
        if is_apart {
            self.wave_inputs.walls = self.wave_inputs.walls.map(|walls| walls ^ change);
            self.latest_update.0 ^= change;
        } else {
            self.edits = self.edits.wrapping_add(1);
        }
    }

    /// Returns how far along the paths a pack that covers `cells` reaches, in cells.
    pub fn pack_reach(&self, cells: f32) -> f32 {
        self.profile.reach(cells)
    }

    /// Returns whether some agents are still waiting for their first path.
    pub fn has_waiting_agents(&self) -> bool {
        self.demand.lost > 0 && !self.has_dead_ends
    }

    /// Returns whether the field has nothing left to compute for its agents.
    pub fn is_resting(&self) -> bool {
        self.demand.followers == 0
            || (self.progress == Progress::Resting && !self.has_waiting_agents())
    }

    pub fn is_spreading(&self) -> bool {
        self.progress == Progress::Spreading
    }

    /// Counts one substep, and returns whether there is work for [`Self::advance`].
    pub fn substep(&mut self, to: &Destination) -> bool {
        self.age = self.age.saturating_add(1);
        (self.wave_inputs.walls).take_if(|walls| *walls != to.walls());
        let can_resume = !self.front.deferred.is_empty() || !self.front.walls_met.is_empty();
        let has_work = match self.progress {
            Progress::Spreading | Progress::Sweeping(_) => true,
            Progress::Blank => self.misses_agents() || self.is_outdated(to),
            Progress::Resting => self.is_outdated(to) || (self.misses_agents() && can_resume),
        };
        has_work && self.demand.followers > 0
    }

    /// Does as much work as settling about `budget` cells, and returns the unused budget. The
    /// field gets a `postponed` budget later in the substep.
    pub fn advance(
        &mut self,
        to: &Destination,
        mut budget: usize,
        postponed: usize,
        scratch: &mut ShortWaveScratch,
    ) -> usize {
        match self.progress {
            Progress::Blank => self.start_wave(to),
            Progress::Resting if self.is_outdated(to) => self.start_wave(to),
            Progress::Resting => self.progress = Progress::Spreading,
            _ if self.age < SHORT_WAVE_INTERVAL || !self.needs_short_wave(to) => {}
            // A wave is not restarted twice in a row. Otherwise it would never reach distant agents
            // while a target keeps jumping.
            _ if self.has_jumped(to) && !self.is_restart => {
                self.start_wave(to);
                self.is_restart = true;
            }
            _ => {
                let cells = ((budget + postponed) * SHORT_WAVE_SUBSTEPS).min(MAX_SHORT_WAVE_CELLS);
                self.run_short_wave(to, cells, scratch);
                budget = budget.saturating_sub(cells).max(budget / 4);
            }
        }
        self.continue_wave(to.wave_ground(), budget)
    }

    /// Works like [`Self::advance`], but starts no wave and therefore needs no enemies.
    pub fn continue_wave(&mut self, to: WaveGround, mut budget: usize) -> usize {
        if self.is_spreading() {
            self.spread(to, &mut budget);
        }
        if let Progress::Sweeping(below) = self.progress
            && budget > 0
        {
            self.sweep(to.map, below, &mut budget);
        }
        budget
    }

    fn misses_agents(&self) -> bool {
        let is_missed = |agent: &FarthestAgent| {
            agent.distance.is_infinite() && !self.sample(agent.cell.get()).is_current()
        };
        self.tiles.is_empty() || self.demand.farthest_agents.iter().any(is_missed)
    }

    fn is_outdated(&self, to: &Destination) -> bool {
        let (wave_inputs, demand) = (&self.wave_inputs, &self.demand);
        let sources = (self.front.sources.iter()).map(|source| source.map(source_key));
        let has_jam_changed = demand.queueing >= MIN_QUEUEING
            || demand.jam.abs_diff(wave_inputs.jam) > wave_inputs.jam / 2 + (1 << 14)
            || demand.jam * 4 < wave_inputs.jam;
        let jam_interval = if 4 * demand.piling > demand.followers {
            PILE_JAM_INTERVAL
        } else {
            JAM_INTERVAL
        };
        // A single edit starts a wave at once, but a stream of edits must not keep the field busy.
        let pause = self.front.settled / (STEADY_CELLS + demand.followers / FOLLOWERS_PER_CELL);
        let has_paused = self.age >= pause.min(LONGEST_PAUSE);
        (wave_inputs.walls.is_none() && (has_paused || !wave_inputs.follows_edit))
            || wave_inputs.allows_partial_path != to.allows_partial_path
            || ((wave_inputs.has_enemies || to.enemies.is_some())
                && self.age >= SHORT_WAVE_INTERVAL
                && has_paused)
            || (has_jam_changed && self.age >= jam_interval)
            || !sources.eq(source_keys(to))
    }

    /// Fields that lead to enemies get no short waves, because they have too many sources.
    fn needs_short_wave(&self, to: &Destination) -> bool {
        let (walls, targets) = &self.latest_update;
        to.enemies.is_none()
            && (*walls != to.walls() || !targets.iter().copied().eq(source_keys(to)))
    }

    fn has_jumped(&self, to: &Destination) -> bool {
        let is_far = |(old, new): (&Option<SourceKey>, Option<SourceKey>)| {
            (old.zip(new)).is_none_or(|((old, _), (new, _))| {
                to.map.on_map(old).chebyshev_distance(to.map.on_map(new)) > JUMP_DISTANCE as u32
            })
        };
        self.latest_update.1.iter().zip(source_keys(to)).all(is_far)
    }

    fn record_update(&mut self, to: &Destination) {
        (self.latest_update.0, self.age) = (to.walls(), 0);
        self.latest_update.1.clear();
        self.latest_update.1.extend(source_keys(to));
    }

    /// Returns the highest path cost among the agents that the wave has reached, and whether it has
    /// reached them all.
    fn farthest_cost(&self) -> (f32, bool) {
        let costs = (self.demand.farthest_agents.iter())
            .map(|agent| self.tiles.settled_cost(agent.cell.get()));
        costs.fold((0.0, true), |(highest, all), cost| {
            (highest.max(cost.unwrap_or(0.0)), all && cost.is_some())
        })
    }

    fn start_wave(&mut self, to: &Destination) {
        if self.tiles.is_empty() {
            self.tiles = FlowTiles::new(to.map.size());
        }
        self.front.restart(Scope {
            agents: self.demand.corners(to.map),
            bound: self.farthest_cost().0 + SLACK,
            step: SLACK,
        });
        self.front.followers = self.demand.followers;
        for header in &mut self.tiles.headers {
            header.is_in_wave = false;
        }
        self.wave_inputs = WaveInputs {
            walls: Some(to.walls()),
            allows_partial_path: to.allows_partial_path,
            has_enemies: to.enemies.is_some(),
            jam: self.demand.jam,
            follows_edit: self.wave_inputs.walls.is_none() && self.progress != Progress::Blank,
        };
        (self.progress, self.is_restart) = (Progress::Spreading, false);
        self.record_update(to);
        let mut march = self.march(to.wave_ground());
        to.sources().for_each(|source| march.add_target(source));
        if let Some((enemies, goal)) = to.enemies {
            enemies(goal, march.front.scope.agents, &mut |point, center| {
                march.add_point(point, center)
            });
        }
    }

    fn march<'a>(&'a mut self, to: WaveGround<'a>) -> March<'a> {
        March {
            map: to.map,
            tiles: &mut self.tiles,
            front: &mut self.front,
            backup: None,
            records_walls: to.allows_partial_path,
        }
    }

    fn spread(&mut self, to: WaveGround, budget: &mut usize) {
        let unbounded = to.min_cells.saturating_add(self.demand.pack_cells);
        while *budget > 0 {
            if !self.front.queue.is_empty() {
                let count = PackProfile::next_count(self.front.settled);
                match self.march(to).spread(budget, count, unbounded) {
                    Some(length) if self.front.settled == count && count <= unbounded => {
                        self.profile.record(count, length)
                    }
                    Some(_) => {}
                    None => *budget = budget.saturating_sub(1),
                }
                continue;
            }
            let (farthest, has_all) = self.farthest_cost();
            let is_wide_enough = has_all && farthest + MARGIN <= self.front.scope.bound;
            // Scanning the deferred cells takes about a quarter of the work of settling them.
            *budget = budget.saturating_sub(1 + self.front.deferred.len() / 4);
            if !self.front.deferred.is_empty() && !is_wide_enough {
                self.front.scope.agents = self.demand.corners(to.map);
                self.march(to).widen(farthest);
            } else if !self.front.walls_met.is_empty() && !has_all {
                self.march(to).pass_through_walls(to.plain);
            } else {
                (self.has_dead_ends, self.wave_cells) = (!has_all, self.front.settled);
                self.progress = Progress::Sweeping(self.tiles.headers.len());
                return;
            }
        }
    }

    /// Settles up to `cells` around the targets, without disturbing the main wave.
    fn run_short_wave(
        &mut self,
        to: &Destination,
        mut cells: usize,
        scratch: &mut ShortWaveScratch,
    ) {
        self.record_update(to);
        let ShortWaveScratch { front, backup } = scratch;
        backup.begin(&mut self.tiles);
        front.restart(Scope::default());
        front.followers = self.front.followers;
        front.pile_sites.copy_from(&self.front.pile_sites);
        let mut march = March {
            map: to.map,
            tiles: &mut self.tiles,
            front,
            backup: Some(backup),
            records_walls: false,
        };
        to.sources().for_each(|source| march.add_target(source));
        march.spread(&mut cells, u32::MAX, u32::MAX);
        backup.restore(&mut self.tiles);
        // The short wave has overwritten samples. Another main wave must follow, even if the walls
        // and the targets change back before the current one ends.
        self.wave_inputs.walls = None;
    }

    /// Checks a field that was read from a save, and rebuilds what the save leaves out.
    pub fn restore(&mut self) -> Result<(), SaveError> {
        const MESSAGE: &str = "a flow field is out of range";
        let [origin, size] = self.region;
        require(
            Region::of_sheets(origin, size).is_some() && self.tiles.restore(size + 2),
            MESSAGE,
        )?;
        let is_inside = |cell: IVec2| cell.cmpge(IVec2::ONE).all() && cell.cmple(size).all();
        let (_, targets) = &self.latest_update;
        let is_valid = self.front.is_in_range(is_inside)
            && self.profile.is_in_range()
            && (self.demand.farthest_agents.iter()).all(|agent| is_inside(agent.cell.get()))
            && targets.iter().flatten().all(|&(cell, _)| is_inside(cell))
            && match self.progress {
                Progress::Blank => true,
                Progress::Sweeping(below) => (1..=self.tiles.headers.len()).contains(&below),
                _ => !self.tiles.is_empty(),
            };
        require(is_valid, MESSAGE)
    }
}

fn region_of(map: &WallMap) -> [IVec2; 2] {
    [map.grid.region().origin(), map.grid.region().size()]
}

/// This is a source's cell and its number of sides. A new wave is needed when either changes.
type SourceKey = (IVec2, u8);

fn source_key(source: WaveSource) -> SourceKey {
    (source.cell, source.sides)
}

fn source_keys(to: &Destination) -> impl Iterator<Item = Option<SourceKey>> {
    to.sources()
        .map(|source| Some(source_key(source_at(to.map, source))))
}
