//! A mover that holds a cell and plans its own path round the others.

use glam::{IVec2, Vec2};
use smallvec::SmallVec;

use super::actors::half_width;
use super::motion::{GoalCells, cell_under, centre, normalised};
use super::planner::{PathPlanner, Terms};
use super::{ActorId, Event, Goal, Level, Motion, Path, PathOptions};
use crate::grid::{Grid, block};

/// How long an agent stands behind another, in seconds, before it looks for a better way again.
const PATIENCE: f32 = 0.25;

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

/// The part of a goal that an agent has got to.
enum Reached {
    Target(usize, Vec2),
    Place(Vec2),
}

/// Walks to the nearest goal in real time or in turns. A cell that another agent holds costs extra
/// and does not block, so agents queue in corridors and spread out in rooms.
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
    has_reached: bool,
    has_finished: bool,
    /// Seconds until the next attack, and until it tires of queueing.
    cooldown: f32,
    patience: f32,
}

impl Agent {
    /// Makes it an actor on `level`, with the size that it has now, unless it is one already.
    pub fn join(&mut self, level: &mut Level) -> ActorId {
        let size = self.settings.path.width();
        *self.actor.get_or_insert_with(|| level.actors.add(size))
    }

    /// Gives up its cell. `level` is the one that it joined, unless that is gone.
    pub fn leave(&mut self, level: Option<&mut Level>) {
        if let Some((id, level)) = self.actor.take().zip(level) {
            level.actors.remove(&level.grid, id);
        }
        self.forget_goal();
    }

    /// Drops its path, and will report the next goal as reached even if it is there already.
    pub fn forget_goal(&mut self) {
        self.planner.clear();
        (self.has_reached, self.has_finished) = (false, false);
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
        let options = &self.settings.path;
        unseen(level, self.actor, |level| {
            level.find_path(from, to, options)
        })
    }

    /// The path that it would take from `position`, without taking it.
    pub fn preview(&self, level: &mut Level, goal: Goal, position: Vec2) -> Path {
        let goals = self.goal_cells(&level.grid, goal);
        let (from, terms) = (cell_under(position - self.half_width()), self.terms(level));
        let mut planner = PathPlanner::default();
        unseen(level, self.actor, |level| {
            planner.plan(level, from, &goals, terms)
        });
        planner.whole_path(level).clone()
    }

    /// Attacks a target next to it, or else takes the next cell of its path, or else waits. Call
    /// [`Self::glide`] to bring the actor after it.
    pub fn take_turn(&mut self, level: &mut Level, goal: Goal) -> Action {
        let Some((id, cell)) = self.actor.zip(self.cell(level)) else {
            return Action::Wait;
        };
        match self.reached(&level.grid, cell, goal) {
            Some(Reached::Target(index, _)) => {
                self.arrive();
                self.events.push(Event::Attacked(index));
                return Action::Attack;
            }
            Some(Reached::Place(_)) => self.arrive(),
            None => {
                if let Some(next) = self.try_step(level, id, cell, goal) {
                    if self.reached(&level.grid, next, goal).is_some() {
                        self.arrive();
                    }
                    return Action::Move;
                }
            }
        }
        Action::Wait
    }

    /// Walks the actor through the cells that its turns have taken, faster if it has fallen behind.
    pub fn glide(&mut self, level: &mut Level, motion: &mut Motion) {
        if let Some(walker) = self.actor.and_then(|id| level.actors.walker(id)) {
            motion.distance *= walker.cells_ahead().max(1) as f32;
        }
        self.by_first_cell(motion, |agent, motion| _ = agent.follow(level, motion));
    }

    /// One update in real time.
    pub fn step(&mut self, level: &mut Level, goal: Goal, motion: &mut Motion) {
        let Some(id) = self.actor else { return };
        level.actors.fit(&level.grid);
        self.cooldown = (self.cooldown - motion.seconds).max(0.0);
        self.patience = (self.patience - motion.seconds).max(0.0);
        self.by_first_cell(motion, |agent, motion| {
            agent.retreat_if_barred(level, id, motion.position);
            while let Some(cell) = agent.follow(level, motion) {
                if let Some(reached) = agent.reached(&level.grid, cell, goal) {
                    return agent.act(reached, motion);
                }
                if motion.is_spent() || agent.is_queueing(level, id, cell) {
                    return;
                }
                if agent.try_step(level, id, cell, goal).is_none() {
                    agent.patience = PATIENCE;
                    return;
                }
            }
        });
    }

    /// Runs `update` with the position of the agent's first cell in place of its centre.
    fn by_first_cell(&mut self, motion: &mut Motion, update: impl FnOnce(&mut Self, &mut Motion)) {
        motion.shift(-self.half_width());
        update(self, motion);
        motion.shift(self.half_width());
    }

    fn half_width(&self) -> Vec2 {
        half_width(self.settings.path.width())
    }

    /// The agent's cell, once the actor has caught up with it.
    fn follow(&mut self, level: &mut Level, motion: &mut Motion) -> Option<IVec2> {
        let walker = level.actors.walker(self.actor?)?;
        let reached = |cell| self.events.push(Event::WaypointReached(cell));
        walker.follow(motion, reached).then(|| walker.cell())
    }

