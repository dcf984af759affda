//! Paths between nodes that stay valid when a scene is built again.
//!
//! Godot gives an unnamed node a name such as `@Node3D@12`, whose number differs from run to run. In
//! these paths such a node is `@` and its index among the siblings that have generated names.

use godot::prelude::*;

use super::scene::lineage;

const GENERATED: char = '@';

/// Returns the node's name, unless Godot generated it.
pub fn given_name(node: &Gd<Node>) -> Option<String> {
    Some(node.get_name().to_string()).filter(|name| !name.starts_with(GENERATED))
}

/// Returns `None` if the nodes have no common ancestor.
pub fn path_between(from: &Gd<Node>, to: &Gd<Node>) -> Option<String> {
    let down: Vec<_> = lineage(to).collect();
    let (steps_up, steps_down) = lineage(from).enumerate().find_map(|(steps_up, ancestor)| {
        Some((steps_up, down.iter().position(|node| *node == ancestor)?))
    })?;
    let mut parts = vec![".".to_owned()];
    parts.resize(1 + steps_up, "..".to_owned());
    for pair in down[..=steps_down].windows(2).rev() {
        let by_order = || {
            Some(format!(
                "{GENERATED}{}",
                unnamed_children(&pair[1]).position(|child| child == pair[0])?
            ))
        };
        parts.push(given_name(&pair[0]).or_else(by_order)?);
    }
    Some(parts.join("/"))
}

pub fn node_at(from: &Gd<Node>, path: &str) -> Option<Gd<Node>> {
    path.split('/').try_fold(from.clone(), |node, part| {
        match part
            .strip_prefix(GENERATED)
            .and_then(|index| index.parse().ok())
        {
            Some(index) => unnamed_children(&node).nth(index),
            None => node.get_node_or_null(part),
        }
    })
}

fn unnamed_children(parent: &Gd<Node>) -> impl Iterator<Item = Gd<Node>> {
    let children = (0..parent.get_child_count()).filter_map(|index| parent.get_child(index));
    children.filter(|child| given_name(child).is_none())
}
