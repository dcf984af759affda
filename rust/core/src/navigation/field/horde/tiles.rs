//! Cuts a grid into tiles, and keeps them up to date with its edits.

use glam::IVec2;

use super::tile::{Cells, SIDE, Tile, TileCell};
use crate::grid::moves::STEPS;
use crate::grid::{Grid, Revision};

/// Holds the tiles of a grid row by row, inside a border of tiles with no open cells.
#[derive(Default)]
pub(super) struct Tiles {
    pub all: Vec<Tile>,
    pub across: usize,
    /// This is the first cell of the first tile.
    origin: IVec2,
    revision: Option<Revision>,
}

impl Tiles {
    #[inline(always)]
    pub fn locate(&self, cell: IVec2) -> (usize, TileCell) {
        let [x, y] = (cell - self.origin).to_array().map(|at| at as usize);
        (y / SIDE * self.across + x / SIDE, (x % SIDE, y % SIDE))
    }

    /// Returns the tiles that overlap the rectangle from `low` to `high`.
    pub fn covering(&mut self, low: IVec2, high: IVec2) -> impl Iterator<Item = &mut Tile> {
        let [low, high] =
            [low, high].map(|cell| (cell - self.origin).max(IVec2::ZERO).as_usizevec2() / SIDE);
        let rows = self.all.chunks_mut(self.across);
        (rows.take(high.y + 1).skip(low.y))
            .flat_map(move |row| row.iter_mut().take(high.x + 1).skip(low.x))
    }

    /// Applies the grid's edits. The last wave must have been cleared first.
    pub fn catch_up(&mut self, grid: &Grid) {
        let Some(edits) = self.revision.and_then(|then| grid.edits_since(then)) else {
            return *self = Self::new(grid);
        };
        for cell in edits {
            let (index, local) = self.locate(cell);
            self.all[index].open.set(local, !grid.is_solid(cell));
            for step in [IVec2::ZERO].iter().chain(&STEPS[..4]) {
                self.finish(self.locate(cell + step).0);
            }
        }
        self.revision = Some(grid.revision());
    }

    fn new(grid: &Grid) -> Self {
        let region = grid.region();
        let [across, down] =
            (region.size().to_array()).map(|side| (side as usize).div_ceil(SIDE) + 2);
        let mut tiles = Self {
            all: vec![Tile::default(); across * down],
            across,
            origin: region.origin() - SIDE as i32,
            revision: Some(grid.revision()),
        };
        for (y, row) in grid.solids().chunks(grid.stride()).skip(1).enumerate() {
            let in_row = &mut tiles.all[(y / SIDE + 1) * across + 1..];
            for (tile, solids) in in_row.iter_mut().zip(row[1..].chunks(SIDE)) {
                let cells = solids.iter().rev();
                tile.open.0[y % SIDE] = cells.fold(0, |bits, solid| 2 * bits + u16::from(!solid));
            }
        }
        (0..tiles.all.len()).for_each(|index| tiles.finish(index));
        tiles
    }

    /// Computes a tile's exits from the walls of its neighbours, and resets its unseen cells.
    fn finish(&mut self, index: usize) {
        let open = |index: usize| self.all.get(index).map_or([0; SIDE], |tile| tile.open.0);
        let (east, west) = (open(index + 1), open(index.wrapping_sub(1)));
        let mut exits: [u16; SIDE] = std::array::from_fn(|y| east[y] << 15 | west[y] >> 15);
        exits[0] |= open(index.wrapping_sub(self.across))[SIDE - 1];
        exits[SIDE - 1] |= open(index + self.across)[0];
        self.all[index].exits = Cells(exits);
        self.all[index].forget_seen();
    }
}
