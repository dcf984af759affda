//! These tests check that idle agents sleep, wake when they are needed, and can be queried and
//! drawn while they sleep.

use std::collections::HashSet;

use glam::{Affine2, Affine3A, Vec2, Vec3, ivec2, vec2};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;
use shamble_core::crowd::{
    AgentId, Attack, Circle, CrowdId, CrowdInput, Kind, Rules, SimdLevel, SpawnArea, World,
};
use shamble_core::grid::Tiling;
use shamble_core::instances::{Drawing, FLOATS_3D, View};

use crate::scene::*;
use crate::trial::{Seed, Trial, soldier};

const SIDE: f32 = 120.0;
const FAR_AWAY: Vec2 = vec2(-100.0, -100.0);
const MIDDLE: Vec2 = vec2(60.0, 60.0);

fn sentry(unit: f32) -> Kind {
    let mut kind = kind(0.5 * unit, 3.0 * unit);
    (kind.sight_range, kind.radius_variation) = (8.0 * unit, 0.2);
    kind.attack = Some(Attack::new(0.3 * unit, 0.5));
    kind
}

/// Returns `N` crowds of 1,000 sleeping agents each, mixed together on open ground.
fn sleeping_crowds<const N: usize>(unit: f32, seed: u64) -> (World, [CrowdId; N]) {
    let (mut world, crowds) = world::<N>(None);
    let area = SpawnArea::between(Vec2::ZERO, Vec2::splat(SIDE * unit));
    for (seed, crowd) in (seed * 10..).zip(crowds) {
        world.set_seed(crowd, seed);
        world.set_kinds(crowd, &[sentry(unit)]).unwrap();
        world.spawn_in_area(crowd, 1000, &area, 0).unwrap();
    }
    run(&mut world, &crowds, FAR_AWAY * unit, 4.0);
    assert_eq!(crowds.map(|crowd| world.sleeping(crowd)), [1000; N]);
    (world, crowds)
}

fn on_team(team: i64) -> Rules {
    Rules {
        team,
        ..Rules::default()
    }
}

fn position(world: &World, crowd: CrowdId, id: AgentId) -> Vec2 {
    world.agent(crowd, id).unwrap().position
}

/// Asserts that the agent in the middle has moved within `seconds` of `change`, and that most of
/// the others are still asleep.
fn assert_wakes(seconds: f32, target: Vec2, change: impl Fn(&mut World, CrowdId, AgentId, Vec2)) {
    let (mut world, [crowd]) = sleeping_crowds(1.0, 0);
    let id = world.nearest(crowd, MIDDLE, SIDE).unwrap().unwrap();
    let before = position(&world, crowd, id);
    change(&mut world, crowd, id, before);
    run(&mut world, &[crowd], target, seconds);
    assert!(position(&world, crowd, id).distance(before) > 0.005);
    assert!(world.sleeping(crowd) > 600, "{}", world.sleeping(crowd));
}

#[test]
fn an_order_knockback_or_an_overlapping_spawn_moves_a_sleeping_agent_in_the_next_tick() {
    assert_wakes(TICK, FAR_AWAY, |world, crowd, id, at| {
        world.order_route(crowd, &[id], &[at + 9.0]).unwrap();
    });
    assert_wakes(TICK, FAR_AWAY, |world, crowd, id, _| {
        world.knock_back(crowd, id, Vec2::X * 9.0).unwrap();
    });
    assert_wakes(TICK, FAR_AWAY, |world, crowd, _, at| {
        world.spawn(crowd, &[at + 0.4], 0).unwrap();
    });
}

#[test]
fn a_sleeping_agent_notices_a_noise_a_target_or_an_enemy_within_a_quarter_second() {
    assert_wakes(0.25, FAR_AWAY, |world, crowd, _, at| {
        world.make_noise(crowd, Circle::new(at + 4.0, 7.0)).unwrap();
    });
    assert_wakes(0.25, MIDDLE + 3.0, |_, _, _, _| {});
    assert_wakes(0.25, FAR_AWAY, |world, _, _, at| {
        let enemies = world.add_crowd();
        world.set_rules(enemies, on_team(1));
        world.spawn(enemies, &[at + 5.0], 0).unwrap();
    });
}

