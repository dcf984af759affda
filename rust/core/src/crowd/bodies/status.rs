//! Packs an agent's behaviour state into one `u32`. Zero means that it just follows its flow field.

use fearless_simd::prelude::*;

use crate::crowd::geometry::lanes::{Bits, Floats, Mask};

/// What an agent does until it next thinks. Its *local goal* is a point that its crowd stores for
/// it. If an agent with a sight range follows or stands, that point is where it last noticed
/// something.
#[derive(Clone, Copy, PartialEq)]
pub enum Activity {
    /// The agent follows its squad's route.
    Follow = 0,
    /// The agent stands and faces its local goal.
    Face = 1,
    /// The agent walks straight to its local goal at full speed, until its body touches that point.
    CloseIn = 2,
    /// The agent keeps its distance from its local goal.
    KeepAway = 3,
    Stand = 4,
    /// The agent walks to its local goal and stops there.
    Wander = 5,
    /// The agent walks to the next corner of its [path](crate::crowd::paths).
    FollowPath = 6,
    /// The agent walks to its local goal and stops there. Standing agents make way for it.
    March = 7,
}

/// A range of bits in the status that holds a number.
#[derive(Clone, Copy)]
pub struct StatusField {
    shift: u32,
    /// The largest number that the field can hold.
    pub most: u32,
}

pub const ACTIVITY: StatusField = StatusField::new(0, 3);
/// This bit is set in the activities that need no flow field, which are `Stand` and those after it.
pub const NEEDS_NO_FIELD: u32 = 4;
/// An enemy or a breakable wall is within the agent's attack range.
pub const IN_REACH: u32 = 1 << 3;
/// The agent's arrival has been reported.
pub const ARRIVED: u32 = 1 << 4;
/// The agent has reached the pack around its goal, or it has no route to the goal.
pub const IN_PACK: u32 = 1 << 5;
/// The agent touches another agent, and hardly moved in the latest substep.
pub const HELD: u32 = 1 << 6;
/// The agent is stuck between agents that go its own way, although none of them is ahead of it.
pub const WEDGED: u32 = 1 << 7;
/// How long the agent has been wedged or blocked by opposing agents, in 256ths of a second.
pub const IMPATIENCE: StatusField = StatusField::new(8, 10);
/// The number of times that the agent will still think before it stops chasing what it has noticed.
pub const INTEREST: StatusField = StatusField::new(18, 6);
/// The number of times that the agent's alarm will still be passed on.
pub const ALARM: StatusField = StatusField::new(24, 3);
/// The agent overlapped a body too deeply to sleep in its latest substep.
pub const PRESSED: u32 = 1 << 27;
/// How far below its full speed the agent chooses to walk. The walk animation shows this.
pub const SLOWDOWN: StatusField = StatusField::new(28, 4);

/// The bits that belong to thinking rather than to the solver.
pub const THINKING_BITS: u32 =
    ACTIVITY.bits() | IN_REACH | ARRIVED | INTEREST.bits() | ALARM.bits();
/// When an agent notices something, its alarm is passed on through this many other agents.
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
    /// Returns the lanes whose agents have this activity.
    pub fn who<S: Simd>(self, statuses: Bits<S>) -> Mask<S> {
        ACTIVITY.of(statuses).simd_eq(self as u32)
    }
}

#[inline(always)]
/// Returns the lanes that have any bit of `flag`.
pub fn who_has<S: Simd>(statuses: Bits<S>, flag: u32) -> Mask<S> {
    (statuses & flag).simd_ne(0)
}

/// Returns the statuses with `flag` set in the lanes of `holds`, and cleared in the others.
#[inline(always)]
pub fn flagged<S: Simd>(statuses: Bits<S>, flag: u32, holds: Mask<S>) -> Bits<S> {
    holds.select(statuses | flag, statuses & !flag)
}

/// Returns the status with full interest, and with an alarm to pass on `hops` times.
pub fn alerted(status: u32, hops: u32) -> u32 {
    ALARM.with(INTEREST.with(status, INTEREST.most), hops)
}
