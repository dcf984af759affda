//! Closing in on a foe, keeping one's distance, and stopping at a wall that can be broken.

use super::thought::Thought;
use crate::crowd::plane::circle::Circle;
use crate::crowd::state::mind::{Activity, IN_REACH};

/// Within this many radii and cells of a foe, the field is too coarse and too old to lead to it.
const CLOSE_RADII: f32 = 2.0;
const CLOSE_CELLS: f32 = 1.5;
/// Where there is no field, it makes straight for a foe within this many radii.
const OPEN_GROUND_RADII: f32 = 1024.0;

/// For one that has no order.
pub fn pursue(thought: &mut Thought) -> Activity {
    let agent = thought.agent;
    let close = match agent.arena.ground {
        Some(ground) => agent.body.radius * CLOSE_RADII + ground.plain().cell_size * CLOSE_CELLS,
        None => agent.body.radius * OPEN_GROUND_RADII,
    };
    let foe = agent
        .foe_within(close.max(range(thought)).max(wary_range(thought)))
        .map(|foe| foe.outline);
    note_reach(thought, foe);
    let prey = agent
        .prey_within(close.max(wary_range(thought)))
        .map(|(_, prey)| prey);
    let foe = foe.filter(|&foe| prey.is_none_or(|prey| gap(thought, foe) < gap(thought, prey)));
    if let Some(activity) = keep_away(thought, foe.or(prey)) {
        return activity;
    }
    match foe.filter(|&foe| gap(thought, foe) <= close && agent.can_walk_straight_to(foe.center)) {
        Some(foe) => thought.aim(Activity::CloseIn, foe.center),
        None => follow(thought),
    }
}

/// For one that is sent somewhere. It strikes the foes that it passes, and stops for none.
pub fn march(thought: &mut Thought) -> Activity {
    let agent = thought.agent;
    note_reach(
        thought,
        agent.foe_within(range(thought)).map(|foe| foe.outline),
    );
    let quarry = agent
        .prey_within(wary_range(thought))
        .map(|(_, quarry)| quarry);
    keep_away(thought, quarry).unwrap_or_else(|| follow(thought))
}

/// For one that stays where it is.
pub fn stand_guard(thought: &mut Thought) -> Activity {
    let foe = thought
        .agent
        .foe_within(range(thought))
        .map(|foe| foe.outline);
    note_reach(thought, foe);
    foe.map_or(Activity::Stand, |foe| {
        thought.aim(Activity::Face, foe.center)
    })
}

fn follow(thought: &mut Thought) -> Activity {
    let agent = thought.agent;
    match agent
        .kind
        .attack
        .and_then(|attack| agent.wall_within(attack.range))
    {
        Some((_, middle)) => {
            thought.mind |= IN_REACH;
            thought.aim(Activity::Face, middle)
        }
        None => Activity::Follow,
    }
}

fn keep_away(thought: &mut Thought, other: Option<Circle>) -> Option<Activity> {
    let other = other.filter(|&other| {
        thought.agent.kind.keep_distance > 0.0 && gap(thought, other) <= wary_range(thought)
    })?;
    let toward_agent = (thought.agent.body.center - other.center).normalize_or_zero();
    Some(thought.aim(
        Activity::KeepAway,
        other.center + toward_agent * other.radius,
    ))
}

fn note_reach(thought: &mut Thought, foe: Option<Circle>) {
    if thought.agent.kind.attack.is_some()
        && foe.is_some_and(|foe| gap(thought, foe) <= range(thought))
    {
        thought.mind |= IN_REACH;
    }
}

fn range(thought: &Thought) -> f32 {
    thought.agent.kind.attack.map_or(0.0, |attack| attack.range)
}

/// It starts to heed its distance before it could walk past it.
fn wary_range(thought: &Thought) -> f32 {
    match thought.agent.kind.keep_distance {
        0.0 => 0.0,
        kept => kept + thought.agent.body.radius + 3.0 * thought.step_length(),
    }
}

fn gap(thought: &Thought, other: Circle) -> f32 {
    let own = thought.agent.body;
    own.center.distance(other.center) - own.radius - other.radius
}
