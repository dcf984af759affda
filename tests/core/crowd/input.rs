//! These tests give the crowd invalid input and extreme but valid input.

use glam::{Affine2, Vec2, vec2};
use shamble_core::crowd::{Circle, CrowdError, CrowdInput, Kind, MAX_AGENTS, SpawnArea};

use crate::scene::*;

#[test]
fn bad_values_are_refused_by_name_and_change_nothing() {
    let (mut crowd, ids) = crowd(None, &[Vec2::ONE]);
    let (valid_kind, everywhere) = (Kind::default(), SpawnArea::between(Vec2::ZERO, Vec2::ONE));
    let refusals = [
        (
            crowd.spawn(&[Vec2::ZERO, Vec2::NAN], &valid_kind).err(),
            "position (NaN, NaN)",
        ),
        (
            crowd.spawn(&[Vec2::ZERO], &kind(0.0, 1.0)).err(),
            "radius 0",
        ),
        (
            crowd.spawn(&[Vec2::ZERO], &kind(1.0, -2.0)).err(),
            "speed -2",
        ),
        (
            crowd
                .spawn_in_area(MAX_AGENTS, &everywhere, &valid_kind)
                .err(),
            "4000001 agents",
        ),
        (
            crowd.step(f32::NAN, &CrowdInput::default()).err(),
            "delta NaN",
        ),
        (
            crowd
                .step(TICK, &chasing(&[Circle::new(Vec2::INFINITY, 1.0)]))
                .err(),
            "(inf, inf)",
        ),
        (crowd.damage(ids[0], -1.0).err(), "amount -1"),
        (crowd.knock_back(ids[0], Vec2::NAN).err(), "velocity"),
        (
            crowd.set_grid(&grid(3, 3, |_| false), Affine2::ZERO).err(),
            "an area",
        ),
    ];
    for (error, cause) in refusals {
        assert!(
            error.is_some_and(|error| error.to_string().contains(cause)),
            "{cause}: {error:?}"
        );
    }
    tick(&mut crowd, Vec2::ONE * 1.8);
    assert_eq!(crowd.count(), 1);
    assert_eq!(crowd.health(ids[0]), Some(1.0));
}

#[test]
fn a_level_with_no_free_ground_refuses_a_spawn() {
    let (mut crowd, _) = crowd(Some(&grid(9, 9, |_| true)), &[]);
    let area = SpawnArea::between(Vec2::ZERO, Vec2::splat(9.0));
    assert_eq!(
        crowd.spawn(&[Vec2::ONE], &Kind::default()),
        Err(CrowdError::NoFreeGround)
    );
    assert_eq!(
        crowd.spawn_in_area(5, &area, &Kind::default()),
        Err(CrowdError::NoFreeGround)
    );
}

#[test]
fn agents_that_spawn_on_the_target_and_on_each_other_separate() {
    let point = vec2(4.5, 4.5);
    for level in [None, Some(&grid(9, 9, |_| false))] {
        let (mut crowd, _) = crowd(level, &[point; 4]);
        chase(&mut crowd, point, 2.0);
        assert!(
            crowd
                .positions()
                .all(|at| (0.9..2.5).contains(&at.distance(point)))
        );
        assert!(overlap(bodies(&crowd)).1 < 0.05);
    }
}

#[test]
fn agents_stay_inside_an_overfull_sealed_room() {
    let level = grid(3, 3, |_| false);
    let (mut crowd, _) = crowd(Some(&level), &[Vec2::ONE; 5000]);
    chase(&mut crowd, Vec2::ONE, 1.0);
    assert!(
        crowd
            .positions()
            .all(|at| at.is_finite() && !is_in_wall(&level, at))
    );
}
