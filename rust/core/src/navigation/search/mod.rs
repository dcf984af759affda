//! The cheapest path between two cells. The grid and the actors decide which algorithm runs.

mod astar;
mod jump;
mod nearby;
mod path;
mod scores;
mod smooth;

use glam::IVec2;

use crate::grid::DiagonalMode;
use crate::grid::moves::{Cost, UNREACHED, step_cost};
use crate::navigation::occupancy::Tolls;
use crate::navigation::queue::Queue;
use crate::navigation::terrain::Ground;
pub(crate) use astar::Quest;
pub(crate) use nearby::random_cell;
pub use path::{Path, PathOptions, PathStatus};
use scores::Scores;
pub(crate) use smooth::smooth;

/// The memory that searches reuse.
#[derive(Default)]
pub(crate) struct Searcher {
    scores: Scores,
    queue: Queue,
    jump_points: Vec<jump::JumpPoint>,
    /// How many cells all searches have expanded.
    pub expanded: u64,
    /// Whether actors may have changed the result of the last [`Self::find_path`].
    pub met_actor: bool,
}

impl Searcher {
    pub fn find_path(
        &mut self,
        ground: &Ground,
        tolls: &Tolls,
        [from, to]: [IVec2; 2],
        options: &PathOptions,
    ) -> Path {
        self.met_actor = false;
        let region = ground.grid.region();
        if !region.contains(from) || !(region.contains(to) || options.allow_partial) {
            return Path::failed(PathStatus::Outside);
        }
        let Some(start) = ground.open(from) else {
            return Path::failed(PathStatus::StartBlocked);
        };
        let end = match ground.connects(from, to) {
            true => to,
            false if options.allow_partial => nearby::nearest_reachable(ground, from, to),
            false => return Path::failed(PathStatus::Unreachable),
        };
        let cells = self.search(ground, tolls, start, end, options);
        let status = match cells.last() {
            Some(last) if *last == to => PathStatus::Found,
            _ if options.allow_partial => PathStatus::Partial,
            _ => return Path::failed(PathStatus::LimitReached),
        };
        Path::along(cells, status, ground.grid)
    }

    pub fn bytes(&self) -> usize {
        let jump_points = self.jump_points.capacity() * size_of::<jump::JumpPoint>();
        self.scores.bytes() + self.queue.bytes() + jump_points
    }

    fn search(
        &mut self,
        ground: &Ground,
        tolls: &Tolls,
        start: usize,
        end: IVec2,
        options: &PathOptions,
    ) -> Vec<IVec2> {
        let last = ground.open(end).unwrap_or(start);
        let mut aim = Aim::new(ground, end, options);
        if ground.grid.is_uniform() {
            // A shortest path that meets nobody is also a cheapest one.
            let cells = self.jump(ground, start, &mut aim);
            if aim.effort == 0 || !tolls.charge_along(ground.grid, &cells) {
                return cells;
            }
            aim.least_estimate = UNREACHED;
        }
        if options.max_search_cells.is_some() {
            // Only a search from the start leaves a partial path when it is cut short.
            return self.plod::<false>(ground, tolls, [start, last], aim);
        }
        let aim = Aim::new(ground, ground.grid.cell_at(start), options);
        let mut cells = self.plod::<true>(ground, tolls, [last, last], aim);
        cells.reverse();
        cells
    }

    /// A* from `origin` to the goal of `aim`, for a path whose last cell is `last`.
    fn plod<const BACKWARD: bool>(
        &mut self,
        ground: &Ground,
        tolls: &Tolls,
        [origin, last]: [usize; 2],
        aim: Aim,
    ) -> Vec<IVec2> {
        let mut quest = ToCell::<BACKWARD> {
            aim,
            tolls,
            last,
            met_actor: false,
        };
        self.astar(ground, origin, tolls.amount, &mut quest);
        self.met_actor = quest.met_actor;
        self.retrace(ground, origin, quest.aim.nearest)
    }

