//! Moves projectiles through a step, and lists what each touches. It changes no agent, so threads
//! can share the work.
//!
//! A *leg* is a straight part of a path. A projectile has one leg in a step, and one more for each
//! bounce.

use fearless_simd::dispatch;
use fearless_simd::prelude::*;
use glam::Vec3;

use super::batch::{Batch, in_batches};
use super::collisions::{Collisions, Impact, Legs, Touched};
use super::list::ProjectileBlock;
use super::projectile::{Projectile, flag};
use super::surroundings::Surroundings;
use crate::bits::{mix, set_bits};
use crate::crowd::broadphase::nearness::{BATCH, BLOCKS, NearScratch};
use crate::crowd::clock::TIME_TOLERANCE;
use crate::crowd::combat::targeting::AttackTarget;
use crate::crowd::error::MAX_DISTANCE;
use crate::crowd::geometry::bounds::Bounds;
use crate::crowd::geometry::capsule::Capsule;
use crate::crowd::geometry::lanes::{
    Bits, LANES, Lanes, Mask, lane_groups, load, load_points, only, set_lanes, splat, store_points,
};
use crate::crowd::memory::prefetch_item;
use crate::crowd::{CrowdId, World};

/// The impacts of this many projectiles are found together.
const CHUNK: usize = 512;
/// A thread takes one chunk at a time, or this many projectiles of a list that is kept in order.
const SORTED_JOB: usize = 8 * CHUNK;
/// Such a job first loads the agents around it, if there are at most this many.
const MOST_PREFETCHED: usize = 4 * SORTED_JOB;
/// A block is loaded this many blocks before its turn.
const PREFETCHED: usize = 10;
/// After this many bounces in one step, a projectile waits for the next.
const BOUNCES_PER_STEP: u8 = 8;
/// A projectile with gravity keeps these shares of its speed into a surface and along it.
const ELASTICITY: [f32; 2] = [0.45, 0.7];
/// It stops this many cells short of a surface.
const SKIN: f32 = 0.02;

/// What is known about a batch during its step.
#[derive(Default)]
struct Progress {
    /// The seconds that each projectile has yet to fly.
    left: [Lanes; BLOCKS],
    gravity: [Lanes; BLOCKS],
    /// These projectiles have another leg to fly.
    moving: u64,
    ended: u64,
    legs: Legs,
}

impl World {
    pub(super) fn move_projectiles(&mut self, id: CrowdId, seconds: f32) {
        let targets = self.targets_of(id);
        self.wake_pickups(id, &targets);
        let count = self.state.crowds[id].projectiles.active.len();
        if count == 0 {
            return;
        }
        self.sort_new_bodies_for(count);
        self.choose_threads(count);
        let mut all = std::mem::take(&mut self.state.crowds[id].projectiles);
        all.sort_some();
        let crowds = self.state.crowds.with_agents();
        let ids_hash = crowds.fold(0, |hash, (id, crowd)| {
            mix(hash ^ u64::from(id.0)) ^ crowd.records.ids_hash
        });
        let has_new_agents = std::mem::replace(&mut all.victims_checked, ids_hash) != ids_hash;
        let mut workers = std::mem::take(&mut self.workers);
        let mut collisions = std::mem::take(&mut self.scratch.weapons.collisions);
        let job_size = if all.is_kept_sorted() {
            SORTED_JOB
        } else {
            CHUNK
        };
        let used = count.div_ceil(job_size);
        collisions.resize_with(collisions.len().max(used), Collisions::default);
        let (finder, airspace) = (self.finder(None), self.airspace(id));
        let surroundings = Surroundings {
            world_view: self.world_view(),
            owner: &self.state.crowds[id],
            airspace,
            flat_walls: airspace.flat_walls(),
            targets: &targets,
            agents: finder.extent().grown(finder.largest_radius()),
            seconds,
        };
        let (list, level) = (&mut all.active, self.simd.0);
        let jobs = in_batches(
            job_size,
            0,
            &mut list.blocks,
            &mut list.details,
            &mut all.memories,
        );
        workers.for_each(
            jobs.zip(&mut collisions[..used]),
            |(mut job, collisions)| {
                if has_new_agents {
                    surroundings.check_latest_victims(&mut job);
                }
                dispatch!(level, simd => surroundings.fly_job(simd, job, collisions));
            },
        );
        self.workers = workers;
        self.apply_impacts(id, &mut all, &collisions[..used], &targets);
        (
            self.state.crowds[id].projectiles,
            self.scratch.weapons.collisions,
        ) = (all, collisions);
    }

    fn targets_of(&self, id: CrowdId) -> Vec<(AttackTarget, Capsule)> {
        let own = &self.state.crowds[id];
        let targets = own
            .raised_targets()
            .enumerate()
            .map(|(index, body)| (AttackTarget::Target(index), body));
        let chased = (own.squads.orders.iter())
            .filter_map(|(slot, order)| Some((AttackTarget::Chased(slot), order.goal.chased()?.1)));
        targets
            .chain(chased)
            .map(|(target, body)| (target, self.capsule_of(id, body)))
            .collect()
    }
}

