//! Writes the instances of a 3D crowd.

use fearless_simd::f32x4;
use fearless_simd::prelude::*;
use glam::{Affine3A, Vec2};

use super::animation::{Blend, ClipLayer};
use super::look_table::LookTable;
use super::packing::{FLOATS_3D, FULL_WEIGHT, as_half_float, store, transpose};
use super::poses::{DrawnBodies, DrawnCircles, Poses};
use crate::crowd::geometry::lanes::{Floats, LANES, Vectors, load, set_lanes};

/// The number of steps in which a pose is interpolated between two rows of the pose texture.
const STEPS_PER_ROW: u32 = 8;
/// The tangent of the angle by which a model leans forward to attack if it has no attack clip.
const LUNGE: f32 = 0.35;

/// The floats of eight instances, in rows of four. It is indexed by row and then by lane.
pub type Rows3d<S> = [[f32x4<S>; LANES]; FLOATS_3D / 4];

#[inline(always)]
pub fn write_chunk_3d<S: Simd>(
    simd: S,
    bodies: &DrawnBodies,
    scale_per_radius: f32,
    placement: &Affine3A,
    first_block: usize,
    visible: &[u8],
    out: &mut [[f32; FLOATS_3D]],
) {
    let mut out = out.iter_mut();
    for (block, &visible) in (first_block..).zip(visible) {
        if visible == 0 {
            continue;
        }
        let DrawnCircles { position, radius } = bodies.circles(simd, block);
        let (rise, poses) = (bodies.rises(simd, block), bodies.poses(simd, block));
        let quads = instance_rows(position, rise, radius * scale_per_radius, poses, placement);
        for (lane, instance) in set_lanes(visible.into()).zip(&mut out) {
            store(&quads, lane, instance);
        }
    }
}

/// Returns the rows for the visible bodies of `block`, using the look of each body's kind.
#[inline(always)]
pub fn rows_with_looks<S: Simd>(
    simd: S,
    looks: &LookTable,
    block: usize,
    visible: u8,
    placement: &Affine3A,
) -> Rows3d<S> {
    let bodies = &looks.bodies;
    let (circles, mut poses) = (bodies.circles(simd, block), bodies.poses(simd, block));
    let (mut scales, mut custom) = ([1.0; LANES], poses.custom.map(|values| values.to_array()));
    let (mut cosines, mut sines) = (poses.tilt.x.to_array(), poses.tilt.y.to_array());
    for lane in set_lanes(visible.into()) {
        let prepared = looks.of_kind(bodies.kind_and_entry(block, lane).0);
        scales[lane] = prepared.scale_per_radius;
        let Some(animator) = &prepared.animator else {
            continue;
        };
        let blend = animator.blend(&bodies.animation_input(block, lane, poses.facing.lane(lane)));
        if blend.lunge > 0.0 {
            (cosines[lane], sines[lane]) = Vec2::new(1.0, -LUNGE * blend.lunge).normalize().into();
        } else if animator.clips.death.is_some() {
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
    let scale = circles.radius * load(simd, &scales);
    let rise = bodies.rises(simd, block);
    instance_rows(circles.position, rise, scale, poses, placement)
}

/// Returns the custom data that `crowd_model.gdshaderinc` reads. The first three numbers are the
/// positions of the three layers in the pose texture. The fourth holds the weights of the last two
/// layers and the hit flash, in five bits each.
#[inline(always)]
fn encode(blend: &Blend, flash: f32) -> [u32; 4] {
    let place = |layer: &ClipLayer| {
        let steps = (layer.clip.frames * STEPS_PER_ROW) as f32;
        layer.clip.first * STEPS_PER_ROW + (layer.progress * steps + 0.5) as u32
    };
    let five_bits = |share: f32| (share * FULL_WEIGHT + 0.5) as u32;
    let [first, second, third] = &blend.layers;
    let (both, last) = (five_bits(1.0 - first.weight), five_bits(third.weight));
    let weights = both.saturating_sub(last) | last << 5 | five_bits(flash) << 10;
    [place(first), place(second), place(third), weights]
}

#[inline(always)]
fn instance_rows<S: Simd>(
    position: Vectors<S>,
    rise: Floats<S>,
    scale: Floats<S>,
    poses: Poses<S>,
    placement: &Affine3A,
) -> Rows3d<S> {
    let (facing, tilt) = (poses.facing, poses.tilt);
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
    (quads[3], quads[4]) = (transpose(poses.color), transpose(poses.custom));
    quads
}
