//! One field for all movers that have the same goals.

use std::sync::Arc;

use glam::IVec2;

use super::Field;
use crate::grid::DiagonalMode;
use crate::navigation::terrain::Ground;

/// Keeps a field alive.
#[derive(Clone, Debug, Default)]
pub(crate) struct Lease(Option<Arc<()>>);

impl Lease {
    pub fn release(&mut self) {
        self.0 = None;
    }

    /// How many movers hold the same field.
    pub fn holders(&self) -> usize {
        self.0.as_ref().map_or(0, |all| Arc::strong_count(all) - 1)
    }
}

struct CachedField {
    lease: Lease,
    mover: (DiagonalMode, i32),
    field: Field,
}

#[derive(Default)]
pub(crate) struct Fields {
    entries: Vec<CachedField>,
    pub builds: u64,
    clock: u64,
}

impl Fields {
    /// Points `lease` at the field for `goals`, which are sorted and distinct, and returns its slot.
    pub fn lease(
        &mut self,
        lease: &mut Lease,
        goals: &[IVec2],
        mover: (DiagonalMode, i32),
    ) -> usize {
        let fits = |entry: &CachedField| entry.mover == mover && entry.field.goals == goals;
        let slot = self.entries.iter().position(fits).unwrap_or_else(|| {
            lease.release();
            self.allot(goals, mover)
        });
        lease.clone_from(&self.entries[slot].lease);
        slot
    }

    /// A number that is higher each time.
    pub fn tick(&mut self) -> u64 {
        self.clock += 1;
        self.clock
    }

    /// The field in `slot`, up to date with `ground`.
    pub fn field(&mut self, slot: usize, ground: &Ground) -> &mut Field {
        let field = &mut self.entries[slot].field;
        self.builds += u64::from(field.refresh(ground));
        field
    }

    /// Drops the fields that nobody holds. While some are held, one of the others stays, as its
    /// memory will be needed when a target steps to another cell.
    pub fn sweep(&mut self) {
        let mut keep_spare = self.held() > 0;
        self.entries
            .retain(|entry| entry.lease.holders() > 0 || std::mem::take(&mut keep_spare));
    }

    pub fn held(&self) -> usize {
        let leases = self.entries.iter().map(|entry| &entry.lease);
        leases.filter(|lease| lease.holders() > 0).count()
    }

    pub fn bytes(&self) -> usize {
        self.entries.iter().map(|entry| entry.field.bytes()).sum()
    }

    fn allot(&mut self, goals: &[IVec2], mover: (DiagonalMode, i32)) -> usize {
        let is_spare = |entry: &CachedField| entry.lease.holders() == 0;
        let spare = self.entries.iter().position(is_spare);
        let mut field = spare.map_or_else(Field::default, |at| self.entries.swap_remove(at).field);
        field.revision = None;
        goals.clone_into(&mut field.goals);
        let lease = Lease(Some(Arc::default()));
        self.entries.push(CachedField {
            lease,
            mover,
            field,
        });
        self.entries.len() - 1
    }
}
