//! A breadth-first search, for four directions and uniform costs.

use std::hint::select_unpredictable;

use crate::grid::moves::{Cost, STRAIGHT, UNREACHED};
use crate::grid::{Grid, Revision};

const UNSEEN: u16 = u16::MAX;
/// Walls are marked as reached, so the search needs no second table to avoid them.
const WALL: u16 = 0;
/// The count in `Wave::steps` wraps to zero after this many steps.
const LAP: u32 = UNSEEN as u32;

/// Counts the steps from each cell to the nearest goal, on demand.
#[derive(Default)]
pub(super) struct Wave {
    /// This uses only two bytes per cell, because cache misses on it limit the search's speed.
    steps: Vec<u16>,
    /// This stays empty until a distance exceeds [`LAP`], which happens only in large mazes.
    laps: Vec<u8>,
    /// `order[..reached]` lists the reached cells, nearest first. The frontier starts at `spread`.
    order: Vec<u32>,
    spread: usize,
    reached: usize,
    /// This is the distance of the frontier.
    depth: u32,
    revision: Option<Revision>,
}

impl Wave {
    pub fn restart(&mut self, grid: &Grid, goals: impl Iterator<Item = usize>) {
        let solids = grid.solids();
        if self.revision == Some(grid.revision()) && self.reached < solids.len() / 32 {
            for index in &self.order[..self.reached] {
                self.steps[*index as usize] = UNSEEN;
            }
        } else {
            self.steps.clear();
            let blank = |&solid| if solid { WALL } else { UNSEEN };
            self.steps.extend(solids.iter().map(blank));
        }
        if self.order.len() != solids.len() {
            self.order = vec![0; solids.len()];
        }
        self.laps.clear();
        self.revision = Some(grid.revision());
        (self.spread, self.reached, self.depth) = (0, 0, 0);
        for goal in goals {
            self.steps[goal] = 0;
            self.order[self.reached] = goal as u32;
            self.reached += 1;
        }
    }

    /// Returns the distance of an open cell, or `UNREACHED` if the search has not reached it yet.
    #[inline(always)]
    pub fn known(&self, index: usize) -> Cost {
        let laps = self.laps.get(index).map_or(0, |laps| u32::from(*laps));
        match self.steps[index] {
            UNSEEN => UNREACHED,
            steps => Cost::from(laps * LAP + u32::from(steps)) * STRAIGHT,
        }
    }

    /// Spreads until it reaches an open cell. Above `limit` the result may be `UNREACHED`.
    #[inline(always)]
    pub fn settle(&mut self, grid: &Grid, index: usize, limit: Cost) -> Cost {
        while self.steps[index] == UNSEEN
            && self.spread < self.reached
            && Cost::from(self.depth) * STRAIGHT < limit
        {
            self.step_out(grid.stride());
        }
        self.known(index)
    }

    /// Returns the `count` cells nearest to the goals.
    pub fn nearest(&mut self, grid: &Grid, count: usize) -> &[u32] {
        while self.reached < count && self.spread < self.reached {
            self.step_out(grid.stride());
        }
        &self.order[..self.reached.min(count)]
    }

    pub fn bytes(&self) -> usize {
        2 * self.steps.capacity() + self.laps.capacity() + 4 * self.order.len()
    }

    /// Moves the frontier one step out. To avoid an unpredictable branch, every neighbour is
    /// written to the queue, and the end of the queue advances only for new cells.
    #[inline]
    fn step_out(&mut self, stride: usize) {
        self.depth += 1;
        let (lap, depth) = (self.depth / LAP, (self.depth % LAP) as u16);
        let steps = self.steps.as_mut_slice();
        let (known, fresh) = self.order.split_at_mut(self.reached);
        let mut added = 0;
        for index in known[self.spread..].iter().map(|index| *index as usize) {
            for neighbour in [index + 1, index - 1, index + stride, index - stride] {
                let before = steps[neighbour];
                steps[neighbour] = select_unpredictable(before == UNSEEN, depth, before);
                fresh[added] = neighbour as u32;
                added += usize::from(before == UNSEEN);
            }
        }
        if lap > 0 {
            self.laps.resize(steps.len(), 0);
            for index in &fresh[..added] {
                self.laps[*index as usize] = lap as u8;
            }
        }
        (self.spread, self.reached) = (self.reached, self.reached + added);
    }
}
