//! Builds a grid from 3D shapes. Each cell gets one floor, or is a wall if it has no walkable
//! floor.

use std::collections::VecDeque;

use glam::{Affine3A, Vec3, Vec3Swizzles};

use super::columns::rasterise;
use super::floors::{Floors, PreviousGrid, SIDES};
use super::footprint::Footprint;
use super::ledges::close_ledges;
use super::overlaps::{choose_floors, drop_floors_over_blocked};
use super::roofs::drop_roofs;
use super::rules::WalkLimits;
use super::shape_3d::{Triangle, normal};
use super::{ColliderError, Shape3d, WalkRules};
use crate::grid::{CellHeight, Grid, MAX_HEIGHT, Region};

/// The shapes of a 3D level.
#[derive(Clone, Debug, PartialEq)]
pub struct Colliders3d {
    footprint: Footprint,
    triangles: Vec<Triangle>,
}

impl Colliders3d {
    /// Creates an empty set. Without a `region`, the grid is fitted to the shapes.
    pub fn new(region: Option<Region>) -> Self {
        Self {
            footprint: Footprint::new(region),
            triangles: Vec::new(),
        }
    }

    /// Adds `shape`. `to_cells` transforms it into cell space.
    pub fn add(&mut self, shape: &Shape3d, to_cells: Affine3A) -> Result<(), ColliderError> {
        let bounds = shape.placed_bounds(to_cells);
        if !to_cells.is_finite() || bounds.is_some_and(|(low, high)| !(high - low).is_finite()) {
            return Err(ColliderError::NotFinite);
        }
        if bounds.is_some_and(|bounds| !self.footprint.touches(bounds)) {
            return Ok(());
        }
        shape.visit_triangles(to_cells, self.footprint.window(), |triangle| {
            let [a, b, c] = triangle.map(Vec3::xz);
            let (bounds, normal) = ((a.min(b).min(c), a.max(b).max(c)), normal(&triangle));
            if !normal.is_finite() {
                return Err(ColliderError::NotFinite);
            }
            if normal != Vec3::ZERO && self.footprint.accepts(bounds)? {
                self.triangles.push(triangle);
                (self.footprint).count_polygon(
                    bounds,
                    normal.y.abs() / 2.0,
                    self.triangles.len(),
                )?;
            }
            Ok(())
        })
    }

    /// Builds the grid. When only a part is read, `previous` is the whole grid, which tells which
    /// floors continue beyond the part.
    pub fn read(&self, rules: &WalkRules, previous: Option<&Grid>) -> Result<Grid, ColliderError> {
        let (region, limits) = (self.footprint.region()?, WalkLimits::of(rules)?);
        let previous = previous.map(|grid| PreviousGrid { grid, region });
        let ground = (!rules.empty_is_solid).then_some(rules.floor_height);
        let (mut floors, tops) = rasterise(&self.triangles, region, &limits, ground);
        let blocked =
            previous.map(|previous| drop_floors_over_blocked(&mut floors, &limits, previous));
        drop_roofs(&mut floors, &limits, previous);
        let mut is_overlapped = choose_floors(&mut floors, &limits, previous);
        if is_overlapped.contains(&true) {
            // A floor that was not chosen leaves strips on top of the walls, which are now roofs.
            drop_roofs(&mut floors, &limits, previous);
        }
        let (is_ledge, mut grounds) = (close_ledges(&floors, &limits), grounds(&floors));
        for (cell, ground) in blocked.into_iter().flatten() {
            (grounds[cell], is_overlapped[cell]) = (ground, true);
        }

        let mut grid = Grid::new(region);
        let limited = |height: f32| height.clamp(-MAX_HEIGHT, MAX_HEIGHT);
        grid.fill_heights(|cell| {
            let top = match floors.list[floors.of(cell)].first() {
                Some(floor) if is_ledge[cell] => limited(floor.high),
                Some(_) => CellHeight::UNLIMITED,
                None if tops[cell] == CellHeight::ABYSS => CellHeight::ABYSS,
                None => limited(tops[cell]),
            };
            CellHeight {
                ground: limited(grounds[cell]),
                top,
                is_overlapped: is_overlapped[cell],
            }
        });
        for index in grid.rows().flatten() {
            grid.solid[index] = grid.height_at(index).top != CellHeight::UNLIMITED;
        }
        Ok(grid)
    }
}

/// Returns the ground height of each cell. A wall takes the height of the nearest floor, in case a
/// script opens it.
fn grounds(floors: &Floors) -> Vec<f32> {
    let own = |cell| {
        floors.list[floors.of(cell)]
            .first()
            .map(|floor| floor.height)
    };
    let mut grounds = Vec::from_iter(floors.cells().map(own));
    let width = floors.size.x as usize;
    let is_wall = |cell: usize| grounds.get(cell).is_some_and(Option::is_none);
    let is_by_wall = |cell: usize| {
        is_wall(cell + 1)
            | is_wall(cell + width)
            | is_wall(cell.wrapping_sub(1))
            | is_wall(cell.wrapping_sub(width))
    };
    let rims = floors
        .cells()
        .filter(|&cell| !is_wall(cell) && is_by_wall(cell));
    let mut queue = VecDeque::from_iter(rims.map(|cell| cell as u32));
    while let Some(cell) = queue.pop_front() {
        let at = floors.position(cell as usize);
        for next in SIDES.iter().filter_map(|&side| floors.cell_at(at + side)) {
            if grounds[next].is_none() {
                grounds[next] = grounds[cell as usize];
                queue.push_back(next as u32);
            }
        }
    }
    grounds.into_iter().map(Option::unwrap_or_default).collect()
}
