//! Which neighbours a block of eight agents is compared with.
//!
//! A block lies along a row of bins, and so do its neighbours in the rows above and below. Sliding
//! eight places of such a row past the block therefore pairs every lane with each of its
//! neighbours in a few steps, with plain loads and no sum across lanes. A *span* holds the places
//! at which that *window* starts.

use std::ops::Range;

use fearless_simd::prelude::*;

use crate::crowd::index::bins::{BinTable, Bins};
use crate::crowd::plane::lanes::{Bits, LANE_NUMBERS, LANES, Lanes, scramble};

/// A bin and the one on either side.
const RUN_BINS: u32 = 3;
/// Up to this length one span for a whole row is cheaper than one for each lane.
const LONGEST_SHARED_SPAN: i32 = 16;

type Span = Range<i32>;

/// The windows of a chunk of blocks.
pub struct Windows {
    /// The place at which each starts. It is longer than `len`, by at least one store.
    starts: Vec<u32>,
    len: usize,
    /// Which of them are each block's.
    blocks: Vec<Range<u32>>,
    /// Those of the block in hand. They never overlap.
    spans: Vec<Span>,
}

impl Windows {
    /// With room for the usual number and a margin, so that ticks do not allocate.
    pub fn for_blocks(blocks: usize) -> Self {
        Self {
            starts: vec![0; blocks * 16],
            len: 0,
            blocks: Vec::with_capacity(blocks),
            spans: Vec::with_capacity(6 * LANES),
        }
    }

    pub fn clear(&mut self) {
        self.len = 0;
        self.blocks.clear();
    }

    #[inline(always)]
    pub fn blocks(&self) -> impl Iterator<Item = &[u32]> {
        (self.blocks.iter()).map(|range| &self.starts[range.start as usize..range.end as usize])
    }

    pub fn push_vacant_block(&mut self) {
        self.blocks.push(0..0);
    }

    /// Adds `block`, whose agents are in the bins `keys` of `table`.
    #[inline(always)]
    pub fn push_block<S: Simd>(
        &mut self,
        simd: S,
        bins: &Bins,
        table: &BinTable,
        block: usize,
        keys: &Lanes<u32>,
        tick: u32,
    ) {
        let (first, own) = (self.len as u32, (block * LANES) as i32);
        let occupied = (table.places.end - block * LANES).min(LANES);
        let to_runs =
            [table.row_step.wrapping_neg(), 0, table.row_step].map(|rows| rows.wrapping_sub(1));
        let mut shared = [None, None, None];
        if occupied == LANES {
            for (span, &to_run) in shared.iter_mut().zip(&to_runs) {
                *span = shared_span(simd, bins, table, keys, to_run);
            }
        }
        match &shared {
            // Nearly always: three rows that lie apart, in order.
            [Some(above), Some(level), Some(below)]
                if above.end <= level.start
                    && level.start <= own
                    && own < level.end
                    && level.end <= below.start =>
            {
                self.push_span(above.clone());
                self.push_span(level.start..own);
                self.push_span(own + 1..level.end);
                self.push_span(below.clone());
            }
            _ => {
                self.spans.clear();
                for (span, to_run) in shared.into_iter().zip(to_runs) {
                    match span {
                        Some(span) => self.insert(span),
                        None => self.insert_lanes(bins, table, &keys[..occupied], to_run, tick),
                    }
                }
                for index in 0..self.spans.len() {
                    let Range { start, end } = self.spans[index];
                    self.push_span(start..end.min(own));
                    self.push_span(start.max(own + 1)..end);
                }
            }
        }
        self.blocks.push(first..self.len as u32);
    }

    /// Eight are written however few there are, as a branch on the length could not be predicted.
    #[inline(always)]
    fn push_span(&mut self, mut span: Span) {
        loop {
            if self.len + LANES > self.starts.len() {
                self.starts.resize(self.starts.len() * 3 / 2, 0);
            }
            let starts = LANE_NUMBERS.map(|lane| (span.start as u32).wrapping_add(lane));
            self.starts[self.len..self.len + LANES].copy_from_slice(&starts);
            self.len += (span.end - span.start).clamp(0, LANES as i32) as usize;
            span.start += LANES as i32;
            if span.is_empty() {
                break;
            }
        }
    }

    /// The slow way, for runs that are far apart, wrap round the table, or are too long.
    #[inline(never)]
    fn insert_lanes(
        &mut self,
        bins: &Bins,
        table: &BinTable,
        keys: &[u32],
        to_run: u32,
        tick: u32,
    ) {
        let longest = longest_run(table);
        let salt = scramble(tick ^ (self.blocks.len() as u32) << 16) as usize;
        for (lane, key) in keys.iter().enumerate() {
            for run in bins.runs(table, key.wrapping_add(to_run) & table.key_mask, RUN_BINS) {
                // In a pile, another part of the run on each tick bounds the work.
                let skipped = salt % (run.len().saturating_sub(longest) + 1);
                let start = (run.start + skipped - lane) as i32;
                self.insert(start..start + run.len().min(longest) as i32);
            }
        }
    }

    /// Adds `span`, and merges it with any that it touches.
    #[inline(always)]
    fn insert(&mut self, mut span: Span) {
        if span.is_empty() {
            return;
        }
        let mut index = 0;
        while let Some(other) = self.spans.get(index) {
            if other.start <= span.end && span.start <= other.end {
                span = span.start.min(other.start)..span.end.max(other.end);
                self.spans.swap_remove(index);
            } else {
                index += 1;
            }
        }
        self.spans.push(span);
    }
}

/// More agents than three bins hold when the smallest of the class are packed twice as tightly
/// as they fit.
fn longest_run(table: &BinTable) -> usize {
    let ratio = table.class.largest / table.class.smallest;
    (8.0 * ratio * ratio) as usize
}

/// One span that covers every lane's run, if it is short.
#[inline(always)]
fn shared_span<S: Simd>(
    simd: S,
    bins: &Bins,
    table: &BinTable,
    keys: &Lanes<u32>,
    to_run: u32,
) -> Option<Span> {
    let first_key = keys[0].wrapping_add(to_run) & table.key_mask;
    let width = keys[LANES - 1] - keys[0] + RUN_BINS;
    let starts = bins
        .starts(table)
        .get(first_key as usize..=(first_key + width) as usize)?;
    let (mut run_starts, mut run_ends) = ([0; LANES], [0; LANES]);
    let last = starts.len().checked_sub(RUN_BINS as usize + 1)?;
    for (lane, key) in keys.iter().enumerate() {
        // The keys rise, so this changes none. It spares the test of each index.
        let bin = (key.wrapping_sub(keys[0]) as usize).min(last);
        (run_starts[lane], run_ends[lane]) = (starts[bin], starts[bin + RUN_BINS as usize]);
    }
    let lanes = Bits::load_array(simd, LANE_NUMBERS);
    let start = (Bits::load_array(simd, run_starts) - lanes)
        .cast_signed()
        .reduce_min();
    let end = (Bits::load_array(simd, run_ends) - lanes)
        .cast_signed()
        .reduce_max();
    let is_empty = starts[0] == starts[width as usize];
    (end - start <= LONGEST_SHARED_SPAN).then_some(start..if is_empty { start } else { end })
}
