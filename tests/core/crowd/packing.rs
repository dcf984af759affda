//! These tests measure how much agents overlap and jitter in a dense crowd.

use glam::{Vec2, vec2};
use rand::{RngExt, SeedableRng};
use shamble_core::crowd::Circle;

use crate::scene::*;

#[test]
fn ten_thousand_agents_pack_tightly_rest_and_start_moving_together() {
    let (mut crowd, _) = crowd(None, &spiral(10_000, Vec2::ZERO, 1.5));
    chase(&mut crowd, Vec2::ZERO, 29.0);
    let jitter = jitter(&mut crowd, Vec2::ZERO);
    let (p99, most) = overlap(bodies(&crowd));
    let mut squares: Vec<f32> = crowd.positions().map(Vec2::length_squared).collect();
    squares.sort_by(f32::total_cmp);
    let packing = 0.9 * 10_000.0 * 0.25 / squares[9000];

    let far = vec2(400.0, 0.0);
    chase(&mut crowd, far, 2.0 - TICK);
    let before: f32 = crowd.positions().map(|at| at.x).sum();
    tick(&mut crowd, far);
    let speed = (crowd.positions().map(|at| at.x).sum::<f32>() - before) / 10_000.0 / STRIDE;

    println!("at rest: overlap p99 {p99}, most {most}, jitter {jitter}, packing {packing}");
    println!("after the target jumps: speed {speed}");
    assert!(p99 <= 0.02 && most <= 0.06 && jitter <= 0.01 && packing >= 0.83 && speed >= 0.8);
}

#[test]
fn a_dense_crowd_rests_against_a_wall_and_in_a_corner() {
    for target in [vec2(0.6, 50.0), vec2(0.6, 0.6)] {
        let start = spiral(1500, target.max(Vec2::splat(30.0)), 1.5);
        let (mut crowd, _) = crowd(Some(&grid(100, 100, |_| false)), &start);
        chase(&mut crowd, target, 29.0);
        let (jitter, (p99, _)) = (jitter(&mut crowd, target), overlap(bodies(&crowd)));
        println!("by a wall at {target}: overlap p99 {p99}, jitter {jitter}");
        assert!(p99 <= 0.05 && jitter <= 0.03);
    }
}

#[test]
fn agents_of_mixed_radii_do_not_overlap() {
    let (mut crowd, _) = crowd(None, &[]);
    let mut random = rand_pcg::Pcg32::seed_from_u64(1);
    for position in spiral(1500, Vec2::ZERO, 7.0) {
        crowd
            .spawn(&[position], &kind(random.random_range(0.25..2.0), 3.0))
            .unwrap();
    }
    chase(&mut crowd, Vec2::ZERO, 29.0);
    let (jitter, (p99, _)) = (jitter(&mut crowd, Vec2::ZERO), overlap(bodies(&crowd)));
    println!("mixed radii: overlap p99 {p99}, jitter {jitter}");
    assert!(p99 <= 0.06);
}

#[test]
fn small_agents_stay_out_of_a_few_giants() {
    let (mut crowd, _) = crowd(None, &spiral(1500, Vec2::ZERO, 1.5));
    let giants = crowd
        .spawn(&[vec2(5.0, 0.0), vec2(-20.0, 9.0)], &kind(6.0, 3.0))
        .unwrap();
    chase(&mut crowd, Vec2::ZERO, 15.0);
    for giant in giants {
        let core = Circle::new(crowd.position(giant).unwrap(), 5.8);
        assert_eq!(crowd.query_radius(core).unwrap(), [giant]);
    }
}

#[test]
fn a_crowd_keeps_apart_while_its_target_runs_through_it() {
    let (mut crowd, _) = crowd(None, &spiral(3000, Vec2::ZERO, 1.5));
    let mut worst = 0.0_f32;
    for index in 0..1800 {
        tick(
            &mut crowd,
            Vec2::from_angle(index as f32 * TICK * 0.1) * 20.0,
        );
        if index % 120 == 119 {
            worst = worst.max(overlap(bodies(&crowd)).0);
        }
    }
    println!("chasing: overlap p99 {worst}");
    assert!(worst <= 0.08);
}

