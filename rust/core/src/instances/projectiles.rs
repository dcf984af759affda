//! Writes the instances of projectiles.

use fearless_simd::dispatch;
use fearless_simd::prelude::*;
use glam::{Affine3A, DVec3, Vec3, Vec4};

use super::packing::{placed, store_instances};
use super::view::View;
use crate::crowd::geometry::bounds::Bounds;
use crate::crowd::geometry::lanes::{
    Bits, Floats, Mask, lane_groups, load_points, only, set_lanes, splat,
};
use crate::crowd::weapons::list::{ProjectileBlock, ProjectileList};
use crate::crowd::{CrowdId, World};

/// The floats of an instance that has only a transform, in 2D and in 3D.
pub const TRANSFORM_FLOATS: [usize; 2] = [8, 12];
/// A thread takes up to this many blocks at a time.
const CHUNK: usize = 64;
const NO_CORNERS: [Vec3; 2] = [Vec3::INFINITY, Vec3::NEG_INFINITY];

/// How the projectiles of one kind are drawn.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ProjectileLook {
    /// The batch of its first frame. The other frames have the batches after that.
    pub first_batch: usize,
    /// The seconds after which each frame ends. A kind with none is not drawn.
    pub frame_ends: Vec<f32>,
    /// Whether the frames repeat.
    pub loops: bool,
    /// How far the look reaches from the projectile's position.
    pub reach: f32,
}

impl ProjectileLook {
    #[inline]
    fn batch_after(&self, seconds: f32) -> usize {
        let Some(&length) = self.frame_ends.last() else {
            return self.first_batch;
        };
        let time = if self.loops {
            seconds % length
        } else {
            seconds
        };
        self.first_batch
            + self
                .frame_ends
                .partition_point(|&end| end <= time)
                .min(self.frame_ends.len() - 1)
    }
}

/// The projectiles of one block that are drawn in one batch.
#[derive(Clone, Copy)]
struct PickedBlock {
    /// The index of its list among the runs of its owner, and its index in that list.
    run: u32,
    block: u32,
    lanes: u8,
}

#[derive(Default)]
struct Picked {
    count: usize,
    blocks: Vec<PickedBlock>,
}

/// The visible projectiles of one weapon or crowd. Reuse it between frames.
#[derive(Default)]
pub struct ProjectileInstances {
    /// Each chunk of projectiles has one list for each batch.
    chunks: Vec<Vec<Picked>>,
    owner: CrowdId,
    /// The share of their latest move that the projectiles have not made yet.
    lag: f32,
}

/// The volumes that a view shows, in local coordinates. They are grown by the reach of the looks.
struct Volumes(Vec<Vec<Vec4>>);

impl Volumes {
    fn may_show(&self, Bounds { min, max }: Bounds, [lowest, highest]: [f32; 2]) -> bool {
        let (low, high) = (
            min.extend(1.0).extend(lowest),
            max.extend(1.0).extend(highest),
        );
        let is_inside = |&side: &Vec4| (low * side).min(high * side).element_sum() <= 0.0;
        self.0.is_empty() || self.0.iter().any(|sides| sides.iter().all(is_inside))
    }

    /// Returns one bit for each projectile of a block that is shown.
    #[inline(always)]
    fn who_is_shown<S: Simd>(&self, simd: S, block: &ProjectileBlock, lag: f32) -> u8 {
        let mut shown = Mask::splat(simd, self.0.is_empty());
        for sides in &self.0 {
            let [x, y, height] = drawn_positions(simd, block, lag);
            let mut farthest = splat(simd, f32::NEG_INFINITY);
            for side in sides {
                farthest = farthest.max(x * side.x + y * side.y + side.z + height * side.w);
            }
            shown |= farthest.simd_le(0.0);
        }
        shown.to_bitmask() as u8
    }
}

