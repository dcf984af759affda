//! Turns an actor toward its heading at a limited speed.

use std::f32::consts::{PI, TAU};

use glam::Vec2;

/// An angle smaller than this, in radians, is a rounding error.
const NOISE: f32 = 1e-4;

/// Remembers the heading of a turn that is not finished yet.
#[derive(Clone, Copy, Debug, Default)]
pub struct Facing(Option<Vec2>);

impl Facing {
    /// Returns the angle to turn by now, which is at most `most` radians. A `heading` of zero
    /// continues the unfinished turn. `front` returns the actor's current angle, and is called only
    /// when needed.
    pub fn turn(&mut self, heading: Vec2, most: f32, front: impl FnOnce() -> f32) -> Option<f32> {
        let heading = Some(heading)
            .filter(|&heading| heading != Vec2::ZERO)
            .or(self.0)?;
        let gap = (heading.to_angle() - front() + PI).rem_euclid(TAU) - PI;
        self.0 = (gap.abs() > most).then_some(heading);
        (gap.abs() > NOISE).then(|| gap.clamp(-most, most))
    }
}
