//! Finding things in the scene tree.

use godot::prelude::*;

use super::link::Link;
use crate::nav_grid::NavGrid;

/// The node steps itself on every physics tick.
pub const UPDATE_PHYSICS: i32 = 0;
/// The node steps only when a script calls `step`.
pub const UPDATE_MANUAL: i32 = 1;

pub fn in_editor() -> bool {
    godot::init::is_editor_hint()
}

/// The NavGrid that shares the closest ancestor with `node`.
pub fn nearest_grid(node: &Gd<Node>) -> Option<Gd<NavGrid>> {
    let grids = NavGrid::all_in_tree();
    std::iter::successors(Some(node.clone()), |node| node.get_parent()).find_map(|ancestor| {
        grids
            .iter()
            .find(|grid| {
                grid.instance_id() == ancestor.instance_id() || ancestor.is_ancestor_of(*grid)
            })
            .cloned()
    })
}

/// What `node` chases: `target`, or else the members of `group`. Only nodes in the tree count.
pub fn targets(node: &Gd<Node>, target: &Link<Node>, group: &StringName) -> Vec<Gd<Node>> {
    if let Some(target) = target.get().filter(|target| target.is_inside_tree()) {
        return vec![target];
    }
    match node.get_tree_or_null() {
        Some(tree) if !group.is_empty() => tree.get_nodes_in_group(group).iter_shared().collect(),
        _ => Vec::new(),
    }
}
