//! These tests cover fights between teams and attacks on breakable walls.

use glam::{IVec2, Vec2, ivec2, vec2};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;
use shamble_core::crowd::{AgentState, Attack, CrowdEvent, CrowdId, Kind};

use crate::scene::grid;
use crate::trial::*;

/// Sets up two armies of `count` agents, each the mirror image of the other.
fn battle(count: usize, seed: Seed, has_grid: bool) -> (Trial, [CrowdId; 2]) {
    let mut random = Pcg32::seed_from_u64(seed.0);
    let ranks = (0..count).map(|index| {
        vec2(
            30.0 - (index / 20) as f32 * 1.3,
            12.0 + (index % 20) as f32 * 1.3,
        ) + vec2(random.random(), random.random()) * 0.25
    });
    let left = Vec::from_iter(ranks);
    let right = Vec::from_iter(left.iter().map(|at| vec2(80.0 - at.x, at.y)));
    let mut trial = Trial::new(has_grid.then(|| grid(80, 50, |_| false)), seed);
    let armies =
        [(1, left), (2, right)].map(|(team, points)| trial.add_team(team, fighter(4.0), &points).0);
    (trial, armies)
}

#[test]
fn step_order_gives_neither_side_of_a_mirrored_battle_an_advantage() {
    for (has_grid, steps_in_turn) in [(true, false), (true, true), (false, false)] {
        let margins = Vec::from_iter(seeds(16).map(|seed| {
            let (mut trial, armies) = battle(80, seed, has_grid);
            trial.steps_in_turn = steps_in_turn;
            let time = trial.run_until(120.0, |trial| {
                armies.iter().any(|&army| trial.world.count(army) == 0)
            });
            assert!(time.is_finite(), "{seed:?}");
            trial.world.count(armies[0]) as i32 - trial.world.count(armies[1]) as i32
        }));
        let count = margins.len() as f32;
        let mean = margins.iter().sum::<i32>() as f32 / count;
        let error = margins
            .iter()
            .map(|&margin| (margin as f32 - mean).powi(2))
            .sum::<f32>()
            .sqrt()
            / count;
        println!("the first army's margin, in turn {steps_in_turn}: {mean:.1} ± {error:.1} of 80");
        assert!(mean.abs() < 3.0 * error);
    }
}

#[test]
fn two_equal_fighters_kill_each_other() {
    for steps_in_turn in [false, true] {
        let mut trial = Trial::new(grid(20, 9, |_| false), Seed(0));
        trial.steps_in_turn = steps_in_turn;
        let sides = [(0, 5.0), (7, 15.0)]
            .map(|(team, x)| trial.add_team(team, fighter(3.0), &[vec2(x, 4.5)]).0);
        trial.run(8.0);
        assert_eq!(sides.map(|side| trial.world.count(side)), [0, 0]);
    }
}

#[test]
fn armies_meet_in_a_front_and_do_not_mix() {
    for seed in seeds(2) {
        let (mut trial, [left, right]) = battle(400, seed, true);
        trial.run(12.0);
        let is_inner = |at: Vec2| (18.0..32.0).contains(&at.y);
        assert_eq!(trial.count_where(left, |at| is_inner(at) && at.x > 44.0), 0);
        assert_eq!(
            trial.count_where(right, |at| is_inner(at) && at.x < 36.0),
            0
        );
        let deaths = trial.events.iter().map(|(_, _, event)| match event {
            CrowdEvent::Died(deaths) => deaths.len(),
            _ => 0,
        });
        let dead = 800 - trial.world.count(left) - trial.world.count(right);
        assert!(deaths.sum::<usize>() == dead && dead > 60, "{dead}");
    }
}

