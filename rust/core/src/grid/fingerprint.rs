//! Hashes everything about a grid that decides where bodies can walk.
//!
//! The hash depends only on the cells, and not on the order of edits. Saved state uses it to
//! recognise the walls.

use glam::IVec2;

use super::{CellCost, Grid};
use crate::bits::{mix, set_bits};

/// Plain floor is skipped in runs of this many cells.
const RUN: usize = 64;

impl Grid {
    pub(crate) fn fingerprint(&self) -> u64 {
        let [origin, size] =
            [self.region.origin(), self.region.size()].map(bytemuck::cast::<IVec2, u64>);
        let mut hash = mix(mix(origin) ^ size) ^ self.sheets_hash();
        self.visit_cells_in_use(|index| hash ^= self.cell_hash(index));
        hash
    }

    /// Returns the part of the fingerprint that an edit of one cell can change.
    pub(crate) fn fingerprint_at(&self, cell: IVec2) -> u64 {
        self.sheets_hash() ^ self.index(cell).map_or(0, |index| self.cell_hash(index))
    }

    /// Plain floor has a hash of zero, so the whole hash can skip it.
    #[inline]
    fn cell_hash(&self, index: usize) -> u64 {
        let place = (index as u64) << 1 | u64::from(self.solid[index]);
        let hash = mix(place << 32 | u64::from(self.cost_at(index).to_bits()));
        match self.special_bits(index) ^ self.outline_hash(index) {
            0 if place & 1 == 0 && self.cost_at(index) == 1.0 => 0,
            0 => hash,
            special => mix(hash ^ special),
        }
    }

    /// Calls `visit` once with the index of each cell that is more than open floor with a cost of 1.
    #[inline]
    fn visit_cells_in_use(&self, mut visit: impl FnMut(usize)) {
        let is_wall_or_costly = |&index: &usize| self.solid[index] | (self.cost_at(index) != 1.0);
        let costs = if self.is_uniform() { &[] } else { self.costs() };
        for row in self.rows() {
            for start in row.clone().step_by(RUN) {
                let run = start..row.end.min(start + RUN);
                // These loops have no early exit, so the compiler can vectorise them.
                let has_wall = self.solid[run.clone()]
                    .iter()
                    .fold(false, |any, wall| any | wall);
                let costs = costs.get(run.clone()).unwrap_or_default().iter();
                if costs.fold(has_wall, |any, &cost| any | (cost != CellCost::ONE)) {
                    let bits = run.rfold(0, |bits, index| {
                        bits << 1 | u64::from(is_wall_or_costly(&index))
                    });
                    set_bits(bits).for_each(|offset| visit(start + offset));
                }
            }
        }
        let mut others = Vec::from_iter(
            self.detailed_cells()
                .filter(|index| !is_wall_or_costly(index)),
        );
        others.sort_unstable();
        others.dedup();
        others.into_iter().for_each(visit);
    }
}
