//! Writes the instances of a 3D crowd.

use fearless_simd::prelude::*;
use glam::{Affine3A, Vec2};

use super::animation::{Blend, ClipLayer};
use super::bodies::{DrawnBodies, DrawnCircles};
use super::look_table::LookTable;
use super::packing::{FLOATS_3D, FULL_WEIGHT, as_half_floats, prefetch_instances, store_instances};
use super::poses::Poses;
use crate::crowd::geometry::lanes::{
    Bits, Floats, Ints, LANES, Mask, Vectors, lane_groups, set_lanes, splat,
};

/// The number of steps in which a pose is interpolated between two rows of the pose texture.
pub const STEPS_PER_ROW: f32 = 8.0;
/// The tangent of the angle by which a model leans forward to attack if it has no attack clip.
const LUNGE: f32 = 0.35;

/// The number of blocks whose values are computed before any of them is stored. The work on one
/// block is a long chain, and only in a short loop can the processor start on the next block
/// meanwhile.
pub const BLOCKS_PER_ROUND: usize = 8;

/// Each float of an instance, for eight agents.
pub type Columns3d<S> = [Floats<S>; FLOATS_3D];

#[inline(always)]
pub fn write_chunk_3d<S: Simd>(
    simd: S,
    bodies: &DrawnBodies,
    scale_per_radius: f32,
    placement: &Affine3A,
    first_block: usize,
    visible: &[u8],
    mut out: &mut [[f32; FLOATS_3D]],
) {
    let mut round = [[splat(simd, 0.0); FLOATS_3D]; BLOCKS_PER_ROUND];
    let rounds = visible.chunks(BLOCKS_PER_ROUND).enumerate();
    for (start, own) in rounds.map(|(index, own)| (index * BLOCKS_PER_ROUND, own)) {
        for ((index, &lanes), columns) in (start..).zip(own).zip(&mut round) {
            if lanes != 0 {
                let block = first_block + index;
                let DrawnCircles { position, radius } = bodies.circles(simd, block);
                let (rise, poses) = (bodies.rises(simd, block), bodies.poses(simd, block));
                *columns =
                    instance_columns(position, rise, radius * scale_per_radius, poses, placement);
            }
        }
        for (&lanes, columns) in own.iter().zip(&round) {
            let part = out.split_off_mut(..lanes.count_ones() as usize);
            let ahead = (BLOCKS_PER_ROUND - 1) * LANES;
            prefetch_instances(out.get(ahead..ahead + LANES).unwrap_or_default());
            store_instances(columns, lanes, part.unwrap_or_default());
        }
    }
}

/// Starts loading the block of a chunk that comes one round after the block at `index`.
#[inline(always)]
pub fn prefetch_ahead(bodies: &DrawnBodies, first_block: usize, visible: &[u8], index: usize) {
    let ahead = index + BLOCKS_PER_ROUND;
    if let Some(visible) = visible.get(ahead..=ahead) {
        bodies.prefetch(first_block + ahead, visible);
    }
}

