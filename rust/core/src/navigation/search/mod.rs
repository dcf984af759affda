//! Finds the cheapest path between two cells. The grid and the actors decide which algorithm runs.

mod astar;
mod estimate;
mod jump;
mod landmarks;
mod nearby;
mod nearest;
mod path;
mod scores;
mod smooth;
mod straighten;

use glam::IVec2;
use rustc_hash::FxHashMap;

use crate::grid::moves::{Cost, DIAGONAL, UNREACHED, step_cost};
use crate::navigation::occupancy::Penalties;
use crate::navigation::queue::Queue;
use crate::navigation::terrain::{Ground, Mover};
pub(crate) use astar::{BARRED, SearchPolicy};
use estimate::{Bound, Estimate};
use landmarks::{LandmarkBounds, LandmarkTables};
pub(crate) use nearby::{nearest_reachable, random_cell};
pub use path::{Path, PathOptions, PathStatus};
use scores::Scores;
pub(crate) use smooth::smooth;
pub(crate) use straighten::{SHORT_PATH, Straightening, last_turn, stretch_length};

/// Expanding a jump point takes about as long as filling in this many cells of a landmark table.
const JUMP_POINT_EFFORT: usize = 4;

/// Runs searches, and holds the memory that they reuse.
#[derive(Default)]
pub(crate) struct Searcher {
    scores: Scores,
    queue: Queue,
    jump_points: Vec<jump::JumpPoint>,
    /// For each cell that was last reached by a link, this holds the link's start and the path
    /// cost.
    link_arrivals: FxHashMap<usize, (usize, Cost)>,
    landmarks: FxHashMap<Mover, LandmarkTables>,
    /// All searches together have expanded this many cells.
    pub expanded: u64,
    /// This is true if actors may have changed the result of the last [`Self::find_path`].
    pub met_actor: bool,
}

impl Searcher {
    pub fn find_path(
        &mut self,
        ground: &Ground,
        penalties: &Penalties,
        from: IVec2,
        to: IVec2,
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
            false if options.allow_partial => {
                let nearest = nearest_reachable(ground, from, to).into_iter();
                nearest
                    .min_by_key(|cell| cell.distance_squared(from))
                    .unwrap_or(from)
            }
            false => return Path::failed(PathStatus::Unreachable),
        };
        let cells = self.search(ground, penalties, start, end, options);
        let status = match cells.last() {
            Some(last) if *last == to => PathStatus::Found,
            _ if options.allow_partial => PathStatus::Partial,
            _ => return Path::failed(PathStatus::LimitReached),
        };
        Path::along(cells, status, ground)
    }

    pub fn bytes(&self) -> usize {
        let jump_points = self.jump_points.capacity() * size_of::<jump::JumpPoint>();
        let landmarks = self.landmarks.values().map(LandmarkTables::bytes);
        self.scores.bytes() + self.queue.bytes() + jump_points + landmarks.sum::<usize>()
    }

    fn search(
        &mut self,
        ground: &Ground,
        penalties: &Penalties,
        start: usize,
        end: IVec2,
        options: &PathOptions,
    ) -> Vec<IVec2> {
        let last = ground.open(end).unwrap_or(start);
        if options.max_search_cells.is_some() {
            return self.search_with_limit(ground, penalties, start, last, options);
        }
        if ground.revision.is_none() {
            return self
                .search_to_end(ground, penalties, start, last, &LandmarkTables::default())
                .0;
        }
        let mut all = std::mem::take(&mut self.landmarks);
        let landmarks = all.entry(ground.mover).or_default();
        landmarks.catch_up(ground, ground.links.map_or(0, |links| links.version));
        let (cells, effort) = self.search_to_end(ground, penalties, start, last, landmarks);
        let cost = self.scores.cost(start).max(self.scores.cost(last));
        landmarks.learn(ground, start, effort.saturating_sub(cells.len()), cost);
        self.landmarks = all;
        cells
    }

    /// Returns the path, and the work done in expanded cells.
    fn search_to_end(
        &mut self,
        ground: &Ground,
        penalties: &Penalties,
        start: usize,
        last: usize,
        landmarks: &LandmarkTables,
    ) -> (Vec<IVec2>, usize) {
        let (expanded, guide) = (self.expanded, landmarks.bounds(last, start));
        if ground.is_regular() {
            // A landmark helps most when it lies just beyond the goal. Steps cost the same both
            // ways here, so the search runs in the direction with the better bound.
            let cells = match (guide, landmarks.bounds(start, last)) {
                (Some(back), Some(forth)) if back.at(last) > forth.at(start) => {
                    reversed(self.jump_between(ground, last, start, guide))
                }
                (_, forth) => self.jump_between(ground, start, last, forth),
            };
            // A shortest path with no actor on it is also a cheapest path.
            if !penalties.any_along(ground.grid, &cells) {
                return (
                    cells,
                    (self.expanded - expanded) as usize * JUMP_POINT_EFFORT,
                );
            }
        }
        let estimate = Estimate::to_cell(ground, start, true);
        let cells = match (estimate.octile(), guide) {
            (Some(octile), None) => self.astar_to_cell::<true>(
                ground,
                penalties,
                last,
                last,
                SearchTarget::new(start, octile),
            ),
            (Some(octile), Some(guide)) => self.astar_to_cell::<true>(
                ground,
                penalties,
                last,
                last,
                SearchTarget::new(start, (octile, guide)),
            ),
            (None, None) => self.astar_to_cell::<true>(
                ground,
                penalties,
                last,
                last,
                SearchTarget::new(start, estimate),
            ),
            (None, Some(guide)) => self.astar_to_cell::<true>(
                ground,
                penalties,
                last,
                last,
                SearchTarget::new(start, (estimate, guide)),
            ),
        };
        (reversed(cells), (self.expanded - expanded) as usize)
    }

    /// The ground must be [regular](Ground::is_regular).
    fn jump_between(
        &mut self,
        ground: &Ground,
        origin: usize,
        goal: usize,
        guide: Option<LandmarkBounds>,
    ) -> Vec<IVec2> {
        let octile = Estimate::to_cell(ground, goal, false).ignoring_shape();
        match guide {
            Some(guide) => self.jump(
                ground,
                origin,
                &mut SearchTarget::new(goal, (octile, guide)),
            ),
            None => self.jump(ground, origin, &mut SearchTarget::new(goal, octile)),
        }
    }

    /// Searches forward, because only a forward search leaves a partial path when it gives up. It
    /// uses no landmarks, so whether it gives up does not depend on earlier searches.
    fn search_with_limit(
        &mut self,
        ground: &Ground,
        penalties: &Penalties,
        start: usize,
        last: usize,
        options: &PathOptions,
    ) -> Vec<IVec2> {
        let (estimate, mut effort) = (
            Estimate::to_cell(ground, last, false),
            options.max_search_cells.unwrap_or(usize::MAX).max(1),
        );
        if ground.is_regular() {
            let mut target = SearchTarget {
                effort,
                ..SearchTarget::new(last, estimate.ignoring_shape())
            };
            let cells = self.jump(ground, start, &mut target);
            if target.effort == 0 || !penalties.any_along(ground.grid, &cells) {
                return cells;
            }
            effort = target.effort;
        }
        self.astar_to_cell::<false>(
            ground,
            penalties,
            start,
            last,
            SearchTarget {
                effort,
                ..SearchTarget::new(last, estimate)
            },
        )
    }

    /// Runs A* from `origin` to `target`. `last` is the cell where the finished path ends.
    fn astar_to_cell<const BACKWARD: bool>(
        &mut self,
        ground: &Ground,
        penalties: &Penalties,
        origin: usize,
        last: usize,
        target: SearchTarget<impl Bound>,
    ) -> Vec<IVec2> {
        let mut policy = ToCell::<_, BACKWARD> {
            target,
            penalties,
            last,
            met_actor: false,
        };
        self.astar(ground, origin, penalties.amount, &mut policy);
        self.met_actor = policy.met_actor;
        self.retrace(ground, origin, policy.target.nearest)
    }

    /// Takes the next entry that could lead to a path cheaper than `best`.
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

    fn reset(&mut self, ground: &Ground, max_penalty: Cost, band_width: Cost) {
        let cells = ground.neighbours.len();
        let costliest_link = ground.links.map_or(0, |links| links.costliest);
        let costliest_step =
            step_cost(ground.grid.cost_bounds().1, DIAGONAL).max(costliest_link) + max_penalty;
        self.link_arrivals.clear();
        self.scores.reset(cells, cells as Cost * costliest_step);
        self.queue.reset(band_width);
    }
}

