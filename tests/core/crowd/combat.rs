//! These tests cover spawning, damage, knockback and attacks.

use std::collections::{HashMap, HashSet};

use glam::{Vec2, vec2};
use shamble_core::crowd::{Attack, Circle, CrowdEvent, CrowdInput, Death, Kind, SpawnArea};

use crate::scene::*;

#[test]
fn ids_are_never_reused() {
    let (mut crowd, _) = crowd(None, &[]);
    let mut seen = HashSet::new();
    for _ in 0..50 {
        let ids = crowd
            .spawn(&spiral(20, Vec2::ZERO, 2.0), &Kind::default())
            .unwrap();
        assert!(seen.iter().all(|&id| !crowd.is_alive(id)));
        assert!(ids.into_iter().all(|id| seen.insert(id)));
        tick(&mut crowd, Vec2::ZERO);
        crowd.clear();
    }
}

#[test]
fn radius_variation_stays_within_its_range_and_depends_on_the_seed() {
    let radii = |seed| {
        let (mut crowd, _) = crowd(None, &[]);
        let varied = Kind {
            radius_variation: 0.2,
            ..Kind::default()
        };
        crowd.set_seed(seed);
        crowd
            .spawn_in_area(
                300,
                &SpawnArea::between(Vec2::ZERO, Vec2::splat(50.0)),
                &varied,
            )
            .unwrap();
        bodies(&crowd)
            .iter()
            .map(|body| body.radius)
            .collect::<Vec<_>>()
    };
    assert!(radii(1).iter().all(|radius| (0.4..=0.6).contains(radius)));
    assert!(radii(1).iter().any(|&radius| radius > 0.58));
    assert_eq!(radii(1), radii(1));
    assert_ne!(radii(1), radii(2));
}

#[test]
fn a_dead_agent_is_reported_once_and_blocks_nobody() {
    let level = grid(20, 1, |_| false);
    let (mut crowd, ids) = crowd(Some(&level), &[vec2(1.5, 0.5)]);
    let blocker = crowd.spawn(&[vec2(2.5, 0.5)], &kind(0.5, 0.0)).unwrap()[0];
    crowd.damage(blocker, 0.75).unwrap();
    assert_eq!(crowd.health(blocker), Some(0.25));
    crowd.damage(blocker, 0.25).unwrap();
    crowd.damage(blocker, 0.25).unwrap();
    chase(&mut crowd, vec2(19.0, 0.5), 1.0);
    assert!(crowd.position(ids[0]).unwrap().x > 4.0);
    let death = Death {
        id: blocker,
        position: vec2(2.5, 0.5),
        sheet: 0,
        height: None,
    };
    assert_eq!(crowd.take_events(), [CrowdEvent::Died(vec![death])]);
}

#[test]
fn knockback_moves_an_agent_by_a_fifth_of_its_velocity() {
    for speed in [0.01, 0.2, 1.0, 40.0] {
        let (mut crowd, ids) = crowd(None, &[Vec2::ZERO]);
        crowd.knock_back(ids[0], vec2(0.0, -speed)).unwrap();
        for _ in 0..120 {
            crowd.step(TICK, &CrowdInput::default()).unwrap();
        }
        let (reached, expected) = (crowd.position(ids[0]).unwrap(), vec2(0.0, -speed / 5.0));
        assert!(reached.distance(expected) < speed * 1e-4, "{reached}");
    }
}

#[test]
fn only_agents_in_range_attack_and_their_attacks_are_staggered() {
    let (mut crowd, _) = crowd(None, &spiral(600, Vec2::ZERO, 1.0));
    let target = [Circle::new(Vec2::ZERO, 0.5)];
    let input = chasing(&target);
    crowd
        .set_kind(Kind {
            attack: Some(Attack::new(5.0, 1.0)),
            ..Kind::default()
        })
        .unwrap();
    let mut last_attack_ticks = HashMap::new();
    for tick in 0..600 {
        crowd.step(TICK, &input).unwrap();
        let attackers = crowd.take_attackers();
        assert!(attackers.len() <= 8, "{} attacks at once", attackers.len());
        for id in attackers {
            assert!(crowd.position(id).unwrap().length() <= 6.001);
            assert!(
                last_attack_ticks
                    .insert(id, tick)
                    .is_none_or(|before| tick - before >= 59)
            );
        }
    }
    assert!(last_attack_ticks.len() >= 100);
}

#[test]
fn agents_do_not_attack_through_a_wall() {
    let level = grid(5, 1, |cell| cell.x == 2);
    let (mut crowd, ids) = crowd(Some(&level), &[vec2(1.5, 0.5), vec2(4.5, 0.5)]);
    let target = [Circle::new(vec2(3.5, 0.5), 0.4)];
    let input = chasing(&target);
    crowd
        .set_kind(Kind {
            attack: Some(Attack::new(3.0, 0.1)),
            ..Kind::default()
        })
        .unwrap();
    crowd.step(0.2, &input).unwrap();
    assert_eq!(crowd.take_attackers(), [ids[1]]);
}
