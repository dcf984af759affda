//! The navigator, a mover that follows a shared distance field.

use glam::{IVec2, Vec2};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;

use super::course::StraightCourse;
use super::field::{Field, Lease, PACK};
use super::goal::{Goal, GoalCells};
use super::level::Level;
use super::locations::GoalLocations;
use super::motion::{Event, Motion};
use super::search::{PathOptions, Straightening};
use super::terrain::{Ground, Mover, Step};
use super::walker::Walker;
use crate::grid::moves::{STEPS, UNREACHED, each, from_cost, to_cost};
use crate::grid::{DiagonalMode, Grid, Lattice, Revision};

/// This margin covers rounding errors, so that a catch distance of zero can be met.
const CATCH_SLACK: f32 = 0.001;

/// This cell is far outside any grid.
const NOWHERE: IVec2 = IVec2::splat(1 << 28);

/// The settings of a [`Navigator`]. Distances are in cells.
#[derive(Clone, Copy, Debug)]
pub struct NavigatorSettings {
    /// This decides when the navigator may step diagonally.
    pub diagonal_mode: DiagonalMode,
    /// The navigator ignores a goal whose path costs more than this.
    pub sight_range: Option<f32>,
    /// The goal is reached within this distance, if no wall is in between.
    pub catch_distance: f32,
    /// The navigator stops at this distance from its goal, which then counts as reached.
    pub stop_distance: f32,
    /// The navigator runs away from its goal.
    pub flee: bool,
    /// The navigator roams instead of standing still while no goal is in sight.
    pub wander: bool,
    /// The navigator may enter cells whose [layers](Grid::layers) share a bit with this mask.
    pub layers: u32,
}

impl Default for NavigatorSettings {
    fn default() -> Self {
        Self {
            diagonal_mode: DiagonalMode::default(),
            sight_range: None,
            catch_distance: 0.4,
            stop_distance: 0.0,
            flee: false,
            wander: false,
            layers: 1,
        }
    }
}

impl NavigatorSettings {
    fn mover(&self) -> Mover {
        Mover {
            layers: self.layers,
            ..Mover::plain(self.diagonal_mode)
        }
    }
}

/// What a [`Navigator`] is doing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum State {
    /// No goal is in sight, and the navigator stands still.
    #[default]
    Idle = 0,
    /// The navigator is going to a goal or has reached one.
    Chasing = 1,
    /// No goal is in sight, and the navigator roams.
    Wandering = 2,
    /// The navigator is keeping away from a goal.
    Fleeing = 3,
}

/// One cell of a distance field.
#[derive(Clone, Copy, Debug)]
pub struct FieldCell {
    /// These are the cell's coordinates.
    pub cell: IVec2,
    /// This is the path cost to the nearest goal.
    pub distance: f64,
    /// This is the step toward that goal. It is zero at the goal.
    pub step: IVec2,
}

/// Walks from cell centre to cell centre along a field that all navigators with the same goals
/// share. In the target's cell it heads straight for the target. It holds no cell, so navigators
/// pass through each other.
#[derive(Debug)]
pub struct Navigator {
    /// These may change at any time.
    pub settings: NavigatorSettings,
    lease: Lease,
    course: StraightCourse,
    own_path: OwnPath,
    walker: Walker,
    last_step: IVec2,
    state: State,
    has_caught: bool,
    random: Pcg32,
}

/// The path that a navigator follows when the cache has no room for its field.
#[derive(Debug, Default)]
struct OwnPath {
    /// The path is searched again when any of these changes.
    inputs: Option<(GoalCells, Mover, Revision)>,
    /// The cells run from the goal back to the navigator. They are empty if there is no path.
    cells: Vec<IVec2>,
    searches: u32,
}

impl Default for Navigator {
    fn default() -> Self {
        Self {
            settings: NavigatorSettings::default(),
            lease: Lease::default(),
            course: StraightCourse::default(),
            own_path: OwnPath::default(),
            walker: Walker::at(NOWHERE, Lattice::Square),
            last_step: IVec2::ZERO,
            state: State::Idle,
            has_caught: false,
            random: Pcg32::seed_from_u64(0),
        }
    }
}

impl Navigator {
    /// Seeds the random choices of wandering.
    pub fn seed(&mut self, seed: u64) {
        self.random = Pcg32::seed_from_u64(seed);
    }

