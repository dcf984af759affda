//! MazeNavigator's declarations.

mod driving;
mod methods;

use std::rc::Rc;

use godot::classes::notify::NodeNotification;
use godot::prelude::*;
use shamble_core::grid::DiagonalMode;
use shamble_core::navigation::{Navigator, NavigatorSettings, State};

use super::grid_link::GridLink;
use super::pilot::{Order, Pilot};
use super::shell::{MAX_AMOUNT, Shell, set_amount};
use crate::debug::Overlay;
use crate::nav_grid::NavGrid;

use crate::support::scene;

/// Walks its parent to a target down a distance field that all chasers of that target share.
///
/// Add it as a child of a [Node2D] or [Node3D] and set [member target]. The actor walks from the centre of one cell to the next, and in the target's own cell closes straight in. A thousand navigators cost one field, but they pass through each other; use an [AStarAgent] for actors that queue and flank.
///
/// Under any other parent it moves nothing and only answers queries such as [method get_distance].
#[derive(GodotClass)]
#[class(tool, init, base = Node)]
pub struct MazeNavigator {
    /// The grid to walk on. Left empty, it is the nearest [NavGrid] in the scene.
    #[export]
    #[var(get, set)]
    grid: PhantomVar<Option<Gd<NavGrid>>>,
    /// The [Node2D] or [Node3D] to chase. Setting it ends the goal that a method gave.
    #[export]
    #[var(get, set)]
    target: PhantomVar<Option<Gd<Node>>>,
    /// While there is no [member target], it chases the member of this group that is nearest by path.
    #[export]
    #[var(set)]
    target_group: StringName,
    /// Whether it updates on every physics tick, or only when a script calls [method step].
    #[export(enum = (Physics = 0, Manual = 1))]
    #[var(set)]
    update_mode: i32,

    /// Cells a second.
    #[export_group(name = "Movement")]
    #[export(range = (0.0, 20.0, 0.1, or_greater, suffix = "cells/s"))]
    #[var(set)]
    #[init(val = 3.0)]
    speed: f32,
    /// When it may step diagonally. The modes are those of [AStarGrid2D]. A diagonal step costs √2 times the cell entered.
    #[export]
    #[var(set, hint = ENUM, hint_string = "Always,Never,At Least One Walkable,Only If No Obstacles")]
    #[init(val = DiagonalMode::Never as i32)]
    diagonal_mode: i32,
    /// Whether it moves and turns its parent. Turn it off for a body that moves itself, and steer that with [method get_direction_2d] or [method get_direction_3d].
    #[export]
    #[init(val = true)]
    move_parent: bool,
    /// While [member move_parent] is off: how near to the centre of a cell the parent must come before it is sent on to the next.
    #[export(range = (0.01, 0.49, 0.01, suffix = "cells"))]
    #[var(set)]
    #[init(val = 0.25)]
    waypoint_distance: f32,
    /// Whether the parent turns to face its way. Its front is +X in 2D and -Z in 3D.
    #[export_subgroup(name = "Facing")]
    #[export]
    #[init(val = true)]
    face_movement: bool,
    /// How fast the parent turns, in degrees a second.
    #[export(range = (0.0, 1440.0, 1.0, or_greater, suffix = "°/s"))]
    #[var(set)]
    #[init(val = 540.0)]
    turn_speed: f32,
    /// Degrees added to the parent's rotation, for art that faces another way. It is 180 for a model that faces +Z.
    #[export(range = (-180.0, 180.0, 1.0, degrees))]
    #[var(set)]
    facing_offset: f32,

    /// The path cost beyond which it ignores its goal, and stands or wanders. 0 is no limit.
    #[export_group(name = "Behavior")]
    #[export(range = (0.0, 100.0, 0.5, or_greater, suffix = "cells"))]
    #[var(set)]
    sight_range: f32,
    /// Whether it roams, instead of standing, while no goal is in sight or can be reached.
    #[export]
    wander: bool,
    /// Whether it runs from its goal instead. It prefers open ground to a dead end, even if that means running past.
    #[export]
    flee: bool,
    /// How near it must come, with no wall between, for [signal target_reached].
    #[export(range = (0.0, 5.0, 0.05, or_greater, suffix = "cells"))]
    #[var(set)]
    #[init(val = NavigatorSettings::default().catch_distance)]
    catch_distance: f32,
    /// How near to its goal it stops. Keep it within [member catch_distance].
    #[export(range = (0.0, 5.0, 0.05, or_greater, suffix = "cells"))]
    #[var(set)]
    stop_distance: f32,

    /// Draws the field round the goal and this actor's way down it, in the editor and in the game.
    #[export_group(name = "Debug", prefix = "debug_")]
    #[export]
    #[var(set)]
    debug_enabled: bool,

