//! Presents RoadGenerator's properties to the shared lifecycle.

use godot::prelude::*;
use shamble_core::generation::roads::TownSettings;

use super::RoadGenerator;
use crate::generators::class::{Generator, shared_properties};
use crate::generators::level::GeneratorSettings;
use crate::generators::look::Style;
use crate::generators::output::{Kit, Output, Slot};
use crate::support::space::to_core;

impl RoadGenerator {
    /// The slots are in the order of `Piece`.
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
        GeneratorSettings::Town(TownSettings {
            size: to_core(self.size),
            seed: self.seed as u64,
            cells_per_tile: self.cells_per_tile.get() as i32,
            density: self.density.get() as f32,
            block_size: self.block_size.get() as i32,
            straightness: self.straightness.get() as f32,
            crossroads: self.crossroads,
            dead_ends: self.dead_ends,
            park_ratio: self.park_ratio.get() as f32,
        })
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
