//! Copies cells from another grid. Only cells that differ count as edits, so derived tables can be
//! patched instead of rebuilt.

use glam::IVec2;

use super::{Grid, Owner};

impl Grid {
    /// Replaces this grid with `other`.
    pub fn assign(&mut self, other: Self) {
        if (other.region, other.lattice, other.sheets())
            != (self.region, self.lattice, self.sheets())
            || (other.has_heights(), other.headroom()) != (self.has_heights(), self.headroom())
        {
            *self = other;
            return;
        }
        self.copy_links(&other, |cell| cell);
        let are_alike = self.special == other.special && self.sheets_hash() == other.sheets_hash();
        let are_uniform = self.is_uniform() && other.is_uniform();
        let has_details = [&*self, &other]
            .iter()
            .any(|grid| !grid.spans.is_empty() || grid.has_outlines());
        for row in self.rows() {
            let is_same = are_alike
                && self.solid[row.clone()] == other.solid[row.clone()]
                && (are_uniform || self.costs.get(row.clone()) == other.costs.get(row.clone()))
                && self.heights.are_equal_in(&other.heights, row.clone())
                && !(has_details
                    && row.clone().any(|at| {
                        self.spans.at(at) != other.spans.at(at)
                            || self.outlines.get(at) != other.outlines.get(at)
                    }));
            if !is_same {
                row.for_each(|index| self.copy_at(index, &other, index));
            }
        }
    }

    /// Copies everything about `cell` from `other`, if both grids contain it.
    pub fn copy_cell(&mut self, other: &Self, cell: IVec2) {
        self.copy_tile(cell, other, cell);
    }

    /// Repeats in this grid the edits that turned `before` into `after`.
    pub fn copy_edits(&mut self, before: &Self, after: &Self) {
        for cell in before
            .map_region()
            .cells()
            .filter(|&cell| !after.has_same_cell(before, cell))
        {
            for (edited, storey) in after.storeys(cell).into_iter().zip(0..) {
                let from = after.index_unchecked(edited);
                let has_new_height = before.storey(cell, storey).is_ok_and(|old| {
                    before.height_at(before.index_unchecked(old)) != after.height_at(from)
                });
                // A storey that this grid does not have cannot be edited.
                _ = self.edit_storey(cell, storey, |grid, cell| {
                    let own = grid.index_unchecked(cell);
                    if after
                        .outlines
                        .get(from)
                        .is_some_and(|outline| outline.is_edited)
                        || grid.solid[own] != after.solid[from]
                    {
                        grid.mark_edited(cell);
                    }
                    grid.solid[own] = after.solid[from];
                    grid.store_cost(own, after.cost_at(from));
                    grid.special.store(own, after.special.at(from));
                    if has_new_height {
                        grid.store_height(own, after.height_at(from));
                    }
                    grid.history.record(cell);
                    Ok(())
                });
            }
        }
        let same_place = |cell| {
            let on_map = after.sheets().on_map(cell).as_vec2() + 0.5;
            self.place(on_map, Some(after.height(cell)))
                .floor()
                .as_ivec2()
        };
        let links = Vec::from_iter(
            after
                .links()
                .map(|(from, to, cost)| (same_place(from), same_place(to), cost)),
        );
        links
            .into_iter()
            .for_each(|(from, to, cost)| _ = self.add_link(from, to, cost));
    }

    /// Returns whether both grids have the same walls, costs, heights and layers in a cell of the map.
    pub fn has_same_cell(&self, other: &Self, cell: IVec2) -> bool {
        let is_same = |(own, others): (usize, usize)| {
            [self.owner_at(own), other.owner_at(others)] == [Owner::NONE; 2]
                || self.solid[own] == other.solid[others]
                    && self.cost_at(own) == other.cost_at(others)
                    && self.height_at(own) == other.height_at(others)
                    && self.special.at(own) == other.special.at(others)
                    && self.outlines.get(own) == other.outlines.get(others)
        };
        let indices = |sheet| self.index_on(sheet, cell).zip(other.index_on(sheet, cell));
        indices(0).is_some() && (0..self.sheets().count()).filter_map(indices).all(is_same)
    }

    /// Returns a grid of one sheet that holds the lowest storey of each cell.
    pub fn lowest_storeys(&self) -> Self {
        let mut grid = Self::new(self.map_region());
        (self.map_region().cells())
            .for_each(|cell| grid.copy_tile(cell, self, self.lowest_storey(cell)));
        grid
    }

    pub(super) fn copy_at(&mut self, index: usize, other: &Self, from: usize) {
        let was_solid = std::mem::replace(&mut self.solid[index], other.solid[from]);
        let has_heights = self.has_heights() || other.has_heights();
        let has_changed = (was_solid != other.solid[from])
            | self.store_cost(index, other.cost_at(from))
            | self.special.store(index, other.special.at(from))
            | self.storeys.store(index, other.owner_at(from))
            | self.spans.store(index, other.spans.at(from))
            | self.store_outline(index, other.outlines.get(from))
            | (has_heights && self.store_height(index, other.height_at(from)));
        if has_changed {
            self.history.record(self.cell_at(index));
        }
    }

    /// Returns whether the cell was read as a floor, or is a copy of one.
    pub(super) fn is_floor_at(&self, index: usize) -> bool {
        let has_edges = || {
            self.outlines
                .get(index)
                .is_some_and(|outline| !outline.edges.is_empty())
        };
        self.owner_at(index) != Owner::NONE && (self.height_at(index).is_floor() || has_edges())
    }
}
