//! Lists the active members of a group of targets or obstacles.

use godot::classes::Viewport;
use godot::prelude::*;

use super::placed_node::PlacedNode;
use super::scene::is_disabled;

/// Caches the members from the last call, because casting the nodes is most of the cost.
#[derive(Default)]
pub struct GroupMembers(Vec<PlacedNode>);

impl GroupMembers {
    /// Returns the members that are a Node2D or Node3D, share a World2D or World3D with `asker`,
    /// and are not disabled. The list is empty if `asker` is missing or outside the tree.
    pub fn present(&mut self, asker: Option<&Gd<Node>>, group: &StringName) -> &[PlacedNode] {
        let mut known = std::mem::take(&mut self.0).into_iter().peekable();
        let asker = asker.filter(|_| !group.is_empty());
        if let Some((tree, viewport)) =
            asker.and_then(|node| node.get_tree_or_null().zip(node.get_viewport()))
        {
            let nodes = tree.get_nodes_in_group(group).upcast_any_array();
            let members = nodes.iter_shared().filter_map(|node| {
                let same = known.next_if(|member| Some(member.id()) == node.object_id());
                same.or_else(|| PlacedNode::of(node.try_to().ok()?))
            });
            self.0
                .extend(members.filter(|member| is_present(member, &viewport) == Some(true)));
        }
        &self.0
    }
}

fn is_present(member: &PlacedNode, viewport: &Gd<Viewport>) -> Option<bool> {
    let node = member.node()?;
    let own = node.get_viewport()?;
    let shares_world = own == *viewport
        || match member {
            PlacedNode::Flat(_) => own.find_world_2d() == viewport.find_world_2d(),
            PlacedNode::Spatial(_) => own.find_world_3d() == viewport.find_world_3d(),
        };
    Some(shares_world && (node.can_process() || !is_disabled(&node)))
}
