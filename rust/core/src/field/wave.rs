//! Breadth-first search, for four ways and uniform costs.

use crate::grid::moves::{Cost, STRAIGHT, UNREACHED};
use crate::grid::{Grid, Revision};

const UNSEEN: u32 = u32::MAX;
/// Walls count as reached in no steps, so the search needs no second table to avoid them.
const WALL: u32 = 0;

/// Steps to the nearest goal, worked out only as far as someone has asked.
#[derive(Default)]
pub(super) struct Wave {
    steps: Vec<u32>,
    /// The cells reached are `order[..reached]`. Those from `spread` on are the frontier.
    order: Vec<u32>,
    reached: usize,
    spread: usize,
    revision: Option<Revision>,
}

impl Wave {
    pub fn restart(&mut self, grid: &Grid, goals: impl Iterator<Item = usize>) {
        let solids = grid.solids();
        if self.revision == Some(grid.revision()) && self.reached < solids.len() / 16 {
            for index in &self.order[..self.reached] {
                self.steps[*index as usize] = UNSEEN;
            }
        } else {
            self.steps.clear();
            let blank = |&solid| if solid { WALL } else { UNSEEN };
            self.steps.extend(solids.iter().map(blank));
            if self.order.len() != solids.len() {
                self.order = vec![0; solids.len()];
            }
        }
        self.revision = Some(grid.revision());
        (self.reached, self.spread) = (0, 0);
        for goal in goals {
            self.steps[goal] = 0;
            self.order[self.reached] = goal as u32;
            self.reached += 1;
        }
    }

    /// What is known of an open cell so far.
    #[inline(always)]
    pub fn known(&self, index: usize) -> Cost {
        match self.steps[index] {
            UNSEEN => UNREACHED,
            steps => Cost::from(steps) * STRAIGHT,
        }
    }

    /// The distance of an open cell. Above `limit` it may be given as unreached.
    #[inline(always)]
    pub fn settle(&mut self, grid: &Grid, index: usize, limit: Cost) -> Cost {
        while self.steps[index] == UNSEEN && self.frontier().is_some_and(|cost| cost < limit) {
            self.spread(grid.stride());
        }
        self.known(index)
    }

    /// About `count` of the cells nearest to the goals, and the distance that they cover.
    pub fn nearest(&mut self, grid: &Grid, count: usize) -> impl Iterator<Item = usize> {
        while self.reached < count && self.frontier().is_some() {
            self.spread(grid.stride());
        }
        let nearest = &self.order[..self.reached.min(count)];
        nearest.iter().map(|index| *index as usize)
    }

    pub fn bytes(&self) -> usize {
        (self.steps.capacity() + self.order.capacity()) * size_of::<u32>()
    }

    fn frontier(&self) -> Option<Cost> {
        (self.spread < self.reached).then(|| self.known(self.order[self.spread] as usize))
    }

    /// Spreads from a batch of cells. Whether a neighbour is new cannot be predicted, so each is
    /// written to the queue, and the queue's end moves only past the new ones.
    fn spread(&mut self, stride: usize) {
        const BATCH: usize = 128;
        let (steps, order) = (self.steps.as_mut_slice(), self.order.as_mut_slice());
        let (mut next, mut end) = (self.spread, self.reached);
        let stop = next + BATCH;
        while next < end.min(stop) {
            let index = order[next] as usize;
            let further = steps[index] + 1;
            for neighbour in [index + 1, index - 1, index + stride, index - stride] {
                let before = steps[neighbour];
                steps[neighbour] = before.min(further);
                order[end] = neighbour as u32;
                end += usize::from(before == UNSEEN);
            }
            next += 1;
        }
        (self.spread, self.reached) = (next, end);
    }
}
