//! What the readers of maps share.

use std::error::Error;

use glam::IVec2;
use godot::prelude::*;
use shamble_core::grid::{Grid, Region};

pub type Reading<T = Grid> = Result<T, Box<dyn Error>>;

/// A grid that just covers `cells`, each a wall or floor with a cost. A wall wins over floor.
pub fn assemble(cells: &[(IVec2, Option<f32>)], empty_is_solid: bool) -> Reading {
    let region = Region::around(cells.iter().map(|(cell, _)| *cell))?;
    let mut grid = Grid::from_fn(region, |_| empty_is_solid);
    for (cell, cost) in cells {
        if let Some(cost) = cost {
            grid.set_solid(*cell, false)?;
            grid.set_cost(*cell, *cost)
                .map_err(|cause| format!("cell {cell}: {cause}"))?;
        }
    }
    for (cell, _) in cells.iter().filter(|(_, cost)| cost.is_none()) {
        grid.set_solid(*cell, true)?;
    }
    Ok(grid)
}

/// The value of an int or a float.
pub fn number(value: &Variant) -> Option<f32> {
    let whole = || value.try_to::<i64>().ok().map(|whole| whole as f32);
    value.try_to::<f32>().ok().or_else(whole)
}
