//! Agents with a sight range: what they notice, and what they do until then.

use glam::Vec2;

use super::thought::{Note, Thought};
use crate::crowd::bodies::status::{ALARM, ALARM_HOPS, Activity, HELD, INTEREST, alerted};
use crate::crowd::combat::targeting::AgentView;

/// An alarm reaches those whose bodies are within this many radii of the agent's centre.
pub const ALARM_RADII: f32 = 7.0;
/// One that chases looks again once its interest has fallen to this.
const SECOND_LOOK: u32 = INTEREST.most * 3 / 4;
/// A way to a remembered place may be this many times as long as the straight line.
const LONGEST_DETOUR: f32 = 2.0;
/// Over open ground, it keeps within this cosine of the straight line.
const SAME_WAY: f32 = 0.5;
/// The chances in a thought that one who stands sets off, and that one who strolls gives up.
const SETTING_OFF: f32 = 0.05;
const GIVING_UP: f32 = 0.01;
/// One who is jostled sets off more readily, which spreads a heap out.
const SETTING_OFF_JOSTLED: f32 = 0.2;
/// The shortest and the longest stroll, in radii.
const STROLL: [f32; 2] = [6.0, 24.0];

pub fn look_round(thought: &mut Thought) {
    let range = thought.agent.kind.sight_range - thought.agent.body.radius;
    if INTEREST.get(thought.status) <= SECOND_LOOK && notice(thought, range) {
        thought.status = alerted(thought.status, ALARM_HOPS);
    }
    if let hops @ 1.. = ALARM.get(thought.status) {
        thought.note(Note::Alarm(hops));
        thought.status = ALARM.with(thought.status, 0);
    }
}

/// Returns whether it sees a target or an enemy. Its aim then remembers where that was.
fn notice(thought: &mut Thought, range: f32) -> bool {
    let agent = thought.agent;
    let seen = agent
        .target_within(range)
        .or_else(|| agent.enemy_within(range));
    seen.inspect(|seen| thought.note(Note::LocalGoal(seen.outline.center)))
        .is_some()
}

/// The field leads to the nearest enemy of all, which the agent may never have noticed. In that
/// case it goes to the place that it remembers instead. `None` if it may go on by the field.
pub fn search(thought: &mut Thought) -> Option<Activity> {
    let agent = thought.agent;
    let is_engaged =
        Activity::Face.is_in(thought.status) || Activity::KeepAway.is_in(thought.status);
    if !agent.relies_on_senses() || !agent.world_view.has_enemies() || is_engaged {
        return None;
    }
    let remembered = agent.crowd.local_goal(agent.entry);
    let range = (agent.kind.sight_range - agent.body.radius).max(agent.range_against_enemies());
    if field_leads_to(&agent, remembered) || notice(thought, range) {
        return None;
    }
    let has_way_left = remembered.distance(agent.body.center) > 2.0 * agent.body.radius;
    Some(
        match has_way_left && agent.can_walk_straight_to(remembered) {
            true => Activity::CloseIn,
            false => Activity::Stand,
        },
    )
}

/// Whether the length and the direction of its way fit a goal within sight of `point`.
fn field_leads_to(agent: &AgentView, point: Vec2) -> bool {
    let Some((direction, length)) = agent.route().rough_way_at(agent.body.center) else {
        // A field spreads only to those who follow it.
        return agent.world_view.ground.is_some();
    };
    let (toward, distance) = (point - agent.body.center).normalize_and_length();
    let sight = agent.kind.sight_range;
    (distance - sight..=distance * LONGEST_DETOUR + sight).contains(&length)
        && (distance <= sight
            || direction.dot(toward) > SAME_WAY
            || !agent.can_walk_straight_to(point))
}

pub fn idle(thought: &mut Thought) -> Activity {
    let (agent, [chance, x, y, length]) = (thought.agent, thought.dice());
    let (own, is_held) = (agent.body, thought.status & HELD != 0);
    if agent.kind.wander_speed == 0.0 {
        return Activity::Stand;
    } else if Activity::Stroll.is_in(thought.status) {
        let has_way_left =
            agent.crowd.local_goal(agent.entry).distance(own.center) > own.radius * 0.5;
        let goes_on = has_way_left && !is_held && chance >= GIVING_UP;
        return if goes_on {
            Activity::Stroll
        } else {
            Activity::Stand
        };
    } else if chance
        >= if is_held {
            SETTING_OFF_JOSTLED
        } else {
            SETTING_OFF
        }
    {
        return Activity::Stand;
    }
    let direction = (Vec2::new(x, y) - 255.0 / 512.0).normalize();
    let spot = own.center + direction * own.radius * (STROLL[0] + (STROLL[1] - STROLL[0]) * length);
    match agent.can_walk_straight_to(spot + direction * own.radius) {
        true => thought.local_goal(Activity::Stroll, spot),
        false => Activity::Stand,
    }
}
