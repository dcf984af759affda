//! Replaces a part of a grid with one that was read from the colliders again.

use glam::IVec2;
use smallvec::SmallVec;

use super::{CellHeight, Grid, GridError, Owner, Region};

/// A sheet that has to grow gains this many spare rows, so that it seldom grows again.
const SPARE_ROWS: i32 = 16;

impl Grid {
    /// Copies `part` of the map from `new`, which was read from the colliders around that part.
    /// Ledges and seams that appear or disappear just outside the part are copied too. Cells that
    /// differ from `unedited` were changed by a script and are kept.
    pub fn paste(
        &mut self,
        new: &Self,
        part: Region,
        unedited: Option<&Self>,
    ) -> Result<(), GridError> {
        self.make_room_for(new)?;
        let rim = part.grown_within(1, self.map_region());
        let are_single = self.sheets().is_single() && new.sheets().is_single();
        for cell in if are_single { rim } else { new.map_region() }.cells() {
            if unedited.is_some_and(|old| {
                old.map_region().contains(cell) && !self.has_same_cell(old, cell)
            }) {
                continue;
            }
            let old_storeys = self.storeys(cell);
            let old_floors: SmallVec<[_; 4]> =
                (old_storeys.iter().filter_map(|&cell| self.index(cell)))
                    .filter(|&old| !part.contains(cell) && self.is_floor_at(old))
                    .map(|old| {
                        (
                            self.height_at(old),
                            self.solid[old],
                            self.cost_at(old),
                            self.special.at(old),
                            self.outlines.get(old).cloned(),
                        )
                    })
                    .collect();
            for sheet in 0..self.sheets().count() {
                let (Some(own), from) = (self.index_on(sheet, cell), new.index_on(sheet, cell))
                else {
                    continue;
                };
                let (was_floor, is_floor) = (
                    self.is_floor_at(own),
                    from.is_some_and(|from| new.is_floor_at(from)),
                );
                match from {
                    Some(from) if part.contains(cell) => self.copy_at(own, new, from),
                    Some(from)
                        if rim.contains(cell)
                            && self.is_wall_or_outline(own)
                            && new.is_wall_or_outline(from)
                            && (self.outlines.contains(own) || new.outlines.contains(from)) =>
                    {
                        let cost = self.cost_at(own);
                        self.copy_at(own, new, from);
                        self.store_cost(own, cost);
                    }
                    Some(from) if is_floor => {
                        let old = old_floors.iter().find(|old| old.0 == new.height_at(from));
                        // The sheet may now hold another floor of the cell than it did.
                        if was_floor && old.is_none_or(|old| old.0 == self.height_at(own)) {
                            self.copy_owner(own, new, from);
                            continue;
                        }
                        self.copy_at(own, new, from);
                        if let Some((_, solid, cost, special, outline)) = old.cloned() {
                            self.outlines.set(own, outline);
                            self.solid[own] = solid;
                            self.store_cost(own, cost);
                            self.special.store(own, special);
                        }
                    }
                    Some(from) if was_floor && rim.contains(cell) => self.copy_at(own, new, from),
                    None if part.contains(cell) || (was_floor && rim.contains(cell)) => {
                        self.erase_at(own)
                    }
                    _ => {}
                }
            }
            if rim.contains(cell) && self.storeys(cell) != old_storeys {
                self.copy_spans(cell, new);
            }
        }
        Ok(())
    }

    /// Returns whether a shape reaches into the cell, and no script has opened or closed it since.
    fn is_wall_or_outline(&self, index: usize) -> bool {
        match self.outlines.get(index) {
            Some(outline) => !outline.is_edited,
            None => self.solid[index] && self.special.at(index).1.is_none(),
        }
    }

    fn copy_owner(&mut self, index: usize, other: &Self, from: usize) {
        if self.storeys.store(index, other.owner_at(from)) {
            self.history.record(self.cell_at(index));
        }
    }

    fn copy_spans(&mut self, cell: IVec2, other: &Self) {
        if (self.spans).store(
            self.index_unchecked(cell),
            other.spans.at(other.index_unchecked(cell)),
        ) {
            self.history.record(cell);
        }
    }

    fn erase_at(&mut self, index: usize) {
        if self.storeys.store(index, Owner::NONE) {
            self.solid[index] = true;
            self.store_cost(index, 1.0);
            self.special.store(index, (None, None));
            self.outlines.set(index, None);
            self.store_height(
                index,
                CellHeight {
                    top: CellHeight::ABYSS,
                    ..self.height_at(index)
                },
            );
            self.history.record(self.cell_at(index));
        }
    }

    /// Adds or lengthens sheets until they cover those of `part`.
    fn make_room_for(&mut self, part: &Self) -> Result<(), GridError> {
        let mut rows = self.sheets().upper_rows();
        for (index, needed) in part.sheets().upper_rows().into_iter().enumerate() {
            let spare = needed.start - SPARE_ROWS..needed.end + SPARE_ROWS;
            match rows.get_mut(index) {
                None => rows.push(spare),
                Some(own)
                    if needed.is_empty()
                        || (own.start <= needed.start && needed.end <= own.end) => {}
                Some(own) => *own = own.start.min(spare.start)..own.end.max(spare.end),
            }
        }
        if rows != self.sheets().upper_rows() {
            *self = self.laid_out(self.map_region(), &rows)?;
        }
        self.storeys.headroom = self.headroom().max(part.headroom());
        Ok(())
    }
}
