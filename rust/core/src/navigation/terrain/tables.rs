//! The tables derived from one set of walls. Lines and areas are built on first use.

use std::cell::OnceCell;

use glam::IVec2;

use super::bit_lines::BitLines;
use crate::grid::moves::{Directions, STEPS};
use crate::grid::{Areas, Grid};

pub(super) struct Tables {
    /// This tells which neighbours of each cell are open.
    pub neighbours: Vec<Directions>,
    /// These hold rows and columns. The second entry is for movers that cut corners.
    pub lines: [OnceCell<[BitLines; 2]>; 2],
    /// In the second entry, cells that touch only at a corner are connected too.
    pub areas: [OnceCell<Areas>; 2],
}

impl Tables {
    pub fn new(grid: &Grid) -> Self {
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

    /// Updates the tables for one edited cell, and returns how many cells had to be flooded.
    pub fn patch(&mut self, grid: &Grid, cell: IVec2) -> usize {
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

    pub fn bytes(&self) -> usize {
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
