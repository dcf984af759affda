//! One triangle, cut by the rows and cells of a grid.
//!
//! The lowest and the highest point of its part in a cell lie on its edges or at the cell's
//! corners. Those are four lanes of a vector each, so no cell takes a branch.

use std::ops::Range;

use glam::{Vec2, Vec3, Vec3Swizzles, Vec4, Vec4Swizzles};

use super::polygon::{cells_along, first_centre_beyond, share_of};
use super::shape_3d::{Triangle, normal};

/// Keeps the reciprocal of an edge that runs along an axis finite.
const TINY: f32 = 1e-18;

pub struct Facet {
    /// Where each edge begins, and how far it runs, along X, Y and Z. The last edge comes twice.
    starts: [Vec4; 3],
    runs: [Vec4; 3],
    per_x: Vec4,
    per_z: Vec4,
    /// Its corners seen from above, by rising Z.
    outline: [Vec2; 3],
    pub normal: Vec3,
    pub rows: Range<i32>,
    /// Of the whole triangle.
    lowest: f32,
    highest: f32,
    /// The rise for each cell along X and along Z.
    slope: [f32; 2],
}

/// The part of a facet that is in one row.
pub struct FacetRow<'a> {
    facet: &'a Facet,
    row: i32,
    /// The shares of each edge between which it is in the row.
    enters: Vec4,
    leaves: Vec4,
    /// Between which X the row's two sides are in the triangle.
    sides: [(f32, f32); 2],
    pub cells: Range<i32>,
}

/// The rows that a triangle touches.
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
        let (near, far) = share_of(row, &self.rows);
        let [from, to] = [near, far].map(|z| (z - self.starts[2]) * self.per_z);
        let (enters, leaves) = (from.min(to).max(Vec4::ZERO), from.max(to).min(Vec4::ONE));
        let x_at = |share: Vec4| self.starts[0] + self.runs[0] * share;
        let crossed = |share: Vec4| {
            extremes(
                share.cmpge(Vec4::ZERO) & share.cmple(Vec4::ONE),
                x_at(share),
                x_at(share),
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

    /// The height of its plane, kept within its own.
    #[inline]
    pub fn heights_at(&self, x: Vec4, z: Vec4) -> Vec4 {
        let [own_x, own_y, own_z] = self.starts.map(Vec4::xxxx);
        let heights = own_y + (x - own_x) * self.slope[0] + (z - own_z) * self.slope[1];
        // A sliver that is all but upright gives NaN.
        let lowest = Vec4::splat(self.lowest);
        Vec4::select(heights.cmpgt(lowest), heights, lowest).min(Vec4::splat(self.highest))
    }

    /// The cells of `row` whose centres it holds. Of two triangles that share an edge, exactly one
    /// holds a centre on it.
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
    /// The lowest and the highest point in one of its cells.
    #[inline]
    pub fn heights_in(&self, cell: i32) -> (f32, f32) {
        let facet = self.facet;
        let (left, right) = share_of(cell, &self.cells);
        let [from, to] = [left, right].map(|x| (x - facet.starts[0]) * facet.per_x);
        let (enters, leaves) = (from.min(to).max(self.enters), from.max(to).min(self.leaves));
        let y_at = |share: Vec4| facet.starts[1] + facet.runs[1] * share;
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
            // Rounding has left nothing of a sliver.
            _ => (facet.lowest, facet.highest),
        }
    }
}

/// The least and the greatest of the lanes that count.
#[inline(always)]
fn extremes(counts: glam::BVec4A, one: Vec4, other: Vec4) -> (f32, f32) {
    (
        Vec4::select(counts, one.min(other), Vec4::MAX).min_element(),
        Vec4::select(counts, one.max(other), Vec4::MIN).max_element(),
    )
}
