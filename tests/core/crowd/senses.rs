//! These tests cover what agents see and hear, the distance that they keep, and the terrain that
//! they can cross.

use glam::{IVec2, Vec2, ivec2, vec2};
use shamble_core::crowd::{AgentState, Attack, CrowdEvent, CrowdId};

use crate::scene::{bodies_of, grid, overlap, spiral};
use crate::trial::*;

fn count_active(trial: &Trial, crowd: CrowdId) -> usize {
    let states = trial
        .world
        .ids(crowd)
        .map(|id| trial.world.agent_state(crowd, id));
    states.filter(|&state| state != AgentState::Idle).count()
}

#[test]
fn only_a_target_in_range_and_in_sight_is_chased() {
    for seed in seeds(2) {
        let mut trial = Trial::new(grid(60, 40, |cell| cell.x == 27 && cell.y < 30), seed);
        let crowd = trial.add_crowd(&[sentry(10.0, 0.0)]);
        trial.set_target(crowd, vec2(30.0, 20.0));
        let points = [vec2(39.0, 20.0), vec2(24.0, 20.0), vec2(30.0, 8.0)];
        let ids = trial.spawn(crowd, 0, &points);
        trial.run(20.0);
        assert_eq!(
            trial.world.agent_state(crowd, ids[0]),
            AgentState::Attacking
        );
        assert_eq!(trial.positions(crowd, &ids[1..]), points[1..]);
    }
}

#[test]
fn a_damaged_agent_alerts_its_neighbours_and_they_all_lose_interest_later() {
    for seed in seeds(2) {
        let mut trial = Trial::new(grid(200, 60, |_| false), seed);
        let crowd = trial.add_crowd(&[sentry(5.0, 0.0)]);
        trial.set_target(crowd, vec2(190.0, 10.0));
        let near = trial.scatter(crowd, 0, 40, Vec2::splat(5.0), Vec2::splat(10.0));
        trial.scatter(crowd, 0, 40, vec2(5.0, 45.0), Vec2::splat(10.0));
        trial.run(2.0);
        assert_eq!(count_active(&trial, crowd), 0);
        trial.world.damage(crowd, near[0], 1.0).unwrap();
        trial.run(2.0);
        assert_eq!(count_active(&trial, crowd), 40);
        trial.run(10.0);
        assert!(count_active(&trial, crowd) == 0 && trial.jitter(crowd) == 0.0);
        assert_eq!(trial.count_where(crowd, |at| at.x > 20.0), 40);
    }
}

#[test]
fn agents_that_hear_a_noise_walk_around_walls_to_reach_it() {
    for seed in seeds(2) {
        let mut trial = Trial::new(grid(80, 40, |cell| cell.x == 20 && cell.y < 18), seed);
        let (crowd, noise) = (
            trial.add_crowd(&[sentry(5.0, 0.0), soldier()]),
            vec2(28.0, 10.0),
        );
        trial.scatter(crowd, 0, 30, Vec2::splat(6.0), Vec2::splat(8.0));
        let unaffected = [
            trial.spawn(crowd, 0, &[vec2(70.0, 30.0)])[0],
            trial.spawn(crowd, 1, &[vec2(40.0, 10.0)])[0],
        ];
        trial
            .world
            .make_noise(crowd, trial.circle(noise, 25.0))
            .unwrap();
        trial.run(30.0);
        assert_eq!(trial.count_where(crowd, |at| at.distance(noise) < 8.0), 30);
        assert_eq!(
            trial.positions(crowd, &unaffected),
            [vec2(70.0, 30.0), vec2(40.0, 10.0)]
        );
        assert!(count_active(&trial, crowd) == 0 && trial.arrivals().is_empty());
    }
}

#[test]
fn wandering_agents_spread_out_slowly() {
    for seed in seeds(2) {
        let mut trial = Trial::new(
            grid(80, 80, |cell| cell.x % 16 < 3 && cell.y % 16 < 3),
            seed,
        );
        let crowd = trial.add_crowd(&[sentry(5.0, 1.0)]);
        let ids = trial.spawn(crowd, 0, &[Vec2::splat(41.0); 200]);
        trial.run(60.0);
        let (pace, points) = (trial.jitter(crowd), trial.positions(crowd, &ids));
        let spread = points
            .iter()
            .map(|at| at.distance(Vec2::splat(41.0)))
            .sum::<f32>()
            / 200.0;
        let speeds = ids
            .iter()
            .map(|&id| trial.world.agent(crowd, id).unwrap().velocity.length() / trial.unit);
        let fastest = speeds.fold(0.0, f32::max);
        println!("wanderers: pace {pace:.2}, {spread:.0} m out, fastest {fastest:.1}");
        assert!(
            (0.1..0.3).contains(&pace) && spread > 12.0 && fastest < 3.0,
            "{seed:?}"
        );
        assert!(overlap(bodies_of(&trial.world, crowd)).1 < 0.1);
    }
}

