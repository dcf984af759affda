//! A numeric property that checks its own range, and so needs no setter.

use std::fmt::Display;
use std::ops::RangeInclusive;

use godot::meta::shape::GodotShape;
use godot::meta::{GodotConvert, GodotType};
use godot::register::property::{Export, Var};

use super::check::Member;

pub struct Bounded<T: 'static> {
    value: T,
    rule: &'static (Member, RangeInclusive<T>),
}

/// The default value and the range of a property of `Self`.
macro_rules! bounded {
    ($property:literal, $value:expr, $range:expr) => {
        $crate::support::bounded::Bounded::new(
            $value,
            const {
                &(
                    $crate::support::check::Member(Self::CLASS, $property),
                    $range,
                )
            },
        )
    };
}
pub(crate) use bounded;

impl<T: Copy> Bounded<T> {
    pub fn new(value: T, rule: &'static (Member, RangeInclusive<T>)) -> Self {
        Self { value, rule }
    }

    pub fn get(&self) -> T {
        self.value
    }
}

impl<T: GodotType> GodotConvert for Bounded<T> {
    type Via = T;

    fn godot_shape() -> GodotShape {
        T::godot_shape()
    }
}

impl<T: GodotType + Copy + PartialOrd + Display> Var for Bounded<T> {
    type PubType = T;

    fn var_get(field: &Self) -> T {
        field.value
    }

    fn var_set(field: &mut Self, value: T) {
        let (member, range) = field.rule;
        if let Some(value) = member.in_range(value, range.clone()) {
            field.value = value;
        }
    }

    fn var_pub_get(field: &Self) -> T {
        field.value
    }

    fn var_pub_set(field: &mut Self, value: T) {
        Self::var_set(field, value);
    }
}

impl<T: GodotType + Copy + PartialOrd + Display> Export for Bounded<T> {}
