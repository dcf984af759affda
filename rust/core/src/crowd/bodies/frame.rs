//! The world's local coordinates.
//!
//! Far from zero, an `f32` is too coarse for the movement of one substep, so positions are stored
//! relative to an origin near the agents. When the level is translated, only that origin moves.

use glam::{Affine2, DAffine2, DVec2, Vec2};
use serde::{Deserialize, Serialize};

use crate::crowd::error::MAX_LOCAL_VALUE;
use crate::crowd::geometry::bounds::Bounds;
use crate::crowd::geometry::circle::Circle;
use crate::crowd::geometry::raised::Raised;
use crate::crowd::ground::wall_map::SMALLEST_CELL_AREA;

/// Up to this many radii from the origin, rounding is under a 256th of a radius.
const NEAR: f32 = 32_768.0;

pub fn is_in_reach(point: Vec2) -> bool {
    point.abs().cmple(Vec2::splat(MAX_LOCAL_VALUE)).all()
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct LocalFrame {
    /// The global position of the local origin.
    pub origin: DVec2,
    /// The transform from the cells of the agents' latest grid to global coordinates.
    pub grid: Option<Affine2>,
    /// Identifies the layout of that grid. It is `None` after a load, which matches any layout.
    #[serde(skip)]
    pub layout: Option<u64>,
}

impl LocalFrame {
    #[inline]
    pub fn to_local(self, point: Vec2) -> Vec2 {
        (point.as_dvec2() - self.origin).as_vec2()
    }

    #[inline]
    pub fn to_global(self, point: Vec2) -> Vec2 {
        (point.as_dvec2() + self.origin).as_vec2()
    }

    #[inline]
    pub fn local_body(self, mut body: Raised<Circle>) -> Raised<Circle> {
        body.flat.center = self.to_local(body.flat.center);
        body
    }

    /// Returns the frame for a grid that now has the transform `grid`. The origin follows a
    /// translation of the grid, unless the layout has changed.
    pub fn on_grid(self, grid: Affine2, layout: Option<u64>) -> Self {
        let shift = |old: Affine2| match old.matrix2 == grid.matrix2 {
            true => grid.translation.as_dvec2() - old.translation.as_dvec2(),
            false => DVec2::ZERO,
        };
        Self {
            origin: self.origin + self.grid_with_layout(layout).map_or(DVec2::ZERO, shift),
            grid: Some(grid),
            layout,
        }
    }

    /// Returns this frame with its origin in the middle of `bounds`, or `None` if the present
    /// origin is near enough for agents of `radius`.
    pub fn near(self, bounds: Bounds, radius: f32) -> Option<Self> {
        let gap = Vec2::ZERO.clamp(bounds.min, bounds.max).abs().max_element();
        let middle = bounds.min.midpoint(bounds.max).as_dvec2();
        (gap > NEAR * radius).then(|| Self {
            origin: self.origin + middle.round(),
            ..self
        })
    }

    /// Returns the conversion from this frame to `other`, or `None` if local positions stay the
    /// same.
    pub fn change_to(self, other: Self) -> Option<Reframing> {
        let level_motion = match (self.grid_with_layout(other.layout), other.grid) {
            (Some(old), Some(new)) if old.matrix2 != new.matrix2 => {
                new.as_daffine2() * old.as_daffine2().inverse()
            }
            (Some(_), Some(new)) if self.on_grid(new, other.layout).origin == other.origin => {
                return None;
            }
            (Some(old), Some(new)) => {
                DAffine2::from_translation(new.translation.as_dvec2() - old.translation.as_dvec2())
            }
            _ if self.origin == other.origin => return None,
            _ => DAffine2::IDENTITY,
        };
        let turn = level_motion.x_axis.normalize_or(DVec2::X);
        Some(Reframing {
            points: DAffine2::from_translation(-other.origin)
                * level_motion
                * DAffine2::from_translation(self.origin),
            turn: turn.as_vec2(),
            turns: (libm::atan2(turn.y, turn.x) / std::f64::consts::TAU) as f32,
        })
    }

    pub fn is_in_range(self) -> bool {
        let is_usable = |grid: Affine2| {
            grid.to_cols_array().iter().all(|value| value.abs() < 1e13)
                && grid.matrix2.determinant().abs() > SMALLEST_CELL_AREA
        };
        is_in_reach(self.origin.as_vec2()) && self.grid.is_none_or(is_usable)
    }

    /// Returns the transform of the agents' grid, unless its layout is known to differ from
    /// `layout`.
    pub fn grid_with_layout(self, layout: Option<u64>) -> Option<Affine2> {
        let is_same = self.layout.is_none() || layout.is_none() || self.layout == layout;
        self.grid.filter(|_| is_same)
    }
}

/// A conversion from one [`LocalFrame`] to another.
pub struct Reframing {
    points: DAffine2,
    /// The rotation part of `points`, as a unit vector.
    turn: Vec2,
    /// The same rotation, in full turns.
    turns: f32,
}

impl Reframing {
    pub fn point(&self, point: Vec2) -> Vec2 {
        let point = self.points.transform_point2(point.as_dvec2()).as_vec2();
        point.clamp(Vec2::splat(-MAX_LOCAL_VALUE), Vec2::splat(MAX_LOCAL_VALUE))
    }

    /// Rotates a vector. It is not scaled, because speeds and sizes are in global units.
    pub fn turn(&self, vector: Vec2) -> Vec2 {
        self.turn.rotate(vector)
    }

    pub fn heading(&self, heading: f32) -> f32 {
        let heading = heading + self.turns;
        heading - heading.round_ties_even()
    }
}
