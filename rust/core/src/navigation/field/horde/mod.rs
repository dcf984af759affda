//! One field with the actors counted in, for a pack too large to search one by one.

mod tile;
mod tiles;
mod wave;

use glam::IVec2;

use super::descent::Descent;
use super::flood::Flood;
use crate::grid::moves::{Cost, Direction, STRAIGHT, UNREACHED};
use crate::navigation::goal::GoalCells;
use crate::navigation::occupancy::{Occupancy, Tolls};
use crate::navigation::terrain::Ground;
use wave::{LONGEST_DELAY, TileWave};

/// Distances with the tolls of one moment.
#[derive(Default)]
pub(crate) struct HordeField {
    goals: GoalCells,
    toll: Cost,
    /// Whether the wave serves. It needs steps and tolls that are whole numbers, and tells only
    /// how neighbours compare, which is too little for a wide mover.
    by_steps: bool,
    wave: TileWave,
    flood: Option<Box<Flood>>,
    /// The cells that have a toll in the flood.
    held: Occupancy,
}

impl HordeField {
    /// Every cell that is `held` costs one of `tolls` more, unless it is a goal.
    pub(super) fn restart(
        &mut self,
        ground: &Ground,
        goals: &GoalCells,
        held: impl Iterator<Item = IVec2>,
        tolls: &Tolls,
    ) {
        self.goals = goals.clone();
        let (grid, toll) = (ground.grid, tolls.amount);
        let goals = goals.iter().copied().filter(|goal| !grid.is_solid(*goal));
        let held = held.filter(|cell| grid.region().contains(*cell));
        self.toll = toll;
        self.by_steps = ground.has_equal_steps()
            && tolls.mover_size() == 1
            && toll.is_multiple_of(STRAIGHT)
            && toll / STRAIGHT <= LONGEST_DELAY.into();
        if self.by_steps {
            let delay = (toll / STRAIGHT) as u32;
            return self.wave.restart(grid, goals, held, delay);
        }
        self.held.fit(grid);
        self.held.clear();
        held.for_each(|cell| self.held.set(grid, cell, 1, true));
        (goals.clone()).for_each(|goal| self.held.set(grid, goal, 1, false));
        let starts = goals.filter_map(|goal| Some((grid.index(goal)?, 0)));
        self.flood.get_or_insert_default().restart(ground, starts);
    }

    /// The first step of a cheapest way from an open cell. That step pays `tolls` as they are now.
    pub fn downhill(&mut self, ground: &Ground, cell: IVec2, tolls: &Tolls) -> Option<IVec2> {
        let index = ground.grid.index(cell)?;
        let descent = if self.by_steps {
            let descents = self.wave.descents(cell);
            let price = |way: Direction| {
                let toll = tolls.at(ground.step(index, way));
                toll as i64 - (Cost::from(descents[way]) * STRAIGHT) as i64
            };
            let ways = (0..4).filter(|&way| descents[way] > 0);
            Descent::cheapest(ways.map(|way| (way, price(way))))?.1
        } else {
            self.distance(ground, index);
            let flood = self.flood.as_ref()?;
            Descent::of(ground, index, |at| flood.known(at), |at| tolls.at(at))?
        };
        Some(descent.toward(ground, cell, &self.goals))
    }

    /// The cost from an open cell, unless the wave serves.
    pub fn distance(&mut self, ground: &Ground, index: usize) -> Cost {
        let earlier = self.held.tolls(ground.grid, 1, self.toll);
        let toll = |cell| Some(earlier.at(cell));
        (self.flood.as_mut()).map_or(UNREACHED, |flood| {
            flood.settle(ground, index, UNREACHED, toll)
        })
    }

    pub(super) fn bytes(&self) -> usize {
        self.wave.bytes() + self.flood.as_deref().map_or(0, Flood::bytes) + self.held.bytes()
    }
}
