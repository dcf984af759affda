//! Moves a thrown agent or corpse along its arc.

use glam::Vec2;

use super::altitude::Altitude;
use super::space::Space;
use crate::crowd::error::MAX_DISTANCE;

/// The rate at which a knockback slows down on the ground. A body that starts at `v` units a second
/// covers `v / GROUND_DRAG` units in all.
pub const GROUND_DRAG: f32 = 5.0;
/// The same rate in the air. Nothing slows a body's rise or fall.
pub const AIR_DRAG: f32 = 1.5;
/// No body rises or falls faster than this many times its crouching height in a second.
const TOP_SPEED: f32 = 150.0;
/// A move is cut off after this many pieces, which limits the work.
const MAX_PIECES: f32 = 64.0;
/// A wall stops a body when it is this many radii from its centre.
const WALL_GAP: f32 = 0.8;

/// A body in free fall.
pub struct Flight<'a> {
    pub position: &'a mut Vec2,
    pub velocity: &'a mut Vec2,
    pub altitude: &'a mut Altitude,
    pub radius: f32,
}

impl Flight<'_> {
    /// Returns the speed at which the body hits a surface in the next `seconds`, if it does.
    pub fn advance(&mut self, space: Space, seconds: f32) -> Option<f32> {
        *self.velocity /= 1.0 + AIR_DRAG * seconds;
        self.move_across(space, *self.velocity * seconds);
        let own = &mut *self.altitude;
        let (gap, fastest) = (
            space.gap_at(*self.position, own.height),
            TOP_SPEED * space.room,
        );
        let before = own.speed.clamp(-fastest, fastest);
        own.speed = before - space.gravity * seconds;
        let mut height = own.height + before.midpoint(own.speed) * seconds;
        if gap.floor > own.height + space.step() {
            // A wall has been built around the body.
            own.speed = 0.0;
            return Some(0.0);
        }
        let highest = (gap.ceiling - 2.0 * space.room).max(own.height);
        if height > highest {
            (height, own.speed) = (highest, own.speed.min(0.0));
        }
        own.move_to(height.max(gap.floor));
        (height <= gap.floor && own.speed <= 0.0).then(|| -std::mem::take(&mut own.speed))
    }

    /// A wall holds the body back and does not slow it, so a body that rises gets over a low one.
    fn move_across(&mut self, space: Space, motion: Vec2) {
        let motion = motion.clamp_length_max(space.longest_move().min(MAX_DISTANCE) * MAX_PIECES);
        let pieces = (motion.length() / space.longest_move()).ceil().max(1.0);
        let (piece, height) = (motion / pieces, self.altitude.height);
        for _ in 0..pieces as u32 {
            let from = *self.position;
            let is_clear = |&step: &Vec2| {
                let ahead = from + step + step.normalize_or_zero() * self.radius * WALL_GAP;
                // The ground ahead may rise, so the body's knees are tested there and not its feet.
                space.is_clear(from, from + step, height)
                    && space.is_clear(ahead, ahead, height + space.step())
            };
            let Some(step) = [piece, piece.with_y(0.0), piece.with_x(0.0)]
                .into_iter()
                .find(is_clear)
            else {
                return;
            };
            *self.position =
                (from + step).clamp(Vec2::splat(-MAX_DISTANCE), Vec2::splat(MAX_DISTANCE));
        }
    }
}

/// Returns the velocity that takes a body which rises at `upward` as far over level ground as a
/// knockback of `velocity` would.
pub fn velocity_for_arc(velocity: Vec2, upward: f32, gravity: f32) -> Vec2 {
    let left = libm::expf(-AIR_DRAG * 2.0 * upward / gravity);
    velocity / ((1.0 - left) * (GROUND_DRAG / AIR_DRAG) + left)
}

/// Returns the upward speed of an arc that is about `steepness` times as high as it is long. `speed`
/// is that of a knockback with the same length.
pub fn upward_speed(speed: f32, steepness: f32, gravity: f32) -> f32 {
    (2.0 * gravity * steepness * speed / GROUND_DRAG).sqrt()
}
