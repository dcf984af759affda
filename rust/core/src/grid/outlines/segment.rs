//! Line segments, which are the edges of walls and floors as seen from above.

use bytemuck::{Pod, Zeroable};
use glam::Vec2;
use serde::{Deserialize, Serialize};
use smallvec::{Array, SmallVec};

/// Points that are nearer to each other than this many cells count as the same.
const TOLERANCE: f32 = 1.0 / 512.0;
/// A shape that barely reaches into a cell is left out of it, which cuts this much off its corners.
const BORDER_WIDTH: f32 = 1.0 / 64.0;
const TINY: f32 = 1e-12;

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
        while index > 0 {
            index -= 1;
            if let Some(both) = self.joined_with(list[index]) {
                list.swap_remove(index);
                (self, index) = (both, list.len());
            }
        }
        list.push(self);
    }

    /// Clears the bit of each sample that is nearer to the segment than `radius`. Bit `x` of
    /// `rows[y]` stands for the point (x, y).
    #[inline]
    pub fn clear_samples(self, radius: f32, rows: &mut [u32]) {
        let (direction, length) = self.along().normalize_and_length();
        let direction = if length > 0.0 { direction } else { Vec2::X };
        let reciprocal = |value: f32| 1.0 / (value.abs() + TINY).copysign(value);
        let (per_along, per_across) = (reciprocal(direction.x), reciprocal(-direction.y));
        let ordered = |one: f32, other: f32| (one.min(other), one.max(other));
        let (top, bottom) = ordered(self.from.y, self.to.y);
        let end = ((bottom + radius + 1.0) as usize).min(rows.len());
        for (y, row) in rows[..end]
            .iter_mut()
            .enumerate()
            .skip((top - radius) as usize)
        {
            // The row meets a rectangle along the segment, and a disc at each end.
            let down = y as f32 - self.from.y;
            let (along, across) = (down * direction.y, down * direction.x);
            let one = ordered(-along * per_along, (length - along) * per_along);
            let other = ordered(
                (-radius - across) * per_across,
                (radius - across) * per_across,
            );
            let (mut left, mut right) = (
                one.0.max(other.0) + self.from.x,
                one.1.min(other.1) + self.from.x,
            );
            if left > right {
                (left, right) = (f32::MAX, f32::MIN);
            }
            for center in [self.from, self.to] {
                let squared = radius * radius - (y as f32 - center.y).powi(2);
                if squared > 0.0 {
                    (left, right) = (
                        left.min(center.x - squared.sqrt()),
                        right.max(center.x + squared.sqrt()),
                    );
                }
            }
            let up_to = |x: f32| (1 << (x + 1.0).clamp(0.0, 31.0) as u32) - 1;
            *row &= up_to(left) | !up_to(right);
        }
    }

    #[inline]
    fn joined_with(self, other: Self) -> Option<Self> {
        let is_apart = |one: Self, other: Self| {
            one.from
                .min(one.to)
                .cmpgt(other.from.max(other.to) + TOLERANCE)
                .any()
        };
        if is_apart(self, other) || is_apart(other, self) {
            return None;
        }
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

/// Removes one group of connected samples from `rows` and returns it, unless no sample is left.
/// Samples connect along rows and columns.
#[inline]
pub(crate) fn take_connected<const N: usize>(rows: &mut [u32; N]) -> Option<[u32; N]> {
    let (first, mut group) = (rows.iter().position(|&row| row != 0)?, [0; N]);
    group[first] = 1 << rows[first].trailing_zeros();
    let mut has_grown = true;
    while std::mem::take(&mut has_grown) {
        let mut previous = 0;
        for y in (first..N).chain((first..N).rev()) {
            let mut bits = (group[y] | previous) & rows[y];
            // The carry of the sum runs to the upper end of each run of free samples.
            bits |= rows[y] & !rows[y].wrapping_add(bits);
            let mut free = rows[y];
            for shift in [1, 2, 4, 8, 16] {
                bits |= bits >> shift & free;
                free &= free >> shift;
            }
            has_grown |= bits != group[y];
            (group[y], previous) = (bits, bits);
        }
        has_grown &= group != *rows;
    }
    rows.iter_mut()
        .zip(group)
        .for_each(|(row, taken)| *row &= !taken);
    Some(group)
}
