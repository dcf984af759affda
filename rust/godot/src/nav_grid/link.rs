//! Finds the grid that a navigator or crowd uses.

use std::rc::Rc;

use godot::prelude::*;

use super::NavGrid;
use super::state::SharedGrid;
use crate::support::link::Link;

/// Resolves to the `grid` property if it is set, and otherwise to the nearest grid.
#[derive(Default)]
pub struct GridLink {
    pub chosen: Link<NavGrid>,
    /// Caches the nearest grid, with the value of `SharedGrid::tree_changes` when it was found.
    nearest: Option<(u64, Option<InstanceId>)>,
}

impl GridLink {
    pub fn forget_nearest(&mut self) {
        self.nearest = None;
    }

    /// `node` is the navigator or crowd, or `None` while that is outside the tree.
    #[inline]
    pub fn resolve(&mut self, node: Option<&Gd<Node>>) -> Option<Rc<SharedGrid>> {
        self.chosen.id().and_then(SharedGrid::of).or_else(|| {
            let (node, now) = (node?, SharedGrid::tree_changes());
            if self.nearest.is_none_or(|(then, _)| then != now) {
                self.nearest = Some((
                    now,
                    SharedGrid::nearest(node).map(|grid| grid.instance_id()),
                ));
            }
            SharedGrid::of(self.nearest?.1?)
        })
    }
}
