//! Describes the orders that agents carry out.

use crate::crowd::{AgentId, CrowdId};
use glam::Vec2;
use serde::{Deserialize, Serialize};

use crate::crowd::bodies::frame::{Reframing, is_in_reach};
use crate::crowd::error::MAX_DISTANCE;
use crate::crowd::geometry::circle::Circle;
use crate::crowd::geometry::raised::Raised;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub enum OrderGoal {
    /// A list of waypoints that is never empty. The walk to each waypoint is one *leg*.
    Route(Vec<Vec2>),
    /// The agents walk to the source of a noise, and give up at `until` on the crowd's clock.
    Noise { point: Vec2, until: f64 },
    /// The agents chase a node. `chased` is the number by which the game knows that node.
    Chase { chased: u32, body: Raised<Circle> },
    /// The agents attack one enemy, whose `body` is updated in each step. The enemy is `None` once
    /// its crowd has left the world.
    Attack {
        enemy: Option<(CrowdId, AgentId)>,
        body: Raised<Circle>,
    },
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Order {
    pub goal: OrderGoal,
    /// The height of each waypoint or of the noise, in the grid's own unit. It may be empty.
    #[serde(default)]
    pub heights: Vec<f32>,
    /// The latest time on the crowd's clock at which an agent arrived or was still on its way. It
    /// is `None` until the first agent arrives.
    pub last_busy: Option<f64>,
    /// Whether the agents leave their route to fight the enemies that they meet.
    #[serde(default)]
    pub fights: bool,
    /// Whether the first waypoint follows the last.
    #[serde(default)]
    pub loops: bool,
    /// The number of agents that have been given the order.
    #[serde(default)]
    pub size: u32,
}

impl Order {
    pub fn new(goal: OrderGoal) -> Self {
        Self {
            goal,
            heights: Vec::new(),
            last_busy: None,
            fights: false,
            loops: false,
            size: 0,
        }
    }

    /// `height` is in the grid's own unit.
    pub fn to_point(point: Vec2, height: Option<f32>) -> Self {
        Self {
            heights: Vec::from_iter(height),
            ..Self::new(OrderGoal::Route(vec![point]))
        }
    }
}

impl OrderGoal {
    /// Two chases of one node are the same goal, even if the node has moved in between.
    pub fn is_same_as(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Chase { chased: own, .. }, Self::Chase { chased: other, .. }) => own == other,
            (Self::Attack { enemy: own, .. }, Self::Attack { enemy: other, .. }) => own == other,
            _ => self == other,
        }
    }

    pub fn is_point(&self) -> bool {
        self.body().is_none()
    }

    /// Returns the body of the chased node or of the enemy.
    pub fn body(&self) -> Option<Raised<Circle>> {
        match self {
            Self::Chase { body, .. } | Self::Attack { body, .. } => Some(*body),
            _ => None,
        }
    }

    pub fn enemy(&self) -> Option<(CrowdId, AgentId)> {
        match self {
            Self::Attack { enemy, .. } => *enemy,
            _ => None,
        }
    }

    pub fn is_noise(&self) -> bool {
        matches!(self, Self::Noise { .. })
    }

    pub fn legs(&self) -> u32 {
        match self {
            Self::Route(waypoints) => waypoints.len() as u32,
            _ => 1,
        }
    }

    pub fn end_of(&self, leg: u32) -> Circle {
        match self {
            Self::Route(waypoints) => Circle::new(waypoints[leg as usize], 0.0),
            Self::Noise { point, .. } => Circle::new(*point, 0.0),
            Self::Chase { body, .. } | Self::Attack { body, .. } => body.flat,
        }
    }

    pub fn chased(&self) -> Option<(u32, Raised<Circle>)> {
        match self {
            Self::Chase { chased, body } => Some((*chased, *body)),
            _ => None,
        }
    }

    pub fn reframe(&mut self, change: &Reframing) {
        let points = match self {
            Self::Route(waypoints) => waypoints.as_mut_slice(),
            Self::Noise { point, .. } => std::slice::from_mut(point),
            Self::Chase { body, .. } | Self::Attack { body, .. } => {
                std::slice::from_mut(&mut body.flat.center)
            }
        };
        (points.iter_mut()).for_each(|point| *point = change.point(*point));
    }

    pub fn is_in_range(&self) -> bool {
        (0..self.legs()).all(|leg| is_valid_target(&self.end_of(leg)))
            && (self.body().and_then(|body| body.height)).is_none_or(f32::is_finite)
    }
}

/// Returns whether a circle from a save has a valid position and radius.
pub fn is_valid_target(body: &Circle) -> bool {
    is_in_reach(body.center) && (0.0..=MAX_DISTANCE).contains(&body.radius)
}
