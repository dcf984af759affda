//! Saves and loads a grid.

use glam::IVec2;
use serde::{Deserialize, Serialize};

use super::{CellHeight, Grid, Region, SpecialCells, check_cost};
use crate::save::{self, SaveError, Subject, column, require};

/// The side of the smallest and of the largest cell, in world units.
pub const CELL_SIZES: std::ops::RangeInclusive<f32> = 0.001..=100_000.0;

/// A grid as it is saved. Each column has one value for each cell, row by row, or is empty if no
/// cell needs it.
#[derive(Serialize, Deserialize)]
pub(crate) struct SavedGrid {
    origin: IVec2,
    size: IVec2,
    pub cell_size: f32,
    special: SpecialCells,
    links: Vec<(IVec2, IVec2, f32)>,
    /// One bit for each cell. Every row starts with a new byte.
    #[serde(with = "column")]
    walls: Vec<u8>,
    #[serde(with = "column")]
    costs: Vec<f32>,
    #[serde(with = "column")]
    ground_heights: Vec<f32>,
    #[serde(with = "column")]
    top_heights: Vec<f32>,
    #[serde(with = "column")]
    overlaps: Vec<u8>,
}

impl Grid {
    /// Returns the region, everything about each cell, and `cell_size`, as bytes.
    pub fn save(&self, cell_size: f32) -> Vec<u8> {
        save::write(Subject::Grid, &SavedGrid::of(self, cell_size))
    }

    /// Reads the bytes that [`Self::save`] returned, as a grid and the side of its cells.
    pub fn read(bytes: &[u8]) -> Result<(Self, f32), SaveError> {
        let saved: SavedGrid = save::read(bytes, Subject::Grid)?;
        Ok((saved.to_grid()?, saved.cell_size))
    }
}

impl SavedGrid {
    pub fn of(grid: &Grid, cell_size: f32) -> Self {
        let pack =
            |walls: &[bool]| (walls.iter()).rfold(0, |bits, &wall| bits << 1 | u8::from(wall));
        let cost_rows = grid.rows().filter(|_| !grid.is_uniform());
        let height_rows = || grid.rows().filter(|_| grid.has_heights());
        let heights = || height_rows().flatten().map(|index| grid.height_at(index));
        Self {
            origin: grid.region.origin(),
            size: grid.region.size(),
            cell_size,
            special: grid.special.clone(),
            links: grid.links().collect(),
            walls: (grid
                .rows()
                .flat_map(|row| grid.solid[row].chunks(8).map(pack)))
            .collect(),
            costs: cost_rows
                .map(|row| &grid.costs[row])
                .collect::<Vec<_>>()
                .concat(),
            ground_heights: heights().map(|cell| cell.ground).collect(),
            top_heights: heights().map(|cell| cell.top).collect(),
            overlaps: heights().map(|cell| cell.is_overlapped.into()).collect(),
        }
    }

    pub fn to_grid(&self) -> Result<Grid, SaveError> {
        let region = Region::new(self.origin, self.size);
        let region = region.map_err(|_| SaveError::Damaged("the region is out of range"))?;
        require(
            CELL_SIZES.contains(&self.cell_size),
            "the cell size is out of range",
        )?;
        let (width, height) = (self.size.x as usize, self.size.y as usize);
        let heights = self.ground_heights.len();
        require(
            self.walls.len() == width.div_ceil(8) * height
                && [self.costs.len(), heights]
                    .iter()
                    .all(|&len| len == 0 || len == width * height)
                && [self.top_heights.len(), self.overlaps.len()] == [heights; 2],
            "a column has the wrong length",
        )?;
        let is_cost = |&cost| check_cost(cost).is_ok();
        require(self.costs.iter().all(is_cost), "a cost is out of range")?;
        let height_of = |cell: usize| CellHeight {
            ground: self.ground_heights[cell],
            top: self.top_heights[cell],
            is_overlapped: self.overlaps[cell] != 0,
        };
        require(
            (0..heights).all(|cell| height_of(cell).is_in_range()),
            "a height is out of range",
        )?;

        let mut grid = Grid::new(region);
        for (row, bits) in grid.rows().zip(self.walls.chunks(width.div_ceil(8).max(1))) {
            for (x, solid) in grid.solid[row].iter_mut().enumerate() {
                *solid = bits[x / 8] >> (x % 8) & 1 == 1;
            }
        }
        for (index, &cost) in grid.rows().flatten().zip(&self.costs) {
            grid.store_cost(index, cost);
        }
        if heights > 0 {
            grid.fill_heights(height_of);
        }
        require(
            self.special.is_consistent_with(&grid),
            "its layers and walls disagree",
        )?;
        grid.special = self.special.clone();
        let add_link = |&(from, to, cost): &_| grid.add_link(from, to, cost).is_ok();
        require(self.links.iter().all(add_link), "a link is out of range")?;
        Ok(grid)
    }
}
