//! These tests check that agents never pass through walls and do pass through doors.

use std::collections::HashSet;

use glam::{Affine2, IVec2, Mat2, Vec2, ivec2, vec2};
use proptest::prelude::*;
use rand::{RngExt, SeedableRng};
use shamble_core::crowd::{AgentState, Attack, Circle, SpawnArea};
use shamble_core::grid::{Grid, Region};

use crate::scene::*;

#[test]
fn a_thousand_agents_pass_a_door_two_diameters_wide() {
    let level = grid(160, 80, |cell| cell.x == 60 && !(39..41).contains(&cell.y));
    for (seed, target_y) in [(0, 40.0), (1, 12.0), (2, 47.0)] {
        let (mut crowd, _) = crowd(Some(&level), &[]);
        crowd.set_seed(seed);
        scatter(&mut crowd, 1000, vec2(15.0, 15.0), vec2(58.0, 65.0));
        let passed = (1..=240).find(|_| {
            chase(&mut crowd, vec2(140.0, target_y), 1.0);
            crowd.positions().all(|at| at.x > 61.0)
        });
        println!("door, seed {seed}: {passed:?} s");
        assert!(passed.is_some());
    }
}

#[test]
fn a_thin_wall_holds_back_five_thousand_agents_even_in_a_long_frame() {
    let level = grid(200, 120, |cell| cell.x == 90 && !(59..61).contains(&cell.y));
    let (mut crowd, _) = crowd(Some(&level), &[]);
    scatter(&mut crowd, 5000, vec2(30.0, 0.0), vec2(90.0, 120.0));
    let target = [Circle::new(vec2(190.0, 60.0), 0.5)];
    let (mut before, mut through) = (bodies(&crowd), Vec::new());
    for index in 0..900 {
        let delta = if index == 450 { 0.25 } else { TICK };
        crowd.step(delta, &chasing(&target)).unwrap();
        let after = bodies(&crowd);
        for (old, new) in before.iter().zip(&after) {
            let crossed = old.center.x < 90.0 && new.center.x >= 90.0;
            assert!(
                !crossed || (59.0..61.0).contains(&new.center.y),
                "{old:?} to {new:?}"
            );
            assert!(!is_in_wall(&level, new.center));
        }
        through.push(after.iter().filter(|body| body.center.x > 91.0).count());
        before = after;
    }
    assert!(
        through[899] >= through[599] + 15,
        "{} then {}",
        through[599],
        through[899]
    );
}

#[test]
fn nothing_passes_between_walls_that_touch_at_a_corner() {
    let level = grid(30, 30, |cell| cell.x + cell.y == 20);
    let (mut crowd, _) = crowd(Some(&level), &[]);
    crowd
        .spawn(&spiral(300, vec2(6.0, 6.0), 0.3), &kind(0.1, 3.0))
        .unwrap();
    for index in 0..300 {
        crowd
            .knock_back_radius(Circle::new(Vec2::ZERO, 30.0), (index % 7 * 20) as f32)
            .unwrap();
        tick(&mut crowd, vec2(25.0, 25.0));
    }
    assert!(
        crowd
            .positions()
            .all(|at| at.x.floor() + at.y.floor() < 20.0)
    );
}

#[test]
fn an_agent_that_spawns_in_a_wall_or_is_built_over_moves_to_free_ground() {
    let mut level = grid(40, 40, |cell| cell.x < 30);
    let (mut crowd, ids) = crowd(Some(&level), &[vec2(2.5, 7.5), vec2(500.0, 20.5)]);
    assert_eq!(crowd.position(ids[0]), Some(vec2(30.25, 7.5)));
    assert_eq!(crowd.position(ids[1]), Some(vec2(39.75, 20.5)));
    tick(&mut crowd, vec2(-50.0, 0.0));
    level.set_solid(ivec2(30, 7), true).unwrap();
    crowd.set_grid(&level, Affine2::IDENTITY).unwrap();
    let moved = crowd.position(ids[0]).unwrap();
    assert!(!is_in_wall(&level, moved));
    assert_eq!(
        crowd.query_radius(Circle::new(moved, 0.0)).unwrap(),
        [ids[0]]
    );
}

