//! Reads single agents, and lists the agents of a crowd.

use fearless_simd::dispatch;
use glam::Vec2;

use crate::crowd::air::Lift;
use crate::crowd::air::lift::Motion;
use crate::crowd::ballistics::altitude::Altitude;
use crate::crowd::bodies::attributes::Attributes;
use crate::crowd::bodies::status::{ARRIVED, Activity, IN_REACH};
use crate::crowd::geometry::lanes::Vectors;
use crate::crowd::orders::squads::{Mode, Task};
use crate::crowd::{AgentId, CrowdId, World};

/// The current values of an agent, or its last values if it has died.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct AgentFacts {
    /// The global position, in world units.
    pub position: Vec2,
    /// The sheet of the grid that it stands on. See [`World::ground_height`].
    pub sheet: u32,
    /// Its global height and its vertical motion, if it is off the ground.
    pub altitude: Option<Altitude>,
    /// The velocity over the latest step in world units a second, including pushes and knockback.
    pub velocity: Vec2,
    /// The direction that it faces, in full turns from +x toward +y.
    pub heading: f32,
    /// The radius, in world units.
    pub radius: f32,
    /// The health is zero for a dead agent.
    pub health: f32,
    /// The index of the kind that the agent was spawned with.
    pub kind: usize,
}

/// What an agent is doing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AgentState {
    /// The agent has no goal or no path to it, has noticed nothing, or has arrived.
    Idle = 0,
    /// The agent is moving toward its goal, as fast as the others let it.
    Chasing = 1,
    /// The agent has a target, an enemy or a breakable wall within attack range.
    Attacking = 2,
    /// The agent has died, has been despawned, or never existed.
    Dead = 3,
    /// The agent is on a wall or a ladder, or on other agents in a pile.
    Climbing = 4,
    /// The agent has been thrown, or has jumped or fallen from a ledge.
    Falling = 5,
}

impl World {
    /// Returns whether `id` was spawned in this crowd and has neither died nor been despawned.
    #[inline]
    pub fn is_alive(&self, crowd: CrowdId, id: AgentId) -> bool {
        self.state.crowds[crowd].records.find(id).is_some()
    }

    /// Returns a living agent. A killed agent can still be read until [`World::forget_dead`].
    #[inline]
    pub fn agent(&self, crowd: CrowdId, id: AgentId) -> Option<AgentFacts> {
        let state = &self.state.crowds[crowd];
        let Some(place) = self.place_of(crowd, id) else {
            return state.events.dead_agent(id).map(|dead_agent| AgentFacts {
                position: dead_agent.position,
                sheet: dead_agent.sheet,
                altitude: dead_agent.altitude,
                velocity: dead_agent.velocity,
                heading: dead_agent.heading,
                radius: dead_agent.radius,
                health: 0.0,
                kind: dead_agent.kind.into(),
            });
        };
        let body = self.state.bodies.get(place);
        let record = state.records[body.entry];
        Some(AgentFacts {
            position: self.global_position(body.position),
            sheet: body.sheet,
            altitude: self.altitude_at(place),
            velocity: state.velocity_of(&body),
            heading: body.attributes.heading,
            radius: body.radius,
            health: record.health,
            kind: record.kind.into(),
        })
    }

    /// Returns how fast an agent rose over the latest step, in units a second.
    pub fn climb_rate(&self, crowd: CrowdId, agent: &AgentFacts) -> f32 {
        let seconds = self.state.crowds[crowd].clock.latest_step.max(1e-6);
        if let Some(altitude) = agent.altitude {
            return altitude.rose / seconds;
        }
        let terrain = self.terrain(crowd);
        let now = self.state.frame.to_local(agent.position);
        let [now, before] =
            [now, now - agent.velocity * seconds].map(|at| terrain.height_at(at, agent.sheet));
        (now - before) / seconds
    }

    /// Returns what an agent was doing at the end of the crowd's latest step.
    pub fn agent_state(&self, crowd: CrowdId, id: AgentId) -> AgentState {
        let Some(place) = self.place_of(crowd, id) else {
            return AgentState::Dead;
        };
        let Attributes { timers, status, .. } = self.state.bodies.get(place).attributes;
        let world_view = self.world_view();
        let agent = world_view.agent(place);
        let is_attacking = agent.ready_attack(timers).is_some_and(|attack| {
            status & IN_REACH != 0
                || (agent.is_aware(status) && agent.target_within(attack.range).is_some())
        });
        let has_arrived = status & ARRIVED != 0
            && agent
                .crowd
                .squads
                .leads_to_a_point(agent.squad.key.present_task());
        if is_attacking {
            AgentState::Attacking
        } else if self.lift_at(place).is_some_and(Lift::is_falling) {
            AgentState::Falling
        } else if self.lift_at(place).is_some_and(Lift::is_climbing) {
            AgentState::Climbing
        } else if agent.squad.key.mode == Mode::Steered
            || (!has_arrived && self.distance_left(place).is_some())
        {
            AgentState::Chasing
        } else {
            AgentState::Idle
        }
    }

