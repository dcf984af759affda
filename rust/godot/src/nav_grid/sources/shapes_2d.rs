//! Converts Godot's 2D collision shapes and tile polygons to the core's shapes.

use std::rc::Rc;

use glam::{Affine2, Vec2};
use godot::classes::{self, StaticBody2D, TileData, TileMapLayer, TileSet, TileSetAtlasSource};
use godot::prelude::*;
use rustc_hash::FxHashMap;
use shamble_core::grid::Region;
use shamble_core::grid::colliders::Shape2d;

use super::bodies::counts_2d;
use super::reading::MAX_SCANNED_CELLS;
use super::window::Window;
use crate::support::space::{Frame, Point, to_core, to_godot};

/// Caches the converted shapes, so that each resource is converted once.
pub struct Shapes2d {
    mask: u32,
    known: FxHashMap<InstanceId, Rc<[Shape2d]>>,
}

impl Shapes2d {
    pub fn new(mask: u32) -> Self {
        Self {
            mask,
            known: FxHashMap::default(),
        }
    }

    /// Returns the body's shapes with their global transforms. One-way shapes are left out, because
    /// they can be walked through.
    pub fn of_body(&mut self, body: &Gd<StaticBody2D>) -> Vec<(Rc<[Shape2d]>, Affine2)> {
        let mut shapes = Vec::new();
        if !counts_2d(body, self.mask) {
            return shapes;
        }
        let to_world = Frame::from(body.get_global_transform()).to_plane;
        for owner in body
            .get_shape_owners()
            .as_slice()
            .iter()
            .map(|&owner| owner as u32)
        {
            if body.is_shape_owner_disabled(owner)
                || body.is_shape_owner_one_way_collision_enabled(owner)
            {
                continue;
            }
            let placed = to_world * Frame::from(body.shape_owner_get_transform(owner)).to_plane;
            let own = (0..body.shape_owner_get_shape_count(owner))
                .filter_map(|index| body.shape_owner_get_shape(owner, index));
            for shape in own {
                let known = self.known.entry(shape.instance_id());
                shapes.push((
                    Rc::clone(known.or_insert_with(|| convert(shape).into_iter().collect())),
                    placed,
                ));
            }
        }
        shapes
    }

    /// Returns the used cells of a layer, or only those whose tiles may reach into `window`.
    pub fn cells_near(
        &mut self,
        layer: &Gd<TileMapLayer>,
        tile_set: &Gd<TileSet>,
        window: Option<Window>,
    ) -> Vec<Vector2i> {
        let all = || layer.get_used_cells().iter_shared().collect::<Vec<_>>();
        let used = layer.get_used_rect();
        let Some(window) = window.filter(|_| area(used) > i64::from(MAX_SCANNED_CELLS)) else {
            return all();
        };
        let to_layer = Frame::from(layer.get_global_transform()).to_plane.inverse();
        let local = Window::around(
            &window
                .corners()
                .map(|corner| to_layer.transform_point2(corner)),
        );
        let corners = local.grown(self.tile_reach(tile_set)).corners();
        if !corners
            .iter()
            .all(|corner| corner.abs().max_element() < 1e8)
        {
            return all();
        }
        let cells = corners.map(|corner| layer.local_to_map(Vector2::new(corner.x, corner.y)));
        let near = cells
            .into_iter()
            .fold(Rect2i::new(cells[0], Vector2i::ZERO), Rect2i::expand);
        // Offset rows make the edges of the rectangle uneven.
        let near = near.grow(2).intersect(used).unwrap_or_default();
        match Region::new(to_core(near.position), to_core(near.size)) {
            Ok(cells) if area(near) <= 4 * i64::from(MAX_SCANNED_CELLS) => {
                cells.cells().map(to_godot).collect()
            }
            _ => all()
                .into_iter()
                .filter(|&cell| near.contains_point(cell))
                .collect(),
        }
    }

