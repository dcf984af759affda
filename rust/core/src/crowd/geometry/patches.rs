//! Sets of *patches*, which are the squares of an unbounded grid. One word holds 8×8 patches.

use fearless_simd::prelude::*;
use glam::{IVec2, UVec2, Vec2};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::bounds::Bounds;
use super::lanes::{Bits, Ints, Mask, Vectors, round_down, set_lanes};
use crate::bits::set_bits;

const SHIFT: i32 = 3;
const ACROSS: i32 = 1 << SHIFT;
const FIRST_COLUMN: u64 = 0x0101_0101_0101_0101;
const LAST_COLUMN: u64 = FIRST_COLUMN << (ACROSS - 1);
/// Patch coordinates are clamped to this value, so that they cannot overflow.
const OUTERMOST: f32 = 1e9;

/// The side length of a patch.
#[derive(Clone, Copy, PartialEq)]
pub struct PatchSide(pub f32);

impl PatchSide {
    #[inline(always)]
    pub fn patch_at(self, point: Vec2) -> IVec2 {
        let outermost = Vec2::splat(OUTERMOST);
        (point / self.0)
            .clamp(-outermost, outermost)
            .floor()
            .as_ivec2()
    }

    #[inline(always)]
    pub fn patches_at<S: Simd>(self, points: Vectors<S>) -> [Ints<S>; 2] {
        [
            round_down((points.x / self.0).max(-OUTERMOST).min(OUTERMOST)),
            round_down((points.y / self.0).max(-OUTERMOST).min(OUTERMOST)),
        ]
    }

    /// Returns the first and the last patch that `area` touches.
    pub fn patches_in(self, area: Bounds) -> [IVec2; 2] {
        [area.min, area.max].map(|corner| self.patch_at(corner))
    }
}

/// A set of patches. Its iteration order depends on its history, so no result may depend on it.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(from = "SavedPatches", into = "SavedPatches")]
pub struct PatchSet(FxHashMap<IVec2, u64>);

/// The words of a [`PatchSet`], in a fixed order.
#[derive(Serialize, Deserialize)]
struct SavedPatches(Vec<([i32; 2], u64)>);

impl From<PatchSet> for SavedPatches {
    fn from(set: PatchSet) -> Self {
        let mut words = Vec::from_iter(set.0.into_iter().map(|(key, word)| (key.into(), word)));
        words.sort_unstable();
        Self(words)
    }
}

impl From<SavedPatches> for PatchSet {
    fn from(SavedPatches(words): SavedPatches) -> Self {
        let outermost = IVec2::splat(i32::MAX >> (SHIFT + 1));
        let in_range = |(key, word)| (IVec2::from(key).clamp(-outermost, outermost), word);
        Self(words.into_iter().map(in_range).collect())
    }
}

impl PatchSet {
    /// Keeps room for a few words, so that a small set does not allocate as it moves.
    pub fn clear(&mut self) {
        self.0.clear();
        self.0.reserve(32);
    }

    #[inline]
    pub fn contains(&self, patch: IVec2) -> bool {
        (self.0.get(&(patch >> SHIFT))).is_some_and(|word| word & bit_of(patch) != 0)
    }

    pub fn insert(&mut self, patch: IVec2) {
        self.add(patch >> SHIFT, bit_of(patch));
    }

    pub fn remove(&mut self, patch: IVec2) {
        (self.0.entry(patch >> SHIFT)).and_modify(|word| *word &= !bit_of(patch));
    }

    #[inline(always)]
    pub fn insert_lanes<S: Simd>(&mut self, [x, y]: [Ints<S>; 2], mut lanes: Mask<S>) {
        let (word_x, word_y) = (x >> SHIFT as u32, y >> SHIFT as u32);
        let bits = (y & (ACROSS - 1)) << SHIFT as u32 | (x & (ACROSS - 1));
        while let Some(first) = set_lanes(lanes.to_bitmask()).next() {
            let same_word = lanes & word_x.simd_eq(word_x[first]) & word_y.simd_eq(word_y[first]);
            let word =
                set_lanes(same_word.to_bitmask()).fold(0, |word, lane| word | 1 << bits[lane]);
            self.add(IVec2::new(word_x[first], word_y[first]), word);
            lanes &= !same_word;
        }
    }

    /// Returns which of `lanes` have their patch in the set.
    #[inline(always)]
    pub fn contains_lanes<S: Simd>(&self, [x, y]: [Ints<S>; 2], mut lanes: Mask<S>) -> Mask<S> {
        let (word_x, word_y) = (x >> SHIFT as u32, y >> SHIFT as u32);
        let bits = ((y & (ACROSS - 1)) << SHIFT as u32 | (x & (ACROSS - 1))).cast_unsigned();
        let (is_low, mut halves) = (bits.simd_lt(u32::BITS), Bits::splat(x.simd, 0));
        while let Some(first) = set_lanes(lanes.to_bitmask()).next() {
            let same_word = lanes & word_x.simd_eq(word_x[first]) & word_y.simd_eq(word_y[first]);
            if let Some(&word) = self.0.get(&IVec2::new(word_x[first], word_y[first])) {
                let low = Bits::splat(x.simd, word as u32);
                let high = Bits::splat(x.simd, (word >> u32::BITS) as u32);
                halves = same_word.select(is_low.select(low, high), halves);
            }
            lanes &= !same_word;
        }
        ((halves >> (bits & (u32::BITS - 1))) & 1).simd_ne(0)
    }

