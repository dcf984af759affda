//! Records the damage that agents have taken, until the game is told of it.

use bytemuck::{Pod, Zeroable};
use serde::{Deserialize, Serialize};

use super::{AgentId, CrowdId};
use crate::save::column;

const NO_SOURCE: u32 = u32::MAX;

/// Damage that one agent has taken.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable, Serialize, Deserialize)]
#[repr(C)]
pub struct Wound {
    /// The agent that was hurt.
    pub id: AgentId,
    /// The id of the attacker or of the projectile, or -1.
    pub source_id: i64,
    /// The damage after armour and effects. It may be more than the health that was left.
    pub amount: f32,
    source: u32,
}

/// The wounds that the game has not been told of, in the order in which they were dealt.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct WoundLog {
    #[serde(with = "column")]
    list: Vec<Wound>,
    /// The wounds from the first index to the second are ready to be reported.
    due: [usize; 2],
}

impl WoundLog {
    #[inline]
    pub fn add(
        &mut self,
        id: AgentId,
        amount: f32,
        source: Option<CrowdId>,
        source_id: Option<i64>,
    ) {
        let (source, source_id) = (
            source.map_or(NO_SOURCE, |source| source.0),
            source_id.unwrap_or(-1),
        );
        self.list.push(Wound {
            id,
            source_id,
            amount,
            source,
        });
    }

    pub fn end_step(&mut self) {
        self.due[1] = self.list.len();
    }

    pub fn has_due(&self) -> bool {
        self.due[0] < self.due[1]
    }

    /// Takes the next wounds that have the same source.
    pub fn next_due(&mut self) -> Option<(Option<CrowdId>, Vec<Wound>)> {
        let due = &self.list[self.due[0]..self.due[1]];
        let wounds = due.chunk_by(|a, b| a.source == b.source).next()?.to_vec();
        self.due[0] += wounds.len();
        if !self.has_due() {
            self.list.drain(..std::mem::take(&mut self.due)[1]);
        }
        let source = Some(wounds[0].source).filter(|&source| source != NO_SOURCE);
        Some((source.map(CrowdId), wounds))
    }

    pub fn forget_sources(&mut self, is_gone: impl Fn(CrowdId) -> bool) {
        let gone = self
            .list
            .iter_mut()
            .filter(|wound| is_gone(CrowdId(wound.source)));
        gone.for_each(|wound| wound.source = NO_SOURCE);
    }

    pub fn is_in_range(&self) -> bool {
        self.due[0] <= self.due[1]
            && self.due[1] <= self.list.len()
            && self.list.iter().all(|wound| wound.amount.is_finite())
    }
}
