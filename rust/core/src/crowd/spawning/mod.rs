//! Adds, moves and removes agents.

pub mod areas;
pub mod stacks;

mod overflow;

use glam::{Vec2, Vec3};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;
use serde::{Deserialize, Serialize};

use super::bodies::BodySet;
use super::bodies::attributes::{Attributes, IDLE_THROTTLE, timer};
use super::bodies::list::Body;
use super::bodies::status::{ACTIVITY, Activity};
use super::bodies::tint;
use super::bodies::walk_cycle;
use super::error::{CrowdError, MAX_AGENTS, MAX_RADIUS, MIN_RADIUS};
use super::geometry::bounds::Bounds;
use super::geometry::circle::Circle;
use super::geometry::lanes::LANES;
use super::geometry::raised::Raised;
use super::ground::footprint::Footprint;
use super::kinds::Kind;
use super::orders::squads::SquadKey;
use super::{AgentId, CrowdId, World};
use crate::crowd::bodies::level;
use stacks::SpawnStacks;

/// New agents may lie this many layers deep on one spot. The rest are put beside it.
const DEEPEST_STACK: f32 = 6.0;
/// It is not worth tidying fewer vacant places or unsorted bodies than this.
const TIDY_THRESHOLD: usize = 1024;

/// A crowd's random numbers, for variation and for random spawn points.
#[derive(Clone, Serialize, Deserialize)]
pub struct Random(Pcg32);

impl Random {
    pub fn new(seed: u64) -> Self {
        Self(Pcg32::seed_from_u64(seed))
    }
}

impl Default for Random {
    fn default() -> Self {
        Self::new(0)
    }
}

impl World {
    pub(in crate::crowd) fn spawn(
        &mut self,
        crowd: CrowdId,
        positions: &[Raised<Vec2>],
        kind: usize,
    ) -> Result<Vec<AgentId>, CrowdError> {
        let radius = self.check_spawn(crowd, positions.len(), kind)?.radius;
        for &position in positions {
            position.check("position")?;
        }
        if let Some(&first) = positions.first() {
            if self.state.crowds.living() == 0 {
                self.begin_at(median(positions), radius);
            }
            // If one position has free ground then all do, so a spawn never fails halfway.
            let footprint = self.spawn_footprint(crowd, kind);
            self.free_ground(self.state.frame.to_local(first.flat), 0, footprint)?;
        }
        self.reserve(crowd, positions.len());
        let place = |&position: &Raised<Vec2>| {
            let (local, sheet) = self.on_floor(crowd, position);
            let id = self.add(crowd, local, sheet, kind);
            self.note_wanted_height(crowd, id, position.height);
            id
        };
        let ids = positions.iter().map(place).collect();
        self.tidy();
        Ok(ids)
    }

    pub(in crate::crowd) fn despawn(&mut self, crowd: CrowdId, id: AgentId) {
        if let Some(place) = self.place_of(crowd, id) {
            self.remove(crowd, place);
        }
    }

    pub(in crate::crowd) fn clear(&mut self, crowd: CrowdId) {
        for place in self
            .state
            .bodies
            .places_of(crowd.0)
            .take(self.count(crowd))
            .collect::<Vec<_>>()
        {
            self.remove(crowd, place);
        }
        self.state.crowds[crowd].corpses = Default::default();
        self.state.crowds[crowd].projectiles.clear();
        self.state.crowds[crowd].spawn_stacks = SpawnStacks::default();
        self.tidy();
    }

    pub(in crate::crowd) fn skip_fade_in(&mut self, crowd: CrowdId) {
        for place in self.state.bodies.places_of(crowd.0).collect::<Vec<_>>() {
            self.state.bodies.start_timer(place, timer::FADE_IN, 0);
        }
    }

    pub(in crate::crowd) fn set_position(
        &mut self,
        crowd: CrowdId,
        id: AgentId,
        position: Raised<Vec2>,
    ) -> Result<(), CrowdError> {
        position.check("position")?;
        if let Some(place) = self.place_of(crowd, id) {
            let (local, sheet) = self.on_floor(crowd, position);
            let (ground, sheet) = self.free_ground(local, sheet, self.footprint_at(place))?;
            self.state.crowds[crowd]
                .knockbacks
                .remove(&self.state.bodies.entry(place));
            self.teleport(place, ground, sheet);
            self.take_post_along(crowd, id);
            self.note_wanted_height(crowd, id, position.height);
            self.tidy();
        }
        Ok(())
    }

