//! A common interface to mazes and towns, which the outputs use.

use glam::IVec2;
use shamble_core::generation::GenerationError;
use shamble_core::generation::maze::{Maze, MazeSettings};
use shamble_core::generation::roads::{Piece, Town, TownSettings};
use shamble_core::grid::Grid;

#[derive(Clone, Copy, PartialEq)]
pub enum GeneratorSettings {
    Maze(MazeSettings),
    Town(TownSettings),
}

impl GeneratorSettings {
    pub fn check(&self) -> Result<(), GenerationError> {
        match self {
            Self::Maze(maze) => maze.check(),
            Self::Town(town) => town.check(),
        }
    }

    /// Returns the size in tiles. A maze's tile is one cell.
    pub fn size(&self) -> IVec2 {
        match self {
            Self::Maze(maze) => maze.size,
            Self::Town(town) => town.size,
        }
    }

    pub fn cells_per_tile(&self) -> i32 {
        match self {
            Self::Maze(_) => 1,
            Self::Town(town) => town.cells_per_tile,
        }
    }

    pub fn generate(&self) -> Result<GeneratedLevel, GenerationError> {
        Ok(match self {
            Self::Maze(maze) => GeneratedLevel::Maze(Maze::generate(maze)?),
            Self::Town(town) => GeneratedLevel::Town(Town::generate(town)?),
        })
    }
}

pub enum GeneratedLevel {
    Maze(Maze),
    Town(Town),
}

/// The pieces of a maze, in the order of MazeGenerator's kit.
pub enum MazePiece {
    Wall,
    Floor,
    Entrance,
    Exit,
}

/// The piece that the level needs on one tile.
#[derive(Clone, Copy)]
pub struct Placement {
    pub tile: IVec2,
    /// An index into the generator's kit.
    pub slot: usize,
    /// The number of quarter turns, clockwise when seen from above.
    pub turns: u8,
    /// Chooses among the pieces of one slot.
    pub variation: u32,
}

impl GeneratedLevel {
    pub fn size(&self) -> IVec2 {
        match self {
            Self::Maze(maze) => maze.size(),
            Self::Town(town) => town.settings().size,
        }
    }

    /// Converts the level to a grid. Trees are solid only if they are shown.
    pub fn to_grid(&self, shows_trees: bool) -> Grid {
        match self {
            Self::Maze(maze) => maze.to_grid(),
            Self::Town(town) if shows_trees => town.to_grid_with_trees(),
            Self::Town(town) => town.to_grid(),
        }
    }

    /// Returns the slot of the pieces that cannot be walked through.
    pub fn solid_slot(&self) -> usize {
        match self {
            Self::Maze(_) => MazePiece::Wall as usize,
            Self::Town(_) => Piece::Building as usize,
        }
    }

    pub fn placements(&self) -> impl Iterator<Item = Placement> {
        tiles(self.size()).filter_map(|tile| self.placement(tile))
    }

    fn placement(&self, tile: IVec2) -> Option<Placement> {
        let (slot, turns, variation) = match self {
            Self::Maze(maze) => (maze_piece(maze, tile) as usize, 0, 0),
            Self::Town(town) => {
                let (piece, turns) = town.piece(tile)?;
                (piece as usize, turns, town.variation(tile))
            }
        };
        Some(Placement {
            tile,
            slot,
            turns,
            variation,
        })
    }
}

pub fn maze_piece(maze: &Maze, cell: IVec2) -> MazePiece {
    if maze.is_wall(cell) {
        MazePiece::Wall
    } else if cell == maze.entrance() {
        MazePiece::Entrance
    } else if cell == maze.exit() {
        MazePiece::Exit
    } else {
        MazePiece::Floor
    }
}

/// Returns every tile from (0, 0), row by row.
pub fn tiles(size: IVec2) -> impl Iterator<Item = IVec2> {
    (0..size.y).flat_map(move |y| (0..size.x).map(move |x| IVec2::new(x, y)))
}
