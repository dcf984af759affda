//! Preserves what the user has painted over a level in a map.
//!
//! A generator rebuilds its level automatically whenever its scene is opened or played, and on each
//! edit in the inspector. The user must not lose work to any of these.

use std::collections::HashMap;

use glam::IVec2;
use godot::prelude::*;
use shamble_core::grid::{Grid, Region};

use super::Output;
use super::map::{MapCell, is_empty, tile_of};
use crate::generators::level::GeneratedLevel;

/// Identifies a level by its map and its fingerprint.
type LevelKey = (InstanceId, i32);

#[derive(Default)]
pub struct HandEdits {
    /// The edits of the current level, as they were when it was generated.
    current: Vec<MapCell>,
    /// The edits of earlier levels, kept in case an undo brings one of those levels back.
    set_aside: HashMap<LevelKey, Vec<MapCell>>,
}

impl HandEdits {
    /// Stores the edits that are in the map, if `written` is the fingerprint of `level`.
    pub fn set_aside(&mut self, output: &Output, level: &GeneratedLevel, written: Option<i32>) {
        if let Some((map, kit)) = output.map_and_kit()
            && let Some(key) = key_of(output, level).filter(|key| Some(key.1) == written)
        {
            self.set_aside.insert(key, map.differences(level, kit));
        }
    }

    /// Makes the stored edits of `level` current, if there are any.
    pub fn resume(&mut self, output: &Output, level: &GeneratedLevel) {
        let edits = key_of(output, level).and_then(|key| self.set_aside.remove(&key));
        self.current = edits.unwrap_or_default();
    }

    pub fn drop_current(&mut self) {
        self.current.clear();
    }

    pub fn cells(&self) -> &[MapCell] {
        &self.current
    }

    /// Updates the grid where the user painted one of the generator's own pieces or erased a cell.
    /// Other art may or may not be a wall, so it leaves the grid unchanged.
    pub fn apply_to(&self, grid: &mut Grid, output: &Output, level: &GeneratedLevel) {
        let Some((map, kit)) = output.map_and_kit() else {
            return;
        };
        let cells_per_tile = grid.region().size() / level.size().max(IVec2::ONE);
        for edit in &self.current {
            let is_shown = |part| map.shows(edit, part);
            if !is_empty(edit) && !kit.parts().any(is_shown) {
                continue;
            }
            let is_solid = kit.parts_of(level.solid_slot()).iter().any(is_shown);
            let tile = Region::new(tile_of(edit) * cells_per_tile, cells_per_tile);
            for cell in tile.into_iter().flat_map(Region::cells) {
                grid.set_solid(cell, is_solid)
                    .expect("edits lie within the level");
            }
        }
    }
}

fn key_of(output: &Output, level: &GeneratedLevel) -> Option<LevelKey> {
    let (map, kit) = output.map_and_kit()?;
    Some((output.map()?.instance_id(), map.fingerprint(level, kit)))
}
