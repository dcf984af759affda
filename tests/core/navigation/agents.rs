use std::collections::HashSet;

use glam::{IVec2, Vec2};
use shamble_core::grid::{DiagonalMode, Region};
use shamble_core::navigation::{Action, Agent, Event, Goal, Level, Motion, PathStatus};

use crate::oracle::{GridGenerator, Oracle, assert_close};
use crate::{cell, centre, level, open_level};

pub fn agent_at(level: &mut Level, cell: IVec2) -> Agent {
    let mut agent = Agent::default();
    teleport(level, &mut agent, cell);
    agent
}

pub fn teleport(level: &mut Level, agent: &mut Agent, cell: IVec2) {
    let id = agent.join(level);
    level.observe([(id, cell.as_vec2() + agent.settings.path.size as f32 / 2.0)]);
}

pub fn turn(level: &mut Level, agent: &mut Agent, target: IVec2) -> Action {
    agent.take_turn(level, Goal::Targets(&[centre(target)]))
}

pub fn cells_of(level: &mut Level, agents: &[Agent]) -> Vec<IVec2> {
    agents
        .iter()
        .map(|agent| agent.cell(level).unwrap())
        .collect()
}

/// This covers lone chasers, which search directly, and packs, which use a shared field.
#[test]
fn every_turn_follows_a_cheapest_path_among_the_others() {
    for seed in 0..200 {
        let mut generator = GridGenerator::new(seed, seed % 8 >= 4);
        let mut level = Level::new(generator.grid());
        let (mode, penalty) = (
            DiagonalMode::ALL[seed as usize % 4],
            (seed % 7) as f32 * 1.5,
        );
        let starts: HashSet<_> = (0..2 + seed % 9)
            .map(|_| generator.cell(level.grid()).to_array())
            .collect();
        let mut starts = Vec::from_iter(starts);
        starts.sort_unstable();
        let mut agents: Vec<_> = starts
            .iter()
            .map(|start| agent_at(&mut level, (*start).into()))
            .collect();
        let target = generator.cell(level.grid());
        for mover in (0..agents.len()).cycle().take(16) {
            let mut held = cells_of(&mut level, &agents);
            let from = held.swap_remove(mover);
            assert!(!held.contains(&from));
            held.retain(|cell| *cell != target);
            let agent = &mut agents[mover];
            agent.settings.path.diagonal_mode = mode;
            agent.settings.path.actor_cost = Some(penalty);
            let grid = level.grid().clone();
            let oracle = Oracle {
                held: &held,
                penalty: penalty.into(),
                ..Oracle::new(&grid, mode)
            };
            let best = oracle.costs_from(from).get(&target).copied();
            let asked = agent.find_path(&mut level, from, target).cells;
            assert_close(oracle.cost_of(&asked), best.unwrap_or(0.0));
            if grid.is_solid(target) {
                continue;
            }
            let walked = match turn(&mut level, agent, target) {
                Action::Move => [&[from], agent.remaining_path(&mut level)].concat(),
                Action::Wait => agent.remaining_path(&mut level).to_vec(),
                _ => continue,
            };
            assert_close(oracle.cost_of(&walked), best.unwrap_or(0.0));
            if mover == 1 {
                generator.edit(level.grid_mut());
            }
        }
    }
}

#[test]
fn actors_on_the_start_and_the_goal_leave_a_path() {
    let mut level = level("....#");
    let agents = [0, 3].map(|x| agent_at(&mut level, cell(x, 0)));
    let path = agents[0].find_path(&mut level, cell(0, 0), cell(3, 0));
    assert_eq!((path.status, path.cost), (PathStatus::Found, 3.0));
    assert_eq!(
        agents[0]
            .find_path(&mut level, cell(4, 0), cell(0, 0))
            .status,
        PathStatus::StartBlocked
    );
}

#[test]
fn a_mover_pays_nothing_for_its_own_cell() {
    let mut level = level("...\n...");
    let mut agent = agent_at(&mut level, cell(1, 0));
    agent.settings.path.actor_cost = Some(100.0);
    assert_eq!(
        agent.find_path(&mut level, cell(0, 0), cell(2, 0)).cost,
        2.0
    );
}

#[test]
fn actor_cost_chooses_between_queueing_and_going_round() {
    let outcome = |map: &str, actor_cost| {
        let mut level = level(map);
        let _blocker = agent_at(&mut level, cell(1, 0));
        let mut agent = agent_at(&mut level, cell(0, 0));
        agent.settings.path.actor_cost = actor_cost;
        (
            turn(&mut level, &mut agent, cell(4, 0)),
            agent.cell(&mut level).unwrap(),
        )
    };
    let two_corridors = ".....\n.###.\n.###.\n.....";
    assert_eq!(
        outcome(two_corridors, Some(7.0)),
        (Action::Move, cell(0, 1))
    );
    assert_eq!(
        outcome(two_corridors, Some(5.0)),
        (Action::Wait, cell(0, 0))
    );
    assert_eq!(outcome(two_corridors, None), (Action::Wait, cell(0, 0)));
    assert_eq!(outcome(".....", Some(1000.0)), (Action::Wait, cell(0, 0)));
}

#[test]
fn a_pack_surrounds_its_target_in_a_room() {
    let mut level = open_level(9);
    let mut agents = [0, 1, 2, 3].map(|x| agent_at(&mut level, cell(x, 4)));
    let mut round = || {
        agents
            .each_mut()
            .map(|agent| turn(&mut level, agent, cell(6, 4)))
    };
    assert!((0..20).any(|_| round() == [Action::Attack; 4]));
}

