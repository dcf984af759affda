//! The generators' only source of chance.
//!
//! A seed's layout is promised for good, so this takes nothing but raw PCG output from a crate:
//! `rand`'s distributions and shuffles may change between its versions.

use glam::IVec2;
use rand::Rng;
use rand_pcg::Pcg32;

/// As many steps as an `f32` tells apart between 0 and 1, so scaling a chance by it is exact.
const CHANCE_STEPS: u32 = 1 << 24;

pub(crate) struct Dice(Pcg32);

impl Dice {
    /// Each phase of a generator takes its own `stream`, so that the settings of a later phase
    /// do not disturb an earlier one.
    pub fn new(seed: u64, stream: u64) -> Self {
        Self(Pcg32::new(scramble(seed), stream))
    }

    /// A number under `count`.
    pub fn below(&mut self, count: usize) -> usize {
        ((u64::from(self.0.next_u32()) * count as u64) >> 32) as usize
    }

    /// A number from `low` to `high`, both included.
    pub fn between(&mut self, low: i32, high: i32) -> i32 {
        low + self.below((high - low + 1) as usize) as i32
    }

    /// A place from `low` to `high`, both included.
    pub fn place_between(&mut self, low: IVec2, high: IVec2) -> IVec2 {
        IVec2::new(self.between(low.x, high.x), self.between(low.y, high.y))
    }

    /// A number from 0 up to, but never, 1.
    pub fn fraction(&mut self) -> f32 {
        (self.0.next_u32() % CHANCE_STEPS) as f32 / CHANCE_STEPS as f32
    }

    pub fn chance(&mut self, chance: f32) -> bool {
        self.fraction() < chance
    }

    /// One of `items`.
    pub fn pick<T>(&mut self, mut items: impl Iterator<Item = T> + Clone) -> Option<T> {
        let count = items.clone().count();
        items.nth(self.below(count))
    }

    /// Removes one of `items`, and disturbs the order of the rest.
    pub fn take<T>(&mut self, items: &mut Vec<T>) -> Option<T> {
        (!items.is_empty()).then(|| items.swap_remove(self.below(items.len())))
    }
}

/// A number that depends on nothing but the seed and the place.
pub(crate) fn roll_at(seed: u64, place: IVec2) -> u32 {
    let place = u64::from(place.x as u32) << 32 | u64::from(place.y as u32);
    (scramble(scramble(seed) ^ place) >> 32) as u32
}

/// SplitMix64's finaliser, which makes neighbouring seeds unrelated.
fn scramble(value: u64) -> u64 {
    let value = value.wrapping_add(0x9e37_79b9_7f4a_7c15);
    let value = (value ^ (value >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let value = (value ^ (value >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    value ^ (value >> 31)
}
