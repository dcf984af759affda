//! Keeps dead agents for as long as they are drawn.

use glam::Vec2;
use serde::{Deserialize, Serialize};

use crate::crowd::animations::AgentAnimation;
use crate::crowd::bodies::frame::{Reframing, is_in_reach};
use crate::crowd::error::{MAX_CORPSE_TIME, MAX_RADIUS};

/// The seconds that a corpse is given to fall. The real time depends on its death clip, which the
/// simulation must not know. Drawing hides a corpse earlier if its clip is shorter.
pub const LONGEST_FALL: f32 = 5.0;

/// A corpse is only drawn. It blocks nothing, and no query finds it.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Corpse {
    pub position: Vec2,
    #[serde(default)]
    pub sheet: u32,
    /// The motion during the latest step.
    pub moved: Vec2,
    pub velocity: Vec2,
    /// The factor by which the knockback of a blast is multiplied.
    pub lightness: f32,
    pub radius: f32,
    pub heading: f32,

    pub tint: u32,
    pub timers: u32,
    /// The seconds since it died.
    pub age: f32,
    /// The seconds for which it stays once it has fallen.
    pub lying_time: f32,
    pub kind: u8,
    /// The agent's entry, walk cycle and animation when it died. The death clip fades in from them.
    pub entry: u32,
    pub walk_cycle: u32,
    pub animation: AgentAnimation,
}

impl Corpse {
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
