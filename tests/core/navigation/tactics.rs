//! Tests of hexagons, layers, links and blocking actors, in every combination.

use glam::IVec2;
use rand::RngExt;
use shamble_core::grid::{DiagonalMode, Grid, GridError, Numbering, Projection, Region, Tiling};
use shamble_core::navigation::{Action, Agent, Event, Goal, Level, Motion, Navigator, PathStatus};

use crate::agents::{agent_at, teleport, turn};
use crate::oracle::{GridGenerator, Oracle, assert_close};
use crate::{cell, centre, level, open_level, options};

pub const NUMBERINGS: [Numbering; 6] = [
    Numbering::Stacked,
    Numbering::StackedOffset,
    Numbering::StairsRight,
    Numbering::StairsDown,
    Numbering::DiamondRight,
    Numbering::DiamondDown,
];

pub fn hexagons(map: &Grid) -> Grid {
    let mut grid = Grid::default();
    Projection::default().update(
        map,
        Tiling::hexagonal(Numbering::StairsRight, false),
        &mut grid,
    );
    grid
}

/// Adds and removes random links, and changes the layers of random cells.
pub fn edit_features(
    generator: &mut GridGenerator,
    grid: &mut Grid,
    has_links: bool,
    has_layers: bool,
) {
    for _ in 0..generator.random.random_range(0..7) {
        let [from, to] = [(); 2].map(|()| generator.cell(grid));
        if has_links && from != to {
            let cost = [0.0, 0.5, 1.0, 3.0, 40.0][generator.random.random_range(0..5)];
            grid.add_link(from, to, cost).unwrap();
        }
        if has_layers {
            grid.set_layers(generator.cell(grid), generator.random.random_range(0..8))
                .unwrap();
        }
    }
    let first = grid.links().next();
    first
        .into_iter()
        .for_each(|(from, to, _)| grid.remove_link(from, to));
}

#[test]
fn paths_fields_and_ranges_are_cheapest_under_every_edit() {
    let mut found = 0;
    for seed in 0..384_u64 {
        let has = |bit: u32| seed >> bit & 1 == 1;
        let (mut generator, is_hexagonal) = (GridGenerator::new(seed, has(0)), has(1));
        let grid = generator.grid_of(cell(13, 11));
        let mut level = Level::new(if is_hexagonal { hexagons(&grid) } else { grid });
        let (mut options, mut navigator) = (
            options(DiagonalMode::ALL[seed as usize / 16 % 4]),
            Navigator::default(),
        );
        (options.size, options.layers) =
            (1 + i32::from(seed % 5 == 0), [1, 2, 6][seed as usize % 3]);
        (navigator.settings.diagonal_mode, navigator.settings.layers) =
            (options.diagonal_mode, options.layers);
        for _ in 0..4 {
            generator.edit(level.grid_mut());
            edit_features(&mut generator, level.grid_mut(), has(2), has(3));
            let grid = level.grid().clone();
            let oracle = Oracle {
                size: options.size,
                layers: options.layers,
                is_hexagonal,
                ..Oracle::new(&grid, options.diagonal_mode)
            };
            let from = generator.cell(&grid);
            let costs = oracle.costs_from(from);
            let within = level.reachable_cells(from, 4.25, &options);
            assert_eq!(
                within.len(),
                costs.values().filter(|&&cost| cost <= 4.25).count(),
                "seed {seed}"
            );
            for to in [(); 4].map(|()| generator.cell(&grid)) {
                let least = costs.get(&to).copied().unwrap_or(f64::INFINITY);
                for limit in [None, Some(1 << 20)] {
                    options.max_search_cells = limit;
                    let path = level.find_path(from, to, &options);
                    assert_close(path.cost, least);
                    assert_close(
                        oracle.cost_of(&path.cells),
                        if least.is_finite() { least } else { 0.0 },
                    );
                }
                found += usize::from(least.is_finite());
                if options.size == 1 {
                    assert_close(
                        navigator.distance(&mut level, Goal::Cells(&[to]), from),
                        least,
                    );
                    let next = navigator.next_cell(&mut level, Goal::Cells(&[to]), from);
                    let rest = navigator.distance(&mut level, Goal::Cells(&[to]), next);
                    assert_close(
                        rest + if next == from {
                            0.0
                        } else {
                            oracle.cost_of(&[from, next])
                        },
                        least,
                    );
                }
            }
        }
    }
    assert!(found > 2500, "{found}");
}

