//! Tests of agents with different goals that get in each other's way.

use std::collections::HashSet;

use glam::{IVec2, Vec2};
use rand::seq::{IndexedRandom, SliceRandom};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;
use shamble_core::grid::{DiagonalMode, Grid, Region};
use shamble_core::navigation::{Action, Agent, Event, Goal, Level, Motion};

use crate::agents::{agent_at, cells_of, teleport, turn};
use crate::tactics::hexagons;
use crate::{cell, centre, level};

/// Makes a maze with `rooms` rooms per side, each `width` cells wide. `loops` is the chance of
/// opening a wall to a room that is already connected.
pub fn maze(random: &mut Pcg32, rooms: i32, width: i32, loops: f64) -> Grid {
    let pitch = width + 1;
    let region = Region::new(IVec2::ZERO, IVec2::splat(rooms * pitch - 1)).unwrap();
    let mut grid = Grid::from_fn(region, |at| (at % pitch).max_element() == width);
    let (mut seen, mut trail) = (HashSet::from([IVec2::ZERO]), vec![IVec2::ZERO]);
    while let Some(&room) = trail.last() {
        let around = [IVec2::X, IVec2::Y, IVec2::NEG_X, IVec2::NEG_Y].map(|side| room + side);
        let is_new = |next: &IVec2| {
            region.contains(next * pitch) && (!seen.contains(next) || random.random_bool(loops))
        };
        let choices = Vec::from_iter(around.into_iter().filter(is_new));
        let Some(&next) = choices.choose(random) else {
            trail.pop();
            continue;
        };
        let door = Region::new(room.min(next) * pitch, width + (room - next).abs()).unwrap();
        door.cells()
            .for_each(|at| grid.set_solid(at, false).unwrap());
        trail.extend(seen.insert(next).then_some(next));
    }
    grid
}

struct Trips {
    level: Level,
    agents: Vec<Agent>,
    goals: Vec<Vec<IVec2>>,
    positions: Vec<Vec2>,
}

impl Trips {
    fn new(mut level: Level, trips: &[(IVec2, Vec<IVec2>, i32)], mode: DiagonalMode) -> Self {
        let agents = trips.iter().map(|&(start, _, size)| {
            let mut agent = Agent::default();
            (agent.settings.path.size, agent.settings.path.diagonal_mode) = (size, mode);
            teleport(&mut level, &mut agent, start);
            agent
        });
        Self {
            agents: agents.collect(),
            goals: trips.iter().map(|trip| trip.1.clone()).collect(),
            positions: trips
                .iter()
                .map(|trip| trip.0.as_vec2() + trip.2 as f32 / 2.0)
                .collect(),
            level,
        }
    }

    /// Returns how many rounds pass until all agents are at a goal. A real-time round is a second.
    fn rounds(&mut self, is_real_time: bool, most: usize) -> Option<usize> {
        (0..most).position(|_| {
            for _ in 0..if is_real_time { 10 } else { 1 } {
                self.round(is_real_time);
            }
            cells_of(&mut self.level, &self.agents)
                .iter()
                .zip(&self.goals)
                .all(|(at, goals)| goals.contains(at))
        })
    }

    fn round(&mut self, is_real_time: bool) {
        let (level, before) = (&mut self.level, self.positions.clone());
        for (number, agent) in self.agents.iter_mut().enumerate() {
            let goal = Goal::Cells(&self.goals[number]);
            let mut motion = Motion::walked(before[number], 1.0 + (number % 4) as f32, 0.1);
            match is_real_time {
                true => agent.step(level, goal, &mut motion),
                false => _ = agent.take_turn(level, goal),
            }
            self.positions[number] = motion.position();
            let id = agent.join(level);
            assert!(level.expects(id, motion.position()));
        }
        let mut held = HashSet::new();
        for (first, agent) in cells_of(level, &self.agents).into_iter().zip(&self.agents) {
            for at in Region::new(first, IVec2::splat(agent.settings.path.size))
                .unwrap()
                .cells()
            {
                assert!(held.insert(at) && !level.grid().is_solid(at), "{at}");
            }
        }
    }
}

