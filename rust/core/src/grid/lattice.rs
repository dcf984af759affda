//! The shape of the cells, square or hexagonal, and the distances that follow from it.

use glam::{IVec2, Vec2};
use serde::{Deserialize, Serialize};

use super::moves::Directions;

/// Positions are clamped to this, which is far outside any grid but cannot overflow.
const MAX_COORDINATE: f32 = (1 << 24) as f32;

/// The shape of a grid's cells. The centre of cell (0, 0) is at (0.5, 0.5) for both shapes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Lattice {
    #[default]
    Square,
    /// The axes are 60° apart, so cells that differ by (1, -1) share a side too.
    Hexagonal,
}

impl Lattice {
    /// Returns the directions in which a cell shares a side with its neighbour.
    pub const fn sides(self) -> Directions {
        match self {
            Self::Square => 0b0000_1111,
            Self::Hexagonal => 0b1010_1111,
        }
    }

    #[inline]
    pub fn cell_under(self, position: Vec2) -> IVec2 {
        let limit = Vec2::splat(MAX_COORDINATE);
        let position = position.clamp(-limit, limit);
        // The library is built for baseline x86-64, where `floor` is a function call per axis.
        let truncated = position.as_ivec2();
        let cell = truncated - IVec2::from(truncated.as_vec2().cmpgt(position));
        if self == Self::Square {
            return cell;
        }
        // Only the two sharp corners of the rhombus belong to other hexagons.
        let offset = position - (cell.as_vec2() + 0.5);
        let skewed = offset + offset.element_sum();
        match skewed.abs().max_element() > 1.0 {
            false => cell,
            true if skewed.x.abs() > skewed.y.abs() => cell + IVec2::X * skewed.x.signum() as i32,
            true => cell + IVec2::Y * skewed.y.signum() as i32,
        }
    }

    /// Returns the straight-line length of `offset`. Cells that share a side are 1 apart.
    #[inline]
    pub fn length(self, offset: Vec2) -> f32 {
        match self {
            Self::Square => offset.length(),
            Self::Hexagonal => (offset.length_squared() + offset.x * offset.y).sqrt(),
        }
    }

    /// Returns the square of [`Self::length`] in double precision.
    pub fn length_squared(self, offset: glam::DVec2) -> f64 {
        offset.length_squared() + offset.x * offset.y * f64::from(self == Self::Hexagonal)
    }

    /// Returns the number of steps that `offset` takes when diagonal steps are allowed. The cells
    /// that touch a cell form ring 1 around it.
    pub fn ring(self, offset: IVec2) -> i32 {
        match self {
            Self::Square => offset.abs().max_element(),
            Self::Hexagonal => offset.abs().max_element().max(offset.element_sum().abs()),
        }
    }
}
