//! Culls the bodies of a crowd and packs the visible ones into the buffer of an instanced draw
//! call.
//!
//! An instance consists of its transform, row by row, then its colour, and then four floats of
//! custom data. For a look without clips, the custom data is the walk cycle, the pace, the action
//! (an attack from 0 to 1, or a death from 0 to -1) and the hit flash.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};
use glam::{Affine2, Affine3A, DVec3, Vec2};
use smallvec::SmallVec;

use super::bodies::{DrawnBodies, DrawnCircles};
use super::chunks::{Sides, Visibility};
use super::depth_order::DepthOrder;
use super::instances_2d::SpriteWriter;
use super::instances_3d::write_chunk_3d;
use super::look::{KindLook, SheetFrame};
use super::look_table::LookTable;
use super::packing::{FLOATS_2D, FLOATS_3D, Parts};
use crate::crowd::bodies::frame::LocalFrame;
use crate::crowd::bodies::list::CHUNK;
use crate::crowd::geometry::bounds::Bounds;
use crate::crowd::geometry::lanes::{Lanes, Mask, load, splat};
use crate::crowd::memory::resize_tightly;
use crate::crowd::workers::Workers;

/// The bounds of the living agents' positions, and their largest radius.
pub struct LivingExtent {
    pub bounds: Bounds,
    pub largest_radius: f32,
}

/// The buffers that drawing reuses between frames.
#[derive(Default)]
pub struct DrawList {
    /// One byte for each block, with a bit set for each visible body.
    visible: Vec<u8>,
    /// The number of visible bodies in each chunk.
    counts: Vec<usize>,
    rises: Vec<Lanes>,
    depth_order: DepthOrder,
    assignment: BatchAssignment,
}

/// The agents and corpses in a [`View`](super::View), ready to be written out.
pub struct Instances<'a> {
    pub(super) bodies: DrawnBodies<'a>,
    scale_per_radius: f32,
    extent: (Vec2, Vec2, f32),
    pub(super) frame: LocalFrame,
    pub(super) simd: Level,
    pub(super) visible: &'a [u8],
    counts: &'a [usize],
    depth_order: &'a mut DepthOrder,
    pub(super) assignment: &'a mut BatchAssignment,
    pub(super) workers: &'a mut Workers,
}

impl DrawList {
    /// Picks the bodies that `view` shows.
    pub fn pick<'a>(
        &'a mut self,
        bodies: DrawnBodies<'a>,
        extent: LivingExtent,
        frame: LocalFrame,
        view: &Visibility,
        simd: Level,
        workers: &'a mut Workers,
    ) -> Instances<'a> {
        let (mut bounds, mut largest) = (extent.bounds, extent.largest_radius);
        for corpse in bodies.corpses {
            bounds = bounds.union(Bounds::at(corpse.position));
            largest = largest.max(corpse.radius);
        }
        let (visible, counts, rises) = (&mut self.visible, &mut self.counts, &mut self.rises);
        let (blocks, is_level) = (
            bodies.blocks(),
            bodies.terrain.is_level() && !bodies.has_altitudes(),
        );
        resize_tightly(visible, blocks, 0);
        resize_tightly(counts, blocks.div_ceil(CHUNK), 0);
        resize_tightly(rises, if is_level { 0 } else { blocks }, Lanes::default());
        let chunks = (visible.chunks_mut(CHUNK).zip(&mut *counts)).enumerate();
        let cull_chunk = |(chunk, (visible, count)): (usize, (&mut [u8], &mut usize)),
                          rises: &mut [Lanes]| {
            *count = dispatch!(simd, simd => {
                cull(simd, &bodies, view.volumes, view.margin, chunk * CHUNK, visible, rises)
            });
        };
        if rises.is_empty() {
            workers.for_each(chunks, |chunk| cull_chunk(chunk, &mut []));
        } else {
            let chunks = chunks.zip(rises.chunks_mut(CHUNK));
            workers.for_each(chunks, |(chunk, rises)| cull_chunk(chunk, rises));
        }
        let (low, high) = (frame.to_global(bounds.min), frame.to_global(bounds.max));
        Instances {
            bodies: bodies.with_rises(rises),
            scale_per_radius: 1.0 / bodies.mesh_radius,
            extent: (low, high, largest),
            frame,
            simd,
            visible,
            counts,
            depth_order: &mut self.depth_order,
            assignment: &mut self.assignment,
            workers,
        }
    }
}

/// Fills `visible` and `rises` for one chunk, and returns the number of visible bodies.
#[inline(always)]
fn cull<S: Simd>(
    simd: S,
    bodies: &DrawnBodies,
    volumes: &[Sides],
    margin: f32,
    first_block: usize,
    visible: &mut [u8],
    rises: &mut [Lanes],
) -> usize {
    let (mut count, mut rises) = (0, rises.iter_mut());
    for (block, visible) in (first_block..).zip(visible) {
        let (mut in_view, rises) = (bodies.radii(simd, block).simd_gt(0.0), rises.next());
        if !in_view.any_true() {
            *visible = 0;
            continue;
        }
        let mut rise = splat(simd, 0.0);
        if let Some(rises) = rises {
            rise = bodies
                .terrain
                .rises(bodies.circles(simd, block).position, &bodies.sheets(block));
            *rises = rise.to_array();
            if bodies.has_altitudes() {
                bodies.raise(block, rises);
                rise = load(simd, rises);
            }
        }
        if !volumes.is_empty() {
            let DrawnCircles { position, radius } = bodies.circles(simd, block);
            let mut in_any = Mask::splat(simd, false);
            for sides in volumes {
                let mut is_inside = in_view;
                for side in sides {
                    is_inside &=
                        (position.x * side.x + position.y * side.y + rise * side.w + side.z)
                            .simd_le(radius * margin);
                }
                in_any |= is_inside;
            }
            in_view = in_any;
        }
        *visible = in_view.to_bitmask() as u8;
        if *visible != 0 {
            *visible &= !bodies.hidden_lanes(block);
        }
        count += visible.count_ones() as usize;
    }
    count
}

