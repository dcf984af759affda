//! RoadGenerator's properties, as the shared lifecycle reads them.

use godot::prelude::*;
use shamble_core::roads::TownSettings;

use super::RoadGenerator;
use crate::generators::class::{Generator, shared_properties};
use crate::generators::level::GeneratorSettings;
use crate::generators::look::Style;
use crate::generators::output::{Kit, Output, Slot};
use crate::support::space::to_core;

impl RoadGenerator {
    /// In the order of `Piece`.
    fn kit(&self) -> Kit {
        Kit(vec![
            Slot::new("straight_piece", true, self.straight_piece.clone()),
            Slot::new("corner_piece", true, self.corner_piece.clone()),
            Slot::new("t_junction_piece", true, self.t_junction_piece.clone()),
            Slot::new(
                "crossroads_piece",
                self.crossroads,
                self.crossroads_piece.clone(),
            ),
            Slot::new(
                "dead_end_piece",
                self.dead_ends,
                self.dead_end_piece.clone(),
            ),
            Slot::new(
                "building_pieces",
                false,
                self.building_pieces.iter_shared().flatten(),
            ),
            Slot::new(
                "park_pieces",
                false,
                self.park_pieces.iter_shared().flatten(),
            ),
        ])
    }
}

impl Generator for RoadGenerator {
    const CLASS: &'static str = "RoadGenerator";

    fn settings(&self) -> GeneratorSettings {
        let mut town = TownSettings::default();
        town.size = to_core(self.size);
        town.seed = self.seed as u64;
        town.cells_per_tile = self.cells_per_tile.get() as i32;
        town.density = self.density.get() as f32;
        town.block_size = self.block_size.get() as i32;
        town.straightness = self.straightness.get() as f32;
        town.crossroads = self.crossroads;
        town.dead_ends = self.dead_ends;
        town.park_ratio = self.park_ratio.get() as f32;
        GeneratorSettings::Town(town)
    }

    fn output(&self) -> Output {
        let style = Style {
            has_collision: self.collision_enabled,
            outskirts: self.outskirts.get() as i32,
            max_storeys: self.max_storeys.get() as u32,
            ..Style::default()
        };
        Output::new(self.output, style, self.map.get(), || self.kit())
    }

    shared_properties!();
}
