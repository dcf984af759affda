use std::ops::RangeInclusive;

use glam::{IVec2, Vec2};

use super::actors::{ActorId, Actors, half_width};
use crate::grid::moves::to_cost;
use crate::grid::{DiagonalMode, Grid};
use crate::navigation::field::Fields;
use crate::navigation::outlooks::Outlooks;
use crate::navigation::search::{self, Path, PathOptions, Searcher, Straightening};
use crate::navigation::terrain::{Mover, Terrains};

/// A grid, the actors on it, and the tables and fields that answer questions about it. Each of
/// those is built when it is first needed and follows the grid's edits by itself.
#[derive(Default)]
pub struct Level {
    pub(super) grid: Grid,
    pub(super) terrains: Terrains,
    pub(super) fields: Fields,
    pub(super) searcher: Searcher,
    pub(super) actors: Actors,
    pub(super) outlooks: Outlooks,
}

/// What a [`Level`] holds and has done.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Statistics {
    /// The sets of goals that movers have now. Each has at most one distance field.
    pub fields: usize,
    /// How often a distance field has been started anew.
    pub field_builds: u64,
    /// How many cells all path searches have expanded.
    pub expanded_cells: u64,
    /// The memory of the grid and of all that is derived from it.
    pub bytes: usize,
}

impl Level {
    /// A level with no actors.
    pub fn new(grid: Grid) -> Self {
        Self {
            grid,
            ..Self::default()
        }
    }

    /// The walls and costs.
    pub fn grid(&self) -> &Grid {
        &self.grid
    }

    /// The walls and costs, to edit or to replace.
    pub fn grid_mut(&mut self) -> &mut Grid {
        &mut self.grid
    }

    /// The cheapest path, counting what the actors in the way add.
    pub fn find_path(&mut self, from: IVec2, to: IVec2, options: &PathOptions) -> Path {
        self.leaving(from, options, |level| {
            let ground = level
                .actors
                .ground(&level.grid, &mut level.terrains, options);
            let tolls = level.actors.tolls(&level.grid, options);
            let before = level.searcher.expanded;
            let path = (level.searcher).find_path(&ground, &tolls, [from, to], options);
            let straightening = Straightening::after(level.searcher.expanded - before);
            path.straightened(&ground, |index| tolls.at(index), straightening)
        })
    }

    /// The cells of `path` at which a mover that walks straight lines has to turn, and its ends.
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

    /// Whether there is a way from one cell to another. It takes no search.
    pub fn connects(&mut self, from: IVec2, to: IVec2, mode: DiagonalMode) -> bool {
        self.terrains
            .ground(&self.grid, Mover::plain(mode))
            .connects(from, to)
    }

    /// The cells that cost at most `budget` to reach from `from`, cheapest first.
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

    /// Like [`Self::cells_within`], for a mover of any kind. Actors count only if they block.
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
                // Free links cost a trifle each.
                Some(start) if budget >= 0.0 => {
                    level
                        .searcher
                        .within(&ground, start, to_cost(budget + 1e-4))
                }
                _ => Vec::new(),
            }
        })
    }

    /// A cell that nobody holds, that straight steps reach from `from`, and that lies within
    /// `distance` of it as the crow flies. All such cells are equally likely.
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
        let free = |cell| self.actors.occupancy().is_free(&self.grid, cell, 1);
        search::random_cell(&ground, from, distance, seed, free)
    }

    /// Tells the level where actors are. Those that are not where they were walking take the cell
    /// under them or, if that is held, the nearest free one.
    pub fn observe(&mut self, positions: impl IntoIterator<Item = (ActorId, Vec2)>) {
        self.actors
            .observe(&self.grid, &mut self.terrains, positions);
    }

    /// Whether [`Self::observe`] has seen this actor, and would leave it alone at `position`.
    pub fn expects(&mut self, actor: ActorId, position: Vec2) -> bool {
        self.actors.fit(&self.grid);
        self.actors.expects(actor, position)
    }

    /// The others that hold the cells which `actor` covers at `position`.
    pub fn rivals(&mut self, actor: ActorId, position: Vec2) -> Vec<ActorId> {
        self.actors.fit(&self.grid);
        let size = self.actors.get(actor).map_or(1, |actor| actor.mover.size);
        let cell = self.grid.lattice().cell_under(position - half_width(size));
        self.actors.blockers(&self.grid, actor, cell).into_vec()
    }

    /// The actor that holds `cell`.
    pub fn holder(&mut self, cell: IVec2) -> Option<ActorId> {
        self.actors.fit(&self.grid);
        self.actors.holder(&self.grid, cell)
    }

    /// Frees the memory of distance fields that no mover uses any more.
    pub fn drop_unused_fields(&mut self) {
        self.fields.sweep();
    }

    /// Counters for tests and tuning.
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

    /// Runs `query` with an actor's own cells free.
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

    /// An actor does not block the way from its own cell.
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