#[test]
fn archers_attack_from_their_distance_and_back_off_at_their_own_speed() {
    for seed in seeds(4) {
        let mut trial = Trial::new((seed.0 % 4 < 2).then(|| grid(100, 60, |_| false)), seed);
        let archer = changed(soldier(), |kind| {
            (kind.keep_distance, kind.attack) = (8.0, Some(Attack::new(8.0, 1.0)));
        });
        let (crowd, mut target) = (trial.add_crowd(&[archer]), vec2(70.0, 30.0));
        trial.set_target(crowd, target);
        let ids = trial.spawn(
            crowd,
            0,
            &Vec::from_iter((0..10).map(|index| vec2(50.0, 3.0 + index as f32 * 6.0))),
        );
        let gaps = |trial: &Trial, target: Vec2| {
            Vec::from_iter(
                trial
                    .positions(crowd, &ids)
                    .iter()
                    .map(|at| at.distance(target) - 1.0),
            )
        };
        trial.run(25.0);
        assert!(
            gaps(&trial, target)
                .iter()
                .all(|gap| (7.5..=8.0).contains(gap)),
            "{:?}",
            gaps(&trial, target)
        );
        let jitter = trial.jitter(crowd);
        assert!(jitter < 0.01, "{jitter}");
        trial.events.clear();
        trial.run(2.0);
        let attacks = trial.events.iter().map(|(_, _, event)| match event {
            CrowdEvent::Attacked(0, attackers) => attackers.len(),
            _ => 0,
        });
        assert_eq!(attacks.sum::<usize>(), 20);
        for _ in 0..240 {
            target.x -= 2.0 / 60.0;
            trial.set_target(crowd, target);
            let previous = trial.positions(crowd, &ids);
            trial.tick();
            assert!(
                previous
                    .iter()
                    .zip(trial.positions(crowd, &ids))
                    .all(|(before, at)| before.distance(at) < 3.3 / 60.0)
            );
        }
        assert!(
            gaps(&trial, target).iter().all(|&gap| gap > 7.0),
            "{:?}",
            gaps(&trial, target)
        );
    }
}

#[test]
fn more_archers_than_fit_in_a_ring_come_to_rest_outside_it() {
    for seed in seeds(2) {
        let mut trial = Trial::new(grid(80, 80, |_| false), seed);
        let (crowd, target) = (
            trial.add_crowd(&[changed(soldier(), |kind| kind.keep_distance = 6.0)]),
            Vec2::splat(40.0),
        );
        trial.set_target(crowd, target);
        trial.scatter(crowd, 0, 400, Vec2::ZERO, Vec2::splat(80.0));
        trial.run(40.0);
        let (jitter, (p99, _)) = (trial.jitter(crowd), overlap(bodies_of(&trial.world, crowd)));
        assert_eq!(trial.count_where(crowd, |at| at.distance(target) < 6.3), 0);
        assert!(jitter < 0.01 && p99 < 0.06, "{jitter}, {p99} with {seed:?}");
    }
}

#[test]
fn agents_cross_only_the_cells_that_their_layers_allow() {
    let is_water = |cell: IVec2| (18..24).contains(&cell.x) && cell.y < 26;
    let mut trial = Trial::new(grid(44, 30, |cell| cell.x == 30 && cell.y < 12), Seed(1));
    for cell in trial
        .level()
        .region()
        .cells()
        .filter(|&cell| is_water(cell))
    {
        trial.level().set_layers(cell, 0b10).unwrap();
    }
    let crowd = trial.add_crowd(&[soldier(), changed(soldier(), |kind| kind.layers = 0b10)]);
    trial.set_target(crowd, vec2(40.0, 4.0));
    let ids = [0, 1].map(|kind| trial.scatter(crowd, kind, 15, Vec2::splat(2.0), Vec2::splat(8.0)));
    let mut got_wet = [false; 2];
    trial.run_until(35.0, |trial| {
        for (got_wet, ids) in got_wet.iter_mut().zip(&ids) {
            *got_wet |= trial
                .positions(crowd, ids)
                .iter()
                .any(|at| is_water(at.as_ivec2()));
        }
        assert_eq!(
            trial.count_where(crowd, |at| at.x as i32 == 30 && at.y < 12.0),
            0
        );
        false
    });
    assert_eq!(got_wet, [false, true]);
    assert_eq!(trial.count_where(crowd, |at| at.x > 31.0), 30);
}

