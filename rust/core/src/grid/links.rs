//! Steps between cells that need not touch: teleporters, stairs and drops.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, Ordering};

use glam::IVec2;

use super::{Grid, GridError, MAX_COST};

static NEXT_VERSION: AtomicU64 = AtomicU64::new(1);

/// Most grids have none, and pay nothing.
#[derive(Clone, Debug, Default)]
pub(crate) struct Links {
    /// By the cells that each leads from and to.
    costs: BTreeMap<[[i32; 2]; 2], f32>,
    /// Differs after every change.
    pub version: u64,
}

impl Grid {
    /// Lets navigators and agents step from one cell to another, one way, for `cost` in all. It
    /// replaces an earlier link, and serves those that can stand on both cells.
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

    /// Where each link leads from and to, and its cost.
    pub fn links(&self) -> impl Iterator<Item = (IVec2, IVec2, f32)> {
        (self.links.costs.iter()).map(|(&[from, to], &cost)| (from.into(), to.into(), cost))
    }

    /// Has the links of `other` in place of its own, as far as both `cell_of` their ends are in it.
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

    pub(crate) fn links_version(&self) -> u64 {
        self.links.version
    }

    fn note_link(&mut self, cell: IVec2) {
        self.links.version = NEXT_VERSION.fetch_add(1, Ordering::Relaxed);
        self.history.record(cell);
    }
}
