//! AStarAgent's declarations.

mod driving;
mod methods;
mod signals;

use godot::classes::notify::NodeNotification;
use godot::prelude::*;
use shamble_core::grid::DiagonalMode;
use shamble_core::grid::MAX_COST;
use shamble_core::navigation::{Action, ActorId, Agent, MAX_AGENT_SIZE, PathStatus};

use super::class::{MAX_AMOUNT, NavigatorClass};
use super::pilot::{GivenGoal, Pilot};
use crate::nav_grid::NavGrid;
use crate::support::bounded::{Bounded, bounded};
use crate::support::link::Link;
use crate::support::scene;
use crate::support::signals::Emission;
use signals::SignalNames;

/// The `actor_cost` that follows the number of agents.
const AUTOMATIC: f32 = -1.0;

/// Finds cheapest paths, and walks its parent along them in real time or in turns, round the other agents.
///
/// Add it as a child of a [Node2D] or [Node3D] and set [member target]. The actor holds one cell, and no two agents ever hold the same. A cell that another holds costs [member actor_cost] extra and does not block, so agents queue in corridors and spread out where there is room. Those that meet on different errands change places. Next to its target it attacks.
///
/// Under any other parent it moves nothing, holds no cell, and only answers queries such as [method find_path].
#[derive(GodotClass)]
#[class(tool, init, base = Node)]
pub struct AStarAgent {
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
    /// Whether it acts only in [method take_turn], and between turns just glides after its cell. The first [method take_turn] turns it on.
    #[export]
    turn_based: bool,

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
    face_movement: bool,
    /// How fast the parent turns, in degrees a second.
    #[export(range = (0.0, 1440.0, 1.0, or_greater, suffix = "°/s"))]
    #[init(val = bounded!("turn_speed", 540.0, 0.0..=MAX_AMOUNT))]
    turn_speed: Bounded<f32>,
    /// Degrees added to the parent's rotation, for art that faces another way. It is 180 for a model that faces +Z.
    #[export(range = (-180.0, 180.0, 1.0, degrees))]
    #[init(val = bounded!("facing_offset", 0.0, -360.0..=360.0))]
    facing_offset: Bounded<f32>,

    /// Added for a cell that another actor holds: low to queue behind it, high to go round. -1 is twice the number of agents on the grid, at most 20.
    #[export_group(name = "Pathfinding")]
    #[export(range = (-1.0, 100.0, 1.0, or_greater))]
    #[var(set)]
    #[init(val = AUTOMATIC)]
    actor_cost: f32,
    /// Whether a cell that another agent holds is a wall, as in a tactics game. It then neither makes way nor has others make way.
    #[export]
    actors_block: bool,
    /// The actor's width and height in cells. Its cell is the one with the lowest coordinates of those that it covers, and its position is the centre of them all.
    #[export(range = (1.0, 16.0, 1.0, suffix = "cells"))]
    #[var(set)]
    #[init(val = 1)]
    agent_size: i32,
    /// Whether a path to a goal that cannot be reached ends as near to it as it can, instead of being empty. A target that stands on an obstacle is always approached like that.
    #[export]
    allow_partial_path: bool,
    /// How many cells one search may expand before it gives up. 0 is no limit.
    #[export(range = (0.0, 100_000.0, 1.0, or_greater, suffix = "cells"))]
    #[init(val = bounded!("max_search_cells", 0, 0..=i32::MAX))]
    max_search_cells: Bounded<i32>,

    /// The path cost beyond which it ignores its goal. 0 is no limit.
    #[export_group(name = "Behavior")]
    #[export(range = (0.0, 100.0, 0.5, or_greater, suffix = "cells"))]
    #[init(val = bounded!("sight_range", 0.0, 0.0..=f32::INFINITY))]
    sight_range: Bounded<f32>,
    /// Seconds between attacks in real time.
    #[export(range = (0.0, 10.0, 0.05, or_greater, suffix = "s"))]
    #[init(val = bounded!("attack_interval", 1.0, 0.0..=MAX_AMOUNT))]
    attack_interval: Bounded<f32>,

    /// Draws the actor's path, in the editor and in the game.
    #[export_group(name = "Debug", prefix = "debug_")]
    #[export]
    #[var(set)]
    debug_enabled: bool,

