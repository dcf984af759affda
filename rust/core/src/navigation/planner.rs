//! Choosing an agent's path, and keeping it for as long as it is the best.

use glam::IVec2;

use super::horde::{Opening, down_horde_field, out_of_own_way};
use super::motion::GoalCells;
use super::pack::by_field;
use super::{Level, Path, PathOptions, PathStatus};
use crate::grid::moves::{STEPS, UNREACHED, to_cost};
use crate::grid::{DiagonalMode, Grid, Revision};
use crate::navigation::field::Lease;
use crate::navigation::terrain::{Ground, Terrains};

/// From this many chasers of one goal on, a shared field costs less than a search for each.
const PACK: usize = 4;
/// From this many on, even a search along the field costs more than one field with the actors in it.
const HORDE: usize = 100;
/// How many cells a pack's searches may expand in a round on even the smallest grid.
const MIN_ROUND_EFFORT: usize = 1 << 16;

/// What a path was planned for, apart from the goals and the actors.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Terms {
    pub options: PathOptions,
    pub sight_range: Option<f32>,
    pub revision: Revision,
}

impl Terms {
    fn mover(&self) -> (DiagonalMode, i32) {
        (self.options.diagonal_mode, self.options.width())
    }

    fn ground<'a>(&self, grid: &'a Grid, terrains: &'a mut Terrains) -> Ground<'a> {
        terrains.ground(grid, self.options.width(), self.options.diagonal_mode)
    }
}

#[derive(Debug, Default)]
pub(super) struct PathPlanner {
    path: Path,
    /// Unless it is empty it stands in for `path`, which is worked out from it if someone asks.
    opening: Opening,
    /// How many cells of either lie behind.
    walked: usize,
    goals: GoalCells,
    terms: Option<Terms>,
    /// Whether actors shaped the route, so that it is only good until they move.
    met_actor: bool,
    /// Which cells connect to the route.
    area: Option<u32>,
    lease: Lease,
    /// By the clock of the shared fields.
    planned_at: u64,
}

enum Route {
    Whole(Path),
    Opening(Opening),
}

impl PathPlanner {
    /// The cells from the agent's own on, as far as they have been worked out.
    pub fn remaining(&self) -> &[IVec2] {
        match self.opening.is_empty() {
            true => &self.path.cells[self.walked..],
            false => &self.opening[self.walked..],
        }
    }

    /// It still counts as having planned, or a pack that is given its goal anew for every step
    /// would never begin another round.
    pub fn clear(&mut self) {
        *self = Self {
            planned_at: self.planned_at,
            ..Self::default()
        };
    }

    pub fn advance(&mut self) {
        self.walked += 1;
    }

    pub fn is_partial(&self) -> bool {
        self.opening.is_empty() && self.path.status == PathStatus::Partial
    }

    /// Finds the cheapest path to any of `goals`, and returns whether that is a different one.
    pub fn plan(&mut self, level: &mut Level, from: IVec2, goals: &[IVec2], terms: Terms) -> bool {
        if goals.is_empty() {
            let had_path = !self.remaining().is_empty();
            self.clear();
            return had_path;
        }
        let is_on_route = self.terms == Some(terms) && self.remaining().first() == Some(&from);
        let has_new_goals = self.goals[..] != *goals;
        if is_on_route && !has_new_goals && self.still_holds(level, &terms.options) {
            return false;
        }
        if !is_on_route {
            self.area = terms.ground(&level.grid, &mut level.terrains).area(from);
        }
        let changed;
        match self.search(level, from, goals, terms) {
            Route::Whole(path) => {
                changed = path.cells != self.remaining();
                (self.path, self.opening) = (path, Opening::new());
            }
            Route::Opening(cells) => {
                changed = has_new_goals || cells.get(..2) != self.remaining().get(..2);
                self.opening = cells;
            }
        }
        (self.walked, self.terms) = (0, Some(terms));
        if has_new_goals {
            self.goals = GoalCells::from_slice(goals);
        }
        changed
    }

