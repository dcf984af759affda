//! Builds a grid from 2D shapes. A cell is a wall if any shape reaches into it.

use std::ops::Range;

use glam::{Affine2, IVec2, Vec2, Vec3, Vec3A};

use super::doors::open_doors;
use super::floors::{Floor, PreviousGrid};
use super::footprint::{Footprint, bounding_corners};
use super::parts::{Neighbour, PartialFloor, PartialIndex, Parts};
use super::polygon::{MARGIN, MAX_CORNERS, cells_along, centres_in, clip, interval_of, within};
use super::tracing::{edges_of, part_in_cell, sides_of, signed_area};
use super::{ColliderError, Shape2d};
use crate::grid::{Grid, Outline, Region, SEE_THROUGH, Segment};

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
                    signed_area(polygon).abs() + edges,
                    self.corners.len(),
                )?;
            }
            Ok(())
        })
    }

    /// Builds the grid. When only a part of the level has changed, `previous` is the whole grid and
    /// that part.
    pub fn read(&self, previous: Option<(&Grid, Region)>) -> Result<Grid, ColliderError> {
        let region = self.footprint.region()?;
        let previous = previous.map(|(grid, part)| PreviousGrid { grid, region, part });
        let walls = |wants_all: bool| {
            let mut grid = Grid::new(region);
            let wanted = self
                .polygons()
                .filter(|&(_, blocks_sight)| wants_all || blocks_sight);
            wanted.for_each(|(polygon, _)| fill(&mut grid, polygon));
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
        let mut partials = self.partial_floors(region);
        let index = PartialIndex::new(&partials, region.size());
        let parts = Parts::connect(&partials, 1, |_, at| {
            let whole = (!grid.is_solid(region.origin() + at)).then_some(Neighbour::Island(0));
            index.at(at).map(Neighbour::Partial).chain(whole).collect()
        });
        parts.trim(&mut partials, |_| Some(false), previous);
        for partial in partials {
            grid.outlines.set(
                grid.index_unchecked(region.origin() + partial.at),
                Some(partial.outline),
            );
        }
        open_doors(&mut grid, previous);
        Ok(grid)
    }

    /// Returns the cells that the shapes touch. It may be empty.
    pub fn touched(&self) -> Region {
        self.footprint.touched()
    }

    /// Returns each polygon, and whether it blocks sight.
    fn polygons(&self) -> impl Iterator<Item = (&[Vec2], bool)> {
        let mut start = 0;
        (self.ends.iter()).map(move |&(end, blocks_sight)| {
            (
                &self.corners[std::mem::replace(&mut start, end)..end],
                blocks_sight,
            )
        })
    }

    /// Traces each cell that an edge runs through.
    fn partial_floors(&self, region: Region) -> Vec<PartialFloor> {
        // Most tiles fill whole cells, and tracing those would only take time.
        let fills_cells = |polygon: &[Vec2]| {
            let is_on_lines = |side: Segment| {
                let line = side.from.round();
                (side.from - line)
                    .abs()
                    .max((side.to - line).abs())
                    .min_element()
                    < MARGIN
            };
            polygon.len() > 2 && sides_of(polygon).all(is_on_lines)
        };
        let mut pieces = Vec::new();
        for (polygon, blocks_sight) in self.polygons().filter(|(polygon, _)| !fills_cells(polygon))
        {
            visit_edges(polygon, region, |side, columns, y| {
                let ends = [side.from, side.to].map(|end| Vec3::new(end.x, 0.0, end.y));
                pieces.extend(columns.map(|x| ((y, x), ends, blocks_sight)));
            });
        }
        if pieces.is_empty() {
            return Vec::new();
        }
        pieces.sort_by_key(|&(cell, ..)| cell);
        let mut filled = Grid::new(region);
        (self.polygons().filter(|(polygon, _)| fills_cells(polygon)))
            .for_each(|(polygon, _)| fill(&mut filled, polygon));
        let traced = pieces.chunk_by(|a, b| a.0 == b.0).filter_map(|pieces| {
            let cell = Some(IVec2::new(pieces[0].0.1, pieces[0].0.0))
                .filter(|&cell| !filled.is_solid(cell))?;
            let sides = pieces
                .iter()
                .map(|(_, ends, _)| part_in_cell(ends, cell.as_vec2(), (-1.0, 1.0)));
            let edges = edges_of(&Vec::from_iter(sides.filter(|side| !side.is_empty())));
            let outline = Outline {
                floor: u64::MAX,
                edges: edges.filter(|edges| !edges.is_empty())?,
                ceiling: f32::INFINITY,
                blocks_sight: pieces.iter().any(|&(.., blocks_sight)| blocks_sight),
                is_edited: false,
            };
            Some(PartialFloor::new(
                cell - region.origin(),
                Floor::new(0.0, 0.0, 0.0),
                outline,
                true,
            ))
        });
        traced.collect()
    }
}

fn fill(grid: &mut Grid, polygon: &[Vec2]) {
    let region = grid.region;
    let mut build = |columns: Range<i32>, y| {
        if !columns.is_empty() {
            let start = grid.index_unchecked(IVec2::new(columns.start, y));
            grid.solid[start..start + columns.len()].fill(true);
        }
    };
    let (low, high) = bounding_corners(polygon.iter().copied());
    for y in within(&cells_along(low.y, high.y, 0.0), &region.rows()) {
        centres_in(polygon, y).for_each(|columns| build(within(&columns, &columns_of(region)), y));
    }
    visit_edges(polygon, region, |_, columns, y| build(columns, y));
}

/// Calls `visit` with each side of a polygon, and the columns and the row of each run of cells in
/// `region` that it touches.
#[inline]
fn visit_edges(polygon: &[Vec2], region: Region, mut visit: impl FnMut(Segment, Range<i32>, i32)) {
    // A line has no inside, and it must pick the same cells whichever way it runs.
    let turn = if polygon.len() > 2 {
        signed_area(polygon).signum()
    } else {
        0.0
    };
    for side @ Segment { from, to } in sides_of(polygon).filter(|side| side.from != side.to) {
        let inward = side.along().perp() * turn;
        let rows = cells_along(from.y.min(to.y), from.y.max(to.y), inward.y);
        for y in within(&rows, &region.rows()) {
            let (ends, mut part) = (
                [from, to].map(|end| Vec3A::new(end.x, end.y, 0.0)),
                [Vec3A::ZERO; MAX_CORNERS],
            );
            let count = clip::<1>(&ends, interval_of(y, &rows), &mut part);
            let (left, right) = (part[..count].iter())
                .fold((f32::MAX, f32::MIN), |(left, right), point| {
                    (left.min(point.x), right.max(point.x))
                });
            visit(
                side,
                within(&cells_along(left, right, inward.x), &columns_of(region)),
                y,
            );
        }
    }
}

fn columns_of(region: Region) -> Range<i32> {
    region.origin().x..region.origin().x + region.size().x
}
