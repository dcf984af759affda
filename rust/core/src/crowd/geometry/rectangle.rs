//! A turned rectangle with round corners, which is the outline of a solid area.

use fearless_simd::prelude::*;
use glam::Vec2;

use super::circle::Circle;
use super::lanes::{Floats, Vectors};

#[derive(Clone, Copy, PartialEq)]
pub struct Rectangle {
    pub center: Vec2,
    /// The direction of its own x axis, which has a length of 1.
    pub axis: Vec2,
    /// Half the size of the part inside the rounding.
    pub half_size: Vec2,
    pub rounding: f32,
}

impl Rectangle {
    pub fn enclosing_circle(self) -> Circle {
        Circle::new(self.center, self.half_size.length() + self.rounding)
    }

    /// Returns the direction in which `point` is outside, or gets out soonest, and its distance from
    /// the outline. That is negative inside.
    pub fn way_out(self, point: Vec2) -> (Vec2, f32) {
        let offset = point - self.center;
        let local = Vec2::new(offset.dot(self.axis), offset.dot(self.axis.perp()));
        let beyond = local.abs() - self.half_size;
        let (direction, distance) = match beyond.max_element() {
            deepest if deepest > 0.0 => beyond.max(Vec2::ZERO).normalize_and_length(),
            deepest => (
                if beyond.x >= beyond.y {
                    Vec2::X
                } else {
                    Vec2::Y
                },
                deepest,
            ),
        };
        (
            self.axis.rotate(direction * local.signum()),
            distance - self.rounding,
        )
    }

    /// Returns a circle for each body that touches it as the rectangle does.
    #[inline(always)]
    pub fn touching_circles<S: Simd>(
        self,
        positions: Vectors<S>,
        radii: Floats<S>,
    ) -> (Vectors<S>, Floats<S>) {
        let (mut centers, mut sizes) = (positions, radii);
        for lane in 0..super::lanes::LANES {
            let (direction, distance) = self.way_out(positions.lane(lane));
            let center = positions.lane(lane) - direction * (distance.max(0.0) + radii[lane]);
            (centers.x[lane], centers.y[lane]) = center.into();
            sizes[lane] = radii[lane] - distance.min(0.0);
        }
        (centers, sizes)
    }
}
