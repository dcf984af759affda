//! Decides whether a knockback slides a body along the ground or throws it into the air.

use glam::Vec2;

use super::flight::{AIR_DRAG, GROUND_DRAG, upward_speed, velocity_for_arc};
use super::space::Space;
use crate::crowd::ground::maps::OUTSIDE;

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
