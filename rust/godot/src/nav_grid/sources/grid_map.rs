//! Reads one level of a GridMap.

use std::collections::HashMap;

use glam::{Affine2, IVec2};
use godot::classes::GridMap;
use godot::prelude::*;
use shamble_core::grid::{GridError, MAX_COST, MIN_COST, Region};

use super::reading::{Cover, MAX_SCANNED_CELLS, ReadResult, assemble, number};
use crate::nav_grid::NavGrid;
use crate::support::space::Point;

impl NavGrid {
    pub(super) fn read_blocks(&self, map: &Gd<GridMap>, region: Option<Region>) -> ReadResult {
        let costs = item_costs(&self.item_costs)?;
        let walls = self.wall_items.as_slice();
        let mut cells = Vec::new();
        let blocks: Vec<_> =
            match region.filter(|region| region.size().element_product() <= MAX_SCANNED_CELLS) {
                Some(region) => {
                    let levels = [self.floor_level, self.floor_level.saturating_add(1)];
                    let blocks = region
                        .cells()
                        .flat_map(|cell| levels.map(|y| Vector3i::new(cell.x, y, cell.y)));
                    blocks
                        .filter(|block| {
                            block
                                .to_array()
                                .into_iter()
                                .all(|at| i16::try_from(at).is_ok())
                        })
                        .collect()
                }
                None => map.get_used_cells().iter_shared().collect(),
            };
        for block in blocks {
            let item = map.get_cell_item(block);
            let cover = match block.y.saturating_sub(self.floor_level) {
                _ if item == GridMap::INVALID_CELL_ITEM => continue,
                0 | 1 if walls.contains(&item) => Cover::Wall,
                1 if walls.is_empty() => Cover::Wall,
                0 => costs
                    .get(&item)
                    .copied()
                    .map_or(Cover::Floor, Cover::Costly),
                _ => continue,
            };
            cells.push((IVec2::new(block.x, block.z), cover));
        }
        assemble(&cells, region, self.empty_is_solid)
    }
}

/// Returns the transform of the cells and the floor's height. The cells match `local_to_map`,
/// wherever the GridMap centres its meshes.
pub fn cells_on(map: &Gd<GridMap>, level: i32) -> (Affine2, f32) {
    let floor = map.map_to_local(Vector3i::new(0, level, 0)).y;
    (Affine2::from_scale(map.get_cell_size().to_plane()), floor)
}

pub fn item_costs(costs: &VarDictionary) -> ReadResult<HashMap<i32, f32>> {
    let mut checked = HashMap::new();
    for (key, value) in costs.iter_shared() {
        let (Ok(item), Some(cost)) = (key.try_to(), number(&value)) else {
            return Err(format!("{key}: {value} must be an item number and a cost").into());
        };
        if !(MIN_COST..=MAX_COST).contains(&cost) {
            return Err(GridError::Cost(cost).into());
        }
        checked.insert(item, cost);
    }
    Ok(checked)
}
