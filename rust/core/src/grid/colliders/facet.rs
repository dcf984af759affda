//! Clips one triangle to the rows and cells of a grid.
//!
//! Within a cell, the triangle's lowest and highest points lie on its edges or at the cell's
//! corners. The edges and the corners each fill one four-lane vector, which avoids branches.

use std::ops::Range;

use glam::{Vec2, Vec3, Vec3Swizzles, Vec4, Vec4Swizzles};

use super::polygon::{cells_along, first_centre_beyond, interval_of};
use super::shape_3d::{Triangle, normal};

/// Keeps the reciprocal finite for an edge that runs along an axis.
const TINY: f32 = 1e-18;

pub struct Facet {
    /// The start and the extent of each edge along X, Y and Z. The last edge is repeated to fill
    /// the fourth lane.
    starts: [Vec4; 3],
    runs: [Vec4; 3],
    per_x: Vec4,
    per_z: Vec4,
    /// The corners seen from above, sorted by Z.
    outline: [Vec2; 3],
    pub normal: Vec3,
    pub rows: Range<i32>,
    /// The height range of the whole triangle.
    pub lowest: f32,
    pub highest: f32,
    /// The rise per cell along X and along Z.
    slope: [f32; 2],
}

/// The part of a facet that is in one row.
pub struct FacetRow<'a> {
    facet: &'a Facet,
    row: i32,
    /// The fractions of each edge at which it enters and leaves the row.
    enters: Vec4,
    leaves: Vec4,
    /// For each of the row's two borders, the range of X that is inside the triangle.
    sides: [(f32, f32); 2],
    pub cells: Range<i32>,
}

/// Returns the rows that a triangle touches.
#[inline]
pub fn rows_of(triangle: &Triangle) -> Range<i32> {
    let [a, b, c] = triangle.map(|corner| corner.z);
    cells_along(a.min(b).min(c), a.max(b).max(c), -normal(triangle).z)
}

impl Facet {
    #[inline]
    pub fn new(triangle: &Triangle) -> Self {
        let ([a, b, c], normal) = (*triangle, normal(triangle));
        let starts = [0, 1, 2].map(|axis| Vec4::new(a[axis], b[axis], c[axis], c[axis]));
        let runs = starts.map(|start| start.yzxx() - start);
        let reciprocal = |run: Vec4| {
            Vec4::select(run.abs().cmplt(Vec4::splat(TINY)), Vec4::splat(TINY), run).recip()
        };
        let sorted = |one: Vec2, other: Vec2| {
            if other.y < one.y {
                (other, one)
            } else {
                (one, other)
            }
        };
        let (low, high) = sorted(a.xz(), b.xz());
        let (low, middle) = sorted(low, c.xz());
        let (middle, high) = sorted(middle, high);
        Self {
            outline: [low, middle, high],
            starts,
            runs,
            per_x: reciprocal(runs[0]),
            per_z: reciprocal(runs[2]),
            normal,
            rows: rows_of(triangle),
            lowest: starts[1].min_element(),
            highest: starts[1].max_element(),
            slope: [normal.x, normal.z].map(|part| -part / normal.y),
        }
    }

    #[inline]
    pub fn in_row(&self, row: i32) -> FacetRow<'_> {
        let (near, far) = interval_of(row, &self.rows);
        let [from, to] = [near, far].map(|z| (z - self.starts[2]) * self.per_z);
        let (enters, leaves) = (from.min(to).max(Vec4::ZERO), from.max(to).min(Vec4::ONE));
        let x_at = |fraction: Vec4| self.starts[0] + self.runs[0] * fraction;
        let crossed = |fraction: Vec4| {
            extremes(
                fraction.cmpge(Vec4::ZERO) & fraction.cmple(Vec4::ONE),
                x_at(fraction),
                x_at(fraction),
            )
        };
        let (left, right) = extremes(enters.cmple(leaves), x_at(enters), x_at(leaves));
        FacetRow {
            facet: self,
            row,
            enters,
            leaves,
            sides: [crossed(from), crossed(to)],
            cells: cells_along(left, right, -self.normal.x),
        }
    }

    /// Returns the heights of the triangle's plane at four points, clamped to the triangle's own
    /// height range.
    #[inline]
    pub fn heights_at(&self, x: Vec4, z: Vec4) -> Vec4 {
        let [own_x, own_y, own_z] = self.starts.map(Vec4::xxxx);
        let heights = own_y + (x - own_x) * self.slope[0] + (z - own_z) * self.slope[1];
        // A nearly vertical sliver gives NaN, which `select` replaces.
        let lowest = Vec4::splat(self.lowest);
        Vec4::select(heights.cmpgt(lowest), heights, lowest).min(Vec4::splat(self.highest))
    }

    /// Returns the cells of `row` whose centres are inside the triangle. A centre on an edge that
    /// two triangles share belongs to exactly one of them.
    #[inline]
    pub fn centres(&self, row: i32) -> Range<i32> {
        let (z, [low, middle, high]) = (row as f32 + 0.5, self.outline);
        if z < low.y || z >= high.y {
            return 0..0;
        }
        let short = if z < middle.y {
            (low, middle)
        } else {
            (middle, high)
        };
        let [one, other] = [(low, high), short].map(|edge| first_centre_beyond(edge, z));
        one.min(other)..one.max(other)
    }
}

impl FacetRow<'_> {
    /// Returns the lowest and the highest point of the triangle in one cell of the row.
    #[inline]
    pub fn heights_in(&self, cell: i32) -> (f32, f32) {
        let facet = self.facet;
        let (left, right) = interval_of(cell, &self.cells);
        let [from, to] = [left, right].map(|x| (x - facet.starts[0]) * facet.per_x);
        let (enters, leaves) = (from.min(to).max(self.enters), from.max(to).min(self.leaves));
        let y_at = |fraction: Vec4| facet.starts[1] + facet.runs[1] * fraction;
        let (low, high) = extremes(enters.cmple(leaves), y_at(enters), y_at(leaves));

        let (x, z) = (
            Vec4::new(left, right, left, right),
            self.row as f32 + Vec4::new(0.0, 0.0, 1.0, 1.0),
        );
        let [near, far] = self.sides;
        let is_inside = x.cmpgt(Vec4::new(near.0, near.0, far.0, far.0))
            & x.cmplt(Vec4::new(near.1, near.1, far.1, far.1));
        let corners = facet.heights_at(x, z);
        let (least, most) = extremes(is_inside, corners, corners);
        match (low.min(least), high.max(most)) {
            (low, high) if low <= high => (low, high),
            // Rounding can clip a sliver away completely.
            _ => (facet.lowest, facet.highest),
        }
    }
}

/// Returns the minimum and the maximum of the lanes that `mask` selects.
#[inline(always)]
fn extremes(mask: glam::BVec4A, one: Vec4, other: Vec4) -> (f32, f32) {
    (
        Vec4::select(mask, one.min(other), Vec4::MAX).min_element(),
        Vec4::select(mask, one.max(other), Vec4::MIN).max_element(),
    )
}