#[test]
fn a_sleeping_agent_sees_an_approaching_enemy_at_its_full_sight_range() {
    let (mut world, [guards, enemies]) = world(None);
    let far_sighted = Kind {
        sight_range: 70.0,
        ..sentry(1.0)
    };
    world.set_kinds(guards, &[far_sighted]).unwrap();
    world.set_rules(enemies, on_team(1));
    let guard = world.spawn(guards, &[Vec2::ZERO], 0).unwrap()[0];
    let enemy = world.spawn(enemies, &[vec2(160.0, 0.0)], 0).unwrap();
    world.order_route(enemies, &enemy, &[Vec2::ZERO]).unwrap();
    let mut has_slept = false;
    while position(&world, guards, guard) == Vec2::ZERO {
        run(&mut world, &[guards, enemies], FAR_AWAY * 9.0, TICK);
        has_slept |= world.sleeping(guards) == 1;
        assert!(position(&world, enemies, enemy[0]).x > 69.0);
    }
    assert!(has_slept);
}

#[test]
fn agents_with_no_target_sleep_until_there_is_an_enemy() {
    let (mut world, [idlers, enemies]) = world(None);
    world.set_rules(enemies, on_team(1));
    world.set_kinds(idlers, &[soldier()]).unwrap();
    let id = world.spawn(idlers, &[Vec2::ZERO], 0).unwrap()[0];
    let wait = |world: &mut World, ticks| {
        (0..ticks).for_each(|_| {
            world
                .step(TICK, &[CrowdInput::chasing(idlers, &[])])
                .unwrap()
        });
    };
    wait(&mut world, 240);
    assert_eq!(world.sleeping(idlers), 1);
    world.spawn(enemies, &[vec2(200.0, 0.0)], 0).unwrap();
    wait(&mut world, 15);
    assert!(position(&world, idlers, id).x > 0.05);
}

#[test]
fn enemies_on_either_side_of_a_door_stay_awake_and_see_each_other_when_it_opens() {
    let mut level = grid(40, 9, |cell| cell.x == 20);
    let (mut world, crowds) = world::<2>(Some(&level));
    for (team, crowd) in (0..).zip(crowds) {
        world.set_rules(crowd, on_team(team));
        world.set_kinds(crowd, &[sentry(1.0)]).unwrap();
        world
            .spawn(crowd, &[vec2(17.5 + 6.0 * team as f32, 4.5)], 0)
            .unwrap();
    }
    run(&mut world, &crowds, FAR_AWAY, 4.0);
    assert_eq!(crowds.map(|crowd| world.sleeping(crowd)), [0, 0]);
    level.set_solid(ivec2(20, 4), false).unwrap();
    world
        .set_grid(&level, Tiling::default(), Affine2::IDENTITY, 0)
        .unwrap();
    run(&mut world, &crowds, FAR_AWAY, 0.5);
    assert!(world.positions(crowds[0]).all(|at| at.x > 17.6));
}

#[test]
fn a_change_of_settings_wakes_the_whole_crowd() {
    let (mut world, [crowd]) = sleeping_crowds(1.0, 0);
    world.set_kinds(crowd, &[kind(0.5, 3.0)]).unwrap();
    run(&mut world, &[crowd], FAR_AWAY, TICK);
    let stands = |id| world.agent(crowd, id).unwrap().velocity == Vec2::ZERO;
    assert!(world.ids(crowd).filter(|&id| stands(id)).count() < 100);
    assert_eq!(world.sleeping(crowd), 0);
}

/// Returns the deepest overlap, averaged over time, while a squad and a cart cross a standing
/// crowd.
fn overlap_in_traffic(may_sleep: bool) -> f32 {
    let (mut world, [crowd]) = sleeping_crowds(1.0, 1);
    let walkers = world
        .query_radius(crowd, Circle::new(MIDDLE, 10.0))
        .unwrap();
    world
        .order_route(crowd, &walkers, &[vec2(SIDE, 60.0)])
        .unwrap();
    let (mut sum, mut changing_kind) = (0.0, sentry(1.0));
    for tick in 0..900 {
        if !may_sleep {
            // Changing the kind wakes the whole crowd.
            changing_kind.sight_range += 0.001;
            world.set_kinds(crowd, &[changing_kind]).unwrap();
        }
        let cart = [Circle::new(vec2(20.0, tick as f32 * 0.1 - 5.0), 2.0)];
        let mut input = CrowdInput::chasing(crowd, &[]);
        input.obstacles = vec![cart[0].into()];
        world.step(TICK, &[input]).unwrap();
        let core = Circle::new(cart[0].center, 1.7);
        assert_eq!(world.query_radius(crowd, core).unwrap(), [], "{tick}");
        sum += if tick % 5 == 0 {
            overlap(bodies_of(&world, crowd)).1
        } else {
            0.0
        };
    }
    assert_eq!(world.sleeping(crowd) > 500, may_sleep);
    sum / 180.0
}

