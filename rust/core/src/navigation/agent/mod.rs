//! The agent, a mover that holds a cell and plans its own path around other agents.

mod horde;
mod pack;
mod planner;
mod stepping;
mod traffic;

use glam::{IVec2, Vec2};
use smallvec::SmallVec;

use super::actors::{ActorId, Purpose, half_width};
use super::goal::{Goal, GoalCells};
use super::level::Level;
use super::locations::GoalLocations;
use super::motion::Event;
use super::search::{Path, PathOptions};
use super::terrain::Step;
use crate::grid::Grid;
use planner::{PathPlanner, PlanInputs};
use traffic::Traffic;

/// A step is carried over to another level only if it spans at most this many cells.
const LONGEST_RESUMED_STEP: u32 = 4;

/// The settings of an [`Agent`].
#[derive(Clone, Copy, Debug)]
pub struct AgentSettings {
    /// These options control its path searches.
    pub path: PathOptions,
    /// The agent ignores a goal whose path costs more than this.
    pub sight_range: Option<f32>,
    /// In real time, this many seconds pass between attacks.
    pub attack_interval: f32,
}

impl Default for AgentSettings {
    fn default() -> Self {
        Self {
            path: PathOptions::default(),
            sight_range: None,
            attack_interval: 1.0,
        }
    }
}

/// What an [`Agent`] did with its turn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    /// The agent has no goal, has arrived, has no path, or is queueing.
    Wait = 0,
    /// The agent took the next cell of its path.
    Move = 1,
    /// The agent attacked an adjacent target.
    Attack = 2,
}

/// Walks to the nearest goal in real time or in turns. A cell that another agent holds costs extra
/// but does not block, so agents queue in corridors and spread out in rooms. Agents with different
/// goals get past each other.
///
/// Path queries need no setup. Before the agent can move, it must [`join`](Self::join) a level, and
/// [`Level::observe`] must be given its position.
#[derive(Debug, Default)]
pub struct Agent {
    /// These may change at any time. For a new size, the agent must leave and [`Self::join`] again.
    pub settings: AgentSettings,
    actor: Option<ActorId>,
    planner: PathPlanner,
    events: SmallVec<[Event; 2]>,
    traffic: Traffic,
    /// Another agent has moved this one since its last turn, which uses up its next step.
    has_used_step: bool,
    /// This is the cell where it had arrived before it made way. Returning there emits no second
    /// arrival event.
    home: Option<IVec2>,
    /// The intent that other agents see is out of date.
    has_stale_intent: bool,
    has_reached: bool,
    has_finished: bool,
    /// This is the time until the next attack, in seconds.
    cooldown: f32,
    /// This is the time until a blocked agent tries again, in seconds.
    retry_timer: f32,
}

impl Agent {
    /// Adds the agent to `level` with its current size. Does nothing if it has already joined.
    pub fn join(&mut self, level: &mut Level) -> ActorId {
        let mover = self.settings.path.mover();
        *self.actor.get_or_insert_with(|| level.actors.add(mover))
    }

    /// Releases the agent's cell. `level` is the level that it joined, or `None` if that is gone.
    pub fn leave(&mut self, level: Option<&mut Level>) {
        if let Some((id, level)) = self.actor.take().zip(level) {
            level.actors.remove(&level.grid, id);
        }
        self.has_used_step = false;
        self.forget_goal();
    }

    /// Drops the path. The next goal is reported as reached even if the agent is already there.
    pub fn forget_goal(&mut self) {
        self.planner.clear();
        (self.has_reached, self.has_finished, self.home) = (false, false, None);
        (self.has_stale_intent, self.retry_timer) = (true, 0.0);
    }

    /// Returns the cell that the agent holds. For a wide agent, this is its first cell.
    pub fn cell(&self, level: &mut Level) -> Option<IVec2> {
        level.actors.fit(&level.grid);
        Some(level.actors.walker(self.actor?)?.cell())
    }

    /// Returns the last path that the agent planned for itself.
    pub fn path(&mut self, level: &mut Level) -> &Path {
        self.planner.whole_path(level)
    }

    /// Returns the rest of its path, starting with the cell that it holds.
    pub fn remaining_path(&mut self, level: &mut Level) -> &[IVec2] {
        self.planner.whole_path(level);
        self.planner.remaining()
    }

