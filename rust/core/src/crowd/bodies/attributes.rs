//! What a tick reads and writes of each agent, beyond its outline.

use bytemuck::{Pod, Zeroable};
use fearless_simd::prelude::*;
use glam::Vec3;

use super::frame::FARTHEST;
use super::status::EASE;
use crate::crowd::geometry::lanes::{Bits, Floats, Lanes, Mask, load, only};

/// Declares an attribute with the values that it can take. Sorting, moving between worlds, saving
/// and checking a save all follow from that one line.
macro_rules! attributes {
    ($($(#[$doc:meta])* $name:ident: $type:ty = $range:expr,)*) => {
        /// Of one agent.
        #[derive(Clone, Copy, Default, Pod, Zeroable)]
        #[repr(C)]
        pub struct Attributes {
            $($(#[$doc])* pub $name: $type,)*
        }

        /// The [`Attributes`] of eight agents.
        #[derive(Clone, Copy, Default, Pod, Zeroable)]
        #[repr(C, align(32))]
        pub struct AttributeBlock {
            $(pub $name: Lanes<$type>,)*
        }

        impl Attributes {
            /// The names under which the attributes are saved, in the order of the fields.
            pub const NAMES: &[&str] = &[$(stringify!($name)),*];

            pub fn are_in_range(&self) -> bool {
                true $(& ($range).contains(&self.$name))*
            }
        }

        impl AttributeBlock {
            #[inline(always)]
            pub fn get(&self, lane: usize) -> Attributes {
                Attributes { $($name: self.$name[lane],)* }
            }

            #[inline(always)]
            pub fn set(&mut self, lane: usize, attributes: Attributes) {
                $(self.$name[lane] = attributes.$name;)*
            }
        }
    };
}

attributes! {
    speed: f32 = 0.0..=FARTHEST,
    /// The share of its speed that an agent tries for. It drops while the way is blocked.
    throttle: f32 = 0.0..=1.001,
    /// In turns.
    heading: f32 = -1.0..=1.0,

    /// See [`super::walk_cycle`].
    walk_cycle: u32 = ..=u32::MAX,
    /// The motion of the latest step, which drawing interpolates.
    moved_x: f32 = -FARTHEST..=FARTHEST,
    moved_y: f32 = -FARTHEST..=FARTHEST,
    turned: f32 = -1.0..=1.0,
    /// Red, green and blue in the low three bytes.
    tint: u32 = ..=u32::MAX,
    /// Three [`timer`]s, then a byte of [`flag`]s.
    timers: u32 = ..=u32::MAX,
    /// See [`super::status`].
    status: u32 = ..=u32::MAX,
}

/// Which byte of [`Attributes::timers`] counts down what, in 256ths of a second.
pub mod timer {
    pub const FADE_IN: usize = 0;
    pub const FLASH: usize = 1;
    pub const ATTACK: usize = 2;

    pub const PER_SECOND: f64 = 256.0;
    pub const FADE_IN_TIME: u8 = 128;
    pub const FLASH_TIME: u8 = 40;
    pub const ATTACK_TIME: u8 = 128;

    pub fn with(timers: u32, which: usize, value: u8) -> u32 {
        let mut bytes = timers.to_le_bytes();
        bytes[which] = value;
        u32::from_le_bytes(bytes)
    }
}

/// The bits of the last byte of [`Attributes::timers`], which is no countdown.
pub mod flag {
    /// A sprite faces left.
    pub const MIRRORED: u32 = 1 << 24;
    pub const VEERING_LEFT: u32 = 1 << 25;
    pub const VEERING_RIGHT: u32 = 1 << 26;
    pub const VEERING: u32 = VEERING_LEFT | VEERING_RIGHT;
    /// Three bits that count the looks for a way round that an agent still skips.
    pub const PAUSE: u32 = 7 * PAUSE_UNIT;
    pub const PAUSE_UNIT: u32 = 1 << 27;
    /// Its speed is scaled to zero, so it does not turn, sway or strike either.
    pub const FROZEN: u32 = 1 << 30;
    /// No tick moves or changes it.
    pub const ASLEEP: u32 = 1 << 31;
}

/// The throttle of an agent that gets nowhere. It keeps leaning, so it notices a gap.
pub const IDLE_THROTTLE: f32 = 0.3;
pub fn pack_tint(tint: Vec3) -> u32 {
    u32::from_le_bytes((tint * 255.0).round().as_u8vec3().extend(0).into())
}

impl Attributes {
    /// From 0 for an agent that stands or is held up to 1 for one that walks freely.
    pub fn pace(&self) -> f32 {
        ((self.throttle - IDLE_THROTTLE) / (1.0 - IDLE_THROTTLE)).max(0.0)
    }
}

impl AttributeBlock {
    /// Who has none of `flags`.
    #[inline(always)]
    pub fn lacks<S: Simd>(&self, simd: S, flags: u32) -> Mask<S> {
        (Bits::load_array(simd, self.timers) & flags).simd_eq(0)
    }

    #[inline(always)]
    pub fn wake<S: Simd>(&mut self, simd: S, lanes: Mask<S>) {
        let timers = Bits::load_array(simd, self.timers);
        lanes
            .select(timers & !flag::ASLEEP, timers)
            .store_array(&mut self.timers);
    }

    /// From 0 for an agent that stands to 1 for one at full speed.
    #[inline(always)]
    pub fn pace<S: Simd>(&self, simd: S) -> Floats<S> {
        let pace = (load(simd, &self.throttle) - IDLE_THROTTLE) * (1.0 / (1.0 - IDLE_THROTTLE));
        let ease = EASE.floats_of(Bits::load_array(simd, self.status)) * (1.0 / EASE.most as f32);
        only(
            load(simd, &self.speed).simd_gt(0.0),
            pace.max(0.0) * (-ease + 1.0),
        )
    }
}