    /// Returns the state that the navigator chose at its last decision.
    pub fn state(&self) -> State {
        self.state
    }

    /// Releases the field. The next goal is reported as reached even if the navigator is there.
    pub fn forget_goal(&mut self) {
        self.lease.release();
        self.has_caught = false;
    }

    /// Returns the path cost from `cell` to the nearest goal, or infinity if there is no path.
    pub fn distance(&mut self, level: &mut Level, goal: Goal, cell: IVec2) -> f64 {
        let distance = self.field(level, goal).and_then(|(ground, field)| {
            Some(field.distance(&ground, ground.open(cell)?, UNREACHED))
        });
        from_cost(distance.unwrap_or(UNREACHED))
    }

    /// Returns the next cell toward a goal, or `cell` itself at a goal or if there is no path.
    pub fn next_cell(&mut self, level: &mut Level, goal: Goal, cell: IVec2) -> IVec2 {
        // For the navigator's own cell, the answer must match the step that it will take.
        let mut course = (cell == self.walker.cell()).then(|| self.course.clone());
        let way = self
            .field(level, goal)
            .and_then(|(ground, field)| match &mut course {
                Some(course) => course.next_step(&ground, field, cell),
                None => field.downhill(&ground, cell),
            });
        way.map_or(cell, |way| cell + way)
    }

    /// Returns the cells that the navigator would walk if nothing changed, starting with the cell
    /// that it is heading for.
    pub fn route(&mut self, level: &mut Level, goal: Goal, position: Vec2) -> Vec<IVec2> {
        self.locate(
            level
                .terrains
                .ground(&level.grid, self.settings.mover())
                .grid,
            position,
        );
        let (settings, start) = (self.settings, self.walker.cell());
        let mut course = self.course.clone();
        let locations = GoalLocations::of(goal, &level.grid, settings.layers);
        let goals = self.destinations(level, goal, &locations, start);
        let Some((ground, field)) = self.field_to(level, &goals) else {
            return vec![start];
        };
        let next = |cell: &IVec2| {
            let way = pursue(&ground, field, &mut course, &settings, *cell).flatten()?;
            Some(cell + way)
        };
        std::iter::successors(Some(start), next).collect()
    }

    /// Returns the `count` cells of the field that are nearest to the goals, nearest first.
    pub fn field_cells(&mut self, level: &mut Level, goal: Goal, count: usize) -> Vec<FieldCell> {
        let Some((ground, field)) = self.field(level, goal) else {
            return Vec::new();
        };
        let nearest = field.nearest(&ground, count);
        let describe = |(index, distance)| FieldCell {
            cell: ground.grid.cell_at(index),
            distance: from_cost(distance),
            step: (field.downhill(&ground, ground.grid.cell_at(index))).unwrap_or_default(),
        };
        nearest.into_iter().map(describe).collect()
    }

    /// Runs one update.
    pub fn step(&mut self, level: &mut Level, goal: Goal, motion: &mut Motion) -> Option<Event> {
        let (mover, locations) = (
            self.settings.mover(),
            GoalLocations::of(goal, &level.grid, self.settings.layers),
        );
        let cell = level.grid.lattice().cell_under(motion.position);
        let goals = self.destinations(level, goal, &locations, cell);
        let slot = self.take_lease(level, &goals);
        let ground = level.terrains.ground(&level.grid, mover);
        motion.lattice = ground.grid.lattice();
        self.locate(ground.grid, motion.position);
        if let Some(back) = self.walker.retreat(&ground, motion.position) {
            let under = motion.lattice.cell_under(motion.position);
            self.walker = Walker::at(under, motion.lattice);
            let sheets = ground.grid.sheets();
            let rows = (back - under - (sheets.on_map(back) - sheets.on_map(under))).y;
            self.walker.push_step(
                back,
                if rows == 0 {
                    Step::Walk
                } else {
                    Step::Seam(rows)
                },
            );
        }
        let mut link = None;
        let mut note =
            |event| link = link.or(matches!(event, Event::LinkReached(..)).then_some(event));
        while !self.close_in(level, &locations, motion) && self.walker.follow(motion, &mut note) {
            if self.close_in(level, &locations, motion) || motion.is_spent() {
                break;
            }
            let Some(step) = self.choose(level, slot, &goals) else {
                break;
            };
            let (from, ground) = (
                self.walker.cell(),
                level.terrains.ground(&level.grid, mover),
            );
            self.last_step = step;
            self.walker
                .push_step(from + step, ground.kind_of_step(from, from + step));
        }
        link.or_else(|| {
            let range = self
                .settings
                .catch_distance
                .max(self.settings.stop_distance)
                + CATCH_SLACK;
            let caught = nearest_within(&level.grid, &locations, motion.position, range).is_some();
            let had_caught = std::mem::replace(&mut self.has_caught, caught);
            (caught && !had_caught).then_some(Event::TargetReached)
        })
    }

