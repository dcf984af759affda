//! A cache of distance fields. Movers with the same goals share one field, within a memory limit.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::Field;
use crate::navigation::goal::{GoalCells, GoalKey};
use crate::navigation::terrain::{Ground, Mover};

/// With this many movers on one goal, a shared field is cheaper than a search for each.
pub(crate) const PACK: usize = 4;
/// All fields together have at most this many cells. Movers that are not in a pack may use half.
const MAX_FIELD_CELLS: usize = 1 << 24;
/// These are the lower and upper limits on the number of fields, for any size of grid.
const FIELD_COUNTS: (usize, usize) = (2, 512);

/// A mover's reference to a cache entry. It holds the entry's slot, and its reference count tells
/// how many movers share the entry.
#[derive(Clone, Debug, Default)]
pub(crate) struct Lease(Option<Arc<usize>>);

impl Lease {
    pub fn release(&mut self) {
        self.0 = None;
    }

    /// Returns how many movers have the same goals.
    pub fn holders(&self) -> usize {
        self.0.as_ref().map_or(0, |all| Arc::strong_count(all) - 1)
    }
}

struct FieldEntry {
    lease: Lease,
    mover: Mover,
    goals: GoalCells,
    field: Option<Box<Field>>,
    /// This is the previous entry of the mover that joined last. When a target moves, the other
    /// movers will leave that entry too, so its field can be reused.
    predecessor: Option<usize>,
}

#[derive(Default)]
pub(crate) struct Fields {
    entries: Vec<FieldEntry>,
    slots: FxHashMap<(Mover, GoalKey), usize>,
    vacant: Vec<usize>,
    /// These are the slots of the entries that have a field.
    owners: Vec<usize>,
    pub builds: u64,
    clock: u64,
}

impl Fields {
    /// Points `lease` at the entry for `goals`, and returns its slot.
    pub fn lease(&mut self, lease: &mut Lease, goals: &GoalCells, mover: Mover) -> usize {
        let is_here = |held: &&Arc<usize>| {
            let own = self
                .entries
                .get(***held)
                .and_then(|entry| entry.lease.0.as_ref());
            own.is_some_and(|own| Arc::ptr_eq(own, held))
        };
        let old = lease.0.as_ref().filter(is_here).map(|slot| **slot);
        let fits = |&slot: &usize| {
            self.entries[slot].mover == mover && self.entries[slot].goals.has_key_of(goals)
        };
        let slot = old.filter(fits).unwrap_or_else(|| {
            lease.release();
            let slot = (self.slots.get(&(mover, goals.key())).copied())
                .unwrap_or_else(|| self.allot(goals, mover, old));
            self.entries[slot].predecessor = old;
            lease.clone_from(&self.entries[slot].lease);
            slot
        });
        let entry = &mut self.entries[slot];
        if goals.is_newer_than(&entry.goals) {
            entry.goals = goals.clone();
        }
        slot
    }

    /// Returns a higher number on each call.
    pub fn tick(&mut self) -> u64 {
        self.clock += 1;
        self.clock
    }

    /// Gives the entry a field if there is room, and returns whether it has one. Without a field,
    /// its movers search for their own paths.
    pub fn grant(&mut self, slot: usize, ground: &Ground, is_pack: bool) -> bool {
        let entry = &self.entries[slot];
        if entry.field.is_some() {
            return true;
        }
        let room = (MAX_FIELD_CELLS / ground.neighbours.len()).min(FIELD_COUNTS.1)
            / if is_pack { 1 } else { 2 };
        let holders = |&owner: &usize| self.entries[owner].lease.holders();
        let predecessor = entry
            .predecessor
            .filter(|owner| is_pack && self.owners.contains(owner));
        let donor = match self.least_used() {
            Some(owner) if holders(&owner) == 0 => Some(owner),
            _ if self.owners.len() < room.max(FIELD_COUNTS.0) => None,
            Some(owner) if is_pack && holders(&owner) < PACK => Some(owner),
            _ if predecessor.is_some() => predecessor,
            _ => return false,
        };
        self.hand_over(donor, slot);
        true
    }

