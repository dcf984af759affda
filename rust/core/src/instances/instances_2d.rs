//! Writes the instances of a 2D crowd.

use std::sync::atomic::{AtomicU32, Ordering};

use fearless_simd::prelude::*;
use glam::{Affine2, Vec2};

use super::animation::{ClipLayer, Locomotion};
use super::bodies::{DrawnBodies, DrawnCircles};
use super::look::SheetFrame;
use super::look_table::LookTable;
use super::packing::{FLOATS_2D, FULL_WEIGHT, MATERIAL_2D, as_half_float, store, transpose};
use crate::crowd::geometry::lanes::{Vectors, set_lanes, splat};

/// With four directions, a diagonal counts as sideways. Without this bias, a sprite that walks
/// exactly diagonally would flicker between two directions.
const SIDEWAYS_BIAS: f32 = 1.25;
/// The tangent of 22.5 degrees, which is the border between two of eight directions.
const EIGHTH_EDGE: f32 = std::f32::consts::SQRT_2 - 1.0;
/// The buffer is prefetched this many instances ahead. The writes move forward through it, but too
/// irregularly for the processor to predict them.
const PREFETCH_RANKS: usize = 256;

pub struct SpriteWriter<'a> {
    pub bodies: DrawnBodies<'a>,
    pub scale_per_radius: f32,
    pub placement: Affine2,
    pub rotate: bool,
    pub looks: Option<(LookTable<'a>, &'a [SheetFrame])>,
}

/// The values of one body that choose and place its frame.
struct SpriteBody {
    block: usize,
    lane: usize,
    kind: u32,
    locomotion: Locomotion<f32>,
    facing: Vec2,
    faces_left: bool,
    radius: f32,
    origin: Vec2,
    flash: f32,
}