impl Instances<'_> {
    /// Returns the number of visible agents and corpses.
    pub fn count(&self) -> usize {
        self.counts.iter().sum()
    }

    /// Returns the lowest and highest corners of a rectangle around the positions of all agents and
    /// corpses, and their largest radius. Returns `None` if none of them is visible.
    pub fn extent(&self) -> Option<(Vec2, Vec2, f32)> {
        (self.count() > 0).then_some(self.extent)
    }

    /// Writes the instances for 3D. The plane's x and y become X and Z, and the height of the
    /// ground above its base becomes Y. A mesh faces along its +Z axis. `placement` is applied
    /// last.
    ///
    /// # Panics
    /// Panics if `buffer` has fewer than [`FLOATS_3D`] floats for each instance.
    pub fn write_3d(self, placement: Affine3A, buffer: &mut [f32]) {
        let placement = self.in_local_frame(placement);
        let mut rest = &mut buffer.as_chunks_mut::<FLOATS_3D>().0[..self.count()];
        let parts = Parts {
            counts: self.counts.iter(),
            rest: &mut rest,
        };
        let chunks = self.visible.chunks(CHUNK).enumerate().zip(parts);
        let (bodies, scale, simd) = (self.bodies, self.scale_per_radius, self.simd);
        self.workers.for_each(chunks, |((chunk, visible), out)| {
            dispatch!(simd, simd => {
                write_chunk_3d(simd, &bodies, scale, &placement, chunk * CHUNK, visible, out)
            });
        });
    }

    /// Writes the instances for 2D in ascending order of y, so that sprites lower on the screen are
    /// drawn on top. A sprite faces along its +X axis. If `rotate` is set it turns to face the way
    /// it moves, and otherwise it is only mirrored.
    ///
    /// # Panics
    /// Panics if `buffer` has fewer than [`FLOATS_2D`] floats for each instance.
    pub fn write_2d(self, placement: Affine2, rotate: bool, buffer: &mut [f32]) {
        self.write_sprites(placement, rotate, None, buffer, &mut []);
    }

    /// Works like [`Self::write_2d`], but uses one look for each kind, and also writes the y of
    /// each instance to `ys`. An instance whose look has clips is a unit square that is stretched
    /// to show one frame of `sheet`.
    ///
    /// # Panics
    /// Panics if `buffer` or `ys` is too short, `looks` is empty, or a clip's frames are not in
    /// `sheet`.
    pub fn write_looks_2d(
        self,
        placement: Affine2,
        rotate: bool,
        looks: &[KindLook],
        sheet: &[SheetFrame],
        buffer: &mut [f32],
        ys: &mut [f32],
    ) {
        let looks = LookTable::new(self.bodies, looks, false);
        let origin = self.frame.origin.y;
        let ys = &mut ys[..self.count()];
        self.write_sprites(placement, rotate, Some((looks, sheet)), buffer, ys);
        (ys.iter_mut()).for_each(|y| *y = (f64::from(*y) + origin) as f32);
    }

    /// Adapts `placement` to positions that are relative to the origin of the world's local frame.
    pub fn in_local_frame(&self, mut placement: Affine3A) -> Affine3A {
        let origin = DVec3::new(self.frame.origin.x, 0.0, self.frame.origin.y);
        placement.translation = placement.as_daffine3().transform_point3(origin).as_vec3a();
        placement
    }

    fn write_sprites(
        self,
        mut placement: Affine2,
        rotate: bool,
        looks: Option<(LookTable, &[SheetFrame])>,
        buffer: &mut [f32],
        ys: &mut [f32],
    ) {
        let origin = placement.as_daffine2().transform_point2(self.frame.origin);
        placement.translation = origin.as_vec2();
        let out = &mut buffer.as_chunks_mut::<FLOATS_2D>().0[..self.count()];
        let (level, visible, depth_order) = (self.simd, self.visible, self.depth_order);
        let sprites = SpriteWriter {
            bodies: self.bodies,
            scale_per_radius: self.scale_per_radius,
            placement,
            rotate,
            looks,
        };
        let ranks = depth_order.rank(level, self.workers, &self.bodies, visible, self.counts);
        // Each thread writes a range of ranks. The bodies of a block are close together, so most
        // blocks are handled by only one thread.
        let share = out.len().div_ceil(self.workers.threads().max(1)).max(1);
        let mut ys = ys.chunks_mut(share);
        let parts: SmallVec<[_; 8]> = out
            .chunks_mut(share)
            .map(|out| (out, ys.next().unwrap_or_default()))
            .collect();
        let parts = parts.into_iter().enumerate();
        self.workers.for_each(parts, |(part, (out, ys))| {
            let first_rank = (part * share) as u32;
            dispatch!(level, simd => sprites.write(simd, visible, ranks, first_rank, out, ys));
        });
    }
}

/// Records which batch each visible body belongs to. Its buffers are reused between frames.
#[derive(Default)]
pub(super) struct BatchAssignment {
    /// The batch of each visible body.
    pub batches: Vec<Lanes<u16>>,
    /// The number of bodies that each chunk has in each batch.
    pub counts: Vec<u32>,
    /// The number of bodies in each batch.
    pub totals: Vec<usize>,
}
