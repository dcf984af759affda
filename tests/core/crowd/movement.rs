//! These tests check the paths that agents take and their speed along them.

use glam::{Affine2, Affine3A, IVec2, Vec2, ivec2, vec2};
use pathfinding::prelude::bfs_reach;
use rand::{RngExt, SeedableRng};
use shamble_core::crowd::{Circle, CrowdInput};
use shamble_core::grid::Grid;
use shamble_core::instances::View;

use crate::scene::*;

/// Returns the positions of a single agent at each tick on its way to `target`.
fn walked_path(level: &Grid, from: Vec2, target: Vec2) -> Vec<Vec2> {
    let (mut crowd, ids) = crowd(Some(level), &[from]);
    let mut path = vec![from];
    while path[path.len() - 1].distance(target) > 1.1 {
        assert!(path.len() < 20_000, "stuck at {}", path[path.len() - 1]);
        tick(&mut crowd, target);
        path.extend(crowd.position(ids[0]));
    }
    path
}

fn length(path: &[Vec2]) -> f32 {
    path.windows(2).map(|pair| pair[0].distance(pair[1])).sum()
}

#[test]
fn open_ground_is_crossed_in_a_straight_line_at_any_angle() {
    let (level, target) = (grid(100, 100, |_| false), vec2(50.3, 49.6));
    for degrees in (0..360).step_by(17) {
        let direction = Vec2::from_angle((degrees as f32).to_radians());
        for point in walked_path(&level, target + direction * 40.0, target) {
            assert!(
                (point - target).perp_dot(direction).abs() < 0.05,
                "{degrees}: {point}"
            );
        }
    }
}

#[test]
fn a_target_behind_a_wall_is_reached_by_the_shortest_path_around_the_corner() {
    let level = grid(100, 100, |cell| cell.x == 50 && cell.y < 60);
    let (from, target) = (vec2(10.0, 43.0), vec2(70.0, 20.0));
    let shortest = from.distance(vec2(50.0, 60.0)) + 1.0 + vec2(51.0, 60.0).distance(target);
    let path = walked_path(&level, from, target);
    // Moving in only eight directions would make the first leg 8% longer.
    assert!(
        length(&path) < shortest * 1.02,
        "{} for {shortest}",
        length(&path)
    );
    assert!(
        (path.len() as f32) < shortest / STRIDE * 1.05,
        "the agent was slowed at the corner"
    );
}

#[test]
fn an_agent_passes_a_pillar_that_it_meets_head_on() {
    let level = grid(41, 41, |cell| cell == ivec2(20, 20));
    assert!(length(&walked_path(&level, vec2(5.5, 20.5), vec2(35.5, 20.5))) < 30.0);
}

#[test]
fn agents_with_a_path_arrive_and_the_rest_stand_still() {
    for seed in 0..12 {
        let mut random = rand_pcg::Pcg32::seed_from_u64(seed);
        let goal = ivec2(15, 15);
        let level = grid(30, 30, |cell| cell != goal && random.random_bool(0.33));
        let open = |cell: &IVec2| {
            IVec2::AXES
                .iter()
                .flat_map(|&axis| [cell + axis, cell - axis])
                .filter(|&next| !level.is_solid(next))
                .map(|next| next.to_array())
                .collect::<Vec<_>>()
        };
        let connected: Vec<_> = bfs_reach(goal.to_array(), |&cell| open(&cell.into())).collect();
        let (mut crowd, _) = crowd(Some(&level), &[]);
        let ids = scatter(&mut crowd, 40, Vec2::ZERO, Vec2::splat(30.0));
        let target = goal.as_vec2() + 0.5;
        let has_route = |crowd: &Solo, id| {
            connected.contains(&crowd.position(id).unwrap().floor().as_ivec2().to_array())
        };
        let cut_off = ids.iter().filter(|&&id| !has_route(&crowd, id)).count();
        for _ in 0..3600 {
            tick(&mut crowd, target);
            for id in crowd.query_radius(Circle::new(target, 0.7)).unwrap() {
                if has_route(&crowd, id) {
                    crowd.despawn(id);
                }
            }
        }
        assert_eq!(crowd.count(), cut_off, "seed {seed}: {:?}", bodies(&crowd));
        assert!(
            cut_off == 0 || jitter(&mut crowd, target) == 0.0,
            "seed {seed}"
        );
    }
}

#[test]
fn an_agent_walks_around_a_swamp_unless_the_detour_costs_more() {
    let in_swamp = |cell: IVec2| (15..25).contains(&cell.x) && cell.y < 30;
    for (cost, crosses_swamp) in [(10.0, false), (10_000.0, false), (1.5, true)] {
        let mut level = grid(40, 40, |_| false);
        for cell in level.region().cells().filter(|&cell| in_swamp(cell)) {
            level.set_cost(cell, cost).unwrap();
        }
        let path = walked_path(&level, vec2(5.0, 10.0), vec2(35.0, 10.0));
        let is_deep =
            |at: &Vec2| in_swamp(at.as_ivec2()) && at.y < 29.0 && (16.0..24.0).contains(&at.x);
        assert_eq!(path.iter().any(is_deep), crosses_swamp, "cost {cost}");
    }
}

