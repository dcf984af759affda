//! Every place to stand in every cell, and the steps between them.

use std::ops::Range;

use glam::IVec2;

use super::rules::Gait;
use crate::grid::{CellHeight, Grid, Region};

pub const SIDES: [IVec2; 4] = [IVec2::X, IVec2::Y, IVec2::NEG_X, IVec2::NEG_Y];

/// A place to stand in one cell.
#[derive(Clone, Copy)]
pub struct Floor {
    /// At the cell's centre.
    pub height: f32,
    /// How far down and up slopes and steps lead from there within the cell.
    pub low: f32,
    pub high: f32,
}

impl Floor {
    #[inline]
    pub fn leads_to(&self, other: &Self, gait: &Gait) -> bool {
        self.low.max(other.low) - self.high.min(other.high) <= gait.step
            && (self.height - other.height).abs() <= gait.rise_over(1.0)
    }
}

/// Cells are counted from (0, 0), row by row.
pub struct Floors {
    pub size: IVec2,
    /// Cell by cell, the lowest first.
    pub list: Vec<Floor>,
    /// Where in `list` each cell begins, and last where all end.
    pub starts: Vec<u32>,
}

impl Floors {
    pub fn cells(&self) -> Range<usize> {
        0..self.starts.len() - 1
    }

    #[inline]
    pub fn of(&self, cell: usize) -> Range<usize> {
        self.starts[cell] as usize..self.starts[cell + 1] as usize
    }

    #[inline]
    pub fn cell_at(&self, at: IVec2) -> Option<usize> {
        let is_inside = at.as_uvec2().cmplt(self.size.as_uvec2()).all();
        is_inside.then(|| at.y as usize * self.size.x as usize + at.x as usize)
    }

    #[inline]
    pub fn position(&self, cell: usize) -> IVec2 {
        IVec2::new(cell as i32 % self.size.x, cell as i32 / self.size.x)
    }

    /// The floors in the cell at `at` that `floor` leads to.
    #[inline]
    pub fn reached(&self, floor: usize, at: IVec2, gait: &Gait) -> impl Iterator<Item = usize> {
        let others = self.cell_at(at).map_or(0..0, |cell| self.of(cell));
        others.filter(move |&other| self.list[floor].leads_to(&self.list[other], gait))
    }

    /// Numbers the sets of floors that can be walked between, in the cells that `counts` picks.
    /// Returns the set of each floor, and the size of each set.
    pub fn islands(&self, gait: &Gait, counts: impl Fn(usize) -> bool) -> (Vec<u32>, Vec<u64>) {
        let mut parents = Vec::from_iter(0..self.list.len() as u32);
        for cell in self.cells().filter(|&cell| counts(cell)) {
            for side in [IVec2::NEG_X, IVec2::NEG_Y] {
                let at = self.position(cell) + side;
                for floor in self
                    .of(cell)
                    .filter(|_| self.cell_at(at).is_some_and(&counts))
                {
                    (self.reached(floor, at, gait))
                        .for_each(|other| unite(&mut parents, floor, other));
                }
            }
        }
        // A parent comes before its child, and so has its number already.
        let mut sizes = Vec::new();
        for floor in 0..parents.len() {
            let parent = parents[floor] as usize;
            parents[floor] = if parent == floor {
                sizes.len() as u32
            } else {
                parents[parent]
            };
            sizes.extend((parent == floor).then_some(0));
            sizes[parents[floor] as usize] += 1;
        }
        (parents, sizes)
    }

    /// `keeps` is given a cell and one of its floors.
    pub fn retain(&mut self, mut keeps: impl FnMut(usize, usize) -> bool) {
        let mut kept = 0;
        for cell in self.cells() {
            let floors = self.of(cell);
            self.starts[cell] = kept as u32;
            for floor in floors {
                self.list[kept] = self.list[floor];
                kept += usize::from(keeps(cell, floor));
            }
        }
        self.list.truncate(kept);
        *self.starts.last_mut().expect("the end is always there") = kept as u32;
    }
}

fn unite(parents: &mut [u32], one: usize, other: usize) {
    let [one, other] = [one, other].map(|mut floor| {
        while parents[floor] as usize != floor {
            parents[floor] = parents[parents[floor] as usize];
            floor = parents[floor] as usize;
        }
        floor
    });
    parents[one.max(other)] = one.min(other) as u32;
}

/// What an earlier reading of a larger grid says of the cells, when a part of it is read again.
#[derive(Clone, Copy)]
pub struct Earlier<'a> {
    pub grid: &'a Grid,
    /// The part.
    pub region: Region,
}

impl Earlier<'_> {
    /// Whether the level goes on unseen beyond the cell at `at`.
    pub fn is_cut_at(&self, at: IVec2) -> bool {
        let is_unseen = |cell| !self.region.contains(cell) && self.grid.region().contains(cell);
        SIDES
            .iter()
            .any(|&side| is_unseen(self.region.origin() + at + side))
    }

    pub fn height(&self, at: IVec2) -> CellHeight {
        let index = self.grid.index(self.region.origin() + at);
        index.map_or(CellHeight::LEVEL, |index| self.grid.height_at(index))
    }

    /// Whether `floor` was the one that the cell at `at` took. A script may have closed it since.
    pub fn took(&self, at: IVec2, floor: &Floor, gait: &Gait) -> bool {
        let old = self.height(at);
        old.top == CellHeight::ENDLESS && (old.ground - floor.height).abs() <= gait.step
    }
}