impl SpriteWriter<'_> {
    /// Writes the sprites whose ranks start at `first_rank` and fit in `out`. `ys` is filled only
    /// if `self.looks` is set.
    #[inline(always)]
    pub fn write<S: Simd>(
        &self,
        simd: S,
        visible: &[u8],
        mut ranks: &[AtomicU32],
        first_rank: u32,
        out: &mut [[f32; FLOATS_2D]],
        ys: &mut [f32],
    ) {
        for (block, &visible) in visible.iter().enumerate() {
            if visible == 0 {
                continue;
            }
            let count = visible.count_ones() as usize;
            let own = ranks.split_off(..count).unwrap_or_default();
            let places = own
                .iter()
                .map(|rank| rank.load(Ordering::Relaxed).wrapping_sub(first_rank) as usize);
            if places.clone().all(|place| place >= out.len()) {
                continue;
            }
            let DrawnCircles { position, radius } = self.bodies.circles(simd, block);
            let poses = self.bodies.poses(simd, block);
            let (facing, tilt) = (
                poses.facing,
                poses.tilt.unwrap_or(Vectors::splat(simd, Vec2::X)),
            );
            let (right, down) = if self.rotate {
                (facing, facing.left())
            } else {
                let side = poses.mirrored.select(splat(simd, -1.0), splat(simd, 1.0));
                let right = Vectors {
                    x: tilt.x * side,
                    y: -tilt.y,
                };
                let down = Vectors {
                    x: tilt.y * side,
                    y: tilt.x,
                };
                (right, down)
            };
            let scale = radius * self.scale_per_radius;
            let right = right.transform_vectors(&self.placement) * scale;
            let down = down.transform_vectors(&self.placement) * scale;
            let (origin, zero) = (position.transform_points(&self.placement), splat(simd, 0.0));
            let quads = [
                transpose([right.x, down.x, zero, origin.x]),
                transpose([right.y, down.y, zero, origin.y]),
                transpose(poses.color),
                transpose(poses.custom),
            ];
            #[expect(
                clippy::manual_map,
                reason = "a closure is not compiled for the SIMD level"
            )]
            let walking = match &self.looks {
                Some((looks, sheet)) => {
                    Some((looks, sheet, looks.locomotion(block, visible, facing)))
                }
                None => None,
            };
            let faces_left = poses.mirrored.to_bitmask();
            for (lane, place) in set_lanes(visible.into()).zip(places) {
                let ahead = place.wrapping_add(PREFETCH_RANKS);
                branches::prefetch_write_data::<_, 0>(out.as_ptr().wrapping_add(ahead));
                let Some(instance) = out.get_mut(place) else {
                    continue;
                };
                store(&quads, lane, instance);
                if let Some((looks, sheet, (kinds, locomotion))) = &walking {
                    ys[place] = position.y[lane];
                    let body = SpriteBody {
                        block,
                        lane,
                        kind: kinds[lane],
                        locomotion: locomotion.lane(lane),
                        facing: facing.lane(lane),
                        faces_left: faces_left >> lane & 1 == 1,
                        radius: radius[lane],
                        origin: origin.lane(lane),
                        flash: poses.custom[3][lane],
                    };
                    if let Some([x, y, numbers]) = self.frame(looks, sheet, body) {
                        let rows = instance.as_chunks_mut().0;
                        (rows[0], rows[1], rows[3]) = (x, y, numbers);
                    }
                    let materials = looks.of_kind(kinds[lane]).look.materials;
                    instance[MATERIAL_2D] =
                        materials[usize::from(poses.custom[3][lane] > 0.0)].into();
                }
            }
        }
    }

    /// Returns the two transform rows and the custom data of a body, or `None` if its kind has no
    /// clips. The custom data is the position and size of its frame in the sheet, with the hit
    /// flash in the spare bits.
    #[inline(always)]
    fn frame(
        &self,
        looks: &LookTable,
        sheet: &[SheetFrame],
        body: SpriteBody,
    ) -> Option<[[f32; 4]; 3]> {
        let (block, lane, facing) = (body.block, body.lane, body.facing);
        let prepared = looks.of_kind(body.kind);
        let animator = prepared.animator.as_ref()?;
        let actions = self
            .bodies
            .may_have_actions(block)
            .then(|| self.bodies.actions(block, lane));
        let blend = actions.and_then(|actions| animator.action_blend(body.locomotion, &actions));
        let ClipLayer { clip, progress, .. } = blend
            .unwrap_or_else(|| animator.plain_blend(body.locomotion))
            .heaviest();
        let turns = self.rotate && clip.directions <= 2;
        let direction = if turns {
            0
        } else {
            direction(clip.directions, facing, body.faces_left)
        };
        let number = ((progress * clip.frames as f32) as u32).min(clip.frames.saturating_sub(1));
        let frame = &sheet[(clip.first + direction * clip.frames + number) as usize];

        let scale = body.radius * prepared.scale_per_radius;
        let across = if turns { facing } else { Vec2::X } * scale;
        let side = if frame.is_mirrored { -1.0 } else { 1.0 };
        let [right, down] =
            [across * side, across.perp()].map(|axis| self.placement.transform_vector2(axis));
        let corner = body.origin + right * frame.offset.x + down * frame.offset.y;
        let (position, size) = (frame.position, frame.size);
        let (right, down) = (right * f32::from(size.x), down * f32::from(size.y));
        let flash = (body.flash * FULL_WEIGHT + 0.5) as u32;
        let numbers = [position.x, position.y, size.x, size.y].map(u32::from);
        // The last number has a high bit set, which makes it larger than any plain hit flash. That
        // tells the shader that this instance has a frame.
        let spare = [flash & 3, flash >> 2 & 3, flash >> 4, 1];
        let numbers =
            std::array::from_fn(|index| as_half_float(numbers[index] | spare[index] << 13));
        Some([
            [right.x, down.x, 0.0, corner.x],
            [right.y, down.y, 0.0, corner.y],
            numbers,
        ])
    }
}

/// Returns the index of the direction, out of `count`, that is nearest to `facing`.
#[inline(always)]
fn direction(count: u32, facing: Vec2, faces_left: bool) -> u32 {
    let (across, along) = (facing.x.abs(), facing.y.abs());
    let eighths = match count {
        2 => return faces_left.into(),
        4 if across * SIDEWAYS_BIAS >= along => 0,
        4 => 2,
        8 => u32::from(along > across * EIGHTH_EDGE) + u32::from(along * EIGHTH_EDGE > across),
        _ => return 0,
    };
    let eighths = if facing.x < 0.0 { 4 - eighths } else { eighths };
    let eighths = if facing.y < 0.0 { 8 - eighths } else { eighths };
    eighths % 8 * count / 8
}