    /// The next entry that could lead to a path cheaper than `best`.
    #[inline(always)]
    fn next_below(&mut self, best: Cost) -> Option<(Cost, u32)> {
        loop {
            match self.queue.pop() {
                Some((key, item)) if key < best => return Some((key, item)),
                Some(_) => {}
                None if best == UNREACHED && self.queue.next_band() => {}
                None => return None,
            }
        }
    }

    fn reset(&mut self, ground: &Ground, max_toll: Cost, band_width: Cost) {
        let cells = ground.neighbours.len();
        let dearest_step = step_cost(ground.grid.cost_bounds().1, 4) + max_toll;
        self.scores.reset(cells, cells as Cost * dearest_step);
        self.queue.reset(band_width);
    }
}

/// What a search does after expanding a cell.
pub(crate) enum Verdict {
    GoOn,
    /// It looks on only for a cheaper way.
    Arrived,
    GiveUp,
}

/// The goal of a search, and how near the search has come to it.
struct Aim {
    /// In padded coordinates.
    goal: IVec2,
    /// The least that a straight step costs, and what a diagonal one adds to that.
    straight: Cost,
    sideways: Cost,
    /// How many more cells may be expanded.
    effort: usize,
    /// The expanded cell or jump point with the least estimate.
    nearest: usize,
    least_estimate: Cost,
}

impl Aim {
    fn new(ground: &Ground, goal: IVec2, options: &PathOptions) -> Self {
        let cheapest = ground.grid.cost_bounds().0;
        let straight = step_cost(cheapest, 0);
        Self {
            goal: ground.grid.padded(goal),
            straight,
            sideways: match ground.mode {
                DiagonalMode::Never => straight,
                _ => step_cost(cheapest, 4) - straight,
            },
            effort: options.max_search_cells.unwrap_or(usize::MAX).max(1),
            nearest: 0,
            least_estimate: UNREACHED,
        }
    }

    #[inline(always)]
    fn estimate(&self, at: IVec2) -> Cost {
        let (x, y) = (at.x.abs_diff(self.goal.x), at.y.abs_diff(self.goal.y));
        Cost::from(x.max(y)) * self.straight + Cost::from(x.min(y)) * self.sideways
    }

    #[inline(always)]
    fn visit(&mut self, id: usize, estimate: Cost) -> Verdict {
        if estimate <= self.least_estimate {
            (self.nearest, self.least_estimate) = (id, estimate);
        }
        self.effort -= usize::from(self.least_estimate > 0);
        match (estimate, self.effort) {
            (0, _) => Verdict::Arrived,
            (_, 0) => Verdict::GiveUp,
            _ => Verdict::GoOn,
        }
    }
}

struct ToCell<'a, const BACKWARD: bool> {
    aim: Aim,
    last: usize,
    tolls: &'a Tolls<'a>,
    met_actor: bool,
}

impl<const BACKWARD: bool> Quest for ToCell<'_, BACKWARD> {
    const BACKWARD: bool = BACKWARD;

    #[inline(always)]
    fn estimate(&mut self, _index: usize, at: IVec2) -> Cost {
        self.aim.estimate(at)
    }

    /// Every path pays the same for an actor on the goal, and charging it would only widen the search.
    #[inline(always)]
    fn toll(&mut self, index: usize, _at: IVec2) -> Cost {
        let toll = self.tolls.at(index);
        if toll == 0 || index == self.last {
            return 0;
        }
        self.met_actor = true;
        toll
    }

    #[inline(always)]
    fn visit(&mut self, index: usize, _cost: Cost, estimate: Cost) -> Verdict {
        match BACKWARD {
            // It has no cap, so it need not count, nor remember how near it came.
            true if estimate > 0 => Verdict::GoOn,
            _ => self.aim.visit(index, estimate),
        }
    }
}
