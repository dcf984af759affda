//! Builds a grid from 2D shapes. A cell is a wall if any shape reaches into it.

use glam::{Affine2, IVec2, Vec2};

use super::footprint::{Footprint, bounding_corners};
use super::polygon::{cells_along, centres_in, clip, interval_of, within};
use super::{ColliderError, Shape2d};
use crate::grid::{Grid, Region};

/// The shapes of a 2D level.
#[derive(Clone, Debug, PartialEq)]
pub struct Colliders2d {
    footprint: Footprint,
    corners: Vec<Vec2>,
    /// The index in `corners` at which each polygon ends.
    ends: Vec<usize>,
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
        shape.visit_polygons(to_cells, self.footprint.window(), |polygon| {
            let bounds = bounding_corners(polygon.iter().copied());
            if self.footprint.accepts(bounds)? {
                self.corners.extend(polygon);
                self.ends.push(self.corners.len());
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
        let mut grid = Grid::new(self.footprint.region()?);
        let mut start = 0;
        for &end in &self.ends {
            fill(&mut grid, &self.corners[start..end]);
            start = end;
        }
        Ok(grid)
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
