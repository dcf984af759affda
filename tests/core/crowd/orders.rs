//! These tests check that agents follow orders, report their arrival once and then rest.

use glam::{Vec2, ivec2, vec2};
use shamble_core::crowd::{
    AgentId, AgentState, CrowdError, CrowdEvent, CrowdId, MAX_FIELD_BYTES, MAX_ORDERS,
};

use crate::scene::{bodies_of, grid, overlap, spiral};
use crate::trial::*;

fn sorted(ids: &[AgentId]) -> Vec<AgentId> {
    changed(ids.to_vec(), |ids| ids.sort())
}

fn middle(points: &[Vec2]) -> Vec2 {
    points.iter().sum::<Vec2>() / points.len() as f32
}

fn is_idle(trial: &Trial, crowd: CrowdId) -> bool {
    (trial.world.ids(crowd)).all(|id| trial.world.agent_state(crowd, id) == AgentState::Idle)
}

#[test]
fn a_squad_gathers_around_its_goal_reports_once_and_rests() {
    for (count, seed) in [1, 7, 60, 600]
        .into_iter()
        .flat_map(|count| seeds(4).map(move |seed| (count, seed)))
    {
        let level = (seed.0 % 4 < 2).then(|| grid(90, 60, |cell| cell.x == 35 && cell.y < 40));
        let mut trial = Trial::new(level, seed);
        let (crowd, goal) = (trial.add_crowd(&[soldier()]), vec2(65.3, 30.6));
        trial.set_target(crowd, vec2(2.0, 2.0));
        let ids = trial.scatter(crowd, 0, count, vec2(2.0, 15.0), Vec2::splat(30.0));
        trial.order_route(crowd, &ids, &[goal]);
        let time = trial.run_until(80.0, |trial| trial.arrivals().len() >= count);
        trial.run(5.0);
        let points = trial.positions(crowd, &ids);
        let disc = (count as f32 * 0.3).sqrt();
        let farthest = points
            .iter()
            .map(|at| at.distance(goal))
            .fold(0.0, f32::max);
        let off = middle(&points).distance(goal);
        println!(
            "{count}: {time:.0} s, {:.2} discs wide, {:.2} off",
            farthest / disc,
            off / disc
        );
        assert_eq!(trial.arrivals(), sorted(&ids), "{seed:?}");
        assert!(farthest < 1.6 * disc && off < 0.35 * disc, "{seed:?}");
        assert!(
            trial.jitter(crowd) == 0.0 && is_idle(&trial, crowd),
            "{seed:?}"
        );
        let (_, max_overlap) = overlap(bodies_of(&trial.world, crowd));
        assert!(max_overlap < 0.06, "{max_overlap} with {seed:?}");
    }
}

#[test]
fn a_squad_passes_through_a_standing_army() {
    for seed in seeds(4) {
        let [free, through] = [0, 1800].map(|standing| {
            let mut trial = Trial::new(grid(140, 80, |_| false), seed);
            let crowd = trial.add_crowd(&[soldier(); 2]);
            let army = trial.spawn(crowd, 1, &spiral(standing, vec2(70.0, 40.0), 1.2));
            let squad = trial.scatter(crowd, 0, 200, vec2(10.0, 30.0), Vec2::splat(20.0));
            trial.run(1.0);
            let (holds, posts) = (seed.0 % 4 >= 2, trial.positions(crowd, &army));
            if holds {
                trial.world.order_hold(crowd, &army);
            }
            trial.order_route(crowd, &squad, &[vec2(120.0, 40.0)]);
            let time = trial.run_until(120.0, |trial| trial.arrivals().len() >= 198);
            trial.run(25.0);
            let jitter = trial.jitter(crowd);
            let away = posts
                .iter()
                .zip(trial.positions(crowd, &army))
                .map(|(post, at)| post.distance(at));
            let mean = away.clone().sum::<f32>() / 1800.0;
            let displaced = away.filter(|&away| away > 0.5).count();
            println!("through {standing}, holding {holds}: {time:.1} s, jitter {jitter:.4}");
            println!("{displaced} agents displaced, by a mean of {mean:.1} m");
            assert!(
                jitter < 0.01 && mean < 1.5 && (!holds || displaced <= 2),
                "{seed:?}"
            );
            time
        });
        assert!(through < 2.0 * free, "{seed:?}");
    }
}

