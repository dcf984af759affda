//! Finds the agents and targets on the [legs](super::flight) of projectiles.

use fearless_simd::prelude::*;
use glam::{Vec2, Vec3};

use super::batch::Batch;
use super::list::LatestVictim;
use super::projectile::Memory;
use super::surroundings::Surroundings;
use crate::bits::set_bits;
use crate::crowd::bodies::BodySet;
use crate::crowd::broadphase::nearness::{BLOCKS, Circles, NearBodies, NearScratch};
use crate::crowd::broadphase::rays::Ray;
use crate::crowd::combat::targeting::AttackTarget;
use crate::crowd::geometry::bounds::Bounds;
use crate::crowd::geometry::capsule::Capsule;
use crate::crowd::geometry::circle::Circle;
use crate::crowd::geometry::lanes::{LANES, Lanes, Vectors, load, point_at};
use crate::crowd::memory::prefetch_item;
use crate::crowd::{AgentId, CrowdId};
use crate::grid::Segment;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Touched {
    Agent(CrowdId, AgentId),
    Target(AttackTarget),
    /// The level has stopped the projectile, or its time is over.
    End,
}

/// It repeats what is needed of the projectile, which may be in another core's cache.
#[derive(Clone, Copy)]
pub struct Impact {
    /// The index of the projectile in its list.
    pub index: u32,
    pub id: i64,
    pub kind: u8,
    pub damage_scale: f32,
    /// The number of agents that a piercing projectile has touched before.
    pub earlier_victims: u16,
    pub touched: Touched,
    pub point: Vec3,
    pub direction: Vec3,
    /// The number of the leg in the step, and how far along it the projectile is.
    leg: u8,
    distance: f32,
}

impl Impact {
    #[inline(always)]
    pub fn of(batch: &Batch, number: usize, touched: Touched, point: Vec3) -> Self {
        Self {
            index: (batch.first + number) as u32,
            id: batch.details[number].id,
            kind: batch.blocks[number / LANES].kind[number % LANES],
            damage_scale: batch.details[number].damage_scale,
            earlier_victims: 0,
            touched,
            point,
            direction: Vec3::ZERO,
            leg: u8::MAX,
            distance: 0.0,
        }
    }
}

/// An agent that a leg may touch.
struct Candidate {
    /// The index of the projectile in its list.
    index: usize,
    place: usize,
    path: Path,
}

/// The results and the working memory of one job, which is what a thread takes at a time.
#[derive(Default)]
pub struct Collisions {
    /// In the end, these are sorted by projectile and then in the order of its path.
    pub impacts: Vec<Impact>,
    candidates: Vec<Candidate>,
    near: NearBodies,
}

/// The present leg of each projectile of a batch.
#[derive(Default)]
pub struct Legs {
    /// The number of legs before this one in the step.
    pub leg: u8,
    pub from: [[Lanes; 3]; BLOCKS],
    /// The motion that there would be without a surface in the way.
    pub motion: [[Lanes; 3]; BLOCKS],
    /// The share of that motion that is made.
    pub share: [Lanes; BLOCKS],
    pub radius: [Lanes; BLOCKS],
    /// These projectiles act on agents.
    pub harmful: u64,
}

impl Legs {
    /// Returns the start and the whole motion of a leg.
    #[inline(always)]
    pub fn line(&self, number: usize) -> (Vec3, Vec3) {
        let (block, lane) = (number / LANES % BLOCKS, number % LANES);
        (
            point_at(&self.from[block], lane),
            point_at(&self.motion[block], lane),
        )
    }

    #[inline(always)]
    pub fn path(&self, number: usize) -> Path {
        let ((from, motion), block, lane) =
            (self.line(number), number / LANES % BLOCKS, number % LANES);
        let (direction, length) = motion.normalize_and_length();
        Path {
            leg: self.leg,
            from,
            direction,
            length: length * self.share[block][lane],
            radius: self.radius[block][lane],
        }
    }

    #[inline(always)]
    fn candidate(&self, batch: &Batch, number: usize, place: usize) -> Candidate {
        Candidate {
            index: batch.first + number,
            place,
            path: self.path(number),
        }
    }

    /// Tests a whole leg as seen from above, with no branch.
    #[inline(always)]
    fn may_touch(&self, number: usize, body: Circle) -> bool {
        let ((from, motion), radius) = (
            self.line(number),
            self.radius[number / LANES % BLOCKS][number % LANES],
        );
        let reach = (radius + body.radius) * 1.01 + (motion.x.abs() + motion.y.abs()) * 1e-4;
        Segment::new(Vec2::ZERO, motion.truncate()).is_within(reach, body.center - from.truncate())
    }

