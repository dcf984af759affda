//! The nodes that agents have been ordered to chase, or are carried by.
//!
//! The core knows each node by a number. A save holds the path from the crowd to the node at that
//! moment, which finds it again in a new scene.

use std::collections::BTreeMap;

use godot::prelude::*;
use rustc_hash::FxHashMap;
use shamble_core::crowd::{Circle, Raised};

use super::properties::CrowdProperties;
use crate::support::node_paths::{node_at, path_between};
use crate::support::placed_node::PlacedNode;
use crate::support::scene::is_disabled;

#[derive(Default)]
pub struct ChasedNodes {
    by_number: BTreeMap<u32, Chased>,
    /// The node that each saved number and path stood for. Loading in the same game then finds it,
    /// even if it has been moved since the save.
    saved: FxHashMap<(u32, String), InstanceId>,
}

enum Chased {
    Node(PlacedNode),
    /// The node is looked up when it is first needed, so a script may create it after the load.
    Loaded(String),
}

impl ChasedNodes {
    /// Returns the number and the body of `target`. An error calls it `argument`.
    pub fn add(
        &mut self,
        properties: &CrowdProperties,
        argument: &str,
        target: Option<Gd<Node>>,
    ) -> Result<(u32, Raised<Circle>), String> {
        let node = target
            .filter(Gd::is_instance_valid)
            .ok_or_else(|| format!("{argument} is null or has been freed"))?;
        let fault = |cause| format!("{argument} \"{}\" {cause}", node.get_name());
        let placed = PlacedNode::of(node.clone())
            .ok_or_else(|| fault("has no position; choose a Node2D or a Node3D"))?;
        let body = body_of(&placed, properties).filter(|_| properties.node.is_inside_tree());
        let body = body.ok_or_else(|| fault("is disabled, or not in one tree with the crowd"))?;
        self.find_loaded(&properties.node);
        let is_it =
            |chased: &Chased| matches!(chased, Chased::Node(known) if known.id() == placed.id());
        let known = self.by_number.iter().find(|(_, chased)| is_it(chased));
        let unused = || (0..).find(|number| !self.by_number.contains_key(number));
        let number = known
            .map(|(&number, _)| number)
            .or_else(unused)
            .unwrap_or_default();
        self.by_number.insert(number, Chased::Node(placed));
        Ok((number, body))
    }

    /// Returns where the nodes with these `numbers` are, and forgets all others.
    pub fn locate(
        &mut self,
        properties: &CrowdProperties,
        mut numbers: Vec<u32>,
    ) -> Vec<(u32, Option<Raised<Circle>>)> {
        numbers.sort_unstable();
        self.by_number
            .retain(|number, _| numbers.binary_search(number).is_ok());
        self.find_loaded(&properties.node);
        let body = |number| match self.by_number.get(&number)? {
            Chased::Node(placed) => body_of(placed, properties),
            Chased::Loaded(_) => None,
        };
        numbers
            .into_iter()
            .map(|number| (number, body(number)))
            .collect()
    }

    pub fn node(&mut self, crowd: &Gd<Node>, number: u32) -> Option<Gd<Node>> {
        self.find_loaded(crowd);
        match self.by_number.get(&number)? {
            Chased::Node(placed) => placed.node(),
            Chased::Loaded(_) => None,
        }
    }

    /// Returns the number of each node, and its id if it has been found.
    pub fn ids(&self) -> impl Iterator<Item = (u32, Option<InstanceId>)> {
        self.by_number.iter().map(|(&number, chased)| match chased {
            Chased::Node(placed) => (number, Some(placed.id())),
            Chased::Loaded(_) => (number, None),
        })
    }

    /// The path of a node that has gone is empty.
    pub fn save(&mut self, crowd: &Gd<Node>) -> Vec<(u32, String)> {
        self.saved.retain(|_, node| node.lookup_validity());
        let path_of = |(&number, chased): (_, &Chased)| match chased {
            Chased::Loaded(path) => (number, path.clone()),
            Chased::Node(placed) => {
                let path = placed.node().and_then(|node| path_between(crowd, &node));
                let entry = (number, path.unwrap_or_default());
                self.saved.insert(entry.clone(), placed.id());
                entry
            }
        };
        self.by_number.iter().map(path_of).collect()
    }

    pub fn load(&mut self, paths: Vec<(u32, String)>) {
        let chased = |entry: (u32, String)| {
            let node = self
                .saved
                .get(&entry)
                .and_then(|&id| Gd::<Node>::try_from_instance_id(id).ok());
            let placed = node
                .filter(|node| node.is_inside_tree())
                .and_then(PlacedNode::of);
            (
                entry.0,
                placed.map_or(Chased::Loaded(entry.1), Chased::Node),
            )
        };
        self.by_number = paths.into_iter().map(chased).collect();
    }

    fn find_loaded(&mut self, crowd: &Gd<Node>) {
        for chased in self.by_number.values_mut() {
            if let Chased::Loaded(path) = chased
                && let Some(placed) = node_at(crowd, path).and_then(PlacedNode::of)
            {
                *chased = Chased::Node(placed);
            }
        }
    }
}

fn body_of(placed: &PlacedNode, properties: &CrowdProperties) -> Option<Raised<Circle>> {
    let node = placed.node().filter(|node| node.is_inside_tree())?;
    let body = properties.body_of(placed, properties.target_radius);
    body.filter(|_| node.can_process() || !is_disabled(&node))
}
