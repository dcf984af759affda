//! A stable counting sort on several threads, for keys that are nearly in order already.
//!
//! Each thread takes a range of keys, and reads only the stretches of the input that can hold such
//! keys. The result is the same however the keys are divided among the threads.

use std::ops::Range;

use smallvec::SmallVec;

use crate::crowd::geometry::lanes::{LANES, Lanes};
use crate::crowd::memory::resize_scratch;
use crate::crowd::workers::Workers;

/// The key of an item that is left out.
pub const NO_KEY: u32 = u32::MAX;
/// The number of blocks in one stretch of the input. It is small, because every section reads each
/// stretch that it has a key in.
const STRETCH: usize = 16;
/// A thread finds the keys of this many stretches at a time.
const STRETCHES_PER_JOB: usize = 16;
/// A thread's share needs at least this many items to save more time than it costs.
const MIN_SHARE: usize = 8192;

#[derive(Default)]
pub struct CountingSort {
    keys: Vec<Lanes<u32>>,
    /// The range that holds all keys of each stretch.
    extents: Vec<Range<u32>>,
}

/// A range of keys whose items are placed from `first_place` on.
pub struct Section {
    pub keys: Range<usize>,
    pub first_place: usize,
}

/// The range of keys that one thread sorts.
struct KeyShare<'a> {
    first_key: u32,
    starts: &'a mut [u32],
    /// After counting, only the length of this range is known. Its start is set afterwards.
    places: Range<usize>,
    order: &'a mut [u32],
}

impl CountingSort {
    /// Calls `find` for each part of the input, with the index of its first block and the keys to
    /// fill in.
    pub fn set_keys(
        &mut self,
        blocks: usize,
        workers: &mut Workers,
        find: impl Fn(usize, &mut [Lanes<u32>]) + Sync,
    ) {
        resize_scratch(&mut self.keys, blocks, [0; LANES]);
        self.extents.resize(blocks.div_ceil(STRETCH), 0..0);
        let jobs = (self.keys.chunks_mut(STRETCH * STRETCHES_PER_JOB))
            .zip(self.extents.chunks_mut(STRETCHES_PER_JOB));
        workers.for_each(jobs.enumerate(), |(index, (keys, extents))| {
            find(index * STRETCH * STRETCHES_PER_JOB, keys);
            for (keys, extent) in keys.chunks(STRETCH).zip(extents) {
                // As a signed number, `NO_KEY` is below all others.
                let (lowest, highest) = (keys.as_flattened().iter())
                    .fold((NO_KEY, -1), |(low, high), &key| {
                        (low.min(key), high.max(key.cast_signed()))
                    });
                *extent = lowest..(highest + 1).cast_unsigned();
            }
        });
    }

    /// Writes each key's first place to `starts`, and each place's item to `order`.
    pub fn sort(
        &self,
        sections: &[Section],
        starts: &mut [u32],
        mut order: &mut [u32],
        workers: &mut Workers,
    ) {
        let mut shares = self.share_out(sections, starts, workers.threads());
        workers.for_each(shares.iter_mut(), |share| self.count(share));
        let mut next = 0;
        for share in &mut shares {
            let is_opened = |section: &&Section| section.keys.start == share.first_key as usize;
            let opened = sections.iter().find(is_opened);
            let first = opened.map_or(next, |section| section.first_place);
            share.places = first..first + share.places.len();
            (share.order, order) = order[first - next..].split_at_mut(share.places.len());
            next = share.places.end;
        }
        workers.for_each(shares.iter_mut(), |share| self.place(share));
    }

    /// Divides the keys among the threads. The keys are nearly in order, so evenly spaced samples
    /// give shares of similar size. No share spans two sections.
    fn share_out<'a>(
        &self,
        sections: &[Section],
        mut starts: &'a mut [u32],
        threads: usize,
    ) -> SmallVec<[KeyShare<'a>; 16]> {
        let keys = self.keys.as_flattened();
        let count = threads.min(keys.len() / MIN_SHARE);
        let samples = (1..count).map(|index| keys[keys.len() / count * index] as usize);
        let mut ends: SmallVec<[usize; 16]> = samples.filter(|&key| key < starts.len()).collect();
        ends.extend(sections.iter().map(|section| section.keys.end));
        ends.sort_unstable();
        let (mut shares, mut first) = (SmallVec::new(), 0);
        for end in ends {
            if end > first {
                shares.push(KeyShare {
                    first_key: first as u32,
                    starts: starts.split_off_mut(..end - first).unwrap_or_default(),
                    places: 0..0,
                    order: &mut [],
                });
            }
            first = end;
        }
        shares
    }

    fn count(&self, share: &mut KeyShare) {
        share.starts.fill(0);
        let mut total = 0;
        for (_, keys) in self.stretches_of(share) {
            for key in keys {
                let index = key.wrapping_sub(share.first_key) as usize;
                if let Some(count) = share.starts.get_mut(index) {
                    *count += 1;
                    total += 1;
                }
            }
        }
        share.places = 0..total;
    }

    fn place(&self, share: &mut KeyShare) {
        let (first_key, first_place) = (share.first_key, share.places.start);
        let mut end = first_place as u32;
        for entry in &mut *share.starts {
            end += *entry;
            *entry = end;
        }
        // Filling each bin from its end leaves the entry at its start, and keeps the old order.
        for (first_item, keys) in self.stretches_of(share).rev() {
            for (index, key) in keys.iter().enumerate().rev() {
                if let Some(start) = share.starts.get_mut(key.wrapping_sub(first_key) as usize) {
                    *start -= 1;
                    share.order[*start as usize - first_place] = (first_item + index) as u32;
                }
            }
        }
    }

    /// Returns the first item and the keys of each stretch that may hold keys of `share`.
    fn stretches_of<'a>(
        &'a self,
        share: &KeyShare,
    ) -> impl DoubleEndedIterator<Item = (usize, &'a [u32])> + use<'a> {
        let own = share.first_key..share.first_key + share.starts.len() as u32;
        let stretches = self.keys.chunks(STRETCH).zip(&self.extents).enumerate();
        stretches
            .filter(move |(_, (_, extent))| extent.start < own.end && own.start < extent.end)
            .map(|(index, (keys, _))| (index * STRETCH * LANES, keys.as_flattened()))
    }
}
