//! Finds the floors of a 3D cell that a wall or a drop leaves only a part of.

use glam::{IVec2, Vec2};
use smallvec::SmallVec;

use super::floors::Floor;
use super::parts::PartialFloor;
use super::rules::WalkLimits;
use super::shape_3d::{Face, Surface, normal};
use super::tracing::{Polygon, edges_of, hull, part_in_cell, sides_of};
use crate::grid::{Outline, block};

/// A corner of a hull may lie this many cells outside one of its sides.
const HULL_TOLERANCE: f32 = 0.01;

/// A surface that could be walked on, in a cell where it is no whole floor.
pub struct Candidate<'a> {
    /// The faces that touch the cell.
    pub faces: &'a [&'a Face],
    pub cell: IVec2,
    pub floor: Floor,
    /// Whether it is the ground that is assumed where no shape is, which has no faces.
    pub is_assumed: bool,
    /// Whether something is in the way of a body at the cell's centre.
    pub is_centre_blocked: bool,
}

impl Candidate<'_> {
    /// Returns `None` if the cell has no edge that tells more than its sides do. `first` is the first
    /// cell that is read.
    pub fn trace(&self, first: IVec2, limits: &WalkLimits) -> Option<PartialFloor> {
        let Floor { low, high, .. } = self.floor;
        let body = self.floor.room_for_body(limits);
        let is_flat = |face: &Face| limits.is_walkable(normal(&face.corners).abs());
        let mut obstacles: SmallVec<[_; 8]> =
            self.parts_within(body, |face| !is_flat(face)).collect();
        let is_aligned = |polygon: &Polygon| sides_of(polygon).all(|side| side.is_on_border());
        if self.is_centre_blocked && obstacles.iter().all(is_aligned) {
            return None;
        }
        obstacles.extend(self.parts_within(body, is_flat));
        let (has_wall, mut samples) = (!obstacles.is_empty(), u64::MAX);
        if !self.is_assumed {
            let is_floor = |face: &Face| {
                is_flat(face)
                    && (face.surface == Surface::TwoSided || normal(&face.corners).y > 0.0)
            };
            let parts = self.parts_within((low - limits.slack, high + limits.slack), is_floor);
            let points: SmallVec<[Vec2; 32]> = parts.flatten().collect();
            let corners = points
                .iter()
                .filter(|point| (*point - 0.5).abs().min_element() >= 0.5);
            let fills_cell = corners.fold(0, |all, point| {
                all | 1 << point.cmpgt(Vec2::splat(0.5)).bitmask()
            }) == 0b1111;
            let ground = if fills_cell {
                Polygon::new()
            } else {
                hull(points.into_iter())
            };
            if ground.len() < 3 && !fills_cell {
                return None;
            }
            for side in sides_of(&ground).filter(|side| !side.is_on_border()) {
                obstacles.push(Polygon::from_slice(&[side.from, side.to]));
                // Rounding can reverse a side between corners that lie on one line.
                if ground.iter().any(|&corner| {
                    side.along()
                        .normalize_or_zero()
                        .perp_dot(corner - side.from)
                        < -HULL_TOLERANCE
                }) {
                    continue;
                }
                for (sample, bit) in
                    block(IVec2::ZERO, IVec2::splat(Outline::SAMPLES as i32)).zip(0..)
                {
                    samples &= !(u64::from(
                        side.along()
                            .perp_dot(Outline::sample_point(sample) - side.from)
                            < 0.0,
                    ) << bit);
                }
            }
        }
        let edges = edges_of(&obstacles).filter(|edges| !edges.is_empty())?;
        let bottoms = self.faces.iter().map(|face| height_range(face).0);
        let outline = Outline {
            floor: samples,
            edges,
            ceiling: bottoms
                .filter(|&bottom| bottom > body.1)
                .fold(f32::INFINITY, f32::min)
                .min(self.lowest_overhang(body.1, is_flat)),
            blocks_sight: self
                .parts_within(body, |face| face.blocks_sight)
                .next()
                .is_some(),
            is_edited: false,
        };
        Some(PartialFloor::new(
            self.cell - first,
            self.floor,
            outline,
            has_wall,
        ))
    }

    /// Returns the lowest point above `height` of the faces that could be a ceiling.
    fn lowest_overhang(&self, height: f32, is_flat: impl Fn(&Face) -> bool) -> f32 {
        let overhangs = self
            .faces
            .iter()
            .filter(|face| is_flat(face))
            .map(|face| height_range(face));
        let reaching = overhangs.filter(|&(_, top)| top > height);
        reaching.fold(f32::INFINITY, |lowest, (bottom, _)| {
            lowest.min(bottom.max(height))
        })
    }

    /// Returns what is in the cell and within `heights` of each face that `counts`.
    fn parts_within(
        &self,
        heights: (f32, f32),
        counts: impl Fn(&Face) -> bool,
    ) -> impl Iterator<Item = Polygon> {
        let corner: Vec2 = self.cell.as_vec2();
        let overlaps = move |(bottom, top): (f32, f32)| bottom < heights.1 && top > heights.0;
        (self.faces.iter())
            .filter(move |face| overlaps(height_range(face)) && counts(face))
            .map(move |face| part_in_cell(&face.corners, corner, heights))
            .filter(|polygon| !polygon.is_empty())
    }
}

fn height_range(face: &Face) -> (f32, f32) {
    let [a, b, c] = face.corners.map(|corner| corner.y);
    (a.min(b).min(c), a.max(b).max(c))
}
