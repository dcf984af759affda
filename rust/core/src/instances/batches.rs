//! Sorts the visible bodies into batches. Each look and level of detail has one batch for opaque
//! bodies, and may have another for translucent ones.

use fearless_simd::dispatch;
use fearless_simd::prelude::*;
use glam::Affine3A;
use smallvec::SmallVec;

use super::bodies::DrawnCircles;
use super::culling::Instances;
use super::instances_3d::{BLOCKS_PER_ROUND, columns_with_looks, prefetch_ahead};
use super::look::{KindLook, Viewpoint};
use super::look_table::LookTable;
use super::packing::{FLOATS_3D, prefetch_instances, store_instances};
use crate::crowd::bodies::list::CHUNK;
use crate::crowd::geometry::lanes::{
    Bits, Floats, LANES, Lanes, TINY, lane_groups, scramble_each, set_lanes, splat,
};
use crate::crowd::memory::resize_tightly;

/// Each agent changes its LOD at a size that is up to this fraction larger or smaller than the
/// limit, so that no visible line runs through a crowd.
const LOD_JITTER: f32 = 0.15;

/// The visible agents and corpses, grouped by draw call.
pub struct Batches<'a> {
    instances: Instances<'a>,
    looks: LookTable<'a>,
    placement: Affine3A,
}

impl<'a> Instances<'a> {
    /// Groups the instances for 3D by the look of their kind and by how large they appear from
    /// `viewpoints`. Without a viewpoint, all of them use their finest LOD. `placement` has the
    /// same meaning as in [`Self::write_3d`].
    ///
    /// # Panics
    /// Panics if `looks` is empty.
    pub fn into_batches(
        self,
        looks: &'a [KindLook],
        viewpoints: &[Viewpoint],
        placement: Affine3A,
    ) -> Batches<'a> {
        let mut viewpoints = SmallVec::<[Viewpoint; 4]>::from_slice(viewpoints);
        for at in viewpoints.iter_mut().flat_map(|own| &mut own.position) {
            *at = self.frame.to_local(at.truncate()).extend(at.z);
        }
        let end = |look: &KindLook| {
            usize::from(look.first_batch + look.translucent_offset) + look.lod_limits.len() + 1
        };
        let looks = LookTable::new(self.bodies, looks, true);
        let ends = looks.by_kind.iter().map(|prepared| end(prepared.look));
        let count = ends.max().expect("there is a look");

        let (assignment, workers) = (&mut *self.assignment, &mut *self.workers);
        let visible = self.visible;
        let (batches, counts) = (&mut assignment.batches, &mut assignment.counts);
        resize_tightly(batches, visible.len(), Lanes::default());
        counts.clear();
        counts.resize(visible.len().div_ceil(CHUNK) * count, 0);
        let outputs = batches.chunks_mut(CHUNK).zip(counts.chunks_mut(count));
        let chunks = visible.chunks(CHUNK).enumerate().zip(outputs);
        workers.for_each(chunks, |((chunk, visible), (batches, counts))| {
            dispatch!(self.simd, simd => {
                assign_chunk(simd, &looks, &viewpoints, chunk * CHUNK, visible, batches, counts)
            });
        });
        let total =
            |batch: usize| -> usize { counts.chunks(count).map(|own| own[batch] as usize).sum() };
        assignment.totals.clear();
        assignment.totals.extend((0..count).map(total));
        Batches {
            placement: self.in_local_frame(placement),
            instances: self,
            looks,
        }
    }
}

#[inline(always)]
fn assign_chunk<S: Simd>(
    simd: S,
    looks: &LookTable,
    viewpoints: &[Viewpoint],
    first_block: usize,
    visible: &[u8],
    batches: &mut [Lanes<u16>],
    counts: &mut [u32],
) {
    for ((block, &visible), batches) in (first_block..).zip(visible).zip(batches) {
        if visible == 0 {
            continue;
        }
        let circles = looks.bodies.circles(simd, block);
        let rise = looks.bodies.rises(simd, block);
        let entries = Bits::load_array(simd, looks.bodies.entries(block));
        let jitter = scramble_each(entries).cast_signed().to_float::<Floats<S>>()
            * (LOD_JITTER / i32::MAX as f32);
        let size = pixels_per_radius(circles, rise, viewpoints) * (jitter + 1.0);
        let is_translucent = looks.bodies.translucent_lanes(simd, block);
        let (mut batch, one) = (Bits::splat(simd, u32::MAX), Bits::splat(simd, 1));
        for (kind, lanes) in lane_groups(looks.bodies.kinds(simd, block, visible)) {
            if kind != u32::MAX {
                let look = looks.of_kind(kind).look;
                let first = Bits::splat(simd, look.first_batch.into());
                batch = lanes.select(
                    is_translucent.select(first + u32::from(look.translucent_offset), first),
                    batch,
                );
                for &limit in &look.lod_limits {
                    batch = (lanes & size.simd_lt(limit)).select(batch + one, batch);
                }
            }
        }
        *batches = batch.to_array().map(|batch| batch as u16);
        for (batch, lanes) in lane_groups(batch) {
            if let Some(count) = counts.get_mut(batch as usize) {
                *count += lanes.to_bitmask().count_ones();
            }
        }
    }
}

