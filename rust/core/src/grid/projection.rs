//! Keeps a copy of a tile map in the coordinates that movers use.

use glam::IVec2;

use super::tiling::bounding_region;
use super::{Grid, Lattice, Revision, Tiling};

/// Remembers which revision of a map its copy holds, so that only edited cells are copied again. A
/// map that fails [`Tiling::check`] gives an empty copy.
#[derive(Debug, Default)]
pub struct Projection(Option<(Revision, Tiling)>);

impl Projection {
    /// Updates `copy` for use by a [`Level`](crate::navigation::Level).
    pub fn for_navigators(&mut self, map: &Grid, tiling: Tiling, copy: &mut Grid) {
        let Some(is_new) = self.update(map, tiling, copy, tiling.lattice(), |tile| {
            [tiling.to_lattice(tile)]
        }) else {
            return;
        };
        if is_new || copy.links.version != map.links.version {
            copy.copy_links(map, |tile| tiling.to_lattice(tile));
            copy.links.version = map.links.version;
        }
    }

    /// Updates `copy` for use by a [`World`](crate::crowd::World).
    pub fn for_crowds(&mut self, map: &Grid, tiling: Tiling, copy: &mut Grid) {
        self.update(map, tiling, copy, Lattice::Square, |tile| {
            tiling.crowd_cells(tile)
        });
    }

    /// Returns whether the copy was rebuilt, or `None` if it was already up to date.
    fn update<const N: usize>(
        &mut self,
        map: &Grid,
        tiling: Tiling,
        copy: &mut Grid,
        lattice: Lattice,
        cells_of: impl Fn(IVec2) -> [IVec2; N],
    ) -> Option<bool> {
        let previous = self.0.replace((map.revision(), tiling));
        if previous == self.0 {
            return None;
        }
        let copy_tile = |copy: &mut Grid, tile| {
            for cell in cells_of(tile) {
                if let Some((index, from)) = copy.index(cell).zip(map.index(tile)) {
                    copy.copy_at(index, map, from);
                }
            }
        };
        let previous = previous.filter(|&(_, old)| old == tiling);
        if let Some(edits) = previous.and_then(|(revision, _)| map.edits_since(revision)) {
            edits.for_each(|tile| copy_tile(copy, tile));
            return Some(false);
        }
        let mut new = Grid::from_fn(
            bounding_region(map.region(), &cells_of).unwrap_or_default(),
            |_| true,
        );
        new.lattice = lattice;
        map.region()
            .cells()
            .for_each(|tile| copy_tile(&mut new, tile));
        copy.assign(new);
        Some(true)
    }
}