    pub(in crate::crowd) fn remove(&mut self, crowd: CrowdId, place: usize) {
        let bodies = &self.state.bodies;
        self.state.crowds[crowd].release(bodies.entry(place), bodies.squad(place));
        self.remove_body(place);
    }

    /// Puts an agent on the ground somewhere else, with no motion to draw.
    pub(in crate::crowd) fn teleport(&mut self, place: usize, position: Vec2, sheet: u32) {
        let mut body = Body {
            position,
            sheet,
            ..self.state.bodies.get(place)
        };
        (body.attributes.moved_x, body.attributes.moved_y) = (0.0, 0.0);
        self.reset_lift(self.crowd_at(place), &mut body);
        self.replace_body(place, body);
    }

    pub(in crate::crowd) fn relocate(&mut self, place: usize, position: Vec2, sheet: u32) {
        self.replace_body(
            place,
            Body {
                position,
                sheet,
                ..self.state.bodies.get(place)
            },
        );
    }

    /// The body gets a new place, because the bins still list the old place under the old position.
    fn replace_body(&mut self, place: usize, body: Body) {
        let (crowd, bodies) = (self.crowd_at(place), &self.state.bodies);
        let stack = bodies.position(place) + self.shift(bodies.sheet(place));
        self.state.crowds[crowd].spawn_stacks.remove(stack);
        self.remove_body(place);
        self.add_body_with_room(crowd, body);
    }

    /// Returns `position`, or the nearest free ground if it is in a wall, with its sheet. Both
    /// positions are local.
    fn free_ground(
        &mut self,
        position: Vec2,
        sheet: u32,
        footprint: Footprint,
    ) -> Result<(Vec2, u32), CrowdError> {
        let Some(ground) = &mut self.ground else {
            return Ok((position, 0));
        };
        ground.prepare_body(footprint);
        ground
            .free_ground(footprint, position, sheet)
            .ok_or(CrowdError::NoFreeGround)
    }

    /// Returns the local position and the sheet of the floor at or under a global position.
    fn on_floor(&self, crowd: CrowdId, position: Raised<Vec2>) -> (Vec2, u32) {
        let flat = self.state.frame.to_local(position.flat);
        (
            flat,
            self.terrain(crowd).sheet_at(Raised { flat, ..position }),
        )
    }

    /// Remembers the height that an agent was put at, if it is far from the floor that it got.
    fn note_wanted_height(&mut self, crowd: CrowdId, id: AgentId, height: Option<f32>) {
        let Some((place, height)) = self.place_of(crowd, id).zip(height) else {
            return;
        };
        let (bodies, terrain) = (&self.state.bodies, self.terrain(crowd));
        let gap = height - terrain.height_at(bodies.position(place), bodies.sheet(place));
        let (wanted, entry) = (terrain.elevation.to_grid(height), bodies.entry(place));
        let heights = &mut self.state.crowds[crowd].wanted_heights;
        match gap.abs() > 2.0 * bodies.radius(place) {
            true => heights.insert(entry, wanted),
            false => heights.remove(&entry),
        };
    }

    fn shift(&self, sheet: u32) -> Vec2 {
        self.ground
            .as_ref()
            .map_or(Vec2::ZERO, |ground| ground.shift(sheet))
    }

    /// Returns the footprint that a new agent of `kind` gets, and prepares the wall map for it.
    fn spawn_footprint(&mut self, crowd: CrowdId, kind: usize) -> Footprint {
        let (own, kind) = (
            &self.state.crowds[crowd],
            self.state.crowds[crowd].kind(kind as u8),
        );
        let footprint = own.footprint_on(self.ground.as_ref(), kind, kind.spawn_mass_class());
        if let Some(ground) = &mut self.ground {
            ground.prepare_body(footprint);
        }
        footprint
    }

