//! The instances of 2D.

use std::sync::atomic::{AtomicU32, Ordering};

use fearless_simd::prelude::*;
use glam::{Affine2, Vec2};

use super::animation::ClipLayer;
use super::look::SheetFrame;
use super::packing::{FLOATS_2D, FULL_WEIGHT, as_half_float, store, transpose};
use super::poses::{Cast, Poses, Spots};
use super::wardrobe::Wardrobe;
use crate::crowd::plane::lanes::{Vectors, set_lanes, splat};

/// Of four directions, a diagonal counts as sideways. On the very line it would flicker.
const SIDEWAYS_BIAS: f32 = 1.25;
/// The tangent of a sixteenth of a turn.
const EIGHTH_EDGE: f32 = std::f32::consts::SQRT_2 - 1.0;
/// Ranks rise, but too unevenly for the processor to fetch the buffer ahead by itself.
const PREFETCH_RANKS: usize = 256;

pub struct Sprites<'a> {
    pub cast: Cast<'a>,
    pub scale_per_radius: f32,
    pub placement: Affine2,
    pub rotate: bool,
    pub looks: Option<(Wardrobe<'a>, &'a [SheetFrame])>,
}

impl Sprites<'_> {
    /// Writes those whose rank is from `first_rank` on and within `out`. `heights` is filled only
    /// with looks.
    #[inline(always)]
    pub fn write<S: Simd>(
        &self,
        simd: S,
        visible: &[u8],
        (mut ranks, first_rank): (&[AtomicU32], u32),
        out: &mut [[f32; FLOATS_2D]],
        heights: &mut [f32],
    ) {
        for (block, &visible) in visible
            .iter()
            .enumerate()
            .filter(|(_, visible)| **visible != 0)
        {
            let own = ranks
                .split_off(..visible.count_ones() as usize)
                .unwrap_or_default();
            let places = own
                .iter()
                .map(|rank| rank.load(Ordering::Relaxed).wrapping_sub(first_rank) as usize);
            if places.clone().all(|place| place >= out.len()) {
                continue;
            }
            let Spots { position, radius } = self.cast.spots(simd, block);
            let Poses {
                facing,
                mirrored,
                tilt,
                color,
                custom,
            } = self.cast.poses(simd, block);
            let (right, down) = if self.rotate {
                (facing, facing.left())
            } else {
                let side = mirrored.select(splat(simd, -1.0), splat(simd, 1.0));
                (
                    Vectors {
                        x: tilt.x * side,
                        y: -tilt.y,
                    },
                    Vectors {
                        x: tilt.y * side,
                        y: tilt.x,
                    },
                )
            };
            let scale = radius * self.scale_per_radius;
            let right = right.transform_vectors(&self.placement) * scale;
            let down = down.transform_vectors(&self.placement) * scale;
            let (origin, zero) = (position.transform_points(&self.placement), splat(simd, 0.0));
            let quads = [
                transpose([right.x, down.x, zero, origin.x]),
                transpose([right.y, down.y, zero, origin.y]),
                transpose(color),
                transpose(custom),
            ];
            let faces_left = mirrored.to_bitmask();
            for (lane, place) in set_lanes(visible.into()).zip(places) {
                let coming = out
                    .as_ptr()
                    .wrapping_add(place.wrapping_add(PREFETCH_RANKS));
                branches::prefetch_write_data::<_, 0>(coming);
                let Some(instance) = out.get_mut(place) else {
                    continue;
                };
                store(&quads, lane, instance);
                if let Some(looks) = &self.looks {
                    heights[place] = position.y[lane];
                    let stance = (facing.lane(lane), faces_left >> lane & 1 == 1, radius[lane]);
                    let own = (origin.lane(lane), custom[3][lane]);
                    if let Some([x, y, numbers]) = self.frame(looks, (block, lane), stance, own) {
                        let rows = instance.as_chunks_mut().0;
                        (rows[0], rows[1], rows[3]) = (x, y, numbers);
                    }
                }
            }
        }
    }

    /// The two rows and the four numbers of a body whose kind has clips. The numbers are its frame's
    /// position and size in the sheet, with the flash in their spare bits.
    #[inline(always)]
    fn frame(
        &self,
        (wardrobe, sheet): &(Wardrobe, &[SheetFrame]),
        (block, lane): (usize, usize),
        (facing, faces_left, radius): (Vec2, bool, f32),
        (origin, flash): (Vec2, f32),
    ) -> Option<[[f32; 4]; 3]> {
        let costume = wardrobe.costume(self.cast.kind_and_entry(block, lane).0);
        let director = costume.director.as_ref()?;
        let ClipLayer { clip, progress, .. } =
            (director.blend(&self.cast.performer(block, lane, facing))).heaviest();
        let turns = self.rotate && clip.directions <= 2;
        let direction = if turns {
            0
        } else {
            direction(clip.directions, facing, faces_left)
        };
        let number = ((progress * clip.frames as f32) as u32).min(clip.frames.saturating_sub(1));
        let frame = &sheet[(clip.first + direction * clip.frames + number) as usize];

        let across = if turns { facing } else { Vec2::X } * (radius * costume.scale_per_radius);
        let side = if frame.is_mirrored { -1.0 } else { 1.0 };
        let [right, down] =
            [across * side, across.perp()].map(|axis| self.placement.transform_vector2(axis));
        let corner = origin + right * frame.offset.x + down * frame.offset.y;
        let (right, down) = (
            right * f32::from(frame.size.x),
            down * f32::from(frame.size.y),
        );
        let flash = (flash * FULL_WEIGHT + 0.5) as u32;
        let numbers = [
            frame.position.x,
            frame.position.y,
            frame.size.x,
            frame.size.y,
        ]
        .map(u32::from);
        // The last has a high bit set, which makes it more than any plain flash.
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
    let eighths = if facing.y < 0.0 {
        (8 - eighths) % 8
    } else {
        eighths
    };
    eighths * count / 8
}
