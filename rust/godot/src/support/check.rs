//! Logs errors for bad arguments and properties. Each error names the class, the member and the
//! value.

use std::fmt::Display;
use std::ops::RangeInclusive;

use godot::global::Error;
use godot::prelude::*;
use shamble_core::save::SaveError;

/// The names of a class and of one of its properties or methods, for use in errors.
#[derive(Clone, Copy)]
pub struct Member(pub &'static str, pub &'static str);

impl Member {
    /// Checks a mask of 32 bits. A mask such as `~2` is negative in GDScript.
    pub fn mask(self, mask: i64) -> Option<u32> {
        Some(self.in_range(mask, -(1 << 32)..=u32::MAX.into())? as u32)
    }
    /// Logs `Class.member: cause`.
    pub fn error(self, cause: impl Display) {
        godot_error!("{}.{}: {cause}", self.0, self.1);
    }

    /// Logs `Class.member: cause` as a warning.
    pub fn warn(self, cause: impl Display) {
        godot_warn!("{}.{}: {cause}", self.0, self.1);
    }

    /// Returns the value, or logs the error and returns `None`.
    pub fn ok<T>(self, result: Result<T, impl Display>) -> Option<T> {
        result.map_err(|cause| self.error(cause)).ok()
    }

    /// Returns the value, or logs the error and returns the error code for `load_state`.
    pub fn loaded<T>(self, result: Result<T, SaveError>) -> Result<T, Error> {
        result
            .inspect_err(|cause| self.error(cause))
            .map_err(|cause| match cause {
                SaveError::Truncated(_) | SaveError::Damaged(_) => Error::ERR_FILE_CORRUPT,
                SaveError::Mismatch(_) => Error::ERR_INVALID_DATA,
                _ => Error::ERR_FILE_UNRECOGNIZED,
            })
    }

    /// Returns `value` if it is in `range`, and otherwise logs an error. NaN is never in range.
    pub fn in_range<T: PartialOrd + Display>(
        self,
        value: T,
        range: RangeInclusive<T>,
    ) -> Option<T> {
        if range.contains(&value) {
            return Some(value);
        }
        let (low, high) = range.into_inner();
        self.error(format_args!("{value} must be from {low} to {high}"));
        None
    }
}
