//! The value that a flow field stores for one cell.

use bytemuck::{Pod, Zeroable};
use fearless_simd::prelude::*;
use glam::Vec2;

use crate::crowd::geometry::lanes::{Bits, Mask};

/// Agents walk straight at the target where [`FlowSample::sight`] is at least this.
pub const IN_SIGHT: u8 = 117;
pub const FULL_SIGHT: u8 = 127;
/// This bit of the sight byte is set in the target's own cell, and in a cell that sees the target
/// and touches no wall.
pub const IN_THE_OPEN: u8 = 128;

/// A sample that sees no target stores this in place of the target's index.
#[derive(Clone, Copy)]
pub enum PathState {
    Complete = 0,
    /// The path ends at a wall that seals the goal off.
    Partial = 1,
    /// The latest wave did not reach the cell, so the sample comes from an earlier wave.
    Stale = 2,
}

/// In place of a [`PathState`], this bit says that the path goes on over a link from the cell.
const STARTS_LINK: u8 = 0x80;
/// The other bits may hold this number plus [`FlowSample::pile_cells`].
const FIRST_PILE_STATE: u8 = 3;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(8))]
pub struct FlowSample {
    /// This is the cost of the path in cells, including jams, or infinity if there is no path. It
    /// falls fastest along the direction, so it tells which of two touching agents is ahead.
    pub distance: f32,
    /// From the lowest up, the bytes hold the direction's signed x and y, the target and the sight.
    pub packed: u32,
}

impl FlowSample {
    pub const NO_ROUTE: Self = Self {
        distance: f32::INFINITY,
        packed: 0,
    };

    #[inline]
    pub fn with_sight(distance: f32, direction: Vec2, target: u8, sight: u8) -> Self {
        let direction = direction.normalize_or_zero() * 127.0;
        let (x, y) = (direction.x as i32 as u8, direction.y as i32 as u8);
        Self {
            distance,
            packed: u32::from_le_bytes([x, y, target, sight]),
        }
    }

    #[inline]
    pub fn without_sight(distance: f32, direction: Vec2, state: PathState) -> Self {
        Self::with_sight(distance, direction, state as u8, 0)
    }

    /// Returns a sample on the way to a link. See [`Self::pile_cells`].
    pub fn before_link(distance: f32, direction: Vec2, starts_link: bool, pile_cells: u8) -> Self {
        let pile = pile_cells
            .saturating_add(FIRST_PILE_STATE)
            .min(!STARTS_LINK);
        Self::with_sight(
            distance,
            direction,
            (u8::from(starts_link) * STARTS_LINK) | pile,
            0,
        )
    }

    #[inline]
    pub fn starts_link(self) -> bool {
        (self.packed >> 16) & !0x7f == u32::from(STARTS_LINK)
    }

    /// Returns how many cells the ground on which agents may pile up goes on behind this one. It is
    /// zero where they may not.
    #[inline(always)]
    pub fn pile_cells(self) -> u8 {
        match self.packed >> 24 {
            0 => (self.target() & !STARTS_LINK).saturating_sub(FIRST_PILE_STATE),
            _ => 0,
        }
    }

    /// Returns whether agents wait here, at the end of a partial path, at a link or in a pile.
    pub fn waits_at_a_wall(self) -> bool {
        (1..=0xff).contains(&(self.packed >> 16)) && !self.is(PathState::Stale)
    }

    /// Works like [`Self::waits_at_a_wall`] on the `packed` words of eight samples.
    #[inline(always)]
    pub fn who_waits_at_a_wall<S: Simd>(packed: Bits<S>) -> Mask<S> {
        let state = (packed >> 16).cast_signed();
        state.simd_gt(0) & state.simd_lt(0x100) & state.simd_ne(PathState::Stale as i32)
    }

    pub fn to_stale(self) -> Self {
        Self {
            packed: self.packed & 0xffff | (PathState::Stale as u32) << 16,
            ..self
        }
    }

    /// Returns the direction in cell space. Its length is about 1, or 0 if there is no direction.
    pub fn direction(self) -> Vec2 {
        let [x, y, ..] = self.packed.to_le_bytes().map(u8::cast_signed);
        Vec2::new(x.into(), y.into()) / 127.0
    }

    #[inline]
    pub fn target(self) -> u8 {
        (self.packed >> 16) as u8
    }

    /// Returns how well the cell sees the target, from 0 to [`FULL_SIGHT`].
    #[inline]
    pub fn sight(self) -> u8 {
        (self.packed >> 24) as u8 & FULL_SIGHT
    }

    #[inline]
    pub fn is(self, state: PathState) -> bool {
        self.packed >> 16 == state as u32
    }

    /// Returns whether the sample holds a path from the latest wave.
    #[inline]
    pub fn is_current(self) -> bool {
        self.distance.is_finite() && !self.is(PathState::Stale)
    }
}
