//! These tests check how a script steers agents and changes their team.

use glam::{Vec2, Vec4, vec2};
use shamble_core::crowd::{CrowdError, ProjectileKind};

use crate::scene::{bodies_of, grid, overlap, spiral};
use crate::trial::*;

#[test]
fn a_dash_goes_through_friends_and_enemies_at_its_velocity() {
    for seed in seeds(4) {
        for speed in [2.0, 12.0, 60.0] {
            let mut trial = Trial::new(grid(60, 40, |_| false), seed);
            let (pack, others) = trial.add_team(
                (seed.0 / 2 % 2) as i64,
                changed(dummy(), |kind| kind.speed = 3.0),
                &spiral(200, vec2(30.0, 20.0), 1.05),
            );
            trial.world.order_hold(pack, &others);
            let (crowd, ids) = trial.add_team(0, dummy(), &[vec2(15.0, 20.0)]);
            trial.run(2.0);
            let posts = trial.positions(pack, &others);
            trial
                .world
                .set_velocities(crowd, &ids, &[Vec2::X * speed * trial.unit], 30.0 / speed)
                .unwrap();
            trial.run(15.0 / speed);
            assert!(
                posts
                    .iter()
                    .zip(trial.positions(pack, &others))
                    .any(|(post, at)| post.distance(at) > 0.3)
            );
            trial.run(15.0 / speed + 1.0);
            let end = trial.position(crowd, ids[0]);
            assert!(
                end.distance(vec2(45.0, 20.0)) < 0.1 && trial.facing(crowd, ids[0]).x > 0.999,
                "{end} at {speed} m/s with {seed:?}"
            );
            assert_eq!(
                trial.count_where(pack, |at| at.x > 41.0),
                0,
                "{speed} m/s with {seed:?}"
            );
        }
    }
}

#[test]
fn a_frightened_pack_slides_along_a_wall_and_then_goes_on_with_its_order() {
    for seed in seeds(2) {
        let mut trial = Trial::new(grid(60, 60, |cell| cell.x == 10), seed);
        let (crowd, ids) = trial.add_team(0, soldier(), &spiral(100, vec2(20.0, 15.0), 1.2));
        trial.order_route(crowd, &ids, &[vec2(45.0, 15.0)]);
        trial
            .world
            .set_velocities(crowd, &ids, &[vec2(-4.0, 3.0) * trial.unit; 100], 6.0)
            .unwrap();
        trial.run(5.9);
        let (_, deepest) = overlap(bodies_of(&trial.world, crowd));
        assert_eq!(
            trial.count_where(crowd, |at| (11.0..20.0).contains(&at.x) && at.y > 17.0),
            100
        );
        assert!(deepest < 0.3, "{deepest}");
        assert!(
            trial
                .run_until(25.0, |trial| trial.arrivals().len() == 100)
                .is_finite()
        );
    }
}

#[test]
fn a_slow_applies_to_a_dash_and_the_old_speed_returns() {
    let mut trial = Trial::new(None, Seed(0));
    let (crowd, ids) = trial.add_team(0, soldier(), &[Vec2::ZERO]);
    trial
        .world
        .set_velocities(crowd, &ids, &[vec2(0.0, 4.0)], f32::INFINITY)
        .unwrap();
    trial
        .world
        .set_velocities(crowd, &ids, &[vec2(10.0, 0.0)], f32::INFINITY)
        .unwrap();
    trial.world.set_speed_scale(crowd, &ids, 0.5, 1.0).unwrap();
    assert!(
        trial
            .world
            .set_velocities(crowd, &ids, &[Vec2::NAN], 1.0)
            .is_err()
    );
    assert!(trial.world.set_velocities(crowd, &ids, &[], 1.0).is_err());
    trial.run(2.0);
    assert!(trial.position(crowd, ids[0]).distance(vec2(15.0, 0.0)) < 0.15);
    trial
        .world
        .set_velocities(crowd, &ids, &[Vec2::ZERO], 0.0)
        .unwrap();
    trial.set_target(crowd, vec2(100.0, 0.0));
    trial.run(2.0);
    assert!((20.5..21.2).contains(&trial.position(crowd, ids[0]).x));
}

