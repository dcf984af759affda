//! An agent's body in space. A point in space is its x and y in the plane, and then its height.

use glam::Vec3;

use super::circle::Circle;
use super::raised::Raised;

/// The height of a body that has no given one, in radii. It is that of a person.
pub const USUAL_HEIGHT: f32 = 3.6;
/// The share of its height from which a body looks.
pub const EYE_LEVEL: f32 = 0.9;
/// The points along its axis that are tried against a cone.
const CONE_SAMPLES: usize = 16;

/// It stands upright.
#[derive(Clone, Copy)]
pub struct Capsule {
    pub outline: Circle,
    pub bottom: f32,
    /// At least two radii.
    pub height: f32,
}

impl Capsule {
    /// The heights between which its axis runs. It starts on the ground, so that the body has its
    /// full width at the feet and a level ray there hits it.
    fn axis(self) -> (f32, f32) {
        (self.bottom, self.bottom + self.height - self.outline.radius)
    }

    pub fn eye_height(self) -> f32 {
        self.bottom + self.height * EYE_LEVEL
    }

    pub fn distance_from_axis(self, point: Vec3) -> f32 {
        let (low, high) = self.axis();
        point.distance(self.outline.center.extend(point.z.clamp(low, high)))
    }

    /// With no height, `sphere` is a circle in the plane.
    pub fn touches(self, sphere: Raised<Circle>) -> bool {
        let center = sphere
            .flat
            .center
            .extend(sphere.height.unwrap_or(self.bottom));
        self.distance_from_axis(center) <= self.outline.radius + sphere.flat.radius
    }

    /// How far the heights from `low` to `high` are above or below its axis.
    pub fn rise_to(self, low: f32, high: f32) -> f32 {
        (low - self.axis().1).max(self.bottom - high).max(0.0)
    }

    /// What the gap between the two bodies has of height, measured between their round ends.
    pub fn rise_between(self, other: Self) -> f32 {
        let above = |upper: Self, lower: Self| upper.bottom + upper.outline.radius - lower.axis().1;
        above(self, other).max(above(other, self)).max(0.0)
    }

    /// Whether a point on its axis passes `test`.
    pub fn has_on_axis(self, test: impl Fn(Vec3) -> bool) -> bool {
        let (low, high) = self.axis();
        let heights =
            (0..=CONE_SAMPLES).map(|step| low + (high - low) * step as f32 / CONE_SAMPLES as f32);
        heights
            .into_iter()
            .any(|height| test(self.outline.center.extend(height)))
    }

    /// How far along the unit vector `direction` it is entered; zero from inside.
    pub fn entry_distance(self, from: Vec3, direction: Vec3) -> Option<f32> {
        let Circle { center, radius } = self.outline;
        if self.distance_from_axis(from) <= radius {
            return Some(0.0);
        }
        let (low, high) = self.axis();
        let (heading, share) = direction.truncate().normalize_and_length();
        let trunk = (self.outline.entry_distance(from.truncate(), heading))
            .map(|across| across / share)
            .filter(|along| (low..=high).contains(&(from.z + direction.z * along)));
        let cap = |height: f32| {
            let offset = center.extend(height) - from;
            let (along, aside) = (
                offset.dot(direction),
                offset.cross(direction).length_squared(),
            );
            (along > 0.0 && aside <= radius * radius)
                .then(|| (along - (radius * radius - aside).sqrt()).max(0.0))
        };
        [trunk, cap(low), cap(high)]
            .into_iter()
            .flatten()
            .reduce(f32::min)
    }
}
