//! Decides when a grid reads its source, and reports failures.

use godot::prelude::*;
use shamble_core::grid::colliders::{ColliderError, SURROUNDING_CELLS};
use shamble_core::grid::{Grid, Region};

use super::sources::Source;
use super::sources::colliders::{LevelShapes, csg_without_collision, has_late_shapes};
use super::sources::reading::ReadResult;
use super::state::EarlyReading;
use super::{CLASS, NavGrid, Origin};
use crate::support::check::Member;
use crate::support::scene::in_editor;
use crate::support::signals::defer;

/// Godot builds the collision of CSG and scene tiles in a deferred call, and that of CSG inside a
/// scene tile after two. The colliders are therefore checked again after this many.
const DEFERRALS: u32 = 3;

impl NavGrid {
    pub fn cell_size(&self) -> f32 {
        self.cell_size
    }

    /// Call this once the cells have been replaced by saved ones, so that no source overwrites them.
    pub fn finish_load(&mut self, cell_size: f32) {
        self.cell_size = cell_size;
        let mut state = self.shared().unread();
        (state.origin, state.read_error) = (Origin::Replaced, None);
        state.early_readings.iter_mut().for_each(Vec::clear);
        state.anchors_mut().cell_size = cell_size;
        drop(state);
        self.find_link_nodes();
    }
    /// Reads the source. If that fails, the cells stay unchanged.
    pub(super) fn read_source(&self) {
        self.shared().unread().origin = Origin::Properties;
        self.shared().unread().link_nodes.set_nodes(Vec::new());
        if self.read_data() {
            return self.find_link_nodes();
        }
        match self.source() {
            Some(Source::Colliders(root)) if self.is_recheck_pending() => {
                self.read_colliders_early(&root, true)
            }
            Some(source) => self.apply_reading(&source, self.read(&source, self.chosen_region)),
            None => {}
        }
    }

    pub(super) fn read_again(&mut self) {
        self.shared().unread().read_error = None;
        match self.source() {
            Some(Source::Colliders(root)) => {
                self.is_data_current = false;
                self.schedule_recheck();
                self.shared().unread().origin = Origin::Properties;
                self.read_colliders_early(&root, has_late_shapes(&root));
            }
            Some(_) => {
                self.is_data_current = false;
                self.read_source();
            }
            None if self.data.is_some() => self.read_source(),
            None => {}
        }
    }