#[test]
fn it_does_not_attack_across_a_corner_that_it_could_not_cut() {
    let actions = DiagonalMode::ALL.map(|mode| {
        let mut level = level(".#\n..");
        let mut agent = agent_at(&mut level, cell(0, 0));
        agent.settings.path.diagonal_mode = mode;
        turn(&mut level, &mut agent, cell(1, 1))
    });
    assert_eq!(
        actions,
        [Action::Attack, Action::Move, Action::Attack, Action::Move]
    );
}

#[test]
fn teleports_swaps_and_departures_keep_one_actor_to_a_cell() {
    let mut level = level("....");
    let mut agents = [0, 0, 0].map(|x| agent_at(&mut level, cell(x, 0)));
    assert_eq!(
        cells_of(&mut level, &agents),
        [cell(0, 0), cell(1, 0), cell(2, 0)]
    );
    let ids = agents.each_mut().map(|agent| agent.join(&mut level));
    level.observe([(ids[0], centre(cell(2, 0))), (ids[2], centre(cell(3, 0)))]);
    assert_eq!(
        cells_of(&mut level, &agents),
        [cell(2, 0), cell(1, 0), cell(3, 0)]
    );
    level.observe([(ids[0], centre(cell(3, 0))), (ids[2], centre(cell(2, 0)))]);
    assert_eq!(
        [2, 3].map(|x| level.holder(cell(x, 0))),
        [Some(ids[2]), Some(ids[0])]
    );
    agents[0].leave(Some(&mut level));
    assert_eq!(level.holder(cell(3, 0)), None);

    *level.grid_mut() = level
        .grid()
        .resized(Region::new(cell(-5, -5), cell(9, 9)).unwrap());
    assert!(!level.expects(ids[2], centre(cell(2, 0))));
    teleport(&mut level, &mut agents[2], cell(2, 0));
    assert_eq!(level.holder(cell(2, 0)), Some(ids[2]));
}

#[test]
fn an_actor_with_no_room_takes_a_cell_once_there_is_some() {
    let mut level = level(".");
    let [mut first, mut second] = [0, 0].map(|x| agent_at(&mut level, cell(x, 0)));
    assert_eq!(level.holder(cell(0, 0)), Some(first.join(&mut level)));
    first.leave(Some(&mut level));
    teleport(&mut level, &mut second, cell(0, 0));
    assert_eq!(level.holder(cell(0, 0)), Some(second.join(&mut level)));
}

#[test]
fn a_wide_agent_attacks_a_target_in_a_narrow_gap() {
    let mut level = level(".....#\n......\n.....#");
    let mut agent = Agent::default();
    agent.settings.path.size = 2;
    teleport(&mut level, &mut agent, cell(0, 0));
    let actions = [(); 4].map(|()| turn(&mut level, &mut agent, cell(5, 1)));
    assert_eq!(
        actions,
        [Action::Move, Action::Move, Action::Move, Action::Attack]
    );
}

#[test]
fn it_ignores_a_target_beyond_its_sight() {
    let mut level = level(".....\n####.\n.....");
    let mut agent = agent_at(&mut level, cell(0, 0));
    agent.settings.sight_range = Some(6.0);
    assert_eq!(turn(&mut level, &mut agent, cell(0, 2)), Action::Wait);
    assert_eq!(turn(&mut level, &mut agent, cell(4, 2)), Action::Move);
}

#[test]
fn a_path_is_searched_once_while_nothing_changes() {
    let mut level = level("2.......");
    let mut agent = agent_at(&mut level, cell(0, 0));
    turn(&mut level, &mut agent, cell(7, 0));
    let first = level.statistics().expanded_cells;
    while turn(&mut level, &mut agent, cell(7, 0)) == Action::Move {}
    assert_eq!(level.statistics().expanded_cells, first);
}

#[test]
fn a_fast_agent_passes_every_waypoint_and_finishes_a_partial_path_once() {
    let mut level = level("...\n##.\n.#.");
    let mut agent = agent_at(&mut level, cell(0, 0));
    agent.settings.path.allow_partial = true;
    let mut position = centre(cell(0, 0));
    for expected in [Vec2::new(2.5, 1.0), centre(cell(2, 2)), centre(cell(2, 2))] {
        let mut motion = Motion::walked(position, 2.5, 1.0);
        agent.step(&mut level, Goal::Cells(&[cell(1, 2)]), &mut motion);
        position = motion.position();
        assert_eq!(position, expected);
    }
    let mut events = agent.events().to_vec();
    events.retain(|event| !matches!(event, Event::Moved(..)));
    let waypoints = [cell(1, 0), cell(2, 0), cell(2, 1), cell(2, 2)].map(Event::WaypointReached);
    assert_eq!(
        events,
        [
            &[Event::PathChanged][..],
            &waypoints,
            &[Event::NavigationFinished]
        ]
        .concat()
    );
}

#[test]
fn an_actor_pushed_into_a_wall_keeps_its_cell() {
    let mut level = level(".##");
    let mut agent = agent_at(&mut level, cell(0, 0));
    teleport(&mut level, &mut agent, cell(1, 0));
    assert_eq!(agent.cell(&mut level), Some(cell(0, 0)));
}
