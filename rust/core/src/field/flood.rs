//! Dijkstra's algorithm, from the goals outward.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::grid::DiagonalMode;
use crate::grid::moves::{Cost, UNREACHED, around, each, step_cost};
use crate::terrain::Ground;

/// How many bands ahead of the present one have a list of their own.
const RING: usize = 64;

/// Costs to the nearest goal, worked out only as far as someone has asked.
///
/// Costs are cut into bands that are no wider than the cheapest step. No cell can then improve
/// another in its own band, so a band is settled in any order, with no sorting.
///
/// Methods take `toll`: what a cell costs to enter on top of its own cost, or `None` for a cell
/// that the flood must not spread from.
pub(super) struct Flood {
    costs: Vec<Cost>,
    settled: Vec<u32>,
    /// Every cost below this is final.
    horizon: Cost,
    /// A cost's band is the cost shifted right by this.
    band_bits: u32,
    /// The cells of the coming bands, each with the low half of its cost to tell if it is stale.
    ring: [Vec<(u32, u32)>; RING],
    used_bands: u64,
    /// Cells in bands beyond the ring.
    far: BinaryHeap<Reverse<(Cost, u32)>>,
}

impl Default for Flood {
    fn default() -> Self {
        Self {
            costs: Vec::new(),
            settled: Vec::new(),
            horizon: 0,
            band_bits: 0,
            ring: [const { Vec::new() }; RING],
            used_bands: 0,
            far: BinaryHeap::new(),
        }
    }
}

impl Flood {
    pub fn restart(&mut self, ground: &Ground, goals: impl Iterator<Item = (usize, Cost)>) {
        let cells = ground.neighbours.len();
        if self.costs.len() == cells && self.settled.len() < cells / 16 {
            let near = self.ring.iter().flatten().map(|(index, _)| index);
            let far = self.far.iter().map(|Reverse((_, index))| index);
            for index in self.settled.iter().chain(near).chain(far) {
                self.costs[*index as usize] = UNREACHED;
            }
        } else {
            self.costs.clear();
            self.costs.resize(cells, UNREACHED);
        }
        self.settled.clear();
        self.ring.iter_mut().for_each(Vec::clear);
        self.far.clear();
        (self.horizon, self.used_bands) = (0, 0);
        self.band_bits = step_cost(ground.grid.cost_bounds().0, 0).ilog2();
        for (goal, cost) in goals {
            self.improve(goal, cost);
        }
    }

    /// What is known of a cell so far. It is final if it is below that of a settled cell.
    #[inline(always)]
    pub fn known(&self, index: usize) -> Cost {
        self.costs[index]
    }

    /// The cost of an open cell. Above `limit` it may be too high.
    #[inline(always)]
    pub fn settle(
        &mut self,
        ground: &Ground,
        index: usize,
        limit: Cost,
        toll: impl Fn(usize) -> Option<Cost>,
    ) -> Cost {
        while self.costs[index].min(limit) >= self.horizon && self.spread(ground, &toll) {}
        self.costs[index]
    }

    /// About the `count` cells that are nearest to the goals, where there are no tolls.
    pub fn nearest(&mut self, ground: &Ground, count: usize) -> &[u32] {
        while self.settled.len() < count && self.spread(ground, &|_| Some(0)) {}
        &self.settled[..self.settled.len().min(count)]
    }

    pub fn bytes(&self) -> usize {
        let queued: usize = self.ring.iter().map(Vec::capacity).sum();
        (self.costs.capacity() + queued + 2 * self.far.capacity()) * size_of::<Cost>()
            + self.settled.capacity() * size_of::<u32>()
    }

    /// Settles the next band that has cells, and returns whether there was one.
    #[inline(never)]
    fn spread(&mut self, ground: &Ground, toll: &impl Fn(usize) -> Option<Cost>) -> bool {
        let Some(slot) = self.next_band() else {
            return false;
        };
        let mut band = std::mem::take(&mut self.ring[slot]);
        match ground.mode {
            DiagonalMode::Never => self.settle_band::<4>(ground, &band, toll),
            _ => self.settle_band::<8>(ground, &band, toll),
        }
        band.clear();
        self.ring[slot] = band;
        self.used_bands &= !(1 << slot);
        self.horizon += 1 << self.band_bits;
        true
    }

    /// Moves the horizon up to the start of the next band that has cells, and returns its slot.
    fn next_band(&mut self) -> Option<usize> {
        let present = self.horizon >> self.band_bits;
        let ahead = self.used_bands.rotate_right(present as u32);
        let near = (ahead != 0).then(|| present + Cost::from(ahead.trailing_zeros()));
        let far = (self.far.peek()).map(|Reverse((cost, _))| cost >> self.band_bits);
        let band = near.into_iter().chain(far).min()?;
        self.horizon = band << self.band_bits;
        while let Some(&Reverse((cost, index))) = self.far.peek()
            && cost >> self.band_bits == band
        {
            self.far.pop();
            if self.costs[index as usize] == cost {
                self.improve(index as usize, cost);
            }
        }
        Some(band as usize % RING)
    }

    #[inline(always)]
    fn settle_band<const WAYS: usize>(
        &mut self,
        ground: &Ground,
        band: &[(u32, u32)],
        toll: &impl Fn(usize) -> Option<Cost>,
    ) {
        let stride = ground.grid.stride();
        for &(cell, queued_at) in band {
            let index = cell as usize;
            let cost = self.costs[index];
            if cost as u32 != queued_at || cost < self.horizon {
                continue;
            }
            self.settled.push(cell);
            let Some(toll) = toll(index) else { continue };
            let through = [
                cost + toll + ground.entry_cost(index, 0),
                cost + toll + ground.entry_cost(index, 4),
            ];
            let known = around(&self.costs, index, stride);
            let mut improved = 0;
            for direction in (0..WAYS).rev() {
                improved = 2 * improved + u8::from(through[direction / 4] < known[direction]);
            }
            for direction in each(improved & ground.moves(index)) {
                self.improve(ground.step(index, direction), through[direction / 4]);
            }
        }
    }

    #[inline(always)]
    fn improve(&mut self, index: usize, cost: Cost) {
        self.costs[index] = cost;
        if (cost - self.horizon) >> self.band_bits < RING as Cost {
            let slot = (cost >> self.band_bits) as usize % RING;
            self.ring[slot].push((index as u32, cost as u32));
            self.used_bands |= 1 << slot;
        } else {
            self.far.push(Reverse((cost, index as u32)));
        }
    }
}
