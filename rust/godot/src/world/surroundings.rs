//! The targets, obstacles and observers that a crowd finds in the scene.

use glam::Vec2;
use godot::prelude::*;
use shamble_core::crowd::{Circle, CrowdError, MAX_TARGETS, Raised};

use super::properties::CrowdProperties;
use crate::support::groups::GroupMembers;
use crate::support::placed_node::PlacedNode;

/// Something that is left out. It is logged when it begins, and not again while its `key` lasts.
pub struct Fault {
    pub key: Option<InstanceId>,
    pub message: String,
}

#[derive(Default)]
pub struct Surroundings {
    pub target_nodes: Vec<InstanceId>,
    pub targets: Vec<Raised<Circle>>,
    pub obstacles: Vec<Raised<Circle>>,
    pub observers: Vec<Vec2>,
    pub faults: Vec<Fault>,
    target_members: GroupMembers,
    obstacle_members: GroupMembers,
    observer_members: GroupMembers,
}

impl Surroundings {
    pub fn find_targets(&mut self, properties: &CrowdProperties) {
        self.target_nodes.clear();
        self.targets.clear();
        self.faults.clear();
        let own = properties
            .target
            .get()
            .filter(|target| target.is_inside_tree());
        let own = own.map(PlacedNode::of);
        let nodes = match &own {
            Some(own) => own.as_slice(),
            None => (self.target_members).present(Some(&properties.node), &properties.target_group),
        };
        if nodes.len() > MAX_TARGETS {
            let message = format!(
                "{}; the rest are left out",
                CrowdError::TooManyTargets(nodes.len())
            );
            self.faults.push(Fault { key: None, message });
        }
        for node in nodes.iter().take(MAX_TARGETS) {
            if let Some(body) = checked_body(
                properties.body_of(node, properties.target_radius),
                node,
                "target",
                &mut self.faults,
            ) {
                self.target_nodes.push(node.id());
                self.targets.push(body);
            }
        }
    }

    pub fn find_observers(&mut self, properties: &CrowdProperties) {
        self.observers.clear();
        for node in
            (self.observer_members).present(Some(&properties.node), &properties.observer_group)
        {
            let body = checked_body(
                properties.body_of(node, 0.0),
                node,
                "observer",
                &mut self.faults,
            );
            self.observers.extend(body.map(|body| body.flat.center));
        }
    }

    /// This may run a script's getter, so nothing may be bound or borrowed.
    pub fn find_obstacles(&mut self, properties: &CrowdProperties) {
        self.obstacles.clear();
        let asker = Some(&properties.node).filter(|node| node.is_instance_valid());
        for node in self
            .obstacle_members
            .present(asker, &properties.obstacle_group)
        {
            let own = node
                .node()
                .map(|node| node.get("radius"))
                .filter(|own| !own.is_nil());
            let radius = own.and_then(|own| own.try_to_relaxed().ok());
            let radius = radius.unwrap_or(properties.obstacle_radius);
            if let Some(body) = checked_body(
                properties.body_of(node, radius),
                node,
                "obstacle",
                &mut self.faults,
            ) {
                self.obstacles.push(body);
            }
        }
    }
}

fn checked_body(
    body: Option<Raised<Circle>>,
    node: &PlacedNode,
    role: &str,
    faults: &mut Vec<Fault>,
) -> Option<Raised<Circle>> {
    let body = body?;
    let Err(cause) = body.check_body() else {
        return Some(body);
    };
    let message = format!(
        "the {role} \"{}\" is left out: its {cause}",
        node.node()?.get_name()
    );
    faults.push(Fault {
        key: Some(node.id()),
        message,
    });
    None
}
