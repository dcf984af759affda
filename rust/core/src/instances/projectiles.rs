//! Writes the instances of projectiles.

use glam::{Affine3A, DVec3, Vec2, Vec3, Vec4};

use super::view::View;
use crate::crowd::geometry::bounds::Bounds;
use crate::crowd::weapons::projectile::Projectile;
use crate::crowd::{CrowdId, World};

/// The floats of an instance that has only a transform, in 2D and in 3D.
pub const TRANSFORM_FLOATS: [usize; 2] = [8, 12];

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

/// The visible projectiles of one weapon or crowd. Reuse it between frames.
#[derive(Default)]
pub struct ProjectileInstances {
    /// The position and the direction of each instance, by batch. Heights are in y.
    batches: Vec<Vec<[Vec3; 2]>>,
    origin: DVec3,
}

impl ProjectileInstances {
    /// Sorts the projectiles that `view` shows into `batches` lists. `looks` is indexed by kind.
    pub fn pick(
        &mut self,
        world: &World,
        owner: CrowdId,
        view: &View,
        looks: &[ProjectileLook],
        batches: usize,
    ) {
        let (own, origin) = (&world.state.crowds[owner], world.state.frame.origin);
        self.origin = DVec3::new(origin.x, 0.0, origin.y);
        self.batches.resize_with(batches, Vec::new);
        self.batches.iter_mut().for_each(Vec::clear);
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
        let mut add = |projectile: &Projectile| {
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
                let [at, velocity] =
                    [at, projectile.heading()].map(|own| Vec3::new(own.x, own.z, own.y));
                self.batches[look.batch_after((own.clock.seconds - projectile.fired_at) as f32)]
                    .push([at, velocity]);
            }
        };
        for (_, run) in own
            .projectiles
            .runs()
            .filter(|(bounds, _)| bounds.is_none_or(may_be_seen))
        {
            run.iter().for_each(&mut add);
        }
    }

    /// Returns the number of instances in a batch.
    pub fn count(&self, batch: usize) -> usize {
        self.batches[batch].len()
    }

    /// Writes the transforms of a batch, and returns the corners of a box around their positions.
    /// `placement` is applied last. In 3D a mesh faces along +Z. In 2D, X and Z of the placement are
    /// x and y, and a sprite faces along +x.
    pub fn write(
        &self,
        batch: usize,
        mut placement: Affine3A,
        is_3d: bool,
        buffer: &mut [f32],
    ) -> [Vec3; 2] {
        placement.translation = placement
            .as_daffine3()
            .transform_point3(self.origin)
            .as_vec3a();
        let (mut low, mut high) = (Vec3::INFINITY, Vec3::NEG_INFINITY);
        let outputs = buffer.chunks_exact_mut(TRANSFORM_FLOATS[usize::from(is_3d)]);
        for (&[position, heading], out) in self.batches[batch].iter().zip(outputs) {
            let at = placement.transform_point3(position);
            (low, high) = (low.min(at), high.max(at));
            if is_3d {
                let forward = heading.normalize_or(Vec3::Z);
                let right = Vec3::new(forward.z, 0.0, -forward.x).normalize_or(Vec3::X);
                let [x, y, z] = [right, forward.cross(right), forward]
                    .map(|axis| placement.transform_vector3(axis));
                out.copy_from_slice(&[
                    x.x, y.x, z.x, at.x, x.y, y.y, z.y, at.y, x.z, y.z, z.z, at.z,
                ]);
            } else {
                let forward = heading.normalize_or(Vec3::X);
                let [x, y] = [forward, Vec3::new(-forward.z, 0.0, forward.x)]
                    .map(|axis| placement.transform_vector3(axis));
                out.copy_from_slice(&[x.x, y.x, 0.0, at.x, x.z, y.z, 0.0, at.z]);
            }
        }
        [low, high]
    }
}
