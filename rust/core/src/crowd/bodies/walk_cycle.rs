//! Packs the state of an agent's walk animation into one `u32`. The low byte is the blend weight
//! from standing to walking, and the other bytes count the distance walked.
//!
//! The state does not depend on any clip, so an agent's look can change at any time without
//! affecting the simulation.

use fearless_simd::prelude::*;

use crate::crowd::geometry::lanes::{Bits, Floats, Ints};

/// The bits of the blend weight.
pub const WEIGHT: u32 = 0xff;
/// The distance after which the counter wraps around, in the agent's radii.
const LAP: f32 = 4096.0;
const UNITS_PER_RADIUS: f32 = (1 << 24) as f32 / LAP;
/// The seconds that one clip takes to fade into another.
pub const CROSS_FADE: f32 = 0.2;

/// Returns the state of a standing agent whose counter is at `share` of a lap, from 0 to 1.
pub fn start_at(share: f32) -> u32 {
    (share * u32::MAX as f32) as u32 & !WEIGHT
}

/// Returns the state after the agents have walked `radii` forward in `seconds`. The blend weight
/// moves towards `wanted`, which is from 0 to 1.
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

/// Returns the state of an agent that is in full stride and has walked `radii` farther.
pub fn walk_on(walk_cycle: u32, radii: f32) -> u32 {
    walk_cycle.wrapping_add(((radii * UNITS_PER_RADIUS) as u32) << 8) | WEIGHT
}

/// Returns the state as it was before the agent walked its last `radii`.
#[inline]
pub fn rewind(walk_cycle: u32, radii: f32) -> u32 {
    walk_cycle.wrapping_sub(((radii * UNITS_PER_RADIUS) as u32) << 8)
}

#[inline(always)]
pub fn walk_weights<S: Simd>(walk_cycles: Bits<S>) -> Floats<S> {
    (walk_cycles & WEIGHT).cast_signed().to_float::<Floats<S>>() * (1.0 / WEIGHT as f32)
}

/// Returns the whole number of walk cycles in a lap, if one cycle covers about `stride` radii.
pub fn cycles_per_lap(stride: f32) -> u32 {
    ((LAP / stride + 0.5) as u32).max(1)
}

/// Returns the position of each agent within its walk cycle, from 0 to 1.
#[inline(always)]
pub fn walk_phases<S: Simd>(walk_cycles: Bits<S>, cycles_per_lap: u32) -> Floats<S> {
    cycle_shares((walk_cycles & !WEIGHT) * cycles_per_lap)
}

/// Converts positions in a cycle that spans the whole range of a `u32` to numbers from 0 to 1.
#[inline(always)]
pub fn cycle_shares<S: Simd>(phases: Bits<S>) -> Floats<S> {
    (phases >> 8).cast_signed().to_float::<Floats<S>>() * (1.0 / (1 << 24) as f32)
}
