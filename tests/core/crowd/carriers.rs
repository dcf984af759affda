//! These tests check agents that a body of the game carries, and agents that are hidden.

use glam::{Vec2, vec2};
use shamble_core::crowd::{AgentId, CrowdId};
use shamble_core::instances::{Drawing, View};

use crate::scene::{grid, spiral};
use crate::trial::*;

fn carry(trial: &mut Trial, crowd: CrowdId, id: AgentId, at: Vec2) {
    let body = trial.circle(at, 0.5);
    trial
        .world
        .set_carrier(crowd, id, Some((3, body.center)))
        .unwrap();
    trial.input(crowd).chased = vec![(3, Some(body.into()))];
}

fn drawn(trial: &mut Trial, crowd: CrowdId) -> usize {
    Drawing::default()
        .instances(&mut trial.world, crowd, &View::default())
        .count()
}

#[test]
fn a_carried_agent_follows_its_carrier_through_a_pack_and_goes_on_when_that_is_gone() {
    for seed in seeds(4) {
        let mut trial = Trial::new((seed.0 % 4 < 2).then(|| grid(60, 40, |_| false)), seed);
        let (pack, others) = trial.add_team(0, dummy(), &spiral(150, vec2(30.0, 20.0), 1.1));
        let (crowd, ids) = trial.add_team(
            0,
            changed(soldier(), |kind| kind.radius = 1.0),
            &[vec2(5.0, 5.0)],
        );
        trial.order_route(crowd, &ids, &[vec2(55.0, 35.0)]);
        carry(&mut trial, crowd, ids[0], vec2(15.0, 20.0));
        for tick in 0..600 {
            let at = vec2(15.0 + tick as f32 / 20.0, 20.0);
            trial.input(crowd).chased = vec![(3, Some(trial.circle(at, 0.5).into()))];
            trial.tick();
            assert!(
                trial.position(crowd, ids[0]).distance(at) < 0.01,
                "{seed:?}"
            );
            let nearest = trial
                .positions(pack, &others)
                .into_iter()
                .map(|other| other.distance(at))
                .fold(f32::MAX, f32::min);
            assert!(nearest > 1.2, "{nearest} in tick {tick} with {seed:?}");
        }
        let velocity = trial.world.agent(crowd, ids[0]).unwrap().velocity / trial.unit;
        assert!(
            velocity.distance(Vec2::X * 3.0) < 0.3 && drawn(&mut trial, crowd) == 0,
            "{velocity} with {seed:?}"
        );
        trial.input(crowd).chased = vec![(3, None)];
        trial.run(12.0);
        assert_eq!(
            (trial.arrivals(), drawn(&mut trial, crowd)),
            (ids, 1),
            "{seed:?}"
        );
    }
}

#[test]
fn a_carried_agent_is_fought_but_neither_strikes_back_nor_is_moved() {
    for seed in seeds(4) {
        let mut trial = Trial::new((seed.0 % 4 < 2).then(|| grid(60, 40, |_| false)), seed);
        let (army, _) = trial.add_team(1, fighter(1.0), &spiral(30, vec2(10.0, 20.0), 1.2));
        let (crowd, ids) = trial.add_team(0, fighter(60.0), &[vec2(50.0, 5.0)]);
        let at = vec2(30.0, 20.0);
        carry(&mut trial, crowd, ids[0], at);
        trial
            .world
            .set_velocities(crowd, &ids, &[Vec2::X * trial.unit], 5.0)
            .unwrap();
        let time = trial.run_until(40.0, |trial| {
            trial.world.count(crowd) == 0 || trial.position(crowd, ids[0]).distance(at) > 0.01
        });
        assert!(time.is_finite(), "{seed:?}");
        assert_eq!(
            (
                trial.world.count(army),
                trial.world.count(crowd),
                drawn(&mut trial, crowd)
            ),
            (30, 0, 0),
            "{seed:?}"
        );
    }
}

#[test]
fn hiding_agents_and_corpses_changes_only_the_picture() {
    let [plain, with_hiding] = [false, true].map(|hides| {
        let mut trial = Trial::new(None, Seed(0));
        let (crowd, ids) = trial.add_team(0, soldier(), &spiral(20, Vec2::ZERO, 1.2));
        trial.set_target(crowd, vec2(30.0, 0.0));
        trial.world.set_visible(crowd, &ids[..5], !hides);
        let mut counts = vec![drawn(&mut trial, crowd)];
        for id in [ids[0], ids[10]] {
            trial.world.damage(crowd, id, 1e6).unwrap();
        }
        // These agents take the entries of the dead ones.
        trial.spawn(crowd, 0, &[vec2(-9.0, 0.0), vec2(-9.0, 3.0)]);
        trial.run(0.2);
        counts.push(drawn(&mut trial, crowd));
        trial.world.set_visible(crowd, &ids[10..11], !hides);
        counts.push(drawn(&mut trial, crowd));
        trial.world.set_visible(crowd, &ids[..2], true);
        counts.push(drawn(&mut trial, crowd));
        trial.world.set_visible(crowd, &ids, !hides);
        (counts, trial.world.checksum(None))
    });
    assert_eq!(
        (plain.0, with_hiding.0),
        (vec![20, 22, 22, 22], vec![15, 17, 16, 18])
    );
    assert_eq!(plain.1, with_hiding.1);
}
