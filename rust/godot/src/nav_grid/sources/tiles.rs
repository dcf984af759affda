//! Decides by a grid's rules whether each tile of a TileSet is a wall, and which cells it covers.

use glam::{Affine2, Vec2};
use godot::classes::tile_set::TileShape;
use godot::classes::{
    StaticBody2D, TileData, TileMapLayer, TileSet, TileSetAtlasSource,
    TileSetScenesCollectionSource, TileSetSource,
};
use godot::prelude::*;
use rustc_hash::FxHashMap;
use shamble_core::grid::colliders::Shape2d;

use super::bodies::visit_colliders;
use super::reading::{Cover, number};
use super::shapes_2d::Shapes2d;
use crate::nav_grid::NavGrid;
use crate::support::space::{Point, to_core};

/// The edge of a large tile of even size lies exactly on cell centres. A wall is scaled by this
/// factor so that it covers those cells, and a floor by the inverse so that it does not.
const EDGE_SCALE: f32 = 1.001;

pub struct TileInfo {
    pub cover: Cover,
    /// Besides its own cell, the tile covers every cell whose centre is inside one of these shapes.
    pub shapes: Vec<(Shape2d, Affine2)>,
    /// Whether the tile is a wall only because of its collision. On a layer with larger cells than
    /// the map's, it then covers only its shapes and not its whole cell.
    pub is_only_its_shapes: bool,
}

#[derive(PartialEq, Eq, Hash)]
enum TileKey {
    Data(InstanceId),
    /// The id of a source, and the id of a scene in that source.
    Scene(i32, i32),
}

pub struct TileReader<'a> {
    grid: &'a NavGrid,
    tile_set: Gd<TileSet>,
    are_all_walls: bool,
    /// The first has all the shapes that are read, and the second has those that stop sight.
    shapes: [Shapes2d; 2],
    known: FxHashMap<TileKey, TileInfo>,
}

impl<'a> TileReader<'a> {
    pub fn new(grid: &'a NavGrid, tile_set: Gd<TileSet>, are_all_walls: bool) -> Self {
        Self {
            grid,
            tile_set,
            are_all_walls,
            shapes: [!0, grid.sight_mask]
                .map(|mask| Shapes2d::new((grid.collision_mask & mask) as u32)),
            known: FxHashMap::default(),
        }
    }

    pub fn tile(&mut self, layer: &Gd<TileMapLayer>, cell: Vector2i) -> &TileInfo {
        let data = layer.get_cell_tile_data(cell);
        let key = match &data {
            Some(data) => TileKey::Data(data.instance_id()),
            None => TileKey::Scene(
                layer.get_cell_source_id(cell),
                layer.get_cell_alternative_tile(cell),
            ),
        };
        if !self.known.contains_key(&key) {
            let info = self.info(layer, cell, data.as_ref());
            return self.known.entry(key).or_insert(info);
        }
        &self.known[&key]
    }

    fn info(
        &mut self,
        layer: &Gd<TileMapLayer>,
        cell: Vector2i,
        data: Option<&Gd<TileData>>,
    ) -> TileInfo {
        let [mut shapes, opaque] = match data {
            Some(data) => self.shapes.each_mut().map(|shapes| {
                let own = shapes.of_tile(data, &self.tile_set);
                Vec::from_iter(own.iter().map(|shape| (shape.clone(), Affine2::IDENTITY)))
            }),
            None => self.scene_shapes(layer, cell).unwrap_or_default(),
        };
        let value = |name: &GString| {
            let index = self.tile_set.get_custom_data_layer_by_name(name);
            data.filter(|_| index >= 0 && !name.is_empty())
                .map(|data| data.get_custom_data_by_layer_id(index))
        };
        let is_marked = self.are_all_walls
            || value(&self.grid.solid_data_layer).is_some_and(|solid| solid.booleanize())
            || value(&self.grid.walkable_data_layer).is_some_and(|walkable| !walkable.booleanize());
        let collides = self.grid.collision_is_solid && !shapes.is_empty();
        let cost = value(&self.grid.cost_data_layer).as_ref().and_then(number);
        let (cover, scale) = match is_marked || collides {
            true if !is_marked && opaque.is_empty() => (Cover::Fence, EDGE_SCALE),
            true => (Cover::Wall, EDGE_SCALE),
            false => (
                cost.filter(|cost| *cost != 0.0)
                    .map_or(Cover::Floor, Cover::Costly),
                1.0 / EDGE_SCALE,
            ),
        };
        let picture = data.and_then(|data| self.large_tile_rectangle(layer, cell, data));
        let scale = Affine2::from_scale(Vec2::splat(if picture.is_some() {
            scale
        } else {
            1.0 / EDGE_SCALE
        }));
        if !collides {
            shapes = Vec::from_iter(picture);
        }
        shapes
            .iter_mut()
            .for_each(|(_, placement)| *placement *= scale);
        TileInfo {
            cover,
            shapes,
            is_only_its_shapes: !is_marked && collides,
        }
    }

    /// Returns the rectangle of a square tile that spans several cells of its atlas. Other tile
    /// shapes are ignored, because a large isometric tile is only tall.
    fn large_tile_rectangle(
        &self,
        layer: &Gd<TileMapLayer>,
        cell: Vector2i,
        data: &Gd<TileData>,
    ) -> Option<(Shape2d, Affine2)> {
        let atlas: Gd<TileSetAtlasSource> = self.source(layer, cell)?;
        let span = to_core(atlas.get_tile_size_in_atlas(layer.get_cell_atlas_coords(cell)));
        let size = (span * to_core(atlas.get_texture_region_size())).as_vec2();
        let centre = -data.get_texture_origin().to_vector2().to_plane();
        (span.max_element() > 1 && self.tile_set.get_tile_shape() == TileShape::SQUARE)
            .then(|| (Shape2d::rectangle(size), Affine2::from_translation(centre)))
    }

    /// Reads the shapes from a temporary instance, because the layer creates its own instances only
    /// at the end of the frame.
    fn scene_shapes(
        &mut self,
        layer: &Gd<TileMapLayer>,
        cell: Vector2i,
    ) -> Option<[Vec<(Shape2d, Affine2)>; 2]> {
        let scenes: Gd<TileSetScenesCollectionSource> = self.source(layer, cell)?;
        let id = Some(layer.get_cell_alternative_tile(cell))
            .filter(|&id| scenes.has_scene_tile_id(id))?;
        let scene = scenes
            .get_scene_tile_scene(id)
            .filter(|scene| scene.can_instantiate())?;
        let (root, mut shapes) = (scene.instantiate()?, [Vec::new(), Vec::new()]);
        let visited = visit_colliders(&root, |node| {
            let Ok(body) = node.try_cast::<StaticBody2D>() else {
                return Ok(());
            };
            for (found, reader) in shapes.iter_mut().zip(&mut self.shapes) {
                for (own, placement) in reader.of_body(&body) {
                    found.extend(own.iter().map(|shape| (shape.clone(), placement)));
                }
            }
            Ok(())
        });
        root.free();
        visited.ok().map(|_| shapes)
    }

    fn source<T: Inherits<TileSetSource>>(
        &self,
        layer: &Gd<TileMapLayer>,
        cell: Vector2i,
    ) -> Option<Gd<T>> {
        let id = Some(layer.get_cell_source_id(cell)).filter(|&id| self.tile_set.has_source(id))?;
        self.tile_set.get_source(id)?.try_cast().ok()
    }
}