#[test]
fn agents_and_obstacles_do_not_pass_through_sleeping_agents() {
    let [awake, asleep] = [false, true].map(overlap_in_traffic);
    println!("through a crowd that stands: {awake:.3} awake, {asleep:.3} asleep");
    assert!(asleep <= awake * 1.2, "{asleep} against {awake}");
}

#[test]
fn a_dense_crowd_sleeps_fills_a_hole_and_wakes_when_its_target_moves() {
    let (mut world, [crowd]) = world(Some(&grid(120, 120, |_| false)));
    world.spawn(crowd, &spiral(3000, MIDDLE, 1.5), 0).unwrap();
    run(&mut world, &[crowd], MIDDLE, 25.0);
    assert!(world.sleeping(crowd) > 2000, "{}", world.sleeping(crowd));

    let hole = Circle::new(MIDDLE + vec2(21.0, 0.0), 2.0);
    for id in world.query_radius(crowd, hole).unwrap() {
        world.despawn(crowd, id);
    }
    run(&mut world, &[crowd], MIDDLE, 4.0);
    assert!(world.query_radius(crowd, hole).unwrap().len() >= 12);

    run(&mut world, &[crowd], MIDDLE, 15.0);
    assert!(world.sleeping(crowd) > 2000, "{}", world.sleeping(crowd));
    run(&mut world, &[crowd], MIDDLE + 0.1, TICK);
    assert_eq!(world.sleeping(crowd), 0);
}

#[test]
fn agents_that_are_shut_in_sleep_until_a_door_opens() {
    let mut level = grid(300, 40, |cell| cell.x == 250);
    let (mut world, [crowd]) = world(Some(&level));
    let (start, target) = (vec2(280.0, 20.0), vec2(2.0, 20.0));
    world.spawn(crowd, &spiral(50, start, 4.0), 0).unwrap();
    run(&mut world, &[crowd], target, 5.0);
    assert_eq!(world.sleeping(crowd), 50);
    level.set_solid(ivec2(250, 20), false).unwrap();
    world
        .set_grid(&level, Tiling::default(), Affine2::IDENTITY, 0)
        .unwrap();
    run(&mut world, &[crowd], target, 60.0);
    assert!(world.positions(crowd).all(|at| at.x < 250.0));
}

#[test]
fn the_idle_animation_continues_evenly_while_an_agent_sleeps() {
    let (mut world, [crowd]) = world(None);
    world.set_kinds(crowd, &[sentry(1.0)]).unwrap();
    world.spawn(crowd, &[MIDDLE], 0).unwrap();
    let (mut cycles, mut has_slept) = (Vec::new(), false);
    for tick in 0..500 {
        if tick == 300 {
            world.skip_fade_in(crowd);
        }
        run(&mut world, &[crowd], FAR_AWAY, TICK);
        cycles.push(draw_3d(&mut world, crowd)[0][16]);
        has_slept |= world.sleeping(crowd) == 1;
    }
    assert!(has_slept);
    for pair in cycles[60..].windows(2) {
        let step = (pair[1] - pair[0]).rem_euclid(1.0);
        assert!((step - 0.25 * TICK).abs() < 1e-4, "{pair:?}");
    }
}

