//! Types and functions that the map readers share.

use std::error::Error;

use glam::IVec2;
use godot::prelude::*;
use shamble_core::grid::{Grid, Region, SEE_THROUGH};

pub type ReadResult<T = Grid> = Result<T, Box<dyn Error>>;

/// Up to this many cells are looked up one by one. For more, it is faster to list all that a map has.
pub const MAX_SCANNED_CELLS: i32 = 1 << 14;

/// Describes what a map puts on a cell.
#[derive(Clone, Copy, PartialEq)]
pub enum Cover {
    Wall,
    /// A wall that does not stop sight.
    Fence,
    /// Floor that keeps any cost that the cell already has.
    Floor,
    Costly(f32),
}

impl Cover {
    pub fn is_solid(self) -> bool {
        matches!(self, Self::Wall | Self::Fence)
    }
}

/// Builds a grid from `cells`. Without a `region`, the grid just covers them. A wall overrides a fence,
/// both override floor, and a later cost overrides an earlier one.
pub fn assemble(
    cells: &[(IVec2, Cover)],
    region: Option<Region>,
    empty_is_solid: bool,
) -> ReadResult {
    let region = region.map_or_else(|| Region::around(cells.iter().map(|(cell, _)| *cell)), Ok)?;
    let mut grid = Grid::from_fn(region, |_| empty_is_solid);
    let inside = || cells.iter().filter(|(cell, _)| region.contains(*cell));
    for &(cell, cover) in inside().filter(|(_, cover)| !cover.is_solid()) {
        grid.set_solid(cell, false)?;
        if let Cover::Costly(cost) = cover {
            (grid.set_cost(cell, cost)).map_err(|cause| format!("cell {cell}: {cause}"))?;
        }
    }
    for (solid, layers) in [(Cover::Fence, SEE_THROUGH), (Cover::Wall, 0)] {
        for (cell, _) in inside().filter(|(_, cover)| *cover == solid) {
            grid.set_layers(*cell, layers)?;
        }
    }
    Ok(grid)
}

/// Returns the value of an int or a float.
pub fn number(value: &Variant) -> Option<f32> {
    let whole = || value.try_to::<i64>().ok().map(|whole| whole as f32);
    value.try_to::<f32>().ok().or_else(whole)
}
