//! These tests check that formations travel together, fill every slot and close up again.

use glam::{IVec2, Vec2, vec2};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;
use shamble_core::crowd::{AgentId, CrowdError, CrowdId};

use crate::scene::{grid, spiral};
use crate::trial::*;

/// Returns ranks of `across` slots, whose front is centred on `front`.
pub fn ranks(count: usize, across: usize, front: Vec2, facing: Vec2, spacing: f32) -> Vec<Vec2> {
    let offset = |index: usize| {
        vec2(
            -((index / across) as f32),
            (index % across) as f32 - (across - 1) as f32 / 2.0,
        )
    };
    (0..count)
        .map(|index| front + facing.rotate(offset(index)) * spacing)
        .collect()
}

/// Returns the longest distance from a slot to the nearest agent.
fn widest_hole(trial: &Trial, crowd: CrowdId, slots: &[Vec2]) -> f32 {
    let points = Vec::from_iter(trial.world.positions(crowd).map(|point| point / trial.unit));
    let gap = |slot: &Vec2| {
        points
            .iter()
            .map(|point| point.distance(*slot))
            .fold(f32::MAX, f32::min)
    };
    slots.iter().map(gap).fold(0.0, f32::max)
}

/// Runs until the formation stands, checks it, and returns the time until the last agent arrived.
fn form_up(
    trial: &mut Trial,
    crowd: CrowdId,
    ids: &[AgentId],
    slots: &[Vec2],
    facing: Vec2,
) -> f32 {
    trial.events.clear();
    trial.order_formation(crowd, ids, slots, facing);
    let time = trial.run_until(200.0, |trial| trial.arrivals().len() >= ids.len());
    let settling = trial.run_until(20.0, |trial| widest_hole(trial, crowd, slots) < 0.26);
    trial.run(3.0);
    println!(
        "{} agents arrived in {time:.1} s, and had filled every slot {settling:.1} s later",
        ids.len()
    );
    assert_eq!(trial.arrivals(), changed(ids.to_vec(), |ids| ids.sort()));
    assert!(settling < 4.0 && widest_hole(trial, crowd, slots) < 0.26);
    assert!(
        ids.iter()
            .all(|&id| trial.facing(crowd, id).dot(facing) > 0.999)
    );
    assert_eq!(trial.jitter(crowd), 0.0);
    time
}

#[test]
fn any_shape_is_filled_on_open_ground_with_little_detour() {
    for seed in seeds(8) {
        let mut random = Pcg32::seed_from_u64(seed.0);
        let mut trial = Trial::new((seed.0 % 4 < 2).then(|| grid(200, 200, |_| false)), seed);
        let (crowd, count) = (
            trial.add_crowd(&[soldier()]),
            [500, 24, 130][seed.0 as usize % 3],
        );
        let side = (count as f32).sqrt() * 1.6;
        let ids = trial.scatter(crowd, 0, count, vec2(30.0, 80.0), Vec2::splat(side));
        let (facing, front) = (
            Vec2::from_angle(random.random_range(0.0..6.3)),
            vec2(110.0, 100.0),
        );
        let slots = match seed.0 / 2 % 4 {
            0 => ranks(count, 25, front, facing, 1.2),
            1 => ranks(count, count / 4, front, facing, 1.05),
            2 => spiral(count + 200, front, 2.0).split_off(200),
            _ => ranks(count, 6, front, facing, 1.1),
        };
        let starts = trial.positions(crowd, &ids);
        let time = form_up(&mut trial, crowd, &ids, &slots, facing);
        let walks = starts
            .iter()
            .zip(trial.positions(crowd, &ids))
            .map(|(start, end)| start.distance(end));
        let straight = walks.fold(0.0, f32::max) / 3.0;
        assert!(
            time < 1.15 * straight + 2.0,
            "{time} s for {straight} s with {seed:?}"
        );
    }
}

/// Returns the least sum of squared distances over all assignments.
fn best_assignment(starts: &[Vec2], slots: &mut [Vec2]) -> f32 {
    let Some((start, rest)) = starts.split_first() else {
        return 0.0;
    };
    let cost_with = |index| {
        slots.swap(0, index);
        let cost = start.distance_squared(slots[0]) + best_assignment(rest, &mut slots[1..]);
        slots.swap(0, index);
        cost
    };
    (0..starts.len()).map(cost_with).fold(f32::MAX, f32::min)
}

#[test]
fn the_assignment_is_near_the_best_of_all_permutations() {
    let mut excess = Vec::new();
    for seed in seeds(24) {
        let mut trial = Trial::new(None, seed);
        let crowd = trial.add_crowd(&[soldier()]);
        let ids = trial.scatter(crowd, 0, 7, Vec2::ZERO, Vec2::splat(20.0));
        let mut slots = ranks(
            7,
            1 + seed.0 as usize % 7,
            Vec2::splat(10.0),
            Vec2::from_angle(seed.0 as f32),
            3.0,
        );
        let starts = trial.positions(crowd, &ids);
        form_up(&mut trial, crowd, &ids, &slots, Vec2::X);
        let cost: f32 = starts
            .iter()
            .zip(trial.positions(crowd, &ids))
            .map(|(start, end)| start.distance_squared(end))
            .sum();
        let best = best_assignment(&starts, &mut slots);
        assert!(cost < 1.2 * best, "{cost} against {best} with {seed:?}");
        excess.push(cost / best - 1.0);
    }
    assert!(
        excess.iter().sum::<f32>() < 0.02 * excess.len() as f32,
        "{excess:?}"
    );
}

