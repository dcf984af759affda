//! Makes agents close in on an enemy, keep their distance, or stop at a structure.

use super::firing_line::make_room;
use super::thought::{Note, THOUGHTS_PER_SECOND, Thought};
use crate::crowd::bodies::status::{Activity, HELD, IN_PACK, IN_REACH};
use crate::crowd::combat::targeting::{AttackTarget, Sighting};
use crate::crowd::orders::squads::Task;
use crate::crowd::{Kind, World};

/// Within this many radii plus cells of an enemy, the flow field is too coarse and too old to
/// follow, so the agent walks straight at the enemy.
const CLOSE_RADII: f32 = 2.0;
const CLOSE_CELLS: f32 = 1.5;
/// Without a grid there is no flow field, and an agent walks straight at an enemy within this many
/// radii.
const OPEN_GROUND_RADII: f32 = 1024.0;
/// An agent stops pressing against a wall once the gap is at most this many radii.
const AT_WALL: f32 = 0.1;
/// A fight goes on at this multiple of the distance at which it starts.
pub const PERSISTENCE: f32 = 1.25;

impl World {
    /// Returns an upper bound on the gap across which any agent looks for enemies. Returns `None`
    /// if there is no grid and an agent has to find them at any distance.
    pub(in crate::crowd) fn enemy_search_range(&self) -> Option<f32> {
        let cell_size = self.ground.as_ref().map(|ground| ground.plain().cell_size);
        let mut longest = 0.0_f32;
        for (_, crowd) in self.state.crowds.enabled() {
            for (_, squad) in crowd.squads.list.iter() {
                let kind = crowd.kind(squad.key.kind);
                if cell_size.is_none() && squad.key.task == Task::Free && !kind.has_senses() {
                    return None;
                }
                // Variation can make a radius almost twice as large.
                let radius = 2.0 * kind.radius;
                let close = radius * CLOSE_RADII + cell_size.unwrap_or(0.0) * CLOSE_CELLS;
                let attack_range = kind.attack.map_or(0.0, |attack| attack.range);
                let fights = squad.key.task == Task::Rest
                    || squad
                        .key
                        .task
                        .order()
                        .is_some_and(|order| crowd.squads.orders[order].fights);
                let ranges = [
                    f32::from(fights) * kind.notice_range() * PERSISTENCE,
                    close,
                    keep_away_range_of(kind, radius),
                    attack_range,
                    kind.sight_range,
                ];
                longest = ranges.into_iter().fold(longest, f32::max);
            }
        }
        Some(longest)
    }
}

/// Decides for an agent that goes after its targets and enemies.
pub fn pursue(thought: &mut Thought) -> Activity {
    let agent = thought.agent;
    let mut close = match agent.world_view.ground {
        Some(ground) => agent.body.radius * CLOSE_RADII + ground.plain().cell_size * CLOSE_CELLS,
        None => agent.body.radius * OPEN_GROUND_RADII,
    };
    if agent.relies_on_senses() {
        close = close.min(agent.kind.sight_range - agent.body.radius);
    }
    let search_range = close.max(keep_away_range(thought));
    let enemy = agent.enemy_within(search_range.max(agent.range_against_enemies()));
    flag_if_in_range(thought, enemy);
    let enemy = enemy.filter(|_| agent.kind.does_harm() || agent.has_focus_order());
    let nearest = agent.nearest(agent.target_within(search_range).into_iter().chain(enemy));
    if let Some(activity) = keep_away(thought, nearest).or_else(|| stop_in_range(thought, nearest?))
    {
        return activity;
    }
    match nearest {
        Some(Sighting {
            target: AttackTarget::Enemy(_, place),
            outline,
            ..
        }) if agent.gap_to(outline) <= close
            && agent.can_walk_straight_up_to(&agent.world_view.agent(place as usize)) =>
        {
            thought.note(Note::Approach(place));
            Activity::CloseIn
        }
        _ => follow(thought),
    }
}

/// Decides for an agent with an order. It attacks enemies within range, but does not stop for them.
pub fn march(thought: &mut Thought) -> Activity {
    let agent = thought.agent;
    if agent.is_aware(thought.status) {
        flag_if_in_range(thought, agent.enemy_within(agent.range_against_enemies()));
    }
    keep_away(thought, agent.target_within(keep_away_range(thought)))
        .unwrap_or_else(|| follow(thought))
}

/// Decides for an agent that stays where it is. It faces and attacks enemies within range.
pub fn stand_guard(thought: &mut Thought) -> Activity {
    let enemy = enemy_in_range(thought);
    enemy.map_or(Activity::Stand, |enemy| {
        thought.with_goal(Activity::Face, enemy.outline.center)
    })
}

