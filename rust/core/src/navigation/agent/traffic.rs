//! What an agent does when another holds its next cell.
//!
//! It waits for one that is moving, and queues behind one that is after the same thing. Agents
//! that wait for each other all step at once, which for two is a swap. One that has come to rest
//! changes places with whoever has to pass, and walks back. These are the moves of token swapping,
//! which unlike stepping aside need no free cell, and so work in a dead end.
//!
//! Wide agents cannot simply swap. The one that makes way goes to the nearest room, which may be far
//! back along its own path, so that two or three can undo each other's progress for ever. One that
//! has made way several times therefore squeezes past instead, which sets nobody back.

use glam::IVec2;
use smallvec::SmallVec;

use super::planner::{Commitment, PathPlanner, Replan};
use crate::grid::moves::UNREACHED;
use crate::navigation::actors::{ActorId, Headway, Intent, Purpose};
use crate::navigation::goal::GoalCells;
use crate::navigation::level::Level;
use crate::navigation::marks::Marks;
use crate::navigation::search::{BARRED, Path, PathOptions, PathStatus, Straightening};

/// How often it tries a step before it takes the one in its way to be there for good.
const TRIES: u32 = 3;
/// How often it tries behind one that has made way.
const LONGEST_WAIT: u32 = 16;
/// Where there is none, it looks for a way past ever more seldom, down to once in so many tries.
const RAREST_LOOK: u32 = 32;
/// It looks through this many waiting agents for a cycle on every try.
const SHORT_CYCLE: usize = 4;
/// Coming back to a cell so often on the way to the same goals is dithering.
const MOST_RETURNS: u32 = 3;
/// After so many setbacks on the way to the same goals, it squeezes past others and moves none.
const MOST_SETBACKS: u32 = 3;

#[derive(Debug, Default)]
pub(super) struct Traffic {
    /// The tries since its last step that met someone who was not moving.
    waits: u32,
    /// At how many of those it may look for a way past again.
    next_look: u32,
    /// The tries since its goals changed.
    goal_age: u32,
    /// How often it has been moved since then, other than by a swap of two narrow agents.
    setbacks: u32,
    trail: Trail,
}

/// Notices a walk in circles, by Brent's method.
#[derive(Debug, Default)]
struct Trail {
    steps: u32,
    /// The cell before this one, and the one that it left when its steps last doubled.
    cells: [Option<IVec2>; 2],
    returns: u32,
}

/// An agent that could not step from `cell` to `next`.
pub(super) struct Holdup<'a> {
    pub id: ActorId,
    pub cell: IVec2,
    pub next: IVec2,
    pub options: &'a PathOptions,
    pub purpose: Purpose,
    /// Its targets, if it chases.
    pub marks: Option<&'a Marks<'a>>,
}

pub(super) enum Remedy {
    Wait,
    /// Its actor has been moved on along its path, by so many steps.
    Passed(usize),
    /// It has a new path to try.
    Detour,
}

impl Traffic {
    pub fn note_plan(&mut self, replan: Replan) {
        self.goal_age = self.goal_age.saturating_add(1);
        if replan.has_new_goals {
            (self.goal_age, self.setbacks, self.trail) = Default::default();
        }
    }

    /// Another has moved the agent, which is `width` cells wide.
    pub fn note_shove(&mut self, width: i32, [from, to]: [IVec2; 2]) {
        let is_swap = width == 1 && from.chebyshev_distance(to) <= 1;
        self.setbacks = self.setbacks.saturating_add(u32::from(!is_swap));
    }

