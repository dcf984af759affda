//! Agents with a sight range: what they notice, and what they do until then.

use glam::Vec2;

use super::thought::{Note, Thought};
use crate::crowd::state::mind::{ALARM, ALARM_HOPS, Activity, HELD, INTEREST, alerted};

/// An alarm reaches those whose bodies are within this many radii of the agent's centre.
pub const ALARM_RADII: f32 = 7.0;
/// One that chases looks again once its interest has fallen to this.
const SECOND_LOOK: u32 = INTEREST.most * 3 / 4;
/// The chances in a thought that one who stands sets off, and that one who strolls gives up.
const SETTING_OFF: f32 = 0.05;
const GIVING_UP: f32 = 0.01;
/// One who is jostled sets off more readily, which spreads a heap out.
const SETTING_OFF_JOSTLED: f32 = 0.2;
/// The shortest and the longest stroll, in radii.
const STROLL: [f32; 2] = [6.0, 24.0];

pub fn look_round(thought: &mut Thought) {
    let agent = thought.agent;
    let range = agent.kind.sight_range - agent.body.radius;
    if INTEREST.get(thought.mind) <= SECOND_LOOK
        && (agent.prey_within(range).is_some() || agent.foe_within(range).is_some())
    {
        thought.mind = alerted(thought.mind, ALARM_HOPS);
    }
    if let hops @ 1.. = ALARM.get(thought.mind) {
        thought.note(Note::Alarm(hops));
        thought.mind = ALARM.with(thought.mind, 0);
    }
}

pub fn idle(thought: &mut Thought) -> Activity {
    let (agent, [chance, x, y, length]) = (thought.agent, thought.dice());
    let (own, is_held) = (agent.body, thought.mind & HELD != 0);
    if agent.kind.wander_speed == 0.0 {
        return Activity::Stand;
    } else if Activity::Stroll.is_in(thought.mind) {
        let has_way_left = agent.crowd.aim(agent.entry).distance(own.center) > own.radius * 0.5;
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
        true => thought.aim(Activity::Stroll, spot),
        false => Activity::Stand,
    }
}
