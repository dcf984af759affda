//! Generates mazes and towns.

pub mod maze;
pub(crate) mod random;
pub(crate) mod raster;
pub mod roads;
mod side;

use glam::IVec2;

pub use side::Side;

use crate::grid::{Grid, Region};

/// The reason why a generator rejected its settings.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum GenerationError {
    /// A side of the level is too short or too long.
    #[error("size ({}, {}) must be from {min} to {max} on each side", size.x, size.y)]
    Size {
        /// The requested size.
        size: IVec2,
        /// The shortest side that the other settings allow.
        min: i32,
        /// The longest side that the other settings allow.
        max: i32,
    },
    /// A setting is outside its range.
    #[error("{name} {value} must be from {min} to {max}")]
    Setting {
        /// The field's name.
        name: &'static str,
        /// The requested value.
        value: f64,
        /// The lowest value allowed.
        min: f64,
        /// The highest value allowed.
        max: f64,
    },
}

pub(crate) fn check_size(size: IVec2, min: i32, max: i32) -> Result<(), GenerationError> {
    if size.min_element() < min || size.max_element() > max {
        return Err(GenerationError::Size { size, min, max });
    }
    Ok(())
}

pub(crate) fn check_setting<T: Into<f64>>(
    name: &'static str,
    value: T,
    min: T,
    max: T,
) -> Result<(), GenerationError> {
    let [value, min, max] = [value, min, max].map(T::into);
    if (min..=max).contains(&value) {
        return Ok(());
    }
    Err(GenerationError::Setting {
        name,
        value,
        min,
        max,
    })
}

/// Creates a grid that starts at cell (0, 0). `size` must have passed [`check_size`].
pub(crate) fn grid_of(size: IVec2, is_solid: impl FnMut(IVec2) -> bool) -> Grid {
    let region = Region::new(IVec2::ZERO, size).expect("the settings were checked");
    Grid::from_fn(region, is_solid)
}
