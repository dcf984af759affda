//! A breadth-first search that advances 16×16 cells at a time and is delayed by actors.

use std::collections::VecDeque;

use fearless_simd::{Level, Simd, dispatch};
use glam::IVec2;

use super::tile::{Cells, DEPTH_BITS, Tile, any};
use super::tiles::Tiles;
use crate::bits::set_bits;
use crate::grid::Grid;
use crate::grid::moves::{STEPS, each};

const LAP: u32 = 1 << DEPTH_BITS;
/// Depths wrap around, so two neighbours can be compared only if they differ by under half a lap.
pub(super) const LONGEST_DELAY: u32 = LAP / 2 - 2;

/// Held cells that the wave has entered. It spreads on from them when its depth reaches `due`.
struct Waiting {
    due: u32,
    tile: usize,
    cells: Cells,
}

/// Counts the steps to the nearest goal on demand, for four directions and uniform costs.
///
/// Only the tiles that the front is crossing are awake. Each advances independently. The few tiles
/// in which the front has met an actor or an exit are handled afterwards.
#[derive(Default)]
pub(super) struct TileWave {
    tiles: Tiles,
    awake: Vec<u32>,
    eventful: Vec<u32>,
    waiting: VecDeque<Waiting>,
    /// This is the depth of the front.
    depth: u32,
    delay: u32,
    /// This and `held_tiles` let a restart clear only the part of the grid that was used.
    goal_bounds: Option<[IVec2; 2]>,
    held_tiles: Vec<usize>,
}

impl TileWave {
    /// Starts from the open `goals`. Each `held` cell that is not a goal delays the wave by `delay`
    /// steps.
    pub fn restart(
        &mut self,
        grid: &Grid,
        goals: impl Iterator<Item = IVec2>,
        held: impl Iterator<Item = IVec2>,
        delay: u32,
    ) {
        self.wipe();
        self.tiles.catch_up(grid);
        self.delay = delay;
        for cell in held.filter(|_| delay > 0) {
            let (tile, local) = self.tiles.locate(cell);
            self.tiles.all[tile].held.set(local, true);
            self.held_tiles.push(tile);
        }
        for goal in goals {
            let (index, local) = self.tiles.locate(goal);
            let tile = &mut self.tiles.all[index];
            tile.held.set(local, false);
            tile.incoming.set(local, true);
            dispatch!(Level::new(), simd => self.wake(simd, index));
            let [low, high] = self.goal_bounds.unwrap_or([goal; 2]);
            self.goal_bounds = Some([low.min(goal), high.max(goal)]);
        }
    }

    /// Returns how many steps nearer to a goal each neighbour of an open cell is. The value is zero
    /// for a neighbour that is not nearer.
    pub fn descents(&mut self, cell: IVec2) -> [u32; 4] {
        let (tile, local) = self.tiles.locate(cell);
        while self.tiles.all[tile].unseen.has(local) {
            if self.awake.is_empty() && self.waiting.is_empty() {
                return [0; 4];
            }
            dispatch!(Level::new(), simd => self.step_out(simd));
        }
        let here = self.tiles.all[tile].depth_at(local);
        let mut descents = [0; 4];
        for (descent, step) in descents.iter_mut().zip(STEPS) {
            let (tile, local) = self.tiles.locate(cell + step);
            let tile = &self.tiles.all[tile];
            let fall = here.wrapping_sub(tile.depth_at(local)) % LAP;
            *descent = fall * u32::from(tile.has_entered(local) & (fall < LAP / 2));
        }
        descents
    }

    pub fn bytes(&self) -> usize {
        size_of_val(self.tiles.all.as_slice())
    }

    /// Clears every tile that the last wave can have reached.
    fn wipe(&mut self) {
        if let Some([low, high]) = self.goal_bounds.take() {
            let reach = self.depth as i32;
            (self.tiles.covering(low - reach, high + reach)).for_each(Tile::forget_seen);
        }
        for tile in self.held_tiles.drain(..) {
            self.tiles.all[tile].held = Cells::default();
        }
        for tile in self.awake.drain(..) {
            self.tiles.all[tile as usize].fall_asleep();
        }
        self.waiting.clear();
        self.depth = 0;
    }

    #[inline(always)]
    fn step_out<S: Simd>(&mut self, simd: S) {
        self.depth += 1;
        self.advance_tiles(simd);
        for at in 0..self.eventful.len() {
            let index = self.eventful[at] as usize;
            if let Some(cells) = self.tiles.all[index].hold_up(simd) {
                self.waiting.push_back(Waiting {
                    due: self.depth + self.delay,
                    tile: index,
                    cells,
                });
            }
            self.spill(simd, index);
        }
        while let Some(waiting) = (self.waiting).pop_front_if(|next| next.due == self.depth) {
            self.tiles.all[waiting.tile].release(simd, &waiting.cells);
            self.wake(simd, waiting.tile);
            self.spill(simd, waiting.tile);
        }
    }

    /// Advances every awake tile. Branching on each outcome would often be mispredicted, so the
    /// outcomes are collected as bits and handled afterwards.
    #[inline(always)]
    fn advance_tiles<S: Simd>(&mut self, simd: S) {
        self.eventful.clear();
        let (tiles, depth) = (self.tiles.all.as_mut_slice(), self.depth);
        // Going backward means that `swap_remove` only moves tiles that have already advanced.
        let mut end = self.awake.len();
        while end > 0 {
            let start = end.saturating_sub(u64::BITS as usize);
            let (mut spent, mut eventful) = (0, 0);
            for index in &self.awake[start..end] {
                let outcome = tiles[*index as usize].advance(simd, depth);
                spent = 2 * spent + u64::from(outcome.is_spent);
                eventful = 2 * eventful + u64::from(outcome.is_eventful);
            }
            for from_end in set_bits(eventful) {
                self.eventful.push(self.awake[end - 1 - from_end]);
            }
            for from_end in set_bits(spent) {
                tiles[self.awake.swap_remove(end - 1 - from_end) as usize].is_awake = false;
            }
            end = start;
        }
    }

    /// Passes the edges of a tile's front to its neighbours.
    #[inline(always)]
    fn spill<S: Simd>(&mut self, simd: S, index: usize) {
        let across = self.tiles.across;
        let overflow = self.tiles.all[index].overflow(simd);
        let beside = [index + 1, index + across, index - 1, index - across];
        let sides =
            (overflow.iter().rev()).fold(0, |sides, cells| 2 * sides + u8::from(any(*cells)));
        for side in each(sides).map(|side| side % 4) {
            if self.tiles.all[beside[side]].receive(simd, overflow[side]) {
                self.wake(simd, beside[side]);
            }
        }
    }

    #[inline(always)]
    fn wake<S: Simd>(&mut self, simd: S, index: usize) {
        let tile = &mut self.tiles.all[index];
        if !tile.is_awake {
            tile.wake(simd, self.depth);
            self.awake.push(index as u32);
        }
    }
}
