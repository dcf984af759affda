//! SIMD types that hold one value for each of the eight agents of a block.
//!
//! The width is the same on every processor and nothing here fuses or approximates an operation, so
//! every processor computes the same result.

use std::ops::{Add, Mul, Sub};

use fearless_simd::prelude::*;
use fearless_simd::{f32x4, f32x8, f32x16, i32x8, mask32x8, u32x8};
use glam::{Affine2, Vec2, Vec3};

use crate::bits::set_bits;

pub const LANES: usize = 8;
pub const LANE_NUMBERS: Lanes<u32> = [0, 1, 2, 3, 4, 5, 6, 7];

pub type Floats<S> = f32x8<S>;
pub type Ints<S> = i32x8<S>;
pub type Bits<S> = u32x8<S>;
pub type Mask<S> = mask32x8<S>;
/// Two [`Floats`] side by side, which processors with 512-bit vectors handle in one instruction.
pub type TwinFloats<S> = f32x16<S>;
/// Eight points or directions.
pub type Vectors<S> = VectorsOf<Floats<S>>;

/// Lets the same code work on [`Floats`] and [`TwinFloats`].
pub trait AnyFloats<S: Simd>: SimdFloat<S, Element = f32> {}

impl<S: Simd, F: SimdFloat<S, Element = f32>> AnyFloats<S> for F {}

/// One value for each agent of a block.
pub type Lanes<T = f32> = [T; LANES];

/// This is added to a divisor that may be zero.
pub const TINY: f32 = 1e-12;

#[inline(always)]
pub fn splat<S: Simd>(simd: S, value: f32) -> Floats<S> {
    Floats::splat(simd, value)
}

#[inline(always)]
pub fn load<S: Simd>(simd: S, values: &Lanes) -> Floats<S> {
    Floats::load_array_ref(simd, values)
}

/// Loads the eight values that start at `first`.
#[inline(always)]
pub fn load_at<S: Simd>(simd: S, values: &[f32], first: usize) -> Floats<S> {
    Floats::from_slice(simd, &values[first..first + LANES])
}

/// Loads eight points in space, which have a column for each axis.
#[inline(always)]
pub fn load_points<S: Simd>(simd: S, [x, y, z]: &[Lanes; 3]) -> [Floats<S>; 3] {
    [load(simd, x), load(simd, y), load(simd, z)]
}

#[inline(always)]
pub fn store_points<S: Simd>([x, y, z]: [Floats<S>; 3], columns: &mut [Lanes; 3]) {
    *columns = [x.to_array(), y.to_array(), z.to_array()];
}

#[inline(always)]
pub fn point_at([x, y, z]: &[Lanes; 3], lane: usize) -> Vec3 {
    Vec3::new(x[lane], y[lane], z[lane])
}

#[inline(always)]
pub fn set_point([x, y, z]: &mut [Lanes; 3], lane: usize, point: Vec3) {
    (x[lane], y[lane], z[lane]) = point.into();
}

/// Returns `value` where `mask` is set, and zero elsewhere.
#[inline(always)]
pub fn only<S: Simd, F: AnyFloats<S>>(mask: F::Mask, value: F) -> F {
    mask.select(value, F::splat(value.token(), 0.0))
}

#[inline(always)]
pub fn round_down<S: Simd>(value: Floats<S>) -> Ints<S> {
    value.floor().to_int()
}

/// Returns the lanes whose bit is set, in ascending order.
pub fn set_lanes(bits: u64) -> impl Iterator<Item = usize> {
    set_bits(bits).map(|lane| lane % LANES)
}

/// Returns each distinct value in `values`, with the mask of the lanes that hold it.
#[inline(always)]
pub fn lane_groups<S: Simd>(values: Bits<S>) -> LaneGroups<S> {
    LaneGroups {
        values,
        lanes_left: (1 << LANES) - 1,
    }
}

pub struct LaneGroups<S: Simd> {
    values: Bits<S>,
    lanes_left: u64,
}

impl<S: Simd> Iterator for LaneGroups<S> {
    type Item = (u32, Mask<S>);

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        let value = self.values[set_lanes(self.lanes_left).next()?];
        let lanes = self.values.simd_eq(value);
        self.lanes_left &= !lanes.to_bitmask();
        Some((value, lanes))
    }
}

#[inline(always)]
pub fn transpose_four<S: Simd, Q: SimdBase<S>>(a: Q, b: Q, c: Q, d: Q) -> [Q; 4] {
    let ((ac_low, ac_high), (bd_low, bd_high)) = (a.interleave(c), b.interleave(d));
    let ((first, second), (third, fourth)) =
        (ac_low.interleave(bd_low), ac_high.interleave(bd_high));
    [first, second, third, fourth]
}

