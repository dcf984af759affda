//! Holds the cells of a hexagonal or staggered map, and the copies that movers walk on.

use shamble_core::grid::{Grid, Projection, Tiling};

pub(super) struct TileCopies {
    pub tiling: Tiling,
    /// The cells in the map's own coordinates, which scripts read and edit.
    pub map: Grid,
    for_navigators: Projection,
    for_crowds: (Projection, Grid),
}

impl TileCopies {
    pub fn new(tiling: Tiling, map: Grid) -> Self {
        Self {
            tiling,
            map,
            for_navigators: Projection::default(),
            for_crowds: Default::default(),
        }
    }

    pub fn update(&mut self, navigators_grid: &mut Grid) {
        self.for_navigators
            .for_navigators(&self.map, self.tiling, navigators_grid);
    }

    pub fn crowds_grid(&mut self) -> &Grid {
        let (projection, grid) = &mut self.for_crowds;
        projection.for_crowds(&self.map, self.tiling, grid);
        grid
    }
}
