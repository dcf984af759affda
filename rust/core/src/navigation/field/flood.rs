//! Dijkstra's algorithm, run from the goals outward.

use crate::grid::moves::{Cost, UNREACHED, around, each};
use crate::navigation::queue::Queue;
use crate::navigation::terrain::Ground;

/// Holds the cost from each cell to the nearest goal. Costs are computed on demand.
///
/// The queue's bands are no wider than the cheapest step. No cell can therefore improve another in
/// its own band, and every cost below the queue's horizon is final.
///
/// The `penalty` argument of the methods returns the extra cost of entering a cell, or `None` for a
/// cell that the search must not spread from.
#[derive(Default)]
pub(super) struct Flood {
    costs: Vec<Cost>,
    settled: Vec<u32>,
    queue: Queue,
}

impl Flood {
    pub fn restart(&mut self, ground: &Ground, goals: impl Iterator<Item = (usize, Cost)>) {
        let cells = ground.neighbours.len();
        if self.costs.len() == cells && self.settled.len() < cells / 16 {
            for index in self.settled.iter().copied().chain(self.queue.items()) {
                self.costs[index as usize] = UNREACHED;
            }
        } else {
            self.costs.clear();
            self.costs.resize(cells, UNREACHED);
        }
        self.settled.clear();
        self.queue.reset(ground.cheapest_step());
        for (goal, cost) in goals {
            self.costs[goal] = cost;
            self.queue.push_in_turn(cost, goal as u32);
        }
    }

    /// Returns the best cost found so far. It is final if it is below the cost of a settled cell.
    #[inline(always)]
    pub fn known(&self, index: usize) -> Cost {
        self.costs[index]
    }

    /// Spreads until the cost of an open cell is final. A result above `limit` may be too high.
    #[inline(always)]
    pub fn settle(
        &mut self,
        ground: &Ground,
        index: usize,
        limit: Cost,
        penalty: impl Fn(usize) -> Option<Cost>,
    ) -> Cost {
        while self.costs[index].min(limit) >= self.queue.horizon() && self.spread(ground, &penalty)
        {
        }
        self.costs[index]
    }

    /// Returns roughly the `count` cells nearest to the goals, ignoring penalties.
    pub fn nearest(&mut self, ground: &Ground, count: usize) -> &[u32] {
        while self.settled.len() < count && self.spread(ground, &|_| Some(0)) {}
        &self.settled[..self.settled.len().min(count)]
    }

    pub fn bytes(&self) -> usize {
        self.costs.capacity() * size_of::<Cost>()
            + self.settled.capacity() * size_of::<u32>()
            + self.queue.bytes()
    }

    /// Expands the current band, and returns whether another band follows.
    #[inline(never)]
    fn spread(&mut self, ground: &Ground, penalty: &impl Fn(usize) -> Option<Cost>) -> bool {
        match (ground.has_four_ways(), ground.grid.is_uniform()) {
            (true, _) => self.spread_band::<4, true>(ground, penalty),
            (_, false) => self.spread_band::<8, true>(ground, penalty),
            (_, true) => self.spread_band::<8, false>(ground, penalty),
        }
        self.queue.next_band()
    }

    #[inline(never)]
    fn spread_band<const WAYS: usize, const WEIGHTED: bool>(
        &mut self,
        ground: &Ground,
        penalty: &impl Fn(usize) -> Option<Cost>,
    ) {
        let (costs, stride) = (self.costs.as_mut_slice(), ground.grid.stride());
        self.queue.serve_band(|queue, band| {
            for &(low_half, cell) in band {
                let index = cell as usize;
                let cost = costs[index];
                if cost as u32 != low_half {
                    continue;
                }
                self.settled.push(cell);
                let Some(penalty) = penalty(index) else {
                    continue;
                };
                let steps = match WEIGHTED {
                    true => [0, 4].map(|way| ground.entry_cost(index, way)),
                    false => ground.lengths,
                };
                let through = steps.map(|step| cost + penalty + step);
                let known = around(costs, index, stride);
                let mut improved = 0;
                for direction in (0..WAYS).rev() {
                    improved = 2 * improved + u8::from(through[direction / 4] < known[direction]);
                }
                for direction in each(improved & ground.moves(index)) {
                    let (next, cost) = (ground.step(index, direction), through[direction / 4]);
                    costs[next] = cost;
                    ground.prefetch::<WEIGHTED, _>(next, costs);
                    queue.push_in_turn(cost, next as u32);
                }
                for (entry, link_cost) in ground.linked(index, true) {
                    if cost + penalty + link_cost < costs[entry] {
                        costs[entry] = cost + penalty + link_cost;
                        queue.push_in_turn(costs[entry], entry as u32);
                    }
                }
            }
        });
    }
}
