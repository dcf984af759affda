//! Moving a round body through the agents, as a character's own `move_and_slide` would.

use glam::Vec2;

use super::finder::Finder;
use crate::crowd::geometry::circle::Circle;

/// How many agents one motion may slide along. What is left after that is dropped.
const MOST_SLIDES: usize = 6;
/// A direction whose cosine with a contact's normal is within this runs along it.
const GRAZING: f32 = 1e-4;

impl Finder<'_> {
    /// What is left of `motion` for `body`. It may always move away from an agent that it overlaps.
    /// It stops at `spacing` times the distance at which they touch. `blocks` is asked about each place.
    pub fn slide(
        &self,
        body: Circle,
        spacing: f32,
        motion: Vec2,
        blocks: impl Fn(usize) -> bool,
    ) -> Vec2 {
        let reach = body.radius * spacing + self.largest_radius() * (spacing - 1.0);
        let mut places = self.touching(Circle::new(body.center, reach + motion.length()));
        places.retain(|&place| blocks(place));
        // Relative to the start, and grown so that the body is a point.
        let grown = |&place: &usize| {
            let agent = self.bodies.outline(place);
            Circle::new(
                agent.center - body.center,
                (agent.radius + body.radius) * spacing,
            )
        };
        let (mut moved, mut left, mut last_normal) = (Vec2::ZERO, motion, Vec2::ZERO);
        for _ in 0..MOST_SLIDES {
            let (direction, length) = left.normalize_and_length();
            let block = |agent: Circle| {
                let distance = agent.entry_distance(moved, direction)?;
                let normal = (moved + direction * distance - agent.center).normalize_or_zero();
                (distance < length && normal.dot(direction) < -GRAZING)
                    .then_some((distance, normal))
            };
            let blocks = places.iter().map(grown).filter_map(block);
            let Some((distance, normal)) = blocks.min_by(|a, b| a.0.total_cmp(&b.0)) else {
                return moved + left;
            };
            moved += direction * distance;
            left = (direction * (length - distance)).reject_from_normalized(normal);
            let is_wedged = left.normalize_or_zero().dot(last_normal) < -GRAZING;
            if is_wedged || left.dot(motion) <= 0.0 {
                break;
            }
            last_normal = normal;
        }
        moved
    }
}
