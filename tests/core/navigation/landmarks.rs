//! Tests of searches that use landmarks.

use rand::RngExt;
use shamble_core::grid::{DiagonalMode, Grid};
use shamble_core::navigation::{Level, PathOptions};

use crate::oracle::{GridGenerator, Oracle, assert_close};
use crate::tactics::{edit_features, hexagons};
use crate::traffic::maze;
use crate::{cell, options};

/// Runs `count` random searches, and returns how many cells they expanded.
fn search(
    level: &mut Level,
    generator: &mut GridGenerator,
    options: &PathOptions,
    count: usize,
) -> u64 {
    let before = level.statistics().expanded_cells;
    for _ in 0..count {
        let [from, to] = [(); 2].map(|()| generator.cell(level.grid()));
        level.find_path(from, to, options);
    }
    level.statistics().expanded_cells - before
}

#[test]
fn paths_stay_cheapest_under_every_edit() {
    let mut with_tables = 0;
    for seed in 0..48_u64 {
        let (mut generator, is_hexagonal) = (GridGenerator::new(seed, seed % 3 > 0), seed % 7 == 3);
        let grid = if seed % 2 == 0 {
            maze(&mut generator.random, 20, 1, 0.05)
        } else {
            generator.grid_of(cell(40, 36))
        };
        let mut level = Level::new(if is_hexagonal { hexagons(&grid) } else { grid });
        let mut options = options(DiagonalMode::ALL[seed as usize / 2 % 4]);
        options.size = 1 + i32::from(seed % 10 == 9);
        edit_features(&mut generator, level.grid_mut(), seed % 5 == 0, false);
        search(&mut level, &mut generator, &options, 3);
        let bytes = level.statistics().bytes;
        for round in 0..8 {
            // Some rounds leave no time to repair the tables.
            search(
                &mut level,
                &mut generator,
                &options,
                [400, 0, 20][round % 3],
            );
            with_tables += usize::from(level.statistics().bytes > bytes + 16 * 1400);
            generator.edit(level.grid_mut());
            let (grid, from) = (level.grid().clone(), generator.cell(level.grid()));
            let oracle = Oracle {
                size: options.size,
                is_hexagonal,
                ..Oracle::new(&grid, options.diagonal_mode)
            };
            let costs = oracle.costs_from(from);
            for to in [(); 12].map(|()| generator.cell(&grid)) {
                let path = level.find_path(from, to, &options);
                assert_close(
                    oracle.cost_of(&path.cells),
                    costs.get(&to).copied().unwrap_or(0.0),
                );
            }
        }
    }
    assert!(with_tables > 150, "{with_tables}");
}

#[test]
fn landmarks_save_most_of_the_work_after_a_door_changes() {
    let mut generator = GridGenerator::new(1, false);
    let mut grid = Grid::from_fn(
        shamble_core::grid::Region::new(cell(0, 0), cell(120, 120)).unwrap(),
        |_| generator.random.random_bool(0.1),
    );
    for at in grid.region().cells() {
        grid.set_cost(at, generator.random.random_range(1..=9) as f32)
            .unwrap();
    }
    let (mut level, options) = (
        Level::new(grid.clone()),
        options(DiagonalMode::OnlyIfNoObstacles),
    );
    let mut fresh = GridGenerator::new(2, false);
    let plain: u64 = (0..30)
        .map(|_| search(&mut Level::new(grid.clone()), &mut fresh, &options, 1))
        .sum();
    search(&mut level, &mut generator, &options, 600);
    let door = grid
        .region()
        .cells()
        .skip(7000)
        .find(|&at| !grid.is_solid(at))
        .unwrap();
    for is_shut in [true, false] {
        level.grid_mut().set_solid(door, is_shut).unwrap();
        let guided = search(&mut level, &mut GridGenerator::new(2, false), &options, 30);
        assert!(guided * 5 < plain, "{guided} and {plain}");
    }
}
