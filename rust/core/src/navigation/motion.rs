//! One update of a mover, and what came of it.

use glam::{IVec2, Vec2};

use crate::grid::Lattice;

/// The farthest that one update walks, in cells, so that no speed or frame time hangs it.
const MAX_STRIDE: f32 = 4096.0;
/// Shorter moves are rounding errors, and say nothing about the heading.
const NOISE: f32 = 0.001;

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
    /// The mover stands at the first cell, and is about to take the link to the second.
    LinkReached(IVec2, IVec2),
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
    pub(super) lattice: Lattice,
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
            lattice: Lattice::Square,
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
        let gap = self.lattice.length(point - self.position);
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

pub(super) fn centre(cell: IVec2) -> Vec2 {
    cell.as_vec2() + 0.5
}
