//! The open list of every search.

use crate::grid::moves::Cost;

const DIGIT_BITS: u32 = 6;
const DIGITS: usize = 1 << DIGIT_BITS;
/// Eleven digits cover a cost; a power of two lets the compiler drop the bounds tests.
const PLACES: usize = 16;
const END: u32 = u32::MAX;

#[derive(Clone, Copy)]
struct Entry {
    key: Cost,
    item: u32,
    next: u32,
}

/// A radix heap: an exact priority queue for keys that never fall below the last one taken.
///
/// An entry waits in the bucket named by the highest digit in which its key differs from that
/// last key. Adding takes no comparison, and an entry moves about twice before it is taken. Equal
/// keys come out newest first, so a search dives through a plateau instead of filling it.
pub(crate) struct Queue {
    now: Cost,
    ties: Vec<u32>,
    /// The first entry of each bucket.
    heads: Box<[[u32; DIGITS]; PLACES]>,
    used_digits: [u64; PLACES],
    used_places: u16,
    entries: Vec<Entry>,
    free: u32,
}

impl Default for Queue {
    fn default() -> Self {
        Self {
            now: 0,
            ties: Vec::new(),
            heads: Box::new([[END; DIGITS]; PLACES]),
            used_digits: [0; PLACES],
            used_places: 0,
            entries: Vec::new(),
            free: END,
        }
    }
}

impl Queue {
    pub fn clear(&mut self) {
        while self.take_lowest_bucket().is_some() {}
        self.now = 0;
        self.ties.clear();
        self.entries.clear();
        self.free = END;
    }

    /// The last key taken. No entry has a lower one.
    pub fn now(&self) -> Cost {
        self.now
    }

    #[inline(always)]
    pub fn push(&mut self, key: Cost, item: u32) {
        debug_assert!(key >= self.now);
        if key == self.now {
            return self.ties.push(item);
        }
        let next = END;
        let entry = Entry { key, item, next };
        let slot = match self.entries.get_mut(self.free as usize) {
            Some(free) => {
                let next_free = std::mem::replace(free, entry).next;
                std::mem::replace(&mut self.free, next_free)
            }
            None => {
                self.entries.push(entry);
                self.entries.len() as u32 - 1
            }
        };
        self.file(slot, key);
    }

    #[inline(always)]
    pub fn pop(&mut self) -> Option<(Cost, u32)> {
        let item = match self.ties.pop() {
            Some(item) => item,
            None => self.advance()?,
        };
        Some((self.now, item))
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&*self.heads)
            + self.ties.capacity() * size_of::<u32>()
            + self.entries.capacity() * size_of::<Entry>()
    }

    /// Moves on to the lowest key, and spreads its bucket over the finer ones.
    #[inline(always)]
    fn advance(&mut self) -> Option<u32> {
        let first = self.take_lowest_bucket()?;
        let mut entry = self.entries[first as usize];
        self.now = entry.key;
        if entry.next == END {
            self.release(first);
            return Some(entry.item);
        }
        while let Some(next) = self.entries.get(entry.next as usize) {
            entry = *next;
            self.now = self.now.min(entry.key);
        }
        let mut slot = first;
        while let Some(&Entry { key, item, next }) = self.entries.get(slot as usize) {
            if key == self.now {
                self.ties.push(item);
                self.release(slot);
            } else {
                self.file(slot, key);
            }
            slot = next;
        }
        self.ties.pop()
    }

    #[inline(always)]
    fn file(&mut self, slot: u32, key: Cost) {
        let place = ((key ^ self.now) | 1).ilog2() / DIGIT_BITS;
        let digit = (key >> (place * DIGIT_BITS)) as usize % DIGITS;
        let place = place as usize % PLACES;
        self.entries[slot as usize].next = std::mem::replace(&mut self.heads[place][digit], slot);
        self.used_digits[place] |= 1 << digit;
        self.used_places |= 1 << place;
    }

    #[inline(always)]
    fn release(&mut self, slot: u32) {
        self.entries[slot as usize].next = std::mem::replace(&mut self.free, slot);
    }

    #[inline(always)]
    fn take_lowest_bucket(&mut self) -> Option<u32> {
        let place = self.used_places.trailing_zeros() as usize;
        let digits = self.used_digits.get_mut(place)?;
        let digit = digits.trailing_zeros() as usize % DIGITS;
        *digits &= *digits - 1;
        self.used_places ^= u16::from(*digits == 0) << place;
        Some(std::mem::replace(&mut self.heads[place][digit], END))
    }
}
