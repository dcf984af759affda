//! Tests that far agents run at a reduced rate, and fast agents at a higher one, with no seam.

use glam::{Affine2, IVec2, Vec2, Vec3, vec2};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;
use shamble_core::crowd::{Circle, CrowdId, CrowdInput, Kind, World, WorldGrid};
use shamble_core::grid::{Grid, Tiling};

use crate::scene::{STRIDE, TICK, bodies_of, draw_3d, grid, is_in_wall, overlap, spiral};
use crate::trial::*;

const LARGE: usize = 12_500;

/// Adds a crowd whose agents run at the full rate within `distance` metres.
fn add_crowd(trial: &mut Trial, kinds: &[Kind], distance: f32) -> CrowdId {
    let (crowd, unit) = (trial.add_crowd(kinds), trial.unit);
    trial.set_rules(crowd, |rules| rules.full_rate_distance = distance * unit);
    crowd
}

fn town(side: i32) -> Grid {
    grid(side, side, |cell| {
        (cell.x + cell.y / 24 * 7) % 24 < 14 && cell.y % 24 < 12
    })
}

#[test]
fn a_small_crowd_is_not_affected() {
    let [near, far] = [0.0, f32::INFINITY].map(|distance| {
        let mut trial = Trial::new(town(200), Seed(0));
        let crowd = add_crowd(&mut trial, &[soldier()], distance);
        let ids = trial.scatter(crowd, 0, 12_000, Vec2::ZERO, Vec2::splat(200.0));
        trial.set_target(crowd, vec2(90.0, 90.0));
        trial.run(0.5);
        trial.positions(crowd, &ids)
    });
    assert!(near == far);
}

#[test]
fn only_agents_far_from_targets_enemies_and_observers_are_reduced() {
    for seed in seeds(2) {
        let mut trial = Trial::new(None, seed);
        let wanderer = sentry(2.0, 1.0);
        let [crowd, exempt] =
            [20.0, f32::INFINITY].map(|distance| add_crowd(&mut trial, &[wanderer], distance));
        trial.scatter(crowd, 0, LARGE, Vec2::ZERO, Vec2::splat(400.0));
        trial.scatter(exempt, 0, 50, Vec2::ZERO, Vec2::splat(400.0));
        let (mut centers, unit) = (Vec::new(), trial.unit);
        for (index, center) in [vec2(50.0, 50.0), vec2(300.0, 90.0), vec2(200.0, 330.0)]
            .into_iter()
            .enumerate()
        {
            match index {
                0 => trial.set_target(crowd, center),
                1 => trial.input(exempt).observers = vec![center * unit],
                _ => {
                    let (enemies, _) = trial.add_team(1, sentry(2.0, 0.0), &[center]);
                    trial.set_rules(enemies, |rules| {
                        (rules.team, rules.full_rate_distance) = (1, 0.0)
                    });
                }
            }
            centers.push(center);
            trial.run(0.4);
            let within = |reach| {
                trial.count_where(crowd, |point| {
                    centers.iter().any(|center| center.distance(point) < reach)
                })
            };
            let at_full_rate = trial.world.count(crowd) - trial.world.at_reduced_rate(crowd);
            // The ground near an enemy is a square, and a few agents wait between two bands.
            assert!(
                (within(20.0)..within(40.0) + 400).contains(&at_full_rate),
                "{at_full_rate} with {seed:?}"
            );
            assert_eq!(trial.world.at_reduced_rate(exempt), 0);
        }
    }
}

