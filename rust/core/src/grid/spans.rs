//! Stores what blocks sight in the cells that are more than a floor or a plain wall.
//!
//! Such a cell has a list of *spans*, which are ranges of height that are solid. A window is the
//! gap between two spans, and so is the room between a floor and a ceiling.

use bytemuck::{Pod, Zeroable};
use glam::IVec2;

use super::Grid;

/// The pool may hold this many unused spans, plus as many as are in use, before it is compacted.
const SPARE_SPANS: usize = 4096;

#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Span {
    pub low: f32,
    pub high: f32,
    /// The sheet whose floor is the top of this span, or [`Self::NO_FLOOR`].
    pub floor: u32,
}

impl Span {
    pub const NO_FLOOR: u32 = u32::MAX;
    /// A cell in which nothing blocks sight has only this span.
    pub const NOTHING: Self = Self::new(f32::MIN, f32::MIN);

    pub fn is_in_range(&self) -> bool {
        self.low <= self.high && self.low.is_finite() && self.high.is_finite()
    }

    pub const fn new(low: f32, high: f32) -> Self {
        Self {
            low,
            high,
            floor: Self::NO_FLOOR,
        }
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct Spans {
    /// The start and the end in `pool` of each cell's spans, in the padded layout. It may be
    /// shorter than the grid.
    ranges: Vec<[u32; 2]>,
    pool: Vec<Span>,
    /// The range that was added last. Neighbouring cells are often alike, and then share it.
    latest: [u32; 2],
    /// The length of the pool after it was last compacted.
    compact_len: usize,
}

impl Spans {
    pub fn is_empty(&self) -> bool {
        self.ranges.is_empty()
    }

    #[inline]
    pub fn at(&self, index: usize) -> &[Span] {
        self.in_range(self.ranges.get(index).copied().unwrap_or_default())
    }

    /// Returns whether anything changed.
    #[inline]
    pub fn store(&mut self, index: usize, spans: &[Span]) -> bool {
        if self.at(index) == spans {
            return false;
        }
        if index >= self.ranges.len() {
            self.ranges.resize(index + 1, [0; 2]);
        } else if self.pool.len() > 2 * self.compact_len + SPARE_SPANS {
            self.compact();
        }
        self.ranges[index] = self.add(spans);
        true
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.ranges[..]) + size_of_val(&self.pool[..])
    }

    #[inline]
    fn in_range(&self, [start, end]: [u32; 2]) -> &[Span] {
        &self.pool[start as usize..end as usize]
    }

    fn add(&mut self, spans: &[Span]) -> [u32; 2] {
        if self.in_range(self.latest) != spans {
            self.latest = [self.pool.len(), self.pool.len() + spans.len()].map(|end| end as u32);
            self.pool.extend(spans);
        }
        self.latest
    }

    fn compact(&mut self) {
        let old = std::mem::take(self);
        self.ranges = (old.ranges.iter())
            .map(|&range| self.add(old.in_range(range)))
            .collect();
        self.compact_len = self.pool.len();
    }
}

impl Grid {
    /// Returns the spans of a cell of the first sheet, from the lowest up. If there are none, the
    /// cell is solid up to its floor or to the top of its wall.
    #[inline]
    pub(crate) fn spans_at(&self, index: usize) -> &[Span] {
        self.spans.at(index)
    }

    /// Makes a doorway in the spans, above a wall that has just been opened.
    pub(super) fn clear_spans_above(&mut self, cell: IVec2) {
        let Some((own, column)) = self.index(cell).zip(self.index(self.sheets().on_map(cell)))
        else {
            return;
        };
        let (old, floor) = (self.spans.at(column), self.sheets().sheet_of(cell.y) as u32);
        if old.is_empty() || old.iter().any(|span| span.floor == floor) {
            return;
        }
        let ground = self.height_at(own).ground;
        let ceiling = ground + self.headroom();
        let mut spans = Vec::from_iter(old.iter().copied().filter(|span| span.low < ground));
        match spans.last_mut().filter(|span| span.high >= ground) {
            Some(span) => (span.high, span.floor) = (ground, floor),
            None => spans.push(Span {
                floor,
                ..Span::new(ground, ground)
            }),
        }
        let above = old.iter().filter(|span| span.high > ceiling);
        spans.extend(above.map(|span| Span {
            low: span.low.max(ceiling),
            ..*span
        }));
        if self.spans.store(column, &spans) {
            self.history.record(self.cell_at(column));
        }
    }
}
