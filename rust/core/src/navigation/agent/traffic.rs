//! Decides what an agent does when another agent holds its next cell.
//!
//! It waits for a moving agent, and queues behind an agent with the same goal. Agents that wait for
//! each other in a cycle all step at once, so two agents swap. An agent that has stopped changes
//! places with an agent that needs to pass, and then walks back. These are the moves of token
//! swapping. They need no free cell, so they also work in a dead end.
//!
//! Wide agents cannot simply swap. The agent that makes way goes to the nearest free place, which
//! may be far back along its path, so a few agents could undo each other's progress forever. An
//! agent that has made way several times therefore squeezes past others instead of moving them.

use glam::IVec2;
use smallvec::SmallVec;

use super::planner::{Commitment, PathPlanner, Replan};
use crate::grid::moves::UNREACHED;
use crate::navigation::actors::{ActorId, ActorStatus, Intent, Purpose};
use crate::navigation::goal::GoalCells;
use crate::navigation::level::Level;
use crate::navigation::locations::GoalLocations;
use crate::navigation::search::{BARRED, Path, PathOptions, PathStatus, Straightening};

/// After this many failed tries, an agent assumes that the blocker will not move.
const TRIES: u32 = 3;
/// An agent tries this many times before it stops waiting for a blocker that was moved aside, or
/// displaces a wider one.
const LONGEST_WAIT: u32 = 16;
/// After each failed search for a detour the agent waits longer, up to this many tries.
const MAX_DETOUR_INTERVAL: u32 = 32;
/// Every try searches this many waiting agents for a cycle. Longer cycles are sought less often.
const SHORT_CYCLE: usize = 4;
/// An agent that revisits a cell this many times on its way to the same goals is walking in
/// circles.
const MAX_REVISITS: u32 = 3;
/// After this many setbacks on its way to the same goals, an agent squeezes past others instead of
/// moving them.
const MAX_SETBACKS: u32 = 3;

#[derive(Debug, Default)]
pub(super) struct Traffic {
    /// This counts the tries since the last step that were blocked by an actor that was not moving.
    waits: u32,
    /// The agent may search for a detour again when `waits` reaches this value.
    next_detour_search: u32,
    /// This counts the tries since the goals changed.
    goal_age: u32,
    /// This counts how often others have moved the agent since the goals changed. A one-cell move
    /// of a narrow agent does not count.
    setbacks: u32,
    loops: LoopDetector,
}

/// Detects walking in circles, with Brent's algorithm.
#[derive(Debug, Default)]
struct LoopDetector {
    steps: u32,
    /// These are the previous cell, and the cell that was left when `steps` was last a power of
    /// two.
    cells: [Option<IVec2>; 2],
    revisits: u32,
}

/// Describes a step from `cell` to `next` that an agent could not take.
pub(super) struct BlockedStep<'a> {
    pub id: ActorId,
    pub cell: IVec2,
    pub next: IVec2,
    pub options: &'a PathOptions,
    pub purpose: Purpose,
    /// These are the agent's targets, if it is chasing.
    pub locations: Option<&'a GoalLocations<'a>>,
}

pub(super) enum Resolution {
    Wait,
    /// The actor was moved this many steps along its path.
    Passed(usize),
    /// The agent has a new path to try.
    Detour,
}

impl Traffic {
    pub fn note_plan(&mut self, replan: Replan) {
        self.goal_age = self.goal_age.saturating_add(1);
        if replan.has_new_goals {
            (self.goal_age, self.setbacks, self.loops) = Default::default();
        }
    }

    /// Records that another agent has moved this one, which is `width` cells wide.
    pub fn note_shove(&mut self, width: i32, from: IVec2, to: IVec2) {
        let is_swap = width == 1 && from.chebyshev_distance(to) <= 1;
        self.setbacks = self.setbacks.saturating_add(u32::from(!is_swap));
    }

