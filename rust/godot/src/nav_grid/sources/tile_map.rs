//! Reading a TileMapLayer.

use std::collections::HashMap;

use glam::Affine2;
use godot::classes::tile_set::{TileLayout, TileShape};
use godot::classes::{TileData, TileMapLayer, TileSet};
use godot::prelude::*;

use super::reading::{Reading, assemble, number};
use crate::nav_grid::NavGrid;
use crate::support::space::{Frame, Point, to_core};

impl NavGrid {
    pub(super) fn read_tiles(&self, layer: &Gd<TileMapLayer>) -> Reading {
        let tile_set = supported_tile_set(layer)?;
        let mut known = HashMap::new();
        let mut cells = Vec::new();
        for cell in layer.get_used_cells().iter_shared() {
            // A scene tile has no data.
            let cost = layer.get_cell_tile_data(cell).map_or(Some(1.0), |tile| {
                *known
                    .entry(tile.instance_id())
                    .or_insert_with(|| self.tile_cost(&tile, &tile_set))
            });
            cells.push((to_core(cell), cost));
        }
        let floor = frame(layer).unwrap_or_default();
        for walls in self.live_wall_layers() {
            supported_tile_set(&walls)?;
            let above = frame(&walls).unwrap_or_default();
            cells.extend(walls.get_used_cells().iter_shared().map(|cell| {
                let centre: Vector2 = above.cell_to_world(to_core(cell));
                (floor.world_to_cell(centre), None)
            }));
        }
        assemble(&cells, self.empty_is_solid)
    }

    /// Read as variants, because a typed element panics once its node is freed.
    fn live_wall_layers(&self) -> Vec<Gd<TileMapLayer>> {
        let layers = self.wall_layers.clone().upcast_any_array();
        let live = layers.iter_shared().filter_map(|layer| layer.try_to().ok());
        live.collect()
    }

    /// `None` for a wall.
    fn tile_cost(&self, tile: &Gd<TileData>, tile_set: &Gd<TileSet>) -> Option<f32> {
        let data = |name: &GString| {
            let layer = tile_set.get_custom_data_layer_by_name(name);
            (layer >= 0).then(|| tile.get_custom_data_by_layer_id(layer))
        };
        let collides = (0..tile_set.get_physics_layers_count())
            .any(|layer| tile.get_collision_polygons_count(layer) > 0);
        let marked = data(&self.solid_data_layer).is_some_and(|solid| solid.booleanize());
        if marked || (collides && self.collision_is_solid) {
            return None;
        }
        let cost = data(&self.cost_data_layer).as_ref().and_then(number);
        Some(cost.filter(|cost| *cost != 0.0).unwrap_or(1.0))
    }
}

pub fn cells_on(layer: &Gd<TileMapLayer>) -> Option<Affine2> {
    layer.get_tile_set()?;
    let [centre, right, down] = [Vector2i::ZERO, Vector2i::RIGHT, Vector2i::DOWN]
        .map(|cell| layer.map_to_local(cell).to_plane());
    let (x, y) = (right - centre, down - centre);
    Some(Affine2::from_cols(x, y, centre - (x + y) / 2.0))
}

fn frame(layer: &Gd<TileMapLayer>) -> Option<Frame> {
    let mut frame = Frame::from(layer.get_global_transform());
    frame.to_plane *= cells_on(layer)?;
    Some(frame)
}

/// In other layouts, cells whose coordinates differ by one do not always share an edge.
pub fn supported_tile_set(layer: &Gd<TileMapLayer>) -> Reading<Gd<TileSet>> {
    let name = layer.get_name();
    let tile_set = layer.get_tile_set();
    let tile_set = tile_set.ok_or_else(|| format!("TileMapLayer \"{name}\" has no TileSet"))?;
    let diamonds = [TileLayout::DIAMOND_RIGHT, TileLayout::DIAMOND_DOWN];
    let tiles = match tile_set.get_tile_shape() {
        TileShape::SQUARE => return Ok(tile_set),
        TileShape::ISOMETRIC if diamonds.contains(&tile_set.get_tile_layout()) => {
            return Ok(tile_set);
        }
        TileShape::ISOMETRIC => "isometric tiles in a stacked or stairs layout",
        TileShape::HEXAGON => "hexagon tiles",
        _ => "half-offset tiles",
    };
    let supported = "only square tiles, and isometric ones in a Diamond layout, are supported";
    Err(format!("TileMapLayer \"{name}\" has {tiles}; {supported}").into())
}
