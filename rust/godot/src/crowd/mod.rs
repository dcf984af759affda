//! CrowdMultiMesh and CrowdMultiMesh2D, and their kinds.

mod calls;
mod class;
mod kind;
mod notifications;
mod preview;
mod warnings;

use godot::classes::notify::{CanvasItemNotification, Node3DNotification};
use godot::classes::{
    IMultiMeshInstance2D, IMultiMeshInstance3D, Mesh, MultiMeshInstance2D, MultiMeshInstance3D,
};
use godot::global::Error;
use godot::prelude::*;
use godot::register::info::PropertyInfo;
use godot::register::property::Var;
use shamble_core::crowd::{
    AgentState, Command, MAX_AGENTS, MAX_DISTANCE, MAX_RADIUS, MAX_THREADS, MIN_RADIUS, Rules,
};

use crate::nav_grid::NavGrid;
use crate::render::renderer::Appearance;
use crate::render::renderer_2d::Renderer2d;
use crate::render::renderer_3d::Renderer3d;
use crate::support::bounded::{Bounded, TintProperty, bounded, note_edit};
use crate::support::check::Member;
use crate::support::link::Link;
use crate::support::scene;
use crate::support::space::Point;
use crate::world::class::CrowdWorld;
use crate::world::events::pack_ids;
use crate::world::properties::{CrowdProperties, CrowdSettings};
use calls::{call, to_plane, unpack_ids};
use class::crowd_class;
use kind::{CrowdKind, CrowdKind2D, KindList, kind_of, to_tint};
use notifications::{CrowdClass, Internals};
use warnings::{hide_unused, warn_if_unused};

crowd_class! {
    /// Thousands of enemies in 3D that chase a target, pack without overlap and are drawn as instances.
    ///
    /// Set [member target] and the agents walk to it, round the walls of the nearest [NavGrid] if the scene has one. With no [member mesh] and no [member CrowdKind.scene] they are animated zombies. They walk on the grid's heights if it has any, and otherwise stand at this node's global Y or on a [GridMap]'s floor.
    ///
    /// An agent is not a node. Scripts know it by an id, which stays valid until it dies and is never reused. Positions are global. The agents ride along when their grid moves, and stay when only this node does.
    CrowdMultiMesh: MultiMeshInstance3D, IMultiMeshInstance3D, Node3DNotification, Renderer3d, CrowdKind;
    point: Vector3, points: PackedVector3Array, area: Aabb;
    unit: "m", speed_unit: "m/s", radius: 0.5, speed: 3.0;
    height: use_height;
}

crowd_class! {
    /// Thousands of enemies in 2D that chase a target, pack without overlap and are drawn as instances.
    ///
    /// Set [member target] and the agents walk to it, round the walls of the nearest [NavGrid] if the scene has one. With no [member MultiMeshInstance2D.texture], [member mesh] or [member CrowdKind2D.sprite_frames] they are animated zombies. Lower sprites are drawn on top, and with [member CanvasItem.y_sort_enabled] they sort among other nodes and tiles too.
    ///
    /// An agent is not a node. Scripts know it by an id, which stays valid until it dies and is never reused. Positions are global. The agents ride along when their grid moves, and stay when only this node does.
    CrowdMultiMesh2D: MultiMeshInstance2D, IMultiMeshInstance2D, CanvasItemNotification, Renderer2d, CrowdKind2D;
    point: Vector2, points: PackedVector2Array, area: Rect2;
    unit: "px", speed_unit: "px/s", radius: 8.0, speed: 48.0;
    /// Turns each sprite to face its way, for art seen from above. Otherwise a sprite stays upright and is mirrored when it walks left. Draw it facing right.
    flag: rotate_sprites;
}
