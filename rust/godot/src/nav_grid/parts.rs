//! Reads a part of the source again, and moves or grows the region without reading the rest.

use glam::IVec2;
use shamble_core::grid::Region;
use shamble_core::grid::colliders::SURROUNDING_CELLS;

use super::sources::Source;
use super::sources::reading::ReadResult;
use super::{NavGrid, Origin};

impl NavGrid {
    /// Reads the `size` cells from `first` on again. A fitted grid grows to hold what is there.
    pub(super) fn rebuild_part(&self, first: IVec2, size: IVec2) -> ReadResult<()> {
        let (whole, source) = (
            self.state().cells().map_region(),
            self.source().ok_or("no source is set")?,
        );
        let within = |bounds: Region| {
            let [first, end] = [first, first.saturating_add(size)]
                .map(|cell| cell.clamp(bounds.origin(), bounds.origin() + bounds.size()));
            Region::new(first, end - first).unwrap_or_default()
        };
        let may_grow =
            self.chosen_region.is_none() && self.shared().unread().origin == Origin::Properties;
        let mut grown = whole;
        if may_grow && within(whole).size() != size {
            let wanted =
                Region::new(first, size).or_else(|_| self.fitted_region(&source).map(within))?;
            for outside in wanted.without(whole) {
                grown = grown.union(self.used_region(&source, outside)?)?;
            }
        }
        self.move_region(&source, grown)?;
        self.read_part(&source, within(grown).intersection(whole))
    }

    /// Changes the region, keeps the cells that stay inside, and reads the new ones.
    pub(super) fn move_region(&self, source: &Source, region: Region) -> ReadResult<()> {
        let mut state = self.shared().unread();
        let before = state.cells().map_region();
        if region == before {
            return Ok(());
        }
        state.tiling().check(region)?;
        let new = state.cells().resized(region);
        let old = std::mem::replace(state.cells_mut(), new);
        drop(state);
        let outcome = region
            .without(before)
            .try_for_each(|part| self.read_part(source, part));
        if outcome.is_err() {
            *self.shared().unread().cells_mut() = old;
        }
        outcome
    }

    fn read_part(&self, source: &Source, part: Region) -> ReadResult<()> {
        let whole = self.shared().unread().cells().map_region();
        match source {
            _ if part.is_empty() => {}
            Source::Colliders(root) => {
                let shapes =
                    self.gather_shapes(root, Some(part.grown_within(SURROUNDING_CELLS, whole)))?;
                shapes.paste_into(self.shared().unread().cells_mut(), part, None)?;
                self.schedule_recheck();
                self.record_early_reading(Some(part), Some(shapes));
            }
            source => {
                let (new, mut state) = (self.read(source, Some(part))?, self.shared().unread());
                part.cells()
                    .for_each(|cell| state.cells_mut().copy_cell(&new, cell));
            }
        }
        Ok(())
    }

    fn fitted_region(&self, source: &Source) -> ReadResult<Region> {
        match source {
            Source::Colliders(root) => Ok(self.gather_shapes(root, None)?.touched()),
            source => Ok(self.read(source, None)?.region()),
        }
    }

    /// Returns the smallest part of `area` that holds everything that the source has in it.
    fn used_region(&self, source: &Source, area: Region) -> ReadResult<Region> {
        match source {
            Source::Colliders(root) => Ok(self.gather_shapes(root, Some(area))?.touched()),
            Source::Tiles(map) => self.used_tiles(map, area),
            source => Ok(self.fitted_region(source)?.intersection(area)),
        }
    }
}
