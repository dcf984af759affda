use std::collections::VecDeque;
use std::sync::atomic::{AtomicU64, Ordering};

use glam::IVec2;

/// Beyond this many edits, rebuilding a table is about as cheap as patching it.
const REMEMBERED_EDITS: usize = 1024;

static NEXT_GRID: AtomicU64 = AtomicU64::new(0);

/// Identifies one state of one grid.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Revision {
    grid: u64,
    edits: u64,
}

/// The latest edits of a grid, so that derived tables can catch up instead of starting over.
#[derive(Debug)]
pub(crate) struct History {
    revision: Revision,
    recent: VecDeque<IVec2>,
}

impl Default for History {
    fn default() -> Self {
        let grid = NEXT_GRID.fetch_add(1, Ordering::Relaxed);
        Self {
            revision: Revision { grid, edits: 0 },
            recent: VecDeque::new(),
        }
    }
}

/// A copy of a grid is edited apart from the original, so it starts a history of its own.
impl Clone for History {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl History {
    pub fn revision(&self) -> Revision {
        self.revision
    }

    pub fn record(&mut self, cell: IVec2) {
        if self.recent.len() == REMEMBERED_EDITS {
            self.recent.pop_front();
        }
        self.recent.push_back(cell);
        self.revision.edits += 1;
    }

    pub fn edits_since(&self, then: Revision) -> Option<impl Iterator<Item = IVec2>> {
        if then.grid != self.revision.grid {
            return None;
        }
        let missed = usize::try_from(self.revision.edits - then.edits).ok()?;
        let first = self.recent.len().checked_sub(missed)?;
        Some(self.recent.range(first..).copied())
    }
}
