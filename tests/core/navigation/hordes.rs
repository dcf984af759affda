//! Tests of hordes, which share one field that includes actor penalties.

use std::collections::{HashMap, HashSet};

use glam::IVec2;
use rand::RngExt;
use shamble_core::grid::{DiagonalMode, Grid, Region};
use shamble_core::navigation::{Action, Agent, Event, Goal, Level, Navigator};

use crate::agents::{agent_at, cells_of, teleport, turn};
use crate::oracle::{GridGenerator, Oracle, around, assert_close};
use crate::{cell, open_level};

const AGENTS: usize = 110;

fn horde(level: &mut Level, generator: &mut GridGenerator) -> Vec<Agent> {
    let mut agents = Vec::new();
    while agents.len() < AGENTS {
        let start = generator.cell(level.grid());
        if !level.grid().is_solid(start) && level.holder(start).is_none() {
            agents.push(agent_at(level, start));
        }
    }
    agents
}

/// Returns the cost from every cell to the nearest goal. An actor on a goal has no penalty.
fn costs_to_any(oracle: &Oracle, goals: &[IVec2]) -> HashMap<IVec2, f64> {
    let mut costs = HashMap::new();
    for (cell, cost) in goals.iter().flat_map(|goal| oracle.costs_to(*goal)) {
        let least = costs.entry(cell).or_insert(cost);
        *least = cost.min(*least);
    }
    costs
}

/// Between rounds the goals stay, are set again, move away and come back, and the walls change.
#[test]
fn every_step_is_cheapest_given_the_actors_at_the_start_of_the_round() {
    let mut checked = 0;
    for seed in 0..21_u64 {
        let mut generator = GridGenerator::new(seed, seed % 10 == 9);
        let size = [cell(40, 34), cell(200, 9), cell(16, 96)][seed as usize / 7];
        let mut level = Level::new(generator.grid_of(size));
        let penalty = [20.0, 0.0, 1.0, 7.0, 62.0, 63.0, 2.5][seed as usize % 7];
        let mode = match seed % 3 {
            2 => DiagonalMode::ALL[seed as usize / 3 % 4],
            _ => DiagonalMode::Never,
        };
        let mut agents = horde(&mut level, &mut generator);
        for agent in &mut agents {
            agent.settings.path.diagonal_mode = mode;
            agent.settings.path.actor_cost = Some(penalty);
        }
        let places =
            [1, 1, 3].map(|count| Vec::from_iter((0..count).map(|_| generator.cell(level.grid()))));
        let (mut last_cells, mut waits) = (cells_of(&mut level, &agents), [0; AGENTS]);
        for (round, place) in [1, 0, 0, 0, 1, 0, 2, 2].into_iter().enumerate() {
            if generator.random.random_bool(0.3) {
                generator.edit(level.grid_mut());
            }
            let (grid, goals) = (level.grid().clone(), &places[place]);
            let mut earlier = cells_of(&mut level, &agents);
            earlier.retain(|cell| !goals.contains(cell));
            let oracle = |held| Oracle {
                held,
                penalty: penalty.into(),
                ..Oracle::new(&grid, mode)
            };
            let costs = costs_to_any(&oracle(&earlier), goals);
            for mover in 0..AGENTS {
                let held = cells_of(&mut level, &agents);
                let (from, agent) = (held[mover], &mut agents[mover]);
                if round == 3 {
                    agent.forget_goal();
                }
                let action = agent.take_turn(&mut level, Goal::Cells(goals));
                // An agent that has waited long or was moved may be passing another, so it is
                // skipped.
                let was_moved =
                    std::mem::replace(&mut last_cells[mover], agent.cell(&mut level).unwrap())
                        != from;
                let is_held_up = action == Action::Wait && !goals.contains(&from);
                waits[mover] += 2 * usize::from(was_moved) + usize::from(is_held_up);
                if waits[mover] >= 2 {
                    continue;
                }
                // In the first round the agents have not yet found out that they are a horde.
                let Some(&here) = costs.get(&from).filter(|cost| **cost > 0.0 && round > 0) else {
                    continue;
                };
                let path = agent.remaining_path(&mut level);
                assert!(goals.contains(path.last().unwrap()));
                let chosen = path[usize::from(action == Action::Wait)];
                let now = Oracle {
                    held: &held,
                    ..oracle(&earlier)
                };
                let price = |next| {
                    let rest = costs.get(&next).filter(|rest| **rest < here - 1e-5)?;
                    Some(now.step(from, next)? + rest)
                };
                let least = around(from).filter_map(price).fold(f64::INFINITY, f64::min);
                assert_close(price(chosen).unwrap_or(f64::NAN), least);
                checked += 1;
            }
        }
    }
    assert!(checked > 8_000, "{checked}");
}

/// The wave's front is long enough to cross hundreds of tiles at once.
#[test]
fn with_no_actor_cost_a_horde_follows_the_plain_field_over_a_large_grid() {
    let mut generator = GridGenerator::new(1, false);
    let region = Region::new(cell(-7, 3), cell(700, 600)).unwrap();
    let goals = [cell(340, 300), cell(350, 310), cell(0, 10)];
    let is_wall = |at| !goals.contains(&at) && generator.random.random_bool(0.2);
    let mut level = Level::new(Grid::from_fn(region, is_wall));
    let (mut agents, mut navigator) = (horde(&mut level, &mut generator), Navigator::default());
    let mut moves = 0;
    for goal in goals.chunks(1).map(Goal::Cells) {
        for agent in &mut agents {
            agent.settings.path.actor_cost = Some(0.0);
            let before = agent.cell(&mut level).unwrap();
            if agent.take_turn(&mut level, goal) == Action::Move {
                let cells = [before, agent.cell(&mut level).unwrap()];
                let [before, after] = cells.map(|cell| navigator.distance(&mut level, goal, cell));
                assert_eq!(before - after, 1.0);
                moves += 1;
            }
        }
    }
    assert!(moves > 300, "{moves}");
}

