//! When a grid reads its source, and what it makes of a failure.

use godot::prelude::*;
use shamble_core::grid::colliders::{ColliderError, SURROUNDING_CELLS};
use shamble_core::grid::{Grid, Region};

use super::sources::Source;
use super::sources::colliders::{LevelShapes, has_late_shapes};
use super::sources::reading::Reading;
use super::state::EarlyReading;
use super::{CLASS, NavGrid, Origin};
use crate::support::check::Member;
use crate::support::scene::in_editor;
use crate::support::signals::defer;

/// CSG and scene tiles get their collision from a deferred call, and CSG in a scene tile from two.
const DEFERRALS: u32 = 3;

impl NavGrid {
    /// A source that cannot be read leaves the cells as they are.
    pub(super) fn read_source(&self) {
        self.shared().unread().origin = Origin::Properties;
        if self.read_data() {
            return;
        }
        match self.source() {
            Some(Source::Colliders(root)) if self.is_settling() => {
                self.read_colliders_early(&root, true)
            }
            Some(source) => self.take_reading(&source, self.read(&source, self.chosen_region)),
            None => {}
        }
    }

    pub(super) fn read_again(&mut self) {
        self.shared().unread().read_error = None;
        match self.source() {
            Some(Source::Colliders(root)) => {
                self.trusts_data = false;
                self.settle_later();
                self.shared().unread().origin = Origin::Properties;
                self.read_colliders_early(&root, has_late_shapes(&root));
            }
            Some(_) => {
                self.trusts_data = false;
                self.read_source();
            }
            None if self.data.is_some() => self.read_source(),
            None => {}
        }
    }

    pub(super) fn read_part(&self, part: Region) -> Reading<()> {
        let whole = self.state().cells().region();
        let part = part.intersection(whole);
        match self.source().ok_or("no source is set")? {
            _ if part.size().min_element() == 0 => {}
            Source::Colliders(root) => {
                let shapes =
                    self.gather_shapes(&root, Some(part.grown_within(SURROUNDING_CELLS, whole)))?;
                self.paste(&shapes, part, None)?;
                self.settle_later();
                self.remember(Some(part), Some(shapes));
            }
            source => {
                let (new, mut state) = (self.read(&source, Some(part))?, self.shared().unread());
                part.cells()
                    .for_each(|cell| state.cells_mut().copy_cell(&new, cell));
            }
        }
        Ok(())
    }

