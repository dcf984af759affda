//! Round bodies.

use glam::Vec2;
use serde::{Deserialize, Serialize};

use crate::crowd::error::{CrowdError, check_length, check_point};

/// A round body in the plane.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Circle {
    /// In world units.
    pub center: Vec2,
    /// In world units.
    pub radius: f32,
}

impl Circle {
    /// A circle of `radius` round `center`.
    pub fn new(center: Vec2, radius: f32) -> Self {
        Self { center, radius }
    }

    /// Whether both values are in their range.
    pub fn check(self) -> Result<(), CrowdError> {
        check_point("center", self.center)?;
        check_length("radius", self.radius)
    }

    pub(crate) fn touches(self, other: Self) -> bool {
        let reach = self.radius + other.radius;
        self.center.distance_squared(other.center) <= reach * reach
    }

    /// How far along a ray it is entered; zero for a ray that starts inside.
    #[inline]
    pub(crate) fn entry_distance(self, from: Vec2, direction: Vec2) -> Option<f32> {
        let offset = self.center - from;
        if offset.length_squared() <= self.radius * self.radius {
            return Some(0.0);
        }
        let (along, aside) = (offset.dot(direction), offset.perp_dot(direction));
        let half_chord_squared = self.radius * self.radius - aside * aside;
        (along > 0.0 && half_chord_squared >= 0.0)
            .then(|| (along - half_chord_squared.sqrt()).max(0.0))
    }
}
