//! Moves the cells of a grid to another region, and finds what differs between two regions.

use std::ops::Range;

use glam::IVec2;

use super::{Grid, GridError, History, Region};

impl Grid {
    /// Returns a copy whose map covers `region`. Cells that were not covered before are open. If
    /// the upper sheets no longer fit, they are left out.
    pub fn resized(&self, region: Region) -> Self {
        let with_rows = |rows: &[_]| self.laid_out(region, rows);
        (with_rows(&self.sheets().upper_rows()).or_else(|_| with_rows(&[])))
            .expect("a single sheet always fits")
    }

    /// Returns a copy of the map's cells in `region`, whose upper sheets cover `upper_rows`.
    pub(super) fn laid_out(
        &self,
        region: Region,
        upper_rows: &[Range<i32>],
    ) -> Result<Self, GridError> {
        let mut grid = Self::with_sheets(region, upper_rows, self.headroom())?;
        grid.copy_overlap(self);
        let sheets = grid.sheets().clone();
        let moved = |cell: IVec2| {
            let (sheet, on_map) = (self.sheets().sheet_of(cell.y), self.sheets().on_map(cell));
            let is_kept = sheets.rows(sheet).contains(&on_map.y);
            if is_kept {
                on_map + sheets.shift(sheet)
            } else {
                IVec2::MIN
            }
        };
        grid.copy_links(self, moved);
        (grid.lattice, grid.history) = (self.lattice, History::for_cells(grid.solid.len()));
        Ok(grid)
    }

    /// Fills a new grid with the cells that `other` covers too, apart from their links.
    pub(crate) fn copy_overlap(&mut self, other: &Self) {
        for (own, others) in self.shared_rows(other) {
            self.solid[own.clone()].copy_from_slice(&other.solid[others.clone()]);
            let cells = || own.clone().zip(others.clone());
            if !other.is_uniform() {
                cells().for_each(|(own, from)| _ = self.store_cost(own, other.cost_at(from)));
            }
            if other.has_heights() {
                cells().for_each(|(own, from)| _ = self.store_height(own, other.height_at(from)));
            }
            if !other.sheets().is_single() {
                cells().for_each(|(own, from)| _ = self.storeys.store(own, other.owner_at(from)));
            }
            if !other.spans.is_empty() {
                cells().for_each(|(own, from)| _ = self.spans.store(own, other.spans.at(from)));
            }
        }
        for from in other.detailed_cells() {
            if let Some(own) = self.same_index(other, from) {
                self.special.store(own, other.special.at(from));
                self.store_outline(own, other.outlines.get(from));
            }
        }
    }

    /// Returns the areas of the map in which a body finds other walls or costs than it did in `old`.
    /// They include the cells that only one of the grids covers.
    pub(crate) fn changes_since(&self, old: &Self) -> Vec<Region> {
        if self.sheets().count() != old.sheets().count() {
            return vec![self.map_region()];
        }
        let mut changes = Vec::new();
        for sheet in 0..self.sheets().count() {
            let [own, before] = [self, old].map(|grid| grid.sheet_on_map(sheet));
            changes.extend(own.without(before).chain(before.without(own)));
        }
        let mut compare = |own: usize, before: usize| {
            if !self.walks_alike(own, old, before) {
                changes.push(Region::of_cell(self.sheets().on_map(self.cell_at(own))));
            }
        };
        for (own, before) in self.shared_rows(old) {
            let is_same = self.solid[own.clone()] == old.solid[before.clone()]
                && (self.is_uniform() && old.is_uniform()
                    || self.costs.get(own.clone()) == old.costs.get(before.clone()))
                && self.storeys.owners().get(own.clone())
                    == old.storeys.owners().get(before.clone());
            if !is_same {
                own.zip(before)
                    .for_each(|(own, before)| compare(own, before));
            }
        }
        let added = self
            .detailed_cells()
            .filter_map(|own| Some((own, old.same_index(self, own)?)));
        let removed = old
            .detailed_cells()
            .filter_map(|before| Some((self.same_index(old, before)?, before)));
        added
            .chain(removed)
            .for_each(|(own, before)| compare(own, before));
        changes
    }

    /// Returns the part of the map in which `new` has other heights or storeys. If the `edits` that
    /// lead to `new` are known, no other cells are compared.
    pub(crate) fn reshaped_in(
        &self,
        new: &Self,
        edits: Option<impl Iterator<Item = IVec2>>,
    ) -> Region {
        if self.sheets().count() != new.sheets().count() {
            return self.map_region();
        }
        let changed = |(own, other): (usize, usize)| {
            let differs = self.height_at(own) != new.height_at(other)
                || self.owner_at(own) != new.owner_at(other);
            differs.then(|| self.sheets().on_map(self.cell_at(own)))
        };
        let around = match edits {
            Some(edits) => Region::around(
                edits.filter_map(|cell| changed(self.index(cell).zip(new.index(cell))?)),
            ),
            None => {
                let rows = self.shared_rows(new).into_iter();
                Region::around(
                    rows.flat_map(|(own, other)| own.zip(other))
                        .filter_map(changed),
                )
            }
        };
        around.unwrap_or(self.map_region())
    }

    /// Returns whether a body finds the same walls and cost at `index` as at `others` in `other`.
    #[inline]
    pub(crate) fn walks_alike(&self, index: usize, other: &Self, others: usize) -> bool {
        self.solid[index] == other.solid[others]
            && self.cost_at(index) == other.cost_at(others)
            && self.owner_at(index) == other.owner_at(others)
            && self.special.at(index) == other.special.at(others)
            && self.outlines.get(index) == other.outlines.get(others)
    }

    /// Returns the indices, in this grid and in `other`, of each run of cells that both cover.
    pub(crate) fn shared_rows(&self, other: &Self) -> Vec<(Range<usize>, Range<usize>)> {
        let both = self.map_region().intersection(other.map_region());
        let run = |sheet: usize, row: i32| {
            let (first, width) = (both.origin().with_y(row), both.size().x as usize);
            let (own, others) = self
                .index_on(sheet, first)
                .zip(other.index_on(sheet, first))?;
            Some((own..own + width, others..others + width))
        };
        let rows =
            (0..self.sheets().count()).flat_map(|sheet| both.rows().map(move |row| (sheet, row)));
        rows.filter_map(|(sheet, row)| run(sheet, row)).collect()
    }

    /// Returns the index in this grid of the cell that has `index` in `other`.
    #[inline]
    pub(crate) fn same_index(&self, other: &Self, index: usize) -> Option<usize> {
        let cell = other.cell_at(index);
        let sheet = other.sheets().sheet_of(cell.y);
        self.index_on(sheet, cell - other.sheets().shift(sheet))
    }
}
