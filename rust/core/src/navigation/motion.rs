//! Walking from centre to centre, which both kinds of mover do alike.

use std::collections::VecDeque;

use glam::{IVec2, Vec2};
use smallvec::SmallVec;

use crate::grid::Grid;
use crate::navigation::terrain::Ground;

/// The farthest that one update walks, in cells, so that no speed or frame time hangs it.
const MAX_STRIDE: f32 = 4096.0;
/// Shorter moves are rounding errors, and say nothing about the heading.
const NOISE: f32 = 0.001;
/// Far outside any grid, and far from overflowing.
const MAX_COORDINATE: f32 = (1 << 24) as f32;

/// Where a mover wants to be.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Goal<'a> {
    /// Whichever of these targets is nearest by path. With none, the mover is idle.
    Targets(&'a [Vec2]),
    /// Whichever of these cells is nearest by path.
    Cells(&'a [IVec2]),
    /// One position.
    Point(Vec2),
}

impl Goal<'_> {
    /// The cells that it lies in, sorted and each once.
    pub fn cells(&self) -> Vec<IVec2> {
        self.distinct_cells().into_vec()
    }

    pub(super) fn distinct_cells(&self) -> GoalCells {
        normalised(self.points().map(cell_under))
    }

    pub(super) fn points(&self) -> impl Iterator<Item = Vec2> {
        let (points, cells) = match self {
            Self::Targets(targets) => (*targets, [].as_slice()),
            Self::Cells(cells) => ([].as_slice(), *cells),
            Self::Point(point) => (std::slice::from_ref(point), [].as_slice()),
        };
        (points.iter().copied()).chain(cells.iter().copied().map(centre))
    }
}

/// Something that happened to a mover.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Event {
    /// An agent has chosen another path.
    PathChanged,
    /// An agent has given up the first cell for the second.
    Moved(IVec2, IVec2),
    /// An agent has walked up to the centre of this cell.
    WaypointReached(IVec2),
    /// An agent has attacked the target with this index.
    Attacked(usize),
    /// The mover has come within reach of its goal.
    TargetReached,
    /// An agent is at the end of its path, which may be a partial one.
    NavigationFinished,
}

/// One update of one mover: where it is and how far it may go, and afterwards what came of it.
#[derive(Clone, Copy, Debug)]
pub struct Motion {
    pub(super) position: Vec2,
    pub(super) seconds: f32,
    /// How much farther the mover may walk.
    pub(super) distance: f32,
    /// For a mover that is only advised: how near to a waypoint counts as there.
    pub(super) tolerance: Option<f32>,
    aim: Option<Vec2>,
    heading: Vec2,
}

impl Motion {
    /// The mover is walked at `speed` cells a second.
    pub fn walked(position: Vec2, speed: f32, seconds: f32) -> Self {
        Self {
            position,
            seconds,
            distance: (speed * seconds).clamp(0.0, MAX_STRIDE),
            tolerance: None,
            aim: None,
            heading: Vec2::ZERO,
        }
    }

    /// The mover moves by other means and only wants to know where to head. It has reached a
    /// waypoint when it is within `tolerance`, which is below half a cell, or past it.
    pub fn advised(position: Vec2, tolerance: f32, seconds: f32) -> Self {
        Self {
            tolerance: Some(tolerance),
            ..Self::walked(position, 0.0, seconds)
        }
    }

    /// Where the mover is now.
    pub fn position(&self) -> Vec2 {
        self.position
    }

    /// Where it is heading; its position when it has nowhere to go.
    pub fn next_position(&self) -> Vec2 {
        self.aim.unwrap_or(self.position)
    }

    /// Which way it should face, at any length; zero for no change.
    pub fn heading(&self) -> Vec2 {
        self.heading
    }

    pub(super) fn is_spent(&self) -> bool {
        self.tolerance.is_none() && self.distance <= 0.0
    }

    pub(super) fn shift(&mut self, by: Vec2) {
        self.position += by;
        self.aim = self.aim.map(|aim| aim + by);
    }

    pub(super) fn face(&mut self, point: Vec2) {
        if point.distance(self.position) > NOISE {
            self.heading = point - self.position;
        }
    }

