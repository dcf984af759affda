//! Tests that many small squads reach their goals along paths, with few flow fields or none.

use glam::{IVec2, Vec2, ivec2, vec2};
use pathfinding::prelude::dijkstra;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;
use shamble_core::crowd::{AgentId, CrowdId};
use shamble_core::grid::Grid;

use crate::scene::{grid, spiral};
use crate::trial::*;

/// Returns the cost of the cheapest eight-way path, or `None` if there is none.
fn best_cost(level: &Grid, from: Vec2, to: Vec2) -> Option<f32> {
    let steps = |&cell: &IVec2| {
        let offsets = (0..9).map(|index| ivec2(index % 3 - 1, index / 3 - 1));
        let is_open = move |step: &IVec2| {
            [*step, step.with_x(0), step.with_y(0)]
                .iter()
                .all(|&step| !level.is_solid(cell + step))
        };
        let cost = move |step: IVec2| {
            step.as_vec2().length() * (level.cost(cell) + level.cost(cell + step)) * 500.0
        };
        offsets
            .filter(is_open)
            .map(move |step| (cell + step, cost(step) as u32))
    };
    Some(dijkstra(&from.as_ivec2(), steps, |&cell| cell == to.as_ivec2())?.1 as f32 / 1000.0)
}

/// Spawns one agent for each trip, and orders it to the end of that trip.
fn send_each(trial: &mut Trial, crowd: CrowdId, trips: &[[Vec2; 2]]) -> Vec<AgentId> {
    let send = |&[from, to]: &[Vec2; 2]| {
        let ids = trial.spawn(crowd, 0, &[from]);
        trial.order_route(crowd, &ids, &[to]);
        ids[0]
    };
    trips.iter().map(send).collect()
}

#[test]
fn each_agent_arrives_by_a_way_that_costs_little_more_than_the_best() {
    for seed in seeds(8) {
        let mut random = Pcg32::seed_from_u64(seed.0);
        let rubble = [0.05, 0.25][seed.0 as usize / 2 % 2];
        let mut level = grid(90, 90, |cell| {
            random.random_bool(rubble) || (cell.x % 30 == 29 && cell.y % 45 > 8)
        });
        for cell in level
            .region()
            .cells()
            .filter(|cell| seed.0 >= 4 && cell.x % 22 < 9 && cell.y % 26 < 12)
        {
            level
                .set_cost(cell, if seed.0 == 7 { 0.5 } else { 4.0 })
                .unwrap();
        }
        let mut any_point = || Vec2::ZERO.map(|_| random.random_range(0..90) as f32 + 0.5);
        let trips = std::iter::repeat_with(|| [any_point(), any_point()]);
        let trips = Vec::from_iter(
            trips
                .filter(|&[from, to]| {
                    !level.is_solid(from.as_ivec2()) && best_cost(&level, from, to).is_some()
                })
                .take(30),
        );
        let mut trial = Trial::new(level.clone(), seed);
        let crowd = trial.add_crowd(&[changed(soldier(), |kind| kind.radius = 0.3)]);
        let ids = send_each(&mut trial, crowd, &trips);
        let (mut costs, mut before, mut field_bytes) =
            (vec![0.0; ids.len()], trial.positions(crowd, &ids), 0);
        let seconds = trial.run_until(150.0, |trial| {
            let now = trial.positions(crowd, &ids);
            for ((cost, from), to) in costs.iter_mut().zip(&before).zip(&now) {
                *cost += from.distance(*to) * level.cost(from.midpoint(*to).as_ivec2());
            }
            (before, field_bytes) = (now, field_bytes.max(trial.world.field_bytes()));
            trial.arrivals().len() == ids.len()
        });
        assert!(
            seconds.is_finite() && field_bytes == 0,
            "{seconds} s and {field_bytes} bytes with {seed:?}"
        );
        for (([from, to], cost), end) in trips.into_iter().zip(costs).zip(before) {
            let best = best_cost(&level, from, to).unwrap();
            assert!(
                cost <= 1.2 * best + 4.0 && end.distance(to) < 1.5,
                "{cost} for {best} with {seed:?}"
            );
        }
    }
}