    /// Fails while the cells may lack collision that the engine builds at the end of the frame. A
    /// save would then hold only part of the level, and loading it would erase the rest.
    pub fn check_complete(&self) -> Result<(), &'static str> {
        let was_read_early =
            (self.state().early_readings.as_ref()).is_some_and(|early| !early.is_empty());
        match self.source() {
            Some(Source::Colliders(root)) if was_read_early && has_late_shapes(&root) => Err(
                "Godot builds the level's CSG shapes or scene tiles at the end of this frame; \
                save after `await get_tree().process_frame`",
            ),
            _ => Ok(()),
        }
    }

    /// Schedules another check of the colliders for when the engine has built them all.
    pub(super) fn schedule_recheck(&self) {
        let is_due = self.base().is_inside_tree() && !in_editor() && self.colliders.get().is_some();
        if is_due && self.shared().unread().early_readings.is_none() {
            self.shared().unread().early_readings = Some(Vec::new());
            recheck_after(&self.to_gd(), DEFERRALS);
        }
    }

    /// Returns likely mistakes in a source that was read without errors, each with the property to
    /// check.
    pub(super) fn likely_mistakes(&self, source: &Source) -> Vec<(&'static str, String)> {
        let mut likely_mistakes = match source {
            Source::Tiles(map) => self.missing_data_layers(map),
            _ => Vec::new(),
        };
        let state = self.shared().unread();
        let (grid, region) = (state.cells(), state.cells().region());
        if !region.is_empty() && region.cells().all(|cell| grid.layers(cell) == 0) {
            let advice = match source {
                Source::Tiles(_) => "; if the tiles are the walls, turn on tiles_are_solid",
                Source::Blocks(_) => "; check floor_level and empty_is_solid",
                Source::Colliders(_) => {
                    "; check cell_size, or turn off empty_is_solid if the ground has no collision"
                }
                _ => "",
            };
            likely_mistakes.push((source.property(), format!("the grid has no floor{advice}")));
        }
        likely_mistakes
    }

    fn is_recheck_pending(&self) -> bool {
        self.shared().unread().early_readings.is_some()
    }

    /// Loads the cells from `data` if it can replace the source, and returns whether it did.
    fn read_data(&self) -> bool {
        let has_source = self.source().is_some();
        let is_used = !has_source || (self.is_data_current && !in_editor());
        let bytes = self
            .data
            .as_ref()
            .filter(|_| is_used)
            .map(|data| data.bind().bytes.clone());
        let Some(bytes) = bytes.filter(|bytes| !bytes.is_empty()) else {
            return false;
        };
        match Grid::read(bytes.as_slice()) {
            Ok((_, cell_size)) if cell_size != self.cell_size && has_source => false,
            Ok((grid, _)) => {
                self.shared().unread().replace(grid, Origin::Properties);
                true
            }
            Err(cause) => {
                self.report("data", &cause);
                false
            }
        }
    }

    fn apply_reading(&self, source: &Source, reading: ReadResult) {
        match reading {
            Ok(grid) => {
                self.shared().unread().replace(grid, Origin::Properties);
                if !in_editor() && !self.is_recheck_pending() {
                    self.log_likely_mistakes(source);
                }
            }
            Err(cause) => self.report(source.property(), &cause),
        }
    }

    fn log_likely_mistakes(&self, source: &Source) {
        for (property, mistake) in self.likely_mistakes(source) {
            Member(CLASS, property).warn(mistake);
        }
    }

    fn report(&self, property: &'static str, cause: &dyn std::fmt::Display) {
        let mut cause = cause.to_string();
        if let Some(csg) = (self
            .colliders
            .get()
            .and_then(|root| csg_without_collision(&root)))
        .filter(|_| cause == ColliderError::NoShapes.to_string())
        {
            cause += &format!("; turn on Use Collision on \"{}\"", csg.get_name());
        }
        let message = Some(format!("{property}: {cause}"));
        let old = std::mem::replace(&mut self.shared().unread().read_error, message.clone());
        // The editor shows a warning instead, as the user may be half-way through typing.
        if !in_editor() && (old != message || property != "colliders") {
            Member(CLASS, property).error(cause);
        }
    }

    /// Reads the colliders before the end of the frame. With `may_be_empty`, finding no shapes is
    /// not yet an error.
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
        if !(is_empty && may_be_empty && self.is_recheck_pending()) {
            self.apply_reading(&Source::Colliders(root.clone()), reading);
        }
        self.record_early_reading(None, shapes);
    }

    pub(super) fn record_early_reading(&self, part: Option<Region>, shapes: Option<LevelShapes>) {
        let state = &mut *self.shared().unread();
        let Some(grid) = state.early_readings.as_ref().map(|_| state.cells()) else {
            return;
        };
        let cells = part.map_or_else(
            || grid.clone(),
            |part| grid.resized(part.grown_within(SURROUNDING_CELLS, grid.map_region())),
        );
        let readings = state.early_readings.get_or_insert_default();
        readings.retain(|_| part.is_some());
        readings.push(EarlyReading {
            part,
            shapes,
            cells,
        });
    }

    fn recheck_colliders(&self) {
        let readings = self.shared().unread().early_readings.take();
        let Some(Source::Colliders(root)) = self.source() else {
            return;
        };
        if self.shared().unread().origin == Origin::Unread {
            return self.read_source();
        }
        for early in readings.into_iter().flatten() {
            if let Err(cause) = self.recheck(&root, &early) {
                self.report("colliders", &cause);
            } else if early.part.is_none() {
                self.log_likely_mistakes(&Source::Colliders(root.clone()));
            }
        }
    }

    fn recheck(&self, root: &Gd<Node>, early: &EarlyReading) -> ReadResult<()> {
        let whole = self.shared().unread().cells().map_region();
        let surroundings = early
            .part
            .map(|part| part.grown_within(SURROUNDING_CELLS, whole));
        if surroundings.is_some_and(Region::is_empty) {
            return Ok(());
        }
        let shapes = self.gather_shapes(root, surroundings.or(self.chosen_region))?;
        match early.part {
            _ if early.shapes.as_ref() == Some(&shapes) => {}
            Some(part) => {
                shapes.paste_into(self.shared().unread().cells_mut(), part, Some(&early.cells))?
            }
            None => {
                let (mut new, mut state) = (shapes.read(None)?, self.shared().unread());
                new.copy_edits(&early.cells, state.cells());
                state.replace(new, Origin::Properties);
            }
        }
        Ok(())
    }
}

fn recheck_after(grid: &Gd<NavGrid>, deferrals: u32) {
    defer(grid, move |grid| match deferrals {
        0 | 1 => grid.bind().recheck_colliders(),
        _ => recheck_after(&grid, deferrals - 1),
    });
}