#[test]
fn bats_cross_walls_packs_and_the_target_and_disturb_nothing() {
    let bat = changed(soldier(), |kind| {
        (kind.collides_with_walls, kind.collides_with_agents) = (false, false)
    });
    for seed in seeds(2) {
        let mut trial = Trial::new(grid(60, 20, |cell| (20..24).contains(&cell.x)), seed);
        let (pack, others) = trial.add_team(0, dummy(), &spiral(40, vec2(32.0, 10.0), 1.3));
        let (crowd, ids) = trial.add_team(0, bat, &[vec2(5.0, 10.0), vec2(5.0, 10.2)]);
        trial.set_target(crowd, vec2(45.0, 10.0));
        let posts = trial.positions(pack, &others);
        trial
            .world
            .set_velocities(crowd, &ids[..1], &[Vec2::X * 3.0 * trial.unit], 17.0)
            .unwrap();
        trial.run(17.0);
        assert!(trial.position(crowd, ids[0]).distance(vec2(56.0, 10.0)) < 0.1);
        assert!((trial.position(crowd, ids[1]).distance(vec2(45.0, 10.0)) - 1.0).abs() < 0.1);
        assert_eq!(trial.positions(pack, &others), posts);
    }
}

#[test]
fn a_charmed_agent_fights_its_own_crowd_and_leaves_the_target_alone() {
    let projectile = Some(ProjectileKind {
        speed: 300.0,
        ..ProjectileKind::default()
    });
    for seed in seeds(4) {
        for kind in [
            soldier(),
            changed(archer(0.0, 5.0), |kind| kind.projectile = projectile),
        ] {
            let mut trial = Trial::new((seed.0 % 4 < 2).then(|| grid(100, 20, |_| false)), seed);
            let crowd = trial.add_crowd(&[
                changed(kind, |kind| kind.health = 50.0),
                changed(sentry(0.1, 0.0), |kind| kind.attack = None),
            ]);
            let (charmed, victim) = (
                trial.spawn(crowd, 0, &[vec2(10.0, 10.0)]),
                trial.spawn(crowd, 1, &[vec2(60.0, 10.0)]),
            );
            trial.set_target(crowd, vec2(5.0, 10.0));
            trial.run(5.0);
            trial.world.damage(crowd, charmed[0], 1.0).unwrap();
            trial.world.set_team(crowd, &charmed, 3);
            assert!(
                trial
                    .run_until(30.0, |trial| !trial.world.is_alive(crowd, victim[0]))
                    .is_finite(),
                "{seed:?}"
            );
            trial.run(2.0);
            assert!(
                trial.position(crowd, charmed[0]).x > 40.0
                    && trial.health(crowd, charmed[0]) == 49.0,
                "{:?} with {seed:?}",
                trial.world.agent(crowd, charmed[0])
            );
            trial.world.set_team(crowd, &charmed, 0);
            trial.run(20.0);
            assert!(trial.position(crowd, charmed[0]).x < 12.0);
        }
    }
}

#[test]
fn a_facing_is_set_at_once_and_a_holding_agent_turns_back_to_it() {
    let mut trial = Trial::new(None, Seed(0));
    let (crowd, ids) = trial.add_team(1, fighter(9.0), &[Vec2::ZERO]);
    trial.world.order_hold(crowd, &ids);
    trial
        .world
        .set_facing(crowd, &ids, vec2(0.0, -3.0))
        .unwrap();
    assert_eq!(
        trial.world.set_facing(crowd, &ids, Vec2::ZERO),
        Err(CrowdError::NoDirection)
    );
    assert!(trial.facing(crowd, ids[0]).y < -0.9999);
    trial.add_team(
        0,
        changed(dummy(), |kind| kind.health = 3.0),
        &[vec2(1.2, 0.0)],
    );
    trial.run(1.5);
    assert!(trial.facing(crowd, ids[0]).x > 0.99);
    trial.run(5.0);
    assert!(trial.facing(crowd, ids[0]).y < -0.999);
}

#[test]
fn a_marker_lasts_until_it_is_removed_or_its_agent_dies() {
    let mut trial = Trial::new(None, Seed(0));
    let (crowd, ids) = trial.add_team(0, soldier(), &spiral(3, Vec2::ZERO, 4.0));
    trial.world.set_marker(crowd, &ids, Vec4::ONE).unwrap();
    assert!(trial.world.set_marker(crowd, &ids, Vec4::NAN).is_err());
    trial
        .world
        .set_marker(crowd, &ids[..1], Vec4::ZERO)
        .unwrap();
    trial.world.damage(crowd, ids[1], 1.0).unwrap();
    trial.spawn(crowd, 0, &[Vec2::ZERO]);
    assert_eq!(trial.world.marker_count(crowd), 1);
}
