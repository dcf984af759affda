//! Reads a grid in format 1.

use std::collections::BTreeMap;

use glam::IVec2;
use serde::{Deserialize, Serialize};

use super::{Column, Reader};
use crate::save::SaveError;

#[derive(Serialize)]
pub struct Grid {
    origin: IVec2,
    size: IVec2,
    cell_size: f32,
    special: SpecialCells,
    links: Vec<(IVec2, IVec2, f32)>,
    walls: Column<u8>,
    costs: Column<f32>,
    ground_heights: Column<f32>,
    top_heights: Column<f32>,
}

#[derive(Serialize, Deserialize)]
struct SpecialCells {
    layers: BTreeMap<usize, u32>,
    breaking_costs: BTreeMap<usize, f32>,
}

pub fn read(reader: &mut Reader) -> Result<Grid, SaveError> {
    let (origin, size, cell_size, has_costs, has_heights): (_, IVec2, _, bool, bool) =
        reader.value()?;
    let (special, links) = reader.value()?;
    let (width, height) = (size.x as usize, size.y as usize);
    let cells = width.saturating_mul(height);
    let walls = reader.rows(width.div_ceil(8).saturating_mul(height))?;
    let costs = reader.rows(usize::from(has_costs) * cells)?;
    let heights: Vec<[f32; 2]> = reader.rows(usize::from(has_heights) * cells)?;
    // These bytes marked the cells that had a second floor, which the format did not store.
    reader.rows::<u8>(heights.len())?;
    Ok(Grid {
        origin,
        size,
        cell_size,
        special,
        links,
        walls: Column(walls),
        costs: Column(costs),
        ground_heights: Column(heights.iter().map(|cell| cell[0]).collect()),
        top_heights: Column(heights.iter().map(|cell| cell[1]).collect()),
    })
}
