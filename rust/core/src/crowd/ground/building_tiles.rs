//! Stores which cells are buildings, so that those near a position are found quickly.

use glam::IVec2;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::bits::set_bits;
use crate::grid::{Grid, block};

const TILE_SIDE: i32 = 8;

/// The buildings of a grid, in square tiles. Each tile has one bit for each cell, for each team.
#[derive(Default)]
pub struct Buildings(FxHashMap<IVec2, SmallVec<[(i64, u64); 1]>>);

impl Buildings {
    pub fn of(grid: &Grid) -> Self {
        let mut buildings = Self::default();
        for team in grid.building_teams() {
            grid.buildings_of(team)
                .for_each(|cell| buildings.set(cell, Some(team)));
        }
        buildings
    }

    pub fn set(&mut self, cell: IVec2, team: Option<i64>) {
        let (tile, within) = (tile_of(cell), cell & (TILE_SIDE - 1));
        let bit = 1 << (within.y * TILE_SIDE + within.x);
        let mut teams = self.0.remove(&tile).unwrap_or_default();
        teams.iter_mut().for_each(|(_, cells)| *cells &= !bit);
        match teams.iter_mut().find(|(own, _)| Some(*own) == team) {
            Some((_, cells)) => *cells |= bit,
            None => teams.extend(team.map(|team| (team, bit))),
        }
        teams.retain(|(_, cells)| *cells != 0);
        self.0.extend((!teams.is_empty()).then_some((tile, teams)));
    }

    /// Visits, in no fixed order, at least the buildings from `first` to `last` that `team` does
    /// not own.
    pub fn visit_enemies(
        &self,
        team: i64,
        [first, last]: [IVec2; 2],
        mut visit: impl FnMut(IVec2),
    ) {
        let (first, size) = (tile_of(first), tile_of(last) - tile_of(first) + 1);
        let mut visit_tile = |(&tile, teams): (&IVec2, &SmallVec<[(i64, u64); 1]>)| {
            let enemies = teams.iter().filter(|(own, _)| *own != team);
            for bit in set_bits(enemies.fold(0, |all, (_, cells)| all | cells)) {
                visit(
                    tile * TILE_SIDE + IVec2::new(bit as i32 % TILE_SIDE, bit as i32 / TILE_SIDE),
                );
            }
        };
        match size.element_product() as usize > self.0.len() {
            true => (self.0.iter())
                .filter(|&(&tile, _)| (tile - first).as_uvec2().cmplt(size.as_uvec2()).all())
                .for_each(visit_tile),
            false => block(first, size)
                .filter_map(|tile| self.0.get_key_value(&tile))
                .for_each(&mut visit_tile),
        }
    }
}

fn tile_of(cell: IVec2) -> IVec2 {
    cell >> TILE_SIDE.ilog2()
}
