//! What has happened and is yet to be told. It is state, so that a save loses no death.

use std::collections::VecDeque;

use glam::{IVec2, Vec2};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::bodies::records::AgentId;

/// An agent that ran out of health.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Death {
    /// Who died.
    pub id: AgentId,
    /// Where.
    pub position: Vec2,
}

/// Something that a step reports.
#[derive(Clone, Debug, PartialEq)]
pub enum CrowdEvent {
    /// These have run out of health since the step before.
    Died(Vec<Death>),
    /// These struck the target with this index in the step's input.
    Attacked(usize, Vec<AgentId>),
    /// These struck the quarry of this name, which they were ordered to chase.
    AttackedChased(String, Vec<AgentId>),
    /// These struck agents of the crowd that has this [rank](crate::crowd::World::rank).
    AttackedCrowd(u32, Vec<AgentId>),
    /// These breakable cells were struck, each so many times.
    AttackedCells(Vec<(IVec2, u32)>),
    /// These have come to where they were ordered.
    Arrived(Vec<AgentId>),
}

/// The events that are saved just as they are told.
#[derive(Serialize, Deserialize)]
pub enum Report {
    Chased(String, Vec<AgentId>),
    Crowd(u32, Vec<AgentId>),
    Cells(Vec<(IVec2, u32)>),
    Arrival(Vec<AgentId>),
}

impl Report {
    fn event(self) -> CrowdEvent {
        match self {
            Self::Chased(name, ids) => CrowdEvent::AttackedChased(name, ids),
            Self::Crowd(rank, ids) => CrowdEvent::AttackedCrowd(rank, ids),
            Self::Cells(cells) => CrowdEvent::AttackedCells(cells),
            Self::Arrival(ids) => CrowdEvent::Arrived(ids),
        }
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

impl DeadAgent {
    fn death(self) -> Death {
        Death {
            id: self.id,
            position: self.position,
        }
    }
}

#[derive(Default, Serialize, Deserialize)]
pub struct Events {
    dead_agents: Vec<DeadAgent>,
    /// How many of them died before the latest step, which makes them due.
    due: usize,
    /// A target and who struck it, ordered by target within a step.
    pub attacks: VecDeque<(usize, AgentId)>,
    pub reports: VecDeque<Report>,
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
            let told = &self.dead_agents[..self.due];
            self.told
                .extend(told.iter().map(|dead_agent| (dead_agent.id, *dead_agent)));
            return Some(CrowdEvent::Died(self.take_deaths(self.due)));
        }
        let Some(&(target, _)) = self.attacks.front() else {
            return self.reports.pop_front().map(Report::event);
        };
        let attacks = self
            .attacks
            .iter()
            .take_while(|attack| attack.0 == target)
            .count();
        let ids = self.attacks.drain(..attacks).map(|(_, id)| id);
        Some(CrowdEvent::Attacked(target, ids.collect()))
    }

    pub fn forget(&mut self, deaths: &[Death]) {
        deaths
            .iter()
            .for_each(|death| _ = self.told.remove(&death.id));
    }

    /// The oldest `count` deaths, due or not.
    pub fn take_deaths(&mut self, count: usize) -> Vec<Death> {
        let count = count.min(self.dead_agents.len());
        let deaths = self
            .dead_agents
            .drain(..count)
            .map(DeadAgent::death)
            .collect();
        self.due = self.due.saturating_sub(count);
        self.index_dead_agents();
        deaths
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
        self.due <= self.dead_agents.len() && self.dead_agents.iter().all(is_finite)
    }
}
