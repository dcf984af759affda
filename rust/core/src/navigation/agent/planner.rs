//! Chooses an agent's path, and keeps it for as long as it is the cheapest.

use glam::IVec2;

use super::horde::{PathPrefix, down_horde_field, wide_agent_prefix};
use super::pack::by_field;
use crate::grid::Revision;
use crate::grid::moves::{Cost, UNREACHED, to_cost};
use crate::navigation::field::{Lease, PACK};
use crate::navigation::goal::GoalCells;
use crate::navigation::level::Level;
use crate::navigation::search::{Path, PathOptions, PathStatus, Straightening};

/// With this many chasers of one goal, one field with actor penalties is cheaper than a search for
/// each chaser.
const HORDE: usize = 100;
/// With at least `HORDE` actors, a long path always has an actor on it somewhere. An agent then
/// checks only this many cells of its path.
const WATCHED_CELLS: usize = 6;
/// A pack becomes a horde when its searches expand more than a quarter of the grid's cells in one
/// round. On small grids the limit is this many cells instead.
const MIN_ROUND_EFFORT: usize = 1 << 16;

/// The inputs of a plan, other than the goals and the actors. If they change, the agent replans.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct PlanInputs {
    pub options: PathOptions,
    pub sight_range: Option<f32>,
    pub revision: Revision,
}

/// How firmly an agent keeps to its path.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) enum Commitment {
    /// The agent switches whenever a cheaper path appears.
    #[default]
    None,
    /// The agent keeps its path, because switching has made it walk in circles.
    Steady,
    /// The agent keeps its path, and actors that stand on it have to make way.
    Passing,
}

/// What changed in a call of [`PathPlanner::plan`].
#[derive(Clone, Copy, Default)]
pub(super) struct Replan {
    pub has_new_path: bool,
    pub has_new_goals: bool,
}

#[derive(Debug, Default)]
pub(super) struct PathPlanner {
    path: Path,
    /// When this is not empty it replaces `path`, which is then completed from it on demand.
    prefix: PathPrefix,
    /// The agent has walked this many cells of `path` or `prefix`.
    walked: usize,
    start: IVec2,
    goals: GoalCells,
    /// When the goals are walled off, the agent heads for these cells instead.
    fallback_goals: Option<GoalCells>,
    inputs: Option<PlanInputs>,
    /// Actors affected the path, so it is valid only until they move.
    met_actor: bool,
    in_horde: bool,
    pub commitment: Commitment,
    /// This is the connected area that the path starts in.
    area: Option<u32>,
    lease: Lease,
    /// This is the value of `Fields::tick` when the agent last planned.
    planned_at: u64,
    /// This counts the paths that were straightened, to vary their rounding.
    paths: u32,
}

enum Route {
    Whole(Path),
    Prefix(PathPrefix),
}

impl PathPlanner {
    /// Returns the planned cells, starting with the agent's own.
    pub fn remaining(&self) -> &[IVec2] {
        match self.prefix.is_empty() {
            true => &self.path.cells[self.walked..],
            false => &self.prefix[self.walked..],
        }
    }

    /// Forgets the plan but keeps `planned_at`. Otherwise a pack that is given its goal again
    /// before every step would never begin a new round.
    pub fn clear(&mut self) {
        *self = Self {
            planned_at: self.planned_at,
            ..Self::default()
        };
    }

    pub fn advance(&mut self, steps: usize) {
        self.walked += steps;
    }

    /// Updates the plan after another agent has moved this one, along its path or off it.
    pub fn note_move(&mut self, from: IVec2, to: IVec2) {
        if self.remaining().starts_with(&[from, to]) {
            return self.advance(1);
        }
        (self.path, self.prefix, self.walked) = (Path::default(), PathPrefix::new(), 0);
        (self.inputs, self.commitment) = (None, Commitment::None);
    }

    pub fn is_in_horde(&self) -> bool {
        self.in_horde
    }

    pub fn is_partial(&self) -> bool {
        self.fallback_goals.is_some()
            || (self.prefix.is_empty() && self.path.status == PathStatus::Partial)
    }

    /// Returns the cells at which the path may end.
    pub fn ends(&self) -> &GoalCells {
        self.fallback_goals.as_ref().unwrap_or(&self.goals)
    }

    /// Adopts a path on which other actors have to make way.
    pub fn commit_to(&mut self, mut path: Path) {
        path.status = self.status();
        (self.path, self.prefix, self.walked) = (path, PathPrefix::new(), 0);
        (self.commitment, self.met_actor) = (Commitment::Passing, true);
    }

