//! Describes the orders that agents carry out.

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
}

impl Order {
    pub fn new(goal: OrderGoal) -> Self {
        Self {
            goal,
            heights: Vec::new(),
            last_busy: None,
        }
    }
}

impl OrderGoal {
    /// Two chases of one node are the same goal, even if the node has moved in between.
    pub fn is_same_as(&self, other: &Self) -> bool {
        match (self.chased(), other.chased()) {
            (Some((own, _)), Some((other, _))) => own == other,
            _ => self == other,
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
            Self::Chase { body, .. } => body.flat,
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
            Self::Chase { body, .. } => std::slice::from_mut(&mut body.flat.center),
        };
        (points.iter_mut()).for_each(|point| *point = change.point(*point));
    }

    pub fn is_in_range(&self) -> bool {
        (0..self.legs()).all(|leg| is_valid_target(&self.end_of(leg)))
            && (self.chased().and_then(|(_, body)| body.height)).is_none_or(f32::is_finite)
    }
}

/// Returns whether a circle from a save has a valid position and radius.
pub fn is_valid_target(body: &Circle) -> bool {
    is_in_reach(body.center) && (0.0..=MAX_DISTANCE).contains(&body.radius)
}
