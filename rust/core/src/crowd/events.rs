//! What has happened and is yet to be told. It is state, so that a save loses no death.

use std::collections::VecDeque;

use glam::{IVec2, Vec2};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::{AgentId, CrowdId, World};

/// An agent that ran out of health.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Death {
    /// The agent that died.
    pub id: AgentId,
    /// The position at which it died.
    pub position: Vec2,
}

/// Something that happened to the agents of one crowd.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum CrowdEvent {
    /// These agents have run out of health since the step before.
    Died(Vec<Death>),
    /// These agents attacked the target that has this index in the step's input.
    Attacked(usize, Vec<AgentId>),
    /// These agents attacked the body with this number, which they were ordered to chase.
    AttackedChased(u32, Vec<AgentId>),
    /// These agents attacked agents of this crowd.
    AttackedCrowd(CrowdId, Vec<AgentId>),
    /// These breakable cells were attacked, each so many times.
    AttackedCells(Vec<(IVec2, u32)>),
    /// These agents have come to the end of their order.
    Arrived(Vec<AgentId>),
}

impl World {
    /// Returns whether [`World::next_event`] has anything to return.
    pub fn has_events(&self) -> bool {
        self.state
            .crowds
            .iter()
            .any(|(_, crowd)| crowd.events.has_due())
    }

    /// Takes the next event, crowd by crowd. Events that have not been taken are part of a save.
    pub fn next_event(&mut self) -> Option<(CrowdId, CrowdEvent)> {
        (self.state.crowds.iter_mut()).find_map(|(id, crowd)| Some((id, crowd.events.next_due()?)))
    }

    /// Ends the time in which [`World::agent`] still answers for the agents of a
    /// [`CrowdEvent::Died`].
    pub fn forget_dead(&mut self, crowd: CrowdId, deaths: &[Death]) {
        let reported = &mut self.state.crowds[crowd].events.told;
        deaths
            .iter()
            .for_each(|death| _ = reported.remove(&death.id));
    }
}

/// An agent as it was when it died, in global coordinates.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct DeadAgent {
    pub id: AgentId,
    pub position: Vec2,
    pub velocity: Vec2,
    pub radius: f32,
    pub kind: u8,
    /// The way that it had left.
    pub distance: Option<f32>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Events {
    pub dead_agents: Vec<DeadAgent>,
    /// How many of them died before the latest step, which makes them due.
    due: usize,
    /// A target and who struck it, ordered by target within a step.
    pub attacks: VecDeque<(usize, AgentId)>,
    pub reports: VecDeque<CrowdEvent>,
    /// Finds the victims by id.
    #[serde(skip)]
    untold: FxHashMap<AgentId, usize>,
    /// Those whose death is being handled.
    #[serde(skip)]
    told: FxHashMap<AgentId, DeadAgent>,
}

impl Events {
    pub fn add_dead_agent(&mut self, dead_agent: DeadAgent) {
        self.untold.insert(dead_agent.id, self.dead_agents.len());
        self.dead_agents.push(dead_agent);
    }

    pub fn dead_agent(&self, id: AgentId) -> Option<DeadAgent> {
        let untold = self.untold.get(&id).map(|&index| &self.dead_agents[index]);
        untold.or_else(|| self.told.get(&id)).copied()
    }

    pub fn end_step(&mut self) {
        self.due = self.dead_agents.len();
    }

    pub fn has_due(&self) -> bool {
        self.due > 0 || !self.attacks.is_empty() || !self.reports.is_empty()
    }

    pub fn next_due(&mut self) -> Option<CrowdEvent> {
        if self.due > 0 {
            let due: Vec<_> = self
                .dead_agents
                .drain(..std::mem::take(&mut self.due))
                .collect();
            self.index_dead_agents();
            self.told.extend(due.iter().map(|agent| (agent.id, *agent)));
            let deaths = due
                .iter()
                .map(|&DeadAgent { id, position, .. }| Death { id, position });
            return Some(CrowdEvent::Died(deaths.collect()));
        }
        let Some(&(target, _)) = self.attacks.front() else {
            return self.reports.pop_front();
        };
        let attacks = self
            .attacks
            .iter()
            .take_while(|attack| attack.0 == target)
            .count();
        let ids = self.attacks.drain(..attacks).map(|(_, id)| id);
        Some(CrowdEvent::Attacked(target, ids.collect()))
    }

    pub fn forget_attacks_on(&mut self, removed: CrowdId) {
        (self.reports).retain(
            |event| !matches!(event, CrowdEvent::AttackedCrowd(crowd, _) if *crowd == removed),
        );
    }

    pub fn index_dead_agents(&mut self) {
        let ids = self.dead_agents.iter().map(|dead_agent| dead_agent.id);
        self.untold = ids.zip(0..).collect();
    }

    pub fn are_in_range(&self) -> bool {
        let is_finite = |dead_agent: &DeadAgent| {
            dead_agent.position.is_finite()
                && dead_agent.velocity.is_finite()
                && dead_agent.radius.is_finite()
                && dead_agent.distance.is_none_or(f32::is_finite)
        };
        !self
            .reports
            .iter()
            .any(|event| matches!(event, CrowdEvent::Died(_)))
            && self.due <= self.dead_agents.len()
            && self.dead_agents.iter().all(is_finite)
    }
}
