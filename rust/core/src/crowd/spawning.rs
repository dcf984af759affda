//! Adding and removing agents.

use glam::{Vec2, Vec3};
use rand::RngExt;

use super::agents::timer;
use super::bounds::Bounds;
use super::error::{
    CrowdError, MAX_AGENTS, MAX_RADIUS, MIN_RADIUS, check_length, check_number, check_point,
};
use super::lanes::LANES;
use super::motion::IDLE_THROTTLE;
use super::{AgentId, Circle, Crowd};

/// New agents lie this many layers deep on one spot before the rest are put beside it.
const DEEPEST_HEAP: f32 = 6.0;
/// An area counts as having no free ground after this many random points in a row miss it.
const MOST_MISSES: usize = 100_000;
/// How many open points a random spawn tries for one that nobody stands on.
const TRIES_FOR_ROOM: usize = 4;

/// What agents are given when they spawn.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Breed {
    /// In world units.
    pub radius: f32,
    /// In world units a second.
    pub speed: f32,
    /// The damage that kills an agent.
    pub health: f32,
    /// Red, green and blue, from 0 to 1.
    pub tint: Vec3,
    /// Each radius is up to this share larger or smaller, from 0 to 0.9.
    pub radius_variation: f32,
    /// Each speed is up to this share higher or lower, from 0 to 1.
    pub speed_variation: f32,
    /// Each tint is up to this share darker, and shifted a little in hue, from 0 to 1.
    pub tint_variation: f32,
}

impl Default for Breed {
    fn default() -> Self {
        Self {
            radius: 0.5,
            speed: 3.0,
            health: 1.0,
            tint: Vec3::ONE,
            radius_variation: 0.0,
            speed_variation: 0.0,
            tint_variation: 0.0,
        }
    }
}

impl Breed {
    /// Whether every value is in its range.
    pub fn check(&self) -> Result<(), CrowdError> {
        check_number("radius", self.radius, MIN_RADIUS..=MAX_RADIUS)?;
        check_length("speed", self.speed)?;
        check_number("health", self.health, 0.001..=1e9)?;
        for channel in self.tint.to_array() {
            check_number("tint", channel, 0.0..=1.0)?;
        }
        check_number("radius_variation", self.radius_variation, 0.0..=0.9)?;
        check_number("speed_variation", self.speed_variation, 0.0..=1.0)?;
        check_number("tint_variation", self.tint_variation, 0.0..=1.0)
    }
}

/// Where [`Crowd::spawn_in_area`] may put agents.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct SpawnArea<'a> {
    /// One corner of a rectangle.
    pub from: Vec2,
    /// The opposite corner.
    pub to: Vec2,
    /// Parts that are left out, such as the surroundings of the player.
    pub excluded: &'a [Circle],
}

impl SpawnArea<'_> {
    /// The whole rectangle between two corners.
    pub fn between(from: Vec2, to: Vec2) -> Self {
        Self {
            from,
            to,
            excluded: &[],
        }
    }
}

impl Crowd {
    /// Adds an agent at each position. One in a wall moves to the nearest free ground, and so do
    /// all but the first few of a heap on one spot.
    pub fn spawn(&mut self, positions: &[Vec2], breed: &Breed) -> Result<Vec<AgentId>, CrowdError> {
        self.check_spawn(positions.len(), breed)?;
        for &position in positions {
            check_point("position", position)?;
        }
        // Free ground for one position means free ground for all, so no spawn stops halfway.
        let place = |&position: &Vec2| {
            let ground = self.free_ground(position).ok_or(CrowdError::NoFreeGround)?;
            Ok(self.add(ground, breed))
        };
        positions.iter().map(place).collect()
    }

    /// Adds `count` agents at random points of open ground in `area`, apart from each other as
    /// far as there is room.
    pub fn spawn_in_area(
        &mut self,
        count: usize,
        area: &SpawnArea,
        breed: &Breed,
    ) -> Result<Vec<AgentId>, CrowdError> {
        self.check_spawn(count, breed)?;
        check_point("corner", area.from)?;
        check_point("corner", area.to)?;
        area.excluded.iter().try_for_each(|circle| circle.check())?;
        if count == 0 {
            return Ok(Vec::new());
        }
        let mut bounds = Bounds::at(area.from).union(Bounds::at(area.to));
        if let Some(terrain) = self.terrain() {
            bounds = bounds.intersection(terrain.bounds());
        }
        let mut point = self
            .random_ground(bounds, area.excluded, MOST_MISSES)
            .ok_or(CrowdError::NoFreeGround)?;
        let spawn_one = |_| {
            for _ in 0..TRIES_FOR_ROOM {
                if self.has_room(point, breed.radius) {
                    break;
                }
                // Where ground is this scarce the last point serves again, and the heap spreads.
                point = self
                    .random_ground(bounds, area.excluded, 256)
                    .unwrap_or(point);
            }
            self.add(point, breed)
        };
        Ok((0..count).map(spawn_one).collect())
    }

    /// Removes an agent at once, with no death and no corpse.
    pub fn despawn(&mut self, id: AgentId) {
        if let Some(place) = self.place_of(id) {
            self.remove(place);
        }
    }

