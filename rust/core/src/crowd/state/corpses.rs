//! The dead, for as long as they are drawn.

use glam::Vec2;
use serde::{Deserialize, Serialize};

use super::bodies::Body;
use super::frame::{Reframing, is_in_reach};
use crate::crowd::error::MAX_RADIUS;

/// The seconds from a death until the corpse has fallen and faded.
pub const CORPSE_TIME: f32 = 1.5;

/// Only drawn: it blocks nobody and no query finds it.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Corpse {
    pub position: Vec2,
    /// During the latest step.
    pub moved: Vec2,
    pub velocity: Vec2,
    /// The share of a blast that it takes.
    pub lightness: f32,
    pub radius: f32,
    pub heading: f32,
    pub gait: f32,
    pub tint: u32,
    pub timers: u32,
    pub age: f32,
}

impl Corpse {
    pub fn of(body: &Body, velocity: Vec2, lightness: f32) -> Self {
        Self {
            position: body.position,
            moved: body.moved(),
            velocity,
            lightness,
            radius: body.radius,
            heading: body.attributes.heading,
            gait: body.attributes.gait,
            tint: body.attributes.tint,
            timers: body.attributes.timers,
            age: 0.0,
        }
    }

    pub fn reframe(&mut self, change: &Reframing) {
        self.position = change.point(self.position);
        (self.moved, self.velocity) = (change.turn(self.moved), change.turn(self.velocity));
        self.heading = change.heading(self.heading);
    }

    pub fn is_in_range(&self) -> bool {
        [self.position, self.moved].into_iter().all(is_in_reach)
            && self.velocity.is_finite()
            && (0.0..=100.0).contains(&self.lightness)
            && (0.0..=MAX_RADIUS).contains(&self.radius)
            && [self.heading, self.gait]
                .iter()
                .all(|turns| turns.abs() <= 1.0)
            && (0.0..=CORPSE_TIME).contains(&self.age)
    }
}
