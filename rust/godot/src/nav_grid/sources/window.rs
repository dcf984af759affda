//! The area of the world that a read covers.

use glam::{IVec2, Vec2};
use shamble_core::grid::Region;

use crate::support::space::Frame;

/// A rectangle in global coordinates, as seen from above.
#[derive(Clone, Copy)]
pub struct Window {
    pub low: Vec2,
    pub high: Vec2,
}

impl Window {
    /// Without a `region`, the window covers every place that a grid can reach.
    pub fn of(frame: Frame, region: Option<Region>) -> Self {
        let [low, high] = match region {
            Some(region) => [region.origin(), region.origin() + region.size()],
            None => [-1, 1].map(|side| IVec2::splat(side * Region::MAX_OFFSET)),
        }
        .map(|corner| corner.as_vec2());
        Self::around(
            &Self { low, high }
                .corners()
                .map(|corner| frame.to_plane.transform_point2(corner)),
        )
    }

    pub fn around(points: &[Vec2]) -> Self {
        let [low, high] = [Vec2::min, Vec2::max]
            .map(|pick| points.iter().copied().reduce(pick).unwrap_or_default());
        Self { low, high }
    }

    pub fn corners(self) -> [Vec2; 4] {
        let Self { low, high } = self;
        [low, high, low.with_x(high.x), high.with_x(low.x)]
    }

    pub fn grown(self, margin: f32) -> Self {
        Self {
            low: self.low - margin,
            high: self.high + margin,
        }
    }

    pub fn contains(self, point: Vec2) -> bool {
        point.cmpge(self.low).all() && point.cmple(self.high).all()
    }
}
