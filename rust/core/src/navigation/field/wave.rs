//! Breadth-first search, for four ways and uniform costs.

use std::hint::select_unpredictable;

use crate::grid::moves::{Cost, STRAIGHT, UNREACHED};
use crate::grid::{Grid, Revision};

const UNSEEN: u16 = u16::MAX;
/// Walls count as reached, so the search needs no second table to avoid them.
const WALL: u16 = 0;
/// The steps after which the count in `Wave::steps` starts again from zero.
const LAP: u32 = UNSEEN as u32;

/// Steps to the nearest goal, worked out only as far as someone has asked.
#[derive(Default)]
pub(super) struct Wave {
    /// Two bytes a cell, because the search is bound by cache misses on this table.
    steps: Vec<u16>,
    /// Empty until a distance passes [`LAP`], as only in a large maze it does.
    laps: Vec<u8>,
    /// The cells reached are `order[..reached]`, nearest first. From `spread` on they are the frontier.
    order: Vec<u32>,
    spread: usize,
    reached: usize,
    /// The distance of the frontier.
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

    /// What is known of an open cell so far.
    #[inline(always)]
    pub fn known(&self, index: usize) -> Cost {
        let laps = self.laps.get(index).map_or(0, |laps| u32::from(*laps));
        match self.steps[index] {
            UNSEEN => UNREACHED,
            steps => Cost::from(laps * LAP + u32::from(steps)) * STRAIGHT,
        }
    }

    /// The distance of an open cell. Above `limit` it may be given as unreached.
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

    /// The `count` cells that are nearest to the goals.
    pub fn nearest(&mut self, grid: &Grid, count: usize) -> &[u32] {
        while self.reached < count && self.spread < self.reached {
            self.step_out(grid.stride());
        }
        &self.order[..self.reached.min(count)]
    }

    pub fn bytes(&self) -> usize {
        2 * self.steps.capacity() + self.laps.capacity() + 4 * self.order.len()
    }

    /// Moves the frontier one step out. Whether a neighbour is new cannot be predicted, so each is
    /// written to the queue, whose end moves only past the new ones.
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