#[test]
fn agents_keep_an_even_pace_while_they_change_their_rate() {
    for seed in seeds(2) {
        let mut trial = Trial::new(None, seed);
        let (crowd, unit) = (add_crowd(&mut trial, &[soldier()], 15.0), trial.unit);
        let ids = trial.spawn(crowd, 0, &spiral(LARGE, Vec2::ZERO, 30.0));
        trial.set_target(crowd, vec2(3000.0, 4000.0));
        trial.run(1.0);
        let mut before = trial.positions(crowd, &ids);
        for tick in 0..200 {
            // The observer runs and jumps, and for a while the crowds step in turn or pause.
            trial.input(crowd).observers =
                vec![vec2(tick as f32 - 100.0, (tick / 50 * 40) as f32) * unit];
            if tick == 120 {
                let other = trial.add_team(0, soldier(), &[Vec2::splat(-900.0)]).0;
                trial.set_rules(other, |rules| rules.full_rate_distance = 0.0);
            }
            trial.steps_in_turn = (120..130).contains(&tick);
            trial.tick();
            let now = trial.positions(crowd, &ids);
            for ((&id, from), to) in ids.iter().zip(&before).zip(&now) {
                let velocity = trial.world.agent(crowd, id).unwrap().velocity / unit;
                assert!(
                    (from.distance(*to) / STRIDE - 1.0).abs() < 0.02,
                    "{from} to {to} at {tick}"
                );
                assert!(
                    (velocity.length() - 3.0).abs() < 0.06,
                    "{velocity} at {tick}"
                );
            }
            before = now;
        }
        assert!(trial.world.at_reduced_rate(crowd) > LARGE * 9 / 10);
    }
}

#[test]
fn queries_and_rays_find_agents_where_they_are_drawn() {
    let mut trial = Trial::new(grid(220, 220, |_| false), Seed(0));
    let runner = changed(soldier(), |kind| {
        (kind.speed, kind.radius_variation) = (7.0, 0.2)
    });
    let crowd = add_crowd(&mut trial, &[runner], 10.0);
    trial.scatter(crowd, 0, LARGE, Vec2::ZERO, Vec2::splat(220.0));
    trial.set_target(crowd, vec2(110.0, 110.0));
    trial.run(1.0);
    let mut random = Pcg32::seed_from_u64(1);
    for _ in 0..5 {
        trial.tick();
        let (ids, world) = (Vec::from_iter(trial.world.ids(crowd)), &mut trial.world);
        let bodies = bodies_of(world, crowd);
        assert!(world.at_reduced_rate(crowd) > LARGE * 9 / 10);
        for (instance, body) in draw_3d(world, crowd).iter().zip(&bodies) {
            assert!(vec2(instance[3], instance[11]).distance(body.center) < 1e-3);
        }
        for _ in 0..100 {
            let from = vec2(
                random.random_range(20.0..200.0),
                random.random_range(20.0..200.0),
            );
            let along = Vec2::from_angle(random.random_range(0.0..6.3));
            let touching = |gap: &dyn Fn(Vec2) -> f32, margin: f32| {
                let found = ids
                    .iter()
                    .zip(&bodies)
                    .filter(|(_, body)| gap(body.center) < body.radius + margin);
                Vec::from_iter(found.map(|(&id, _)| id))
            };
            let in_circle = world.query_radius(crowd, Circle::new(from, 3.0)).unwrap();
            let hits = world.raycast(crowd, from, from + along * 15.0, 99).unwrap();
            let to_circle = |point: Vec2| point.distance(from) - 3.0;
            let to_line = |point: Vec2| {
                point.distance(from + along * along.dot(point - from).clamp(0.0, 15.0))
            };
            let checks: [(_, &dyn Fn(Vec2) -> f32); 2] = [
                (in_circle, &to_circle),
                (hits.iter().map(|hit| hit.id).collect(), &to_line),
            ];
            for (found, gap) in checks {
                let [must, may] = [-1e-3, 1e-3].map(|margin| touching(gap, margin));
                assert!(
                    must.iter().all(|id| found.contains(id))
                        && found.iter().all(|id| may.contains(id))
                );
            }
        }
    }
}

