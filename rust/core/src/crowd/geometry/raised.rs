//! Points and circles that may also have a height.

use glam::Vec2;
use serde::{Deserialize, Serialize};

use super::circle::Circle;
use crate::crowd::error::{CrowdError, MAX_DISTANCE, check_number, check_point};

/// A point or a circle with an optional height. A circle with a height stands for a sphere.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Raised<T> {
    /// The shape as seen from above.
    pub flat: T,
    /// With `None`, heights are ignored.
    pub height: Option<f32>,
}

impl<T> From<T> for Raised<T> {
    fn from(flat: T) -> Self {
        Self { flat, height: None }
    }
}

impl Raised<Vec2> {
    #[inline]
    pub(crate) fn check(self, name: &'static str) -> Result<Self, CrowdError> {
        check_point(name, self.flat)?;
        check_height(name, self.height).map(|()| self)
    }
}

impl Raised<Circle> {
    /// Returns the centre.
    #[inline]
    pub fn center(self) -> Raised<Vec2> {
        Raised {
            flat: self.flat.center,
            height: self.height,
        }
    }

    /// Returns an error if the centre, the radius or the height is out of range.
    pub fn check_body(self) -> Result<(), CrowdError> {
        self.flat.check()?;
        check_height("center", self.height)
    }
}

#[inline]
fn check_height(name: &'static str, height: Option<f32>) -> Result<(), CrowdError> {
    height.map_or(Ok(()), |height| {
        check_number(name, height, -MAX_DISTANCE..=MAX_DISTANCE)
    })
}

/// Pairs each item with its height. Items past the end of `heights` get no height.
#[inline]
pub fn with_heights<T>(
    all: impl Iterator<Item = T>,
    heights: &[f32],
) -> impl Iterator<Item = Raised<T>> {
    all.enumerate().map(|(index, flat)| Raised {
        flat,
        height: heights.get(index).copied(),
    })
}
