//! Measures the open cells of a grid with an independent graph search.

use glam::IVec2;
use pathfinding::prelude::{bfs, bfs_reach};
use shamble_core::grid::Grid;

pub fn all(grid: &Grid) -> Vec<IVec2> {
    let cells = grid.region().cells();
    cells.filter(|cell| !grid.is_solid(*cell)).collect()
}

pub fn beside(grid: &Grid, cell: IVec2) -> Vec<IVec2> {
    let neighbours = [IVec2::X, IVec2::Y, IVec2::NEG_X, IVec2::NEG_Y].map(|step| cell + step);
    neighbours
        .into_iter()
        .filter(|cell| !grid.is_solid(*cell))
        .collect()
}

pub fn are_connected(grid: &Grid) -> bool {
    let open = all(grid);
    bfs_reach(open[0], |cell| beside(grid, *cell)).count() == open.len()
}

/// Returns the number of independent loops. The cells must be connected.
pub fn loops(grid: &Grid) -> usize {
    let open = all(grid);
    let links: usize = open.iter().map(|cell| beside(grid, *cell).len()).sum();
    links / 2 + 1 - open.len()
}

pub fn dead_ends(grid: &Grid) -> usize {
    let open = all(grid).into_iter();
    open.filter(|cell| beside(grid, *cell).len() == 1).count()
}

pub fn steps(grid: &Grid, from: IVec2, to: IVec2) -> usize {
    let path = bfs(&from, |cell| beside(grid, *cell), |cell| *cell == to);
    path.expect("the cells connect").len() - 1
}
