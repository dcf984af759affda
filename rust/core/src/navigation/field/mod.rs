//! Distance fields, which hold the cost from every cell to the nearest goal.
//!
//! A field spreads only as far as the cells that are queried, so a chase near the target costs the
//! same on any size of map.

mod cache;
mod descent;
mod flood;
mod horde;
mod wave;

use glam::IVec2;

use crate::grid::Revision;
use crate::grid::moves::{Cost, STRAIGHT, UNREACHED};
use crate::navigation::goal::GoalCells;
use crate::navigation::occupancy::Penalties;
use crate::navigation::terrain::Ground;
pub(crate) use cache::{Fields, Lease, PACK};
use descent::Descent;
use flood::Flood;
pub(crate) use horde::HordeField;
use wave::Wave;

/// A fleeing mover chooses among this many cells around the threat. Outside them it is safe.
const FLEE_CELLS: usize = 16_384;
/// A fleeing mover will walk this many steps to end up one step farther away. A value above 1 makes
/// it prefer open ground beyond the threat to a nearby dead end.
const FLEE_GAIN: Cost = 3;
/// This is the extra cost of passing next to the threat, so that a fleeing mover keeps its distance
/// where it can. Passing through the threat costs four times as much.
const FLEE_PENALTY: Cost = STRAIGHT;

/// Holds the distances to one set of goals, and the fields for fleeing and for hordes.
#[derive(Default)]
pub(crate) struct Field {
    /// This is the revision of the grid that the distances were computed for.
    revision: Option<Revision>,
    goals: GoalCells,
    by_steps: bool,
    wave: Wave,
    flood: Option<Flood>,
    escape: Option<Flood>,
    /// This is the largest distance that `escape` covers, or `None` until it has been started.
    escape_reach: Option<Cost>,
    horde: HordeField,
    pub round: Round,
}

/// Tracks the work done in one round of planning. A round ends when any chaser plans again.
#[derive(Default)]
pub(crate) struct Round {
    /// This is a value of [`Fields::tick`].
    began_at: u64,
    pub cells_searched: usize,
    pub has_horde_field: bool,
}

impl Round {
    /// Begins a new round if the chaser that plans `now` has already planned in this round, even
    /// for other goals.
    pub fn admit(&mut self, last_planned_at: u64, now: u64) {
        if last_planned_at >= self.began_at {
            *self = Self {
                began_at: now,
                ..Self::default()
            };
        }
    }
}

impl Field {
    /// Starts over if the grid has changed, and returns whether it did.
    fn refresh(&mut self, ground: &Ground) -> bool {
        if std::mem::replace(&mut self.revision, ground.revision) == ground.revision {
            return false;
        }
        let goals = self.goals.iter().filter_map(|goal| ground.open(*goal));
        self.by_steps = ground.has_equal_steps();
        if self.by_steps {
            self.wave.restart(ground.grid, goals);
        } else {
            let flood = self.flood.get_or_insert_default();
            flood.restart(ground, goals.map(|goal| (goal, 0)));
        }
        self.escape_reach = None;
        self.round = Round::default();
        true
    }

    /// Returns the cost from an open cell to the nearest goal, or `UNREACHED` above `limit`.
    #[inline(always)]
    pub fn distance(&mut self, ground: &Ground, index: usize, limit: Cost) -> Cost {
        let distance = match &mut self.flood {
            Some(flood) if !self.by_steps => flood.settle(ground, index, limit, |_| Some(0)),
            _ => self.wave.settle(ground.grid, index, limit),
        };
        if distance <= limit {
            distance
        } else {
            UNREACHED
        }
    }

    pub fn goals(&self) -> &GoalCells {
        &self.goals
    }

    /// Returns the steps that can begin a cheapest path from an open cell.
    pub fn descent(&mut self, ground: &Ground, index: usize) -> Option<Descent> {
        self.distance(ground, index, UNREACHED);
        Descent::of(ground, index, |cell| self.known(cell), |_| 0)
    }

    /// Returns the first step of a cheapest path. Every mover gets the same step for one cell.
    pub fn downhill(&mut self, ground: &Ground, cell: IVec2) -> Option<IVec2> {
        let descent = self.descent(ground, ground.open(cell)?)?;
        Some(descent.toward(ground, cell, &self.goals))
    }

    /// Returns the cells of a cheapest path from `start`.
    pub fn way_down(&mut self, ground: &Ground, start: IVec2) -> impl Iterator<Item = IVec2> {
        std::iter::successors(Some(start), move |&cell| {
            Some(cell + self.downhill(ground, cell)?)
        })
    }

    /// Returns the `count` cells nearest to the goals with their distances, nearest first.
    pub fn nearest(&mut self, ground: &Ground, count: usize) -> Vec<(usize, Cost)> {
        let cells = match &mut self.flood {
            Some(flood) if !self.by_steps => flood.nearest(ground, count).to_vec(),
            _ => self.wave.nearest(ground.grid, count).to_vec(),
        };
        let with_distance = |cell: u32| (cell as usize, self.known(cell as usize));
        let mut cells: Vec<_> = cells.into_iter().map(with_distance).collect();
        cells.sort_by_key(|(_, distance)| *distance);
        cells
    }

    /// Returns the first step from an open cell toward the best place to flee to.
    pub fn away(&mut self, ground: &Ground, index: usize) -> Option<IVec2> {
        let mut escape = self.escape.take().unwrap_or_default();
        let reach = self.escape_reach.unwrap_or_else(|| {
            let places = self.nearest(ground, FLEE_CELLS);
            let reach = places.last().map_or(0, |(_, distance)| *distance);
            let worth = |&(place, distance)| (place, (reach - distance) * FLEE_GAIN);
            escape.restart(ground, places.iter().map(worth));
            reach
        });
        self.escape_reach = Some(reach);
        let threat_penalty =
            |cell| FLEE_PENALTY * (2 - (self.known(cell) / STRAIGHT).min(2)).pow(2);
        let penalty = |cell| (self.known(cell) <= reach).then(|| threat_penalty(cell));
        let step = penalty(index).and_then(|_| {
            let here = escape.settle(ground, index, UNREACHED, penalty);
            let staying = (reach - self.known(index)) * FLEE_GAIN;
            let descent = || Descent::of(ground, index, |cell| escape.known(cell), threat_penalty);
            Some((here < staying).then(descent)??.first)
        });
        self.escape = Some(escape);
        step
    }

    /// Returns the field with actor penalties. `held` is read only on the first call of a round.
    pub fn among_actors(
        &mut self,
        ground: &Ground,
        penalties: &Penalties,
        held: impl Iterator<Item = IVec2>,
    ) -> &mut HordeField {
        if !std::mem::replace(&mut self.round.has_horde_field, true) {
            self.horde.restart(ground, &self.goals, held, penalties);
        }
        &mut self.horde
    }

    #[inline(always)]
    fn known(&self, index: usize) -> Cost {
        match &self.flood {
            Some(flood) if !self.by_steps => flood.known(index),
            _ => self.wave.known(index),
        }
    }

    fn bytes(&self) -> usize {
        let floods = [&self.flood, &self.escape].into_iter().flatten();
        self.wave.bytes() + self.horde.bytes() + floods.map(Flood::bytes).sum::<usize>()
    }
}
