//! Builds a grid from 3D shapes, with every floor that a body can stand on.

use glam::{Affine3A, IVec2, Vec3, Vec3Swizzles};

use super::assembly::Assembly;
use super::columns::{Face, rasterise};
use super::floors::{Floor, Floors, PreviousGrid};
use super::footprint::Footprint;
use super::ledges::close_ledges;
use super::partition::Partition;
use super::roofs::find_roofs;
use super::rules::WalkLimits;
use super::shape_3d::normal;
use super::{ColliderError, Shape3d, WalkRules};
use crate::grid::{Grid, Region};

/// Within this many cells of a cell with several floors, both sides of a ledge stay open.
const STOREY_MARGIN: usize = 4;

/// The shapes of a 3D level.
#[derive(Clone, Debug, PartialEq)]
pub struct Colliders3d {
    footprint: Footprint,
    faces: Vec<Face>,
}

impl Colliders3d {
    /// Creates an empty set. Without a `region`, the grid is fitted to the shapes.
    pub fn new(region: Option<Region>) -> Self {
        Self {
            footprint: Footprint::new(region),
            faces: Vec::new(),
        }
    }

    /// Adds `shape`. `to_cells` transforms it into cell space.
    pub fn add(&mut self, shape: &Shape3d, to_cells: Affine3A) -> Result<(), ColliderError> {
        self.add_with_sight(shape, to_cells, true)
    }

    /// Works like [`Self::add`]. Unless the shape `blocks_sight`, sight and shots pass through it.
    pub fn add_with_sight(
        &mut self,
        shape: &Shape3d,
        to_cells: Affine3A,
        blocks_sight: bool,
    ) -> Result<(), ColliderError> {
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
                self.faces.push(Face {
                    corners: triangle,
                    surface: shape.surface,
                    blocks_sight,
                });
                (self.footprint).count_polygon(bounds, normal.y.abs() / 2.0, self.faces.len())?;
            }
            Ok(())
        })
    }

    /// Returns the cells that the shapes touch. It may be empty.
    pub fn touched(&self) -> Region {
        self.footprint.touched()
    }

    /// Builds the grid. When only a part of the level has changed, `previous` is the whole grid and
    /// that part. The floors around the part then keep their sheets.
    pub fn read(
        &self,
        rules: &WalkRules,
        previous: Option<(&Grid, Region)>,
    ) -> Result<Grid, ColliderError> {
        let (region, limits) = (self.footprint.region()?, &WalkLimits::of(rules)?);
        let previous = previous.map(|(grid, part)| PreviousGrid { grid, region, part });
        let ground = (!rules.empty_is_solid).then_some(rules.floor_height);
        let (mut floors, mut solids) = rasterise(&self.faces, region, limits, ground);
        let mut opaque = self.faces.iter().any(|face| !face.blocks_sight).then(|| {
            let faces = Vec::from_iter(self.faces.iter().copied().filter(|face| face.blocks_sight));
            rasterise(&faces, region, limits, ground).1
        });
        for (cell, height) in find_roofs(&mut floors, limits, previous) {
            (opaque.iter_mut().chain([&mut solids]))
                .for_each(|solids| solids.fill_above(cell, height));
        }
        let is_plain = plain_cells(&floors);
        let ledges = remove_ledges(&mut floors, &is_plain, limits);
        previous.inspect(|&previous| remove_unused(&mut floors, previous, limits));
        let assembly = Assembly {
            region,
            limits,
            floors: &floors,
            partition: &Partition::new(&floors, limits, &is_plain, previous)?,
            ledges: &ledges,
            solids: &solids,
            opaque: opaque.as_ref().unwrap_or(&solids),
        };
        Ok(assembly.build()?)
    }
}

/// Returns which cells are far from any cell with several floors. Roofs do not count.
fn plain_cells(floors: &Floors) -> Vec<bool> {
    let has_one = |cell| {
        floors.list[floors.of(cell)]
            .iter()
            .filter(|floor| !floor.is_roof)
            .count()
            < 2
    };
    let mut is_plain = Vec::from_iter(floors.cells().map(has_one));
    for step in [IVec2::X, IVec2::Y] {
        let centres = Vec::from_iter(floors.cells().filter(|&cell| !is_plain[cell]));
        for at in centres.into_iter().map(|cell| floors.position(cell)) {
            let around =
                (-(STOREY_MARGIN as i32)..=STOREY_MARGIN as i32).map(|cells| at + step * cells);
            around
                .filter_map(|at| floors.cell_at(at))
                .for_each(|cell| is_plain[cell] = false);
        }
    }
    is_plain
}

/// Removes the floors on one side of each ledge of the plain ground, and returns them with their
/// cells. A level with one storey then needs no seams, which would make its searches slower.
fn remove_ledges(
    floors: &mut Floors,
    is_plain: &[bool],
    limits: &WalkLimits,
) -> Vec<(usize, Floor)> {
    let mut ground = floors.clone();
    ground.retain(|cell, floor| is_plain[cell] && !floors.list[floor].is_roof);
    let is_closed = close_ledges(&ground, limits);
    let closed = ground.cells().filter(|&cell| is_closed[cell]);
    let ledges = Vec::from_iter(closed.map(|cell| (cell, ground.list[ground.of(cell).start])));
    if !ledges.is_empty() {
        let is_roof = Vec::from_iter(floors.list.iter().map(|floor| floor.is_roof));
        floors.retain(|cell, floor| !is_closed[cell] || is_roof[floor]);
    }
    ledges
}

/// Removes the floors around the changed part that the existing grid does not have.
fn remove_unused(floors: &mut Floors, previous: PreviousGrid, limits: &WalkLimits) {
    let (changed, all) = (
        previous.part.grown_within(1, previous.region),
        floors.clone(),
    );
    floors.retain(|cell, floor| {
        let at = all.position(cell);
        changed.contains(previous.region.origin() + at)
            || previous.sheets_of(at, &all.list[floor], limits).0 != 0
    });
}
