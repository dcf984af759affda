//! Records which cells are held, and what passing through them costs.

use glam::IVec2;

use crate::grid::moves::Cost;
use crate::grid::{Grid, History, Lattice, Region, Revision, block};

/// Has one bit for each cell of the padded layout.
#[derive(Default)]
pub(crate) struct Occupancy {
    cells: (Region, Lattice),
    history: History,
    /// Changes are recorded in `history` only while this is true.
    is_watched: bool,
    words: Vec<u64>,
    count: usize,
}

impl Occupancy {
    /// Clears everything and returns true if `grid` covers different cells than before.
    pub fn fit(&mut self, grid: &Grid) -> bool {
        let changed = self.cells != (grid.region(), grid.lattice());
        if changed {
            *self = Self {
                cells: (grid.region(), grid.lattice()),
                words: vec![0; grid.solids().len().div_ceil(64)],
                is_watched: self.is_watched,
                ..Self::default()
            };
        }
        changed
    }

    pub fn watch(&mut self) {
        self.is_watched = true;
    }

    pub fn revision(&self) -> Revision {
        self.history.revision()
    }

    pub fn edits_since(&self, revision: Revision) -> Option<impl Iterator<Item = IVec2>> {
        self.history.edits_since(revision)
    }

    pub fn clear(&mut self) {
        self.words.fill(0);
        self.count = 0;
    }

    /// Marks a square of cells as held or free. Cells outside the grid are ignored.
    pub fn set(&mut self, grid: &Grid, first: IVec2, size: i32, held: bool) {
        let mut set = |cell| {
            if let Some(index) = grid.index(cell).filter(|index| self.holds(*index) != held) {
                self.words[index / 64] ^= 1 << (index % 64);
                self.count = if held { self.count + 1 } else { self.count - 1 };
                if self.is_watched {
                    self.history.record(cell);
                }
            }
        };
        match size {
            1 => set(first),
            _ => block(first, IVec2::splat(size)).for_each(set),
        }
    }

    /// Returns whether the square that starts at `first` and is `size` cells wide is free.
    pub fn is_free(&self, grid: &Grid, first: IVec2, size: i32) -> bool {
        let is_free = |cell| grid.index(cell).is_none_or(|index| !self.holds(index));
        match size {
            1 => is_free(first),
            _ => block(first, IVec2::splat(size)).all(is_free),
        }
    }

    pub fn penalties(&self, grid: &Grid, size: i32, amount: Cost) -> Penalties<'_> {
        Penalties {
            occupancy: self,
            stride: grid.stride(),
            size: size as usize,
            amount: if self.count == 0 { 0 } else { amount },
        }
    }

    pub fn bytes(&self) -> usize {
        size_of_val(self.words.as_slice())
    }

    #[inline(always)]
    fn holds(&self, index: usize) -> bool {
        self.words[index / 64] >> (index % 64) & 1 != 0
    }
}

/// The extra costs that a mover pays for entering cells that other actors hold.
pub(crate) struct Penalties<'a> {
    occupancy: &'a Occupancy,
    stride: usize,
    size: usize,
    /// This is the penalty for one step that overlaps an actor.
    pub amount: Cost,
}

impl Penalties<'_> {
    pub fn mover_size(&self) -> i32 {
        self.size as i32
    }

    /// Returns the penalty at a cell. The mover must fit there.
    #[inline(always)]
    pub fn at(&self, index: usize) -> Cost {
        match (self.amount, self.size) {
            (0, _) => 0,
            (_, 1) => self.amount * Cost::from(self.occupancy.holds(index)),
            _ => self.amount * Cost::from(self.overlaps_actor(index)),
        }
    }

    /// Returns whether any cell of a path has a penalty, not counting its two ends.
    pub fn any_along(&self, grid: &Grid, cells: &[IVec2]) -> bool {
        let between = cells.get(1..cells.len().saturating_sub(1));
        let mut indices = (between.into_iter().flatten()).filter_map(|cell| grid.index(*cell));
        self.amount > 0 && indices.any(|index| self.at(index) > 0)
    }

    fn overlaps_actor(&self, index: usize) -> bool {
        let rows = (0..self.size).map(|y| index + y * self.stride);
        (rows.flat_map(|first| first..first + self.size)).any(|cell| self.occupancy.holds(cell))
    }
}