    grid_link: GridLink,
    pilot: Pilot,
    navigator: Navigator,
    is_seeded: bool,
    /// Whether `target_reached` is waiting to be emitted.
    has_caught: bool,
    field_picture: Option<Rc<Overlay>>,
    base: Base<Node>,
}

#[godot_api]
impl INode for MazeNavigator {
    fn on_notification(&mut self, what: NodeNotification) {
        self.notified(what);
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        self.warnings()
    }
}

#[godot_api]
impl MazeNavigator {
    /// It updates on every physics tick.
    #[constant]
    const UPDATE_PHYSICS: i32 = scene::UPDATE_PHYSICS;
    /// It updates only when a script calls [method step].
    #[constant]
    const UPDATE_MANUAL: i32 = scene::UPDATE_MANUAL;
    /// Diagonal steps pass even between two walls that touch at a corner.
    #[constant]
    const DIAGONAL_MODE_ALWAYS: i32 = DiagonalMode::Always as i32;
    /// It steps four ways only.
    #[constant]
    const DIAGONAL_MODE_NEVER: i32 = DiagonalMode::Never as i32;
    /// Diagonal steps pass one wall, but not between two.
    #[constant]
    const DIAGONAL_MODE_AT_LEAST_ONE_WALKABLE: i32 = DiagonalMode::AtLeastOneWalkable as i32;
    /// Diagonal steps cut no corner.
    #[constant]
    const DIAGONAL_MODE_ONLY_IF_NO_OBSTACLES: i32 = DiagonalMode::OnlyIfNoObstacles as i32;
    /// No goal is in sight, and it stands.
    #[constant]
    const STATE_IDLE: i32 = State::Idle as i32;
    /// It is going to a goal, or is at one.
    #[constant]
    const STATE_CHASING: i32 = State::Chasing as i32;
    /// No goal is in sight, and it roams.
    #[constant]
    const STATE_WANDERING: i32 = State::Wandering as i32;
    /// It is keeping away from a goal.
    #[constant]
    const STATE_FLEEING: i32 = State::Fleeing as i32;

    /// Emitted when the actor comes within [member catch_distance] of its goal. It is emitted again only after they have been farther apart.
    #[signal]
    fn target_reached();

    #[func]
    fn get_grid(&self) -> Option<Gd<NavGrid>> {
        self.grid_link.chosen()
    }

    #[func]
    fn set_grid(&mut self, grid: Option<Gd<NavGrid>>) {
        self.grid_link.choose(grid);
    }

    #[func]
    fn get_target(&self) -> Option<Gd<Node>> {
        self.pilot.target?.node()
    }

    #[func]
    fn set_target(&mut self, target: Option<Gd<Node>>) {
        self.choose_target(target);
    }

    #[func]
    fn set_target_group(&mut self, group: StringName) {
        self.target_group = group;
        self.give_order(Order::None);
    }

    #[func]
    fn set_update_mode(&mut self, value: i32) {
        if let Some(value) = Self::member("update_mode").in_range(value, 0..=1) {
            self.update_mode = value;
        }
    }

    #[func]
    fn set_speed(&mut self, value: f32) {
        set_amount(&mut self.speed, Self::member("speed"), value, MAX_AMOUNT);
    }

    #[func]
    fn set_diagonal_mode(&mut self, value: i32) {
        if let Some(value) = Self::member("diagonal_mode").in_range(value, 0..=3) {
            self.diagonal_mode = value;
        }
    }

    #[func]
    fn set_waypoint_distance(&mut self, value: f32) {
        if let Some(value) = Self::member("waypoint_distance").in_range(value, 0.01..=0.49) {
            self.waypoint_distance = value;
        }
    }

    #[func]
    fn set_turn_speed(&mut self, value: f32) {
        set_amount(
            &mut self.turn_speed,
            Self::member("turn_speed"),
            value,
            MAX_AMOUNT,
        );
    }

    #[func]
    fn set_facing_offset(&mut self, value: f32) {
        if let Some(value) = Self::member("facing_offset").in_range(value, -360.0..=360.0) {
            self.facing_offset = value;
        }
    }

    #[func]
    fn set_sight_range(&mut self, value: f32) {
        set_amount(
            &mut self.sight_range,
            Self::member("sight_range"),
            value,
            f32::INFINITY,
        );
    }

    #[func]
    fn set_debug_enabled(&mut self, enabled: bool) {
        self.debug_enabled = enabled;
        self.debugging_changed();
    }

    #[func]
    fn set_catch_distance(&mut self, value: f32) {
        set_amount(
            &mut self.catch_distance,
            Self::member("catch_distance"),
            value,
            MAX_AMOUNT,
        );
    }

    #[func]
    fn set_stop_distance(&mut self, value: f32) {
        set_amount(
            &mut self.stop_distance,
            Self::member("stop_distance"),
            value,
            MAX_AMOUNT,
        );
    }
}
