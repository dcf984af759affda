//! Declares AStarAgent's properties, constants and signals.

mod methods;
mod signals;
mod update;

use godot::classes::notify::NodeNotification;
use godot::prelude::*;
use shamble_core::grid::DiagonalMode;
use shamble_core::grid::MAX_COST;
use shamble_core::navigation::{Action, ActorId, Agent, MAX_AGENT_SIZE, PathStatus};

use super::class::{MAX_AMOUNT, NavigatorClass};
use super::common::{CommonState, GivenGoal};
use crate::nav_grid::NavGrid;
use crate::support::bounded::{Bounded, bounded};
use crate::support::link::Link;
use crate::support::scene;
use crate::support::signals::Emission;
use signals::SignalNames;

/// This value of `actor_cost` makes the cost depend on the number of agents.
const AUTOMATIC: f32 = -1.0;

/// Finds cheapest paths and walks its parent along them, in real time or in turns, avoiding other
/// agents.
///
/// ```gdscript
/// var player := Node2D.new()
/// add_child(player)
/// var enemy := Node2D.new()
/// var navigator := AStarAgent.new()
/// navigator.target = player
/// enemy.add_child(navigator)
/// add_child(enemy)
/// ```
///
/// See [code]docs/a-star-agent.md[/code] in the manual.
///
/// Add it as a child of a [Node2D] or [Node3D] and set [member target]. Each agent holds a cell,
/// and two agents never hold the same one. A cell that another agent holds costs
/// [member actor_cost] extra but does not block, so agents queue in corridors and spread out where
/// there is room. Agents with different goals change places when they meet. An agent attacks when
/// it is next to its target.
///
/// Under any other kind of parent it moves nothing and holds no cell, and only answers queries such
/// as [method find_path].
#[derive(GodotClass)]
#[class(tool, init, base = Node)]
pub struct AStarAgent {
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
    /// If this is on, the agent acts only in [method take_turn], and between turns the parent just
    /// glides to the agent's cell. It is off by default, and the first [method take_turn] turns it
    /// on.
    #[export]
    turn_based: bool,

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
    /// If this is on, the parent turns to face the way it moves. Its front is +X in 2D and -Z in
    /// 3D. It is off by default.
    #[export_subgroup(name = "Facing")]
    #[export]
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

    /// The extra cost of a cell that another agent holds. A low cost makes the agent queue, and a
    /// high cost makes it go around. The default of -1 means twice the number of agents on the
    /// grid, up to 20.
    #[export_group(name = "Pathfinding")]
    #[export(range = (-1.0, 100.0, 1.0, or_greater))]
    #[var(set)]
    #[init(val = AUTOMATIC)]
    actor_cost: f32,
    /// If this is on, cells that other agents hold count as walls, as in a tactics game. The agent
    /// then never changes places with another. It is off by default.
    #[export]
    actors_block: bool,
    /// The agent's width and height in cells, from 1 to 16. The default is 1. The agent's cell is
    /// the covered cell with the lowest coordinates, and its position is the centre of all covered
    /// cells.
    #[export(range = (1.0, 16.0, 1.0, suffix = "cells"))]
    #[var(set)]
    #[init(val = 1)]
    agent_size: i32,
    /// If this is on, a path to an unreachable goal ends as near to the goal as possible instead of
    /// being empty. It is off by default. A target that stands on an obstacle is always approached
    /// in this way.
    #[export]
    allow_partial_path: bool,
    /// A search gives up after expanding this many cells. The default of 0 means no limit.
    #[export(range = (0.0, 100_000.0, 1.0, or_greater, suffix = "cells (0 = no limit)"))]
    #[init(val = bounded!("max_search_cells", 0, 0..=i32::MAX))]
    max_search_cells: Bounded<i32>,

    /// The agent ignores a goal whose path costs more than this. The default of 0 means no limit.
    #[export_group(name = "Behavior")]
    #[export(range = (0.0, 100.0, 0.5, or_greater, suffix = "cells (0 = no limit)"))]
    #[init(val = bounded!("sight_range", 0.0, 0.0..=f32::INFINITY))]
    sight_range: Bounded<f32>,
    /// The time between attacks, in seconds, while [member turn_based] is off. The default is 1.
    #[export(range = (0.0, 10.0, 0.05, or_greater, suffix = "s"))]
    #[init(val = bounded!("attack_interval", 1.0, 0.0..=MAX_AMOUNT))]
    attack_interval: Bounded<f32>,

    /// Draws the agent's path, in the editor and in the game. It is off by default.
    #[export_group(name = "Debug", prefix = "debug_")]
    #[export]
    #[var(set)]
    debug_enabled: bool,

    common: CommonState,
    agent: Agent,
    /// This holds the grid on which the agent has a cell, and its actor id there.
    registration: Option<(InstanceId, ActorId)>,
    /// This holds the status and cost of the last `find_path`, until the agent plans its own path.
    last_query: Option<(PathStatus, f64)>,
    /// A disabled agent holds no cell.
    is_disabled: bool,
    /// Once a script has called `step`, the agent stops gliding by itself in manual mode.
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
    /// The agent has no goal, has arrived, has no path, or is queueing.
    #[constant]
    const ACTION_WAIT: i32 = Action::Wait as i32;
    /// The agent took the next cell of its path.
    #[constant]
    const ACTION_MOVE: i32 = Action::Move as i32;
    /// The agent attacked an adjacent target.
    #[constant]
    const ACTION_ATTACK: i32 = Action::Attack as i32;
    /// There has been no search, or no goal is within [member sight_range].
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

    /// Emitted when the agent has chosen a new path.
    #[signal]
    fn path_changed();

    /// Emitted when the parent has walked up to a cell of the path. [param details] holds the
    /// [code]cell[/code] and the parent's global [code]position[/code] there.
    #[signal]
    fn waypoint_reached(details: VarDictionary);

    /// Emitted when the agent gets next to its target, or arrives at a goal cell or position.
    #[signal]
    fn target_reached();

    /// Emitted when the agent is at the end of its path. This happens just after
    /// [signal target_reached], or where a partial path ends.
    #[signal]
    fn navigation_finished();

    /// Emitted when the agent leaves one cell and takes the next, before the parent walks there.
    #[signal]
    fn moved(from: Vector2i, to: Vector2i);

    /// Emitted when the agent attacks an adjacent target. This happens once per turn, or once per
    /// [member attack_interval] in real time.
    #[signal]
    fn attacked(target: Gd<Node>);

    /// Emitted when the parent stands at [param from] and is about to take a link. A link that
    /// skips at most one cell is walked, and a longer link is crossed instantly in the next update.
    /// To animate a jump, set [member speed] to 0 until the jump is over. If [member move_parent]
    /// is off, move the parent across yourself.
    #[signal]
    fn link_reached(from: Vector2i, to: Vector2i);

    #[func]
    fn set_grid(&mut self, grid: Option<Gd<NavGrid>>) {
        if self.common.grid.chosen.get() != grid && self.for_call("grid").is_some() {
            self.common.grid.chosen = Link::to(grid.as_ref());
            self.presence_changed();
        }
    }

    #[func]
    fn get_grid(&self) -> Option<Gd<NavGrid>> {
        self.common.grid.chosen.get()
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
