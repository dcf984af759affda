//! Builds a grid from 2D shapes. A cell is a wall if any shape reaches into it.

use glam::{Affine2, IVec2, Vec2};

use super::footprint::{Footprint, bounding_corners};
use super::polygon::{cells_along, centres_in, clip, interval_of, within};
use super::{ColliderError, Shape2d};
use crate::grid::{Grid, Region, SEE_THROUGH};

/// The shapes of a 2D level.
#[derive(Clone, Debug, PartialEq)]
pub struct Colliders2d {
    footprint: Footprint,
    corners: Vec<Vec2>,
    /// The index in `corners` at which each polygon ends, and whether it blocks sight.
    ends: Vec<(usize, bool)>,
}

impl Colliders2d {
    /// Creates an empty set. Without a `region`, the grid is fitted to the shapes.
    pub fn new(region: Option<Region>) -> Self {
        Self {
            footprint: Footprint::new(region),
            corners: Vec::new(),
            ends: Vec::new(),
        }
    }

    /// Adds `shape`. `to_cells` transforms it into cell space.
    pub fn add(&mut self, shape: &Shape2d, to_cells: Affine2) -> Result<(), ColliderError> {
        self.add_with_sight(shape, to_cells, true)
    }

    /// Works like [`Self::add`]. Unless the shape `blocks_sight`, sight and shots pass through it.
    pub fn add_with_sight(
        &mut self,
        shape: &Shape2d,
        to_cells: Affine2,
        blocks_sight: bool,
    ) -> Result<(), ColliderError> {
        shape.visit_polygons(to_cells, self.footprint.window(), |polygon| {
            let bounds = bounding_corners(polygon.iter().copied());
            if self.footprint.accepts(bounds)? {
                self.corners.extend(polygon);
                self.ends.push((self.corners.len(), blocks_sight));
                let edges = (bounds.1.y - bounds.0.y) * polygon.len() as f32;
                (self.footprint).count_polygon(
                    bounds,
                    area(polygon).abs() + edges,
                    self.corners.len(),
                )?;
            }
            Ok(())
        })
    }

    /// Builds the grid.
    pub fn read(&self) -> Result<Grid, ColliderError> {
        let region = self.footprint.region()?;
        let walls = |wants_all: bool| {
            let (mut grid, mut start) = (Grid::new(region), 0);
            for &(end, blocks_sight) in &self.ends {
                if wants_all || blocks_sight {
                    fill(&mut grid, &self.corners[start..end]);
                }
                start = end;
            }
            grid
        };
        let mut grid = walls(true);
        if self.ends.iter().any(|&(_, blocks_sight)| !blocks_sight) {
            let opaque = walls(false);
            for cell in region.cells() {
                if grid.is_solid(cell) && !opaque.is_solid(cell) {
                    grid.set_layers(cell, SEE_THROUGH)?;
                }
            }
        }
        Ok(grid)
    }

    /// Returns the cells that the shapes touch. It may be empty.
    pub fn touched(&self) -> Region {
        self.footprint.touched()
    }
}

fn fill(grid: &mut Grid, polygon: &[Vec2]) {
    let (first, size) = (grid.region.origin(), grid.region.size());
    let (all_columns, all_rows) = (first.x..first.x + size.x, first.y..first.y + size.y);
    let mut build = |columns, y| {
        let columns = within(&columns, &all_columns);
        if !columns.is_empty() {
            let start = grid.index_unchecked(IVec2::new(columns.start, y));
            grid.solid[start..start + columns.len()].fill(true);
        }
    };
    let (low, high) = bounding_corners(polygon.iter().copied());
    for y in within(&cells_along(low.y, high.y, 0.0), &all_rows) {
        centres_in(polygon, y).for_each(|columns| build(columns, y));
    }
    // A line has no inside, and it must pick the same cells whichever way it runs.
    let turn = if polygon.len() > 2 {
        area(polygon).signum()
    } else {
        0.0
    };
    for (from, to) in edges(polygon).filter(|(from, to)| from != to) {
        let inward = (to - from).perp() * turn;
        let rows = cells_along(from.y.min(to.y), from.y.max(to.y), inward.y);
        for y in within(&rows, &all_rows) {
            let (mut left, mut right) = (f32::MAX, f32::MIN);
            clip::<1>(
                &[from.extend(0.0), to.extend(0.0)],
                interval_of(y, &rows),
                |point| {
                    (left, right) = (left.min(point.x), right.max(point.x));
                },
            );
            build(cells_along(left, right, inward.x), y);
        }
    }
}

fn edges(polygon: &[Vec2]) -> impl Iterator<Item = (Vec2, Vec2)> {
    polygon
        .iter()
        .copied()
        .zip(polygon.iter().copied().cycle().skip(1))
}

/// Returns the signed area, which is positive if the inside is to the left of each edge.
fn area(polygon: &[Vec2]) -> f32 {
    let doubled = edges(polygon).map(|(from, to)| (from - polygon[0]).perp_dot(to - polygon[0]));
    doubled.sum::<f32>() / 2.0
}
