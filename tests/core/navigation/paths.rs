use glam::IVec2;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rand::RngExt;
use shamble_core::grid::DiagonalMode::{self, Never, OnlyIfNoObstacles};
use shamble_core::grid::Grid;
use shamble_core::navigation::{Level, PathStatus};

use crate::oracle::{GridGenerator, Oracle, assert_close};
use crate::{cell, level, open_level, options};

fn check_against_the_oracle(seed: u64, mode: DiagonalMode, weighted: bool, size: i32) {
    let mut generator = GridGenerator::new(seed, weighted);
    let mut level = Level::new(generator.grid());
    let mut options = options(mode);
    (options.size, options.allow_partial) = (size, seed.is_multiple_of(2));
    for _ in 0..4 {
        let grid = level.grid().clone();
        let oracle = Oracle {
            size,
            ..Oracle::new(&grid, mode)
        };
        let from = generator.cell(&grid);
        let costs = oracle.costs_from(from);
        for _ in 0..16 {
            let to = generator.cell(&grid);
            let path = level.find_path(from, to, &options);
            let expected = match costs.contains_key(&to) {
                _ if !oracle.fits(from) => PathStatus::StartBlocked,
                true => PathStatus::Found,
                false if options.allow_partial => PathStatus::Partial,
                false => PathStatus::Unreachable,
            };
            assert_eq!(path.status, expected);
            let Some(end) = path.cells.last() else {
                continue;
            };
            let nearest = costs.keys().map(|cell| cell.distance_squared(to)).min();
            assert_eq!(
                (path.cells[0], Some(end.distance_squared(to))),
                (from, nearest)
            );
            assert_close(oracle.cost_of(&path.cells), costs[end]);
            assert_close(path.cost, costs[end]);
        }
        generator.edit(level.grid_mut());
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 300,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn uniform_paths_are_optimal_under_edits(seed: u64, mode in 0..4_usize) {
        check_against_the_oracle(seed, DiagonalMode::ALL[mode], false, 1);
    }

    #[test]
    fn weighted_paths_are_optimal_under_edits(seed: u64, mode in 0..4_usize) {
        check_against_the_oracle(seed, DiagonalMode::ALL[mode], true, 1);
    }

    #[test]
    fn wide_paths_are_optimal_under_edits(
        seed: u64, mode in 0..4_usize, weighted: bool, size in 2..4
    ) {
        check_against_the_oracle(seed, DiagonalMode::ALL[mode], weighted, size);
    }

    #[test]
    fn smooth_paths_keep_their_ends_and_stay_in_sight(seed: u64) {
        let mut generator = GridGenerator::new(seed, false);
        let mut level = Level::new(generator.grid());
        let options = options(OnlyIfNoObstacles);
        let (from, to) = (generator.cell(level.grid()), generator.cell(level.grid()));
        let path = level.find_path(from, to, &options);
        let corners = level.smooth(&path, &options);
        assert_eq!((corners.first(), corners.last()), (path.cells.first(), path.cells.last()));
        for leg in corners.windows(2) {
            let (start, end) = (crate::centre(leg[0]), crate::centre(leg[1]));
            let mut along = (0..=500).map(|n| start.lerp(end, n as f32 / 500.0));
            assert!(along.all(|point| !level.grid().is_solid(point.floor().as_ivec2())));
            assert!(level.grid().has_line_of_sight(leg[1], leg[0]));
        }
    }
}

/// These grids are too large for the oracle. Giving one wall a cost makes the second level use A*.
#[test]
fn jumping_agrees_with_astar_on_large_grids() {
    for seed in 0..48 {
        let mut generator = GridGenerator::new(seed, false);
        let mut jumping = open_level(130);
        jumping.grid_mut().set_solid(IVec2::ZERO, true).unwrap();
        for _ in 0..20 + seed * seed / 4 {
            let (start, step) = (
                generator.cell(jumping.grid()),
                [IVec2::X, IVec2::Y][seed as usize % 2],
            );
            for along in 0..generator.cell(jumping.grid()).x % (60 - seed as i32) {
                let turn = if start.x % 2 == 0 { step } else { step.perp() };
                let _ = jumping.grid_mut().set_solid(start + turn * along, true);
            }
        }
        let mut with_astar = Level::new(jumping.grid().clone());
        with_astar.grid_mut().set_cost(IVec2::ZERO, 2.0).unwrap();
        for options in DiagonalMode::ALL.map(options).repeat(20) {
            let (from, to) = (
                generator.cell(jumping.grid()),
                generator.cell(jumping.grid()),
            );
            let expected = with_astar.find_path(from, to, &options).cost;
            assert_close(jumping.find_path(from, to, &options).cost, expected);
        }
    }
}

#[test]
fn a_path_goes_around_a_swamp_when_that_is_cheaper() {
    let mut level = level(".....\n.....\n.....");
    for y in 0..2 {
        level.grid_mut().set_cost(cell(2, y), 10.0).unwrap();
    }
    for mode in DiagonalMode::ALL {
        let path = level.find_path(cell(0, 0), cell(4, 0), &options(mode));
        assert!(path.cells.contains(&cell(2, 2)));
        assert_close(
            path.cost,
            Oracle::new(level.grid(), mode).costs_from(cell(0, 0))[&cell(4, 0)],
        );
        assert!(
            level
                .smooth(&path, &options(mode))
                .iter()
                .any(|corner| corner.y == 2)
        );
    }
}

#[test]
fn a_goal_in_a_wall_or_a_sealed_room_takes_no_search() {
    let mut level = level("....###\n....#.#\n....###");
    let mut options = options(Never);
    for goal in [cell(4, 1), cell(5, 1)] {
        assert_eq!(
            level.find_path(cell(0, 0), goal, &options).status,
            PathStatus::Unreachable
        );
    }
    assert_eq!(
        level.find_path(cell(0, 0), cell(7, 0), &options).status,
        PathStatus::Outside
    );
    assert_eq!(level.statistics().expanded_cells, 0);
    options.allow_partial = true;
    for (goal, end) in [
        (cell(4, 1), cell(3, 1)),
        (cell(5, 1), cell(3, 1)),
        (IVec2::MAX, cell(3, 2)),
    ] {
        let path = level.find_path(cell(0, 0), goal, &options);
        assert_eq!(
            (path.status, path.cells.last()),
            (PathStatus::Partial, Some(&end))
        );
    }
}

#[test]
fn each_size_takes_the_nearest_door_that_it_fits() {
    let mut level = level(&(".........\n".repeat(3) + ".######..\n" + &".........\n".repeat(3)));
    let mut options = options(Never);
    let costs = [1, 2, 3].map(|size| {
        options.size = size;
        let path = level.find_path(cell(0, 0), cell(0, 4), &options);
        (path.status, path.cost)
    });
    let expected = [
        (PathStatus::Found, 4.0),
        (PathStatus::Found, 18.0),
        (PathStatus::Unreachable, f64::INFINITY),
    ];
    assert_eq!(costs, expected);
}

#[test]
fn only_diagonal_mode_always_passes_between_walls_that_touch() {
    let mut level = level(".#\n#.");
    let passes = DiagonalMode::ALL.map(|mode| level.connects(cell(0, 0), cell(1, 1), mode));
    assert_eq!(passes, [true, false, false, false]);
    assert!(!level.grid().has_line_of_sight(cell(0, 0), cell(1, 1)));
}

#[test]
fn a_capped_search_stops_and_says_so() {
    let mut level = level("2.#.#.#..\n.........\n..#.#.#..");
    let mut options = options(Never);
    options.max_search_cells = Some(4);
    assert_eq!(
        level.find_path(cell(0, 1), cell(8, 1), &options).status,
        PathStatus::LimitReached
    );
    assert_eq!(level.statistics().expanded_cells, 4);
    options.allow_partial = true;
    let path = level.find_path(cell(0, 1), cell(8, 1), &options);
    assert_eq!((path.status, path.cells.len()), (PathStatus::Partial, 4));
}

#[test]
fn open_ground_is_crossed_in_a_few_expansions() {
    let mut level = open_level(500);
    for mode in DiagonalMode::ALL {
        level.find_path(cell(3, 490), cell(480, 100), &options(mode));
    }
    assert!(level.statistics().expanded_cells <= 12);
}

#[test]
fn a_large_grid_uses_a_third_of_the_memory_of_astargrid2d() {
    let mut level = open_level(1024);
    for y in 1..1024 {
        level.grid_mut().set_solid(cell(1000, y), true).unwrap();
    }
    level.find_path(cell(0, 1023), cell(1023, 1023), &options(OnlyIfNoObstacles));
    level.grid_mut().set_cost(cell(5, 5), 3.0).unwrap();
    level.find_path(cell(0, 1023), cell(1023, 1023), &options(OnlyIfNoObstacles));
    assert!(level.statistics().bytes <= (65 << 20) / 3);
}

#[test]
fn more_edits_than_the_grid_remembers_and_a_new_grid_are_noticed() {
    let mut level = open_level(1100);
    assert!(level.connects(cell(0, 0), cell(2, 0), Never));
    for y in 0..1100 {
        level.grid_mut().set_solid(cell(1, y), true).unwrap();
    }
    assert!(!level.connects(cell(0, 0), cell(2, 0), Never));
    *level.grid_mut() = Grid::default();
    assert!(!level.connects(cell(0, 0), cell(0, 0), Never));
    assert_eq!(
        level
            .find_path(cell(0, 0), cell(0, 0), &options(Never))
            .status,
        PathStatus::Outside
    );
}

/// Paths that differ by far less than one band of the queue could be expanded many times.
#[test]
fn nearly_equal_costs_do_not_blow_up_the_search() {
    for spread in [1e-5, 1e-3, 0.1] {
        let mut level = open_level(200);
        let mut generator = GridGenerator::new(1, false);
        for cell in level.grid().region().cells() {
            let cost = 1.0 + spread * generator.random.random::<f32>();
            level.grid_mut().set_cost(cell, cost).unwrap();
        }
        for mode in [Never, OnlyIfNoObstacles] {
            let before = level.statistics().expanded_cells;
            level.find_path(cell(0, 0), cell(199, 120), &options(mode));
            let expanded = level.statistics().expanded_cells - before;
            assert!(expanded < 2 * 200 * 200, "{expanded} at {spread}, {mode:?}");
        }
    }
}
