//! Axis-aligned rectangles in the plane.

use glam::Vec2;

#[derive(Clone, Copy, Debug, Default)]
pub struct Bounds {
    pub min: Vec2,
    pub max: Vec2,
}

impl Bounds {
    pub const EMPTY: Self = Self {
        min: Vec2::INFINITY,
        max: Vec2::NEG_INFINITY,
    };

    pub fn at(point: Vec2) -> Self {
        Self {
            min: point,
            max: point,
        }
    }

    pub fn between(a: Vec2, b: Vec2) -> Self {
        Self::at(a).union(Self::at(b))
    }

    pub fn grown(self, margin: f32) -> Self {
        Self {
            min: self.min - margin,
            max: self.max + margin,
        }
    }

    pub fn union(self, other: Self) -> Self {
        Self {
            min: self.min.min(other.min),
            max: self.max.max(other.max),
        }
    }

    pub fn intersection(self, other: Self) -> Self {
        Self {
            min: self.min.max(other.min),
            max: self.max.min(other.max),
        }
    }

    /// Returns the distances at which a ray of `length` enters and leaves the rectangle. The first
    /// is larger than the second if the ray misses.
    pub fn clip(self, from: Vec2, direction: Vec2, length: f32) -> (f32, f32) {
        let (mut enters, mut leaves) = (0.0_f32, length);
        for axis in 0..2 {
            let [a, b] =
                [self.min, self.max].map(|side| (side[axis] - from[axis]) / direction[axis]);
            // A ray that runs along a side gives NaN, which `min` and `max` ignore.
            enters = enters.max(a.min(b));
            leaves = leaves.min(a.max(b));
        }
        (enters, leaves)
    }

    pub fn is_empty(self) -> bool {
        self.min.cmpgt(self.max).any()
    }

    pub fn contains(self, point: Vec2) -> bool {
        point.cmpge(self.min).all() && point.cmple(self.max).all()
    }

    /// Returns the largest absolute coordinate in the rectangle.
    pub fn magnitude(self) -> f32 {
        self.min.abs().max(self.max.abs()).max_element()
    }
}
