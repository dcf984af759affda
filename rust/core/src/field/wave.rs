//! Breadth-first search, for four ways and uniform costs.

use std::collections::VecDeque;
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
    /// The cells that hold the wave up, each with the depth at which it spreads on.
    waiting: VecDeque<(u32, u32)>,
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
        if self.order.len() < solids.len() {
            self.order = vec![0; solids.len()];
        }
        self.order.truncate(solids.len());
        self.waiting.clear();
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

    /// Spreads as far as an open cell, and waits `delay` steps at every cell that `is_held`.
    pub fn settle_with_delays(
        &mut self,
        grid: &Grid,
        index: usize,
        delay: u32,
        is_held: impl Fn(usize) -> bool,
    ) {
        while self.steps[index] == UNSEEN
            && (self.spread < self.reached || !self.waiting.is_empty())
        {
            for at in self.spread..self.reached {
                if is_held(self.order[at] as usize) {
                    self.waiting.push_back((self.depth + delay, self.order[at]));
                    self.order.swap(at, self.spread);
                    self.spread += 1;
                }
            }
            while let Some((_, cell)) = self.waiting.pop_front_if(|(due, _)| *due <= self.depth) {
                // It is listed a second time, which takes one more place.
                self.order.push(0);
                self.order[self.reached] = cell;
                self.reached += 1;
            }
            self.step_out(grid.stride());
        }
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

#[cfg(test)]
mod tests {
    use glam::IVec2;
    use rand::{RngExt, SeedableRng};

    use super::*;
    use crate::grid::Region;

    #[test]
    fn delays_give_the_distances_of_plain_relaxation() {
        let mut random = rand_pcg::Pcg32::seed_from_u64(1);
        let mut wave = Wave::default();
        for delay in [0, 1, 3, 20, 20] {
            let region = Region::new(IVec2::ZERO, IVec2::splat(16)).unwrap();
            let grid = Grid::from_fn(region, |cell| cell.x > 0 && random.random_bool(0.2));
            let (stride, goal) = (grid.stride(), grid.index(IVec2::ZERO).unwrap());
            let held: Vec<bool> = grid
                .solids()
                .iter()
                .map(|_| random.random_bool(0.5))
                .collect();
            let open: Vec<usize> = (0..held.len())
                .filter(|&cell| !grid.solids()[cell])
                .collect();
            let mut expected = vec![UNREACHED; held.len()];
            expected[goal] = 0;
            for &cell in open.iter().cycle().take(open.len().pow(2)) {
                for from in [cell - 1, cell + 1, cell - stride, cell + stride] {
                    let step = STRAIGHT * Cost::from(1 + delay * u32::from(held[from]));
                    expected[cell] = expected[cell].min(expected[from].saturating_add(step));
                }
            }
            wave.restart(&grid, [goal].into_iter());
            for &cell in &open {
                wave.settle_with_delays(&grid, cell, delay, |cell| held[cell]);
                assert_eq!(wave.known(cell), expected[cell]);
            }
        }
    }
}
