//! A*, for wherever costs or actors matter.

use glam::IVec2;

use super::{Searcher, Verdict};
use crate::grid::moves::{Cost, STEPS, UNREACHED, around, each, step_cost};
use crate::navigation::terrain::Ground;

/// The toll of a cell that a forward search must not enter.
pub(crate) const BARRED: Cost = UNREACHED;

/// What one use of A* is looking for. Cells come as an index and as their padded coordinates.
pub(crate) trait Quest {
    /// Whether the search starts at the path's end. A step then costs what the cell being expanded
    /// does, which saves reading the costs of all its neighbours.
    const BACKWARD: bool = false;

    /// A consistent lower bound on the cost that remains.
    fn estimate(&mut self, index: usize, at: IVec2) -> Cost;

    /// What entering a cell costs on top of its own cost.
    fn toll(&mut self, _index: usize, _at: IVec2) -> Cost {
        0
    }

    /// Sees each cell that is expanded. A cell comes again if a cheaper way to it turns up.
    fn visit(&mut self, index: usize, cost: Cost, estimate: Cost) -> Verdict;
}

impl Searcher {
    /// Searches from an open cell. No toll may be above `max_toll`.
    pub fn astar(&mut self, ground: &Ground, start: usize, max_toll: Cost, quest: &mut impl Quest) {
        self.reset(ground, max_toll, ground.cheapest_step());
        match (ground.has_four_ways(), ground.grid.is_uniform()) {
            (true, true) => self.run::<4, false, _>(ground, start, quest),
            (true, false) => self.run::<4, true, _>(ground, start, quest),
            (false, true) => self.run::<8, false, _>(ground, start, quest),
            (false, false) => self.run::<8, true, _>(ground, start, quest),
        }
    }

    /// The cells from `start` to `end`, which the last [`Self::astar`] has seen.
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
    fn run<const WAYS: usize, const WEIGHTED: bool, Q: Quest>(
        &mut self,
        ground: &Ground,
        start: usize,
        quest: &mut Q,
    ) {
        let (stride, costs) = (ground.grid.stride(), ground.grid.costs());
        let at = ground.grid.padded_at(start);
        self.scores.record(start, 0, 0);
        self.queue.push(quest.estimate(start, at), pack(at));
        let (mut best, has_links) = (UNREACHED, ground.links.is_some());
        let lengths = ground.lengths;
        while let Some((key, packed)) = self.next_below(best) {
            let at = unpack(packed);
            let index = at.y as usize * stride + at.x as usize;
            let (mut cost, estimate) = (self.scores.cost(index), quest.estimate(index, at));
            if cost + estimate != key {
                continue;
            }
            self.expanded += 1;
            match quest.visit(index, cost, estimate) {
                Verdict::GoOn => {}
                Verdict::Arrived => {
                    best = key;
                    continue;
                }
                Verdict::GiveUp => return,
            }
            if Q::BACKWARD {
                cost += quest.toll(index, at);
            }
            let weights = match (WEIGHTED, Q::BACKWARD) {
                (false, _) => [1.0; 8],
                (true, true) => [costs[index]; 8],
                (true, false) => around(costs, index, stride),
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
                let toll = if Q::BACKWARD { 0 } else { quest.toll(next, at) };
                let cost = through[direction].saturating_add(toll);
                if toll == 0 || cost < self.scores.cost(next) {
                    self.scores.record(next, cost, direction);
                    ground.prefetch::<WEIGHTED, _>(next, self.scores.table());
                    self.queue.push(cost + quest.estimate(next, at), pack(at));
                }
            }
            if has_links {
                self.take_links(ground, index, cost, quest);
            }
        }
    }

    #[inline(never)]
    fn take_links<Q: Quest>(&mut self, ground: &Ground, index: usize, cost: Cost, quest: &mut Q) {
        for (next, link_cost) in ground.linked(index, Q::BACKWARD) {
            let at = ground.grid.padded_at(next);
            let toll = if Q::BACKWARD { 0 } else { quest.toll(next, at) };
            // Beyond a link that leads only one way, there may be no way on.
            let (cost, estimate) = (
                (cost + link_cost).saturating_add(toll),
                quest.estimate(next, at),
            );
            if cost < self.scores.cost(next) && estimate != UNREACHED {
                self.scores.record(next, cost, 0);
                self.link_arrivals.insert(next, (index, cost));
                self.queue.push(cost + estimate, pack(at));
            }
        }
    }
}

/// The queue carries coordinates, because getting them from an index takes a division.
fn pack(at: IVec2) -> u32 {
    (at.y << 16 | at.x) as u32
}

fn unpack(packed: u32) -> IVec2 {
    IVec2::new(packed as i32 & 0xffff, packed as i32 >> 16)
}
