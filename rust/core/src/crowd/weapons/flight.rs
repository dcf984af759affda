//! Moves projectiles through a step, and lists what each touches. It changes no agent, so threads
//! can share the work.

use crate::crowd::clock::TIME_TOLERANCE;
use fearless_simd::dispatch;
use fearless_simd::prelude::*;
use glam::Vec3;

use super::projectile::{Memory, Projectile, flag};
use crate::crowd::ballistics::airspace::Airspace;
use crate::crowd::broadphase::nearness::{BATCH, Circles, NearBodies};
use crate::crowd::broadphase::rays::Ray;
use crate::crowd::combat::targeting::{AttackTarget, WorldView};
use crate::crowd::error::MAX_DISTANCE;
use crate::crowd::geometry::bounds::Bounds;
use crate::crowd::geometry::capsule::Capsule;
use crate::crowd::geometry::circle::Circle;
use crate::crowd::kinds::weapon::ProjectileKind;
use crate::crowd::{AgentId, Crowd, CrowdId, World};

/// A thread takes this many projectiles at a time.
const CHUNK: usize = 512;
/// After this many bounces in one step, a projectile waits for the next.
const BOUNCES_PER_STEP: usize = 8;
/// A projectile with gravity keeps these shares of its speed into a surface and along it.
const ELASTICITY: [f32; 2] = [0.45, 0.7];
/// It stops this many cells short of a surface.
const SKIN: f32 = 0.02;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Touched {
    Agent(CrowdId, AgentId),
    Target(AttackTarget),
    /// The level has stopped the projectile, or its time is over.
    End,
}

#[derive(Clone, Copy)]
pub struct Impact {
    /// The index of the projectile.
    pub index: usize,
    pub touched: Touched,
    pub point: Vec3,
    pub direction: Vec3,
    distance: f32,
}

/// The results and the working memory of one chunk.
#[derive(Default)]
pub struct Flights {
    /// These are sorted by projectile, and then in the order of its path.
    pub impacts: Vec<Impact>,
    near: NearBodies,
}

/// The [pairs](NearBodies::pairs) of one projectile, or `None` if they are not all listed.
type Listed<'a> = Option<&'a [(usize, usize)]>;

/// What the projectiles of one owner fly through.
pub struct Surroundings<'a> {
    pub world_view: WorldView<'a>,
    pub owner: &'a Crowd,
    pub airspace: Airspace<'a>,
    pub targets: &'a [(AttackTarget, Capsule)],
    /// The bounds of the bodies of all agents.
    agents: Bounds,
    pub seconds: f32,
}

impl World {
    pub(super) fn move_projectiles(&mut self, id: CrowdId, seconds: f32) {
        let targets = self.targets_of(id);
        self.wake_pickups(id, &targets);
        let own = &mut self.state.crowds[id].projectiles;
        if own.active.is_empty() {
            return;
        }
        let (mut active, mut memories) = (
            std::mem::take(&mut own.active),
            std::mem::take(&mut own.memories),
        );
        self.sort_new_bodies_for(active.len());
        self.choose_threads(active.len());
        let (mut workers, mut flights) = (
            std::mem::take(&mut self.workers),
            std::mem::take(&mut self.scratch.weapons.flights),
        );
        flights.resize_with(active.len().div_ceil(CHUNK), Flights::default);
        let finder = self.finder(None);
        let surroundings = Surroundings {
            world_view: self.world_view(),
            owner: &self.state.crowds[id],
            airspace: self.airspace(id),
            targets: &targets,
            agents: finder.extent().grown(finder.largest_radius()),
            seconds,
        };
        let chunks = active
            .chunks_mut(CHUNK)
            .zip(memories.chunks_mut(CHUNK))
            .zip(&mut flights);
        let level = self.simd.0;
        workers.for_each(chunks.enumerate(), |(chunk, ((active, memories), flights))| {
            flights.impacts.clear();
            let batches = active.chunks_mut(BATCH).zip(memories.chunks_mut(BATCH));
            for (first, (active, memories)) in (chunk * CHUNK..).step_by(BATCH).zip(batches) {
                dispatch!(level, simd => surroundings.fly_batch(simd, first, active, memories, flights));
            }
        });
        self.workers = workers;
        self.apply_impacts(id, &mut active, &mut memories, &flights, &targets);
        let own = &mut self.state.crowds[id].projectiles;
        (own.active, own.memories, self.scratch.weapons.flights) = (active, memories, flights);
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

    /// Makes the pickups active that a target attracts or touches, or whose time is over.
    fn wake_pickups(&mut self, id: CrowdId, targets: &[(AttackTarget, Capsule)]) {
        let (is_3d, own) = (self.airspace(id).is_3d, &mut self.state.crowds[id]);
        if own.projectiles.pickups.count() == 0 {
            return;
        }
        let mut all = std::mem::take(&mut own.projectiles);
        let reach = |kind: &ProjectileKind| kind.radius.max(kind.homing_range);
        let farthest = (0..=u8::MAX)
            .map_while(|index| own.projectile_kind(index))
            .map(reach)
            .fold(0.0, f32::max);
        all.pickups
            .take_expired(own.clock.seconds + TIME_TOLERANCE, &mut all.active);
        for &(_, body) in targets {
            let is_near = |pickup: &Projectile| {
                let gap = gap_to(body, pickup.position, is_3d);
                gap <= farthest
                    && own
                        .projectile_kind(pickup.kind)
                        .is_none_or(|kind| gap <= reach(kind))
            };
            let area = Bounds::at(body.outline.center).grown(body.outline.radius + farthest);
            all.pickups.take_in(area, is_near, &mut all.active);
        }
        all.memories.resize(all.active.len(), None);
        own.projectiles = all;
    }
}

/// Returns the distance from `point` to the surface of `body`.
#[inline]
pub fn gap_to(body: Capsule, point: Vec3, is_3d: bool) -> f32 {
    body.distance_from_axis(if is_3d {
        point
    } else {
        point.with_z(body.bottom)
    }) - body.outline.radius
}

impl Surroundings<'_> {
    #[inline(always)]
    fn fly_batch<S: Simd>(
        &self,
        simd: S,
        first: usize,
        active: &mut [Projectile],
        memories: &mut [Option<Box<Memory>>],
        Flights { near, impacts }: &mut Flights,
    ) {
        let circles = Circles::new(active.iter().map(|own| self.reach_of(own)));
        self.world_view.finder().find_near(simd, &circles, near);
        // Each of these loads is likely to miss the cache, so they all start before any is needed.
        let WorldView { bodies, crowds, .. } = self.world_view;
        for &(number, place) in &near.pairs {
            Memory::prefetch(memories[number].as_deref());
            if let Some(crowd) = crowds.get(CrowdId(bodies.crowd(place))) {
                crowd.records.prefetch(bodies.entry(place));
            }
        }
        let remembered = near
            .pairs
            .iter()
            .filter_map(|pair| memories[pair.0].as_deref());
        remembered.for_each(Memory::prefetch_victims);
        let mut pairs = &near.pairs[..];
        for (number, (own, memory)) in active.iter_mut().zip(memories).enumerate() {
            let count = pairs.iter().take_while(|pair| pair.0 == number).count();
            let listed = pairs
                .split_off(..count)
                .filter(|_| near.unlisted >> number & 1 == 0);
            self.fly(simd, (first + number, listed), own, memory, impacts);
        }
    }

