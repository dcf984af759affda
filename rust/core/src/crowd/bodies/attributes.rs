//! The values of each agent that a substep reads and writes, apart from its position and radius.

use bytemuck::{Pod, Zeroable};
use fearless_simd::prelude::*;
use glam::Vec2;

use super::status::SLOWDOWN;
use crate::crowd::error::MAX_LOCAL_VALUE;
use crate::crowd::geometry::lanes::{Bits, Floats, Lanes, Mask, load, only};

/// Declares each attribute with its valid range. An attribute that is listed here is sorted, copied
/// between worlds, saved and checked on loading with no further code.
macro_rules! attributes {
    ($($(#[$doc:meta])* $name:ident: $type:ty = $range:expr,)*) => {
        /// The attributes of one agent.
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
    speed: f32 = 0.0..=MAX_LOCAL_VALUE,
    /// The fraction of its speed at which the agent tries to walk. It drops while the path is
    /// blocked.
    throttle: f32 = 0.0..=1.001,
    /// The direction that the agent faces, in full turns.
    heading: f32 = -1.0..=1.0,

    /// See [`super::walk_cycle`].
    walk_cycle: u32 = ..=u32::MAX,
    /// The motion of the latest step, which drawing interpolates.
    moved_x: f32 = -MAX_LOCAL_VALUE..=MAX_LOCAL_VALUE,
    moved_y: f32 = -MAX_LOCAL_VALUE..=MAX_LOCAL_VALUE,
    turned: f32 = -1.0..=1.0,
    /// The low three bytes hold red, green and blue.
    tint: u32 = ..=u32::MAX,
    /// This holds three [`timer`]s, followed by a byte of [`flag`]s.
    timers: u32 = ..=u32::MAX,
    /// See [`super::status`].
    status: u32 = ..=u32::MAX,
}

/// The index and the duration of each countdown in [`Attributes::timers`]. A countdown is one byte,
/// in 256ths of a second.
pub mod timer {
    pub const FADE_IN: usize = 0;
    pub const FLASH: usize = 1;
    pub const ATTACK: usize = 2;

    pub const PER_SECOND: f64 = 256.0;
    pub const ATTACK_TIME: u8 = 128;

    /// Returns the value of a countdown that lasts for `seconds`.
    #[inline]
    pub fn of_seconds(seconds: f32) -> u8 {
        (seconds * PER_SECOND as f32 + 0.5) as u8
    }

    pub fn with(timers: u32, which: usize, value: u8) -> u32 {
        let mut bytes = timers.to_le_bytes();
        bytes[which] = value;
        u32::from_le_bytes(bytes)
    }
}

/// The flags in the last byte of [`Attributes::timers`].
pub mod flag {
    /// The agent's sprite faces left.
    pub const MIRRORED: u32 = 1 << 24;
    pub const VEERING_LEFT: u32 = 1 << 25;
    pub const VEERING_RIGHT: u32 = 1 << 26;
    pub const VEERING: u32 = VEERING_LEFT | VEERING_RIGHT;
    /// These three bits count how many more times the agent skips its search for a way around a
    /// pack.
    pub const PAUSE: u32 = 7 * PAUSE_UNIT;
    pub const PAUSE_UNIT: u32 = 1 << 27;
    /// The agent's speed is scaled to zero, so it does not turn, sway or attack either.
    pub const FROZEN: u32 = 1 << 30;
    /// The solver does not move or change the agent.
    pub const ASLEEP: u32 = 1 << 31;
}

/// The throttle of a blocked agent. It is above zero so that the agent moves when a gap opens.
pub const IDLE_THROTTLE: f32 = 0.3;

impl Attributes {
    /// Returns the unit vector that the agent faces.
    pub fn facing(&self) -> Vec2 {
        let (sine, cosine) = libm::sincosf(self.heading * std::f32::consts::TAU);
        Vec2::new(cosine, sine)
    }

    /// Turns the agent to a direction at once.
    pub fn face(&mut self, direction: Vec2) {
        (self.heading, self.turned) = (
            libm::atan2f(direction.y, direction.x) / std::f32::consts::TAU,
            0.0,
        );
        if direction.x != 0.0 {
            self.timers =
                self.timers & !flag::MIRRORED | (u32::from(direction.x < 0.0) * flag::MIRRORED);
        }
    }

    /// Returns a value from 0 for an agent that stands or is blocked to 1 for an agent that walks
    /// freely.
    pub fn pace(&self) -> f32 {
        ((self.throttle - IDLE_THROTTLE) / (1.0 - IDLE_THROTTLE)).max(0.0)
    }
}

impl AttributeBlock {
    /// Starts loading the block into the cache.
    #[inline(always)]
    pub fn prefetch(&self) {
        const CACHE_LINE: usize = 64;
        for line in bytemuck::bytes_of(self).chunks(CACHE_LINE) {
            branches::prefetch_read_data::<_, 1>(line.as_ptr());
        }
    }

    /// Returns the lanes that have none of `flags`.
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

    /// Returns a value from 0 for an agent that stands to 1 for an agent at full speed.
    #[inline(always)]
    pub fn pace<S: Simd>(&self, simd: S) -> Floats<S> {
        let pace = (load(simd, &self.throttle) - IDLE_THROTTLE) * (1.0 / (1.0 - IDLE_THROTTLE));
        let ease =
            SLOWDOWN.floats_of(Bits::load_array(simd, self.status)) * (1.0 / SLOWDOWN.most as f32);
        only(
            load(simd, &self.speed).simd_gt(0.0),
            pace.max(0.0) * (-ease + 1.0),
        )
    }
}
