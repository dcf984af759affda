//! Properties that check their own range, so that they need no setter.

use std::fmt::Display;
use std::ops::RangeInclusive;
use std::sync::atomic::{AtomicU64, Ordering};

use godot::meta::shape::GodotShape;
use godot::meta::{GodotConvert, GodotType};
use godot::prelude::Color;
use godot::register::property::{Export, Var};

use super::check::Member;

static EDITS: AtomicU64 = AtomicU64::new(0);

/// Returns a counter that changes when a [`Bounded`] property is set on any object. A query that
/// depends on properties compares it, which is much quicker than reading them all again.
#[inline]
pub fn edit_count() -> u64 {
    EDITS.load(Ordering::Relaxed)
}

/// Advances [`edit_count`]. Call it from the setter of any other property that such a query depends
/// on.
pub fn note_edit() {
    EDITS.fetch_add(1, Ordering::Relaxed);
}

pub struct Bounded<T: 'static> {
    value: T,
    rule: &'static (Member, RangeInclusive<T>),
}

/// Declares the default value and the range of a property of `Self`.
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
            note_edit();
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

/// A colour that multiplies another. Each channel is from 0 to 1, and alpha is not used.
pub struct TintProperty {
    color: Color,
    member: Member,
}

impl TintProperty {
    pub fn white(class: &'static str) -> Self {
        Self {
            color: Color::WHITE,
            member: Member(class, "tint"),
        }
    }

    pub fn get(&self) -> Color {
        self.color
    }
}

impl GodotConvert for TintProperty {
    type Via = Color;

    fn godot_shape() -> GodotShape {
        Color::godot_shape()
    }
}

impl Var for TintProperty {
    type PubType = Color;

    fn var_get(field: &Self) -> Color {
        field.color
    }

    fn var_set(field: &mut Self, color: Color) {
        let is_in_range = |channel| field.member.in_range(channel, 0.0..=1.0).is_some();
        if [color.r, color.g, color.b].into_iter().all(is_in_range) {
            field.color = Color { a: 1.0, ..color };
            note_edit();
        }
    }

    fn var_pub_get(field: &Self) -> Color {
        field.color
    }

    fn var_pub_set(field: &mut Self, color: Color) {
        Self::var_set(field, color);
    }
}

impl Export for TintProperty {}
