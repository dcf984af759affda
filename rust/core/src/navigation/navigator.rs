//! A mover that walks down a shared distance field.

use glam::{IVec2, Vec2};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;

use super::motion::{Walker, cell_under};
use super::{Event, Goal, Level, Motion};
use crate::grid::moves::{Direction, STEPS, UNREACHED, each, from_cost, to_cost};
use crate::grid::{DiagonalMode, Grid};
use crate::navigation::field::{Field, Lease};
use crate::navigation::terrain::Ground;

/// Allows for the rounding of positions, so that a catch distance of zero can be met.
const CATCH_SLACK: f32 = 0.001;

/// How a [`Navigator`] behaves. Distances are in cells.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct NavigatorSettings {
    /// When it may step diagonally.
    pub diagonal_mode: DiagonalMode,
    /// The path cost beyond which it ignores its goal.
    pub sight_range: Option<f32>,
    /// How near it must be to its goal, with no wall between, to have reached it.
    pub catch_distance: f32,
    /// How near it goes.
    pub stop_distance: f32,
    /// Whether it runs from its goal instead.
    pub flee: bool,
    /// Whether it roams, instead of standing, while no goal is in sight.
    pub wander: bool,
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
        }
    }
}

/// What a [`Navigator`] is doing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum State {
    /// No goal is in sight, and it stands.
    #[default]
    Idle = 0,
    /// It is going to a goal, or is at one.
    Chasing = 1,
    /// No goal is in sight, and it roams.
    Wandering = 2,
    /// It is keeping away from a goal.
    Fleeing = 3,
}

/// One cell of a distance field.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct FieldCell {
    /// Which cell.
    pub cell: IVec2,
    /// The path cost to the nearest goal.
    pub distance: f64,
    /// The step toward that goal; zero at it.
    pub step: IVec2,
}

/// Walks from centre to centre down the field that all with the same goals share, and in the cell
/// of a target closes straight in. It holds no cell, so navigators pass through each other.
#[derive(Debug)]
pub struct Navigator {
    /// May be changed at any time.
    pub settings: NavigatorSettings,
    lease: Lease,
    walker: Walker,
    last_step: IVec2,
    state: State,
    has_caught: bool,
    random: Pcg32,
}

impl Default for Navigator {
    fn default() -> Self {
        Self {
            settings: NavigatorSettings::default(),
            lease: Lease::default(),
            walker: Walker::at(IVec2::MAX),
            last_step: IVec2::ZERO,
            state: State::Idle,
            has_caught: false,
            random: Pcg32::seed_from_u64(0),
        }
    }
}

impl Navigator {
    /// Decides where it will wander.
    pub fn seed(&mut self, seed: u64) {
        self.random = Pcg32::seed_from_u64(seed);
    }

    /// What it decided when it last had the choice.
    pub fn state(&self) -> State {
        self.state
    }

    /// Lets go of the field, and will report the next goal as reached even if it is there already.
    pub fn forget_goal(&mut self) {
        self.lease.release();
        self.has_caught = false;
    }

    /// The path cost from `cell` to the nearest goal; infinite when there is no way.
    pub fn distance(&mut self, level: &mut Level, goal: Goal, cell: IVec2) -> f64 {
        let distance = self.field(level, goal).and_then(|(ground, field)| {
            Some(field.distance(&ground, ground.open(cell)?, UNREACHED))
        });
        from_cost(distance.unwrap_or(UNREACHED))
    }

    /// One step nearer to a goal; `cell` itself at a goal or with no way.
    pub fn next_cell(&mut self, level: &mut Level, goal: Goal, cell: IVec2) -> IVec2 {
        let way = (self.field(level, goal))
            .and_then(|(ground, field)| field.downhill(&ground, ground.open(cell)?));
        way.map_or(cell, |way| cell + STEPS[way])
    }

    /// The cells that it would walk if nothing changed, from the one that it is heading for.
    pub fn route(&mut self, level: &mut Level, goal: Goal, position: Vec2) -> Vec<IVec2> {
        self.locate(&level.grid, position);
        let (settings, start) = (self.settings, self.walker.cell());
        let Some((ground, field)) = self.field(level, goal) else {
            return vec![start];
        };
        let next = |cell: &IVec2| {
            let way = pursue(&ground, field, &settings, *cell).flatten()?;
            Some(cell + STEPS[way])
        };
        std::iter::successors(Some(start), next).collect()
    }

    /// The `count` cells of the field that are nearest to the goals, nearest first.
    pub fn field_cells(&mut self, level: &mut Level, goal: Goal, count: usize) -> Vec<FieldCell> {
        let Some((ground, field)) = self.field(level, goal) else {
            return Vec::new();
        };
        let nearest = field.nearest(&ground, count);
        let describe = |(index, distance)| FieldCell {
            cell: ground.grid.cell_at(index),
            distance: from_cost(distance),
            step: (field.downhill(&ground, index)).map_or(IVec2::ZERO, |way| STEPS[way]),
        };
        nearest.into_iter().map(describe).collect()
    }

