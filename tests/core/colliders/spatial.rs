//! Tests of which surfaces are walkable in 3D.

use glam::{Affine3A, IVec2, Quat, Vec3, vec3};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;
use shamble_core::grid::colliders::Shape3d;
use shamble_core::grid::{DiagonalMode, Grid};
use shamble_core::navigation::Level;

use crate::test_level::{TestLevel, floors_of, region, rounded_height};

const CUBE: [[usize; 4]; 6] = [
    [0, 2, 6, 4],
    [1, 5, 7, 3],
    [0, 4, 5, 1],
    [2, 3, 7, 6],
    [0, 1, 3, 2],
    [4, 6, 7, 5],
];

fn corner(index: usize) -> Vec3 {
    Vec3::from([1, 2, 4].map(|bit| f32::from(index & bit != 0)))
}

/// Returns the unit cube without the faces in `missing`. Its faces are clockwise when seen from
/// outside.
fn cube_mesh(missing: &[usize]) -> Shape3d {
    let faces = CUBE
        .iter()
        .enumerate()
        .filter(|(index, _)| !missing.contains(index));
    let corners = faces.flat_map(|(_, &[a, b, c, d])| [a, b, c, a, c, d].map(corner));
    Shape3d::mesh(&Vec::from_iter(corners), false)
}

#[test]
fn a_solid_on_the_ground_is_a_wall_with_a_top() {
    let hull = Shape3d::hull(&Vec::from_iter((0..8).map(corner)));
    for shape in [cube_mesh(&[]), cube_mesh(&[2]), hull] {
        for (low, size) in [(5.0, 6.0), (5.3, 5.5), (11.0, -6.0)] {
            let placement = Affine3A::from_scale_rotation_translation(
                vec3(size, 4.0, 6.0),
                Quat::IDENTITY,
                vec3(low, 0.0, 5.0),
            );
            let grid = TestLevel::with_ground(20.0)
                .shape(shape.clone(), placement)
                .read();
            for cell in grid.map_region().cells() {
                let is_inside = region([5, 5], [6, 6]).contains(cell);
                assert_eq!(
                    (grid.is_solid(cell), grid.height(cell)),
                    (is_inside, 4.0 * f32::from(is_inside)),
                    "{cell}"
                );
            }
        }
    }
}

#[test]
fn a_thin_wall_still_divides_a_level() {
    let mut random = Pcg32::seed_from_u64(1);
    for round in 0..200 {
        let turn = Quat::from_rotation_y(random.random_range(-0.4..0.4) * (round % 3) as f32 / 2.0);
        let middle = vec3(
            10.0 + random.random_range(0.0..1.0) * (round % 2) as f32,
            0.3,
            10.0,
        );
        let wall = Shape3d::cuboid(vec3([0.0, 0.001, 0.1][round / 6 % 3], 0.6, 40.0));
        let level = TestLevel::with_ground(20.0)
            .shape(wall, Affine3A::from_rotation_translation(turn, middle));
        assert!(!level.connects([0, 10], [19, 10]), "round {round}");
        assert!(level.connects([0, 10], [0, 0]));
    }
}

#[test]
fn step_slope_and_headroom_limits_decide_what_is_walkable() {
    let terrace =
        |height| TestLevel::with_ground(20.0).block([10.4, 0.0, 0.0], [20.0, height, 20.0]);
    assert!(terrace(0.3).connects([2, 2], [18, 2]) && !terrace(0.32).connects([2, 2], [18, 2]));
    for (degrees, is_walked) in [(30.0_f32, true), (45.0, true), (47.0, false)] {
        let top = 4.0 * degrees.to_radians().tan();
        let level = terrace(top).plank([6.4, 0.0, 10.0], [10.4, top, 10.0], 6.0);
        assert_eq!(level.connects([2, 2], [18, 2]), is_walked, "{degrees}");
    }
    let beam = |height| TestLevel::with_ground(20.0).block([9.5, height, 0.0], [9.6, 3.0, 20.0]);
    assert!(beam(1.8).connects([2, 2], [18, 2]) && !beam(1.75).connects([2, 2], [18, 2]));
    let pebble = TestLevel::with_ground(9.0).shape(
        Shape3d::capsule(0.12, 0.0),
        Affine3A::from_translation(vec3(4.6, 0.1, 4.5)),
    );
    assert!(pebble.floor([4, 4]).is_some());
}

#[test]
fn stairs_that_are_finer_than_the_cells_can_be_climbed() {
    let mut level = TestLevel::with_ground(24.0).block([14.0, 0.0, 4.0], [22.0, 3.0, 20.0]);
    for step in 1..=15 {
        level = level.block(
            [9.2 + step as f32 * 0.3, 0.0, 10.0],
            [14.0, step as f32 * 0.2, 12.0],
        );
    }
    assert!(level.connects([1, 1], [18, 8]));
    level.rules.max_step = 0.15;
    assert_eq!(level.floor([18, 8]), None);
}