fn seeds(usual: u64) -> std::ops::Range<u64> {
    0..std::env::var("SHAMBLE_SEEDS").map_or(usual, |seeds| seeds.parse::<u64>().unwrap() * usual)
}

#[test]
fn everyone_arrives_in_random_mazes() {
    for seed in seeds(480) {
        let mut random = Pcg32::seed_from_u64(seed);
        let (rooms, width) =
            [(2, 1), (4, 1), (7, 1), (3, 2), (1, 7), (11, 1)][seed as usize / 2 % 6];
        let grid = maze(
            &mut random,
            rooms,
            width,
            [0.0, 0.1, 0.3][seed as usize / 12 % 3],
        );
        let mut starts = Vec::from_iter(grid.region().cells().filter(|&at| !grid.is_solid(at)));
        let mut goals = starts.clone();
        starts.shuffle(&mut random);
        goals.shuffle(&mut random);
        let count = (starts.len() as f64 * [0.1, 0.25, 0.5, 0.9, 1.0][seed as usize % 5]) as usize;
        let trips = Vec::from_iter(
            (0..count.clamp(2, 90)).map(|number| (starts[number], vec![goals[number]], 1)),
        );
        let level = Level::new(if seed % 7 == 0 { hexagons(&grid) } else { grid });
        let mut scenario = Trips::new(
            level,
            &trips,
            DiagonalMode::ALL[[1, 1, 3, 0][seed as usize / 36 % 4]],
        );
        assert!(
            scenario.rounds(seed % 2 == 1, 30 * starts.len()).is_some(),
            "seed {seed}"
        );
    }
}

/// Returns whether agents of mixed widths all reach their own rooms in the maze of `seed`.
fn mixed_widths_arrive(seed: u64, count: usize, mode: DiagonalMode) -> bool {
    let mut random = Pcg32::seed_from_u64(seed);
    let (rooms, width) = (3 + seed as i32 % 2, 2 + seed as i32 / 2 % 2);
    let grid = maze(&mut random, rooms, width, [0.0, 0.2][seed as usize / 4 % 2]);
    let mut starts = Vec::from_iter(
        (0..rooms * rooms).map(|room| cell(room % rooms, room / rooms) * (width + 1)),
    );
    let mut goals = starts.clone();
    starts.shuffle(&mut random);
    goals.shuffle(&mut random);
    let trips = Vec::from_iter((0..count).map(|number| {
        (
            starts[number],
            vec![goals[number]],
            random.random_range(1..=width),
        )
    }));
    let mut scenario = Trips::new(Level::new(grid), &trips, mode);
    scenario.rounds(seed / 8 % 2 == 1, 2000).is_some()
}

fn a_few_of_mixed_widths_arrive(seed: u64) -> bool {
    mixed_widths_arrive(seed, 2 + seed as usize % 5, DiagonalMode::Never)
}

#[test]
fn wide_and_narrow_agents_arrive_together() {
    let stuck = Vec::from_iter(seeds(200).filter(|&seed| !a_few_of_mixed_widths_arrive(seed)));
    assert!(stuck.is_empty(), "seeds {stuck:?}");
}

#[test]
fn mixed_widths_arrive_in_crowded_mazes_with_any_diagonals() {
    let arrive = |seed: u64| {
        let mode = DiagonalMode::ALL[seed as usize / 16 % 4];
        mixed_widths_arrive(seed, 7 + seed as usize % 3, mode)
    };
    let stuck = Vec::from_iter(seeds(64).filter(|&seed| !arrive(seed)));
    assert!(stuck.is_empty(), "seeds {stuck:?}");
}

/// With these seeds, agents that only displace each other would undo their progress forever.
#[test]
fn wide_agents_do_not_keep_shoving_each_other_back() {
    for seed in [2067, 6289, 18234, 19458, 21618, 24864, 50724] {
        assert!(a_few_of_mixed_widths_arrive(seed), "seed {seed}");
    }
}

