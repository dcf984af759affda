//! Tests that a world which follows a moving region sees the same walls as one that starts there.

use glam::{Affine3A, IVec2, Quat, Vec3, vec3};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;
use shamble_core::grid::Region;
use shamble_core::grid::colliders::Shape3d;

use super::buildings::Building;
use super::horde::{Horde, seeds};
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
            _ = moved
                .grid
                .edit_storey(any_cell(), 0, |grid, cell| grid.set_breakable(cell, 2.0));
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
