//! A crowd node's properties, as the shared code reads them.

use godot::prelude::*;
use godot::register::info::{PropertyInfo, PropertyUsageFlags};
use shamble_core::crowd::{Circle, CrowdError, Kind, MAX_KINDS, Raised, Rules, WallRadius};

use crate::support::check::Member;
use crate::support::link::Link;
use crate::support::placed_node::{PlacedNode, frame_of};
use crate::support::scene::in_editor;
use crate::support::warnings::those_that_apply;

const WIDEST_RADIUS_IN_CELLS: f32 = 2.0;
const WIDEST_KIND_RADIUS_IN_CELLS: f32 = 16.0;

pub struct CrowdProperties {
    pub node: Gd<Node>,
    pub target: Link<Node>,
    pub target_group: StringName,
    pub target_radius: f32,
    pub obstacle_group: StringName,
    pub obstacle_radius: f32,
    /// From the node's own properties. It stands in for an empty slot of `kinds`.
    pub own_kind: Kind,
    pub kinds: Vec<Option<Kind>>,
    pub has_too_many_kinds: bool,
    pub rules: Rules,
    pub initial_count: usize,
    pub seed: i64,
    pub is_manual: bool,
    pub thread_count: usize,
}

impl CrowdProperties {
    /// A target or an obstacle where it is now, unless it has been freed.
    pub fn body_of(&self, node: &PlacedNode, radius: f32) -> Option<Raised<Circle>> {
        let frame = node.frame()?;
        Some(Raised {
            flat: Circle::new(frame.to_plane.translation, radius),
            height: self.rules.uses_height.then_some(frame.height),
        })
    }

    /// Never empty.
    pub fn all_kinds(&self) -> Vec<Kind> {
        let listed = self.kinds.iter().map(|kind| kind.unwrap_or(self.own_kind));
        listed
            .chain(self.kinds.is_empty().then_some(self.own_kind))
            .collect()
    }

    /// A script's `kind` argument as an index.
    pub fn kind_index(&self, kind: i64) -> Result<usize, String> {
        let last = self.kinds.len().saturating_sub(1);
        match usize::try_from(kind).ok().filter(|&index| index <= last) {
            None => Err(CrowdError::NoSuchKind { kind, last }.to_string()),
            Some(index) if self.kinds.get(index) == Some(&None) => {
                Err(format!("kind {kind} is an empty slot of kinds"))
            }
            Some(index) => Ok(index),
        }
    }

    /// Whether the properties give the agents anything to do.
    pub fn has_purpose(&self) -> bool {
        let wanders = |kind: &Kind| kind.wander_speed > 0.0;
        self.target.get().is_some()
            || !self.target_group.is_empty()
            || self.rules.team != 0
            || self.kinds.iter().flatten().any(wanders)
    }

    /// `cell_area` is that of the grid, if there is one.
    pub fn warnings(&self, cell_area: Option<f32>, is_idle: bool) -> PackedStringArray {
        let (target, kinds) = (self.target.get(), self.all_kinds());
        let sinks = |kind: &Kind| {
            let (radius, widest) = match kind.wall_radius {
                WallRadius::Body => (kind.breed.radius, WIDEST_KIND_RADIUS_IN_CELLS),
                WallRadius::Given(radius) => (radius, WIDEST_KIND_RADIUS_IN_CELLS),
                WallRadius::HalfCell => (kind.breed.radius, WIDEST_RADIUS_IN_CELLS),
            };
            cell_area.is_some_and(|area| area > 0.0 && radius > widest * area.sqrt())
        };
        let cannot_reach = |kind: &Kind| {
            kind.attack
                .is_some_and(|attack| attack.range < kind.keep_distance)
        };
        let too_many = format!("Only the first {MAX_KINDS} of Kinds are used. Remove the rest.");
        those_that_apply([
            (
                is_idle,
                "The agents have nothing to chase. Set Target or Target Group.",
            ),
            (self.has_too_many_kinds, &too_many),
            (
                target.is_some_and(|target| frame_of(&target).is_none()),
                "Target has no position. Choose a Node2D or a Node3D.",
            ),
            (
                self.kinds.contains(&None),
                "A slot of Kinds is empty. Make a new kind there, or remove the slot.",
            ),
            (
                kinds.iter().any(sinks),
                "An agent is many cells wide, and will sink into walls. Lower Radius, or raise the NavGrid's Cell Size.",
            ),
            (
                kinds.iter().any(cannot_reach),
                "A kind keeps farther away than it can strike. Raise its Attack Range to its Keep Distance.",
            ),
        ])
    }
}

pub fn hide_unused(property: &mut PropertyInfo, unused: &[&str]) {
    // It is generated, and would add megabytes to the scene.
    if property.property_name == "multimesh" {
        property.usage = PropertyUsageFlags::NONE;
    } else if unused.iter().any(|&name| property.property_name == name) {
        property.usage = PropertyUsageFlags::STORAGE;
    }
}

/// A scene sets its stored values before the node is in the tree, which is no mistake.
pub fn warn_if_unused(member: Member, node: &Node, is_used: bool) {
    if !is_used && !in_editor() && node.is_inside_tree() {
        member.warn("it has no effect while kinds is in use; set it on a kind instead");
    }
}
