//! Finds the nodes whose collision is part of a level.

use godot::classes::{StaticBody2D, StaticBody3D};
use godot::classes::{Viewport, collision_object_2d, collision_object_3d};
use godot::prelude::*;

use super::reading::ReadResult;
use crate::support::scene::is_disabled;

/// The physics layers that are read, and those among them that stop sight.
#[derive(Clone, Copy)]
pub struct Masks {
    pub collision: u32,
    pub sight: u32,
}

/// Calls `visit` with `root` and its descendants. It skips other viewports and nodes that are
/// queued for deletion.
pub fn visit_nodes(
    root: &Gd<Node>,
    mut visit: impl FnMut(Gd<Node>) -> ReadResult<()>,
) -> ReadResult<()> {
    let mut waiting = vec![root.clone()];
    while let Some(node) = waiting.pop() {
        let is_elsewhere = node != *root && node.clone().try_cast::<Viewport>().is_ok();
        if !is_elsewhere && !node.is_queued_for_deletion() {
            let children = 0..node.get_child_count_ex().include_internal(true).done();
            waiting.extend(
                children.filter_map(|index| node.get_child_ex(index).include_internal(true).done()),
            );
            visit(node)?;
        }
    }
    Ok(())
}

/// Returns whether the body is on a layer of `mask` and has not been removed from the physics world
/// by its process mode.
pub fn counts_2d(body: &Gd<StaticBody2D>, mask: u32) -> bool {
    let leaves = body.get_disable_mode() == collision_object_2d::DisableMode::REMOVE;
    body.get_collision_layer() & mask != 0 && !(leaves && is_off(body.clone().upcast()))
}

pub fn counts_3d(body: &Gd<StaticBody3D>, mask: u32) -> bool {
    let leaves = body.get_disable_mode() == collision_object_3d::DisableMode::REMOVE;
    body.get_collision_layer() & mask != 0 && !(leaves && is_off(body.clone().upcast()))
}

fn is_off(node: Gd<Node>) -> bool {
    node.is_inside_tree() && !node.can_process() && is_disabled(&node)
}
