//! Decides what agents with a sight range notice, and what they do until then.

use glam::Vec2;

use super::thought::{Note, Thought};
use crate::crowd::bodies::status::{ALARM, ALARM_HOPS, Activity, HELD, INTEREST, alerted};
use crate::crowd::combat::targeting::AgentView;

/// An agent that is chasing something looks again once its interest has fallen to this value.
const SECOND_LOOK: u32 = INTEREST.most * 3 / 4;
/// A path to a remembered point may be this many times as long as the straight line.
const LONGEST_DETOUR: f32 = 2.0;
/// Over open ground, the cosine between that path and the straight line must be above this value.
const SAME_DIRECTION: f32 = 0.5;
/// The chance in each thought that a standing agent starts to wander.
const START_CHANCE: f32 = 0.05;
/// An agent that others press against starts more often, which spreads a dense group out.
const START_CHANCE_IF_HELD: f32 = 0.2;
/// The chance in each thought that a wandering agent stops early.
const STOP_CHANCE: f32 = 0.01;
/// The shortest and the longest walk of a wandering agent, in radii.
const WANDER_RADII: [f32; 2] = [6.0, 24.0];

/// Looks for a target or an enemy, and passes on the agent's alarm if it has one.
pub fn look_around(thought: &mut Thought) {
    let range = thought.agent.kind.sight_range - thought.agent.body.radius;
    if INTEREST.get(thought.status) <= SECOND_LOOK && notice(thought, range) {
        thought.status = alerted(thought.status, ALARM_HOPS);
    }
    if let hops @ 1.. = ALARM.get(thought.status) {
        thought.note(Note::Alarm(hops));
        thought.status = ALARM.with(thought.status, 0);
    }
}

/// Returns whether the agent sees a target or an enemy. If so, it remembers that position as its
/// local goal.
fn notice(thought: &mut Thought, range: f32) -> bool {
    let agent = thought.agent;
    let seen = agent
        .target_within(range)
        .or_else(|| agent.walled_target_within(range))
        .or_else(|| agent.enemy_within(range))
        .or_else(|| agent.building_within(range));
    seen.inspect(|seen| thought.note(Note::LocalGoal(seen.outline.center)))
        .is_some()
}

/// The flow field leads to the nearest enemy, which the agent may never have noticed. In that case
/// the agent goes to the point that it remembers instead. Returns `None` if the agent may keep
/// following the field.
pub fn search(thought: &mut Thought) -> Option<Activity> {
    let agent = thought.agent;
    let is_engaged =
        Activity::Face.is_in(thought.status) || Activity::KeepAway.is_in(thought.status);
    if !agent.relies_on_senses() || !agent.has_enemies() || is_engaged {
        return None;
    }
    let remembered = agent.crowd.local_goal(agent.entry);
    let range = (agent.kind.sight_range - agent.body.radius).max(agent.range_against_enemies());
    if field_leads_to(&agent, remembered) || notice(thought, range) {
        return None;
    }
    let is_away = remembered.distance(agent.body.center) > 2.0 * agent.body.radius;
    match is_away && agent.can_walk_straight_to(remembered) {
        true => Some(Activity::CloseIn),
        false => Some(Activity::Stand),
    }
}

/// Returns whether the length and the direction of the agent's path fit a goal that is within sight
/// range of `point`.
fn field_leads_to(agent: &AgentView, point: Vec2) -> bool {
    let Some((direction, length)) = agent.route().cell_path_at(agent.on_sheet()) else {
        // A field only spreads to agents that follow it, so this agent has to keep following.
        return agent.world_view.ground.is_some();
    };
    let (toward, distance) = (point - agent.body.center).normalize_and_length();
    let sight = agent.kind.sight_range;
    (distance - sight..=distance * LONGEST_DETOUR + sight).contains(&length)
        && (distance <= sight
            || direction.dot(toward) > SAME_DIRECTION
            || !agent.can_walk_straight_to(point))
}

/// Decides whether an agent that has noticed nothing stands or wanders.
pub fn idle(thought: &mut Thought) -> Activity {
    let (agent, [roll, x, y, length]) = (thought.agent, thought.random_numbers());
    let (own, is_held) = (agent.body, thought.status & HELD != 0);
    if agent.kind.wander_speed == 0.0 {
        return Activity::Stand;
    }
    if Activity::Wander.is_in(thought.status) {
        let distance = agent.crowd.local_goal(agent.entry).distance(own.center);
        return match distance > own.radius * 0.5 && !is_held && roll >= STOP_CHANCE {
            true => Activity::Wander,
            false => Activity::Stand,
        };
    }
    let start_chance = match is_held {
        true => START_CHANCE_IF_HELD,
        false => START_CHANCE,
    };
    if roll >= start_chance {
        return Activity::Stand;
    }
    let direction = (Vec2::new(x, y) - 255.0 / 512.0).normalize();
    let [shortest, longest] = WANDER_RADII;
    let goal = own.center + direction * own.radius * (shortest + (longest - shortest) * length);
    match agent.can_walk_straight_to(goal + direction * own.radius) {
        true => thought.with_goal(Activity::Wander, goal),
        false => Activity::Stand,
    }
}
