//! Navigation layers, which let only some movers enter a cell, and breakable walls.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use glam::IVec2;
use serde::{Deserialize, Serialize};

use super::{Grid, GridError, check_cost};
use crate::bits::mix;

/// The layers of plain floor. A plain wall has none.
pub const ALL_LAYERS: u32 = u32::MAX;
/// The layers of a wall that does not block sight, such as a fence.
pub const SEE_THROUGH: u32 = 1 << 31;

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(super) struct Breakable {
    pub cost: f32,
    team: Option<i64>,
}

/// The cells that have layers or are breakable, by their index in the padded layout. The maps are
/// sparse because most grids have no such cells.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct SpecialCells {
    layers: BTreeMap<usize, u32>,
    breaking_costs: BTreeMap<usize, f32>,
    /// The breakable cells of each team that has any.
    #[serde(default)]
    teams: BTreeMap<i64, BTreeSet<usize>>,
}

impl SpecialCells {
    pub fn indices(&self) -> impl Iterator<Item = usize> {
        (self.layers.keys().chain(self.breaking_costs.keys())).copied()
    }

    #[inline]
    pub fn indices_in(&self, range: Range<usize>) -> impl Iterator<Item = usize> {
        let layers = self.layers.range(range.clone()).map(|(&index, _)| index);
        layers.chain(self.breaking_costs.range(range).map(|(&index, _)| index))
    }

    #[inline]
    pub fn at(&self, index: usize) -> (Option<u32>, Option<Breakable>) {
        let breakable = |&cost| Breakable {
            cost,
            team: self.team_at(index),
        };
        (
            self.layers.get(&index).copied(),
            self.breaking_costs.get(&index).map(breakable),
        )
    }

    fn team_at(&self, index: usize) -> Option<i64> {
        self.teams
            .iter()
            .find(|(_, cells)| cells.contains(&index))
            .map(|(&team, _)| team)
    }

    /// Stores a pair in the format of [`Self::at`], and returns whether anything changed.
    pub fn store(&mut self, index: usize, new: (Option<u32>, Option<Breakable>)) -> bool {
        if self.at(index) == new {
            return false;
        }
        self.layers.remove(&index);
        self.layers.extend(new.0.map(|mask| (index, mask)));
        self.breaking_costs.remove(&index);
        self.teams
            .retain(|_, cells| !(cells.remove(&index) && cells.is_empty()));
        if let Some(Breakable { cost, team }) = new.1 {
            self.breaking_costs.insert(index, cost);
            if let Some(team) = team {
                self.teams.entry(team).or_default().insert(index);
            }
        }
        true
    }

    pub fn is_consistent_with(&self, grid: &Grid) -> bool {
        let is_cell = |index| index < grid.solid.len() && grid.index(grid.cell_at(index)).is_some();
        let is_mask = |(&index, &mask): (&usize, &u32)| is_special_mask(mask, grid.solid[index]);
        let is_owned_once = |(&team, cells): (&i64, &BTreeSet<usize>)| {
            let is_own =
                |&index: &usize| self.at(index).1.is_some_and(|own| own.team == Some(team));
            !cells.is_empty() && cells.iter().all(is_own)
        };
        self.indices().all(is_cell)
            && self.teams.iter().all(is_owned_once)
            && self.layers.iter().all(is_mask)
            && (self.breaking_costs.iter())
                .all(|(&index, &cost)| grid.solid[index] && check_cost(cost).is_ok())
    }
}

impl Grid {
    /// Returns the layers of `cell`, or 0 outside the region. A mover may enter the cell if its own
    /// layers share a bit with these.
    pub fn layers(&self, cell: IVec2) -> u32 {
        self.index(cell).map_or(0, |index| self.layers_at(index))
    }

    /// Sets the layers of `cell`. The cell counts as solid unless `mask` has the first bit.
    pub fn set_layers(&mut self, cell: IVec2, mask: u32) -> Result<(), GridError> {
        let index = self.index(cell).ok_or(GridError::Outside(cell))?;
        let is_same = self.layers_at(index) == mask;
        // A wall that has an outline is partly open until a script closes it.
        let closes_outline = is_solid(mask) && self.outline_at(index).is_some();
        if is_same && !closes_outline {
            return Ok(());
        }
        self.mark_edited(cell);
        self.solid[index] = is_solid(mask);
        let breakable = self.special.at(index).1.filter(|_| is_solid(mask));
        self.special
            .store(index, ((!is_plain(mask)).then_some(mask), breakable));
        self.history.record(cell);
        Ok(())
    }