    /// Finds the cheapest path to any of `goals`.
    pub fn plan(
        &mut self,
        level: &mut Level,
        from: IVec2,
        goals: &GoalCells,
        inputs: PlanInputs,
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
            self.inputs == Some(inputs) && *self.remaining().first().unwrap_or(&self.start) == from;
        let is_kept = match self.commitment {
            Commitment::None => {
                is_on_route && !has_new_goals && self.still_holds(level, &inputs.options)
            }
            _ => self.can_keep_to_path(level, from, goals, &inputs.options),
        };
        if is_kept {
            return Replan::default();
        }
        if !is_on_route || level.grid.has_links() {
            self.area = level
                .terrains
                .ground(&level.grid, inputs.options.mover())
                .area(from);
        }
        let has_new_path;
        let route = self.search(level, from, goals, inputs);
        self.in_horde = matches!(route, Route::Prefix(_));
        match route {
            Route::Whole(path) => {
                let path = self.straighten_or_keep(level, path, &inputs.options);
                has_new_path = path.cells != self.remaining();
                (self.path, self.prefix) = (path, PathPrefix::new());
            }
            Route::Prefix(cells) => {
                has_new_path = has_new_goals || cells.get(..2) != self.remaining().get(..2);
                self.prefix = cells;
            }
        }
        (self.walked, self.start, self.inputs, self.commitment) =
            (0, from, Some(inputs), Commitment::None);
        if has_new_goals {
            self.goals = goals.clone();
        }
        Replan {
            has_new_path,
            has_new_goals,
        }
    }

    /// Returns the last planned path. A prefix is first extended to the goal, ignoring actors.
    pub fn whole_path(&mut self, level: &mut Level) -> &Path {
        if let Some(inputs) = self.inputs.filter(|_| !self.prefix.is_empty()) {
            let (mover, ends) = (inputs.options.mover(), self.ends().clone());
            let slot = level.fields.lease(&mut self.lease, &ends, mover);
            let ground = level.terrains.ground(&level.grid, mover);
            let field = level.fields.field(slot, &ground);
            let mut cells = std::mem::take(&mut self.prefix).into_vec();
            if let Some(end) = cells.pop() {
                cells.extend(field.way_down(&ground, end));
            }
            self.path = Path::along(cells, self.status(), &ground);
        }
        &self.path
    }