    /// Records a step, and commits the agent to its path if it is walking in circles. Otherwise two
    /// agents could keep avoiding each other's last cell and never arrive.
    pub fn note_step(&mut self, planner: &mut PathPlanner, from: IVec2, to: IVec2) {
        (self.waits, self.next_detour_search) = (0, 0);
        let LoopDetector {
            steps,
            cells,
            revisits,
        } = &mut self.loops;
        (*steps, *revisits) = (
            steps.wrapping_add(1),
            *revisits + u32::from(cells.contains(&Some(to))),
        );
        *cells = [
            Some(from),
            if steps.is_power_of_two() {
                Some(from)
            } else {
                cells[1]
            },
        ];
        // Agents in a horde are meant to circle their goal.
        if *revisits >= MAX_REVISITS
            && planner.commitment == Commitment::None
            && !planner.is_in_horde()
        {
            planner.commitment = Commitment::Steady;
        }
    }

    pub fn resolve(
        &mut self,
        level: &mut Level,
        planner: &mut PathPlanner,
        blocked: &BlockedStep,
    ) -> Resolution {
        let BlockedStep {
            id, next, purpose, ..
        } = *blocked;
        let declare = |level: &mut Level, status| {
            level.actors.declare(
                id,
                Intent {
                    status,
                    purpose,
                    wants: Some(next),
                },
            )
        };
        declare(level, ActorStatus::Waiting);
        let others: SmallVec<[Intent; 2]> =
            level.actors.intents_at(&level.grid, id, next).collect();
        if others
            .iter()
            .any(|other| other.status == ActorStatus::Moving)
        {
            return Resolution::Wait;
        }
        self.waits = self.waits.saturating_add(1);
        let is_barred = others.iter().any(|other| blocked.is_barred_by(other));
        let limit = SHORT_CYCLE
            * if self.waits.is_power_of_two() {
                self.waits as usize
            } else {
                1
            };
        let is_queue = others
            .iter()
            .any(|other| self.queues_behind(blocked, other));
        // Displacing agents in a queue that has stopped would only shuffle it.
        let may_shove = !is_barred
            && (!is_queue
                || others
                    .iter()
                    .all(|other| other.status == ActorStatus::Waiting));
        // A narrow agent would push a wide one far back and then meet it again, so the wider agent
        // goes first.
        let is_widest = |level: &Level| {
            self.waits >= LONGEST_WAIT
                || level.actors.widest_at(&level.grid, id, next) <= blocked.options.width()
        };
        if let Some(cycle) = level.actors.cycle_through(&level.grid, id, limit) {
            if (level.actors).rotate(&level.grid, &mut level.terrains, &cycle) {
                return Resolution::Passed(1);
            }
            if may_shove
                && is_widest(level)
                && let Some(steps) = self.push_on(level, planner, blocked)
            {
                return Resolution::Passed(steps);
            }
        }
        // A blocker that was moved aside may never get another turn, so the wait is limited.
        let should_move = |other: &Intent| {
            other.status == ActorStatus::Waiting
                && (other.wants.is_some() || self.waits < LONGEST_WAIT)
        };
        if !is_barred && others.iter().any(should_move) {
            return Resolution::Wait;
        }
        if planner.commitment == Commitment::Passing
            && !is_barred
            && blocked.can_end_at(level, planner.remaining().last())
            && let Some(steps) = self.push_on(level, planner, blocked)
        {
            return Resolution::Passed(steps);
        }
        if !is_queue && self.waits < TRIES {
            return Resolution::Wait;
        }
        planner.commitment = Commitment::None;
        // An explicit `actor_cost` already says how long a detour the game accepts.
        let may_search = !is_queue
            && self.waits >= self.next_detour_search
            && !(is_barred && blocked.options.actor_cost.is_some());
        if may_search {
            self.next_detour_search = self
                .waits
                .saturating_add(self.waits.min(MAX_DETOUR_INTERVAL));
        }
        match may_search
            .then(|| blocked.way_past(level, planner))
            .flatten()
        {
            Some(path) => {
                self.next_detour_search = 0;
                planner.commit_to(path);
                Resolution::Detour
            }
            None => {
                declare(level, ActorStatus::Stuck);
                Resolution::Wait
            }
        }
    }

    /// Gets past the blockers, and returns how many steps of the path that took.
    fn push_on(
        &self,
        level: &mut Level,
        planner: &PathPlanner,
        blocked: &BlockedStep,
    ) -> Option<usize> {
        let ahead = &planner.remaining()[1..];
        let is_squeezing = self.setbacks >= MAX_SETBACKS;
        let squeeze = (is_squeezing.then(|| blocked.steps_to_room(level, planner))).flatten();
        squeeze.into_iter().chain([1]).find(|&steps| {
            (level.actors)
                .displace(
                    &level.grid,
                    &mut level.terrains,
                    blocked.id,
                    &ahead[..steps],
                )
                .is_some()
        })
    }

