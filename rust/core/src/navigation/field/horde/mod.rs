//! A distance field that includes actor penalties. A horde shares it instead of searching.

mod tile;
mod tiles;
mod wave;

use glam::IVec2;

use super::descent::Descent;
use super::flood::Flood;
use crate::grid::moves::{Cost, Direction, STRAIGHT, UNREACHED};
use crate::navigation::goal::GoalCells;
use crate::navigation::occupancy::{Occupancy, Penalties};
use crate::navigation::terrain::Ground;
use wave::{LONGEST_DELAY, TileWave};

/// Holds the distances to the goals, with the actors where they stood at the last restart.
#[derive(Default)]
pub(crate) struct HordeField {
    goals: GoalCells,
    penalty: Cost,
    /// This selects `wave` instead of `flood`. The wave needs equal steps and a whole-number
    /// penalty. It only compares neighbouring cells, which is not enough for a wide mover.
    by_steps: bool,
    wave: TileWave,
    flood: Option<Box<Flood>>,
    /// These cells have a penalty in `flood`.
    held: Occupancy,
}

impl HordeField {
    /// Starts over. Each `held` cell that is not a goal costs one penalty extra.
    pub(super) fn restart(
        &mut self,
        ground: &Ground,
        goals: &GoalCells,
        held: impl Iterator<Item = IVec2>,
        penalties: &Penalties,
    ) {
        self.goals = goals.clone();
        let (grid, penalty) = (ground.grid, penalties.amount);
        let goals = goals.iter().copied().filter(|goal| !grid.is_solid(*goal));
        let held = held.filter(|cell| grid.region().contains(*cell));
        self.penalty = penalty;
        self.by_steps = ground.has_equal_steps()
            && penalties.mover_size() == 1
            && penalty.is_multiple_of(STRAIGHT)
            && penalty / STRAIGHT <= LONGEST_DELAY.into();
        if self.by_steps {
            let delay = (penalty / STRAIGHT) as u32;
            return self.wave.restart(grid, goals, held, delay);
        }
        self.held.fit(grid);
        self.held.clear();
        held.for_each(|cell| self.held.set(grid, cell, 1, true));
        (goals.clone()).for_each(|goal| self.held.set(grid, goal, 1, false));
        let starts = goals.filter_map(|goal| Some((grid.index(goal)?, 0)));
        self.flood.get_or_insert_default().restart(ground, starts);
    }

    /// Returns the first step of a cheapest path from an open cell. That step uses the current
    /// `penalties`, and the rest of the path uses those of the last restart.
    pub fn downhill(
        &mut self,
        ground: &Ground,
        cell: IVec2,
        penalties: &Penalties,
    ) -> Option<IVec2> {
        let index = ground.grid.index(cell)?;
        let descent = if self.by_steps {
            let descents = self.wave.descents(cell);
            let price = |way: Direction| {
                let penalty = penalties.at(ground.step(index, way));
                penalty as i64 - (Cost::from(descents[way]) * STRAIGHT) as i64
            };
            let ways = (0..4).filter(|&way| descents[way] > 0);
            Descent::cheapest(ways.map(|way| (way, price(way))))?.1
        } else {
            self.distance(ground, index);
            let flood = self.flood.as_ref()?;
            Descent::of(ground, index, |at| flood.known(at), |at| penalties.at(at))?
        };
        Some(descent.toward(ground, cell, &self.goals))
    }

    /// Returns the cost from an open cell. It is valid only while `by_steps` is false.
    pub fn distance(&mut self, ground: &Ground, index: usize) -> Cost {
        let earlier = self.held.penalties(ground.grid, 1, self.penalty);
        let penalty = |cell| Some(earlier.at(cell));
        (self.flood.as_mut()).map_or(UNREACHED, |flood| {
            flood.settle(ground, index, UNREACHED, penalty)
        })
    }

    pub(super) fn bytes(&self) -> usize {
        self.wave.bytes() + self.flood.as_deref().map_or(0, Flood::bytes) + self.held.bytes()
    }
}
