//! A plain reference implementation of the movement rules, searched by the `pathfinding` crate.

use std::collections::HashMap;

use glam::IVec2;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;
use shamble_core::grid::{DiagonalMode, Grid, Region};

/// The crate needs totally ordered costs, so they are converted to whole billionths.
const SCALE: f64 = 1e9;

pub struct Oracle<'a> {
    pub grid: &'a Grid,
    pub mode: DiagonalMode,
    pub size: i32,
    /// Each of these cells costs `penalty` extra.
    pub held: &'a [IVec2],
    pub penalty: f64,
    pub layers: u32,
    /// A hexagonal grid has axes that are 60° apart.
    pub is_hexagonal: bool,
}

impl<'a> Oracle<'a> {
    pub fn new(grid: &'a Grid, mode: DiagonalMode) -> Self {
        Self {
            grid,
            mode,
            size: 1,
            held: &[],
            penalty: 0.0,
            layers: 1,
            is_hexagonal: false,
        }
    }

    fn covered(&self, cell: IVec2) -> impl Iterator<Item = IVec2> {
        (0..self.size * self.size).map(move |n| cell + IVec2::new(n % self.size, n / self.size))
    }

    pub fn fits(&self, cell: IVec2) -> bool {
        self.covered(cell)
            .all(|covered| self.grid.layers(covered) & self.layers != 0)
    }

    /// Returns the cost of a step, or `None` if it is not allowed.
    pub fn step(&self, from: IVec2, to: IVec2) -> Option<f64> {
        let beside = [from.with_x(to.x), from.with_y(to.y)];
        let open_beside = beside.into_iter().filter(|cell| self.fits(*cell)).count();
        let offset = to - from;
        let squared = offset.length_squared() + offset.x * offset.y * i32::from(self.is_hexagonal);
        let allowed = match (squared, self.mode) {
            (1, _) | (2, DiagonalMode::Always) => true,
            (2, DiagonalMode::AtLeastOneWalkable) => open_beside >= 1,
            (2, DiagonalMode::OnlyIfNoObstacles) => open_beside == 2,
            _ => false,
        };
        let weight = self
            .covered(to)
            .map(|cell| self.grid.cost(cell))
            .fold(0.0, f32::max);
        let is_held = self.covered(to).any(|cell| self.held.contains(&cell));
        let walked = allowed.then(|| f64::from(weight) * f64::from(squared).sqrt());
        let links = self
            .grid
            .links()
            .filter(|link| (link.0, link.1) == (from, to));
        let cost = links
            .map(|link| f64::from(link.2))
            .chain(walked)
            .reduce(f64::min)?;
        self.fits(to)
            .then_some(cost + self.penalty * f64::from(is_held))
    }

    /// Panics on a step that is not allowed.
    pub fn cost_of(&self, path: &[IVec2]) -> f64 {
        let step = |pair: &[IVec2]| self.step(pair[0], pair[1]).expect("a legal step");
        path.windows(2).map(step).sum()
    }

    pub fn costs_from(&self, start: IVec2) -> HashMap<IVec2, f64> {
        self.flood(start, |from, to| self.step(from, to))
    }

    pub fn costs_to(&self, goal: IVec2) -> HashMap<IVec2, f64> {
        self.flood(goal, |to, from| {
            self.step(from, to).filter(|_| self.fits(from))
        })
    }

    fn flood(
        &self,
        start: IVec2,
        step: impl Fn(IVec2, IVec2) -> Option<f64> + Copy,
    ) -> HashMap<IVec2, f64> {
        let successors = |&from: &IVec2| {
            let linked = self.grid.links().flat_map(|link| [link.0, link.1]);
            around(from)
                .chain(linked)
                .filter_map(move |to| Some((to, (step(from, to)? * SCALE) as u64)))
        };
        let reached = pathfinding::prelude::dijkstra_all(&start, successors).into_iter();
        let costs = reached.map(|(cell, (_, cost))| (cell, cost as f64 / SCALE));
        costs
            .chain([(start, 0.0)])
            .filter(|_| self.fits(start))
            .collect()
    }
}

/// Returns the 3×3 cells around `cell`, including `cell` itself.
pub fn around(cell: IVec2) -> impl Iterator<Item = IVec2> {
    (0..9).map(move |n| cell + IVec2::new(n % 3 - 1, n / 3 - 1))
}

#[track_caller]
pub fn assert_close(actual: f64, expected: f64) {
    let is_close =
        actual == expected || (actual - expected).abs() <= 1e-4 + 1e-6 * actual.min(expected);
    assert!(is_close, "{actual} is not {expected}");
}

/// Makes random grids of many shapes and densities, and random edits.
pub struct GridGenerator {
    pub random: Pcg32,
    density: f64,
    weighted: bool,
}

impl GridGenerator {
    pub fn new(seed: u64, weighted: bool) -> Self {
        let mut random = Pcg32::seed_from_u64(seed);
        let density = [0.01, 0.05, 0.15, 0.3, 0.45][random.random_range(0..5)];
        Self {
            random,
            density,
            weighted,
        }
    }

    /// Some of these grids are longer than the 64 cells that one word of wall bits holds.
    pub fn grid(&mut self) -> Grid {
        let longest = [[18, 18], [140, 6], [6, 140]][self.random.random_range(0..3)];
        let size = IVec2::from(longest).map(|side| self.random.random_range(1..=side));
        self.grid_of(size)
    }

    pub fn grid_of(&mut self, size: IVec2) -> Grid {
        let origin = size.map(|_| self.random.random_range(-20..20));
        let mut grid = Grid::new(Region::new(origin, size).unwrap());
        for cell in grid.region().cells() {
            self.randomize_cell(&mut grid, cell);
        }
        grid
    }

    pub fn cell(&mut self, grid: &Grid) -> IVec2 {
        let region = grid.region();
        region.origin() + region.size().map(|side| self.random.random_range(0..side))
    }

    pub fn edit(&mut self, grid: &mut Grid) {
        for _ in 0..self.random.random_range(0..12) {
            let cell = self.cell(grid);
            self.randomize_cell(grid, cell);
        }
    }

    fn randomize_cell(&mut self, grid: &mut Grid, cell: IVec2) {
        grid.set_solid(cell, self.random.random_bool(self.density))
            .unwrap();
        if self.weighted {
            let any = self.random.random_range(0.5..4.0);
            let costs = [1.0, 1.0, 1.0, 2.0, 9.0, any, 0.01, 10_000.0];
            let choices = if self.density > 0.2 { 8 } else { 6 };
            grid.set_cost(cell, costs[self.random.random_range(0..choices)])
                .unwrap();
        }
    }
}