    /// Returns a circle around all that each leg can touch, as seen from above.
    #[inline(always)]
    fn circles<S: Simd>(&self, simd: S) -> Circles {
        let mut circles = Circles::default();
        for (block, ([x, y, _], [along_x, along_y, _])) in
            self.from.iter().zip(&self.motion).enumerate()
        {
            let half =
                Vectors::load(simd, along_x, along_y) * (load(simd, &self.share[block]) * 0.5);
            let radius = (load(simd, &self.radius[block]) + half.length()) * 1.001;
            circles.set(block, Vectors::load(simd, x, y) + half, radius);
        }
        circles
    }
}

/// The leg of one projectile.
#[derive(Clone, Copy)]
pub struct Path {
    leg: u8,
    from: Vec3,
    pub direction: Vec3,
    pub length: f32,
    radius: f32,
}

impl Path {
    #[inline]
    pub fn at(self, distance: f32) -> Vec3 {
        self.from + self.direction * distance
    }

    /// Returns the path as seen from above.
    #[inline(always)]
    fn ray(self) -> Ray {
        Ray {
            radius: self.radius,
            ..Ray::between(self.from.truncate(), self.at(self.length).truncate())
        }
    }

    #[inline(always)]
    fn grown(self, outline: Circle) -> Circle {
        Circle::new(outline.center, outline.radius + self.radius)
    }

    /// Returns how far along the path it first touches `body`, if it does.
    #[inline(always)]
    fn entry_distance(self, body: Capsule) -> Option<f32> {
        let grown = Capsule {
            outline: self.grown(body.outline),
            height: body.height + self.radius,
            ..body
        };
        let distance = grown.entry_distance(self.from, self.direction);
        distance.filter(|&distance| distance <= self.length)
    }

    /// Works like [`Self::entry_distance`] for a body of any height.
    #[inline(always)]
    fn flat_entry_distance(self, outline: Circle) -> Option<f32> {
        let (heading, flatness) = match self.direction.z == 0.0 {
            true => (self.direction.truncate(), 1.0),
            false => self.direction.truncate().normalize_and_length(),
        };
        let across = self
            .grown(outline)
            .entry_distance(self.from.truncate(), heading)?;
        Some(across / flatness.max(1e-6)).filter(|&distance| distance <= self.length)
    }

    #[inline(always)]
    fn impact(self, batch: &Batch, number: usize, touched: Touched, distance: f32) -> Impact {
        Impact {
            direction: self.direction * f32::from(self.length > 0.0),
            leg: self.leg,
            distance,
            ..Impact::of(batch, number, touched, self.at(distance))
        }
    }
}

