//! Finds the neighbours that a block of eight agents is compared with.
//!
//! A block lies along a row of bins, and so do its neighbours in the rows above and below. A
//! *window* is eight consecutive places, and is identified by the first of them. Sliding a window
//! along a row pairs every lane with each of its neighbours in a few steps, with plain loads and no
//! sum across lanes.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::u32x4;

use crate::crowd::bodies::list::PositionChunk;
use crate::crowd::broadphase::bins::{BinTable, Bins};
use crate::crowd::geometry::lanes::{
    Bits, LANE_NUMBERS, LANES, Lanes, Vectors, scramble, transpose_four,
};

/// A *run* is the bodies in one bin and in the bin on either side of it.
const RUN_BINS: u32 = 3;
/// A row with more windows than this takes the slow path. Its agents are piled up or far apart.
const MAX_ROW_WINDOWS: u32 = 24;
/// This window holds no bodies. It pads a block's windows to an even number.
const VACANT_WINDOW: u32 = 0;

type Span = Range<i32>;

/// The windows of one row, with a bit for each place from `first` on.
#[derive(Clone, Copy, Default)]
struct RowWindows {
    first: u32,
    bits: u32,
}

/// The windows of a chunk of blocks.
pub struct Windows {
    /// The first place of each window. Only `len` entries are used, and the rest is room for
    /// writes.
    starts: Vec<u32>,
    len: usize,
    /// Each block's range in `starts`. Its length is even, because windows are tested in pairs.
    blocks: Vec<Range<u32>>,
    /// The first places of the current block's windows on the slow path. The spans never overlap.
    spans: Vec<Span>,
}

impl Windows {
    /// Reserves room for more than the usual number of windows, so that substeps do not allocate.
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

    /// Finds the windows of the bodies at `positions`, which are in the order of `bins`.
    #[inline(always)]
    pub fn find<S: Simd>(&mut self, simd: S, bins: &Bins, positions: &PositionChunk, substep: u32) {
        self.len = 0;
        self.blocks.clear();
        for (block, (x, y)) in (positions.first_block..).zip(positions.x.iter().zip(&*positions.y))
        {
            let first = self.len as u32;
            if let Some(table) = bins.table_of(block) {
                let keys = table.keys(Vectors::load(simd, x, y)).to_array();
                self.push_block(simd, bins, table, block * LANES, &keys, substep);
            }
            self.make_room(1);
            self.starts[self.len] = VACANT_WINDOW;
            self.len += self.len % 2;
            self.blocks.push(first..self.len as u32);
        }
    }

    /// Adds the windows of the block at place `own`, whose agents are in the bins `keys` of
    /// `table`.
    #[inline(always)]
    fn push_block<S: Simd>(
        &mut self,
        simd: S,
        bins: &Bins,
        table: &BinTable,
        own: usize,
        keys: &Lanes<u32>,
        substep: u32,
    ) {
        let occupied = (table.places.end - own).min(LANES);
        let to_runs =
            [table.row_step.wrapping_neg(), 0, table.row_step].map(|rows| rows.wrapping_sub(1));
        if occupied == LANES
            && let Some(above) = RowWindows::of(simd, bins, table, keys, to_runs[0])
            && let Some(middle) = RowWindows::of(simd, bins, table, keys, to_runs[1])
            && let Some(below) = RowWindows::of(simd, bins, table, keys, to_runs[2])
        {
            return self.push_rows([above, middle, below], own as u32);
        }
        self.spans.clear();
        for to_run in to_runs {
            self.insert_lanes(bins, table, &keys[..occupied], to_run, substep);
        }
        for index in 0..self.spans.len() {
            let span = self.spans[index].clone();
            for start in span.filter(|&start| start != own as i32) {
                self.make_room(1);
                self.starts[self.len] = start as u32;
                self.len += 1;
            }
        }
    }

    /// Adds each window once, although short rows can have windows in common.
    #[inline(always)]
    fn push_rows(&mut self, mut rows: [RowWindows; 3], own: u32) {
        if !rows.is_sorted_by_key(|row| row.first) {
            rows.sort_unstable_by_key(|row| row.first);
        }
        self.make_room(3 * MAX_ROW_WINDOWS as usize + LANES);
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

    /// Writes eight entries at a time however few are needed, because a branch on their number
    /// could not be predicted.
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

    /// This is the slow path, for runs that are far apart, wrap around the table, or are too long.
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
                // To limit the work in a pile, each substep tests a different part of the run.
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

/// Returns the most bodies of a run that are tested. It is more than three bins hold when the
/// smallest agents of the class are packed twice as tightly as they fit.
fn longest_run(table: &BinTable) -> usize {
    let ratio = table.class.largest / table.class.smallest;
    (8.0 * ratio * ratio) as usize
}

impl RowWindows {
    /// Returns the windows that pair each lane with the bodies in its run, which begins `to_run`
    /// bins from the lane's key. Returns `None` if the row needs the slow path.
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
        // One load reads a run's start and end. The keys ascend, so `min` only saves a bounds
        // check.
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
        (bits.count_ones() <= MAX_ROW_WINDOWS).then_some(Self { first, bits })
    }
}
