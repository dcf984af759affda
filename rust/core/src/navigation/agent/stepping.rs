//! Runs an agent's turns and real-time updates.

use std::hash::BuildHasher;

use glam::{IVec2, Vec2};
use rustc_hash::FxBuildHasher;

use super::planner::Commitment;
use super::traffic::{BlockedStep, Resolution};
use super::{Action, Agent};
use crate::grid::Grid;
use crate::navigation::actors::{ActorId, ActorStatus, Intent, Purpose};
use crate::navigation::goal::{Goal, GoalLocation};
use crate::navigation::level::Level;
use crate::navigation::locations::GoalLocations;
use crate::navigation::motion::{Event, Motion, centre};
use crate::navigation::terrain::{Mover, Step};

/// A blocked agent waits this many seconds before it tries again.
const RETRY_INTERVAL: f32 = 0.25;

/// The target or place that an agent has reached.
#[derive(Clone, Copy)]
enum Reached {
    Target(GoalLocation),
    Place(Vec2),
}

impl Agent {
    /// Attacks an adjacent target, or else takes the next cell of the path, or else waits. Call
    /// [`Self::glide`] to move the actor to the new cell. If another agent has changed places with
    /// this one since its last turn, that counts as this turn's step.
    pub fn take_turn(&mut self, level: &mut Level, goal: Goal) -> Action {
        let Some((id, cell)) = self.catch_up(level) else {
            return Action::Wait;
        };
        let locations = self.locations(&level.grid, goal);
        let reached = |agent: &Self, level: &Level, cell| {
            agent.reached(&level.grid, cell, goal, locations.as_ref())
        };
        let (action, cell) = match std::mem::take(&mut self.has_used_step) {
            true => (Action::Move, cell),
            false => match reached(self, level, cell) {
                Some(Reached::Target(_)) => (Action::Attack, cell),
                Some(Reached::Place(_)) => (Action::Wait, cell),
                None => match self.try_step(level, id, cell, goal, locations.as_ref()) {
                    Some(next) => (Action::Move, next),
                    None => return Action::Wait,
                },
            },
        };
        if let Some(reached) = reached(self, level, cell) {
            self.settle(level, id, reached);
            self.arrive();
            if let (Action::Attack, Reached::Target(location)) = (action, reached) {
                self.events.push(Event::Attacked(location.index));
            }
        }
        action
    }

    /// Walks the actor through the cells that its turns have taken. The speed is multiplied by the
    /// number of cells that it is behind.
    pub fn glide(&mut self, level: &mut Level, motion: &mut Motion) {
        let Some((id, _)) = self.catch_up(level) else {
            return;
        };
        if std::mem::take(&mut self.has_stale_intent) {
            level.actors.declare(id, Intent::FIXED);
        }
        motion.distance *= level
            .actors
            .walker(id)
            .map_or(1, |walker| walker.cells_ahead().max(1)) as f32;
        self.by_first_cell(level, motion, |agent, level, motion| {
            _ = agent.follow(level, id, motion)
        });
    }

    /// Runs one real-time update.
    pub fn step(&mut self, level: &mut Level, goal: Goal, motion: &mut Motion) {
        let Some((id, _)) = self.catch_up(level) else {
            return;
        };
        self.has_used_step = false;
        self.cooldown = (self.cooldown - motion.seconds).max(0.0);
        self.retry_timer = (self.retry_timer - motion.seconds).max(0.0);
        let has_no_speed = motion.is_spent() && motion.seconds > 0.0;
        self.by_first_cell(level, motion, |agent, level, motion| {
            agent.walk(level, id, goal, motion)
        });
        if let Some(actor) = has_no_speed.then(|| level.actors.get(id)).flatten() {
            actor.intent = Intent::new(ActorStatus::Fixed, actor.intent.purpose);
        }
    }

    fn walk(&mut self, level: &mut Level, id: ActorId, goal: Goal, motion: &mut Motion) {
        self.retreat_if_barred(level, id, motion.position);
        while let Some(cell) = self.follow(level, id, motion) {
            let locations = self.locations(&level.grid, goal);
            if let Some(reached) = self.reached(&level.grid, cell, goal, locations.as_ref()) {
                self.settle(level, id, reached);
                return self.act(reached, motion);
            }
            if motion.is_spent() || self.is_queueing(level, id, cell) {
                return;
            }
            if self
                .try_step(level, id, cell, goal, locations.as_ref())
                .is_none()
            {
                self.retry_timer = RETRY_INTERVAL;
                return;
            }
        }
    }

