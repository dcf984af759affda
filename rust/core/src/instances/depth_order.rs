//! Ranks the visible sprites by y.
//!
//! Each thread sorts one range of y, called a band. The bodies are already stored nearly in order
//! of y, so a thread reads few bodies outside its band. The result does not depend on where the
//! bands are divided.

use std::ops::{Range, RangeInclusive};
use std::sync::atomic::{AtomicU32, Ordering};

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};
use smallvec::SmallVec;

use super::bodies::DrawnBodies;
use super::packing::Parts;
use crate::crowd::bodies::list::CHUNK;
use crate::crowd::geometry::lanes::{Mask, set_lanes, splat};
use crate::crowd::memory::resize_tightly;
use crate::crowd::workers::Workers;

/// Two passes of a radix sort distinguish four million values of y, which is far more than a screen
/// has rows.
const DIGIT_BITS: u32 = 11;
const DIGITS: usize = 1 << DIGIT_BITS;
/// A band with fewer sprites than this costs more time than it saves.
const MIN_BAND_SPRITES: usize = 4096;

#[derive(Default)]
pub struct DepthOrder {
    ys: Vec<f32>,
    /// The lowest and highest y in each chunk.
    extents: Vec<[f32; 2]>,
    /// The index and key of each sprite in each band, sorted by the low digit of the key.
    by_low_digit: Vec<Vec<(u32, u32)>>,
    ranks: Vec<AtomicU32>,
}

/// Converts values of y to sort keys, which are integers of two digits.
struct Keys<'a> {
    ys: &'a [f32],
    extents: &'a [[f32; 2]],
    counts: &'a [usize],
    lowest: f32,
    scale: f32,
}

impl DepthOrder {
    /// Returns the rank of each visible body, in the order in which the bodies are stored. `counts`
    /// holds the number of visible bodies in each chunk.
    pub fn rank(
        &mut self,
        level: Level,
        workers: &mut Workers,
        bodies: &DrawnBodies,
        visible: &[u8],
        counts: &[usize],
    ) -> &[AtomicU32] {
        let count = counts.iter().sum();
        resize_tightly(&mut self.ys, count, 0.0);
        self.extents.resize(counts.len(), [0.0; 2]);
        self.ranks.resize_with(count, AtomicU32::default);
        let parts = Parts {
            counts: counts.iter(),
            rest: &mut self.ys.as_mut_slice(),
        };
        let chunks = visible.chunks(CHUNK).zip(parts).zip(&mut self.extents);
        workers.for_each(chunks.enumerate(), |(chunk, ((visible, ys), extent))| {
            *extent = dispatch!(level, simd => measure(simd, bodies, chunk * CHUNK, visible, ys));
        });

        let keys = Keys::new(&self.ys, &self.extents, counts);
        let bands = workers.threads().min(count / MIN_BAND_SPRITES).max(1);
        let samples = (1..bands).map(|band| keys.of(self.ys[count / bands * band]));
        let mut cuts: SmallVec<[u32; 16]> = samples.chain([0, u32::MAX]).collect();
        cuts.sort_unstable();
        self.by_low_digit.resize_with(bands, Vec::new);
        let bands = cuts.windows(2).zip(&mut self.by_low_digit);
        workers.for_each(bands, |(cuts, sorted)| {
            keys.rank_band(cuts[0]..cuts[1], sorted, &self.ranks);
        });
        &self.ranks
    }
}

/// Fills `ys`, and returns the lowest and highest value.
#[inline(always)]
fn measure<S: Simd>(
    simd: S,
    bodies: &DrawnBodies,
    first_block: usize,
    visible: &[u8],
    ys: &mut [f32],
) -> [f32; 2] {
    let mut ys = ys.iter_mut();
    let (mut lowest, mut highest) = (splat(simd, f32::INFINITY), splat(simd, f32::NEG_INFINITY));
    for (block, &visible) in (first_block..).zip(visible) {
        if visible == 0 {
            continue;
        }
        let y = bodies.circles(simd, block).position.y;
        let is_visible = Mask::from_bitmask(simd, visible.into());
        lowest = is_visible.select(lowest.min(y), lowest);
        highest = is_visible.select(highest.max(y), highest);
        for (lane, out) in set_lanes(visible.into()).zip(&mut ys) {
            *out = y[lane];
        }
    }
    [lowest.reduce_min(), highest.reduce_max()]
}

impl<'a> Keys<'a> {
    fn new(ys: &'a [f32], extents: &'a [[f32; 2]], counts: &'a [usize]) -> Self {
        let lowest = extents
            .iter()
            .fold(f32::INFINITY, |all, own| all.min(own[0]));
        let highest = extents.iter().fold(lowest, |all, own| all.max(own[1]));
        Self {
            ys,
            extents,
            counts,
            lowest,
            scale: (DIGITS * DIGITS - 2) as f32 / (highest - lowest).max(1e-6),
        }
    }

    #[inline(always)]
    fn of(&self, y: f32) -> u32 {
        ((y - self.lowest) * self.scale) as u32
    }

    /// Returns the range of sprite indices and the range of keys of each chunk.
    fn chunks(&self) -> impl Iterator<Item = (Range<usize>, RangeInclusive<u32>)> {
        let chunks = self.counts.iter().zip(self.extents);
        chunks.scan(0, |end, (count, &[lowest, highest])| {
            *end += count;
            Some((*end - count..*end, self.of(lowest)..=self.of(highest)))
        })
    }

    /// Calls `visit` with the index and key of each sprite in `band`, and returns the number of
    /// sprites that come before the band.
    #[inline(always)]
    fn visit(&self, band: &Range<u32>, mut visit: impl FnMut(u32, u32)) -> usize {
        let mut before = 0;
        for (sprites, keys) in self.chunks() {
            if *keys.end() < band.start {
                before += sprites.len();
            } else if *keys.start() < band.end {
                for (index, &y) in (sprites.start as u32..).zip(&self.ys[sprites]) {
                    let key = self.of(y);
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

/// Replaces each count with the index at which its group starts, and returns the index after the
/// last group.
fn counts_to_starts(counts: &mut [u32], first: u32) -> u32 {
    (counts.iter_mut()).fold(first, |start, count| {
        start + std::mem::replace(count, start)
    })
}
