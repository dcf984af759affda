//! Finds the free samples of a cell, and the groups in which they connect. Bit `x` of `rows[y]` stands
//! for the point (x, y).

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, f32x8, i32x8, u32x8};
use glam::Vec2;

use super::segment::{Segment, TINY};
use crate::parallel::BEST_LEVEL;

const ROWS_AT_ONCE: usize = 8;

/// Clears the bit of each sample that is nearer than `radius` to one of the `segments`.
#[inline]
pub(crate) fn clear_samples<const N: usize>(
    segments: impl Iterator<Item = Segment>,
    radius: f32,
    rows: &mut [u32; N],
) {
    dispatch!(*BEST_LEVEL, simd => for segment in segments {
        clear_near(simd, segment, radius, rows);
    });
}

/// A row meets a rectangle along the segment, and a disc at each end.
#[inline(always)]
fn clear_near<S: Simd, const N: usize>(
    simd: S,
    segment: Segment,
    radius: f32,
    rows: &mut [u32; N],
) {
    let Segment { from, to } = segment;
    let (direction, length) = segment.along().normalize_and_length();
    let direction = if length > 0.0 { direction } else { Vec2::X };
    let reciprocal = |value: f32| 1.0 / (value.abs() + TINY).copysign(value);
    let (per_along, per_across) = (reciprocal(direction.x), reciprocal(-direction.y));
    for (index, rows) in rows.chunks_mut(ROWS_AT_ONCE).enumerate() {
        let y = f32x8::from_fn(simd, |row| (index * ROWS_AT_ONCE + row) as f32);
        let (along, across) = ((y - from.y) * direction.y, (y - from.y) * direction.x);
        let [a, b] = [-along * per_along, (-along + length) * per_along];
        let [c, d] = [
            (-across - radius) * per_across,
            (-across + radius) * per_across,
        ];
        let (left, right) = (
            a.min(b).max(c.min(d)) + from.x,
            a.max(b).min(c.max(d)) + from.x,
        );
        let misses = left.simd_gt(right);
        let mut left = misses.select(f32x8::splat(simd, f32::MAX), left);
        let mut right = misses.select(f32x8::splat(simd, f32::MIN), right);
        for center in [from, to] {
            let squared = -((y - center.y) * (y - center.y)) + radius * radius;
            let (meets, half) = (squared.simd_gt(0.0), squared.max(0.0).sqrt());
            left = meets.select(left.min(-half + center.x), left);
            right = meets.select(right.max(half + center.x), right);
        }
        let free = (bits_up_to(left) | !bits_up_to(right)).to_array();
        rows.iter_mut()
            .zip(free)
            .for_each(|(row, free)| *row &= free);
    }
}

#[inline(always)]
fn bits_up_to<S: Simd>(x: f32x8<S>) -> u32x8<S> {
    let count = (x + 1.0)
        .max(0.0)
        .min(31.0)
        .to_int::<i32x8<S>>()
        .cast_unsigned();
    (u32x8::splat(x.simd, 1) << count) - 1
}

/// Removes one group of connected samples from `rows` and returns it, unless no sample is left.
/// Samples connect along rows and columns.
#[inline]
pub(crate) fn take_connected<const N: usize>(rows: &mut [u32; N]) -> Option<[u32; N]> {
    let (first, mut group) = (rows.iter().position(|&row| row != 0)?, [0; N]);
    // These are the row to go on from, and the samples in it that have been reached.
    let mut next = Some((first, 1 << rows[first].trailing_zeros()));
    while let Some((start, mut bits)) = next {
        for y in start..N {
            bits = spread_in_row(bits & rows[y], rows[y]);
            if bits == 0 {
                break;
            }
            (group[y], rows[y]) = (group[y] | bits, rows[y] & !bits);
        }
        // Each pass goes down, and takes all that the group touches below. Few groups lead up again.
        next = (first..N - 1)
            .map(|y| (y, rows[y] & group[y + 1]))
            .rfind(|&(_, bits)| bits != 0);
    }
    Some(group)
}

/// Returns the runs of set bits in `row` that hold one of `bits`.
#[inline(always)]
fn spread_in_row(mut bits: u32, row: u32) -> u32 {
    // The carry of the sum runs to the upper end of each run.
    bits |= row & !row.wrapping_add(bits);
    let mut free = row;
    for shift in [1, 2, 4, 8, 16] {
        bits |= bits >> shift & free;
        free &= free >> shift;
    }
    bits
}
