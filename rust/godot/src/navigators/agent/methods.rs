//! AStarAgent's methods.

use godot::prelude::*;
use shamble_core::navigation::Action;

use super::AStarAgent;
use crate::navigators::class::NavigatorClass;
use crate::support::cells::{CellList, to_tiles};
use crate::support::space::to_godot;

#[godot_api(secondary)]
impl AStarAgent {
    /// Runs one update of [param delta] seconds, for [constant UPDATE_MANUAL]. While [member turn_based] is on it only glides the actor.
    #[func(gd_self)]
    fn step(this: Gd<Self>, delta: f32) {
        Self::act(this, "step", |agent| {
            agent.is_stepped_by_script = true;
            agent.step_by_script(delta)
        });
    }

    /// Attacks if a target is adjacent, or else steps toward the goal, or else waits, and returns which as one of the [code]ACTION_[/code] constants. [method get_cell] changes at once, and the actor glides after it. If another agent has changed places with it since its last turn, that was its step.
    #[func(gd_self)]
    fn take_turn(this: Gd<Self>) -> i32 {
        let action = Self::act(this, "take_turn", |agent| (agent.turn(), None));
        action.flatten().unwrap_or(Action::Wait) as i32
    }

    /// Returns a cheapest path as every cell, both ends included, or an empty array when there is none. It counts cell costs, other agents and [member agent_size], and does not change where the actor is going.
    #[func]
    fn find_path(&mut self, from: Vector2i, to: Vector2i) -> Array<Vector2i> {
        self.search("find_path", from, to, |_, _, path| path.cells)
    }

    /// Like [method find_path], but returns only the ends and the cells at which an actor that walks straight lines has to turn. The lines touch no wall and cut across no dearer ground, but may cross other agents.
    #[func]
    fn find_smooth_path(&mut self, from: Vector2i, to: Vector2i) -> Array<Vector2i> {
        self.search("find_smooth_path", from, to, |level, options, path| {
            level.smooth(&path, options)
        })
    }

    /// Returns the cells that it can walk to for at most [param max_cost], cheapest and so its own first. It goes by its own size, layers and [member actors_block]; other agents add no cost.
    #[func]
    fn get_reachable_cells(&mut self, max_cost: f32) -> Array<Vector2i> {
        let max_cost = Self::member("get_reachable_cells").in_range(max_cost, 0.0..=f32::INFINITY);
        let cells = max_cost.and_then(|max_cost| {
            self.for_call("get_reachable_cells")?
                .reachable_cells(max_cost)
        });
        cells.unwrap_or_default()
    }

    /// Returns how the latest search ended, as one of the [code]PATH_[/code] constants. That is the latest [method find_path], or the agent's own planning if it has updated since.
    #[func]
    fn get_path_status(&mut self) -> i32 {
        self.latest("get_path_status").0 as i32
    }

    /// Returns the cost of the path that [method get_path_status] speaks of, without what other agents add, or [constant @GDScript.INF] when there is none.
    #[func]
    fn get_path_cost(&mut self) -> f64 {
        self.latest("get_path_cost").1
    }

    /// Returns what is left of the path that it is walking, from the cell that it holds.
    #[func]
    fn get_current_path(&mut self) -> Array<Vector2i> {
        let path = self.for_call("get_current_path").map(|agent| {
            let tiling = agent.pilot.tiling();
            to_tiles(agent.remaining_path(), tiling)
        });
        path.unwrap_or_default()
    }

    /// Returns the cell that it holds, or (0, 0) when it has no actor or no grid.
    #[func]
    fn get_cell(&mut self) -> Vector2i {
        self.for_call("get_cell")
            .and_then(Self::cell)
            .map_or(Vector2i::ZERO, to_godot)
    }

    /// Returns whether it has come to the end of its path. See [signal navigation_finished].
    #[func]
    fn is_navigation_finished(&self) -> bool {
        self.agent.is_finished()
    }

    /// Replaces the target with cells to walk to, of which it takes the nearest by path. An empty array returns it to [member target].
    #[func]
    fn set_goal_cells(&mut self, cells: CellList) {
        self.give_cells(&cells);
    }

    /// Replaces the target with a global position in 2D.
    #[func]
    fn set_goal_position_2d(&mut self, position: Vector2) {
        self.give_position(position, "set_goal_position_2d");
    }

    /// Replaces the target with a global position in 3D.
    #[func]
    fn set_goal_position_3d(&mut self, position: Vector3) {
        self.give_position(position, "set_goal_position_3d");
    }

    /// Returns the global position that the parent should head for in 2D, or its own when it has nowhere to go.
    #[func]
    fn get_next_position_2d(&mut self) -> Vector2 {
        self.next_position("get_next_position_2d")
    }

    /// Returns the global position that the parent should head for in 3D, as high above the ground as it is now, or its own position when it has nowhere to go.
    #[func]
    fn get_next_position_3d(&mut self) -> Vector3 {
        self.next_position("get_next_position_3d")
    }

    /// Returns the unit vector toward [method get_next_position_2d], or zero when there is nowhere to go.
    #[func]
    fn get_direction_2d(&mut self) -> Vector2 {
        self.direction("get_direction_2d")
    }

    /// Returns the unit vector toward [method get_next_position_3d], or zero when there is nowhere to go.
    #[func]
    fn get_direction_3d(&mut self) -> Vector3 {
        self.direction("get_direction_3d")
    }
}