#[test]
fn an_agent_attacks_the_nearest_enemy_by_path_and_ignores_its_own_team() {
    let mut trial = Trial::new(grid(60, 40, |cell| cell.x == 20 && cell.y < 38), Seed(1));
    let dummy = changed(fighter(2.0), |kind| (kind.speed, kind.attack) = (0.0, None));
    let chaser = trial.add_team(1, fighter(1.0), &[vec2(22.0, 5.0)]).0;
    let friend = trial.add_team(1, dummy, &[vec2(24.0, 7.0)]).0;
    let [hidden, open] =
        [(2, 18.0), (3, 40.0)].map(|(team, x)| trial.add_team(team, dummy, &[vec2(x, 5.0)]).0);
    let counts =
        |trial: &Trial| [chaser, friend, hidden, open].map(|crowd| trial.world.count(crowd));
    trial.run(10.0);
    assert_eq!(counts(&trial), [1, 1, 1, 0]);
    trial.run(30.0);
    assert_eq!(counts(&trial), [1, 1, 0, 0]);
    assert_eq!(trial.jitter(chaser), 0.0);
}

#[test]
fn an_attack_lands_after_its_windup_and_misses_an_enemy_that_has_left() {
    let first_attack_time = |windup: f32, flees_at: f32| {
        let mut trial = Trial::new(None, Seed(0));
        let attack = changed(Attack::new(0.5, 1.0), |attack| {
            (attack.windup, attack.damage) = (windup, 2.5)
        });
        trial.add_team(
            0,
            changed(soldier(), |kind| kind.attack = Some(attack)),
            &[Vec2::ZERO],
        );
        let victim = trial
            .add_team(
                1,
                changed(fighter(10.0), |kind| kind.attack = None),
                &[Vec2::X],
            )
            .0;
        let id = trial.world.ids(victim).next().unwrap();
        trial.run(flees_at);
        trial
            .world
            .set_position(victim, id, Vec2::X * 100.0)
            .unwrap();
        trial.run(1.0);

        let attacks = Vec::from_iter(trial.events.iter().filter(|(.., event)| match event {
            CrowdEvent::AttackedCrowd(crowd, _) => *crowd == victim,
            _ => false,
        }));
        assert_eq!(
            trial.world.agent(victim, id).unwrap().health,
            10.0 - 2.5 * attacks.len() as f32
        );
        attacks.first().map(|(time, ..)| *time)
    };
    let start = first_attack_time(0.0, 2.0).unwrap();
    assert!((first_attack_time(0.4, 2.0).unwrap() - start - 0.4).abs() < 0.001);
    assert_eq!(first_attack_time(0.4, start + 0.2), None);
}

#[test]
fn agents_with_a_hold_order_attack_enemies_in_range_without_moving() {
    let mut trial = Trial::new(grid(60, 20, |_| false), Seed(1));
    let archer = changed(fighter(3.0), |kind| {
        kind.attack = Some(Attack::new(12.0, 0.5))
    });
    let posts = Vec::from_iter((0..10).map(|index| vec2(5.0, 4.0 + index as f32 * 1.2)));
    let guards = trial.add_team(1, archer, &posts).0;
    let ids = changed(Vec::from_iter(trial.world.ids(guards)), |ids| ids.sort());
    trial.world.order_hold(guards, &ids);
    let raiders = trial.add_team(2, fighter(1.0), &[vec2(50.0, 10.0); 20]).0;
    trial.run(20.0);
    assert_eq!(trial.world.count(raiders), 0);
    assert_eq!(trial.positions(guards, &ids), posts);
}

/// Returns whether the cell is on a square wall around the cell (40, 40).
fn is_enclosing_wall(cell: IVec2) -> bool {
    (cell - 40).abs().max_element() == 10
}

#[test]
fn a_walled_off_crowd_walks_up_to_the_wall_only_if_partial_paths_are_allowed() {
    for seed in seeds(2) {
        let mut trial = Trial::new(grid(80, 80, is_enclosing_wall), seed);
        let crowd = trial.add_crowd(&[soldier()]);
        trial.set_target(crowd, vec2(36.0, 40.5));
        trial.scatter(crowd, 0, 100, vec2(2.0, 10.0), vec2(10.0, 60.0));
        trial.run(5.0);
        assert_eq!(trial.count_where(crowd, |at| at.x > 13.0), 0);
        trial.set_rules(crowd, |rules| rules.allows_partial_path = true);
        trial.run(35.0);
        assert_eq!(
            trial.count_where(crowd, |at| at.distance(vec2(30.0, 40.5)) < 14.0
                && at.x < 30.0),
            100
        );
        assert!(trial.count_where(crowd, |at| at.x > 29.0) >= 8);
        let jitter = trial.jitter(crowd);
        assert!(jitter < 0.01, "{jitter} with {seed:?}");
    }
}

