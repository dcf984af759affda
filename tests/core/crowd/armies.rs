//! These tests check guards, attack-moves, focus fire, patrols and queued orders.

use glam::{Vec2, vec2};
use shamble_core::crowd::{AgentId, Attack, CrowdError, CrowdId, Kind, MAX_QUEUED_ORDERS};

use crate::formations::ranks;
use crate::scene::{grid, spiral};
use crate::trial::*;

/// Returns a field of 100 by 40 m, which has a grid for half of the seeds.
fn field(seed: Seed) -> Trial {
    Trial::new((seed.0 % 4 < 2).then(|| grid(100, 40, |_| false)), seed)
}

/// Adds agents of team 0 that stand still and do no harm.
fn add_dummies(trial: &mut Trial, health: f32, points: &[Vec2]) -> (CrowdId, Vec<AgentId>) {
    trial.add_team(0, changed(dummy(), |kind| kind.health = health), points)
}

/// Adds agents of team 1 that have arrived around `goal`.
fn add_guards(trial: &mut Trial, kind: Kind, count: usize, goal: Vec2) -> (CrowdId, Vec<AgentId>) {
    let (crowd, ids) = trial.add_team(1, kind, &spiral(count, goal - Vec2::X, 1.5));
    trial.order_route(crowd, &ids, &[goal]);
    trial.run(8.0);
    (crowd, ids)
}

#[test]
fn guards_kill_an_archer_and_return_to_their_places() {
    let mut losses = 0;
    for (seed, sight_range) in seeds(24).map(|seed| (seed, [0.0, 12.0][seed.0 as usize / 4 % 2])) {
        let mut trial = field(seed);
        let (army, ids) = add_guards(&mut trial, sentry(sight_range, 0.0), 10, vec2(20.0, 20.0));
        let posts = trial.positions(army, &ids);
        let (horde, _) = trial.add_team(
            0,
            archer(3.0, 4.0),
            &[vec2(20.0, 20.0) + Vec2::from_angle(seed.0 as f32) * (12.0 + seed.0 as f32 * 0.23)],
        );
        trial.run(30.0);
        assert_eq!(trial.world.count(horde), 0, "{seed:?}");
        losses += 10 - trial.world.count(army);
        let mut living = ids
            .iter()
            .zip(posts)
            .filter(|&(&id, _)| trial.world.is_alive(army, id));
        assert!(
            living.all(|(&id, post)| post.distance(trial.position(army, id)) < 0.6),
            "{seed:?}"
        );
        assert_eq!((trial.arrivals().len(), trial.jitter(army)), (10, 0.0));
    }
    // The archer is as fast as the guards, so it sometimes kills one at the edge of the guard
    // range.
    assert!(losses <= seeds(24).count() / 4, "{losses}");
}

#[test]
fn a_guard_goes_no_farther_than_its_guard_range_and_one_that_holds_does_not_go() {
    for seed in seeds(4) {
        for (guard_range, holds) in [(6.0, false), (15.0, false), (0.0, false), (6.0, true)] {
            let (mut trial, post) = (field(seed), vec2(20.0, 20.0));
            let (army, ids) = add_guards(
                &mut trial,
                changed(soldier(), |kind| kind.guard_range = guard_range),
                1,
                post,
            );
            if holds {
                trial.world.order_hold(army, &ids);
            }
            let (horde, lure) = trial.add_team(
                0,
                changed(dummy(), |kind| kind.speed = 2.0),
                &[post + vec2(3.0, 0.0)],
            );
            trial.order_route(horde, &lure, &[vec2(90.0, 20.0)]);
            let mut farthest = 0.0_f32;
            trial.run_until(25.0, |trial| {
                farthest = farthest.max(trial.position(army, ids[0]).distance(post));
                false
            });
            let allowed = if holds { 0.0 } else { guard_range };
            assert!(
                (farthest - allowed).abs() < 1.0,
                "{farthest} of {allowed} m with {seed:?}"
            );
            assert!(trial.position(army, ids[0]).distance(post) < 0.3);
        }
    }
}

#[test]
fn a_line_of_guards_waits_for_a_charge() {
    for seed in seeds(4) {
        let (mut trial, slots) = (field(seed), ranks(40, 20, vec2(20.0, 20.0), Vec2::X, 1.2));
        let (army, ids) = trial.add_team(1, fighter(9.0), &slots);
        trial.order_formation(army, &ids, &slots, Vec2::X);
        let (horde, _) = trial.add_team(
            0,
            fighter(9.0),
            &ranks(60, 20, vec2(45.0, 20.0), Vec2::NEG_X, 1.2),
        );
        trial.run_until(20.0, |trial| !trial.attackers(horde).is_empty());
        assert_eq!(trial.count_where(army, |at| at.x > 21.5), 0, "{seed:?}");
    }
}

