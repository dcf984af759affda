//! The cheapest steps from one cell of a field.

use glam::IVec2;

use crate::grid::moves::{Cost, Direction, Directions, STEPS, each};
use crate::navigation::rounding::{alternate, step_toward};
use crate::navigation::terrain::Ground;

/// Among more goals than this, the nearest is not worth looking for on every step.
const FEW_GOALS: usize = 32;

#[derive(Clone, Copy)]
pub(crate) struct Descent {
    /// One of the cheapest steps, which may be a link.
    pub first: IVec2,
    /// All the cheapest steps to neighbours.
    ways: Directions,
}

impl Descent {
    /// The cheapest steps to cells of lower `value`, so that following them always ends.
    #[inline(always)]
    pub(super) fn of(
        ground: &Ground,
        index: usize,
        value: impl Fn(usize) -> Cost,
        toll: impl Fn(usize) -> Cost,
    ) -> Option<Self> {
        let here = value(index);
        let plain = each(ground.moves(index))
            .map(|way| (way, ground.step(index, way)))
            .filter(|(_, next)| value(*next) < here)
            .map(|(way, next)| (way, value(next) + ground.entry_cost(next, way) + toll(next)));
        let linked = (ground.linked(index, false))
            .filter(|(exit, _)| value(*exit) < here)
            .map(|(exit, cost)| {
                let first = ground.grid.padded_at(exit) - ground.grid.padded_at(index);
                (value(exit) + cost + toll(exit), Self { first, ways: 0 })
            });
        let all = Self::cheapest(plain).into_iter().chain(linked);
        Some(all.min_by_key(|(price, _)| *price)?.1)
    }

    /// The least of the prices of some steps to neighbours, and the steps that have it.
    #[inline(always)]
    pub(super) fn cheapest<P: Ord>(
        prices: impl Iterator<Item = (Direction, P)>,
    ) -> Option<(P, Self)> {
        let single = prices.map(|(way, price)| (price, 1 << way));
        let (price, ways) = single.reduce(|best, next| match next.0.cmp(&best.0) {
            std::cmp::Ordering::Less => next,
            std::cmp::Ordering::Equal => (best.0, best.1 | next.1),
            std::cmp::Ordering::Greater => best,
        })?;
        let first = STEPS[each(ways).next()?];
        Some((price, Self { first, ways }))
    }

    pub fn has_choice(&self) -> bool {
        self.ways.count_ones() > 1
    }

    pub fn allows(&self, step: IVec2) -> bool {
        step == self.first || self.steps().any(|other| other == step)
    }

    /// The step from `cell` that keeps nearest to a line toward the nearest of `goals`.
    pub(super) fn toward(&self, ground: &Ground, cell: IVec2, goals: &[IVec2]) -> IVec2 {
        let Some(other) = self.steps().find(|step| step.perp_dot(self.first) != 0) else {
            return self.first;
        };
        let lattice = ground.grid.lattice();
        let open = goals.iter().filter(|goal| ground.open(**goal).is_some());
        let offset = match goals.len() <= FEW_GOALS {
            true => open
                .map(|goal| goal - cell)
                .min_by_key(|&gap| lattice.ring(gap)),
            false => None,
        };
        let steps = [self.first, other];
        (offset.and_then(|offset| step_toward(offset, steps)))
            .unwrap_or_else(|| alternate(cell, steps))
    }

    fn steps(&self) -> impl Iterator<Item = IVec2> {
        each(self.ways).map(|way| STEPS[way])
    }
}
