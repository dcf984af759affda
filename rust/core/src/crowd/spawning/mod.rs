//! Adding and removing agents.

pub mod areas;
pub mod stacks;

mod overflow;

use glam::{Vec2, Vec3};
use rand::RngExt;

use super::World;
use super::bodies::FIRST_SLEEPER;
use super::bodies::attributes::{Attributes, IDLE_THROTTLE, pack_tint, timer};
use super::bodies::list::{Body, BodyList};
use super::bodies::records::AgentId;
use super::bodies::status::{ACTIVITY, Activity};
use super::bodies::walk_cycle;
use super::error::{CrowdError, MAX_AGENTS, MAX_RADIUS, MIN_RADIUS, check_point};
use super::geometry::bounds::Bounds;
use super::geometry::circle::Circle;
use super::geometry::lanes::LANES;
use super::grid_sync::footprint_of;
use super::ground::footprint::Footprint;
use super::kinds::Breed;
use super::members::CrowdId;
use super::orders::squads::{SquadKey, Task};
use stacks::SpawnStacks;

/// New agents lie this many layers deep on one spot before the rest are put beside it.
const DEEPEST_STACK: f32 = 6.0;
/// Fewer vacant places or strays than this are not worth tidying.
const UNTIDY: usize = 1024;

impl World {
    /// Adds an agent of `kind` at each position. One in a wall moves to the nearest free ground,
    /// and so do all but the first few of a heap on one spot.
    pub fn spawn(
        &mut self,
        crowd: CrowdId,
        positions: &[Vec2],
        kind: usize,
    ) -> Result<Vec<AgentId>, CrowdError> {
        let breed = self.check_spawn(crowd, positions.len(), kind)?;
        for &position in positions {
            check_point("position", position)?;
        }
        if self.state.crowds.living() == 0 && !positions.is_empty() {
            self.begin_at(median(positions), breed.radius);
        }
        // Free ground for one position means free ground for all, so no spawn stops halfway.
        if let Some(&first) = positions.first() {
            let footprint = self.spawn_footprint(crowd, kind);
            self.free_ground(self.state.frame.to_local(first), footprint)?;
        }
        let place =
            |&position: &Vec2| self.add(crowd, self.state.frame.to_local(position), kind, &breed);
        let ids = positions.iter().map(place).collect();
        self.tidy();
        Ok(ids)
    }

    /// Removes an agent at once, with no death and no corpse.
    pub fn despawn(&mut self, crowd: CrowdId, id: AgentId) {
        if let Some(place) = self.place_of(crowd, id) {
            self.remove(crowd, place);
        }
    }

    /// Removes every agent and corpse of a crowd.
    pub fn clear(&mut self, crowd: CrowdId) {
        for place in self.state.bodies.places_of(crowd.0).collect::<Vec<_>>() {
            self.remove(crowd, place);
        }
        self.state.crowds[crowd].corpses.clear();
        self.state.crowds[crowd].spawn_stacks = SpawnStacks::default();
        self.tidy();
    }

    /// Shows every agent of a crowd fully at once, as a still picture needs.
    pub fn skip_fade_in(&mut self, crowd: CrowdId) {
        for place in self.state.bodies.places_of(crowd.0).collect::<Vec<_>>() {
            self.state.bodies.start_timer(place, timer::FADE_IN, 0);
        }
    }

    pub(in crate::crowd) fn remove(&mut self, crowd: CrowdId, place: usize) {
        self.state.crowds[crowd].release(
            self.state.bodies.entry(place),
            self.state.bodies.squad(place),
        );
        self.vacate(place);
    }

    /// The body gets a new place, because the bins still look for the old one by the old position.
    pub(in crate::crowd) fn relocate(&mut self, place: usize, position: Vec2) {
        let (crowd, body) = (
            CrowdId(self.state.bodies.crowd(place)),
            self.state.bodies.get(place),
        );
        self.state.crowds[crowd].spawn_stacks.remove(body.position);
        self.vacate(place);
        self.arrive(crowd, Body { position, ..body });
    }

    /// In local coordinates.
    pub(in crate::crowd) fn free_ground(
        &mut self,
        position: Vec2,
        footprint: Footprint,
    ) -> Result<Vec2, CrowdError> {
        let Some(ground) = &mut self.ground else {
            return Ok(position);
        };
        ground.prepare_body(footprint);
        ground
            .map(footprint)
            .free_ground(position)
            .ok_or(CrowdError::NoFreeGround)
    }

    /// That of the agents of `kind` who spawn now.
    pub(in crate::crowd) fn spawn_footprint(&mut self, crowd: CrowdId, kind: usize) -> Footprint {
        let kind = self.state.crowds[crowd].kind(kind as u8);
        let footprint = footprint_of(kind, kind.spawn_mass_class(), self.ground.as_ref());
        self.ground
            .iter_mut()
            .for_each(|ground| ground.prepare_body(footprint));
        footprint
    }

    /// Does what the next tick would, once enough has piled up without one. Places change.
    pub(in crate::crowd) fn tidy(&mut self) {
        self.tidy_sleepers();
        let (living, bodies) = (self.active_count(), &mut self.state.bodies.active);
        if bodies.len() > 2 * living + UNTIDY {
            let mut kept = BodyList::default();
            kept.reserve(living + LANES);
            for place in bodies.occupied() {
                kept.push(bodies.crowd(place), &bodies.get(place));
            }
            *bodies = kept;
            self.saved_order.clear();
            self.broadphase
                .rebuild(self.simd.0, bodies, &mut self.workers);
        } else if self.broadphase.stray_count() > living / 2 + UNTIDY {
            self.broadphase
                .refresh(self.simd.0, bodies, &mut self.workers);
        }
    }

