//! Line segments, which are the edges of walls and floors as seen from above.

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec4, Vec4Swizzles};
use serde::{Deserialize, Serialize};
use smallvec::{Array, SmallVec};

/// Points that are nearer to each other than this many cells count as the same.
const TOLERANCE: f32 = 1.0 / 512.0;
/// A shape that barely reaches into a cell is left out of it, which cuts this much off its corners.
const BORDER_WIDTH: f32 = 1.0 / 64.0;
pub(super) const TINY: f32 = 1e-12;

#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable, Serialize, Deserialize)]
#[repr(C)]
pub(crate) struct Segment {
    pub from: Vec2,
    pub to: Vec2,
}

impl Segment {
    #[inline(always)]
    pub fn new(from: Vec2, to: Vec2) -> Self {
        Self { from, to }
    }

    #[inline(always)]
    pub fn map(self, change: impl Fn(Vec2) -> Vec2) -> Self {
        Self::new(change(self.from), change(self.to))
    }

    #[inline(always)]
    pub fn along(self) -> Vec2 {
        self.to - self.from
    }

    /// Returns the offset from the nearest point of the segment to `point`.
    #[inline(always)]
    pub fn offset_to(self, point: Vec2) -> Vec2 {
        let (along, offset) = (self.along(), point - self.from);
        offset - along * (offset.dot(along) / (along.length_squared() + TINY)).clamp(0.0, 1.0)
    }

    #[inline(always)]
    pub fn is_within(self, distance: f32, point: Vec2) -> bool {
        self.offset_to(point).length_squared() < distance * distance
    }

    /// Returns the fraction of `line` at which it crosses this segment. The segment counts as a
    /// little longer than it is, so that no line slips between two that meet.
    #[inline]
    pub fn crossing(self, line: Self) -> Option<f32> {
        let (own, others, offset) = (self.along(), line.along(), self.from - line.from);
        let area = others.perp_dot(own);
        let (share, own_share) = (offset.perp_dot(own) / area, offset.perp_dot(others) / area);
        let beyond = (own_share - own_share.clamp(0.0, 1.0)).powi(2) * own.length_squared();
        ((0.0..=1.0).contains(&share) && beyond <= TOLERANCE * TOLERANCE).then_some(share)
    }

    /// Returns whether the segment runs along a side of the unit square.
    pub fn is_on_border(self) -> bool {
        let is_on = |side: f32| {
            ((self.from - side).abs().max((self.to - side).abs())).min_element() <= BORDER_WIDTH
        };
        is_on(0.0) || is_on(1.0)
    }

    /// Adds the segment to `list`, joined with every segment there that it continues or overlaps.
    pub fn merge_into<A: Array<Item = Self>>(mut self, list: &mut SmallVec<A>) {
        let mut index = list.len();
        while let Some(near) = list[..index]
            .iter()
            .rposition(|&other| self.may_touch(other, TOLERANCE))
        {
            index = near;
            if let Some(both) = self.joined_with(list[index]) {
                list.swap_remove(index);
                (self, index) = (both, list.len());
            }
        }
        list.push(self);
    }

    /// Returns whether the boxes around the two segments are at most `gap` apart.
    #[inline(always)]
    pub fn may_touch(self, other: Self, gap: f32) -> bool {
        let (first, second) = (
            Vec4::from((self.from, other.from)),
            Vec4::from((self.to, other.to)),
        );
        !first
            .min(second)
            .cmpgt(first.max(second).zwxy() + gap)
            .any()
    }

    #[inline]
    fn joined_with(self, other: Self) -> Option<Self> {
        let is_longer = self.along().length_squared() >= other.along().length_squared();
        let (mut long, short) = if is_longer {
            (self, other)
        } else {
            (other, self)
        };
        let (start, (direction, length)) = (long.from, long.along().normalize_and_length());
        for end in [short.from, short.to] {
            match (end - start).dot(direction) {
                _ if direction.perp_dot(end - start).abs() > TOLERANCE => return None,
                ..0.0 => long.from = end,
                far if far > length => long.to = end,
                _ => {}
            }
        }
        Some(long)
    }
}
