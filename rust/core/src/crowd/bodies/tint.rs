//! Packs an agent's tint into 32 bits.
//!
//! Red, green and blue take one byte each. They share an exponent of three bits, so that a tint can
//! brighten. The last five bits are the transparency.

use fearless_simd::prelude::*;
use glam::Vec4;

use crate::crowd::error::MAX_TINT;
use crate::crowd::geometry::lanes::{Bits, Floats};

const EXPONENT_SHIFT: u32 = 24;
const TRANSPARENCY_SHIFT: u32 = 27;
const TRANSPARENT: f32 = 31.0;

pub fn pack(tint: Vec4) -> u32 {
    let color = tint.truncate().min(glam::Vec3::splat(MAX_TINT));
    let scale = (color.max_element().ceil() as u32).next_power_of_two();
    let bytes = (color * (255.0 / scale as f32)).round().as_u8vec3();
    let transparency = ((1.0 - tint.w) * TRANSPARENT).round() as u32;
    u32::from_le_bytes(bytes.extend(0).into())
        | scale.ilog2() << EXPONENT_SHIFT
        | transparency << TRANSPARENCY_SHIFT
}

pub fn unpack(tint: u32) -> Vec4 {
    let [red, green, blue, _] = tint.to_le_bytes().map(f32::from);
    let scale = (1 << (tint >> EXPONENT_SHIFT & 7)) as f32;
    (glam::Vec3::new(red, green, blue) / 255.0 * scale)
        .extend(1.0 - (tint >> TRANSPARENCY_SHIFT) as f32 / TRANSPARENT)
}

/// Works like [`unpack`] on each lane.
#[inline(always)]
pub fn unpack_each<S: Simd>(tints: Bits<S>) -> [Floats<S>; 4] {
    let exponents = (tints >> EXPONENT_SHIFT & 7) << (f32::MANTISSA_DIGITS - 1);
    let scale: Floats<S> = (exponents + (1.0_f32 / 255.0).to_bits()).bitcast();
    [
        to_floats(tints & 0xff) * scale,
        to_floats(tints >> 8 & 0xff) * scale,
        to_floats(tints >> 16 & 0xff) * scale,
        to_floats(tints >> TRANSPARENCY_SHIFT) * (-1.0 / TRANSPARENT) + 1.0,
    ]
}

/// Returns the bits that are zero in an opaque tint.
#[inline(always)]
pub fn transparencies<S: Simd>(tints: Bits<S>) -> Bits<S> {
    tints >> TRANSPARENCY_SHIFT
}

#[inline(always)]
fn to_floats<S: Simd>(bits: Bits<S>) -> Floats<S> {
    bits.cast_signed().to_float()
}
