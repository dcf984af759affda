//! Tests that work and memory do not grow with the number of movers, and of targets in walls.

use glam::{IVec2, Vec2, vec2};
use shamble_core::navigation::{
    Action, Agent, Event, Goal, Level, Motion, Navigator, PathStatus, TargetGroup,
};

use crate::agents::{agent_at, cells_of, teleport, turn};
use crate::oracle::GridGenerator;
use crate::{cell, centre, level, open_level};

#[test]
fn agents_with_goals_of_their_own_take_no_field() {
    let mut level = open_level(300);
    for number in 0..60 {
        let mut agent = Agent::default();
        (agent.settings.sight_range, agent.settings.path.size) = (Some(40.0), 1 + number % 2);
        teleport(&mut level, &mut agent, cell(number * 4, 0));
        assert_eq!(
            turn(&mut level, &mut agent, cell(number * 4, 20)),
            Action::Move
        );
    }
    assert_eq!(level.statistics().field_builds, 0);
}

#[test]
fn navigators_arrive_when_there_is_no_room_for_their_fields() {
    let mut level = open_level(1000);
    (0..990).for_each(|x| level.grid_mut().set_solid(cell(x, 3), x % 9 != 0).unwrap());
    let mut walkers =
        Vec::from_iter((0..60).map(|number| (Navigator::default(), centre(cell(number * 10, 0)))));
    for _ in 0..30 {
        for (number, (navigator, position)) in walkers.iter_mut().enumerate() {
            navigator.settings.sight_range = (number % 5 == 0).then_some(30.0);
            let (mut motion, target) = (
                Motion::walked(*position, 1.0, 1.0),
                vec2(number as f32 * 10.0, 9.0),
            );
            navigator.step(
                &mut level,
                Goal::Targets(&[target, vec2(900.0, 900.0)][..=number % 2]),
                &mut motion,
            );
            *position = motion.position();
        }
    }
    assert!(walkers.iter().all(|(_, position)| position.y == 9.0));
    assert!(level.statistics().bytes < 70 << 20);
}

#[test]
fn chasing_a_group_matches_chasing_a_list_of_its_targets() {
    for seed in 0..60 {
        let mut generator = GridGenerator::new(seed, false);
        let grid = generator.grid_of(cell(30, 20));
        let (mut levels, start) = (
            [(); 2].map(|()| Level::new(grid.clone())),
            generator.cell(&grid),
        );
        let (mut agents, mut group) = (
            levels.each_mut().map(|level| agent_at(level, start)),
            TargetGroup::default(),
        );
        for _ in 0..12 {
            let points = [(); 14].map(|()| centre(generator.cell(&grid)) + 0.3);
            group.place(&points);
            let left_out = (seed % 2 == 1).then_some(13);
            let goals = [
                Goal::Targets(&points[..left_out.unwrap_or(14)]),
                Goal::Group(&group, left_out),
            ];
            let [one, other] = [0, 1].map(|at| {
                (
                    agents[at].take_turn(&mut levels[at], goals[at]),
                    agents[at].cell(&mut levels[at]),
                )
            });
            assert_eq!(one, other, "seed {seed}");
        }
        let [attacks, others] = agents.map(|agent| {
            Vec::from_iter(
                agent
                    .events()
                    .iter()
                    .copied()
                    .filter(|event| matches!(event, Event::Attacked(_))),
            )
        });
        assert_eq!(attacks, others);
    }
}

#[test]
fn a_horde_shares_the_way_to_a_target_that_is_walled_off() {
    let mut level = open_level(120);
    (0..120).for_each(|y| level.grid_mut().set_solid(cell(60, y), true).unwrap());
    let mut agents = Vec::from_iter(
        (0..150).map(|number| agent_at(&mut level, cell(number % 10 * 3, number / 10 * 7))),
    );
    for round in 0..200 {
        let before = level.statistics().expanded_cells;
        for agent in &mut agents {
            agent.settings.path.allow_partial = true;
            turn(&mut level, agent, cell(110, 40 + round.min(152) / 8));
        }
        assert!(
            round < 2 || level.statistics().expanded_cells == before,
            "round {round}"
        );
    }
    assert!(
        cells_of(&mut level, &agents)
            .iter()
            .all(|at| at.manhattan_distance(cell(59, 59)) < 20)
    );
    assert_eq!(agents[0].path(&mut level).status, PathStatus::Partial);
}

#[test]
fn a_target_in_a_wall_or_off_the_edge_is_reached_from_its_own_side() {
    let map = ".........\n########.\n.........";
    for (target, end) in [
        (vec2(2.5, 1.05), cell(3, 0)),
        (vec2(2.5, 1.5), cell(2, 2)),
        (vec2(-0.1, 0.5), cell(1, 0)),
    ] {
        let mut level = level(map);
        let mut agent = agent_at(&mut level, cell(0, 2));
        assert!(
            (0..30)
                .any(|_| agent.take_turn(&mut level, Goal::Targets(&[target])) == Action::Attack)
        );
        assert_eq!(agent.cell(&mut level), Some(end));
        let mut motion = Motion::walked(centre(cell(0, 2)), 30.0, 1.0);
        assert_eq!(
            Navigator::default().step(&mut level, Goal::Targets(&[target]), &mut motion),
            Some(Event::TargetReached)
        );
        assert!(motion.position().distance(target) < 0.55);
    }
}

#[test]
fn an_actor_that_is_put_back_during_its_glide_takes_that_cell() {
    for glided in [0.1, 0.7] {
        let mut level = level(".....");
        let mut agent = agent_at(&mut level, IVec2::ZERO);
        turn(&mut level, &mut agent, cell(4, 0));
        agent.glide(
            &mut level,
            &mut Motion::walked(Vec2::splat(0.5), glided, 1.0),
        );
        teleport(&mut level, &mut agent, IVec2::ZERO);
        assert_eq!(agent.cell(&mut level), Some(IVec2::ZERO));
    }
}
