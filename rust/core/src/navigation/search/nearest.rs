//! The cheapest path to any of several cells, where no field is worth having.

use glam::IVec2;

use super::estimate::{Bound, Estimate, corners_of};
use super::{Quest, Searcher, Verdict};
use crate::grid::moves::Cost;
use crate::navigation::terrain::Ground;

struct ToAny<'a, T> {
    ground: &'a Ground<'a>,
    goals: &'a [IVec2],
    estimate: Estimate,
    toll: T,
    limit: Cost,
    end: Option<usize>,
}

impl Searcher {
    /// The cells from `start` to the nearest of `goals`, which are sorted by rows, if that costs at
    /// most `limit`. `toll` is asked about cells that are no goals, and stays within `max_toll`
    /// unless it bars one.
    pub fn path_to_any(
        &mut self,
        ground: &Ground,
        start: usize,
        goals: &[IVec2],
        limit: Cost,
        (max_toll, toll): (Cost, &mut dyn FnMut(usize) -> Cost),
    ) -> Option<Vec<IVec2>> {
        let corners = corners_of(
            goals
                .iter()
                .copied()
                .filter(|&goal| ground.open(goal).is_some()),
        )?;
        let mut quest = ToAny {
            ground,
            goals,
            estimate: Estimate::new(ground, corners, false),
            toll,
            limit,
            end: None,
        };
        self.astar(ground, start, max_toll, &mut quest);
        Some(self.retrace(ground, start, quest.end?))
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

impl<T: FnMut(usize) -> Cost> Quest for ToAny<'_, T> {
    #[inline(always)]
    fn estimate(&mut self, index: usize, at: IVec2) -> Cost {
        self.estimate.at(index, at)
    }

    fn toll(&mut self, index: usize, _at: IVec2) -> Cost {
        match (self.toll)(index) {
            toll if toll > 0 && !self.is_goal(index) => toll,
            _ => 0,
        }
    }

    fn visit(&mut self, index: usize, cost: Cost, estimate: Cost) -> Verdict {
        if cost + estimate > self.limit {
            return Verdict::Arrived;
        }
        if estimate > 0 || !self.is_goal(index) {
            return Verdict::GoOn;
        }
        self.end = Some(index);
        Verdict::Arrived
    }
}
