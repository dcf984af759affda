//! Navigation layers, which let only some movers enter a cell, and breakable walls.

use std::collections::BTreeMap;
use std::ops::Range;

use glam::IVec2;
use serde::{Deserialize, Serialize};

use super::{Grid, GridError, check_cost};

/// The layers of plain floor. A plain wall has none.
pub const ALL_LAYERS: u32 = u32::MAX;
/// The layers of a wall that does not block sight, such as a fence.
pub const SEE_THROUGH: u32 = 1 << 31;

/// The cells that have layers or are breakable, by their index in the padded layout. The maps are
/// sparse because most grids have no such cells.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct SpecialCells {
    layers: BTreeMap<usize, u32>,
    breaking_costs: BTreeMap<usize, f32>,
}

impl SpecialCells {
    pub fn indices(&self) -> impl Iterator<Item = usize> {
        (self.layers.keys().chain(self.breaking_costs.keys())).copied()
    }

    #[inline]
    pub fn indices_in(&self, range: Range<usize>) -> impl Iterator<Item = usize> {
        let layers = self.layers.range(range.clone()).map(|(&index, _)| index);
        layers.chain(self.breaking_costs.range(range).map(|(&index, _)| index))
    }

    #[inline]
    pub fn at(&self, index: usize) -> (Option<u32>, Option<f32>) {
        (
            self.layers.get(&index).copied(),
            self.breaking_costs.get(&index).copied(),
        )
    }

    /// Stores a pair in the format of [`Self::at`], and returns whether anything changed.
    pub fn store(&mut self, index: usize, new: (Option<u32>, Option<f32>)) -> bool {
        if self.at(index) == new {
            return false;
        }
        self.layers.remove(&index);
        self.layers.extend(new.0.map(|mask| (index, mask)));
        self.breaking_costs.remove(&index);
        self.breaking_costs.extend(new.1.map(|cost| (index, cost)));
        true
    }

    pub fn is_consistent_with(&self, grid: &Grid) -> bool {
        let is_cell = |index| index < grid.solid.len() && grid.index(grid.cell_at(index)).is_some();
        let is_mask = |(&index, &mask): (&usize, &u32)| {
            !is_plain(mask) && grid.solid[index] == is_solid(mask)
        };
        self.indices().all(is_cell)
            && self.layers.iter().all(is_mask)
            && (self.breaking_costs.iter())
                .all(|(&index, &cost)| grid.solid[index] && check_cost(cost).is_ok())
    }
}

impl Grid {
    /// Returns the layers of `cell`, or 0 outside the region. A mover may enter the cell if its own
    /// layers share a bit with these.
    pub fn layers(&self, cell: IVec2) -> u32 {
        self.index(cell).map_or(0, |index| self.layers_at(index))
    }

    /// Sets the layers of `cell`. The cell counts as solid unless `mask` has the first bit.
    pub fn set_layers(&mut self, cell: IVec2, mask: u32) -> Result<(), GridError> {
        let index = self.index(cell).ok_or(GridError::Outside(cell))?;
        let is_same = self.layers_at(index) == mask;
        // A wall that has an outline is partly open until a script closes it.
        let closes_outline = is_solid(mask) && self.outline_at(index).is_some();
        if is_same && !closes_outline {
            return Ok(());
        }
        self.mark_edited(cell);
        self.solid[index] = is_solid(mask);
        match is_plain(mask) {
            true => self.special.layers.remove(&index),
            false => self.special.layers.insert(index, mask),
        };
        if !is_solid(mask) {
            self.special.breaking_costs.remove(&index);
        }
        self.history.record(cell);
        Ok(())
    }

    /// Makes `cell` a breakable wall. Crowds plan paths through it at `cost` and attack it until it
    /// is opened. A cell that is already solid keeps its layers.
    pub fn set_breakable(&mut self, cell: IVec2, cost: f32) -> Result<(), GridError> {
        let index = self.index(cell).ok_or(GridError::Outside(cell))?;
        check_cost(cost)?;
        if !self.solid[index] {
            self.set_layers(cell, 0)?;
        }
        if self.mark_edited(cell) | (self.special.breaking_costs.insert(index, cost) != Some(cost))
        {
            self.history.record(cell);
        }
        Ok(())
    }

    /// Returns whether a mover on `layers` may enter `cell`.
    #[inline]
    pub(crate) fn admits(&self, cell: IVec2, layers: u32) -> bool {
        match layers {
            1 => !self.is_solid(cell),
            _ => self.layers(cell) & layers != 0,
        }
    }

    pub(crate) fn breaking_cost(&self, cell: IVec2) -> Option<f32> {
        self.special.breaking_costs.get(&self.index(cell)?).copied()
    }

    pub(crate) fn has_layers(&self) -> bool {
        !self.special.layers.is_empty()
    }

    pub(crate) fn has_breakables(&self) -> bool {
        !self.special.breaking_costs.is_empty()
    }

    /// Returns whether the cell is solid on every layer.
    #[inline]
    pub(crate) fn is_wall_at(&self, index: usize) -> bool {
        self.solid[index] && !(self.has_layers() && self.special.layers.contains_key(&index))
    }

    /// Packs the cell's layers and breaking cost into one word, which is 0 for a plain cell.
    pub(crate) fn special_bits(&self, index: usize) -> u64 {
        let (mask, cost) = self.special.at(index);
        u64::from(mask.unwrap_or(0)) << 32 | u64::from(cost.map_or(0, f32::to_bits))
    }

    fn layers_at(&self, index: usize) -> u32 {
        let plain = if self.solid[index] { 0 } else { ALL_LAYERS };
        self.special.layers.get(&index).copied().unwrap_or(plain)
    }
}

fn is_plain(mask: u32) -> bool {
    mask == 0 || mask == ALL_LAYERS
}

fn is_solid(mask: u32) -> bool {
    mask & 1 == 0
}
