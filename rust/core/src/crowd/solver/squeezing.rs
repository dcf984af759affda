//! Why no standstill lasts: an agent that is stuck for no good reason squeezes past.
//!
//! Waiting in a queue or in the pack at the goal is a good reason. Being held by strangers is not,
//! and neither is being wedged in a gap beside one's own company.

use fearless_simd::prelude::*;

use super::context::Substep;
use crate::crowd::bodies::status::{HELD, IMPATIENCE, IN_PACK, WEDGED, flagged, who_has};
use crate::crowd::geometry::lanes::{Bits, Floats, Mask, only};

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
pub fn squeeze<S: Simd>(statuses: Bits<S>) -> Floats<S> {
    ((IMPATIENCE.floats_of(statuses) - GRACE as f32) * (1.0 / (LIMIT - GRACE - 32) as f32))
        .max(0.0)
        .min(1.0)
}

/// It goes down to minus the radius, at which a body passes one of its own size.
#[inline(always)]
pub fn girth<S: Simd>(radius: Floats<S>, statuses: Bits<S>) -> Floats<S> {
    radius - only(who_has(statuses, WEDGED), radius * squeeze(statuses) * 2.0)
}

/// `progress` is a share of the stride that it meant to take, if it `walks`.
#[inline(always)]
pub fn after_substep<S: Simd>(
    statuses: Bits<S>,
    progress: Floats<S>,
    walks: Mask<S>,
    felt: Felt,
    substep: Substep,
) -> Bits<S> {
    let simd = statuses.simd;
    let mask = |bits: u8| Mask::from_bitmask(simd, bits.into());
    let is_held = mask(felt.touched) & progress.simd_lt(STUCK);
    let frets = is_held & walks & !who_has(statuses, IN_PACK) & mask(felt.opposed | !felt.blocked);
    let (old, units) = (IMPATIENCE.of(statuses), u32::from(substep.timer_units));
    // It fades slowly among strangers, or it would be gone halfway past one.
    let fade = mask(felt.opposed).select(
        Bits::splat(simd, units * (substep.number & 1)),
        Bits::splat(simd, units),
    );
    let new = frets.select((old + units).min(LIMIT), old.max(fade) - fade);
    let is_wedged = (frets & !mask(felt.opposed)) | (!frets & who_has(statuses, WEDGED));
    flagged(
        flagged(IMPATIENCE.with_each(statuses, new), HELD, is_held),
        WEDGED,
        is_wedged,
    )
}