#[test]
fn a_route_is_walked_in_order_and_reported_at_its_end() {
    let route = [
        vec2(50.0, 10.0),
        vec2(50.0, 50.0),
        vec2(10.0, 50.0),
        vec2(10.0, 10.0),
    ];
    for seed in seeds(4) {
        let level = (seed.0 % 4 < 2)
            .then(|| grid(60, 60, |cell| cell.x == 30 && (5..55).contains(&cell.y)));
        let mut trial = Trial::new(level, seed);
        let crowd = trial.add_crowd(&[soldier()]);
        let ids = trial.scatter(crowd, 0, 50, Vec2::splat(5.0), Vec2::splat(10.0));
        trial.order_route(crowd, &ids, &route);
        trial.run(0.5);
        let left = trial.world.agent_distance(crowd, ids[0]).unwrap() / trial.unit;
        assert!((150.0..175.0).contains(&left), "{left}");
        let mut passed = [0; 50];
        let time = trial.run_until(90.0, |trial| {
            for (passed, at) in passed.iter_mut().zip(trial.positions(crowd, &ids)) {
                *passed += usize::from(
                    route
                        .get(*passed)
                        .is_some_and(|next| next.distance(at) < 7.0),
                );
            }
            !trial.arrivals().is_empty() && passed == [4; 50]
        });
        println!("a route of 160 m: {time:.0} s");
        assert!((45.0..80.0).contains(&time), "{time} with {seed:?}");
        trial.run(10.0);
        assert_eq!(trial.arrivals(), sorted(&ids));
    }
}

#[test]
fn a_chased_node_is_followed_and_attacked_until_it_is_removed() {
    for seed in seeds(2) {
        let mut trial = Trial::new(grid(60, 40, |cell| cell.x == 30 && cell.y > 8), seed);
        let (crowd, target) = (trial.add_crowd(&[soldier()]), vec2(5.0, 35.0));
        trial.set_target(crowd, target);
        let ids = trial.scatter(crowd, 0, 12, vec2(5.0, 5.0), Vec2::splat(8.0));
        let (chasers, mut chased) = (&ids[..4], trial.circle(vec2(45.0, 10.0), 0.5));
        trial.world.order_chase(crowd, chasers, 7, chased).unwrap();
        for _ in 0..25 * 60 {
            chased.center.y += trial.unit / 60.0;
            trial.input(crowd).chased = vec![(7, Some(chased.into()))];
            trial.tick();
        }
        assert!(
            trial
                .positions(crowd, chasers)
                .iter()
                .all(|at| at.distance(vec2(45.0, 35.0)) < 3.0)
        );
        assert_eq!(trial.arrivals(), sorted(chasers));
        let attacks = trial.events.iter().map(|(_, _, event)| match event {
            CrowdEvent::AttackedChased(7, attackers) => attackers.len(),
            _ => 0,
        });
        assert!(attacks.sum::<usize>() > 6);
        trial.input(crowd).chased = vec![(7, None)];
        trial.run(30.0);
        assert_eq!(trial.count_where(crowd, |at| at.distance(target) < 4.0), 12);
    }
}

