//! A *tag* is what a body tells those who touch it, in one word.
//!
//! Agents of one *company* have the same goal, so the one with farther to go gives way. Between
//! others that means nothing, and the rest of the tag decides.

use fearless_simd::prelude::*;

use crate::crowd::geometry::lanes::{Bits, Floats, Ints, Mask};

pub const GROUP: u32 = (1 << 13) - 1;
/// It outweighs most of its own company, and so has the way among them too.
pub const WADES: u32 = 1 << 13;
const TEAM_SHIFT: u32 = 14;
pub const TEAM: u32 = 31 << TEAM_SHIFT;
const MASS_CLASS_SHIFT: u32 = 19;
const MASS_CLASS: u32 = 255 << MASS_CLASS_SHIFT;
const STANCE_SHIFT: u32 = 27;
const SQUEEZE_SHIFT: u32 = 29;
pub const FULL_SQUEEZE: f32 = 7.0;

/// The companies of those who have no goal, and the first of the others.
pub const STANDING: u32 = 0;
pub const STROLLING: u32 = 1;
pub const PAUSED: u32 = 2;
pub const FIRST_GROUP: u32 = 3;

/// A difference of this many steps of bulk, which is about 1.7 times the mass, gives the way.
pub const OUTWEIGHS: u8 = 3;

#[derive(Clone, Copy)]
pub enum Stance {
    Settled = 0,
    Strolling = 1,
    Passing = 2,
}

/// Past the numbers that fit, some companies and teams take each other for their own.
pub fn tag(group: u32, team: usize, mass_class: u8) -> u32 {
    group & GROUP | (team as u32) << TEAM_SHIFT & TEAM | u32::from(mass_class) << MASS_CLASS_SHIFT
}

pub fn mass_class_in(tag: u32) -> u8 {
    (tag >> MASS_CLASS_SHIFT) as u8
}

/// `squeeze` is from 0 to [`FULL_SQUEEZE`].
#[inline(always)]
pub fn posed<S: Simd>(tags: Bits<S>, stance: Bits<S>, squeeze: Floats<S>) -> Bits<S> {
    let squeeze: Bits<S> = squeeze.to_int::<Ints<S>>().cast_unsigned();
    tags | stance << STANCE_SHIFT | squeeze << SQUEEZE_SHIFT
}

/// Whether more than the way left may decide between them.
#[inline(always)]
pub fn differ<S: Simd>(one: Bits<S>, other: Bits<S>) -> Mask<S> {
    ((one ^ other) & (GROUP | TEAM | MASS_CLASS)).simd_ne(0)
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
