//! Tests that a world which follows a moving region sees the same walls as one that starts there.

use glam::{Affine3A, IVec2, Quat, Vec3, vec3};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;
use shamble_core::crowd::{Command, CrowdEvent};
use shamble_core::grid::Region;
use shamble_core::grid::colliders::Shape3d;

use super::buildings::Building;
use super::horde::{Horde, raised, seeds};
use super::test_level::TestLevel;

fn any_point(random: &mut Pcg32, around: Vec3, reach: f32) -> Vec3 {
    let [x, z] = [(); 2].map(|()| random.random_range(-reach..reach));
    around + vec3(x, 0.0, z)
}

/// Returns open ground with walls at any angle, and a house for every other seed.
fn level_around_a_house(seed: u64, random: &mut Pcg32) -> (TestLevel, Vec3) {
    let house = Building::random(seed, 1.5);
    let mut level = if seed.is_multiple_of(2) {
        house.level
    } else {
        TestLevel::default()
    };
    level = level.block([-200.0, -1.0, -200.0], [200.0, 0.0, 200.0]);
    for _ in 0..150 {
        let turn = Quat::from_rotation_y(random.random_range(0.0..3.0));
        let place =
            Affine3A::from_rotation_translation(turn, any_point(random, house.outside, 60.0));
        level = level.shape(Shape3d::cuboid(vec3(0.4, 20.0, 4.0)), place);
    }
    (level, house.outside)
}

/// A load derives every wall again, so the two games part if a kept wall differs in any bit.
#[test]
fn a_game_that_is_loaded_after_a_move_goes_on_exactly_like_the_one_that_moved() {
    for seed in seeds(8) {
        let mut random = Pcg32::seed_from_u64(seed);
        let (level, middle) = level_around_a_house(seed, &mut random);
        let any_region = |random: &mut Pcg32| {
            let center = any_point(random, middle, 12.0).as_ivec3();
            let size = IVec2::ZERO.map(|_| random.random_range(36..50));
            Region::new(IVec2::new(center.x, center.z) - size / 2, size).unwrap()
        };
        let grid = level
            .gather(Some(any_region(&mut random)))
            .read(&level.rules, None)
            .unwrap();
        let starts = Vec::from_iter((0..150).map(|_| any_point(&mut random, middle, 20.0)));
        let radius = [0.2, 0.4, 1.1][seed as usize % 3];
        let mut moved = Horde::new(grid, radius, &starts, middle);
        for _ in 0..5 {
            let (before, region) = (moved.grid.map_region(), any_region(&mut random));
            moved.grid = moved.grid.resized(region);
            (region.without(before)).for_each(|part| level.read_into(&mut moved.grid, part));
            let mut any_cell =
                || region.origin() + region.size().map(|side| random.random_range(0..side));
            // A storey that the cell does not have cannot be edited.
            _ = moved
                .grid
                .edit_storey(any_cell(), 0, |grid, cell| grid.set_solid(cell, true));
            _ = moved
                .grid
                .edit_storey(any_cell(), 0, |grid, cell| grid.set_cost(cell, 4.0));
            _ = moved.grid.edit_storey(any_cell(), 0, |grid, cell| {
                grid.set_breakable(cell, 2.0, None)
            });
            moved.tick();
            let mut loaded = Horde::new(Default::default(), radius, &[], middle);
            loaded.load(&moved.save());
            for _ in 0..20 {
                moved.tick();
                loaded.tick();
            }
            assert!(
                moved.save() == loaded.save(),
                "seed {seed}: {before:?} to {region:?}"
            );
        }
    }
}