#[test]
fn sleeping_guards_notice_an_enemy_at_the_edge_of_their_range() {
    for seed in seeds(4) {
        let mut trial = field(seed);
        let (army, _) = add_guards(
            &mut trial,
            changed(soldier(), |kind| kind.guard_range = 25.0),
            1,
            vec2(20.0, 20.0),
        );
        let (horde, enemy) = add_dummies(&mut trial, 1.0, &[vec2(95.0, 20.0)]);
        trial.run(5.0);
        assert_eq!(trial.world.sleeping(army), 1);
        trial
            .world
            .set_position(horde, enemy[0], vec2(45.0, 20.0) * trial.unit)
            .unwrap();
        assert!(
            trial
                .run_until(11.0, |trial| trial.world.count(horde) == 0)
                .is_finite(),
            "{seed:?}"
        );
    }
}

#[test]
fn an_agent_that_was_moved_behind_a_wall_finds_its_way_back() {
    for seed in seeds(4) {
        let mut trial = Trial::new(grid(40, 40, |cell| cell.x == 20 && cell.y > 6), seed);
        let (army, ids) = trial.add_team(1, soldier(), &[vec2(17.0, 20.0)]);
        trial.order_formation(army, &ids, &[vec2(17.0, 20.0)], Vec2::Y);
        trial.run(2.0);
        trial
            .world
            .set_position(army, ids[0], vec2(23.0, 20.0) * trial.unit)
            .unwrap();
        trial.run(15.0);
        assert!(trial.position(army, ids[0]).distance(vec2(17.0, 20.0)) < 0.26);
        assert_eq!(trial.arrivals(), ids);
    }
}

#[test]
fn an_attack_move_clears_the_enemies_by_the_way_and_a_move_does_not() {
    for seed in seeds(4) {
        for (kind, fights) in [
            (soldier(), true),
            (archer(0.0, 7.0), true),
            (archer(5.0, 7.0), true),
            (soldier(), false),
        ] {
            let mut trial = field(seed);
            let near = [
                spiral(5, vec2(35.0, 25.0), 2.0),
                spiral(5, vec2(60.0, 15.0), 2.0),
            ]
            .concat();
            let (horde, _) =
                add_dummies(&mut trial, 4.0, &[&near[..], &[vec2(99.0, 1.0)]].concat());
            let (army, ids) = trial.add_team(1, kind, &spiral(12, vec2(8.0, 20.0), 1.5));
            trial
                .world
                .order_move(army, &ids, vec2(90.0, 20.0) * trial.unit, fights, false)
                .unwrap();
            let time = trial.run_until(60.0, |trial| trial.arrivals().len() == 12);
            assert!(time.is_finite(), "{kind:?} with {seed:?}");
            assert_eq!(
                trial.world.count(horde),
                if fights { 1 } else { 11 },
                "{kind:?} with {seed:?}"
            );
            assert_eq!(
                trial.count_where(army, |at| at.distance(vec2(90.0, 20.0)) < 6.0),
                12
            );
        }
    }
}

#[test]
fn an_attack_move_ignores_an_enemy_that_it_sees_but_cannot_reach() {
    let mut trial = Trial::new(grid(60, 20, |_| false), Seed(0));
    (0..60).for_each(|x| {
        trial
            .level()
            .set_layers(glam::ivec2(x, 12), shamble_core::grid::SEE_THROUGH)
            .unwrap()
    });
    add_dummies(&mut trial, 1.0, &[vec2(30.0, 14.5)]);
    let (army, ids) = trial.add_team(1, soldier(), &[vec2(5.0, 10.0)]);
    trial.order_attack_move(army, &ids, vec2(55.0, 10.0));
    assert!(
        trial
            .run_until(18.0, |trial| trial.arrivals() == ids)
            .is_finite()
    );
}

#[test]
fn two_lines_fight_along_their_whole_front_and_the_larger_goes_on() {
    for seed in seeds(4) {
        let mut trial = field(seed);
        let (left, large) = trial.add_team(
            0,
            fighter(5.0),
            &ranks(240, 24, vec2(30.0, 20.0), Vec2::X, 1.2),
        );
        let (right, small) = trial.add_team(
            1,
            fighter(5.0),
            &ranks(120, 24, vec2(60.0, 20.0), Vec2::NEG_X, 1.2),
        );
        trial.order_attack_move(left, &large, vec2(85.0, 20.0));
        trial.order_attack_move(right, &small, vec2(10.0, 20.0));
        let time = trial.run_until(90.0, |trial| trial.world.count(right) == 0);
        trial.run(30.0);
        println!(
            "the battle took {time:.0} s, and {} are left",
            trial.world.count(left)
        );
        assert!(time < 50.0 && trial.world.count(left) > 110, "{seed:?}");
        assert_eq!(
            trial.count_where(left, |at| at.x > 72.0),
            trial.world.count(left)
        );
    }
}

