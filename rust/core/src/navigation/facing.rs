//! Turning an actor toward its heading, no faster than it may.

use std::f32::consts::{PI, TAU};

use glam::Vec2;

/// Smaller gaps, in radians, are rounding errors.
const NOISE: f32 = 1e-4;

/// Keeps the heading that an actor has yet to finish turning to.
#[derive(Clone, Copy, Debug, Default)]
pub struct Facing(Option<Vec2>);

impl Facing {
    /// The angle to turn by now, if any, of at most `most` radians. A `heading` of zero leaves the
    /// last one standing. `front` gives the actor's present angle, and is asked only when needed.
    pub fn turn(&mut self, heading: Vec2, most: f32, front: impl FnOnce() -> f32) -> Option<f32> {
        let heading = Some(heading)
            .filter(|&heading| heading != Vec2::ZERO)
            .or(self.0)?;
        let gap = (heading.to_angle() - front() + PI).rem_euclid(TAU) - PI;
        self.0 = (gap.abs() > most).then_some(heading);
        (gap.abs() > NOISE).then(|| gap.clamp(-most, most))
    }
}
