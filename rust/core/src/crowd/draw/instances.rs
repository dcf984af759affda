//! Packs the visible agents into the buffer of an instanced draw call.
//!
//! An instance is its transform, row by row, then a colour, then four numbers for animation: the
//! walk cycle, the pace, the action (an attack from 0 to 1, a death from 0 to -1), and the flash
//! of a hit.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x4};
use glam::{Affine2, Affine3A, DVec3, Vec2, Vec3};
use smallvec::SmallVec;

use super::depth_order::DepthOrder;
use super::poses::{Cast, Poses, Spots};
use crate::crowd::plane::bounds::Bounds;
use crate::crowd::plane::lanes::{Floats, LANES, Vectors, set_lanes, splat};
use crate::crowd::snug::resize_snugly;
use crate::crowd::state::bodies::CHUNK;
use crate::crowd::state::frame::LocalFrame;
use crate::crowd::workers::Workers;

/// The numbers of one instance in 3D.
pub const FLOATS_3D: usize = 20;
/// The numbers of one instance in 2D.
pub const FLOATS_2D: usize = 16;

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
    /// How far the mesh reaches from an agent's position, in radii.
    pub margin: f32,
}

impl Default for View<'_> {
    fn default() -> Self {
        Self {
            interpolation: 1.0,
            mesh_radius: 0.5,
            sides: &[],
            margin: 1.0,
        }
    }
}

#[derive(Default)]
pub struct DrawList {
    /// For each block, a bit for each body in view.
    visible: Vec<u8>,
    /// For each chunk, how many bodies are in view.
    counts: Vec<usize>,
    depth_order: DepthOrder,
}

/// The agents and corpses in a [`View`], ready to be written out.
pub struct Instances<'a> {
    cast: Cast<'a>,
    scale_per_radius: f32,
    extent: (Vec2, Vec2, f32),
    frame: LocalFrame,
    simd: Level,
    list: &'a mut DrawList,
    workers: &'a mut Workers,
}

impl DrawList {
    /// Picks what `view` shows of `cast`, whose living agents lie in `bounds` and are no larger
    /// than `largest`.
    pub fn pick<'a>(
        &'a mut self,
        cast: Cast<'a>,
        (mut bounds, mut largest): (Bounds, f32),
        frame: LocalFrame,
        view: &View,
        simd: Level,
        workers: &'a mut Workers,
    ) -> Instances<'a> {
        for corpse in cast.corpses {
            bounds = bounds.union(Bounds::at(corpse.position));
            largest = largest.max(corpse.radius);
        }
        let to_local =
            |side: &Vec3| side.with_z(side.as_dvec3().dot(frame.origin.extend(1.0)) as f32);
        let sides: SmallVec<[Vec3; 8]> = view.sides.iter().map(to_local).collect();
        let view = &View {
            sides: &sides,
            ..*view
        };
        let list = self;
        resize_snugly(&mut list.visible, cast.blocks(), 0);
        resize_snugly(&mut list.counts, cast.blocks().div_ceil(CHUNK), 0);
        let chunks = list
            .visible
            .chunks_mut(CHUNK)
            .zip(&mut list.counts)
            .enumerate();
        workers.for_each(chunks, |(chunk, (visible, count))| {
            *count = dispatch!(simd, simd => cull(simd, &cast, view, chunk * CHUNK, visible));
        });
        Instances {
            cast,
            scale_per_radius: 1.0 / view.mesh_radius,
            extent: (
                frame.to_global(bounds.min),
                frame.to_global(bounds.max),
                largest,
            ),
            frame,
            simd,
            list,
            workers,
        }
    }
}

#[inline(always)]
fn cull<S: Simd>(
    simd: S,
    cast: &Cast,
    view: &View,
    first_block: usize,
    visible: &mut [u8],
) -> usize {
    let mut count = 0;
    for (block, visible) in (first_block..).zip(visible) {
        let mut in_view = cast.radii(simd, block).simd_gt(0.0);
        if !view.sides.is_empty() {
            let Spots { position, radius } = cast.spots(simd, block);
            for side in view.sides {
                in_view &= (position.x * side.x + position.y * side.y + side.z)
                    .simd_le(radius * view.margin);
            }
        }
        *visible = in_view.to_bitmask() as u8;
        count += visible.count_ones() as usize;
    }
    count
}

