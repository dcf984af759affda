//! Choosing an agent's path, and keeping it for as long as it is the best.

use glam::IVec2;

use super::horde::{Opening, down_horde_field, out_of_own_way};
use super::pack::by_field;
use crate::grid::Revision;
use crate::grid::moves::{Cost, UNREACHED, to_cost};
use crate::navigation::field::{Lease, PACK};
use crate::navigation::goal::GoalCells;
use crate::navigation::level::Level;
use crate::navigation::search::{Path, PathOptions, PathStatus, Straightening};

/// From this many chasers of one goal on, even a search along the field costs more than one field
/// with the actors in it.
const HORDE: usize = 100;
/// Among that many actors someone is always on a long path, so only this much of it is watched.
const WATCHED_CELLS: usize = 6;
/// How many cells a pack's searches may expand in a round on even the smallest grid.
const MIN_ROUND_EFFORT: usize = 1 << 16;

/// What a path was planned for, apart from the goals and the actors.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Terms {
    pub options: PathOptions,
    pub sight_range: Option<f32>,
    pub revision: Revision,
}

/// How an agent holds to its path.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) enum Commitment {
    /// It takes a cheaper one whenever the others leave one.
    #[default]
    None,
    /// It keeps it, so as not to dither.
    Steady,
    /// It keeps it, and those who stand on it make way.
    Passing,
}

/// What came of planning.
#[derive(Clone, Copy, Default)]
pub(super) struct Replan {
    pub has_new_path: bool,
    pub has_new_goals: bool,
}

#[derive(Debug, Default)]
pub(super) struct PathPlanner {
    path: Path,
    /// Unless it is empty it stands in for `path`, which is worked out from it if someone asks.
    opening: Opening,
    /// How many cells of either lie behind.
    walked: usize,
    start: IVec2,
    goals: GoalCells,
    /// Where it heads instead, if the goals are walled off.
    stand_ins: Option<GoalCells>,
    terms: Option<Terms>,
    /// Whether actors shaped the route, so that it is only good until they move.
    met_actor: bool,
    in_horde: bool,
    pub commitment: Commitment,
    /// Which cells connect to the route.
    area: Option<u32>,
    lease: Lease,
    /// By the clock of the shared fields.
    planned_at: u64,
    /// How many paths it has straightened.
    paths: u32,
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

    pub fn advance(&mut self, steps: usize) {
        self.walked += steps;
    }

    /// Another has moved the agent, along its path or off it.
    pub fn note_move(&mut self, from: IVec2, to: IVec2) {
        if self.remaining().starts_with(&[from, to]) {
            return self.advance(1);
        }
        (self.path, self.opening, self.walked) = (Path::default(), Opening::new(), 0);
        (self.terms, self.commitment) = (None, Commitment::None);
    }

    pub fn is_in_horde(&self) -> bool {
        self.in_horde
    }

    pub fn is_partial(&self) -> bool {
        self.stand_ins.is_some()
            || (self.opening.is_empty() && self.path.status == PathStatus::Partial)
    }

    /// The cells at which its path may end.
    pub fn ends(&self) -> &GoalCells {
        self.stand_ins.as_ref().unwrap_or(&self.goals)
    }

    /// Takes a path that passes whoever stands on it.
    pub fn commit_to(&mut self, mut path: Path) {
        path.status = self.status();
        (self.path, self.opening, self.walked) = (path, Opening::new(), 0);
        (self.commitment, self.met_actor) = (Commitment::Passing, true);
    }

    /// Finds the cheapest path to any of `goals`.
    pub fn plan(
        &mut self,
        level: &mut Level,
        from: IVec2,
        goals: &GoalCells,
        terms: Terms,
    ) -> Replan {
        let has_new_goals = self.goals != *goals;
        if goals.is_empty() {
            let has_new_path = !self.remaining().is_empty();
            self.clear();
            return Replan {
                has_new_path,
                has_new_goals,
            };
        }
        let is_on_route =
            self.terms == Some(terms) && *self.remaining().first().unwrap_or(&self.start) == from;
        let is_kept = match self.commitment {
            Commitment::None => {
                is_on_route && !has_new_goals && self.still_holds(level, &terms.options)
            }
            _ => self.can_keep_to_path(level, from, goals, &terms.options),
        };
        if is_kept {
            return Replan::default();
        }
        if !is_on_route || level.grid.links_version() != 0 {
            self.area = level
                .terrains
                .ground(&level.grid, terms.options.mover())
                .area(from);
        }
        let has_new_path;
        let route = self.search(level, from, goals, terms);
        self.in_horde = matches!(route, Route::Opening(_));
        match route {
            Route::Whole(path) => {
                let path = self.straight_or_present(level, path, &terms.options);
                has_new_path = path.cells != self.remaining();
                (self.path, self.opening) = (path, Opening::new());
            }
            Route::Opening(cells) => {
                has_new_path = has_new_goals || cells.get(..2) != self.remaining().get(..2);
                self.opening = cells;
            }
        }
        (self.walked, self.start, self.terms, self.commitment) =
            (0, from, Some(terms), Commitment::None);
        if has_new_goals {
            self.goals = goals.clone();
        }
        Replan {
            has_new_path,
            has_new_goals,
        }
    }