#[test]
fn focus_fire_hits_only_its_enemy_and_then_the_queue_goes_on() {
    for (seed, kind) in
        seeds(8).map(|seed| (seed, [soldier(), archer(0.0, 9.0)][seed.0 as usize / 4 % 2]))
    {
        let mut trial = field(seed);
        let runner = changed(dummy(), |kind| (kind.health, kind.speed) = (30.0, 1.0));
        let (horde, enemies) = trial.add_team(
            0,
            runner,
            &[vec2(30.0, 20.0), vec2(20.0, 20.0), vec2(33.0, 23.0)],
        );
        trial.order_route(horde, &enemies[..1], &[vec2(60.0, 20.0)]);
        let (army, ids) = trial.add_team(1, kind, &spiral(8, vec2(8.0, 20.0), 1.5));
        trial
            .world
            .order_attack(army, &ids, (horde, enemies[0]))
            .unwrap();
        trial
            .world
            .order_move(army, &ids, vec2(80.0, 5.0) * trial.unit, false, true)
            .unwrap();
        let time = trial.run_until(40.0, |trial| {
            let is_dead = !trial.world.is_alive(horde, enemies[0]);
            assert!(
                is_dead
                    || enemies[1..]
                        .iter()
                        .all(|&id| trial.health(horde, id) == 30.0),
                "{seed:?}"
            );
            is_dead
        });
        assert!(time.is_finite(), "{seed:?}");
        trial.run(30.0);
        assert_eq!(
            trial.count_where(army, |at| at.distance(vec2(80.0, 5.0)) < 4.0),
            8
        );
    }
}

#[test]
fn focus_fire_ends_when_the_enemy_leaves_and_is_refused_on_a_friend() {
    let mut trial = field(Seed(0));
    let (horde, enemies) = add_dummies(&mut trial, 9.0, &[vec2(80.0, 20.0), vec2(80.0, 30.0)]);
    let (army, ids) = trial.add_team(1, soldier(), &[vec2(8.0, 20.0), vec2(8.0, 22.0)]);
    trial
        .world
        .order_attack(army, &ids[..1], (horde, enemies[0]))
        .unwrap();
    trial.world.despawn(horde, enemies[1]);
    assert_eq!(
        trial
            .world
            .order_attack(army, &ids[..1], (horde, enemies[1])),
        Ok(())
    );
    assert_eq!(
        trial.world.order_attack(army, &ids[..1], (army, ids[1])),
        Err(CrowdError::SameTeam(1))
    );
    trial.run(4.0);
    trial.world.set_enabled(horde, false);
    trial.run(4.0);
    assert!((18.0..21.0).contains(&trial.position(army, ids[0]).x));
}

#[test]
fn a_patrol_goes_round_for_ever_and_fights_on_the_way() {
    let route = [
        vec2(30.0, 10.0),
        vec2(30.0, 30.0),
        vec2(10.0, 30.0),
        vec2(10.0, 10.0),
    ];
    for seed in seeds(4) {
        let mut trial = field(seed);
        let (horde, _) = add_dummies(&mut trial, 5.0, &[vec2(35.0, 20.0), vec2(90.0, 20.0)]);
        let (army, ids) = trial.add_team(1, soldier(), &spiral(6, vec2(12.0, 10.0), 1.5));
        trial
            .world
            .order_patrol(army, &ids, &route.map(|point| point * trial.unit))
            .unwrap();
        let mut passed = [0; 6];
        trial.run_until(100.0, |trial| {
            for (passed, at) in passed.iter_mut().zip(trial.positions(army, &ids)) {
                *passed += usize::from(route[*passed % 4].distance(at) < 4.0);
            }
            false
        });
        assert!(
            passed.iter().all(|&count| count >= 12),
            "{passed:?} with {seed:?}"
        );
        assert_eq!((trial.world.count(horde), trial.arrivals().len()), (1, 0));
    }
}

