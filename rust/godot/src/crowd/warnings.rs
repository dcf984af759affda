//! Lists a crowd node's configuration warnings, and hides its unused properties in the inspector.

use godot::prelude::*;
use godot::register::info::{PropertyInfo, PropertyUsageFlags};
use shamble_core::crowd::{Kind, MAX_KINDS, WallRadius};

use crate::support::check::Member;
use crate::support::placed_node::frame_of;
use crate::support::scene::in_editor;
use crate::support::warnings::those_that_apply;
use crate::world::properties::{CrowdProperties, CrowdSettings};

/// Above these radii, agents sink into walls. The first is for the node's own kind, which walls
/// keep out by only half a cell, and the second is for a kind resource.
const WIDEST_RADIUS_IN_CELLS: f32 = 2.0;
const WIDEST_KIND_RADIUS_IN_CELLS: f32 = 16.0;

/// Returns the warnings that apply. `cell_area` is the area of one cell, if there is a grid.
/// `may_be_idle` means that no script is expected to give the agents something to do.
pub fn warnings(
    properties: &CrowdProperties,
    settings: &CrowdSettings,
    cell_area: Option<f32>,
    may_be_idle: bool,
) -> PackedStringArray {
    let kinds = || settings.kinds.iter();
    let has_purpose = properties.has_targets()
        || settings.rules.team != 0
        || kinds().any(|kind| kind.wander_speed > 0.0);
    let sinks = |kind: &Kind| {
        let (radius, widest) = match kind.wall_radius {
            WallRadius::Body => (kind.radius, WIDEST_KIND_RADIUS_IN_CELLS),
            WallRadius::Given(radius) => (radius, WIDEST_KIND_RADIUS_IN_CELLS),
            WallRadius::HalfCell => (kind.radius, WIDEST_RADIUS_IN_CELLS),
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
            may_be_idle && !has_purpose,
            "The agents have nothing to chase. Set Target or Target Group.",
        ),
        (
            settings
                .list
                .as_ref()
                .is_some_and(|list| list.len() > MAX_KINDS),
            &too_many,
        ),
        (
            (properties.target.get()).is_some_and(|target| frame_of(&target).is_none()),
            "Target has no position. Choose a Node2D or a Node3D.",
        ),
        (
            settings.slots.contains(&None),
            "A slot of Kinds is empty. Make a new kind there, or remove the slot.",
        ),
        (
            kinds().any(sinks),
            "An agent is many cells wide, and will sink into walls. Lower Radius, or raise the \
            NavGrid's Cell Size.",
        ),
        (
            kinds().any(cannot_reach),
            "A kind keeps farther away than it can attack. Raise its Attack Range to its Keep \
            Distance.",
        ),
    ])
}

pub fn hide_unused(property: &mut PropertyInfo, unused: &[&str]) {
    // The MultiMesh is generated, and would add megabytes to the scene.
    if property.property_name == "multimesh" {
        property.usage = PropertyUsageFlags::NONE;
    } else if unused.iter().any(|&name| property.property_name == name) {
        property.usage = PropertyUsageFlags::STORAGE;
    }
}

/// Warns when a game sets a property that has no effect. A scene sets its stored values before the
/// node enters the tree, and that causes no warning.
pub fn warn_if_unused(member: Member, node: &Node, is_used: bool) {
    if !is_used && !in_editor() && node.is_inside_tree() {
        member.warn("it has no effect while kinds is in use; set it on a kind instead");
    }
}