    pilot: Pilot,
    agent: Agent,
    /// The grid on which it holds a cell.
    seat: Option<(InstanceId, ActorId)>,
    /// The status and cost of the latest `find_path`, until the agent plans a path of its own.
    answer: Option<(PathStatus, f64)>,
    /// While it is disabled it holds no cell.
    is_disabled: bool,
    /// Once a script calls `step`, gliding in manual mode is left to it.
    is_stepped_by_script: bool,
    signals: Vec<Emission>,
    signal_names: SignalNames,
    base: Base<Node>,
}

#[godot_api]
impl INode for AStarAgent {
    fn on_notification(&mut self, what: NodeNotification) {
        self.notified(what);
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        self.warnings()
    }
}

#[godot_api]
impl AStarAgent {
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
    /// It has no goal, is there, has no way, or is queueing.
    #[constant]
    const ACTION_WAIT: i32 = Action::Wait as i32;
    /// It took a neighbouring cell.
    #[constant]
    const ACTION_MOVE: i32 = Action::Move as i32;
    /// It attacked a target next to it.
    #[constant]
    const ACTION_ATTACK: i32 = Action::Attack as i32;
    /// There has been no search, or no goal is in sight.
    #[constant]
    const PATH_NONE: i32 = PathStatus::None as i32;
    /// The path is a cheapest one to the goal.
    #[constant]
    const PATH_FOUND: i32 = PathStatus::Found as i32;
    /// The path ends short of the goal. See [member allow_partial_path].
    #[constant]
    const PATH_PARTIAL: i32 = PathStatus::Partial as i32;
    /// The goal is solid or walled off.
    #[constant]
    const PATH_UNREACHABLE: i32 = PathStatus::Unreachable as i32;
    /// The start is solid, or too tight for [member agent_size].
    #[constant]
    const PATH_START_BLOCKED: i32 = PathStatus::StartBlocked as i32;
    /// The start or the goal is not on the grid.
    #[constant]
    const PATH_OUTSIDE: i32 = PathStatus::Outside as i32;
    /// The search gave up after [member max_search_cells].
    #[constant]
    const PATH_LIMIT_REACHED: i32 = PathStatus::LimitReached as i32;

    /// Emitted when it has chosen another path to walk.
    #[signal]
    fn path_changed();

    /// Emitted when the actor has walked up to a cell of its path. [param details] has the [code]cell[/code] and the actor's global [code]position[/code] there.
    #[signal]
    fn waypoint_reached(details: VarDictionary);

    /// Emitted when it gets next to its target, or arrives at a goal cell or position.
    #[signal]
    fn target_reached();

    /// Emitted at the end of its path: just after [signal target_reached], or where a partial path ends.
    #[signal]
    fn navigation_finished();

    /// Emitted when it gives up one cell for the next, before the actor walks there.
    #[signal]
    fn moved(from: Vector2i, to: Vector2i);

    /// Emitted for each turn, or each [member attack_interval], that it spends next to a target.
    #[signal]
    fn attacked(target: Gd<Node>);

    /// Emitted when the actor stands at [param from] and is about to take a link. A link over one cell is walked, and a longer one is crossed in the next update. To play a jump first, set [member speed] to 0 until it is over. With [member move_parent] off, move the parent yourself.
    #[signal]
    fn link_reached(from: Vector2i, to: Vector2i);

    #[func]
    fn set_grid(&mut self, grid: Option<Gd<NavGrid>>) {
        if self.pilot.grid.chosen.get() != grid && self.for_call("grid").is_some() {
            self.pilot.grid.chosen = Link::to(grid.as_ref());
            self.presence_changed();
        }
    }

    #[func]
    fn get_grid(&self) -> Option<Gd<NavGrid>> {
        self.pilot.grid.chosen.get()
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

    #[func]
    fn set_actor_cost(&mut self, value: f32) {
        if value == AUTOMATIC || (0.0..=MAX_COST).contains(&value) {
            self.actor_cost = value;
        } else {
            Self::member("actor_cost")
                .error(format_args!("{value} must be -1, or from 0 to {MAX_COST}"));
        }
    }

    #[func]
    fn set_agent_size(&mut self, value: i32) {
        let value = Self::member("agent_size").in_range(value, 1..=MAX_AGENT_SIZE);
        if let Some(value) = value.filter(|_| self.for_call("agent_size").is_some()) {
            self.agent_size = value;
            self.presence_changed();
        }
    }
}
