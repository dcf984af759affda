//! What scripts can ask about the town.

use godot::prelude::*;
use shamble_core::roads::Town;

use super::{RoadGenerator, member};
use crate::generators::level::GeneratedLevel;
use crate::generators::lifecycle;
use crate::support::space::{Frame, Point, to_core, to_godot};

const MOST_POINTS: i64 = 2_000_000;

#[godot_api(secondary)]
impl RoadGenerator {
    /// The sides on which the tile's road goes on, as bits: north 1, east 2, south 4, west 8. It is 0 where there is no road.
    #[func]
    fn get_connections(&self, tile: Vector2i) -> i32 {
        self.ask(|town| Some(town.connections(to_core(tile)).into()))
            .unwrap_or(0)
    }

    /// What stands on the tile: one of the [code]PIECE_[/code] constants.
    #[func]
    fn get_piece(&self, tile: Vector2i) -> i32 {
        self.ask(|town| town.piece(to_core(tile)))
            .map_or(Self::PIECE_NONE, |(piece, _)| piece as i32)
    }

    /// The quarter turns, clockwise from above, that the tile's piece is given: 0 to 3. Each is [code]-PI / 2[/code] round Y in 3D, and [code]PI / 2[/code] in 2D.
    #[func]
    fn get_piece_rotation(&self, tile: Vector2i) -> i32 {
        self.ask(|town| town.piece(to_core(tile)))
            .map_or(0, |(_, turns)| turns.into())
    }

    /// Every tile that has no road, row by row.
    #[func]
    fn get_lots(&self) -> Array<Vector2i> {
        self.ask(|town| {
            let lots = town.tiles().filter(|tile| town.connections(*tile) == 0);
            Some(lots.map(to_godot).collect())
        })
        .unwrap_or_default()
    }

    /// The step from a lot to its street, such as [constant Vector2i.UP] for north. A lot deep in a block faces the nearest street. It is zero for a tile that is no lot.
    #[func]
    fn get_lot_facing(&self, tile: Vector2i) -> Vector2i {
        self.ask(|town| town.facing(to_core(tile)))
            .map_or(Vector2i::ZERO, |side| to_godot(side.offset()))
    }

    /// The tiles of a shortest way along the roads, both ends included. It is empty unless both are roads.
    #[func]
    fn get_route(&self, from: Vector2i, to: Vector2i) -> Array<Vector2i> {
        let route = self.ask(|town| Some(town.route(to_core(from), to_core(to))));
        route.into_iter().flatten().map(to_godot).collect()
    }

    /// Random global positions on the roads. No tile gets a second point before every tile has one. The same town and [param point_seed] give the same points.
    #[func(gd_self)]
    fn get_road_points_2d(
        this: Gd<Self>,
        count: i64,
        #[opt(default = 0)] point_seed: i64,
    ) -> PackedVector2Array {
        road_points(this, "get_road_points_2d", count, point_seed)
    }

    /// Like [method get_road_points_2d], in 3D.
    #[func(gd_self)]
    fn get_road_points_3d(
        this: Gd<Self>,
        count: i64,
        #[opt(default = 0)] point_seed: i64,
    ) -> PackedVector3Array {
        road_points(this, "get_road_points_3d", count, point_seed)
    }

    /// The global position of the tile's centre.
    #[func(gd_self)]
    fn tile_to_world_2d(this: Gd<Self>, tile: Vector2i) -> Vector2 {
        tile_frame(this, "tile_to_world_2d").cell_to_world(to_core(tile))
    }

    /// The global position of the tile's centre, on the ground.
    #[func(gd_self)]
    fn tile_to_world_3d(this: Gd<Self>, tile: Vector2i) -> Vector3 {
        tile_frame(this, "tile_to_world_3d").cell_to_world(to_core(tile))
    }

    /// The tile at a global position.
    #[func(gd_self)]
    fn world_to_tile_2d(this: Gd<Self>, position: Vector2) -> Vector2i {
        to_godot(tile_frame(this, "world_to_tile_2d").world_to_cell(position))
    }

    /// The tile at a global position, whatever its height.
    #[func(gd_self)]
    fn world_to_tile_3d(this: Gd<Self>, position: Vector3) -> Vector2i {
        to_godot(tile_frame(this, "world_to_tile_3d").world_to_cell(position))
    }
}

impl RoadGenerator {
    fn ask<R>(&self, question: impl FnOnce(&Town) -> Option<R>) -> Option<R> {
        match &*self.state.level()? {
            GeneratedLevel::Town(town) => question(town),
            GeneratedLevel::Maze(_) => None,
        }
    }
}

/// The frame in which a cell is a whole tile.
fn tile_frame(mut this: Gd<RoadGenerator>, method: &'static str) -> Frame {
    let frame = lifecycle::frame_for_call(&mut this, method);
    let generator = this.bind();
    let cells = generator.ask(|town| Some(town.settings().cells_per_tile));
    let cells = cells.unwrap_or(generator.cells_per_tile.get() as i32);
    frame.scaled(cells as f32)
}

fn road_points<P: Point>(
    mut this: Gd<RoadGenerator>,
    method: &'static str,
    count: i64,
    seed: i64,
) -> PackedArray<P> {
    let count = member(method).in_range(count, 0..=MOST_POINTS).unwrap_or(0);
    let frame = lifecycle::frame_for_call(&mut this, method);
    let to_world = |point| P::from_plane(frame.to_plane.transform_point2(point), frame.height);
    let points = this.bind().ask(|town| {
        let points = town.road_points(seed as u64).take(count as usize);
        Some(points.map(to_world).collect())
    });
    points.unwrap_or_default()
}
