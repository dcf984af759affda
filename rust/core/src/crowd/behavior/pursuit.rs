//! Closing in on an enemy, keeping one's distance, and stopping at a wall that can be broken.

use super::firing_line::make_room;
use super::thought::{Note, Thought};
use crate::crowd::bodies::status::{Activity, IN_REACH};
use crate::crowd::combat::targeting::{AttackTarget, Sighting};

/// Within this many radii and cells of a foe, the field is too coarse and too old to lead to it.
const CLOSE_RADII: f32 = 2.0;
const CLOSE_CELLS: f32 = 1.5;
/// Where there is no field, it makes straight for a foe within this many radii.
const OPEN_GROUND_RADII: f32 = 1024.0;
/// With a gap of at most this many radii, it stands at a wall and stops pressing on.
const AT_WALL: f32 = 0.1;

/// For one that has no order.
pub fn pursue(thought: &mut Thought) -> Activity {
    let agent = thought.agent;
    let mut close = match agent.world_view.ground {
        Some(ground) => agent.body.radius * CLOSE_RADII + ground.plain().cell_size * CLOSE_CELLS,
        None => agent.body.radius * OPEN_GROUND_RADII,
    };
    if agent.relies_on_senses() {
        close = close.min(agent.kind.sight_range - agent.body.radius);
    }
    let heeded = close.max(wary_range(thought));
    let enemy = agent.enemy_within(heeded.max(agent.range_against_enemies()));
    note_reach(thought, enemy);
    let nearest = agent.nearest(agent.target_within(heeded).into_iter().chain(enemy));
    if let Some(activity) = keep_away(thought, nearest) {
        return activity;
    }
    match nearest {
        Some(Sighting {
            mark: AttackTarget::Enemy(_, place),
            outline,
            ..
        }) if agent.gap_to(outline) <= close && agent.can_walk_straight_to(outline.center) => {
            thought.note(Note::Approach(place));
            Activity::CloseIn
        }
        _ => follow(thought),
    }
}

/// For one that is sent somewhere. It strikes the foes that it passes, and stops for none.
pub fn march(thought: &mut Thought) -> Activity {
    let agent = thought.agent;
    if agent.is_aware(thought.status) {
        note_reach(thought, agent.enemy_within(agent.range_against_enemies()));
    }
    keep_away(thought, agent.target_within(wary_range(thought))).unwrap_or_else(|| follow(thought))
}

/// For one that stays where it is.
pub fn stand_guard(thought: &mut Thought) -> Activity {
    let enemy = thought
        .agent
        .enemy_within(thought.agent.range_against_enemies());
    note_reach(thought, enemy);
    enemy.map_or(Activity::Stand, |enemy| {
        thought.local_goal(Activity::Face, enemy.outline.center)
    })
}

/// It attacks a wall as soon as that is in range, and walks on so that those behind can too.
fn follow(thought: &mut Thought) -> Activity {
    let agent = thought.agent;
    let wall = (agent.kind.attack).and_then(|attack| agent.wall_within(attack.range));
    let Some(wall) = wall else {
        return Activity::Follow;
    };
    thought.status |= IN_REACH;
    keep_away(thought, Some(wall)).unwrap_or_else(|| {
        match agent.gap_to(wall.outline) <= agent.body.radius * AT_WALL {
            true => thought.local_goal(Activity::Face, wall.point.flat),
            false => Activity::Follow,
        }
    })
}

fn keep_away(thought: &mut Thought, other: Option<Sighting>) -> Option<Activity> {
    let agent = thought.agent;
    let other = other.filter(|other| {
        agent.kind.keep_distance > 0.0 && agent.gap_to(other.outline) <= wary_range(thought)
    })?;
    make_room(thought, other).or_else(|| {
        let toward_agent = (agent.body.center - other.outline.center).normalize_or_zero();
        let edge = other.outline.center + toward_agent * other.outline.radius;
        Some(thought.local_goal(Activity::KeepAway, edge))
    })
}

fn note_reach(thought: &mut Thought, enemy: Option<Sighting>) {
    let agent = thought.agent;
    if agent.kind.attack.is_some()
        && enemy.is_some_and(|enemy| agent.gap_to(enemy.outline) <= agent.range_against_enemies())
    {
        thought.status |= IN_REACH;
    }
}

/// It starts to heed its distance before it could walk past it.
fn wary_range(thought: &Thought) -> f32 {
    match thought.agent.kind.keep_distance {
        0.0 => 0.0,
        kept => kept + thought.agent.body.radius + 3.0 * thought.step_length(),
    }
}
