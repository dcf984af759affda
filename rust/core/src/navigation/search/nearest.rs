//! Finds the cheapest path to any of several cells, without a distance field.

use glam::IVec2;

use super::estimate::{Bound, Estimate, corners_of};
use super::{SearchPolicy, Searcher, VisitResult};
use crate::grid::moves::Cost;
use crate::navigation::terrain::Ground;

struct ToAny<'a, T> {
    ground: &'a Ground<'a>,
    goals: &'a [IVec2],
    estimate: Estimate,
    penalty: T,
    limit: Cost,
    end: Option<usize>,
}

impl Searcher {
    /// Returns the path from `start` to the nearest of `goals`, if it costs at most `limit`.
    /// `goals` must be sorted by row. `penalty` is ignored on goals, and must return `BARRED` or at
    /// most `max_penalty`.
    pub fn path_to_any(
        &mut self,
        ground: &Ground,
        start: usize,
        goals: &[IVec2],
        limit: Cost,
        max_penalty: Cost,
        penalty: &mut dyn FnMut(usize) -> Cost,
    ) -> Option<Vec<IVec2>> {
        let corners = corners_of(
            goals
                .iter()
                .copied()
                .filter(|&goal| ground.open(goal).is_some()),
        )?;
        let mut policy = ToAny {
            ground,
            goals,
            estimate: Estimate::new(ground, corners, false),
            penalty,
            limit,
            end: None,
        };
        self.astar(ground, start, max_penalty, &mut policy);
        Some(self.retrace(ground, start, policy.end?))
    }
}

impl<T> ToAny<'_, T> {
    fn is_goal(&self, index: usize) -> bool {
        let cell = self.ground.grid.cell_at(index);
        self.goals
            .binary_search_by_key(&(cell.y, cell.x), |goal| (goal.y, goal.x))
            .is_ok()
    }
}

impl<T: FnMut(usize) -> Cost> SearchPolicy for ToAny<'_, T> {
    #[inline(always)]
    fn estimate(&mut self, index: usize, at: IVec2) -> Cost {
        self.estimate.at(index, at)
    }

    fn penalty(&mut self, index: usize, _at: IVec2) -> Cost {
        match (self.penalty)(index) {
            penalty if penalty > 0 && !self.is_goal(index) => penalty,
            _ => 0,
        }
    }

    fn visit(&mut self, index: usize, cost: Cost, estimate: Cost) -> VisitResult {
        if cost + estimate > self.limit {
            return VisitResult::Arrived;
        }
        if estimate > 0 || !self.is_goal(index) {
            return VisitResult::Continue;
        }
        self.end = Some(index);
        VisitResult::Arrived
    }
}
