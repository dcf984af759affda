//! Finds the floors that cannot be reached from the main ground of a level.

use glam::IVec2;
use rustc_hash::FxHashMap;

use super::areas::JoinedAreas;
use super::{Areas, Grid, Region};

/// The floors of one grid that no step, seam or link joins to the largest part of its first sheet.
#[derive(Default)]
pub struct CutOff {
    region: Region,
    /// One value for each cell of the region, row by row.
    cells: Vec<bool>,
}

impl CutOff {
    /// Finds the floors of `grid` that are cut off.
    pub fn of(grid: &Grid) -> Self {
        let areas = Areas::new(grid.solids(), grid.stride(), grid.lattice().sides());
        let links = grid.links().map(|(from, to, _)| [from, to]);
        let joined = JoinedAreas::new(grid, &areas, links);
        let own = Vec::from_iter(
            grid.rows()
                .flatten()
                .map(|index| joined.area(&areas, index)),
        );
        let mut sizes = FxHashMap::<u32, usize>::default();
        for run in
            own[..grid.map_region().size().element_product() as usize].chunk_by(|a, b| a == b)
        {
            run[0].inspect(|&area| *sizes.entry(area).or_default() += run.len());
        }
        let main = sizes
            .into_iter()
            .max_by_key(|&(area, size)| (size, area))
            .map(|(area, _)| area);
        Self {
            region: grid.region(),
            cells: own
                .into_iter()
                .map(|area| area.is_some() && area != main)
                .collect(),
        }
    }

    /// Returns whether `cell` is a floor that is cut off.
    pub fn contains(&self, cell: IVec2) -> bool {
        let at = cell - self.region.origin();
        self.region.contains(cell) && self.cells[(at.y * self.region.size().x + at.x) as usize]
    }

    /// Returns the cells that are cut off in only one of two results for the same region.
    pub fn differences(&self, other: &Self) -> impl Iterator<Item = IVec2> {
        let pairs = self.cells.iter().zip(&other.cells);
        (self.region.cells().zip(pairs))
            .filter_map(|(cell, (own, others))| (own != others).then_some(cell))
    }
}
