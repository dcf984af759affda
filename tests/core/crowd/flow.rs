//! These tests check that crowds use the full width of a passage, pass each other and never jam
//! permanently.

use glam::{IVec2, Vec2, ivec2, vec2};
use shamble_core::crowd::{CrowdId, Kind, WallRadius};
use shamble_core::grid::Grid;

use crate::scene::{bodies_of, grid, kind, overlap};
use crate::trial::*;

/// Returns how many agents per second pass the doors in a wall. It sends 1,000 agents and measures
/// from the 100th to the 900th.
fn rate(is_door: impl Fn(i32) -> bool, row: f32, target_x: f32, seed: Seed) -> f32 {
    rate_on_cells(1.0, is_door, row, target_x, seed)
}

fn rate_on_cells(
    side: f32,
    is_door: impl Fn(i32) -> bool,
    row: f32,
    target_x: f32,
    seed: Seed,
) -> f32 {
    let (cells, metres) = ((120.0 / side) as i32, |cell: i32| {
        (cell as f32 * side) as i32
    });
    let level = grid(cells, cells, |cell| {
        matches!(metres(cell.x), 60 | 61) && !is_door(metres(cell.y))
    });
    let mut trial = Trial::new(level, seed);
    trial.cell_size = Vec2::splat(side);
    let crowd = trial.add_crowd(&[kind(0.5, 3.0)]);
    trial.set_target(crowd, vec2(target_x, row));
    trial.scatter(crowd, 0, 1000, vec2(15.0, row - 20.0), Vec2::splat(40.0));
    let mut time_until_past = |count| {
        trial.run_until(400.0, |trial| {
            trial.count_where(crowd, |at| at.x > 62.0) >= count
        })
    };
    time_until_past(100);
    800.0 / time_until_past(900)
}

fn check_rate(what: &str, min_rate: f32, rate: impl Fn(Seed) -> f32) {
    let rates = Vec::from_iter(seeds(2).map(rate));
    println!("{what}: {rates:.1?} agents a second");
    assert!(rates.iter().all(|&rate| rate >= min_rate), "{what}");
}

#[test]
fn a_crowd_uses_the_width_of_a_u_turn() {
    for (gap, min_rate) in [(2, 4.0), (6, 10.0), (20, 20.0)] {
        let is_door = |y| (80..80 + gap).contains(&y);
        check_rate(&format!("a U-turn {gap} wide"), min_rate, |seed| {
            rate(is_door, 25.0, 85.0, seed)
        });
    }
}

#[test]
fn a_crowd_uses_the_width_of_a_u_turn_on_cells_of_any_size() {
    for (side, gap, min_rate) in [
        (0.25, 6, 10.0),
        (0.5, 6, 10.0),
        (2.0, 6, 10.0),
        (4.0, 20, 20.0),
    ] {
        let is_door = |y| (80..80 + gap).contains(&y);
        check_rate(
            &format!("a U-turn {gap} wide on cells of {side}"),
            min_rate,
            |seed| rate_on_cells(side, is_door, 25.0, 85.0, seed),
        );
    }
}

#[test]
fn a_crowd_fills_a_gap_that_is_straight_ahead() {
    for (gap, min_rate) in [(2, 4.2), (6, 10.5), (20, 25.0)] {
        let (is_door, row) = (|y| (80..80 + gap).contains(&y), 80.0 + gap as f32 / 2.0);
        check_rate(&format!("a gap {gap} wide"), min_rate, |seed| {
            rate(is_door, row, 100.0, seed)
        });
    }
}

#[test]
fn a_crowd_spills_over_to_the_next_doors() {
    let is_door = |y| matches!(y, 39..=41 | 59..=61 | 79..=81);
    check_rate("three doors", 18.0, |seed| rate(is_door, 60.0, 100.0, seed));
}

/// Adds a crowd that crosses the level from the left (`side` 0) or the right (`side` 1). Returns
/// the crowd and the x coordinate of its target.
fn add_stream(
    trial: &mut Trial,
    side: usize,
    count: usize,
    from: f32,
    length: f32,
) -> (CrowdId, f32) {
    let size = trial.level().region().size().as_vec2();
    let (crowd, end) = (
        trial.add_crowd(&[kind(0.5, 3.0)]),
        [size.x - 2.0, 2.0][side],
    );
    trial.set_target(crowd, vec2(end, size.y / 2.0));
    let start = [from, size.x - from - length][side];
    trial.scatter(crowd, 0, count, vec2(start, 0.0), vec2(length, size.y));
    (crowd, end)
}

