//! Dijkstra's algorithm, from the goals outward.

use crate::grid::moves::{Cost, UNREACHED, around, each};
use crate::navigation::queue::Queue;
use crate::navigation::terrain::Ground;

/// Costs to the nearest goal, worked out only as far as someone has asked.
///
/// The queue's bands are no wider than the cheapest step, so no cell can improve another in its own
/// band, and every cost below the queue's horizon is final.
///
/// Methods take `toll`: what a cell costs to enter on top of its own cost, or `None` for a cell
/// that the flood must not spread from.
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
        while self.costs[index].min(limit) >= self.queue.horizon() && self.spread(ground, &toll) {}
        self.costs[index]
    }

    /// About the `count` cells that are nearest to the goals, where there are no tolls.
    pub fn nearest(&mut self, ground: &Ground, count: usize) -> &[u32] {
        while self.settled.len() < count && self.spread(ground, &|_| Some(0)) {}
        &self.settled[..self.settled.len().min(count)]
    }

    pub fn bytes(&self) -> usize {
        self.costs.capacity() * size_of::<Cost>()
            + self.settled.capacity() * size_of::<u32>()
            + self.queue.bytes()
    }

    /// Spreads from the present band, and returns whether there is another.
    #[inline(never)]
    fn spread(&mut self, ground: &Ground, toll: &impl Fn(usize) -> Option<Cost>) -> bool {
        match (ground.has_four_ways(), ground.grid.is_uniform()) {
            (true, _) => self.spread_band::<4, true>(ground, toll),
            (_, false) => self.spread_band::<8, true>(ground, toll),
            (_, true) => self.spread_band::<8, false>(ground, toll),
        }
        self.queue.next_band()
    }

    #[inline(never)]
    fn spread_band<const WAYS: usize, const WEIGHTED: bool>(
        &mut self,
        ground: &Ground,
        toll: &impl Fn(usize) -> Option<Cost>,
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
                let Some(toll) = toll(index) else { continue };
                let steps = match WEIGHTED {
                    true => [0, 4].map(|way| ground.entry_cost(index, way)),
                    false => ground.lengths,
                };
                let through = steps.map(|step| cost + toll + step);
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
                    if cost + toll + link_cost < costs[entry] {
                        costs[entry] = cost + toll + link_cost;
                        queue.push_in_turn(costs[entry], entry as u32);
                    }
                }
            }
        });
    }
}
