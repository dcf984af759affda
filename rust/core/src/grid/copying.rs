//! Copies cells from another grid. Only cells that differ count as edits, so derived tables can be
//! patched instead of rebuilt.

use glam::IVec2;

use super::{Grid, Region};

impl Grid {
    /// Replaces this grid with `other`.
    pub fn assign(&mut self, other: Self) {
        if (other.region, other.lattice) != (self.region, self.lattice)
            || other.has_heights() != self.has_heights()
        {
            *self = other;
            return;
        }
        self.copy_links(&other, |cell| cell);
        let are_alike = self.special == other.special;
        let are_uniform = self.is_uniform() && other.is_uniform();
        for row in self.rows() {
            let is_same = are_alike
                && self.solid[row.clone()] == other.solid[row.clone()]
                && (are_uniform || self.costs.get(row.clone()) == other.costs.get(row.clone()))
                && self.heights.are_equal_in(&other.heights, row.clone());
            if !is_same {
                row.for_each(|index| self.copy_at(index, &other, index));
            }
        }
    }

    /// Copies everything about `cell` from `other`, if both grids contain it.
    pub fn copy_cell(&mut self, other: &Self, cell: IVec2) {
        self.copy_tile(cell, other, cell);
    }

    /// Copies `part` from `new`, which was read from the colliders around that part. Ledges that
    /// appear or disappear just outside the part are copied too. Cells that differ from `unedited`
    /// were changed by a script and are kept.
    pub fn paste(&mut self, new: &Self, part: Region, unedited: Option<&Self>) {
        for cell in part.grown_within(1, self.region).cells() {
            // A wall that a script built has no top, and a roof is not at the old ground height, so
            // neither is mistaken for a ledge.
            let was_ledge = || {
                (self.index(cell).map(|index| self.height_at(index)))
                    .is_some_and(|old| old.top.is_finite() && old.ground == new.height(cell))
            };
            let is_affected = part.contains(cell)
                || (new.is_solid(cell) != self.is_solid(cell)
                    && (new.is_solid(cell) || was_ledge()));
            if is_affected && unedited.is_none_or(|unedited| self.has_same_cell(unedited, cell)) {
                self.copy_cell(new, cell);
            }
        }
    }

    /// Returns whether both grids contain `cell` with the same wall, cost, height and layers.
    pub fn has_same_cell(&self, other: &Self, cell: IVec2) -> bool {
        (self.index(cell).zip(other.index(cell))).is_some_and(|(own, others)| {
            self.solid[own] == other.solid[others]
                && self.cost_at(own) == other.cost_at(others)
                && self.height_at(own) == other.height_at(others)
                && self.special.at(own) == other.special.at(others)
        })
    }

    /// Returns a copy that covers `region`. Cells that were not covered before are open.
    pub fn resized(&self, region: Region) -> Self {
        let mut grid = Self::new(region);
        (region.intersection(self.region).cells()).for_each(|cell| grid.copy_cell(self, cell));
        grid.copy_links(self, |cell| cell);
        grid.lattice = self.lattice;
        grid
    }

    pub(super) fn copy_at(&mut self, index: usize, other: &Self, from: usize) {
        let was_solid = std::mem::replace(&mut self.solid[index], other.solid[from]);
        let has_heights = self.has_heights() || other.has_heights();
        let has_changed = (was_solid != other.solid[from])
            | self.store_cost(index, other.cost_at(from))
            | self.special.store(index, other.special.at(from))
            | (has_heights && self.store_height(index, other.height_at(from)));
        if has_changed {
            self.history.record(self.cell_at(index));
        }
    }
}
