//! The 2D collision shapes.

use glam::{Affine2, IVec2, Vec2};

use super::ColliderError;
use super::footprint::{Footprint, bounding_corners, corners_of_circle, on_circle};
use super::polygon::centres_in;

/// A 2D shape in its own local coordinates.
#[derive(Clone, Debug)]
pub struct Shape2d(Form2d);

#[derive(Clone, Debug)]
enum Form2d {
    Polygon(Vec<Vec2>),
    Segments(Vec<Vec2>),
    Capsule { radius: f32, height: f32 },
    HalfPlane { normal: Vec2, distance: f32 },
}

impl Shape2d {
    /// Creates a filled polygon, which may be concave.
    pub fn polygon(corners: Vec<Vec2>) -> Self {
        Self(Form2d::Polygon(corners))
    }

    /// Creates a filled rectangle.
    pub fn rectangle(size: Vec2) -> Self {
        let signs = [
            Vec2::NEG_ONE,
            Vec2::new(1.0, -1.0),
            Vec2::ONE,
            Vec2::new(-1.0, 1.0),
        ];
        Self::polygon(signs.map(|sign| sign * size / 2.0).into())
    }

    /// Creates one line segment for each pair of `ends`. The area that they enclose is not filled.
    pub fn segments(ends: Vec<Vec2>) -> Self {
        Self(Form2d::Segments(ends))
    }

    /// Creates a capsule along Y. `height` includes the caps, and a height of at most twice the
    /// radius gives a circle.
    pub fn capsule(radius: f32, height: f32) -> Self {
        Self(Form2d::Capsule { radius, height })
    }

    /// Creates the half-plane of all points less than `distance` along `normal`.
    pub fn half_plane(normal: Vec2, distance: f32) -> Self {
        Self(Form2d::HalfPlane { normal, distance })
    }

    /// Returns how far the shape reaches from its origin.
    pub fn reach(&self) -> f32 {
        match &self.0 {
            Form2d::Polygon(points) | Form2d::Segments(points) => points
                .iter()
                .map(|point| point.length())
                .fold(0.0, f32::max),
            Form2d::Capsule { radius, height } => radius.max(height / 2.0),
            Form2d::HalfPlane { .. } => f32::INFINITY,
        }
    }

    /// Transforms the shape by `to_cells`, and calls `visit` with each cell whose centre is inside
    /// it.
    pub fn visit_centres(
        &self,
        to_cells: Affine2,
        mut visit: impl FnMut(IVec2),
    ) -> Result<(), ColliderError> {
        self.visit_polygons(to_cells, None, |polygon| {
            let mut footprint = Footprint::new(None);
            footprint.accepts(bounding_corners(polygon.iter().copied()))?;
            let region = footprint.region()?;
            for y in region.origin().y..region.origin().y + region.size().y {
                (centres_in(polygon, y).flatten()).for_each(|x| visit(IVec2::new(x, y)));
            }
            Ok(())
        })
    }

    /// Calls `visit` with each polygon in cell space. A segment is a polygon with two corners, and
    /// a half-plane becomes a polygon that is large enough for `window`.
    pub(super) fn visit_polygons(
        &self,
        to_cells: Affine2,
        window: Option<(Vec2, Vec2)>,
        mut visit: impl FnMut(&[Vec2]) -> Result<(), ColliderError>,
    ) -> Result<(), ColliderError> {
        let place = |point: &Vec2| to_cells.transform_point2(*point);
        let mut polygon = smallvec::SmallVec::<[Vec2; 8]>::new();
        match self.0 {
            Form2d::Polygon(ref corners) => polygon.extend(corners.iter().map(place)),
            Form2d::Segments(ref ends) => {
                let mut lines = ends.as_chunks::<2>().0.iter();
                return lines.try_for_each(|ends| visit(&ends.each_ref().map(place)));
            }
            Form2d::Capsule { radius, height } => {
                let scale = to_cells.x_axis.length().max(to_cells.y_axis.length());
                let steps = corners_of_circle(radius * scale);
                let cap = Vec2::Y * (height / 2.0 - radius).max(0.0);
                let half = (0..=steps / 2).map(|step| cap + on_circle(step, steps) * radius);
                polygon.extend(
                    half.clone()
                        .chain(half.map(|point| -point))
                        .map(|point| place(&point)),
                );
            }
            Form2d::HalfPlane { normal, distance } => {
                let (low, high) = window.ok_or(ColliderError::Endless)?;
                let normal = normal.normalize_or(Vec2::NEG_Y);
                let along = to_cells
                    .transform_vector2(normal.perp())
                    .normalize_or_zero();
                let inward = along.perp()
                    * along
                        .perp()
                        .dot(to_cells.transform_vector2(-normal))
                        .signum();
                let offset = low.midpoint(high) - place(&(normal * distance));
                let (reach, depth) = (low.distance(high), offset.dot(inward));
                let edge = low.midpoint(high) - inward * depth.clamp(-reach, reach);
                let (along, inward) = (along * reach, inward * reach * 2.0);
                polygon.extend([
                    edge - along,
                    edge + along,
                    edge + along + inward,
                    edge - along + inward,
                ]);
            }
        }
        if polygon.is_empty() {
            Ok(())
        } else {
            visit(&polygon)
        }
    }
}
