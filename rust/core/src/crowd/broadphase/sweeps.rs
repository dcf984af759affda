//! Slides a round body along the agents in its way, like Godot's `move_and_slide`.

use glam::Vec2;

use super::finder::Finder;
use crate::crowd::geometry::circle::Circle;

/// The most agents that one motion slides along. The rest of the motion is dropped.
const MAX_SLIDES: usize = 6;
/// A direction runs along a contact if its cosine with the normal is this close to zero.
const GRAZING: f32 = 1e-4;

impl Finder<'_> {
    /// Returns the motion that `body` can make. It stops at `spacing` times the distance at which
    /// it would touch an agent, but may always move away from an agent that it overlaps. `blocks`
    /// says whether the agent at a place is in the way.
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
        // Each agent is made relative to the start and grown, so that the body can be treated as a
        // point.
        let grown = |&place: &usize| {
            let agent = self.bodies.outline(place);
            let radius = (agent.radius + body.radius) * spacing;
            Circle::new(agent.center - body.center, radius)
        };
        let (mut moved, mut remaining, mut last_normal) = (Vec2::ZERO, motion, Vec2::ZERO);
        for _ in 0..MAX_SLIDES {
            let (direction, length) = remaining.normalize_and_length();
            let hit = |agent: Circle| {
                let distance = agent.entry_distance(moved, direction)?;
                let normal = (moved + direction * distance - agent.center).normalize_or_zero();
                (distance < length && normal.dot(direction) < -GRAZING)
                    .then_some((distance, normal))
            };
            let hits = places.iter().map(grown).filter_map(hit);
            let Some((distance, normal)) = hits.min_by(|a, b| a.0.total_cmp(&b.0)) else {
                return moved + remaining;
            };
            moved += direction * distance;
            remaining = (direction * (length - distance)).reject_from_normalized(normal);
            let is_wedged = remaining.normalize_or_zero().dot(last_normal) < -GRAZING;
            if is_wedged || remaining.dot(motion) <= 0.0 {
                break;
            }
            last_normal = normal;
        }
        moved
    }
}
