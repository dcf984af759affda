//! Ranks the visible sprites by y.
//!
//! Each thread sorts a band of heights. Bodies lie nearly in the order of y, so it reads little
//! more than its own. The result is the same however the bands are cut.

use std::ops::{Range, RangeInclusive};
use std::sync::atomic::{AtomicU32, Ordering};

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};
use smallvec::SmallVec;

use super::packing::Parts;
use super::poses::Cast;
use crate::crowd::plane::lanes::{Mask, set_lanes, splat};
use crate::crowd::snug::resize_snugly;
use crate::crowd::state::body_list::CHUNK;
use crate::crowd::workers::Workers;

/// Two passes of a radix sort tell four million heights apart, far more than a screen has rows.
const DIGIT_BITS: u32 = 11;
const DIGITS: usize = 1 << DIGIT_BITS;
/// With fewer sprites than this, a band costs more than it saves.
const LEAST_BAND: usize = 4096;

#[derive(Default)]
pub struct DepthOrder {
    heights: Vec<f32>,
    /// The lowest and the highest of each chunk.
    extents: Vec<[f32; 2]>,
    /// For each band, the index and the key of its sprites, in the order of the low digit.
    by_low_digit: Vec<Vec<(u32, u32)>>,
    ranks: Vec<AtomicU32>,
}

/// The heights, as whole numbers of two digits.
struct Keys<'a> {
    heights: &'a [f32],
    extents: &'a [[f32; 2]],
    counts: &'a [usize],
    lowest: f32,
    scale: f32,
}

impl DepthOrder {
    /// The rank of each visible body, in the order of their places. `counts` are those of the chunks.
    pub fn rank(
        &mut self,
        (level, workers): (Level, &mut Workers),
        cast: &Cast,
        (visible, counts): (&[u8], &[usize]),
    ) -> &[AtomicU32] {
        let count = counts.iter().sum();
        resize_snugly(&mut self.heights, count, 0.0);
        self.extents.resize(counts.len(), [0.0; 2]);
        self.ranks.resize_with(count, AtomicU32::default);
        let parts = Parts {
            counts: counts.iter(),
            rest: &mut self.heights.as_mut_slice(),
        };
        let chunks = visible.chunks(CHUNK).zip(parts).zip(&mut self.extents);
        workers.for_each(
            chunks.enumerate(),
            |(chunk, ((visible, heights), extent))| {
                *extent =
                    dispatch!(level, simd => measure(simd, cast, chunk * CHUNK, visible, heights));
            },
        );

        let keys = Keys::new(&self.heights, &self.extents, counts);
        let bands = workers.threads().min(count / LEAST_BAND).max(1);
        let samples = (1..bands).map(|band| keys.of(self.heights[count / bands * band]));
        let mut cuts: SmallVec<[u32; 16]> = samples.chain([0, u32::MAX]).collect();
        cuts.sort_unstable();
        self.by_low_digit.resize_with(bands, Vec::new);
        workers.for_each(
            cuts.windows(2).zip(&mut self.by_low_digit),
            |(cuts, sorted)| {
                keys.rank_band(cuts[0]..cuts[1], sorted, &self.ranks);
            },
        );
        &self.ranks
    }
}

/// Fills `heights`, and returns the lowest and the highest.
#[inline(always)]
fn measure<S: Simd>(
    simd: S,
    cast: &Cast,
    first_block: usize,
    visible: &[u8],
    heights: &mut [f32],
) -> [f32; 2] {
    let mut heights = heights.iter_mut();
    let (mut lowest, mut highest) = (splat(simd, f32::INFINITY), splat(simd, f32::NEG_INFINITY));
    for (block, &visible) in (first_block..).zip(visible) {
        let (y, shows) = (
            cast.spots(simd, block).position.y,
            Mask::from_bitmask(simd, visible.into()),
        );
        lowest = shows.select(lowest.min(y), lowest);
        highest = shows.select(highest.max(y), highest);
        for (lane, height) in set_lanes(visible.into()).zip(&mut heights) {
            *height = y[lane];
        }
    }
    [lowest.reduce_min(), highest.reduce_max()]
}

impl<'a> Keys<'a> {
    fn new(heights: &'a [f32], extents: &'a [[f32; 2]], counts: &'a [usize]) -> Self {
        let lowest = extents
            .iter()
            .fold(f32::INFINITY, |all, own| all.min(own[0]));
        let highest = extents.iter().fold(lowest, |all, own| all.max(own[1]));
        Self {
            heights,
            extents,
            counts,
            lowest,
            scale: (DIGITS * DIGITS - 2) as f32 / (highest - lowest).max(1e-6),
        }
    }

    #[inline(always)]
    fn of(&self, height: f32) -> u32 {
        ((height - self.lowest) * self.scale) as u32
    }

    /// The sprites of each chunk, with the range of their keys.
    fn chunks(&self) -> impl Iterator<Item = (Range<usize>, RangeInclusive<u32>)> {
        let chunks = self.counts.iter().zip(self.extents);
        chunks.scan(0, |end, (count, &[lowest, highest])| {
            *end += count;
            Some((*end - count..*end, self.of(lowest)..=self.of(highest)))
        })
    }

    /// Visits the index and key of each sprite in `band`, and returns how many lie before it.
    #[inline(always)]
    fn visit(&self, band: &Range<u32>, mut visit: impl FnMut(u32, u32)) -> usize {
        let mut before = 0;
        for (sprites, keys) in self.chunks() {
            if *keys.end() < band.start {
                before += sprites.len();
            } else if *keys.start() < band.end {
                for (index, &height) in (sprites.start as u32..).zip(&self.heights[sprites]) {
                    let key = self.of(height);
                    before += usize::from(key < band.start);
                    if band.contains(&key) {
                        visit(index, key);
                    }
                }
            }
        }
        before
    }

    fn rank_band(&self, band: Range<u32>, sorted: &mut Vec<(u32, u32)>, ranks: &[AtomicU32]) {
        let low = |key: u32| key as usize % DIGITS;
        let high = |key: u32| (key >> DIGIT_BITS) as usize % DIGITS;
        let (mut next_low, mut next_high) = ([0; DIGITS], [0; DIGITS]);
        let before = self.visit(&band, |_, key| {
            next_low[low(key)] += 1;
            next_high[high(key)] += 1;
        });
        let count = counts_to_starts(&mut next_low, 0);
        counts_to_starts(&mut next_high, before as u32);
        sorted.resize(count as usize, (0, 0));
        self.visit(&band, |index, key| {
            sorted[next_low[low(key)] as usize] = (index, key);
            next_low[low(key)] += 1;
        });
        for &(index, key) in &*sorted {
            ranks[index as usize].store(next_high[high(key)], Ordering::Relaxed);
            next_high[high(key)] += 1;
        }
    }
}

/// Returns the end of the last.
fn counts_to_starts(counts: &mut [u32], first: u32) -> u32 {
    (counts.iter_mut()).fold(first, |start, count| {
        start + std::mem::replace(count, start)
    })
}