#[test]
fn an_order_replaces_the_target_until_it_is_cleared() {
    let mut trial = Trial::new(grid(60, 20, |_| false), Seed(1));
    let crowd = trial.add_crowd(&[soldier()]);
    trial.set_target(crowd, vec2(55.0, 10.0));
    let ids = trial.spawn(
        crowd,
        0,
        &[vec2(20.0, 3.0), vec2(20.0, 10.0), vec2(20.0, 17.0)],
    );
    trial.world.order_hold(crowd, &ids[..1]);
    trial.order_route(crowd, &ids[1..2], &[vec2(5.0, 10.0)]);
    trial.run(15.0);
    assert_eq!(
        trial
            .positions(crowd, &ids)
            .iter()
            .map(|at| at.x.round())
            .collect::<Vec<_>>(),
        [20.0, 5.0, 54.0]
    );
    trial.world.clear_orders(crowd, &ids);
    trial.run(20.0);
    assert_eq!(trial.count_where(crowd, |at| at.x > 52.0), 3);
}

#[test]
fn squads_that_cross_and_swap_places_all_arrive() {
    for seed in seeds(2) {
        let mut trial = Trial::new(
            grid(100, 100, |cell| cell.x % 14 < 3 && cell.y % 14 < 3),
            seed,
        );
        let crowd = trial.add_crowd(&[soldier()]);
        for index in 0..12 {
            let out = Vec2::from_angle(index as f32 * std::f32::consts::TAU / 12.0) * 38.0;
            let ids = trial.scatter(crowd, 0, 40, out + 45.0, Vec2::splat(10.0));
            trial.order_route(crowd, &ids, &[50.0 - out]);
        }
        let time = trial.run_until(90.0, |trial| trial.arrivals().len() == 480);
        println!("twelve squads across a circle of 76 m: {time:.0} s");
        trial.run(6.0);
        assert!(time < 70.0 && trial.jitter(crowd) == 0.0, "{seed:?}");
    }
}

#[test]
fn a_goal_in_a_wall_or_off_the_grid_moves_to_the_nearest_free_ground() {
    for (goal, end) in [
        (vec2(21.0, 5.5), vec2(19.5, 5.5)),
        (vec2(-500.0, 5.5), vec2(0.5, 5.5)),
    ] {
        let mut trial = Trial::new(grid(30, 12, |cell| cell.x >= 20), Seed(0));
        let crowd = trial.add_crowd(&[soldier()]);
        let ids = trial.spawn(crowd, 0, &[vec2(10.0, 2.0)]);
        trial.order_route(crowd, &ids, &[goal]);
        trial.run(6.0);
        assert!(
            trial.position(crowd, ids[0]).distance(end) < 0.6,
            "{}",
            trial.position(crowd, ids[0])
        );
        assert_eq!(trial.arrivals(), ids);
    }
}

#[test]
fn agents_wait_until_a_walled_off_goal_becomes_reachable() {
    for allows_partial_path in [false, true] {
        let mut trial = Trial::new(grid(40, 12, |cell| cell.x == 20), Seed(0));
        let crowd = trial.add_crowd(&[soldier()]);
        trial.set_rules(crowd, |rules| {
            rules.allows_partial_path = allows_partial_path
        });
        let ids = trial.scatter(crowd, 0, 20, vec2(2.0, 2.0), Vec2::splat(8.0));
        trial.order_route(crowd, &ids, &[vec2(30.0, 6.0)]);
        trial.run(15.0);
        assert_eq!(
            trial.count_where(crowd, |at| at.x > 14.0),
            20 * usize::from(allows_partial_path)
        );
        assert!(trial.arrivals().is_empty() && trial.jitter(crowd) < 0.01);
        trial.level().set_solid(ivec2(20, 1), false).unwrap();
        trial.run(40.0);
        assert_eq!(trial.arrivals(), sorted(&ids));
    }
}

