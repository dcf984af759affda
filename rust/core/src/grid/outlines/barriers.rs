//! Lists the *barriers* of a body, which are the lines that it may not overlap.
//!
//! They are the edges of outlines, and the sides where a floor meets a cell that has none.

use glam::{IVec2, Vec2};
use smallvec::SmallVec;

use super::{Outline, Segment};
use crate::grid::moves::STEPS;
use crate::grid::{Grid, Owner, Region, WallRule, block};

/// Says how much of a cell a body can stand on.
#[derive(Clone, Copy)]
pub(crate) enum Footing<'a> {
    None,
    Partial(&'a Outline),
    Whole,
}

/// Decides which cells of a grid a body may enter.
#[derive(Clone, Copy)]
pub(crate) struct Access<'a> {
    pub grid: &'a Grid,
    pub layers: u32,
    pub walls: WallRule,
}

impl<'a> Access<'a> {
    /// Returns the cost of entering `cell`, or `None` if it is a wall to the body.
    #[inline]
    pub fn cost(self, cell: IVec2) -> Option<f32> {
        match self.walls {
            WallRule::Passes => {
                (self.grid.owner_at(self.grid.index(cell)?) != Owner::NONE).then_some(1.0)
            }
            _ if self.grid.admits(cell, self.layers) => Some(self.grid.cost(cell)),
            WallRule::Breaks(team) => self.grid.breaking_cost(cell, team),
            WallRule::AllSolid => None,
        }
    }

    /// Fills `row` with the costs of the cells from `first` on, and with infinity for walls.
    #[inline]
    pub fn costs_along(self, first: IVec2, row: &mut [f32]) {
        let grid = self.grid;
        let inside =
            Region::rectangle(first, IVec2::new(row.len() as i32, 1)).intersection(grid.region());
        row.fill(f32::INFINITY);
        if inside.is_empty() {
            return;
        }
        let start = grid.index_unchecked(inside.origin());
        let cells = start..start + inside.size().x as usize;
        let row = &mut row[(inside.origin().x - first.x) as usize..];
        if self.walls == WallRule::Passes {
            let costs = cells.map(|index| self.cost(grid.cell_at(index)).unwrap_or(f32::INFINITY));
            return row
                .iter_mut()
                .zip(costs)
                .for_each(|(own, cost)| *own = cost);
        }
        let admits_floor = self.layers != 0;
        let store = |(own, &is_solid): (&mut f32, &bool), cost: f32| {
            *own = if admits_floor & !is_solid {
                cost
            } else {
                f32::INFINITY
            }
        };
        let pairs = row.iter_mut().zip(&grid.solid[cells.clone()]);
        match grid.is_uniform() {
            true => pairs.for_each(|pair| store(pair, 1.0)),
            false => (pairs.zip(&grid.costs[cells.clone()]))
                .for_each(|(pair, cost)| store(pair, cost.get())),
        }
        for index in grid.special.indices_in(cells) {
            row[index - start] = self.cost(grid.cell_at(index)).unwrap_or(f32::INFINITY);
        }
    }

    #[inline]
    pub fn footing(self, cell: IVec2) -> Footing<'a> {
        let grid = self.grid;
        let Some(index) = grid.index(cell).filter(|_| self.layers != 0) else {
            return Footing::None;
        };
        // A script that closes one cell of a doorway means to close the doorway.
        let is_closed =
            |(cell, outline): (IVec2, &Outline)| outline.is_edited && self.cost(cell).is_none();
        match (grid.outline_at(index), self.cost(cell)) {
            (Some(outline), _) if !grid.solid[index] => Footing::Partial(outline),
            (_, Some(_)) => Footing::Whole,
            (Some(outline), None) if !grid.outlines_around(cell).any(is_closed) => {
                Footing::Partial(outline)
            }
            _ => Footing::None,
        }
    }

    /// Returns the barriers in the `size` cells from `first` on, measured from the corner of
    /// `first`.
    pub fn barriers(self, first: IVec2, size: IVec2) -> SmallVec<[Segment; 16]> {
        let (grid, mut barriers) = (self.grid, SmallVec::new());
        let around = size + 2;
        let footings = Vec::from_iter(block(first - 1, around).map(|cell| self.footing(cell)));
        let footing = |cell: IVec2| match Region::rectangle(first - 1, around).contains(cell) {
            true => footings[(cell - first + 1).dot(IVec2::new(1, around.x)) as usize],
            false => self.footing(cell),
        };
        for at in block(IVec2::ZERO, size) {
            // Only the sheet that owns a floor is sure to hold everything beside it.
            let (cell, corner) = (grid.owner_of(first + at), at.as_vec2());
            let is_whole = match footing(cell) {
                Footing::None => continue,
                Footing::Whole => true,
                Footing::Partial(outline) => {
                    (outline.edges.iter())
                        .for_each(|edge| edge.map(|end| corner + end).merge_into(&mut barriers));
                    if outline.floor == 0 {
                        continue;
                    }
                    false
                }
            };
            for &side in &STEPS[..4] {
                // An outline has its own edge where its floor ends at a drop.
                let is_wall = || {
                    grid.index(cell + side)
                        .is_none_or(|index| grid.owner_at(index) != Owner::NONE)
                };
                if matches!(footing(cell + side), Footing::None) && (is_whole || is_wall()) {
                    let (middle, half) = (
                        corner + (side.as_vec2() + Vec2::ONE) / 2.0,
                        side.perp().as_vec2() / 2.0,
                    );
                    Segment::new(middle - half, middle + half).merge_into(&mut barriers);
                }
            }
        }
        barriers
    }
}
