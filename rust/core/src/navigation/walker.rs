//! Walks a mover from cell centre to cell centre. Agents and navigators both use this.

use std::collections::VecDeque;

use glam::{IVec2, Vec2};

use super::motion::{Event, Motion, centre};
use super::terrain::{Ground, Step};
use crate::grid::{Grid, Lattice};

/// A link that spans at most this many cells is walked. A longer link is crossed instantly.
const LONGEST_WALKED_LINK: i32 = 2;
/// A jump that the game animates may stray this many cells from its link.
const JUMP_ROOM: i32 = 4;
/// A mover found more than this many cells from where it was left has been moved by the game.
const DRIFT: f32 = 0.02;
/// A mover that was moved to within this distance of a cell's centre was placed on that cell.
const PUT_ON_CELL: f32 = 0.3;

/// Holds the cells whose centres a mover still has to walk through.
#[derive(Clone, Debug)]
pub(super) struct Walker {
    lattice: Lattice,
    from: IVec2,
    /// Each cell comes with the kind of step that enters it.
    ahead: VecDeque<(IVec2, Step)>,
    /// `to` and `last` are the first and last cell of `ahead`, or `from` if it is empty. Most
    /// updates need only these two, and the copies save a cache miss.
    to: IVec2,
    last: IVec2,
    /// If the current step crosses a seam, this is the offset to the next sheet in rows.
    seam: i32,
    /// The current step is a link, and its event has been reported.
    is_on_link: bool,
    /// This is where the last update left the mover, if that was in the middle of a step.
    left_at: Option<Vec2>,
}

impl Walker {
    pub fn at(cell: IVec2, lattice: Lattice) -> Self {
        Self {
            lattice,
            from: cell,
            ahead: VecDeque::new(),
            to: cell,
            last: cell,
            seam: 0,
            is_on_link: false,
            left_at: None,
        }
    }

    /// Returns the cell where the walk ends.
    pub fn cell(&self) -> IVec2 {
        self.last
    }

    pub fn cells_ahead(&self) -> usize {
        self.ahead.len()
    }

    pub fn push(&mut self, cell: IVec2) {
        self.push_step(cell, Step::Walk);
    }

    pub fn push_step(&mut self, cell: IVec2, step: Step) {
        self.ahead.push_back((cell, step));
        self.last = cell;
        self.look_ahead();
    }

    fn look_ahead(&mut self) {
        (self.to, self.seam) = match self.ahead.front() {
            Some(&(cell, Step::Seam(rows))) => (cell, rows),
            next => (next.map_or(self.from, |&(cell, _)| cell), 0),
        };
    }

    /// Returns the start of the current step, in the sheet that it ends in.
    #[inline]
    fn start(&self) -> IVec2 {
        self.from + IVec2::Y * self.seam
    }

    /// Returns the offset that moves `position` to the sheet that the current step ends in.
    #[inline]
    fn shift_for(&self, position: Vec2) -> Vec2 {
        let is_behind = self.seam != 0
            && (position.y - self.from.y as f32).abs() < (position.y - self.to.y as f32).abs();
        Vec2::new(0.0, if is_behind { self.seam as f32 } else { 0.0 })
    }

    /// Returns whether `position` lies along the current step. If not, the game moved the mover.
    pub fn expects(&self, position: Vec2) -> bool {
        let (position, from) = (position + self.shift_for(position), self.start());
        let (under, room) = (
            self.lattice.cell_under(position),
            JUMP_ROOM * i32::from(self.is_on_link),
        );
        let (low, high) = (from.min(self.to), from.max(self.to));
        let is_undone = |left_at: Vec2| {
            let is_behind =
                under == self.to || (position - left_at).dot((self.to - from).as_vec2()) < 0.0;
            position.distance(left_at) > DRIFT
                && under != self.last
                && is_behind
                && position.distance(centre(under)) < PUT_ON_CELL
        };
        under == under.clamp(low - room, high + room) && !self.left_at.is_some_and(is_undone)
    }

    /// Returns the cell to go back to, if the mover has ended up in the wall at `under`.
    pub fn way_out(&self, grid: &Grid, under: IVec2) -> Option<IVec2> {
        let is_beside =
            |cell: &IVec2| !grid.is_solid(*cell) && self.lattice.ring(cell - under) == 1;
        [self.cell(), self.from]
            .into_iter()
            .find(|cell| grid.is_solid(under) && is_beside(cell))
    }

    /// Returns the cell to turn back to, if a new wall blocks the current step.
    pub fn retreat(&self, ground: &Ground, position: Vec2) -> Option<IVec2> {
        let (to, step) = *self.ahead.front()?;
        let is_past = || self.lattice.cell_under(position) == to;
        let barred = ground.grid.is_solid(to)
            || !(step != Step::Walk
                || ground.grid.lets_past([self.from, to], ground.mover.mode, 1)
                || is_past());
        (barred && !ground.grid.is_solid(self.from)).then_some(self.from)
    }

    /// Walks on, and returns whether the walk is finished. It pauses for one update at the start of
    /// a link, so that the game can take over.
    pub fn follow(&mut self, motion: &mut Motion, mut report: impl FnMut(Event)) -> bool {
        self.left_at = None;
        while let Some(&(cell, step)) = self.ahead.front() {
            let is_link = step == Step::Link;
            if self.seam != 0 {
                motion.shift(self.shift_for(motion.position));
            }
            if is_link && !std::mem::replace(&mut self.is_on_link, true) {
                report(Event::LinkReached(self.from, cell));
                return false;
            }
            let is_walked = motion.tolerance.is_none();
            if is_link
                && is_walked
                && !motion.is_spent()
                && self.lattice.ring(cell - self.from) > LONGEST_WALKED_LINK
            {
                motion.position = centre(cell);
            }
            let beyond =
                (motion.position - centre(cell)).dot((cell - self.start()).as_vec2()) > 0.0;
            let overshot = !is_walked && beyond && self.lattice.cell_under(motion.position) == cell;
            if !overshot && !motion.arrive(centre(cell)) {
                self.left_at = (is_walked && !is_link).then_some(motion.position);
                return false;
            }
            (self.from, self.is_on_link) = (cell, false);
            self.ahead.pop_front();
            self.look_ahead();
            report(Event::WaypointReached(cell));
        }
        true
    }
}
