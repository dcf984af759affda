//! The bundled look in 2D, which is a flat plan with one pixel for each tile.

use godot::classes::Sprite2D;
use godot::classes::canvas_item::TextureFilter;
use godot::prelude::*;
use shamble_core::generation::roads::Piece;

use super::collision::cover;
use super::model::Plot;
use super::texture;
use crate::generators::level::{GeneratedLevel, MazePiece, maze_piece};

const OPEN: [u8; 4] = [62, 66, 82, 255];
const SOLID: [u8; 4] = [196, 164, 132, 255];
const GREEN: [u8; 4] = [98, 150, 88, 255];
const BLUE: [u8; 4] = [92, 150, 214, 255];

pub fn draw(level: &GeneratedLevel) -> Gd<Sprite2D> {
    let pixels = texture(level.size(), |tile| match level {
        GeneratedLevel::Maze(maze) => match maze_piece(maze, tile) {
            MazePiece::Wall => SOLID,
            MazePiece::Floor => OPEN,
            MazePiece::Entrance => BLUE,
            MazePiece::Exit => GREEN,
        },
        GeneratedLevel::Town(town) => match town.piece(tile) {
            Some((Piece::Building, _)) => SOLID,
            Some((Piece::Park, _)) => GREEN,
            _ => OPEN,
        },
    });
    let mut sprite = Sprite2D::new_alloc();
    sprite.set_texture(pixels.as_ref());
    sprite.set_texture_filter(TextureFilter::NEAREST);
    sprite.set_centered(false);

    if let GeneratedLevel::Town(town) = level {
        sprite.set_scale(Vector2::splat(town.settings().cells_per_tile as f32));
    }
    sprite
}

/// Returns the solid rectangles in cells. A town gets a fence, since unlike a maze it has no outer
/// wall.
pub fn obstacles(level: &GeneratedLevel) -> Vec<Plot> {
    match level {
        GeneratedLevel::Maze(maze) => cover(maze.size(), 1.0, |cell| maze.is_wall(cell)),
        GeneratedLevel::Town(town) => {
            let side = town.settings().cells_per_tile as f32;
            let is_solid = |tile| matches!(town.piece(tile - 1), None | Some((Piece::Building, _)));
            let mut plots = cover(level.size() + 2, side, is_solid);
            plots.iter_mut().for_each(|plot| plot.centre -= side);
            plots
        }
    }
}
