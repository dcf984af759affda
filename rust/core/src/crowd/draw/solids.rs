//! The instances of 3D.

use fearless_simd::f32x4;
use fearless_simd::prelude::*;
use glam::{Affine3A, Vec2};

use super::animation::{Blend, ClipLayer};
use super::packing::{FLOATS_3D, FULL_WEIGHT, as_half_float, store, transpose};
use super::poses::{Cast, Poses, Spots};
use super::wardrobe::Wardrobe;
use crate::crowd::plane::lanes::{Floats, LANES, Vectors, load, set_lanes};

/// The places that a pose can have between two rows.
const STEPS_PER_ROW: u32 = 8;
/// The tangent of the angle by which a model with no attack clip leans into its blow.
const LUNGE: f32 = 0.35;

pub type SolidRows<S> = [[f32x4<S>; LANES]; FLOATS_3D / 4];

#[inline(always)]
pub fn write_solids<S: Simd>(
    simd: S,
    cast: &Cast,
    scale_per_radius: f32,
    placement: &Affine3A,
    first_block: usize,
    visible: &[u8],
    out: &mut [[f32; FLOATS_3D]],
) {
    let mut out = out.iter_mut();
    for (block, &visible) in (first_block..)
        .zip(visible)
        .filter(|(_, visible)| **visible != 0)
    {
        let Spots { position, radius } = cast.spots(simd, block);
        let quads = solid_rows(
            (position, cast.rises(simd, block)),
            radius * scale_per_radius,
            cast.poses(simd, block),
            placement,
        );
        for (lane, instance) in set_lanes(visible.into()).zip(&mut out) {
            store(&quads, lane, instance);
        }
    }
}

/// The bodies of `block` that are `visible`, each in the look of its kind.
#[inline(always)]
pub fn dressed_rows<S: Simd>(
    simd: S,
    wardrobe: &Wardrobe,
    (block, visible): (usize, u8),
    placement: &Affine3A,
) -> SolidRows<S> {
    let cast = &wardrobe.cast;
    let (spots, mut poses) = (cast.spots(simd, block), cast.poses(simd, block));
    let (mut scales, mut custom) = ([1.0; LANES], poses.custom.map(|values| values.to_array()));
    let (mut cosines, mut sines) = (poses.tilt.x.to_array(), poses.tilt.y.to_array());
    for lane in set_lanes(visible.into()) {
        let costume = wardrobe.costume(cast.kind_and_entry(block, lane).0);
        scales[lane] = costume.scale_per_radius;
        let Some(director) = &costume.director else {
            continue;
        };
        let blend = director.blend(&cast.performer(block, lane, poses.facing.lane(lane)));
        if blend.lunge > 0.0 {
            (cosines[lane], sines[lane]) = Vec2::new(1.0, -LUNGE * blend.lunge).normalize().into();
        } else if director.clips.death.is_some() {
            (cosines[lane], sines[lane]) = (1.0, 0.0);
        }
        let coded = encode(&blend, custom[3][lane]);
        (custom.iter_mut().zip(coded))
            .for_each(|(values, bits)| values[lane] = as_half_float(bits));
    }
    poses.tilt = Vectors::load(simd, &cosines, &sines);
    poses.custom = [
        load(simd, &custom[0]),
        load(simd, &custom[1]),
        load(simd, &custom[2]),
        load(simd, &custom[3]),
    ];
    solid_rows(
        (spots.position, cast.rises(simd, block)),
        spots.radius * load(simd, &scales),
        poses,
        placement,
    )
}

/// Three places in the table of poses, then the weights of the last two and the flash.
#[inline(always)]
fn encode(blend: &Blend, flash: f32) -> [u32; 4] {
    let place = |layer: &ClipLayer| {
        let steps = (layer.clip.frames * STEPS_PER_ROW) as f32;
        layer.clip.first * STEPS_PER_ROW + (layer.progress * steps + 0.5) as u32
    };
    let five_bits = |share: f32| (share * FULL_WEIGHT + 0.5) as u32;
    let [first, second, third] = &blend.layers;
    let (both, last) = (five_bits(1.0 - first.weight), five_bits(third.weight));
    [
        place(first),
        place(second),
        place(third),
        both.saturating_sub(last) | last << 5 | five_bits(flash) << 10,
    ]
}

#[inline(always)]
fn solid_rows<S: Simd>(
    (position, rise): (Vectors<S>, Floats<S>),
    scale: Floats<S>,
    Poses {
        facing,
        tilt,
        color,
        custom,
        ..
    }: Poses<S>,
    placement: &Affine3A,
) -> SolidRows<S> {
    let mut quads = [[f32x4::splat(scale.simd, 0.0); LANES]; FLOATS_3D / 4];
    for (axis, quad) in quads[..3].iter_mut().enumerate() {
        let row = placement.matrix3.row(axis);
        let forward = (facing.x * row.x + facing.y * row.z) * scale;
        let up = scale * row.y;
        *quad = transpose([
            (facing.y * row.x - facing.x * row.z) * scale,
            up * tilt.x - forward * tilt.y,
            forward * tilt.x + up * tilt.y,
            position.x * row.x + position.y * row.z + rise * row.y + placement.translation[axis],
        ]);
    }
    (quads[3], quads[4]) = (transpose(color), transpose(custom));
    quads
}
