//! Tracks the region that a set of shapes covers, and enforces the limits on reading it.

use glam::{IVec2, Vec2};

use super::polygon::MARGIN;
use super::{ColliderError, MAX_COVERED_CELLS, MAX_TRIANGLES};
use crate::grid::Region;

/// No grid reaches this many cells from (0, 0), and products of smaller values stay finite.
const FARTHEST: f32 = 1e12;

#[derive(Clone, Debug, PartialEq)]
pub struct Footprint {
    chosen: Option<Region>,
    /// The bounding box of all accepted shapes.
    corners: Option<(Vec2, Vec2)>,
    covered_cells: f64,
}

impl Footprint {
    pub fn new(chosen: Option<Region>) -> Self {
        Self {
            chosen,
            corners: None,
            covered_cells: 0.0,
        }
    }

    /// Returns the corners of the region that the user chose, if there is one.
    pub fn window(&self) -> Option<(Vec2, Vec2)> {
        let corners = |region: Region| (region.origin(), region.origin() + region.size());
        self.chosen
            .map(corners)
            .map(|(low, high)| (low.as_vec2(), high.as_vec2()))
    }

    /// Returns whether a shape with this bounding box should be read. It fails if no grid can hold
    /// the shape.
    #[inline]
    pub fn accepts(&mut self, (low, high): (Vec2, Vec2)) -> Result<bool, ColliderError> {
        if !(low.abs().max_element() < FARTHEST
            && high.abs().max_element() < FARTHEST
            && (high - low).is_finite())
        {
            return Err(ColliderError::NotFinite);
        }
        if !self.touches((low, high)) {
            return Ok(false);
        }
        let (least, most) = self.corners.unwrap_or((low, high));
        let corners = Some((least.min(low), most.max(high)));
        if std::mem::replace(&mut self.corners, corners) != corners {
            self.region()?;
        }
        Ok(true)
    }

    pub fn touches(&self, (low, high): (Vec2, Vec2)) -> bool {
        (self.window()).is_none_or(|(first, end)| low.cmple(end).all() && high.cmpge(first).all())
    }

    /// Counts a polygon with this bounding box and `area` against the limits. `count` is the total
    /// number of triangles so far.
    #[inline]
    pub fn count_polygon(
        &mut self,
        (low, high): (Vec2, Vec2),
        area: f32,
        count: usize,
    ) -> Result<(), ColliderError> {
        let (first, end) = self.window().unwrap_or((low, high));
        let extent = high.min(end) - low.max(first) + 1.0;
        self.covered_cells += f64::from(extent.element_product().min(area + extent.element_sum()));
        if count > MAX_TRIANGLES {
            Err(ColliderError::TooManyTriangles)
        } else if self.covered_cells > MAX_COVERED_CELLS as f64 {
            Err(ColliderError::TooManyCells)
        } else {
            Ok(())
        }
    }

    /// Returns the part of the region that the shapes touch.
    pub fn touched(&self) -> Region {
        let clipped = |(low, high): (Vec2, Vec2)| {
            self.window()
                .map_or((low, high), |(first, end)| (low.max(first), high.min(end)))
        };
        let fitted = Self {
            corners: self.corners.map(clipped),
            ..Self::new(None)
        }
        .region();
        (fitted.unwrap_or_default()).intersection(self.region().unwrap_or_default())
    }

    pub fn region(&self) -> Result<Region, ColliderError> {
        if let Some(chosen) = self.chosen {
            return Ok(chosen);
        }
        let (low, high) = self.corners.ok_or(ColliderError::NoShapes)?;
        let first = (low + MARGIN).floor().as_ivec2();
        let last = (high - MARGIN).floor().as_ivec2().max(first);
        let size = last.saturating_sub(first).saturating_add(IVec2::ONE);
        Region::new(first, size).map_err(|_| ColliderError::TooWide(low, high))
    }
}

/// Returns the lowest and the highest corner of the box around `points`. Both are NaN if any point
/// is NaN.
pub fn bounding_corners(points: impl IntoIterator<Item = Vec2>) -> (Vec2, Vec2) {
    let nowhere = (Vec2::INFINITY, Vec2::NEG_INFINITY);
    let widened = |(low, high): (Vec2, Vec2), point: Vec2| {
        (!point.is_nan()).then(|| (low.min(point), high.max(point)))
    };
    (points.into_iter().try_fold(nowhere, widened)).unwrap_or((Vec2::NAN, Vec2::NAN))
}

/// Returns how many corners a polygon needs to stay within a fiftieth of a cell of a circle.
/// `radius` is in cells.
pub fn corners_of_circle(radius: f32) -> usize {
    ((radius.sqrt() * 4.0).ceil() as usize).clamp(2, 32) * 4
}

/// Returns the unit vector at `step / steps` of a full turn. The result is the same on every
/// platform.
pub fn on_circle(step: usize, steps: usize) -> Vec2 {
    let (y, x) = libm::sincosf((step % steps) as f32 / steps as f32 * std::f32::consts::TAU);
    Vec2::new(x, y)
}
