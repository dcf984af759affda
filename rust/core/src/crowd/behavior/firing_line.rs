//! An agent that shoots from a distance makes room for a friend who has no shot yet.

use glam::Vec2;

use super::thought::Thought;
use crate::crowd::bodies::status::{Activity, HELD};
use crate::crowd::combat::targeting::{AgentView, Sighting};
use crate::crowd::geometry::circle::Circle;

/// A friend whose body is within this many radii of the agent's centre is waiting for it.
const WAITING_RADII: f32 = 7.0;
/// A step aside is this many radii long, and needs free ground this many radii to that side.
const STEP: f32 = 1.2;
const ROOM: f32 = 2.0;
/// It does not step to a side on which the friend stands by more than this cosine.
const FRIENDS_SIDE: f32 = 0.3;

/// What the agent does in place of keeping its distance from `other`, if anything.
pub fn make_room(thought: &mut Thought, other: Sighting) -> Option<Activity> {
    let agent = thought.agent;
    let gap = agent.gap_to(other.outline);
    let is_too_near = gap < agent.kind.keep_distance - agent.body.radius / 2.0;
    if thought.status & HELD == 0 && !is_too_near {
        return None;
    }
    let Some(friend) = first_friend(&agent, |friend| is_waiting(&agent, friend, other)) else {
        // It does not back away where that would take it or a friend back round a corner.
        let would_lose_sight = |friend: &AgentView| {
            let away = (friend.body.center - agent.body.center).normalize_or_zero();
            !friend.sees_from(friend.body.center + away * friend.body.radius, other.point)
        };
        // One that has a shot from the second row does not press on into the first.
        let stays = match is_too_near {
            true => {
                would_slide_out_of_sight(&agent, other)
                    || first_friend(&agent, would_lose_sight).is_some()
            }
            false => (agent.kind.keep_distance..=range_of(&agent)).contains(&gap),
        };
        return stays.then(|| thought.local_goal(Activity::Face, other.outline.center));
    };
    let Circle { center, radius } = agent.body;
    let away = (center - friend.body.center).normalize_or_zero();
    let side = (other.outline.center - center).normalize_or_zero().perp();
    let side = side * 1.0_f32.copysign(side.dot(away));
    let is_open = |&side: &Vec2| {
        let spot = center + side * radius * ROOM;
        side.dot(away) > -FRIENDS_SIDE
            && (agent.world_view.finder()).is_free(Circle::new(spot, radius * 0.9))
            && agent.can_walk_straight_to(spot)
            && agent.sees_from(spot, other.point)
    };
    match [side, -side].into_iter().find(is_open) {
        Some(side) => {
            Some(thought.local_goal(Activity::CloseIn, center + side * radius * (1.0 + STEP)))
        }
        // In a doorway it goes nearer than it likes, until the friend is through too.
        None => (!friend.sees_from(friend.body.center, other.point)).then_some(Activity::Follow),
    }
}

/// Backing straight away keeps `other` in sight, but a wall behind the agent turns it aside.
fn would_slide_out_of_sight(agent: &AgentView, other: Sighting) -> bool {
    let Circle { center, radius } = agent.body;
    let back = (center - other.outline.center).normalize_or_zero() * radius * ROOM;
    let is_blind_spot = |side: Vec2| {
        let spot = center + back / 2.0 + side;
        agent.can_walk_straight_to(spot) && !agent.sees_from(spot, other.point)
    };
    !agent.can_walk_straight_to(center + back)
        && [back.perp(), -back.perp()].into_iter().any(is_blind_spot)
}

/// Whether `friend` cannot see `other`, or stands behind the agent and out of range.
fn is_waiting(agent: &AgentView, friend: &AgentView, other: Sighting) -> bool {
    friend.gap_to(other.outline) > range_of(friend).max(agent.gap_to(other.outline))
        || !friend.sees_from(friend.body.center, other.point)
}

/// Among the friends nearby who shoot from a distance, the first by place that `matches`.
fn first_friend<'a>(
    agent: &AgentView<'a>,
    matches: impl Fn(&AgentView) -> bool,
) -> Option<AgentView<'a>> {
    let (world_view, mut first) = (agent.world_view, None::<usize>);
    let near = Circle::new(agent.body.center, agent.body.radius * WAITING_RADII);
    world_view.finder().visit_touching(near, |place| {
        let friend = world_view.agent(place);
        let counts = first.is_none_or(|first| place < first)
            && friend.body != agent.body
            && friend.crowd.settings.rules.team == agent.crowd.settings.rules.team
            && friend.kind.keep_distance > 0.0
            && range_of(&friend) >= friend.kind.keep_distance;
        if counts && matches(&friend) {
            first = Some(place);
        }
    });
    first.map(|place| world_view.agent(place))
}

fn range_of(agent: &AgentView) -> f32 {
    agent.kind.attack.map_or(0.0, |attack| attack.range)
}