    pub(in crate::crowd) fn check_spawn(
        &self,
        crowd: CrowdId,
        count: usize,
        kind: usize,
    ) -> Result<Breed, CrowdError> {
        let total = self.count(crowd).saturating_add(count);
        if total > MAX_AGENTS {
            return Err(CrowdError::TooManyAgents(total));
        }
        let kinds = &self.state.crowds[crowd].settings.kinds;
        let missing = CrowdError::NoSuchKind {
            kind: kind as i64,
            last: kinds.len() - 1,
        };
        kinds.get(kind).map(|kind| kind.breed).ok_or(missing)
    }

    /// The first agents of a world decide where its origin is.
    pub(in crate::crowd) fn begin_at(&mut self, position: Vec2, radius: f32) {
        self.keep_origin_near(Bounds::at(self.state.frame.to_local(position)), radius);
    }

    fn vacate(&mut self, place: usize) {
        let outline = self.state.bodies.outline(place);
        if place < FIRST_SLEEPER {
            self.broadphase.remove(outline.radius);
        }
        self.state.bodies.vacate(place);
        self.wake_near(outline);
    }

    /// Gives a body a place at its position, or beside that if there is a heap.
    fn arrive(&mut self, crowd: CrowdId, mut body: Body) {
        let state = &mut self.state.crowds[crowd];
        if state.spawn_stacks.arrivals() > 2 * state.records.living() + UNTIDY {
            state.spawn_stacks = SpawnStacks::default();
        }
        if state.spawn_stacks.depth(body.position, body.radius) >= DEEPEST_STACK {
            let mut overflow = std::mem::take(&mut state.spawn_stacks.overflow);
            let state = &self.state.crowds[crowd];
            let (spawn_stacks, footprint) = (
                &state.spawn_stacks,
                state.footprint(state.squads.list[body.squad].key),
            );
            let walls = self.ground.as_ref().map(|ground| ground.map(footprint));
            // A fraction of the radius, so that agents of varied size do not refuse every point.
            let is_free = |point| {
                spawn_stacks.depth(point, body.radius) < DEEPEST_STACK
                    && (self.finder(None)).is_free(Circle::new(point, body.radius * 0.25))
            };
            let room = overflow.find_room(body.position, body.radius, walls, is_free);
            body.position = room.unwrap_or(body.position);
            self.state.crowds[crowd].spawn_stacks.overflow = overflow;
        }
        self.state.crowds[crowd]
            .spawn_stacks
            .add(body.position, body.radius);
        self.admit(crowd, &body);
    }

    pub(in crate::crowd) fn admit(&mut self, crowd: CrowdId, body: &Body) {
        self.wake_near(Circle::new(body.position, body.radius));
        let place = self.state.bodies.push(crowd.0, body);
        self.broadphase.add(crowd.0, body, place);
    }

    pub(in crate::crowd) fn add(
        &mut self,
        crowd: CrowdId,
        position: Vec2,
        kind: usize,
        breed: &Breed,
    ) -> AgentId {
        let state = &mut self.state.crowds[crowd];
        let mut vary = |value: f32, share: f32| {
            value * (1.0 + share * (state.random.random::<f32>() * 2.0 - 1.0))
        };
        let radius = vary(breed.radius, breed.radius_variation).clamp(MIN_RADIUS, MAX_RADIUS);
        let speed = vary(breed.speed, breed.speed_variation);
        let [shade, red, green, blue, heading, gait]: [f32; 6] =
            std::array::from_fn(|_| state.random.random());
        let darker = (shade * 0.7 + Vec3::new(red, green, blue) * 0.3) * breed.tint_variation;
        let mass_class = state.kind(kind as u8).spawn_mass_class();
        let footprint = footprint_of(state.kind(kind as u8), mass_class, self.ground.as_ref());
        let activity = if state.kind(kind as u8).has_senses() {
            Activity::Stand
        } else {
            Activity::Follow
        };
        let attributes = Attributes {
            status: ACTIVITY.with(0, activity as u32),
            speed,
            throttle: IDLE_THROTTLE,
            heading: heading - 0.5,
            gait,
            walk_cycle: walk_cycle::start_at(gait),
            tint: pack_tint(breed.tint * (1.0 - darker)),
            timers: timer::with(0, timer::FADE_IN, timer::FADE_IN_TIME),
            ..Attributes::default()
        };
        let entry = state.records.add(breed.health, kind as u8);
        let id = state.records.id(entry);
        let squad = state.squads.join(SquadKey {
            kind: kind as u8,
            mass_class,
            width: footprint.width,
            task: Task::Free,
        });
        let position = self.free_ground(position, footprint).unwrap_or(position);
        self.arrive(
            crowd,
            Body {
                position,
                radius,
                entry,
                squad,
                attributes,
            },
        );
        id
    }
}

/// Of each axis by itself.
fn median(points: &[Vec2]) -> Vec2 {
    let of_axis = |axis: usize| {
        let mut values: Vec<f32> = points.iter().map(|point| point[axis]).collect();
        *values
            .select_nth_unstable_by(points.len() / 2, f32::total_cmp)
            .1
    };
    Vec2::new(of_axis(0), of_axis(1))
}
