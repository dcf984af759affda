//! Declares MazeNavigator's properties, constants and signals.

mod methods;
mod update;

use std::rc::Rc;

use godot::classes::notify::NodeNotification;
use godot::prelude::*;
use shamble_core::grid::DiagonalMode;
use shamble_core::navigation::{Navigator, NavigatorSettings, State};

use super::class::{MAX_AMOUNT, NavigatorClass};
use super::common::{CommonState, GivenGoal};
use crate::debug::Overlay;
use crate::nav_grid::NavGrid;
use crate::support::bounded::{Bounded, bounded};
use crate::support::link::Link;
use crate::support::scene;
use crate::support::signals::Emission;

/// Walks its parent to a target along a distance field that all chasers of that target share.
///
/// ```gdscript
/// var player := Node2D.new()
/// add_child(player)
/// var enemy := Node2D.new()
/// var navigator := MazeNavigator.new()
/// navigator.target = player
/// enemy.add_child(navigator)
/// add_child(enemy)
/// ```
///
/// See [code]docs/maze-navigator.md[/code] in the manual.
///
/// Add it as a child of a [Node2D] or [Node3D] and set [member target]. The parent walks from the
/// centre of one cell to the next, and heads straight for the target once they are in the same
/// cell. A thousand navigators need only one field, but they pass through each other. Use an
/// [AStarAgent] for actors that queue and flank.
///
/// Under any other kind of parent it moves nothing, and only answers queries such as
/// [method get_distance].
#[derive(GodotClass)]
#[class(tool, init, base = Node)]
pub struct MazeNavigator {
    /// The grid to walk on. If this is empty, the nearest [NavGrid] in the scene is used.
    #[export]
    #[var(get, set)]
    grid: PhantomVar<Option<Gd<NavGrid>>>,
    /// The [Node2D] or [Node3D] to chase. Setting it cancels any goal that was set by a method such
    /// as [method set_goal_cells].
    #[export]
    #[var(get, set)]
    target: PhantomVar<Option<Gd<Node>>>,
    /// While there is no [member target], the node chases the member of this group that is nearest
    /// by path.
    #[export]
    #[var(set)]
    target_group: StringName,
    /// Chooses whether the node updates on every physics tick, which is the default, or only when a
    /// script calls [method step].
    #[export(enum = (Physics = 0, Manual = 1))]
    #[init(val = bounded!("update_mode", 0, 0..=1))]
    update_mode: Bounded<i32>,

    /// The walking speed, in cells per second. The default is 3.
    #[export_group(name = "Movement")]
    #[export(range = (0.0, 20.0, 0.1, or_greater, suffix = "cells/s"))]
    #[init(val = bounded!("speed", 3.0, 0.0..=MAX_AMOUNT))]
    speed: Bounded<f32>,
    /// Decides when diagonal steps are allowed, with the same modes as [AStarGrid2D]. The default
    /// is [constant DIAGONAL_MODE_NEVER]. A diagonal step costs √2 times the cost of the cell
    /// entered. Hexagonal grids ignore this and always have six directions.
    #[export]
    #[var(hint = ENUM, hint_string = "Always,Never,At Least One Walkable,Only If No Obstacles")]
    #[init(val = bounded!("diagonal_mode", DiagonalMode::Never as i32, 0..=3))]
    diagonal_mode: Bounded<i32>,
    /// Only cells that share a layer with this mask can be entered. The default is layer 1. See
    /// [method NavGrid.set_cell_layers].
    #[export(flags_2d_navigation)]
    #[init(val = bounded!("navigation_layers", 1, 0..=u32::MAX as i64))]
    navigation_layers: Bounded<i64>,
    /// If this is on, which is the default, the node moves and turns its parent. Turn it off for a
    /// body that moves itself, and steer the body with [method get_direction_2d] or
    /// [method get_direction_3d].
    #[export]
    #[init(val = true)]
    move_parent: bool,
    /// While [member move_parent] is off, the parent is sent on to the next cell once it is this
    /// near to the centre of a cell. The distance is in cells, and the default is 0.25. It grows
    /// automatically for a parent that moves more than twice this far in a tick.
    #[export(range = (0.01, 0.49, 0.01, suffix = "cells"))]
    #[init(val = bounded!("waypoint_distance", 0.25, 0.01..=0.49))]
    waypoint_distance: Bounded<f32>,
    /// If this is on, which is the default, the parent turns to face the way it moves. Its front is
    /// +X in 2D and -Z in 3D.
    #[export_subgroup(name = "Facing")]
    #[export]
    #[init(val = true)]
    face_movement: bool,
    /// The speed at which the parent turns, in degrees per second. The default is 540.
    #[export(range = (0.0, 1440.0, 1.0, or_greater, suffix = "°/s"))]
    #[init(val = bounded!("turn_speed", 540.0, 0.0..=MAX_AMOUNT))]
    turn_speed: Bounded<f32>,
    /// This angle, in degrees, is added to the parent's rotation. Use it for art that faces another
    /// way, such as 180 for a model that faces +Z. The default is 0.
    #[export(range = (-180.0, 180.0, 1.0, degrees))]
    #[init(val = bounded!("facing_offset", 0.0, -360.0..=360.0))]
    facing_offset: Bounded<f32>,