#[test]
fn the_cheapest_breakable_wall_is_attacked_until_the_game_opens_it() {
    let (near, far) = (ivec2(30, 40), ivec2(40, 30));
    for (seed, (near_cost, radius, expected)) in
        (0..)
            .map(Seed)
            .zip([(5.0, 0.5, near), (300.0, 0.5, far), (5.0, 0.9, near)])
    {
        let mut trial = Trial::new(grid(80, 80, is_enclosing_wall), seed);
        for offset in -1..=1 {
            trial
                .level()
                .set_breakable(near + IVec2::Y * offset, near_cost, None)
                .unwrap();
            trial
                .level()
                .set_breakable(far + IVec2::X * offset, 60.0, None)
                .unwrap();
        }
        let crowd = trial.add_crowd(&[changed(soldier(), |kind| kind.radius = radius)]);
        trial.set_target(crowd, Vec2::splat(40.5));
        let ids = trial.scatter(crowd, 0, 12, vec2(5.0, 35.0), Vec2::splat(10.0));
        trial.run(25.0);
        let attacked_cells = trial.events.iter().flat_map(|(.., event)| match event {
            CrowdEvent::AttackedCells(cells) => cells.clone(),
            _ => Vec::new(),
        });
        let attacked_cells = Vec::from_iter(attacked_cells);
        assert!(
            attacked_cells.len() > 10
                && attacked_cells
                    .iter()
                    .all(|own| own.cell.chebyshev_distance(expected) <= 1),
            "{attacked_cells:?} with {seed:?}"
        );
        assert!(
            ids.iter()
                .any(|&id| trial.world.agent_state(crowd, id) == AgentState::Attacking)
        );
        assert_eq!(
            trial.count_where(crowd, |at| (at - 40.5).abs().max_element() < 10.5),
            0
        );
        let time = trial.run_until(40.0, |trial| {
            for (.., event) in std::mem::take(&mut trial.events) {
                if let CrowdEvent::AttackedCells(cells) = event {
                    cells
                        .iter()
                        .for_each(|own| trial.level().set_solid(own.cell, false).unwrap());
                }
            }
            trial.count_where(crowd, |at| at.distance(Vec2::splat(40.5)) < 7.0) == 12
        });
        assert!(time.is_finite(), "{seed:?}");
    }
}

/// Returns a fighter with too much health to die in a test.
fn tough_fighter(radius: f32, speed: f32) -> Kind {
    changed(fighter(1e6), |kind| {
        (kind.radius, kind.speed) = (radius, speed)
    })
}

#[test]
fn a_larger_or_faster_fighter_stops_at_its_enemy() {
    for (seed, (radius, speed)) in
        (0..)
            .map(Seed)
            .zip([(0.5, 6.0), (0.8, 3.0), (0.8, 9.0), (2.5, 4.0), (0.2, 12.0)])
    {
        for has_grid in [true, false] {
            let mut trial = Trial::new(has_grid.then(|| grid(120, 30, |_| false)), seed);
            let (attackers, _) =
                trial.add_team(1, tough_fighter(radius, speed), &[vec2(10.0, 15.0)]);
            let (defenders, victim) = trial.add_team(0, fighter(1e6), &[vec2(20.0, 15.0)]);
            trial.run(3.0);
            let before = trial.position(defenders, victim[0]);
            trial.events.clear();
            trial.run(10.0);
            assert!(
                trial.position(defenders, victim[0]).distance(before) < 0.1,
                "{radius} at {speed}"
            );
            assert_eq!(
                [attackers, defenders].map(|crowd| trial.attackers(crowd).len()),
                [10, 10]
            );
        }
    }
}

