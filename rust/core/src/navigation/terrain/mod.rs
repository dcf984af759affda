//! Tables derived from a grid for movers of one size. They catch up with edits cell by cell.

mod bit_lines;
mod ground;

use std::cell::OnceCell;

use glam::IVec2;

use crate::grid::moves::{Directions, STEPS};
use crate::grid::{Areas, DiagonalMode, Grid, Revision, block};
pub(crate) use bit_lines::BitLines;
pub(crate) use ground::Ground;

/// The widest mover, in cells.
pub const MAX_AGENT_SIZE: i32 = 16;

/// The terrain of each size of mover that has asked.
#[derive(Default)]
pub(crate) struct Terrains(Vec<Terrain>);

impl Terrains {
    /// The grid as a mover `size` cells wide finds it. Its cell is the first of those it covers.
    pub fn ground<'a>(&'a mut self, grid: &'a Grid, size: i32, mode: DiagonalMode) -> Ground<'a> {
        let known = self.0.iter().position(|terrain| terrain.size == size);
        let at = known.unwrap_or_else(|| {
            self.0.push(Terrain::new(grid, size));
            self.0.len() - 1
        });
        let terrain = &mut self.0[at];
        terrain.catch_up(grid);
        Ground::new(terrain.wide.as_ref().unwrap_or(grid), &terrain.tables, mode)
    }

    pub fn bytes(&self) -> usize {
        let wide = |terrain: &Terrain| terrain.wide.as_ref().map_or(0, Grid::bytes);
        self.0.iter().map(|t| wide(t) + t.tables.bytes()).sum()
    }
}

struct Terrain {
    size: i32,
    revision: Revision,
    /// For a mover wider than one cell: where it fits, and the dearest cell that it covers there.
    wide: Option<Grid>,
    tables: Tables,
}

impl Terrain {
    fn new(grid: &Grid, size: i32) -> Self {
        let wide =
            (size > 1).then(|| widen(&widen(grid, IVec2::new(size, 1)), IVec2::new(1, size)));
        Self {
            size,
            revision: grid.revision(),
            tables: Tables::new(wide.as_ref().unwrap_or(grid)),
            wide,
        }
    }

    fn catch_up(&mut self, grid: &Grid) {
        if self.revision == grid.revision() {
            return;
        }
        let Some(edits) = grid.edits_since(self.revision) else {
            return *self = Self::new(grid, self.size);
        };
        self.revision = grid.revision();
        let extent = IVec2::splat(self.size);
        let mut flooded = 0;
        for cell in edits.flat_map(|edited| block(edited + 1 - extent, extent)) {
            if let Some(wide) = &mut self.wide {
                fit(wide, grid, cell, extent);
            }
            flooded += self.tables.patch(self.wide.as_ref().unwrap_or(grid), cell);
            if flooded > grid.solids().len() / 4 {
                self.tables.areas = Default::default();
            }
        }
    }
}

fn widen(grid: &Grid, extent: IVec2) -> Grid {
    let mut wide = Grid::new(grid.region());
    for cell in grid.region().cells() {
        fit(&mut wide, grid, cell, extent);
    }
    wide
}

fn fit(wide: &mut Grid, grid: &Grid, cell: IVec2, extent: IVec2) {
    let solid = block(cell, extent).any(|covered| grid.is_solid(covered));
    let cost = match solid || grid.is_uniform() {
        true => 1.0,
        false => (block(cell, extent).map(|covered| grid.cost(covered))).fold(0.0, f32::max),
    };
    // Only a cell outside is refused, and that is solid already.
    let _ = wide.set_solid(cell, solid).and(wide.set_cost(cell, cost));
}

struct Tables {
    /// Which neighbours of each cell are open.
    neighbours: Vec<Directions>,
    /// Rows and columns, for movers that do not and that do cut corners.
    lines: [OnceCell<[BitLines; 2]>; 2],
    /// Without and with connections through corners.
    areas: [OnceCell<Areas>; 2],
}

impl Tables {
    fn new(grid: &Grid) -> Self {
        let (solids, stride) = (grid.solids(), grid.stride());
        let mut neighbours = vec![0; solids.len()];
        let inner = stride + 1..(solids.len() - stride - 1).max(stride + 1);
        for (direction, offset) in grid.offsets().into_iter().enumerate() {
            let shifted = solids.get(inner.start.wrapping_add_signed(offset)..);
            for (open, solid) in (neighbours[inner.clone()].iter_mut()).zip(shifted.unwrap_or(&[]))
            {
                *open |= u8::from(!solid) << direction;
            }
        }
        Self {
            neighbours,
            lines: Default::default(),
            areas: Default::default(),
        }
    }

    /// Returns how many cells had to be flooded.
    fn patch(&mut self, grid: &Grid, cell: IVec2) -> usize {
        let Some(index) = grid.index(cell) else {
            return 0;
        };
        let solid = grid.solids()[index];
        for (direction, step) in STEPS.into_iter().enumerate() {
            if let Some(from) = grid.index(cell - step) {
                self.neighbours[from] &= !(1 << direction);
                self.neighbours[from] |= u8::from(!solid) << direction;
            }
        }
        for [rows, columns] in self.lines.iter_mut().flat_map(OnceCell::get_mut) {
            let (x, y) = (index % grid.stride(), index / grid.stride());
            rows.set(index, solid);
            columns.set(x * columns.stride() + y, solid);
        }
        let mut flooded = 0;
        for areas in &mut self.areas {
            flooded += areas.get_mut().map_or(0, |areas| areas.set(index, solid));
            if areas.get().is_some_and(Areas::is_cluttered) {
                areas.take();
            }
        }
        flooded
    }

    fn bytes(&self) -> usize {
        let lines = self
            .lines
            .iter()
            .flat_map(OnceCell::get)
            .flatten()
            .map(BitLines::bytes);
        let areas = self.areas.iter().flat_map(OnceCell::get).map(Areas::bytes);
        self.neighbours.len() + lines.chain(areas).sum::<usize>()
    }
}
