//! Which neighbours a block of eight agents is compared with.
//!
//! A block lies along a row of bins, and so do its neighbours in the rows above and below. Sliding
//! eight places of such a row past the block therefore pairs every lane with each of its
//! neighbours in a few steps, with plain loads and no sum across lanes. A *span* holds the places
//! at which that window starts.

use std::ops::Range;

use crate::crowd::index::bins::{BinTable, Bins};
use crate::crowd::plane::lanes::{LANES, Lanes, scramble};

/// A bin and the one on either side.
const RUN_BINS: u32 = 3;
/// Up to this length one span for a whole row is cheaper than one for each lane.
const LONGEST_SHARED_SPAN: i32 = 16;

pub type Span = Range<i32>;

/// The spans of a chunk of blocks, in order.
#[derive(Clone)]
pub struct Spans {
    spans: Vec<Span>,
    /// Where each block's spans end.
    ends: Vec<u32>,
}

impl Spans {
    /// With room for the usual four spans a block and a margin, so that ticks do not allocate.
    pub fn for_blocks(blocks: usize) -> Self {
        Self {
            spans: Vec::with_capacity(blocks * 4 + 128),
            ends: Vec::with_capacity(blocks),
        }
    }

    pub fn clear(&mut self) {
        self.spans.clear();
        self.ends.clear();
    }

    /// The spans of each block. They never overlap.
    #[inline(always)]
    pub fn blocks(&self) -> impl Iterator<Item = &[Span]> {
        let mut start = 0;
        self.ends.iter().map(move |&end| {
            let spans = &self.spans[start..end as usize];
            start = end as usize;
            spans
        })
    }

    pub fn push_vacant_block(&mut self) {
        self.ends.push(self.spans.len() as u32);
    }

    /// Adds `block`, whose agents are in the bins `keys` of `table`.
    #[inline(always)]
    pub fn push_block(
        &mut self,
        bins: &Bins,
        table: &BinTable,
        block: usize,
        keys: &Lanes<u32>,
        tick: u32,
    ) {
        let first = self.spans.len();
        let occupied = (table.places.end - block * LANES).min(LANES);
        for row_offset in [table.row_step.wrapping_neg(), 0, table.row_step] {
            let to_run = row_offset.wrapping_sub(1);
            let shared = (occupied == LANES).then(|| shared_span(bins, table, keys, to_run));
            match shared.flatten() {
                Some(span) => self.insert(first, span),
                None => self.insert_lanes(first, bins, table, &keys[..occupied], to_run, tick),
            }
        }
        self.ends.push(self.spans.len() as u32);
    }

    /// The slow way, for runs that are far apart, wrap round the table, or are too long.
    #[inline(never)]
    fn insert_lanes(
        &mut self,
        first: usize,
        bins: &Bins,
        table: &BinTable,
        keys: &[u32],
        to_run: u32,
        tick: u32,
    ) {
        let longest = longest_run(table);
        let salt = scramble(tick ^ (self.ends.len() as u32) << 16) as usize;
        for (lane, key) in keys.iter().enumerate() {
            for run in bins.runs(table, key.wrapping_add(to_run) & table.key_mask, RUN_BINS) {
                // In a pile, another part of the run on each tick bounds the work.
                let skipped = salt % (run.len().saturating_sub(longest) + 1);
                let start = (run.start + skipped - lane) as i32;
                self.insert(first, start..start + run.len().min(longest) as i32);
            }
        }
    }

    /// Adds `span` to those from `first` on, and merges it with any that it touches.
    #[inline(always)]
    fn insert(&mut self, first: usize, mut span: Span) {
        if span.is_empty() {
            return;
        }
        let mut index = first;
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
fn shared_span(bins: &Bins, table: &BinTable, keys: &Lanes<u32>, to_run: u32) -> Option<Span> {
    let first_key = keys[0].wrapping_add(to_run) & table.key_mask;
    let width = keys[LANES - 1] - keys[0] + RUN_BINS;
    let starts = bins
        .starts(table)
        .get(first_key as usize..=(first_key + width) as usize)?;
    let (mut start, mut end) = (i32::MAX, 0);
    for (lane, key) in keys.iter().enumerate() {
        let bin = (key - keys[0]) as usize;
        start = start.min(starts[bin] as i32 - lane as i32);
        end = end.max(starts[bin + RUN_BINS as usize] as i32 - lane as i32);
    }
    let is_empty = starts[0] == starts[width as usize];
    (end - start <= LONGEST_SHARED_SPAN).then_some(start..if is_empty { start } else { end })
}
