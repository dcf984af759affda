//! Keeps a view of the grid for each kind of mover. Its tables follow edits cell by cell.

mod bit_lines;
mod ground;
mod links;
mod tables;

use std::cell::OnceCell;

use glam::IVec2;

use super::occupancy::Occupancy;
use crate::grid::{DiagonalMode, Grid, Revision, View};
pub(crate) use bit_lines::BitLines;
pub(crate) use ground::{Ground, Reach, Step};
use links::{LinkTable, steps_across_seams};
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
    fn view(self) -> View {
        View {
            size: IVec2::splat(self.size),
            layers: self.layers,
            hides_copies: true,
            ..View::PLAIN
        }
    }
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
            self.links = LinkTable::of(grid, Vec::new());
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
        let links = match grid.has_seams() {
            true => terrain.seams[mover.mode as usize].get_or_init(|| {
                // Actors move too often for the table to follow them, so it has the steps without them.
                let free = actors.map(|_| mover.view().derive(grid, |_| false));
                LinkTable::of(
                    grid,
                    steps_across_seams(grid, free.as_ref().unwrap_or(walls), mover),
                )
            }),
            false => &self.links,
        };
        let revision = actors.is_none().then(|| grid.revision());
        Ground::new(walls, &terrain.tables, links.as_ref(), mover, revision)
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
    /// On a grid with seams, these replace the shared links. There is a table for each diagonal mode.
    seams: [OnceCell<Option<LinkTable>>; 4],
}

impl Terrain {
    fn new(grid: &Grid, mover: Mover, actors: Option<&Occupancy>) -> Self {
        let Mover { size, layers, .. } = mover;
        let own = ((size, layers) != (1, 1) || actors.is_some() || grid.has_seams()).then(|| {
            mover
                .view()
                .derive(grid, |cell| is_taken(grid, cell, actors))
        });
        Self {
            size,
            layers,
            revision: grid.revision(),
            actors_revision: actors.map(Occupancy::revision),
            tables: Tables::new(own.as_ref().unwrap_or(grid)),
            seams: Default::default(),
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
        if grid.has_seams() && self.own.is_none() {
            return *self = Self::new(grid, mover, actors);
        } else if self.revision != grid.revision() {
            self.seams = Default::default();
        }
        (self.revision, self.actors_revision) = (grid.revision(), actors.map(Occupancy::revision));
        let mut flooded = 0;
        for edited in edits.chain(steps.flatten().into_iter().flatten()) {
            match &mut self.own {
                None => flooded += self.tables.patch(grid, edited),
                Some(own) => {
                    let is_taken = |cell| is_taken(grid, cell, actors);
                    mover
                        .view()
                        .visit_affected(grid, edited, is_taken, |at, cell| {
                            cell.store(own, at);
                            flooded += self.tables.patch(own, at);
                        });
                }
            }
            if flooded > grid.solids().len() / 4 {
                self.tables.areas = Default::default();
            }
        }
    }
}

fn is_taken(grid: &Grid, cell: IVec2, actors: Option<&Occupancy>) -> bool {
    actors.is_some_and(|actors| !actors.is_free(grid, cell, 1))
}
