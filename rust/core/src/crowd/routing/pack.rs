//! Measures a *pack*, which is the agents of one group that have come to a halt around their goal.
//!
//! The sums are integers, so they do not depend on the order or on the number of threads.

use std::iter::Sum;

use glam::Vec2;

/// An agent in a pack covers this many times the square of its radius.
const PACKED_AREA: f32 = 3.9;
/// Areas and lengths are multiplied by these factors before they are cut to integers.
const AREA_SCALE: f32 = (1 << 24) as f32;
const LENGTH_SCALE: f32 = (1 << 16) as f32;

#[derive(Clone, Copy, Default)]
pub struct Pack {
    area: i128,
    /// This is the sum of the positions, each weighted by the agent's area.
    moment: [i128; 2],
    /// This is the largest radius in the whole group, including agents outside the pack.
    pub largest_radius: f32,
}

impl Pack {
    #[inline(always)]
    pub fn add(&mut self, position: Vec2, radius: f32) {
        let area = i128::from((radius * radius * (PACKED_AREA * AREA_SCALE)) as i64);
        self.area += area;
        for (moment, along) in self.moment.iter_mut().zip(position.to_array()) {
            *moment += area * i128::from((along * LENGTH_SCALE) as i64);
        }
    }

    pub fn area(&self) -> f32 {
        self.area as f32 / AREA_SCALE
    }

    pub fn center(&self) -> Vec2 {
        Vec2::from(self.moment.map(|moment| (moment / self.area.max(1)) as f32)) / LENGTH_SCALE
    }
}

impl Sum for Pack {
    fn sum<I: Iterator<Item = Self>>(parts: I) -> Self {
        parts.fold(Self::default(), |all, part| Self {
            area: all.area + part.area,
            moment: [0, 1].map(|axis| all.moment[axis] + part.moment[axis]),
            largest_radius: all.largest_radius.max(part.largest_radius),
        })
    }
}
