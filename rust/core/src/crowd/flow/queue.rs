//! The queue of cells that a wave has yet to settle, sorted by cost to a quarter of a cell.

use glam::{IVec2, Vec4};
use serde::{Deserialize, Serialize};

const BUCKETS_PER_CELL: f32 = 4.0;
const BUCKETS: usize = 256;
const END: u32 = u32::MAX;

/// This stores a cell of the padded layout in half the memory of an `IVec2`.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct ShortCell(u16, u16);

impl ShortCell {
    #[inline]
    pub fn of(cell: IVec2) -> Self {
        Self(cell.x as u16, cell.y as u16)
    }

    #[inline]
    pub fn get(self) -> IVec2 {
        IVec2::new(self.0.into(), self.1.into())
    }
}

/// The queue is a ring of buckets. Each bucket is a linked list in one shared pool, so that
/// hundreds of fields take little memory.
#[derive(Clone, Serialize, Deserialize)]
#[serde(from = "SavedQueue", into = "SavedQueue")]
pub struct WaveQueue {
    /// These are the first and the last link of each bucket.
    ends: [[u32; 2]; BUCKETS],
    /// Each link holds a cell and the index of the next link.
    links: Vec<(ShortCell, u32)>,
    /// This is the head of the list of unused links.
    free: u32,
    /// This is the current bucket, counted from cost zero.
    bucket: u64,
    len: usize,
}

impl Default for WaveQueue {
    fn default() -> Self {
        Self {
            ends: [[END; 2]; BUCKETS],
            links: Vec::new(),
            free: END,
            bucket: 0,
            len: 0,
        }
    }
}

impl WaveQueue {
    /// Empties the queue, for cells that cost `min_cost` or more.
    pub fn restart(&mut self, min_cost: f32) {
        self.links.clear();
        (self.ends, self.free) = ([[END; 2]; BUCKETS], END);
        (self.bucket, self.len) = (bucket_of(min_cost), 0);
    }

    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// A cell that costs too much for the ring goes into the last bucket. Check [`Self::is_due`]
    /// after popping a cell, and push it again if it came too early.
    #[inline]
    pub fn push(&mut self, cell: ShortCell, cost: f32) {
        let ahead = bucket_of(cost).saturating_sub(self.bucket);
        self.push_ahead(cell, ahead.min(BUCKETS as u64 - 1));
    }

    #[inline]
    pub fn pop(&mut self) -> Option<ShortCell> {
        self.len = self.len.checked_sub(1)?;
        while self.ends[self.bucket as usize % BUCKETS][0] == END {
            self.bucket += 1;
        }
        let first = &mut self.ends[self.bucket as usize % BUCKETS][0];
        let (cell, next) = &mut self.links[*first as usize];
        (self.free, *first, *next) = (*first, *next, self.free);
        Some(*cell)
    }

    /// Returns the cell that comes next but one, if it is in the current bucket.
    #[inline]
    pub fn second(&self) -> Option<ShortCell> {
        let first = self.ends[self.bucket as usize % BUCKETS][0];
        let (_, second) = self.links.get(first as usize)?;
        Some(self.links.get(*second as usize)?.0)
    }

    #[inline]
    pub fn is_due(&self, cost: f32) -> bool {
        bucket_of(cost) <= self.bucket
    }

    /// Returns each cell, with the number of buckets that it is ahead of the current bucket.
    pub fn entries(&self) -> impl Iterator<Item = (u8, ShortCell)> {
        (0..=u8::MAX).flat_map(move |ahead| {
            let first = self.ends[(self.bucket as usize + usize::from(ahead)) % BUCKETS][0];
            let link = |at: u32| self.links.get(at as usize);
            std::iter::successors(link(first), move |(_, next)| link(*next))
                .map(move |(cell, _)| (ahead, *cell))
        })
    }

    #[inline]
    fn push_ahead(&mut self, cell: ShortCell, ahead: u64) {
        let link = match self.links.get_mut(self.free as usize) {
            Some(free) => std::mem::replace(&mut self.free, std::mem::replace(free, (cell, END)).1),
            None => {
                self.links.push((cell, END));
                self.links.len() as u32 - 1
            }
        };
        let [first, last] = &mut self.ends[(self.bucket + ahead) as usize % BUCKETS];
        match *first {
            END => *first = link,
            _ => self.links[*last as usize].1 = link,
        }
        *last = link;
        self.len += 1;
    }
}

/// Returns one bit for each of four cells, which is set if its new cost lies in a lower bucket.
#[inline(always)]
pub fn change_bucket(old: Vec4, new: Vec4) -> u32 {
    (new * BUCKETS_PER_CELL)
        .cmplt((old * BUCKETS_PER_CELL).floor())
        .bitmask()
}

#[inline]
pub fn bucket_of(cost: f32) -> u64 {
    (cost * BUCKETS_PER_CELL) as i64 as u64
}

#[derive(Serialize, Deserialize)]
struct SavedQueue(u64, Vec<(u8, ShortCell)>);

impl From<WaveQueue> for SavedQueue {
    fn from(queue: WaveQueue) -> Self {
        Self(queue.bucket, queue.entries().collect())
    }
}

impl From<SavedQueue> for WaveQueue {
    fn from(SavedQueue(bucket, entries): SavedQueue) -> Self {
        let mut queue = Self {
            // No real cost comes near this limit, which keeps the counter from overflowing.
            bucket: bucket.min(1 << 60),
            ..Self::default()
        };
        (entries.into_iter()).for_each(|(ahead, cell)| queue.push_ahead(cell, ahead.into()));
        queue
    }
}
