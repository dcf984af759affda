//! The shape of an area.

use glam::{Vec2, Vec3};
use serde::{Deserialize, Serialize};

use super::capsule::Capsule;
use super::rectangle::Rectangle;
use crate::crowd::error::{CrowdError, MAX_DISTANCE};

/// The search along an agent's axis narrows this many times.
const NARROWINGS: usize = 20;

/// A box whose surface is grown by a radius. With no size it is a sphere, and with one a capsule. A
/// point has its position in the plane as x and y, and its height as z.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Shape {
    /// The centre.
    pub center: Vec3,
    /// Three perpendicular directions, each with a length of 1.
    pub axes: [Vec3; 3],
    /// Half the size of the box along each axis.
    pub half_size: Vec3,
    /// The radius by which the box is grown.
    pub radius: f32,
}

impl Shape {
    /// Returns an error if a value is out of range.
    pub fn check(&self) -> Result<(), CrowdError> {
        self.is_within(MAX_DISTANCE)
            .then_some(())
            .ok_or(CrowdError::Shape)
    }

    pub(crate) fn is_within(&self, limit: f32) -> bool {
        let [x, y, z] = self.axes;
        let errors = [
            x.dot(y),
            y.dot(z),
            z.dot(x),
            x.length() - 1.0,
            y.length() - 1.0,
            z.length() - 1.0,
        ];
        errors.iter().all(|error| error.abs() < 0.01)
            && self.center.abs().cmple(Vec3::splat(limit)).all()
            && (self.half_size.extend(self.radius).to_array().iter())
                .all(|size| (0.0..=limit).contains(size))
    }

    /// Returns how far the shape reaches from its centre along the unit vector `direction`.
    pub(crate) fn reach(&self, direction: Vec3) -> f32 {
        Vec3::from(self.axes.map(|axis| axis.dot(direction).abs())).dot(self.half_size)
            + self.radius
    }

    /// Returns the outline as seen from above. It encloses the shape if that is tilted.
    pub(crate) fn outline(&self) -> Rectangle {
        let sides = [0, 1, 2].map(|index| self.axes[index].truncate() * self.half_size[index]);
        let longest = sides
            .into_iter()
            .max_by(|a, b| a.length_squared().total_cmp(&b.length_squared()));
        let axis = longest.unwrap_or_default().normalize_or(Vec2::X);
        let half_size =
            [axis, axis.perp()].map(|side| (self.reach(side.extend(0.0)) - self.radius).max(0.0));
        Rectangle {
            center: self.center.truncate(),
            axis,
            half_size: half_size.into(),
            rounding: self.radius,
        }
    }

    /// Returns the vector from the nearest point of the box to `point`.
    #[inline]
    fn offset_to(&self, point: Vec3) -> Vec3 {
        let local = Vec3::from(self.axes.map(|axis| axis.dot(point - self.center)));
        let beyond = local - local.clamp(-self.half_size, self.half_size);
        self.axes[0] * beyond.x + self.axes[1] * beyond.y + self.axes[2] * beyond.z
    }

    /// Returns the shortest vector from the box to the axis of `body`.
    #[inline]
    pub(crate) fn offset_to_axis(&self, body: Capsule) -> Vec3 {
        let is_tilted = |index: usize| {
            self.half_size[index] > 0.0 && (1e-4..0.999_999).contains(&self.axes[index].z.abs())
        };
        if !(0..3).any(is_tilted) {
            return self.offset_to(body.nearest_on_axis(self.center));
        }
        // The distance is convex along the axis, so its slope tells on which side the least is.
        let (at, reach) = (
            |height: f32| self.offset_to(body.outline.center.extend(height)),
            self.reach(Vec3::Z),
        );
        let [mut low, mut high] =
            [-reach, reach].map(|rise| body.nearest_on_axis(self.center + Vec3::Z * rise).z);
        for _ in 0..NARROWINGS {
            let middle = low.midpoint(high);
            *(if at(middle).z > 0.0 {
                &mut high
            } else {
                &mut low
            }) = middle;
        }
        at(low)
    }
}
