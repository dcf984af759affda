//! Packs the visible agents into the buffer of an instanced draw call.
//!
//! An instance is its transform, row by row, then a colour, then four numbers for animation: the
//! walk cycle, the pace, the action (an attack from 0 to 1, a death from 0 to -1), and the flash
//! of a hit.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};
use glam::{Affine2, Affine3A, DVec3, Vec2, Vec3, Vec4};
use smallvec::SmallVec;

use super::bands::{Batches, Dealing};
use super::depth_order::DepthOrder;
use super::look::{Eye, KindLook, SheetFrame};
use super::packing::{FLOATS_2D, FLOATS_3D, Parts};
use super::poses::{Cast, Spots};
use super::solids::write_solids;
use super::sprites::Sprites;
use super::wardrobe::Wardrobe;
use crate::crowd::plane::bounds::Bounds;
use crate::crowd::plane::lanes::{Lanes, Mask, splat};
use crate::crowd::snug::resize_snugly;
use crate::crowd::state::body_list::CHUNK;
use crate::crowd::state::frame::LocalFrame;
use crate::crowd::workers::Workers;

/// What is drawn, and when.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct View<'a> {
    /// From 0 for the moment before the latest step to 1 for the moment after it.
    pub interpolation: f32,
    /// The radius of an agent that is drawn at a scale of 1.
    pub mesh_radius: f32,
    /// The sides of the visible ground. An agent at `p` is left out if, for any of them,
    /// `side.x * p.x + side.y * p.y + side.z` is more than `margin` times its radius.
    pub sides: &'a [Vec3],
    /// Further parts of the level that are seen. Each is given like `sides`, and `side.w` times
    /// the height of an agent's ground above the [base](crate::crowd::Elevation::base) is added.
    pub volumes: &'a [Vec<Vec4>],
    /// How far the mesh reaches from an agent's position, in radii.
    pub margin: f32,
}

impl Default for View<'_> {
    fn default() -> Self {
        Self {
            interpolation: 1.0,
            mesh_radius: 0.5,
            sides: &[],
            volumes: &[],
            margin: 1.0,
        }
    }
}

type Sides = SmallVec<[Vec4; 8]>;

#[derive(Default)]
pub struct DrawList {
    /// For each block, a bit for each body in view.
    visible: Vec<u8>,
    /// For each chunk, how many bodies are in view.
    counts: Vec<usize>,
    rises: Vec<Lanes>,
    sleeping_blocks: Vec<u32>,
    depth_order: DepthOrder,
    dealing: Dealing,
}

/// The agents and corpses in a [`View`], ready to be written out.
pub struct Instances<'a> {
    cast: Cast<'a>,
    scale_per_radius: f32,
    extent: (Vec2, Vec2, f32),
    frame: LocalFrame,
    simd: Level,
    visible: &'a [u8],
    counts: &'a [usize],
    depth_order: &'a mut DepthOrder,
    dealing: &'a mut Dealing,
    workers: &'a mut Workers,
}

impl DrawList {
    /// Picks what `view` shows of `cast`, whose living agents lie in `bounds` and are no larger
    /// than `largest`.
    pub fn pick<'a>(
        &'a mut self,
        mut cast: Cast<'a>,
        (mut bounds, mut largest): (Bounds, f32),
        frame: LocalFrame,
        view: &View,
        simd: Level,
        workers: &'a mut Workers,
    ) -> Instances<'a> {
        for corpse in &cast.crowd.corpses {
            bounds = bounds.union(Bounds::at(corpse.position));
            largest = largest.max(corpse.radius);
        }
        let to_local = |side: Vec4| {
            side.with_z(side.truncate().as_dvec3().dot(frame.origin.extend(1.0)) as f32)
        };
        let first = (!view.sides.is_empty()).then(|| {
            view.sides
                .iter()
                .map(|side| to_local(side.extend(0.0)))
                .collect()
        });
        let others =
            (view.volumes.iter()).map(|sides| sides.iter().copied().map(to_local).collect());
        let regions: SmallVec<[Sides; 2]> = first.into_iter().chain(others).collect();
        let Self {
            visible,
            counts,
            rises,
            sleeping_blocks,
            depth_order,
            dealing,
        } = self;
        sleeping_blocks.clear();
        sleeping_blocks.extend(sleepers_near(&cast, &regions, view.margin));
        cast.living.sleeping_blocks = sleeping_blocks;
        resize_snugly(visible, cast.blocks(), 0);
        resize_snugly(counts, cast.blocks().div_ceil(CHUNK), 0);
        let sloped_blocks = if cast.relief.is_level() {
            0
        } else {
            cast.blocks()
        };
        resize_snugly(rises, sloped_blocks, Lanes::default());
        let chunks = (visible.chunks_mut(CHUNK).zip(&mut *counts)).enumerate();
        let cull_chunk = |(chunk, (visible, count)): (usize, (&mut [u8], &mut usize)),
                          rises: &mut [Lanes]| {
            *count = dispatch!(simd, simd => cull(simd, &cast, (&regions, view.margin), chunk * CHUNK, (visible, rises)));
        };
        if rises.is_empty() {
            workers.for_each(chunks, |chunk| cull_chunk(chunk, &mut []));
        } else {
            let chunks = chunks.zip(rises.chunks_mut(CHUNK));
            workers.for_each(chunks, |(chunk, rises)| cull_chunk(chunk, rises));
        }
        Instances {
            cast: Cast { rises, ..cast },
            scale_per_radius: 1.0 / view.mesh_radius,
            extent: (
                frame.to_global(bounds.min),
                frame.to_global(bounds.max),
                largest,
            ),
            frame,
            simd,
            visible,
            counts,
            depth_order,
            dealing,
            workers,
        }
    }
}

