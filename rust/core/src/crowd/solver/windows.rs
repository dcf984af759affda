//! Which neighbours a block of eight agents is compared with.
//!
//! A block lies along a row of bins, and so do its neighbours in the rows above and below. Sliding
//! eight places of such a row past the block therefore pairs every lane with each of its
//! neighbours in a few steps, with plain loads and no sum across lanes. Those eight places are a
//! *window*, which is known by its first.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::u32x4;

use crate::crowd::bodies::list::PositionChunk;
use crate::crowd::broadphase::bins::{BinTable, Bins};
use crate::crowd::geometry::lanes::{
    Bits, LANE_NUMBERS, LANES, Lanes, Vectors, scramble, transpose_four,
};

/// A bin and the one on either side.
const RUN_BINS: u32 = 3;
/// More windows than this in a row are a pile, or lanes that lie far apart.
const MOST_IN_A_ROW: u32 = 24;
/// It touches nobody.
const VACANT_WINDOW: u32 = 0;

type Span = Range<i32>;

/// The windows of one row that lie close together: a bit for each place from `first` on.
#[derive(Clone, Copy, Default)]
struct RowWindows {
    first: u32,
    bits: u32,
}

/// The windows of a chunk of blocks.
pub struct Windows {
    /// The place at which each starts. It is longer than `len`, by at least one store.
    starts: Vec<u32>,
    len: usize,
    /// Which of them are each block's: an even number, as contacts take them in pairs.
    blocks: Vec<Range<u32>>,
    /// The first places of those of the block in hand, on the slow way. They never overlap.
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

    #[inline(always)]
    pub fn blocks(&self) -> impl Iterator<Item = &[u32]> {
        (self.blocks.iter()).map(|range| &self.starts[range.start as usize..range.end as usize])
    }

    /// Those of the bodies at `positions`, which are in the order of `bins`.
    #[inline(always)]
    pub fn find<S: Simd>(&mut self, simd: S, bins: &Bins, positions: &PositionChunk, substep: u32) {
        self.len = 0;
        self.blocks.clear();
        for (block, (x, y)) in (positions.first_block..).zip(positions.x.iter().zip(&*positions.y))
        {
            let first = self.len as u32;
            if let Some(table) = bins.table_of(block) {
                let keys = table.keys(Vectors::load(simd, x, y)).to_array();
                self.push_block(simd, (bins, table), block * LANES, &keys, substep);
            }
            self.make_room(1);
            self.starts[self.len] = VACANT_WINDOW;
            self.len += self.len % 2;
            self.blocks.push(first..self.len as u32);
        }
    }

    /// Adds the block at place `own`, whose agents are in the bins `keys` of `table`.
    #[inline(always)]
    fn push_block<S: Simd>(
        &mut self,
        simd: S,
        (bins, table): (&Bins, &BinTable),
        own: usize,
        keys: &Lanes<u32>,
        substep: u32,
    ) {
        let occupied = (table.places.end - own).min(LANES);
        let to_runs =
            [table.row_step.wrapping_neg(), 0, table.row_step].map(|rows| rows.wrapping_sub(1));
        if occupied == LANES
            && let Some(above) = RowWindows::of(simd, bins, table, keys, to_runs[0])
            && let Some(level) = RowWindows::of(simd, bins, table, keys, to_runs[1])
            && let Some(below) = RowWindows::of(simd, bins, table, keys, to_runs[2])
        {
            return self.push_rows([above, level, below], own as u32);
        }
        self.spans.clear();
        for to_run in to_runs {
            self.insert_lanes(bins, table, &keys[..occupied], to_run, substep);
        }
        for index in 0..self.spans.len() {
            for start in self.spans[index]
                .clone()
                .filter(|&start| start != own as i32)
            {
                self.make_room(1);
                self.starts[self.len] = start as u32;
                self.len += 1;
            }
        }
    }

    /// Short rows share windows, which must not count twice.
    #[inline(always)]
    fn push_rows(&mut self, mut rows: [RowWindows; 3], own: u32) {
        if !rows.is_sorted_by_key(|row| row.first) {
            rows.sort_unstable_by_key(|row| row.first);
        }
        self.make_room(3 * MOST_IN_A_ROW as usize + LANES);
        let mut taken = RowWindows::default();
        for row in rows {
            let known = taken.bits.unbounded_shr(row.first - taken.first);
            let itself = 1_u32.unbounded_shl(own.wrapping_sub(row.first));
            taken = RowWindows {
                bits: known | row.bits,
                ..row
            };
            self.push_bits(row.first, row.bits & !(known | itself));
        }
    }

    /// Eight are written however few there are, as a branch on the number could not be predicted.
    #[inline(always)]
    fn push_bits(&mut self, first: u32, mut bits: u32) {
        let mut next = self.len;
        self.len += bits.count_ones() as usize;
        loop {
            for start in &mut self.starts[next..next + LANES] {
                *start = first + bits.trailing_zeros();
                bits &= bits.wrapping_sub(1);
            }
            next += LANES;
            if bits == 0 {
                break;
            }
        }
    }

    #[inline(always)]
    fn make_room(&mut self, more: usize) {
        if self.len + more > self.starts.len() {
            self.starts.resize(self.starts.len() * 3 / 2, 0);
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
        substep: u32,
    ) {
        let longest = longest_run(table);
        let salt = scramble(substep ^ (self.blocks.len() as u32) << 16) as usize;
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

impl RowWindows {
    /// Those that pair a lane with a body in its run, which begins `to_run` from its key.
    #[inline(always)]
    fn of<S: Simd>(
        simd: S,
        bins: &Bins,
        table: &BinTable,
        keys: &Lanes<u32>,
        to_run: u32,
    ) -> Option<Self> {
        let first_key = keys[0].wrapping_add(to_run) & table.key_mask;
        let width = keys[LANES - 1] - keys[0] + RUN_BINS;
        let starts = (bins.starts(table)).get(first_key as usize..=(first_key + width) as usize)?;
        let last = starts.len().checked_sub(RUN_BINS as usize + 1)?;
        // A run's start and end come in one load. The keys rise, so `min` only spares a test.
        let mut runs = [u32x4::splat(simd, 0); LANES];
        for (run, key) in runs.iter_mut().zip(keys) {
            let bin = (key.wrapping_sub(keys[0]) as usize).min(last);
            *run = u32x4::from_slice(simd, &starts[bin..=bin + RUN_BINS as usize]);
        }
        let [a, b, c, d, e, f, g, h] = runs;
        let [near_starts, _, _, near_ends] = transpose_four(a, b, c, d);
        let [far_starts, _, _, far_ends] = transpose_four(e, f, g, h);
        let first = starts[0] - (LANES as u32 - 1);
        let origins = Bits::load_array(simd, LANE_NUMBERS) + first;
        let from = near_starts.combine(far_starts) - origins;
        let to = near_ends.combine(far_ends) - origins;
        if to.simd_ge(u32::BITS).any_true() {
            return None;
        }
        let one = Bits::splat(simd, 1);
        let (near, far) = ((one << to) - (one << from)).split();
        let halves = near | far;
        let quarters = halves | halves.reverse();
        let bits = quarters[0] | quarters[1];
        (bits.count_ones() <= MOST_IN_A_ROW).then_some(Self { first, bits })
    }
}