    /// The path that was last planned. An opening is carried on with no regard to actors.
    pub fn whole_path(&mut self, level: &mut Level) -> &Path {
        if let Some(terms) = self.terms.filter(|_| !self.opening.is_empty()) {
            let (mover, ends) = (terms.options.mover(), self.ends().clone());
            let slot = level.fields.lease(&mut self.lease, &ends, mover);
            let ground = level.terrains.ground(&level.grid, mover);
            let field = level.fields.field(slot, &ground);
            let mut cells = std::mem::take(&mut self.opening).into_vec();
            if let Some(end) = cells.pop() {
                cells.extend(field.way_down(&ground, end));
            }
            self.path = Path::along(cells, self.status(), &ground);
        }
        &self.path
    }

    /// Keeps to the present path if the one `found` is no cheaper. An agent that plans on every
    /// step would otherwise keep changing between equal paths, and follow the line of none.
    fn straight_or_present(
        &mut self,
        level: &mut Level,
        found: Path,
        options: &PathOptions,
    ) -> Path {
        let ground = (level.actors).ground(&level.grid, &mut level.terrains, options);
        let tolls = level.actors.tolls(&level.grid, options);
        let price = |cells: &[IVec2]| -> Option<Cost> {
            let step = |pair: &[IVec2]| {
                let (cost, _) = ground.step_between(pair[0], pair[1])?;
                Some(cost + tolls.at(ground.open(pair[1])?))
            };
            cells.windows(2).map(step).sum()
        };
        let present = self.remaining();
        if present.len() > 1
            && (present.first(), present.last()) == (found.cells.first(), found.cells.last())
            && price(present).is_some_and(|cost| Some(cost) <= price(&found.cells))
        {
            return Path::along(present.to_vec(), found.status, &ground);
        }
        let straightening = Straightening::for_walk(self.paths);
        self.paths = self.paths.wrapping_add(u32::from(!found.cells.is_empty()));
        found.straightened(&ground, |index| tolls.at(index), straightening)
    }

    fn status(&self) -> PathStatus {
        if self.stand_ins.is_some() {
            PathStatus::Partial
        } else {
            PathStatus::Found
        }
    }

    /// A path that was the cheapest with no actors about stays so until one steps onto it.
    fn still_holds(&self, level: &Level, options: &PathOptions) -> bool {
        let remaining = self.remaining();
        let was_cut_short = options.max_search_cells.is_some() && remaining.len() <= 1;
        let tolls = || level.actors.tolls(&level.grid, options);
        let (is_outdated, watched) = match level.actors.count() >= HORDE && !self.in_horde {
            true => (false, &remaining[..remaining.len().min(WATCHED_CELLS)]),
            false => (self.met_actor, remaining),
        };
        !(is_outdated
            || options.actors_block
            || was_cut_short
            || tolls().charge_along(&level.grid, watched))
    }

    /// A target that moves a little, or a door far off, is no reason to go back into a jam.
    fn can_keep_to_path(
        &self,
        level: &mut Level,
        from: IVec2,
        goals: &GoalCells,
        options: &PathOptions,
    ) -> bool {
        let cells @ [here, next, ..] = self.remaining() else {
            return false;
        };
        let is_near_end = |goal: &IVec2| {
            goal.chebyshev_distance(cells[cells.len() - 1]) as usize <= cells.len() / 2
        };
        *here == from
            && self.terms.is_some_and(|terms| terms.options == *options)
            && (self.goals == *goals
                || (self.commitment == Commitment::Passing && goals.iter().any(is_near_end)))
            && level
                .terrains
                .ground(&level.grid, options.mover())
                .step_between(from, *next)
                .is_some()
    }

    fn search(&mut self, level: &mut Level, from: IVec2, goals: &GoalCells, terms: Terms) -> Route {
        let options = &terms.options;
        (self.stand_ins, self.met_actor) = (None, false);
        let ground = level
            .actors
            .ground(&level.grid, &mut level.terrains, options);
        let is_in_area =
            !options.actors_block && self.area.is_some() && ground.area(goals[0]) == self.area;
        let walled_off = (!is_in_area)
            .then(|| level.outlooks.walled_off(&ground, from, goals))
            .flatten();
        let Some(goal) = walled_off else {
            return self.search_reachable(level, from, goals, terms);
        };
        self.lease_unless_partial(level, goals, options);
        let ground = level
            .actors
            .ground(&level.grid, &mut level.terrains, options);
        let distance = level.grid.lattice().length(goal.as_vec2() - from.as_vec2());
        if terms.sight_range.is_some_and(|range| distance > range) {
            return Route::Whole(Path::default());
        }
        if !options.allow_partial || ground.open(from).is_none() {
            let tolls = level.actors.tolls(&level.grid, options);
            return Route::Whole(
                level
                    .searcher
                    .find_path(&ground, &tolls, [from, goal], options),
            );
        }
        let stand_ins = self
            .stand_ins
            .insert(level.outlooks.stand_ins(&ground, from, goal))
            .clone();
        match self.search_reachable(
            level,
            from,
            &stand_ins,
            Terms {
                sight_range: None,
                ..terms
            },
        ) {
            Route::Whole(path) => Route::Whole(Path {
                status: PathStatus::Partial,
                ..path
            }),
            opening => opening,
        }
    }

