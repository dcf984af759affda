//! Finds the floors of a 3D cell that a wall or a drop leaves only a part of.

use glam::{IVec2, Vec2};
use smallvec::SmallVec;

use super::facet::Facet;
use super::floors::Floor;
use super::parts::PartialFloor;
use super::rules::WalkLimits;
use super::shape_3d::{Face, Surface};
use super::tracing::{Polygon, edges_of, hull, part_in_cell, sides_of};
use crate::grid::{Outline, block};

/// A corner of a hull may lie this many cells outside one of its sides.
const HULL_TOLERANCE: f32 = 0.01;

/// A face, with what tracing asks about it in every cell.
#[derive(Clone, Copy)]
pub struct MeasuredFace<'a> {
    pub face: &'a Face,
    bottom: f32,
    top: f32,
    /// Whether it is flat enough to be a floor or a ceiling.
    is_flat: bool,
    /// Whether a body can stand on it.
    pub is_floor: bool,
}

impl<'a> MeasuredFace<'a> {
    #[inline]
    pub fn new(face: &'a Face, facet: &Facet, limits: &WalkLimits) -> Self {
        let is_flat = limits.is_walkable(facet.normal.abs());
        Self {
            face,
            bottom: facet.lowest,
            top: facet.highest,
            is_flat,
            is_floor: is_flat && (face.surface == Surface::TwoSided || facet.normal.y > 0.0),
        }
    }
}

/// A surface that could be walked on, in a cell where it is no whole floor.
pub struct Candidate<'a> {
    /// The faces that touch the cell.
    pub faces: &'a [MeasuredFace<'a>],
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
        let (mut obstacles, mut blocks_sight) = (SmallVec::<[Polygon; 8]>::new(), false);
        let mut add_obstacles = |obstacles: &mut SmallVec<_>, is_flat: bool| {
            for (polygon, face) in self.parts_within(body, |own| own.is_flat == is_flat) {
                obstacles.push(polygon);
                blocks_sight |= face.blocks_sight;
            }
        };
        add_obstacles(&mut obstacles, false);
        let is_aligned = |polygon: &Polygon| sides_of(polygon).all(|side| side.is_on_border());
        if self.is_centre_blocked && obstacles.iter().all(is_aligned) {
            return None;
        }
        add_obstacles(&mut obstacles, true);
        let (has_wall, mut samples) = (!obstacles.is_empty(), u64::MAX);
        if !self.is_assumed {
            let mut points = SmallVec::<[Vec2; 32]>::new();
            for (part, _) in self.parts_within((low - limits.slack, high + limits.slack), |own| {
                own.is_floor
            }) {
                points.extend_from_slice(&part);
            }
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
        let outline = Outline {
            floor: samples,
            edges,
            ceiling: self.ceiling_above(body.1),
            blocks_sight,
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
    fn ceiling_above(&self, height: f32) -> f32 {
        let is_above =
            |own: &&MeasuredFace| own.bottom > height || (own.is_flat && own.top > height);
        (self.faces.iter().filter(is_above)).fold(f32::INFINITY, |lowest, own| {
            lowest.min(own.bottom.max(height))
        })
    }

    /// Returns what is in the cell and within `heights` of each face that `counts`.
    #[inline(always)]
    fn parts_within(
        &self,
        heights: (f32, f32),
        counts: impl Fn(&MeasuredFace) -> bool,
    ) -> impl Iterator<Item = (Polygon, &Face)> {
        let corner: Vec2 = self.cell.as_vec2();
        (self.faces.iter())
            .filter(move |own| (own.bottom < heights.1) & (own.top > heights.0) & counts(own))
            .map(move |own| (part_in_cell(&own.face.corners, corner, heights), own.face))
            .filter(|(polygon, _)| !polygon.is_empty())
    }
}
