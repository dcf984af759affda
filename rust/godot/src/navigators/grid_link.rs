//! Which grid a navigator walks on.

use godot::prelude::*;

use crate::nav_grid::NavGrid;
use crate::support::direct::{self, Handle};
use crate::support::scene::nearest_grid;

/// The `grid` property, or else the nearest grid.
#[derive(Default)]
pub struct GridLink {
    /// It may have been freed.
    chosen: Option<Gd<NavGrid>>,
    /// The nearest grid, and the state of the tree in which it was.
    nearest: Option<(u64, Option<Gd<NavGrid>>)>,
}

impl GridLink {
    pub fn choose(&mut self, grid: Option<Gd<NavGrid>>) {
        self.chosen = grid;
    }

    pub fn chosen(&self) -> Option<Gd<NavGrid>> {
        self.chosen.as_ref().filter(|grid| is_alive(grid)).cloned()
    }

    pub fn forget_nearest(&mut self) {
        self.nearest = None;
    }

    /// `node` is the navigator while it is in the tree. The grid is lent, as a clone would have
    /// to be checked and looked up anew.
    pub fn resolve(&mut self, node: Option<&Gd<Node>>) -> Option<&mut Gd<NavGrid>> {
        if self.chosen.as_ref().is_some_and(is_alive) {
            return self.chosen.as_mut();
        }
        let now = NavGrid::tree_changes();
        if self.nearest.as_ref().is_none_or(|(then, _)| *then != now) {
            self.nearest = Some((now, nearest_grid(node?)));
        }
        self.nearest.as_mut()?.1.as_mut()
    }
}

fn is_alive(grid: &Gd<NavGrid>) -> bool {
    direct::is_inside_tree(Handle::of(grid)).is_some()
}
