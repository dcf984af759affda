//! The priority queue that the searches use as their open list.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::grid::moves::{Cost, UNREACHED};

/// This many bands, starting with the current one, have their own list.
const RING: usize = 256;

/// Once this many entries have been taken from a band, its new entries are sorted. With nearly
/// equal costs a whole search fits in one band, and would otherwise expand its cells many times.
const CROWDED: usize = 1024;

/// Each entry holds the low 32 bits of a key, and an item.
pub(crate) type Band = Vec<(u32, u32)>;

/// A bucket queue for keys that never fall below the current band.
///
/// Keys are grouped into ranges called bands. Bands are served in order, but the entries of a band
/// are not sorted, so nothing is compared and the processor can work on several entries at once. A
/// search stays exact by finishing the band in which it finds its goal. Entries that tie with the
/// last key taken come out first, newest first, so that a search crosses a plateau of equal keys
/// instead of filling it.
pub(crate) struct Queue {
    /// A key's band is the key shifted right by this many bits.
    band_bits: u32,
    /// This is the lowest key of the current band.
    floor: Cost,
    /// A band has memory only while its bit in `used` is set.
    ring: [Band; RING],
    used: [u64; RING / 64],
    /// These buffers come from recent bands, so they are likely to be in the processor's cache.
    spare: Vec<Band>,
    /// This is the index of the current band in `ring`.
    slot: usize,
    /// This many entries have been taken from the current band.
    taken: usize,
    last_key: Cost,
    ties: Vec<u32>,
    /// This holds the entries of bands beyond the ring, and the late entries of a crowded band.
    sorted: BinaryHeap<Reverse<(Cost, u32)>>,
}

impl Default for Queue {
    fn default() -> Self {
        Self {
            band_bits: 0,
            floor: 0,
            ring: [const { Vec::new() }; RING],
            spare: Vec::new(),
            used: [0; RING / 64],
            slot: 0,
            taken: 0,
            last_key: UNREACHED,
            ties: Vec::new(),
            sorted: BinaryHeap::new(),
        }
    }
}

impl Queue {
    /// Empties the queue. The band width becomes `width`, rounded down to a power of two.
    pub fn reset(&mut self, width: Cost) {
        while let Some(bands) = self.bands_to_next() {
            self.recycle((self.slot + bands as usize) % RING);
        }
        self.ties.clear();
        self.sorted.clear();
        self.band_bits = width.ilog2();
        (self.floor, self.slot, self.taken, self.last_key) = (0, 0, 0, UNREACHED);
    }

    /// Returns the first key beyond the current band.
    #[inline(always)]
    pub fn horizon(&self) -> Cost {
        self.floor + (1 << self.band_bits)
    }

    #[inline(always)]
    pub fn push(&mut self, key: Cost, item: u32) {
        if key == self.last_key {
            self.ties.push(item);
        } else if self.taken >= CROWDED && key < self.horizon() {
            self.push_sorted(key, item);
        } else {
            self.push_in_turn(key, item);
        }
    }

    /// Adds an entry at the end of its band, even if it ties with the last key taken.
    #[inline(always)]
    pub fn push_in_turn(&mut self, key: Cost, item: u32) {
        if key - self.floor >= (RING as Cost) << self.band_bits {
            return self.push_sorted(key, item);
        }
        let slot = (key >> self.band_bits) as usize % RING;
        let band = &mut self.ring[slot];
        if band.len() < band.capacity() {
            band.push((key as u32, item));
        } else {
            self.push_growing(slot, (key as u32, item));
        }
    }

    /// Passes the whole current band to `serve`, which may push only to later bands.
    #[inline(always)]
    pub fn serve_band(&mut self, serve: impl FnOnce(&mut Self, &Band)) {
        while let Some((key, item)) = self.pop_sorted() {
            self.push_in_turn(key, item);
        }
        let mut band = std::mem::take(&mut self.ring[self.slot]);
        serve(self, &band);
        band.clear();
        self.ring[self.slot] = band;
    }

    /// Takes an entry of the current band.
    #[inline(always)]
    pub fn pop(&mut self) -> Option<(Cost, u32)> {
        if let Some(item) = self.ties.pop() {
            return Some((self.last_key, item));
        }
        let Some(&(low_half, item)) = self.ring[self.slot % RING].get(self.taken) else {
            return self.pop_sorted();
        };
        self.taken += 1;
        self.last_key = self.floor + Cost::from(low_half.wrapping_sub(self.floor as u32));
        Some((self.last_key, item))
    }

    /// Moves on from an emptied band to the next band with entries. Returns false if there is none.
    #[inline]
    pub fn next_band(&mut self) -> bool {
        self.recycle(self.slot);
        self.taken = 0;
        let near = self
            .bands_to_next()
            .map(|bands| (self.floor >> self.band_bits) + bands);
        let sorted = (self.sorted.peek()).map(|Reverse((key, _))| key >> self.band_bits);
        let band = near.unwrap_or(UNREACHED).min(sorted.unwrap_or(UNREACHED));
        if band == UNREACHED {
            return false;
        }
        (self.floor, self.slot) = (band << self.band_bits, band as usize % RING);
        true
    }

    /// Returns all waiting items, and possibly some that have already been taken.
    pub fn items(&self) -> impl Iterator<Item = u32> {
        let near = self.ring.iter().flatten().map(|(_, item)| item);
        let sorted = self.sorted.iter().map(|Reverse((_, item))| item);
        near.chain(sorted).chain(&self.ties).copied()
    }

    pub fn bytes(&self) -> usize {
        let near: usize = self.ring.iter().chain(&self.spare).map(Vec::capacity).sum();
        size_of_val(&self.ring) + 8 * near + 4 * self.ties.capacity() + 16 * self.sorted.capacity()
    }

    #[inline(always)]
    fn pop_sorted(&mut self) -> Option<(Cost, u32)> {
        if self.sorted.peek()?.0.0 >= self.horizon() {
            return None;
        }
        let Reverse((key, item)) = self.sorted.pop()?;
        self.last_key = key;
        Some((key, item))
    }

    #[cold]
    #[inline(never)]
    fn push_growing(&mut self, slot: usize, entry: (u32, u32)) {
        if self.ring[slot].capacity() == 0 {
            self.ring[slot] = self.spare.pop().unwrap_or_default();
            self.used[slot / 64] |= 1 << (slot % 64);
        }
        self.ring[slot].push(entry);
    }

    #[inline(always)]
    fn recycle(&mut self, slot: usize) {
        let mut band = std::mem::take(&mut self.ring[slot]);
        self.used[slot / 64] &= !(1 << (slot % 64));
        if band.capacity() > 0 {
            band.clear();
            self.spare.push(band);
        }
    }

    #[cold]
    #[inline(never)]
    fn push_sorted(&mut self, key: Cost, item: u32) {
        self.sorted.push(Reverse((key, item)));
    }

    #[inline(always)]
    fn bands_to_next(&self) -> Option<Cost> {
        let mut bands = 0;
        while bands < RING {
            let slot = (self.slot + bands) % RING;
            match self.used[slot / 64] >> (slot % 64) {
                0 => bands += 64 - slot % 64,
                used => return Some(bands as Cost + Cost::from(used.trailing_zeros())),
            }
        }
        None
    }
}
