//! MazeNavigator's declarations.

mod driving;
mod methods;

use std::rc::Rc;

use godot::classes::notify::NodeNotification;
use godot::prelude::*;
use shamble_core::grid::DiagonalMode;
use shamble_core::navigation::{Navigator, NavigatorSettings, State};

use super::class::{MAX_AMOUNT, NavigatorClass};
use super::pilot::{GivenGoal, Pilot};
use crate::debug::Overlay;
use crate::nav_grid::NavGrid;
use crate::support::bounded::{Bounded, bounded};

use crate::support::link::Link;
use crate::support::scene;
use crate::support::signals::Emission;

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
    #[init(val = bounded!("update_mode", 0, 0..=1))]
    update_mode: Bounded<i32>,

    /// Cells a second.
    #[export_group(name = "Movement")]
    #[export(range = (0.0, 20.0, 0.1, or_greater, suffix = "cells/s"))]
    #[init(val = bounded!("speed", 3.0, 0.0..=MAX_AMOUNT))]
    speed: Bounded<f32>,
    /// When it may step diagonally. The modes are those of [AStarGrid2D]. A diagonal step costs √2 times the cell entered. On hexagons it always has six ways.
    #[export]
    #[var(hint = ENUM, hint_string = "Always,Never,At Least One Walkable,Only If No Obstacles")]
    #[init(val = bounded!("diagonal_mode", DiagonalMode::Never as i32, 0..=3))]
    diagonal_mode: Bounded<i32>,
    /// It enters the cells that share a layer with these. See [method NavGrid.set_cell_layers].
    #[export(flags_2d_navigation)]
    #[init(val = bounded!("navigation_layers", 1, 0..=u32::MAX as i64))]
    navigation_layers: Bounded<i64>,
    /// Whether it moves and turns its parent. Turn it off for a body that moves itself, and steer that with [method get_direction_2d] or [method get_direction_3d].
    #[export]
    #[init(val = true)]
    move_parent: bool,
    /// While [member move_parent] is off: how near to the centre of a cell the parent must come before it is sent on to the next. A parent that covers more than twice this in a tick is given more room.
    #[export(range = (0.01, 0.49, 0.01, suffix = "cells"))]
    #[init(val = bounded!("waypoint_distance", 0.25, 0.01..=0.49))]
    waypoint_distance: Bounded<f32>,
    /// Whether the parent turns to face its way. Its front is +X in 2D and -Z in 3D.
    #[export_subgroup(name = "Facing")]
    #[export]
    #[init(val = true)]
    face_movement: bool,
    /// How fast the parent turns, in degrees a second.
    #[export(range = (0.0, 1440.0, 1.0, or_greater, suffix = "°/s"))]
    #[init(val = bounded!("turn_speed", 540.0, 0.0..=MAX_AMOUNT))]
    turn_speed: Bounded<f32>,
    /// Degrees added to the parent's rotation, for art that faces another way. It is 180 for a model that faces +Z.
    #[export(range = (-180.0, 180.0, 1.0, degrees))]
    #[init(val = bounded!("facing_offset", 0.0, -360.0..=360.0))]
    facing_offset: Bounded<f32>,

    /// The path cost beyond which it ignores its goal, and stands or wanders. 0 is no limit.
    #[export_group(name = "Behavior")]
    #[export(range = (0.0, 100.0, 0.5, or_greater, suffix = "cells"))]
    #[init(val = bounded!("sight_range", 0.0, 0.0..=f32::INFINITY))]
    sight_range: Bounded<f32>,
    /// Whether it roams, instead of standing, while no goal is in sight or can be reached.
    #[export]
    wander: bool,
    /// Whether it runs from its goal instead. It prefers open ground to a dead end, even if that means running past.
    #[export]
    flee: bool,
    /// How near it must come, with no wall between, for [signal target_reached].
    #[export(range = (0.0, 5.0, 0.05, or_greater, suffix = "cells"))]
    #[init(val = bounded!("catch_distance", NavigatorSettings::default().catch_distance, 0.0..=MAX_AMOUNT))]
    catch_distance: Bounded<f32>,
    /// How near to its goal it stops. Stopping there counts as reaching the goal, even beyond [member catch_distance].
    #[export(range = (0.0, 5.0, 0.05, or_greater, suffix = "cells"))]
    #[init(val = bounded!("stop_distance", 0.0, 0.0..=MAX_AMOUNT))]
    stop_distance: Bounded<f32>,

    /// Draws the field round the goal and this actor's way down it, in the editor and in the game.
    #[export_group(name = "Debug", prefix = "debug_")]
    #[export]
    #[var(set)]
    debug_enabled: bool,

    pilot: Pilot,
    navigator: Navigator,
    is_seeded: bool,
    signals: Vec<Emission>,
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

    /// Emitted when the actor comes within [member catch_distance] or [member stop_distance] of its goal. It is emitted again only after they have been farther apart.
    #[signal]
    fn target_reached();

    /// Emitted when the actor stands at [param from] and is about to take a link. A link over one cell is walked, and a longer one is crossed in the next update. To play a jump first, set [member speed] to 0 until it is over. With [member move_parent] off, move the parent yourself.
    #[signal]
    fn link_reached(from: Vector2i, to: Vector2i);

    #[func]
    fn get_grid(&self) -> Option<Gd<NavGrid>> {
        self.pilot.grid.chosen.get()
    }

    #[func]
    fn set_grid(&mut self, grid: Option<Gd<NavGrid>>) {
        self.pilot.grid.chosen = Link::to(grid.as_ref());
    }

    #[func]
    fn get_target(&self) -> Option<Gd<Node>> {
        self.pilot.target.as_ref()?.node()
    }

    #[func]
    fn set_target(&mut self, target: Option<Gd<Node>>) {
        self.choose_target(target);
    }

    #[func]
    fn set_target_group(&mut self, group: StringName) {
        self.target_group = group;
        self.give_goal(GivenGoal::None);
    }

    #[func]
    fn set_debug_enabled(&mut self, enabled: bool) {
        self.debug_enabled = enabled;
        self.debugging_changed();
    }
}