fn time_to_cross(trial: &mut Trial, streams: &[(CrowdId, f32)], limit: f32) -> f32 {
    trial.run_until(limit, |trial| {
        let left = streams
            .iter()
            .map(|&(crowd, end)| trial.despawn_where(crowd, |at| (at.x - end).abs() < 5.0));
        left.sum::<usize>() == 0
    })
}

#[test]
fn streams_that_meet_head_on_pass_within_three_times_the_time_alone() {
    for (width, count) in [(8, 100), (16, 400), (4, 60), (60, 600)] {
        for seed in seeds(4) {
            let [alone, opposed] = [1, 2].map(|sides| {
                let mut trial = Trial::new(grid(160, width, |_| false), seed);
                trial.steps_in_turn = seed.0 % 4 >= 2;
                let streams = Vec::from_iter(
                    (0..sides).map(|side| add_stream(&mut trial, side, count, 25.0, 50.0)),
                );
                time_to_cross(&mut trial, &streams, 200.0)
            });
            println!(
                "{count} a side in {width}: {:.2} times {alone:.0} s",
                opposed / alone
            );
            assert!(opposed <= 3.0 * alone, "{seed:?}");
        }
    }
}

#[test]
fn streams_that_meet_at_a_door_all_get_through() {
    for width in 1..=5 {
        let times = seeds(4).map(|seed| {
            let level = grid(60, 21, |cell| {
                matches!(cell.x, 29 | 30) && !(8..8 + width).contains(&cell.y)
            });
            let mut trial = Trial::new(level, seed);
            trial.steps_in_turn = seed.0 % 4 >= 2;
            let streams = [0, 1].map(|side| add_stream(&mut trial, side, 40, 10.0, 15.0));
            time_to_cross(&mut trial, &streams, 240.0)
        });
        let times = Vec::from_iter(times);
        println!("40 a side at a door {width} wide: {times:.0?} s");
        assert!(
            times
                .iter()
                .all(|&time| time <= if width == 1 { 240.0 } else { 120.0 })
        );
    }
}

#[test]
fn a_stream_passes_through_a_crowd_that_rests_at_its_own_target() {
    for seed in seeds(2) {
        let mut trial = Trial::new(grid(120, 8, |_| false), seed);
        let resting = trial.add_crowd(&[kind(0.5, 3.0)]);
        trial.set_target(resting, vec2(70.0, 4.0));
        trial.scatter(resting, 0, 150, vec2(55.0, 0.0), vec2(30.0, 8.0));
        let stream = add_stream(&mut trial, 0, 60, 5.0, 25.0);
        let time = time_to_cross(&mut trial, &[stream], 120.0);
        println!("through a resting crowd: {time:.0} s");
        assert!(time.is_finite(), "{seed:?}");
        trial.run(20.0);
        assert!(trial.jitter(resting) < 0.01, "{seed:?}");
    }
}

#[test]
fn a_mirrored_pair_gets_through_a_door_on_cells_of_any_shape() {
    for shape in [Vec2::ONE, vec2(2.0, 1.0), vec2(1.0, 0.7), vec2(0.5, 1.3)] {
        for (radius, seed) in [0.2, 0.3, 0.35, 0.45, 0.5].into_iter().zip((0..).map(Seed)) {
            let mut trial = Trial::new(
                grid(29, 9, |cell| (10..13).contains(&cell.x) && cell.y != 4),
                seed,
            );
            trial.cell_size = shape;
            let crowd = trial.add_crowd(&[kind(radius, 3.0)]);
            trial.set_target(crowd, vec2(26.5, 4.5) * shape);
            trial.spawn(crowd, 0, &[vec2(7.5, 2.5) * shape, vec2(7.5, 6.5) * shape]);
            let time = trial.run_until(20.0, |trial| {
                trial.count_where(crowd, |at| at.x > 13.0 * shape.x) == 2
            });
            assert!(time.is_finite(), "radius {radius} on cells of {shape}");
        }
    }
}