    /// Closes the gaps in the lists of bodies and sorts new bodies into the bins, once many changes
    /// have been made without a step. This may change the place of any body.
    pub(in crate::crowd) fn tidy(&mut self) {
        self.tidy_sleepers();
        // The other active sets get new bodies only in a step, which also closes their gaps.
        let (set, index) = (
            BodySet::FULL_RATE,
            &self.broadphase.sets[BodySet::FULL_RATE.index()],
        );
        let bodies = &mut self.state.bodies;
        if bodies.list(set).len() > 2 * index.count + TIDY_THRESHOLD {
            *bodies.list_mut(set) = bodies.list(set).compacted();
            (self.broadphase).rebuild(self.simd.0, bodies, set, &mut self.workers);
        } else if index.unsorted_count() > index.count / 2 + TIDY_THRESHOLD {
            self.refresh_broadphase();
        }
        let (active, bodies) = (self.active_count(), &mut self.state.bodies);
        let disabled = self.state.crowds.living() - active - bodies.sleepers.count();
        if bodies.disabled.len() > 2 * disabled + LANES {
            bodies.disabled = bodies.disabled.compacted();
            self.broadphase.record_places(bodies, BodySet::DISABLED);
        }
    }

    /// Sorts the bodies that are not in a band into their bins, and leaves their places as they
    /// are.
    pub(in crate::crowd) fn refresh_broadphase(&mut self) {
        for set in [BodySet::FULL_RATE, BodySet::FAST] {
            let (index, list) = (
                &mut self.broadphase.sets[set.index()],
                self.state.bodies.list(set),
            );
            index.refresh(self.simd.0, list, &mut self.workers);
        }
    }

    /// Returns the kind, if it exists and the crowd has room for `count` more agents.
    pub(in crate::crowd) fn check_spawn(
        &self,
        crowd: CrowdId,
        count: usize,
        kind: usize,
    ) -> Result<Kind, CrowdError> {
        let total = self.count(crowd).saturating_add(count);
        if total > MAX_AGENTS {
            return Err(CrowdError::TooManyAgents(total));
        }
        let kinds = &self.state.crowds[crowd].settings.kinds;
        let missing = CrowdError::NoSuchKind {
            kind: kind as i64,
            last: kinds.len() - 1,
        };
        kinds.get(kind).copied().ok_or(missing)
    }

    /// The first agents of a world decide where its origin is.
    fn begin_at(&mut self, position: Vec2, radius: f32) {
        self.keep_origin_near(Bounds::at(self.state.frame.to_local(position)), radius);
    }

    /// Takes the crowd's bodies out of the world, and leaves its records as they are.
    pub(in crate::crowd) fn remove_bodies(&mut self, crowd: CrowdId) {
        let places: Vec<_> = self
            .state
            .bodies
            .places_of(crowd.0)
            .take(self.count(crowd))
            .collect();
        places.into_iter().for_each(|place| self.remove_body(place));
    }

    fn remove_body(&mut self, place: usize) {
        let (outline, (set, _)) = (self.state.bodies.outline(place), BodySet::of(place));
        self.state.bodies.vacate(place);
        if set.is_active() {
            self.broadphase.sets[set.index()].count_out(outline.radius);
        }
        if set != BodySet::DISABLED {
            self.wake_near(outline);
        }
    }

    fn reserve(&mut self, crowd: CrowdId, count: usize) {
        self.state.crowds[crowd].spawn_stacks.reserve(count);
        if self.is_enabled(crowd) {
            self.reserve_bodies(BodySet::FULL_RATE, count);
        }
    }

    /// Makes room for `count` more bodies in an active set. A list that grows in small steps is
    /// copied many times, and leaves gaps in the heap that the process keeps.
    pub(in crate::crowd) fn reserve_bodies(&mut self, set: BodySet, count: usize) {
        let list = self.state.bodies.list_mut(set);
        list.reserve(list.len() + count);
        self.broadphase.reserve(set, count);
    }