    /// Agents that keep going round each other's last place never meet, and never arrive either.
    pub fn note_step(&mut self, planner: &mut PathPlanner, [from, to]: [IVec2; 2]) {
        (self.waits, self.next_look) = (0, 0);
        let Trail {
            steps,
            cells,
            returns,
        } = &mut self.trail;
        (*steps, *returns) = (
            steps.wrapping_add(1),
            *returns + u32::from(cells.contains(&Some(to))),
        );
        *cells = [
            Some(from),
            if steps.is_power_of_two() {
                Some(from)
            } else {
                cells[1]
            },
        ];
        // A horde mills round its goal by design.
        if *returns >= MOST_RETURNS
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
        holdup: &Holdup,
    ) -> Remedy {
        let Holdup {
            id, next, purpose, ..
        } = *holdup;
        let declare = |level: &mut Level, headway| {
            level.actors.declare(
                id,
                Intent {
                    headway,
                    purpose,
                    wants: Some(next),
                },
            )
        };
        declare(level, Headway::Waiting);
        let others: SmallVec<[Intent; 2]> =
            level.actors.intents_at(&level.grid, id, next).collect();
        if others.iter().any(|other| other.headway == Headway::Moving) {
            return Remedy::Wait;
        }
        self.waits = self.waits.saturating_add(1);
        let is_barred = others.iter().any(|other| holdup.is_barred_by(other));
        let limit = SHORT_CYCLE
            * if self.waits.is_power_of_two() {
                self.waits as usize
            } else {
                1
            };
        let is_queue = others.iter().any(|other| self.queues_behind(holdup, other));
        // In a queue that has come to rest, shoving would only stir it.
        let may_shove = !is_barred
            && (!is_queue || others.iter().all(|other| other.headway == Headway::Waiting));
        // A narrow one would send a wide one a long way back, and meet it again.
        let is_widest = |level: &Level| {
            self.waits >= LONGEST_WAIT
                || level.actors.widest_at(&level.grid, id, next) <= holdup.options.width()
        };
        if let Some(cycle) = level.actors.cycle_through(&level.grid, id, limit) {
            if (level.actors).rotate(&level.grid, &mut level.terrains, &cycle) {
                return Remedy::Passed(1);
            }
            if may_shove
                && is_widest(level)
                && let Some(steps) = self.push_on(level, planner, holdup)
            {
                return Remedy::Passed(steps);
            }
        }
        // One that has made way may get no more turns.
        let should_move = |other: &Intent| {
            other.headway == Headway::Waiting
                && (other.wants.is_some() || self.waits < LONGEST_WAIT)
        };
        if !is_barred && others.iter().any(should_move) {
            return Remedy::Wait;
        }
        if planner.commitment == Commitment::Passing
            && !is_barred
            && holdup.can_end_at(level, planner.remaining().last())
            && let Some(steps) = self.push_on(level, planner, holdup)
        {
            return Remedy::Passed(steps);
        }
        if !is_queue && self.waits < TRIES {
            return Remedy::Wait;
        }
        planner.commitment = Commitment::None;
        // A cost that the game chose says how far round to go.
        let may_look = !is_queue
            && self.waits >= self.next_look
            && !(is_barred && holdup.options.actor_cost.is_some());
        if may_look {
            self.next_look = self.waits.saturating_add(self.waits.min(RAREST_LOOK));
        }
        match may_look.then(|| holdup.way_past(level, planner)).flatten() {
            Some(path) => {
                self.next_look = 0;
                planner.commit_to(path);
                Remedy::Detour
            }
            None => {
                declare(level, Headway::Stuck);
                Remedy::Wait
            }
        }
    }

    /// Gets past those in its way, and returns how many steps of its path that took.
    fn push_on(&self, level: &mut Level, planner: &PathPlanner, holdup: &Holdup) -> Option<usize> {
        let ahead = &planner.remaining()[1..];
        let is_squeezing = self.setbacks >= MOST_SETBACKS;
        let squeeze = (is_squeezing.then(|| holdup.steps_to_room(level, planner))).flatten();
        squeeze.into_iter().chain([1]).find(|&steps| {
            (level.actors)
                .displace(&level.grid, &mut level.terrains, holdup.id, &ahead[..steps])
                .is_some()
        })
    }

    fn queues_behind(&self, holdup: &Holdup, other: &Intent) -> bool {
        match (other.purpose, holdup.marks) {
            // While targets move, the other's last word on its own may be out of date.
            (Purpose::Chase(prey) | Purpose::Attack(prey), Some(marks)) => {
                self.goal_age < TRIES || marks.within(prey, prey).next().is_some()
            }
            (purpose, _) => {
                purpose == holdup.purpose
                    && other.headway == Headway::Stuck
                    && other.wants.is_some()
            }
        }
    }
}

impl Holdup<'_> {
    /// A fight is no deadlock, so nobody slips past its own attacker.
    fn is_barred_by(&self, other: &Intent) -> bool {
        let is_own =
            |cell: IVec2| cell == cell.clamp(self.cell, self.cell + self.options.width() - 1);
        other.headway == Headway::Fixed
            || matches!(other.purpose, Purpose::Attack(prey) if is_own(prey))
    }

    /// How far along its path it first has room. If it has none anywhere, it may still take its
    /// goal from others who are only passing there.
    fn steps_to_room(&self, level: &Level, planner: &PathPlanner) -> Option<usize> {
        let (grid, actors) = (&level.grid, &level.actors);
        for (steps, &cell) in planner.remaining().iter().enumerate().skip(1) {
            let is_target = |marks: &Marks| marks.within(cell, cell).next().is_some();
            let mut others = actors.intents_at(grid, self.id, cell);
            if self.marks.is_some_and(is_target) || others.any(|other| self.is_barred_by(&other)) {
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

    /// Two that took one place from each other would never stop.
    fn can_end_at(&self, level: &Level, cell: Option<&IVec2>) -> bool {
        let stays = |other: Intent| matches!(other.headway, Headway::Fixed | Headway::Settled);
        cell.is_some_and(|&cell| {
            !level
                .actors
                .intents_at(&level.grid, self.id, cell)
                .any(stays)
        })
    }

    /// The cheapest path to a goal that can be had, past those who can make way.
    fn way_past(&self, level: &mut Level, planner: &PathPlanner) -> Option<Path> {
        let mover = self.options.mover();
        let ends = match self.marks.filter(|_| !planner.is_partial()) {
            Some(marks) => marks.cells(&level.grid, mover.layers, Some(mover)),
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
                actors.tolls(grid, self.options).amount,
            );
            let mut toll = |index| match grid.cell_at(index) {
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
                (amount, &mut toll),
            )?;
            let path = Path::along(cells, PathStatus::Found, &ground);
            (path.cells.len() > 1)
                .then(|| path.straightened(&ground, toll, Straightening::for_walk(0)))
        })
    }
}
