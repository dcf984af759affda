//! Why no standstill lasts: an agent that is stuck for no good reason squeezes past.
//!
//! Waiting in a queue or in the pack at the goal is a good reason. Being held by strangers is not,
//! and neither is being wedged in a gap beside one's own company.

use fearless_simd::prelude::*;

use super::scene::Tick;
use crate::crowd::plane::lanes::{Bits, Floats, Mask, only};
use crate::crowd::state::mind::{HELD, IMPATIENCE, IN_PACK, WEDGED, flagged, who_has};

/// Below this share of the stride that it means to take, an agent gets nowhere.
const STUCK: f32 = 0.25;
/// In the units of the timers: the wait before it starts to squeeze, and until it fits anywhere.
const GRACE: u32 = 128;
const LIMIT: u32 = 800;

/// What the first pass found of eight agents, a bit for each.
#[derive(Clone, Copy, Default)]
pub struct Felt {
    pub blocked: u8,
    pub touched: u8,
    /// By a friend of another company or bulk.
    pub opposed: u8,
    /// More deeply than a pack at rest is.
    pub pressed: u8,
}

/// From 0 to 1.
#[inline(always)]
pub fn squeeze<S: Simd>(minds: Bits<S>) -> Floats<S> {
    ((IMPATIENCE.floats_of(minds) - GRACE as f32) * (1.0 / (LIMIT - GRACE - 32) as f32))
        .max(0.0)
        .min(1.0)
}

/// It goes down to minus the radius, at which a body passes one of its own size.
#[inline(always)]
pub fn girth<S: Simd>(radius: Floats<S>, minds: Bits<S>) -> Floats<S> {
    radius - only(who_has(minds, WEDGED), radius * squeeze(minds) * 2.0)
}

/// `progress` is a share of the stride that it meant to take, if it `walks`.
#[inline(always)]
pub fn after_tick<S: Simd>(
    minds: Bits<S>,
    progress: Floats<S>,
    walks: Mask<S>,
    felt: Felt,
    tick: Tick,
) -> Bits<S> {
    let simd = minds.simd;
    let mask = |bits: u8| Mask::from_bitmask(simd, bits.into());
    let is_held = mask(felt.touched) & progress.simd_lt(STUCK);
    let frets = is_held & walks & !who_has(minds, IN_PACK) & mask(felt.opposed | !felt.blocked);
    let (old, units) = (IMPATIENCE.of(minds), u32::from(tick.timer_units));
    // It fades slowly among strangers, or it would be gone halfway past one.
    let fade = mask(felt.opposed).select(
        Bits::splat(simd, units * (tick.number & 1)),
        Bits::splat(simd, units),
    );
    let new = frets.select((old + units).min(LIMIT), old.max(fade) - fade);
    let is_wedged = (frets & !mask(felt.opposed)) | (!frets & who_has(minds, WEDGED));
    flagged(
        flagged(IMPATIENCE.with_each(minds, new), HELD, is_held),
        WEDGED,
        is_wedged,
    )
}
