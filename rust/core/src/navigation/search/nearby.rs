//! Queries about the cells around a cell.

use std::ops::RangeInclusive;

use glam::IVec2;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;

use super::{SearchPolicy, Searcher, VisitResult};
use crate::grid::moves::Cost;
use crate::grid::{Lattice, Region, block};
use crate::navigation::terrain::{Ground, Reach};

/// [`random_cell`] tries this many random cells before it lists every candidate.
const RANDOM_TRIES: usize = 64;

impl Searcher {
    /// Returns the cells that cost at most `budget` to reach from an open cell, cheapest first.
    pub fn within(&mut self, ground: &Ground, start: usize, budget: Cost) -> Vec<IVec2> {
        struct Within(Cost, Vec<(Cost, usize)>);

        impl SearchPolicy for Within {
            fn estimate(&mut self, _index: usize, _at: IVec2) -> Cost {
                0
            }

            fn visit(&mut self, index: usize, cost: Cost, _estimate: Cost) -> VisitResult {
                if cost > self.0 {
                    return VisitResult::Arrived;
                }
                self.1.push((cost, index));
                VisitResult::Continue
            }
        }

        let mut policy = Within(budget, Vec::new());
        self.astar(ground, start, 0, &mut policy);
        policy.1.sort_unstable();
        let cells = policy
            .1
            .into_iter()
            .map(|(_, index)| ground.grid.cell_at(index));
        cells.collect()
    }
}

/// Returns the cells that are nearest to `to` in a straight line, among those that can be reached
/// from the open cell `from`.
/// Distances are measured as seen from above.
pub(crate) fn nearest_reachable(ground: &Ground, from: IVec2, to: IVec2) -> Vec<IVec2> {
    let (sheets, reach) = (ground.grid.sheets(), ground.reach(from));
    let [from, to] = [from, to].map(|cell| sheets.on_map(cell));
    let mut nearest = (
        ground
            .grid
            .lattice()
            .length_squared(from.as_dvec2() - to.as_dvec2()),
        Vec::new(),
    );
    for sheet in 0..sheets.count() {
        let region = ground.grid.sheet_region(sheet);
        if !region.is_empty() {
            find_nearer(
                &reach,
                region,
                ground.grid.lattice(),
                to + sheets.shift(sheet),
                &mut nearest,
            );
        }
    }
    nearest.1
}

/// `nearest` holds the least squared distance so far, and the cells at that distance.
fn find_nearer(
    reach: &Reach,
    region: Region,
    lattice: Lattice,
    to: IVec2,
    nearest: &mut (f64, Vec<IVec2>),
) {
    let (first, last) = (region.origin(), region.origin() + region.size() - 1);
    let squared = |cell: IVec2| lattice.length_squared(cell.as_dvec2() - to.as_dvec2());
    let centre = to.clamp(first, last);
    let beyond = centre.as_dvec2().distance_squared(to.as_dvec2());
    // Along their short diagonal, hexagons are nearer than their coordinates suggest.
    let shrinkage = if lattice == Lattice::Square { 1.0 } else { 0.5 };
    let (least, best) = nearest;
    for radius in 0..region.size().max_element() {
        if (beyond + f64::from(radius * radius)) * shrinkage > *least {
            break;
        }
        let (low, high) = (centre - radius, centre + radius);
        let sides = [
            (low, high.with_y(low.y)),
            (low, high.with_x(low.x)),
            (low.with_y(high.y), high),
            (low.with_x(high.x), high),
        ];
        for (low, high) in sides.map(|(low, high)| (low.max(first), high.min(last))) {
            for cell in block(low, high - low + 1) {
                if squared(cell) <= *least && reach.has(cell) {
                    if std::mem::replace(least, squared(cell)) > *least {
                        best.clear();
                    }
                    best.push(cell);
                }
            }
        }
    }
}

/// Picks a `free` cell of the same sheet that can be reached from `from`, at a straight-line
/// distance in `distance`.
pub(crate) fn random_cell(
    ground: &Ground,
    from: IVec2,
    distance: RangeInclusive<f32>,
    seed: u64,
    free: impl Fn(IVec2) -> bool,
) -> Option<IVec2> {
    let (reach, region, lattice) = (
        ground.reach(from),
        ground
            .grid
            .sheet_region(ground.grid.sheets().sheet_of(from.y)),
        ground.grid.lattice(),
    );
    reach.origin()?;
    let widening = if lattice == Lattice::Square { 1.0 } else { 1.2 };
    let radius = ((distance.end() * widening) as i32).clamp(0, region.size().max_element());
    let low = (from - radius).max(region.origin());
    let extent = (from + radius + 1).min(region.origin() + region.size()) - low;
    let fits = |cell: &IVec2| {
        distance.contains(&lattice.length((cell - from).as_vec2()))
            && reach.has(*cell)
            && free(*cell)
    };
    let mut random = Pcg32::seed_from_u64(seed);
    let pick = |_| low + extent.map(|side| random.random_range(0..side));
    (0..RANDOM_TRIES).map(pick).find(fits).or_else(|| {
        let count = block(low, extent).filter(fits).count();
        let chosen = random.random_range(0..count.max(1));
        block(low, extent).filter(fits).nth(chosen)
    })
}
