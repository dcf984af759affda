//! Properties that check their own range, so that they need no setter.

use shamble_core::crowd::MAX_TINT;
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

/// A colour whose red, green and blue may be above 1. It is white by default.
pub struct ColorProperty {
    color: Color,
    member: Member,
}

impl ColorProperty {
    pub fn white(class: &'static str, property: &'static str) -> Self {
        Self {
            color: Color::WHITE,
            member: Member(class, property),
        }
    }

    pub fn get(&self) -> Color {
        self.color
    }
}

impl GodotConvert for ColorProperty {
    type Via = Color;

    fn godot_shape() -> GodotShape {
        Color::godot_shape()
    }
}

impl Var for ColorProperty {
    type PubType = Color;

    fn var_get(field: &Self) -> Color {
        field.color
    }

    fn var_set(field: &mut Self, color: Color) {
        let channels = [
            (color.r, MAX_TINT),
            (color.g, MAX_TINT),
            (color.b, MAX_TINT),
            (color.a, f32::MAX),
        ];
        if channels
            .into_iter()
            .all(|(channel, most)| field.member.in_range(channel, 0.0..=most).is_some())
        {
            field.color = color;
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

impl Export for ColorProperty {}

/// Multiplying a colour to brighten it also multiplies its alpha, so an alpha above 1 counts as 1.
pub fn to_tint(color: Color) -> glam::Vec4 {
    glam::Vec4::new(color.r, color.g, color.b, color.a.clamp(f32::MIN, 1.0))
}
