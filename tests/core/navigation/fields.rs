use std::collections::HashSet;

use shamble_core::grid::DiagonalMode;
use shamble_core::navigation::{Goal, Level, Navigator};

use crate::oracle::{GridGenerator, Oracle, assert_close};
use crate::{cell, open_level};

#[test]
fn distances_and_next_cells_agree_with_the_oracle_under_edits() {
    for seed in 0..160 {
        let mut generator = GridGenerator::new(seed, seed % 8 >= 4);
        let mut level = Level::new(generator.grid());
        let mut navigator = Navigator::default();
        navigator.settings.diagonal_mode = DiagonalMode::ALL[seed as usize % 4];
        for round in 0..4 {
            let grid = level.grid().clone();
            let oracle = Oracle::new(&grid, navigator.settings.diagonal_mode);
            let goals: Vec<_> = (0..=round % 3).map(|_| generator.cell(&grid)).collect();
            for from in [generator.cell(&grid), generator.cell(&grid)] {
                let costs = oracle.costs_from(from);
                let to_goals = goals.iter().filter_map(|goal| costs.get(goal).copied());
                let expected = to_goals.fold(f64::INFINITY, f64::min);
                assert_close(
                    navigator.distance(&mut level, Goal::Cells(&goals), from),
                    expected,
                );
                if !oracle.fits(from) {
                    continue;
                }
                let route = navigator.route(&mut level, Goal::Cells(&goals), crate::centre(from));
                assert_close(
                    oracle.cost_of(&route),
                    if expected.is_finite() { expected } else { 0.0 },
                );
                let next = navigator.next_cell(&mut level, Goal::Cells(&goals), from);
                assert_eq!(next, *route.get(1).unwrap_or(&from));
            }
            if round % 2 == 1 {
                generator.edit(level.grid_mut());
            }
        }
    }
}

#[test]
fn a_movement_range_is_every_cell_within_its_cost() {
    for seed in 0..100 {
        let mut generator = GridGenerator::new(seed, true);
        let (grid, mode) = (generator.grid(), DiagonalMode::ALL[seed as usize % 4]);
        let from = generator.cell(&grid);
        let mut costs = Oracle::new(&grid, mode).costs_from(from);
        costs.retain(|_, cost| *cost <= 7.0);
        let cells = Level::new(grid).cells_within(from, 7.0, mode);
        assert_eq!(cells.len(), costs.len());
        assert!(cells.is_sorted_by(|a, b| costs[a] <= costs[b] + 1e-4));
        assert_eq!(HashSet::<_>::from_iter(cells), costs.into_keys().collect());
    }
}

#[test]
fn a_goal_that_moves_on_a_large_grid_leaves_nothing_stale() {
    for mode in [DiagonalMode::Never, DiagonalMode::Always] {
        let mut level = open_level(300);
        let mut navigator = Navigator::default();
        navigator.settings.diagonal_mode = mode;
        for x in [105, 101, 110, 290, 103, 108] {
            let distance = navigator.distance(&mut level, Goal::Cells(&[cell(x, 9)]), cell(100, 9));
            assert_eq!(distance, f64::from(x - 100));
        }
    }
}

#[test]
fn a_field_is_shared_and_dropped_with_its_last_user() {
    let mut level = open_level(200);
    level.cells_within(cell(0, 0), -1.0, DiagonalMode::Never);
    let bare = level.statistics().bytes;
    let mut navigators: Vec<_> = (0..1000).map(|_| Navigator::default()).collect();
    let mut ask_all = |level: &mut Level, x| {
        for navigator in &mut navigators {
            navigator.distance(level, Goal::Cells(&[cell(x, 0)]), cell(9, 9));
        }
        (level.statistics().fields, level.statistics().field_builds)
    };
    assert_eq!(
        [ask_all(&mut level, 0), ask_all(&mut level, 0)],
        [(1, 1); 2]
    );
    assert_eq!(ask_all(&mut level, 1), (1, 2));
    level.grid_mut().set_solid(cell(5, 5), true).unwrap();
    assert_eq!(ask_all(&mut level, 1), (1, 3));
    drop(navigators);
    level.drop_unused_fields();
    assert_eq!(
        (level.statistics().fields, level.statistics().bytes),
        (0, bare)
    );
}

#[test]
fn a_distance_above_65535_steps_is_measured() {
    let mut level = open_level(401);
    for wall in level.grid().region().cells().filter(|cell| cell.y % 2 == 1) {
        let gap = if wall.y % 4 == 1 { 400 } else { 0 };
        level.grid_mut().set_solid(wall, wall.x != gap).unwrap();
    }
    let mut navigator = Navigator::default();
    for (goal, from) in [(cell(0, 0), cell(400, 400)), (cell(400, 400), cell(0, 0))] {
        let route = navigator.route(&mut level, Goal::Cells(&[goal]), crate::centre(from));
        let distance = navigator.distance(&mut level, Goal::Cells(&[goal]), from);
        assert_eq!((route.len(), distance), (80_801, 80_800.0));
    }
}
