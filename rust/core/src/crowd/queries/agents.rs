//! Reads single agents, and lists the agents of a crowd.

use fearless_simd::dispatch;
use glam::Vec2;

use crate::crowd::bodies::attributes::Attributes;
use crate::crowd::bodies::status::{ARRIVED, Activity, IN_REACH};
use crate::crowd::geometry::lanes::Vectors;
use crate::crowd::orders::squads::Task;
use crate::crowd::{AgentId, CrowdId, World};

/// An agent as it is, or as it was when it died.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct AgentFacts {
    /// In world units.
    pub position: Vec2,
    /// Over the latest step, pushes and throws included, in world units a second.
    pub velocity: Vec2,
    /// In world units.
    pub radius: f32,
    /// Zero for the dead.
    pub health: f32,
    /// The index that it was spawned with.
    pub kind: usize,
}

/// What an agent is doing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AgentState {
    /// It has no goal or no way there, has noticed nothing, or has arrived.
    Idle = 0,
    /// It is making for its goal, as fast as the others let it.
    Chasing = 1,
    /// It has a target, a foe or a breakable wall in reach.
    Attacking = 2,
    /// It has died, has been despawned, or never was.
    Dead = 3,
}

impl World {
    /// Whether `id` was spawned in this crowd and has neither died nor been despawned.
    #[inline]
    pub fn is_alive(&self, crowd: CrowdId, id: AgentId) -> bool {
        self.state.crowds[crowd].records.find(id).is_some()
    }

    /// A living agent, or a killed one until [`World::forget_dead`].
    #[inline]
    pub fn agent(&self, crowd: CrowdId, id: AgentId) -> Option<AgentFacts> {
        let state = &self.state.crowds[crowd];
        let Some(place) = self.place_of(crowd, id) else {
            return state.events.dead_agent(id).map(|dead_agent| AgentFacts {
                position: dead_agent.position,
                velocity: dead_agent.velocity,
                radius: dead_agent.radius,
                health: 0.0,
                kind: dead_agent.kind.into(),
            });
        };
        let body = self.state.bodies.get(place);
        let record = state.records[body.entry];
        Some(AgentFacts {
            position: self.global_position(body.position),
            velocity: state.velocity_of(&body),
            radius: body.radius,
            health: record.health,
            kind: record.kind.into(),
        })
    }

    /// How fast an agent rose with the ground over the latest step.
    pub fn climb_rate(&self, crowd: CrowdId, agent: &AgentFacts) -> f32 {
        let (seconds, terrain) = (
            self.state.crowds[crowd].clock.latest_step.max(1e-6),
            self.terrain(crowd),
        );
        let now = self.state.frame.to_local(agent.position);
        (terrain.height_at(now) - terrain.height_at(now - agent.velocity * seconds)) / seconds
    }

    /// As of the crowd's latest step.
    pub fn agent_state(&self, crowd: CrowdId, id: AgentId) -> AgentState {
        let Some(place) = self.place_of(crowd, id) else {
            return AgentState::Dead;
        };
        let (world_view, Attributes { timers, status, .. }) =
            (self.world_view(), self.state.bodies.get(place).attributes);
        let agent = world_view.agent(place);
        let has_mark = |range| {
            status & IN_REACH != 0
                || (agent.is_aware(status) && agent.target_within(range).is_some())
        };
        let has_arrived =
            status & ARRIVED != 0 && agent.crowd.squads.leads_to_a_point(agent.squad.key.task);
        if agent
            .ready_attack(timers)
            .is_some_and(|attack| has_mark(attack.range))
        {
            AgentState::Attacking
        } else if !has_arrived && self.way_left(place).is_some() {
            AgentState::Chasing
        } else {
            AgentState::Idle
        }
    }

    /// The length of an agent's way to the centre of its target, or over all the waypoints that it
    /// has left, with straight lines between those. `None` when it has no goal or no way.
    pub fn agent_distance(&self, crowd: CrowdId, id: AgentId) -> Option<f32> {
        match self.place_of(crowd, id) {
            Some(place) => self.distance_to_goal(place),
            None => self.state.crowds[crowd].events.dead_agent(id)?.distance,
        }
    }

    /// A crowd's living agents, in an order that changes with each step.
    pub fn ids(&self, crowd: CrowdId) -> impl Iterator<Item = AgentId> {
        (self.state.bodies.places_of(crowd.0)).map(move |place| self.id_at(crowd, place))
    }

    /// Where they are, in the order of [`World::ids`].
    pub fn positions(&self, crowd: CrowdId) -> impl Iterator<Item = Vec2> {
        let bodies = &self.state.bodies;
        (bodies.places_of(crowd.0)).map(|place| self.global_position(bodies.position(place)))
    }

    /// A way that only leads up to a wall is no way to the goal.
    pub(in crate::crowd) fn distance_to_goal(&self, place: usize) -> Option<f32> {
        let (world_view, status) = (self.world_view(), self.state.bodies.status(place));
        let agent = world_view.agent(place);
        let is_sealed_off =
            !Activity::CloseIn.is_in(status) && agent.route().is_walled_at(agent.body.center);
        self.way_left(place).filter(|_| !is_sealed_off)
    }

    fn way_left(&self, place: usize) -> Option<f32> {
        let (world_view, status) = (self.world_view(), self.state.bodies.status(place));
        let agent = world_view.agent(place);
        let (route, position, task) = (agent.route(), agent.body.center, agent.squad.key.task);
        if Activity::CloseIn.is_in(status) {
            return Some(agent.crowd.local_goal(agent.entry).distance(position));
        }
        let distance =
            dispatch!(self.simd.0, simd => route.way(Vectors::splat(simd, position)).distance[0]);
        let is_on_duty = task != Task::Free || agent.is_aware(status);
        (distance > 0.0 && is_on_duty).then(|| {
            route.length_at(position).unwrap_or(distance) + agent.crowd.squads.length_after(task)
        })
    }
}