#[test]
fn a_cost_divides_the_speed_only_where_the_rules_say_so() {
    for (cost, cost_slows, speed) in [
        (4.0, false, 3.0),
        (4.0, true, 0.75),
        (0.5, true, 6.0),
        (50.0, true, 0.06),
    ] {
        let mut trial = Trial::new(grid(60, 3, |_| false), Seed(1));
        for x in 0..180 {
            trial.level().set_cost(ivec2(x % 60, x / 60), cost).unwrap();
        }
        let crowd = trial.add_crowd(&[soldier()]);
        trial.set_rules(crowd, |rules| rules.cost_slows = cost_slows);
        trial.set_target(crowd, vec2(58.0, 1.5));
        let id = trial.spawn(crowd, 0, &[vec2(2.0, 1.5)])[0];
        trial.run(1.0);
        let from = trial.position(crowd, id);
        trial.run(2.0);
        let walked = trial.position(crowd, id).distance(from) / 2.0;
        assert!(
            (walked / speed - 1.0).abs() < 0.02,
            "{walked} at cost {cost}"
        );
    }
}

#[test]
fn a_damaged_agent_does_not_chase_an_enemy_that_it_never_saw() {
    for seed in seeds(4) {
        for (enemy_x, has_target) in [(5.0, false), (45.0, false), (40.0, true)] {
            let mut trial = Trial::new((seed.0 % 4 < 2).then(|| grid(120, 20, |_| false)), seed);
            trial.add_team(1, dummy(), &[vec2(enemy_x, 10.0)]);
            let (crowd, ids) =
                trial.add_team(0, sentry(6.0, 0.0), &spiral(8, vec2(60.0, 10.0), 3.0));
            trial.set_target(crowd, has_target.then_some(vec2(110.0, 10.0)));
            trial.run(3.0);
            trial.world.damage(crowd, ids[0], 1.0).unwrap();
            trial.run(10.0);
            let expected = if has_target { 70.0..100.0 } else { 55.0..65.0 };
            assert_eq!(
                trial.count_where(crowd, |at| expected.contains(&at.x)),
                8,
                "{enemy_x}, {seed:?}"
            );
        }
    }
}

#[test]
fn an_agent_that_is_shot_chases_the_archer_and_no_other_enemy() {
    for seed in seeds(4) {
        let mut trial = Trial::new((seed.0 % 4 < 2).then(|| grid(120, 20, |_| false)), seed);
        trial.add_team(1, dummy(), &[vec2(48.0, 10.0)]);
        let (archers, archer) = trial.add_team(1, archer(0.0, 20.0), &[vec2(78.0, 10.0)]);
        trial.world.order_hold(archers, &archer);
        let tough = changed(sentry(6.0, 0.0), |kind| kind.health = 100.0);
        let (crowd, ids) = trial.add_team(0, tough, &[vec2(60.0, 10.0)]);
        trial.run(25.0);
        assert_eq!(trial.world.count(archers), 0, "{seed:?}");
        assert!(trial.position(crowd, ids[0]).x > 75.0, "{seed:?}");
    }
}

#[test]
fn each_agent_goes_to_a_noise_that_it_heard() {
    for seed in seeds(2) {
        let mut trial = Trial::new(grid(256, 256, |_| false), seed);
        let starts = Vec::from_iter(
            (0..100).map(|index| ivec2(index % 10, index / 10).as_vec2() * 24.0 + 10.0),
        );
        let (crowd, ids) = trial.add_team(0, sentry(3.0, 0.0), &starts);
        // The second noise is near the first, but too far away for the agent to hear.
        for offset in [8.0, 11.0] {
            for &start in &starts {
                let noise = trial.circle(start + Vec2::X * offset, 10.0);
                trial.world.make_noise(crowd, noise).unwrap();
            }
        }
        trial.run(6.0);
        for (at, start) in trial.positions(crowd, &ids).into_iter().zip(starts) {
            assert!(
                at.distance(start + Vec2::X * 8.0) < 1.2,
                "{at} from {start}"
            );
        }
    }
}