    /// The navigator ignores a goal whose path costs more than this, and stands or wanders instead.
    /// The default of 0 means no limit.
    #[export_group(name = "Behavior")]
    #[export(range = (0.0, 100.0, 0.5, or_greater, suffix = "cells (0 = no limit)"))]
    #[init(val = bounded!("sight_range", 0.0, 0.0..=f32::INFINITY))]
    sight_range: Bounded<f32>,
    /// If this is on, the navigator roams instead of standing still while no goal is in sight or
    /// reachable. It is off by default.
    #[export]
    wander: bool,
    /// If this is on, the navigator runs away from its goal. It prefers open ground to a dead end,
    /// even if it has to run past the goal. It is off by default.
    #[export]
    flee: bool,
    /// The navigator emits [signal target_reached] within this distance of its goal, if no wall is
    /// in between. The distance is in cells, and the default is 0.4.
    #[export(range = (0.0, 5.0, 0.05, or_greater, suffix = "cells"))]
    #[init(val = bounded!(
        "catch_distance",
        NavigatorSettings::default().catch_distance,
        0.0..=MAX_AMOUNT
    ))]
    catch_distance: Bounded<f32>,
    /// The navigator stops at this distance from its goal, in cells. The default is 0. Stopping
    /// counts as reaching the goal, even beyond [member catch_distance].
    #[export(range = (0.0, 5.0, 0.05, or_greater, suffix = "cells"))]
    #[init(val = bounded!("stop_distance", 0.0, 0.0..=MAX_AMOUNT))]
    stop_distance: Bounded<f32>,

    /// Draws the field around the goal and this navigator's path, in the editor and in the game. It
    /// is off by default.
    #[export_group(name = "Debug", prefix = "debug_")]
    #[export]
    #[var(set)]
    debug_enabled: bool,

    common: CommonState,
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
    /// The node updates on every physics tick.
    #[constant]
    const UPDATE_PHYSICS: i32 = scene::UPDATE_PHYSICS;
    /// The node updates only when a script calls [method step].
    #[constant]
    const UPDATE_MANUAL: i32 = scene::UPDATE_MANUAL;
    /// Diagonal steps are always allowed, even between two walls that touch at a corner.
    #[constant]
    const DIAGONAL_MODE_ALWAYS: i32 = DiagonalMode::Always as i32;
    /// Diagonal steps are never allowed.
    #[constant]
    const DIAGONAL_MODE_NEVER: i32 = DiagonalMode::Never as i32;
    /// A diagonal step may cut the corner of one wall, but may not pass between two.
    #[constant]
    const DIAGONAL_MODE_AT_LEAST_ONE_WALKABLE: i32 = DiagonalMode::AtLeastOneWalkable as i32;
    /// A diagonal step is allowed only if both cells beside it are open.
    #[constant]
    const DIAGONAL_MODE_ONLY_IF_NO_OBSTACLES: i32 = DiagonalMode::OnlyIfNoObstacles as i32;
    /// No goal is in sight, and the navigator stands still.
    #[constant]
    const STATE_IDLE: i32 = State::Idle as i32;
    /// The navigator is going to a goal or has reached one.
    #[constant]
    const STATE_CHASING: i32 = State::Chasing as i32;
    /// No goal is in sight, and the navigator roams.
    #[constant]
    const STATE_WANDERING: i32 = State::Wandering as i32;
    /// The navigator is keeping away from a goal.
    #[constant]
    const STATE_FLEEING: i32 = State::Fleeing as i32;

    /// Emitted when the parent comes within [member catch_distance] or [member stop_distance] of
    /// the goal. It is emitted again only after the two have been farther apart.
    #[signal]
    fn target_reached();

    /// Emitted when the parent stands at [param from] and is about to take a link. A link that
    /// skips at most one cell is walked, and a longer link is crossed instantly in the next update.
    /// To animate a jump, set [member speed] to 0 until the jump is over. If [member move_parent]
    /// is off, move the parent across yourself.
    #[signal]
    fn link_reached(from: Vector2i, to: Vector2i);

    #[func]
    fn get_grid(&self) -> Option<Gd<NavGrid>> {
        self.common.grid.chosen.get()
    }

    #[func]
    fn set_grid(&mut self, grid: Option<Gd<NavGrid>>) {
        self.common.grid.chosen = Link::to(grid.as_ref());
    }

    #[func]
    fn get_target(&self) -> Option<Gd<Node>> {
        self.common.target.as_ref()?.node()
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
