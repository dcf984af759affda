//! Carries out orders: passing waypoints, arriving and resting.

use super::pursuit::is_there;
use super::thought::{Note, PostNote, Thought};
use super::{following_paths, keeping_posts, pursuit};
use crate::crowd::bodies::list::SPACING;
use crate::crowd::bodies::status::{ARRIVED, Activity, HELD, IN_PACK, INTEREST};
use crate::crowd::orders::order::OrderGoal;
use crate::crowd::orders::squads::Task;

/// An agent has reached a waypoint, or the end of its route, within this many radii of it.
const AT_WAYPOINT: f32 = 2.0;
const AT_END: f32 = 0.5;
/// Agents that have arrived keep packing together until this many seconds after the last arrival.
/// If they rested earlier, a late agent would push its way through them.
const PACKING_TIME: f64 = 2.0;
/// A pack in an alley may be this many times as long as its reach on open ground.
const PACK_IN_ALLEY: f32 = 4.0;

pub fn carry_out(thought: &mut Thought, order: u32, leg: u32) -> Activity {
    if thought.agent.has_focus_order() {
        if thought.agent.focus().is_none() {
            thought.note(Note::Switch(Task::Rest));
        }
        return pursuit::pursue(thought);
    }
    let activity = pursuit::march(thought);
    let on_path = following_paths::walk(thought);
    let is_there = |thought: &Thought, reach| match on_path {
        Some(_) => is_behind_pack(thought),
        None => is_there(thought, reach),
    };
    let agent = thought.agent;
    let own = &agent.crowd.squads.orders[order];
    let (now, radius) = (agent.crowd.clock.seconds, agent.body.radius);
    let quiet_time = own.last_busy.map_or(0.0, |time| now - time);
    if thought.status & ARRIVED == 0 && quiet_time >= PACKING_TIME / 2.0 {
        thought.note(Note::Straggling);
    }
    let has_queue = agent.crowd.queues.has_any(agent.entry);
    let passing_reach = radius * AT_WAYPOINT + thought.distance_per_thought();
    match own.goal {
        OrderGoal::Noise { until, .. } => {
            let has_noticed = INTEREST.get(thought.status) > 0;
            if now >= until || has_noticed || is_there(thought, radius * AT_WAYPOINT) {
                thought.note(Note::Switch(Task::Free));
            }
        }
        OrderGoal::Route(_) if leg + 1 < own.goal.legs() || (own.loops && !has_queue) => {
            if is_there(thought, passing_reach) {
                let leg = (leg + 1) % own.goal.legs();
                thought.note(Note::Switch(Task::Order { order, leg }));
            }
        }
        OrderGoal::Route(_) if has_queue => {
            if is_there(thought, passing_reach) {
                report_arrival_if(thought, !own.loops);
                thought.note(Note::StartQueuedOrder);
            }
        }
        OrderGoal::Route(_) if thought.status & ARRIVED != 0 => {
            if quiet_time >= PACKING_TIME {
                thought.note(Note::Switch(Task::Rest));
            }
        }
        OrderGoal::Route(_) => {
            // The end may be too close to a wall for the body to get there.
            let reach = if following_paths::is_stuck(thought) {
                AT_WAYPOINT
            } else {
                AT_END
            };
            let (has_arrived, end) = (
                is_there(thought, radius * reach),
                agent.squad.destination.center,
            );
            // An agent that has a goal of its own ends on it, and returns to it when it is pushed.
            if has_arrived
                && own.size == 1
                && agent.can_walk_straight_to(end)
                && keeping_posts::is_vacant(&agent, end)
            {
                thought.note(Note::Post(PostNote::TakeGoal));
            } else {
                report_arrival_if(thought, has_arrived);
            }
        }
        OrderGoal::Attack { .. } => {}
        OrderGoal::Chase { .. } => {
            let reach = agent.kind.keep_distance + radius * AT_END;
            let is_near = agent.target_within(reach).is_some();
            // No agent is held up behind a node that keeps moving, so being in the pack is enough.
            let is_trailing = own.last_busy.is_some() && thought.status & IN_PACK != 0;
            report_arrival_if(thought, is_near || is_trailing || is_there(thought, 0.0));
        }
    }
    on_path.unwrap_or(activity)
}

/// Returns whether an agent on a path is held up by a pack that reaches around a corner. At its
/// longest, the pack is its agents in single file.
fn is_behind_pack(thought: &Thought) -> bool {
    let (agent, squads) = (thought.agent, &thought.agent.crowd.squads);
    let order = agent
        .squad
        .key
        .task
        .order()
        .map(|order| &squads.orders[order]);
    let longest = agent.squad.members as f32 * 2.0 * SPACING * agent.body.radius;
    thought.status & HELD != 0
        && Activity::FollowPath.is_in(thought.status)
        && order.is_some_and(|order| order.last_busy.is_some())
        && thought.distance_left <= longest.min(agent.squad.pack_reach * PACK_IN_ALLEY)
}

fn report_arrival_if(thought: &mut Thought, has_arrived: bool) {
    if has_arrived && thought.status & ARRIVED == 0 {
        thought.status |= ARRIVED;
        thought.note(Note::Arrival);
    }
}
