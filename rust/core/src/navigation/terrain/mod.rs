//! Keeps a view of the grid for each kind of mover. Its tables follow edits cell by cell.

mod bit_lines;
mod ground;
mod links;
mod tables;

use glam::IVec2;

use super::occupancy::Occupancy;
use crate::grid::{DiagonalMode, Grid, Revision, block};
pub(crate) use bit_lines::BitLines;
pub(crate) use ground::Ground;
use links::LinkTable;
use tables::Tables;

/// A mover is at most this many cells wide.
pub const MAX_AGENT_SIZE: i32 = 16;

/// The properties that decide which steps a mover may take.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Mover {
    pub mode: DiagonalMode,
    /// This is the mover's width in cells.
    pub size: i32,
    pub layers: u32,
}

impl Mover {
    pub fn plain(mode: DiagonalMode) -> Self {
        Self {
            mode,
            size: 1,
            layers: 1,
        }
    }
}

/// Caches a terrain for each kind of mover that has made a query.
#[derive(Default)]
pub(crate) struct Terrains {
    all: Vec<Terrain>,
    links: Option<LinkTable>,
    /// `links` was built for this version of the links and this region.
    links_key: (u64, crate::grid::Region),
}

impl Terrains {
    #[inline]
    pub fn ground<'a>(&'a mut self, grid: &'a Grid, mover: Mover) -> Ground<'a> {
        self.ground_among(grid, mover, None)
    }

    /// If `actors` is given, the cells that they hold are walls. It must be recording its history
    /// (see [`Occupancy::watch`]).
    pub fn ground_among<'a>(
        &'a mut self,
        grid: &'a Grid,
        mut mover: Mover,
        actors: Option<&Occupancy>,
    ) -> Ground<'a> {
        if !grid.has_layers() {
            mover.layers = mover.layers.min(1);
        }
        let links_key = (grid.links_version(), grid.region());
        if std::mem::replace(&mut self.links_key, links_key) != links_key {
            self.links = LinkTable::of(grid);
        }
        let is_for = |terrain: &Terrain| {
            (
                terrain.size,
                terrain.layers,
                terrain.actors_revision.is_some(),
            ) == (mover.size, mover.layers, actors.is_some())
        };
        let at = self.all.iter().position(is_for).unwrap_or_else(|| {
            self.all.push(Terrain::new(grid, mover, actors));
            self.all.len() - 1
        });
        let terrain = &mut self.all[at];
        if terrain.revision != grid.revision() || actors.is_some() {
            terrain.catch_up(grid, mover, actors);
        }
        let walls = terrain.own.as_ref().unwrap_or(grid);
        let revision = actors.is_none().then(|| grid.revision());
        Ground::new(walls, &terrain.tables, self.links.as_ref(), mover, revision)
    }

    pub fn bytes(&self) -> usize {
        let own = |terrain: &Terrain| terrain.own.as_ref().map_or(0, Grid::bytes);
        let terrains = self
            .all
            .iter()
            .map(|terrain| own(terrain) + terrain.tables.bytes());
        terrains.sum::<usize>() + self.links.as_ref().map_or(0, LinkTable::bytes)
    }
}

struct Terrain {
    size: i32,
    layers: u32,
    revision: Revision,
    actors_revision: Option<Revision>,
    /// In this copy, a cell is open where the mover fits, and has the highest cost that the mover
    /// covers there. It is `None` when the level's own grid can be used.
    own: Option<Grid>,
    tables: Tables,
}

impl Terrain {
    fn new(grid: &Grid, mover: Mover, actors: Option<&Occupancy>) -> Self {
        let Mover { size, layers, .. } = mover;
        let own = ((size, layers) != (1, 1) || actors.is_some()).then(|| {
            let rows = widen(grid, IVec2::new(size, 1), |cell| {
                is_open(grid, cell, layers, actors)
            });
            match size {
                1 => rows,
                _ => widen(&rows, IVec2::new(1, size), |cell| !rows.is_solid(cell)),
            }
        });
        Self {
            size,
            layers,
            revision: grid.revision(),
            actors_revision: actors.map(Occupancy::revision),
            tables: Tables::new(own.as_ref().unwrap_or(grid)),
            own,
        }
    }

    fn catch_up(&mut self, grid: &Grid, mover: Mover, actors: Option<&Occupancy>) {
        let steps = actors
            .zip(self.actors_revision)
            .map(|(actors, then)| actors.edits_since(then));
        let (Some(edits), None | Some(Some(_))) = (grid.edits_since(self.revision), &steps) else {
            return *self = Self::new(grid, mover, actors);
        };
        (self.revision, self.actors_revision) = (grid.revision(), actors.map(Occupancy::revision));
        let extent = IVec2::splat(self.size);
        let mut flooded = 0;
        for cell in edits
            .chain(steps.flatten().into_iter().flatten())
            .flat_map(|edited| block(edited + 1 - extent, extent))
        {
            if let Some(own) = &mut self.own {
                fit(own, grid, cell, extent, |cell| {
                    is_open(grid, cell, mover.layers, actors)
                });
            }
            flooded += self.tables.patch(self.own.as_ref().unwrap_or(grid), cell);
            if flooded > grid.solids().len() / 4 {
                self.tables.areas = Default::default();
            }
        }
    }
}

fn is_open(grid: &Grid, cell: IVec2, layers: u32, actors: Option<&Occupancy>) -> bool {
    grid.admits(cell, layers) && actors.is_none_or(|actors| actors.is_free(grid, cell, 1))
}

fn widen(grid: &Grid, extent: IVec2, is_open: impl Fn(IVec2) -> bool) -> Grid {
    let mut wide = grid.blank();
    for cell in grid.region().cells() {
        fit(&mut wide, grid, cell, extent, &is_open);
    }
    wide
}

fn fit(wide: &mut Grid, grid: &Grid, cell: IVec2, extent: IVec2, is_open: impl Fn(IVec2) -> bool) {
    let solid = !block(cell, extent).all(is_open);
    let cost = match solid || grid.is_uniform() {
        true => 1.0,
        false => (block(cell, extent).map(|covered| grid.cost(covered))).fold(0.0, f32::max),
    };
    // These calls fail only for a cell outside the grid, which is already solid.
    let _ = wide.set_solid(cell, solid).and(wide.set_cost(cell, cost));
}
