//! Keeps a world up to date with its grid, and each crowd at the height of its ground.

use std::rc::Rc;

use godot::prelude::*;
use shamble_core::crowd::{Command, CrowdError, Elevation};
use shamble_core::grid::Revision;

use super::{CrowdNode, Location, SharedWorld};
use crate::nav_grid::SharedGrid;
use crate::support::placed_node::{PlacedNode, outermost_transform};
use crate::support::space::Frame;

/// What a world stands on.
#[derive(Clone, Copy, PartialEq)]
pub enum Ground {
    Open,
    Grid(Revision, Frame),
    /// The level has a scale of zero or is leaving the tree. The crowds wait.
    Unavailable,
    Refused(CrowdError),
}

impl Ground {
    pub fn is_usable(self) -> bool {
        matches!(self, Self::Open | Self::Grid(..))
    }
}

impl SharedWorld {
    #[inline]
    pub fn grid(&self) -> Option<Rc<SharedGrid>> {
        SharedGrid::of(self.grid.get()?)
    }

    /// Gives the core the cells and the position that the grid has now.
    #[inline]
    pub(super) fn follow_grid(&self) -> Ground {
        self.stand_on(self.grid().as_deref())
    }

    #[inline]
    fn stand_on(&self, grid: Option<&SharedGrid>) -> Ground {
        let Some(grid) = grid else {
            self.core.borrow_mut().clear_grid();
            return Ground::Open;
        };
        let mut state = grid.open();
        let frame = state.frame();
        if state.layout().is_collapsed(&frame) {
            return Ground::Unavailable;
        }
        let (cells, layout) = (state.cells(), state.layout().serial.unwrap_or_default());
        match self
            .core
            .borrow_mut()
            .set_grid(cells, state.tiling(), frame.to_plane, layout)
        {
            Ok(()) => Ground::Grid(cells.revision(), frame),
            Err(cause) => Ground::Refused(cause),
        }
    }
}

impl CrowdNode {
    /// Returns the grid of the node's world. A world that the node has to itself uses the node's.
    #[inline]
    pub fn find_grid(&mut self) -> Option<Rc<SharedGrid>> {
        if self.world.home.is_some() {
            return self.world.grid();
        }
        let node = self.in_tree().cloned();
        let grid = self.grid.resolve(node.as_ref());
        self.world.grid.set(grid.as_ref().map(|grid| grid.id));
        grid
    }

    /// Brings the world up to date with the grid, and the crowd with the height of its ground.
    #[inline]
    pub fn follow_grid(&mut self) -> Ground {
        // The nodes that have already left the tree no longer know their global transforms.
        if matches!(self.location, Location::Leaving) {
            return Ground::Unavailable;
        }
        let grid = self.find_grid();
        let ground = self.world.stand_on(grid.as_deref());
        if self.core().host_names().is_some() {
            let elevation = self.core().elevation(self.crowd);
            self.elevation = elevation;
        } else if let PlacedNode::Spatial(node) = &self.placed {
            let elevation = elevation_of(node, grid.as_deref(), ground);
            if std::mem::replace(&mut self.elevation, elevation) != elevation {
                _ = self
                    .core()
                    .apply(self.crowd, Command::SetElevation(elevation));
            }
        }
        ground
    }
}

/// On level ground a crowd stands at its node's Y. A GridMap's floor may be anywhere in its storey,
/// so there the node's Y counts only within the storey, or above it if the node was lifted on
/// purpose.
#[inline]
fn elevation_of(node: &Gd<Node3D>, grid: Option<&SharedGrid>, ground: Ground) -> Elevation {
    let own = outermost_transform(node).unwrap_or_default().origin.y;
    let (Some(grid), Ground::Grid(_, frame)) = (grid, ground) else {
        return Elevation {
            base: own,
            scale: 1.0,
        };
    };
    let state = grid.unread();
    let is_off_storey = |storey: f32| {
        own < frame.height || (own > frame.global_height(storey) && node.get_position().y == 0.0)
    };
    let is_on_grid =
        state.cells().has_heights() || state.layout().storey.is_some_and(is_off_storey);
    Elevation {
        base: if is_on_grid { frame.height } else { own },
        scale: frame.up,
    }
}
