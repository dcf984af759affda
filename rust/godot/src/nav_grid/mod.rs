//! NavGrid, the level that every mover reads.

use std::cell::RefCell;

use glam::{Affine2, Vec2};
use godot::classes::notify::NodeNotification;
use godot::prelude::*;
use shamble_core::grid::Grid;

use crate::support::space::Frame;

thread_local! {
    static IN_TREE: RefCell<Vec<InstanceId>> = const { RefCell::new(Vec::new()) };
}

/// The walls and costs of a level, shared by navigators and crowds.
#[derive(GodotClass)]
#[class(tool, init, base = Node)]
pub struct NavGrid {
    /// The side of a cell in world units, used when there is no map.
    #[export]
    #[init(val = 1.0)]
    cell_size: f32,
    grid: Grid,
    base: Base<Node>,
}

#[godot_api]
impl INode for NavGrid {
    fn on_notification(&mut self, what: NodeNotification) {
        let id = self.base().instance_id();
        match what {
            NodeNotification::ENTER_TREE => IN_TREE.with_borrow_mut(|ids| ids.push(id)),
            NodeNotification::EXIT_TREE => {
                IN_TREE.with_borrow_mut(|ids| ids.retain(|other| *other != id));
            }
            _ => {}
        }
    }
}

impl NavGrid {
    pub fn all_in_tree() -> Vec<Gd<Self>> {
        IN_TREE.with_borrow(|ids| {
            ids.iter()
                .filter_map(|id| Gd::try_from_instance_id(*id).ok())
                .collect()
        })
    }

    /// The walls and costs, read from their source first if that has not happened yet.
    pub fn grid(&mut self) -> &Grid {
        &self.grid
    }

    /// Replaces every cell. It emits nothing, so a caller may hold the guard.
    pub fn replace_grid(&mut self, grid: Grid) {
        self.grid = grid;
    }

    /// Where the cells lie in the world now.
    pub fn frame(&self) -> Frame {
        let parent = self.base().get_parent();
        let mut frame = parent.as_ref().and_then(Frame::of).unwrap_or_default();
        frame.to_plane *= Affine2::from_scale(Vec2::splat(self.cell_size));
        frame
    }
}