/// Decides for an agent that a script steers.
pub fn attack_in_passing(thought: &mut Thought) -> Activity {
    enemy_in_range(thought);
    Activity::Stand
}

/// Returns an enemy or an enemy's building within attack range, and flags the agent if there is
/// one.
fn enemy_in_range(thought: &mut Thought) -> Option<Sighting> {
    let agent = thought.agent;
    let enemy = agent
        .enemy_within(agent.range_against_enemies())
        .or_else(|| agent.building_within(agent.attack_range()));
    thought.status |= u32::from(enemy.is_some() && agent.kind.attack.is_some()) * IN_REACH;
    enemy
}

/// A ranged agent that was sent to fight, and has no distance to keep, stops as soon as it can
/// attack.
fn stop_in_range(thought: &mut Thought, other: Sighting) -> Option<Activity> {
    let agent = thought.agent;
    let margin = if Activity::Face.is_in(thought.status) {
        0.0
    } else {
        agent.body.radius
    };
    let stops = agent.is_sent_to_fight()
        && agent.kind.keep_distance == 0.0
        && agent.attack_range() > 2.0 * agent.body.radius
        && agent.gap_to(other.outline) <= agent.attack_range() - margin;
    stops.then(|| thought.with_goal(Activity::Face, other.outline.center))
}

/// Follows the flow field. The agent attacks a structure as soon as that is in range, and
/// keeps walking up to it so that the agents behind get in range too.
fn follow(thought: &mut Thought) -> Activity {
    let agent = thought.agent;
    let range = agent.kind.attack.map(|attack| attack.range);
    // An agent on its way to a point attacks a building that it passes, but does not stop for it.
    let passes_buildings = agent
        .crowd
        .squads
        .leads_to_a_point(agent.squad.key.present_task())
        || !agent.kind.does_harm();
    let wall = match passes_buildings {
        true => range.and_then(|range| {
            thought.status |= u32::from(agent.building_within(range).is_some()) * IN_REACH;
            agent
                .wall_within(range)
                .or_else(|| agent.walled_target_within(range))
        }),
        false => range.and_then(|range| agent.structure_within(range)),
    };
    let Some(wall) = wall else {
        return Activity::Follow;
    };
    thought.status |= IN_REACH;
    keep_away(thought, Some(wall))
        .or_else(|| stop_in_range(thought, wall))
        .unwrap_or_else(
            || match agent.gap_to(wall.outline) <= agent.body.radius * AT_WALL {
                true => thought.with_goal(Activity::Face, wall.point.flat),
                false => Activity::Follow,
            },
        )
}

/// Returns `None` unless the agent has a distance to keep and `other` is near enough to matter.
fn keep_away(thought: &mut Thought, other: Option<Sighting>) -> Option<Activity> {
    let agent = thought.agent;
    let other = other.filter(|other| {
        agent.kind.keep_distance > 0.0 && agent.gap_to(other.outline) <= keep_away_range(thought)
    })?;
    make_room(thought, other).or_else(|| {
        let toward_agent = (agent.body.center - other.outline.center).normalize_or_zero();
        let edge = other.outline.center + toward_agent * other.outline.radius;
        Some(thought.with_goal(Activity::KeepAway, edge))
    })
}

fn flag_if_in_range(thought: &mut Thought, enemy: Option<Sighting>) {
    let agent = thought.agent;
    if agent.kind.attack.is_some()
        && enemy.is_some_and(|enemy| agent.gap_to(enemy.outline) <= agent.range_against_enemies())
    {
        thought.status |= IN_REACH;
    }
}

/// Returns the gap at which the agent starts to keep its distance. It has a margin, so that the
/// agent cannot walk too close between two thoughts.
fn keep_away_range(thought: &Thought) -> f32 {
    keep_away_range_of(thought.agent.kind, thought.agent.body.radius)
}

fn keep_away_range_of(kind: &Kind, radius: f32) -> f32 {
    match kind.keep_distance {
        0.0 => 0.0,
        kept => kept + radius + 3.0 * (kind.speed / THOUGHTS_PER_SECOND as f32),
    }
}

/// Returns whether the agent is within `reach` of the end of its leg, or is held up by the pack of
/// agents there.
pub fn is_there(thought: &Thought, reach: f32) -> bool {
    let agent = thought.agent;
    let is_packed = thought.status & (HELD | IN_PACK) == HELD | IN_PACK;
    (is_packed || (thought.distance_left > 0.0 && thought.distance_left <= reach))
        && (agent.world_view.ground.is_none()
            || agent.squad.takes_paths
            || (agent.route().has_complete_path_at(agent.on_sheet())
                && !agent.is_blocked_by_wall()))
}
