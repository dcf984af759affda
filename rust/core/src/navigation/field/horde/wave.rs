//! Breadth-first search that moves 16×16 cells at a time, and waits where an actor stands.

use std::collections::VecDeque;

use fearless_simd::{Level, Simd, dispatch};
use glam::IVec2;

use super::tile::{Cells, DEPTH_BITS, Tile, any};
use super::tiles::Tiles;
use crate::bits::set_bits;
use crate::grid::Grid;
use crate::grid::moves::{STEPS, each};

const LAP: u32 = 1 << DEPTH_BITS;
/// Depths that wrap round order two neighbours only while they differ by less than half a lap.
pub(super) const LONGEST_DELAY: u32 = LAP / 2 - 2;

/// Held cells that the wave has entered, and the depth at which it spreads on from them.
struct Waiting {
    due: u32,
    tile: usize,
    cells: Cells,
}

/// Steps to the nearest goal, for four ways and uniform costs, worked out only as far as someone
/// has asked.
///
/// Only the tiles that the front is crossing are awake. Each steps by itself, and the few in which
/// the front has met an actor or an exit are seen to afterwards.
#[derive(Default)]
pub(super) struct TileWave {
    tiles: Tiles,
    awake: Vec<u32>,
    eventful: Vec<u32>,
    waiting: VecDeque<Waiting>,
    /// The depth of the front.
    depth: u32,
    delay: u32,
    /// What a restart needs to know to leave the rest of a large grid alone.
    goal_bounds: Option<[IVec2; 2]>,
    held_tiles: Vec<usize>,
}

impl TileWave {
    /// Starts from open `goals`, and will wait `delay` steps at every other cell that is `held`.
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
            let (tile, spot) = self.tiles.locate(cell);
            self.tiles.all[tile].held.set(spot, true);
            self.held_tiles.push(tile);
        }
        for goal in goals {
            let (index, spot) = self.tiles.locate(goal);
            let tile = &mut self.tiles.all[index];
            tile.held.set(spot, false);
            tile.incoming.set(spot, true);
            dispatch!(Level::new(), simd => self.wake(simd, index));
            let [low, high] = self.goal_bounds.unwrap_or([goal; 2]);
            self.goal_bounds = Some([low.min(goal), high.max(goal)]);
        }
    }

    /// By how many steps each neighbour of an open cell is nearer to a goal, or zero if it is not.
    pub fn descents(&mut self, cell: IVec2) -> [u32; 4] {
        let (tile, spot) = self.tiles.locate(cell);
        while self.tiles.all[tile].unseen.has(spot) {
            if self.awake.is_empty() && self.waiting.is_empty() {
                return [0; 4];
            }
            dispatch!(Level::new(), simd => self.step_out(simd));
        }
        let here = self.tiles.all[tile].depth_at(spot);
        let mut descents = [0; 4];
        for (descent, step) in descents.iter_mut().zip(STEPS) {
            let (tile, spot) = self.tiles.locate(cell + step);
            let tile = &self.tiles.all[tile];
            let fall = here.wrapping_sub(tile.depth_at(spot)) % LAP;
            *descent = fall * u32::from(tile.has_entered(spot) & (fall < LAP / 2));
        }
        descents
    }

    pub fn bytes(&self) -> usize {
        size_of_val(self.tiles.all.as_slice())
    }

    /// Undoes the last wave, as far as it can have come.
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

    /// What a tile comes to cannot be predicted, so it is noted as a bit and acted on afterwards.
    #[inline(always)]
    fn advance_tiles<S: Simd>(&mut self, simd: S) {
        self.eventful.clear();
        let (tiles, depth) = (self.tiles.all.as_mut_slice(), self.depth);
        // From the end, so that removing a tile moves only one that has had its step.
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

    /// Hands the edges of a tile's front to its neighbours.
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