#[test]
fn a_block_that_only_moves_keeps_its_shape_at_the_pace_of_the_slowest() {
    for seed in seeds(2) {
        let mut trial = Trial::new(grid(120, 40, |_| false), seed);
        let crowd = trial.add_crowd(&[
            changed(soldier(), |kind| kind.speed = 7.0),
            changed(soldier(), |kind| kind.speed = 2.0),
        ]);
        let starts = ranks(100, 10, vec2(20.0, 20.0), Vec2::X, 1.3);
        let ids = [
            trial.spawn(crowd, 0, &starts[..90]),
            trial.spawn(crowd, 1, &starts[90..]),
        ]
        .concat();
        trial.order_formation(
            crowd,
            &ids,
            &ranks(100, 10, vec2(110.0, 20.0), Vec2::X, 1.3),
            Vec2::X,
        );
        trial.run(10.0);
        for (start, now) in starts.iter().zip(trial.positions(crowd, &ids)) {
            assert!(
                now.distance(*start + vec2(20.0, 0.0)) < 0.5,
                "{start} is at {now}"
            );
        }
        ids[90..]
            .iter()
            .for_each(|&id| trial.world.despawn(crowd, id));
        assert!(
            trial
                .run_until(12.0, |trial| trial.arrivals().len() == 90)
                .is_finite()
        );
    }
}

#[test]
fn a_march_through_gates_and_round_walls_takes_about_as_long_as_a_move() {
    let levels: [fn(IVec2) -> bool; 4] = [
        |cell| cell.x == 60 && !(47..53).contains(&cell.y),
        |cell| cell.x == 66 && cell.y > 12,
        |cell| cell.x % 9 < 2 && cell.y % 9 < 2 && cell.x > 40 && cell.x < 68,
        |cell| {
            (cell.x == 45 && !(20..24).contains(&cell.y))
                || (cell.x == 67 && !(70..75).contains(&cell.y))
        },
    ];
    for (seed, level) in seeds(8).map(|seed| (seed, levels[seed.0 as usize / 2 % 4])) {
        let start = || {
            let mut trial = Trial::new(grid(120, 100, level), seed);
            let crowd = trial.add_crowd(&[soldier()]);
            (
                trial.scatter(crowd, 0, 500, vec2(4.0, 32.0), Vec2::splat(36.0)),
                crowd,
                trial,
            )
        };
        let (ids, crowd, mut trial) = start();
        trial.order_route(crowd, &ids, &[vec2(85.0, 50.0)]);
        let moving = trial.run_until(200.0, |trial| trial.arrivals().len() == 500);
        let (ids, crowd, mut trial) = start();
        let facing = [Vec2::X, Vec2::NEG_Y][seed.0 as usize % 2];
        let slots = ranks(500, 25, vec2(85.0, 50.0) + facing * 12.0, facing, 1.25);
        let time = form_up(&mut trial, crowd, &ids, &slots, facing);
        println!("a move took {moving:.1} s with {seed:?}");
        assert!(time < 1.3 * moving, "{seed:?}");
    }
}

#[test]
fn slots_on_both_sides_of_a_wall_and_in_mud_are_filled() {
    for seed in seeds(4) {
        let mut trial = Trial::new(grid(80, 60, |cell| cell.y == 30 && cell.x > 30), seed);
        for index in (0..100).filter(|_| seed.0 % 4 >= 2) {
            trial
                .level()
                .set_cost(IVec2::new(50 + index % 10, 32 + index / 10), 5.0)
                .unwrap();
        }
        let crowd = trial.add_crowd(&[soldier()]);
        let ids = trial.scatter(crowd, 0, 120, vec2(2.0, 2.0), Vec2::splat(20.0));
        let slots = [22.0, 38.5]
            .map(|y| ranks(60, 10, vec2(60.0, y), Vec2::X, 1.4))
            .concat();
        assert!(
            form_up(&mut trial, crowd, &ids, &slots, Vec2::X) < 45.0,
            "{seed:?}"
        );
    }
}

#[test]
fn slots_in_walls_in_sealed_rooms_or_on_each_other_move_to_free_ground() {
    let is_wall = |cell: IVec2| (cell - IVec2::new(40, 20)).abs().max_element() == 3;
    for seed in seeds(6) {
        let mut trial = Trial::new(grid(60, 40, is_wall), seed);
        let crowd = trial.add_crowd(&[soldier()]);
        let ids = trial.scatter(crowd, 0, 144, vec2(2.0, 10.0), Vec2::splat(20.0));
        let (front, spacing) = [
            (vec2(48.0, 20.0), 1.3),
            (vec2(30.0, 20.0), 0.0),
            (vec2(62.0, 20.0), 0.7),
        ][seed.0 as usize / 2 % 3];
        trial.order_formation(
            crowd,
            &ids,
            &ranks(144, 12, front, Vec2::X, spacing),
            Vec2::X,
        );
        let time = trial.run_until(45.0, |trial| trial.arrivals().len() == 144);
        trial.run(8.0);
        assert!(
            time.is_finite() && trial.jitter(crowd) == 0.0,
            "{} arrived with {seed:?}",
            trial.arrivals().len()
        );
        assert_eq!(
            trial.count_where(crowd, |at| at.distance(front) < 22.0),
            144
        );
    }
}

