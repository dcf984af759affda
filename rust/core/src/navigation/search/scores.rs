//! Stores the cheapest known path to each cell, in a table that needs no clearing between searches.

use crate::grid::moves::{Cost, Direction, Directions, around};

const DIRECTION_BITS: u32 = 3;

/// Each entry holds `ceiling - cost` in its high bits and the direction of arrival in its low bits.
/// Each search raises the ceiling by more than any path can cost, so entries from earlier searches
/// read as costlier than any path.
#[derive(Default)]
pub(super) struct Scores {
    table: Vec<u64>,
    ceiling: Cost,
}

impl Scores {
    /// Starts a new search. Every cost that it records must be below `bound`.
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

    /// Returns which of the first `WAYS` neighbours would be improved by `costs`. The comparison
    /// has no branch, because the outcome is unpredictable.
    #[inline(always)]
    pub fn improved<const WAYS: usize>(
        &self,
        index: usize,
        stride: usize,
        costs: &[Cost; 8],
    ) -> Directions {
        let known = around(&self.table, index, stride);
        let mut improved = 0;
        for direction in (0..WAYS).rev() {
            let score = (self.ceiling - costs[direction]) << DIRECTION_BITS;
            improved = 2 * improved + u8::from(known[direction] < score);
        }
        improved
    }

    #[inline(always)]
    pub fn table(&self) -> &[u64] {
        &self.table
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