    /// Returns how many words [`Self::insert_area`] would write.
    pub fn words_in([first, last]: [IVec2; 2]) -> u64 {
        ((last >> SHIFT) - (first >> SHIFT) + 1)
            .as_u64vec2()
            .element_product()
    }

    pub fn insert_area(&mut self, [first, last]: [IVec2; 2]) {
        for y in first.y >> SHIFT..=last.y >> SHIFT {
            for x in first.x >> SHIFT..=last.x >> SHIFT {
                let key = IVec2::new(x, y);
                let low = (first - key * ACROSS).max(IVec2::ZERO);
                let end_gap = (key * ACROSS + (ACROSS - 1) - last).max(IVec2::ZERO);
                let row = u64::from(u8::MAX << low.x & u8::MAX >> end_gap.x);
                let rows = u64::MAX << (low.y * ACROSS) & u64::MAX >> (end_gap.y * ACROSS);
                self.add(key, (row * FIRST_COLUMN) & rows);
            }
        }
    }

    pub fn insert_disc(&mut self, center: IVec2, reach: f32) {
        disc_rows(center, reach).for_each(|row| self.insert_area(row));
    }

    pub fn insert_all(&mut self, other: &Self) {
        (other.0.iter()).for_each(|(&key, &word)| self.add(key, word));
    }

    /// Adds the patches of `other` and the eight neighbours of each.
    pub fn insert_with_neighbours(&mut self, other: &Self) {
        for (&key, &word) in &other.0 {
            let widened = word | (word & !LAST_COLUMN) << 1 | (word & !FIRST_COLUMN) >> 1;
            let left = (word & FIRST_COLUMN) << (ACROSS - 1);
            let right = (word & LAST_COLUMN) >> (ACROSS - 1);
            for (aside, word) in [(-1, left), (0, widened), (1, right)] {
                let key = key + IVec2::X * aside;
                self.add(key - IVec2::Y, word << (64 - ACROSS));
                self.add(key, word | word << ACROSS | word >> ACROSS);
                self.add(key + IVec2::Y, word >> (64 - ACROSS));
            }
        }
    }

    /// Returns the first and last patches of rectangles that cover the set. It must not be called
    /// on a set from which a patch was removed.
    pub fn areas(&self) -> impl Iterator<Item = [IVec2; 2]> {
        self.0.iter().map(|(&key, &word)| {
            let columns = word.to_le_bytes().into_iter().fold(0, |all, row| all | row);
            let first = UVec2::new(columns.trailing_zeros(), word.trailing_zeros() >> SHIFT);
            let end_gap = UVec2::new(columns.leading_zeros(), word.leading_zeros() >> SHIFT);
            [
                key * ACROSS + first.as_ivec2(),
                key * ACROSS + (ACROSS - 1) - end_gap.as_ivec2(),
            ]
        })
    }

    /// Returns the patches that are in both sets. The cost depends only on the size of `self`.
    pub fn shared_with(&self, other: &Self) -> impl Iterator<Item = IVec2> {
        (self.0.iter()).flat_map(|(&key, word)| patches_of(key, word & other.word(key)))
    }

    /// Returns the patches that are in this set and not in `other`.
    pub fn missing_from(&self, other: &Self) -> impl Iterator<Item = IVec2> {
        (self.0.iter()).flat_map(|(&key, word)| patches_of(key, word & !other.word(key)))
    }

    fn word(&self, key: IVec2) -> u64 {
        self.0.get(&key).copied().unwrap_or(0)
    }

    #[inline(always)]
    fn add(&mut self, key: IVec2, word: u64) {
        if word != 0 {
            *self.0.entry(key).or_default() |= word;
        }
    }
}

/// Returns the first and the last patch of each row of those that have a point within `reach` patches of
/// some point of the patch `center`.
pub fn disc_rows(center: IVec2, reach: f32) -> impl Iterator<Item = [IVec2; 2]> {
    let rows = reach as i32 + 1;
    (-rows..=rows).map(move |row| {
        let gap = (row.abs() - 1).max(0) as f32;
        let columns = (reach * reach - gap * gap).sqrt() as i32 + 1;
        [-columns, columns].map(|column| center + IVec2::new(column, row))
    })
}

fn patches_of(key: IVec2, word: u64) -> impl Iterator<Item = IVec2> {
    let within = |bit: usize| IVec2::new(bit as i32 % ACROSS, bit as i32 / ACROSS);
    set_bits(word).map(move |bit| key * ACROSS + within(bit))
}

/// Returns a sort key that keeps nearby patches close together.
pub fn compact_order(patch: IVec2) -> (i32, i32, u8) {
    (patch.y >> SHIFT, patch.x >> SHIFT, number_in_word(patch))
}

#[inline(always)]
fn bit_of(patch: IVec2) -> u64 {
    1 << number_in_word(patch)
}

#[inline(always)]
fn number_in_word(patch: IVec2) -> u8 {
    let within = patch & (ACROSS - 1);
    (within.y * ACROSS + within.x) as u8
}