#[test]
fn a_bad_order_is_refused_and_dead_ids_are_skipped() {
    let mut trial = Trial::new(grid(40, 12, |_| false), Seed(0));
    let crowd = trial.add_crowd(&[soldier()]);
    let ids = trial.spawn(crowd, 0, &[vec2(2.0, 2.0), vec2(2.0, 8.0)]);
    trial.world.despawn(crowd, ids[0]);
    trial.order_route(
        crowd,
        &[ids[0], ids[1], ids[1], AgentId::from(-7)],
        &[vec2(12.0, 8.0)],
    );
    let (world, nan) = (&mut trial.world, vec2(f32::NAN, 0.0));
    assert_eq!(
        world.order_route(crowd, &ids, &[]),
        Err(CrowdError::NoWaypoints)
    );
    assert!(world.order_route(crowd, &ids, &[Vec2::ONE, nan]).is_err());
    let bad = trial.circle(nan, 1.0);
    assert!(trial.world.order_chase(crowd, &ids, 7, bad).is_err());
    assert!(trial.world.make_noise(crowd, bad).is_err());
    trial.run(5.0);
    assert_eq!(
        trial.arrivals(),
        [ids[1]],
        "{:?}",
        trial.world.agent(crowd, ids[1])
    );
}

#[test]
fn orders_past_the_limit_are_refused_until_some_have_ended() {
    let mut trial = Trial::new(None, Seed(0));
    let crowd = trial.add_crowd(&[soldier()]);
    let points = spiral(MAX_ORDERS + 1, Vec2::ZERO, 9.0);
    let ids = trial.spawn(crowd, 0, &points);
    let order = |trial: &mut Trial, index: usize| {
        trial
            .world
            .order_route(crowd, &[ids[index]], &[points[index] + 0.5])
    };
    (0..MAX_ORDERS).for_each(|index| order(&mut trial, index).unwrap());
    assert_eq!(
        order(&mut trial, MAX_ORDERS),
        Err(CrowdError::TooManyOrders)
    );
    // An order that replaces another does not count against the limit.
    let again = trial
        .world
        .order_route(crowd, &ids[..1], &[points[0] - 0.5]);
    assert_eq!(again, Ok(()));
    trial.run(3.0);
    assert_eq!(trial.arrivals().len(), MAX_ORDERS);
    assert_eq!(order(&mut trial, MAX_ORDERS), Ok(()));
}

#[test]
fn hundreds_of_long_orders_are_all_followed_within_the_memory_limit() {
    let mut trial = Trial::new(
        grid(700, 700, |cell| cell.x % 25 < 12 && cell.y % 25 < 12),
        Seed(0),
    );
    let crowd = trial.add_crowd(&[soldier()]);
    let ids = trial.scatter(crowd, 0, 300, Vec2::ZERO, Vec2::splat(700.0));
    let goals = Vec::from_iter(
        trial
            .positions(crowd, &ids)
            .iter()
            .map(|&at| (at + 350.0) % 700.0),
    );
    ids.iter()
        .zip(&goals)
        .for_each(|(&id, &goal)| trial.order_route(crowd, &[id], &[goal]));
    let gaps = |trial: &Trial| {
        Vec::from_iter(
            ids.iter()
                .zip(&goals)
                .map(|(&id, goal)| trial.position(crowd, id).distance(*goal)),
        )
    };
    let (before, mut most) = (gaps(&trial), 0);
    trial.run_until(30.0, |trial| {
        most = most.max(trial.world.field_bytes());
        false
    });
    let least = before
        .iter()
        .zip(gaps(&trial))
        .map(|(before, after)| before - after)
        .fold(f32::MAX, f32::min);
    println!(
        "300 orders: {} MiB, and the slowest gained {least:.0} of 90 m",
        most >> 20
    );
    assert!(most < MAX_FIELD_BYTES + 2 * 704 * 704 * 18 && least > 30.0);
}

#[test]
fn one_order_may_replace_as_many_as_the_limit_allows() {
    let mut trial = Trial::new(None, Seed(0));
    let points = spiral(MAX_ORDERS, Vec2::ZERO, 9.0);
    let (crowd, ids) = trial.add_team(0, soldier(), &points);
    (ids.iter().zip(&points)).for_each(|(&id, &at)| trial.order_route(crowd, &[id], &[at + 0.5]));
    assert_eq!(trial.world.order_route(crowd, &ids, &[Vec2::X]), Ok(()));
}