#[test]
fn a_squad_fills_a_row_of_goals_in_a_dead_end() {
    for is_real_time in [false, true] {
        let goals = Vec::from_iter((7..12).map(|x| cell(x, 0)));
        let trips = Vec::from_iter((0..5).map(|x| (cell(x, 0), goals.clone(), 1)));
        assert!(
            Trips::new(level("............"), &trips, DiagonalMode::Never)
                .rounds(is_real_time, 80)
                .is_some()
        );
    }
}

#[test]
fn a_swap_counts_as_one_step_and_returning_reports_no_second_arrival() {
    let mut level = level(".....");
    let mut agents = [0, 2].map(|x| agent_at(&mut level, cell(x, 0)));
    for _ in 0..12 {
        let before = cells_of(&mut level, &agents);
        for (agent, x) in agents.iter_mut().zip([4, 2]) {
            agent.take_turn(&mut level, Goal::Cells(&[cell(x, 0)]));
        }
        assert!(
            cells_of(&mut level, &agents)
                .iter()
                .zip(before)
                .all(|(now, before)| now.manhattan_distance(before) <= 1)
        );
    }
    let there_and_back = [
        Event::Moved(cell(2, 0), cell(1, 0)),
        Event::Moved(cell(1, 0), cell(2, 0)),
    ];
    let events = agents[1]
        .events()
        .iter()
        .filter(|event| **event != Event::PathChanged);
    assert_eq!(
        Vec::from_iter(events.copied()),
        [
            [Event::TargetReached, Event::NavigationFinished],
            there_and_back
        ]
        .concat()
    );
    assert_eq!(agents[0].cell(&mut level), Some(cell(4, 0)));
}

#[test]
fn agents_in_a_queue_keep_their_order() {
    let map = ".........\n.#######.\n.#######.\n.#######.\n.#######.\n.#######.\n.........";
    for chases in [true, false] {
        let mut level = level(map);
        let mut agents = [3, 2, 1].map(|x| agent_at(&mut level, cell(x, 0)));
        for round in 0..60 {
            let (target, place) = ([centre(cell(6 + round / 30, 0))], [cell(6, 0)]);
            for agent in &mut agents {
                agent.take_turn(
                    &mut level,
                    if chases {
                        Goal::Targets(&target)
                    } else {
                        Goal::Cells(&place)
                    },
                );
            }
            assert!(cells_of(&mut level, &agents).is_sorted_by(|a, b| a.x > b.x && b.y == 0));
        }
        assert_eq!(cells_of(&mut level, &agents), [6, 5, 4].map(|x| cell(x, 0)));
    }
}

#[test]
fn an_agent_goes_around_an_idle_agent_and_never_passes_its_attacker() {
    let mut level = level(".....\n.###.\n.###.\n.###.\n.....");
    let (guard, mut agent) = (
        agent_at(&mut level, cell(2, 0)),
        agent_at(&mut level, cell(1, 0)),
    );
    (0..20).for_each(|_| _ = agent.take_turn(&mut level, Goal::Cells(&[cell(3, 0)])));
    assert_eq!(
        cells_of(&mut level, &[guard, agent]),
        [cell(2, 0), cell(3, 0)]
    );

    let mut level = crate::level(".....");
    let [mut player, mut enemy] = [1, 2].map(|x| agent_at(&mut level, cell(x, 0)));
    for _ in 0..20 {
        assert_eq!(turn(&mut level, &mut enemy, cell(1, 0)), Action::Attack);
        assert_eq!(
            player.take_turn(&mut level, Goal::Cells(&[cell(4, 0)])),
            Action::Wait
        );
    }
}

#[test]
fn a_chaser_passes_agents_that_chase_another_target() {
    let mut level = level("..........\n####.#####");
    let mut agents = [4, 3, 0].map(|x| agent_at(&mut level, cell(x, 0)));
    let targets = [cell(4, 1), cell(4, 1), cell(9, 0)];
    let mut round = || {
        Vec::from_iter(
            agents
                .iter_mut()
                .zip(targets)
                .map(|(agent, target)| turn(&mut level, agent, target)),
        )
    };
    assert!((0..40).any(|_| round() == [Action::Attack, Action::Wait, Action::Attack]));
}
