//! Finds exits for agents that a new wall has covered. An exit never crosses an old wall, so no
//! agent ends up in another room.

use std::collections::VecDeque;

use glam::Vec2;
use rustc_hash::FxHashMap;

use super::wall_map::{WallMap, nearest_of};

/// This gives each new wall cell a nearby open cell, if one can be reached through new walls alone.
pub struct Exits<'a> {
    map: &'a WallMap,
    by_cell: FxHashMap<usize, Option<usize>>,
}

impl<'a> Exits<'a> {
    /// `new_walls` are the indices of solid cells that were open.
    pub fn find(map: &'a WallMap, new_walls: &[usize]) -> Self {
        let mut by_cell: FxHashMap<_, _> = new_walls.iter().map(|&cell| (cell, None)).collect();
        let beside = new_walls.iter().flat_map(|&cell| neighbours(map, cell));
        let open = beside.filter(|&cell| !map.grid.solids()[cell]);
        let mut queue: VecDeque<_> = open.map(|cell| (cell, cell)).collect();
        while let Some((cell, exit)) = queue.pop_front() {
            for next in neighbours(map, cell) {
                if let Some(unreached @ None) = by_cell.get_mut(&next) {
                    *unreached = Some(exit);
                    queue.push_back((next, exit));
                }
            }
        }
        Self { map, by_cell }
    }

    /// Returns the nearest exit. Returns `None` if `position` is not in a new wall, or if its whole
    /// room has been filled.
    pub fn nearest_to(&self, position: Vec2) -> Option<Vec2> {
        let (map, cell) = (self.map, self.map.index(self.map.cell(position)));
        (*self.by_cell.get(&cell)?)?;
        // The nearest exit depends on where the agent stands within its cell.
        let exit_of = |cell: usize| match map.grid.solids()[cell] {
            true => *self.by_cell.get(&cell)?,
            false => Some(cell),
        };
        let exits = neighbours(map, cell).into_iter().filter_map(exit_of);
        let point_in = |exit| map.point_in(map.grid.padded_at(exit), position);
        nearest_of(exits.map(point_in), position)
    }
}

fn neighbours(map: &WallMap, cell: usize) -> [usize; 4] {
    let stride = map.grid.stride();
    [cell - 1, cell + 1, cell - stride, cell + stride]
}
