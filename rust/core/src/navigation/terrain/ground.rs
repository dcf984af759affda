use glam::IVec2;

use super::{BitLines, Tables};
use crate::grid::moves::{Cost, Direction, Directions, step_cost};
use crate::grid::{Areas, DiagonalMode, Grid};

/// A grid as one kind of mover walks it. Cells are indices into the padded layout.
#[derive(Clone, Copy)]
pub(crate) struct Ground<'a> {
    pub grid: &'a Grid,
    pub mode: DiagonalMode,
    /// Which neighbours of each cell are open.
    pub neighbours: &'a [Directions],
    tables: &'a Tables,
    moves: &'static [Directions; 256],
    offsets: [isize; 8],
}

impl<'a> Ground<'a> {
    pub(super) fn new(grid: &'a Grid, tables: &'a Tables, mode: DiagonalMode) -> Self {
        Self {
            grid,
            mode,
            neighbours: &tables.neighbours,
            tables,
            moves: mode.moves(),
            offsets: grid.offsets(),
        }
    }

    /// The index of `cell` unless it is solid.
    pub fn open(&self, cell: IVec2) -> Option<usize> {
        let index = self.grid.index(cell)?;
        (!self.grid.solids()[index]).then_some(index)
    }

    /// Whether every step costs the same, so that counting them is enough.
    pub fn has_equal_steps(&self) -> bool {
        self.mode == DiagonalMode::Never && self.grid.is_uniform()
    }

    /// The steps that may be taken from an open cell.
    #[inline(always)]
    pub fn moves(&self, index: usize) -> Directions {
        self.moves[usize::from(self.neighbours[index])]
    }

    #[inline(always)]
    pub fn step(&self, index: usize, direction: Direction) -> usize {
        index.wrapping_add_signed(self.offsets[direction])
    }

    #[inline(always)]
    pub fn step_back(&self, index: usize, direction: Direction) -> usize {
        index.wrapping_add_signed(-self.offsets[direction])
    }

    /// The cost of stepping onto `index` in `direction`.
    #[inline(always)]
    pub fn entry_cost(&self, index: usize, direction: Direction) -> Cost {
        step_cost(self.grid.cost_at(index), direction)
    }

    /// Asks for what expanding a cell will read, here and round it in a search's own `table`. A
    /// search does so on queueing the cell, as it would otherwise spend a fifth of its time waiting.
    #[inline(always)]
    pub fn prefetch<const WEIGHTED: bool, T>(&self, index: usize, table: &[T]) {
        #[inline(always)]
        fn fetch<T>(table: &[T], index: usize) {
            branches::prefetch_read_data::<_, 0>(table.as_ptr().wrapping_add(index));
        }
        fetch(table, index - self.grid.stride());
        fetch(table, index + self.grid.stride());
        fetch(self.neighbours, index);
        if WEIGHTED {
            fetch(self.grid.costs(), index);
        }
    }

    /// The walls by rows and by columns.
    pub fn lines(&self) -> &'a [BitLines; 2] {
        let (solids, stride) = (self.grid.solids(), self.grid.stride());
        let cuts_corners = self.mode.cuts_corners();
        self.tables.lines[usize::from(cuts_corners)].get_or_init(|| {
            [
                BitLines::rows(solids, stride, cuts_corners),
                BitLines::columns(solids, stride, cuts_corners),
            ]
        })
    }

    /// The same number for all cells that connect, and `None` for a solid one.
    pub fn area(&self, cell: IVec2) -> Option<u32> {
        let index = self.open(cell)?;
        // In the other modes, two straight steps can stand in for any diagonal one.
        let through_corners = self.mode == DiagonalMode::Always;
        self.tables.areas[usize::from(through_corners)]
            .get_or_init(|| Areas::new(self.grid.solids(), self.grid.stride(), through_corners))
            .area(index)
    }

    pub fn connects(&self, from: IVec2, to: IVec2) -> bool {
        self.open(to).is_some() && self.area(from) == self.area(to)
    }
}
