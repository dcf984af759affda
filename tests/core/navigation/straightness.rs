//! Tests that movers choose a path near the straight line, among paths of equal cost.

use glam::{IVec2, Vec2};
use rand::RngExt;
use shamble_core::grid::{DiagonalMode, Grid, Region};
use shamble_core::navigation::{Action, Agent, Event, Goal, Level, Motion, Navigator};

use crate::agents::agent_at;
use crate::oracle::{GridGenerator, Oracle, around, assert_close};
use crate::tactics::hexagons;
use crate::{cell, centre, options};

const SIDE: i32 = 48;
/// Rounding a line to cells moves it by up to half the diagonal of a square.
const ROUNDED: f32 = 0.71;

/// The shape of the cells, and the steps between them.
#[derive(Clone, Copy, Debug)]
struct Board {
    mode: DiagonalMode,
    is_hexagonal: bool,
}

impl Board {
    fn of(seed: u64) -> Self {
        Self {
            mode: DiagonalMode::ALL[[1, 1, 3, 1, 0][seed as usize % 5]],
            is_hexagonal: matches!(seed % 5, 0 | 3),
        }
    }

    fn level(self, is_wall: impl FnMut(IVec2) -> bool) -> Level {
        self.level_of(IVec2::splat(SIDE), is_wall)
    }

    fn level_of(self, size: IVec2, is_wall: impl FnMut(IVec2) -> bool) -> Level {
        let region = Region::new(IVec2::ZERO, size).unwrap();
        let grid = Grid::from_fn(region, is_wall);
        Level::new(if self.is_hexagonal {
            hexagons(&grid)
        } else {
            grid
        })
    }

    fn oracle(self, grid: &Grid) -> Oracle<'_> {
        Oracle {
            is_hexagonal: self.is_hexagonal,
            ..Oracle::new(grid, self.mode)
        }
    }

    /// Returns how far a cell lies from the line between two others, as a player sees it.
    fn gap(self, at: IVec2, [from, to]: [IVec2; 2]) -> f32 {
        let down = match self.is_hexagonal {
            true => Vec2::from_angle(60_f32.to_radians()),
            false => Vec2::Y,
        };
        let [at, to] = [at - from, to - from].map(|at| Vec2::X * at.x as f32 + down * at.y as f32);
        let share = at.dot(to) / to.length_squared().max(1.0);
        at.distance(to * share.clamp(0.0, 1.0))
    }

    /// Returns how far a path strays from the lines between `corners`.
    fn stray(self, path: &[IVec2], corners: &[IVec2]) -> f32 {
        let gap = |&at: &IVec2| {
            let gaps = corners
                .windows(2)
                .map(|line| self.gap(at, [line[0], line[1]]));
            gaps.fold(f32::INFINITY, f32::min)
        };
        path.iter().map(gap).fold(0.0, f32::max)
    }

    /// Returns the least that any cheapest path strays from the line between its ends.
    fn least_stray(self, grid: &Grid, [from, to]: [IVec2; 2]) -> f32 {
        let oracle = self.oracle(grid);
        let costs = oracle.costs_to(to);
        let mut cells = Vec::from_iter(costs.keys().copied());
        cells.sort_by(|a, b| costs[a].total_cmp(&costs[b]));
        let mut strays = std::collections::HashMap::from([(to, 0.0)]);
        for at in cells.into_iter().skip(1) {
            let onward = around(at).filter_map(|next| {
                let waste = oracle.step(at, next)? + costs.get(&next)? - costs[&at];
                (waste < 1e-6).then(|| strays[&next])
            });
            let stray = onward.fold(f32::INFINITY, f32::min);
            strays.insert(at, stray.max(self.gap(at, [from, to])));
        }
        strays[&from]
    }

    fn agent(self, level: &mut Level, start: IVec2) -> Agent {
        let mut agent = agent_at(level, start);
        agent.settings.path.diagonal_mode = self.mode;
        agent
    }

    fn navigator(self) -> Navigator {
        let mut navigator = Navigator::default();
        navigator.settings.diagonal_mode = self.mode;
        navigator
    }

    /// Returns the path that each kind of mover finds or walks, and checks that it is a cheapest
    /// one.
    fn ways(self, level: &mut Level, [from, to]: [IVec2; 2]) -> Vec<(&'static str, Vec<IVec2>)> {
        let goal = Goal::Cells(&[to]);
        let mut limited = options(self.mode);
        limited.max_search_cells = Some(1 << 20);
        let mut ways = vec![
            (
                "find_path",
                level.find_path(from, to, &options(self.mode)).cells,
            ),
            (
                "a limited search",
                level.find_path(from, to, &limited).cells,
            ),
        ];
        for (name, actors_block, company) in [
            ("an agent", false, 0),
            ("a unit", true, 0),
            ("one of a pack", false, 4),
        ] {
            // Navigators on the same goal make the agent part of a pack, without blocking any cell.
            let mut pack = Vec::from_iter((0..company).map(|_| self.navigator()));
            pack.iter_mut()
                .for_each(|other| _ = other.distance(level, goal, to));
            let mut agent = self.agent(level, from);
            agent.settings.path.actors_block = actors_block;
            ways.push((name, walk(level, &mut agent, to)));
            let changes = agent
                .events()
                .iter()
                .filter(|event| **event == Event::PathChanged);
            assert_eq!(changes.count(), usize::from(from != to), "{name}");
            agent.leave(Some(level));
        }
        let mut navigator = self.navigator();
        let route = navigator.route(level, goal, centre(from));
        assert_eq!(glide(level, &mut navigator, from, |_| to), route);
        ways.push(("a navigator", route));

        let oracle = self.oracle(level.grid());
        let least = oracle.costs_from(from)[&to];
        for (name, way) in &ways {
            assert_eq!((way[0], way[way.len() - 1]), (from, to), "{name}");
            assert_close(oracle.cost_of(way), least);
        }
        ways
    }
}