#[test]
fn a_ramp_two_cells_wide_can_be_climbed_at_any_angle_and_not_from_its_side() {
    let mut random = Pcg32::seed_from_u64(3);
    for round in 0..120 {
        let turn = Affine3A::from_rotation_y(round as f32 * 7.5_f32.to_radians());
        let shift = vec3(random.random(), 0.0, random.random()) * (round / 48).min(1) as f32;
        let placement = Affine3A::from_translation(vec3(20.0, 0.0, 20.0) + shift) * turn;
        let tower = TestLevel::default()
            .block([-4.0, 0.0, -4.0], [4.0, 3.0, 4.0])
            .plank([-12.0, 0.0, 0.0], [-4.0, 3.0, 0.0], 2.0);
        let level = (tower.shapes.into_iter())
            .fold(TestLevel::with_ground(40.0), |level, (shape, own)| {
                level.shape(shape, placement * own)
            });
        assert!(
            level.connects([0, 0], [20, 20]),
            "round {round}\n{}",
            level.picture()
        );
        let grid = level.read();
        assert!((grid.height(IVec2::splat(20)) - 3.0).abs() < 1e-4);
        for cell in grid
            .map_region()
            .cells()
            .filter(|&cell| !grid.is_solid(cell))
        {
            for next in [cell + IVec2::X, cell + IVec2::Y]
                .into_iter()
                .filter(|&next| !grid.is_solid(next))
            {
                assert!(
                    (grid.height(cell) - grid.height(next)).abs() < 1.0,
                    "round {round} at {cell}"
                );
            }
        }
    }
}

#[test]
fn a_ramp_in_a_trench_and_a_maze_of_blocks_keep_their_passages() {
    let banks = TestLevel::with_ground(20.0)
        .block([0.0, 0.0, 6.0], [9.0, 3.0, 20.0])
        .block([11.0, 0.0, 6.0], [20.0, 3.0, 20.0]);
    let level = banks.block([9.0, 0.0, 16.0], [11.0, 3.0, 20.0]).plank(
        [10.0, 0.0, 8.0],
        [10.0, 3.0, 16.0],
        2.0,
    );
    assert!(level.connects([2, 2], [2, 18]));

    let map = [
        "#########",
        "#.......#",
        "#.#####.#",
        "#.#...#.#",
        "#.#.#.#.#",
        "#...#.#.#",
        "#########",
    ];
    for has_ceiling in [false, true] {
        let mut level = TestLevel::default().block([0.0, -1.0, 0.0], [9.0, 0.0, 7.0]);
        for (y, x) in (0..7).flat_map(|y| {
            map[y]
                .match_indices('#')
                .map(move |(x, _)| (y as f32, x as f32))
        }) {
            level = level.block([x, 0.0, y], [x + 1.0, 2.5, y + 1.0]);
        }
        if has_ceiling {
            level = level.block([0.0, 2.5, 0.0], [9.0, 2.7, 7.0]);
        }
        assert_eq!(
            shamble_core::grid::text::write(&level.read().lowest_storeys()),
            map.join("\n"),
            "{has_ceiling}"
        );
    }
}

fn fort() -> TestLevel {
    let walls = TestLevel::with_ground(40.0)
        .block([18.0, 0.0, 0.0], [22.0, 4.0, 18.0])
        .block([18.0, 0.0, 22.0], [22.0, 4.0, 40.0]);
    (walls.block([18.0, 3.0, 18.0], [22.0, 4.0, 22.0])).plank(
        [32.0, 0.0, 6.0],
        [22.0, 4.0, 6.0],
        3.0,
    )
}

#[test]
fn every_overlapping_floor_is_kept() {
    assert_eq!(
        [[20, 20], [20, 10]].map(|cell| fort().floors(cell)),
        [vec![0.0, 4.0], vec![4.0]]
    );
    assert!(fort().connects([2, 2], [20, 10]) && fort().leads([2.0, 0.0, 2.0], [20.5, 4.0, 30.0]));

    let stage = TestLevel::with_ground(30.0).block([14.0, 2.8, 10.0], [22.0, 3.0, 18.0]);
    let (start, under, on_top) = ([2.0, 0.0, 2.0], [18.0, 0.0, 14.0], [18.0, 3.0, 14.0]);
    assert_eq!(stage.floors([18, 14]), [0.0, 3.0]);
    assert!(stage.leads(start, under) && !stage.leads(start, on_top));
    let stage = stage.plank([6.0, 0.0, 14.0], [14.0, 3.0, 14.0], 2.0);
    assert!(stage.leads(start, under) && stage.leads(start, on_top));

    let moat = TestLevel::default()
        .block([0.0, -5.0, 0.0], [8.0, 0.0, 20.0])
        .block([12.0, -5.0, 0.0], [20.0, 0.0, 20.0])
        .block([8.0, -5.0, 0.0], [12.0, -4.0, 20.0])
        .block([8.0, -0.2, 9.0], [12.0, 0.0, 11.0]);
    assert!(moat.connects([2, 2], [18, 2]) && moat.connects([10, 2], [10, 18]));
}