    /// An error while the cells may lack collision that the engine builds at the end of the frame.
    /// A save would then hold a part of the level, and loading it would wipe the rest.
    pub fn check_complete(&self) -> Result<(), &'static str> {
        let was_read_early =
            (self.state().early_readings.as_ref()).is_some_and(|early| !early.is_empty());
        match self.source() {
            Some(Source::Colliders(root)) if was_read_early && has_late_shapes(&root) => Err(
                "Godot builds the level's CSG shapes or scene tiles at the end of this frame; save after `await get_tree().process_frame`",
            ),
            _ => Ok(()),
        }
    }

    /// Has the colliders looked at once the engine has built them all.
    pub(super) fn settle_later(&self) {
        let is_due = self.base().is_inside_tree() && !in_editor() && self.colliders.get().is_some();
        if is_due && self.shared().unread().early_readings.is_none() {
            self.shared().unread().early_readings = Some(Vec::new());
            settle_after(&self.to_gd(), DEFERRALS);
        }
    }

    /// What is wrong with cells that were read well, and the property that may be the cause.
    pub(super) fn doubts(&self, source: &Source) -> Vec<(&'static str, String)> {
        let mut doubts = match source {
            Source::Tiles(map) => self.missing_data_layers(map),
            _ => Vec::new(),
        };
        let state = self.shared().unread();
        let (grid, region) = (state.cells(), state.cells().region());
        if region.size().min_element() > 0 && region.cells().all(|cell| grid.layers(cell) == 0) {
            let cure = match source {
                Source::Tiles(_) => "; if the tiles are the walls, turn on tiles_are_solid",
                Source::Blocks(_) => "; check floor_level and empty_is_solid",
                Source::Colliders(_) => {
                    "; check cell_size, or turn off empty_is_solid if the ground has no collision"
                }
                _ => "",
            };
            doubts.push((source.property(), format!("the grid has no floor{cure}")));
        }
        doubts
    }

    fn is_settling(&self) -> bool {
        self.shared().unread().early_readings.is_some()
    }

    /// Returns whether `data` stands in for the source.
    fn read_data(&self) -> bool {
        let has_source = self.source().is_some();
        let is_used = !has_source || (self.trusts_data && !in_editor());
        let bytes = self
            .data
            .as_ref()
            .filter(|_| is_used)
            .map(|data| data.bind().bytes.clone());
        let Some(bytes) = bytes.filter(|bytes| !bytes.is_empty()) else {
            return false;
        };
        let mut grid = Grid::default();
        match grid.load(bytes.as_slice()) {
            Ok(cell_size) if cell_size != self.cell_size && has_source => false,
            Ok(_) => {
                self.shared().unread().replace(grid, Origin::Properties);
                true
            }
            Err(cause) => {
                self.report("data", &cause);
                false
            }
        }
    }

    fn take_reading(&self, source: &Source, reading: Reading) {
        match reading {
            Ok(grid) => {
                self.shared().unread().replace(grid, Origin::Properties);
                if !in_editor() && !self.is_settling() {
                    self.log_doubts(source);
                }
            }
            Err(cause) => self.report(source.property(), &cause),
        }
    }

    fn log_doubts(&self, source: &Source) {
        for (property, doubt) in self.doubts(source) {
            Member(CLASS, property).warn(doubt);
        }
    }

    fn report(&self, property: &'static str, cause: &dyn std::fmt::Display) {
        let message = Some(format!("{property}: {cause}"));
        let old = std::mem::replace(&mut self.shared().unread().read_error, message.clone());
        // The editor shows a warning instead, as the user may be half-way through typing.
        if !in_editor() && (old != message || property != "colliders") {
            Member(CLASS, property).error(cause);
        }
    }

    /// With `may_be_empty`, it is no error yet that there are no shapes.
    fn read_colliders_early(&self, root: &Gd<Node>, may_be_empty: bool) {
        let (shapes, reading) = match self.gather_shapes(root, self.chosen_region) {
            Ok(shapes) => {
                let reading = shapes.read(None);
                (reading.is_ok().then_some(shapes), reading)
            }
            Err(cause) => (None, Err(cause)),
        };
        let is_empty = (reading.as_ref())
            .is_err_and(|cause| cause.downcast_ref() == Some(&ColliderError::NoShapes));
        if !(is_empty && may_be_empty && self.is_settling()) {
            self.take_reading(&Source::Colliders(root.clone()), reading);
        }
        self.remember(None, shapes);
    }

    fn remember(&self, part: Option<Region>, shapes: Option<LevelShapes>) {
        let state = &mut *self.shared().unread();
        let Some(grid) = state.early_readings.as_ref().map(|_| state.cells()) else {
            return;
        };
        let cells = part.map_or_else(
            || grid.clone(),
            |part| grid.resized(part.grown_within(1, grid.region())),
        );
        let readings = state.early_readings.get_or_insert_default();
        readings.retain(|_| part.is_some());
        readings.push(EarlyReading {
            part,
            shapes,
            cells,
        });
    }

    /// Reads `part` from the `shapes` round it, but for the cells that differ from `unedited`.
    fn paste(&self, shapes: &LevelShapes, part: Region, unedited: Option<&Grid>) -> Reading<()> {
        let mut state = self.shared().unread();
        let grid = state.cells_mut();
        let new = shapes.read(Some(grid))?;
        grid.paste(&new, part, unedited);
        Ok(())
    }

    fn settle(&self) {
        let readings = self.shared().unread().early_readings.take();
        let Some(Source::Colliders(root)) = self.source() else {
            return;
        };
        if self.shared().unread().origin == Origin::Unread {
            return self.read_source();
        }
        for early in readings.into_iter().flatten() {
            if let Err(cause) = self.look_again(&root, &early) {
                self.report("colliders", &cause);
            } else if early.part.is_none() {
                self.log_doubts(&Source::Colliders(root.clone()));
            }
        }
    }

    fn look_again(&self, root: &Gd<Node>, early: &EarlyReading) -> Reading<()> {
        let whole = self.shared().unread().cells().region();
        let surroundings = early
            .part
            .map(|part| part.grown_within(SURROUNDING_CELLS, whole));
        let shapes = self.gather_shapes(root, surroundings.or(self.chosen_region))?;
        match early.part {
            _ if early.shapes.as_ref() == Some(&shapes) => {}
            Some(part) => self.paste(&shapes, part, Some(&early.cells))?,
            None => {
                let (mut new, mut state) = (shapes.read(None)?, self.shared().unread());
                let now = state.cells();
                let edited = (early.cells.region().cells())
                    .filter(|&cell| !now.has_same_cell(&early.cells, cell));
                edited.for_each(|cell| new.copy_cell(now, cell));
                new.copy_links(now, |cell| cell);
                state.replace(new, Origin::Properties);
            }
        }
        Ok(())
    }
}

fn settle_after(grid: &Gd<NavGrid>, deferrals: u32) {
    defer(grid, move |grid| match deferrals {
        0 | 1 => grid.bind().settle(),
        _ => settle_after(&grid, deferrals - 1),
    });
}
