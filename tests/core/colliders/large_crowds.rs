//! Tests a crowd that is large enough for the reduced rate, in a building of three storeys.

use std::collections::BTreeMap;

use glam::{Affine3A, Vec3, Vec3Swizzles, vec3};
use shamble_core::instances::{Drawing, FLOATS_3D, View};

use crate::horde::Horde;
use crate::test_level::TestLevel;

const SIDE: f32 = 80.0;
const STOREY: f32 = 4.0;
const AGENTS_ALONG_A_SIDE: usize = 65;
/// This is the default distance within which agents run at the full rate.
const NEAR: f32 = 32.0;

/// The ramps lie above each other, outside the east side. Each rises from z = 30 to z = 50.
fn horde(target: Vec3) -> Horde {
    let (mut level, mut positions) = (TestLevel::default(), Vec::new());
    for height in [0.0, STOREY, 2.0 * STOREY] {
        level = level.block([0.0, height - 0.2, 0.0], [SIDE, height, SIDE]);
        for index in 0..AGENTS_ALONG_A_SIDE.pow(2) {
            let [x, z] = [index % AGENTS_ALONG_A_SIDE, index / AGENTS_ALONG_A_SIDE];
            positions.push(vec3(1.0 + x as f32 * 1.2, height, 1.0 + z as f32 * 1.2));
        }
    }
    for (foot, top) in [(0.0, STOREY), (STOREY, 2.0 * STOREY)] {
        level = level
            .block([SIDE, foot - 0.2, 22.0], [SIDE + 8.0, foot, 30.0])
            .plank([SIDE + 4.0, foot, 30.0], [SIDE + 4.0, top, 50.0], 8.0)
            .block([SIDE, top - 0.2, 50.0], [SIDE + 8.0, top, 58.0]);
    }
    Horde::new(level.read(), 0.5, &positions, target)
}

fn at_full_rate(horde: &Horde) -> usize {
    horde.ids.len() - horde.world.at_reduced_rate(horde.crowd)
}

/// Returns how deep the agents are in their neighbours, as shares of their width, from the least.
fn overlaps(feet: &[Vec3]) -> Vec<f32> {
    let deepest = |one: &Vec3| {
        let others = feet
            .iter()
            .filter(|&other| other != one && (other.y - one.y).abs() < 1.0);
        1.0 - others.fold(1.0, |least, other| other.xz().distance(one.xz()).min(least))
    };
    let mut depths = Vec::from_iter(feet.iter().map(deepest));
    depths.sort_by(f32::total_cmp);
    depths
}

#[test]
fn agents_on_other_storeys_run_at_the_full_rate_only_if_they_can_soon_be_at_the_target() {
    let mut horde = horde(vec3(20.0, STOREY, 40.0));
    let count_near = |horde: &Horde, reach: f32| {
        let is_near =
            |feet: &&Vec3| feet.y == horde.target.y && feet.distance(horde.target) < reach;
        horde.feet().iter().filter(is_near).count()
    };
    (0..40).for_each(|_| horde.tick());
    let expected = count_near(&horde, NEAR)..count_near(&horde, NEAR + 12.0);
    assert!(
        expected.contains(&at_full_rate(&horde)),
        "{} of {expected:?}",
        at_full_rate(&horde)
    );

    // From the middle of a ramp, both of its ends are 10 away.
    horde.target = vec3(SIDE + 4.0, STOREY / 2.0, 40.0);
    (0..8).for_each(|_| horde.tick());
    let ends = [vec3(SIDE, 0.0, 26.0), vec3(SIDE, STOREY, 54.0)];
    let is_near_an_end = |feet: &&Vec3| {
        ends.iter()
            .any(|end| end.y == feet.y && end.distance(**feet) < 17.0)
    };
    let near_the_ends = horde.feet().iter().filter(is_near_an_end).count();
    assert!(
        near_the_ends > 500
            && (near_the_ends..3 * near_the_ends + 2000).contains(&at_full_rate(&horde))
    );
}

#[test]
fn a_large_crowd_crosses_seams_without_overlap_and_goes_on_the_same_after_a_load() {
    let [mut played, mut loaded] = [(); 2].map(|()| horde(vec3(5.0, 0.0, 5.0)));
    (0..420).for_each(|_| played.tick());
    for round in 0..6 {
        // The target also comes near the ramps, so that both rates meet at the seams.
        played.target = vec3([5.0, 55.0][round / 3], 0.0, 25.0);
        loaded.target = played.target;
        loaded.load(&played.save());
        for _ in 0..17 {
            played.tick();
            loaded.tick();
        }
        assert!(played.save() == loaded.save(), "round {round}");
        assert!(at_full_rate(&played) < played.ids.len() / 2);

        let on_ramps = Vec::from_iter(played.feet().into_iter().filter(|feet| feet.x > SIDE - 3.0));
        let depths = overlaps(&on_ramps);
        let (p99, deepest) = (depths[depths.len() * 99 / 100], depths[depths.len() - 1]);
        assert!(
            depths.len() > 400 && p99 < 0.25 && deepest < 0.4,
            "{p99} and {deepest} in round {round}"
        );
    }

    let mut drawing = Drawing::default();
    let instances = drawing.instances(&mut played.world, played.crowd, &View::default());
    let mut buffer = vec![[0.0; FLOATS_3D]; instances.count()];
    instances.write_3d(Affine3A::IDENTITY, buffer.as_flattened_mut());
    let key = |x: f32, z: f32| [x, z].map(f32::to_bits);
    let drawn = BTreeMap::from_iter(buffer.iter().map(|own| (key(own[3], own[11]), own[7])));
    let found = played
        .feet()
        .into_iter()
        .filter_map(|feet| Some((feet, *drawn.get(&key(feet.x, feet.z))?)));
    let on_ramps = Vec::from_iter(found.filter(|(feet, _)| feet.x > SIDE - 3.0));
    assert!(on_ramps.len() > 300);
    for (feet, height) in on_ramps {
        assert!(
            (feet.y - height).abs() < 1e-4,
            "{feet} is drawn at {height}"
        );
    }
}
