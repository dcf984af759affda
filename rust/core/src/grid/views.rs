//! Derives the grid that a wide body, or one on other layers, moves on.
//!
//! Such a body moves like a body of one cell among walls that have been grown by the difference.
//! Searches, flow fields and the solver therefore need no special case for it. Navigators and
//! crowds both get their walls from here.

use std::cell::Cell;

use glam::IVec2;
use smallvec::{SmallVec, smallvec};

use super::{Access, Grid, Owner, Region, Storeys, WallRule, block};
use crate::bits::mix;

/// A whole view is derived in bands of this many rows.
const BAND_ROWS: usize = 32;

/// Describes how a view is derived from a grid.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct View {
    /// The number of cells that the body covers along x and y.
    pub size: IVec2,
    /// The offset from the first cell that the body covers to the cell that it stands in.
    pub anchor: IVec2,
    pub layers: u32,
    pub walls: WallRule,
    /// The number of the view's cells that lie along the side of one cell of the grid.
    pub split: i32,
    /// Whether the copies of floors near a seam count as walls.
    pub hides_copies: bool,
    /// The radius in cells of a round body that uses the grid's outlines. Its `size` is one cell.
    pub radius: Option<f32>,
}

/// One cell of a view.
#[derive(Clone, Copy)]
pub(crate) struct ViewCell {
    /// The highest cost of the cells that a body covers, or infinity if it does not fit there.
    pub cost: f32,
    pub owner: Owner,
}

impl ViewCell {
    pub fn store(self, view: &mut Grid, cell: IVec2) {
        if view
            .index(cell)
            .is_some_and(|index| self.store_at(view, index))
        {
            view.history.record(cell);
        }
    }

    /// Returns whether `view` holds this already.
    #[inline]
    pub fn is_at(self, view: &Grid, index: usize) -> bool {
        let cost = if view.solid[index] {
            f32::INFINITY
        } else {
            view.cost_at(index)
        };
        cost == self.cost && view.owner_at(index) == self.owner
    }

    /// Returns whether anything changed.
    #[inline]
    pub fn store_at(self, view: &mut Grid, index: usize) -> bool {
        let is_solid = self.cost.is_infinite();
        (std::mem::replace(&mut view.solid[index], is_solid) != is_solid)
            | view.store_cost(index, if is_solid { 1.0 } else { self.cost })
            | view.storeys.store(index, self.owner)
    }
}

impl View {
    /// The view that is the same as the grid itself.
    pub const PLAIN: Self = Self {
        size: IVec2::ONE,
        anchor: IVec2::ZERO,
        layers: 1,
        walls: WallRule::AllSolid,
        split: 1,
        hides_copies: false,
        radius: None,
    };

    /// Returns the region of the view, unless it would be larger than a grid may be.
    pub fn region(self, of_grid: Region) -> Option<Region> {
        Region::of_sheets(of_grid.origin() * self.split, of_grid.size() * self.split)
    }

    /// Returns a hash that is the same on every platform, and zero for the plain view.
    pub fn hash(self) -> u64 {
        let hash = |view: Self| {
            let [size, anchor] = [view.size, view.anchor].map(bytemuck::cast::<IVec2, u64>);
            let radius = view.radius.map_or(0, f32::to_bits);
            let numbers = [
                view.layers,
                match view.walls {
                    WallRule::AllSolid => 0,
                    WallRule::Breaks(team) => {
                        team.map_or(1, |team| mix(!team.cast_unsigned()) as u32)
                    }
                    WallRule::Passes => 2,
                },
                view.split as u32,
                view.hides_copies.into(),
                radius,
            ];
            (numbers.into_iter()).fold(mix(size) ^ anchor, |hash, number| {
                mix(hash) ^ u64::from(number)
            })
        };
        hash(self) ^ hash(Self::PLAIN)
    }

