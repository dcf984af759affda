//! The methods that AStarAgent offers to scripts.

use godot::prelude::*;
use shamble_core::navigation::Action;

use super::AStarAgent;
use crate::navigators::class::NavigatorClass;
use crate::support::cells::CellList;

#[godot_api(secondary)]
impl AStarAgent {
    /// Runs one update of [param delta] seconds. Call it when [member update_mode] is
    /// [constant UPDATE_MANUAL]. While [member turn_based] is on, it only moves the parent toward
    /// the agent's cell.
    #[func(gd_self)]
    fn step(this: Gd<Self>, delta: f32) {
        Self::act(this, "step", |agent| {
            agent.is_stepped_by_script = true;
            agent.step_by_script(delta)
        });
    }

    /// Takes one turn, and returns one of the [code]ACTION_[/code] constants. The agent attacks an
    /// adjacent target, or else steps toward its goal, or else waits. [method get_cell] changes at
    /// once, and the parent then glides to the new cell. If another agent has changed places with
    /// this one since its last turn, that counts as this turn's step.
    #[func(gd_self)]
    fn take_turn(this: Gd<Self>) -> i32 {
        let action = Self::act(this, "take_turn", |agent| (agent.turn(), None));
        action.flatten().unwrap_or(Action::Wait) as i32
    }

    /// Returns every cell of a cheapest path, including both ends, or an empty array if there is no
    /// path. The search takes cell costs, other agents and [member agent_size] into account. It
    /// does not change where the agent is going. On a grid with storeys, both ends are on the lowest.
    #[func]
    fn find_path(&mut self, from: Vector2i, to: Vector2i) -> Array<Vector2i> {
        self.search("find_path", from, to, |_, _, path| path.cells)
    }

    /// Works like [method find_path] between two global positions, which may be on different storeys.
    /// Each counts as being on the floor at or under it. The result has a point on the floor for each
    /// cell of the path.
    #[func]
    fn find_path_3d(&mut self, from: Vector3, to: Vector3) -> PackedVector3Array {
        self.search_3d(from, to).unwrap_or_default()
    }

    /// Works like [method find_path], but returns only the ends of the path and the cells where an
    /// actor that walks straight lines must turn. The lines touch no wall and do not cut across
    /// costlier ground, but they may cross other agents.
    #[func]
    fn find_smooth_path(&mut self, from: Vector2i, to: Vector2i) -> Array<Vector2i> {
        self.search("find_smooth_path", from, to, |level, options, path| {
            level.smooth(&path, options)
        })
    }

    /// Returns the cells that cost at most [param max_cost] to reach, cheapest first. The agent's
    /// own cell is the first. The result depends on [member agent_size], [member navigation_layers]
    /// and [member actors_block]. Other agents add no cost.
    #[func]
    fn get_reachable_cells(&mut self, max_cost: f32) -> Array<Vector2i> {
        let max_cost = Self::member("get_reachable_cells").in_range(max_cost, 0.0..=f32::INFINITY);
        let cells = max_cost.and_then(|max_cost| {
            self.for_call("get_reachable_cells")?
                .reachable_cells(max_cost)
        });
        cells.unwrap_or_default()
    }

    /// Returns how the latest search ended, as one of the [code]PATH_[/code] constants. This
    /// describes the last call of [method find_path], or the agent's own path if it has updated
    /// since then.
    #[func]
    fn get_path_status(&mut self) -> i32 {
        self.latest("get_path_status").0 as i32
    }

    /// Returns the cost of the path that [method get_path_status] describes, or
    /// [constant @GDScript.INF] if there is no path. It does not include [member actor_cost].
    #[func]
    fn get_path_cost(&mut self) -> f64 {
        self.latest("get_path_cost").1
    }

    /// Returns the rest of the agent's path, starting with the cell that it holds.
    #[func]
    fn get_current_path(&mut self) -> Array<Vector2i> {
        let path = self
            .for_call("get_current_path")
            .map(|agent| agent.common.map_cells().tiles_of(agent.remaining_path()));
        path.unwrap_or_default()
    }

    /// Returns the cell that the agent holds. Returns (0, 0) if it has no grid, or if its parent is
    /// not a [Node2D] or [Node3D].
    #[func]
    fn get_cell(&mut self) -> Vector2i {
        self.for_call("get_cell")
            .and_then(Self::cell)
            .unwrap_or_default()
    }

    /// Returns whether the agent is at the end of its path. See [signal navigation_finished].
    #[func]
    fn is_navigation_finished(&self) -> bool {
        self.agent.is_finished()
    }

    /// Sends the agent to whichever of [param cells] is nearest by path, instead of its target. An
    /// empty array makes it chase [member target] again.
    #[func]
    fn set_goal_cells(&mut self, cells: CellList) {
        self.give_cells(&cells);
    }

    /// Sends the agent to a global 2D position instead of its target.
    #[func]
    fn set_goal_position_2d(&mut self, position: Vector2) {
        self.give_position(position, "set_goal_position_2d");
    }

    /// Sends the agent to a global 3D position instead of its target.
    #[func]
    fn set_goal_position_3d(&mut self, position: Vector3) {
        self.give_position(position, "set_goal_position_3d");
    }

    /// Returns the global 2D position that the parent should head for, or the parent's own position
    /// if it has nowhere to go.
    #[func]
    fn get_next_position_2d(&mut self) -> Vector2 {
        self.next_position("get_next_position_2d")
    }

    /// Returns the global 3D position that the parent should head for, or the parent's own position
    /// if it has nowhere to go. The position is as high above the ground as the parent is now.
    #[func]
    fn get_next_position_3d(&mut self) -> Vector3 {
        self.next_position("get_next_position_3d")
    }

    /// Returns the unit vector toward [method get_next_position_2d], or zero if the parent has
    /// nowhere to go.
    #[func]
    fn get_direction_2d(&mut self) -> Vector2 {
        self.direction("get_direction_2d")
    }

    /// Returns the horizontal unit vector toward [method get_next_position_3d], or zero if the
    /// parent has nowhere to go.
    #[func]
    fn get_direction_3d(&mut self) -> Vector3 {
        self.direction("get_direction_3d")
    }
}
