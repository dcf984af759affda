//! Breaks deadlocks by letting a stuck agent squeeze past its neighbours.
//!
//! An agent squeezes when another group holds it up, or when it is wedged in a gap beside its own
//! group. It does not squeeze while it waits in a queue or in the pack at its goal.

use fearless_simd::prelude::*;

use super::context::Substep;
use crate::crowd::bodies::status::{
    Activity, HELD, IMPATIENCE, IN_PACK, PRESSED, WEDGED, flagged, who_has,
};
use crate::crowd::geometry::lanes::{Bits, Floats, Ints, Mask, only};

/// An agent is stuck if it covers less than this fraction of its intended stride.
const STUCK: f32 = 0.25;
/// How long an agent is stuck before it starts to squeeze, in 256ths of a second.
const SQUEEZE_DELAY: u32 = 128;
/// The most impatience that an agent builds up, in the same unit. It then fits through any gap.
const MAX_IMPATIENCE: u32 = 800;
/// At most this many strides backward add to the impatience in one substep.
const LONGEST_SETBACK: f32 = 3.0;

/// The kinds of contact that the first pass found for a block, with one bit for each agent.
#[derive(Clone, Copy, Default)]
pub struct ContactFlags {
    /// The agent presses into a body ahead of it.
    pub blocked: u8,
    pub touched: u8,
    /// The agent touches a teammate of another group or of a very different mass.
    pub opposed: u8,
    /// The agent overlaps a body more deeply than agents in a resting pack do.
    pub pressed: u8,
}

#[inline(always)]
pub fn who_follows_a_route<S: Simd>(statuses: Bits<S>) -> Mask<S> {
    Activity::Follow.who(statuses) | Activity::FollowPath.who(statuses)
}

/// Returns how hard each agent squeezes, from 0 to 1.
#[inline(always)]
pub fn squeeze<S: Simd>(statuses: Bits<S>) -> Floats<S> {
    ((IMPATIENCE.floats_of(statuses) - SQUEEZE_DELAY as f32)
        * (1.0 / (MAX_IMPATIENCE - SQUEEZE_DELAY - 32) as f32))
        .max(0.0)
        .min(1.0)
}

/// Returns the radius for contacts with other agents. For a wedged agent it falls as far as
/// `-radius`, at which the agent passes through a body of its own size.
#[inline(always)]
pub fn contact_radius<S: Simd>(radius: Floats<S>, statuses: Bits<S>) -> Floats<S> {
    radius - only(who_has(statuses, WEDGED), radius * squeeze(statuses) * 2.0)
}

/// Updates the impatience and the `HELD`, `WEDGED` and `PRESSED` flags in `statuses`. `progress` is
/// the fraction of its intended stride that each agent covered, and is negative if it went
/// backward.
#[inline(always)]
pub fn after_substep<S: Simd>(
    statuses: Bits<S>,
    progress: Floats<S>,
    walks: Mask<S>,
    flags: ContactFlags,
    substep: Substep,
) -> Bits<S> {
    let simd = statuses.simd;
    let mask = |bits: u8| Mask::from_bitmask(simd, bits.into());
    let is_held = mask(flags.touched) & progress.simd_lt(STUCK);
    let is_stuck =
        is_held & walks & !who_has(statuses, IN_PACK) & mask(flags.opposed | !flags.blocked);
    let (old, units) = (IMPATIENCE.of(statuses), u32::from(substep.timer_units));
    // Impatience fades at half the rate beside another group, or it would run out halfway past an
    // agent. It must fade in every substep, because an agent may be stuck only in every other one.
    let slow_fade = Bits::splat(simd, (units + (substep.number & 1)) / 2);
    let fade = mask(flags.opposed).select(slow_fade, Bits::splat(simd, units));
    // Being thrown back counts for the progress that it undoes.
    let setback = only(
        mask(flags.opposed) & who_follows_a_route(statuses),
        (-progress).max(0.0).min(LONGEST_SETBACK) * units as f32,
    );
    let gain = setback.to_int::<Ints<S>>().cast_unsigned() + units;
    let new = is_stuck.select((old + gain).min(MAX_IMPATIENCE), old.max(fade) - fade);
    let is_wedged = (is_stuck & !mask(flags.opposed)) | (!is_stuck & who_has(statuses, WEDGED));
    let statuses = flagged(IMPATIENCE.with_each(statuses, new), HELD, is_held);
    flagged(
        flagged(statuses, WEDGED, is_wedged),
        PRESSED,
        mask(flags.pressed),
    )
}
