//! Throwing agents and corpses.

use glam::Vec2;

use super::error::{CrowdError, MAX_DISTANCE, check_number, check_point};
use super::terrain::Terrain;
use super::{AgentId, Circle, Crowd};

/// The rate at which a throw slows. One at `v` units a second covers `v / DRAG` units in all.
const DRAG: f32 = 5.0;
/// A throw is over below this speed, in radii a second.
const SLOWEST: f32 = 0.5;

impl Crowd {
    /// Throws an agent. It slows quickly, covering a fifth of `velocity` in all, and stops at walls.
    pub fn knock_back(&mut self, id: AgentId, velocity: Vec2) -> Result<(), CrowdError> {
        check_point("velocity", velocity)?;
        if let Some(entry) = self.roster.find(id) {
            *self.knocked.entry(entry).or_default() += velocity;
        }
        Ok(())
    }

    /// Throws the agents and corpses that touch `circle` away from its centre, at `speed` in the
    /// middle and half of it at the edge. A negative speed pulls them in.
    pub fn knock_back_radius(&mut self, circle: Circle, speed: f32) -> Result<(), CrowdError> {
        check_number("speed", speed, -MAX_DISTANCE..=MAX_DISTANCE)?;
        let throw = |position: Vec2| {
            let (direction, distance) = (position - circle.center).normalize_and_length();
            direction * speed * (1.0 - 0.5 * (distance / circle.radius).min(1.0))
        };
        for place in self.places_touching(circle)? {
            let velocity = self.knocked.entry(self.agents.entry(place)).or_default();
            *velocity += throw(self.agents.positions.get(place));
        }
        for corpse in &mut self.corpses {
            if corpse.position.distance(circle.center) <= circle.radius + corpse.radius {
                corpse.velocity += throw(corpse.position);
            }
        }
        Ok(())
    }

    /// Starts the record of a step's motion before the solver would, so that `fly` can add to it.
    pub(super) fn forget_motion(&mut self) {
        for state in &mut self.agents.states {
            (state.moved_x, state.moved_y, state.turned) = Default::default();
        }
    }

    pub(super) fn fly(&mut self, seconds: f32) {
        let terrain = self.ground.as_ref().map(|(terrain, _)| terrain);
        self.knocked.retain(|&entry, velocity| {
            let place = self.roster.place(entry, &self.agents);
            let (from, radius) = (self.agents.positions.get(place), self.agents.radius(place));
            let to = glide(from, velocity, radius, seconds, terrain);
            self.agents.positions.set(place, to);
            let (state, lane) = self.agents.state_mut(place);
            state.moved_x[lane] += to.x - from.x;
            state.moved_y[lane] += to.y - from.y;
            *velocity != Vec2::ZERO
        });
    }

    pub(super) fn throw_corpses(&mut self, seconds: f32) {
        let terrain = self.ground.as_ref().map(|(terrain, _)| terrain);
        for corpse in &mut self.corpses {
            let to = glide(
                corpse.position,
                &mut corpse.velocity,
                corpse.radius,
                seconds,
                terrain,
            );
            corpse.moved = to - corpse.position;
            corpse.position = to;
        }
    }
}

/// Where a thrown body is after `seconds`. Its velocity falls, to zero once the throw is over.
fn glide(
    from: Vec2,
    velocity: &mut Vec2,
    radius: f32,
    seconds: f32,
    terrain: Option<&Terrain>,
) -> Vec2 {
    if velocity.length() < SLOWEST * radius {
        *velocity = Vec2::ZERO;
        return from;
    }
    *velocity /= 1.0 + DRAG * seconds;
    let to =
        (from + *velocity * seconds).clamp(Vec2::splat(-MAX_DISTANCE), Vec2::splat(MAX_DISTANCE));
    let Some(terrain) = terrain else {
        return to;
    };
    let mut end = to;
    if let Some(share) = terrain.wall_between(from, to) {
        *velocity = Vec2::ZERO;
        let (direction, length) = (to - from).normalize_and_length();
        end = from + direction * (length * share - radius).max(0.0);
    }
    // Rounding may still put the end of a line that grazes a wall inside it.
    if terrain.is_open(end) { end } else { from }
}