fn walk(level: &mut Level, agent: &mut Agent, to: IVec2) -> Vec<IVec2> {
    let mut cells = Vec::from_iter(agent.cell(level));
    while agent.take_turn(level, Goal::Cells(&[to])) == Action::Move {
        cells.extend(agent.cell(level));
    }
    cells
}

/// Returns the cells that a navigator walks through. `goal` is given the number of cells so far.
fn glide(
    level: &mut Level,
    navigator: &mut Navigator,
    from: IVec2,
    goal: impl Fn(usize) -> IVec2,
) -> Vec<IVec2> {
    let (mut cells, mut position) = (vec![from], centre(from));
    while cells.last() != Some(&goal(cells.len())) {
        let mut motion = Motion::walked(position, 0.2, 1.0);
        navigator.step(level, Goal::Cells(&[goal(cells.len())]), &mut motion);
        position = motion.position();
        let nearest = position.floor().as_ivec2();
        if position.distance(centre(nearest)) < 0.2 && cells.last() != Some(&nearest) {
            cells.push(nearest);
        }
        assert!(cells.len() < 1000);
    }
    cells
}

fn any_cell(generator: &mut GridGenerator) -> IVec2 {
    IVec2::ZERO.map(|_| generator.random.random_range(0..SIDE))
}

#[test]
fn open_ground_is_crossed_in_a_straight_line() {
    for seed in 0..60 {
        let (mut generator, board) = (GridGenerator::new(seed, false), Board::of(seed));
        let ends = [(); 2].map(|()| any_cell(&mut generator));
        for (name, way) in board.ways(&mut board.level(|_| false), ends) {
            let stray = board.stray(&way, &ends);
            assert!(stray <= ROUNDED, "seed {seed}: {name} strays {stray}");
        }
    }
}

#[test]
fn rooms_are_crossed_straight_to_the_door_and_on_from_it() {
    for seed in 0..60 {
        let (mut generator, board) = (GridGenerator::new(seed, false), Board::of(seed));
        let [mut from, mut door, mut to] = [(); 3].map(|()| any_cell(&mut generator));
        let axis = seed as usize % 2;
        (from[axis], door[axis], to[axis]) = (from[axis] / 3, SIDE / 2, SIDE - 1 - to[axis] / 3);
        let mut level = board.level(|at| at[axis] == door[axis] && at != door);
        let ends = if seed % 4 < 2 { [from, to] } else { [to, from] };
        for (name, way) in board.ways(&mut level, ends) {
            let stray = board.stray(&way, &[from, door, to]);
            assert!(stray < 2.0, "seed {seed}: {name} strays {stray}");
        }
    }
}

#[test]
fn a_path_among_rocks_and_costly_ground_is_nearly_as_straight_as_possible() {
    let mut excesses = Vec::new();
    for seed in 0..90 {
        let (mut generator, board) = (GridGenerator::new(seed, false), Board::of(seed));
        let ends = [(); 2].map(|()| any_cell(&mut generator));
        let mut level = board.level(|at| !ends.contains(&at) && generator.random.random_bool(0.04));
        for at in level.grid().region().cells() {
            let is_river = seed % 3 > 0 && (22..25).contains(&at.x);
            let is_wood = seed % 3 > 1 && generator.random.random_bool(0.05);
            if is_river || is_wood {
                level.grid_mut().set_cost(at, 3.0).unwrap();
            }
        }
        let least = board.least_stray(level.grid(), ends);
        let ways = board.ways(&mut level, ends).into_iter();
        excesses.extend(ways.map(|(_, way)| board.stray(&way, &ends) - least));
    }
    // Where two detours cost the same, the search chooses between them, so a few paths stray more.
    let mean = excesses.iter().sum::<f32>() / excesses.len() as f32;
    let wide = excesses.iter().filter(|excess| **excess > 1.5).count();
    assert!(mean < 0.25 && wide * 50 < excesses.len(), "{mean}, {wide}");
}