#[test]
fn a_formation_closes_up_after_a_blast_and_after_a_squad_has_passed() {
    for seed in seeds(4) {
        let mut trial = Trial::new(
            grid(90, 60, |cell| cell.x == 52 && (28..32).contains(&cell.y)),
            seed,
        );
        let (crowd, slots) = (
            trial.add_crowd(&[soldier()]),
            ranks(300, 20, vec2(50.0, 30.0), Vec2::X, 1.2),
        );
        let ids = trial.spawn(crowd, 0, &slots);
        form_up(&mut trial, crowd, &ids, &slots, Vec2::X);
        let blast = trial.circle(vec2(45.0, 30.0), 8.0);
        trial
            .world
            .knock_back_radius(crowd, blast, 50.0 * trial.unit)
            .unwrap();
        let squad = trial.scatter(crowd, 0, 40, vec2(36.0, 2.0), Vec2::splat(10.0));
        trial.order_route(crowd, &squad, &[vec2(41.0, 54.0)]);
        trial.run(1.0);
        assert!(widest_hole(&trial, crowd, &slots) > 2.0);
        trial.run(40.0);
        assert!(widest_hole(&trial, crowd, &slots) < 0.26, "{seed:?}");
        assert!(ids.iter().all(|&id| trial.facing(crowd, id).x > 0.999));
        assert_eq!(trial.arrivals().len(), 340);
    }
}

#[test]
fn agents_with_a_goal_each_end_on_their_own() {
    for seed in seeds(12) {
        let mut trial = Trial::new(grid(40, 40, |_| false), seed);
        let crowd = trial.add_crowd(&[soldier()]);
        let ids = trial.scatter(crowd, 0, 48, vec2(8.0, 26.0), vec2(24.0, 10.0));
        let goals = ranks(
            48,
            8,
            vec2(20.0, 20.0),
            Vec2::Y,
            [1.6, 1.2][seed.0 as usize / 2 % 2],
        );
        (ids.iter().zip(&goals)).for_each(|(&id, &goal)| trial.order_route(crowd, &[id], &[goal]));
        let time = trial.run_until(30.0, |trial| trial.arrivals().len() == 48);
        trial.run(5.0);
        let off = trial
            .positions(crowd, &ids)
            .iter()
            .zip(&goals)
            .map(|(at, goal)| at.distance(*goal))
            .fold(0.0, f32::max);
        assert!(
            time.is_finite() && off < 0.26,
            "{off} m off after {time} s with {seed:?}"
        );
    }
}

#[test]
fn agents_that_are_sent_to_one_point_one_by_one_come_to_rest() {
    for seed in seeds(2) {
        let mut trial = Trial::new(grid(40, 40, |_| false), seed);
        let crowd = trial.add_crowd(&[soldier()]);
        for _ in 0..20 {
            let ids = trial.spawn(crowd, 0, &[vec2(10.0, 20.0)]);
            trial.order_route(crowd, &ids, &[vec2(20.0, 20.0)]);
            trial.run(7.0);
        }
        trial.run(8.0);
        assert_eq!((trial.arrivals().len(), trial.jitter(crowd)), (20, 0.0));
        assert_eq!(
            trial.count_where(crowd, |at| at.distance(vec2(20.0, 20.0)) < 5.0),
            20
        );
    }
}

#[test]
fn a_bad_formation_is_refused_and_the_old_order_stays() {
    let mut trial = Trial::new(None, Seed(0));
    let (crowd, ids) = trial.add_team(0, soldier(), &spiral(3, Vec2::ZERO, 4.0));
    trial.world.despawn(crowd, ids[2]);
    let (slots, world) = ([vec2(9.0, 0.0), vec2(9.0, 2.0)], &mut trial.world);
    assert_eq!(
        world.order_formation(crowd, &[&ids[..], &ids[..]].concat(), &slots, Vec2::X),
        Ok(())
    );
    assert_eq!(
        world.order_formation(crowd, &ids, &slots[..1], Vec2::X),
        Err(CrowdError::TooFewSlots {
            slots: 1,
            agents: 2
        })
    );
    assert!(
        world
            .order_formation(crowd, &ids, &[Vec2::ZERO, Vec2::NAN], Vec2::X)
            .is_err()
    );
    assert!(
        world
            .order_formation(crowd, &ids, &[Vec2::ZERO, Vec2::ONE], Vec2::NAN)
            .is_err()
    );
    trial.run(5.0);
    assert!(widest_hole(&trial, crowd, &slots) < 0.26);
}