/// Returns the bounds of a sample of the projectiles in `blocks`.
fn bounds_of(blocks: &[ProjectileBlock]) -> Bounds {
    let sample = blocks
        .iter()
        .step_by(7)
        .flat_map(|block| (0..LANES).map(|lane| block.position_of(lane)));
    sample.fold(Bounds::EMPTY, |bounds, point| {
        bounds.union(Bounds::at(point.truncate()))
    })
}

impl Surroundings<'_> {
    #[inline(always)]
    fn fly_job<S: Simd>(&self, simd: S, job: Batch, collisions: &mut Collisions) {
        if job.details.len() > CHUNK {
            (self.world_view.finder()).prefetch(bounds_of(job.blocks), MOST_PREFETCHED);
        }
        let (mut progress, mut scratch) = (Progress::default(), NearScratch::default());
        collisions.impacts.clear();
        for mut chunk in in_batches(CHUNK, job.first, job.blocks, job.details, job.memories) {
            let earlier = collisions.impacts.len();
            for mut batch in in_batches(
                BATCH,
                chunk.first,
                chunk.blocks,
                chunk.details,
                chunk.memories,
            ) {
                self.fly_batch(simd, &mut batch, (&mut progress, &mut scratch), collisions);
            }
            self.finish_search(&mut chunk, earlier, collisions);
        }
    }

    #[inline(always)]
    fn fly_batch<S: Simd>(
        &self,
        simd: S,
        batch: &mut Batch,
        (progress, scratch): (&mut Progress, &mut NearScratch),
        collisions: &mut Collisions,
    ) {
        self.begin_step(simd, batch, progress);
        while progress.moving != 0 && progress.legs.leg < BOUNCES_PER_STEP {
            let stopped = self.fly_legs(simd, batch, progress);
            let moved = std::mem::take(&mut progress.moving);
            self.search_legs(simd, batch, (&progress.legs, moved), scratch, collisions);
            set_bits(stopped).for_each(|number| self.meet_surface(batch, number, progress));
            progress.legs.leg += 1;
        }
        for number in set_bits(progress.ended) {
            let point = batch.blocks[number / LANES].position_of(number % LANES);
            (collisions.impacts).push(Impact::of(batch, number, Touched::End, point));
        }
    }

    /// Looks up the kinds, finds how long each projectile flies, and turns those that home.
    #[inline(always)]
    fn begin_step<S: Simd>(&self, simd: S, batch: &mut Batch, progress: &mut Progress) {
        let (now, all) = (
            self.owner.clock.seconds,
            u64::MAX >> (BATCH - batch.details.len()),
        );
        let [mut known, mut homing, mut harmful, mut expired] = [0_u64; 4];
        for (index, block) in batch.blocks.iter_mut().enumerate().take(BLOCKS) {
            prefetch_item(std::ptr::from_ref(block).wrapping_add(PREFETCHED));
            let (mut radius, mut gravity) = (splat(simd, 0.0), splat(simd, 0.0));
            for (kind, lanes) in lane_groups(Bits::load_array(simd, block.kind.map(u32::from))) {
                let Some(kind) = self.owner.projectile_kind(kind as u8) else {
                    continue;
                };
                radius = lanes.select(splat(simd, kind.radius), radius);
                gravity = lanes.select(splat(simd, kind.gravity), gravity);
                let bits = lanes.to_bitmask() << (index * LANES);
                known |= bits;
                homing |= bits * u64::from(kind.homing_range > 0.0);
                harmful |= bits * u64::from(kind.hits_agents());
            }
            let falls = !block.placed * u8::from(self.airspace.is_3d);
            progress.gravity[index] =
                only(Mask::from_bitmask(simd, falls.into()), gravity).to_array();
            progress.legs.radius[index] = radius.to_array();
            let (left, is_over) = time_left(simd, block, now, self.seconds);
            progress.left[index] = left;
            expired |= is_over << (index * LANES);
            block.moved = Default::default();
        }
        (progress.moving, progress.ended) = (known & all, (expired | !known) & all);
        (progress.legs.harmful, progress.legs.leg) = (harmful, 0);
        for number in set_bits(homing & all) {
            batch.edit(number, |own, memory| self.home(own, memory));
        }
    }

    /// Moves the projectiles along their next legs, and returns those that a surface stops.
    #[inline(always)]
    fn fly_legs<S: Simd>(&self, simd: S, batch: &mut Batch, progress: &mut Progress) -> u64 {
        let (legs, mut stopped) = (&mut progress.legs, 0);
        for (index, block) in batch.blocks.iter_mut().enumerate().take(BLOCKS) {
            let [lanes, harmful] =
                [progress.moving, legs.harmful].map(|bits| (bits >> (index * LANES)) as u8);
            if lanes == 0 {
                continue;
            }
            let left = only(
                Mask::from_bitmask(simd, lanes.into()),
                load(simd, &progress.left[index]),
            );
            let gravity = load(simd, &progress.gravity[index]);
            let (from, [x, y, z]) = (
                load_points(simd, &block.position),
                load_points(simd, &block.velocity),
            );
            let motion = [x * left, y * left, (z - gravity * left * 0.5) * left];
            let to = [
                from[0] + motion[0],
                from[1] + motion[1],
                from[2] + motion[2],
            ];
            store_points(from, &mut legs.from[index]);
            store_points(motion, &mut legs.motion[index]);
            legs.share[index] = [1.0; LANES];

            let moves = motion[0].simd_ne(0.0) | motion[1].simd_ne(0.0) | motion[2].simd_ne(0.0);
            // A pickup flies to its target through walls.
            let has_walls = moves.to_bitmask() & u64::from(!block.placed | harmful);
            let mut hits = 0;
            for lane in
                set_lanes(has_walls & self.airspace.who_may_be_stopped(self.flat_walls, from, to))
            {
                let (from, motion) = legs.line(index * LANES + lane);
                if let Some(share) =
                    self.airspace
                        .obstacle(from, from + motion, progress.gravity[index][lane] > 0.0)
                {
                    legs.share[index][lane] = share;
                    hits |= 1 << lane;
                }
            }
            (z - gravity * left * load(simd, &legs.share[index]))
                .store_array(&mut block.velocity[2]);
            let (is_free, mut farthest) = (!Mask::from_bitmask(simd, hits), splat(simd, 0.0));
            for axis in 0..3 {
                let end = is_free.select(to[axis], from[axis]);
                end.store_array(&mut block.position[axis]);
                (load(simd, &block.moved[axis]) + (end - from[axis]))
                    .store_array(&mut block.moved[axis]);
                farthest = farthest.max(end.abs());
            }
            let is_lost = farthest.simd_gt(10.0 * MAX_DISTANCE).to_bitmask() & u64::from(lanes);
            progress.ended |= is_lost << (index * LANES);
            stopped |= hits << (index * LANES);
        }
        stopped
    }

    /// Moves a projectile up to the surface that has stopped its leg, where it bounces or ends.
    #[inline(never)]
    fn meet_surface(&self, batch: &mut Batch, number: usize, progress: &mut Progress) {
        let (block, lane, legs) = (number / LANES, number % LANES, &progress.legs);
        let (path, (from, motion), share) = (
            legs.path(number),
            legs.line(number),
            legs.share[block][lane],
        );
        batch.edit(number, |own, _| {
            own.position = path.at((path.length - SKIN * self.airspace.cell_size()).max(0.0));
            own.moved += own.position - from;
            if (self.owner.projectile_kind(own.kind)).is_none_or(|kind| own.bounces >= kind.bounces)
            {
                return progress.ended |= 1 << number;
            }
            self.bounce(
                own,
                from + motion * share,
                path.direction,
                progress.gravity[block][lane],
            );
            progress.left[block][lane] *= 1.0 - share;
            progress.moving |= u64::from(own.velocity != Vec3::ZERO) << number;
        });
    }

    fn bounce(&self, own: &mut Projectile, point: Vec3, direction: Vec3, gravity: f32) {
        let normal = self.airspace.normal_at(point, direction, gravity > 0.0);
        let [into, along] = if gravity > 0.0 { ELASTICITY } else { [1.0; 2] };
        let inward = normal * own.velocity.dot(normal).min(0.0);
        own.velocity = (own.velocity - inward) * along - inward * into;
        own.bounces += 1;
        // It comes to rest once a bounce would last only a few steps.
        if normal.z > 0.7 && (inward * into).length() < gravity * 0.04 {
            (own.velocity, own.flags) = (Vec3::ZERO, own.flags | flag::WAS_PLACED);
        }
    }
}

/// Returns how long each projectile of a block flies in a step of `seconds` that ends at `now`, and
/// one bit for each whose time is then over. An agent fires at the end of a step, so its projectile
/// starts in the next.
#[inline(always)]
fn time_left<S: Simd>(simd: S, block: &ProjectileBlock, now: f64, seconds: f32) -> (Lanes, u64) {
    let ends_at = fearless_simd::f64x8::load_array_ref(simd, &block.ends_at);
    let fired_at = fearless_simd::f64x8::load_array_ref(simd, &block.fired_at);
    let left = (ends_at.min(now) - fired_at.max(now - f64::from(seconds))).to_array();
    let left = load(simd, &left.map(|left| left as f32))
        .max(0.0)
        .min(seconds);
    (
        left.to_array(),
        ends_at.simd_le(now + TIME_TOLERANCE).to_bitmask(),
    )
}