/// Returns a winding corridor of lanes that are `lane` cells wide, with walls one cell thick.
pub fn serpentine(lanes: i32, lane: i32, length: i32) -> Grid {
    grid(length, lanes * (lane + 1) - 1, |cell| {
        let is_gap = match cell.y / (lane + 1) % 2 {
            0 => cell.x >= length - lane,
            _ => cell.x < lane,
        };
        cell.y % (lane + 1) == lane && !is_gap
    })
}

#[test]
fn giants_get_through_a_narrow_maze() {
    let wide = |radius| changed(soldier(), |kind| kind.radius = radius);
    for (giant, lane) in [
        (kind(1.0, 3.0), 1),
        (kind(2.0, 3.0), 2),
        (kind(1.5, 3.0), 3),
        (wide(1.5), 3),
        (wide(0.9), 3),
    ] {
        for seed in seeds(2) {
            let mut trial = Trial::new(serpentine(5, lane, 24), seed);
            let (crowd, end) = (
                trial.add_crowd(&[giant]),
                trial.level().region().size().as_vec2() - lane as f32 / 2.0,
            );
            trial.set_target(crowd, end);
            trial.scatter(crowd, 0, 12, Vec2::ZERO, vec2(24.0, 3.0 * lane as f32));
            let time = trial.run_until(180.0, |trial| {
                trial.despawn_where(crowd, |at| at.x > 18.0 && at.y > end.y - lane as f32 / 2.0)
                    == 0
            });
            println!("giants of {} in lanes of {lane}: {time:.0} s", giant.radius);
            assert!(time.is_finite(), "{seed:?}");
        }
    }
}

/// Returns the gap that remains between `newcomer` and a target that 500 other agents surround.
fn gap_after_pushing_through(newcomer: Kind, seed: Seed) -> f32 {
    let mut trial = Trial::new(grid(100, 100, |_| false), seed);
    let (crowd, target) = (trial.add_crowd(&[soldier(), newcomer]), Vec2::splat(50.0));
    trial.set_target(crowd, target);
    trial.scatter(crowd, 0, 500, Vec2::splat(30.0), Vec2::splat(40.0));
    trial.run(10.0);
    let id = trial.spawn(crowd, 1, &[vec2(20.0, 50.0)])[0];
    let time = trial.run_until(40.0, |trial| {
        trial.position(crowd, id).distance(target) < newcomer.radius + 1.0
    });
    trial.run(15.0);
    println!("pushing through: {time:.1} s");
    let jitter = trial.jitter(crowd);
    assert!(jitter < 0.01, "jitter {jitter} with {seed:?}");
    trial.position(crowd, id).distance(target) - newcomer.radius - 0.5
}

#[test]
fn mass_decides_which_agents_push_through_a_dense_crowd() {
    let body = |radius, mass| {
        changed(soldier(), |kind| {
            (kind.radius, kind.mass) = (radius, mass);
        })
    };
    for seed in seeds(2) {
        let gaps = [body(2.0, None), body(0.5, Some(10.0)), body(2.0, Some(0.3))]
            .map(|kind| gap_after_pushing_through(kind, seed));
        assert!(
            gaps[0] < 0.5 && gaps[1] < 0.5 && gaps[2] > 7.0,
            "{gaps:?} with {seed:?}"
        );
    }
}

#[test]
fn heavy_agents_push_to_the_middle_of_a_dense_crowd_which_then_rests() {
    for seed in seeds(2) {
        let mut trial = Trial::new(grid(100, 100, |_| false), seed);
        let heavy = changed(soldier(), |kind| kind.radius = 1.0);
        let (crowd, target) = (trial.add_crowd(&[soldier(), heavy]), Vec2::splat(50.0));
        trial.set_target(crowd, target);
        trial.scatter(crowd, 0, 800, Vec2::splat(25.0), Vec2::splat(50.0));
        let heavy_ids = trial.scatter(crowd, 1, 30, Vec2::ZERO, Vec2::splat(100.0));
        trial.run(50.0);
        let (jitter, (p99, _)) = (trial.jitter(crowd), overlap(bodies_of(&trial.world, crowd)));
        let mean = trial
            .positions(crowd, &heavy_ids)
            .iter()
            .map(|at| at.distance(target))
            .sum::<f32>()
            / 30.0;
        println!(
            "heavy agents: {mean:.1} m from the target, overlap p99 {p99:.3}, jitter {jitter:.4}"
        );
        assert!(mean < 7.0 && p99 < 0.06 && jitter < 0.01, "{seed:?}");
    }
}