    fn retreat_if_barred(&mut self, level: &mut Level, id: ActorId, position: Vec2) {
        let options = &self.settings.path;
        let ground = (level.terrains).ground(&level.grid, options.width(), options.diagonal_mode);
        let walker = level.actors.walker(id);
        if let Some(back) = walker.and_then(|walker| walker.retreat(&ground, position)) {
            let cells = [cell_under(position), back];
            (level.actors).send_to_free_cell(&level.grid, &mut level.terrains, id, cells);
        }
    }

    fn is_queueing(&self, level: &mut Level, id: ActorId, cell: IVec2) -> bool {
        match self.planner.remaining() {
            [here, next, ..] if self.patience > 0.0 && *here == cell => {
                !level.actors.has_room(&level.grid, id, *next)
            }
            _ => false,
        }
    }

    fn act(&mut self, reached: Reached, motion: &mut Motion) {
        match reached {
            Reached::Target(index, position) => {
                motion.face(position - self.half_width());
                self.arrive();
                if self.cooldown == 0.0 && motion.seconds > 0.0 {
                    self.cooldown = self.settings.attack_interval;
                    self.events.push(Event::Attacked(index));
                }
            }
            Reached::Place(point) if motion.arrive(point) => self.arrive(),
            Reached::Place(_) => {}
        }
    }

    fn arrive(&mut self) {
        if !std::mem::replace(&mut self.has_reached, true) {
            self.events.push(Event::TargetReached);
        }
        self.finish();
    }

    fn finish(&mut self) {
        if !std::mem::replace(&mut self.has_finished, true) {
            self.events.push(Event::NavigationFinished);
        }
    }

    fn reached(&self, grid: &Grid, cell: IVec2, goal: Goal) -> Option<Reached> {
        match goal {
            Goal::Targets(targets) => {
                let in_reach = |target: &Vec2| self.can_strike(grid, cell, cell_under(*target));
                let index = targets.iter().position(in_reach)?;
                Some(Reached::Target(index, targets[index]))
            }
            Goal::Cells(cells) => cells.contains(&cell).then(|| Reached::Place(centre(cell))),
            Goal::Point(point) => {
                // Off the centre, a wide agent would stand partly in cells that it does not hold.
                let is_wide = self.settings.path.width() > 1;
                let place = if is_wide { centre(cell) } else { point };
                (cell_under(point - self.half_width()) == cell).then_some(Reached::Place(place))
            }
        }
    }

    /// Whether one step from the agent, standing at `cell`, would enter `target`.
    fn can_strike(&self, grid: &Grid, cell: IVec2, target: IVec2) -> bool {
        let options = &self.settings.path;
        let edge = target.clamp(cell, cell + options.width() - 1);
        (target - edge).abs().max_element() <= 1
            && grid.lets_past(edge, target, options.diagonal_mode)
    }

    /// Plans, and takes the next cell if there is one and it is free.
    fn try_step(
        &mut self,
        level: &mut Level,
        id: ActorId,
        cell: IVec2,
        goal: Goal,
    ) -> Option<IVec2> {
        self.has_reached = false;
        let goals = self.goal_cells(&level.grid, goal);
        let terms = self.terms(level);
        let plan = |level: &mut Level| self.planner.plan(level, cell, &goals, terms);
        if unseen(level, Some(id), plan) {
            self.events.push(Event::PathChanged);
        }
        let Some(&next) = self.planner.remaining().get(1) else {
            match self.planner.is_partial() {
                true => self.finish(),
                false => self.has_finished = false,
            }
            return None;
        };
        self.has_finished = false;
        level.actors.try_step(&level.grid, id, next).then(|| {
            self.planner.advance();
            self.events.push(Event::Moved(cell, next));
            next
        })
    }

    fn terms(&self, level: &Level) -> Terms {
        Terms {
            options: self.settings.path,
            sight_range: self.settings.sight_range,
            revision: level.grid.revision(),
        }
    }

    fn goal_cells(&self, grid: &Grid, goal: Goal) -> GoalCells {
        let size = self.settings.path.width();
        match goal {
            // A wide agent may not fit where its target stands, so it aims for all it can strike from.
            Goal::Targets(targets) if size > 1 => normalised(targets.iter().flat_map(|point| {
                let target = cell_under(*point);
                let around = block(target - size, IVec2::splat(size + 2));
                around.filter(move |cell| self.can_strike(grid, *cell, target))
            })),
            Goal::Point(point) => normalised([cell_under(point - self.half_width())]),
            _ => goal.distinct_cells(),
        }
    }
}

/// Runs `query` with an actor's own cells free.
fn unseen<T>(level: &mut Level, actor: Option<ActorId>, query: impl FnOnce(&mut Level) -> T) -> T {
    level.actors.fit(&level.grid);
    let Some(id) = actor else { return query(level) };
    level.actors.set_visible(&level.grid, id, false);
    let answer = query(level);
    level.actors.set_visible(&level.grid, id, true);
    answer
}
