//! What can be walked on.

use glam::{Vec2, Vec3};

use super::ColliderError;
use crate::grid::MAX_HEIGHT;

/// What a body can walk on. Lengths are in the unit of the heights.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct WalkRules {
    /// The sides of a cell.
    pub cell_size: Vec2,
    /// In degrees, from 0 to 89.
    pub max_slope: f32,
    /// The highest step, up or down.
    pub max_step: f32,
    /// The free height that a floor needs.
    pub headroom: f32,
    /// Of floors that overlap and are equally useful, the one nearest to this height is taken.
    pub floor_height: f32,
    /// Whether a cell with nothing to stand on is solid. If not, it has a floor at `floor_height`.
    pub empty_is_solid: bool,
}

impl Default for WalkRules {
    fn default() -> Self {
        Self {
            cell_size: Vec2::ONE,
            max_slope: 45.0,
            max_step: 0.3,
            headroom: 1.8,
            floor_height: 0.0,
            empty_is_solid: true,
        }
    }
}

/// [`WalkRules`] with room for rounding, as the reading uses them.
#[derive(Clone, Copy)]
pub struct WalkLimits {
    cell_size: Vec2,
    /// The tangent of the steepest slope.
    steepness: f32,
    /// Heights that differ by less are the same.
    pub slack: f32,
    pub step: f32,
    /// The most that the ground may rise to the next centre and to a corner, stairs included.
    pub rise_over_cell: f32,
    pub rise_to_corner: f32,
    pub headroom: f32,
    pub floor_height: f32,
}

impl WalkLimits {
    pub fn of(rules: &WalkRules) -> Result<Self, ColliderError> {
        let lengths = 0.0..=MAX_HEIGHT;
        for (name, value, range) in [
            ("cell_size", rules.cell_size.x, f32::MIN_POSITIVE..=1e12),
            ("cell_size", rules.cell_size.y, f32::MIN_POSITIVE..=1e12),
            ("max_slope", rules.max_slope, 0.0..=89.0),
            ("max_step", rules.max_step, lengths.clone()),
            ("headroom", rules.headroom, lengths),
            ("floor_height", rules.floor_height, -MAX_HEIGHT..=MAX_HEIGHT),
        ] {
            range
                .contains(&value)
                .then_some(())
                .ok_or(ColliderError::Rule(name))?;
        }
        let slack = rules.cell_size.min_element() / 512.0;
        let (steepness, step) = (
            libm::tanf((rules.max_slope + 0.05).to_radians()),
            rules.max_step + slack,
        );
        let rise_over = |cells: f32| rules.cell_size.max_element() * cells * steepness + step;
        Ok(Self {
            rise_over_cell: rise_over(1.0),
            rise_to_corner: rise_over(std::f32::consts::FRAC_1_SQRT_2),
            cell_size: rules.cell_size,
            steepness,
            slack,
            step,
            headroom: (rules.headroom - 2.0 * slack).max(2.0 * slack),
            floor_height: rules.floor_height,
        })
    }

    /// `normal` is in cell space.
    #[inline]
    pub fn is_gentle(&self, normal: Vec3) -> bool {
        let slope = Vec2::new(normal.x, normal.z) / self.cell_size;
        normal.y > 0.0 && slope.length() <= normal.y * self.steepness
    }
}
