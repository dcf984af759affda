//! The nodes that agents have been ordered to chase.
//!
//! The world knows each by its path from the crowd when the order was given, since that is what
//! finds it again after a load. Until then the order sticks to the node, wherever that is moved.

use godot::prelude::*;
use rustc_hash::FxHashMap;
use shamble_core::crowd::{Circle, CrowdId, Raised, World};

use super::properties::CrowdProperties;
use crate::support::placed_node::PlacedNode;
use crate::support::scene::is_disabled;

/// No node's name holds it, so it can set a second node at one path apart.
const NAMESAKE: char = ':';

#[derive(Default)]
pub struct Quarries(FxHashMap<String, PlacedNode>);

impl Quarries {
    /// Returns the name and the body of `target`.
    pub fn add(
        &mut self,
        properties: &CrowdProperties,
        target: Option<Gd<Node>>,
    ) -> Result<(String, Raised<Circle>), String> {
        let node = target
            .filter(Gd::is_instance_valid)
            .ok_or("target is null or has been freed")?;
        let fault = |cause| format!("target \"{}\" {cause}", node.get_name());
        let placed = PlacedNode::of(node.clone())
            .ok_or_else(|| fault("has no position; choose a Node2D or a Node3D"))?;
        let body = body_of(&placed, properties).filter(|_| properties.node.is_inside_tree());
        let body = body.ok_or_else(|| fault("is disabled, or not in one tree with the crowd"))?;
        let known = self.0.iter().find(|(_, known)| known.id() == placed.id());
        if let Some((name, _)) = known {
            return Ok((name.clone(), body));
        }
        let mut name = properties.node.get_path_to(&node).to_string();
        while self.0.contains_key(&name) {
            name.push(NAMESAKE);
        }
        self.0.insert(name.clone(), placed);
        Ok((name, body))
    }

    /// Tells the world where they are, and forgets those that nobody chases.
    pub fn follow(&mut self, properties: &CrowdProperties, world: &mut World, crowd: CrowdId) {
        let mut known = std::mem::take(&mut self.0);
        world.move_chased_targets(crowd, |name| {
            let (name, placed) = known.remove_entry(name).or_else(|| {
                Some((
                    name.to_owned(),
                    PlacedNode::of(at_path(&properties.node, name)?)?,
                ))
            })?;
            let body = body_of(&placed, properties);
            self.0.insert(name, placed);
            body
        });
    }

    pub fn node(&self, crowd: &Gd<Node>, name: &str) -> Option<Gd<Node>> {
        self.0
            .get(name)
            .map_or_else(|| at_path(crowd, name), PlacedNode::node)
    }
}

fn at_path(crowd: &Gd<Node>, name: &str) -> Option<Gd<Node>> {
    crowd.get_node_or_null(name.trim_end_matches(NAMESAKE))
}

fn body_of(placed: &PlacedNode, properties: &CrowdProperties) -> Option<Raised<Circle>> {
    let node = placed.node().filter(|node| node.is_inside_tree())?;
    let body = properties.body_of(placed, properties.target_radius);
    body.filter(|_| node.can_process() || !is_disabled(&node))
}
