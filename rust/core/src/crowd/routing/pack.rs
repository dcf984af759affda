//! The size and the middle of the agents of one company who are held near their goal.
//!
//! The sums are of whole numbers, so they do not depend on the order or on how threads share them.

use std::iter::Sum;

use glam::Vec2;

/// The ground that an agent takes in a pack, in squares of its radius.
const PACKED_AREA: f32 = 3.9;
/// The whole numbers in a unit of area, and in one of length.
const AREA_STEPS: f32 = (1 << 24) as f32;
const LENGTH_STEPS: f32 = (1 << 16) as f32;

#[derive(Clone, Copy, Default)]
pub struct Pack {
    area: i128,
    /// The sum of the positions, each times its area.
    moment: [i128; 2],
    /// In the whole company.
    pub largest_radius: f32,
}

impl Pack {
    #[inline(always)]
    pub fn add(&mut self, position: Vec2, radius: f32) {
        let area = i128::from((radius * radius * (PACKED_AREA * AREA_STEPS)) as i64);
        self.area += area;
        for (moment, along) in self.moment.iter_mut().zip(position.to_array()) {
            *moment += area * i128::from((along * LENGTH_STEPS) as i64);
        }
    }

    pub fn area(&self) -> f32 {
        self.area as f32 / AREA_STEPS
    }

    pub fn middle(&self) -> Vec2 {
        Vec2::from(self.moment.map(|moment| (moment / self.area.max(1)) as f32)) / LENGTH_STEPS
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