    /// Returns the goal cells. For a target on an obstacle, these are the cells nearest to it that
    /// can be reached from `cell`.
    fn destinations(
        &self,
        level: &mut Level,
        goal: Goal,
        locations: &GoalLocations,
        cell: IVec2,
    ) -> GoalCells {
        let settings = &self.settings;
        let goals = locations.cells(&level.grid, settings.layers, None);
        if !goal.is_chase() || !locations.are_on_obstacles(&level.grid, settings.layers) {
            return goals;
        }
        let ground = level.terrains.ground(&level.grid, settings.mover());
        let sheets = ground.grid.sheets();
        let is_in_sight = |target: &IVec2| {
            let distance = ground
                .grid
                .lattice()
                .length((sheets.on_map(*target) - sheets.on_map(cell)).as_vec2());
            ground.open(cell).is_some()
                && settings.sight_range.is_none_or(|range| distance <= range)
        };
        match (level.reachability.walled_off(&ground, cell, &goals)).filter(is_in_sight) {
            Some(target) => level.reachability.fallback_goals(&ground, cell, target),
            None => goals,
        }
    }

    fn locate(&mut self, grid: &Grid, position: Vec2) {
        if !self.walker.expects(position) {
            let under = grid.lattice().cell_under(position);
            let way_out = self.walker.way_out(grid, under);
            self.walker = Walker::at(under, grid.lattice());
            way_out.into_iter().for_each(|cell| self.walker.push(cell));
        }
    }

    /// Heads straight for a goal in the mover's own cell, or stops if a goal is near enough.
    /// Returns whether it did either.
    fn close_in(&mut self, level: &Level, locations: &GoalLocations, motion: &mut Motion) -> bool {
        let (settings, position) = (&self.settings, motion.position);
        let cell = motion.lattice.cell_under(position);
        if settings.flee || !level.grid.admits(cell, settings.layers) {
            return false;
        }
        let here = locations.within(cell, cell).map(|location| location.point);
        let Some(point) = nearest(here, position)
            .or_else(|| nearest_within(&level.grid, locations, position, settings.stop_distance))
        else {
            return false;
        };
        let tolerance = motion.tolerance.unwrap_or(0.0).min(settings.catch_distance);
        motion.face(point);
        motion.approach(point, settings.stop_distance.max(tolerance));
        self.walker = Walker::at(cell, motion.lattice);
        self.state = State::Chasing;
        true
    }

    fn choose(
        &mut self,
        level: &mut Level,
        slot: Option<usize>,
        goals: &GoalCells,
    ) -> Option<IVec2> {
        let (cell, settings) = (self.walker.cell(), self.settings);
        let pursuit = slot.and_then(|slot| {
            let ground = level.terrains.ground(&level.grid, settings.mover());
            // Fleeing and limited sight need only a small part of a field, so they can borrow one.
            let needs_field = settings.flee || settings.sight_range.is_some();
            match level
                .fields
                .grant(slot, &ground, self.lease.holders() >= PACK)
                || needs_field
            {
                true => {
                    let field = level.fields.field(slot, &ground);
                    pursue(&ground, field, &mut self.course, &settings, cell)
                }
                false => self
                    .own_path
                    .next_step(level, settings.mover(), cell, goals),
            }
        });
        self.state = match pursuit {
            Some(_) if settings.flee => State::Fleeing,
            Some(_) => State::Chasing,
            None if settings.wander => State::Wandering,
            None => State::Idle,
        };
        match self.state {
            State::Wandering => {
                self.wander(&level.terrains.ground(&level.grid, settings.mover()), cell)
            }
            _ => pursuit.flatten(),
        }
    }