    /// Returns a circle around all that a projectile can touch in this step, as seen from above.
    #[inline(always)]
    fn reach_of(&self, own: &Projectile) -> Circle {
        let (start, half) = (
            own.position.truncate(),
            own.velocity.truncate() * (self.seconds / 2.0),
        );
        match self.owner.projectile_kind(own.kind) {
            Some(kind) if kind.bounces > 0 || kind.homing_range > 0.0 => {
                let speed = own.velocity.length().max(kind.speed) + kind.gravity * self.seconds;
                Circle::new(start, (kind.radius + speed * self.seconds) * 1.001)
            }
            kind => Circle::new(
                start + half,
                (kind.map_or(0.0, |kind| kind.radius) + half.length()) * 1.001,
            ),
        }
    }

    #[inline(always)]
    fn fly<S: Simd>(
        &self,
        simd: S,
        (index, listed): (usize, Listed),
        own: &mut Projectile,
        memory: &mut Option<Box<Memory>>,
        impacts: &mut Vec<Impact>,
    ) {
        let (start, now) = (own.position, self.owner.clock.seconds);
        let end_at = |point| Impact {
            index,
            touched: Touched::End,
            point,
            direction: Vec3::ZERO,
            distance: 0.0,
        };
        let Some(kind) = self.owner.projectile_kind(own.kind) else {
            return impacts.push(end_at(start));
        };
        // An agent fires at the end of a step, so its projectile starts in the next.
        let mut left = ((own.ends_at.min(now) - own.fired_at.max(now - f64::from(self.seconds)))
            as f32)
            .clamp(0.0, self.seconds);
        if kind.homing_range > 0.0 {
            self.home(own, kind, memory);
        }
        own.steps = own.steps.wrapping_add(1);
        let is_placed = own.has(flag::WAS_PLACED);
        let gravity = kind.gravity * f32::from(self.airspace.is_3d && !is_placed);
        let mut has_ended = own.ends_at <= now + TIME_TOLERANCE;
        for _ in 0..BOUNCES_PER_STEP {
            let from = own.position;
            let motion = (own.velocity - Vec3::Z * (gravity * left / 2.0)) * left;
            let has_walls = motion != Vec3::ZERO && (!is_placed || kind.hits_agents());
            let wall = if has_walls {
                self.airspace.obstacle(from, from + motion, gravity > 0.0)
            } else {
                None
            };
            let path = || {
                let (direction, length) = motion.normalize_and_length();
                Path {
                    index,
                    from,
                    direction,
                    length: length * wall.unwrap_or(1.0),
                    radius: kind.radius,
                }
            };
            let listed = if kind.hits_agents() {
                listed
            } else {
                Some(&[][..])
            };
            // A projectile is often still inside the only agent near it, which it has hit already.
            let is_new =
                |&(_, place): &(_, usize)| self.new_enemy_at(place, memory.as_deref()).is_some();
            if listed.is_none_or(|pairs| pairs.iter().any(is_new)) || !self.targets.is_empty() {
                self.sweep(simd, path(), listed, memory.as_deref(), impacts);
            }
            own.velocity.z -= gravity * left * wall.unwrap_or(1.0);
            let Some(share) = wall else {
                own.position = from + motion;
                break;
            };
            let Path {
                direction, length, ..
            } = path();
            own.position = from + direction * (length - SKIN * self.airspace.cell_size()).max(0.0);
            if own.bounces >= kind.bounces {
                has_ended = true;
                break;
            }
            self.bounce(own, from + motion * share, direction, gravity);
            left *= 1.0 - share;
            if own.velocity == Vec3::ZERO {
                break;
            }
        }
        if has_ended || own.position.abs().max_element() > 10.0 * MAX_DISTANCE {
            impacts.push(end_at(own.position));
        }
        own.moved = own.position - start;
    }