/// Returns the trips of a block of 450 agents to a formation beyond x = 128.
fn formation() -> Vec<[Vec2; 2]> {
    let slot = |index: i32| vec2(150.0, 140.0) + ivec2(index % 20, index / 20).as_vec2() * 1.5;
    let starts = spiral(450, vec2(105.0, 150.0), 1.5).into_iter();
    starts
        .zip(0..)
        .map(|(start, index)| [start, slot(index)])
        .collect()
}

#[test]
fn units_with_an_order_each_set_off_the_right_way_at_once_and_all_arrive() {
    for seed in seeds(2) {
        let mut trial = Trial::new(
            grid(256, 256, |cell| {
                cell.x == 128 && !(10..31).contains(&cell.y)
            }),
            seed,
        );
        let crowd = trial.add_crowd(&[soldier()]);
        let ids = send_each(&mut trial, crowd, &formation());
        trial.run(0.6);
        let heads_for_gap =
            |&&id: &&AgentId| trial.world.agent(crowd, id).unwrap().velocity.y < -1.5 * trial.unit;
        assert!(ids.iter().filter(heads_for_gap).count() > 430);
        let distance = trial.world.agent_distance(crowd, ids[0]).unwrap() / trial.unit;
        assert!((230.0..250.0).contains(&distance), "{distance}");
        assert!(
            trial
                .run_until(160.0, |trial| trial.arrivals().len() == 450)
                .is_finite()
        );
    }
}

#[test]
fn paths_follow_edits_and_do_not_hold_up_another_crowd() {
    let gaps = [128..132, 160..164];
    let mut trial = Trial::new(
        grid(256, 256, |cell| {
            cell.x == 128 && !gaps.iter().any(|gap| gap.contains(&cell.y))
        }),
        Seed(0),
    );
    let [army, wave] = [(); 2].map(|()| trial.add_crowd(&[soldier()]));
    let units = send_each(&mut trial, army, &formation()[..60]);
    let horde = trial.scatter(wave, 0, 100, vec2(90.0, 124.0), Vec2::splat(12.0));
    trial.order_route(wave, &horde, &[vec2(150.0, 130.0)]);
    trial.run(1.0);
    let distance = trial.world.agent_distance(wave, horde[0]).unwrap();
    (128..132).for_each(|y| _ = trial.level().set_solid(ivec2(128, y), true));
    assert!(
        trial
            .run_until(0.5, |trial| trial.world.agent_distance(wave, horde[0])
                > Some(distance + 15.0))
            .is_finite()
    );
    trial.run_until(60.0, |trial| {
        trial.arrivals().len() == units.len() + horde.len()
    });
    assert!(units.iter().all(|&id| trial.position(army, id).x > 140.0));
}

#[test]
fn a_squad_that_needs_a_wall_broken_gets_a_flow_field() {
    let mut level = grid(80, 80, |cell| cell.x == 40);
    level.set_breakable(ivec2(40, 40), 3.0, None).unwrap();
    let mut trial = Trial::new(level, Seed(0));
    let crowd = trial.add_crowd(&[soldier()]);
    let trips =
        Vec::from_iter((0..20).map(|row| [20.5, 60.5].map(|x| vec2(x, 10.5 + 3.0 * row as f32))));
    send_each(&mut trial, crowd, &trips);
    trial.run(20.0);
    assert!(trial.attacks_on_walls() > 10 && trial.arrivals().is_empty());
    _ = trial.level().set_solid(ivec2(40, 40), false);
    assert!(
        trial
            .run_until(60.0, |trial| trial.arrivals().len() == 20)
            .is_finite()
    );
}

#[test]
fn a_hundred_scattered_squads_make_a_small_save_and_all_arrive() {
    for seed in seeds(5) {
        let mut random = Pcg32::seed_from_u64(seed.0);
        let mut trial = Trial::new(grid(256, 256, |_| random.random_bool(0.05)), seed);
        let crowd = trial.add_crowd(&[soldier()]);
        for squad in trial
            .scatter(crowd, 0, 1000, Vec2::ZERO, Vec2::splat(256.0))
            .chunks(10)
        {
            trial.order_route(
                crowd,
                squad,
                &[Vec2::ZERO.map(|_| random.random_range(0.0..256.0))],
            );
        }
        for _ in 0..12 {
            trial.run(12.0);
            assert!(trial.world.save_crowd(crowd, label("")).len() < 8_000_000);
        }
        assert_eq!(trial.arrivals().len(), 1000);
    }
}
