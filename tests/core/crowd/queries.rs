//! These tests compare the results of queries with a brute-force search of every agent.

use glam::{Vec2, vec2};
use proptest::prelude::*;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;
use shamble_core::crowd::{AgentId, Circle, CrowdId, Hit, SpawnArea, World};

use crate::scene::*;

/// Returns a crowd with agents of many sizes. Some have been sorted into bins and have moved, some
/// are dead, and some have only just spawned.
fn busy_crowd(random: &mut Pcg32, spread: f32) -> Solo {
    let (mut crowd, _) = crowd(None, &[]);
    for round in 0..3 {
        for _ in 0..random.random_range(0..150) {
            let radius = if random.random_bool(0.05) {
                random.random_range(0.05..4.0)
            } else {
                0.5
            };
            let id = crowd
                .spawn(&[random_point(random, spread)], &kind(radius, 3.0))
                .unwrap()[0];
            if random.random_bool(0.1) {
                crowd.despawn(id);
            }
        }
        if round < 2 {
            crowd
                .knock_back_radius(Circle::new(Vec2::ZERO, spread), 30.0)
                .unwrap();
            chase(&mut crowd, Vec2::ZERO, 0.05);
            crowd
                .damage_radius(Circle::new(random_point(random, spread), 3.0), 1.0)
                .unwrap();
        }
    }
    crowd
}

/// Returns a world with a wall and two mixed crowds of many sizes, and the id of the first crowd.
/// The world may or may not have been stepped, and some agents were repositioned afterwards.
fn busy_world(random: &mut Pcg32) -> (World, CrowdId) {
    let level = grid(80, 80, |cell| cell.x == 50 && cell.y > 30);
    let (mut world, crowds) = world::<2>(Some(&level));
    let area = SpawnArea::between(Vec2::ZERO, Vec2::splat(80.0));
    for crowd in crowds {
        world.set_seed(crowd, random.random());
        world
            .set_kinds(crowd, &[kind(0.5, 3.0), kind(3.0, 3.0), kind(0.1, 1.0)])
            .unwrap();
        for (kind, most) in [1500, 6, 60].into_iter().enumerate() {
            world
                .spawn_in_area(crowd, random.random_range(1..most), &area, kind)
                .unwrap();
        }
    }
    run(
        &mut world,
        &crowds,
        Vec2::splat(40.0),
        random.random_range(0..3) as f32 * 0.2,
    );
    for id in world.ids(crowds[0]).step_by(40).collect::<Vec<_>>() {
        world
            .set_position(crowds[0], id, random_point(random, 40.0) + 40.0)
            .unwrap();
    }
    (world, crowds[0])
}

/// Returns the distance from `at` to the line segment between `from` and `to`.
fn distance_to_segment(at: Vec2, from: Vec2, to: Vec2) -> f32 {
    let share = (at - from).dot(to - from) / from.distance_squared(to).max(1e-12);
    at.distance(from.lerp(to, share.clamp(0.0, 1.0)))
}

fn random_point(random: &mut Pcg32, spread: f32) -> Vec2 {
    vec2(
        random.random_range(-spread..spread),
        random.random_range(-spread..spread),
    )
}

fn ids_where(crowd: &Solo, matches: impl Fn(Vec2, f32) -> bool) -> Vec<AgentId> {
    sorted(
        crowd
            .ids()
            .zip(crowd.positions())
            .filter(|&(id, at)| matches(at, crowd.radius(id).unwrap()))
            .map(|(id, _)| id)
            .collect(),
    )
}

fn sorted(mut ids: Vec<AgentId>) -> Vec<AgentId> {
    ids.sort();
    ids
}

