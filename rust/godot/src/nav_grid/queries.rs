//! NavGrid's methods that answer questions about ways and actors.

use godot::prelude::*;
use shamble_core::grid::DiagonalMode;

use super::{CLASS, NavGrid};
use crate::navigators::admit_newcomers;
use crate::support::cells::diagonal_mode;
use crate::support::check::Member;
use crate::support::space::{to_core, to_godot};

#[godot_api(secondary)]
impl NavGrid {
    /// Returns whether no wall lies on the line between the centres of two open cells. The line may graze a corner, but not pass between two walls that touch at one.
    #[func]
    fn has_line_of_sight(&mut self, from: Vector2i, to: Vector2i) -> bool {
        self.grid().has_line_of_sight(to_core(from), to_core(to))
    }

    /// Returns whether there is a way between two cells, without searching for it. [param diagonal_mode] is as in [member AStarAgent.diagonal_mode].
    #[func]
    fn are_cells_connected(
        &mut self,
        from: Vector2i,
        to: Vector2i,
        #[opt(default = DiagonalMode::Never as i32)] diagonal_mode: i32,
    ) -> bool {
        self::diagonal_mode(Member(CLASS, "are_cells_connected"), diagonal_mode)
            .is_some_and(|mode| self.level().connects(to_core(from), to_core(to), mode))
    }

    /// Returns a random cell that connects to [param from], is held by no [AStarAgent], and lies from [param min_distance] to [param max_distance] cells away as the crow flies. Returns [param from] when there is none. It follows [method @GlobalScope.seed].
    #[func(gd_self)]
    fn get_random_cell(
        mut this: Gd<Self>,
        from: Vector2i,
        #[opt(default = 0.0)] min_distance: f32,
        #[opt(default = f32::INFINITY)] max_distance: f32,
    ) -> Vector2i {
        let member = Member(CLASS, "get_random_cell");
        let distance = member
            .in_range(min_distance, 0.0..=f32::INFINITY)
            .and_then(|min| Some(min..=member.in_range(max_distance, min..=f32::INFINITY)?));
        let Some(distance) = distance else {
            return from;
        };
        admit_newcomers();
        let mut grid = this.bind_mut();
        grid.observe_for_query();
        let seed = godot::global::randi() as u64;
        let cell = grid.level().random_cell(to_core(from), distance, seed);
        cell.map_or(from, to_godot)
    }

    /// Returns the actor whose [AStarAgent] holds [param cell], or [code]null[/code].
    #[func(gd_self)]
    fn get_occupant(mut this: Gd<Self>, cell: Vector2i) -> Option<Gd<Node>> {
        admit_newcomers();
        let mut grid = this.bind_mut();
        grid.observe_for_query();
        let holder = grid.level().holder(to_core(cell))?;
        grid.node_of(holder)
    }

    /// Returns counters for tuning. [code]fields[/code] is the number of distance fields in use, [code]field_builds[/code] how often one was started anew, [code]expanded_cells[/code] the work of all path searches so far, and [code]bytes[/code] the memory of the grid and its tables.
    #[func]
    fn get_statistics(&mut self) -> VarDictionary {
        self.level().drop_unused_fields();
        let statistics = self.level().statistics();
        vdict! {
            "fields" => statistics.fields as i64,
            "field_builds" => statistics.field_builds as i64,
            "expanded_cells" => statistics.expanded_cells as i64,
            "bytes" => statistics.bytes as i64,
        }
    }
}
