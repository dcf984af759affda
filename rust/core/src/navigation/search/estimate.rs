//! Lower bounds on the cost between a cell and the goal of a search.

use glam::IVec2;
use smallvec::SmallVec;

use super::landmarks::LandmarkBounds;
use crate::grid::Lattice;
use crate::grid::moves::{Cost, UNREACHED, step_cost};
use crate::navigation::terrain::Ground;

/// More shortcuts than this are taken together, as one that begins anywhere among them.
const FEW_SHORTCUTS: usize = 8;

/// The lowest and the highest corner of some cells, in padded coordinates.
pub(super) type Corners = (IVec2, IVec2);

/// It never falls by more than a step costs, and is zero only among the goals.
pub(super) struct Estimate<'a> {
    pub goals: Corners,
    straight: Cost,
    /// What a step along the shorter axis adds, where both offsets have one sign and where not.
    sideways: [Cost; 2],
    /// Where the links begin that beat walking, and the least that is left from there.
    shortcuts: SmallVec<[(Corners, Cost); 1]>,
    pub landmarks: Option<LandmarkBounds<'a>>,
}

impl Estimate<'_> {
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
            landmarks: None,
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

    #[inline(always)]
    pub fn at(&self, index: usize, at: IVec2) -> Cost {
        let mut least = self.unhindered(at, self.goals);
        for &(entries, rest) in &self.shortcuts {
            least = least.min(self.unhindered(at, entries) + rest);
        }
        (self.landmarks.as_ref()).map_or(least, |landmarks| least.max(landmarks.at(index)))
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
        // After its exit, a way either walks to the goal or ends with some other shortcut.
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

pub(super) fn corners_of(cells: impl Iterator<Item = IVec2>) -> Option<Corners> {
    (cells.map(|cell| (cell, cell)))
        .reduce(|(low, high), (cell, _)| (low.min(cell), high.max(cell)))
}
