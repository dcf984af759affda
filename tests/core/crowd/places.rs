//! These tests cover levels that move and crowds that are far from the origin.

use glam::{Affine2, Vec2, vec2};
use shamble_core::crowd::{Circle, SpawnArea};
use shamble_core::grid::Tiling;

use crate::scene::*;

#[test]
fn agents_and_corpses_follow_a_level_that_moves_rotates_or_scales() {
    let level = grid(30, 30, |cell| cell.x == 15 && cell.y < 25);
    let (mut world, [crowd]) = world(Some(&level));
    let area = SpawnArea::between(Vec2::ZERO, Vec2::splat(30.0));
    let ids = world.spawn_in_area(crowd, 50, &area, 0).unwrap();
    run(&mut world, &[crowd], vec2(25.0, 3.0), 1.0);
    world.damage(crowd, ids[0], 1.0).unwrap();
    let poses = |world: &mut _| {
        let pose = |floats: [f32; 20]| (vec2(floats[3], floats[11]), vec2(floats[2], floats[10]));
        draw_3d(world, crowd)
            .into_iter()
            .map(pose)
            .collect::<Vec<_>>()
    };
    let before = poses(&mut world);
    for frame in [
        Affine2::from_translation(vec2(500.0, -70.0)),
        Affine2::from_angle_translation(2.0, vec2(-3.0, 9.0)),
        Affine2::from_scale_angle_translation(Vec2::splat(3.0), -1.0, Vec2::ONE),
        Affine2::IDENTITY,
    ] {
        world.set_grid(&level, Tiling::default(), frame, 0).unwrap();
        for ((at, facing), (was_at, was_facing)) in poses(&mut world).into_iter().zip(&before) {
            assert!(at.distance(frame.transform_point2(*was_at)) < 1e-3);
            assert!(facing.angle_to(frame.transform_vector2(*was_facing)).abs() < 0.01);
        }
        let position = world.agent(crowd, ids[1]).unwrap().position;
        assert!(
            (world
                .query_radius(crowd, Circle::new(position, 0.0))
                .unwrap())
            .contains(&ids[1])
        );
    }
}

#[test]
fn a_chase_ends_the_same_on_a_moving_level_as_on_a_still_one() {
    let level = grid(30, 30, |cell| cell.x == 15 && cell.y < 25);
    let ends = [Vec2::ZERO, vec2(4.0, -0.5)].map(|each_tick| {
        let (mut world, [crowd]) = world(Some(&level));
        world
            .spawn(crowd, &spiral(40, Vec2::splat(6.0), 2.0), 0)
            .unwrap();
        for tick in 1..=600 {
            let shift = each_tick * tick as f32;
            world
                .set_grid(
                    &level,
                    Tiling::default(),
                    Affine2::from_translation(shift),
                    0,
                )
                .unwrap();
            run(&mut world, &[crowd], vec2(25.0, 3.0) + shift, TICK);
        }
        world
            .set_grid(&level, Tiling::default(), Affine2::IDENTITY, 0)
            .unwrap();
        bodies_of(&world, crowd)
    });
    assert_eq!(ends[0], ends[1]);
}

#[test]
fn a_new_layout_moves_only_the_agents_that_are_inside_its_walls() {
    let level = grid(10, 10, |cell| cell.x == 2);
    let (mut world, [crowd]) = world(Some(&level));
    let ids = world
        .spawn(crowd, &[vec2(1.5, 1.5), vec2(4.5, 7.0)], 0)
        .unwrap();
    world
        .set_grid(
            &level,
            Tiling::default(),
            Affine2::from_scale(Vec2::splat(2.0)),
            1,
        )
        .unwrap();
    let positions = ids
        .iter()
        .map(|&id| world.agent(crowd, id).unwrap().position);
    assert_eq!(
        positions.collect::<Vec<_>>(),
        [vec2(1.5, 1.5), vec2(3.5, 7.0)]
    );
}

#[test]
fn a_slow_agent_keeps_its_speed_anywhere_even_with_others_far_away() {
    for far in [3_000.0, 70_000.0, 1_000_000.0, 9_000_000.0] {
        for others in [0, 3] {
            let (mut world, [crowd]) = world(None);
            world.set_kinds(crowd, &[kind(0.5, 0.1)]).unwrap();
            world
                .spawn(crowd, &spiral(others, Vec2::ZERO, 9.0), 0)
                .unwrap();
            let start = vec2(far, -far);
            let id = world.spawn(crowd, &[start], 0).unwrap()[0];
            run(&mut world, &[crowd], start + vec2(600.0, 800.0), 200.0);
            let walked = world.agent(crowd, id).unwrap().position - start;
            assert!(
                walked.distance(vec2(12.0, 16.0)) < 0.1 + far * 3e-7,
                "{walked} at {far}"
            );
        }
    }
}

#[test]
fn far_from_the_origin_agents_walk_around_walls_and_are_never_inside_one() {
    let level = grid(40, 40, |cell| cell.x == 20 && cell.y < 34);
    for corner in [vec2(70_000.0, 0.0), vec2(9_000_000.0, -9_000_000.0)] {
        let (mut world, [crowd]) = world(None);
        world
            .set_grid(
                &level,
                Tiling::default(),
                Affine2::from_translation(corner),
                0,
            )
            .unwrap();
        let area = SpawnArea::between(corner, corner + vec2(20.0, 40.0));
        world.spawn_in_area(crowd, 100, &area, 0).unwrap();
        for _ in 0..280 {
            run(&mut world, &[crowd], corner + vec2(32.0, 8.0), 0.25);
            assert!(
                world
                    .positions(crowd)
                    .all(|at| !is_in_wall(&level, at - corner))
            );
        }
        assert!(world.positions(crowd).all(|at| (at - corner).x >= 21.0));
        // The level is moved back to the origin, where positions are precise enough to measure the
        // overlap.
        world
            .set_grid(&level, Tiling::default(), Affine2::IDENTITY, 0)
            .unwrap();
        assert!(overlap(bodies_of(&world, crowd)).1 < 0.06);
    }
}
