//! Queues events until the game takes them. The queue is saved, so that a load loses no event.

use super::wounds::{Wound, WoundLog};
use std::collections::VecDeque;

use glam::{IVec2, Vec2, Vec3};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::ballistics::altitude::Altitude;
use super::{AgentId, CrowdId, World};

/// An agent that ran out of health.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Death {
    /// The agent that died.
    pub id: AgentId,
    /// The position at which it died.
    pub position: Vec2,
    /// The sheet of the grid that it stood on. See [`World::ground_height`].
    pub sheet: u32,
    /// Its global height, if it was off the ground.
    pub height: Option<f32>,
}

/// The attacks of one step on one breakable cell.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct CellAttacks {
    /// The cell, in the grid's coordinates.
    pub cell: IVec2,
    /// The number of attacks.
    pub hits: u32,
    /// The damage of all of them together.
    pub damage: f32,
}

/// Something that happened to the agents of one crowd.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum CrowdEvent {
    /// These agents have run out of health since the previous step.
    Died(Vec<Death>),
    /// These agents attacked the target that has this index in the step's input.
    Attacked(usize, Vec<AgentId>),
    /// These agents attacked the body with this number, which they were ordered to chase.
    AttackedChased(u32, Vec<AgentId>),
    /// These agents attacked agents of this crowd.
    AttackedCrowd(CrowdId, Vec<AgentId>),
    /// These breakable cells were attacked.
    AttackedCells(Vec<CellAttacks>),
    /// These agents have come to the end of their order.
    Arrived(Vec<AgentId>),
    /// These agents have come down from a throw or a drop, each at this downward speed.
    Landed(Vec<(AgentId, f32)>),
    /// This crowd or weapon, or with `None` a script, has dealt these wounds. The wounds of a step
    /// are reported before its deaths, and the last one of a dead agent killed it.
    Damaged(Option<CrowdId>, Vec<Wound>),
    /// These projectiles hit the target that has this index in the step's input.
    TargetHit(usize, Vec<i64>),
    /// These projectiles have ended, each at a global position that has its height as z.
    ProjectilesEnded(Vec<(i64, Vec3)>),
    /// These agents of this crowd have begun to touch the area.
    Entered(CrowdId, Vec<AgentId>),
    /// These agents of this crowd no longer touch the area, or have died.
    Exited(CrowdId, Vec<AgentId>),
}

impl World {
    /// Returns whether [`World::next_event`] has anything to return.
    pub fn has_events(&self) -> bool {
        (self.state.crowds.iter()).any(|(_, crowd)| crowd.events.has_due())
    }

    /// Takes the next event, crowd by crowd. Events that have not been taken are part of a save.
    pub fn next_event(&mut self) -> Option<(CrowdId, CrowdEvent)> {
        if !self.admit_taking_event() {
            return None;
        }
        // A world may have hundreds of areas, so the search goes on where it last stopped.
        let (crowds, first) = (&mut self.state.crowds, self.scratch.first_with_events);
        let slots = (first..crowds.slots()).chain(0..first);
        let id = (slots.map(|slot| CrowdId(slot as u32)))
            .find(|&id| crowds.get(id).is_some_and(|crowd| crowd.events.has_due()))?;
        self.scratch.first_with_events = id.index();
        Some((id, crowds[id].events.next_due()?))
    }

    /// Forgets the agents of a [`CrowdEvent::Died`]. Until then, [`World::agent`] still finds them.
    pub fn forget_dead(&mut self, crowd: CrowdId, deaths: &[Death]) {
        let reported = &mut self.state.crowds[crowd].events.told;
        for death in deaths {
            reported.remove(&death.id);
        }
    }
}

/// An agent as it was when it died, in global coordinates.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct DeadAgent {
    pub id: AgentId,
    pub position: Vec2,
    #[serde(default)]
    pub sheet: u32,
    #[serde(default)]
    pub altitude: Option<Altitude>,
    pub velocity: Vec2,
    #[serde(default)]
    pub heading: f32,
    pub radius: f32,
    pub kind: u8,
    /// The distance that it still had to walk to its goal.
    pub distance: Option<f32>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Events {
    /// The agents whose death has not been reported yet, in the order in which they died.
    pub dead_agents: Vec<DeadAgent>,
    /// The number of `dead_agents` that died before the latest step ended. Only these are ready to
    /// be reported.
    due: usize,
    /// The index of a target and the agent that attacked it. The attacks of one step are sorted by
    /// target.
    pub attacks: VecDeque<(usize, AgentId)>,
    pub reports: VecDeque<CrowdEvent>,
    #[serde(default)]
    pub wounds: WoundLog,
    /// The index of each agent in `dead_agents`.
    #[serde(skip)]
    untold: FxHashMap<AgentId, usize>,
    /// The agents whose death has been reported, and that the game may still ask about.
    #[serde(skip)]
    told: FxHashMap<AgentId, DeadAgent>,
}

impl Events {
    pub fn add_dead_agent(&mut self, dead_agent: DeadAgent) {
        self.untold.insert(dead_agent.id, self.dead_agents.len());
        self.dead_agents.push(dead_agent);
    }

    pub fn dead_agent(&self, id: AgentId) -> Option<DeadAgent> {
        let queued = self.untold.get(&id).map(|&index| &self.dead_agents[index]);
        queued.or_else(|| self.told.get(&id)).copied()
    }

    pub fn end_step(&mut self) {
        self.due = self.dead_agents.len();
        self.wounds.end_step();
    }

    fn has_due(&self) -> bool {
        self.due > 0
            || self.wounds.has_due()
            || !self.attacks.is_empty()
            || !self.reports.is_empty()
    }

    fn next_due(&mut self) -> Option<CrowdEvent> {
        if let Some((source, wounds)) = self.wounds.next_due() {
            return Some(CrowdEvent::Damaged(source, wounds));
        }
        if self.due > 0 {
            let mut deaths = Vec::with_capacity(self.due);
            for agent in self.dead_agents.drain(..std::mem::take(&mut self.due)) {
                let DeadAgent {
                    id,
                    position,
                    sheet,
                    ..
                } = agent;
                self.told.insert(id, agent);
                deaths.push(Death {
                    id,
                    position,
                    sheet,
                    height: agent.altitude.map(|altitude| altitude.height),
                });
            }
            self.index_dead_agents();
            return Some(CrowdEvent::Died(deaths));
        }
        let Some(&(target, _)) = self.attacks.front() else {
            return self.reports.pop_front();
        };
        let on_target = self.attacks.iter().take_while(|attack| attack.0 == target);
        let ids = self.attacks.drain(..on_target.count()).map(|(_, id)| id);
        Some(CrowdEvent::Attacked(target, ids.collect()))
    }

    pub fn forget_members(&mut self, is_gone: impl Fn(CrowdId) -> bool + Copy) {
        use CrowdEvent::{AttackedCrowd, Entered, Exited};
        self.reports.retain(|event| match event {
            AttackedCrowd(crowd, _) | Entered(crowd, _) | Exited(crowd, _) => !is_gone(*crowd),
            _ => true,
        });
        self.wounds.forget_sources(is_gone);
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
                && dead_agent.heading.is_finite()
                && dead_agent
                    .altitude
                    .is_none_or(|altitude| altitude.is_in_range())
                && dead_agent.distance.is_none_or(f32::is_finite)
        };
        let is_death = |event: &CrowdEvent| matches!(event, CrowdEvent::Died(_));
        !self.reports.iter().any(is_death)
            && self.wounds.is_in_range()
            && self.due <= self.dead_agents.len()
            && self.dead_agents.iter().all(is_finite)
    }
}
