//! Decides when a guard or an agent on an attack-move leaves its task to fight, and when it goes
//! back.
//!
//! While it fights, an agent follows a flow field to the enemies, as one without an order does.

use super::pursuit::{self, PERSISTENCE};
use super::thought::{Note, Thought};
use crate::crowd::bodies::status::Activity;
use crate::crowd::combat::targeting::{AgentView, AttackTarget, Sighting};
use crate::crowd::orders::squads::{Mode, Task};

/// An enemy comes at an agent if the cosine between its motion and the way to the agent is above
/// this.
const COMING: f32 = 0.85;

/// Returns what the agent does if it fights or has just stopped.
#[inline]
pub fn fight(thought: &mut Thought) -> Option<Activity> {
    let agent = thought.agent;
    let (task, was_fighting) = (agent.squad.key.task, agent.squad.key.mode == Mode::Fighting);
    let fights = agent.has_enemies()
        && match task {
            Task::Free | Task::Hold => false,
            _ if !agent.kind.does_harm() => false,
            Task::Rest => guard_fights(&agent, was_fighting),
            Task::Order { order, .. } => {
                agent.crowd.squads.orders[order].fights && attacker_fights(&agent, was_fighting)
            }
        };
    if fights != was_fighting {
        thought.note(if fights {
            Note::StartFight
        } else {
            Note::EndFight
        });
    }
    match fights {
        true => Some(within_guard_range(thought)),
        false => was_fighting.then_some(Activity::Stand),
    }
}

/// A guard does not back away past its guard range.
fn within_guard_range(thought: &mut Thought) -> Activity {
    let agent = thought.agent;
    let is_too_far = agent
        .post()
        .is_some_and(|post| post.point.distance(agent.body.center) >= agent.kind.guard_range);
    match pursuit::pursue(thought) {
        Activity::KeepAway if is_too_far => Activity::Face,
        activity => activity,
    }
}

/// A guard sets off for an enemy that it can attack from within its guard range, unless it can from
/// where it stands or the enemy is coming at it. It follows one that retreats up to the edge of
/// that range.
fn guard_fights(agent: &AgentView, was_fighting: bool) -> bool {
    let (kind, post) = (agent.kind, agent.post());
    if kind.guard_range == 0.0
        || post.is_some_and(|post| post.is_new)
        || agent.crowd.queues.has_any(agent.entry)
    {
        return false;
    }
    let reach = kind.guard_range + agent.range_against_enemies();
    let origin = post.map_or(agent.body.center, |post| post.point);
    nearest_to_fight(agent, reach.min(kind.notice_range())).is_some_and(|enemy| {
        let gap = origin.distance(enemy.outline.center) - enemy.outline.radius - agent.body.radius;
        match was_fighting {
            true => gap <= reach || origin.distance(agent.body.center) < kind.guard_range,
            false => {
                gap <= reach
                    && agent.gap_to(enemy.outline) > agent.range_against_enemies()
                    && !is_coming(agent, enemy)
            }
        }
    })
}

fn is_coming(agent: &AgentView, enemy: Sighting) -> bool {
    let AttackTarget::Enemy(_, place) = enemy.target else {
        return false;
    };
    let body = agent.world_view.bodies.get(place as usize);
    let toward = (agent.body.center - body.position).normalize_or_zero();
    body.attributes.pace() > 0.0 && body.moved().normalize_or_zero().dot(toward) > COMING
}

/// An agent that has lost sight of its enemy goes on while the path to an enemy is short.
fn attacker_fights(agent: &AgentView, was_fighting: bool) -> bool {
    let range = agent.kind.notice_range() * if was_fighting { PERSISTENCE } else { 1.0 };
    let has_short_path = || {
        let (route, position) = (agent.route(), agent.on_sheet());
        route.has_complete_path_at(position)
            && route
                .cell_path_at(position)
                .is_some_and(|(_, length)| length <= range)
    };
    nearest_to_fight(agent, range).is_some() || (was_fighting && has_short_path())
}

/// Returns the nearest enemy or building within `range`, unless the agent can only see it.
fn nearest_to_fight(agent: &AgentView, range: f32) -> Option<Sighting> {
    let can_reach = |seen: &Sighting| {
        let reach = seen.outline.radius + agent.body.radius + agent.range_against_enemies();
        agent.gap_to(seen.outline) <= agent.range_against_enemies()
            || agent
                .can_walk_straight_to(seen.outline.center.move_towards(agent.body.center, reach))
    };
    // An agent that lobs finds hidden enemies only within its attack range.
    let enemy = agent.enemy_within(range).filter(can_reach).or_else(|| {
        agent
            .kind
            .projectile
            .and_then(|_| agent.enemy_within(agent.range_against_enemies()))
    });
    enemy.or_else(|| agent.building_within(range).filter(can_reach))
}