#[test]
fn in_streets_the_reduced_rate_keeps_the_pace_and_overlaps_little() {
    let [(full_pace, full_near, _), (pace, near, anywhere)] =
        [f32::INFINITY, 40.0].map(|distance| {
            let mut trial = Trial::new(town(240), Seed(0));
            let crowd = add_crowd(&mut trial, &[soldier()], distance);
            let ids = trial.scatter(crowd, 0, 16_000, Vec2::ZERO, Vec2::splat(240.0));
            let (mut pace, mut near, mut anywhere) = (0.0, 0.0, 0.0);
            for tick in 0..1200 {
                let target = vec2(60.0 + tick as f32 * 0.1, 114.0);
                trial.set_target(crowd, target);
                trial.tick();
                if tick >= 600 && tick % 61 == 0 {
                    let bodies = bodies_of(&trial.world, crowd);
                    assert!(
                        !bodies
                            .iter()
                            .any(|body| is_in_wall(trial.level(), body.center))
                    );
                    let speeds = ids
                        .iter()
                        .map(|&id| trial.world.agent(crowd, id).unwrap().velocity.length());
                    pace += speeds.sum::<f32>() / (3.0 * 10.0 * ids.len() as f32);
                    near += overlap(changed(bodies.clone(), |all| {
                        all.retain(|body| body.center.distance(target) < 40.0)
                    }))
                    .0 / 10.0;
                    anywhere += overlap(bodies).0 / 10.0;
                }
            }
            (pace, near, anywhere)
        });
    println!(
        "Pace {pace:.2} of {full_pace:.2}. Overlap {near:.3} near the target, where the full rate \
         has {full_near:.3}, and {anywhere:.3} anywhere"
    );
    // These streets jam more than those of the benchmark, where the limit is 6% instead of 5%.
    assert!(pace >= 0.9 * full_pace && near <= 1.2 * full_near && anywhere <= 0.15);
}

#[test]
fn doors_and_bends_pass_nearly_as_many_at_the_reduced_rate() {
    for (gap, target) in [
        (70..76, vec2(255.0, 70.0)),
        (60..80, vec2(255.0, 70.0)),
        (0..6, vec2(140.0, 135.0)),
    ] {
        let [full, reduced] = [f32::INFINITY, 20.0].map(|distance| {
            let mut trial = Trial::new(
                grid(260, 140, |cell| cell.x == 130 && !gap.contains(&cell.y)),
                Seed(0),
            );
            let crowd = add_crowd(&mut trial, &[soldier()], distance);
            trial.scatter(crowd, 0, LARGE, Vec2::ZERO, vec2(129.0, 140.0));
            trial.set_target(crowd, target);
            let [early, late] = [10.0, 20.0].map(|seconds| {
                trial.run(seconds);
                trial.count_where(crowd, |point| point.x > 131.0)
            });
            (late - early) as f32 / 20.0
        });
        println!("Through {gap:?}: {reduced:.1} agents a second, and {full:.1} at the full rate");
        assert!(reduced >= 0.9 * full);
    }
}

#[test]
fn a_large_pack_comes_to_rest_and_falls_asleep() {
    let mut trial = Trial::new(None, Seed(0));
    let crowd = add_crowd(&mut trial, &[soldier()], 20.0);
    trial.spawn(crowd, 0, &spiral(20_000, Vec2::ZERO, 1.5));
    trial.set_target(crowd, Vec2::ZERO);
    trial.run(30.0);
    let (jitter, asleep) = (trial.jitter(crowd), trial.world.sleeping(crowd));
    let (p99, _) = overlap(bodies_of(&trial.world, crowd));
    println!("Jitter {jitter:.4}, overlap {p99:.3}, and {asleep} asleep");
    assert!(jitter < 0.01 && p99 < 0.15 && asleep > 10_000);
}

