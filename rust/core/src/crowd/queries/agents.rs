//! Reading and changing single agents. An id that is not alive is passed over.

use fearless_simd::dispatch;
use glam::{Vec2, Vec3};

use crate::crowd::World;
use crate::crowd::bodies::attributes::{Attributes, pack_tint};
use crate::crowd::bodies::records::AgentId;
use crate::crowd::bodies::status::{ARRIVED, Activity, IN_REACH};
use crate::crowd::effects::{ScaledSpeed, Tint};
use crate::crowd::error::{CrowdError, check_number, check_point, check_tint};
use crate::crowd::geometry::lanes::Vectors;
use crate::crowd::members::{CrowdData, CrowdId};
use crate::crowd::orders::squads::Task;

const HIGHEST_SPEED_SCALE: f32 = 1000.0;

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

    /// Puts an agent at `position` as a spawn would, and ends any throw. All else about it stays.
    pub fn set_position(
        &mut self,
        crowd: CrowdId,
        id: AgentId,
        position: Vec2,
    ) -> Result<(), CrowdError> {
        check_point("position", position)?;
        if let Some(place) = self.place_of(crowd, id) {
            let footprint = self.state.crowds[crowd].footprint(self.key_at(place));
            let ground = self.free_ground(self.state.frame.to_local(position), footprint)?;
            (self.state.crowds[crowd]
                .hold_positions
                .entry(self.state.bodies.entry(place)))
            .and_modify(|post| *post = ground);
            (self.state.crowds[crowd].knockbacks).remove(&self.state.bodies.entry(place));
            // Or it would be drawn sliding in from where its last step began.
            (self.state.bodies).edit(place, |body| (body.moved_x, body.moved_y) = (0.0, 0.0));
            self.relocate(place, ground);
            self.tidy();
        }
        Ok(())
    }

    /// Has agents walk at `scale` times the speed that they spawned with. At zero they do not turn
    /// or strike either. After `seconds` they return to the last scale that was given for ever.
    pub fn set_speed_scale(
        &mut self,
        crowd: CrowdId,
        ids: &[AgentId],
        scale: f32,
        seconds: f32,
    ) -> Result<(), CrowdError> {
        check_number("scale", scale, 0.0..=HIGHEST_SPEED_SCALE)?;
        self.broadphase.top_speed = None;
        self.start_effect(crowd, ids, seconds, |state, entry, body, until| {
            (state.speeds).start(entry, body, until, |speed| ScaledSpeed { scale, ..speed });
        })
    }

    /// Gives agents another tint. After `seconds` they return to the last one that was given for
    /// ever, or else to their own.
    pub fn set_tint(
        &mut self,
        crowd: CrowdId,
        ids: &[AgentId],
        tint: Vec3,
        seconds: f32,
    ) -> Result<(), CrowdError> {
        check_tint(tint)?;
        self.start_effect(crowd, ids, seconds, |state, entry, body, until| {
            (state.tints).start(entry, body, until, |_| Tint(pack_tint(tint)));
        })
    }

    fn start_effect(
        &mut self,
        crowd: CrowdId,
        ids: &[AgentId],
        seconds: f32,
        start: impl Fn(&mut CrowdData, u32, &mut Attributes, f64),
    ) -> Result<(), CrowdError> {
        check_number("seconds", seconds, 0.0..=f32::INFINITY)?;
        let state = &mut self.state.crowds[crowd];
        let until = state.clock.seconds + f64::from(seconds);
        for &id in ids {
            if let Some(entry) = state.records.find(id) {
                let place = self.broadphase.place_of(crowd, entry);
                (self.state.bodies).edit(place, |body| start(state, entry, body, until));
            }
        }
        self.end_effects(crowd);
        Ok(())
    }

    pub(in crate::crowd) fn end_effects(&mut self, id: CrowdId) {
        let (crowd, bodies) = (&mut self.state.crowds[id], &mut self.state.bodies);
        let (now, place) = (crowd.clock.seconds, |entry| {
            self.broadphase.place_of(id, entry)
        });
        let has_changed_speeds = crowd.speeds.expire(now, bodies, place);
        crowd.tints.expire(now, bodies, place);
        self.broadphase.top_speed.take_if(|_| has_changed_speeds);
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