#[test]
fn a_crowd_from_one_side_surrounds_the_target_and_stays_out_of_it() {
    for start in [vec2(40.0, 7.0), vec2(0.0, -60.0), vec2(-35.0, 35.0)] {
        let (mut crowd, _) = crowd(None, &spiral(1000, start, 1.5));
        chase(&mut crowd, Vec2::ZERO, 30.0);
        let mut sectors = [false; 12];
        for position in crowd.positions().filter(|at| at.length() <= 3.0) {
            sectors[((position.to_angle() / std::f32::consts::TAU + 0.5) * 12.0) as usize % 12] =
                true;
            assert!(position.length() > 0.93, "{position} is in the target");
        }
        assert_eq!(sectors, [true; 12], "from {start}");
    }
}

#[test]
fn ten_thousand_agents_on_one_point_spread_out() {
    let walled = grid(300, 300, |_| false);
    for (grid, point) in [(None, Vec2::ZERO), (Some(&walled), vec2(0.6, 150.0))] {
        let (mut crowd, _) = crowd(grid, &[point; 10_000]);
        chase(&mut crowd, point, 12.0);
        let (p99, _) = overlap(bodies(&crowd));
        println!("from one point at {point}: overlap p99 {p99}");
        assert!(p99 <= 0.1);
        assert!(
            crowd
                .positions()
                .all(|at| at.is_finite() && grid.is_none_or(|grid| !is_in_wall(grid, at)))
        );
    }
}

#[test]
fn two_crowds_do_not_overlap_each_other() {
    let (mut world, crowds) = world::<2>(None);
    for (crowd, radius) in crowds.into_iter().zip([0.4, 0.7]) {
        world.set_kinds(crowd, &[kind(radius, 3.0)]).unwrap();
        world
            .spawn(crowd, &spiral(400, vec2(radius, 0.0), 5.0), 0)
            .unwrap();
    }
    for _ in 0..1200 {
        (crowds.iter()).for_each(|&crowd| run(&mut world, &[crowd], Vec2::ZERO, TICK));
    }
    let (p99, _) = overlap(crowds.map(|crowd| bodies_of(&world, crowd)).concat());
    println!("two crowds: overlap p99 {p99}");
    assert!(p99 <= 0.06);
    assert_eq!(crowds.map(|crowd| world.ids(crowd).count()), [400; 2]);
}

#[test]
fn one_distant_agent_does_not_increase_the_overlap_in_a_dense_crowd() {
    let mut start = spiral(2000, Vec2::ZERO, 1.5);
    start.push(vec2(9e6, -9e6));
    let (mut crowd, _) = crowd(None, &start);
    chase(&mut crowd, Vec2::ZERO, 15.0);
    assert!(overlap(bodies(&crowd)).0 <= 0.02);
}

#[test]
fn the_result_is_the_same_at_any_thread_count() {
    let level = grid(120, 120, |cell| cell.x % 12 < 4 && cell.y % 9 < 3);
    let results = [1, 2, 5].map(|threads| {
        let (mut crowd, _) = crowd(Some(&level), &[]);
        crowd.set_thread_count(threads);
        scatter(&mut crowd, 5000, Vec2::ZERO, Vec2::splat(120.0));
        crowd
            .spawn(&spiral(20, Vec2::splat(60.0), 50.0), &kind(1.5, 4.0))
            .unwrap();
        for index in 0..120 {
            tick(&mut crowd, vec2(30.0 + index as f32 * 0.2, 59.0));
            let blast = Circle::new(vec2(index as f32, 60.0), 3.0);
            crowd.knock_back_radius(blast, 10.0).unwrap();
            crowd.damage_radius(blast, 0.3).unwrap();
        }
        bodies(&crowd)
    });
    assert!(results[0].len() < 5020);
    assert!(results[0] == results[1] && results[0] == results[2]);
}