    /// Returns whether the agent is at the end of its path, which may be a partial path.
    pub fn is_finished(&self) -> bool {
        self.has_finished
    }

    /// Returns the events since the last [`Self::clear_events`], oldest first.
    pub fn events(&self) -> &[Event] {
        &self.events
    }

    /// Clears the events, which otherwise accumulate.
    pub fn clear_events(&mut self) {
        self.events.clear();
    }

    /// Finds a path with this agent's options. Its own cell has no penalty.
    pub fn find_path(&self, level: &mut Level, from: IVec2, to: IVec2) -> Path {
        level.without(self.actor, |level| {
            level.find_path(from, to, &self.settings.path)
        })
    }

    /// Returns the cells that cost at most `budget` to reach, cheapest first. The agent's own cell
    /// is the first.
    pub fn reachable_cells(&self, level: &mut Level, budget: f32) -> Vec<IVec2> {
        let cells = self
            .cell(level)
            .map(|cell| level.reachable_cells(cell, budget, &self.settings.path));
        cells.unwrap_or_default()
    }

    /// Returns the path that the agent would take from `position`, without changing the agent.
    pub fn preview(&self, level: &mut Level, goal: Goal, position: Vec2) -> Path {
        let locations = self.locations(&level.grid, goal);
        let goals = self.goal_cells(&level.grid, goal, locations.as_ref());
        let from = self.cell_at(&level.grid, position);
        let inputs = self.inputs(level, locations.as_ref());
        let mut planner = PathPlanner::default();
        level.without(self.actor, |level| {
            planner.plan(level, from, &goals, inputs)
        });
        planner.whole_path(level).clone()
    }

    /// Continues a step that began on another level. The agent takes the cell at `position` and
    /// walks there, if that cell is free and near.
    pub fn resume_step(&mut self, level: &mut Level, position: Vec2) {
        let (to, mover) = (
            self.cell_at(&level.grid, position),
            self.settings.path.mover(),
        );
        let is_near =
            |from: IVec2| from != to && from.chebyshev_distance(to) <= LONGEST_RESUMED_STEP;
        if let Some(id) = self.actor.filter(|_| self.cell(level).is_some_and(is_near))
            && level.terrains.ground(&level.grid, mover).open(to).is_some()
        {
            level
                .actors
                .try_step(&level.grid, id, to, Step::Walk, Purpose::None);
        }
    }

    fn half_width(&self) -> Vec2 {
        half_width(self.settings.path.width())
    }

    /// Returns the agent's first cell when its centre is at `position`.
    fn cell_at(&self, grid: &Grid, position: Vec2) -> IVec2 {
        grid.lattice().cell_under(position - self.half_width())
    }

    fn inputs(&self, level: &Level, locations: Option<&GoalLocations>) -> PlanInputs {
        let mut options = self.settings.path;
        // A target that climbs onto an obstacle is still chased as far as possible.
        options.allow_partial |= locations
            .is_some_and(|locations| locations.are_on_obstacles(&level.grid, options.layers));
        PlanInputs {
            options,
            sight_range: self.settings.sight_range,
            revision: level.grid.revision(),
        }
    }

    /// Returns `None` unless the goal is a chase.
    #[inline]
    fn locations<'a>(&self, grid: &Grid, goal: Goal<'a>) -> Option<GoalLocations<'a>> {
        goal.is_chase()
            .then(|| GoalLocations::of(goal, grid, self.settings.path.layers))
    }

    #[inline]
    fn goal_cells(&self, grid: &Grid, goal: Goal, locations: Option<&GoalLocations>) -> GoalCells {
        let options = &self.settings.path;
        // An agent that may be unable to enter its target's cell uses every cell that it can attack
        // from as a goal.
        let attacker = (options.width() > 1 || options.actors_block).then(|| options.mover());
        match (locations, goal) {
            (Some(locations), _) => locations.cells(grid, options.layers, attacker),
            (_, Goal::Cells(cells)) => cells.iter().copied().collect(),
            _ => goal
                .points()
                .map(|point| self.cell_at(grid, point))
                .collect(),
        }
    }
}