#[test]
fn agents_find_their_way_on_an_isometric_grid_with_negative_cells() {
    let region = Region::new(ivec2(-10, -10), ivec2(20, 20)).unwrap();
    let level = Grid::from_fn(region, |cell| cell.x == 0 && cell.y < 7);
    let frame = Affine2::from_mat2_translation(
        Mat2::from_cols(vec2(32.0, 16.0), vec2(-32.0, 16.0)),
        vec2(100.0, 50.0),
    );
    let (mut crowd, _) = crowd(None, &[]);
    crowd.set_grid(&level, frame).unwrap();
    let start = frame.transform_point2(vec2(-5.0, -5.0));
    crowd
        .spawn(&spiral(30, start, 400.0), &kind(8.0, 100.0))
        .unwrap();
    let target = frame.transform_point2(vec2(6.0, -5.0));
    for _ in 0..900 {
        tick(&mut crowd, target);
        assert!(
            crowd
                .positions()
                .all(|at| !is_in_wall(&level, frame.inverse().transform_point2(at)))
        );
    }
    assert!(crowd.positions().all(|at| at.distance(target) < 90.0));
}

#[test]
fn agents_on_small_cells_keep_their_speed_and_do_not_cross_thin_walls() {
    for (cells_per_radius, radius) in [(4.0, 0.5), (16.0, 0.5), (8.0, 12.0)] {
        let level = grid(500, 40, |cell| cell.x == 450);
        let cell_size = radius / cells_per_radius;
        let (mut crowd, _) = crowd(None, &[]);
        let frame = Affine2::from_scale(Vec2::splat(cell_size));
        crowd.set_grid(&level, frame).unwrap();
        let (speed, target) = (16.0 * radius, vec2(449.0, 20.0) * cell_size);
        let start = vec2(20.0, 20.0) * cell_size;
        let id = crowd.spawn(&[start], &kind(radius, speed)).unwrap()[0];
        chase(&mut crowd, target, 0.5);
        let from = crowd.position(id).unwrap();
        chase(&mut crowd, target, 0.5);
        let pace = crowd.position(id).unwrap().distance(from) / (speed * 0.5);
        assert!((0.98..1.01).contains(&pace), "{pace}");

        let heap = spiral(60, target, radius * radius);
        let heap: Vec<_> = heap.into_iter().map(|at| at.min(target)).collect();
        crowd.spawn(&heap, &kind(radius, speed)).unwrap();
        let is_left = |at: &Vec2| at.x < 450.0 * cell_size;
        let left = crowd.positions().filter(is_left).count();
        chase(&mut crowd, target, 2.0);
        assert_eq!(crowd.positions().filter(is_left).count(), left);
    }
}

/// Lets agents from `starts` chase `target` for ten seconds, and returns the state and position of
/// each.
fn chase_and_attack(level: &Grid, target: Vec2, starts: &[Vec2]) -> Vec<(AgentState, Vec2)> {
    let (mut world, [crowd]) = world(Some(level));
    let mut fighter = kind(0.4, 3.0);
    fighter.attack = Some(Attack::new(1.5, 1.0));
    world.set_kinds(crowd, &[fighter]).unwrap();
    let ids = world.spawn(crowd, starts, 0).unwrap();
    run(&mut world, &[crowd], target, 10.0);
    let outcome = |&id| {
        (
            world.agent_state(crowd, id),
            world.agent(crowd, id).unwrap().position,
        )
    };
    ids.iter().map(outcome).collect()
}

