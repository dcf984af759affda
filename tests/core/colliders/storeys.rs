//! Tests of crowds and paths in random houses.

use glam::{IVec2, Vec3, Vec3Swizzles, vec3};
use pathfinding::prelude::dijkstra;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;
use shamble_core::crowd::{Command, CrowdEvent};
use shamble_core::grid::colliders::ColliderError;
use shamble_core::grid::{DiagonalMode, Grid, GridError};
use shamble_core::navigation::{Level, PathOptions, PathStatus};

use crate::buildings::{Building, STOREY};
use crate::horde::{Horde, seeds};
use crate::test_level::{TestLevel, floors_of, region};

fn cell_at(grid: &Grid, point: Vec3) -> IVec2 {
    grid.place(point.xz(), Some(point.y)).floor().as_ivec2()
}

fn around(center: Vec3, count: i32, spacing: f32) -> Vec<Vec3> {
    let side = count.isqrt();
    (0..count)
        .map(|n| {
            center
                + vec3(
                    (n % side - side / 2) as f32,
                    0.0,
                    (n / side - side / 2) as f32,
                ) * spacing
        })
        .collect()
}

#[test]
fn a_horde_walks_to_the_top_of_a_house_and_back_without_a_jump() {
    let mut failures = Vec::new();
    for seed in seeds(60) {
        let radius = [0.5, 0.3][seed as usize % 2];
        let house = Building::random(
            seed,
            [2.4 * radius, 1.6, 2.0, 2.4 * radius, 3.0][seed as usize % 5],
        );
        let (grid, top) = (house.level.read(), house.rooms[house.rooms.len() - 1]);
        for (from, to) in [(house.outside, top), (top, house.outside)] {
            let mut horde = Horde::new(grid.clone(), radius, &around(from, 4, 1.0), to);
            let mut highest = 0.0_f32;
            let stragglers = horde.stragglers(150.0, 1.1, |from, to| {
                assert!(
                    from.xz().distance(to.xz()) < 0.5,
                    "seed {seed}: from {from} to {to}"
                );
                highest = highest.max((from.y - to.y).abs());
            });
            failures.extend(
                (!stragglers.is_empty() || highest > 0.3).then_some((seed, highest, stragglers)),
            );
        }
    }
    assert!(
        failures.is_empty(),
        "{} failed: {failures:?}",
        failures.len()
    );
}

#[test]
fn agents_neither_touch_nor_attack_through_a_floor() {
    let level = TestLevel::with_ground(20.0).block([4.0, 2.8, 4.0], [16.0, STOREY, 16.0]);
    let (below, above) = (vec3(10.0, 0.0, 10.0), vec3(10.0, STOREY, 10.0));
    let mut horde = Horde::new(level.read(), 0.5, &[below, above], above + Vec3::X * 0.6);
    (0..120).for_each(|_| horde.tick());
    let [lower, upper] = horde.feet()[..] else {
        unreachable!()
    };
    assert!(
        lower.y == 0.0 && upper.y == STOREY && lower.xz().distance(upper.xz()) < 0.9,
        "{lower} {upper}"
    );
    let attackers = horde.events.iter().flat_map(|event| match event {
        CrowdEvent::Attacked(_, ids) => ids.clone(),
        _ => Vec::new(),
    });
    let attackers = Vec::from_iter(attackers);
    assert!(!attackers.is_empty() && attackers.iter().all(|&id| id == horde.ids[1]));
}

#[test]
fn a_game_in_a_house_is_the_same_at_any_thread_count_and_after_a_load() {
    let house = Building::random(1, 2.0);
    let start = [
        around(house.outside, 2500, 0.2),
        around(house.rooms[0], 100, 0.2),
    ]
    .concat();
    let mut horde = Horde::new(house.level.read(), 0.2, &start, house.rooms[1]);
    (0..1200).for_each(|_| horde.tick());
    let save = horde.save();
    let results = [1, 1, 3].map(|threads| {
        horde
            .world
            .apply(horde.crowd, Command::SetThreadCount(threads))
            .unwrap();
        (0..90).for_each(|_| horde.tick());
        let feet = horde.feet();
        horde.load(&save);
        feet
    });
    assert!(
        results[0].iter().any(|feet| (0.5..2.5).contains(&feet.y)),
        "nobody is on the stairs"
    );
    assert!(results[0] == results[1] && results[0] == results[2]);
}