/// The blocks of the sleepers that hold some of the crowd, in chunks that may be in view.
fn sleepers_near(cast: &Cast, regions: &[Sides], margin: f32) -> impl Iterator<Item = u32> {
    let (sleepers, crowd) = (cast.living.sleepers, cast.living.crowd.0);
    let ((low, high), base) = (cast.relief.bounds(), cast.crowd.settings.elevation.base);
    // Twice as much, for rounding.
    let reach = 2.0 * sleepers.largest_radius() * margin.max(1.0);
    let may_show = move |Bounds { min, max }: Bounds, side: &Vec4| {
        let corners = [
            min.extend(1.0).extend(low - base),
            max.extend(1.0).extend(high - base),
        ];
        (corners[0] * *side).min(corners[1] * *side).element_sum() <= reach
    };
    let own = sleepers.count_of(crowd);
    let chunks = sleepers
        .chunks()
        .take_while(move |_| own > 0)
        .filter(move |(chunk, _)| {
            let is_inside = |sides: &Sides| sides.iter().all(|side| may_show(chunk.bounds, side));
            regions.is_empty() || regions.iter().any(is_inside)
        });
    let is_alone = own == sleepers.count();
    let blocks = chunks.flat_map(|(_, blocks)| blocks);
    let blocks =
        blocks.filter(move |&block| is_alone || sleepers.list.owners[block].crowd.contains(&crowd));
    blocks.map(|block| block as u32)
}

