//! A grid as bytes.

use glam::IVec2;

use super::{Grid, Region, SpecialCells, check_cost};
use crate::save::{SaveError, SaveReader, SaveWriter, Subject, require};

/// The side of the smallest and of the largest cell, in world units.
pub const CELL_SIZES: std::ops::RangeInclusive<f32> = 0.001..=100_000.0;

impl Grid {
    /// The region and all that is known of each cell, and with them the side of a cell.
    pub fn save(&self, cell_size: f32) -> Vec<u8> {
        let has_costs = !self.is_uniform();
        let mut writer = SaveWriter::new(Subject::Grid, self.solid.len() / 8);
        writer.value(&(
            self.region.origin(),
            self.region.size(),
            cell_size,
            has_costs,
        ));
        writer.value(&self.special);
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
        writer.finish()
    }

    /// Becomes the grid that [`Self::save`] wrote, and returns the side of its cells. If the
    /// region is the same, the cells that differ count as edits, so tables are only patched.
    pub fn load(&mut self, bytes: &[u8]) -> Result<f32, SaveError> {
        let (saved, cell_size) = Self::read(bytes)?;
        if saved.region != self.region {
            *self = saved;
            return Ok(cell_size);
        }
        if saved.solid != self.solid || !(saved.is_uniform() && self.is_uniform()) {
            for index in self.rows().flatten() {
                let was_solid = std::mem::replace(&mut self.solid[index], saved.solid[index]);
                if self.store_cost(index, saved.cost_at(index)) || was_solid != saved.solid[index] {
                    self.history.record(self.cell_at(index));
                }
            }
        }
        let old = std::mem::replace(&mut self.special, saved.special);
        for index in old.indices().chain(self.special.indices()) {
            if old.at(index) != self.special.at(index) {
                self.history.record(self.cell_at(index));
            }
        }
        Ok(cell_size)
    }

    fn read(bytes: &[u8]) -> Result<(Self, f32), SaveError> {
        let mut reader = SaveReader::open(bytes, Subject::Grid)?;
        let (origin, size, cell_size, has_costs): (IVec2, IVec2, f32, bool) = reader.value()?;
        let special: SpecialCells = reader.value()?;
        let region = Region::new(origin, size);
        let region = region.map_err(|_| SaveError::Damaged("the region is out of range"))?;
        require(
            CELL_SIZES.contains(&cell_size),
            "the cell size is out of range",
        )?;
        let (width, height) = (size.x as usize, size.y as usize);
        let walls: Vec<u8> = reader.rows(width.div_ceil(8) * height)?;
        let costs: Vec<f32> = reader.rows(usize::from(has_costs) * width * height)?;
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
        require(special.agree_with(&grid), "its layers and walls disagree")?;
        grid.special = special;
        Ok((grid, cell_size))
    }
}