    /// Copies the agent's options to its actor, and handles any move that another agent made it
    /// take. Returns the actor's id and cell.
    #[inline]
    fn catch_up(&mut self, level: &mut Level) -> Option<(ActorId, IVec2)> {
        level.actors.fit(&level.grid);
        let (id, options) = (self.actor?, &self.settings.path);
        let actor = level.actors.get(id)?;
        let cell = actor.walker.as_ref()?.cell();
        actor.mover = Mover {
            size: actor.mover.size,
            ..options.mover()
        };
        if let Some(from) = actor.moved_from.take() {
            self.planner.note_move(from, cell);
            self.events.push(Event::Moved(from, cell));
            (self.has_used_step, self.retry_timer) = (true, 0.0);
            self.home = self.home.or(self.has_finished.then_some(from));
            self.traffic.note_shove(options.width(), from, cell);
            self.traffic.note_step(&mut self.planner, from, cell);
        }
        Some((id, cell))
    }

    /// Runs `update` with the position of the agent's first cell in place of its centre.
    fn by_first_cell(
        &mut self,
        level: &mut Level,
        motion: &mut Motion,
        update: impl FnOnce(&mut Self, &mut Level, &mut Motion),
    ) {
        motion.lattice = level.grid.lattice();
        motion.shift(-self.half_width());
        update(self, level, motion);
        motion.shift(self.half_width());
    }

    /// Walks the actor on. Returns the agent's cell once the actor has arrived there.
    fn follow(&mut self, level: &mut Level, id: ActorId, motion: &mut Motion) -> Option<IVec2> {
        let walker = level.actors.walker(id)?;
        walker
            .follow(motion, |event| self.events.push(event))
            .then(|| walker.cell())
    }

    fn retreat_if_barred(&mut self, level: &mut Level, id: ActorId, position: Vec2) {
        let ground = level
            .terrains
            .ground(&level.grid, self.settings.path.mover());
        let walker = level.actors.walker(id);
        if let Some(back) = walker.and_then(|walker| walker.retreat(&ground, position)) {
            let (under, sheets) = (
                level.grid.lattice().cell_under(position),
                level.grid.sheets(),
            );
            // An actor that has already crossed a seam looks for room on its new sheet.
            let back = if sheets.sheet_of(back.y) == sheets.sheet_of(under.y) {
                back
            } else {
                under
            };
            (level.actors).send_to_free_cell(&level.grid, &mut level.terrains, id, under, back);
        }
    }

    fn is_queueing(&self, level: &Level, id: ActorId, cell: IVec2) -> bool {
        self.retry_timer > 0.0
            && match self.planner.remaining() {
                [here, next, ..] => *here == cell && !level.actors.has_room(&level.grid, id, *next),
                _ => self.settings.path.actors_block,
            }
    }

    fn act(&mut self, reached: Reached, motion: &mut Motion) {
        match reached {
            Reached::Target(location) => {
                motion.face(location.point - self.half_width());
                self.arrive();
                if self.cooldown == 0.0 && motion.seconds > 0.0 {
                    self.cooldown = self.settings.attack_interval;
                    self.events.push(Event::Attacked(location.index));
                }
            }
            Reached::Place(point) if motion.arrive(point) => self.arrive(),
            Reached::Place(_) => {}
        }
    }

    fn settle(&mut self, level: &mut Level, id: ActorId, reached: Reached) {
        let purpose = match reached {
            Reached::Target(location) => Purpose::Attack(location.cell),
            Reached::Place(_) => Purpose::None,
        };
        self.declare(level, id, ActorStatus::Settled, purpose);
        (self.home, self.planner.commitment) = (None, Commitment::None);
    }

