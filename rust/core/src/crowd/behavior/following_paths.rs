//! Leads an agent from corner to corner of its [path](crate::crowd::paths).

use glam::Vec2;

use super::thought::{Note, Thought};
use crate::crowd::bodies::status::{ARRIVED, Activity, HELD, IN_REACH};
use crate::crowd::ground::maps::OUTSIDE;

/// After an edit of the grid, a path is found again once it is this many seconds old.
const REPLAN_SECONDS: f64 = 3.0;
/// An agent is stuck if it moves at less than this share of its speed, although nobody holds it up.
const STUCK_PACE: f32 = 0.02;
/// After this many such thoughts before one corner, its squad gets a flow field.
const MAX_STUCK_THOUGHTS: u32 = 16;

/// An agent's progress is checked once in this many thoughts.
const CHECK_INTERVAL: u32 = 32;
/// It has made none if it is no farther on than it walks in this many seconds.
const LEAST_PROGRESS: f32 = 0.25;

/// Returns what an agent does on its way, or `None` if it can walk straight to its goal or its
/// squad has a flow field.
pub fn walk(thought: &mut Thought) -> Option<Activity> {
    let agent = thought.agent;
    let is_on_its_way = agent.squad.takes_paths && thought.status & ARRIVED == 0;
    let ground = (agent.world_view.ground).filter(|_| is_on_its_way && agent.sheet != OUTSIDE)?;
    let (map, from) = (
        ground.map(agent.crowd.footprint(agent.squad.key)),
        agent.body.center,
    );
    let cells_to = |point: Vec2| map.to_cells.transform_vector2(point - from).length();
    let is_best_way = |point: Vec2| {
        let cost = map
            .cost_between(from, point)
            .filter(|_| map.cheap_cells == 0);
        cost.is_some_and(|cost| cost <= cells_to(point) * 1.001 + 0.001)
    };
    let goal = agent.squad.destination.center;
    let Some(path) = agent.crowd.paths.by_entry.get(&agent.entry) else {
        let is_stalled = is_check_due(thought) && (thought.status & HELD != 0 || is_stuck(thought));
        return (is_stalled || !is_best_way(goal)).then(|| {
            thought.note(Note::NeedsPath);
            Activity::Stand
        });
    };
    if is_check_due(thought) {
        check_progress(thought, path.checked_at);
    }
    let point = |ahead: usize| {
        path.corners
            .iter()
            .rev()
            .nth(ahead)
            .map_or(goal, |corner| corner.0)
    };
    let is_at_corner = cells_to(point(0)) <= 1.0 && agent.can_walk_straight_to(point(1));
    let passes = !path.corners.is_empty() && (is_at_corner || is_best_way(point(1)));
    if passes {
        thought.note(Note::PassCorner);
    } else if is_stuck(thought) {
        thought.note(if path.stuck_thoughts < MAX_STUCK_THOUGHTS {
            Note::Stuck
        } else {
            Note::NeedsField
        });
    }
    let is_blocked = !passes && !agent.can_walk_straight_to(point(0));
    let is_old = path.walls != ground.fingerprint
        && agent.crowd.clock.seconds >= path.found_at + REPLAN_SECONDS;
    if is_blocked || is_old {
        thought.note(Note::NeedsPath);
    }
    match path.corners.len() > usize::from(passes) {
        true => Some(Activity::FollowPath),
        false => is_blocked.then_some(Activity::Stand),
    }
}

fn is_check_due(thought: &Thought) -> bool {
    thought.number.is_multiple_of(CHECK_INTERVAL)
}

/// A path does not lead round other agents, so a squad that they hold up needs a flow field.
fn check_progress(thought: &mut Thought, checked_at: Option<Vec2>) {
    let body = thought.agent.world_view.bodies.get(thought.place as usize);
    let least = (body.attributes.speed * LEAST_PROGRESS).min(body.radius);
    let is_stalled = checked_at.is_some_and(|earlier| earlier.distance(body.position) < least);
    thought.note(if is_stalled && thought.status & IN_REACH == 0 {
        Note::NeedsField
    } else {
        Note::CheckedProgress
    });
}

/// Returns whether a wall keeps the agent from moving.
pub fn is_stuck(thought: &Thought) -> bool {
    let body = thought.agent.world_view.bodies.get(thought.place as usize);
    let speed = thought.agent.crowd.velocity_of(&body).length();
    thought.status & (HELD | ARRIVED) == 0 && speed < body.attributes.speed * STUCK_PACE
}
