//! Where movers want to be.

use std::ops::Deref;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use glam::{IVec2, Vec2};
use smallvec::SmallVec;

use super::motion::centre;
use super::terrain::Mover;
use crate::grid::{Lattice, Revision};

static NEXT_SERIAL: AtomicU64 = AtomicU64::new(0);

/// Where a mover wants to be.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Goal<'a> {
    /// Whichever of these targets is nearest by path. With none, the mover is idle.
    Targets(&'a [Vec2]),
    /// Whichever of these cells is nearest by path.
    Cells(&'a [IVec2]),
    /// One position.
    Point(Vec2),
    /// Like `Targets`, at a cost that does not grow with their number. The index is that of a
    /// target to leave out, such as the mover itself.
    Group(&'a TargetGroup, Option<usize>),
}

impl Goal<'_> {
    /// The square cells that it lies in, sorted and each once.
    pub fn cells(&self) -> Vec<IVec2> {
        let cells = self.points().map(|point| Lattice::Square.cell_under(point));
        GoalCells::from_iter(cells).to_vec()
    }

    pub(super) fn is_chase(&self) -> bool {
        matches!(self, Self::Targets(_) | Self::Group(..))
    }

    pub(super) fn points(&self) -> impl Iterator<Item = Vec2> {
        let (points, cells) = match self {
            Self::Targets(targets) => (*targets, [].as_slice()),
            Self::Group(group, _) => (group.points.as_slice(), [].as_slice()),
            Self::Cells(cells) => ([].as_slice(), *cells),
            Self::Point(point) => (std::slice::from_ref(point), [].as_slice()),
        };
        (points.iter().copied()).chain(cells.iter().copied().map(centre))
    }
}

/// Many targets that many movers chase. What follows from their positions is worked out once.
#[derive(Debug)]
pub struct TargetGroup {
    pub(super) id: u64,
    points: Vec<Vec2>,
    views: Mutex<Vec<GroupView>>,
}

/// A group as movers on some layers find it.
#[derive(Debug, Default)]
pub(super) struct GroupView {
    pub layers: u32,
    /// Of the grid that the marks are for. `None` once a target has moved.
    pub revision: Option<Revision>,
    pub marks: Arc<[GoalMark]>,
    /// The cells of the marks, or those from which a mover strikes them, and whether they are current.
    pub cells: Vec<(Option<Mover>, GoalCells, bool)>,
}

/// Where one target or goal counts as being.
#[derive(Clone, Copy, Debug)]
pub(super) struct GoalMark {
    pub cell: IVec2,
    pub point: Vec2,
    pub index: usize,
    /// The target is deep in the wall beside this cell, and so is struck only from it.
    pub is_beside: bool,
}

impl Default for TargetGroup {
    fn default() -> Self {
        Self {
            id: next_serial(),
            points: Vec::new(),
            views: Mutex::default(),
        }
    }
}

impl TargetGroup {
    /// Says where the targets are now.
    pub fn place(&mut self, points: &[Vec2]) {
        if self.points != points {
            points.clone_into(&mut self.points);
            self.views()
                .iter_mut()
                .for_each(|view| view.revision = None);
        }
    }

    pub(super) fn views(&self) -> MutexGuard<'_, Vec<GroupView>> {
        self.views.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Sorted by rows and each once, so that equal sets of goals share a field.
#[derive(Clone, Debug)]
pub(crate) enum GoalCells {
    Listed(SmallVec<[IVec2; 2]>),
    /// `serial` is higher for each new set of the group's.
    OfGroup {
        group: u64,
        serial: u64,
        cells: Arc<[IVec2]>,
    },
}

/// What the movers that share a field have in common.
#[derive(PartialEq, Eq, Hash)]
pub(crate) enum GoalKey {
    Cells(SmallVec<[IVec2; 2]>),
    Group(u64),
}

impl GoalCells {
    pub fn of_group(group: &TargetGroup, cells: &[IVec2]) -> Self {
        Self::OfGroup {
            group: group.id,
            serial: next_serial(),
            cells: cells.into(),
        }
    }

    pub fn key(&self) -> GoalKey {
        match self {
            Self::Listed(cells) => GoalKey::Cells(cells.clone()),
            Self::OfGroup { group, .. } => GoalKey::Group(*group),
        }
    }

    pub fn has_key_of(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::OfGroup { group, .. }, Self::OfGroup { group: other, .. }) => group == other,
            _ => self == other,
        }
    }

    pub fn is_newer_than(&self, other: &Self) -> bool {
        matches!((self, other), (Self::OfGroup { serial, .. }, Self::OfGroup { serial: other, .. }) if serial > other)
    }
}

impl Default for GoalCells {
    fn default() -> Self {
        Self::Listed(SmallVec::new())
    }
}

impl PartialEq for GoalCells {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Listed(own), Self::Listed(others)) => own == others,
            (Self::OfGroup { serial, .. }, Self::OfGroup { serial: other, .. }) => serial == other,
            _ => false,
        }
    }
}

impl Deref for GoalCells {
    type Target = [IVec2];

    #[inline]
    fn deref(&self) -> &[IVec2] {
        match self {
            Self::Listed(cells) => cells,
            Self::OfGroup { cells, .. } => cells,
        }
    }
}

impl FromIterator<IVec2> for GoalCells {
    #[inline]
    fn from_iter<I: IntoIterator<Item = IVec2>>(cells: I) -> Self {
        let mut cells = SmallVec::from_iter(cells);
        if cells.len() > 1 {
            cells.sort_unstable_by_key(|cell: &IVec2| (cell.y, cell.x));
            cells.dedup();
        }
        Self::Listed(cells)
    }
}

fn next_serial() -> u64 {
    NEXT_SERIAL.fetch_add(1, Ordering::Relaxed)
}