    pub fn access(self, grid: &Grid) -> Access<'_> {
        Access {
            grid,
            layers: self.layers,
            walls: self.walls,
        }
    }

    /// Returns a grid with the shape of the view, in which every cell is solid.
    pub fn blank(self, grid: &Grid) -> Grid {
        let mut view = Grid::solid(self.region(grid.region()).expect("the split fits the grid"));
        view.lattice = grid.lattice;
        view.storeys = Storeys::new(
            grid.sheets().split(self.split),
            view.solid.len(),
            grid.headroom(),
        );
        view
    }

    /// Builds the whole view. The cells for which `is_taken` is true count as walls.
    pub fn derive(self, grid: &Grid, is_taken: impl Fn(IVec2) -> bool) -> Grid {
        let (region, mut view) = (grid.region(), self.blank(grid));
        let is_cell_for_cell = grid.sheets().is_single() && self.split == 1;
        let mut store_row = |first: IVec2, costs: &[f32]| {
            if is_cell_for_cell {
                return store_costs(&mut view, first, costs);
            }
            self.visit_row(grid, first, costs, &is_taken, |at, cell| {
                let index = view.index_unchecked(at);
                cell.store_at(&mut view, index);
            });
        };
        // A band of rows fits in the cache, which the whole grid may not.
        for row in region.rows().step_by(BAND_ROWS) {
            let band = region.within_rows(row..row + BAND_ROWS as i32);
            self.visit_costs(grid, band, &is_taken, &mut store_row);
        }
        view
    }

    /// Calls `visit` with each cell of the view that depends on the grid's cell `edited`.
    pub fn visit_affected(
        self,
        grid: &Grid,
        edited: IVec2,
        is_taken: impl Fn(IVec2) -> bool,
        mut visit: impl FnMut(IVec2, ViewCell),
    ) {
        let affected = Region::rectangle(edited + self.anchor + 1 - self.size, self.size);
        self.visit_costs(
            grid,
            affected.intersection(grid.region()),
            &is_taken,
            |first, costs| self.visit_row(grid, first, costs, &is_taken, &mut visit),
        );
    }

    /// Calls `visit` with the first cell of each row of `area`, and with the highest cost under a
    /// body in each cell of that row.
    fn visit_costs(
        self,
        grid: &Grid,
        area: Region,
        is_taken: impl Fn(IVec2) -> bool,
        mut visit: impl FnMut(IVec2, &[f32]),
    ) {
        if area.is_empty() {
            return;
        }
        let (first, covered) = (area.origin() - self.anchor, area.size() + self.size - 1);
        let (access, stride) = (self.access(grid), covered.x as usize);
        let mut costs: SmallVec<[f32; 32]> = smallvec![0.0; stride * covered.y as usize];
        for (row, y) in costs.chunks_mut(stride).zip(first.y..) {
            access.costs_along(first.with_y(y), row);
            for (cost, x) in row.iter_mut().zip(first.x..) {
                if is_taken(IVec2::new(x, y)) && grid.admits(IVec2::new(x, y), self.layers) {
                    *cost = f32::INFINITY;
                }
            }
        }
        sliding_max(&mut costs, self.size.x as usize, 1);
        sliding_max(&mut costs, self.size.y as usize, stride);
        for (row, y) in costs.chunks(stride).zip(area.rows()) {
            visit(area.origin().with_y(y), &row[..area.size().x as usize]);
        }
    }

    /// Calls `visit` with the parts of the cells from `first` on, and with those of their copies.
    #[inline]
    fn visit_row(
        self,
        grid: &Grid,
        first: IVec2,
        costs: &[f32],
        is_taken: impl Fn(IVec2) -> bool,
        mut visit: impl FnMut(IVec2, ViewCell),
    ) {
        let cost_of = |cell| match is_taken(cell) && grid.admits(cell, self.layers) {
            true => None,
            false => self.access(grid).cost(cell),
        };
        for (mut cost, x) in costs.iter().copied().zip(first.x..) {
            let own = first.with_x(x);
            let owner = grid.owner_at(grid.index_unchecked(own));
            let mut visit_parts = |cell: IVec2, cost| {
                let is_hidden =
                    owner.is_shared() && self.hides_copies && grid.owner_of(cell) != cell;
                let cost = if is_hidden { f32::INFINITY } else { cost };
                block(cell * self.split, IVec2::splat(self.split))
                    .for_each(|part| visit(part, ViewCell { cost, owner }));
            };
            // No sheet may hold all the ground around a seam, so a body fits if it does in any.
            if owner.is_shared() {
                let copies = grid.copies_of(own);
                for &copy in &copies {
                    let mut covered = block(copy - self.anchor, self.size).map(cost_of);
                    let highest =
                        covered.try_fold(0.0_f32, |highest, cost| Some(highest.max(cost?)));
                    cost = cost.min(highest.unwrap_or(f32::INFINITY));
                }
                copies.into_iter().for_each(|copy| visit_parts(copy, cost));
            }
            visit_parts(own, cost);
        }
    }
}

/// Stores the cells from `first` on in a blank view. An infinite cost makes a wall.
fn store_costs(view: &mut Grid, first: IVec2, costs: &[f32]) {
    let start = view.index_unchecked(first);
    for (solid, &cost) in view.solid[start..].iter_mut().zip(costs) {
        *solid = cost == f32::INFINITY;
    }
    let is_weighted = |cost: f32| (cost != 1.0) & (cost != f32::INFINITY);
    // This test has no early exit, so the compiler can vectorise it.
    if costs
        .iter()
        .fold(false, |any, &cost| any | is_weighted(cost))
    {
        for (&cost, index) in costs
            .iter()
            .zip(start..)
            .filter(|&(&cost, _)| is_weighted(cost))
        {
            view.store_cost(index, cost);
        }
    }
}

/// Replaces each value with the greatest of the `count` values from it on that lie `stride` apart.
pub(crate) fn sliding_max(values: &mut [f32], count: usize, stride: usize) {
    let (values, mut covered) = (Cell::from_mut(values).as_slice_of_cells(), 1);
    while covered < count {
        let more = covered.min(count - covered);
        for (own, ahead) in values
            .iter()
            .zip(values.get(more * stride..).unwrap_or_default())
        {
            // Unlike `max`, this is one vector instruction.
            own.set(if ahead > own { ahead.get() } else { own.get() });
        }
        covered += more;
    }
}