#[test]
fn a_fast_agent_keeps_its_speed_and_changes_nothing_for_distant_agents() {
    for seed in seeds(2) {
        let [slow, fast] = [3.0, 90.0].map(|speed| {
            let mut trial = Trial::new(None, seed);
            let crowd =
                trial.add_crowd(&[soldier(), changed(soldier(), |kind| kind.speed = speed)]);
            let ids = trial.spawn(crowd, 0, &spiral(2000, Vec2::ZERO, 1.5));
            let dasher = trial.spawn(crowd, 1, &[vec2(900.0, 0.0)])[0];
            trial.set_target(crowd, Vec2::ZERO);
            trial.run(0.5);
            let (start, others) = (trial.position(crowd, dasher), trial.positions(crowd, &ids));
            trial.run(2.0);
            assert!(
                (start.distance(trial.position(crowd, dasher)) / (2.0 * speed) - 1.0).abs() < 0.01
            );
            others
        });
        let gaps = slow
            .iter()
            .zip(&fast)
            .map(|(one, other)| one.distance(*other));
        assert!(gaps.sum::<f32>() / 2000.0 < 1e-3);
    }
}

#[test]
fn a_fast_agent_passes_neither_a_pack_nor_a_wall() {
    for (seed, speed) in seeds(4).zip([20.0, 45.0, 90.0, 180.0]) {
        let mut trial = Trial::new(grid(160, 160, |cell| cell.x == 130 && cell.y > 20), seed);
        let crowd = trial.add_crowd(&[soldier(), changed(soldier(), |kind| kind.speed = speed)]);
        let middle = vec2(60.0, 80.0);
        trial.spawn(crowd, 0, &spiral(3000, middle, 1.1));
        trial.set_target(crowd, middle);
        trial.run(6.0);
        let dasher = trial.spawn(crowd, 1, &[vec2(140.0, 80.0)])[0];
        let mut before = trial.position(crowd, dasher);
        for _ in 0..600 {
            trial.tick();
            let now = trial.position(crowd, dasher);
            assert!(
                (before.x > 130.5) == (now.x > 130.5) || now.y < 24.0,
                "{before} to {now}"
            );
            before = now;
        }
        let nearest = trial
            .world
            .query_radius(crowd, trial.circle(before, 0.2))
            .unwrap();
        assert!(
            (20.0..36.0).contains(&before.distance(middle)),
            "{before} at {speed}"
        );
        assert_eq!(nearest, [dasher], "at {speed}");
    }
}

/// Two teams of mixed kinds in a town, which a test disturbs at random.
struct Siege {
    world: World,
    level: Grid,
    crowds: [CrowdId; 2],
    random: Pcg32,
}

impl Siege {
    const SIDE: f32 = 260.0;

    fn new(threads: usize, seed: u64) -> Self {
        let mut trial = Trial::new(town(Self::SIDE as i32), Seed(0));
        let varied = changed(fighter(3.0), |kind| {
            (kind.radius_variation, kind.speed_variation) = (0.3, 0.3)
        });
        let dashing_giant = changed(fighter(50.0), |kind| {
            (kind.radius, kind.speed) = (1.4, 70.0)
        });
        let crowds = [0, 1].map(|team| {
            let crowd = trial.add_crowd(&[varied, sentry(6.0, 0.0), dashing_giant]);
            trial.set_rules(crowd, |rules| {
                (rules.team, rules.full_rate_distance) = (team, 12.0)
            });
            trial.world.set_thread_count(crowd, threads);
            crowd
        });
        trial.scatter(crowds[0], 0, 9000, Vec2::ZERO, vec2(Self::SIDE, 160.0));
        trial.scatter(crowds[0], 1, 3600, vec2(0.0, 170.0), vec2(Self::SIDE, 90.0));
        trial.scatter(crowds[0], 2, 3, Vec2::ZERO, Vec2::splat(Self::SIDE));
        trial.scatter(crowds[1], 0, 100, vec2(20.0, 20.0), Vec2::splat(20.0));
        Self {
            world: trial.world,
            level: trial.level.unwrap(),
            crowds,
            random: Pcg32::seed_from_u64(seed),
        }
    }

