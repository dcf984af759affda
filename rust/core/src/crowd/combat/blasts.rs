//! Whom a blast reaches, and how hard it throws them.

use glam::Vec2;
use serde::{Deserialize, Serialize};

use crate::crowd::geometry::capsule::Capsule;
use crate::crowd::geometry::circle::Circle;
use crate::crowd::geometry::raised::Raised;
use crate::crowd::ground::sight::{Origins, Sight};

/// The space in which an explosion damages or throws agents.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Blast {
    /// With no height it is a circle in the plane.
    pub sphere: Raised<Circle>,
    /// Whether it also reaches those whom a wall or the ground hides from its centre.
    pub passes_walls: bool,
}

/// Walls shield from it.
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
    /// `None` if nothing shields from it.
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

    /// The head is the last part that a wall or a hill hides, so it decides.
    pub fn is_shielded(&self, body: Capsule, sight: Sight) -> bool {
        let head = Raised {
            flat: body.outline.center,
            height: Some(body.eye_height()),
        };
        (self.origins.as_ref()).is_some_and(|origins| !sight.is_clear_from(origins, head))
    }
}

/// The velocity that a blast gives to what stands at `position`.
pub fn blast_velocity(blast: Circle, speed: f32, position: Vec2) -> Vec2 {
    let (direction, distance) = (position - blast.center).normalize_and_length();
    direction * speed * (1.0 - 0.5 * (distance / blast.radius).min(1.0))
}
