//! The input and the result of one update of a mover.

use glam::{IVec2, Vec2};

use crate::grid::Lattice;

/// One update walks at most this many cells, so that a huge speed or frame time cannot hang it.
const MAX_STRIDE: f32 = 4096.0;
/// A move shorter than this, in cells, is a rounding error and does not change the heading.
const NOISE: f32 = 0.001;

/// Something that happened to a mover.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Event {
    /// An agent has chosen another path.
    PathChanged,
    /// An agent has left the first cell and taken the second.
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

/// Describes one update of one mover. Before the update it holds the mover's position and how far
/// it may go. Afterwards it holds the new position and heading.
#[derive(Clone, Copy, Debug)]
pub struct Motion {
    pub(super) position: Vec2,
    pub(super) seconds: f32,
    /// The mover may walk this many more cells.
    pub(super) distance: f32,
    /// This is set for a mover that moves itself. Within this distance it has reached a waypoint.
    pub(super) tolerance: Option<f32>,
    pub(super) lattice: Lattice,
    destination: Option<Vec2>,
    heading: Vec2,
}

impl Motion {
    /// Creates an update that walks the mover at `speed` cells per second.
    pub fn walked(position: Vec2, speed: f32, seconds: f32) -> Self {
        Self {
            position,
            seconds,
            distance: (speed * seconds).clamp(0.0, MAX_STRIDE),
            tolerance: None,
            lattice: Lattice::Square,
            destination: None,
            heading: Vec2::ZERO,
        }
    }

    /// Creates an update for a mover that moves itself and only asks where to head. It has reached
    /// a waypoint when it is past it or within `tolerance`, which must be under half a cell.
    pub fn advised(position: Vec2, tolerance: f32, seconds: f32) -> Self {
        Self {
            tolerance: Some(tolerance),
            ..Self::walked(position, 0.0, seconds)
        }
    }

    /// Returns the mover's current position.
    pub fn position(&self) -> Vec2 {
        self.position
    }

    /// Returns where the mover is heading, or its own position if it has nowhere to go.
    pub fn next_position(&self) -> Vec2 {
        self.destination.unwrap_or(self.position)
    }

    /// Returns the direction to face, which is not normalised. Zero means no change.
    pub fn heading(&self) -> Vec2 {
        self.heading
    }

    pub(super) fn is_spent(&self) -> bool {
        self.tolerance.is_none() && self.distance <= 0.0
    }

    pub(super) fn shift(&mut self, by: Vec2) {
        self.position += by;
        self.destination = self.destination.map(|destination| destination + by);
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
                self.destination = Some(point);
                return false;
            }
        }
        true
    }

    /// Calls `approach` with the mover's own tolerance as the margin.
    pub(super) fn arrive(&mut self, point: Vec2) -> bool {
        self.approach(point, self.tolerance.unwrap_or(0.0))
    }
}

pub(super) fn centre(cell: IVec2) -> Vec2 {
    cell.as_vec2() + 0.5
}