/// The crowd is large, so that reduced rates meet storeys and outsiders too.
#[test]
fn storeys_and_a_moving_region_give_one_result_on_any_threads_and_after_a_load() {
    for seed in seeds(2).map(|seed| 2 * seed) {
        let mut random = Pcg32::seed_from_u64(seed);
        let (level, middle) = level_around_a_house(seed, &mut random);
        let region_at = |x| {
            Region::new(
                IVec2::new(middle.x as i32 + x, middle.z as i32) - 60,
                IVec2::splat(120),
            )
            .unwrap()
        };
        let grid = level
            .gather(Some(region_at(0)))
            .read(&level.rules, None)
            .unwrap();
        assert!(!grid.sheets().is_single());
        let heights = std::iter::repeat([0.0, 3.5, 7.0]).flatten();
        let starts = Vec::from_iter(
            heights
                .take(12_500)
                .map(|y| any_point(&mut random, middle + Vec3::Y * y, 58.0)),
        );
        let [mut one, mut other] = [1, 3].map(|threads| {
            let mut horde = Horde::new(grid.clone(), 0.3, &starts, middle + Vec3::X * 50.0);
            horde
                .world
                .apply(horde.crowd, Command::SetThreadCount(threads))
                .unwrap();
            horde
        });
        for round in 1..6 {
            for horde in [&mut one, &mut other] {
                let (before, region) = (horde.grid.map_region(), region_at(round * 4));
                horde.grid = horde.grid.resized(region);
                (region.without(before)).for_each(|part| level.read_into(&mut horde.grid, part));
                for _ in 0..20 + round {
                    let from = horde.feet();
                    horde.tick();
                    for (from, to) in from.iter().zip(horde.feet()) {
                        assert!((to.y - from.y).abs() < 1.0, "{from} to {to} in {region:?}");
                    }
                }
            }
            assert!(one.world.at_reduced_rate(one.crowd) > 5000);
            assert!(one.save() == other.save(), "seed {seed}, round {round}");
            other.load(&one.save());
        }
    }
}

#[test]
fn squads_on_paths_get_around_walls_at_any_angle() {
    for seed in seeds(6).map(|seed| 2 * seed + 1) {
        let mut random = Pcg32::seed_from_u64(seed);
        let (level, middle) = level_around_a_house(seed, &mut random);
        let region = Region::new(
            IVec2::new(middle.x as i32, middle.z as i32) - 45,
            IVec2::splat(90),
        )
        .unwrap();
        let grid = level.gather(Some(region)).read(&level.rules, None).unwrap();
        let starts = Vec::from_iter((0..40).map(|_| any_point(&mut random, middle, 40.0)));
        let mut horde = Horde::new(grid, [0.3, 0.5, 0.9][seed as usize % 3], &starts, middle);
        for &id in &horde.ids {
            let waypoints = vec![raised(any_point(&mut random, middle, 40.0))];
            horde
                .world
                .apply(
                    horde.crowd,
                    Command::OrderRoute {
                        loops: false,
                        ids: vec![id],
                        waypoints,
                    },
                )
                .unwrap();
        }
        let mut field_bytes = 0;
        for _ in 0..80 * 60 {
            horde.tick();
            field_bytes = horde.world.field_bytes().max(field_bytes);
        }
        let arrivals = horde.events.iter().map(|event| match event {
            CrowdEvent::Arrived(ids) => ids.len(),
            _ => 0,
        });
        assert!(
            field_bytes < 2_000_000,
            "{field_bytes} bytes with seed {seed}"
        );
        assert_eq!(arrivals.sum::<usize>(), 40, "seed {seed}");
    }
}

#[test]
fn no_agent_jumps_when_the_edge_of_the_region_passes_it_or_when_it_comes_back() {
    let open = TestLevel::default().block([-200.0, -1.0, -200.0], [200.0, 0.0, 200.0]);
    let with_outlines = open.clone().block([35.3, 0.0, 1.3], [36.1, 9.0, 2.1]);
    for (level, radius) in [open, with_outlines]
        .iter()
        .flat_map(|level| [0.3, 0.5, 1.3, 2.0].map(|radius| (level, radius)))
    {
        let region_at = |x| Region::new(IVec2::new(x, 0), IVec2::splat(48)).unwrap();
        let grid = level
            .gather(Some(region_at(0)))
            .read(&level.rules, None)
            .unwrap();
        let starts = Vec::from_iter((0..9).map(|row| {
            vec3(
                8.0 + (row - 4) as f32 * 0.3 * radius,
                0.0,
                4.0 + 5.0 * row as f32,
            )
        }));
        let mut horde = Horde::new(grid, radius, &starts, vec3(44.0, 0.0, 24.0));
        horde.grid = horde.grid.resized(region_at(8));
        let check = |from: Vec3, to: Vec3| {
            assert!(
                from.distance(to) < 0.35 * radius,
                "radius {radius}: {from} to {to}"
            )
        };
        assert_eq!(horde.stragglers(40.0, 8.0, check), []);
    }
}