    /// Removes every agent and corpse.
    pub fn clear(&mut self) {
        for place in 0..self.agents.len() {
            if self.agents.radius(place) > 0.0 {
                self.remove(place);
            }
        }
        self.corpses.clear();
        self.newcomers = Default::default();
    }

    /// Shows every agent fully at once, as a still picture needs.
    pub fn skip_fade_in(&mut self) {
        for place in 0..self.agents.len() {
            self.agents.start_timer(place, timer::FADE_IN, 0);
        }
    }

    pub(super) fn remove(&mut self, place: usize) {
        let entry = self.agents.entry(place);
        self.knocked.remove(&entry);
        self.roster.release(entry);
        self.sizes.remove(self.agents.radius(place));
        self.agents.vacate(place);
        if self.count() == 0 {
            self.briskest = 0.0;
        }
    }

    /// Moves the agents that a wall covers to free ground.
    pub(super) fn free_the_walled_in(&mut self) {
        for place in 0..self.agents.len() {
            let (position, radius) = (self.agents.positions.get(place), self.agents.radius(place));
            if radius == 0.0
                || self
                    .terrain()
                    .is_none_or(|terrain| terrain.is_open(position))
            {
                continue;
            }
            let Some(ground) = self.free_ground(position) else {
                return;
            };
            // At a new place, because the bins still look for the old one by the old position.
            let state = self.agents.states[place / LANES];
            self.agents.vacate(place);
            let new_place = self.arrive(ground, radius);
            let (new_state, lane) = self.agents.state_mut(new_place);
            new_state.copy_lane(lane, &state, place % LANES);
            self.roster.forget_places();
        }
    }

    fn check_spawn(&self, count: usize, breed: &Breed) -> Result<(), CrowdError> {
        let total = self.count().saturating_add(count);
        if total > MAX_AGENTS {
            return Err(CrowdError::TooManyAgents(total));
        }
        breed.check()
    }

    fn free_ground(&self, position: Vec2) -> Option<Vec2> {
        self.terrain()
            .map_or(Some(position), |terrain| terrain.free_ground(position))
    }

    fn random_ground(&mut self, bounds: Bounds, excluded: &[Circle], tries: usize) -> Option<Vec2> {
        if bounds.is_empty() {
            return None;
        }
        (0..tries).find_map(|_| {
            let share = Vec2::new(self.random.random(), self.random.random());
            let point = bounds.min + (bounds.max - bounds.min) * share;
            let is_open = self.terrain().is_none_or(|terrain| terrain.is_open(point));
            let is_clear = |circle: &Circle| circle.center.distance(point) >= circle.radius;
            (is_open && excluded.iter().all(is_clear)).then_some(point)
        })
    }

    fn has_room(&self, point: Vec2, radius: f32) -> bool {
        if self.newcomers.depth(point, radius) >= 1.0 {
            return false;
        }
        let mut is_free = true;
        self.visit_touching(Circle::new(point, radius), |_| is_free = false);
        is_free
    }

    /// Gives a body a place at `position`, or beside it if there is a heap.
    fn arrive(&mut self, mut position: Vec2, radius: f32) -> usize {
        if self.newcomers.depth(position, radius) >= DEEPEST_HEAP {
            let mut overflow = std::mem::take(&mut self.newcomers.overflow);
            // A fraction of the radius, so that agents of varied size do not refuse every point.
            let is_free = |point| {
                let mut is_free = self.newcomers.depth(point, radius) < DEEPEST_HEAP;
                if is_free {
                    self.visit_touching(Circle::new(point, radius * 0.25), |_| is_free = false);
                }
                is_free
            };
            position = overflow
                .find_room(position, radius, self.terrain(), is_free)
                .unwrap_or(position);
            self.newcomers.overflow = overflow;
        }
        let place = self.agents.push(position, radius);
        self.newcomers.add(place, position, radius);
        place
    }

    fn add(&mut self, position: Vec2, breed: &Breed) -> AgentId {
        let mut vary = |value: f32, share: f32| {
            value * (1.0 + share * (self.random.random::<f32>() * 2.0 - 1.0))
        };
        let radius = vary(breed.radius, breed.radius_variation).clamp(MIN_RADIUS, MAX_RADIUS);
        let speed = vary(breed.speed, breed.speed_variation);
        let [shade, red, green, blue, heading, gait]: [f32; 6] =
            std::array::from_fn(|_| self.random.random());
        let darker = (shade * 0.7 + Vec3::new(red, green, blue) * 0.3) * breed.tint_variation;
        let tint = (breed.tint * (1.0 - darker) * 255.0).round().as_u8vec3();

        let place = self.arrive(position, radius);
        let entry = self.roster.enrol(breed.health, place);
        self.sizes.add(radius);
        self.briskest = self.briskest.max(speed / radius);
        let (state, lane) = self.agents.state_mut(place);
        state.copy_lane(lane, &Default::default(), 0);
        state.speed[lane] = speed;
        state.throttle[lane] = IDLE_THROTTLE;
        state.heading[lane] = heading - 0.5;
        state.gait[lane] = gait;
        state.tint[lane] = u32::from_le_bytes(tint.extend(0).into());
        state.timers[lane] = timer::with(0, timer::FADE_IN, timer::FADE_IN_TIME);
        state.entry[lane] = entry;
        self.roster.id(entry)
    }
}
