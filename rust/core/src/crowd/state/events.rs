//! What has happened and is yet to be told. It is state, so that a save loses no death.

use std::collections::VecDeque;

use glam::{IVec2, Vec2};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::records::AgentId;

/// An agent that ran out of health.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Death {
    /// Who died.
    pub id: AgentId,
    /// Where.
    pub position: Vec2,
}

/// Something that a step reports.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum CrowdEvent {
    /// These have run out of health since the step before.
    Died(Vec<Death>),
    /// These struck the target with this index in the step's input.
    Attacked(usize, Vec<AgentId>),
    /// These struck the quarry of this name, which they were ordered to chase.
    AttackedQuarry(String, Vec<AgentId>),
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
    Quarry(String, Vec<AgentId>),
    Crowd(u32, Vec<AgentId>),
    Cells(Vec<(IVec2, u32)>),
    Arrival(Vec<AgentId>),
}

impl Report {
    fn event(self) -> CrowdEvent {
        match self {
            Self::Quarry(name, ids) => CrowdEvent::AttackedQuarry(name, ids),
            Self::Crowd(rank, ids) => CrowdEvent::AttackedCrowd(rank, ids),
            Self::Cells(cells) => CrowdEvent::AttackedCells(cells),
            Self::Arrival(ids) => CrowdEvent::Arrived(ids),
        }
    }
}

/// An agent as it was when it died, in global coordinates.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Victim {
    pub id: AgentId,
    pub position: Vec2,
    pub velocity: Vec2,
    pub radius: f32,
    pub kind: u8,
    /// The way that it had left.
    pub distance: Option<f32>,
}

impl Victim {
    fn death(self) -> Death {
        Death {
            id: self.id,
            position: self.position,
        }
    }
}

#[derive(Default, Serialize, Deserialize)]
pub struct Events {
    victims: Vec<Victim>,
    /// How many of them died before the latest step, which makes them due.
    due: usize,
    /// A target and who struck it, ordered by target within a step.
    pub blows: VecDeque<(usize, AgentId)>,
    pub reports: VecDeque<Report>,
    /// Finds the victims by id.
    #[serde(skip)]
    untold: FxHashMap<AgentId, usize>,
    /// Those whose death is being handled.
    #[serde(skip)]
    told: FxHashMap<AgentId, Victim>,
}

impl Events {
    pub fn add_victim(&mut self, victim: Victim) {
        self.untold.insert(victim.id, self.victims.len());
        self.victims.push(victim);
    }

    pub fn victim(&self, id: AgentId) -> Option<Victim> {
        let untold = self.untold.get(&id).map(|&index| &self.victims[index]);
        untold.or_else(|| self.told.get(&id)).copied()
    }

    pub fn end_step(&mut self) {
        self.due = self.victims.len();
    }

    pub fn has_due(&self) -> bool {
        self.due > 0 || !self.blows.is_empty() || !self.reports.is_empty()
    }

    pub fn next_due(&mut self) -> Option<CrowdEvent> {
        if self.due > 0 {
            let told = &self.victims[..self.due];
            self.told
                .extend(told.iter().map(|victim| (victim.id, *victim)));
            return Some(CrowdEvent::Died(self.take_deaths(self.due)));
        }
        let Some(&(target, _)) = self.blows.front() else {
            return self.reports.pop_front().map(Report::event);
        };
        let blows = self
            .blows
            .iter()
            .take_while(|blow| blow.0 == target)
            .count();
        let ids = self.blows.drain(..blows).map(|(_, id)| id);
        Some(CrowdEvent::Attacked(target, ids.collect()))
    }

    pub fn forget(&mut self, deaths: &[Death]) {
        deaths
            .iter()
            .for_each(|death| _ = self.told.remove(&death.id));
    }

    /// The oldest `count` deaths, due or not.
    pub fn take_deaths(&mut self, count: usize) -> Vec<Death> {
        let count = count.min(self.victims.len());
        let deaths = self.victims.drain(..count).map(Victim::death).collect();
        self.due = self.due.saturating_sub(count);
        self.index_victims();
        deaths
    }

    pub fn index_victims(&mut self) {
        let ids = self.victims.iter().map(|victim| victim.id);
        self.untold = ids.zip(0..).collect();
    }

    pub fn are_in_range(&self) -> bool {
        let is_finite = |victim: &Victim| {
            victim.position.is_finite()
                && victim.velocity.is_finite()
                && victim.radius.is_finite()
                && victim.distance.is_none_or(f32::is_finite)
        };
        self.due <= self.victims.len() && self.victims.iter().all(is_finite)
    }
}
