//! Explains what an agent is doing, for the debug drawing.

use fearless_simd::dispatch;
use glam::{Vec2, Vec3};

use crate::crowd::bodies::attributes::{Attributes, flag};
use crate::crowd::bodies::status::ARRIVED;
use crate::crowd::geometry::lanes::Vectors;
use crate::crowd::orders::squads::Task;
use crate::crowd::{AgentId, AgentState, CrowdId, World};

/// An agent that is slower than this fraction of its kind's speed stands still.
const STILL_SPEED: f32 = 0.1;
const MAX_ROUTE_POINTS: usize = 400;

/// The reason for which an agent stands still.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Standstill {
    /// It has no target, enemy or order.
    NoGoal,
    /// It has a sight range, and has noticed nothing.
    Unaware,
    /// No path leads to its goal. It may have gone as near as it can.
    NoPath,
    /// Its speed is zero.
    Stopped,
    /// It has carried out its order.
    Arrived,
    /// Something is within its attack range.
    Attacking,
    /// It is as near as its kind wants to be.
    KeepingDistance,
    /// It waits to climb, or to take a link.
    WaitingAtWall,
    /// It has a path, and other bodies are in its way.
    Blocked,
}

impl World {
    /// Returns why an agent stands still, or `None` if it moves or is dead.
    pub fn standstill(&self, crowd: CrowdId, id: AgentId) -> Option<Standstill> {
        let (place, velocity) = (self.place_of(crowd, id)?, self.agent(crowd, id)?.velocity);
        let Attributes { timers, status, .. } = self.state.bodies.get(place).attributes;
        let (world_view, state) = (self.world_view(), self.agent_state(crowd, id));
        let agent = world_view.agent(place);
        let (kind, route, position) = (agent.kind, agent.route(), agent.on_sheet());
        if velocity.length() > kind.speed * STILL_SPEED && kind.speed > 0.0 {
            return None;
        }
        let has_goal = !agent.crowd.targets_of(agent.squad).is_empty() || self.has_enemies();
        let is_ordered = !agent.crowd.squads.is_unordered(agent.squad.key.task);
        let is_at_post = matches!(agent.squad.key.task, Task::Rest | Task::Hold);
        let has_arrived = is_at_post || (is_ordered && status & ARRIVED != 0);
        let keeps_distance = || {
            agent
                .target_within(kind.keep_distance + kind.radius)
                .is_some()
        };
        Some(match state {
            AgentState::Climbing | AgentState::Falling => return None,
            AgentState::Attacking => Standstill::Attacking,
            _ if kind.speed == 0.0 || timers & flag::FROZEN != 0 => Standstill::Stopped,
            _ if route.has_partial_path_at(position) => Standstill::NoPath,
            AgentState::Idle if has_arrived => Standstill::Arrived,
            AgentState::Idle if !has_goal => Standstill::NoGoal,
            _ if !agent.is_aware(status) => Standstill::Unaware,
            AgentState::Idle => Standstill::NoPath,
            _ if kind.keep_distance > 0.0 && keeps_distance() => Standstill::KeepingDistance,
            _ if (route.sample_at(position)).is_some_and(|sample| sample.waits_at_a_wall()) => {
                Standstill::WaitingAtWall
            }
            _ => Standstill::Blocked,
        })
    }

    /// Returns the first part of the way that an agent is going to walk. The points are global, and
    /// Z is the height. The way ends early at a link, at a ledge and where the storey ends.
    pub fn route_ahead(&self, crowd: CrowdId, id: AgentId) -> Vec<Vec3> {
        let (Some(place), AgentState::Chasing) =
            (self.place_of(crowd, id), self.agent_state(crowd, id))
        else {
            return Vec::new();
        };
        let world_view = self.world_view();
        let agent = world_view.agent(place);
        let (route, stride) = (agent.route(), agent.body.radius.max(agent.kind.radius));
        let advance = |&point: &Vec2| {
            let on_sheet =
                (self.ground.as_ref()).map_or(point, |ground| ground.on_sheet(point, agent.sheet));
            let (direction, distance) = dispatch!(self.simd.0, simd => {
                let way = route.way(Vectors::splat(simd, point), Vectors::splat(simd, on_sheet));
                (Vec2::new(way.direction.x[0], way.direction.y[0]), way.distance[0])
            });
            let takes_link = (route.sample_at(on_sheet)).is_some_and(|sample| sample.starts_link());
            (distance > stride && !takes_link).then(|| point + direction * stride)
        };
        let corner = agent.crowd.paths.next_corner(agent.entry);
        let points = match corner.filter(|_| agent.squad.takes_paths) {
            Some((corner, _)) => vec![agent.body.center, corner],
            None => (std::iter::successors(Some(agent.body.center), advance))
                .take(MAX_ROUTE_POINTS)
                .collect(),
        };
        let raise = |point| {
            let height = self.terrain(crowd).height_at(point, agent.sheet);
            self.state.frame.to_global(point).extend(height)
        };
        points.into_iter().map(raise).collect()
    }
}
