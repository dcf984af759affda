//! Copies a tile map into the coordinates that navigators and crowds use.

use glam::IVec2;

use super::tiling::bounding_region;
use super::{Grid, Lattice, Revision, Tiling};

/// Remembers which revision of a map the navigators' copy holds, so that only edited cells are
/// copied again.
#[derive(Debug, Default)]
pub struct Projection(Option<(Revision, Tiling)>);

impl Projection {
    /// Updates `copy` for use by a [`Level`](crate::navigation::Level).
    pub fn update(&mut self, map: &Grid, tiling: Tiling, copy: &mut Grid) {
        let previous = self.0.replace((map.revision(), tiling));
        if previous == self.0 {
            return;
        }
        let previous = previous.filter(|&(_, old)| old == tiling);
        let cell_of = |tile| tiling.to_lattice(tile);
        let edits = previous.and_then(|(revision, _)| map.edits_since(revision));
        let is_new = edits.is_none();
        match edits {
            Some(edits) => edits.for_each(|tile| copy.copy_tile(cell_of(tile), map, tile)),
            None => copy.assign(map.projected(tiling.lattice(), |tile| [cell_of(tile)])),
        }
        if is_new || copy.links.version != map.links.version {
            copy.copy_links(map, cell_of);
            copy.links.version = map.links.version;
        }
    }
}

impl Grid {
    /// Returns a copy of this map in the square cells that crowds walk on.
    pub fn projected_for_crowds(&self, tiling: Tiling) -> Self {
        match tiling.is_plain() {
            true => self.clone(),
            false => {
                let mut copy = self.projected(Lattice::Square, |tile| tiling.crowd_cells(tile));
                copy.copy_links(self, |tile| tiling.crowd_cells(tile)[0]);
                copy
            }
        }
    }

    /// Copies everything about `tile` of `map` into `cell`, if both exist.
    pub(crate) fn copy_tile(&mut self, cell: IVec2, map: &Self, tile: IVec2) {
        if let Some((index, from)) = self.index(cell).zip(map.index(tile)) {
            self.copy_at(index, map, from);
        }
    }

    /// A map that fails [`Tiling::check`] gives an empty copy.
    fn projected<const N: usize>(
        &self,
        lattice: Lattice,
        cells_of: impl Fn(IVec2) -> [IVec2; N],
    ) -> Self {
        let region = bounding_region(self.region(), &cells_of).unwrap_or_default();
        let mut copy = Self::from_fn(region, |_| true);
        copy.lattice = lattice;
        for tile in self.region().cells() {
            (cells_of(tile).into_iter()).for_each(|cell| copy.copy_tile(cell, self, tile));
        }
        copy
    }
}
