//! Which cells touch: those of squares, or of hexagons.

use glam::{IVec2, Vec2};

use super::moves::Directions;

/// Far outside any grid, and far from overflowing.
const MAX_COORDINATE: f32 = (1 << 24) as f32;

/// The shape of a grid's cells. In both, the centre of cell (0, 0) is at (0.5, 0.5).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Lattice {
    #[default]
    Square,
    /// The axes are 60° apart, so cells that differ by (1, -1) share a side too.
    Hexagonal,
}

impl Lattice {
    /// The directions in which a cell shares a side with the next.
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
        // On the oldest x86-64, which the library is built for, `floor` is a call for each axis.
        let truncated = position.as_ivec2();
        let cell = truncated - IVec2::from(truncated.as_vec2().cmpgt(position));
        if self == Self::Square {
            return cell;
        }
        // Only the two sharp corners of the rhombus belong to other hexagons.
        let offset = position - (cell.as_vec2() + 0.5);
        let lean = offset + offset.element_sum();
        match lean.abs().max_element() > 1.0 {
            false => cell,
            true if lean.x.abs() > lean.y.abs() => cell + IVec2::X * lean.x.signum() as i32,
            true => cell + IVec2::Y * lean.y.signum() as i32,
        }
    }

    /// As the crow flies, where cells that share a side are 1 apart.
    #[inline]
    pub fn length(self, offset: Vec2) -> f32 {
        match self {
            Self::Square => offset.length(),
            Self::Hexagonal => (offset.length_squared() + offset.x * offset.y).sqrt(),
        }
    }

    /// The square of `length`, without rounding.
    pub fn length_squared(self, offset: glam::DVec2) -> f64 {
        offset.length_squared() + offset.x * offset.y * f64::from(self == Self::Hexagonal)
    }

    /// In which ring round a cell another lies. The first ring is all that touch it.
    pub fn ring(self, offset: IVec2) -> i32 {
        match self {
            Self::Square => offset.abs().max_element(),
            Self::Hexagonal => offset.abs().max_element().max(offset.element_sum().abs()),
        }
    }
}
