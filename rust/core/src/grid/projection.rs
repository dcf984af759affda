//! Keeping a copy of a tile map in the coordinates that movers use.

use glam::IVec2;

use super::tiling::region_round;
use super::{Grid, Lattice, Revision, Tiling};

/// Remembers how far a copy has followed its map, so that an edit costs one cell. A map that fails
/// [`Tiling::check`] gives an empty copy.
#[derive(Debug, Default)]
pub struct Projection(Option<(Revision, Tiling)>);

impl Projection {
    /// Brings `copy` up to date, for a [`Level`](crate::navigation::Level).
    pub fn for_navigators(&mut self, map: &Grid, tiling: Tiling, copy: &mut Grid) {
        let Some(is_new) = self.follow(map, tiling, copy, tiling.lattice(), |tile| {
            [tiling.to_lattice(tile)]
        }) else {
            return;
        };
        if is_new || copy.links.version != map.links.version {
            copy.copy_links(map, |tile| tiling.to_lattice(tile));
            copy.links.version = map.links.version;
        }
    }

    /// Brings `copy` up to date, for a [`World`](crate::crowd::World).
    pub fn for_crowds(&mut self, map: &Grid, tiling: Tiling, copy: &mut Grid) {
        self.follow(map, tiling, copy, Lattice::Square, |tile| {
            tiling.crowd_cells(tile)
        });
    }

    /// Returns whether the copy was made anew, or `None` if it was up to date.
    fn follow<const N: usize>(
        &mut self,
        map: &Grid,
        tiling: Tiling,
        copy: &mut Grid,
        lattice: Lattice,
        cells_of: impl Fn(IVec2) -> [IVec2; N],
    ) -> Option<bool> {
        let followed = self.0.replace((map.revision(), tiling));
        if followed == self.0 {
            return None;
        }
        let lay = |copy: &mut Grid, tile| {
            for cell in cells_of(tile) {
                if let Some((index, from)) = copy.index(cell).zip(map.index(tile)) {
                    copy.copy_at(index, map, from);
                }
            }
        };
        let followed = followed.filter(|&(_, old)| old == tiling);
        if let Some(edits) = followed.and_then(|(revision, _)| map.edits_since(revision)) {
            edits.for_each(|tile| lay(copy, tile));
            return Some(false);
        }
        let mut new = Grid::from_fn(
            region_round(map.region(), &cells_of).unwrap_or_default(),
            |_| true,
        );
        new.lattice = lattice;
        map.region().cells().for_each(|tile| lay(&mut new, tile));
        copy.assign(new);
        Some(true)
    }
}