/// Applies one random action, which either changes a few agents or runs the world for up to a few
/// seconds.
fn random_action(world: &mut World, crowds: &[CrowdId], unit: f32, random: &mut Pcg32) {
    let at = vec2(random.random(), random.random()) * SIDE * unit;
    let (crowd, circle) = (
        crowds[random.random_range(0..crowds.len())],
        Circle::new(at, 4.0 * unit),
    );
    let near = world.query_radius(crowd, circle).unwrap();
    match random.random_range(0..12) {
        0 => _ = world.spawn(crowd, &[at; 3], 0).unwrap(),
        1 => near.iter().for_each(|&id| world.despawn(crowd, id)),
        2 => _ = world.damage_radius(crowd, circle, 0.6).unwrap(),
        3 => world.knock_back_radius(crowd, circle, 30.0 * unit).unwrap(),
        4 => world.order_route(crowd, &near, &[at + 5.0 * unit]).unwrap(),
        5 => world.order_hold(crowd, &near),
        6 => world.set_speed_scale(crowd, &near, 0.0, 3.0).unwrap(),
        7 => (near.iter()).for_each(|&id| world.set_position(crowd, id, at * 0.5).unwrap()),
        8 => crowds
            .iter()
            .for_each(|&crowd| run(world, &[crowd], FAR_AWAY * unit, TICK)),
        _ => run(
            world,
            crowds,
            FAR_AWAY * unit,
            random.random_range(0.0_f32..1.6).powi(2),
        ),
    }
}

#[test]
fn queries_and_drawing_agree_with_a_full_search_when_agents_sleep() {
    for (seed, unit) in [(0, 1.0), (1, 16.0), (2, 0.1)] {
        let (mut world, crowds) = sleeping_crowds::<2>(unit, seed);
        let mut random = Pcg32::seed_from_u64(seed);
        let mut asleep = 0;
        for round in 0..150 {
            random_action(&mut world, &crowds, unit, &mut random);
            let crowd = crowds[round % 2];
            asleep += world.sleeping(crowd);
            let all: Vec<_> = world.ids(crowd).zip(bodies_of(&world, crowd)).collect();
            assert_eq!(all.len(), world.count(crowd));
            let [from, to] = [(); 2]
                .map(|()| (vec2(random.random(), random.random()) * 1.4 - 0.2) * SIDE * unit);
            let ids_where = |picks: &dyn Fn(Circle) -> bool| -> HashSet<_> {
                let picked = all.iter().filter(|(_, body)| picks(*body));
                picked.map(|(id, _)| *id).collect()
            };
            // An agent within rounding error of the edge may be found or not.
            let check = |found: Vec<AgentId>, gap: &dyn Fn(Circle) -> f32| {
                let unique = HashSet::from_iter(found.iter().copied());
                assert_eq!(unique.len(), found.len());
                assert!(ids_where(&|body| gap(body) < -0.001 * unit).is_subset(&unique));
                assert!(ids_where(&|body| gap(body) < 0.001 * unit).is_superset(&unique));
            };

            let circle = Circle::new(from, random.random_range(1.0_f32..8.0).powi(2) * unit);
            check(world.query_radius(crowd, circle).unwrap(), &|body| {
                body.center.distance(from) - body.radius - circle.radius
            });
            let hits = world.raycast(crowd, from, to, usize::MAX).unwrap();
            check(hits.iter().map(|hit| hit.id).collect(), &|body| {
                let share = (body.center - from).dot(to - from) / from.distance_squared(to);
                from.lerp(to, share.clamp(0.0, 1.0)).distance(body.center) - body.radius
            });
            let nearest = world.nearest(crowd, from, f32::INFINITY).unwrap().unwrap();
            let distance = position(&world, crowd, nearest).distance(from);
            assert!(
                ids_where(&|body| body.center.distance(from) < distance - 0.001 * unit).is_empty()
            );

            let side = Vec3::new(0.6, -0.8, -from.dot(vec2(0.6, -0.8)));
            let view = View {
                volumes: &[vec![side.extend(0.0)]],
                ..View::default()
            };
            let mut drawing = Drawing::default();
            let instances = drawing.instances(&mut world, crowd, &view);
            let mut buffer = vec![0.0; instances.count() * FLOATS_3D];
            instances.write_3d(Affine3A::IDENTITY, &mut buffer);
            let living = buffer
                .chunks(FLOATS_3D)
                .filter(|floats| floats[18] >= 0.0)
                .count();
            let shown = |slack: f32| {
                ids_where(&|body| side.dot(body.center.extend(1.0)) < body.radius + slack * unit)
                    .len()
            };
            assert!((shown(-0.001)..=shown(0.001)).contains(&living));
        }
        assert!(asleep / 150 > 300, "{asleep}");
    }
}

