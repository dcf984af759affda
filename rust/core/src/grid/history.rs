use std::collections::VecDeque;
use std::sync::atomic::{AtomicU64, Ordering};

use glam::IVec2;

/// A history holds at least this many edits.
const MIN_EDITS: usize = 1024;
/// Patching a table for one edit takes about as long as rebuilding this many of its cells.
const CELLS_PER_EDIT: usize = 16;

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
    limit: usize,
}

impl Default for History {
    fn default() -> Self {
        Self::for_cells(0)
    }
}

/// A copy of a grid is edited apart from the original, so it starts a history of its own.
impl Clone for History {
    fn clone(&self) -> Self {
        Self {
            limit: self.limit,
            ..Self::default()
        }
    }
}

impl History {
    /// Creates a history that remembers edits for as long as patching beats rebuilding.
    pub fn for_cells(cells: usize) -> Self {
        let grid = NEXT_GRID.fetch_add(1, Ordering::Relaxed);
        Self {
            revision: Revision { grid, edits: 0 },
            recent: VecDeque::new(),
            limit: (cells / CELLS_PER_EDIT).max(MIN_EDITS),
        }
    }

    pub fn revision(&self) -> Revision {
        self.revision
    }

    pub fn record(&mut self, cell: IVec2) {
        if self.recent.len() == self.limit {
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
