//! A mover that holds a cell and plans its own path round the others.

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
use super::marks::Marks;
use super::motion::Event;
use super::search::{Path, PathOptions};
use crate::grid::Grid;
use planner::{PathPlanner, Terms};
use traffic::Traffic;

/// In cells.
const LONGEST_RESUMED_STEP: u32 = 4;

/// How an [`Agent`] behaves.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct AgentSettings {
    /// How it looks for paths.
    pub path: PathOptions,
    /// The path cost beyond which it ignores its goal.
    pub sight_range: Option<f32>,
    /// Seconds between attacks in real time.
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
#[non_exhaustive]
pub enum Action {
    /// It has no goal, is there, has no way, or is queueing.
    Wait = 0,
    /// It took a neighbouring cell.
    Move = 1,
    /// It attacked a target next to it.
    Attack = 2,
}

/// Walks to the nearest goal in real time or in turns. A cell that another agent holds costs extra
/// and does not block, so agents queue in corridors and spread out in rooms. Those that meet on
/// different errands get past each other.
///
/// It answers queries by itself. To move, it must [`join`](Self::join) a level, which must have
/// [observed](Level::observe) it.
#[derive(Debug, Default)]
pub struct Agent {
    /// May be changed at any time, except that a new size takes a new [`Self::join`].
    pub settings: AgentSettings,
    actor: Option<ActorId>,
    planner: PathPlanner,
    events: SmallVec<[Event; 2]>,
    traffic: Traffic,
    /// Another has moved it since its last turn, and that was its step.
    owes_turn: bool,
    /// Where it had arrived before it made way. Getting back is not reported.
    home: Option<IVec2>,
    /// Whether the others were last told something that no longer holds.
    has_stale_intent: bool,
    has_reached: bool,
    has_finished: bool,
    /// Seconds until the next attack, and until it tires of queueing.
    cooldown: f32,
    patience: f32,
}

impl Agent {
    /// Makes it an actor on `level`, with the size that it has now, unless it is one already.
    pub fn join(&mut self, level: &mut Level) -> ActorId {
        let mover = self.settings.path.mover();
        *self.actor.get_or_insert_with(|| level.actors.add(mover))
    }

    /// Gives up its cell. `level` is the one that it joined, unless that is gone.
    pub fn leave(&mut self, level: Option<&mut Level>) {
        if let Some((id, level)) = self.actor.take().zip(level) {
            level.actors.remove(&level.grid, id);
        }
        self.owes_turn = false;
        self.forget_goal();
    }

    /// Drops its path, and will report the next goal as reached even if it is there already.
    pub fn forget_goal(&mut self) {
        self.planner.clear();
        (self.has_reached, self.has_finished, self.home) = (false, false, None);
        (self.has_stale_intent, self.patience) = (true, 0.0);
    }

    /// The cell that it holds; for a wide agent, the first of them.
    pub fn cell(&self, level: &mut Level) -> Option<IVec2> {
        level.actors.fit(&level.grid);
        Some(level.actors.walker(self.actor?)?.cell())
    }

    /// The last path that it planned for itself.
    pub fn path(&mut self, level: &mut Level) -> &Path {
        self.planner.whole_path(level)
    }

    /// What is left of that path, from the cell that it holds.
    pub fn remaining_path(&mut self, level: &mut Level) -> &[IVec2] {
        self.planner.whole_path(level);
        self.planner.remaining()
    }

    /// Whether it has come to the end of its path, which may be a partial one.
    pub fn is_finished(&self) -> bool {
        self.has_finished
    }

    /// What has happened since [`Self::clear_events`], oldest first.
    pub fn events(&self) -> &[Event] {
        &self.events
    }

    /// Forgets the events, which would otherwise pile up.
    pub fn clear_events(&mut self) {
        self.events.clear();
    }

    /// A path for this agent, which pays nothing for its own cell.
    pub fn find_path(&self, level: &mut Level, from: IVec2, to: IVec2) -> Path {
        level.without(self.actor, |level| {
            level.find_path(from, to, &self.settings.path)
        })
    }

    /// The cells that it can walk to for at most `budget`, cheapest and so its own first.
    pub fn reachable_cells(&self, level: &mut Level, budget: f32) -> Vec<IVec2> {
        let cells = self
            .cell(level)
            .map(|cell| level.reachable_cells(cell, budget, &self.settings.path));
        cells.unwrap_or_default()
    }

    /// The path that it would take from `position`, without taking it.
    pub fn preview(&self, level: &mut Level, goal: Goal, position: Vec2) -> Path {
        let marks = self.marks(&level.grid, goal);
        let goals = self.goal_cells(&level.grid, goal, marks.as_ref());
        let from = self.cell_at(&level.grid, position);
        let terms = self.terms(level, marks.as_ref());
        let mut planner = PathPlanner::default();
        level.without(self.actor, |level| planner.plan(level, from, &goals, terms));
        planner.whole_path(level).clone()
    }

    /// Takes the cell that it would hold at `position` and walks there, if that is free and near.
    /// This carries a step over from another level.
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
                .try_step(&level.grid, id, (to, false), Purpose::None);
        }
    }

    fn half_width(&self) -> Vec2 {
        half_width(self.settings.path.width())
    }

    /// Its first cell, when its centre is at `position`.
    fn cell_at(&self, grid: &Grid, position: Vec2) -> IVec2 {
        grid.lattice().cell_under(position - self.half_width())
    }

    fn terms(&self, level: &Level, marks: Option<&Marks>) -> Terms {
        let mut options = self.settings.path;
        // A target that climbs onto something is still chased as far as the ground goes.
        options.allow_partial |=
            marks.is_some_and(|marks| marks.are_on_obstacles(&level.grid, options.layers));
        Terms {
            options,
            sight_range: self.settings.sight_range,
            revision: level.grid.revision(),
        }
    }

    /// `None` unless it chases.
    #[inline]
    fn marks<'a>(&self, grid: &Grid, goal: Goal<'a>) -> Option<Marks<'a>> {
        goal.is_chase()
            .then(|| Marks::of(goal, grid, self.settings.path.layers))
    }

    #[inline]
    fn goal_cells(&self, grid: &Grid, goal: Goal, marks: Option<&Marks>) -> GoalCells {
        let options = &self.settings.path;
        // It may not fit where its target stands, and then aims for all the cells it can strike from.
        let striker = (options.width() > 1 || options.actors_block).then(|| options.mover());
        match (marks, goal) {
            (Some(marks), _) => marks.cells(grid, options.layers, striker),
            (_, Goal::Cells(cells)) => cells.iter().copied().collect(),
            _ => goal
                .points()
                .map(|point| self.cell_at(grid, point))
                .collect(),
        }
    }
}