/// Returns the columns for the visible bodies of `block`, using the look of each body's kind.
#[inline(always)]
pub fn columns_with_looks<S: Simd>(
    simd: S,
    looks: &LookTable,
    block: usize,
    visible: u8,
    placement: &Affine3A,
) -> Columns3d<S> {
    let bodies = &looks.bodies;
    let (circles, mut poses) = (bodies.circles(simd, block), bodies.poses(simd, block));
    let (kinds, locomotion) = looks.locomotion(block, visible, poses.facing);
    let (zero, upright) = (splat(simd, 0.0), Vectors::splat(simd, Vec2::X));
    let (mut scale, mut is_animated) = (zero, Mask::splat(simd, false));
    let mut turn = None;
    let mut layers = Layers {
        rows: [zero; 3],
        weights: [-locomotion.walk_weight + 1.0, zero],
    };
    for (kind, lanes) in lane_groups(kinds) {
        let prepared = looks.of_kind(kind);
        scale = lanes.select(circles.radius * prepared.scale_per_radius, scale);
        let Some(animator) = prepared.animator.as_ref().filter(|_| kind != u32::MAX) else {
            continue;
        };
        let [idle, walk] = animator.locomotion_clips();
        let [idle_progress, walk_progress] = locomotion.progress;
        for (row, (clip, progress)) in
            layers
                .rows
                .iter_mut()
                .zip([(idle, idle_progress), (walk, walk_progress), (idle, zero)])
        {
            *row = lanes.select(progress * clip.frames as f32 + clip.first as f32, *row);
        }
        is_animated |= lanes;
        if let Some(own) = prepared.look.turn {
            let all = turn.get_or_insert(upright);
            (all.x, all.y) = (
                lanes.select(splat(simd, own.x), all.x),
                lanes.select(splat(simd, own.y), all.y),
            );
        }
        for lane in set_lanes(lanes.to_bitmask() * u64::from(bodies.may_have_actions(block))) {
            let actions = bodies.actions(block, lane);
            let Some(blend) = animator.action_blend(locomotion.lane(lane), &actions) else {
                continue;
            };
            layers.set(lane, &blend);
            if blend.lunge > 0.0 || (actions.dead_for.is_some() && animator.clips.death.is_some()) {
                let tilt = poses.tilt.get_or_insert(upright);
                (tilt.x[lane], tilt.y[lane]) =
                    Vec2::new(1.0, -LUNGE * blend.lunge).normalize().into();
            }
        }
    }
    let coded = layers.encode(poses.custom[3]);
    for (custom, bits) in poses.custom.iter_mut().zip(coded) {
        *custom = is_animated.select(as_half_floats(bits), *custom);
    }
    let mut columns = instance_columns(
        circles.position,
        bodies.rises(simd, block),
        scale,
        poses,
        placement,
    );
    if let Some(turn) = turn {
        for [right, _, forward, _] in &mut columns.as_chunks_mut().0[..3] {
            (*right, *forward) = (
                *right * turn.x - *forward * turn.y,
                *right * turn.y + *forward * turn.x,
            );
        }
    }
    columns
}

/// The three clips that each of eight bodies shows.
struct Layers<S: Simd> {
    /// The position of each layer in the pose texture, in rows.
    rows: [Floats<S>; 3],
    /// The weights of the first and the last layer.
    weights: [Floats<S>; 2],
}

impl<S: Simd> Layers<S> {
    #[inline(always)]
    fn set(&mut self, lane: usize, blend: &Blend) {
        for (row, ClipLayer { clip, progress, .. }) in self.rows.iter_mut().zip(blend.layers) {
            row[lane] = progress * clip.frames as f32 + clip.first as f32;
        }
        (self.weights[0][lane], self.weights[1][lane]) =
            (blend.layers[0].weight, blend.layers[2].weight);
    }

    /// Returns the custom data that `crowd_model.gdshaderinc` reads. The first three numbers are
    /// the positions of the three layers in the pose texture. The fourth holds the weights of the
    /// last two layers and the hit flash, in five bits each.
    #[inline(always)]
    fn encode(&self, flash: Floats<S>) -> [Bits<S>; 4] {
        let ([first, second, third], [first_weight, last_weight]) = (self.rows, self.weights);
        let (both, last) = (
            count_steps(-first_weight + 1.0, FULL_WEIGHT),
            count_steps(last_weight, FULL_WEIGHT),
        );
        [
            count_steps(first, STEPS_PER_ROW),
            count_steps(second, STEPS_PER_ROW),
            count_steps(third, STEPS_PER_ROW),
            (both.max(last) - last) | last << 5 | count_steps(flash, FULL_WEIGHT) << 10,
        ]
    }
}

/// Returns the nearest whole number of steps, where 1 is `steps` of them.
#[inline(always)]
fn count_steps<S: Simd>(values: Floats<S>, steps: f32) -> Bits<S> {
    (values * steps + 0.5).to_int::<Ints<S>>().cast_unsigned()
}

#[inline(always)]
fn instance_columns<S: Simd>(
    position: Vectors<S>,
    rise: Floats<S>,
    scale: Floats<S>,
    poses: Poses<S>,
    placement: &Affine3A,
) -> Columns3d<S> {
    let (facing, mut columns) = (poses.facing * scale, [scale; FLOATS_3D]);
    let rows = columns.as_chunks_mut().0;
    for (axis, out) in rows[..3].iter_mut().enumerate() {
        let row = placement.matrix3.row(axis);
        let (mut forward, mut up) = (facing.x * row.x + facing.y * row.z, scale * row.y);
        if let Some(tilt) = poses.tilt {
            (up, forward) = (
                up * tilt.x - forward * tilt.y,
                forward * tilt.x + up * tilt.y,
            );
        }
        let origin =
            position.x * row.x + position.y * row.z + rise * row.y + placement.translation[axis];
        *out = [facing.y * row.x - facing.x * row.z, up, forward, origin];
    }
    (rows[3], rows[4]) = (poses.color, poses.custom);
    columns
}