/// The oracle knows nothing of sheets. It steps between the floors of neighbouring cells whose heights
/// differ by less than a flight rises.
fn shortest_way(grid: &Grid, from: IVec2, to: IVec2) -> Option<usize> {
    let steps = |&own: &IVec2| {
        let beside =
            [IVec2::X, IVec2::Y, -IVec2::X, -IVec2::Y].map(|step| grid.owner_of(own + step));
        let is_step = move |&next: &IVec2| {
            assert!(
                grid.is_solid(next) || (grid.height(next) - grid.height(own)).abs() < 1.31,
                "{own} to {next}"
            );
            !grid.is_solid(next)
        };
        beside.into_iter().filter(is_step).map(|next| (next, 1))
    };
    dijkstra(&from, steps, |&cell| cell == to).map(|(_, length)| length)
}

#[test]
fn a_path_through_a_house_is_the_shortest() {
    for seed in seeds(30) {
        let house = Building::random(seed, 1.8);
        let (grid, mut random) = (house.level.read(), Pcg32::seed_from_u64(seed));
        let (mut level, floors) = (
            Level::new(grid.clone()),
            Vec::from_iter(
                grid.map_region()
                    .cells()
                    .flat_map(|cell| floors_of(&grid, cell)),
            ),
        );
        let options = PathOptions {
            diagonal_mode: DiagonalMode::Never,
            allow_partial: false,
            ..PathOptions::default()
        };
        for &room in &house.rooms {
            let (room, other) = (
                cell_at(&grid, room),
                floors[random.random_range(0..floors.len())],
            );
            assert!(
                level.connects(cell_at(&grid, house.outside), room, DiagonalMode::Never),
                "seed {seed}"
            );
            let path = level.find_path(room, other, &options);
            let length = (path.status == PathStatus::Found).then_some(path.cost.round() as usize);
            assert_eq!(length, shortest_way(&grid, room, other), "seed {seed}");
        }
    }
}

#[test]
fn reading_parts_of_a_house_again_keeps_every_room_in_reach() {
    for seed in seeds(12) {
        let house = Building::random(seed, 1.8);
        let (mut grid, mut random) = (house.level.read(), Pcg32::seed_from_u64(seed));
        for _ in 0..8 {
            let [origin, size] =
                [8..28, 1..8].map(|range| [(); 2].map(|()| random.random_range(range.clone())));
            house.level.read_into(&mut grid, region(origin, size));
        }
        let mut level = Level::new(grid.clone());
        let is_reached = |&room: &Vec3| {
            level.connects(
                cell_at(&grid, house.outside),
                cell_at(&grid, room),
                DiagonalMode::Never,
            )
        };
        assert!(house.rooms.iter().all(is_reached), "seed {seed}");
        let mut horde = Horde::new(
            grid,
            0.5,
            &[house.outside],
            house.rooms[house.rooms.len() - 1],
        );
        assert_eq!(horde.stragglers(120.0, 1.1, |_, _| ()), [], "seed {seed}");
    }
}

#[test]
fn a_tower_with_too_many_storeys_is_refused() {
    let slab = |level: TestLevel, storey: i32| {
        level.block(
            [2.0, storey as f32 * STOREY - 0.2, 2.0],
            [8.0, storey as f32 * STOREY, 8.0],
        )
    };
    let read = |storeys: i32| {
        let level = (1..storeys).fold(TestLevel::with_ground(10.0), slab);
        level
            .gather(None)
            .read(&level.rules, None)
            .map(|grid| grid.storey_count(IVec2::splat(5)))
    };
    assert_eq!(read(64), Ok(64));
    assert_eq!(
        read(65),
        Err(ColliderError::Grid(GridError::TooManyStoreys))
    );
}