#[test]
fn a_kind_keeps_its_whole_body_out_of_walls_and_takes_only_gaps_that_it_fits() {
    let is_wall = |cell: IVec2| matches!(cell.x, 20 | 21) && !matches!(cell.y, 5 | 6 | 24..=26);
    for (seed, (radius, takes_near_gap)) in
        (0..)
            .map(Seed)
            .zip([(0.9, true), (1.2, false), (1.5, false)])
    {
        let mut trial = Trial::new(grid(40, 30, is_wall), seed);
        let crowd = trial.add_crowd(&[changed(soldier(), |kind| kind.radius = radius)]);
        trial.set_target(crowd, vec2(35.0, 6.0));
        let ids = trial.scatter(crowd, 0, 8, Vec2::ZERO, vec2(20.0, 12.0));
        let walls = Vec::from_iter(trial.level().region().cells().filter(|&cell| is_wall(cell)));
        let mut took_near_gap = false;
        for _ in 0..45 * 60 {
            trial.tick();
            for at in trial.positions(crowd, &ids) {
                let gaps = walls
                    .iter()
                    .map(|cell| at.clamp(cell.as_vec2(), cell.as_vec2() + 1.0).distance(at));
                let nearest = gaps.fold(at.min(vec2(40.0, 30.0) - at).min_element(), f32::min);
                assert!(nearest > radius - 0.06, "radius {radius} at {at}");
                took_near_gap |= at.as_ivec2().x == 21 && at.y < 10.0;
            }
        }
        assert_eq!(took_near_gap, takes_near_gap, "radius {radius}");
        assert_eq!(trial.count_where(crowd, |at| at.x > 22.0), 8);
    }
}

#[test]
fn grid_edits_do_not_stop_an_agent_whose_path_is_unchanged() {
    let mut trial = Trial::new(grid(512, 512, |_| false), Seed(0));
    let crowd = trial.add_crowd(&[soldier()]);
    trial.set_target(crowd, Vec2::splat(2.5));
    let far = trial.spawn(crowd, 0, &[Vec2::splat(500.0)])[0];
    trial.run(1.0);
    for tick in 0..240 {
        if tick % 60 == 30 {
            trial.level = Some(grid(512, 512, |_| false));
        } else if tick % 7 == 0 {
            for index in 0..6000 {
                let cell = ivec2(100 + index % 80 + tick, 300 + index / 80);
                trial.level().set_solid(cell, tick % 2 == 0).unwrap();
            }
        }
        let before = trial.position(crowd, far);
        trial.tick();
        assert!(
            trial.position(crowd, far).distance(before) > 0.045,
            "tick {tick}"
        );
    }
}

#[test]
fn an_agent_near_the_target_turns_within_ten_ticks_when_the_target_moves() {
    for (side, delay) in [(64, 0), (4096, 0), (4096, 3)] {
        let mut trial = Trial::new(
            grid(side, side, |cell| cell.x == 20 && cell.y < 30),
            Seed(0),
        );
        let crowd = trial.add_crowd(&[kind(0.5, 3.0)]);
        let ids = trial.spawn(crowd, 0, &[vec2(5.0, 5.0), Vec2::splat(side as f32 - 2.0)]);
        trial.set_target(crowd, vec2(15.5, 5.5));
        trial.run(1.0);
        trial.set_target(crowd, vec2(16.5, 5.5));
        (0..=delay).for_each(|_| trial.tick());
        trial.set_target(crowd, vec2(24.5, 5.5));
        (0..10).for_each(|_| trial.tick());
        let velocity = trial.world.agent(crowd, ids[0]).unwrap().velocity;
        assert!(velocity.y > velocity.x, "{velocity} on {side}");
    }
}

