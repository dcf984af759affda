//! MazeNavigator's methods.

use godot::prelude::*;
use shamble_core::navigation::PathOptions;

use super::MazeNavigator;
use crate::navigators::class::NavigatorClass;
use crate::support::cells::{CellList, to_tiles};

#[godot_api(secondary)]
impl MazeNavigator {
    /// Runs one update of [param delta] seconds, for [constant UPDATE_MANUAL].
    #[func(gd_self)]
    fn step(this: Gd<Self>, delta: f32) {
        Self::act(this, "step", |navigator| navigator.step_by_script(delta));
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

    /// Returns the path cost from [param cell] to the nearest goal, or [constant @GDScript.INF] when there is no way.
    #[func]
    fn get_distance(&mut self, cell: Vector2i) -> f64 {
        self.ask("get_distance", |navigator, level, goal, survey| {
            navigator.distance(level, goal, survey.cell_of(cell))
        })
        .unwrap_or(f64::INFINITY)
    }

    /// Returns the cell one step nearer to a goal, or [param cell] itself at a goal or with no way.
    #[func]
    fn get_next_cell(&mut self, cell: Vector2i) -> Vector2i {
        self.ask("get_next_cell", |navigator, level, goal, survey| {
            survey.tile_of(navigator.next_cell(level, goal, survey.cell_of(cell)))
        })
        .unwrap_or(cell)
    }

    /// Returns the cells that cost at most [param max_cost] to reach from [param from], cheapest first, as for a unit's movement range. It does not depend on the goal.
    #[func]
    fn get_cells_within(&mut self, from: Vector2i, max_cost: f32) -> Array<Vector2i> {
        let budget = Self::member("get_cells_within").in_range(max_cost, 0.0..=f32::INFINITY);
        let cells = budget.and_then(|budget| {
            self.ask("get_cells_within", |navigator, level, _, survey| {
                let mut options = PathOptions::default();
                (options.diagonal_mode, options.layers) =
                    (navigator.settings.diagonal_mode, navigator.settings.layers);
                to_tiles(
                    &level.reachable_cells(survey.cell_of(from), budget, &options),
                    survey.tiling,
                )
            })
        });
        cells.unwrap_or_default()
    }

    /// Returns the cells that the actor would walk if nothing changed, from the one that it is heading for.
    #[func]
    fn get_current_path(&mut self) -> Array<Vector2i> {
        let route = self.for_call("get_current_path").and_then(Self::route);
        route
            .map(|(_, cells)| to_tiles(&cells, self.pilot.tiling()))
            .unwrap_or_default()
    }

    /// Returns what it is doing, as one of the [code]STATE_[/code] constants.
    #[func]
    fn get_state(&self) -> i32 {
        self.navigator.state() as i32
    }
}