    /// One update.
    pub fn step(&mut self, level: &mut Level, goal: Goal, motion: &mut Motion) -> Option<Event> {
        let slot = self.take_lease(level, goal);
        let ground = (level.terrains).ground(&level.grid, 1, self.settings.diagonal_mode);
        let mut field = slot.map(|slot| level.fields.field(slot, &ground));
        self.locate(ground.grid, motion.position);
        if let Some(back) = self.walker.retreat(&ground, motion.position) {
            self.walker = Walker::at(cell_under(motion.position));
            self.walker.push(back);
        }
        while !self.close_in(&ground, goal, motion) && self.walker.follow(motion, |_| {}) {
            if self.close_in(&ground, goal, motion) || motion.is_spent() {
                break;
            }
            let Some(way) = self.choose(&ground, field.as_deref_mut()) else {
                break;
            };
            self.last_step = STEPS[way];
            self.walker.push(self.walker.cell() + STEPS[way]);
        }
        let range = self.settings.catch_distance + CATCH_SLACK;
        let caught = nearest_within(&ground, goal, motion.position, range).is_some();
        let had_caught = std::mem::replace(&mut self.has_caught, caught);
        (caught && !had_caught).then_some(Event::TargetReached)
    }

    fn locate(&mut self, grid: &Grid, position: Vec2) {
        if !self.walker.expects(position) {
            let way_out = self.walker.way_out(grid, cell_under(position));
            self.walker = Walker::at(cell_under(position));
            way_out.into_iter().for_each(|cell| self.walker.push(cell));
        }
    }

    /// Goes straight for a goal that is in the mover's own cell, or stands if one is near enough.
    fn close_in(&mut self, ground: &Ground, goal: Goal, motion: &mut Motion) -> bool {
        let (settings, position) = (&self.settings, motion.position);
        let cell = cell_under(position);
        if settings.flee || ground.grid.is_solid(cell) {
            return false;
        }
        let here = goal.points().filter(|point| cell_under(*point) == cell);
        let Some(point) = nearest(here, position)
            .or_else(|| nearest_within(ground, goal, position, settings.stop_distance))
        else {
            return false;
        };
        let tolerance = motion.tolerance.unwrap_or(0.0).min(settings.catch_distance);
        motion.face(point);
        motion.approach(point, settings.stop_distance.max(tolerance));
        self.walker = Walker::at(cell);
        self.state = State::Chasing;
        true
    }

    fn choose(&mut self, ground: &Ground, field: Option<&mut Field>) -> Option<Direction> {
        let cell = self.walker.cell();
        let pursuit = field.and_then(|field| pursue(ground, field, &self.settings, cell));
        self.state = match pursuit {
            Some(_) if self.settings.flee => State::Fleeing,
            Some(_) => State::Chasing,
            None if self.settings.wander => State::Wandering,
            None => State::Idle,
        };
        match self.state {
            State::Wandering => self.wander(ground, cell),
            _ => pursuit.flatten(),
        }
    }

    /// Mostly keeps its heading, and turns round only in a dead end.
    fn wander(&mut self, ground: &Ground, cell: IVec2) -> Option<Direction> {
        let moves = ground.moves(ground.open(cell)?);
        let whim = |way: &Direction| match STEPS[*way] {
            step if step == -self.last_step => 0,
            step if step == self.last_step => self.random.random_range(1..=200),
            _ => self.random.random_range(1..=100),
        };
        each(moves).max_by_key(whim)
    }

    fn take_lease(&mut self, level: &mut Level, goal: Goal) -> Option<usize> {
        let goals = goal.distinct_cells();
        if goals.is_empty() {
            self.lease.release();
            return None;
        }
        let mover = (self.settings.diagonal_mode, 1);
        Some(level.fields.lease(&mut self.lease, &goals, mover))
    }

    fn field<'a>(
        &mut self,
        level: &'a mut Level,
        goal: Goal,
    ) -> Option<(Ground<'a>, &'a mut Field)> {
        let slot = self.take_lease(level, goal)?;
        let ground = (level.terrains).ground(&level.grid, 1, self.settings.diagonal_mode);
        Some((ground, level.fields.field(slot, &ground)))
    }
}

/// `None` while no goal is in sight, and otherwise the step to take, if any.
fn pursue(
    ground: &Ground,
    field: &mut Field,
    settings: &NavigatorSettings,
    cell: IVec2,
) -> Option<Option<Direction>> {
    let index = ground.open(cell)?;
    let sight = settings.sight_range.map_or(UNREACHED, to_cost);
    (field.distance(ground, index, sight) != UNREACHED).then(|| match settings.flee {
        true => field.away(ground, index),
        false => field.downhill(ground, index),
    })
}

fn nearest(points: impl Iterator<Item = Vec2>, to: Vec2) -> Option<Vec2> {
    points.min_by(|a, b| a.distance_squared(to).total_cmp(&b.distance_squared(to)))
}

/// The nearest goal within `range` that no wall hides.
fn nearest_within(ground: &Ground, goal: Goal, position: Vec2, range: f32) -> Option<Vec2> {
    let in_sight = |point| (ground.grid).has_line_of_sight(cell_under(position), cell_under(point));
    let points = goal.points();
    nearest(
        points.filter(|point| point.distance(position) <= range && in_sight(*point)),
        position,
    )
}
