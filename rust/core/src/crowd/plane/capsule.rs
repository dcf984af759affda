//! An agent's body in space. A point in space is its x and y in the plane, and then its height.

use glam::Vec3;

use super::circle::Circle;

/// The share of its height from which a body looks.
const EYE_LEVEL: f32 = 0.9;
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
    /// The heights between which its axis runs.
    fn axis(self) -> (f32, f32) {
        let (low, radius) = (self.bottom + self.outline.radius, self.outline.radius);
        (low, (self.bottom + self.height - radius).max(low))
    }

    pub fn eye(self) -> Vec3 {
        self.outline
            .center
            .extend(self.bottom + self.height * EYE_LEVEL)
    }

    pub fn distance_from_axis(self, point: Vec3) -> f32 {
        let (low, high) = self.axis();
        point.distance(self.outline.center.extend(point.z.clamp(low, high)))
    }

    /// How far `height` is out of the reach of its trunk. A node's origin is often at its feet, so
    /// the ground that it stands on counts as level with it.
    pub fn rise_to(self, height: f32) -> f32 {
        (height - self.axis().1).max(self.bottom - height).max(0.0)
    }

    /// The distance between the two axes in height alone.
    pub fn rise_between(self, other: Self) -> f32 {
        let (own, others) = (self.axis(), other.axis());
        (own.0 - others.1).max(others.0 - own.1).max(0.0)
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