    fn queues_behind(&self, blocked: &BlockedStep, other: &Intent) -> bool {
        match (other.purpose, blocked.locations) {
            // While the targets are moving, the cell in the other's intent may be out of date.
            (Purpose::Chase(target) | Purpose::Attack(target), Some(locations)) => {
                self.goal_age < TRIES || locations.within(target, target).next().is_some()
            }
            (purpose, _) => {
                purpose == blocked.purpose
                    && other.status == ActorStatus::Stuck
                    && other.wants.is_some()
            }
        }
    }
}

impl BlockedStep<'_> {
    /// Returns whether `other` must not be moved. An agent may not swap with its own attacker,
    /// because a fight is not a deadlock.
    fn is_barred_by(&self, other: &Intent) -> bool {
        let is_own =
            |cell: IVec2| cell == cell.clamp(self.cell, self.cell + self.options.width() - 1);
        other.status == ActorStatus::Fixed
            || matches!(other.purpose, Purpose::Attack(target) if is_own(target))
    }

    /// Returns the number of steps to the first cell of the path where the agent has room. Its goal
    /// also counts, if the actors there are only passing through.
    fn steps_to_room(&self, level: &Level, planner: &PathPlanner) -> Option<usize> {
        let (grid, actors) = (&level.grid, &level.actors);
        for (steps, &cell) in planner.remaining().iter().enumerate().skip(1) {
            let is_target =
                |locations: &GoalLocations| locations.within(cell, cell).next().is_some();
            let mut others = actors.intents_at(grid, self.id, cell);
            if self.locations.is_some_and(is_target)
                || others.any(|other| self.is_barred_by(&other))
            {
                return None;
            }
            let is_own_goal =
                || planner.ends().contains(&cell) && self.can_end_at(level, Some(&cell));
            if actors.has_room(grid, self.id, cell) || is_own_goal() {
                return Some(steps);
            }
        }
        None
    }

    /// Returns false for a cell whose holder is staying there. Otherwise two agents would take it
    /// from each other forever.
    fn can_end_at(&self, level: &Level, cell: Option<&IVec2>) -> bool {
        let stays =
            |other: Intent| matches!(other.status, ActorStatus::Fixed | ActorStatus::Settled);
        cell.is_some_and(|&cell| {
            !level
                .actors
                .intents_at(&level.grid, self.id, cell)
                .any(stays)
        })
    }

    /// Finds the cheapest path to an available goal, through only those actors that can make way.
    fn way_past(&self, level: &mut Level, planner: &PathPlanner) -> Option<Path> {
        let mover = self.options.mover();
        let ends = match self.locations.filter(|_| !planner.is_partial()) {
            Some(locations) => locations.cells(&level.grid, mover.layers, Some(mover)),
            None => planner.ends().clone(),
        };
        let ends = GoalCells::from_iter(
            ends.iter()
                .copied()
                .filter(|end| self.can_end_at(level, Some(end))),
        );
        level.without(Some(self.id), |level| {
            let (grid, actors) = (&level.grid, &level.actors);
            let (ground, amount) = (
                level.terrains.ground(grid, mover),
                actors.penalties(grid, self.options).amount,
            );
            let mut penalty = |index| match grid.cell_at(index) {
                cell if actors.occupancy().is_free(grid, cell, mover.size) => 0,
                cell if actors
                    .intents_at(grid, self.id, cell)
                    .any(|other| self.is_barred_by(&other)) =>
                {
                    BARRED
                }
                _ => amount,
            };
            let reach = ground.reach(self.cell);
            ends.iter().find(|&&end| reach.has(end))?;
            let cells = level.searcher.path_to_any(
                &ground,
                ground.open(self.cell)?,
                &ends,
                UNREACHED,
                amount,
                &mut penalty,
            )?;
            let path = Path::along(cells, PathStatus::Found, &ground);
            (path.cells.len() > 1)
                .then(|| path.straightened(&ground, penalty, Straightening::for_walk(0)))
        })
    }
}