impl ProjectileInstances {
    /// Sorts the projectiles that `view` shows into `batches` lists. `looks` is indexed by kind. It
    /// borrows the world's threads, and changes nothing in the world.
    pub fn pick(
        &mut self,
        world: &mut World,
        owner: CrowdId,
        view: &View,
        looks: &[ProjectileLook],
        batches: usize,
    ) {
        let (own, origin) = (&world.state.crowds[owner], world.state.frame.origin);
        let reach = looks.iter().map(|look| look.reach).fold(0.0, f32::max) * view.margin;
        let to_local = |side: &Vec4| {
            let offset = side.truncate().as_dvec3().dot(origin.extend(1.0)) as f32;
            side.with_z(offset - side.w * own.settings.elevation.base - reach)
        };
        let volumes = view.volumes.iter();
        let volumes = Volumes(
            volumes
                .map(|sides| sides.iter().map(to_local).collect())
                .collect(),
        );
        let (lag, heights) = (1.0 - view.interpolation, own.projectiles.still_heights());
        (self.owner, self.lag) = (owner, lag);

        // Pickups come in many short runs, which share a chunk.
        let (mut chunks, mut room) = (Vec::<Vec<_>>::new(), 0);
        for (run, (bounds, list)) in (0..).zip(own.projectiles.runs()) {
            let is_shown = bounds.is_none_or(|bounds| volumes.may_show(bounds, heights));
            for first in (0..list.blocks.len() * usize::from(is_shown)).step_by(CHUNK) {
                let blocks = first..list.blocks.len().min(first + CHUNK);
                if blocks.len() > room {
                    chunks.push(Vec::new());
                    room = CHUNK;
                }
                room -= blocks.len();
                chunks
                    .last_mut()
                    .into_iter()
                    .for_each(|parts| parts.push((run, list, blocks.clone())));
            }
        }
        self.chunks.resize_with(chunks.len(), Vec::new);
        let (level, now) = (world.simd.0, own.clock.seconds);
        (world.workers).for_each(
            chunks.into_iter().zip(&mut self.chunks),
            |(parts, lists)| {
                lists.resize_with(batches, Picked::default);
                for list in lists.iter_mut() {
                    list.count = 0;
                    list.blocks.clear();
                }
                dispatch!(level, simd => for (run, list, blocks) in parts {
                    for index in blocks {
                        let block = &list.blocks[index];
                        let lanes = volumes.who_is_shown(simd, block, lag) & list.lanes_of(index);
                        if lanes != 0 {
                            let picked = PickedBlock { run, block: index as u32, lanes };
                            add_to_batches(batches_of(simd, block, looks, now), picked, lists);
                        }
                    }
                });
            },
        );
    }

    /// Returns the number of instances in a batch.
    pub fn count(&self, batch: usize) -> usize {
        self.chunks.iter().map(|lists| lists[batch].count).sum()
    }

    /// Writes the transforms of a batch, and returns the corners of a box around their positions.
    /// `placement` is applied last. In 3D a mesh faces along +Z. In 2D, X and Z of the placement are
    /// x and y, and a sprite faces along +x. The world must not have changed since [`Self::pick`].
    pub fn write(
        &self,
        world: &mut World,
        batch: usize,
        mut placement: Affine3A,
        is_3d: bool,
        mut buffer: &mut [f32],
    ) -> [Vec3; 2] {
        let origin = world.state.frame.origin;
        let origin = DVec3::new(origin.x, 0.0, origin.y);
        placement.translation = placement.as_daffine3().transform_point3(origin).as_vec3a();
        let runs = world.state.crowds[self.owner].projectiles.runs();
        let runs = Vec::from_iter(runs.map(|(_, list)| list));
        let (floats, level) = (TRANSFORM_FLOATS[usize::from(is_3d)], world.simd.0);
        let lists = self
            .chunks
            .iter()
            .map(|lists| &lists[batch])
            .filter(|list| list.count > 0);
        let mut parts = Vec::from_iter(lists.map(|list| {
            (
                list,
                buffer
                    .split_off_mut(..list.count * floats)
                    .unwrap_or_default(),
                NO_CORNERS,
            )
        }));
        world
            .workers
            .for_each(parts.iter_mut(), |(list, out, corners)| {
                *corners = dispatch!(level, simd => write_list(simd, (&runs, list, self.lag), &placement, is_3d, out));
            });
        (parts.iter()).fold(NO_CORNERS, |[low, high], (.., own)| {
            [low.min(own[0]), high.max(own[1])]
        })
    }
}

#[inline(always)]
fn drawn_positions<S: Simd>(simd: S, block: &ProjectileBlock, lag: f32) -> [Floats<S>; 3] {
    let ([x, y, z], moved) = (
        load_points(simd, &block.position),
        load_points(simd, &block.moved),
    );
    [x - moved[0] * lag, y - moved[1] * lag, z - moved[2] * lag]
}

