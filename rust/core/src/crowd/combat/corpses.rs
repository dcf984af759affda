//! The dead, for as long as they are drawn.

use glam::Vec2;
use serde::{Deserialize, Serialize};

use crate::crowd::animations::AgentAnimation;
use crate::crowd::bodies::frame::{Reframing, is_in_reach};
use crate::crowd::bodies::list::Body;
use crate::crowd::error::{MAX_CORPSE_TIME, MAX_RADIUS};

/// The seconds that a corpse is given to fall. The real time depends on its death clip, which the
/// simulation must not know. Drawing hides a corpse earlier if its clip is shorter.
pub const LONGEST_FALL: f32 = 5.0;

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

    pub tint: u32,
    pub timers: u32,
    pub age: f32,
    /// The seconds for which it stays once it has fallen.
    pub lying_time: f32,
    pub kind: u8,
    /// What it had in life, which its death fades out of.
    pub entry: u32,
    pub walk_cycle: u32,
    pub animation: AgentAnimation,
}

impl Corpse {
    /// One of the first kind that lies where it fell.
    pub fn of(body: &Body) -> Self {
        Self {
            position: body.position,
            moved: body.moved(),
            radius: body.radius,
            heading: body.attributes.heading,
            tint: body.attributes.tint,
            timers: body.attributes.timers,
            entry: body.entry,
            walk_cycle: body.attributes.walk_cycle,
            ..Self::default()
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
            && self.heading.abs() <= 1.0
            && (0.0..=MAX_CORPSE_TIME).contains(&self.lying_time)
            && (0.0..=2.0 * MAX_CORPSE_TIME).contains(&self.age)
            && self.animation.is_in_range()
    }
}
