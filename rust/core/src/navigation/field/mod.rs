//! Distance fields: the cost from every cell to the nearest of some goals.
//!
//! A field spreads only as far as the cells that are asked about, so a chase near the target costs
//! the same on any size of map.

mod cache;
mod descent;
mod flood;
mod horde;
mod wave;

use glam::IVec2;

use crate::grid::Revision;
use crate::grid::moves::{Cost, STRAIGHT, UNREACHED};
use crate::navigation::goal::GoalCells;
use crate::navigation::occupancy::Tolls;
use crate::navigation::terrain::Ground;
pub(crate) use cache::{Fields, Lease, PACK};
use descent::Descent;
use flood::Flood;
pub(crate) use horde::HordeField;
use wave::Wave;

/// How many cells round a threat count as places to flee to. Beyond them a mover is safe.
const FLEE_CELLS: usize = 16_384;
/// How many steps a fleeing mover will walk to end one step farther away. Above 1, open ground
/// beyond the threat is worth more than a dead end at hand.
const FLEE_GAIN: Cost = 3;
/// What passing next to the threat adds, so that a mover gives it room where it can. Passing
/// through it adds four times as much.
const FLEE_BERTH: Cost = STRAIGHT;

/// The distances to one set of goals, and what is derived from them.
#[derive(Default)]
pub(crate) struct Field {
    /// The state of the grid that the distances are for.
    revision: Option<Revision>,
    goals: GoalCells,
    by_steps: bool,
    wave: Wave,
    flood: Option<Flood>,
    escape: Option<Flood>,
    /// The farthest distance that `escape` covers. `None` until it has been started.
    escape_reach: Option<Cost>,
    horde: HordeField,
    pub round: Round,
}

/// The work done since some chaser last came round to plan a second time.
#[derive(Default)]
pub(crate) struct Round {
    /// By [`Fields::tick`].
    began_at: u64,
    pub cells_searched: usize,
    pub has_horde_field: bool,
}

impl Round {
    /// Begins the next round if the chaser that plans `now` has done so in this one, even if that
    /// was for other goals.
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
    /// Starts over if the grid has changed, and returns whether it had.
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

    /// The cost from an open cell to the nearest goal, or unreached if that is above `limit`.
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

    /// The steps with which a cheapest way from an open cell may begin.
    pub fn descent(&mut self, ground: &Ground, index: usize) -> Option<Descent> {
        self.distance(ground, index, UNREACHED);
        Descent::of(ground, index, |cell| self.known(cell), |_| 0)
    }

    /// The first step of a cheapest way. It depends on the cell alone, and not on who asks.
    pub fn downhill(&mut self, ground: &Ground, cell: IVec2) -> Option<IVec2> {
        let descent = self.descent(ground, ground.open(cell)?)?;
        Some(descent.toward(ground, cell, &self.goals))
    }

    /// The cells of a cheapest way, from `start` on.
    pub fn way_down(&mut self, ground: &Ground, start: IVec2) -> impl Iterator<Item = IVec2> {
        std::iter::successors(Some(start), move |&cell| {
            Some(cell + self.downhill(ground, cell)?)
        })
    }

    /// The `count` cells nearest to the goals, nearest first, with their distances.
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

    /// The first step from an open cell toward the best place to get away from the goals.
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
        let berth = |cell| FLEE_BERTH * (2 - (self.known(cell) / STRAIGHT).min(2)).pow(2);
        let toll = |cell| (self.known(cell) <= reach).then(|| berth(cell));
        let step = toll(index).and_then(|_| {
            let here = escape.settle(ground, index, UNREACHED, toll);
            let staying = (reach - self.known(index)) * FLEE_GAIN;
            let descent = || Descent::of(ground, index, |cell| escape.known(cell), berth);
            Some((here < staying).then(descent)??.first)
        });
        self.escape = Some(escape);
        step
    }

    /// The distances with actors in the cells that were `held` when this round first asked.
    pub fn among_actors(
        &mut self,
        ground: &Ground,
        tolls: &Tolls,
        held: impl Iterator<Item = IVec2>,
    ) -> &mut HordeField {
        if !std::mem::replace(&mut self.round.has_horde_field, true) {
            self.horde.restart(ground, &self.goals, held, tolls);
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