/// Returns the batch of each projectile of a block, or `u32::MAX` for one that has no look.
#[inline(always)]
fn batches_of<S: Simd>(
    simd: S,
    block: &ProjectileBlock,
    looks: &[ProjectileLook],
    now: f64,
) -> Bits<S> {
    let mut batches = Bits::splat(simd, u32::MAX);
    for (kind, lanes) in lane_groups(Bits::load_array(simd, block.kind.map(u32::from))) {
        match looks.get(kind as usize) {
            Some(look) if look.frame_ends.len() == 1 => {
                batches = lanes.select(Bits::splat(simd, look.first_batch as u32), batches);
            }
            Some(look) if !look.frame_ends.is_empty() => {
                for lane in set_lanes(lanes.to_bitmask()) {
                    batches[lane] = look.batch_after((now - block.fired_at[lane]) as f32) as u32;
                }
            }
            _ => {}
        }
    }
    batches
}

#[inline(always)]
fn add_to_batches<S: Simd>(batches: Bits<S>, picked: PickedBlock, lists: &mut [Picked]) {
    for (batch, own) in lane_groups(batches) {
        let lanes = picked.lanes & own.to_bitmask() as u8;
        if let Some(list) = lists.get_mut(batch as usize).filter(|_| lanes != 0) {
            list.blocks.push(PickedBlock { lanes, ..picked });
            list.count += lanes.count_ones() as usize;
        }
    }
}

/// Returns the corners of a box around the positions that it has written.
#[inline(always)]
fn write_list<S: Simd>(
    simd: S,
    (runs, list, lag): (&[&ProjectileList], &Picked, f32),
    placement: &Affine3A,
    is_3d: bool,
    mut buffer: &mut [f32],
) -> [Vec3; 2] {
    let (zero, floats) = (splat(simd, 0.0), TRANSFORM_FLOATS[usize::from(is_3d)]);
    let (mut low, mut high) = (
        [splat(simd, f32::INFINITY); 3],
        [splat(simd, f32::NEG_INFINITY); 3],
    );
    for &PickedBlock { run, block, lanes } in &list.blocks {
        let block = &runs[run as usize].blocks[block as usize];
        let out =
            (buffer.split_off_mut(..lanes.count_ones() as usize * floats)).unwrap_or_default();
        let [x, y, height] = drawn_positions(simd, block, lag);
        let mut at = placed(placement, [x, height, y]);
        let is_used = Mask::from_bitmask(simd, lanes.into());
        for axis in 0..3 {
            at[axis] += placement.translation[axis];
            low[axis] = is_used.select(low[axis].min(at[axis]), low[axis]);
            high[axis] = is_used.select(high[axis].max(at[axis]), high[axis]);
        }
        // A projectile that was placed does not turn.
        let turns = Mask::from_bitmask(simd, (!block.placed).into());
        let [x, y, rise] = load_points(simd, &block.velocity);
        let heading = [only(turns, x), only(turns, rise), only(turns, y)];
        if is_3d {
            let forward @ [a, b, c] = normalized_or(heading, Vec3::Z);
            let right @ [d, _, f] = normalized_or([c, zero, -a], Vec3::X);
            let up = [b * f, c * d - a * f, -b * d];
            let [x, y, z] = [
                placed(placement, right),
                placed(placement, up),
                placed(placement, forward),
            ];
            let columns = [
                x[0], y[0], z[0], at[0], x[1], y[1], z[1], at[1], x[2], y[2], z[2], at[2],
            ];
            store_instances(&columns, lanes, out.as_chunks_mut().0);
        } else {
            let forward @ [a, _, c] = normalized_or(heading, Vec3::X);
            let [x, y] = [placed(placement, forward), placed(placement, [-c, zero, a])];
            store_instances(
                &[x[0], y[0], zero, at[0], x[2], y[2], zero, at[2]],
                lanes,
                out.as_chunks_mut().0,
            );
        }
    }
    [
        Vec3::new(
            low[0].reduce_min(),
            low[1].reduce_min(),
            low[2].reduce_min(),
        ),
        Vec3::new(
            high[0].reduce_max(),
            high[1].reduce_max(),
            high[2].reduce_max(),
        ),
    ]
}

#[inline(always)]
fn normalized_or<S: Simd>([x, y, z]: [Floats<S>; 3], fallback: Vec3) -> [Floats<S>; 3] {
    let squared = x * x + y * y + z * z;
    let (has_length, scale) = (
        squared.simd_gt(f32::MIN_POSITIVE),
        splat(x.simd, 1.0) / squared.sqrt(),
    );
    [
        has_length.select(x * scale, splat(x.simd, fallback.x)),
        has_length.select(y * scale, splat(x.simd, fallback.y)),
        has_length.select(z * scale, splat(x.simd, fallback.z)),
    ]
}
