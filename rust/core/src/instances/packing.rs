//! Packs the values of eight agents into eight instances.

use fearless_simd::f32x4;
use fearless_simd::prelude::*;
use glam::Affine3A;

use crate::crowd::geometry::lanes::{Bits, Floats, LANES, set_lanes, transpose_four};

/// The number of floats in one 3D instance.
pub const FLOATS_3D: usize = 20;
/// The number of floats in one 2D instance.
pub const FLOATS_2D: usize = 16;
/// This float of a 2D instance holds the index of its material. The engine multiplies it by zero.
pub const MATERIAL_2D: usize = 2;
/// The largest blend weight or hit flash. Each takes five bits in an instance that has clips.
pub const FULL_WEIGHT: f32 = 31.0;

/// Encodes 15 bits as a float that survives a renderer that stores half floats. The bits become the
/// sign, four bits of the exponent and the ten bits of the mantissa. The absolute value of the
/// result is at least 1.
#[inline(always)]
pub fn as_half_float(bits: u32) -> f32 {
    f32::from_bits((bits & 0x4000) << 17 | (((bits & 0x3fff) << 13) + 1.0_f32.to_bits()))
}

/// Returns the bits that [`as_half_float`] has encoded.
pub fn from_half_float(value: f32) -> u32 {
    value.abs().to_bits().wrapping_sub(1.0_f32.to_bits()) >> 13 | u32::from(value < 0.0) << 14
}

/// Works like [`as_half_float`] on each lane.
#[inline(always)]
pub fn as_half_floats<S: Simd>(bits: Bits<S>) -> Floats<S> {
    ((bits & 0x4000) << 17 | (((bits & 0x3fff) << 13) + 1.0_f32.to_bits())).bitcast()
}

/// An iterator that splits a buffer into parts of the given lengths. Unlike a list of the parts, it
/// allocates nothing, and threads can take parts from both ends.
pub struct Parts<'a, 'b, T> {
    pub counts: std::slice::Iter<'a, usize>,
    pub rest: &'a mut &'b mut [T],
}

impl<'b, T> Iterator for Parts<'_, 'b, T> {
    type Item = &'b mut [T];

    fn next(&mut self) -> Option<Self::Item> {
        self.rest.split_off_mut(..*self.counts.next()?)
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.counts.size_hint()
    }
}

impl<T> DoubleEndedIterator for Parts<'_, '_, T> {
    fn next_back(&mut self) -> Option<Self::Item> {
        let start = self.rest.len() - self.counts.next_back()?;
        self.rest.split_off_mut(start..)
    }
}

impl<T> ExactSizeIterator for Parts<'_, '_, T> {}

/// Turns and scales eight vectors by `placement`.
#[inline(always)]
pub fn placed<S: Simd>(placement: &Affine3A, [x, y, z]: [Floats<S>; 3]) -> [Floats<S>; 3] {
    let [a, b, c] = [0, 1, 2].map(|row| placement.matrix3.row(row));
    [
        x * a.x + y * a.y + z * a.z,
        x * b.x + y * b.y + z * b.z,
        x * c.x + y * c.y + z * c.z,
    ]
}

/// Turns four vectors with a lane for each agent into one vector of four values for each agent.
#[inline(always)]
pub fn transpose<S: Simd>([a, b, c, d]: [Floats<S>; 4]) -> [f32x4<S>; LANES] {
    let ((a, far_a), (b, far_b)) = (a.split(), b.split());
    let ((c, far_c), (d, far_d)) = (c.split(), d.split());
    let [p, q, r, s] = transpose_four(a, b, c, d);
    let [t, u, v, w] = transpose_four(far_a, far_b, far_c, far_d);
    [p, q, r, s, t, u, v, w]
}

#[inline(always)]
pub fn store<S: Simd>(quads: &[[f32x4<S>; LANES]], lane: usize, instance: &mut [f32]) {
    for (quad, out) in quads.iter().zip(instance.as_chunks_mut::<4>().0) {
        quad[lane].store_array(out);
    }
}

/// Starts loading instances that are about to be written. A large buffer is rarely in the cache.
#[inline(always)]
pub fn prefetch_instances<const N: usize>(instances: &[[f32; N]]) {
    const FLOATS_PER_CACHE_LINE: usize = 16;
    for line in instances.as_flattened().chunks(FLOATS_PER_CACHE_LINE) {
        branches::prefetch_write_data::<_, 0>(line.as_ptr());
    }
}

/// Writes the `lanes` of `columns` to consecutive instances.
#[inline(always)]
pub fn store_instances<S: Simd, const N: usize>(
    columns: &[Floats<S>; N],
    lanes: u8,
    out: &mut [[f32; N]],
) {
    let quads = columns.as_chunks().0.iter().enumerate();
    // With all lanes, the positions are constants and the values stay in registers.
    if let Ok(out) = <&mut [[f32; N]; LANES]>::try_from(&mut *out) {
        for (row, &quad) in quads {
            for (values, instance) in transpose(quad).into_iter().zip(&mut *out) {
                values.store_array(&mut instance.as_chunks_mut().0[row]);
            }
        }
    } else if lanes != 0 {
        for (row, &quad) in quads {
            let values = transpose(quad);
            for (lane, instance) in set_lanes(lanes.into()).zip(&mut *out) {
                values[lane].store_array(&mut instance.as_chunks_mut().0[row]);
            }
        }
    }
}
