//! The bundled look of a maze, which has overgrown stone walls, lanterns and a flagstone floor.

use glam::{IVec2, Vec2, vec3};
use shamble_core::generation::maze::Maze;

use super::model::{Paint, Plot};
use super::scenery::{self, Batch, Instance, Scenery, lamp_map};
use super::{Style, TILE, collision, props, texture};
use crate::generators::level::{MazePiece, maze_piece, tiles};

/// The side of a cell in metres. It must match `MAZE_CELL` in the shader.
const CELL: f32 = 2.0;
const CELLS_PER_LAMP: i32 = (TILE / CELL) as i32;

pub fn build_scenery(maze: &Maze, style: &Style) -> Scenery {
    let height = style.wall_height * CELL;
    let walls = collision::cover(maze.size(), CELL, |cell| maze.is_wall(cell));
    let squares = (maze.size() + CELLS_PER_LAMP - 1) / CELLS_PER_LAMP;
    let middle = |square: IVec2| (square.as_vec2() + 0.5) * TILE;
    let lantern_in = |square: IVec2| {
        let cell = tiles(IVec2::splat(2))
            .map(|offset| square * CELLS_PER_LAMP + 1 + offset)
            .filter(|cell| maze.is_wall(*cell) && cell.cmplt(maze.size()).all())
            .last()?;
        Some((cell.as_vec2() + 0.5) * CELL)
    };
    let mut lanterns = Batch::new("Lanterns", props::lantern());
    let at_wall_top = |place: Vec2| Instance {
        at: vec3(place.x, height, place.y),
        ..Instance::at(place)
    };
    for place in tiles(squares).filter_map(lantern_in) {
        lanterns.add(at_wall_top(place));
    }
    let mut beacon = Batch::new("Beacon", props::beacon());
    beacon.add(at_wall_top((maze.exit().as_vec2() + 0.5) * CELL));
    let half = maze.size().as_vec2() * CELL / 2.0;
    Scenery {
        cells_per_metre: CELL.recip(),
        ground: Plot { centre: half, half },
        layout: texture(maze.size(), |cell| match maze_piece(maze, cell) {
            MazePiece::Wall => [255, 0, 0, 255],
            MazePiece::Entrance => [0, 255, 0, 255],
            MazePiece::Exit => [0, 0, 255, 255],
            MazePiece::Floor => [0, 0, 0, 255],
        }),
        lamps: lamp_map(squares, |square| Some(lantern_in(square)? - middle(square))),
        batches: vec![
            scenery::walls(&walls, height, Paint::Masonry),
            lanterns,
            beacon,
        ],
        obstacles: walls,
        obstacle_height: height,
    }
}
