//! These tests check the zones in which a crowd is drawn among many lamps.

use glam::{Vec3, vec3};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;
use shamble_core::instances::{FLOATS_3D, LAMPS_PER_DRAW, Lamp, LampZones};

const REACH: f32 = 1.0;

#[test]
fn each_instance_is_in_one_zone_and_few_lamps_reach_each_zone() {
    for (seed, side) in [(0, 3), (1, 6), (2, 12)] {
        let mut random = Pcg32::seed_from_u64(seed);
        let lamps = Vec::from_iter((0..side * side).map(|index| {
            let center = vec3((index % side) as f32, 0.3, (index / side) as f32) * 10.0
                + random.random_range(-1.0..1.0);
            Lamp {
                corners: [center - 4.0, center + 4.0],
                is_spot: false,
            }
        }));
        let instances = Vec::from_iter((0..3000).map(|number| {
            let mut instance = [number as f32; FLOATS_3D];
            [instance[3], instance[11]] =
                [0; 2].map(|_| random.random_range(-20.0..side as f32 * 10.0 + 20.0));
            instance[7] = 0.0;
            instance
        }));
        let mut zones = Vec::new();
        LampZones::new(&lamps, REACH)
            .unwrap()
            .distribute(&instances, &mut zones);
        let mut found = Vec::from_iter(zones.iter().flat_map(|zone| zone.instances.clone()));
        found.sort_by(|a, b| a[0].total_cmp(&b[0]));
        assert_eq!(found, instances);
        for [low, high] in zones.iter().map(|zone| zone.corners) {
            let reaches = |lamp: &&Lamp| {
                lamp.corners[0].cmplt(high + REACH).all()
                    && lamp.corners[1].cmpgt(low - REACH).all()
            };
            assert!(
                lamps.iter().filter(reaches).count() <= LAMPS_PER_DRAW,
                "seed {seed}"
            );
        }
    }
}

#[test]
fn lamps_that_cannot_be_separated_make_no_zones() {
    let lamp = |is_spot| Lamp {
        corners: [Vec3::ZERO, Vec3::ONE],
        is_spot,
    };
    for lamps in [
        vec![],
        vec![lamp(false); 50],
        [[lamp(false); 8], [lamp(true); 8]].concat(),
    ] {
        assert!(LampZones::new(&lamps, REACH).is_none());
    }
}
