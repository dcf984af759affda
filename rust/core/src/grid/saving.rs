//! Saves a grid to bytes and loads it again.

use glam::IVec2;

use super::{CellHeight, Grid, Region, SpecialCells, check_cost};
use crate::save::{SaveError, SaveReader, SaveWriter, Subject, require};

/// The allowed side lengths of a cell, in world units.
pub const CELL_SIZES: std::ops::RangeInclusive<f32> = 0.001..=100_000.0;

impl Grid {
    /// Saves the region, every cell and link, and `cell_size`.
    pub fn save(&self, cell_size: f32) -> Vec<u8> {
        let has_costs = !self.is_uniform();
        let mut writer = SaveWriter::new(Subject::Grid, self.solid.len() / 8);
        writer.value(&(
            self.region.origin(),
            self.region.size(),
            cell_size,
            has_costs,
            self.has_heights(),
        ));
        writer.value(&self.special);
        writer.value(&Vec::from_iter(self.links()));
        let pack = |cells: &[bool]| {
            cells
                .iter()
                .rfold(0, |bits, &wall| bits << 1 | u8::from(wall))
        };
        for row in self.rows() {
            writer.rows(&self.solid[row].chunks(8).map(pack).collect::<Vec<u8>>());
        }
        for row in self.rows().filter(|_| has_costs) {
            writer.rows(&self.costs[row]);
        }
        if self.has_heights() {
            let heights = || self.rows().flatten().map(|index| self.height_at(index));
            writer.rows(&Vec::from_iter(
                heights().map(|cell| [cell.ground, cell.top]),
            ));
            writer.rows(&Vec::from_iter(
                heights().map(|cell| u8::from(cell.is_overlapped)),
            ));
        }
        writer.finish()
    }

    /// Replaces the grid with one that [`Self::save`] wrote, and returns its cell size. If the
    /// region is the same, only cells that differ count as edits, so tables can be patched.
    pub fn load(&mut self, bytes: &[u8]) -> Result<f32, SaveError> {
        let (saved, cell_size) = Self::read(bytes)?;
        self.assign(saved);
        Ok(cell_size)
    }

    fn read(bytes: &[u8]) -> Result<(Self, f32), SaveError> {
        let mut reader = SaveReader::open(bytes, Subject::Grid)?;
        let (origin, size, cell_size, has_costs, has_heights): (IVec2, IVec2, f32, bool, bool) =
            reader.value()?;
        let special: SpecialCells = reader.value()?;
        let links: Vec<(IVec2, IVec2, f32)> = reader.value()?;
        let region = Region::new(origin, size);
        let region = region.map_err(|_| SaveError::Damaged("the region is out of range"))?;
        require(
            CELL_SIZES.contains(&cell_size),
            "the cell size is out of range",
        )?;
        let (width, height) = (size.x as usize, size.y as usize);
        let walls: Vec<u8> = reader.rows(width.div_ceil(8) * height)?;
        let costs: Vec<f32> = reader.rows(usize::from(has_costs) * width * height)?;
        let heights: Vec<[f32; 2]> = reader.rows(usize::from(has_heights) * width * height)?;
        let overlaps: Vec<u8> = reader.rows(heights.len())?;
        reader.finish()?;
        let is_cost = |&cost| check_cost(cost).is_ok();
        require(costs.iter().all(is_cost), "a cost is out of range")?;

        let mut grid = Self::new(region);
        for (row, bits) in grid.rows().zip(walls.chunks(width.div_ceil(8).max(1))) {
            for (x, solid) in grid.solid[row].iter_mut().enumerate() {
                *solid = bits[x / 8] >> (x % 8) & 1 == 1;
            }
        }
        for (index, cost) in grid.rows().flatten().zip(costs) {
            grid.store_cost(index, cost);
        }
        let height_of = |cell: usize| {
            let [ground, top] = heights[cell];
            CellHeight {
                ground,
                top,
                is_overlapped: overlaps[cell] != 0,
            }
        };
        require(
            (0..heights.len()).all(|cell| height_of(cell).is_in_range()),
            "a height is out of range",
        )?;
        if has_heights {
            grid.fill_heights(height_of);
        }
        require(
            special.is_consistent_with(&grid),
            "its layers and walls disagree",
        )?;
        grid.special = special;
        let are_added = links
            .into_iter()
            .all(|(from, to, cost)| grid.add_link(from, to, cost).is_ok());
        require(are_added, "a link is out of range")?;
        Ok((grid, cell_size))
    }
}