    /// Adds a body at its position, or beside it if too many new agents are stacked there.
    fn add_body_with_room(&mut self, crowd: CrowdId, mut body: Body) {
        let shift = self.shift(body.sheet);
        let state = &mut self.state.crowds[crowd];
        if state.spawn_stacks.arrivals() > 2 * state.records.living() + TIDY_THRESHOLD {
            state.spawn_stacks = SpawnStacks::default();
        }
        if state.spawn_stacks.depth(body.position + shift, body.radius) >= DEEPEST_STACK {
            let mut overflow = std::mem::take(&mut state.spawn_stacks.overflow);
            let state = &self.state.crowds[crowd];
            let footprint = state.footprint(state.squads.list[body.squad].key);
            let walls = self.ground.as_ref().map(|ground| ground.map(footprint));
            // Only a part of the radius is tested, or agents of varied size would refuse every
            // point.
            let is_free = |point| {
                state.spawn_stacks.depth(point, body.radius) < DEEPEST_STACK
                    && (self.finder(None))
                        .is_free(Circle::new(point - shift, body.radius * 0.25), body.sheet)
            };
            let room = overflow.find_room(body.position + shift, body.radius, walls, is_free);
            body.position = room.map_or(body.position, |room| room - shift);
            self.state.crowds[crowd].spawn_stacks.overflow = overflow;
        }
        (self.state.crowds[crowd].spawn_stacks).add(body.position + shift, body.radius);
        self.add_body(crowd, &body);
    }

    /// Adds a body that is awake, and wakes its neighbours.
    pub(in crate::crowd) fn add_body(&mut self, crowd: CrowdId, body: &Body) {
        let place = if self.is_enabled(crowd) {
            self.wake_near(Circle::new(body.position, body.radius));
            let place = self
                .state
                .bodies
                .list_mut(BodySet::FULL_RATE)
                .push(crowd.0, body);
            self.broadphase.add(crowd.0, body, place);
            place
        } else {
            let place = BodySet::DISABLED.place(self.state.bodies.disabled.push(crowd.0, body));
            self.broadphase.places.set(crowd.0, body.entry, place);
            place
        };
        self.state.bodies.wake(place);
    }

    /// Adds one agent at a local position, with the random variation of its kind.
    fn add(&mut self, crowd: CrowdId, position: Vec2, sheet: u32, kind: usize) -> AgentId {
        let state = &mut self.state.crowds[crowd];
        let template = *state.kind(kind as u8);
        let mut vary = |value: f32, share: f32| {
            value * (1.0 + share * (state.random.0.random::<f32>() * 2.0 - 1.0))
        };
        let radius = vary(template.radius, template.radius_variation).clamp(MIN_RADIUS, MAX_RADIUS);
        let speed = vary(template.speed, template.speed_variation);
        let [shade, red, green, blue, heading, phase]: [f32; 6] =
            std::array::from_fn(|_| state.random.0.random());
        let darker = (shade * 0.7 + Vec3::new(red, green, blue) * 0.3) * template.tint_variation;
        let mass_class = template.spawn_mass_class();
        let footprint = state.footprint_on(self.ground.as_ref(), &template, mass_class);
        let activity = if template.has_senses() {
            Activity::Stand
        } else {
            Activity::Follow
        };
        let attributes = Attributes {
            status: ACTIVITY.with(0, activity as u32),
            speed,
            throttle: IDLE_THROTTLE,
            heading: heading - 0.5,
            walk_cycle: walk_cycle::start_at(phase),
            tint: tint::pack(template.tint * (1.0 - darker).extend(1.0)),
            timers: timer::with(0, timer::FADE_IN, timer::of_seconds(template.fade_in_time)),
            ..Attributes::default()
        };
        let entry = state.records.add(template.health, kind as u8);
        let id = state.records.id(entry);
        let squad = state.squads.join(SquadKey {
            kind: kind as u8,
            mass_class,
            width: footprint.width,
            ..SquadKey::default()
        });
        let (position, sheet) =
            (self.free_ground(position, sheet, footprint)).unwrap_or((position, sheet));
        let mut body = Body {
            position,
            sheet,
            level: level::GROUND,
            radius,
            entry,
            squad,
            attributes,
        };
        self.reset_lift(crowd, &mut body);
        self.add_body_with_room(crowd, body);
        id
    }
}

/// Returns the median of each axis separately.
fn median(points: &[Raised<Vec2>]) -> Vec2 {
    let of_axis = |axis: usize| {
        let mut values: Vec<f32> = points.iter().map(|point| point.flat[axis]).collect();
        let (_, middle, _) = values.select_nth_unstable_by(points.len() / 2, f32::total_cmp);
        *middle
    };
    Vec2::new(of_axis(0), of_axis(1))
}
