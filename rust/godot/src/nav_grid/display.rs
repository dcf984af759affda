//! NavGrid's configuration warnings and debug drawing.

use std::rc::{Rc, Weak};
use std::time::Instant;

use glam::IVec2;
use godot::classes::EditorInterface;
use godot::prelude::*;
use shamble_core::grid::{DiagonalMode, Revision};

use super::sources::Source;
use super::sources::colliders::LevelShapes;
use super::sources::tile_map::tile_set_of;
use super::{NavGrid, Origin};
use crate::debug::{DrawTarget, GridPicture, Overlay};
use crate::support::scene::in_editor;
use crate::support::warnings::{SETUP_FRAMES, WarningLog, WarningWatch, those_that_apply};

/// After checking for edits, the editor waits at least this many times as long as a check takes.
const WAIT_PER_CHECK_TIME: f64 = 20.0;

/// Holds everything that the debug drawing of a distance field depends on.
pub type FieldKey = (Vec<IVec2>, (DiagonalMode, u32), Revision);

#[derive(Default)]
pub(super) struct GridDisplay {
    watch: WarningWatch,
    last_check_seconds: f64,
    log: WarningLog,
    walls: Option<GridPicture>,
    is_selected: bool,
    /// The properties that the inspector was last told to hide.
    hidden: Vec<&'static str>,
    /// The shapes as they were at the editor's last check.
    shapes: Option<Result<LevelShapes, String>>,
    /// The revision that was last baked, and the NavGridData that it was baked into.
    baked: Option<(Revision, InstanceId)>,
    /// Navigators that share a field share its drawing, which is freed with its last user.
    fields: Vec<(FieldKey, Weak<Overlay>)>,
}

impl NavGrid {
    pub(super) fn warnings(&self) -> PackedStringArray {
        drop(self.state());
        let likely_mistakes = self.source().map(|source| self.likely_mistakes(&source));
        let state = self.state();
        let layout = match self.source() {
            Some(Source::Tiles(layer)) => tile_set_of(&layer).err(),
            _ => None,
        };
        let error = (layout.map(|cause| format!("map: {cause}"))).or(state.read_error.clone());
        let error = error.map(|cause| format!("Cannot read {cause}."));
        drop(state);
        let mut warnings =
            those_that_apply([(error.is_some(), error.as_deref().unwrap_or_default())]);
        warnings.extend_array(&self.source_warnings());
        let likely_mistakes = likely_mistakes.into_iter().flatten();
        warnings
            .extend(likely_mistakes.map(|(property, mistake)| {
                GString::from(&format!("Check {property}: {mistake}."))
            }));
        warnings
    }

    fn source_warnings(&self) -> PackedStringArray {
        let sources = self.sources().count();
        let may_be_filled = self.base().get_script().is_some() || !self.display.log.is_setup_over();
        let is_empty = || self.state().cells().region().is_empty();
        those_that_apply([
            (
                sources > 1,
                "Only the first of Map, Colliders, Text, Text File and Texture is read. \
                Clear the others.",
            ),
            (
                sources == 0 && !may_be_filled && is_empty(),
                "The grid has no cells. Set Map, Colliders, Text, Text File, Texture or Region, or add a generator.",
            ),
        ])
    }

    /// Logs the warnings about the choice of source in a running game. The other warnings are
    /// logged when the source is read.
    pub(super) fn log_warnings(&mut self) {
        if self.display.log.is_due(SETUP_FRAMES) {
            let (node, warnings) = (self.base().clone(), self.source_warnings());
            self.display.log.log(&node, &warnings);
        }
    }

