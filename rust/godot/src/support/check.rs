//! Errors for bad arguments and properties. Each names the class, the member and the value.

use std::fmt::Display;
use std::ops::RangeInclusive;

use godot::global::Error;
use godot::prelude::*;
use shamble_core::save::SaveError;

/// A property or method of a class, as an error names it.
#[derive(Clone, Copy)]
pub struct Member(pub &'static str, pub &'static str);

impl Member {
    /// Logs `Class.member: cause`.
    pub fn error(self, cause: impl Display) {
        godot_error!("{}.{}: {cause}", self.0, self.1);
    }

    /// Logs `Class.member: cause` as a warning.
    pub fn warn(self, cause: impl Display) {
        godot_warn!("{}.{}: {cause}", self.0, self.1);
    }

    /// The value, or `None` once its error is logged.
    pub fn ok<T>(self, result: Result<T, impl Display>) -> Option<T> {
        result.map_err(|cause| self.error(cause)).ok()
    }

    /// The value, or the code that a `load_state` returns once its error is logged.
    pub fn loaded<T>(self, result: Result<T, SaveError>) -> Result<T, Error> {
        result
            .inspect_err(|cause| self.error(cause))
            .map_err(|cause| match cause {
                SaveError::Truncated(_) | SaveError::Damaged(_) => Error::ERR_FILE_CORRUPT,
                _ => Error::ERR_FILE_UNRECOGNIZED,
            })
    }

    /// `value` if it is in `range`, which NaN never is; else `None` once the error is logged.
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