#[test]
fn a_target_in_the_middle_of_a_wall_is_attacked_from_every_side() {
    let center = Vec2::splat(10.5);
    let starts = [Vec2::X, Vec2::Y, Vec2::NEG_X, Vec2::NEG_Y].map(|side| center + side * 8.0);
    for half_width in [0, 1] {
        let level = grid(21, 21, |cell| {
            let offset = (cell - 10).abs();
            offset.max_element() <= half_width || offset.x == offset.y
        });
        for (state, _) in chase_and_attack(&level, center, &starts) {
            assert_eq!(state, AgentState::Attacking, "{half_width}");
        }
    }
}

#[test]
fn a_target_just_inside_a_thin_wall_is_attacked_only_from_its_own_side() {
    let level = grid(11, 9, |cell| cell.x == 5 && cell.y < 7);
    let (state, position) = chase_and_attack(&level, vec2(5.1, 1.5), &[vec2(6.5, 1.5)])[0];
    assert_eq!(state, AgentState::Attacking);
    assert!(position.x < 5.0, "{position}");
}

/// Returns the open cells that can be reached from `start`.
fn room_of(level: &Grid, start: IVec2) -> HashSet<IVec2> {
    let (mut room, mut stack) = (HashSet::new(), vec![start]);
    while let Some(cell) = stack.pop() {
        if !level.is_solid(cell) && room.insert(cell) {
            stack.extend([IVec2::X, IVec2::Y, IVec2::NEG_X, IVec2::NEG_Y].map(|step| cell + step));
        }
    }
    room
}

proptest! {
    #![proptest_config(fixed_cases(32))]

    #[test]
    fn new_walls_leave_every_agent_in_its_own_room(seed: u64, is_rebuilt: bool) {
        let mut random = rand_pcg::Pcg32::seed_from_u64(seed);
        let mut level = grid(16, 16, |_| random.random_bool(0.45));
        let (mut crowd, _) = crowd(Some(&level), &[]);
        let area = SpawnArea::between(Vec2::ZERO, Vec2::splat(16.0));
        crowd.spawn_in_area(100, &area, &kind(0.05, 0.0)).unwrap();
        let (old, before) = (level.clone(), bodies(&crowd));
        for cell in old.region().cells().filter(|_| random.random_bool(0.6)) {
            level.set_solid(cell, true).unwrap();
        }
        if is_rebuilt {
            level = grid(18, 17, |cell| level.is_solid(cell));
        }
        crowd.set_grid(&level, Affine2::IDENTITY).unwrap();
        for (before, after) in before.iter().zip(bodies(&crowd)) {
            let room = room_of(&old, before.center.floor().as_ivec2());
            prop_assert!(!is_in_wall(&level, after.center));
            if room.iter().any(|&cell| !level.is_solid(cell)) {
                prop_assert!(room.contains(&after.center.floor().as_ivec2()));
            }
        }
    }

    #[test]
    fn no_agent_ever_leaves_a_sealed_room(
        seed: u64,
        radius in 0.05_f32..2.0,
        speed in 0.0_f32..60.0
    ) {
        let mut random = rand_pcg::Pcg32::seed_from_u64(seed);
        let level = grid(24, 24, |cell| cell.x == 12 || random.random_bool(0.25));
        let (mut crowd, _) = crowd(Some(&level), &[]);
        let room = SpawnArea::between(Vec2::ZERO, vec2(12.0, 24.0));
        crowd
            .spawn_in_area(300, &room, &kind(radius, speed))
            .unwrap();
        for _ in 0..40 {
            let point = vec2(
                random.random_range(0.0..13.0),
                random.random_range(0.0..24.0),
            );
            let (targets, obstacles) = (
                [Circle::new(point, 0.5)],
                [Circle::new(vec2(9.0, point.x), 4.0)],
            );
            let mut input = chasing(&targets);
            input.obstacles = vec![obstacles[0].into()];
            crowd
                .knock_back_radius(Circle::new(point, 6.0), random.random_range(0.0..500.0))
                .unwrap();
            crowd.step(random.random_range(0.0..0.1), &input).unwrap();
            for position in crowd.positions() {
                prop_assert!(
                    position.x < 12.0 && !is_in_wall(&level, position),
                    "{}",
                    position
                );
            }
        }
    }
}