    /// Returns the length of an agent's path to the centre of its target, or through all the
    /// waypoints that it has left. Later legs count as straight lines. Returns `None` if the agent
    /// has no goal or no path.
    pub fn agent_distance(&self, crowd: CrowdId, id: AgentId) -> Option<f32> {
        match self.place_of(crowd, id) {
            Some(place) => self.distance_to_goal(place),
            None => self.state.crowds[crowd].events.dead_agent(id)?.distance,
        }
    }

    /// Returns a crowd's living agents, in an order that changes with each step.
    pub fn ids(&self, crowd: CrowdId) -> impl Iterator<Item = AgentId> {
        (self.state.bodies.places_of(crowd.0)).map(move |place| self.id_at(crowd, place))
    }

    /// Returns the positions of a crowd's agents, in the order of [`World::ids`].
    pub fn positions(&self, crowd: CrowdId) -> impl Iterator<Item = Vec2> {
        let bodies = &self.state.bodies;
        (bodies.places_of(crowd.0)).map(|place| self.global_position(bodies.position(place)))
    }

    /// Returns the global heights of the feet of a crowd's agents, in the order of [`World::ids`].
    pub fn heights(&self, crowd: CrowdId) -> impl Iterator<Item = f32> {
        let (bodies, terrain) = (&self.state.bodies, self.terrain(crowd));
        bodies
            .places_of(crowd.0)
            .map(move |place| match self.altitude_at(place) {
                Some(altitude) => altitude.height,
                None => terrain.height_at(bodies.position(place), bodies.sheet(place)),
            })
    }

    /// Returns the global height of an agent's feet.
    #[inline]
    pub fn height_of(&self, crowd: CrowdId, agent: &AgentFacts) -> f32 {
        let on_ground = || self.ground_height(crowd, agent.position, agent.sheet);
        agent
            .altitude
            .map_or_else(on_ground, |altitude| altitude.height)
    }

    /// Returns `None` if the path only leads up to a wall that seals the goal off.
    pub(in crate::crowd) fn distance_to_goal(&self, place: usize) -> Option<f32> {
        let (world_view, status) = (self.world_view(), self.state.bodies.status(place));
        let agent = world_view.agent(place);
        let is_sealed_off =
            !Activity::CloseIn.is_in(status) && agent.route().has_partial_path_at(agent.on_sheet());
        self.distance_left(place).filter(|_| !is_sealed_off)
    }

    pub(in crate::crowd) fn distance_left(&self, place: usize) -> Option<f32> {
        let (world_view, status) = (self.world_view(), self.state.bodies.status(place));
        let agent = world_view.agent(place);
        let (route, position, task) = (
            agent.route(),
            agent.body.center,
            agent.squad.key.present_task(),
        );
        if let Some(Motion::Crossing(crossing)) = self.lift_at(place).map(|lift| lift.motion) {
            let end = self
                .ground
                .as_ref()
                .map(|ground| ground.on_sheet(crossing.end, crossing.end_sheet));
            let (_, length) = route.cell_path_at(end?)?;
            return Some(
                position.distance(crossing.end) + length + agent.crowd.squads.length_after(task),
            );
        }
        if Activity::CloseIn.is_in(status) || Activity::March.is_in(status) {
            return Some(agent.crowd.local_goal(agent.entry).distance(position));
        }
        if let Some((corner, after)) = agent
            .crowd
            .paths
            .next_corner(agent.entry)
            .filter(|_| agent.squad.takes_paths)
        {
            return Some(corner.distance(position) + after + agent.crowd.squads.length_after(task));
        }
        let on_sheet = agent.on_sheet();
        let distance = dispatch!(self.simd.0, simd => {
            route.way(Vectors::splat(simd, position), Vectors::splat(simd, on_sheet)).distance[0]
        });
        let is_pursuing = agent.squad.key.task != Task::Free || agent.is_aware(status);
        (distance > 0.0 && is_pursuing).then(|| {
            route.length_at(on_sheet).unwrap_or(distance) + agent.crowd.squads.length_after(task)
        })
    }
}
