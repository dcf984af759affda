//! What a cell of a flow field tells the agents on it.

use bytemuck::{Pod, Zeroable};
use glam::Vec2;

/// From this [`FlowSample::sight`] on, agents walk straight at the target.
pub const IN_SIGHT: u8 = 117;
pub const FULL_SIGHT: u8 = 127;
/// Set above the sight in a cell that touches no wall, and in the target's own cell.
pub const IN_THE_OPEN: u8 = 128;

/// What a post that sees no target holds in place of one.
#[derive(Clone, Copy, PartialEq)]
pub enum Remark {
    None = 0,
    /// The way only leads up to a wall that seals the goal off.
    Walled = 1,
    /// The latest wave stopped short of the cell.
    Stale = 2,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(8))]
pub struct FlowSample {
    /// The cost of the way in cells, jams included; infinite where there is none. It falls most
    /// steeply along the direction, so of two agents that touch it tells which is ahead.
    pub distance: f32,
    /// From the low byte up: the direction's x and y as signed bytes, the target, and the sight.
    pub packed: u32,
}

impl FlowSample {
    pub const NO_ROUTE: Self = Self {
        distance: f32::INFINITY,
        packed: 0,
    };

    #[inline]
    pub fn seeing(distance: f32, direction: Vec2, target: u8, sight: u8) -> Self {
        let direction = direction.normalize_or_zero() * 127.0;
        let (x, y) = (direction.x as i32 as u8, direction.y as i32 as u8);
        Self {
            distance,
            packed: u32::from_le_bytes([x, y, target, sight]),
        }
    }

    #[inline]
    pub fn blind(distance: f32, direction: Vec2, remark: Remark) -> Self {
        Self::seeing(distance, direction, remark as u8, 0)
    }

    pub fn gone_stale(self) -> Self {
        Self {
            packed: self.packed & 0xffff | (Remark::Stale as u32) << 16,
            ..self
        }
    }

    /// In cell space, and about one long.
    pub fn direction(self) -> Vec2 {
        let [x, y, ..] = self.packed.to_le_bytes().map(u8::cast_signed);
        Vec2::new(x.into(), y.into()) / 127.0
    }

    #[inline]
    pub fn target(self) -> u8 {
        (self.packed >> 16) as u8
    }

    /// How much of the target the cell sees, from 0 to [`FULL_SIGHT`].
    #[inline]
    pub fn sight(self) -> u8 {
        (self.packed >> 24) as u8 & FULL_SIGHT
    }

    #[inline]
    pub fn has(self, remark: Remark) -> bool {
        self.packed >> 16 == remark as u32
    }

    /// Whether the latest wave gave it.
    #[inline]
    pub fn is_current(self) -> bool {
        self.distance.is_finite() && !self.has(Remark::Stale)
    }
}
