//! Landmark estimates, which take walls into account. Each table holds the distances from one
//! landmark cell to all other cells.
//!
//! No path between two cells is shorter than the difference of their distances. This holds for any
//! table in which no step raises the value by more than the step costs. So step costs can be
//! rounded down to fit 16 bits, a new wall needs no update, and a removed wall only lowers some
//! values.

use std::collections::VecDeque;

use glam::IVec2;

use crate::grid::moves::{Cost, STRAIGHT, each};
use crate::grid::{Revision, block};
use crate::navigation::queue::Queue;
use crate::navigation::terrain::Ground;

/// The tables of one kind of mover use at most this many bytes, but `MIN_TABLES` are always
/// allowed.
const MAX_BYTES: usize = 17 << 20;
const MIN_TABLES: usize = 4;
/// Tables are built in two stages, which end with these numbers of tables.
const STAGES: [usize; 2] = [8, 32];
/// One search reads this many tables. Reading more saves hardly any expansions.
const TABLES_PER_SEARCH: usize = 2;
/// A stage begins once searches have wasted its building cost divided by this number.
const WASTE_DIVISOR: usize = 4;
/// Each search fills in at least this many cells of a table, which takes about a millisecond.
const SLICE: usize = 1 << 16;
/// A table is repaired right after an edit if that takes no more than this many cells.
const QUICK_REPAIR: usize = 64;
/// All tables are dropped when one has more cells than this waiting for repair.
const MAX_UNSETTLED: usize = 4096;
/// The next landmark is chosen from this many cells.
const CANDIDATES: usize = 4096;
const FAR: u16 = u16::MAX;

#[derive(Default)]
pub(super) struct LandmarkTables {
    /// These are the grid revision and the version of the links that the tables have seen.
    seen: Option<(Revision, u64)>,
    /// A straight step onto a cell of cost 1 is this many table units.
    scale: f64,
    tables: Vec<Distances>,
    /// This is the table that `queue` is filling in.
    filling: Option<usize>,
    queue: Box<Queue>,
    /// This is the number of tables that the current stage builds up to, or zero between stages.
    wanted: usize,
    /// This counts the expanded cells that were not on a path, since the last stage began.
    waste: usize,
    /// This is the highest path cost so far.
    longest: Cost,
    /// A search that has just applied edits does no building, to limit its time.
    follows_edit: bool,
}

struct Distances {
    values: Vec<u16>,
    /// These cells may still lower a neighbour. The table is not usable until there are none.
    unsettled: VecDeque<u32>,
}

/// The tables chosen for one search.
#[derive(Clone, Copy)]
pub(super) struct LandmarkBounds<'a> {
    tables: [&'a [u16]; TABLES_PER_SEARCH],
    at_goal: [i32; TABLES_PER_SEARCH],
    unit: Cost,
}

impl LandmarkBounds<'_> {
    /// Returns a lower bound on the cost from the goal to `index`.
    #[inline(always)]
    pub fn at(&self, index: usize) -> Cost {
        let mut most = 0;
        for (table, at_goal) in self.tables.iter().zip(self.at_goal) {
            most = most.max(i32::from(table[index]) - at_goal);
        }
        most as Cost * self.unit
    }
}