#[test]
fn a_flow_field_covers_only_the_ground_that_its_agents_need() {
    let bytes = [256, 4096].map(|side| {
        let mut trial = Trial::new(
            grid(side, side, |cell| cell.x % 9 < 2 && cell.y % 9 < 4),
            Seed(0),
        );
        let crowd = trial.add_crowd(&[soldier()]);
        trial.set_target(crowd, Vec2::splat(50.5));
        trial.scatter(crowd, 0, 300, Vec2::ZERO, Vec2::splat(100.0));
        trial.run(3.0);
        assert!(
            trial
                .world
                .ids(crowd)
                .all(|id| trial.world.agent_distance(crowd, id).is_some())
        );
        trial.world.field_bytes()
    });
    assert!(
        bytes[1] < bytes[0] + 50_000 && bytes[1] < 1 << 20,
        "{bytes:?}"
    );
}

#[test]
fn a_crowd_comes_to_rest_after_passing_through_a_maze() {
    for seed in seeds(2) {
        let mut trial = Trial::new(serpentine(4, 8, 40), seed);
        let crowd = trial.add_crowd(&[kind(0.5, 3.0)]);
        trial.set_target(crowd, vec2(6.0, 31.0));
        trial.scatter(crowd, 0, 400, Vec2::ZERO, vec2(40.0, 17.0));
        let mut worst = 0.0_f32;
        trial.run(3.0);
        trial.run_until(87.0, |trial| {
            worst = worst.max(overlap(bodies_of(&trial.world, crowd)).0);
            false
        });
        let jitter = trial.jitter(crowd);
        println!("through a maze: overlap p99 {worst:.2} at worst, then jitter {jitter:.4}");
        assert_eq!(trial.count_where(crowd, |at| at.y < 17.0), 0);
        assert!(worst < 0.35 && jitter < 0.01, "{jitter} with {seed:?}");
    }
}

#[test]
fn the_wall_radius_and_not_radius_variation_decides_which_gaps_agents_fit() {
    // Each case is a radius, its variation, a wall radius, and whether the agents fit through a gap
    // of one metre.
    let bodies = [
        (0.5, 0.15, WallRadius::Body, true),
        (0.5, 0.5, WallRadius::Body, true),
        (0.6, 0.5, WallRadius::Body, false),
        (0.9, 0.0, WallRadius::Given(0.4), true),
        (0.3, 0.0, WallRadius::Given(0.7), false),
    ];
    for (seed, (radius, variation, wall_radius, passes)) in (0..).map(Seed).zip(bodies) {
        for cells in [1, 2, 4] {
            let level = grid(24 * cells, 9 * cells, |cell| {
                cell.x / cells == 12 && cell.y / cells != 4
            });
            let mut trial = Trial::new(level, seed);
            trial.cell_size = Vec2::splat(1.0 / cells as f32);
            let crowd = trial.add_crowd(&[changed(soldier(), |kind| {
                (kind.radius, kind.radius_variation) = (radius, variation);
                kind.wall_radius = wall_radius;
            })]);
            trial.set_target(crowd, vec2(22.0, 4.5));
            trial.scatter(crowd, 0, 12, Vec2::ZERO, vec2(11.0, 9.0));
            trial.run_until(25.0, |trial| {
                trial.count_where(crowd, |at| at.x < 13.0) == 0
            });
            let past = trial.count_where(crowd, |at| at.x > 13.0);
            assert_eq!(
                past,
                12 * usize::from(passes),
                "{radius} on {cells} cells a metre"
            );
        }
    }
}

#[test]
fn an_agent_stops_at_its_wall_radius_from_a_wall() {
    for (radius, wall_radius) in [(0.9, 0.2), (0.2, 0.45), (0.2, 1.3)] {
        let mut trial = Trial::new(grid(20, 9, |cell| cell.x >= 15), Seed(1));
        let crowd = trial.add_crowd(&[changed(soldier(), |kind| {
            (kind.radius, kind.wall_radius) = (radius, WallRadius::Given(wall_radius));
        })]);
        trial.set_rules(crowd, |rules| rules.allows_partial_path = true);
        trial.set_target(crowd, vec2(19.5, 4.5));
        let id = trial.spawn(crowd, 0, &[vec2(5.0, 4.5)])[0];
        trial.run(6.0);
        assert!(
            (15.0 - trial.position(crowd, id).x - wall_radius).abs() < 0.02,
            "{}",
            trial.position(crowd, id)
        );
        assert_eq!(trial.world.agent_distance(crowd, id), None);
    }
}