impl Instances<'_> {
    /// How many there are.
    pub fn count(&self) -> usize {
        self.list.counts.iter().sum()
    }

    /// The lowest and highest corner of a rectangle round the positions of all agents and corpses,
    /// and the largest radius among them. `None` when nobody is in view.
    pub fn extent(&self) -> Option<(Vec2, Vec2, f32)> {
        (self.count() > 0).then_some(self.extent)
    }

    /// Writes them for 3D. The plane's x and y become X and Z, a mesh faces along its +Z, and
    /// `placement` is then applied to all.
    ///
    /// # Panics
    /// If `buffer` is shorter than [`FLOATS_3D`] for each instance.
    pub fn write_3d(self, mut placement: Affine3A, buffer: &mut [f32]) {
        let origin = DVec3::new(self.frame.origin.x, 0.0, self.frame.origin.y);
        placement.translation = placement.as_daffine3().transform_point3(origin).as_vec3a();
        let mut rest = &mut buffer.as_chunks_mut::<FLOATS_3D>().0[..self.count()];
        let parts = Parts {
            counts: self.list.counts.iter(),
            rest: &mut rest,
        };
        let chunks = self.list.visible.chunks(CHUNK).enumerate().zip(parts);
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
    pub fn write_2d(self, mut placement: Affine2, rotate: bool, buffer: &mut [f32]) {
        let origin = placement.as_daffine2().transform_point2(self.frame.origin);
        placement.translation = origin.as_vec2();
        let out = &mut buffer.as_chunks_mut::<FLOATS_2D>().0[..self.count()];
        let DrawList {
            visible,
            depth_order,
            ..
        } = self.list;
        let sprites = Sprites {
            cast: self.cast,
            scale_per_radius: self.scale_per_radius,
            placement,
            rotate,
        };
        dispatch!(self.simd, simd => {
            let ranks = depth_order.rank(simd, &sprites.cast, visible, out.len());
            sprites.write(simd, visible, ranks, out);
        });
    }
}

/// Cuts a buffer into parts of the given lengths, from either end.
struct Parts<'a, 'b, T> {
    counts: std::slice::Iter<'a, usize>,
    rest: &'a mut &'b mut [T],
}

impl<'b, T> Iterator for Parts<'_, 'b, T> {
    type Item = &'b mut [T];

    fn next(&mut self) -> Option<Self::Item> {
        self.rest.split_off_mut(..*self.counts.next()?)
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.counts.size_hint()
    }
}

impl<T> DoubleEndedIterator for Parts<'_, '_, T> {
    fn next_back(&mut self) -> Option<Self::Item> {
        let start = self.rest.len() - self.counts.next_back()?;
        self.rest.split_off_mut(start..)
    }
}

impl<T> ExactSizeIterator for Parts<'_, '_, T> {}

#[inline(always)]
fn write_solids<S: Simd>(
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
        let Poses {
            facing,
            tilt,
            color,
            custom,
            ..
        } = cast.poses(simd, block);
        let scale = radius * scale_per_radius;
        let mut quads = [[f32x4::splat(simd, 0.0); LANES]; FLOATS_3D / 4];
        for (axis, quad) in quads[..3].iter_mut().enumerate() {
            let row = placement.matrix3.row(axis);
            let forward = (facing.x * row.x + facing.y * row.z) * scale;
            let up = scale * row.y;
            *quad = transpose([
                (facing.y * row.x - facing.x * row.z) * scale,
                up * tilt.x - forward * tilt.y,
                forward * tilt.x + up * tilt.y,
                position.x * row.x + position.y * row.z + placement.translation[axis],
            ]);
        }
        (quads[3], quads[4]) = (transpose(color), transpose(custom));
        for (lane, instance) in set_lanes(visible.into()).zip(&mut out) {
            store(&quads, lane, instance);
        }
    }
}

struct Sprites<'a> {
    cast: Cast<'a>,
    scale_per_radius: f32,
    placement: Affine2,
    rotate: bool,
}

impl Sprites<'_> {
    #[inline(always)]
    fn write<S: Simd>(&self, simd: S, visible: &[u8], ranks: &[u32], out: &mut [[f32; FLOATS_2D]]) {
        let mut ranks = ranks.iter();
        for (block, &visible) in visible
            .iter()
            .enumerate()
            .filter(|(_, visible)| **visible != 0)
        {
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
            for (lane, &rank) in set_lanes(visible.into()).zip(&mut ranks) {
                store(&quads, lane, &mut out[rank as usize]);
            }
        }
    }
}

/// From four numbers of eight agents to eight agents' four numbers.
#[inline(always)]
fn transpose<S: Simd>([a, b, c, d]: [Floats<S>; 4]) -> [f32x4<S>; LANES] {
    let ((a, far_a), (b, far_b)) = (a.split(), b.split());
    let ((c, far_c), (d, far_d)) = (c.split(), d.split());
    let [p, q, r, s] = transpose_four(a, b, c, d);
    let [t, u, v, w] = transpose_four(far_a, far_b, far_c, far_d);
    [p, q, r, s, t, u, v, w]
}

#[inline(always)]
fn transpose_four<S: Simd>(a: f32x4<S>, b: f32x4<S>, c: f32x4<S>, d: f32x4<S>) -> [f32x4<S>; 4] {
    let ((ac_low, ac_high), (bd_low, bd_high)) = (a.interleave(c), b.interleave(d));
    let ((first, second), (third, fourth)) =
        (ac_low.interleave(bd_low), ac_high.interleave(bd_high));
    [first, second, third, fourth]
}

#[inline(always)]
fn store<S: Simd>(quads: &[[f32x4<S>; LANES]], lane: usize, instance: &mut [f32]) {
    for (quad, out) in quads.iter().zip(instance.as_chunks_mut::<4>().0) {
        quad[lane].store_array(out);
    }
}
