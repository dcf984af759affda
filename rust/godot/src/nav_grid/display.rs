//! What NavGrid shows: its warnings and its debug drawing.

use std::rc::{Rc, Weak};

use glam::IVec2;
use godot::prelude::*;
use shamble_core::grid::{DiagonalMode, Revision};

use super::NavGrid;
use super::sources::Source;
use super::sources::tile_map::supported_tile_set;
use crate::debug::{DrawTarget, Layer, Overlay, Sketch};
use crate::support::scene::in_editor;
use crate::support::warnings::{WarningWatch, those_that_apply};

/// Everything that the picture of a field depends on.
pub type FieldKey = (Vec<IVec2>, DiagonalMode, Revision);

#[derive(Default)]
pub(super) struct GridDisplay {
    watch: WarningWatch,
    walls: Option<(Revision, Overlay)>,
    /// Navigators that share a field share its picture, and it goes when the last lets go.
    fields: Vec<(FieldKey, Weak<Overlay>)>,
}

impl NavGrid {
    pub(super) fn warnings(&self) -> PackedStringArray {
        let state = self.state();
        let layout = match self.source() {
            Some(Source::Tiles(layer)) => supported_tile_set(&layer).err(),
            _ => None,
        };
        let error = (layout.map(|cause| format!("map: {cause}"))).or(state.read_error.clone());
        let error = error.map(|cause| format!("Cannot read {cause}."));
        let sources = self.sources().count();
        let is_empty = state.level.grid().region().size().min_element() == 0;
        those_that_apply([
            (error.is_some(), error.as_deref().unwrap_or_default()),
            (
                sources > 1,
                "Only the first of Map, Text, Text File and Texture is read. Clear the others.",
            ),
            (
                is_empty && sources == 0 && self.base().get_script().is_none(),
                "The grid has no cells. Set Map, Text, Text File, Texture or Region, or add a generator.",
            ),
        ])
    }

    pub(super) fn process_display(&mut self) {
        let seconds = self.base().get_process_delta_time();
        if in_editor() && self.display.watch.is_due(seconds) {
            // No map signals its edits.
            self.shared().unread().doubt_layout();
            let is_watched = self.debug_enabled || self.shared().unread().read_error.is_some();
            if is_watched && self.map.get().is_some() {
                self.change_rule("map", |_| {});
            }
            let warnings = self.warnings();
            if self.display.watch.changed(warnings) {
                self.base_mut().update_configuration_warnings();
            }
        }
        self.draw();
    }

    pub(super) fn draw(&mut self) {
        if !self.debug_enabled || !self.base().is_inside_tree() {
            return self.erase();
        }
        let revision = self.state().level.grid().revision();
        if (self.display.walls.as_ref()).is_none_or(|(drawn, _)| *drawn != revision) {
            let map = self.map.get().filter(|map| map.is_inside_tree());
            let target = DrawTarget::of(&map.unwrap_or_else(|| self.to_gd().upcast()));
            let sketch = Sketch::of_grid(self.state().level.grid());
            self.display.walls =
                target.map(|target| (revision, Overlay::new(&sketch, target, Layer::Walls)));
        }
        if let Some((_, overlay)) = &self.display.walls {
            overlay.place(&self.state().fresh_frame());
        }
    }

    pub(super) fn erase(&mut self) {
        self.display.walls = None;
    }

    /// The picture of a field, which `draw` makes if no other navigator shows it yet.
    pub fn field_picture(&mut self, key: FieldKey, draw: impl FnOnce() -> Overlay) -> Rc<Overlay> {
        let fields = &mut self.display.fields;
        fields.retain(|(_, picture)| picture.strong_count() > 0);
        let shown = fields.iter().find(|(shown, _)| *shown == key);
        shown
            .and_then(|(_, picture)| picture.upgrade())
            .unwrap_or_else(|| {
                let picture = Rc::new(draw());
                self.display.fields.push((key, Rc::downgrade(&picture)));
                picture
            })
    }
}