/// Long paths are straightened with bounded effort, which must be enough for ordinary ground.
#[test]
fn long_paths_are_straight_too() {
    for seed in 0..20 {
        let (mut generator, board) = (GridGenerator::new(seed, false), Board::of(seed));
        let ends = [
            any_cell(&mut generator),
            any_cell(&mut generator) + cell(350, 150),
        ];
        let (rocks, most) = [(0.0, ROUNDED), (0.02, 8.0)][seed as usize % 2];
        let is_rock = |at| !ends.contains(&at) && generator.random.random_bool(rocks);
        let mut level = board.level_of(cell(400, 200), is_rock);
        let found = level
            .find_path(ends[0], ends[1], &options(board.mode))
            .cells;
        let mut agent = board.agent(&mut level, ends[0]);
        let route = board
            .navigator()
            .route(&mut level, Goal::Cells(&ends[1..]), centre(ends[0]));
        let walked = walk(&mut level, &mut agent, ends[1]);
        let strays = [found, walked, route].map(|way| board.stray(&way, &ends));
        // A navigator sees only a part of the way at a time.
        let limits = [most, most, most + 2.0];
        let is_near = strays
            .iter()
            .zip(limits)
            .all(|(stray, most)| *stray <= most);
        assert!(is_near, "seed {seed}: {strays:?}");
    }
}

#[test]
fn paths_stay_straight_once_there_are_landmarks() {
    for seed in 0..5 {
        let (mut generator, board) = (GridGenerator::new(seed, false), Board::of(seed));
        // Searches around this wall waste enough work to trigger the building of landmarks.
        let mut level = board.level(|at| at.x == 40 && at.y > 0);
        level.grid_mut().set_cost(cell(SIDE - 1, 0), 2.0).unwrap();
        let options = options(board.mode);
        let detour = |level: &mut Level| {
            let before = level.statistics().expanded_cells;
            level.find_path(cell(44, 46), cell(30, 46), &options);
            level.statistics().expanded_cells - before
        };
        let first = detour(&mut level);
        assert!(
            (0..2000).any(|_| detour(&mut level) < first / 2),
            "seed {seed}"
        );
        for _ in 0..40 {
            let ends = [(); 2].map(|()| any_cell(&mut generator) % 40);
            let path = level.find_path(ends[0], ends[1], &options);
            assert!(board.stray(&path.cells, &ends) <= ROUNDED, "seed {seed}");
        }
    }
}

/// The path is planned again for each step, and a line's first step always follows its longer axis.
#[test]
fn a_goal_that_moves_back_and_forth_is_approached_in_a_line() {
    for seed in 0..40 {
        let (mut generator, board) = (GridGenerator::new(seed, false), Board::of(seed));
        let [from, to] = [(); 2].map(|()| any_cell(&mut generator) % (SIDE - 1));
        let goal = |steps: usize| to + IVec2::X * i32::from(steps % 2 == 1 && steps < 100);
        let mut level = board.level(|_| false);
        let (mut agent, mut walked) = (board.agent(&mut level, from), vec![from]);
        while agent.take_turn(&mut level, Goal::Cells(&[goal(walked.len())])) == Action::Move {
            walked.extend(agent.cell(&mut level));
        }
        for way in [
            walked,
            glide(&mut level, &mut board.navigator(), from, goal),
        ] {
            let stray = board.stray(&way, &[from, to]);
            assert!(stray < 3.0, "seed {seed}: it strays {stray}");
        }
    }
}

/// These steps depend only on the current cell, so they stray more than a remembered line does.
#[test]
fn hordes_and_single_steps_down_a_field_keep_near_the_line() {
    for seed in 0..40 {
        let (mut generator, board) = (GridGenerator::new(seed, false), Board::of(seed));
        let [from, to] = [(); 2].map(|()| any_cell(&mut generator) % (SIDE - 1));
        let (mut level, goal) = (board.level(|_| false), Goal::Cells(&[to]));
        let mut horde = Vec::from_iter((0..100).map(|_| board.navigator()));
        horde
            .iter_mut()
            .for_each(|other| _ = other.distance(&mut level, goal, to));
        let asked = Vec::from_iter(std::iter::successors(Some(from), |&at| {
            (at != to).then(|| horde[0].next_cell(&mut level, goal, at))
        }));
        let mut agent = board.agent(&mut level, from);
        for way in [asked, walk(&mut level, &mut agent, to)] {
            let stray = board.stray(&way, &[from, to]);
            assert_eq!(way.last(), Some(&to));
            assert!(stray < 2.0, "seed {seed}: it strays {stray}");
        }
    }
}
