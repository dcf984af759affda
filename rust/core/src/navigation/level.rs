//! The level, which owns a grid and answers navigation queries about it.

use std::ops::RangeInclusive;

use glam::{IVec2, Vec2};

use super::actors::{ActorId, Actors, half_width};
use crate::grid::moves::to_cost;
use crate::grid::{DiagonalMode, Grid};
use crate::navigation::field::Fields;
use crate::navigation::reachability::ReachabilityCache;
use crate::navigation::search::{self, Path, PathOptions, Searcher, Straightening};
use crate::navigation::terrain::{Mover, Terrains};

/// Holds a grid, the actors on it, and the tables and fields that answer queries. Each table is
/// built on first use and follows the grid's edits automatically.
#[derive(Default)]
pub struct Level {
    pub(super) grid: Grid,
    pub(super) terrains: Terrains,
    pub(super) fields: Fields,
    pub(super) searcher: Searcher,
    pub(super) actors: Actors,
    pub(super) reachability: ReachabilityCache,
}

/// Counters for the work and memory of a [`Level`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Statistics {
    /// This many different sets of goals are in use. Each has at most one distance field.
    pub fields: usize,
    /// A distance field has been started or restarted this many times.
    pub field_builds: u64,
    /// All path searches together have expanded this many cells.
    pub expanded_cells: u64,
    /// The grid and everything derived from it use this many bytes.
    pub bytes: usize,
}

impl Level {
    /// Creates a level with no actors.
    pub fn new(grid: Grid) -> Self {
        Self {
            grid,
            ..Self::default()
        }
    }

    /// Returns the grid.
    pub fn grid(&self) -> &Grid {
        &self.grid
    }

    /// Returns the grid, to edit or to replace.
    pub fn grid_mut(&mut self) -> &mut Grid {
        &mut self.grid
    }

    /// Finds a cheapest path, including the extra cost of actors in the way.
    pub fn find_path(&mut self, from: IVec2, to: IVec2, options: &PathOptions) -> Path {
        self.leaving(from, options, |level| {
            let ground = level
                .actors
                .ground(&level.grid, &mut level.terrains, options);
            let penalties = level.actors.penalties(&level.grid, options);
            let before = level.searcher.expanded;
            let path = (level.searcher).find_path(&ground, &penalties, from, to, options);
            let straightening = Straightening::after(level.searcher.expanded - before);
            path.straightened(&ground, |index| penalties.at(index), straightening)
        })
    }

    /// Returns the ends of `path` and the cells where a mover that walks straight lines must turn.
    pub fn smooth(&mut self, path: &Path, options: &PathOptions) -> Vec<IVec2> {
        self.leaving(
            path.cells.first().copied().unwrap_or_default(),
            options,
            |level| {
                search::smooth(
                    &level
                        .actors
                        .ground(&level.grid, &mut level.terrains, options),
                    &path.cells,
                )
            },
        )
    }

    /// Returns whether a path leads from one cell to another. This needs no search.
    pub fn connects(&mut self, from: IVec2, to: IVec2, mode: DiagonalMode) -> bool {
        self.terrains
            .ground(&self.grid, Mover::plain(mode))
            .connects(from, to)
    }

    /// Returns the cells that cost at most `budget` to reach from `from`, cheapest first.
    pub fn cells_within(&mut self, from: IVec2, budget: f32, mode: DiagonalMode) -> Vec<IVec2> {
        self.reachable_cells(
            from,
            budget,
            &PathOptions {
                diagonal_mode: mode,
                ..PathOptions::default()
            },
        )
    }

    /// Works like [`Self::cells_within`], for any kind of mover. Actors count only if they block.
    pub fn reachable_cells(
        &mut self,
        from: IVec2,
        budget: f32,
        options: &PathOptions,
    ) -> Vec<IVec2> {
        self.leaving(from, options, |level| {
            let ground = level
                .actors
                .ground(&level.grid, &mut level.terrains, options);
            match ground.open(from) {
                // The margin allows for free links, which internally have a tiny cost.
                Some(start) if budget >= 0.0 => {
                    level
                        .searcher
                        .within(&ground, start, to_cost(budget + 1e-4))
                }
                _ => Vec::new(),
            }
        })
    }

    /// Picks a free cell of the lowest storey that can be reached from `from` without diagonal steps, and whose
    /// straight-line distance is in `distance`. All such cells are equally likely.
    pub fn random_cell(
        &mut self,
        from: IVec2,
        distance: RangeInclusive<f32>,
        seed: u64,
    ) -> Option<IVec2> {
        self.actors.fit(&self.grid);
        let ground = self
            .terrains
            .ground(&self.grid, Mover::plain(DiagonalMode::Never));
        let free = |cell| {
            self.actors.occupancy().is_free(&self.grid, cell, 1)
                && self.grid.lowest_storey(self.grid.sheets().on_map(cell)) == cell
        };
        search::random_cell(&ground, from, distance, seed, free)
    }

    /// Tells the level where actors are. An actor that is not where it was expected takes the cell
    /// under it, or the nearest free cell if that one is held.
    pub fn observe(&mut self, positions: impl IntoIterator<Item = (ActorId, Vec2)>) {
        self.actors
            .observe(&self.grid, &mut self.terrains, positions);
    }

    /// Returns whether [`Self::observe`] has seen this actor and expects it at `position`.
    pub fn expects(&mut self, actor: ActorId, position: Vec2) -> bool {
        self.actors.fit(&self.grid);
        self.actors.expects(actor, position)
    }

    /// Returns the other actors that hold the cells which `actor` would cover at `position`.
    pub fn rivals(&mut self, actor: ActorId, position: Vec2) -> Vec<ActorId> {
        self.actors.fit(&self.grid);
        let size = self.actors.get(actor).map_or(1, |actor| actor.mover.size);
        let cell = self.grid.lattice().cell_under(position - half_width(size));
        self.actors.blockers(&self.grid, actor, cell).into_vec()
    }

    /// Returns the actor that holds `cell`.
    pub fn holder(&mut self, cell: IVec2) -> Option<ActorId> {
        self.actors.fit(&self.grid);
        self.actors.holder(&self.grid, cell)
    }

    /// Frees the memory of distance fields that no mover uses any more.
    pub fn drop_unused_fields(&mut self) {
        self.fields.sweep();
    }

    /// Returns counters for tests and tuning.
    pub fn statistics(&self) -> Statistics {
        Statistics {
            fields: self.fields.held(),
            field_builds: self.fields.builds,
            expanded_cells: self.searcher.expanded,
            bytes: self.grid.bytes()
                + self.terrains.bytes()
                + self.fields.bytes()
                + self.searcher.bytes()
                + self.actors.occupancy().bytes(),
        }
    }

    /// Runs `query` as if the cells of `actor` were free.
    #[inline]
    pub(super) fn without<T>(
        &mut self,
        actor: Option<ActorId>,
        query: impl FnOnce(&mut Self) -> T,
    ) -> T {
        self.actors.fit(&self.grid);
        let Some(id) = actor else { return query(self) };
        self.actors.set_visible(&self.grid, id, false);
        let answer = query(self);
        self.actors.set_visible(&self.grid, id, true);
        answer
    }

    /// Runs `query` so that the actor on `from` does not block a path that starts there.
    fn leaving<T>(
        &mut self,
        from: IVec2,
        options: &PathOptions,
        query: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let holder = options.actors_block.then(|| self.holder(from)).flatten();
        self.without(holder, query)
    }
}
