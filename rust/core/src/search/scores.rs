//! The cheapest known way to each cell, in a table that needs no clearing between searches.

use crate::grid::moves::{Cost, Direction, around};

const DIRECTION_BITS: u32 = 3;

/// Holds `ceiling - cost` above the direction of arrival. Each search raises the ceiling by more
/// than any path can cost, so whatever earlier searches left reads as dearer than any path.
#[derive(Default)]
pub(super) struct Scores {
    table: Vec<u64>,
    ceiling: Cost,
}

impl Scores {
    /// Forgets everything. No cost to be recorded may reach `bound`.
    pub fn reset(&mut self, cells: usize, bound: Cost) {
        self.ceiling += bound;
        if self.table.len() != cells || self.ceiling.leading_zeros() < DIRECTION_BITS {
            self.table = vec![0; cells];
            self.ceiling = bound;
        }
    }

    #[inline(always)]
    pub fn cost(&self, index: usize) -> Cost {
        self.ceiling - (self.table[index] >> DIRECTION_BITS)
    }

    #[inline(always)]
    pub fn costs_around(&self, index: usize, stride: usize) -> [Cost; 8] {
        around(&self.table, index, stride).map(|score| self.ceiling - (score >> DIRECTION_BITS))
    }

    pub fn arrival(&self, index: usize) -> Direction {
        self.table[index] as Direction % 8
    }

    #[inline(always)]
    pub fn record(&mut self, index: usize, cost: Cost, arrival: Direction) {
        self.table[index] = (self.ceiling - cost) << DIRECTION_BITS | arrival as u64;
    }

    pub fn bytes(&self) -> usize {
        size_of_val(self.table.as_slice())
    }
}