#[test]
fn an_agent_chases_the_target_that_is_nearest_by_path() {
    let level = grid(60, 40, |cell| cell.x == 20 && cell.y < 38);
    let (mut crowd, ids) = crowd(Some(&level), &[vec2(22.0, 5.0)]);
    let targets = [
        Circle::new(vec2(18.0, 5.0), 0.5),
        Circle::new(vec2(40.0, 5.0), 0.5),
    ];
    for _ in 0..480 {
        crowd.step(TICK, &chasing(&targets)).unwrap();
    }
    assert!(crowd.position(ids[0]).unwrap().distance(targets[1].center) < 1.1);
}

#[test]
fn sealing_the_last_door_stops_the_chase_and_opening_it_resumes() {
    let mut level = grid(40, 11, |cell| cell.x == 30 && cell.y != 5);
    let (mut crowd, ids) = crowd(Some(&level), &[vec2(2.0, 2.0)]);
    let target = vec2(38.0, 5.0);
    for (is_shut, moves) in [(false, true), (true, false), (false, true)] {
        level.set_solid(ivec2(30, 5), is_shut).unwrap();
        crowd.set_grid(&level, Affine2::IDENTITY).unwrap();
        chase(&mut crowd, target, 0.1);
        assert_eq!(jitter(&mut crowd, target) > 0.0, moves);
    }
    assert!(crowd.position(ids[0]).unwrap().x > 6.0);
}

#[test]
fn a_group_with_nowhere_to_go_stands_still_and_keeps_its_facing() {
    let (mut crowd, _) = crowd(None, &spiral(200, Vec2::ZERO, 1.5));
    chase(&mut crowd, vec2(3.0, 0.0), 3.0);
    let mut transforms_after = |ticks| {
        for _ in 0..ticks {
            crowd.step(TICK, &CrowdInput::default()).unwrap();
        }
        let mut buffer = vec![0.0; 200 * 20];
        crowd
            .instances(&View::default())
            .write_3d(Affine3A::IDENTITY, &mut buffer);
        buffer
            .chunks(20)
            .map(|instance| instance[..12].to_vec())
            .collect::<Vec<_>>()
    };
    assert_eq!(transforms_after(120), transforms_after(7));
}

#[test]
fn each_agent_keeps_its_own_speed_at_any_tick_rate() {
    for ticks in [4, 10, 60, 240] {
        let (mut crowd, _) = crowd(None, &[]);
        let ids = [1.0, 5.0, 20.0].map(|speed| {
            crowd
                .spawn(&[vec2(0.0, speed * 3.0)], &kind(0.5, speed))
                .unwrap()[0]
        });
        let mut walk = |seconds: usize| {
            for _ in 0..ticks * seconds {
                crowd
                    .step(
                        1.0 / ticks as f32,
                        &chasing(&[Circle::new(vec2(1e4, 0.0), 0.5)]),
                    )
                    .unwrap();
            }
            ids.map(|id| crowd.position(id).unwrap().x)
        };
        let (before, after) = (walk(1), walk(2));
        for (index, speed) in [1.0, 5.0, 20.0].into_iter().enumerate() {
            assert!(
                ((after[index] - before[index]) / 2.0 - speed).abs() < 0.01 * speed,
                "{ticks} ticks"
            );
        }
    }
}

#[test]
fn a_vehicle_pushes_agents_aside() {
    let (mut crowd, _) = crowd(None, &spiral(500, Vec2::ZERO, 3.0));
    for index in 0..400 {
        let vehicle = [Circle::new(vec2(index as f32 * 0.1 - 28.0, 0.3), 2.0)];
        let input = CrowdInput {
            obstacles: vec![vehicle[0].into()],
            ..CrowdInput::default()
        };
        crowd.step(TICK, &input).unwrap();
        assert!(
            crowd
                .positions()
                .all(|at| at.distance(vehicle[0].center) > 2.0)
        );
    }
}

#[test]
fn movement_in_a_dense_crowd_is_proportional_to_the_time_scale() {
    let moved = [1.0, 0.5, 0.1, 0.01].map(|time_scale| {
        let (mut crowd, _) = crowd(None, &spiral(1000, Vec2::ZERO, 1.5));
        chase(&mut crowd, Vec2::ZERO, 3.0);
        (0..60).for_each(|index| tick(&mut crowd, Vec2::X * index as f32 * 0.1));
        let before = bodies(&crowd);
        for index in 0..8 {
            let target = [Circle::new(
                Vec2::X * (6.0 + index as f32 * 0.1 * time_scale),
                0.5,
            )];
            crowd.step(TICK * time_scale, &chasing(&target)).unwrap();
        }
        let moves = before
            .iter()
            .zip(bodies(&crowd))
            .map(|(from, to)| from.center.distance(to.center));
        moves.sum::<f32>() / time_scale
    });
    assert!(
        moved
            .iter()
            .all(|slowed| (0.7..1.5).contains(&(slowed / moved[0]))),
        "{moved:?}"
    );
}

#[test]
fn overlap_in_a_dense_crowd_stays_low_at_any_physics_rate() {
    for rate in [30, 120, 240] {
        let (mut crowd, _) = crowd(None, &spiral(1000, Vec2::ZERO, 1.5));
        let target = [Circle::new(Vec2::ZERO, 0.5)];
        (0..15 * rate).for_each(|_| crowd.step(1.0 / rate as f32, &chasing(&target)).unwrap());
        let (p99, most) = overlap(bodies(&crowd));
        assert!(
            p99 < 0.02 && most < 0.06,
            "{p99} and {most} at {rate} ticks a second"
        );
    }
}
