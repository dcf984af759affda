//! One busy scene gives one result, on every processor and at every thread count.

use std::time::Duration;

use glam::{Affine2, Affine3A, Vec2, ivec2, vec2};
use shamble_core::crowd::{
    Attack, Circle, Crowd, FLOATS_2D, FLOATS_3D, Phase, SimdLevel, SpawnArea, StepInput, View,
};

use crate::scene::*;

/// Renew it only when behaviour changes on purpose, in a commit that says why.
const PINNED: u64 = 0x425d_2a17_7460_7564;

/// FNV-1a, which unlike the standard library's hashers is the same in every release.
struct Digest(u64);

impl Digest {
    fn add(&mut self, value: u64) {
        for byte in value.to_le_bytes() {
            self.0 = (self.0 ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
        }
    }

    fn add_floats(&mut self, values: &[f32]) {
        // Adding zero makes the two zeros one, which `min` and `max` pick by processor.
        (values.iter()).for_each(|value| self.add((value + 0.0).to_bits().into()));
    }

    fn add_ids(&mut self, ids: impl Iterator<Item = i64>) {
        let mut ids: Vec<_> = ids.collect();
        ids.sort_unstable();
        ids.into_iter().for_each(|id| self.add(id.cast_unsigned()));
    }
}

/// Walls, a swamp, a door, two running targets, a vehicle, giants, blasts and new waves. It uses
/// no sine or power, which differ between platforms.
fn play_busy_scene(crowd: &mut Crowd) -> u64 {
    let mut level = grid(120, 120, |cell| cell.x % 12 < 4 && cell.y % 9 < 3);
    for cell in level.region().cells().filter(|cell| cell.y > 100) {
        level.set_cost(cell, 3.0).unwrap();
    }
    crowd.set_grid(&level, Affine2::IDENTITY).unwrap();
    crowd.set_seed(11);
    let mut walker = breed(0.45, 3.0);
    (walker.radius_variation, walker.speed_variation) = (0.15, 0.3);
    (walker.tint_variation, walker.health) = (0.3, 2.0);
    let everywhere = SpawnArea::between(Vec2::ZERO, Vec2::splat(120.0));
    crowd.spawn_in_area(5000, &everywhere, &walker).unwrap();
    (crowd.spawn_in_area(12, &everywhere, &breed(2.5, 4.0))).unwrap();

    let mut digest = Digest(0xcbf2_9ce4_8422_2325);
    for index in 0..180 {
        let time = index as f32;
        if index % 50 == 20 {
            level.set_solid(ivec2(41, 58), index % 100 == 20).unwrap();
            crowd.set_grid(&level, Affine2::IDENTITY).unwrap();
            crowd.spawn_in_area(100, &everywhere, &walker).unwrap();
        }
        let targets = [
            vec2(30.0 + time * 0.1, 59.0),
            vec2(90.0, 110.0 - time * 0.1),
        ];
        let targets = targets.map(|center| Circle::new(center, 0.5));
        let vehicle = [Circle::new(vec2(10.0 + time * 0.15, 32.0), 2.0)];
        let mut input = StepInput::chasing(&targets);
        (input.obstacles, input.attack) = (&vehicle, Some(Attack::new(1.0, 0.5)));
        let delta = if index % 40 == 39 { 0.05 } else { TICK };
        crowd.step(delta, &input).unwrap();
        digest.add_ids(crowd.strikes().iter().map(|strike| strike.id.into()));

        let blast = Circle::new(vec2(time * 0.6, 78.0), 3.0);
        crowd.knock_back_radius(blast, 6.0).unwrap();
        let mut hit = crowd.query_radius(blast).unwrap();
        hit.sort();
        (hit.into_iter()).for_each(|id| crowd.damage(id, 0.7).unwrap());
        digest.add_ids(crowd.take_deaths().iter().map(|death| death.id.into()));
    }

    digest.add_ids(crowd.ids().map(i64::from));
    let solids = crowd.instances(&View::default());
    let mut buffer = vec![0.0; solids.count() * FLOATS_3D];
    solids.write_3d(Affine3A::IDENTITY, &mut buffer);
    digest.add_floats(&buffer);
    let sprites = crowd.instances(&View::default());
    buffer.truncate(sprites.count() * FLOATS_2D);
    sprites.write_2d(Affine2::IDENTITY, false, &mut buffer);
    digest.add_floats(&buffer);
    digest.0
}

#[test]
fn a_busy_scene_gives_the_pinned_hash_at_every_thread_count_and_simd_level() {
    let levels = SimdLevel::available().into_iter().map(|level| (level, 1));
    let threads = [2, 3, 8].map(|threads| (SimdLevel::default(), threads));
    for (level, threads) in levels.chain(threads) {
        let mut crowd = Crowd::default();
        crowd.set_simd_level(level);
        crowd.set_thread_count(threads);
        let hash = play_busy_scene(&mut crowd);
        assert_eq!(
            hash, PINNED,
            "{hash:#018x} with {level:?} on {threads} threads"
        );
    }
}

/// The sprites of a crowd so large that threads share its sorts and surveys. A straggler far away has its table
/// of bins wrap.
fn draw_large_crowd(threads: usize, has_straggler: bool) -> Vec<f32> {
    let mut crowd = Crowd::default();
    crowd.set_thread_count(threads);
    let area = SpawnArea::between(Vec2::ZERO, Vec2::splat(400.0));
    if !has_straggler {
        let pillars = grid(400, 400, |cell| cell.x % 20 < 3 && cell.y % 20 < 3);
        crowd.set_grid(&pillars, Affine2::IDENTITY).unwrap();
    }
    for (count, radius) in [(50_000, 0.5), (20, 3.0), (20_000, 0.1)] {
        (crowd.spawn_in_area(count, &area, &breed(radius, 2.0))).unwrap();
    }
    if has_straggler {
        crowd
            .spawn(&[Vec2::splat(-900.0)], &breed(0.5, 2.0))
            .unwrap();
    }
    (0..40).for_each(|_| tick(&mut crowd, Vec2::splat(200.0)));
    let probe = Circle::new(Vec2::splat(200.0), 150.0);
    let is_near = |id: &_| crowd.position(*id).unwrap().distance(probe.center) < probe.radius;
    let mut found = crowd.query_radius(probe).unwrap();
    found.retain(is_near);
    assert_eq!(found.len(), crowd.ids().filter(is_near).count());
    let mut buffer = vec![0.0; crowd.count() * FLOATS_2D];
    (crowd.instances(&View::default())).write_2d(Affine2::IDENTITY, false, &mut buffer);
    buffer
}

#[test]
fn a_large_crowd_is_sorted_alike_at_every_thread_count() {
    for has_straggler in [false, true] {
        let alone = draw_large_crowd(1, has_straggler);
        let heights = alone.chunks(FLOATS_2D).map(|sprite| sprite[7]);
        assert!(heights.is_sorted_by(|above, below| *above < below + 0.001));
        for threads in [2, 3, 8] {
            let shared = draw_large_crowd(threads, has_straggler);
            assert!(shared == alone, "on {threads} threads");
        }
    }
}

#[test]
fn every_phase_of_a_step_is_timed() {
    let (mut crowd, ids) = crowd(Some(&grid(60, 60, |_| false)), &[Vec2::splat(9.0); 500]);
    crowd
        .knock_back_radius(Circle::new(Vec2::ZERO, 60.0), 1.0)
        .unwrap();
    crowd.damage(ids[0], 1.0).unwrap();
    tick(&mut crowd, Vec2::splat(30.0));
    for &phase in Phase::ALL {
        assert!(crowd.phase_times().get(phase) > Duration::ZERO, "{phase:?}");
    }
}