    /// Makes `cell` a breakable wall. Crowds plan paths through it at `cost` and attack it until it
    /// is opened. A cell that is already solid keeps its layers.
    ///
    /// With a `team`, the cell is a building. It is a plain wall to that team, and an enemy to the
    /// others.
    pub fn set_breakable(
        &mut self,
        cell: IVec2,
        cost: f32,
        team: Option<i64>,
    ) -> Result<(), GridError> {
        let index = self.index(cell).ok_or(GridError::Outside(cell))?;
        check_cost(cost)?;
        if !self.solid[index] {
            self.set_layers(cell, 0)?;
        }
        let new = (self.special.at(index).0, Some(Breakable { cost, team }));
        if self.mark_edited(cell) | self.special.store(index, new) {
            self.history.record(cell);
        }
        Ok(())
    }

    /// Returns whether a mover on `layers` may enter `cell`.
    #[inline]
    pub(crate) fn admits(&self, cell: IVec2, layers: u32) -> bool {
        match layers {
            1 => !self.is_solid(cell),
            _ => self.layers(cell) & layers != 0,
        }
    }

    /// Returns the cost at which the agents of `team` break `cell`, if they may.
    pub(crate) fn breaking_cost(&self, cell: IVec2, team: Option<i64>) -> Option<f32> {
        let breakable = self.special.at(self.index(cell)?).1?;
        (team.is_none() || breakable.team != team).then_some(breakable.cost)
    }

    pub(crate) fn team_of(&self, cell: IVec2) -> Option<i64> {
        self.special.team_at(self.index(cell)?)
    }

    /// Returns the teams that have buildings, in ascending order.
    pub(crate) fn building_teams(&self) -> impl Iterator<Item = i64> {
        self.special.teams.keys().copied()
    }

    /// Returns the cells of a team's buildings, row by row.
    pub(crate) fn buildings_of(&self, team: i64) -> impl Iterator<Item = IVec2> {
        let cells = self.special.teams.get(&team).into_iter().flatten();
        cells.map(|&index| self.cell_at(index))
    }

    #[inline]
    pub(crate) fn count_buildings_of(&self, team: i64) -> usize {
        self.special.teams.get(&team).map_or(0, BTreeSet::len)
    }

    pub(crate) fn has_layers(&self) -> bool {
        !self.special.layers.is_empty()
    }

    /// Returns whether the agents of `team` may break any cell.
    #[inline]
    pub(crate) fn has_breakables_for(&self, team: i64) -> bool {
        self.special.breaking_costs.len() > self.count_buildings_of(team)
    }

    /// Returns whether the cell is solid on every layer.
    #[inline]
    pub(crate) fn is_wall_at(&self, index: usize) -> bool {
        self.solid[index] && !(self.has_layers() && self.special.layers.contains_key(&index))
    }

    /// Packs the cell's layers, breaking cost and team into one word, which is 0 for a plain cell.
    pub(crate) fn special_bits(&self, index: usize) -> u64 {
        let (mask, breakable) = self.special.at(index);
        let of_team = |team: i64| mix(!team.cast_unsigned()) << 32;
        let breakable = breakable.map_or(0, |own| {
            u64::from(own.cost.to_bits()) | own.team.map_or(0, of_team)
        });
        u64::from(mask.unwrap_or(0)) << 32 ^ breakable
    }

    fn layers_at(&self, index: usize) -> u32 {
        let plain = if self.solid[index] { 0 } else { ALL_LAYERS };
        self.special.layers.get(&index).copied().unwrap_or(plain)
    }
}

/// Returns whether `mask` is worth storing, and fits a cell that is solid or not.
pub(super) fn is_special_mask(mask: u32, is_cell_solid: bool) -> bool {
    !is_plain(mask) && is_cell_solid == is_solid(mask)
}

fn is_plain(mask: u32) -> bool {
    mask == 0 || mask == ALL_LAYERS
}

fn is_solid(mask: u32) -> bool {
    mask & 1 == 0
}
