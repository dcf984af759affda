//! The cheapest path between two cells. The grid and the actors decide which algorithm runs.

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
use crate::navigation::occupancy::Tolls;
use crate::navigation::queue::Queue;
use crate::navigation::terrain::{Ground, Mover};
pub(crate) use astar::{BARRED, Quest};
use estimate::{Bound, Estimate};
use landmarks::{LandmarkBounds, LandmarkTables};
pub(crate) use nearby::{nearest_reachable, random_cell};
pub use path::{Path, PathOptions, PathStatus};
use scores::Scores;
pub(crate) use smooth::smooth;
pub(crate) use straighten::{SHORT_PATH, Straightening, last_turn, stretch_length};

/// A jump point takes about as long as this many cells of a landmark's table.
const JUMP_POINT_EFFORT: usize = 4;

/// The memory that searches reuse.
#[derive(Default)]
pub(crate) struct Searcher {
    scores: Scores,
    queue: Queue,
    jump_points: Vec<jump::JumpPoint>,
    /// For a cell that was last reached by a link: from where, and at what cost.
    link_arrivals: FxHashMap<usize, (usize, Cost)>,
    landmarks: FxHashMap<Mover, LandmarkTables>,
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
            false if options.allow_partial => {
                let nearest = nearest_reachable(ground, from, to).into_iter();
                nearest
                    .min_by_key(|cell| cell.distance_squared(from))
                    .unwrap_or(from)
            }
            false => return Path::failed(PathStatus::Unreachable),
        };
        let cells = self.search(ground, tolls, start, end, options);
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
        tolls: &Tolls,
        start: usize,
        end: IVec2,
        options: &PathOptions,
    ) -> Vec<IVec2> {
        let ends = [start, ground.open(end).unwrap_or(start)];
        if options.max_search_cells.is_some() {
            return self.search_with_limit(ground, tolls, ends, options);
        }
        if ground.revision.is_none() {
            return self
                .search_to_end(ground, tolls, ends, &LandmarkTables::default())
                .0;
        }
        let mut all = std::mem::take(&mut self.landmarks);
        let landmarks = all.entry(ground.mover).or_default();
        landmarks.catch_up(ground, ground.links.map_or(0, |links| links.version));
        let (cells, effort) = self.search_to_end(ground, tolls, ends, landmarks);
        let cost = self.scores.cost(ends[0]).max(self.scores.cost(ends[1]));
        landmarks.learn(ground, start, effort.saturating_sub(cells.len()), cost);
        self.landmarks = all;
        cells
    }

    /// Returns the path, and what it took in cells expanded.
    fn search_to_end(
        &mut self,
        ground: &Ground,
        tolls: &Tolls,
        [start, last]: [usize; 2],
        landmarks: &LandmarkTables,
    ) -> (Vec<IVec2>, usize) {
        let (expanded, guide) = (self.expanded, landmarks.bounds(last, start));
        if ground.is_regular() {
            // A landmark is of most use just beyond the goal, and here either end can be that.
            let cells = match (guide, landmarks.bounds(start, last)) {
                (Some(back), Some(forth)) if back.at(last) > forth.at(start) => {
                    reversed(self.jump_between(ground, [last, start], guide))
                }
                (_, forth) => self.jump_between(ground, [start, last], forth),
            };
            // A shortest path that meets nobody is also a cheapest one.
            if !tolls.charge_along(ground.grid, &cells) {
                return (
                    cells,
                    (self.expanded - expanded) as usize * JUMP_POINT_EFFORT,
                );
            }
        }
        let (estimate, ends) = (Estimate::to_cell(ground, start, true), [last, last]);
        let cells = match (estimate.octile(), guide) {
            (Some(octile), None) => self.plod::<true>(ground, tolls, ends, Aim::new(start, octile)),
            (Some(octile), Some(guide)) => {
                self.plod::<true>(ground, tolls, ends, Aim::new(start, (octile, guide)))
            }
            (None, None) => self.plod::<true>(ground, tolls, ends, Aim::new(start, estimate)),
            (None, Some(guide)) => {
                self.plod::<true>(ground, tolls, ends, Aim::new(start, (estimate, guide)))
            }
        };
        (reversed(cells), (self.expanded - expanded) as usize)
    }

    /// The ground is regular.
    fn jump_between(
        &mut self,
        ground: &Ground,
        [origin, goal]: [usize; 2],
        guide: Option<LandmarkBounds>,
    ) -> Vec<IVec2> {
        let octile = Estimate::to_cell(ground, goal, false).ignoring_shape();
        match guide {
            Some(guide) => self.jump(ground, origin, &mut Aim::new(goal, (octile, guide))),
            None => self.jump(ground, origin, &mut Aim::new(goal, octile)),
        }
    }

    /// Only a search from the start leaves a partial path when it is cut short. It uses no
    /// landmarks, so that whether it gives up does not depend on the searches before it.
    fn search_with_limit(
        &mut self,
        ground: &Ground,
        tolls: &Tolls,
        [start, last]: [usize; 2],
        options: &PathOptions,
    ) -> Vec<IVec2> {
        let (estimate, mut effort) = (
            Estimate::to_cell(ground, last, false),
            options.max_search_cells.unwrap_or(usize::MAX).max(1),
        );
        if ground.is_regular() {
            let mut aim = Aim {
                effort,
                ..Aim::new(last, estimate.ignoring_shape())
            };
            let cells = self.jump(ground, start, &mut aim);
            if aim.effort == 0 || !tolls.charge_along(ground.grid, &cells) {
                return cells;
            }
            effort = aim.effort;
        }
        self.plod::<false>(
            ground,
            tolls,
            [start, last],
            Aim {
                effort,
                ..Aim::new(last, estimate)
            },
        )
    }

    /// A* from `origin` to the goal of `aim`, for a path whose last cell is `last`.
    fn plod<const BACKWARD: bool>(
        &mut self,
        ground: &Ground,
        tolls: &Tolls,
        [origin, last]: [usize; 2],
        aim: Aim<impl Bound>,
    ) -> Vec<IVec2> {
        let mut quest = ToCell::<_, BACKWARD> {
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
        let dearest_link = ground.links.map_or(0, |links| links.dearest);
        let dearest_step =
            step_cost(ground.grid.cost_bounds().1, DIAGONAL).max(dearest_link) + max_toll;
        self.link_arrivals.clear();
        self.scores.reset(cells, cells as Cost * dearest_step);
        self.queue.reset(band_width);
    }
}

fn reversed(mut cells: Vec<IVec2>) -> Vec<IVec2> {
    cells.reverse();
    cells
}

/// What a search does after expanding a cell.
pub(crate) enum Verdict {
    GoOn,
    /// It looks on only for a cheaper way.
    Arrived,
    GiveUp,
}

/// The goal of a search, and how near the search has come to it.
struct Aim<B> {
    goal: usize,
    bound: B,
    /// How many more cells may be expanded.
    effort: usize,
    /// The expanded cell or jump point with the least estimate.
    nearest: usize,
    least_estimate: Cost,
}

impl<B> Aim<B> {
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

struct ToCell<'a, B, const BACKWARD: bool> {
    aim: Aim<B>,
    last: usize,
    tolls: &'a Tolls<'a>,
    met_actor: bool,
}

impl<B: Bound, const BACKWARD: bool> Quest for ToCell<'_, B, BACKWARD> {
    const BACKWARD: bool = BACKWARD;

    #[inline(always)]
    fn estimate(&mut self, index: usize, at: IVec2) -> Cost {
        self.aim.bound.at(index, at)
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