    /// Returns the field in `slot`, up to date with `ground`. If there is no room, it takes the
    /// field of the least used entry.
    pub fn field(&mut self, slot: usize, ground: &Ground) -> &mut Field {
        if !self.grant(slot, ground, false) {
            self.hand_over(self.least_used(), slot);
        }
        let FieldEntry { field, goals, .. } = &mut self.entries[slot];
        let field = field.get_or_insert_default();
        if field.goals != *goals {
            (field.goals, field.revision) = (goals.clone(), None);
        }
        self.builds += u64::from(field.refresh(ground));
        field
    }

    /// Drops the entries that no mover holds. While other entries are in use, one unused field is
    /// kept, because its memory is needed as soon as a target changes cell.
    pub fn sweep(&mut self) {
        let mut keep_spare = self.held() > 0;
        for slot in 0..self.entries.len() {
            let entry = &self.entries[slot];
            let is_unused = entry.lease.0.is_some() && entry.lease.holders() == 0;
            if is_unused && !(entry.field.is_some() && std::mem::take(&mut keep_spare)) {
                self.vacate(slot);
            }
        }
    }

    pub fn held(&self) -> usize {
        let leases = self.entries.iter().map(|entry| &entry.lease);
        leases.filter(|lease| lease.holders() > 0).count()
    }

    pub fn bytes(&self) -> usize {
        let fields = self
            .entries
            .iter()
            .filter_map(|entry| entry.field.as_deref());
        fields.map(Field::bytes).sum()
    }

    /// Returns the entry with the fewest movers, among those that have a field.
    fn least_used(&self) -> Option<usize> {
        (self.owners.iter().copied()).min_by_key(|&owner| self.entries[owner].lease.holders())
    }

    fn hand_over(&mut self, donor: Option<usize>, slot: usize) {
        self.owners.retain(|&owner| Some(owner) != donor);
        self.owners.push(slot);
        let mut field = donor
            .and_then(|donor| self.entries[donor].field.take())
            .unwrap_or_default();
        field.revision = None;
        self.entries[slot].field = Some(field);
    }

    fn vacate(&mut self, slot: usize) {
        let entry = &mut self.entries[slot];
        self.slots.remove(&(entry.mover, entry.goals.key()));
        if entry.field.take().is_some() {
            self.owners.retain(|&owner| owner != slot);
        }
        (entry.lease, entry.goals) = Default::default();
        self.vacant.push(slot);
    }

    /// Creates an entry. If the mover was the last in its `old` entry, that entry and the memory of
    /// its field are reused.
    fn allot(&mut self, goals: &GoalCells, mover: Mover, old: Option<usize>) -> usize {
        if let Some(slot) = old.filter(|&slot| self.entries[slot].lease.holders() == 0) {
            let entry = &mut self.entries[slot];
            self.slots.remove(&(entry.mover, entry.goals.key()));
            self.slots.insert((mover, goals.key()), slot);
            (entry.mover, entry.goals) = (mover, goals.clone());
            entry
                .field
                .iter_mut()
                .for_each(|field| field.revision = None);
            return slot;
        }
        if self.vacant.is_empty() && self.entries.len() == self.entries.capacity() {
            self.sweep();
            self.entries
                .reserve(self.entries.len().saturating_sub(2 * self.vacant.len()));
        }
        let slot = self.vacant.pop().unwrap_or(self.entries.len());
        let entry = FieldEntry {
            lease: Lease(Some(Arc::new(slot))),
            mover,
            goals: goals.clone(),
            field: None,
            predecessor: None,
        };
        match self.entries.get_mut(slot) {
            Some(vacant) => *vacant = entry,
            None => self.entries.push(entry),
        }
        self.slots.insert((mover, goals.key()), slot);
        slot
    }
}