proptest! {
    #![proptest_config(fixed_cases(64))]

    #[test]
    fn radius_and_nearest_queries_agree_with_a_full_search(seed: u64, spread in 2.0_f32..200.0) {
        let mut random = Pcg32::seed_from_u64(seed);
        let crowd = busy_crowd(&mut random, spread);
        for _ in 0..20 {
            let (center, reach) = (
                random_point(&mut random, spread * 1.5),
                random.random_range(0.0..spread),
            );
            let found = crowd.query_radius(Circle::new(center, reach)).unwrap();
            prop_assert_eq!(
                sorted(found),
                ids_where(&crowd, |at, radius| at.distance(center) <= reach + radius)
            );
            for limit in [reach, f32::INFINITY] {
                let nearest = crowd
                    .nearest(center, limit)
                    .unwrap()
                    .map(|id| crowd.position(id).unwrap().distance(center));
                let least = crowd
                    .positions()
                    .map(|at| at.distance(center))
                    .reduce(f32::min);
                prop_assert_eq!(nearest, least.filter(|&distance| distance <= limit));
            }
        }
    }

    #[test]
    fn rays_agree_with_a_full_search(seed: u64, spread in 2.0_f32..200.0) {
        let mut random = Pcg32::seed_from_u64(seed);
        let crowd = busy_crowd(&mut random, spread);
        for ray in 0..20 {
            let (from, mut to) = (
                random_point(&mut random, spread * 1.5),
                random_point(&mut random, spread * 1.5),
            );
            if ray % 5 == 0 {
                to.x = from.x;
            }
            let gap = |at: Vec2| distance_to_segment(at, from, to);
            let hits = crowd.raycast(from, to, usize::MAX).unwrap();
            prop_assert_eq!(
                sorted(hits.iter().map(|hit| hit.id).collect()),
                ids_where(&crowd, |at, radius| gap(at) <= radius)
            );
            prop_assert!(hits.is_sorted_by_key(|hit| hit.distance));
            prop_assert_eq!(
                crowd.raycast(from, to, 1).unwrap(),
                &hits[..hits.len().min(1)]
            );
        }
    }

    #[test]
    fn batched_rays_agree_with_single_rays_and_with_sampling_along_them(
        seed: u64,
        threads in 1_usize..3
    ) {
        let mut random = Pcg32::seed_from_u64(seed);
        let (mut world, crowd) = busy_world(&mut random);
        world.set_thread_count(crowd, threads);
        let lines: Vec<[Vec2; 2]> = (0..300)
            .map(|index| {
                let from = random_point(&mut random, 39.0) + 40.0;
                let along = random_point(&mut random, [1.0, 60.0][index % 2])
                    * [Vec2::ONE, Vec2::X, Vec2::Y][index % 7 % 3];
                [
                    from,
                    (from + along).clamp(Vec2::splat(0.1), Vec2::splat(79.9)),
                ]
            })
            .collect();
        let single: Vec<_> = lines
            .iter()
            .map(|&[from, to]| world.raycast(crowd, from, to, 3).unwrap())
            .collect();
        let firsts: Vec<_> = single
            .iter()
            .map(|hits| hits.first().map(|hit| hit.id))
            .collect();
        prop_assert_eq!(world.raycast_many(crowd, &lines).unwrap(), firsts);
        let bodies = bodies_of(&world, crowd);
        for (&[from, to], hits) in lines.iter().zip(&single).take(40) {
            let is_in_wall = |at: Vec2| at.x.floor() == 50.0 && at.y >= 31.0;
            if is_in_wall(from) {
                // A ray that begins in a wall starts on the nearer side of it. From the middle of
                // the wall it may leave on either side.
                let is_beyond =
                    |hit: &Hit| (hit.position.x - 50.5) * (from.x - 50.5).signum() < -0.5;
                prop_assert!(
                    (from.x - 50.5).abs() < 0.3 || from.y < 33.0 || !hits.iter().any(is_beyond)
                );
                continue;
            }
            let walk = (0..=2000).map(|step| from.lerp(to, step as f32 / 2000.0));
            let end = hits.first().map_or(
                walk.clone()
                    .take_while(|&at| !is_in_wall(at))
                    .last()
                    .unwrap_or(from),
                |hit| hit.position,
            );
            prop_assert!(
                hits.is_empty()
                    || !walk
                        .take_while(|at| at.distance(from) < hits[0].distance)
                        .any(is_in_wall)
            );
            // No agent is on the ray before the first hit. Without a hit, no agent is on it before
            // the wall or its end.
            let is_passed =
                |body: &Circle| distance_to_segment(body.center, from, end) < body.radius - 0.01;
            prop_assert!(
                end == from || !bodies.iter().any(is_passed),
                "{} to {}",
                from,
                to
            );
            for hit in hits {
                let agent = world.agent(crowd, hit.id).unwrap();
                prop_assert!(agent.position.distance(hit.position) < agent.radius + 0.01);
            }
        }
    }

    #[test]
    fn cones_agree_with_a_fan_of_lines(seed: u64, angle in 0.0_f32..3.3, reach in 0.0_f32..25.0) {
        let mut random = Pcg32::seed_from_u64(seed);
        let (world, crowd) = busy_world(&mut random);
        let (origin, direction) = (
            random_point(&mut random, 30.0) + 40.0,
            random_point(&mut random, 5.0),
        );
        let found = world
            .query_cone(crowd, Circle::new(origin, reach), direction, angle)
            .unwrap();
        let ends: Vec<_> = (-800..=800)
            .map(|step| {
                origin
                    + Vec2::from_angle(direction.to_angle() + angle * step as f32 / 800.0) * reach
            })
            .collect();
        for id in world.ids(crowd) {
            let agent = world.agent(crowd, id).unwrap();
            let gap = match agent.position.distance(origin) < reach + 4.0 {
                true => ends
                    .iter()
                    .map(|&end| distance_to_segment(agent.position, origin, end))
                    .fold(f32::MAX, f32::min),
                false => f32::MAX,
            };
            prop_assert!(
                found.contains(&id) == (gap <= agent.radius) || (gap - agent.radius).abs() < 0.01
            );
        }
    }

    #[test]
    fn a_slide_never_goes_deeper_into_an_agent_or_farther_than_asked(
        seed: u64,
        radius in 0.0_f32..1.5
    ) {
        let mut random = Pcg32::seed_from_u64(seed);
        let (world, crowd) = busy_world(&mut random);
        let bodies = bodies_of(&world, crowd);
        for _ in 0..30 {
            let (from, motion) = (
                random_point(&mut random, 40.0) + 40.0,
                random_point(&mut random, 3.0),
            );
            let left = world
                .slide_motion(crowd, Circle::new(from, radius), motion)
                .unwrap();
            prop_assert!(left.length() <= motion.length() * 1.001 && left.dot(motion) >= 0.0);
            for body in &bodies {
                let allowed = (body.radius + radius).min(body.center.distance(from));
                prop_assert!(
                    body.center.distance(from + left) > allowed - 0.002,
                    "{} by {}",
                    from,
                    motion
                );
            }
            let is_clear = |body: &Circle| {
                distance_to_segment(body.center, from, from + motion) > body.radius + radius + 0.001
            };
            prop_assert!(left == motion || !bodies.iter().all(is_clear));
        }
    }

    #[test]
    fn the_nearest_agent_of_a_small_crowd_is_found_inside_a_large_crowd(seed: u64) {
        let mut random = Pcg32::seed_from_u64(seed);
        let (mut world, _) = busy_world(&mut random);
        let few = world.add_crowd();
        world
            .spawn(
                few,
                &[(); 3].map(|()| random_point(&mut random, 40.0) + 40.0),
                0,
            )
            .unwrap();
        let from = random_point(&mut random, 100.0);
        let nearest = world.nearest(few, from, f32::INFINITY).unwrap().unwrap();
        let least = world
            .positions(few)
            .map(|at| at.distance(from))
            .reduce(f32::min);
        prop_assert_eq!(
            Some(world.agent(few, nearest).unwrap().position.distance(from)),
            least
        );
    }
}

