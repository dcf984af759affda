//! Breadth-first search, for four ways and uniform costs.

use crate::grid::moves::{Cost, STRAIGHT, UNREACHED};
use crate::grid::{Grid, Revision};

/// A cell's mark. Walls look like cells in the queue, so one test keeps the search off both.
const BARRED: u8 = 0;
const NEW: u8 = 1;
const SETTLED: u8 = 2;

/// Steps to the nearest goal, worked out only as far as someone has asked.
#[derive(Default)]
pub(super) struct Wave {
    /// The only table that the search reads, and small enough to stay in the cache.
    marks: Vec<u8>,
    /// Valid for settled cells.
    steps: Vec<u32>,
    /// The settled cells, nearest first, and then the queue.
    order: Vec<u32>,
    settled: usize,
    queued: usize,
    /// The steps of the cells in the queue.
    depth: u32,
    revision: Option<Revision>,
}

impl Wave {
    pub fn restart(&mut self, grid: &Grid, goals: impl Iterator<Item = usize>) {
        let solids = grid.solids();
        if self.revision == Some(grid.revision()) && self.queued < solids.len() / 32 {
            for index in &self.order[..self.queued] {
                self.marks[*index as usize] = NEW;
            }
        } else {
            self.marks.clear();
            let blank = |&solid| if solid { BARRED } else { NEW };
            self.marks.extend(solids.iter().map(blank));
        }
        if self.order.len() != solids.len() {
            (self.order, self.steps) = (vec![0; solids.len()], vec![0; solids.len()]);
        }
        self.revision = Some(grid.revision());
        (self.settled, self.queued, self.depth) = (0, 0, 0);
        for goal in goals {
            self.marks[goal] = BARRED;
            self.order[self.queued] = goal as u32;
            self.queued += 1;
        }
    }

    /// What is known of a cell so far.
    #[inline(always)]
    pub fn known(&self, index: usize) -> Cost {
        match self.marks[index] {
            SETTLED => Cost::from(self.steps[index]) * STRAIGHT,
            _ => UNREACHED,
        }
    }

    /// The distance of an open cell. Above `limit` it may be given as unreached.
    #[inline(always)]
    pub fn settle(&mut self, grid: &Grid, index: usize, limit: Cost) -> Cost {
        while self.marks[index] != SETTLED
            && self.settled < self.queued
            && Cost::from(self.depth) * STRAIGHT <= limit
        {
            self.spread(grid.stride());
        }
        self.known(index)
    }

    /// The `count` cells that are nearest to the goals.
    pub fn nearest(&mut self, grid: &Grid, count: usize) -> &[u32] {
        while self.settled < count.min(self.queued) {
            self.spread(grid.stride());
        }
        &self.order[..self.settled.min(count)]
    }

    pub fn bytes(&self) -> usize {
        self.marks.capacity() + (self.steps.len() + self.order.len()) * size_of::<u32>()
    }

    /// Settles the queue. Whether a neighbour is new cannot be predicted, so each is written to
    /// the queue, whose end moves only past the new ones.
    #[inline(never)]
    fn spread(&mut self, stride: usize) {
        let marks = self.marks.as_mut_slice();
        let (known, fresh) = self.order.split_at_mut(self.queued);
        let mut added = 0;
        for index in known[self.settled..].iter().map(|index| *index as usize) {
            self.steps[index] = self.depth;
            marks[index] = SETTLED;
            for neighbour in [index + 1, index - 1, index + stride, index - stride] {
                let mark = marks[neighbour];
                marks[neighbour] = mark & !NEW;
                fresh[added] = neighbour as u32;
                added += usize::from(mark & NEW);
            }
        }
        (self.settled, self.queued) = (self.queued, self.queued + added);
        self.depth += 1;
    }
}
