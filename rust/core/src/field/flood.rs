//! Dijkstra's algorithm, from the goals outward.

use crate::grid::moves::{Cost, UNREACHED, around, each};
use crate::queue::Queue;
use crate::terrain::Ground;

/// Costs to the nearest goal, worked out only as far as someone has asked.
///
/// Methods take `toll`: what a cell costs to enter on top of its own cost, or `None` for a cell
/// that the flood must not spread from.
#[derive(Default)]
pub(super) struct Flood {
    costs: Vec<Cost>,
    /// The cells that have their final cost, cheapest first.
    settled: Vec<u32>,
    queue: Queue,
}

impl Flood {
    pub fn restart(&mut self, ground: &Ground, goals: impl Iterator<Item = (usize, Cost)>) {
        let cells = ground.neighbours.len();
        if self.costs.len() == cells && self.settled.len() < cells / 16 {
            let waiting = std::iter::from_fn(|| Some(self.queue.pop()?.1));
            for index in self.settled.iter().copied().chain(waiting) {
                self.costs[index as usize] = UNREACHED;
            }
        } else {
            self.costs.clear();
            self.costs.resize(cells, UNREACHED);
        }
        self.settled.clear();
        self.queue.clear();
        for (goal, cost) in goals {
            self.costs[goal] = cost;
            self.queue.push(cost, goal as u32);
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
        if self.costs[index] > self.queue.now() {
            self.spread(ground, toll, |flood| {
                flood.costs[index].min(limit) <= flood.queue.now()
            });
        }
        self.costs[index]
    }

    /// The `count` cells that are nearest to the goals, where there are no tolls.
    pub fn nearest(&mut self, ground: &Ground, count: usize) -> impl Iterator<Item = usize> {
        self.spread(ground, |_| Some(0), |flood| flood.settled.len() >= count);
        self.settled.iter().take(count).map(|index| *index as usize)
    }

    pub fn bytes(&self) -> usize {
        self.costs.capacity() * size_of::<Cost>()
            + self.settled.capacity() * size_of::<u32>()
            + self.queue.bytes()
    }

    fn spread(
        &mut self,
        ground: &Ground,
        toll: impl Fn(usize) -> Option<Cost>,
        is_done: impl Fn(&Self) -> bool,
    ) {
        let stride = ground.grid.stride();
        while !is_done(self) {
            let Some((cost, item)) = self.queue.pop() else {
                return;
            };
            let index = item as usize;
            if cost != self.costs[index] {
                continue;
            }
            self.settled.push(item);
            let Some(toll) = toll(index) else { continue };
            let through = [0, 4].map(|way| cost + toll + ground.entry_cost(index, way));
            let mut improved = 0;
            for (direction, known) in around(&self.costs, index, stride).into_iter().enumerate() {
                improved |= u8::from(through[direction / 4] < known) << direction;
            }
            for direction in each(improved & ground.moves(index)) {
                let next = ground.step(index, direction);
                self.costs[next] = through[direction / 4];
                self.queue.push(through[direction / 4], next as u32);
            }
        }
    }
}