    #[inline(never)]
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

    /// Adds the agents and targets on a straight part of a path to `impacts`, nearest first.
    #[inline(always)]
    fn sweep<S: Simd>(
        &self,
        simd: S,
        path: Path,
        listed: Listed,
        memory: Option<&Memory>,
        impacts: &mut Vec<Impact>,
    ) {
        let (first, start, end) = (
            impacts.len(),
            path.from.truncate(),
            path.at(path.length).truncate(),
        );
        let area = Bounds::between(start, end).grown(path.radius);
        let (finder, ray) = (
            self.world_view.finder(),
            Ray {
                radius: path.radius,
                ..Ray::between(start, end)
            },
        );
        let mut meet = |place, distance| {
            impacts.extend(self.meet_agent(path, place, distance, memory));
            f32::INFINITY
        };
        match listed {
            Some(pairs) => {
                for &(_, place) in pairs {
                    if let Some(distance) = finder.entry_distance(&ray, place) {
                        meet(place, distance);
                    }
                }
            }
            None if area.intersection(self.agents).is_empty() => {}
            None => finder.visit_ray(simd, ray, meet),
        }
        for &(target, body) in self.targets {
            if area
                .grown(body.outline.radius)
                .contains(body.outline.center)
            {
                let distance = path.entry_distance(body, self.airspace.is_3d);
                impacts.extend(
                    distance.map(|distance| path.impact(Touched::Target(target), distance)),
                );
            }
        }
        if let new @ [_, _, ..] = &mut impacts[first..] {
            new.sort_unstable_by(|a, b| {
                a.distance
                    .total_cmp(&b.distance)
                    .then(a.touched.cmp(&b.touched))
            });
        }
    }

    /// `flat_distance` is where the path enters the agent at `place`, as seen from above.
    #[inline(never)]
    fn meet_agent(
        &self,
        path: Path,
        place: usize,
        flat_distance: f32,
        memory: Option<&Memory>,
    ) -> Option<Impact> {
        let (crowd, id) = self.new_enemy_at(place, memory)?;
        let agent = self.world_view.agent(place);
        let has_height = self.airspace.is_3d && agent.crowd.settings.rules.uses_height;
        let (distance, mut center) = if has_height {
            let body = agent.capsule();
            let distance = path.entry_distance(body, true)?;
            (distance, body.nearest_on_axis(path.at(distance)))
        } else {
            let distance =
                (flat_distance / path.direction.truncate().length().max(1e-6)).min(path.length);
            (distance, agent.body.center.extend(path.at(distance).z))
        };
        // A wide projectile must not reach through a wall, and none through the floor under the
        // agent.
        let point = path.at(distance);
        if has_height && point.z < center.z || path.radius > agent.body.radius / 2.0 {
            center.z += agent.body.radius * f32::from(point.z < center.z);
            let ends = [point, center].map(|end| self.airspace.raised(end));
            self.airspace
                .sight
                .is_clear(ends[0], ends[1])
                .then_some(())?;
        }
        Some(path.impact(Touched::Agent(crowd, id), distance))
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

/// A straight part of the path of the projectile at `index`.
#[derive(Clone, Copy)]
struct Path {
    index: usize,
    from: Vec3,
    direction: Vec3,
    length: f32,
    radius: f32,
}

impl Path {
    #[inline]
    fn at(self, distance: f32) -> Vec3 {
        self.from + self.direction * distance
    }

    fn entry_distance(self, body: Capsule, is_3d: bool) -> Option<f32> {
        let outline = Circle::new(body.outline.center, body.outline.radius + self.radius);
        let distance = match is_3d {
            true => Capsule {
                outline,
                height: body.height + self.radius,
                ..body
            }
            .entry_distance(self.from, self.direction),
            false => outline.entry_distance(self.from.truncate(), self.direction.truncate()),
        };
        distance.filter(|&distance| distance <= self.length)
    }

    fn impact(self, touched: Touched, distance: f32) -> Impact {
        let direction = self.direction * f32::from(self.length > 0.0);
        Impact {
            index: self.index,
            touched,
            point: self.at(distance),
            direction,
            distance,
        }
    }
}