#[test]
fn a_front_holds_against_larger_faster_enemies_and_against_greater_numbers() {
    for seed in seeds(2) {
        for (kind, count, is_ordered) in [
            (tough_fighter(0.9, 7.0), 30, false),
            (tough_fighter(0.9, 7.0), 30, true),
            (fighter(1e6), 600, false),
        ] {
            let mut trial = Trial::new(grid(160, 12, |_| false), seed);
            let (attackers, _) = trial.add_team(1, kind, &[]);
            let ids = trial.scatter(attackers, 0, count, Vec2::ZERO, vec2(70.0, 12.0));
            if is_ordered {
                trial.order_route(attackers, &ids, &[vec2(155.0, 6.0)]);
            }
            let (defenders, _) = trial.add_team(0, fighter(1e6), &[]);
            let ids = trial.scatter(defenders, 0, 150, vec2(75.0, 0.0), vec2(20.0, 12.0));
            let middle =
                |trial: &Trial| trial.positions(defenders, &ids).iter().sum::<Vec2>().x / 150.0;
            trial.run(15.0);
            let before = middle(&trial);
            trial.run(20.0);
            let drift = middle(&trial) - before;
            println!("{count} drive 150 back by {drift:.2} m in 20 s");
            assert!(drift.abs() < 1.5, "{count}, ordered {is_ordered}, {seed:?}");
        }
    }
}

#[test]
fn a_fighter_keeps_hitting_an_enemy_that_runs_away() {
    for seed in seeds(2) {
        let mut trial = Trial::new(grid(200, 9, |_| false), seed);
        let (chasers, _) = trial.add_team(1, tough_fighter(0.5, 9.0), &[vec2(2.0, 4.5)]);
        let (runners, ids) = trial.add_team(0, tough_fighter(0.5, 7.0), &[vec2(5.0, 4.5)]);
        trial.order_route(runners, &ids, &[vec2(198.0, 4.5)]);
        trial.run(4.0);
        trial.events.clear();
        trial.run(20.0);
        assert!(
            trial.attackers(chasers).len() >= 19,
            "{}",
            trial.attackers(chasers).len()
        );
    }
}

#[test]
fn a_crowd_breaks_a_door_sooner_than_one_agent() {
    for (seed, side) in (0..).map(Seed).zip([0.25, 0.5, 1.5]) {
        let [one, many] = [1, 150].map(|count| {
            let cells = |metres: f32| (metres / side) as i32;
            let mut trial = Trial::new(
                grid(cells(30.0), cells(30.0), |cell| cell.y == cells(21.0)),
                seed,
            );
            trial.cell_size = Vec2::splat(side);
            for x in cells(15.0)..cells(16.5) {
                trial
                    .level()
                    .set_breakable(ivec2(x, cells(21.0)), 10.0, None)
                    .unwrap();
            }
            let crowd = trial.add_crowd(&[soldier()]);
            trial.set_target(crowd, vec2(15.0, 27.0));
            trial.scatter(crowd, 0, count, vec2(5.0, 3.0), vec2(20.0, 15.0));
            trial.run(10.0);
            trial.events.clear();
            trial.run(10.0);
            trial.attacks_on_walls()
        });
        assert!(
            one == 10 && many >= 30,
            "{one} and {many} on cells of {side}"
        );
    }
}

#[test]
fn nobody_arrives_at_a_goal_while_a_breakable_wall_is_in_the_way() {
    let mut trial = Trial::new(grid(30, 9, |_| false), Seed(0));
    (0..9).for_each(|y| {
        trial
            .level()
            .set_breakable(ivec2(20, y), 1.0, None)
            .unwrap()
    });
    let crowd = trial.add_crowd(&[soldier()]);
    let ids = trial.scatter(crowd, 0, 40, Vec2::ZERO, Vec2::splat(9.0));
    trial.order_route(crowd, &ids, &[vec2(21.5, 4.5)]);
    trial.run(20.0);
    assert!(
        trial.arrivals().is_empty() && trial.attacks_on_walls() > 10,
        "{:?} {}",
        trial.positions(crowd, &trial.arrivals()),
        trial.attacks_on_walls()
    );
    (0..9).for_each(|y| trial.level().set_solid(ivec2(20, y), false).unwrap());
    trial.run(15.0);
    assert_eq!(trial.arrivals().len(), 40);
}
