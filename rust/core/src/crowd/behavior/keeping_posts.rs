//! Leads an agent to its [post](crate::crowd::orders::posts), and keeps it there.

use glam::Vec2;

use super::pursuit::is_there;
use super::thought::{Note, PostNote, Thought};
use super::{following_paths, pursuit};
use crate::crowd::bodies::status::{Activity, HELD};
use crate::crowd::combat::targeting::AgentView;
use crate::crowd::geometry::circle::Circle;
use crate::crowd::orders::assignment::gain_of_swap;
use crate::crowd::orders::post::Post;
use crate::crowd::orders::squads::Task;

/// An agent walks back once it is `OFF_POST` radii from its post, and stops within `ON_POST` radii.
const OFF_POST: f32 = 0.5;
const ON_POST: f32 = 0.15;
/// An agent that is held up within this many radii of its post for `PATIENCE` thoughts stops there,
/// until the post is free.
const NEXT_TO_POST: f32 = 4.0;
const PATIENCE: u8 = 24;
const AWAY_FROM_POST: f32 = 1.5;
/// The way to a distant post is checked once in this many thoughts.
const LOOK_INTERVAL: u32 = 4;
/// An agent swaps slots with the agents whose bodies are within this many radii of its centre, if
/// they gain at least `LEAST_GAIN` square radii.
const SWAP_RADII: f32 = 3.0;
const LEAST_GAIN: f32 = 1.0;
/// An agent that is this many radii from its formation's anchor, and has no straight way to its
/// slot, gets a route of its own.
const AT_ANCHOR: f32 = 8.0;
/// An agent faces the right way when the cosine of the angle that is left is above this.
const FACING: f32 = 0.9998;
/// It turns toward a point that is this many radii away.
const FAR_AHEAD: f32 = 1000.0;

/// Decides for an agent that follows no route.
pub fn keep(thought: &mut Thought, post: &Post) -> Activity {
    let (agent, guarding) = (thought.agent, pursuit::stand_guard(thought));
    let radii = post.point.distance(agent.body.center) / agent.body.radius;
    let is_walking =
        Activity::Wander.is_in(thought.status) || Activity::March.is_in(thought.status);
    let is_held = thought.status & HELD != 0;
    let is_on_post = radii
        <= if is_walking && !is_held {
            ON_POST
        } else {
            OFF_POST
        }
        && agent.is_level_with(post);
    let has_waited = post.held_thoughts >= PATIENCE;
    if is_on_post || (has_waited && radii <= NEXT_TO_POST && is_taken(&agent, post.point)) {
        if post.is_new {
            thought.note(Note::Post(PostNote::Reached));
            thought.note(Note::Arrival);
        }
        if is_on_post && post.held_thoughts > 0 {
            thought.note(Note::Post(PostNote::Held(0)));
        }
        return if guarding == Activity::Stand {
            face(thought, post.facing)
        } else {
            guarding
        };
    }
    let is_stuck = is_walking && following_paths::is_stuck(thought);
    let looks = !is_walking || is_held || is_stuck || thought.number.is_multiple_of(LOOK_INTERVAL);
    if looks && !agent.can_walk_straight_to_post(post) {
        thought.note(Note::Post(PostNote::NeedsRoute));
        return Activity::Stand;
    }
    if has_waited {
        thought.note(Note::Post(if is_stuck {
            PostNote::MoveHere
        } else {
            PostNote::Held(0)
        }));
    } else if radii <= NEXT_TO_POST && is_walking {
        thought.note(Note::Post(PostNote::Held(
            post.held_thoughts + u8::from(is_held || is_stuck),
        )));
    }
    thought.note(Note::LocalGoal(post.point));
    if let Some(other) = (looks || radii <= NEXT_TO_POST)
        .then(|| best_swap(&agent, post))
        .flatten()
    {
        thought.note(Note::Post(PostNote::Swap(other as u32)));
    }
    post.activity()
}

