//! These tests put an agent in each situation in which it stands still, and ask for the reason.

use glam::{Vec2, vec2};
use shamble_core::crowd::{Kind, Standstill};

use crate::scene::{grid, spiral};
use crate::trial::*;

const START: Vec2 = vec2(5.5, 10.5);
const NEAR: Vec2 = vec2(16.5, 10.5);
const BEHIND_THE_WALL: Vec2 = vec2(30.5, 10.5);

#[test]
fn each_reason_to_stand_still_is_named() {
    let cases: [(Kind, Option<Vec2>, Standstill); 6] = [
        (soldier(), None, Standstill::NoGoal),
        (sentry(3.0, 0.0), Some(NEAR), Standstill::Unaware),
        (soldier(), Some(BEHIND_THE_WALL), Standstill::NoPath),
        (
            changed(soldier(), |kind| kind.speed = 0.0),
            Some(NEAR),
            Standstill::Stopped,
        ),
        (fighter(1.0), Some(NEAR), Standstill::Attacking),
        (archer(5.0, 1.0), Some(NEAR), Standstill::KeepingDistance),
    ];
    for (seed, (kind, target, reason)) in seeds(2).flat_map(|seed| cases.map(|it| (seed, it))) {
        let mut trial = Trial::new(grid(40, 20, |cell| cell.x == 22), seed);
        let crowd = trial.add_crowd(&[kind]);
        trial.set_target(crowd, target);
        let id = trial.spawn(crowd, 0, &[START])[0];
        trial.run(12.0);
        assert_eq!(trial.world.standstill(crowd, id), Some(reason), "{seed:?}");
    }
}

#[test]
fn an_agent_walks_the_route_that_it_shows_and_then_has_arrived() {
    for seed in seeds(2) {
        let mut trial = Trial::new(grid(40, 20, |cell| cell.x == 22 && cell.y < 16), seed);
        let crowd = trial.add_crowd(&[soldier()]);
        trial.set_target(crowd, BEHIND_THE_WALL);
        let id = trial.spawn(crowd, 0, &[START])[0];
        trial.run(1.0);
        assert_eq!(trial.world.standstill(crowd, id), None);
        let route = trial.world.route_ahead(crowd, id);
        let radius = trial.world.agent(crowd, id).unwrap().radius;
        for _ in 0..20 {
            trial.run(0.5);
            let position = trial.world.agent(crowd, id).unwrap().position;
            let is_near = |point: &glam::Vec3| point.truncate().distance(position) < 3.0 * radius;
            assert!(route.iter().any(is_near), "{seed:?}");
        }
        trial.order_route(crowd, &[id], &[START]);
        trial.run(30.0);
        assert_eq!(trial.world.standstill(crowd, id), Some(Standstill::Arrived));
    }
}

#[test]
fn the_rear_of_a_horde_is_blocked() {
    for seed in seeds(2) {
        let mut trial = Trial::new(grid(40, 20, |_| false), seed);
        let crowd = trial.add_crowd(&[fighter(1.0)]);
        trial.set_target(crowd, NEAR);
        let ids = trial.spawn(crowd, 0, &spiral(80, NEAR, 2.0));
        trial.run(10.0);
        let is_blocked = |&&id: &&_| trial.world.standstill(crowd, id) == Some(Standstill::Blocked);
        assert!(ids.iter().filter(is_blocked).count() > 50, "{seed:?}");
    }
}
