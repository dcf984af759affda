//! The outline of a body as seen from above.

use glam::Vec2;
use serde::{Deserialize, Serialize};

use crate::crowd::error::{CrowdError, check_length, check_point};

/// A circle in the plane.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Circle {
    /// The centre, in world units.
    pub center: Vec2,
    /// The radius, in world units.
    pub radius: f32,
}

impl Circle {
    /// Returns a circle of `radius` around `center`.
    pub fn new(center: Vec2, radius: f32) -> Self {
        Self { center, radius }
    }

    /// Returns an error if the centre or the radius is out of range.
    pub fn check(self) -> Result<(), CrowdError> {
        check_point("center", self.center)?;
        check_length("radius", self.radius)
    }

    pub(crate) fn touches(self, other: Self) -> bool {
        let reach = self.radius + other.radius;
        self.center.distance_squared(other.center) <= reach * reach
    }

    /// Returns the distance along the unit vector `direction` at which a ray enters the circle. It
    /// is zero for a ray that starts inside.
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
