//! A numeric property that checks its own range, and so needs no setter.

use std::fmt::Display;
use std::ops::RangeInclusive;

use godot::meta::shape::GodotShape;
use godot::meta::{GodotConvert, GodotType};
use godot::register::property::{Export, Var};

use crate::support::check::Member;

pub struct Bounded<T> {
    value: T,
    range: RangeInclusive<T>,
    member: Member,
}

impl<T: Copy> Bounded<T> {
    pub fn new(
        class: &'static str,
        property: &'static str,
        value: T,
        range: RangeInclusive<T>,
    ) -> Self {
        Self {
            value,
            range,
            member: Member(class, property),
        }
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
        if let Some(value) = field.member.in_range(value, field.range.clone()) {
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