    /// The path that was last planned. An opening is carried on with no regard to actors.
    pub fn whole_path(&mut self, level: &mut Level) -> &Path {
        if let Some(terms) = self.terms.filter(|_| !self.opening.is_empty()) {
            let slot = (level.fields).lease(&mut self.lease, &self.goals, terms.mover());
            let ground = terms.ground(&level.grid, &mut level.terrains);
            let field = level.fields.field(slot, &ground);
            let mut cells = std::mem::take(&mut self.opening).into_vec();
            while let Some(&end) = cells.last()
                && let Some(index) = ground.open(end)
                && let Some(way) = field.downhill(&ground, index)
            {
                cells.push(end + STEPS[way]);
            }
            self.path = Path::along(cells, PathStatus::Found, ground.grid);
        }
        &self.path
    }

    /// A path that was the cheapest with no actors about stays so until one steps onto it.
    fn still_holds(&self, level: &Level, options: &PathOptions) -> bool {
        let remaining = self.remaining();
        let was_cut_short = options.max_search_cells.is_some() && remaining.len() == 1;
        let tolls = || level.actors.tolls(&level.grid, options);
        !(self.met_actor || was_cut_short || tolls().charge_along(&level.grid, remaining))
    }

    fn search(&mut self, level: &mut Level, from: IVec2, goals: &[IVec2], terms: Terms) -> Route {
        let (options, now) = (&terms.options, level.fields.tick());
        let last_planned_at = std::mem::replace(&mut self.planned_at, now);
        // When the target steps on, the first to notice is alone on the new field, but not for long.
        let before = self.lease.holders();
        let slot = level.fields.lease(&mut self.lease, goals, terms.mover());
        let chasers = match before.max(self.lease.holders()) {
            // In a chase's first round most have yet to join in, so a pack is taken to be everyone.
            chasers if before == 0 && chasers >= PACK => level.actors.count().max(chasers),
            chasers => chasers,
        };

        let ground = terms.ground(&level.grid, &mut level.terrains);
        let tolls = level.actors.tolls(&level.grid, options);
        let connects = |goal: &IVec2| self.area.is_some() && ground.area(*goal) == self.area;
        let start = (ground.grid.index(from)).filter(|_| goals.iter().any(connects));
        let nearest = || {
            let rank = |goal: &IVec2| (!connects(goal), crow_flight(from, *goal).to_bits());
            goals.iter().copied().min_by_key(rank).unwrap_or(from)
        };

        let in_sight = terms.sight_range.is_none_or(|range| match start {
            Some(start) => {
                let field = level.fields.field(slot, &ground);
                field.distance(&ground, start, to_cost(range)) != UNREACHED
            }
            None => crow_flight(from, nearest()) <= range,
        });
        if !in_sight {
            return Route::Whole(Path::default());
        }
        let wants_field =
            (chasers >= PACK || goals.len() > 1) && options.max_search_cells.is_none();
        let Some(start) = start.filter(|_| wants_field) else {
            let path = (level.searcher).find_path(&ground, &tolls, [from, nearest()], options);
            self.met_actor = level.searcher.met_actor;
            return Route::Whole(path);
        };

        let field = level.fields.field(slot, &ground);
        let round = &mut field.round;
        round.admit(last_planned_at, now);
        let effort = MIN_ROUND_EFFORT.max(ground.neighbours.len() / 4);
        let is_horde = round.has_horde_field || chasers >= HORDE || round.cells_searched > effort;
        if !is_horde {
            let (cells, met_actor) = by_field(&mut level.searcher, &ground, field, &tolls, start);
            self.met_actor = met_actor;
            return Route::Whole(Path::along(cells, PathStatus::Found, ground.grid));
        }

        self.met_actor = true;
        // A second step serves only to tell next time whether the path has changed, which it will
        // have anyway if the goal keeps moving.
        let steps = if self.goals[..] == *goals { 2 } else { 1 };
        let horde = field.among_actors(
            &ground,
            &tolls,
            level.actors.cells_in_the_way(options.width()),
        );
        Route::Opening(match options.width() {
            1 => down_horde_field(&ground, horde, &tolls, from, steps),
            _ => out_of_own_way(&mut level.searcher, &ground, horde, &tolls, start),
        })
    }
}

fn crow_flight(from: IVec2, to: IVec2) -> f32 {
    from.as_vec2().distance(to.as_vec2())
}
