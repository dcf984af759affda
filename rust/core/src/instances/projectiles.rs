//! Writes the instances of projectiles.

use fearless_simd::dispatch;
use fearless_simd::prelude::*;
use glam::{Affine3A, DVec3, Vec2, Vec3, Vec4};

use super::packing::{placed, store_instances};
use super::view::View;
use crate::crowd::geometry::bounds::Bounds;
use crate::crowd::geometry::lanes::{Floats, LANES, Lanes, Mask, load, splat};
use crate::crowd::weapons::projectile::Projectile;
use crate::crowd::{CrowdId, World};

/// The floats of an instance that has only a transform, in 2D and in 3D.
pub const TRANSFORM_FLOATS: [usize; 2] = [8, 12];
/// A thread takes about this many projectiles at a time.
const CHUNK: usize = 2048;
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
        let [.., _, length] = self.frame_ends[..] else {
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

/// The positions and the directions of some instances, in blocks of eight. Heights are in y.
#[derive(Default)]
struct Picked {
    count: usize,
    blocks: Vec<[Lanes; 6]>,
}

impl Picked {
    #[inline(always)]
    fn push(&mut self, at: Vec3, heading: Vec3) {
        let (block, lane) = (self.count / LANES, self.count % LANES);
        if block == self.blocks.len() {
            self.blocks.push(Default::default());
        }
        let values = [at.x, at.z, at.y, heading.x, heading.z, heading.y];
        for (column, value) in self.blocks[block].iter_mut().zip(values) {
            column[lane] = value;
        }
        self.count += 1;
    }
}

/// The visible projectiles of one weapon or crowd. Reuse it between frames.
#[derive(Default)]
pub struct ProjectileInstances {
    /// Each chunk of projectiles has one list for each batch.
    chunks: Vec<Vec<Picked>>,
    origin: DVec3,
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
        self.origin = DVec3::new(origin.x, 0.0, origin.y);
        let reach = looks.iter().map(|look| look.reach).fold(0.0, f32::max) * view.margin;
        let to_local = |side: &Vec4| {
            let offset = side.truncate().as_dvec3().dot(origin.extend(1.0)) as f32;
            side.with_z(offset - side.w * own.settings.elevation.base - reach)
        };
        let volumes = Vec::from_iter(
            view.volumes
                .iter()
                .map(|sides| Vec::from_iter(sides.iter().map(to_local))),
        );
        let is_seen = |is_inside: &dyn Fn(Vec4) -> bool| {
            volumes.is_empty()
                || volumes
                    .iter()
                    .any(|sides| sides.iter().all(|&side| is_inside(side)))
        };
        let (lag, [lowest, highest]) = (1.0 - view.interpolation, own.projectiles.still_heights());
        let may_be_seen = |Bounds { min, max }: Bounds| {
            is_seen(&|side| {
                let across = Vec2::new(side.x, side.y);
                (across * min).min(across * max).element_sum()
                    + side.z
                    + (side.w * lowest).min(side.w * highest)
                    <= 0.0
            })
        };
        let add = |lists: &mut [Picked], projectile: &Projectile| {
            let at = projectile.position - projectile.moved * lag;
            let is_inside = |sides: &Vec<Vec4>| {
                sides
                    .iter()
                    .all(|side| side.x * at.x + side.y * at.y + side.z + side.w * at.z <= 0.0)
            };
            if let Some(look) = looks
                .get(usize::from(projectile.kind))
                .filter(|look| !look.frame_ends.is_empty())
                && (volumes.is_empty() || volumes.iter().any(is_inside))
            {
                let age = (own.clock.seconds - projectile.fired_at) as f32;
                lists[look.batch_after(age)].push(at, projectile.heading());
            }
        };
        // Pickups come in many short runs, which share a chunk.
        let runs = (own.projectiles.runs()).filter(|(bounds, _)| bounds.is_none_or(may_be_seen));
        let runs = Vec::from_iter(runs.flat_map(|(_, run)| run.chunks(CHUNK)));
        let mut chunks = Vec::new();
        let mut rest = &runs[..];
        while !rest.is_empty() {
            let sizes = rest
                .iter()
                .scan(0, |sum, run| Some(std::mem::replace(sum, *sum + run.len())));
            let count = sizes.take_while(|&before| before < CHUNK).count();
            chunks.extend(rest.split_off(..count));
        }
        self.chunks.resize_with(chunks.len(), Vec::new);
        world
            .workers
            .for_each(chunks.into_iter().zip(&mut self.chunks), |(runs, lists)| {
                lists.resize_with(batches, Picked::default);
                lists.iter_mut().for_each(|list| list.count = 0);
                runs.iter()
                    .copied()
                    .flatten()
                    .for_each(|projectile| add(lists, projectile));
            });
    }

    /// Returns the number of instances in a batch.
    pub fn count(&self, batch: usize) -> usize {
        self.chunks.iter().map(|lists| lists[batch].count).sum()
    }

    /// Writes the transforms of a batch, and returns the corners of a box around their positions.
    /// `placement` is applied last. In 3D a mesh faces along +Z. In 2D, X and Z of the placement are
    /// x and y, and a sprite faces along +x.
    pub fn write(
        &self,
        world: &mut World,
        batch: usize,
        mut placement: Affine3A,
        is_3d: bool,
        mut buffer: &mut [f32],
    ) -> [Vec3; 2] {
        placement.translation = placement
            .as_daffine3()
            .transform_point3(self.origin)
            .as_vec3a();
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
                *corners = dispatch!(level, simd => write_list(simd, list, &placement, is_3d, out));
            });
        (parts.iter()).fold(NO_CORNERS, |[low, high], (.., own)| {
            [low.min(own[0]), high.max(own[1])]
        })
    }
}

/// Returns the corners of a box around the positions that it has written.
#[inline(always)]
fn write_list<S: Simd>(
    simd: S,
    list: &Picked,
    placement: &Affine3A,
    is_3d: bool,
    out: &mut [f32],
) -> [Vec3; 2] {
    let (zero, floats) = (splat(simd, 0.0), TRANSFORM_FLOATS[usize::from(is_3d)]);
    let (mut low, mut high) = (
        [splat(simd, f32::INFINITY); 3],
        [splat(simd, f32::NEG_INFINITY); 3],
    );
    for (block, out) in list.blocks.iter().zip(out.chunks_mut(LANES * floats)) {
        let lanes = u8::MAX >> (LANES - out.len() / floats);
        let mut at = placed(
            placement,
            [
                load(simd, &block[0]),
                load(simd, &block[1]),
                load(simd, &block[2]),
            ],
        );
        let is_used = Mask::from_bitmask(simd, lanes.into());
        for axis in 0..3 {
            at[axis] += placement.translation[axis];
            low[axis] = is_used.select(low[axis].min(at[axis]), low[axis]);
            high[axis] = is_used.select(high[axis].max(at[axis]), high[axis]);
        }
        let heading = [
            load(simd, &block[3]),
            load(simd, &block[4]),
            load(simd, &block[5]),
        ];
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