/// Turns four values for each lane into four vectors.
#[inline(always)]
pub fn columns_of<S: Simd>(simd: S, rows: &Lanes<[f32; 4]>) -> [Floats<S>; 4] {
    let [a, b, c, d, e, f, g, h] = rows;
    let near = transpose_four(
        f32x4::load_array_ref(simd, a),
        f32x4::load_array_ref(simd, b),
        f32x4::load_array_ref(simd, c),
        f32x4::load_array_ref(simd, d),
    );
    let far = transpose_four(
        f32x4::load_array_ref(simd, e),
        f32x4::load_array_ref(simd, f),
        f32x4::load_array_ref(simd, g),
        f32x4::load_array_ref(simd, h),
    );
    [
        near[0].combine(far[0]),
        near[1].combine(far[1]),
        near[2].combine(far[2]),
        near[3].combine(far[3]),
    ]
}

/// Hashes `value` into well-mixed bits.
pub fn scramble(value: u32) -> u32 {
    let mixed = (value ^ (value >> 16)).wrapping_mul(0x7feb_352d);
    let mixed = (mixed ^ (mixed >> 15)).wrapping_mul(0x846c_a68b);
    mixed ^ (mixed >> 16)
}

/// Works like [`scramble`] on each lane.
#[inline(always)]
pub fn scramble_each<S: Simd>(values: Bits<S>) -> Bits<S> {
    let mixed = (values ^ (values >> 16)) * 0x7feb_352d;
    let mixed = (mixed ^ (mixed >> 15)) * 0x846c_a68b;
    mixed ^ (mixed >> 16)
}

#[derive(Clone, Copy)]
pub struct VectorsOf<F> {
    pub x: F,
    pub y: F,
}

impl<F: Add<Output = F> + Mul<Output = F>> VectorsOf<F> {
    #[inline(always)]
    pub fn dot(self, other: Self) -> F {
        self.x * other.x + self.y * other.y
    }
}

impl<S: Simd> Vectors<S> {
    #[inline(always)]
    pub fn splat(simd: S, value: Vec2) -> Self {
        Self {
            x: splat(simd, value.x),
            y: splat(simd, value.y),
        }
    }

    #[inline(always)]
    pub fn load(simd: S, x: &Lanes, y: &Lanes) -> Self {
        Self {
            x: load(simd, x),
            y: load(simd, y),
        }
    }

    #[inline(always)]
    pub fn store(self, x: &mut Lanes, y: &mut Lanes) {
        self.x.store_array(x);
        self.y.store_array(y);
    }

    /// Returns unit vectors for angles given in turns, accurate to 0.1%.
    #[inline(always)]
    pub fn from_turns(turns: Floats<S>) -> Self {
        Self {
            x: sine(turns + 0.25),
            y: sine(turns),
        }
    }

    #[inline(always)]
    pub fn lane(self, lane: usize) -> Vec2 {
        Vec2::new(self.x[lane], self.y[lane])
    }

    #[inline(always)]
    pub fn beside(self, other: Self) -> VectorsOf<TwinFloats<S>> {
        VectorsOf {
            x: self.x.combine(other.x),
            y: self.y.combine(other.y),
        }
    }

    #[inline(always)]
    pub fn cross(self, other: Self) -> Floats<S> {
        self.x * other.y - self.y * other.x
    }

    #[inline(always)]
    pub fn length(self) -> Floats<S> {
        (self.dot(self) + TINY).sqrt()
    }

    /// Returns the vectors rotated by a quarter turn, from x toward y.
    #[inline(always)]
    pub fn left(self) -> Self {
        Self {
            x: -self.y,
            y: self.x,
        }
    }

    /// A zero vector stays zero.
    #[inline(always)]
    pub fn normalize(self) -> Self {
        self * (splat(self.x.simd, 1.0) / self.length())
    }

    /// Returns `self` where `mask` is set, and `other` elsewhere.
    #[inline(always)]
    pub fn or(self, mask: Mask<S>, other: Self) -> Self {
        Self {
            x: mask.select(self.x, other.x),
            y: mask.select(self.y, other.y),
        }
    }

    #[inline(always)]
    pub fn transform_vectors(self, by: &Affine2) -> Self {
        Self {
            x: self.x * by.x_axis.x + self.y * by.y_axis.x,
            y: self.x * by.x_axis.y + self.y * by.y_axis.y,
        }
    }

    #[inline(always)]
    pub fn transform_points(self, by: &Affine2) -> Self {
        self.transform_vectors(by) + Self::splat(self.x.simd, by.translation)
    }
}

/// Approximates the sine with a parabola through its zeros and peaks, refined by a second parabola.
#[inline(always)]
pub fn sine<S: Simd>(turns: Floats<S>) -> Floats<S> {
    let centred = turns - turns.round_ties_even();
    let parabola = centred * (centred.abs() * -16.0 + 8.0);
    parabola * (parabola.abs() * 0.225 + 0.775)
}

impl<F: Add<Output = F>> Add for VectorsOf<F> {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self {
            x: self.x + other.x,
            y: self.y + other.y,
        }
    }
}

impl<F: Sub<Output = F>> Sub for VectorsOf<F> {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self {
            x: self.x - other.x,
            y: self.y - other.y,
        }
    }
}

impl<F: Mul<Output = F> + Copy> Mul<F> for VectorsOf<F> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, scale: F) -> Self {
        Self {
            x: self.x * scale,
            y: self.y * scale,
        }
    }
}
