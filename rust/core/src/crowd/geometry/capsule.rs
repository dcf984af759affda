//! An agent's body in 3D. A 3D point has its position in the plane as x and y, and its height as z.

use glam::Vec3;

use super::circle::Circle;
use super::raised::Raised;

/// The default height of a body, in radii. It gives the proportions of a person.
pub const DEFAULT_HEIGHT: f32 = 3.6;
/// The height of the eyes, as a fraction of the body's height.
pub const EYE_LEVEL: f32 = 0.9;
/// The axis is cut into this many segments, whose ends are tested against a cone.
const CONE_SAMPLES: usize = 16;

/// An upright capsule.
#[derive(Clone, Copy)]
pub struct Capsule {
    pub outline: Circle,
    pub bottom: f32,
    /// The height is at least two radii.
    pub height: f32,
}

impl Capsule {
    /// Returns the heights of the two ends of the axis. The axis starts on the ground, so that the
    /// body has its full width at the feet and a horizontal ray hits it there.
    pub fn axis(self) -> (f32, f32) {
        (self.bottom, self.bottom + self.height - self.outline.radius)
    }

    pub fn eye_height(self) -> f32 {
        self.bottom + self.height * EYE_LEVEL
    }

    #[inline]
    pub fn nearest_on_axis(self, point: Vec3) -> Vec3 {
        let (low, high) = self.axis();
        self.outline.center.extend(point.z.max(low).min(high))
    }

    #[inline]
    pub fn distance_from_axis(self, point: Vec3) -> f32 {
        point.distance(self.nearest_on_axis(point))
    }

    /// If `sphere` has no height, it is tested as a circle in the plane.
    pub fn touches(self, sphere: Raised<Circle>) -> bool {
        let height = sphere.height.unwrap_or(self.bottom);
        let center = sphere.flat.center.extend(height);
        self.distance_from_axis(center) <= self.outline.radius + sphere.flat.radius
    }

    /// Returns the vertical gap between the axis and the heights from `low` to `high`.
    pub fn vertical_gap_to(self, low: f32, high: f32) -> f32 {
        (low - self.axis().1).max(self.bottom - high).max(0.0)
    }

    /// Returns the vertical gap between the centres of the two bodies' nearest round ends.
    pub fn vertical_gap_between(self, other: Self) -> f32 {
        let above = |upper: Self, lower: Self| upper.bottom + upper.outline.radius - lower.axis().1;
        above(self, other).max(above(other, self)).max(0.0)
    }

    /// Returns whether any sampled point on the axis passes `test`.
    pub fn has_on_axis(self, test: impl Fn(Vec3) -> bool) -> bool {
        let (low, high) = self.axis();
        (0..=CONE_SAMPLES)
            .map(|step| low + (high - low) * step as f32 / CONE_SAMPLES as f32)
            .any(|height| test(self.outline.center.extend(height)))
    }

    /// Returns the distance along the unit vector `direction` at which a ray enters the capsule. It
    /// is zero for a ray that starts inside.
    #[inline]
    pub fn entry_distance(self, from: Vec3, direction: Vec3) -> Option<f32> {
        let Circle { center, radius } = self.outline;
        if self.distance_from_axis(from) <= radius {
            return Some(0.0);
        }
        let (low, high) = self.axis();
        let (heading, horizontal) = direction.truncate().normalize_and_length();
        let cylinder = (self.outline.entry_distance(from.truncate(), heading))
            .map(|across| across / horizontal)
            .filter(|along| (low..=high).contains(&(from.z + direction.z * along)));
        let cap = |height: f32| {
            let offset = center.extend(height) - from;
            let along = offset.dot(direction);
            let aside_squared = offset.cross(direction).length_squared();
            (along > 0.0 && aside_squared <= radius * radius)
                .then(|| (along - (radius * radius - aside_squared).sqrt()).max(0.0))
        };
        // The caps lie within the endless cylinder, so a ray that meets its side cannot meet them earlier.
        cylinder.or_else(|| cap(low).into_iter().chain(cap(high)).reduce(f32::min))
    }
}