    pub(super) fn process_display(&mut self) {
        let seconds = self.base().get_process_delta_time();
        if in_editor() {
            self.follow_selection();
            let hidden = self.unused_properties();
            if std::mem::replace(&mut self.display.hidden, hidden) != self.display.hidden {
                self.base_mut().notify_property_list_changed();
            }
        }
        if in_editor() && self.display.watch.is_due(seconds) {
            let started = Instant::now();
            self.check_for_edits();
            let taken = started.elapsed().as_secs_f64();
            // One slow check may be due to the system, and must not delay the next for long.
            let usual = std::mem::replace(&mut self.display.last_check_seconds, taken).min(taken);
            self.display
                .watch
                .wait_at_least(usual * WAIT_PER_CHECK_TIME);
            let warnings = self.warnings();
            if self.display.watch.changed(warnings) {
                self.base_mut().update_configuration_warnings();
            }
        }
        self.draw();
    }

    /// Checks for edits in the editor, because maps and colliders do not signal their changes.
    pub(super) fn check_for_edits(&mut self) {
        self.shared().unread().invalidate_map_layout();
        let is_watched =
            self.is_shown() || self.data.is_some() || self.shared().unread().read_error.is_some();
        let is_outdated = match self.source() {
            Some(Source::Colliders(root)) => {
                let shapes = self.gather_shapes(&root, self.chosen_region);
                self.display
                    .shapes
                    .replace(shapes.map_err(|cause| cause.to_string()))
                    != self.display.shapes
            }
            Some(_) => is_watched && self.map.get().is_some(),
            None => return,
        };
        if is_outdated {
            self.change_rule("map", |_| {});
        }
        self.bake();
    }

    fn bake(&mut self) {
        let Some(mut data) = self.data.clone() else {
            return;
        };
        let state = self.state();
        let baked = Some((state.cells().revision(), data.instance_id()));
        let is_due = state.origin == Origin::Properties
            && state.read_error.is_none()
            && baked != self.display.baked;
        let bytes = is_due.then(|| PackedByteArray::from(state.cells().save(self.cell_size)));
        drop(state);
        if let Some(bytes) = bytes {
            self.display.baked = baked;
            if bytes != data.bind().bytes {
                // Setting it through the engine marks the resource as edited, so that it gets
                // saved.
                data.set("bytes", &bytes.to_variant());
            }
        }
    }

    /// Selecting the grid shows its cells, and selecting a part of its level keeps them shown.
    fn follow_selection(&mut self) {
        let selection = EditorInterface::singleton().get_selection();
        let selected = selection
            .map(|it| it.get_selected_nodes())
            .unwrap_or_default();
        let was_selected = self.display.is_selected;
        self.display.is_selected = self.colliders.get().is_some_and(|root| {
            selected.iter_shared().any(|node| {
                let is_in_level = node == root || root.is_ancestor_of(&node);
                node == *self.base() || (was_selected && is_in_level)
            })
        });
    }

    fn is_shown(&self) -> bool {
        self.debug_enabled || self.display.is_selected
    }

    pub(super) fn draw_target(&self) -> Option<DrawTarget> {
        let source = self.map.get().or_else(|| self.colliders.get());
        let placed = source.filter(|node| {
            node.is_inside_tree() && (node.is_class("Node2D") || node.is_class("Node3D"))
        });
        match self.state().cells().has_heights() {
            true => DrawTarget::spatial(&self.base()),
            false => DrawTarget::of(&placed.unwrap_or_else(|| self.to_gd().upcast())),
        }
    }

    pub(super) fn draw(&mut self) {
        if !self.base().is_inside_tree() || !self.is_shown() {
            return self.erase();
        }
        let Some(target) = self.draw_target() else {
            return self.erase();
        };
        let (shared, picture) = (
            Rc::clone(self.shared()),
            self.display.walls.get_or_insert_default(),
        );
        let mut state = shared.unread();
        let frame = state.fresh_frame();
        picture.show(state.cells(), state.tiling(), target, frame);
    }

    pub(super) fn erase(&mut self) {
        self.display.walls = None;
    }

    /// Returns the drawing of a field. `draw` is called only if no other navigator shows it yet.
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
