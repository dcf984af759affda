//! A *tag* is one 32-bit word that holds what the contact solver needs to know about an agent.
//!
//! Agents of one *group* have the same goal, so the agent with farther to go gives way. Distances
//! to different goals cannot be compared, so between groups the rest of the tag decides.

use fearless_simd::prelude::*;

use crate::crowd::geometry::lanes::{Bits, Floats, Ints};

pub const GROUP: u32 = (1 << 13) - 1;
/// This bit marks an agent that is much heavier than most of its group, which then gives way to it.
pub const HEAVY_IN_GROUP: u32 = 1 << 13;
const TEAM_SHIFT: u32 = 14;
pub const TEAM: u32 = 31 << TEAM_SHIFT;
const MASS_CLASS_SHIFT: u32 = 19;
const MASS_CLASS: u32 = 255 << MASS_CLASS_SHIFT;
const STANCE_SHIFT: u32 = 27;
const SQUEEZE_SHIFT: u32 = 29;
pub const FULL_SQUEEZE: f32 = 7.0;

/// Agents with no goal belong to one of these three groups. Other groups start at [`FIRST_GROUP`].
pub const STANDING: u32 = 0;
pub const WANDERING: u32 = 1;
pub const PAUSED: u32 = 2;
pub const FIRST_GROUP: u32 = 3;
/// An agent that has a goal of its own gets one of the groups from this one on.
pub const FIRST_OWN_GROUP: u32 = 1 << 12;

/// An agent gives way to an agent this many mass classes above it, which is about 1.7 times its
/// mass.
pub const OUTWEIGHS: u8 = 3;

#[derive(Clone, Copy)]
pub enum Stance {
    Settled = 0,
    Wandering = 1,
    Passing = 2,
    /// The agent pushes aside every agent of a lower stance, and is not pushed back.
    Dashing = 3,
}

/// Group and team numbers that do not fit in their bits wrap around, and then count as equal.
pub fn tag(group: u32, team: usize, mass_class: u8) -> u32 {
    group & GROUP | (team as u32) << TEAM_SHIFT & TEAM | u32::from(mass_class) << MASS_CLASS_SHIFT
}

pub fn mass_class_in(tag: u32) -> u8 {
    (tag >> MASS_CLASS_SHIFT) as u8
}

/// Adds the stance and the squeeze to the tags. `squeeze` ranges from 0 to [`FULL_SQUEEZE`].
#[inline(always)]
pub fn with_stance<S: Simd>(tags: Bits<S>, stance: Bits<S>, squeeze: Floats<S>) -> Bits<S> {
    let squeeze: Bits<S> = squeeze.to_int::<Ints<S>>().cast_unsigned();
    tags | stance << STANCE_SHIFT | squeeze << SQUEEZE_SHIFT
}

/// Returns the bits in which another agent's tag must be equal to `own` for the distance to the
/// goal to decide who gives way. Within a group, masses matter only if one of the two is heavy.
#[inline(always)]
pub fn deciding_bits<S: Simd>(own: Bits<S>) -> Bits<S> {
    let always = Bits::splat(own.simd, GROUP | TEAM | HEAVY_IN_GROUP);
    (own & HEAVY_IN_GROUP)
        .simd_ne(0)
        .select(always | MASS_CLASS, always)
}

#[inline(always)]
pub fn mass_class<S: Simd>(tags: Bits<S>) -> Floats<S> {
    ((tags & MASS_CLASS) >> MASS_CLASS_SHIFT)
        .cast_signed()
        .to_float()
}

#[inline(always)]
pub fn stance<S: Simd>(tags: Bits<S>) -> Floats<S> {
    ((tags >> STANCE_SHIFT) & 3).cast_signed().to_float()
}

#[inline(always)]
pub fn squeeze<S: Simd>(tags: Bits<S>) -> Floats<S> {
    (tags >> SQUEEZE_SHIFT).cast_signed().to_float()
}
