//! Stores the rarely used values of each agent. A record keeps its index, called its *entry*, while
//! the bodies are sorted.

use bytemuck::{Pod, Zeroable};
use std::iter::zip;

use serde::{Deserialize, Serialize};

use crate::bits::mix;
use crate::crowd::error::{MAX_AGENTS, MAX_HEALTH};
use crate::crowd::memory::resize_tightly;
use crate::save::column;

/// Identifies one agent. No other agent of its crowd ever gets the same id.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    Hash,
    PartialOrd,
    Ord,
    Pod,
    Zeroable,
    Serialize,
    Deserialize,
)]
#[repr(transparent)]
pub struct AgentId(i64);

impl AgentId {
    pub(in crate::crowd) const NONE: Self = Self(-1);

    /// Returns the entry that the agent has, if it is alive.
    #[inline(always)]
    pub(in crate::crowd) fn entry(self) -> u32 {
        self.0 as u32
    }
}

impl From<AgentId> for i64 {
    fn from(id: AgentId) -> Self {
        id.0
    }
}

/// Any number converts to an id. An id that no spawn returned is never alive.
impl From<i64> for AgentId {
    fn from(id: i64) -> Self {
        Self(id)
    }
}

/// An entry that has been used this often is retired, so that ids stay positive and unique.
const LAST_GENERATION: u32 = i32::MAX as u32;

/// The values of an agent that the solver does not need.
#[derive(Clone, Copy, Default)]
#[repr(C, packed)]
pub struct Record {
    generation: u32,
    /// This is zero while the entry is free.
    pub health: f32,
    pub kind: u8,
}

impl Record {
    /// It is zero for an entry that has never been used.
    fn hash_at(self, entry: u32) -> u64 {
        mix(u64::from(self.generation) << 32 | u64::from(entry)) * u64::from(self.generation > 0)
    }
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(from = "SavedRecords", into = "SavedRecords")]
pub struct Records {
    entries: Vec<Record>,
    free: Vec<u32>,
    living: usize,
    /// A hash of the generations. While it stays the same, no entry has got another agent.
    pub ids_hash: u64,
}

#[derive(Serialize, Deserialize)]
struct SavedRecords {
    #[serde(with = "column")]
    generation: Vec<u32>,
    #[serde(with = "column")]
    health: Vec<f32>,
    #[serde(with = "column")]
    kind: Vec<u8>,
    #[serde(with = "column")]
    free: Vec<u32>,
}

impl From<Records> for SavedRecords {
    fn from(Records { entries, free, .. }: Records) -> Self {
        Self {
            generation: entries.iter().map(|record| record.generation).collect(),
            health: entries.iter().map(|record| record.health).collect(),
            kind: entries.iter().map(|record| record.kind).collect(),
            free,
        }
    }
}

impl From<SavedRecords> for Records {
    fn from(saved: SavedRecords) -> Self {
        let rows = zip(saved.generation, saved.health).zip(saved.kind);
        let entries: Vec<_> = rows
            .map(|((generation, health), kind)| Record {
                generation,
                health,
                kind,
            })
            .collect();
        Self {
            living: entries.iter().filter(|record| record.health > 0.0).count(),
            ids_hash: zip(0.., &entries)
                .fold(0, |hash, (entry, record)| hash ^ record.hash_at(entry)),
            entries,
            free: saved.free,
        }
    }
}

impl Records {
    pub fn living(&self) -> usize {
        self.living
    }

    /// Starts loading a record that is about to be read.
    #[inline(always)]
    pub fn prefetch(&self, entry: u32) {
        branches::prefetch_read_data::<_, 0>(self.entries.as_ptr().wrapping_add(entry as usize));
    }

    /// Returns the number of entries, including free ones.
    pub fn entries(&self) -> u32 {
        self.entries.len() as u32
    }

    pub fn add(&mut self, health: f32, kind: u8) -> u32 {
        let entry = self.free.pop().unwrap_or_else(|| {
            let len = self.entries.len() + 1;
            resize_tightly(&mut self.entries, len, Record::default());
            len as u32 - 1
        });
        let old = self[entry];
        self[entry] = Record {
            generation: old.generation + 1,
            health,
            kind,
        };
        self.ids_hash ^= old.hash_at(entry) ^ self[entry].hash_at(entry);
        self.living += 1;
        entry
    }

    pub fn release(&mut self, entry: u32) {
        self[entry].health = 0.0;
        if self[entry].generation < LAST_GENERATION {
            self.free.push(entry);
        }
        self.living -= 1;
    }

    #[inline]
    pub fn id(&self, entry: u32) -> AgentId {
        AgentId(i64::from(self[entry].generation) << 32 | i64::from(entry))
    }

    #[inline]
    pub fn is_living(&self, entry: u32) -> bool {
        (self.entries.get(entry as usize)).is_some_and(|record| record.health > 0.0)
    }

    /// Returns the entry of an agent, or `None` if it is not alive.
    #[inline]
    pub fn find(&self, id: AgentId) -> Option<u32> {
        let entry = id.entry();
        (self.is_living(entry) && self.id(entry) == id).then_some(entry)
    }

    /// Returns whether every record is in range, `of_bodies` lists each living entry exactly once,
    /// and the free list holds only entries that can be reused.
    pub fn are_consistent(&self, mut of_bodies: impl ExactSizeIterator<Item = u32>) -> bool {
        let mut is_seen = vec![false; self.entries.len()];
        let mut is_first = |entry: u32| {
            (is_seen.get_mut(entry as usize)).is_some_and(|seen| !std::mem::replace(seen, true))
        };
        let is_in_range = |record: &Record| {
            record.generation <= LAST_GENERATION && (0.0..=MAX_HEALTH).contains(&{ record.health })
        };

        self.entries.iter().all(is_in_range)
            && of_bodies.len() == self.living
            && self.living <= MAX_AGENTS
            && of_bodies.all(|entry| is_first(entry) && self.is_living(entry))
            && (self.free.iter())
                .all(|&entry| is_first(entry) && self[entry].generation < LAST_GENERATION)
    }
}

impl std::ops::Index<u32> for Records {
    type Output = Record;

    fn index(&self, entry: u32) -> &Record {
        &self.entries[entry as usize]
    }
}

impl std::ops::IndexMut<u32> for Records {
    fn index_mut(&mut self, entry: u32) -> &mut Record {
        &mut self.entries[entry as usize]
    }
}