    /// Goes toward `point`, and returns whether the mover has come within `margin` of it.
    pub(super) fn approach(&mut self, point: Vec2, margin: f32) -> bool {
        let gap = point.distance(self.position);
        let remaining = gap - margin;
        if remaining > 0.0 {
            self.face(point);
            let walked = remaining.min(self.distance);
            self.distance -= walked;
            self.position = point.lerp(self.position, (gap - walked) / gap);
            if walked < remaining {
                self.aim = Some(point);
                return false;
            }
        }
        true
    }

    /// Like `approach`, with the margin that the mover needs.
    pub(super) fn arrive(&mut self, point: Vec2) -> bool {
        self.approach(point, self.tolerance.unwrap_or(0.0))
    }
}

/// The cells whose centres a mover has yet to walk through.
#[derive(Clone, Debug)]
pub(super) struct Walker {
    from: IVec2,
    ahead: VecDeque<IVec2>,
    /// The first and last of `ahead`, or else `from`. Most updates need only these, and would
    /// miss the cache for them.
    to: IVec2,
    last: IVec2,
}

impl Walker {
    pub fn at(cell: IVec2) -> Self {
        Self {
            from: cell,
            ahead: VecDeque::new(),
            to: cell,
            last: cell,
        }
    }

    /// The cell where the walk ends.
    pub fn cell(&self) -> IVec2 {
        self.last
    }

    pub fn cells_ahead(&self) -> usize {
        self.ahead.len()
    }

    pub fn push(&mut self, cell: IVec2) {
        if self.ahead.is_empty() {
            self.to = cell;
        }
        self.ahead.push_back(cell);
        self.last = cell;
    }

    /// Whether `position` lies along the present step. If not, something else moved the mover.
    pub fn expects(&self, position: Vec2) -> bool {
        let under = cell_under(position);
        under == under.clamp(self.from.min(self.to), self.from.max(self.to))
    }

    /// The cell to return to, if the mover has been pushed or has overshot into the wall at `under`.
    pub fn way_out(&self, grid: &Grid, under: IVec2) -> Option<IVec2> {
        let is_beside = |cell: &IVec2| !grid.is_solid(*cell) && cell.chebyshev_distance(under) == 1;
        let cells = [self.cell(), self.from];
        cells
            .into_iter()
            .find(|cell| grid.is_solid(under) && is_beside(cell))
    }

    /// The cell to turn back to, if a new wall bars the present step.
    pub fn retreat(&self, ground: &Ground, position: Vec2) -> Option<IVec2> {
        let to = *self.ahead.front()?;
        let is_past = || cell_under(position) == to;
        let barred = ground.grid.is_solid(to)
            || !(ground.grid.lets_past(self.from, to, ground.mode) || is_past());
        (barred && !ground.grid.is_solid(self.from)).then_some(self.from)
    }

    /// Walks on, and returns whether no cell is left ahead.
    pub fn follow(&mut self, motion: &mut Motion, mut reached: impl FnMut(IVec2)) -> bool {
        while let Some(&cell) = self.ahead.front() {
            let beyond = (motion.position - centre(cell)).dot((cell - self.from).as_vec2()) > 0.0;
            let overshot =
                motion.tolerance.is_some() && beyond && cell_under(motion.position) == cell;
            if !overshot && !motion.arrive(centre(cell)) {
                return false;
            }
            self.from = cell;
            self.ahead.pop_front();
            self.to = self.ahead.front().copied().unwrap_or(cell);
            reached(cell);
        }
        true
    }
}

pub(super) fn cell_under(position: Vec2) -> IVec2 {
    let limit = Vec2::splat(MAX_COORDINATE);
    let position = position.clamp(-limit, limit);
    // On the oldest x86-64, which the library is built for, `floor` is a call for each axis.
    let truncated = position.as_ivec2();
    truncated - IVec2::from(truncated.as_vec2().cmpgt(position))
}

pub(super) fn centre(cell: IVec2) -> Vec2 {
    cell.as_vec2() + 0.5
}

/// Goal cells, sorted and each once, so that equal sets of goals share a field.
pub(super) type GoalCells = SmallVec<[IVec2; 2]>;

pub(super) fn normalised(cells: impl IntoIterator<Item = IVec2>) -> GoalCells {
    let mut cells = GoalCells::from_iter(cells);
    if cells.len() > 1 {
        cells.sort_unstable_by_key(|cell| (cell.y, cell.x));
        cells.dedup();
    }
    cells
}
