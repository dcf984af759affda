//! Describes a [post](super::posts), and the formation that it may be a slot of.

use glam::Vec2;
use serde::{Deserialize, Serialize};

use crate::crowd::AgentId;
use crate::crowd::bodies::frame::{Reframing, is_in_reach};
use crate::crowd::bodies::status::Activity;

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Post {
    pub point: Vec2,
    /// The height of its floor, in the grid's own unit.
    pub height: Option<f32>,
    /// The unit vector that the agent faces there.
    pub facing: Option<Vec2>,
    /// Whether the agent has an order to hold.
    pub holds: bool,
    /// Whether the agent's arrival has yet to be reported.
    pub is_new: bool,
    /// The number of thoughts for which the agent has been held up next to the post.
    pub held_thoughts: u8,
}

impl Post {
    pub fn reframe(&mut self, change: &Reframing) {
        self.point = change.point(self.point);
        self.facing = self.facing.map(|facing| change.turn(facing));
    }

    pub fn is_in_range(&self) -> bool {
        is_in_reach(self.point)
            && self.height.is_none_or(f32::is_finite)
            && self.facing.is_none_or(|facing| facing.length() < 2.0)
    }

    /// Returns this post, moved to where `other` is.
    pub fn moved_to(self, other: Self) -> Self {
        Self {
            point: other.point,
            height: other.height,
            held_thoughts: 0,
            ..self
        }
    }

    /// An agent that walks to a new post has the right of way over standing agents and returning
    /// ones.
    pub fn activity(&self) -> Activity {
        if self.is_new {
            Activity::March
        } else {
            Activity::Wander
        }
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Formation {
    /// A few slots from which the others can be walked to in a straight line. Agents that have no
    /// straight way to their slots follow one flow field for each anchor.
    pub anchors: Vec<Post>,
    /// The speed of the slowest agent that is on its way, or zero if none is.
    pub speed: f32,
    /// This holds at least the agents that have not arrived.
    pub(super) under_way: Vec<AgentId>,
}

impl Formation {
    pub fn is_in_range(&self) -> bool {
        self.anchors.iter().all(Post::is_in_range) && (0.0..f32::INFINITY).contains(&self.speed)
    }
}
