//! Frees the parts of a flow field that are no longer needed.

use glam::{IVec2, Vec2};

use super::front::Front;
use super::sample::FlowSample;
use super::tiles::{ABSENT, FlowTiles, TILE_CELLS, TILE_SIDE, cells_of};
use super::{Flow, Progress};
use crate::crowd::ground::wall_map::WallMap;
use crate::grid::block;

/// Sweeping this many cells takes about as long as settling one.
const SWEPT_PER_SETTLED: usize = 32;
/// A trimmed field keeps this many cells ahead of the agents, and [`KEPT_ASIDE`] to either side.
const KEPT_AHEAD: usize = 160;
const KEPT_ASIDE: i32 = 6;

impl Flow {
    pub fn bytes(&self) -> usize {
        self.tiles.bytes()
    }

    /// Keeps only the next stretch of each path. A new wave starts when an agent leaves it.
    pub fn trim(&mut self) {
        let (size, tiles) = (self.region[1], &mut self.tiles);
        let mut is_kept = vec![false; tiles.headers.len()];
        for agent in &self.demand.farthest_agents {
            let mut point = agent.cell.get().as_vec2() + 0.5;
            for _ in 0..KEPT_AHEAD {
                let near = |offset: IVec2| (point.as_ivec2() + offset).clamp(IVec2::ONE, size);
                for corner in block(IVec2::ZERO, IVec2::splat(2)) {
                    is_kept[tiles.slot(near((corner * 2 - 1) * KEPT_ASIDE))] = true;
                }
                let direction = tiles.samples[tiles.address(near(IVec2::ZERO))].direction();
                // Where a diagonal move would cut a corner, follow only the main axis.
                let is_known = |step: Vec2| {
                    let cell = (point + step).as_ivec2().clamp(IVec2::ONE, size);
                    tiles.samples[tiles.address(cell)].distance.is_finite()
                };
                let main = direction * Vec2::AXES[direction.abs().max_position()];
                point += if is_known(direction) { direction } else { main };
            }
        }
        for slot in (ABSENT + 1..is_kept.len()).rev() {
            if !is_kept[slot] {
                tiles.remove(slot);
            }
        }
        tiles.shrink();
        self.forget_wave();
    }

    pub fn clear(&mut self) {
        self.tiles = FlowTiles::default();
        self.forget_wave();
    }

    fn forget_wave(&mut self) {
        let sources = std::mem::take(&mut self.front.sources);
        self.front = Front {
            sources,
            ..Front::default()
        };
        self.progress = Progress::Blank;
    }

    /// Drops the tiles that the wave did not enter, and marks the samples that it did not settle as
    /// stale or as having no path. It works downward from the slot `below`, within `budget`.
    pub(super) fn sweep(&mut self, map: &WallMap, below: usize, budget: &mut usize) {
        let count = (*budget * SWEPT_PER_SETTLED / TILE_CELLS + 1).min(below - 1);
        *budget = budget.saturating_sub(count * TILE_CELLS / SWEPT_PER_SETTLED);
        let reached_everything = self.front.deferred.is_empty();
        let tiles = &mut self.tiles;
        for slot in (below - count..below).rev() {
            if !tiles.headers[slot].is_in_wave {
                tiles.remove(slot);
                continue;
            }
            let corner = tiles.corner(slot);
            let arrivals = &tiles.arrival[cells_of(slot)];
            let samples = tiles.samples[cells_of(slot)].iter_mut();
            for ((sample, arrival), within) in samples.zip(arrivals).zip(0..) {
                if arrival.is_sign_positive() & sample.distance.is_finite() {
                    let cell = corner + IVec2::new(within % TILE_SIDE, within / TILE_SIDE);
                    *sample = match !reached_everything && map.is_open_cell(cell) {
                        true => sample.to_stale(),
                        false => FlowSample::NO_ROUTE,
                    };
                }
            }
        }
        self.progress = Progress::Sweeping(below - count);
        if below - count == ABSENT + 1 {
            self.progress = Progress::Resting;
            tiles.shrink();
        }
    }
}
