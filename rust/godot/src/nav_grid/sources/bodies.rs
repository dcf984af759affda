//! Finds the nodes whose collision is part of a level.

use godot::classes::{StaticBody2D, StaticBody3D, collision_object_2d, collision_object_3d};
use godot::prelude::*;

use super::reading::ReadResult;
use crate::support::scene::is_disabled;

/// The physics layers that are read, and those among them that stop sight.
#[derive(Clone, Copy)]
pub struct Masks {
    pub collision: u32,
    pub sight: u32,
}

/// The classes that can be part of a level's collision.
const COLLIDERS: [&str; 5] = [
    "StaticBody2D",
    "TileMapLayer",
    "StaticBody3D",
    "CSGShape3D",
    "GridMap",
];
const LINKS: [&str; 2] = ["NavigationLink2D", "NavigationLink3D"];

#[derive(Clone, Copy, PartialEq)]
enum NodeRole {
    Collider,
    Link,
    Viewport,
    Other,
}

impl NodeRole {
    fn of(node: &Gd<Node>) -> Self {
        match COLLIDERS.iter().any(|&class| node.is_class(class)) {
            true => Self::Collider,
            false if LINKS.iter().any(|&class| node.is_class(class)) => Self::Link,
            false if node.is_class("Viewport") => Self::Viewport,
            false => Self::Other,
        }
    }
}

/// Calls `visit` with `root` and its descendants, if they can have static collision. It skips other
/// viewports and nodes that are queued for deletion. Returns the link nodes that it has passed.
pub fn visit_colliders(
    root: &Gd<Node>,
    mut visit: impl FnMut(Gd<Node>) -> ReadResult<()>,
) -> ReadResult<Vec<InstanceId>> {
    // Testing a node's class is slow, and a level has few classes.
    let mut roles: Vec<(GString, NodeRole)> = Vec::new();
    let (mut waiting, mut links) = (vec![root.clone()], Vec::new());
    while let Some(node) = waiting.pop() {
        let class = node.get_class();
        let known = roles
            .iter()
            .find(|(other, _)| other.chars() == class.chars());
        let role = match known {
            Some(&(_, role)) => role,
            None => roles.push_mut((class, NodeRole::of(&node))).1,
        };
        if (role == NodeRole::Viewport && node != *root) || node.is_queued_for_deletion() {
            continue;
        }
        let children = 0..node.get_child_count_ex().include_internal(true).done();
        waiting.extend(
            children.filter_map(|index| node.get_child_ex(index).include_internal(true).done()),
        );
        match role {
            NodeRole::Collider => visit(node)?,
            NodeRole::Link => links.push(node.instance_id()),
            NodeRole::Viewport | NodeRole::Other => {}
        }
    }
    Ok(links)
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
