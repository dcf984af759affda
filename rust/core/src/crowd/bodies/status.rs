//! What an agent has on its mind, in one word. All zero is one that simply follows its field.

use fearless_simd::prelude::*;

use crate::crowd::geometry::lanes::{Bits, Floats, Mask};

/// What an agent does until it next thinks. Its *aim* is a point that its crowd keeps for it.
/// For an agent with a sight range that follows or stands, that is where it last noticed something.
#[derive(Clone, Copy, PartialEq)]
pub enum Activity {
    /// It takes its squad's way.
    Follow = 0,
    /// It stands, turned to its aim.
    Face = 1,
    /// It walks straight at its aim at full speed, until its body touches that point.
    CloseIn = 2,
    /// It keeps its distance from its aim.
    KeepAway = 3,
    Stand = 4,
    /// It walks to its aim and stops there.
    Stroll = 5,
}

/// Some bits of the word that hold a number.
#[derive(Clone, Copy)]
pub struct StatusField {
    shift: u32,
    pub most: u32,
}

pub const ACTIVITY: StatusField = StatusField::new(0, 3);
/// The bit of the activities that need no field.
pub const OFF_DUTY: u32 = 4;
/// A foe or a wall is there to be struck.
pub const IN_REACH: u32 = 1 << 3;
/// Its arrival has been reported.
pub const ARRIVED: u32 = 1 << 4;
/// It is as near to its goal as the pack there reaches, or sealed off from it.
pub const IN_PACK: u32 = 1 << 5;
/// It touches someone, and got next to nowhere in the latest tick.
pub const HELD: u32 = 1 << 6;
/// Its own company holds it, though none of them is ahead.
pub const WEDGED: u32 = 1 << 7;
/// For how long it has been wedged, or held by strangers, in the units of the timers.
pub const IMPATIENCE: StatusField = StatusField::new(8, 10);
/// For how many more thoughts it chases what it has noticed.
pub const INTEREST: StatusField = StatusField::new(18, 6);
/// How many more times its alarm is passed on.
pub const ALARM: StatusField = StatusField::new(24, 3);
/// How far below its speed it chooses to walk, which the walk cycle shows.
pub const EASE: StatusField = StatusField::new(27, 5);

/// What only thinking sets.
pub const THOUGHTS: u32 = ACTIVITY.bits() | IN_REACH | ARRIVED | INTEREST.bits() | ALARM.bits();
/// From one who has noticed something, an alarm passes through this many others.
pub const ALARM_HOPS: u32 = 6;

impl StatusField {
    const fn new(shift: u32, width: u32) -> Self {
        Self {
            shift,
            most: (1 << width) - 1,
        }
    }

    pub const fn bits(self) -> u32 {
        self.most << self.shift
    }

    #[inline]
    pub fn get(self, status: u32) -> u32 {
        status >> self.shift & self.most
    }

    #[inline]
    pub fn with(self, status: u32, value: u32) -> u32 {
        status & !self.bits() | value << self.shift
    }

    #[inline(always)]
    pub fn of<S: Simd>(self, statuses: Bits<S>) -> Bits<S> {
        (statuses >> self.shift) & self.most
    }

    #[inline(always)]
    pub fn floats_of<S: Simd>(self, statuses: Bits<S>) -> Floats<S> {
        self.of(statuses).cast_signed().to_float()
    }

    #[inline(always)]
    pub fn with_each<S: Simd>(self, statuses: Bits<S>, values: Bits<S>) -> Bits<S> {
        statuses & !self.bits() | values << self.shift
    }
}

impl Activity {
    #[inline]
    pub fn is_in(self, status: u32) -> bool {
        ACTIVITY.get(status) == self as u32
    }

    #[inline(always)]
    pub fn who<S: Simd>(self, statuses: Bits<S>) -> Mask<S> {
        ACTIVITY.of(statuses).simd_eq(self as u32)
    }
}

#[inline(always)]
pub fn who_has<S: Simd>(statuses: Bits<S>, flag: u32) -> Mask<S> {
    (statuses & flag).simd_ne(0)
}

/// With `flag` set where `holds`, and cleared elsewhere.
#[inline(always)]
pub fn flagged<S: Simd>(statuses: Bits<S>, flag: u32, holds: Mask<S>) -> Bits<S> {
    holds.select(statuses | flag, statuses & !flag)
}

/// Fully interested, with an alarm to pass on `hops` times.
pub fn alerted(status: u32, hops: u32) -> u32 {
    ALARM.with(INTEREST.with(status, INTEREST.most), hops)
}