    /// Those who wait for a door still count as a pack once it opens.
    fn lease_unless_partial(
        &mut self,
        level: &mut Level,
        goals: &GoalCells,
        options: &PathOptions,
    ) {
        if !options.allow_partial && !options.actors_block {
            level.fields.lease(&mut self.lease, goals, options.mover());
        }
    }

    /// There is a way from `from` to one of `goals`.
    fn search_reachable(
        &mut self,
        level: &mut Level,
        from: IVec2,
        goals: &GoalCells,
        terms: Terms,
    ) -> Route {
        let (options, now) = (&terms.options, level.fields.tick());
        if options.actors_block {
            self.lease.release();
            return Route::Whole(self.search_alone(level, from, goals, terms));
        }
        let last_planned_at = std::mem::replace(&mut self.planned_at, now);
        // When the target steps on, the first to notice is alone on the new field, but not for long.
        let before = self.lease.holders();
        let slot = level.fields.lease(&mut self.lease, goals, options.mover());
        let chasers = match before.max(self.lease.holders()) {
            // In a chase's first round most have yet to join in, so a pack is taken to be everyone.
            chasers if before == 0 && chasers >= PACK => level.actors.count().max(chasers),
            chasers => chasers,
        };
        let ground = level.terrains.ground(&level.grid, options.mover());
        let is_scattered = || {
            goals
                .iter()
                .any(|goal| goal.chebyshev_distance(goals[0]) > 2 * options.width() as u32)
        };
        let wants_field = options.max_search_cells.is_none() && (chasers >= PACK || is_scattered());
        let start = ground
            .grid
            .index(from)
            .filter(|_| wants_field && level.fields.grant(slot, &ground, chasers >= PACK));
        let Some(start) = start else {
            return Route::Whole(self.search_alone(level, from, goals, terms));
        };

        let (field, tolls) = (
            level.fields.field(slot, &ground),
            level.actors.tolls(&level.grid, options),
        );
        if terms
            .sight_range
            .is_some_and(|range| field.distance(&ground, start, to_cost(range)) == UNREACHED)
        {
            return Route::Whole(Path::default());
        }
        let round = &mut field.round;
        round.admit(last_planned_at, now);
        let effort = MIN_ROUND_EFFORT.max(ground.neighbours.len() / 4);
        let is_horde = round.has_horde_field || chasers >= HORDE || round.cells_searched > effort;
        if !is_horde {
            let (cells, met_actor) = by_field(&mut level.searcher, &ground, field, &tolls, start);
            self.met_actor = met_actor;
            return Route::Whole(Path::along(cells, PathStatus::Found, &ground));
        }

        self.met_actor = true;
        // A second step serves only to tell next time whether the path has changed, which it will
        // have anyway if the goal keeps moving.
        let steps = if self.goals == *goals || self.stand_ins.is_some() {
            2
        } else {
            1
        };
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

    /// With no field.
    fn search_alone(
        &mut self,
        level: &mut Level,
        from: IVec2,
        goals: &[IVec2],
        terms: Terms,
    ) -> Path {
        let (options, searcher) = (&terms.options, &mut level.searcher);
        let ground = level
            .actors
            .ground(&level.grid, &mut level.terrains, options);
        let (Some(start), tolls) = (ground.open(from), level.actors.tolls(&level.grid, options))
        else {
            return Path::default();
        };
        let is_out_of_sight = |range| {
            searcher
                .path_to_any(&ground, start, goals, to_cost(range), (0, &mut |_| 0))
                .is_none()
        };
        if terms.sight_range.is_some_and(is_out_of_sight) {
            return Path::default();
        }
        if goals.len() == 1 || options.max_search_cells.is_some() {
            let reach = ground.reach(from);
            let goal = goals
                .iter()
                .copied()
                .filter(|&goal| reach.has(goal))
                .min_by_key(|goal| goal.distance_squared(from));
            let path = searcher.find_path(&ground, &tolls, [from, goal.unwrap_or(from)], options);
            self.met_actor = searcher.met_actor;
            return path;
        }
        let mut toll = |index| {
            self.met_actor |= tolls.at(index) > 0;
            tolls.at(index)
        };
        let cells =
            searcher.path_to_any(&ground, start, goals, UNREACHED, (tolls.amount, &mut toll));
        cells.map_or_else(Path::default, |cells| {
            Path::along(cells, PathStatus::Found, &ground)
        })
    }
}
