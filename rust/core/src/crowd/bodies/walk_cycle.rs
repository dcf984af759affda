//! How far an agent has walked and how much it is walking, in one word.
//!
//! It knows nothing of any clip, so a look can change at any time and no result depends on one.

use fearless_simd::prelude::*;

use crate::crowd::geometry::lanes::{Bits, Floats, Ints};

/// The low byte goes from standing to walking. The rest counts ground, and wraps after `LAP` radii.
pub const WEIGHT: u32 = 0xff;
const LAP: f32 = 4096.0;
const UNITS_PER_RADIUS: f32 = (1 << 24) as f32 / LAP;
/// The seconds that one clip takes to fade into another.
pub const CROSS_FADE: f32 = 0.2;

/// For one that stands, at a random `share` of the lap.
pub fn start_at(share: f32) -> u32 {
    (share * u32::MAX as f32) as u32 & !WEIGHT
}

/// After `seconds` in which the agents went `radii` forward, and were `wanted` from 0 to 1 to walk.
#[inline(always)]
pub fn advance<S: Simd>(
    old: Bits<S>,
    radii: Floats<S>,
    wanted: Floats<S>,
    seconds: f32,
) -> Bits<S> {
    let whole = |value: Floats<S>| value.round_ties_even().to_int::<Ints<S>>().cast_unsigned();
    let weight: Floats<S> = (old & WEIGHT).cast_signed().to_float();
    let most = (WEIGHT as f32 * seconds / CROSS_FADE).max(1.0);
    let change = (wanted * WEIGHT as f32 - weight).max(-most).min(most);
    ((old & !WEIGHT) + (whole(radii * UNITS_PER_RADIUS) << 8)) | whole(weight + change)
}

#[inline]
pub fn walk_weight(walk_cycle: u32) -> f32 {
    (walk_cycle & WEIGHT) as f32 * (1.0 / WEIGHT as f32)
}

/// How many cycles of a walk that covers `stride` radii make a lap.
pub fn cycles_per_lap(stride: f32) -> u32 {
    ((LAP / stride + 0.5) as u32).max(1)
}

/// Where it is in the walk's cycle, as a share of the range of a `u32`.
#[inline]
pub fn walk_phase(walk_cycle: u32, cycles_per_lap: u32) -> u32 {
    (walk_cycle & !WEIGHT).wrapping_mul(cycles_per_lap)
}

/// Like [`walk_phase`] for eight agents, from 0 to 1.
#[inline(always)]
pub fn walk_phases<S: Simd>(walk_cycles: Bits<S>, cycles_per_lap: u32) -> Floats<S> {
    let phases = ((walk_cycles & !WEIGHT) * cycles_per_lap) >> 8;
    phases.cast_signed().to_float::<Floats<S>>() * (1.0 / (1 << 24) as f32)
}
