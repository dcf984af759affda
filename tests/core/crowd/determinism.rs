//! A busy scene must give the same result on every processor and at every thread count.

use std::time::Duration;

use glam::{Affine2, Vec2, ivec2, vec2};
use shamble_core::crowd::{Circle, Phase, SimdLevel, SpawnArea};
use shamble_core::instances::{Drawing, FLOATS_2D, View};

use crate::scene::*;
use crate::trial::*;

/// These are the hashes of the game state and of its draw buffers. Update one only when behaviour
/// changes on purpose, in a commit that says why.
const PINNED: [u64; 2] = [0x635f_2440_5c7d_79d9, 0x1c7d_7a48_86d9_ffbf];

/// This is the FNV-1a hash. The standard library's hashers may change between Rust releases.
struct Digest(u64);

impl Digest {
    const EMPTY: Self = Self(0xcbf2_9ce4_8422_2325);
    fn add(&mut self, value: u64) {
        for byte in value.to_le_bytes() {
            self.0 = (self.0 ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
        }
    }

    fn add_floats(&mut self, values: &[f32]) {
        // Adding zero turns -0.0 into 0.0. Which of the two `min` and `max` return depends on the
        // processor.
        (values.iter()).for_each(|value| self.add((value + 0.0).to_bits().into()));
    }

    fn add_text(&mut self, text: &str) {
        text.bytes().for_each(|byte| self.add(byte.into()));
    }
}

/// Plays a battle between two teams on hills, and returns the hashes of its state and draw buffers.
/// It has orders, senses, sleeping agents, a swamp, a door, a breakable gate, giants, blasts and
/// new waves. It avoids sines and powers, whose results differ between platforms.
fn play_battle(level: SimdLevel, threads: usize) -> [u64; 2] {
    let mut trial = Trial::new(hills(200), Seed(0));
    for cell in trial.level().region().cells().filter(|cell| cell.x > 180) {
        trial.level().set_cost(cell, 3.0).unwrap();
    }
    trial
        .level()
        .set_breakable(ivec2(46, 38), 2.0, None)
        .unwrap();
    let walker = changed(fighter(2.0), |kind| {
        (kind.radius, kind.radius_variation) = (0.45, 0.15);
        (kind.speed_variation, kind.tint_variation) = (0.3, 0.3);
    });
    let giant = changed(fighter(50.0), |kind| kind.radius = 1.4);
    let horde = trial.add_crowd(&[walker, giant, sentry(5.0, 0.0), sentry(5.0, 1.0)]);
    let army = trial.add_crowd(&[archer(4.0, 7.0), fighter(9.0)]);
    trial.world.set_simd_level(level);
    for (team, crowd) in (0..).zip([horde, army]) {
        trial.world.set_thread_count(crowd, threads);
        trial.set_rules(crowd, |rules| {
            (rules.team, rules.uses_height, rules.cost_slows) = (team, true, true)
        });
    }
    let front = vec2(200.0, 45.0);
    trial.scatter(horde, 0, 3000, Vec2::ZERO, front);
    trial.scatter(horde, 1, 12, Vec2::ZERO, front);
    trial.scatter(horde, 2, 2000, vec2(0.0, 120.0), vec2(200.0, 80.0));
    trial.scatter(horde, 3, 200, vec2(0.0, 60.0), vec2(200.0, 20.0));
    let archers = trial.scatter(army, 0, 300, vec2(0.0, 50.0), vec2(200.0, 8.0));
    let guards = trial.scatter(army, 1, 300, vec2(0.0, 46.0), vec2(200.0, 4.0));
    trial.order_route(
        army,
        &archers[..100],
        &[vec2(100.0, 62.0), vec2(30.0, 30.0)],
    );
    trial.world.order_hold(army, &guards[..150]);

    let mut game = Digest::EMPTY;
    for tick in 0..240 {
        let time = tick as f32;
        if tick % 50 == 20 {
            let door = ivec2(46, 20);
            trial.level().set_solid(door, tick % 100 == 20).unwrap();
            trial.scatter(horde, 0, 100, Vec2::ZERO, front);
            let noise = trial.circle(vec2(time * 0.7, 130.0), 12.0);
            trial.world.make_noise(horde, noise).unwrap();
        }
        trial.set_target(horde, vec2(30.0 + time * 0.1, 29.0));
        trial.tick();
        let blast = trial.circle(vec2(time * 0.6, 12.0), 3.0);
        trial.world.knock_back_radius(horde, blast, 6.0).unwrap();
        trial.world.damage_radius(horde, blast, 0.7).unwrap();
    }
    assert!(trial.world.sleeping(horde) > 500);
    for crowd in [horde, army] {
        game.add_text(&format!("{:?}", trial.attackers(crowd)));
        for id in trial.world.ids(crowd) {
            let agent = trial.world.agent(crowd, id).unwrap();
            game.add(i64::from(id).cast_unsigned());
            game.add(trial.world.agent_state(crowd, id) as u64);
            game.add_floats(&[agent.position.x, agent.position.y, agent.health]);
        }
    }

    let mut buffers = Digest::EMPTY;
    buffers.add_floats(draw_3d(&mut trial.world, horde).as_flattened());
    let mut drawing = Drawing::default();
    let sprites = drawing.instances(&mut trial.world, army, &View::default());
    let mut buffer = vec![0.0; sprites.count() * FLOATS_2D];
    sprites.write_2d(Affine2::IDENTITY, false, &mut buffer);
    buffers.add_floats(&buffer);
    [game.0, buffers.0]
}

#[test]
fn a_battle_gives_the_pinned_hash_at_every_thread_count_and_simd_level() {
    let levels = SimdLevel::available().into_iter().map(|level| (level, 1));
    let threads = [2, 3, 8].map(|threads| (SimdLevel::default(), threads));
    for (level, threads) in levels.chain(threads) {
        let hashes = play_battle(level, threads);
        assert_eq!(
            hashes, PINNED,
            "{hashes:#018x?} with {level:?} on {threads} threads"
        );
    }
}

/// Returns the 2D draw buffer of a crowd that is large enough to be sorted on several threads. A
/// distant straggler makes the table of bins wrap around.
fn draw_large_crowd(threads: usize, has_straggler: bool) -> Vec<f32> {
    let mut crowd = Solo::default();
    crowd.set_thread_count(threads);
    let area = SpawnArea::between(Vec2::ZERO, Vec2::splat(400.0));
    if !has_straggler {
        let pillars = grid(400, 400, |cell| cell.x % 20 < 3 && cell.y % 20 < 3);
        crowd.set_grid(&pillars, Affine2::IDENTITY).unwrap();
    }
    for (count, radius) in [(50_000, 0.5), (20, 3.0), (20_000, 0.1)] {
        (crowd.spawn_in_area(count, &area, &kind(radius, 2.0))).unwrap();
    }
    if has_straggler {
        crowd
            .spawn(&[Vec2::splat(-900.0)], &kind(0.5, 2.0))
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
fn a_large_crowd_is_sorted_the_same_at_every_thread_count() {
    for has_straggler in [false, true] {
        let single_threaded = draw_large_crowd(1, has_straggler);
        let heights = single_threaded.chunks(FLOATS_2D).map(|sprite| sprite[7]);
        assert!(heights.is_sorted_by(|above, below| *above < below + 0.001));
        for threads in [2, 3, 8] {
            let multi_threaded = draw_large_crowd(threads, has_straggler);
            assert!(multi_threaded == single_threaded, "on {threads} threads");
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
        assert!(
            crowd.world.phase_times().get(phase) > Duration::ZERO,
            "{phase:?}"
        );
    }
}
