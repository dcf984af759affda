//! Declares CrowdMultiMesh, CrowdMultiMesh2D and their kinds.

mod agent_nodes;
mod agents;
mod calls;
mod class;
mod clip_choices;
mod damage;
mod debug;
mod kind;
mod notifications;
mod orders;
mod preview;
mod queries;
mod spawning;
mod warnings;

use std::cell::OnceCell;

use godot::classes::notify::{CanvasItemNotification, Node3DNotification};
use godot::classes::{
    IMultiMeshInstance2D, IMultiMeshInstance3D, Mesh, MultiMeshInstance2D, MultiMeshInstance3D,
};
use godot::global::Error;
use godot::prelude::*;
use godot::register::info::PropertyInfo;
use godot::register::property::Var;
use shamble_core::crowd::{
    AgentState, Command, Kind, MAX_AGENTS, MAX_DISTANCE, MAX_RADIUS, MAX_THREADS, MIN_RADIUS, Rules,
};

use crate::looks::kinds::KindStyle;
use crate::nav_grid::NavGrid;
use crate::render::extras::KindExtras;
use crate::render::renderer::Appearance;
use crate::render::renderer_2d::Renderer2d;
use crate::render::renderer_3d::Renderer3d;
use crate::support::bounded::{Bounded, ColorProperty, bounded, note_edit, to_tint};
use crate::support::check::Member;
use crate::support::link::Link;
use crate::support::scene;
use crate::support::space::{Point, to_raised};
use crate::weapons::effect::CrowdEffect;
use crate::world::SharedCrowd;
use crate::world::class::CrowdWorld;
use crate::world::events::pack_ids;
use crate::world::kind_list::KindList;
use crate::world::member::WorldMember;
use crate::world::properties::{CrowdProperties, CrowdSettings};
use agent_nodes::agent_node_methods;
use agents::agent_methods;
use calls::{call, unpack_ids};
use class::crowd_class;
use damage::damage_methods;
use kind::{CrowdKind, CrowdKind2D, GUARD_RADII, kind_of};
use notifications::{CrowdClass, Internals};
use orders::order_methods;
use queries::query_methods;
use spawning::spawn_methods;
use warnings::{hide_unused, warn_if_unused};

crowd_class! {
    /// Moves and draws thousands of agents in 3D, which chase a target without overlapping each
    /// other.
    ///
    /// ```gdscript
    /// var player := Node3D.new()
    /// add_child(player)
    /// var horde := CrowdMultiMesh.new()
    /// horde.target = player
    /// add_child(horde)
    /// var id := horde.spawn(Vector3(5, 0, 0))
    /// horde.damage(id, 1.0)
    /// ```
    ///
    /// See [code]docs/crowd-multi-mesh.md[/code] in the manual.
    ///
    /// Set [member target] and the agents walk to it, around the walls of the nearest [NavGrid] if
    /// the scene has one. They are drawn as animated zombies until you set [member mesh] or
    /// [member CrowdKind.scene]. If the grid has heights, they walk on those. Otherwise they stand
    /// at this node's global Y, or on the floor of a [GridMap].
    ///
    /// An agent is not a node. Scripts refer to it by an id, which is valid until it dies and is
    /// never reused. Positions are global. The agents move along when their grid moves, but not
    /// when only this node moves.
    ///
    /// A hidden crowd is still simulated but is not drawn, and neither is a crowd in a dedicated
    /// server export. To step or save all the crowds on a grid together, use
    /// [method get_crowd_world].
    CrowdMultiMesh: MultiMeshInstance3D, IMultiMeshInstance3D, Node3DNotification, Renderer3d, CrowdKind;
    point: Vector3, points: PackedVector3Array, area: Aabb, transform: Transform3D;
    unit: "m", speed_unit: "m/s", radius: 0.5, speed: 3.0, full_rate_distance: 32.0;
    height: use_height, agents_landed;
}

crowd_class! {
    /// Moves and draws thousands of agents in 2D, which chase a target without overlapping each
    /// other.
    ///
    /// ```gdscript
    /// var player := Node2D.new()
    /// add_child(player)
    /// var horde := CrowdMultiMesh2D.new()
    /// horde.target = player
    /// add_child(horde)
    /// var id := horde.spawn(Vector2(80, 0))
    /// horde.damage(id, 1.0)
    /// ```
    ///
    /// See [code]docs/crowd-multi-mesh.md[/code] in the manual.
    ///
    /// Set [member target] and the agents walk to it, around the walls of the nearest [NavGrid] if
    /// the scene has one. They are drawn as animated zombies until you set
    /// [member MultiMeshInstance2D.texture], [member mesh] or [member CrowdKind2D.sprite_frames].
    /// Sprites that are lower on the screen are drawn on top. With
    /// [member CanvasItem.y_sort_enabled], they are also sorted among other nodes and tiles.
    ///
    /// An agent is not a node. Scripts refer to it by an id, which is valid until it dies and is
    /// never reused. Positions are global. The agents move along when their grid moves, but not
    /// when only this node moves.
    ///
    /// A hidden crowd is still simulated but is not drawn, and neither is a crowd in a dedicated
    /// server export. To step or save all the crowds on a grid together, use
    /// [method get_crowd_world].
    CrowdMultiMesh2D: MultiMeshInstance2D, IMultiMeshInstance2D, CanvasItemNotification, Renderer2d, CrowdKind2D;
    point: Vector2, points: PackedVector2Array, area: Rect2, transform: Transform2D;
    unit: "px", speed_unit: "px/s", radius: 8.0, speed: 48.0, full_rate_distance: 512.0;
    /// If this is on, each sprite turns to face the way it walks, which suits art seen from above.
    flag: rotate_sprites;
}
