//! Rectangles in the plane.

use fearless_simd::prelude::*;
use glam::Vec2;

use super::agents::Agents;
use super::lanes::{Vectors, load};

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

    /// The distances along a ray of `length` between which it is inside. The first is the larger
    /// if it misses.
    pub fn clip(self, from: Vec2, direction: Vec2, length: f32) -> (f32, f32) {
        let (mut enters, mut leaves) = (0.0_f32, length);
        for axis in 0..2 {
            let [a, b] =
                [self.min, self.max].map(|side| (side[axis] - from[axis]) / direction[axis]);
            // A ray that runs along a side gives NaN, which `min` and `max` pass over.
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

    #[inline(always)]
    pub fn of<S: Simd>(simd: S, agents: &Agents) -> Self {
        let mut min = Vectors::splat(simd, Self::EMPTY.min);
        let mut max = Vectors::splat(simd, Self::EMPTY.max);
        for (block, radii) in agents.radii.0.iter().enumerate() {
            let position = agents.positions.block(simd, block);
            let occupied = load(simd, radii).simd_gt(0.0);
            let (low, high) = (position.or(occupied, min), position.or(occupied, max));
            (min.x, min.y) = (min.x.min(low.x), min.y.min(low.y));
            (max.x, max.y) = (max.x.max(high.x), max.y.max(high.y));
        }
        Self {
            min: Vec2::new(min.x.reduce_min(), min.y.reduce_min()),
            max: Vec2::new(max.x.reduce_max(), max.y.reduce_max()),
        }
    }
}