#[test]
fn a_restored_world_with_sleeping_agents_continues_bit_for_bit() {
    let save = |world: &World, crowds: [CrowdId; 3]| world.save(None, members(&crowds));
    for seed in 0..2 {
        let (mut original, mut crowds) = sleeping_crowds::<3>(1.0, seed);
        // The third crowd gathers around the target, so its agents sleep while they have a path.
        original.clear(crowds[2]);
        original.set_kinds(crowds[2], &[kind(0.5, 3.0)]).unwrap();
        original
            .spawn(crowds[2], &spiral(1500, FAR_AWAY, 1.0), 0)
            .unwrap();
        run(&mut original, &crowds, FAR_AWAY, 15.0);
        assert!(original.sleeping(crowds[2]) > 0);
        let mut random = Pcg32::seed_from_u64(seed);
        for round in 0..12 {
            let (mut restored, mut copies) = world::<3>(None);
            copies.rotate_left(round % 3);
            for (index, &copy) in copies.iter().enumerate() {
                let kind = if index == 2 {
                    kind(0.5, 3.0)
                } else {
                    sentry(1.0)
                };
                restored.set_kinds(copy, &[kind]).unwrap();
                restored.set_thread_count(copy, 1 + round % 2);
            }
            let mut loaded = members(&copies);
            restored
                .load(&save(&original, crowds), None, &mut loaded)
                .unwrap();
            copies = std::array::from_fn(|index| loaded[index].0);
            let levels = SimdLevel::available();
            restored.set_simd_level(levels[round % levels.len()]);
            let mut same_random = random.clone();
            for _ in 0..8 {
                random_action(&mut original, &crowds, 1.0, &mut random);
                random_action(&mut restored, &copies, 1.0, &mut same_random);
            }
            assert!(
                save(&original, crowds) == save(&restored, copies),
                "seed {seed}, round {round}"
            );
            if round % 4 == 3 {
                (original, crowds) = (restored, copies);
            }
        }
    }
}

#[test]
fn sleeping_agents_move_with_their_grid_and_are_copied_with_their_crowd() {
    let level = grid(60, 60, |_| false);
    let (mut first, [crowd]) = world(Some(&level));
    first.set_kinds(crowd, &[sentry(1.0)]).unwrap();
    let ids = first
        .spawn(crowd, &spiral(99, Vec2::splat(30.0), 9.0), 0)
        .unwrap();
    let before = position(&first, crowd, ids[0]);
    run(&mut first, &[crowd], FAR_AWAY, 4.0);
    assert_eq!(first.sleeping(crowd), 99);
    first
        .set_grid(
            &level,
            Tiling::default(),
            Affine2::from_translation(MIDDLE),
            0,
        )
        .unwrap();
    assert_eq!(
        first.nearest(crowd, before + MIDDLE, 0.01),
        Ok(Some(ids[0]))
    );

    run(&mut first, &[crowd], FAR_AWAY, 4.0);
    assert_eq!(first.sleeping(crowd), 99);
    let mut second = World::default();
    let crowd = first.copy_crowd_to(crowd, &mut second);
    assert_eq!(
        second.nearest(crowd, before + MIDDLE, 0.01),
        Ok(Some(ids[0]))
    );
    assert_eq!(second.ids(crowd).count(), 99);
}

#[test]
fn an_edit_that_changes_no_path_leaves_a_sleeping_pack_asleep() {
    let mut trial = Trial::new(grid(600, 600, |_| false), Seed(0));
    let crowd = trial.add_crowd(&[soldier()]);
    trial.spawn(crowd, 0, &spiral(4000, Vec2::splat(60.0), 1.1));
    trial.set_target(crowd, Vec2::splat(60.0));
    trial.run(25.0);
    let asleep = trial.world.sleeping(crowd);
    let awake_after_edit = [500, 100].map(|x| {
        _ = trial.level().set_solid(glam::ivec2(x, 60), true);
        trial.run(0.2);
        trial.world.sleeping(crowd) < asleep * 9 / 10
    });
    assert!(
        asleep > 2000 && awake_after_edit == [false, true],
        "{asleep} {awake_after_edit:?}"
    );
}
