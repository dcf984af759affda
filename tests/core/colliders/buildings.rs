//! Generates houses with several storeys, at any place and angle.

use glam::{Affine3A, Vec3, vec3};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;

use super::test_level::TestLevel;

pub const STOREY: f32 = 3.0;

const SIZE: [f32; 2] = [16.0, 12.0];

pub struct Building {
    pub level: TestLevel,
    /// A point on the street.
    pub outside: Vec3,
    /// A point in the farthest room of each storey, from the lowest up.
    pub rooms: Vec<Vec3>,
}

impl Building {
    /// Each storey has two rooms with a door between them, and a ramp or steps to the next. The doors
    /// and the flights are `width` wide.
    pub fn random(seed: u64, width: f32) -> Self {
        let mut random = Pcg32::seed_from_u64(seed);
        let (mut house, mut rooms) = (TestLevel::default(), Vec::new());
        let ([long, deep], storeys) = (SIZE, random.random_range(2..=4));
        let thickness = random.random_range(0.05..0.4);
        for storey in 0..storeys {
            let (low, high) = (storey as f32 * STOREY, (storey + 1) as f32 * STOREY);
            let wall_with_door = |house: TestLevel, z: f32, door: Option<f32>| {
                let (from, to) = door.map_or((8.0, 8.0), |x| (x, x + width));
                (house.block([0.0, low, z - thickness], [from, high - 0.2, z]))
                    .block(
                        [from, low + 2.2, z - thickness],
                        [to.max(from + 0.01), high - 0.2, z],
                    )
                    .block([to, low, z - thickness], [long, high - 0.2, z])
            };
            house = wall_with_door(
                house,
                0.0,
                (storey == 0).then(|| random.random_range(2.0..11.0)),
            );
            house = wall_with_door(
                house,
                random.random_range(4.0..5.0),
                Some(random.random_range(2.0..11.0)),
            );
            house = wall_with_door(house, deep + thickness, None)
                .block(
                    [-thickness, low, -thickness],
                    [0.0, high - 0.2, deep + thickness],
                )
                .block(
                    [long, low, -thickness],
                    [long + thickness, high - 0.2, deep + thickness],
                );
            rooms.push(vec3(random.random_range(2.0..14.0), low, 2.0));

            let (edge, [foot, top]) = (deep - width, [4.0, 10.0]);
            let slab = |house: TestLevel, [x, z]: [f32; 2], [far_x, far_z]: [f32; 2]| {
                house.block([x, high - 0.2, z], [far_x, high, far_z])
            };
            let [far_x, far_z] = SIZE.map(|side| side + thickness);
            if storey + 1 == storeys {
                house = slab(house, [-thickness; 2], [far_x, far_z]);
                continue;
            }
            house = slab(house, [-thickness; 2], [far_x, edge]);
            house = slab(
                slab(house, [-thickness, edge], [foot, far_z]),
                [top, edge],
                [far_x, far_z],
            );
            house = slab(house, [foot, deep], [top, far_z]);
            if random.random() {
                let middle = edge + width / 2.0;
                house = house.plank([foot, low, middle], [top, high, middle], width);
            } else {
                for step in 0..20 {
                    let (x, y) = (foot + step as f32 * 0.3, low + (step + 1) as f32 * 0.15);
                    house = house.block([x, y - 0.15, edge], [x + 0.3, y, deep]);
                }
            }
        }
        let angle = if seed.is_multiple_of(3) {
            0.0
        } else {
            random.random_range(0.0..std::f32::consts::TAU)
        };
        let middle = vec3(
            random.random_range(19.0..20.0),
            0.0,
            random.random_range(19.0..20.0),
        );
        let place = Affine3A::from_translation(middle)
            * Affine3A::from_rotation_y(angle)
            * Affine3A::from_translation(vec3(-8.0, 0.0, -6.0));
        Self {
            level: TestLevel::with_ground(40.0).with(house, place),
            outside: place.transform_point3(vec3(8.0, 0.0, -6.0)),
            rooms: rooms
                .into_iter()
                .map(|room| place.transform_point3(room))
                .collect(),
        }
    }
}