    /// Picks a random step that favours the current heading, and turns back only in a dead end.
    fn wander(&mut self, ground: &Ground, cell: IVec2) -> Option<IVec2> {
        let score = |step: &IVec2| match *step {
            step if step == -self.last_step => 0,
            step if step == self.last_step => self.random.random_range(1..=200),
            _ => self.random.random_range(1..=100),
        };
        each(ground.moves(ground.open(cell)?))
            .map(|way| STEPS[way])
            .max_by_key(score)
    }

    fn take_lease(&mut self, level: &mut Level, goals: &GoalCells) -> Option<usize> {
        if goals.is_empty() {
            self.lease.release();
            return None;
        }
        Some(
            level
                .fields
                .lease(&mut self.lease, goals, self.settings.mover()),
        )
    }

    fn field<'a>(
        &mut self,
        level: &'a mut Level,
        goal: Goal,
    ) -> Option<(Ground<'a>, &'a mut Field)> {
        let layers = self.settings.layers;
        let goals = GoalLocations::of(goal, &level.grid, layers).cells(&level.grid, layers, None);
        self.field_to(level, &goals)
    }

    fn field_to<'a>(
        &mut self,
        level: &'a mut Level,
        goals: &GoalCells,
    ) -> Option<(Ground<'a>, &'a mut Field)> {
        let slot = self.take_lease(level, goals)?;
        let ground = level.terrains.ground(&level.grid, self.settings.mover());
        Some((ground, level.fields.field(slot, &ground)))
    }
}

impl OwnPath {
    /// The result has the same meaning as that of [`pursue`].
    fn next_step(
        &mut self,
        level: &mut Level,
        mover: Mover,
        cell: IVec2,
        goals: &GoalCells,
    ) -> Option<Option<IVec2>> {
        let inputs = Some((goals.clone(), mover, level.grid.revision()));
        if self.inputs != inputs || self.cells.last() != Some(&cell) {
            let ground = level.terrains.ground(&level.grid, mover);
            let (searcher, free) = (
                &mut level.searcher,
                level.actors.occupancy().penalties(&level.grid, 1, 0),
            );
            self.cells = match goals[..] {
                _ if level
                    .reachability
                    .walled_off(&ground, cell, goals)
                    .is_some() =>
                {
                    Vec::new()
                }
                [goal] => {
                    searcher
                        .find_path(&ground, &free, cell, goal, &PathOptions::default())
                        .cells
                }
                _ => searcher.path_to_any(
                    &ground,
                    ground.open(cell)?,
                    goals,
                    UNREACHED,
                    0,
                    &mut |_| 0,
                )?,
            };
            Straightening::for_walk(self.searches).apply(&ground, &mut self.cells, |_| 0);
            self.searches = self.searches.wrapping_add(1);
            self.cells.reverse();
            self.inputs = inputs;
        }
        match self.cells[..] {
            [] => None,
            [_] => Some(None),
            [.., next, _] => self.cells.pop().map(|_| Some(next - cell)),
        }
    }
}

/// Returns `None` if no goal is in sight, and `Some(None)` if there is no step to take.
fn pursue(
    ground: &Ground,
    field: &mut Field,
    course: &mut StraightCourse,
    settings: &NavigatorSettings,
    cell: IVec2,
) -> Option<Option<IVec2>> {
    let index = ground.open(cell)?;
    let sight = settings.sight_range.map_or(UNREACHED, to_cost);
    (field.distance(ground, index, sight) != UNREACHED).then(|| match settings.flee {
        true => field.away(ground, index),
        false => course.next_step(ground, field, cell),
    })
}

fn nearest(points: impl Iterator<Item = Vec2>, to: Vec2) -> Option<Vec2> {
    points.min_by(|a, b| a.distance_squared(to).total_cmp(&b.distance_squared(to)))
}

/// Returns the nearest goal within `range` that is in line of sight.
fn nearest_within(
    grid: &Grid,
    locations: &GoalLocations,
    position: Vec2,
    range: f32,
) -> Option<Vec2> {
    let lattice = grid.lattice();
    // On hexagons, a coordinate can differ by up to a sixth more than the straight-line distance.
    let (cell, cells) = (
        lattice.cell_under(position),
        (range * 1.2).min(1e6) as i32 + 1,
    );
    let near = locations
        .within(cell - cells, cell + cells)
        .filter(|location| {
            lattice.length(location.point - position) <= range
                && grid.has_line_of_sight(cell, location.cell)
        });
    nearest(near.map(|location| location.point), position)
}
