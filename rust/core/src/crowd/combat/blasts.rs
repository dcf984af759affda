//! Works out which bodies a blast reaches, and how hard it knocks them back.

use serde::{Deserialize, Serialize};

use crate::crowd::ballistics::push::Push;
use crate::crowd::geometry::capsule::Capsule;
use crate::crowd::geometry::circle::Circle;
use crate::crowd::geometry::lanes::scramble;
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

/// Returns how a blast pushes `body`. The speed falls from `speed` at the centre to half of that at
/// the edge. A blast with a height lifts the bodies that it is not above.
pub fn blast_push(blast: Raised<Circle>, speed: f32, body: Capsule) -> Push {
    let (direction, distance) = (body.outline.center - blast.flat.center).normalize_and_length();
    let speed = speed * (1.0 - 0.5 * (distance / blast.flat.radius).min(1.0));
    let below_head =
        |height: f32| (2.0 * (body.bottom + body.height - height) / body.height).clamp(0.0, 1.0);
    // Bodies that all rose alike would fly as one ring.
    let chance = (scramble(body.outline.center.element_sum().to_bits()) % 256) as f32 / 255.0;
    Push::Blast {
        velocity: direction * speed,
        lift: speed.max(0.0) * (0.35 + chance) * blast.height.map_or(0.0, below_head),
    }
}