#[test]
fn actors_that_block_count_as_walls() {
    for seed in 0..120 {
        let mut generator = GridGenerator::new(seed, seed % 2 == 0);
        let mut level = Level::new(generator.grid_of(cell(9, 8)));
        let starts = [(); 10].map(|()| generator.cell(level.grid()));
        let mut agents = starts.map(|start| agent_at(&mut level, start));
        let mode = DiagonalMode::ALL[seed as usize / 2 % 4];
        for mover in (0..10).cycle().take(20) {
            let (mut walled, to) = (level.grid().clone(), generator.cell(level.grid()));
            for other in (0..10).filter(|&other| other != mover) {
                walled
                    .set_solid(agents[other].cell(&mut level).unwrap(), true)
                    .unwrap();
            }
            let agent = &mut agents[mover];
            (
                agent.settings.path.actors_block,
                agent.settings.path.diagonal_mode,
            ) = (true, mode);
            let from = agent.cell(&mut level).unwrap();
            if walled.is_solid(from) {
                continue;
            }
            let costs = Oracle::new(&walled, mode).costs_from(from);
            assert_close(
                agent.find_path(&mut level, from, to).cost,
                costs.get(&to).copied().unwrap_or(f64::INFINITY),
            );
            assert_eq!(
                agent.reachable_cells(&mut level, 3.25).len(),
                costs.values().filter(|&&cost| cost <= 3.25).count()
            );
            let has_moved = agent.take_turn(&mut level, Goal::Cells(&[to])) == Action::Move;
            assert_eq!(has_moved, from != to && costs.contains_key(&to));
        }
    }
}

#[test]
fn an_agent_with_actors_block_still_attacks_an_actor() {
    let mut level = level(".....\n.###.\n.....");
    let _held = [cell(1, 0), cell(3, 0)].map(|at| agent_at(&mut level, at));
    let mut agent = agent_at(&mut level, cell(0, 0));
    agent.settings.path.actors_block = true;
    let turns = (0..20).position(|_| turn(&mut level, &mut agent, cell(3, 0)) == Action::Attack);
    assert_eq!((turns, agent.cell(&mut level)), (Some(8), Some(cell(4, 0))));
}

#[test]
fn both_movers_announce_a_link_and_cross_it_one_way() {
    let mut level = level("..###..");
    level
        .grid_mut()
        .add_link(cell(1, 0), cell(5, 0), 2.0)
        .unwrap();
    assert_eq!(
        level
            .find_path(cell(6, 0), cell(0, 0), &options(DiagonalMode::Never))
            .status,
        PathStatus::Unreachable
    );
    let (mut agent, mut navigator) = (agent_at(&mut level, cell(0, 0)), Navigator::default());
    let (mut positions, mut events, goal) = (
        [centre(cell(0, 0)); 2],
        Vec::new(),
        Goal::Cells(&[cell(6, 0)]),
    );
    for _ in 0..40 {
        let mut motions = positions.map(|position| Motion::walked(position, 1.0, 0.1));
        agent.step(&mut level, goal, &mut motions[0]);
        events.extend(navigator.step(&mut level, goal, &mut motions[1]));
        positions = motions.map(|motion| motion.position());
        assert!(
            positions
                .iter()
                .all(|at| !level.grid().is_solid(at.as_ivec2()))
        );
    }
    assert_eq!(positions, [centre(cell(6, 0)); 2]);
    for events in [&events, agent.events()] {
        assert_eq!(
            events
                .iter()
                .filter(|&&event| event == Event::LinkReached(cell(1, 0), cell(5, 0)))
                .count(),
            1
        );
    }
}

