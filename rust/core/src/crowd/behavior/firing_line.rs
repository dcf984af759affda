//! Makes a ranged agent step aside for an ally that has no clear shot yet.

use glam::Vec2;

use super::thought::Thought;
use crate::crowd::bodies::status::{Activity, HELD};
use crate::crowd::combat::targeting::{AgentView, Sighting};
use crate::crowd::geometry::circle::Circle;

/// An agent makes room for allies whose bodies are within this many radii of its centre.
const WAITING_RADII: f32 = 7.0;
/// A step aside is `STEP` radii long, and needs free ground `ROOM` radii to that side.
const STEP: f32 = 1.2;
const ROOM: f32 = 2.0;
/// An agent does not step toward the ally. The cosine between the step and the direction to the
/// ally must be below this value.
const ALLY_SIDE: f32 = 0.3;

/// Returns what the agent does instead of keeping its distance from `other`, if anything.
pub fn make_room(thought: &mut Thought, other: Sighting) -> Option<Activity> {
    let agent = thought.agent;
    let gap = agent.gap_to(other.outline);
    let is_too_near = gap < agent.kind.keep_distance - agent.body.radius / 2.0;
    if thought.status & HELD == 0 && !is_too_near {
        return None;
    }
    let Some(ally) = first_ally(&agent, |ally| is_waiting(&agent, ally, other)) else {
        // The agent does not back away if that would take it or an ally back around a corner.
        let would_lose_sight = |ally: &AgentView| {
            let away = (ally.body.center - agent.body.center).normalize_or_zero();
            !ally.sees_from(ally.body.center + away * ally.body.radius, other.point)
        };
        // An agent that has a shot from the second row does not push into the first.
        let stays = match is_too_near {
            true => {
                would_slide_out_of_sight(&agent, other)
                    || first_ally(&agent, would_lose_sight).is_some()
            }
            false => (agent.kind.keep_distance..=agent.attack_range()).contains(&gap),
        };
        return stays.then(|| thought.with_goal(Activity::Face, other.outline.center));
    };
    let Circle { center, radius } = agent.body;
    let away = (center - ally.body.center).normalize_or_zero();
    let side = (other.outline.center - center).normalize_or_zero().perp();
    let side = side * 1.0_f32.copysign(side.dot(away));
    let is_open = |&side: &Vec2| {
        let point = center + side * radius * ROOM;
        side.dot(away) > -ALLY_SIDE
            && (agent.world_view.finder()).is_free(Circle::new(point, radius * 0.9), agent.sheet)
            && agent.can_walk_straight_to(point)
            && agent.sees_from(point, other.point)
    };
    match [side, -side].into_iter().find(is_open) {
        Some(side) => {
            Some(thought.with_goal(Activity::CloseIn, center + side * radius * (1.0 + STEP)))
        }
        // In a doorway the agent goes nearer than its usual distance, until the ally is through
        // too.
        None => (!ally.sees_from(ally.body.center, other.point)).then_some(Activity::Follow),
    }
}

/// Backing straight away keeps `other` in sight, but a wall behind the agent turns it aside.
fn would_slide_out_of_sight(agent: &AgentView, other: Sighting) -> bool {
    let Circle { center, radius } = agent.body;
    let back = (center - other.outline.center).normalize_or_zero() * radius * ROOM;
    let is_hidden_point = |side: Vec2| {
        let point = center + back / 2.0 + side;
        agent.can_walk_straight_to(point) && !agent.sees_from(point, other.point)
    };
    !agent.can_walk_straight_to(center + back)
        && [back.perp(), -back.perp()].into_iter().any(is_hidden_point)
}

/// Returns whether `ally` cannot see `other`, or stands behind the agent and out of range.
fn is_waiting(agent: &AgentView, ally: &AgentView, other: Sighting) -> bool {
    ally.gap_to(other.outline) > ally.attack_range().max(agent.gap_to(other.outline))
        || !ally.sees_from(ally.body.center, other.point)
}

/// Returns the nearby ranged ally with the lowest place for which `matches` is true.
fn first_ally<'a>(
    agent: &AgentView<'a>,
    matches: impl Fn(&AgentView) -> bool,
) -> Option<AgentView<'a>> {
    let (world_view, mut first) = (agent.world_view, None::<usize>);
    let near = Circle::new(agent.body.center, agent.body.radius * WAITING_RADII);
    world_view.finder().visit_touching(near, |place| {
        let ally = world_view.agent(place);
        let counts = first.is_none_or(|first| place < first)
            && ally.body != agent.body
            && ally.sheet == agent.sheet
            && ally.team() == agent.team()
            && ally.kind.keep_distance > 0.0
            && ally.attack_range() >= ally.kind.keep_distance;
        if counts && matches(&ally) {
            first = Some(place);
        }
    });
    first.map(|place| world_view.agent(place))
}
