//! Ranks the visible sprites by y.

use fearless_simd::prelude::*;

use super::poses::Cast;
use crate::crowd::plane::lanes::set_lanes;
use crate::crowd::snug::resize_snugly;

/// Two passes of a radix sort tell four million heights apart, far more than a screen has rows.
const DIGIT_BITS: u32 = 11;
const DIGITS: usize = 1 << DIGIT_BITS;

#[derive(Default)]
pub struct DepthOrder {
    /// A sprite's y, then its key, then its rank.
    values: Vec<u32>,
    by_low_digit: Vec<u32>,
}

impl DepthOrder {
    /// The rank of each of the `count` visible bodies, in the order of their places.
    #[inline(always)]
    pub fn rank<S: Simd>(&mut self, simd: S, cast: &Cast, visible: &[u8], count: usize) -> &[u32] {
        resize_snugly(&mut self.values, count, 0);
        resize_snugly(&mut self.by_low_digit, count, 0);
        let mut values = self.values.iter_mut();
        let (mut lowest, mut highest) = (f32::INFINITY, f32::NEG_INFINITY);
        for (block, &visible) in visible.iter().enumerate() {
            let heights = cast.spots(simd, block).position.y.to_array();
            for (lane, value) in set_lanes(visible.into()).zip(&mut values) {
                let y = heights[lane];
                *value = y.to_bits();
                lowest = if y < lowest { y } else { lowest };
                highest = if y > highest { y } else { highest };
            }
        }
        self.sort(lowest, highest);
        &self.values
    }

    fn sort(&mut self, lowest: f32, highest: f32) {
        let scale = (DIGITS * DIGITS - 2) as f32 / (highest - lowest).max(1e-6);
        let low = |key: u32| key as usize % DIGITS;
        let high = |key: u32| (key >> DIGIT_BITS) as usize % DIGITS;
        let (mut next_low, mut next_high) = ([0; DIGITS], [0; DIGITS]);
        for value in &mut self.values {
            *value = ((f32::from_bits(*value) - lowest) * scale) as u32;
            next_low[low(*value)] += 1;
            next_high[high(*value)] += 1;
        }
        for counts in [&mut next_low, &mut next_high] {
            counts
                .iter_mut()
                .fold(0, |start, count| start + std::mem::replace(count, start));
        }
        for (index, &key) in self.values.iter().enumerate() {
            self.by_low_digit[next_low[low(key)] as usize] = index as u32;
            next_low[low(key)] += 1;
        }
        for &index in &self.by_low_digit {
            let value = &mut self.values[index as usize];
            let next = &mut next_high[high(*value)];
            *value = *next;
            *next += 1;
        }
    }
}