impl LandmarkTables {
    /// Chooses the tables that give the best bound on the cost from `goal` to `origin`.
    pub fn bounds(&self, origin: usize, goal: usize) -> Option<LandmarkBounds<'_>> {
        let ready = (self.tables.iter().enumerate())
            .filter(|&(number, table)| table.unsettled.is_empty() && self.filling != Some(number));
        let mut tables = Vec::from_iter(ready.map(|(_, table)| table.values.as_slice()));
        tables.sort_by_key(|table| i32::from(table[goal]) - i32::from(table[origin]));
        let best = *tables.first()?;
        let tables = std::array::from_fn(|rank| tables.get(rank).copied().unwrap_or(best));
        Some(LandmarkBounds {
            tables,
            at_goal: tables.map(|table| table[goal].into()),
            unit: (STRAIGHT as f64 / self.scale) as Cost,
        })
    }

    /// Applies the grid's edits. It must be called before `bounds`.
    pub fn catch_up(&mut self, ground: &Ground, links_version: u64) {
        let seen = self.seen.replace((ground.grid.revision(), links_version));
        self.follows_edit = seen != self.seen;
        if !self.follows_edit {
            return;
        }
        let same_links = seen.filter(|&(_, version)| version == links_version);
        let Some(edits) = same_links.and_then(|(revision, _)| ground.grid.edits_since(revision))
        else {
            (self.waste, self.longest, self.wanted) = (0, 0, 0);
            return self.forget_tables();
        };
        if self.tables.is_empty() {
            return;
        }
        let mut seeds = Vec::new();
        for (cell, index) in edits.filter_map(|cell| Some((cell, ground.open(cell)?))) {
            let around = block(cell - 1, IVec2::splat(3)).filter_map(|cell| ground.open(cell));
            seeds.extend(
                around
                    .chain(ground.linked(index, true).map(|(entry, _)| entry))
                    .map(|seed| seed as u32),
            );
        }
        for Distances { values, unsettled } in &mut self.tables {
            let effort = if unsettled.is_empty() {
                seeds.len() + QUICK_REPAIR
            } else {
                0
            };
            unsettled.extend(&seeds);
            for _ in 0..effort {
                let Some(index) = unsettled.pop_front() else {
                    break;
                };
                lower_neighbours(ground, self.scale, values, index as usize, |next, _| {
                    unsettled.push_back(next as u32)
                });
            }
        }
        if self
            .tables
            .iter()
            .any(|table| table.unsettled.len() > MAX_UNSETTLED)
        {
            self.forget_tables();
        }
    }

    /// Records that a search from `start` expanded `waste` cells off its path, and does any
    /// building that is due.
    pub fn learn(&mut self, ground: &Ground, start: usize, waste: usize, cost: Cost) {
        (self.waste, self.longest) = (self.waste + waste, self.longest.max(cost));
        if self.follows_edit {
            return;
        }
        let (cells, count) = (ground.neighbours.len(), self.tables.len());
        if self.wanted == 0 {
            let most = (MAX_BYTES / (cells * size_of::<u16>())).max(MIN_TABLES);
            let stage = STAGES
                .into_iter()
                .map(|stage| stage.min(most))
                .find(|&stage| stage > count);
            let unsettled = self
                .tables
                .iter()
                .filter(|table| !table.unsettled.is_empty())
                .count();
            (self.wanted, self.waste) = match stage {
                _ if unsettled > 0 && self.waste >= unsettled * cells / 2 => (count, 0),
                Some(stage)
                    if unsettled == 0 && self.waste >= (stage - count) * cells / WASTE_DIVISOR =>
                {
                    (stage, 0)
                }
                _ => return,
            };
        }
        let mut effort = SLICE.max(waste);
        while effort > 0 && (self.filling.is_some() || self.begin_table(ground, start)) {
            self.fill(ground, &mut effort);
        }
    }

    pub fn bytes(&self) -> usize {
        self.tables
            .iter()
            .map(|table| size_of_val(table.values.as_slice()))
            .sum()
    }

    fn forget_tables(&mut self) {
        (self.tables, self.filling) = (Vec::new(), None);
    }

    /// Starts to fill in or repair a table. Returns false if no table needs it.
    fn begin_table(&mut self, ground: &Ground, start: usize) -> bool {
        let is_unsettled = |table: &Distances| !table.unsettled.is_empty();
        if self.tables.is_empty() {
            self.scale = scale_for(ground, self.longest);
        }
        if self.tables.len() < self.wanted && !self.tables.iter().any(is_unsettled) {
            let landmark = self.farthest_cell(ground, start);
            let mut values = vec![FAR; ground.neighbours.len()];
            values[landmark] = 0;
            self.tables.push(Distances {
                values,
                unsettled: [landmark as u32].into(),
            });
        }
        self.filling = self.tables.iter().position(is_unsettled);
        let Some(table) = self.filling.map(|number| &mut self.tables[number]) else {
            self.wanted = 0;
            return false;
        };
        self.queue
            .reset(((f64::from(ground.grid.cost_bounds().0) * self.scale) as Cost).max(1));
        for index in table.unsettled.drain(..) {
            self.queue
                .push_in_turn(table.values[index as usize].into(), index);
        }
        true
    }

    /// Continues Dijkstra's algorithm for at most `effort` cells.
    fn fill(&mut self, ground: &Ground, effort: &mut usize) {
        let Some(number) = self.filling else { return };
        let (values, queue) = (&mut self.tables[number].values, &mut self.queue);
        let mut farthest = 0;
        while *effort > 0 {
            match queue.pop() {
                Some((key, index)) if key == values[index as usize].into() => {
                    (*effort, farthest) = (*effort - 1, key);
                    lower_neighbours(ground, self.scale, values, index as usize, |next, value| {
                        queue.push_in_turn(value.into(), next as u32)
                    });
                }
                Some(_) => {}
                None if queue.next_band() => {}
                None => {
                    self.filling = None;
                    break;
                }
            }
        }
        // If the distances nearly overflow, all far cells would get the same value. The tables are
        // then rebuilt at a coarser scale.
        let longest = (f64::from(FAR) / self.scale) as Cost * STRAIGHT;
        if farthest > Cost::from(FAR - FAR / 64) && scale_for(ground, longest) < self.scale {
            self.longest = longest;
            self.forget_tables();
        }
    }

    /// Picks a cell in the area of `start` that is far from all landmarks, or from `start` if there
    /// are none yet.
    fn farthest_cell(&self, ground: &Ground, start: usize) -> usize {
        let (cells, area) = (ground.neighbours.len(), ground.area_at(start));
        let distance = |&index: &usize| {
            let nearest = self
                .tables
                .iter()
                .map(|table| table.values[index].into())
                .min();
            nearest.unwrap_or_else(|| {
                ground
                    .grid
                    .padded_at(index)
                    .manhattan_distance(ground.grid.padded_at(start))
            })
        };
        // Multiplying by a large prime scatters the candidates over all rows and columns.
        let candidates =
            (0..CANDIDATES as u64).map(|number| (number * 2_654_435_761 % cells as u64) as usize);
        candidates
            .filter(|&index| ground.area_at(index) == area)
            .max_by_key(distance)
            .unwrap_or(start)
    }
}

