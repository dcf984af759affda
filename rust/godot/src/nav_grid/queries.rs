//! NavGrid's queries about sight, connectivity and actors.

use glam::IVec2;
use godot::prelude::*;
use shamble_core::grid::DiagonalMode;

use super::cells::with_cells;
use super::occupants::seat_newcomers;
use super::state::{GridState, SharedGrid};
use super::{CLASS, NavGrid};
use crate::support::cells::diagonal_mode;
use crate::support::check::Member;
use crate::support::space::to_core;

#[godot_api(secondary)]
impl NavGrid {
    /// Returns whether the line between the centres of two open cells is free of walls. The line
    /// may graze a corner, but may not pass between two walls that touch at a corner.
    #[func(gd_self)]
    fn has_line_of_sight(this: Gd<Self>, from: Vector2i, to: Vector2i) -> bool {
        let sees = |state: &mut GridState| {
            let (grid, from) = (state.level.grid(), on_lattice(state, from));
            let to = state.tiling().to_lattice(to_core(to));
            let is_inside = grid.map_region().contains(to);
            is_inside && grid.has_line_of_sight(from, to + from - grid.sheets().on_map(from))
        };
        with_cells(&this, "has_line_of_sight", sees).unwrap_or_default()
    }

    /// Returns the field of view from [param from]. This is every cell within [param radius] cells
    /// to which it has a line of sight, and the walls that end those lines. Sight between open
    /// cells is symmetric. On hexagons the radius counts steps.
    #[func(gd_self)]
    fn get_visible_cells(this: Gd<Self>, from: Vector2i, radius: f32) -> Array<Vector2i> {
        let member = Member(CLASS, "get_visible_cells");
        let cells = member
            .in_range(radius, 0.0..=f32::INFINITY)
            .and_then(|radius| {
                with_cells(&this, member.1, |state| {
                    let (map, region) = (state.map_cells(), state.cells().map_region());
                    let mut cells = state
                        .level
                        .grid()
                        .visible_cells(on_lattice(state, from), radius);
                    cells.retain(|&cell| region.contains(to_core(map.tile_of(cell))));
                    map.tiles_of(&cells)
                })
            });
        cells.unwrap_or_default()
    }

    /// Returns whether there is a path from one cell to another, including through links. It does
    /// not run a path search. [param diagonal_mode] works as in [member AStarAgent.diagonal_mode].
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

    /// Returns a random cell that connects to [param from], is not held by an [AStarAgent], and
    /// lies between [param min_distance] and [param max_distance] cells away in a straight line.
    /// Returns [param from] if there is no such cell. It uses the global random generator, so
    /// [method @GlobalScope.seed] makes it repeatable.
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
            Some(state.map_cells().tile_of(cell))
        });
        cell.unwrap_or(from)
    }

    /// Returns the actor whose [AStarAgent] holds [param cell], or [code]null[/code].
    #[func(gd_self)]
    fn get_occupant(
        this: Gd<Self>,
        cell: Vector2i,
        #[opt(default = 0)] storey: i64,
    ) -> Option<Gd<Node>> {
        with_actors(&this, "get_occupant", |state| {
            let cell = state
                .level
                .grid()
                .storey(state.tiling().to_lattice(to_core(cell)), storey)
                .ok()?;
            let holder = state.level.holder(cell)?;
            state.occupants.node_of(holder)
        })
    }

    /// Returns counters for tuning. [code]fields[/code] is the number of different goals, each of
    /// which has at most one distance field. [code]field_builds[/code] counts how often a field was
    /// built from scratch. [code]expanded_cells[/code] is the work of all path searches so far.
    /// [code]bytes[/code] is the memory of the grid and its tables.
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
    state.map_cells().cell_of(to_core(tile), state.level.grid())
}

/// Works like `with_cells`, but first updates the positions of the actors.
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