#[test]
fn a_sealed_room_an_island_and_a_terrace_stay_floor() {
    let mut house = TestLevel::with_ground(20.0).block([5.0, 3.0, 5.0], [13.0, 3.2, 13.0]);
    for at in [5.0, 12.8] {
        house = house
            .block([at, 0.0, 5.0], [at + 0.2, 3.0, 13.0])
            .block([5.0, 0.0, at], [13.0, 3.0, at + 0.2]);
    }
    assert_eq!(
        [[9, 9], [5, 9]].map(|cell| house.floor(cell)),
        [Some(0.0), None]
    );
    let apart = TestLevel::with_ground(20.0)
        .block([25.0, 2.0, 0.0], [30.0, 3.0, 5.0])
        .block([0.0, 0.0, 20.0], [20.0, 2.0, 28.0]);
    assert_eq!(
        [[27, 2], [22, 2], [10, 25]].map(|cell| apart.floor(cell)),
        [Some(3.0), None, Some(2.0)]
    );
    let mut bare = TestLevel::default()
        .block([0.0, 0.0, 0.0], [1.0, 2.0, 1.0])
        .block([8.0, 0.0, 8.0], [9.0, 2.0, 9.0]);
    bare.rules.empty_is_solid = false;
    assert_eq!(
        [[0, 0], [4, 4]].map(|cell| bare.floor(cell)),
        [None, Some(0.0)]
    );
}

#[test]
fn a_height_map_gives_its_heights_and_its_holes() {
    let height = |x: f32, z: f32| (x * 0.2).sin() * 2.0 + z * 0.1;
    let mut heights =
        Vec::from_iter((0..33 * 33).map(|index| height((index % 33) as f32, (index / 33) as f32)));
    heights[10 * 33 + 10] = f32::NAN;
    let level = TestLevel::default().shape(
        Shape3d::height_map(33, heights),
        Affine3A::from_translation(vec3(16.0, 0.0, 16.0)),
    );
    let grid = level.read();
    assert_eq!(grid.region(), region([0, 0], [32, 32]));
    assert!(grid.is_solid(IVec2::new(10, 9)));
    for cell in grid
        .region()
        .cells()
        .filter(|&cell| !region([9, 9], [2, 2]).contains(cell))
    {
        let expected = height(cell.x as f32 + 0.5, cell.y as f32 + 0.5);
        assert!(
            !grid.is_solid(cell) && (grid.height(cell) - expected).abs() < 0.02,
            "{cell}"
        );
    }
}

#[test]
fn reading_a_part_again_matches_reading_the_whole_grid() {
    let mut random = Pcg32::seed_from_u64(4);
    for round in 0..60 {
        let mut before = fort().block([2.0, 0.0, 24.0], [12.0, 5.0, 38.0]);
        let at = [
            random.random_range(1.0..35.0),
            random.random_range(12.0..35.0_f32),
        ];
        let size = [random.random_range(0.1..3.0), 1.0];
        let mut after = before
            .clone()
            .block([at[0], 0.0, at[1]], [at[0] + size[0], 2.9, at[1] + size[1]]);
        if round % 2 == 1 {
            std::mem::swap(&mut before, &mut after);
        }
        let (mut grid, whole) = (before.read(), after.read());
        let part = region(at.map(|at| at as i32), [4, 4]).grown_within(5, grid.map_region());
        after.read_into(&mut grid, part);
        for cell in grid.map_region().cells() {
            let facts = |grid: &Grid| {
                Vec::from_iter(floors_of(grid, cell).map(|cell| rounded_height(grid, cell)))
            };
            // A whole read closes one side of the wall's ledges, which a part may leave open.
            let is_spare_ledge = facts(&whole).is_empty()
                && [17, 18, 21, 22].contains(&cell.x)
                && facts(&grid) == [if (18..22).contains(&cell.x) { 4.0 } else { 0.0 }];
            assert!(
                is_spare_ledge || facts(&grid) == facts(&whole),
                "round {round} at {cell}: {:?} {:?}",
                facts(&grid),
                facts(&whole)
            );
        }
    }
}

#[test]
fn reading_a_door_again_keeps_the_choice_of_floors() {
    let (open, mut grid) = (fort().read(), fort().read());
    let (door, part) = (
        fort().block([19.0, 0.0, 18.0], [19.4, 2.9, 22.0]),
        region([19, 18], [1, 4]),
    );
    let differences = |grid: &Grid| {
        Vec::from_iter(
            open.map_region()
                .cells()
                .filter(|&cell| grid.is_solid(cell) != open.is_solid(cell)),
        )
    };
    door.read_into(&mut grid, part);
    let mut shut = Level::new(grid.clone());
    assert!(!shut.connects(IVec2::splat(2), IVec2::splat(38), DiagonalMode::Never));
    assert!(
        differences(&grid)
            .iter()
            .all(|&cell| part.grown_within(1, open.map_region()).contains(cell))
    );
    fort().read_into(&mut grid, part);
    let changed = open
        .map_region()
        .cells()
        .filter(|&cell| !grid.has_same_cell(&open, cell));
    assert_eq!(Vec::from_iter(changed), []);
}