#[test]
fn links_are_checked_saved_and_kept_by_smoothing() {
    let mut level = open_level(9);
    let grid = level.grid_mut();
    assert_eq!(
        grid.add_link(cell(0, 0), cell(9, 0), 1.0),
        Err(GridError::Outside(cell(9, 0)))
    );
    assert_eq!(
        grid.add_link(cell(0, 0), cell(1, 0), -1.0),
        Err(GridError::LinkCost(-1.0))
    );
    grid.add_link(cell(2, 0), cell(6, 0), 0.0).unwrap();
    let mut loaded = Grid::default();
    loaded.assign(Grid::read(&grid.save(1.0)).unwrap().0);
    assert!(loaded.links().eq(grid.links()));
    assert_eq!(
        grid.resized(Region::new(cell(0, 0), cell(5, 5)).unwrap())
            .links()
            .count(),
        0
    );
    let options = options(DiagonalMode::Never);
    let path = level.find_path(cell(0, 0), cell(8, 0), &options);
    assert_eq!(
        (path.cost, level.smooth(&path, &options)),
        (4.0, [0, 2, 6, 8].map(|x| cell(x, 0)).into())
    );
}

#[test]
fn every_step_between_hexagons_takes_as_long() {
    for step in [cell(1, 0), cell(0, -1), cell(1, -1), cell(-1, 1)] {
        let mut level = Level::new(hexagons(open_level(11).grid()));
        let (mut agent, start) = (Agent::default(), cell(5, 5));
        teleport(&mut level, &mut agent, start);
        let mut motion = Motion::walked(centre(start), 3.0, 1.0);
        agent.step(&mut level, Goal::Cells(&[start + step * 5]), &mut motion);
        assert!(motion.position().distance(centre(start + step * 3)) < 1e-4);
    }
}

#[test]
fn copies_of_a_tile_map_follow_its_edits() {
    for seed in 0..24 {
        let (mut generator, numbering) = (
            GridGenerator::new(seed, true),
            NUMBERINGS[seed as usize % 6],
        );
        let tiling = [Tiling::hexagonal, Tiling::isometric][seed as usize / 12](
            numbering,
            seed / 6 % 2 == 1,
        );
        let (mut map, mut copies) = (
            generator.grid_of(cell(7, 6)),
            <(Projection, Grid)>::default(),
        );
        for _ in 0..3 {
            let (projection, lattice) = &mut copies;
            edit_features(&mut generator, &mut map, true, true);
            projection.update(&map, tiling, lattice);
            let bricks = map.projected_for_crowds(tiling);
            assert!(
                map.region()
                    .cells()
                    .all(|tile| lattice.region().contains(tiling.to_lattice(tile)))
            );
            assert!(
                lattice
                    .region()
                    .cells()
                    .all(|cell| lattice.layers(cell) == map.layers(tiling.to_tile(cell)))
            );
            assert_eq!(lattice.links().count(), map.links().count());
            for brick in bricks.region().cells() {
                let (tile, middle) = (
                    tiling.tile_of_crowd_cell(brick),
                    tiling
                        .crowd_cells_on_lattice()
                        .transform_point2(centre(brick)),
                );
                assert_eq!(
                    (bricks.layers(brick), tiling.tile_under(middle)),
                    (map.layers(tile), tile)
                );
            }
        }
    }
    let wide = Region::new(IVec2::ZERO, cell(3000, 10)).unwrap();
    assert_eq!(
        Tiling::hexagonal(Numbering::Stacked, false).check(wide),
        Err(GridError::Slanted(wide.size()))
    );
}
