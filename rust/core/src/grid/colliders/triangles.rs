//! Builds a grid from 3D shapes, with every floor that a body can stand on.

use glam::{Affine3A, Vec3, Vec3Swizzles};

use super::assembly::Assembly;
use super::columns::{Raster, rasterise};
use super::floors::{Floor, Floors, PreviousGrid};
use super::footprint::Footprint;
use super::partition::Partition;
use super::parts::{Neighbour, PartialFloor, PartialIndex, Parts};
use super::plain_ground::PlainGround;
use super::roofs::find_roofs;
use super::rules::WalkLimits;
use super::shape_3d::{Face, normal};
use super::{ColliderError, Shape3d, WalkRules};
use crate::grid::{Grid, Region};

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
        let Raster {
            mut floors,
            mut partial_floors,
            mut solids,
        } = rasterise(&self.faces, region, limits, ground);
        let mut opaque = self.faces.iter().any(|face| !face.blocks_sight).then(|| {
            let faces = Vec::from_iter(self.faces.iter().copied().filter(|face| face.blocks_sight));
            rasterise(&faces, region, limits, ground).solids
        });
        for (cell, height) in keep_usable(&mut floors, &mut partial_floors, limits, previous) {
            (opaque.iter_mut().chain([&mut solids]))
                .for_each(|solids| solids.fill_above(cell, height));
        }
        let plain = PlainGround::flatten(&mut floors, &mut partial_floors, limits);
        if !partial_floors.is_empty() {
            let width = floors.size.x;
            floors.insert(partial_floors.iter().enumerate().map(|(index, partial)| {
                let floor = Floor {
                    outline: Some(index as u32),
                    ..partial.floor
                };
                ((partial.at.y * width + partial.at.x) as usize, floor)
            }));
        }
        previous.inspect(|&previous| remove_unused(&mut floors, previous, limits));
        let assembly = Assembly {
            region,
            limits,
            floors: &floors,
            partition: &Partition::new(&floors, &partial_floors, limits, &plain.cells, previous)?,
            partial_floors: &partial_floors,
            previous,
            ledges: &plain.ledges,
            solids: &solids,
            opaque: opaque.as_ref().unwrap_or(&solids),
        };
        Ok(assembly.build()?)
    }
}

/// Removes the floors that nobody can get to, and marks the roofs. Returns the cell and the height of
/// each floor that was inside a mesh.
fn keep_usable(
    floors: &mut Floors,
    partials: &mut Vec<PartialFloor>,
    limits: &WalkLimits,
    previous: Option<PreviousGrid>,
) -> Vec<(usize, f32)> {
    let mut islands = floors.islands(limits);
    let index = PartialIndex::new(partials, floors.size);
    let parts = Parts::connect(partials, islands.sizes.len(), |partial, at| {
        let is_reached = |other: &Floor| partial.floor.leads_to(other, limits);
        let whole = floors
            .at(at)
            .filter(|&other| is_reached(&floors.list[other]));
        let partial = index
            .at(at)
            .filter(|&other| is_reached(&partials[other].floor));
        (whole
            .map(|floor| Neighbour::Island(islands.of_floor[floor] as usize))
            .chain(partial.map(Neighbour::Partial)))
        .collect()
    });
    islands.join(|island| parts.joined_island(island));
    let roofs = find_roofs(floors, islands, limits, previous);
    parts.trim(partials, |island| roofs.is_roof[island], previous);
    roofs.insides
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