    /// Keeps the current path if `found` is no cheaper, and otherwise straightens `found`. Without
    /// this, an agent that plans on every step would keep switching between equal paths and never
    /// walk a straight line.
    fn straighten_or_keep(
        &mut self,
        level: &mut Level,
        found: Path,
        options: &PathOptions,
    ) -> Path {
        let ground = (level.actors).ground(&level.grid, &mut level.terrains, options);
        let penalties = level.actors.penalties(&level.grid, options);
        let price = |cells: &[IVec2]| -> Option<Cost> {
            let step = |pair: &[IVec2]| {
                let (cost, _) = ground.step_between(pair[0], pair[1])?;
                Some(cost + penalties.at(ground.open(pair[1])?))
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
        found.straightened(&ground, |index| penalties.at(index), straightening)
    }

    fn status(&self) -> PathStatus {
        if self.fallback_goals.is_some() {
            PathStatus::Partial
        } else {
            PathStatus::Found
        }
    }

    /// Returns whether the path can be kept. A path that no actor affected stays the cheapest until
    /// an actor steps onto it.
    fn still_holds(&self, level: &Level, options: &PathOptions) -> bool {
        let remaining = self.remaining();
        let was_cut_short = options.max_search_cells.is_some() && remaining.len() <= 1;
        let penalties = || level.actors.penalties(&level.grid, options);
        let (is_outdated, watched) = match level.actors.count() >= HORDE && !self.in_horde {
            true => (false, &remaining[..remaining.len().min(WATCHED_CELLS)]),
            false => (self.met_actor, remaining),
        };
        !(is_outdated
            || options.actors_block
            || was_cut_short
            || penalties().any_along(&level.grid, watched))
    }

    /// Returns whether a committed path is still usable. A small move of the target, or a distant
    /// edit of the grid, should not send the agent back into a jam.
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
            && self.inputs.is_some_and(|inputs| inputs.options == *options)
            && (self.goals == *goals
                || (self.commitment == Commitment::Passing && goals.iter().any(is_near_end)))
            && level
                .terrains
                .ground(&level.grid, options.mover())
                .step_between(from, *next)
                .is_some()
    }

    fn search(
        &mut self,
        level: &mut Level,
        from: IVec2,
        goals: &GoalCells,
        inputs: PlanInputs,
    ) -> Route {
        let options = &inputs.options;
        (self.fallback_goals, self.met_actor) = (None, false);
        let ground = level
            .actors
            .ground(&level.grid, &mut level.terrains, options);
        let is_in_area =
            !options.actors_block && self.area.is_some() && ground.area(goals[0]) == self.area;
        let walled_off = (!is_in_area)
            .then(|| level.reachability.walled_off(&ground, from, goals))
            .flatten();
        let Some(goal) = walled_off else {
            return self.search_reachable(level, from, goals, inputs);
        };
        self.lease_unless_partial(level, goals, options);
        let ground = level
            .actors
            .ground(&level.grid, &mut level.terrains, options);
        let distance = level.grid.lattice().length(goal.as_vec2() - from.as_vec2());
        if inputs.sight_range.is_some_and(|range| distance > range) {
            return Route::Whole(Path::default());
        }
        if !options.allow_partial || ground.open(from).is_none() {
            let penalties = level.actors.penalties(&level.grid, options);
            return Route::Whole(
                level
                    .searcher
                    .find_path(&ground, &penalties, from, goal, options),
            );
        }
        let fallback_goals = self
            .fallback_goals
            .insert(level.reachability.fallback_goals(&ground, from, goal))
            .clone();
        match self.search_reachable(
            level,
            from,
            &fallback_goals,
            PlanInputs {
                sight_range: None,
                ..inputs
            },
        ) {
            Route::Whole(path) => Route::Whole(Path {
                status: PathStatus::Partial,
                ..path
            }),
            prefix => prefix,
        }
    }

    /// Keeps agents that wait for a door counted together, so that they are a pack when it opens.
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

    /// At least one of `goals` must be reachable from `from`.
    fn search_reachable(
        &mut self,
        level: &mut Level,
        from: IVec2,
        goals: &GoalCells,
        inputs: PlanInputs,
    ) -> Route {
        let (options, now) = (&inputs.options, level.fields.tick());
        if options.actors_block {
            self.lease.release();
            return Route::Whole(self.search_alone(level, from, goals, inputs));
        }
        let last_planned_at = std::mem::replace(&mut self.planned_at, now);
        // When the target changes cell, the first chaser to notice is briefly alone on the new
        // field. So the count from the old field is used if it is higher.
        let before = self.lease.holders();
        let slot = level.fields.lease(&mut self.lease, goals, options.mover());
        let chasers = match before.max(self.lease.holders()) {
            // In the first round of a chase most chasers have not planned yet, so a pack is assumed
            // to include every actor.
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
            return Route::Whole(self.search_alone(level, from, goals, inputs));
        };

        let (field, penalties) = (
            level.fields.field(slot, &ground),
            level.actors.penalties(&level.grid, options),
        );
        if inputs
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
            let (cells, met_actor) =
                by_field(&mut level.searcher, &ground, field, &penalties, start);
            self.met_actor = met_actor;
            return Route::Whole(Path::along(cells, PathStatus::Found, &ground));
        }

        self.met_actor = true;
        // The second step is only used to detect a changed path in the next plan. It is skipped
        // while the goal moves, because the path then changes anyway.
        let steps = if self.goals == *goals || self.fallback_goals.is_some() {
            2
        } else {
            1
        };
        let horde = field.among_actors(
            &ground,
            &penalties,
            level.actors.cells_in_the_way(options.width()),
        );
        Route::Prefix(match options.width() {
            1 => down_horde_field(&ground, horde, &penalties, from, steps),
            _ => wide_agent_prefix(&mut level.searcher, &ground, horde, &penalties, start),
        })
    }

    /// Searches without a shared field.
    fn search_alone(
        &mut self,
        level: &mut Level,
        from: IVec2,
        goals: &[IVec2],
        inputs: PlanInputs,
    ) -> Path {
        let (options, searcher) = (&inputs.options, &mut level.searcher);
        let ground = level
            .actors
            .ground(&level.grid, &mut level.terrains, options);
        let (Some(start), penalties) = (
            ground.open(from),
            level.actors.penalties(&level.grid, options),
        ) else {
            return Path::default();
        };
        let is_out_of_sight = |range| {
            searcher
                .path_to_any(&ground, start, goals, to_cost(range), 0, &mut |_| 0)
                .is_none()
        };
        if inputs.sight_range.is_some_and(is_out_of_sight) {
            return Path::default();
        }
        if goals.len() == 1 || options.max_search_cells.is_some() {
            let reach = ground.reach(from);
            let goal = goals
                .iter()
                .copied()
                .filter(|&goal| reach.has(goal))
                .min_by_key(|goal| goal.distance_squared(from));
            let path = searcher.find_path(&ground, &penalties, from, goal.unwrap_or(from), options);
            self.met_actor = searcher.met_actor;
            return path;
        }
        let mut penalty = |index| {
            self.met_actor |= penalties.at(index) > 0;
            penalties.at(index)
        };
        let cells = searcher.path_to_any(
            &ground,
            start,
            goals,
            UNREACHED,
            penalties.amount,
            &mut penalty,
        );
        cells.map_or_else(Path::default, |cells| {
            Path::along(cells, PathStatus::Found, &ground)
        })
    }
}
