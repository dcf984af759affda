//! The cost of entering each cell.

use bytemuck::{Pod, Zeroable};
use glam::{IVec2, Vec4};

use super::{Grid, GridError};

/// The lowest cost that a cell may have.
pub const MIN_COST: f32 = 0.01;
/// The highest cost that a cell may have.
pub const MAX_COST: f32 = 10_000.0;

/// A cost of 1 is stored as zero bits. The system provides zeroed memory only when it is used, so the
/// first cost on a large grid takes no time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(transparent)]
pub(crate) struct CellCost(u32);

impl CellCost {
    pub const ONE: Self = Self(0);

    #[inline(always)]
    fn new(cost: f32) -> Self {
        Self(cost.to_bits() ^ 1.0_f32.to_bits())
    }

    #[inline(always)]
    pub fn get(self) -> f32 {
        f32::from_bits(self.0 ^ 1.0_f32.to_bits())
    }
}

impl Grid {
    /// Returns the cost of entering `cell`, or 1 outside the region.
    pub fn cost(&self, cell: IVec2) -> f32 {
        self.index(cell).map_or(1.0, |index| self.cost_at(index))
    }

    /// Sets the cost of entering `cell`.
    pub fn set_cost(&mut self, cell: IVec2, cost: f32) -> Result<(), GridError> {
        let index = self.index(cell).ok_or(GridError::Outside(cell))?;
        check_cost(cost)?;
        if self.store_cost(index, cost) {
            self.history.record(cell);
        }
        Ok(())
    }

    /// Returns whether the cost changed.
    #[inline]
    pub(super) fn store_cost(&mut self, index: usize, cost: f32) -> bool {
        let old = self.cost_at(index);
        if old == cost {
            return false;
        }
        if self.costs.is_empty() {
            self.costs = bytemuck::zeroed_vec(self.solid.len());
        }
        self.costs[index] = CellCost::new(cost);
        self.weighted_cells += usize::from(cost != 1.0);
        self.weighted_cells -= usize::from(old != 1.0);
        let (lowest, highest) = self.cost_bounds;
        self.cost_bounds = match self.weighted_cells {
            0 => (1.0, 1.0),
            _ => (lowest.min(cost), highest.max(cost)),
        };
        true
    }

    /// Returns whether every cell costs 1.
    pub fn is_uniform(&self) -> bool {
        self.weighted_cells == 0
    }

    /// Returns the costs in the padded layout. The slice may be empty while every cell costs 1.
    pub(crate) fn costs(&self) -> &[CellCost] {
        &self.costs
    }

    /// Returns a lower and an upper bound on the costs.
    pub(crate) fn cost_bounds(&self) -> (f32, f32) {
        self.cost_bounds
    }

    /// Returns how many cells cost less than 1.
    pub(crate) fn count_cheap_cells(&self) -> usize {
        if self.cost_bounds.0 >= 1.0 {
            return 0;
        }
        self.costs.iter().filter(|cost| cost.get() < 1.0).count()
    }

    /// Returns the costs of the cells to the west, east, north and south of the one at `index`.
    #[inline(always)]
    pub(crate) fn costs_beside(&self, index: usize) -> Vec4 {
        if self.costs.is_empty() {
            return Vec4::ONE;
        }
        let (cost, row) = (
            |step| self.cost_at(index.wrapping_add_signed(step)),
            self.stride() as isize,
        );
        Vec4::new(cost(-1), cost(1), cost(-row), cost(row))
    }

    /// Returns the cost at `index` of the padded layout.
    #[inline]
    pub(crate) fn cost_at(&self, index: usize) -> f32 {
        self.costs.get(index).map_or(1.0, |cost| cost.get())
    }
}

pub(super) fn check_cost(cost: f32) -> Result<(), GridError> {
    let is_in_range = (MIN_COST..=MAX_COST).contains(&cost);
    is_in_range.then_some(()).ok_or(GridError::Cost(cost))
}