#[test]
fn queued_orders_are_carried_out_in_turn_until_a_new_order_replaces_them() {
    let goals = [vec2(30.0, 8.0), vec2(30.0, 32.0), vec2(60.0, 32.0)];
    for (seed, count) in seeds(8).map(|seed| (seed, [1, 40][seed.0 as usize / 4 % 2])) {
        let mut trial = field(seed);
        let (army, ids) = trial.add_team(1, soldier(), &spiral(count, vec2(8.0, 8.0), 1.5));
        let queue = |trial: &mut Trial| {
            goals.map(|goal| {
                trial
                    .world
                    .order_move(army, &ids, goal * trial.unit, false, true)
                    .unwrap()
            })
        };
        queue(&mut trial);
        let mut passed = vec![0; count];
        trial.run_until(40.0, |trial| {
            for (passed, at) in passed.iter_mut().zip(trial.positions(army, &ids)) {
                *passed += usize::from(
                    goals
                        .get(*passed)
                        .is_some_and(|goal| goal.distance(at) < 6.5),
                );
            }
            false
        });
        assert_eq!(
            (passed, trial.arrivals().len()),
            (vec![3; count], 3 * count),
            "{seed:?}"
        );
        queue(&mut trial);
        trial.order_route(army, &ids, &[vec2(70.0, 32.0)]);
        trial.run(20.0);
        assert_eq!(trial.count_where(army, |at| at.x > 63.0), count);
    }
}

#[test]
fn a_queue_past_its_limit_is_refused() {
    let mut trial = field(Seed(0));
    let (army, ids) = trial.add_team(1, soldier(), &[vec2(8.0, 8.0)]);
    let mut queue = || {
        trial
            .world
            .order_move(army, &ids, vec2(30.0, 8.0), true, true)
    };
    assert!((0..=MAX_QUEUED_ORDERS).all(|_| queue().is_ok()));
    assert_eq!(queue(), Err(CrowdError::TooManyQueuedOrders));
}

#[test]
fn a_kind_that_does_no_damage_does_not_go_after_enemies() {
    let worker = changed(soldier(), |kind| {
        kind.attack = Some(Attack {
            damage: 0.0,
            ..Attack::new(0.5, 1.0)
        })
    });
    for seed in seeds(4) {
        let mut trial = field(seed);
        let (army, ids) = trial.add_team(
            1,
            worker,
            &[vec2(20.0, 17.0), vec2(20.0, 23.0), vec2(5.0, 25.0)],
        );
        add_dummies(&mut trial, 9.0, &[vec2(22.0, 20.0)]);
        trial.order_route(army, &ids[1..2], &[vec2(20.0, 23.0)]);
        trial.order_attack_move(army, &ids[2..], vec2(40.0, 25.0));
        trial.run(14.0);
        let ends = [vec2(20.0, 17.0), vec2(20.0, 23.0), vec2(40.0, 25.0)];
        assert!(
            trial
                .positions(army, &ids)
                .iter()
                .zip(ends)
                .all(|(at, end)| at.distance(end) < 0.3),
            "{seed:?}"
        );
    }
}

#[test]
fn an_archer_stands_for_each_wind_up_and_walks_on_between() {
    let kind = changed(archer(0.0, 8.0), |kind| {
        kind.attack.as_mut().unwrap().windup = 0.4
    });
    for (seed, has_order) in seeds(8).map(|seed| (seed, seed.0 % 8 < 4)) {
        let mut trial = field(seed);
        let (army, ids) = trial.add_team(1, kind, &[vec2(5.0, 10.0)]);
        if has_order {
            add_dummies(&mut trial, 100.0, &[vec2(25.0, 14.0)]);
            trial.order_route(army, &ids, &[vec2(40.0, 10.0)]);
        } else {
            trial.set_target(army, vec2(40.0, 10.0));
        }
        for _ in 0..20 * 60 {
            let (shots, before) = (trial.attackers(army).len(), trial.position(army, ids[0]));
            trial.tick();
            assert!(
                trial.attackers(army).len() == shots || trial.position(army, ids[0]) == before,
                "{seed:?}"
            );
        }
        assert!(
            trial.attackers(army).len() >= 5 && trial.position(army, ids[0]).x > 38.5,
            "{seed:?}"
        );
    }
}

#[test]
fn changing_orders_never_makes_an_agent_attack_sooner() {
    for seed in seeds(6) {
        let mut trial = field(seed);
        let (horde, enemy) = add_dummies(&mut trial, 1000.0, &[vec2(21.2, 20.0)]);
        let (army, ids) = trial.add_team(1, soldier(), &[vec2(20.0, 20.0)]);
        let mut hits = Vec::new();
        for tick in 0..1200 {
            match tick % (53 + 7 * seed.0) {
                0 => trial
                    .world
                    .order_attack(army, &ids, (horde, enemy[0]))
                    .unwrap(),
                20 => trial.world.clear_orders(army, &ids),
                _ => {}
            }
            let health = trial.health(horde, enemy[0]);
            trial.tick();
            hits.extend((trial.health(horde, enemy[0]) < health).then_some(tick));
        }
        assert!(
            hits.len() >= 19 && hits.windows(2).all(|pair| pair[1] - pair[0] >= 59),
            "{hits:?} with {seed:?}"
        );
    }
}