    fn declare(&mut self, level: &mut Level, id: ActorId, status: ActorStatus, purpose: Purpose) {
        let status = if self.settings.path.actors_block {
            ActorStatus::Fixed
        } else {
            status
        };
        level.actors.declare(id, Intent::new(status, purpose));
        self.has_stale_intent = false;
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

    #[inline]
    fn reached(
        &self,
        grid: &Grid,
        cell: IVec2,
        goal: Goal,
        locations: Option<&GoalLocations>,
    ) -> Option<Reached> {
        match goal {
            // An agent on its way to a free goal does not stop at the goals that it passes through.
            Goal::Cells(_)
                if self.planner.commitment == Commitment::Passing
                    && self.planner.remaining().len() > 1 =>
            {
                None
            }
            Goal::Cells(cells) => cells.contains(&cell).then(|| Reached::Place(centre(cell))),
            Goal::Point(point) => {
                // A wide agent stays centred, or it would overlap cells that it does not hold.
                let place = if self.settings.path.width() > 1 {
                    centre(cell)
                } else {
                    point
                };
                (self.cell_at(grid, point) == cell).then_some(Reached::Place(place))
            }
            _ => locations?
                .in_reach(grid, self.settings.path.mover(), cell)
                .copied()
                .map(Reached::Target),
        }
    }

    /// Plans, and takes the next cell if possible. Returns the new cell.
    fn try_step(
        &mut self,
        level: &mut Level,
        id: ActorId,
        cell: IVec2,
        goal: Goal,
        locations: Option<&GoalLocations>,
    ) -> Option<IVec2> {
        let (goals, inputs) = (
            self.goal_cells(&level.grid, goal, locations),
            self.inputs(level, locations),
        );
        let replan = level.without(Some(id), |level| {
            self.planner.plan(level, cell, &goals, inputs)
        });
        self.traffic.note_plan(replan);
        self.events
            .extend(replan.has_new_path.then_some(Event::PathChanged));
        let is_in_reach = |home| {
            locations.is_some_and(|locations| {
                locations
                    .in_reach(&level.grid, inputs.options.mover(), home)
                    .is_some()
            })
        };
        self.home = self
            .home
            .filter(|&home| self.planner.ends().contains(&home) || is_in_reach(home));
        self.has_reached &= self.home.is_some();
        self.has_stale_intent = false;
        let purpose = match locations {
            Some(locations) => locations
                .all()
                .next()
                .map_or(Purpose::None, |location| Purpose::Chase(location.cell)),
            None => Purpose::Trip(FxBuildHasher.hash_one((&goals[..], inputs.options.mover()))),
        };
        if self.planner.remaining().len() < 2 {
            match self.planner.is_partial() {
                true => self.finish(),
                false => self.has_finished = false,
            }
            match (goals.is_empty(), self.planner.is_partial()) {
                (true, _) => self.declare(level, id, ActorStatus::Fixed, Purpose::None),
                (_, true) => self.declare(level, id, ActorStatus::Settled, purpose),
                _ => self.declare(level, id, ActorStatus::Stuck, Purpose::None),
            }
            return None;
        }
        self.has_finished &= self.home.is_some();
        let steps = self.take_next_cell(level, id, cell, purpose, locations)?;
        let next = self.planner.remaining()[steps];
        self.planner.advance(steps);
        self.traffic.note_step(&mut self.planner, cell, next);
        self.events.push(Event::Moved(cell, next));
        if inputs.options.actors_block {
            self.declare(level, id, ActorStatus::Fixed, purpose);
        }
        Some(next)
    }

    /// Returns the number of steps taken, which is one unless the agent squeezed past others.
    fn take_next_cell(
        &mut self,
        level: &mut Level,
        id: ActorId,
        cell: IVec2,
        purpose: Purpose,
        locations: Option<&GoalLocations>,
    ) -> Option<usize> {
        let options = &self.settings.path;
        for _ in 0..2 {
            let next = self.planner.remaining()[1];
            let step = match level.grid.has_links() {
                true => level
                    .terrains
                    .ground(&level.grid, options.mover())
                    .kind_of_step(cell, next),
                false => Step::Walk,
            };
            if level.actors.try_step(&level.grid, id, next, step, purpose) {
                return Some(1);
            }
            match self.traffic.resolve(
                level,
                &mut self.planner,
                &BlockedStep {
                    id,
                    cell,
                    next,
                    options,
                    purpose,
                    locations,
                },
            ) {
                Resolution::Wait => break,
                Resolution::Passed(steps) => {
                    level.actors.get(id)?.moved_from = None;
                    return Some(steps);
                }
                Resolution::Detour => self.events.push(Event::PathChanged),
            }
        }
        None
    }
}
