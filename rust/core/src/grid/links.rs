//! Links are steps between any two cells, such as teleporters, stairs and drops.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, Ordering};

use glam::IVec2;

use super::{Grid, GridError, MAX_COST};

static NEXT_VERSION: AtomicU64 = AtomicU64::new(1);

#[derive(Clone, Debug, Default)]
pub(crate) struct Links {
    /// The cost of each link, keyed by its start cell and end cell.
    costs: BTreeMap<[[i32; 2]; 2], f32>,
    /// Changes whenever a link changes.
    pub version: u64,
}

impl Grid {
    /// Adds a one-way link that navigators can take if they may stand on both cells. `cost` is the
    /// cost of the whole step. An earlier link from `from` to `to` is replaced.
    pub fn add_link(&mut self, from: IVec2, to: IVec2, cost: f32) -> Result<(), GridError> {
        for cell in [from, to] {
            self.index(cell).ok_or(GridError::Outside(cell))?;
        }
        if from == to {
            return Err(GridError::LinkToItself(from));
        }
        if !(0.0..=MAX_COST).contains(&cost) {
            return Err(GridError::LinkCost(cost));
        }
        if self.links.costs.insert([from.into(), to.into()], cost) != Some(cost) {
            self.note_link(from);
        }
        Ok(())
    }

    /// Removes the link from one cell to the other, if there is one.
    pub fn remove_link(&mut self, from: IVec2, to: IVec2) {
        if self.links.costs.remove(&[from.into(), to.into()]).is_some() {
            self.note_link(from);
        }
    }

    /// Returns the start cell, end cell and cost of each link.
    pub fn links(&self) -> impl Iterator<Item = (IVec2, IVec2, f32)> {
        (self.links.costs.iter()).map(|(&[from, to], &cost)| (from.into(), to.into(), cost))
    }

    /// Replaces the links with those of `other`. `cell_of` converts their ends to this grid's
    /// coordinates, and a link with an end outside the region is dropped.
    pub fn copy_links(&mut self, other: &Self, cell_of: impl Fn(IVec2) -> IVec2) {
        let links = other
            .links()
            .map(|(from, to, cost)| ([from, to].map(&cell_of), cost));
        let inside = links.filter(|(ends, _)| ends.iter().all(|&cell| self.region.contains(cell)));
        let costs = inside
            .map(|(ends, cost)| (ends.map(Into::into), cost))
            .collect();
        if self.links.costs != costs {
            self.links.costs = costs;
            self.note_link(self.region.origin());
        }
    }

    /// Returns whether any step may lead to a cell that is not a neighbour in the grid.
    #[inline]
    pub(crate) fn has_links(&self) -> bool {
        self.links.version != 0 || self.has_seams()
    }

    pub(crate) fn links_version(&self) -> u64 {
        self.links.version
    }

    fn note_link(&mut self, cell: IVec2) {
        self.links.version = NEXT_VERSION.fetch_add(1, Ordering::Relaxed);
        self.history.record(cell);
    }
}