    /// Returns how far the collision of any tile reaches from the centre of its cell.
    fn tile_reach(&mut self, tile_set: &Gd<TileSet>) -> f32 {
        let sources = (0..tile_set.get_source_count())
            .filter_map(|index| tile_set.get_source(tile_set.get_source_id(index)));
        let mut reach = 0.0_f32;
        for atlas in sources.filter_map(|source| source.try_cast::<TileSetAtlasSource>().ok()) {
            for tile in (0..atlas.get_tiles_count()).map(|index| atlas.get_tile_id(index)) {
                let alternatives =
                    (0..atlas.get_alternative_tiles_count(tile)).filter_map(|index| {
                        atlas.get_tile_data(tile, atlas.get_alternative_tile_id(tile, index))
                    });
                for data in alternatives {
                    reach = self
                        .of_tile(&data, tile_set)
                        .iter()
                        .map(Shape2d::reach)
                        .fold(reach, f32::max);
                }
            }
        }
        reach
    }

    /// Returns the tile's collision polygons, relative to the centre of its cell.
    pub fn of_tile(&mut self, tile: &Gd<TileData>, tile_set: &Gd<TileSet>) -> Rc<[Shape2d]> {
        let layers = (0..tile_set.get_physics_layers_count())
            .filter(|&layer| tile_set.get_physics_layer_collision_layer(layer) & self.mask != 0);
        let polygons = layers.flat_map(|layer| {
            (0..tile.get_collision_polygons_count(layer)).map(move |index| (layer, index))
        });
        let shapes = (polygons
            .filter(|&(layer, index)| !tile.is_collision_polygon_one_way(layer, index)))
        .map(|(layer, index)| {
            Shape2d::polygon(points(&tile.get_collision_polygon_points(layer, index)))
        });
        match self.known.get(&tile.instance_id()) {
            Some(known) => Rc::clone(known),
            None => {
                let shapes: Rc<[_]> = shapes.collect();
                self.known.insert(tile.instance_id(), Rc::clone(&shapes));
                shapes
            }
        }
    }
}

/// Returns the transform from the tile in `cell` to its layer, including the tile's flips.
pub fn tile_placement(layer: &Gd<TileMapLayer>, cell: Vector2i) -> Affine2 {
    let flags = layer.get_cell_alternative_tile(cell);
    let sign = |flag| if flags & flag == 0 { 1.0 } else { -1.0 };
    let flip = Vec2::new(
        sign(TileSetAtlasSource::TRANSFORM_FLIP_H),
        sign(TileSetAtlasSource::TRANSFORM_FLIP_V),
    );
    let [x, y] = match flags & TileSetAtlasSource::TRANSFORM_TRANSPOSE {
        0 => [Vec2::X, Vec2::Y],
        _ => [Vec2::Y, Vec2::X],
    };
    Affine2::from_cols(x * flip, y * flip, layer.map_to_local(cell).to_plane())
}

/// Returns `None` for a separation ray, which only pushes its own body.
fn convert(shape: Gd<classes::Shape2D>) -> Option<Shape2d> {
    match_class! { shape,
        shape @ classes::RectangleShape2D => Some(Shape2d::rectangle(shape.get_size().to_plane())),
        shape @ classes::CircleShape2D => Some(Shape2d::capsule(shape.get_radius(), 0.0)),
        shape @ classes::CapsuleShape2D => {
            Some(Shape2d::capsule(shape.get_radius(), shape.get_height()))
        },
        shape @ classes::ConvexPolygonShape2D => {
            Some(Shape2d::polygon(points(&shape.get_points())))
        },
        shape @ classes::ConcavePolygonShape2D => {
            Some(Shape2d::segments(points(&shape.get_segments())))
        },
        shape @ classes::SegmentShape2D => {
            Some(Shape2d::segments(vec![shape.get_a().to_plane(), shape.get_b().to_plane()]))
        },
        shape @ classes::WorldBoundaryShape2D => {
            Some(Shape2d::half_plane(shape.get_normal().to_plane(), shape.get_distance()))
        },
        _ => None,
    }
}

fn area(rectangle: Rect2i) -> i64 {
    i64::from(rectangle.size.x) * i64::from(rectangle.size.y)
}

fn points(points: &PackedVector2Array) -> Vec<Vec2> {
    points
        .as_slice()
        .iter()
        .map(|point| point.to_plane())
        .collect()
}