/// The doors lie on either side of the edge between two of the field's tiles.
#[test]
fn a_horde_takes_a_door_that_opens_during_the_chase() {
    for wall in [15, 16] {
        let region = Region::new(IVec2::ZERO, cell(30, 90)).unwrap();
        let mut level = Level::new(Grid::from_fn(region, |at| at.x == wall && at.y < 89));
        let starts = (0..AGENTS as i32).map(|n| cell(n % 14, n / 14));
        let mut agents = Vec::from_iter(starts.map(|start| agent_at(&mut level, start)));
        for round in 0..20 {
            (level.grid_mut().set_solid(cell(wall, 5), round < 3)).unwrap();
            for agent in &mut agents {
                turn(&mut level, agent, cell(29, 5));
            }
        }
        assert!(cells_of(&mut level, &agents).iter().any(|at| at.x > wall));
    }
}

#[test]
fn paths_change_when_the_target_moves_and_not_while_all_goes_as_planned() {
    let mut level = open_level(2 * AGENTS);
    let mut agents =
        Vec::from_iter((0..AGENTS as i32).map(|n| agent_at(&mut level, cell(0, 2 * n))));
    let mut changes_in_round = |target| {
        let changes = agents.iter_mut().map(|agent| {
            agent.clear_events();
            turn(&mut level, agent, target);
            usize::from(agent.events().contains(&Event::PathChanged))
        });
        changes.sum::<usize>()
    };
    let changes = [0, 0, 0, 0, 1, 2].map(|y| changes_in_round(cell(200, y)));
    assert_eq!(changes[3..], [0, AGENTS, AGENTS]);
}

fn wide_agent_at(level: &mut Level, size: i32, start: IVec2) -> Agent {
    let mut agent = Agent::default();
    agent.settings.path.size = size;
    teleport(level, &mut agent, start);
    agent
}

/// The other agents are walled off, so only the agent's own cells could mislead it.
#[test]
fn a_wide_agent_of_a_horde_walks_a_cheapest_path() {
    let mut walks = 0;
    for seed in 0..120 {
        let (mut generator, size) = (GridGenerator::new(seed, false), 2 + seed as i32 % 2);
        let mode = DiagonalMode::ALL[seed as usize / 2 % 4];
        let region = Region::new(IVec2::ZERO, cell(33, 51)).unwrap();
        let mut is_wall =
            |at: IVec2| at.y == 20 || (at.y < 20 && generator.random.random_bool(0.05));
        let grid = Grid::from_fn(region, &mut is_wall);
        let [start, goal] = [(); 2].map(|()| generator.cell(&grid) % cell(33, 20));
        let oracle = Oracle {
            size,
            ..Oracle::new(&grid, mode)
        };
        let Some(&least) = oracle.costs_from(start).get(&goal) else {
            continue;
        };
        let mut level = Level::new(grid.clone());
        let others = (0..AGENTS as i32).map(|n| cell(n % 11 * 3, 21 + n / 11 * 3));
        let mut agents = Vec::from_iter(
            others
                .chain([start])
                .map(|start| wide_agent_at(&mut level, size, start)),
        );
        let mut walked = vec![start];
        while walked.last() != Some(&goal) && walked.len() < 200 {
            for agent in &mut agents {
                agent.settings.path.diagonal_mode = mode;
                agent.take_turn(&mut level, Goal::Cells(&[goal]));
            }
            walked.extend(agents[AGENTS].cell(&mut level));
        }
        assert_close(oracle.cost_of(&walked), least);
        walks += 1;
    }
    assert!(walks > 40, "{walks}");
}

#[test]
fn a_wide_horde_surrounds_its_target_with_bounded_work() {
    let mut level = open_level(100);
    let starts = (0..AGENTS as i32).map(|n| cell(n % 11 * 3, n / 11 * 3));
    let mut agents = Vec::from_iter(starts.map(|start| wide_agent_at(&mut level, 2, start)));
    let target = cell(60, 60);
    for _ in 0..200 {
        for agent in &mut agents {
            turn(&mut level, agent, target);
        }
    }
    assert!(level.statistics().expanded_cells < 200 * 20 * AGENTS as u64);
    let cells = cells_of(&mut level, &agents);
    assert!(
        cells
            .iter()
            .all(|cell| cell.manhattan_distance(target) <= 24)
    );
}

#[test]
fn a_huge_pack_closes_in_with_bounded_work() {
    let mut level = open_level(150);
    let mut agents: Vec<_> = (0..600)
        .map(|n| agent_at(&mut level, cell(n % 30 * 2, n / 30 * 3)))
        .collect();
    let target = cell(70, 70);
    for _ in 0..280 {
        let before = level.statistics().expanded_cells;
        for agent in &mut agents {
            turn(&mut level, agent, target);
        }
        assert!(level.statistics().expanded_cells - before < 100_000);
    }
    let cells: HashSet<_> = cells_of(&mut level, &agents).into_iter().collect();
    assert_eq!(cells.len(), 600);
    assert!(
        cells
            .iter()
            .all(|cell| cell.manhattan_distance(target) <= 18)
    );
}