#[test]
fn a_wall_stops_a_ray() {
    let level = grid(20, 5, |cell| cell.x == 10);
    let (crowd, ids) = crowd(Some(&level), &[vec2(5.5, 2.5), vec2(15.5, 2.5)]);
    let hits = crowd.raycast(vec2(1.0, 2.5), vec2(19.0, 2.5), 9).unwrap();
    assert_eq!(
        hits.iter()
            .map(|hit| (hit.id, hit.position))
            .collect::<Vec<_>>(),
        [(ids[0], vec2(5.0, 2.5))]
    );
    assert_eq!(
        crowd.raycast(vec2(8.0, 2.5), vec2(19.0, 2.5), 9).unwrap(),
        []
    );
}

#[test]
fn a_body_stops_at_an_agent_slides_past_its_side_and_may_always_leave() {
    let (mut world, [crowd]) = world(None);
    world.spawn(crowd, &[vec2(3.0, 0.0)], 0).unwrap();
    let slide = |from, motion| {
        world
            .slide_motion(crowd, Circle::new(from, 0.5), motion)
            .unwrap()
    };
    assert_eq!(slide(Vec2::ZERO, vec2(10.0, 0.0)), vec2(2.0, 0.0));
    let past = slide(vec2(0.0, 0.8), vec2(10.0, 0.0));
    assert!(past.x > 6.0 && past.y > 1.0, "{past}");
    assert_eq!(slide(vec2(2.5, 0.0), vec2(-1.0, 0.0)), vec2(-1.0, 0.0));
    assert_eq!(slide(vec2(2.5, 0.0), vec2(1.0, 0.0)), Vec2::ZERO);
}