fn reversed(mut cells: Vec<IVec2>) -> Vec<IVec2> {
    cells.reverse();
    cells
}

/// What a search does after expanding a cell.
pub(crate) enum VisitResult {
    Continue,
    /// The search continues only to look for a cheaper path.
    Arrived,
    GiveUp,
}

/// The goal of a search, and how near the search has come to it.
struct SearchTarget<B> {
    goal: usize,
    bound: B,
    /// The search may expand this many more cells.
    effort: usize,
    /// This is the expanded cell or jump point with the lowest estimate.
    nearest: usize,
    least_estimate: Cost,
}

impl<B> SearchTarget<B> {
    fn new(goal: usize, bound: B) -> Self {
        Self {
            goal,
            bound,
            effort: usize::MAX,
            nearest: 0,
            least_estimate: UNREACHED,
        }
    }

    #[inline(always)]
    fn visit(&mut self, id: usize, estimate: Cost) -> VisitResult {
        if estimate <= self.least_estimate {
            (self.nearest, self.least_estimate) = (id, estimate);
        }
        self.effort -= usize::from(self.least_estimate > 0);
        match (estimate, self.effort) {
            (0, _) => VisitResult::Arrived,
            (_, 0) => VisitResult::GiveUp,
            _ => VisitResult::Continue,
        }
    }
}

struct ToCell<'a, B, const BACKWARD: bool> {
    target: SearchTarget<B>,
    last: usize,
    penalties: &'a Penalties<'a>,
    met_actor: bool,
}

impl<B: Bound, const BACKWARD: bool> SearchPolicy for ToCell<'_, B, BACKWARD> {
    const BACKWARD: bool = BACKWARD;

    #[inline(always)]
    fn estimate(&mut self, index: usize, at: IVec2) -> Cost {
        self.target.bound.at(index, at)
    }

    /// An actor on the goal has no penalty. Every path would pay it, and it would widen the search.
    #[inline(always)]
    fn penalty(&mut self, index: usize, _at: IVec2) -> Cost {
        let penalty = self.penalties.at(index);
        if penalty == 0 || index == self.last {
            return 0;
        }
        self.met_actor = true;
        penalty
    }

    #[inline(always)]
    fn visit(&mut self, index: usize, _cost: Cost, estimate: Cost) -> VisitResult {
        match BACKWARD {
            // A backward search has no limit, so it need not count cells or track the nearest one.
            true if estimate > 0 => VisitResult::Continue,
            _ => self.target.visit(index, estimate),
        }
    }
}
