//! The goals that movers walk to.

use std::ops::Deref;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use glam::{IVec2, Vec2};
use smallvec::SmallVec;

use super::motion::centre;
use super::terrain::Mover;
use crate::grid::{Lattice, Revision};

static NEXT_SERIAL: AtomicU64 = AtomicU64::new(0);

/// What a mover walks to.
#[derive(Clone, Copy, Debug)]
pub enum Goal<'a> {
    /// The mover chases the target that is nearest by path. With no targets it is idle.
    Targets(&'a [Vec2]),
    /// The mover walks to the cell that is nearest by path.
    Cells(&'a [IVec2]),
    /// The mover walks to this position.
    Point(Vec2),
    /// This is like `Targets`, but the work per mover does not grow with the number of targets. The
    /// index names a target to ignore, such as the mover itself.
    Group(&'a TargetGroup, Option<usize>),
}

impl Goal<'_> {
    /// Returns the cells of a square grid that contain the goal, sorted and without duplicates.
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

/// A large set of targets that many movers chase. Their cells are computed once for all movers.
#[derive(Debug)]
pub struct TargetGroup {
    pub(super) id: u64,
    points: Vec<Vec2>,
    views: Mutex<Vec<GroupView>>,
}

/// The cached data of a group, for movers with one set of layers.
#[derive(Debug, Default)]
pub(super) struct GroupView {
    pub layers: u32,
    /// This is the grid revision that `locations` is for, or `None` once a target has moved.
    pub revision: Option<Revision>,
    pub locations: Arc<[GoalLocation]>,
    /// Each entry holds the goal cells for one kind of attacker, and whether they are up to date.
    /// The entry for `None` holds the targets' own cells.
    pub cells: Vec<(Option<Mover>, GoalCells, bool)>,
}

/// Where a target or goal counts as being. A target inside a wall counts as being beside it.
#[derive(Clone, Copy, Debug)]
pub(super) struct GoalLocation {
    pub cell: IVec2,
    pub point: Vec2,
    pub index: usize,
    /// The target is deep in the wall next to `cell`, so it can be attacked only from `cell`.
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
    /// Sets the positions of the targets.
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

/// Goal cells, sorted by row and without duplicates, so that equal sets share a field.
#[derive(Clone, Debug)]
pub(crate) enum GoalCells {
    Listed(SmallVec<[IVec2; 2]>),
    /// `serial` increases each time the group's cells change.
    OfGroup {
        group: u64,
        serial: u64,
        cells: Arc<[IVec2]>,
    },
}

/// Movers with the same key share a field.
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
        match (self, other) {
            (Self::OfGroup { serial, .. }, Self::OfGroup { serial: other, .. }) => serial > other,
            _ => false,
        }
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
