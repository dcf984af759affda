//! Indexes a grid's links by the cells at their ends. A step across a seam counts as a link too.

use std::hash::BuildHasher;

use glam::IVec2;
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

use super::Mover;
use crate::grid::moves::{Cost, DIAGONAL, STEPS, STRAIGHT, UNREACHED, step_cost, to_cost};
use crate::grid::{DiagonalMode, Grid};

/// Maps a cell to the other end and the cost of each of its links.
type Ends = FxHashMap<usize, SmallVec<[(usize, Cost); 1]>>;

pub(crate) struct LinkTable {
    /// This has one bit per cell, which saves most cells a hash look-up.
    is_end: Vec<u64>,
    exits: Ends,
    entries: Ends,
    /// This lists the start, the end and the cost of each link.
    pub all: Vec<(usize, usize, Cost)>,
    pub cheapest: Cost,
    pub costliest: Cost,
    pub version: u64,
}

impl LinkTable {
    /// Returns `None` if the grid has no links and there are no `seams`.
    pub fn of(grid: &Grid, seams: Vec<(usize, usize, Cost)>) -> Option<Self> {
        // Every link costs at least one unit, or a mover that follows a field could loop forever.
        let links = grid.links().filter_map(|(from, to, cost)| {
            Some((grid.index(from)?, grid.index(to)?, to_cost(cost).max(1)))
        });
        let all = Some(Vec::from_iter(links.chain(seams))).filter(|all| !all.is_empty())?;
        let (mut exits, mut entries) = (Ends::default(), Ends::default());
        let (mut is_end, mut cheapest, mut costliest) =
            (vec![0; grid.solids().len().div_ceil(64)], UNREACHED, 0);
        for &(from, to, cost) in &all {
            exits.entry(from).or_default().push((to, cost));
            entries.entry(to).or_default().push((from, cost));
            [from, to]
                .into_iter()
                .for_each(|end| is_end[end / 64] |= 1 << (end % 64));
            (cheapest, costliest) = (cheapest.min(cost), costliest.max(cost));
        }
        Some(Self {
            version: FxBuildHasher.hash_one(&all),
            is_end,
            exits,
            entries,
            all,
            cheapest,
            costliest,
        })
    }

    /// Returns the other ends of the links that leave `index`, or with `backward` that lead to it.
    #[inline(always)]
    pub fn at(&self, index: usize, backward: bool) -> &[(usize, Cost)] {
        if self.is_end[index / 64] >> (index % 64) & 1 == 0 {
            return &[];
        }
        let ends = if backward { &self.entries } else { &self.exits };
        ends.get(&index).map_or(&[], |ends| ends)
    }

    pub fn bytes(&self) -> usize {
        size_of_val(self.is_end.as_slice()) + 5 * size_of_val(self.all.as_slice())
    }
}

/// Returns the start, the end and the cost of each step that the seams of `grid` hide from a mover.
/// `view` has the mover's walls and costs, and the copies of floors are solid in it.
pub fn steps_across_seams(grid: &Grid, view: &Grid, mover: Mover) -> Vec<(usize, usize, Cost)> {
    let mut steps = Vec::new();
    let is_open = |cell| !view.is_solid(grid.owner_of(cell));
    let is_copy = |cell| grid.owner_of(cell) != cell;
    for from in grid
        .shared_cells()
        .filter(|&cell| !is_copy(cell) && is_open(cell))
    {
        for (way, step) in STEPS.into_iter().enumerate() {
            let (next, sides) = (
                from + step,
                [step * IVec2::X, step * IVec2::Y].map(|side| from + side),
            );
            let is_needed = match way < 4 {
                true => is_copy(next),
                false => {
                    (is_copy(next) || sides.into_iter().any(is_copy))
                        && mover.mode != DiagonalMode::Never
                        && mover.mode.allows(is_open(sides[0]), is_open(sides[1]))
                }
            };
            if let Some((start, end)) = grid.index(from).zip(grid.index(grid.owner_of(next)))
                && is_needed
                && is_open(next)
            {
                steps.push((
                    start,
                    end,
                    step_cost(view.cost_at(end), if way < 4 { STRAIGHT } else { DIAGONAL }),
                ));
            }
        }
    }
    steps
}