/// Decides for an agent that follows an order because it has no straight way to its post.
pub fn follow_route(thought: &mut Thought, post: &Post) -> Activity {
    let (agent, activity) = (thought.agent, pursuit::march(thought));
    let on_path = following_paths::walk(thought);
    let end = agent.crowd.squads.end_of(agent.squad.key.task);
    let is_own_route = end.is_some_and(|end| end.center == post.point);
    let is_at_end = on_path.is_none()
        && is_there(
            thought,
            agent.body.radius
                * if is_own_route {
                    NEXT_TO_POST
                } else {
                    AT_ANCHOR
                },
        );
    let can_leave = match is_at_end || (is_own_route && agent.squad.members == 1) {
        true => agent.has_direct_way_to(post),
        false => thought.number.is_multiple_of(LOOK_INTERVAL / 2) && agent.has_wide_way_to(post),
    };
    if can_leave {
        thought.note(Note::Post(PostNote::LeaveRoute));
    } else if is_at_end && !is_own_route {
        thought.note(Note::Post(PostNote::NeedsRoute));
    } else if is_at_end
        && agent.squad.destination.center.distance(agent.body.center)
            <= agent.body.radius * NEXT_TO_POST / 2.0
    {
        if !agent.can_walk_straight_to_post(post) {
            thought.note(Note::Post(PostNote::MoveHere));
        }
        thought.note(Note::Post(PostNote::LeaveRoute));
    }
    on_path.unwrap_or(activity)
}

/// Returns whether `point` is the post of no other agent, and no agent without a post rests on it.
pub fn is_vacant(agent: &AgentView, point: Vec2) -> bool {
    let (world_view, mut is_vacant) = (agent.world_view, true);
    world_view.finder().visit_touching(
        Circle::new(point, agent.body.radius * SWAP_RADII),
        |place| {
            let other = world_view.agent(place);
            let stays = matches!(other.squad.key.task, Task::Rest | Task::Hold)
                || other.team() != agent.team();
            let spot = other.post().map_or(other.body.center, |post| post.point);
            is_vacant &= !(stays
                && other.sheet == agent.sheet
                && spot.distance(point) < (agent.body.radius + other.body.radius) * 0.9);
        },
    );
    is_vacant
}

/// Returns whether another body keeps the agent from standing on `point`. One that is far from its
/// own post does not count, or two agents on each other's posts would both wait for ever.
fn is_taken(agent: &AgentView, point: Vec2) -> bool {
    let mut is_taken = false;
    agent.world_view.finder().visit_touching(
        Circle::new(point, agent.body.radius * (1.0 - ON_POST)),
        |place| {
            let other = agent.world_view.agent(place);
            let is_away = other.post().is_some_and(|post| {
                post.point.distance(other.body.center) > AWAY_FROM_POST * other.body.radius
            });
            is_taken |= other.body != agent.body && other.sheet == agent.sheet && !is_away;
        },
    );
    is_taken
}

/// Returns the place of the neighbour in the agent's formation with which a swap of slots gains
/// most.
fn best_swap(agent: &AgentView, post: &Post) -> Option<usize> {
    let (world_view, formation) = (agent.world_view, agent.squad.key.formation?);
    let mut best = (LEAST_GAIN * agent.body.radius * agent.body.radius, None);
    world_view.finder().visit_touching(
        Circle::new(agent.body.center, agent.body.radius * SWAP_RADII),
        |place| {
            let other = world_view.agent(place);
            let is_member = std::ptr::eq(other.crowd, agent.crowd)
                && other.squad.key.formation == Some(formation)
                && other.squad.key.present_task() == Task::Rest;
            if let Some(slot) = is_member.then(|| other.post()).flatten() {
                let swap = (
                    gain_of_swap(
                        [agent.body.center, other.body.center],
                        [post.point, slot.point],
                    ),
                    Some(place),
                );
                if swap > best {
                    best = swap;
                }
            }
        },
    );
    best.1
}

fn face(thought: &mut Thought, facing: Option<Vec2>) -> Activity {
    let agent = thought.agent;
    let present = || {
        agent
            .world_view
            .bodies
            .get(thought.place as usize)
            .attributes
            .facing()
    };
    match facing.filter(|facing| facing.dot(present()) < FACING) {
        Some(facing) => thought.with_goal(
            Activity::Face,
            agent.body.center + facing * agent.body.radius * FAR_AHEAD,
        ),
        None => Activity::Stand,
    }
}
