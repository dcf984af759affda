//! The rules that decide which surfaces are walkable.

use glam::{Vec2, Vec3};

use super::ColliderError;
use crate::grid::MAX_HEIGHT;

/// Describes what a body can walk on. Lengths use the same unit as heights.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct WalkRules {
    /// The size of a cell along X and Z.
    pub cell_size: Vec2,
    /// The steepest walkable slope in degrees, from 0 to 89.
    pub max_slope: f32,
    /// The highest step, up or down.
    pub max_step: f32,
    /// The free height that a floor needs.
    pub headroom: f32,
    /// When overlapping floors are equally useful, the one nearest to this height is chosen.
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

/// The values of [`WalkRules`] with a tolerance for rounding errors added.
#[derive(Clone, Copy)]
pub struct WalkLimits {
    cell_size: Vec2,
    /// The tangent of the steepest slope.
    steepness: f32,
    /// Heights that differ by less than this count as equal.
    pub slack: f32,
    pub step: f32,
    /// The largest rise from a cell's centre to the next centre and to a corner, including one
    /// step.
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

    /// Returns whether a surface is flat enough to walk on. `normal` is in cell space.
    #[inline]
    pub fn is_walkable(&self, normal: Vec3) -> bool {
        let slope = Vec2::new(normal.x, normal.z) / self.cell_size;
        normal.y > 0.0 && slope.length() <= normal.y * self.steepness
    }
}