/// Returns the radius of each body in pixels, as seen from the viewpoint that shows it largest.
#[inline(always)]
fn pixels_per_radius<S: Simd>(
    DrawnCircles { position, radius }: DrawnCircles<S>,
    rise: Floats<S>,
    viewpoints: &[Viewpoint],
) -> Floats<S> {
    if viewpoints.is_empty() {
        return splat(radius.simd, f32::INFINITY);
    }
    let mut most = splat(radius.simd, 0.0);
    for viewpoint in viewpoints {
        let mut pixels = radius * viewpoint.pixels_per_unit;
        if let Some(at) = viewpoint.position {
            let (x, y, z) = (position.x - at.x, position.y - at.y, rise - at.z);
            pixels /= (x * x + y * y + (z * z + TINY)).sqrt();
        }
        most = most.max(pixels);
    }
    most
}

impl Batches<'_> {
    /// Returns the number of instances in each batch.
    pub fn counts(&self) -> &[usize] {
        &self.instances.assignment.totals
    }

    /// Returns the batch and the key of each instance, in the order in which they are written. A
    /// key is a small number that a body keeps from frame to frame. Two corpses may have the same
    /// key.
    pub fn keys(&self) -> impl Iterator<Item = (usize, u32)> {
        let (bodies, instances) = (&self.looks.bodies, &self.instances);
        let blocks = (instances.visible.iter().zip(&instances.assignment.batches)).enumerate();
        blocks.flat_map(move |(block, (&visible, batches))| {
            set_lanes(visible.into()).map(move |lane| {
                let entry = bodies.entries(block)[lane];
                let key = entry.wrapping_mul(2) | u32::from(bodies.is_living(block));
                (usize::from(batches[lane]), key)
            })
        })
    }

    /// Writes each batch into its buffer. If a look has clips, the custom data of its instances
    /// holds three positions in the pose texture, followed by the blend weights and the hit flash.
    ///
    /// # Panics
    /// Panics if a buffer is missing, or has fewer than [`FLOATS_3D`] floats for each instance.
    pub fn write(self, buffers: Vec<&mut [f32]>) {
        let Instances {
            assignment,
            visible,
            simd,
            workers,
            ..
        } = self.instances;
        let (looks, placement) = (self.looks, self.placement);
        let count = assignment.totals.len();
        let mut unfilled: Vec<&mut [[f32; FLOATS_3D]]> = buffers
            .into_iter()
            .map(|all| all.as_chunks_mut().0)
            .collect();
        let mut parts =
            Vec::from_iter(assignment.counts.iter().enumerate().map(|(index, &len)| {
                let part = unfilled[index % count].split_off_mut(..len as usize);
                part.expect("a buffer holds its batch")
            }));
        let inputs = visible.chunks(CHUNK).zip(assignment.batches.chunks(CHUNK));
        let chunks = inputs.enumerate().zip(parts.chunks_mut(count));
        workers.for_each(chunks, |((chunk, (visible, batches)), parts)| {
            dispatch!(simd, simd => {
                write_chunk(simd, &looks, &placement, chunk * CHUNK, visible, batches, parts)
            });
        });
    }
}

#[inline(always)]
fn write_chunk<S: Simd>(
    simd: S,
    looks: &LookTable,
    placement: &Affine3A,
    first_block: usize,
    visible: &[u8],
    batches: &[Lanes<u16>],
    parts: &mut [&mut [[f32; FLOATS_3D]]],
) {
    let mut round = [[splat(simd, 0.0); FLOATS_3D]; BLOCKS_PER_ROUND];
    looks
        .bodies
        .prefetch(first_block, &visible[..visible.len().min(BLOCKS_PER_ROUND)]);
    let prefetch = |block| prefetch_ahead(&looks.bodies, first_block, visible, block - first_block);
    let rounds = visible
        .chunks(BLOCKS_PER_ROUND)
        .zip(batches.chunks(BLOCKS_PER_ROUND));
    for (first, (visible, batches)) in (first_block..).step_by(BLOCKS_PER_ROUND).zip(rounds) {
        for ((block, &visible), columns) in (first..).zip(visible).zip(&mut round) {
            prefetch(block);
            if visible != 0 {
                // Most blocks of a round go to one batch.
                let batch = batches[block - first][visible.trailing_zeros() as usize];
                let mut parts = parts[usize::from(batch)].chunks(LANES);
                prefetch_instances(parts.nth(block - first).unwrap_or_default());
                *columns = columns_with_looks(simd, looks, block, visible, placement);
            }
        }
        for ((&visible, batches), columns) in visible.iter().zip(batches).zip(&round) {
            for (batch, lanes) in lane_groups(Bits::load_array(simd, batches.map(u32::from))) {
                let lanes = lanes.to_bitmask() as u8 & visible;
                if lanes != 0 {
                    let out = parts[batch as usize].split_off_mut(..lanes.count_ones() as usize);
                    store_instances(columns, lanes, out.expect("they were counted"));
                }
            }
        }
    }
}
