//! Ids and health, which stay put while the agents are sorted.

use std::cell::{Cell, RefCell};

use super::agents::{Agents, resize_snugly};

/// Names one agent for good. No other agent of its crowd ever gets the same id.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct AgentId(i64);

impl From<AgentId> for i64 {
    fn from(id: AgentId) -> Self {
        id.0
    }
}

/// Any number makes an id; one that no spawn gave out is never alive.
impl From<i64> for AgentId {
    fn from(id: i64) -> Self {
        Self(id)
    }
}

/// An entry that has been used this often is retired, so that ids stay positive and unique.
const LAST_GENERATION: u32 = i32::MAX as u32;

#[derive(Clone, Copy, Default)]
struct Entry {
    generation: u32,
    /// Zero while the entry is free.
    health: f32,
}

#[derive(Default)]
pub struct Roster {
    entries: Vec<Entry>,
    free: Vec<u32>,
    living: usize,
    /// Each entry's place. Most ticks ask for none, so it is filled on demand after a sort.
    places: RefCell<Vec<u32>>,
    places_are_stale: Cell<bool>,
}

impl Roster {
    pub fn living(&self) -> usize {
        self.living
    }

    pub fn enrol(&mut self, health: f32, place: usize) -> u32 {
        let entry = self.free.pop().unwrap_or_else(|| {
            let len = self.entries.len() + 1;
            resize_snugly(&mut self.entries, len, Entry::default());
            resize_snugly(self.places.get_mut(), len, 0);
            len as u32 - 1
        });
        self.entries[entry as usize].generation += 1;
        self.entries[entry as usize].health = health;
        self.places.get_mut()[entry as usize] = place as u32;
        self.living += 1;
        entry
    }

    pub fn release(&mut self, entry: u32) {
        self.entries[entry as usize].health = 0.0;
        if self.entries[entry as usize].generation < LAST_GENERATION {
            self.free.push(entry);
        }
        self.living -= 1;
    }

    pub fn id(&self, entry: u32) -> AgentId {
        AgentId(i64::from(self.entries[entry as usize].generation) << 32 | i64::from(entry))
    }

    /// The entry of a living agent.
    pub fn find(&self, id: AgentId) -> Option<u32> {
        let entry = id.0 as u32;
        let alive = self.entries.get(entry as usize)?.health > 0.0;
        (alive && self.id(entry) == id).then_some(entry)
    }

    pub fn health(&self, entry: u32) -> f32 {
        self.entries[entry as usize].health
    }

    pub fn set_health(&mut self, entry: u32, health: f32) {
        self.entries[entry as usize].health = health;
    }

    pub fn forget_places(&mut self) {
        self.places_are_stale.set(true);
    }

    pub fn place(&self, entry: u32, agents: &Agents) -> usize {
        let mut places = self.places.borrow_mut();
        if self.places_are_stale.replace(false) {
            for place in agents.occupied() {
                // A guest has no entry.
                if let Some(known) = places.get_mut(agents.entry(place) as usize) {
                    *known = place as u32;
                }
            }
        }
        places[entry as usize] as usize
    }
}
