//! What the user has painted over a level in a map.
//!
//! A generator makes its level again by itself whenever its scene is opened or played, and on each
//! edit in the inspector. None of that may cost the user their work.

use std::collections::HashMap;

use glam::IVec2;
use godot::prelude::*;
use shamble_core::grid::{Grid, Region};

use super::Output;
use super::map::{MapCell, is_empty, tile_of};
use crate::generators::level::GeneratedLevel;

/// A level in one map, by the map and the level's fingerprint.
type LevelKey = (InstanceId, i32);

#[derive(Default)]
pub struct HandEdits {
    /// Those of the present level, as they were when it was made.
    present: Vec<MapCell>,
    /// Those of earlier levels, for when an undo brings one back.
    set_aside: HashMap<LevelKey, Vec<MapCell>>,
}

impl HandEdits {
    /// Notes the edits in a map, if the level with the `written` fingerprint is this one.
    pub fn set_aside(&mut self, output: &Output, level: &GeneratedLevel, written: Option<i32>) {
        if let Some((map, kit)) = output.map_and_kit()
            && let Some(key) = key_of(output, level).filter(|key| Some(key.1) == written)
        {
            self.set_aside.insert(key, map.differences(level, kit));
        }
    }

    /// Takes up the edits that were set aside for a level, if there are any.
    pub fn resume(&mut self, output: &Output, level: &GeneratedLevel) {
        let edits = key_of(output, level).and_then(|key| self.set_aside.remove(&key));
        self.present = edits.unwrap_or_default();
    }

    pub fn drop_present(&mut self) {
        self.present.clear();
    }

    pub fn cells(&self) -> &[MapCell] {
        &self.present
    }

    /// Makes the grid agree with the map where one of the generator's own pieces was painted, or a
    /// cell was erased. Other art says nothing about walls, and changes nothing.
    pub fn apply_to(&self, grid: &mut Grid, output: &Output, level: &GeneratedLevel) {
        let Some((map, kit)) = output.map_and_kit() else {
            return;
        };
        let cells_per_tile = grid.region().size() / level.size().max(IVec2::ONE);
        for edit in &self.present {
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
