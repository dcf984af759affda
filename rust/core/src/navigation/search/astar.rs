//! The A* search, which is used wherever costs or actors matter.

use glam::IVec2;

use super::{Searcher, VisitResult};
use crate::grid::CellCost;
use crate::grid::moves::{Cost, STEPS, UNREACHED, around, each, step_cost};
use crate::navigation::terrain::Ground;

/// This penalty keeps a forward search out of a cell.
pub(crate) const BARRED: Cost = UNREACHED;

/// Tells A* what to look for. A cell is passed as an index and as padded coordinates.
pub(crate) trait SearchPolicy {
    /// If this is true, the search starts at the end of the path. A step then costs as much as the
    /// cell being expanded, which saves reading the costs of its neighbours.
    const BACKWARD: bool = false;

    /// Returns a consistent lower bound on the remaining cost.
    fn estimate(&mut self, index: usize, at: IVec2) -> Cost;

    /// Returns the extra cost of entering a cell.
    fn penalty(&mut self, _index: usize, _at: IVec2) -> Cost {
        0
    }

    /// Runs for each expanded cell, and again if a cheaper path to that cell is found.
    fn visit(&mut self, index: usize, cost: Cost, estimate: Cost) -> VisitResult;
}

impl Searcher {
    /// Searches from an open cell. No penalty other than [`BARRED`] may exceed `max_penalty`.
    pub fn astar(
        &mut self,
        ground: &Ground,
        start: usize,
        max_penalty: Cost,
        policy: &mut impl SearchPolicy,
    ) {
        self.reset(ground, max_penalty, ground.cheapest_step());
        match (ground.has_four_ways(), ground.grid.is_uniform()) {
            (true, true) => self.run::<4, false, _>(ground, start, policy),
            (true, false) => self.run::<4, true, _>(ground, start, policy),
            (false, true) => self.run::<8, false, _>(ground, start, policy),
            (false, false) => self.run::<8, true, _>(ground, start, policy),
        }
    }

    /// Returns the cells from `start` to `end`. The last [`Self::astar`] must have reached `end`.
    pub fn retrace(&self, ground: &Ground, start: usize, end: usize) -> Vec<IVec2> {
        let (mut index, mut cell) = (end, ground.grid.cell_at(end));
        let mut cells = vec![cell];
        while index != start {
            let arrival = self.scores.arrival(index);
            (index, cell) = match self.link_arrivals.get(&index) {
                Some(&(entry, cost)) if cost == self.scores.cost(index) => {
                    (entry, ground.grid.cell_at(entry))
                }
                _ => (ground.step_back(index, arrival), cell - STEPS[arrival]),
            };
            cells.push(cell);
        }
        cells.reverse();
        cells
    }

    #[inline(never)]
    fn run<const WAYS: usize, const WEIGHTED: bool, Q: SearchPolicy>(
        &mut self,
        ground: &Ground,
        start: usize,
        policy: &mut Q,
    ) {
        let (stride, costs) = (ground.grid.stride(), ground.grid.costs());
        let at = ground.grid.padded_at(start);
        self.scores.record(start, 0, 0);
        self.queue.push(policy.estimate(start, at), pack(at));
        let (mut best, has_links) = (UNREACHED, ground.links.is_some());
        let lengths = ground.lengths;
        while let Some((key, packed)) = self.next_below(best) {
            let at = unpack(packed);
            let index = at.y as usize * stride + at.x as usize;
            let (mut cost, estimate) = (self.scores.cost(index), policy.estimate(index, at));
            if cost + estimate != key {
                continue;
            }
            self.expanded += 1;
            match policy.visit(index, cost, estimate) {
                VisitResult::Continue => {}
                VisitResult::Arrived => {
                    best = key;
                    continue;
                }
                VisitResult::GiveUp => return,
            }
            if Q::BACKWARD {
                cost += policy.penalty(index, at);
            }
            let weights = match (WEIGHTED, Q::BACKWARD) {
                (false, _) => [1.0; 8],
                (true, true) => [costs[index].get(); 8],
                (true, false) => around(costs, index, stride).map(CellCost::get),
            };
            let mut through = [0; 8];
            for direction in 0..WAYS {
                through[direction] = cost
                    + match WEIGHTED {
                        true => step_cost(weights[direction], lengths[direction / 4]),
                        false => lengths[direction / 4],
                    };
            }
            let improved = self.scores.improved::<WAYS>(index, stride, &through);
            for direction in each(improved & ground.moves(index)) {
                let (next, at) = (ground.step(index, direction), at + STEPS[direction]);
                let penalty = if Q::BACKWARD {
                    0
                } else {
                    policy.penalty(next, at)
                };
                let cost = through[direction].saturating_add(penalty);
                if penalty == 0 || cost < self.scores.cost(next) {
                    self.scores.record(next, cost, direction);
                    ground.prefetch::<WEIGHTED, _>(next, self.scores.table());
                    self.queue.push(cost + policy.estimate(next, at), pack(at));
                }
            }
            if has_links {
                self.take_links(ground, index, cost, policy);
            }
        }
    }

    #[inline(never)]
    fn take_links<Q: SearchPolicy>(
        &mut self,
        ground: &Ground,
        index: usize,
        cost: Cost,
        policy: &mut Q,
    ) {
        for (next, link_cost) in ground.linked(index, Q::BACKWARD) {
            let at = ground.grid.padded_at(next);
            let penalty = if Q::BACKWARD {
                0
            } else {
                policy.penalty(next, at)
            };
            // The goal may be unreachable from the far end of a one-way link.
            let (cost, estimate) = (
                (cost + link_cost).saturating_add(penalty),
                policy.estimate(next, at),
            );
            if cost < self.scores.cost(next) && estimate != UNREACHED {
                self.scores.record(next, cost, 0);
                self.link_arrivals.insert(next, (index, cost));
                self.queue.push(cost + estimate, pack(at));
            }
        }
    }
}

/// The queue stores coordinates, because computing them from an index takes a division.
fn pack(at: IVec2) -> u32 {
    (at.y << 16 | at.x) as u32
}

fn unpack(packed: u32) -> IVec2 {
    IVec2::new(packed as i32 & 0xffff, packed as i32 >> 16)
}
