//! Finds the cheapest steps from one cell of a field.

use glam::IVec2;

use crate::grid::moves::{Cost, Direction, Directions, STEPS, each};
use crate::navigation::rounding::{alternate, step_toward};
use crate::navigation::terrain::Ground;

/// With more goals than this, finding the nearest one on every step is too slow.
const FEW_GOALS: usize = 32;

#[derive(Clone, Copy)]
pub(crate) struct Descent {
    /// This is one of the cheapest steps. It may be a link.
    pub first: IVec2,
    /// These are all the cheapest steps to neighbouring cells.
    ways: Directions,
}

impl Descent {
    /// Finds the cheapest steps. Only cells of lower `value` count, so a walk can never loop.
    #[inline(always)]
    pub(super) fn of(
        ground: &Ground,
        index: usize,
        value: impl Fn(usize) -> Cost,
        penalty: impl Fn(usize) -> Cost,
    ) -> Option<Self> {
        let here = value(index);
        let plain = each(ground.moves(index))
            .map(|way| (way, ground.step(index, way)))
            .filter(|(_, next)| value(*next) < here)
            .map(|(way, next)| {
                (
                    way,
                    value(next) + ground.entry_cost(next, way) + penalty(next),
                )
            });
        let linked = (ground.linked(index, false))
            .filter(|(exit, _)| value(*exit) < here)
            .map(|(exit, cost)| {
                let first = ground.grid.padded_at(exit) - ground.grid.padded_at(index);
                (value(exit) + cost + penalty(exit), Self { first, ways: 0 })
            });
        let all = Self::cheapest(plain).into_iter().chain(linked);
        Some(all.min_by_key(|(price, _)| *price)?.1)
    }

    /// Returns the lowest of the given prices, and all the directions that have that price.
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

    /// Chooses the step from `cell` that stays closest to a straight line to the nearest goal.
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
