//! NavGrid's methods that answer questions about ways and actors.

use glam::IVec2;
use godot::prelude::*;
use shamble_core::grid::DiagonalMode;

use super::cells::with_cells;
use super::occupants::seat_newcomers;
use super::state::{GridState, SharedGrid};
use super::{CLASS, NavGrid};
use crate::support::cells::{diagonal_mode, to_tiles};
use crate::support::check::Member;
use crate::support::space::{to_core, to_godot};

#[godot_api(secondary)]
impl NavGrid {
    /// Returns whether no wall lies on the line between the centres of two open cells. The line may graze a corner, but not pass between two walls that touch at one.
    #[func(gd_self)]
    fn has_line_of_sight(this: Gd<Self>, from: Vector2i, to: Vector2i) -> bool {
        let sees = |state: &mut GridState| {
            state
                .level
                .grid()
                .has_line_of_sight(on_lattice(state, from), on_lattice(state, to))
        };
        with_cells(&this, "has_line_of_sight", sees).unwrap_or_default()
    }

    /// Returns the field of view: the cells within [param radius] to which [param from] has a line of sight, and the walls that end those lines. If one open cell sees another, that sees it too. On hexagons the radius counts steps.
    #[func(gd_self)]
    fn get_visible_cells(this: Gd<Self>, from: Vector2i, radius: f32) -> Array<Vector2i> {
        let member = Member(CLASS, "get_visible_cells");
        let cells = member
            .in_range(radius, 0.0..=f32::INFINITY)
            .and_then(|radius| {
                with_cells(&this, member.1, |state| {
                    let (tiling, region) = (state.tiling(), state.cells().region());
                    let mut cells = state
                        .level
                        .grid()
                        .visible_cells(on_lattice(state, from), radius);
                    cells.retain(|&cell| region.contains(tiling.to_tile(cell)));
                    to_tiles(&cells, tiling)
                })
            });
        cells.unwrap_or_default()
    }

    /// Returns whether there is a way from one cell to another, links included, without searching for it. [param diagonal_mode] is as in [member AStarAgent.diagonal_mode].
    #[func(gd_self)]
    fn are_cells_connected(
        this: Gd<Self>,
        from: Vector2i,
        to: Vector2i,
        #[opt(default = DiagonalMode::Never as i32)] diagonal_mode: i32,
    ) -> bool {
        let connects = with_cells(&this, "are_cells_connected", |state| {
            let mode = self::diagonal_mode(Member(CLASS, "are_cells_connected"), diagonal_mode);
            mode.is_some_and(|mode| {
                state
                    .level
                    .connects(on_lattice(state, from), on_lattice(state, to), mode)
            })
        });
        connects.unwrap_or_default()
    }

    /// Returns a random cell that connects to [param from], is held by no [AStarAgent], and lies from [param min_distance] to [param max_distance] cells away as the crow flies. Returns [param from] when there is none. It follows [method @GlobalScope.seed].
    #[func(gd_self)]
    fn get_random_cell(
        this: Gd<Self>,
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
        let cell = with_actors(&this, "get_random_cell", |state| {
            let seed = godot::global::randi() as u64;
            let cell = state
                .level
                .random_cell(on_lattice(state, from), distance, seed)?;
            Some(state.tiling().to_tile(cell))
        });
        cell.map_or(from, to_godot)
    }

    /// Returns the actor whose [AStarAgent] holds [param cell], or [code]null[/code].
    #[func(gd_self)]
    fn get_occupant(this: Gd<Self>, cell: Vector2i) -> Option<Gd<Node>> {
        with_actors(&this, "get_occupant", |state| {
            let holder = state.level.holder(on_lattice(state, cell))?;
            state.occupants.node_of(holder)
        })
    }

    /// Returns counters for tuning. [code]fields[/code] is the number of different goals, each of which has at most one distance field, [code]field_builds[/code] how often a field was started anew, [code]expanded_cells[/code] the work of all path searches so far, and [code]bytes[/code] the memory of the grid and its tables.
    #[func(gd_self)]
    fn get_statistics(this: Gd<Self>) -> VarDictionary {
        let statistics = with_cells(&this, "get_statistics", |state| {
            state.level.drop_unused_fields();
            state.level.statistics()
        });
        let Some(statistics) = statistics else {
            return VarDictionary::new();
        };
        vdict! {
            "fields" => statistics.fields as i64,
            "field_builds" => statistics.field_builds as i64,
            "expanded_cells" => statistics.expanded_cells as i64,
            "bytes" => statistics.bytes as i64,
        }
    }
}

fn on_lattice(state: &GridState, tile: Vector2i) -> IVec2 {
    state.tiling().to_lattice(to_core(tile))
}

/// Like `with_cells`, with every actor where it is now.
fn with_actors<T>(
    node: &Gd<NavGrid>,
    method: &'static str,
    work: impl FnOnce(&mut GridState) -> Option<T>,
) -> Option<T> {
    let grid = SharedGrid::for_call(node, method)?;
    seat_newcomers();
    let state = &mut *grid.open();
    let frame = state.frame();
    state.occupants.observe_for_query(&mut state.level, &frame);
    work(state)
}