#[inline(always)]
fn cull<S: Simd>(
    simd: S,
    cast: &Cast,
    (regions, margin): (&[Sides], f32),
    first_block: usize,
    (visible, rises): (&mut [u8], &mut [Lanes]),
) -> usize {
    let (mut count, mut rises) = (0, rises.iter_mut());
    for (block, visible) in (first_block..).zip(visible) {
        let mut in_view = cast.radii(simd, block).simd_gt(0.0);
        let mut rise = splat(simd, 0.0);
        if let Some(rises) = rises.next() {
            rise = cast.relief.rises(cast.spots(simd, block).position);
            *rises = rise.to_array();
        }
        if !regions.is_empty() {
            let Spots { position, radius } = cast.spots(simd, block);
            let mut in_any = Mask::splat(simd, false);
            for sides in regions {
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
        count += visible.count_ones() as usize;
    }
    count
}

impl<'a> Instances<'a> {
    /// How many there are.
    pub fn count(&self) -> usize {
        self.counts.iter().sum()
    }

    /// The lowest and highest corner of a rectangle round the positions of all agents and corpses,
    /// and the largest radius among them. `None` when nobody is in view.
    pub fn extent(&self) -> Option<(Vec2, Vec2, f32)> {
        (self.count() > 0).then_some(self.extent)
    }

    /// Writes them for 3D. The plane's x and y become X and Z, the ground's rise above its base becomes Y,
    /// a mesh faces along its +Z, and `placement` is then applied to all.
    ///
    /// # Panics
    /// If `buffer` is shorter than [`FLOATS_3D`] for each instance.
    pub fn write_3d(self, placement: Affine3A, buffer: &mut [f32]) {
        let placement = self.localised(placement);
        let mut rest = &mut buffer.as_chunks_mut::<FLOATS_3D>().0[..self.count()];
        let parts = Parts {
            counts: self.counts.iter(),
            rest: &mut rest,
        };
        let chunks = self.visible.chunks(CHUNK).enumerate().zip(parts);
        let (cast, scale, simd) = (self.cast, self.scale_per_radius, self.simd);
        self.workers.for_each(chunks, |((chunk, visible), out)| {
            dispatch!(simd, simd => write_solids(simd, &cast, scale, &placement, chunk * CHUNK, visible, out));
        });
    }

    /// Writes them for 2D, in rising order of y so that lower sprites are drawn on top. A sprite
    /// faces along its +X. It is turned to face its way if `rotate`, and else only mirrored.
    ///
    /// # Panics
    /// If `buffer` is shorter than [`FLOATS_2D`] for each instance.
    pub fn write_2d(self, placement: Affine2, rotate: bool, buffer: &mut [f32]) {
        self.write_sprites(placement, rotate, None, (buffer, &mut []));
    }

    /// Like [`Self::write_2d`], by one look for each kind, and with the y of each in `heights`.
    /// One that has clips is a unit square that is laid over a frame of `sheet`.
    ///
    /// # Panics
    /// If either slice is too short, `looks` is empty, or a clip's frames are not in `sheet`.
    pub fn write_looks_2d(
        self,
        placement: Affine2,
        rotate: bool,
        (looks, sheet): (&[KindLook], &[SheetFrame]),
        (buffer, heights): (&mut [f32], &mut [f32]),
    ) {
        let (wardrobe, origin) = (Wardrobe::new(self.cast, looks, false), self.frame.origin.y);
        let heights = &mut heights[..self.count()];
        self.write_sprites(
            placement,
            rotate,
            Some((wardrobe, sheet)),
            (buffer, heights),
        );
        (heights.iter_mut()).for_each(|y| *y = (f64::from(*y) + origin) as f32);
    }

    /// Deals them out for 3D, by one look for each kind and by how large `eyes` see them. With no
    /// eye, all are in their finest band. `placement` is as for [`Self::write_3d`].
    ///
    /// # Panics
    /// If `looks` is empty.
    pub fn into_batches(
        self,
        looks: &'a [KindLook],
        eyes: &[Eye],
        placement: Affine3A,
    ) -> Batches<'a> {
        let to_local = |eye: &Eye| Eye {
            position: eye
                .position
                .map(|at| self.frame.to_local(at.truncate()).extend(at.z)),
            ..*eye
        };
        let eyes: SmallVec<[Eye; 4]> = eyes.iter().map(to_local).collect();
        let (placement, wardrobe) = (
            self.localised(placement),
            Wardrobe::new(self.cast, looks, true),
        );
        self.dealing.deal(
            wardrobe,
            (self.visible, &eyes),
            placement,
            (self.simd, self.workers),
        )
    }

    fn localised(&self, mut placement: Affine3A) -> Affine3A {
        let origin = DVec3::new(self.frame.origin.x, 0.0, self.frame.origin.y);
        placement.translation = placement.as_daffine3().transform_point3(origin).as_vec3a();
        placement
    }

    fn write_sprites(
        self,
        mut placement: Affine2,
        rotate: bool,
        looks: Option<(Wardrobe, &[SheetFrame])>,
        (buffer, heights): (&mut [f32], &mut [f32]),
    ) {
        let origin = placement.as_daffine2().transform_point2(self.frame.origin);
        placement.translation = origin.as_vec2();
        let out = &mut buffer.as_chunks_mut::<FLOATS_2D>().0[..self.count()];
        let (visible, depth_order) = (self.visible, self.depth_order);
        let sprites = Sprites {
            cast: self.cast,
            scale_per_radius: self.scale_per_radius,
            placement,
            rotate,
            looks,
        };
        let ranks = depth_order.rank(
            (self.simd, self.workers),
            &sprites.cast,
            (visible, self.counts),
        );
        // A block's bodies are side by side, so most blocks fall to one thread.
        let (share, level) = (
            out.len().div_ceil(self.workers.threads().max(1)).max(1),
            self.simd,
        );
        let mut heights = heights.chunks_mut(share);
        let parts: SmallVec<[_; 8]> = out
            .chunks_mut(share)
            .map(|out| (out, heights.next().unwrap_or_default()))
            .collect();
        self.workers.for_each(parts.into_iter().enumerate(), |(part, (out, heights))| {
            dispatch!(level, simd => sprites.write(simd, visible, (ranks, (part * share) as u32), out, heights));
        });
    }
}