/// Returns the most precise scale that can hold 1.5 times `longest` and keeps whole costs exact.
fn scale_for(ground: &Ground, longest: Cost) -> f64 {
    let (cheapest, side) = (
        ground.grid.cost_bounds().0,
        ground.grid.region().size().max_element(),
    );
    let span = (longest as f64 / STRAIGHT as f64).max(f64::from(cheapest) * f64::from(side) * 1.4);
    let most = f64::from(FAR) / (1.5 * span);
    let diagonal = ground.lengths[1] as f64 / STRAIGHT as f64;
    let worth = |scale: f64| {
        if ground.grid.is_uniform() {
            (scale * diagonal).floor() / scale
        } else {
            scale
        }
    };
    let scales = (1..=(most as Cost).min(1000))
        .filter(|&scale| STRAIGHT.is_multiple_of(scale))
        .map(|scale| scale as f64);
    (scales.max_by(|a, b| worth(*a).total_cmp(&worth(*b))))
        .unwrap_or(most.max(f64::from(cheapest.max(1.0)).recip()))
}

#[inline(always)]
fn lower_neighbours(
    ground: &Ground,
    scale: f64,
    values: &mut [u16],
    index: usize,
    mut lowered: impl FnMut(usize, u16),
) {
    let own = u32::from(values[index]);
    let mut offer = |next: usize, step: f64| {
        let value = own + u32::from(step as u16);
        if value < values[next].into() {
            values[next] = value as u16;
            lowered(next, value as u16);
        }
    };
    let lengths = [scale, scale * (ground.lengths[1] as f64 / STRAIGHT as f64)];
    for way in each(ground.moves(index)) {
        let next = ground.step(index, way);
        offer(
            next,
            f64::from(ground.grid.cost_at(next)) * lengths[way / 4],
        );
    }
    for (exit, cost) in ground.linked(index, false) {
        offer(exit, cost as f64 / STRAIGHT as f64 * scale);
    }
}
