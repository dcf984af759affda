//! Carrying out orders: passing waypoints, arriving, resting and holding.

use super::pursuit;
use super::thought::{Note, Thought};
use crate::crowd::bodies::status::{ARRIVED, Activity, HELD, IN_PACK, INTEREST};
use crate::crowd::orders::order::OrderGoal;
use crate::crowd::orders::squads::Task;

/// In radii: how near it comes to a waypoint and to the end of its way, if nobody is in between.
const AT_WAYPOINT: f32 = 2.0;
const AT_END: f32 = 0.5;
/// Those who have arrived go on packing until this many seconds after the last has. If they rested
/// earlier, a straggler would plough through them.
const PACKING_TIME: f64 = 2.0;
/// In radii: one who holds starts back from this far off its post, and stops this near.
const OFF_POST: f32 = 0.5;
const ON_POST: f32 = 0.15;

pub fn run(thought: &mut Thought, order: u32, leg: u32) -> Activity {
    let activity = pursuit::march(thought);
    let agent = thought.agent;
    let (own, now, radius) = (
        &agent.crowd.squads.orders[order],
        agent.crowd.clock.seconds,
        agent.body.radius,
    );
    let quiet = own.last_busy.map_or(0.0, |time| now - time);
    if thought.status & ARRIVED == 0 && quiet >= PACKING_TIME / 2.0 {
        thought.note(Note::Straggling);
    }
    match own.goal {
        OrderGoal::Noise { until, .. } => {
            if now >= until
                || INTEREST.get(thought.status) > 0
                || is_there(thought, radius * AT_WAYPOINT)
            {
                thought.note(Note::Switch(Task::Free));
            }
        }
        OrderGoal::Route(_) if leg + 1 < own.goal.legs() => {
            if is_there(thought, radius * AT_WAYPOINT + thought.step_length()) {
                thought.note(Note::Switch(Task::Order {
                    order,
                    leg: leg + 1,
                }));
            }
        }
        OrderGoal::Route(_) if thought.status & ARRIVED != 0 => {
            if quiet >= PACKING_TIME {
                thought.note(Note::Switch(Task::Rest));
            }
        }
        OrderGoal::Route(_) => report_if(thought, is_there(thought, radius * AT_END)),
        OrderGoal::Chase { .. } => {
            let is_near = agent
                .target_within(agent.kind.keep_distance + radius * AT_END)
                .is_some();
            // Behind a quarry that runs, nobody is held up.
            let is_in_train = own.last_busy.is_some() && thought.status & IN_PACK != 0;
            report_if(thought, is_near || is_in_train || is_there(thought, 0.0));
        }
    }
    activity
}

pub fn hold(thought: &mut Thought) -> Activity {
    let (agent, is_returning) = (thought.agent, Activity::Stroll.is_in(thought.status));
    let guarding = pursuit::stand_guard(thought);
    let allowed = agent.body.radius * if is_returning { ON_POST } else { OFF_POST };
    match agent.crowd.hold_positions.get(&agent.entry) {
        Some(&post) if post.distance(agent.body.center) > allowed => {
            thought.local_goal(Activity::Stroll, post)
        }
        _ => guarding,
    }
}

/// Within `reach` of the end of its leg, or held up by those who are.
fn is_there(thought: &Thought, reach: f32) -> bool {
    let (agent, is_packed) = (
        thought.agent,
        thought.status & (HELD | IN_PACK) == HELD | IN_PACK,
    );
    (is_packed || (thought.way_left > 0.0 && thought.way_left <= reach))
        && (agent.world_view.ground.is_none() || agent.route().is_sure_at(agent.body.center))
        && !agent.is_barred()
}

fn report_if(thought: &mut Thought, has_arrived: bool) {
    if has_arrived && thought.status & ARRIVED == 0 {
        thought.status |= ARRIVED;
        thought.note(Note::Arrival);
    }
}