    /// Makes one random change, and then steps a few times.
    fn play_round(&mut self) {
        let (world, random, [horde, army]) = (&mut self.world, &mut self.random, self.crowds);
        let point = vec2(
            random.random_range(0.0..Self::SIDE),
            random.random_range(0.0..Self::SIDE),
        );
        let (circle, choice) = (Circle::new(point, 8.0), random.random_range(0..10));
        let ids = world.query_radius(horde, circle).unwrap();
        match choice {
            0 => world.knock_back_radius(horde, circle, 20.0).unwrap(),
            1 => _ = world.damage_radius(horde, circle, 4.0).unwrap(),
            2 => _ = world.spawn(army, &[point], 1).unwrap(),
            3 => ids.chunks(2).for_each(|ids| {
                world
                    .order_route(
                        horde,
                        ids,
                        &[Vec2::splat(Self::SIDE) - point + i64::from(ids[0]) as u8 as f32 / 50.0],
                    )
                    .unwrap()
            }),
            4 => world
                .set_speed_scale(horde, &ids, random.random_range(0.0..9.0), 0.3)
                .unwrap(),
            5 => {
                (0..9).for_each(|x| _ = self.level.set_solid(point.as_ivec2() + IVec2::X * x, true))
            }
            6 => ids
                .iter()
                .for_each(|&id| world.set_position(horde, id, point / 2.0).unwrap()),
            7 => world
                .set_tint(horde, &ids, Vec3::X.extend(1.0), 0.1)
                .unwrap(),
            _ => {}
        }
        let mut inputs = vec![
            CrowdInput::chasing(horde, &[Circle::new(vec2(130.0, 90.0), 0.5)]),
            CrowdInput::chasing(army, &[]),
        ];
        inputs[0].observers.push(point);
        inputs.truncate(if choice == 8 && random.random_bool(0.3) {
            1
        } else {
            2
        });
        for _ in 0..random.random_range(1..14) {
            let delta = if choice == 9 {
                random.random_range(0.001..0.05)
            } else {
                TICK
            };
            world
                .set_grid(&self.level, Tiling::default(), Affine2::IDENTITY, 0)
                .unwrap();
            world.step(delta, &inputs).unwrap();
            while world.next_event().is_some() {}
        }
        assert!(
            !world
                .positions(horde)
                .any(|position| is_in_wall(&self.level, position))
        );
    }

    fn save(&self) -> Vec<u8> {
        let grid = WorldGrid {
            cells: &self.level,
            tiling: Tiling::default(),
            cell_size: 1.0,
        };
        self.world.save(Some(grid), members(&self.crowds))
    }
}

#[test]
fn mixed_rates_give_one_result_on_any_threads_and_after_a_load_in_any_step() {
    for Seed(seed) in seeds(2) {
        let (mut played, mut loaded, mut reduced_rounds) =
            (Siege::new(1, seed), Siege::new(3, seed), 0);
        for round in 0..60 {
            played.play_round();
            loaded.play_round();
            let save = played.save();
            assert!(save == loaded.save(), "round {round} of seed {seed}");
            let grid = Some((&mut loaded.level, Tiling::default()));
            loaded
                .world
                .load(&save, grid, &mut members(&loaded.crowds))
                .unwrap();
            reduced_rounds += usize::from(played.world.at_reduced_rate(played.crowds[0]) > 3000);
        }
        assert!(reduced_rounds > 30, "{reduced_rounds}");
    }
}

#[test]
fn one_crowd_of_a_large_world_loads_with_its_agents_where_they_were() {
    let mut siege = Siege::new(1, 5);
    (0..5).for_each(|_| siege.play_round());
    let (world, horde) = (&mut siege.world, siege.crowds[0]);
    let ids = Vec::from_iter(world.ids(horde));
    let positions = |world: &World| {
        Vec::from_iter(
            ids.iter()
                .map(|&id| world.agent(horde, id).unwrap().position),
        )
    };
    let (before, save) = (positions(world), world.save_crowd(horde, label("")));
    assert!(world.at_reduced_rate(horde) > 3000);
    world.load_crowd(horde, &save, &mut label("")).unwrap();
    assert!(positions(world) == before);
}
