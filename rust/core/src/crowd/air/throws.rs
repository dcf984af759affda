//! Decides whether a knockback slides a body along the ground or throws it into the air.

use glam::Vec2;

use super::flight::{AIR_DRAG, GROUND_DRAG, upward_speed, velocity_for_arc};
use super::lift::Motion;
use super::space::Space;
use crate::crowd::bodies::level;
use crate::crowd::ground::maps::OUTSIDE;
use crate::crowd::{CrowdId, MAX_DISTANCE, World};

/// A body stays on the ground unless it would rise this many radii.
const LOWEST_THROW: f32 = 0.2;
/// The arc of a blast is this many times as high as it is long, and that over a ledge the second.
const BLAST_STEEPNESS: f32 = 0.45;
const LEDGE_STEEPNESS: f32 = 0.1;

/// A push on a body, after its mass has been taken into account.
#[derive(Clone, Copy)]
pub enum Push {
    /// The body gets this velocity across the ground, and this upward speed.
    Velocity(Vec2, f32),
    /// The body lands where a knockback of `velocity` would end. Its arc is as high as that of a
    /// blast with the speed `lift`.
    Blast { velocity: Vec2, lift: f32 },
}

impl Push {
    pub fn scaled(self, factor: f32) -> Self {
        match self {
            Self::Velocity(velocity, upward) => Self::Velocity(velocity * factor, upward * factor),
            Self::Blast { velocity, lift } => Self::Blast {
                velocity: velocity * factor,
                lift: lift * factor,
            },
        }
    }

    /// Returns the velocity of a knockback along the ground.
    pub fn flat(self) -> Vec2 {
        let (Self::Velocity(velocity, _) | Self::Blast { velocity, .. }) = self;
        velocity
    }

    /// Returns the velocity and the upward speed with which a body of `radius` leaves the ground,
    /// if it does.
    pub fn throw(self, radius: f32, gravity: f32) -> Option<(Vec2, f32)> {
        let (velocity, upward) = match self {
            Self::Velocity(velocity, upward) => (velocity, upward),
            Self::Blast { velocity, lift } => arc(velocity, lift, BLAST_STEEPNESS, gravity),
        };
        (upward > (2.0 * gravity * LOWEST_THROW * radius).sqrt()).then_some((velocity, upward))
    }

    /// Returns what a body that is already in the air gains. A blast does not lift it any higher, or
    /// one in every tick would carry it away.
    pub fn in_the_air(self, radius: f32, gravity: f32) -> (Vec2, f32) {
        match (self, self.throw(radius, gravity)) {
            (Self::Velocity(..), Some(throw)) => throw,
            (Self::Velocity(velocity, upward), None) => {
                (velocity * (AIR_DRAG / GROUND_DRAG), upward)
            }
            (Self::Blast { velocity, .. }, _) => (velocity * (AIR_DRAG / GROUND_DRAG), 0.0),
        }
    }
}

fn arc(velocity: Vec2, speed: f32, steepness: f32, gravity: f32) -> (Vec2, f32) {
    let upward = upward_speed(speed, steepness, gravity);
    (velocity_for_arc(velocity, upward, gravity), upward)
}

/// Returns the throw that takes a body over a ledge, if a knockback of `velocity` would end above a
/// lower floor.
pub fn throw_over_ledge(
    space: Space,
    position: Vec2,
    sheet: u32,
    velocity: Vec2,
) -> Option<(Vec2, f32)> {
    let ground = space
        .ground
        .filter(|ground| ground.plain().grid.has_heights() && sheet != OUTSIDE)?;
    let (end, floor) = (
        position + velocity / GROUND_DRAG,
        space.floor_at(position, sheet),
    );
    let below = Some(space.gap_at(end, floor).floor)
        .filter(|below| below.is_finite() && *below < floor - space.step());
    let shift = ground.shift(sheet);
    below.and_then(|_| ground.sight().wall_between(position + shift, end + shift))?;
    (space.is_line_clear(position, end, floor))
        .then(|| arc(velocity, velocity.length(), LEDGE_STEEPNESS, space.gravity))
}

impl World {
    pub(in crate::crowd) fn push_agent(&mut self, id: CrowdId, place: usize, push: Push) {
        let place = self.leave_band(place);
        let (body, kind) = (self.state.bodies.get(place), *self.kind_at(place));
        let push = push.scaled(kind.lightness(body.radius));
        let (space, height) = (
            self.space(id, self.key_at(place).kind),
            self.height_at_place(place),
        );
        let (own, gravity) = (self.state.bodies.level(place), space.gravity);
        let sliding = self.state.crowds[id]
            .knockbacks
            .get(&body.entry)
            .copied()
            .unwrap_or_default();
        let throw = match self
            .lift_at(place)
            .map(|lift| (lift.motion, lift.altitude.speed))
        {
            _ if kind.flies() || body.sheet == OUTSIDE => None,
            Some((motion, speed)) if own == level::AIRBORNE => {
                let (velocity, upward) = push.in_the_air(body.radius, gravity);
                match motion {
                    Motion::Thrown(old) => Some((old + velocity, speed + upward)),
                    _ => Some(
                        push.throw(body.radius, gravity)
                            .unwrap_or((velocity, speed.min(0.0))),
                    ),
                }
            }
            _ => {
                let throw = push.throw(body.radius, gravity);
                let throw = throw.map(|(velocity, upward)| {
                    (velocity + sliding * (AIR_DRAG / GROUND_DRAG), upward)
                });
                throw.or_else(|| {
                    throw_over_ledge(space, body.position, body.sheet, sliding + push.flat())
                        .filter(|_| own == level::GROUND)
                })
            }
        };
        let upward = match throw {
            Some((velocity, upward)) => {
                self.state.crowds[id].knockbacks.remove(&body.entry);
                self.lift(
                    place,
                    Motion::Thrown(velocity.clamp_length_max(MAX_DISTANCE)),
                    height,
                );
                upward
            }
            // A flier that is over a ledge keeps to its way, because it has no floor to slide along.
            None if own == level::AIRBORNE => return,
            None => {
                self.state.crowds[id]
                    .knockbacks
                    .insert(body.entry, sliding + push.flat());
                return;
            }
        };
        if let Some(lift) = self.state.crowds[id].lifts.get_mut(&body.entry) {
            lift.altitude.speed = upward.clamp(-MAX_DISTANCE, MAX_DISTANCE);
        }
    }
}
