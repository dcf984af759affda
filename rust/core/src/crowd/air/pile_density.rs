//! Measures how tightly each level of a pile is packed at any point.

use glam::{IVec2, Vec2};
use rustc_hash::FxHashMap;

use crate::crowd::bodies::level;

/// A packed level has this density.
const PACKED: f32 = 64.0;
/// An agent in a pack covers this many times the square of its radius.
const PACKED_AREA: f32 = 3.6;
const LEVELS: usize = level::TOP_OF_PILE as usize + 3;
/// This level lies above any pile, and counts the fresh corpses.
pub const CORPSES: u32 = LEVELS as u32 - 1;

type Levels = [u16; LEVELS];
/// A corner of the lattice, packed into one number, and its sheet.
type Corner = (u64, u32);

#[derive(Default)]
pub struct Densities {
    /// The density of each level at the corners of a square lattice, for each sheet.
    corners: FxHashMap<Corner, Levels>,
    side: f32,
}

/// The levels at the four corners around a point, each with its weight.
pub struct Column<'a>([(&'a Levels, f32); 4]);

impl Column<'_> {
    /// Returns the density of `level`, as a share of a packed level.
    #[inline(always)]
    pub fn at(&self, level: u32) -> f32 {
        let mut sum = 0.0;
        for (levels, weight) in self.0 {
            sum += f32::from(levels[level as usize]) * weight;
        }
        sum / PACKED
    }
}

impl Densities {
    /// Starts again with an empty lattice, whose squares have this `side`.
    pub fn reset(&mut self, side: f32) {
        self.corners.clear();
        self.side = side;
    }

    /// The sums are integers, so they do not depend on the order of the bodies.
    #[inline]
    pub fn add(&mut self, position: Vec2, radius: f32, sheet: u32, level: u32) {
        let density = PACKED * PACKED_AREA * (radius / self.side).powi(2);
        for (corner, weight) in self.around(position, sheet) {
            let levels = self.corners.entry(corner).or_insert([0; LEVELS]);
            let own = &mut levels[level as usize];
            *own = own.saturating_add((density * weight + 0.5) as u16);
        }
    }

    #[inline(always)]
    pub fn column(&self, position: Vec2, sheet: u32) -> Column<'_> {
        let mut column = Column([(&[0; LEVELS], 0.0); 4]);
        for (own, (corner, weight)) in column.0.iter_mut().zip(self.around(position, sheet)) {
            *own = self
                .corners
                .get(&corner)
                .map_or(*own, |levels| (levels, weight));
        }
        column
    }

    /// Returns the four corners around `position`, each with its weight.
    #[inline(always)]
    fn around(&self, position: Vec2, sheet: u32) -> [(Corner, f32); 4] {
        let point = position / self.side;
        // This avoids `floor`, which is a slow library call on x86-64.
        let cut = point.as_ivec2();
        let first = cut.wrapping_sub(IVec2::from(cut.as_vec2().cmpgt(point)));
        let far = (point - first.as_vec2()).clamp(Vec2::ZERO, Vec2::ONE);
        let near = 1.0 - far;
        let corner = |step| (bytemuck::cast(first.wrapping_add(step)), sheet);
        [
            (corner(IVec2::ZERO), near.x * near.y),
            (corner(IVec2::X), far.x * near.y),
            (corner(IVec2::Y), near.x * far.y),
            (corner(IVec2::ONE), far.x * far.y),
        ]
    }
}
