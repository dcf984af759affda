//! Lower bounds on the cost between a cell and the goal of a search.

use glam::IVec2;
use smallvec::SmallVec;

use super::landmarks::LandmarkBounds;
use crate::grid::Lattice;
use crate::grid::moves::{Cost, UNREACHED, step_cost};
use crate::navigation::terrain::Ground;

/// With more shortcuts than this, they are merged into one that starts anywhere in their bounds.
const FEW_SHORTCUTS: usize = 8;

/// The lowest and the highest corner of a bounding box, in padded coordinates.
pub(super) type Corners = (IVec2, IVec2);

/// A lower bound on the remaining cost from a cell, which is given as an index and as padded
/// coordinates. It never falls by more than the cost of a step, and is zero only within the bounds
/// of the goals. Searches are compiled for each implementation, so a plain grid pays nothing for
/// the others.
pub(super) trait Bound {
    fn at(&self, index: usize, at: IVec2) -> Cost;
}

/// The distance to one cell of a square grid, ignoring walls.
#[derive(Clone, Copy)]
pub(super) struct Octile {
    goal: IVec2,
    straight: Cost,
    sideways: Cost,
}

impl Bound for Octile {
    #[inline(always)]
    fn at(&self, _index: usize, at: IVec2) -> Cost {
        let (x, y) = (at.x.abs_diff(self.goal.x), at.y.abs_diff(self.goal.y));
        Cost::from(x.max(y)) * self.straight + Cost::from(x.min(y)) * self.sideways
    }
}

impl<B: Bound> Bound for (B, LandmarkBounds<'_>) {
    #[inline(always)]
    fn at(&self, index: usize, at: IVec2) -> Cost {
        self.0.at(index, at).max(self.1.at(index))
    }
}

/// The distance to a box of goals, ignoring walls. It supports hexagons and links.
pub(super) struct Estimate {
    goals: Corners,
    straight: Cost,
    /// This is the cost that a step along the shorter axis adds. The first value is for offsets
    /// with equal signs, and the second for opposite signs.
    sideways: [Cost; 2],
    /// A shortcut is a link that is cheaper than walking. Each entry holds where one starts, and a
    /// lower bound on the cost from there.
    shortcuts: SmallVec<[(Corners, Cost); 1]>,
}

impl Estimate {
    pub fn to_cell(ground: &Ground, goal: usize, backward: bool) -> Self {
        let goal = ground.grid.cell_at(goal);
        Self::new(ground, (goal, goal), backward)
    }

    /// A `backward` search takes links from their exit to their entry.
    pub fn new(ground: &Ground, goals: Corners, backward: bool) -> Self {
        let [straight, diagonal] = ground
            .lengths
            .map(|length| step_cost(ground.grid.cost_bounds().0, length));
        let mut estimate = Self {
            goals: (ground.grid.padded(goals.0), ground.grid.padded(goals.1)),
            straight,
            sideways: match ground.grid.lattice() {
                Lattice::Hexagonal => [straight, 0],
                _ if ground.has_four_ways() => [straight; 2],
                _ => [diagonal - straight; 2],
            },
            shortcuts: SmallVec::new(),
        };
        if let Some(links) = ground.links {
            let ends = |&(from, to, cost): &(usize, usize, Cost)| {
                let [from, to] = if backward { [to, from] } else { [from, to] }
                    .map(|end| ground.grid.padded_at(end));
                (from, to, cost)
            };
            estimate.add_shortcuts(links.all.iter().map(ends));
        }
        estimate
    }

    /// Returns an equal but faster estimate, if there is one goal, no shortcut and no hexagons.
    pub fn octile(&self) -> Option<Octile> {
        let is_simple = self.goals.0 == self.goals.1
            && self.sideways[0] == self.sideways[1]
            && self.shortcuts.is_empty();
        is_simple.then(|| self.ignoring_shape())
    }

    /// Returns the estimate that assumes one goal, square cells and no links.
    pub fn ignoring_shape(&self) -> Octile {
        Octile {
            goal: self.goals.0,
            straight: self.straight,
            sideways: self.sideways[0],
        }
    }

    #[inline(always)]
    fn unhindered(&self, at: IVec2, (low, high): Corners) -> Cost {
        let gap = at - at.max(low).min(high);
        let (x, y) = (gap.x.unsigned_abs(), gap.y.unsigned_abs());
        Cost::from(x.max(y)) * self.straight
            + Cost::from(x.min(y)) * self.sideways[usize::from(gap.x ^ gap.y < 0)]
    }

    fn add_shortcuts(&mut self, links: impl Iterator<Item = (IVec2, IVec2, Cost)>) {
        let shortcuts = links.filter(|&(from, to, cost)| cost < self.unhindered(from, (to, to)));
        let shortcuts = Vec::from_iter(
            shortcuts.map(|(from, to, cost)| (from, cost, self.unhindered(to, self.goals))),
        );
        // After a shortcut, a path either walks to the goal or uses further shortcuts.
        let by_any = shortcuts
            .iter()
            .map(|(_, cost, walk)| cost + walk)
            .min()
            .unwrap_or(UNREACHED);
        let bounds = shortcuts
            .iter()
            .map(|&(from, cost, walk)| ((from, from), cost + walk.min(by_any)));
        self.shortcuts = match shortcuts.len() <= FEW_SHORTCUTS {
            true => bounds.collect(),
            false => corners_of(shortcuts.iter().map(|&(from, ..)| from))
                .map(|all| (all, by_any))
                .into_iter()
                .collect(),
        };
    }
}

impl Bound for Estimate {
    #[inline(always)]
    fn at(&self, _index: usize, at: IVec2) -> Cost {
        let by_links = self
            .shortcuts
            .iter()
            .map(|&(entries, rest)| self.unhindered(at, entries) + rest);
        by_links.fold(self.unhindered(at, self.goals), Cost::min)
    }
}

pub(super) fn corners_of(cells: impl Iterator<Item = IVec2>) -> Option<Corners> {
    (cells.map(|cell| (cell, cell)))
        .reduce(|(low, high), (cell, _)| (low.min(cell), high.max(cell)))
}