impl Surroundings<'_> {
    /// Adds the targets on the legs of the `moving` projectiles to the impacts, and notes the agents
    /// near those legs.
    #[inline(always)]
    pub(super) fn search_legs<S: Simd>(
        &self,
        simd: S,
        batch: &Batch,
        (legs, moving): (&Legs, u64),
        scratch: &mut NearScratch,
        Collisions {
            impacts,
            candidates,
            near,
        }: &mut Collisions,
    ) {
        let (circles, finder) = (legs.circles(simd), self.world_view.finder());
        finder.find_near(simd, &circles, moving & legs.harmful, scratch, near);
        self.drop_latest_victims(batch, near);
        near.retain(
            #[inline(always)]
            |number, place| legs.may_touch(number, finder.bodies.outline(place)),
        );
        for &(number, place) in &near.pairs {
            let (number, place) = (number as usize, place as usize);
            self.world_view.prefetch_agent(place);
            prefetch_item(&batch.details[number]);
            prefetch_item(&batch.memories[number]);
            candidates.push(legs.candidate(batch, number, place));
        }
        for number in set_bits(near.unlisted) {
            let ray = legs.path(number).ray();
            let area = Bounds::between(ray.from, ray.at(ray.length)).grown(ray.radius);
            if !area.intersection(self.agents).is_empty() {
                finder.visit_ray(simd, ray, |place, _| {
                    candidates.push(legs.candidate(batch, number, place));
                    f32::INFINITY
                });
            }
        }
        for &(target, body) in self.targets {
            for number in set_bits(circles.touching(simd, body.outline) & moving) {
                let path = legs.path(number);
                let distance = match self.airspace.is_3d {
                    true => path.entry_distance(body),
                    false => path.flat_entry_distance(body.outline),
                };
                impacts.extend(
                    distance.map(|at| path.impact(batch, number, Touched::Target(target), at)),
                );
            }
        }
    }

    /// Forgets the latest victims that are dead, because new agents may have taken their entries.
    pub(super) fn check_latest_victims(&self, job: &mut Batch) {
        for block in &mut *job.blocks {
            for lane in 0..LANES {
                let (crowd, id) = block.latest_victim(lane).agent();
                if (self.world_view.crowds.get(crowd))
                    .is_none_or(|own| own.records.find(id).is_none())
                {
                    block.set_latest_victim(lane, LatestVictim::NONE);
                }
            }
        }
    }

    /// Most of the agents near a piercing projectile are those that it is passing through. Comparing
    /// entries spares a look at their records, which are rarely in the cache.
    #[inline(always)]
    fn drop_latest_victims(&self, batch: &Batch, near: &mut NearBodies) {
        let unlisted = near.unlisted;
        near.retain(
            #[inline(always)]
            |number, place| {
                let (set, index) = BodySet::of(place);
                let list = self.world_view.bodies.list(set);
                let (crowd, id) = batch.blocks[number / LANES]
                    .latest_victim(number % LANES)
                    .agent();
                let is_latest = (list.crowd(index) == crowd.0) & (list.entry(index) == id.entry());
                !is_latest & (unlisted >> number & 1 == 0)
            },
        );
    }

    /// Tests the agents that were noted for a whole chunk, and sorts the impacts from `first` on.
    #[inline(always)]
    pub(super) fn finish_search(
        &self,
        chunk: &mut Batch,
        first: usize,
        collisions: &mut Collisions,
    ) {
        let Collisions {
            impacts,
            candidates,
            ..
        } = collisions;
        // In a short loop, the processor waits for many of these reads at once.
        for own in &*candidates {
            (chunk.memories[own.index - chunk.first].as_ref()).inspect(|own| own.preload());
        }
        for candidate in candidates.drain(..) {
            if let Some(impact) = self.meet_agent(chunk, candidate) {
                impacts.push(impact);
            }
        }
        impacts[first..].sort_unstable_by(|a, b| {
            let key = |own: &Impact| {
                u64::from(own.index) << 40
                    | u64::from(own.leg) << 32
                    | u64::from(own.distance.abs().to_bits())
            };
            key(a).cmp(&key(b)).then_with(|| a.touched.cmp(&b.touched))
        });
        let mut kept = first;
        for next in first..impacts.len() {
            if self.remember_victim(chunk, &mut impacts[next]) {
                impacts[kept] = impacts[next];
                kept += 1;
            }
        }
        impacts.truncate(kept);
    }

    /// Makes a piercing projectile remember the agent of an impact. Returns false if it did already.
    #[inline(always)]
    fn remember_victim(&self, chunk: &mut Batch, impact: &mut Impact) -> bool {
        let pierces = (self.owner.projectile_kind(impact.kind)).is_some_and(|kind| kind.pierce > 0);
        let (Touched::Agent(crowd, id), true) = (impact.touched, pierces) else {
            return true;
        };
        let number = impact.index as usize - chunk.first;
        chunk.blocks[number / LANES]
            .set_latest_victim(number % LANES, LatestVictim::of((crowd, id)));
        let earlier = chunk.memories[number]
            .get_or_insert_default()
            .add_victim((crowd, id));
        impact.earlier_victims = earlier.unwrap_or(0).min(u16::MAX.into()) as u16;
        earlier.is_some()
    }

    #[inline(always)]
    fn meet_agent(
        &self,
        chunk: &Batch,
        Candidate { index, place, path }: Candidate,
    ) -> Option<Impact> {
        let (number, outline) = (index - chunk.first, self.world_view.bodies.outline(place));
        let flat_distance = path.flat_entry_distance(outline)?;
        let (crowd, id) = self.new_enemy_at(place, chunk.memories[number].as_ref())?;
        let has_height =
            self.airspace.is_3d && self.world_view.crowds[crowd].settings.rules.uses_height;
        let (distance, mut center) = if has_height {
            let body = self.world_view.agent(place).capsule();
            let distance = path.entry_distance(body)?;
            (distance, body.nearest_on_axis(path.at(distance)))
        } else {
            (
                flat_distance,
                outline.center.extend(path.at(flat_distance).z),
            )
        };
        // A wide projectile must not reach through a wall, and none through the floor under the
        // agent.
        let point = path.at(distance);
        if has_height && point.z < center.z || path.radius > outline.radius / 2.0 {
            center.z += outline.radius * f32::from(point.z < center.z);
            let ends = [point, center].map(|end| self.airspace.raised(end));
            self.airspace
                .sight
                .is_clear(ends[0], ends[1])
                .then_some(())?;
        }
        Some(path.impact(chunk, number, Touched::Agent(crowd, id), distance))
    }

    /// Returns the agent at `place`, unless it is a friend or has been hit before.
    #[inline(always)]
    pub fn new_enemy_at(
        &self,
        place: usize,
        memory: Option<&Memory>,
    ) -> Option<(CrowdId, AgentId)> {
        let bodies = self.world_view.bodies;
        // The place of an agent that has just died is vacant, and may name a crowd that is gone.
        if !bodies.is_occupied(place) {
            return None;
        }
        let id = CrowdId(bodies.crowd(place));
        let crowd = &self.world_view.crowds[id];
        if self
            .owner
            .spared_team(memory)
            .is_some_and(|team| team == crowd.team_of(crowd.squads.list[bodies.squad(place)].key))
        {
            return None;
        }
        let agent = (id, crowd.records.id(bodies.entry(place)));
        memory
            .is_none_or(|memory| !memory.has_hit(agent))
            .then_some(agent)
    }
}
