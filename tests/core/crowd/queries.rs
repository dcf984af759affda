//! Queries against a search of every agent.

use glam::{Vec2, vec2};
use proptest::prelude::*;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;
use shamble_core::crowd::{AgentId, Circle, Crowd};

use crate::scene::*;

/// Agents of many sizes: some sorted and moved, some dead, some only just spawned.
fn busy_crowd(random: &mut Pcg32, spread: f32) -> Crowd {
    let (mut crowd, _) = crowd(None, &[]);
    for round in 0..3 {
        for _ in 0..random.random_range(0..150) {
            let radius = if random.random_bool(0.05) {
                random.random_range(0.05..4.0)
            } else {
                0.5
            };
            let id = crowd
                .spawn(&[point(random, spread)], &breed(radius, 3.0))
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
                .damage_radius(Circle::new(point(random, spread), 3.0), 1.0)
                .unwrap();
        }
    }
    crowd
}

fn point(random: &mut Pcg32, spread: f32) -> Vec2 {
    vec2(
        random.random_range(-spread..spread),
        random.random_range(-spread..spread),
    )
}

fn those(crowd: &Crowd, holds: impl Fn(Vec2, f32) -> bool) -> Vec<AgentId> {
    sorted(
        crowd
            .ids()
            .zip(crowd.positions())
            .filter(|&(id, at)| holds(at, crowd.radius(id).unwrap()))
            .map(|(id, _)| id)
            .collect(),
    )
}

fn sorted(mut ids: Vec<AgentId>) -> Vec<AgentId> {
    ids.sort();
    ids
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, rng_seed: prop::test_runner::RngSeed::Fixed(7), ..Default::default() })]

    #[test]
    fn circles_and_nearest_agree_with_a_full_search(seed: u64, spread in 2.0_f32..200.0) {
        let mut random = Pcg32::seed_from_u64(seed);
        let crowd = busy_crowd(&mut random, spread);
        for _ in 0..20 {
            let (center, reach) = (point(&mut random, spread * 1.5), random.random_range(0.0..spread));
            let found = crowd.query_radius(Circle::new(center, reach)).unwrap();
            prop_assert_eq!(sorted(found), those(&crowd, |at, radius| at.distance(center) <= reach + radius));
            for limit in [reach, f32::INFINITY] {
                let nearest = crowd.nearest(center, limit).unwrap().map(|id| crowd.position(id).unwrap().distance(center));
                let least = crowd.positions().map(|at| at.distance(center)).reduce(f32::min);
                prop_assert_eq!(nearest, least.filter(|&distance| distance <= limit));
            }
        }
    }

    #[test]
    fn rays_agree_with_a_full_search(seed: u64, spread in 2.0_f32..200.0) {
        let mut random = Pcg32::seed_from_u64(seed);
        let crowd = busy_crowd(&mut random, spread);
        for ray in 0..20 {
            let (from, mut to) = (point(&mut random, spread * 1.5), point(&mut random, spread * 1.5));
            if ray % 5 == 0 {
                to.x = from.x;
            }
            let gap = |at: Vec2| at.distance(from.lerp(to, ((at - from).dot(to - from) / from.distance_squared(to)).clamp(0.0, 1.0)));
            let hits = crowd.raycast(from, to, usize::MAX).unwrap();
            prop_assert_eq!(sorted(hits.iter().map(|hit| hit.id).collect()), those(&crowd, |at, radius| gap(at) <= radius));
            prop_assert!(hits.is_sorted_by_key(|hit| hit.distance));
            prop_assert_eq!(crowd.raycast(from, to, 1).unwrap(), &hits[..hits.len().min(1)]);
        }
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
