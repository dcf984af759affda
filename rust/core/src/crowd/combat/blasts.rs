//! Works out which bodies a blast reaches, and how hard it knocks them back.

use glam::Vec2;
use serde::{Deserialize, Serialize};

use crate::crowd::geometry::capsule::Capsule;
use crate::crowd::geometry::circle::Circle;
use crate::crowd::geometry::raised::Raised;
use crate::crowd::ground::sight::{Origins, Sight};

/// The space in which an explosion damages or knocks back agents.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Blast {
    /// Without a height, this is a circle in the plane.
    pub sphere: Raised<Circle>,
    /// Whether the blast also reaches agents that a wall or a hill hides from its centre.
    pub passes_walls: bool,
}

/// Makes a blast that walls stop.
impl From<Circle> for Blast {
    fn from(circle: Circle) -> Self {
        Self {
            sphere: circle.into(),
            passes_walls: false,
        }
    }
}

/// A blast in local coordinates.
pub struct PlacedBlast {
    pub sphere: Raised<Circle>,
    /// The points from which lines of sight start, or `None` if nothing can stop the blast.
    origins: Option<Origins>,
}

impl PlacedBlast {
    pub fn new(blast: Blast, sight: Sight) -> Self {
        let can_be_stopped = !blast.passes_walls && sight.ground.is_some();
        Self {
            sphere: blast.sphere,
            origins: can_be_stopped.then(|| sight.origins(blast.sphere.center())),
        }
    }

    /// Tests only the body's head, because that is the last part that a wall or a hill hides.
    pub fn is_shielded(&self, body: Capsule, sight: Sight) -> bool {
        let head = Raised {
            flat: body.outline.center,
            height: Some(body.eye_height()),
        };
        (self.origins.as_ref()).is_some_and(|origins| !sight.is_clear_from(origins, head))
    }
}

/// Returns the velocity that a blast gives to a body at `position`. Its length falls from `speed`
/// at the centre to half of that at the edge.
pub fn blast_velocity(blast: Circle, speed: f32, position: Vec2) -> Vec2 {
    let (direction, distance) = (position - blast.center).normalize_and_length();
    direction * speed * (1.0 - 0.5 * (distance / blast.radius).min(1.0))
}
