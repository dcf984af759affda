//! Decides which of a NavGrid's settings the editor shows, and where it puts the region's handles.

use godot::prelude::*;
use shamble_core::grid::Tiling;

use super::sources::Source;
use super::{NavGrid, Origin};
use crate::debug::DrawTarget;
use crate::support::space::{Frame, to_rect};

const SOURCES: [&str; 5] = ["map", "colliders", "text", "text_file", "texture"];
const CELL_SIZE: &[&str] = &["cell_size"];
const MASKS: &[&str] = &["collision_mask", "sight_mask"];
const EMPTY: &[&str] = &["empty_is_solid"];
const SLOPES: &[&str] = &["max_slope", "max_step", "headroom", "floor_height"];
const LEGEND: &[&str] = &["wall_characters", "floor_characters"];
const TILES: &[&str] = &[
    "tiles_are_solid",
    "collision_is_solid",
    "solid_data_layer",
    "walkable_data_layer",
    "cost_data_layer",
    "extra_layers",
    "wall_layers",
];
const BLOCKS: &[&str] = &["floor_level", "wall_items", "item_costs"];

pub struct EditableRegion {
    pub shown: Rect2i,
    /// This is empty while the region fits the source by itself.
    pub stored: Rect2i,
    pub frame: Frame,
    pub is_spatial: bool,
}

impl NavGrid {
    /// Returns the properties that have no effect with the source in use.
    pub(super) fn unused_properties(&self) -> Vec<&'static str> {
        let used: &[_] = match self.source() {
            Some(Source::Colliders(root)) if root.is_class("Node2D") => &[CELL_SIZE, MASKS],
            Some(Source::Colliders(_)) => &[CELL_SIZE, MASKS, SLOPES, EMPTY],
            Some(Source::Tiles(_)) => &[MASKS, EMPTY, TILES],
            Some(Source::Blocks(_)) => &[EMPTY, BLOCKS],
            Some(Source::Markers(_) | Source::Texture(_)) => &[CELL_SIZE],
            // Without a source, a script may call `load_text`.
            Some(Source::Text | Source::File) | None => &[CELL_SIZE, LEGEND],
        };
        let rules = [CELL_SIZE, MASKS, EMPTY, SLOPES, LEGEND, TILES, BLOCKS];
        let unused_rules = rules.into_iter().filter(|rules| !used.contains(rules));
        let sources = self.source_slots();
        // Rebuilding the inspector at the first letter of a text would move the caret.
        let has_source = !matches!(self.source(), None | Some(Source::Text));
        let empty_slots = (SOURCES.into_iter().zip(&sources))
            .filter(|(_, source)| has_source && source.is_none())
            .map(|(name, _)| name);
        unused_rules.flatten().copied().chain(empty_slots).collect()
    }

    /// Returns `None` for a generated grid, and for one whose rows are offset.
    pub fn editable_region(&self) -> Option<EditableRegion> {
        let (shown, target) = (self.get_region(), self.draw_target()?);
        let mut state = self.shared().unread();
        let is_editable = state.origin != Origin::Replaced && state.tiling() == Tiling::default();
        (is_editable && shown.has_area()).then(|| EditableRegion {
            shown,
            stored: self.chosen_region.map_or_else(Rect2i::default, to_rect),
            frame: state.fresh_frame(),
            is_spatial: matches!(target, DrawTarget::Scenario(_)),
        })
    }
}
