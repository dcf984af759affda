//! The methods that MazeNavigator offers to scripts.

use godot::prelude::*;
use shamble_core::navigation::PathOptions;

use super::MazeNavigator;
use crate::navigators::class::NavigatorClass;
use crate::support::cells::CellList;

#[godot_api(secondary)]
impl MazeNavigator {
    /// Runs one update of [param delta] seconds. Call it when [member update_mode] is
    /// [constant UPDATE_MANUAL].
    #[func(gd_self)]
    fn step(this: Gd<Self>, delta: f32) {
        Self::act(this, "step", |navigator| navigator.step_by_script(delta));
    }

    /// Sends the navigator to whichever of [param cells] is nearest by path, instead of its target.
    /// An empty array makes it chase [member target] again.
    #[func]
    fn set_goal_cells(&mut self, cells: CellList) {
        self.give_cells(&cells);
    }

    /// Sends the navigator to a global 2D position instead of its target.
    #[func]
    fn set_goal_position_2d(&mut self, position: Vector2) {
        self.give_position(position, "set_goal_position_2d");
    }

    /// Sends the navigator to a global 3D position instead of its target.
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

    /// Returns the path cost from [param cell] to the nearest goal, or [constant @GDScript.INF] if
    /// there is no path.
    #[func]
    fn get_distance(&mut self, cell: Vector2i) -> f64 {
        self.ask("get_distance", |navigator, level, goal, snapshot| {
            navigator.distance(level, goal, snapshot.cell_of(cell, level.grid()))
        })
        .unwrap_or(f64::INFINITY)
    }

    /// Returns the next cell on the way from [param cell] to the nearest goal. Returns [param cell]
    /// itself if it is a goal or there is no path.
    #[func]
    fn get_next_cell(&mut self, cell: Vector2i) -> Vector2i {
        self.ask("get_next_cell", |navigator, level, goal, snapshot| {
            snapshot.tile_of(navigator.next_cell(level, goal, snapshot.cell_of(cell, level.grid())))
        })
        .unwrap_or(cell)
    }

    /// Returns the cells that cost at most [param max_cost] to reach from [param from], cheapest
    /// first. Use it for a unit's movement range. The result does not depend on the goal.
    #[func]
    fn get_cells_within(&mut self, from: Vector2i, max_cost: f32) -> Array<Vector2i> {
        let budget = Self::member("get_cells_within").in_range(max_cost, 0.0..=f32::INFINITY);
        let cells = budget.and_then(|budget| {
            self.ask("get_cells_within", |navigator, level, _, snapshot| {
                let options = PathOptions {
                    diagonal_mode: navigator.settings.diagonal_mode,
                    layers: navigator.settings.layers,
                    ..PathOptions::default()
                };
                let from = snapshot.cell_of(from, level.grid());
                snapshot
                    .map
                    .tiles_of(&level.reachable_cells(from, budget, &options))
            })
        });
        cells.unwrap_or_default()
    }

    /// Returns the cells that the parent would walk if nothing changed, starting with the cell that
    /// it is heading for.
    #[func]
    fn get_current_path(&mut self) -> Array<Vector2i> {
        let route = self.for_call("get_current_path").and_then(Self::route);
        route
            .map(|(_, cells)| self.common.map_cells().tiles_of(&cells))
            .unwrap_or_default()
    }

    /// Returns what the navigator is doing, as one of the [code]STATE_[/code] constants.
    #[func]
    fn get_state(&self) -> i32 {
        self.navigator.state() as i32
    }
}
