//! The generators' only source of random numbers.
//!
//! A seed must give the same layout in every release. This module therefore uses only raw PCG
//! output, because `rand`'s distributions and shuffles may change between its versions.

use glam::IVec2;
use rand::Rng;
use rand_pcg::Pcg32;

/// The number of even steps from 0 to 1 that an `f32` represents exactly.
const CHANCE_STEPS: u32 = 1 << 24;

pub(crate) struct SeededRandom(Pcg32);

impl SeededRandom {
    /// Each phase of a generator uses its own `stream`, so that changing the settings of one phase
    /// does not change the random numbers of another.
    pub fn new(seed: u64, stream: u64) -> Self {
        Self(Pcg32::new(scramble(seed), stream))
    }

    /// Returns a number that is less than `count`.
    pub fn below(&mut self, count: usize) -> usize {
        ((u64::from(self.0.next_u32()) * count as u64) >> 32) as usize
    }

    /// Returns a number from `low` to `high` inclusive.
    pub fn between(&mut self, low: i32, high: i32) -> i32 {
        low + self.below((high - low + 1) as usize) as i32
    }

    /// Returns a position from `low` to `high` inclusive.
    pub fn position_between(&mut self, low: IVec2, high: IVec2) -> IVec2 {
        IVec2::new(self.between(low.x, high.x), self.between(low.y, high.y))
    }

    /// Returns a number that is at least 0 and less than 1.
    pub fn fraction(&mut self) -> f32 {
        (self.0.next_u32() % CHANCE_STEPS) as f32 / CHANCE_STEPS as f32
    }

    pub fn chance(&mut self, chance: f32) -> bool {
        self.fraction() < chance
    }

    /// Returns a random one of `items`.
    pub fn pick<T>(&mut self, mut items: impl Iterator<Item = T> + Clone) -> Option<T> {
        let count = items.clone().count();
        items.nth(self.below(count))
    }

    /// Removes and returns a random one of `items`. The order of the rest changes.
    pub fn take<T>(&mut self, items: &mut Vec<T>) -> Option<T> {
        (!items.is_empty()).then(|| items.swap_remove(self.below(items.len())))
    }
}

/// Returns a random number that depends only on the seed and the position.
pub(crate) fn hash_at(seed: u64, position: IVec2) -> u32 {
    let position = u64::from(position.x as u32) << 32 | u64::from(position.y as u32);
    (scramble(scramble(seed) ^ position) >> 32) as u32
}

/// Applies SplitMix64's finaliser, which makes neighbouring seeds unrelated.
fn scramble(value: u64) -> u64 {
    let value = value.wrapping_add(0x9e37_79b9_7f4a_7c15);
    let value = (value ^ (value >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let value = (value ^ (value >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    value ^ (value >> 31)
}
