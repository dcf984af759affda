//! RoadGenerator's methods for querying the town.

use godot::prelude::*;
use shamble_core::generation::roads::Town;

use super::{RoadGenerator, member};
use crate::generators::level::GeneratedLevel;
use crate::generators::lifecycle;
use crate::support::space::{Frame, Point, to_core, to_godot};

const MAX_POINTS: i64 = 2_000_000;

#[godot_api(secondary)]
impl RoadGenerator {
    /// Returns the sides on which the tile's road continues, as bits. North is 1, east 2, south 4
    /// and west 8. The result is 0 where there is no road.
    #[func]
    fn get_connections(&self, tile: Vector2i) -> i32 {
        self.with_town(|town| Some(town.connections(to_core(tile)).into()))
            .unwrap_or(0)
    }

    /// Returns the piece on the tile, as one of the [code]PIECE_[/code] constants.
    #[func]
    fn get_piece(&self, tile: Vector2i) -> i32 {
        self.with_town(|town| town.piece(to_core(tile)))
            .map_or(Self::PIECE_NONE, |(piece, _)| piece as i32)
    }

    /// Returns the rotation of the tile's piece as 0 to 3 quarter turns, clockwise when seen from
    /// above. Each turn is [code]-PI / 2[/code] around Y in 3D, and [code]PI / 2[/code] in 2D.
    #[func]
    fn get_piece_rotation(&self, tile: Vector2i) -> i32 {
        self.with_town(|town| town.piece(to_core(tile)))
            .map_or(0, |(_, turns)| turns.into())
    }

    /// Returns every tile that has no road, row by row.
    #[func]
    fn get_lots(&self) -> Array<Vector2i> {
        self.with_town(|town| {
            let lots = town.tiles().filter(|tile| town.connections(*tile) == 0);
            Some(lots.map(to_godot).collect())
        })
        .unwrap_or_default()
    }

    /// Returns the direction from a lot to its street, such as [constant Vector2i.UP] for north. A
    /// lot deep in a block faces the nearest street. The result is zero for a tile that is not a
    /// lot.
    #[func]
    fn get_lot_facing(&self, tile: Vector2i) -> Vector2i {
        self.with_town(|town| town.facing(to_core(tile)))
            .map_or(Vector2i::ZERO, |side| to_godot(side.offset()))
    }

    /// Returns the tiles of a shortest route along the roads, including both ends. The result is
    /// empty unless both ends are roads.
    #[func]
    fn get_route(&self, from: Vector2i, to: Vector2i) -> Array<Vector2i> {
        let route = self.with_town(|town| Some(town.route(to_core(from), to_core(to))));
        route.into_iter().flatten().map(to_godot).collect()
    }

    /// Returns [param count] random global positions on the roads. Every road tile gets one point
    /// before any gets a second. The same town and [param point_seed] give the same points.
    #[func(gd_self)]
    fn get_road_points_2d(
        this: Gd<Self>,
        count: i64,
        #[opt(default = 0)] point_seed: i64,
    ) -> PackedVector2Array {
        road_points(this, "get_road_points_2d", count, point_seed)
    }

    /// Works like [method get_road_points_2d], but in 3D.
    #[func(gd_self)]
    fn get_road_points_3d(
        this: Gd<Self>,
        count: i64,
        #[opt(default = 0)] point_seed: i64,
    ) -> PackedVector3Array {
        road_points(this, "get_road_points_3d", count, point_seed)
    }

    /// Returns the global position of the tile's centre in 2D.
    #[func(gd_self)]
    fn tile_to_world_2d(this: Gd<Self>, tile: Vector2i) -> Vector2 {
        tile_frame(this, "tile_to_world_2d").cell_to_world(to_core(tile))
    }

    /// Returns the global position of the tile's centre in 3D, on the ground.
    #[func(gd_self)]
    fn tile_to_world_3d(this: Gd<Self>, tile: Vector2i) -> Vector3 {
        tile_frame(this, "tile_to_world_3d").cell_to_world(to_core(tile))
    }

    /// Returns the tile at a global position in 2D.
    #[func(gd_self)]
    fn world_to_tile_2d(this: Gd<Self>, position: Vector2) -> Vector2i {
        to_godot(tile_frame(this, "world_to_tile_2d").world_to_cell(position))
    }

    /// Returns the tile at a global position in 3D. The height is ignored.
    #[func(gd_self)]
    fn world_to_tile_3d(this: Gd<Self>, position: Vector3) -> Vector2i {
        to_godot(tile_frame(this, "world_to_tile_3d").world_to_cell(position))
    }
}

impl RoadGenerator {
    fn with_town<R>(&self, query: impl FnOnce(&Town) -> Option<R>) -> Option<R> {
        match &*self.state.level()? {
            GeneratedLevel::Town(town) => query(town),
            GeneratedLevel::Maze(_) => None,
        }
    }
}

/// Returns the level's frame, scaled so that one unit is a whole tile.
fn tile_frame(mut this: Gd<RoadGenerator>, method: &'static str) -> Frame {
    let frame = lifecycle::frame_for_call(&mut this, method);
    let generator = this.bind();
    let cells = generator.with_town(|town| Some(town.settings().cells_per_tile));
    let cells = cells.unwrap_or(generator.cells_per_tile.get() as i32);
    frame.scaled(cells as f32)
}

fn road_points<P: Point>(
    mut this: Gd<RoadGenerator>,
    method: &'static str,
    count: i64,
    seed: i64,
) -> PackedArray<P> {
    let count = member(method).in_range(count, 0..=MAX_POINTS).unwrap_or(0);
    let frame = lifecycle::frame_for_call(&mut this, method);
    let to_world = |point| P::from_plane(frame.to_plane.transform_point2(point), frame.height);
    let points = this.bind().with_town(|town| {
        let points = town.road_points(seed as u64).take(count as usize);
        Some(points.map(to_world).collect())
    });
    points.unwrap_or_default()
}
