//! Holds what a host still has to send to one peer, and sends no faster than that peer receives.

use std::collections::VecDeque;
use std::rc::Rc;

use super::blocks::{BLOCK_BYTES, Codec, MAX_BATCH_BYTES, Record};
use super::message::{Block, Message, MessageError};

/// A message counts as at least this long, which limits the number that are on their way.
const MIN_MESSAGE_BYTES: usize = 200;
/// A peer that has this many batches waiting gets a snapshot in their place.
const MAX_WAITING_BATCHES: usize = 1200;
/// A snapshot is spread over this many frames, unless that would be less than the bytes below in
/// each.
const FRAMES_PER_SNAPSHOT: usize = 90;
const MIN_SNAPSHOT_BYTES_PER_FRAME: usize = 3 * BLOCK_BYTES;

#[derive(Default)]
pub struct Outbox {
    pub session: u32,
    /// Batches are of no use to the peer until it has a snapshot.
    is_streaming: bool,
    records: VecDeque<Rc<Record>>,
    /// The bytes of the first record that have been sent.
    offset: usize,
    /// The bytes of the batches in `records`.
    backlog: usize,
    codec: Codec,
    received_blocks: u64,
    /// The length of each block that the peer has not confirmed.
    unconfirmed: VecDeque<usize>,
}

impl Outbox {
    pub fn new(session: u32) -> Self {
        Self {
            session,
            ..Self::default()
        }
    }

    pub fn is_streaming(&self) -> bool {
        self.is_streaming
    }

    /// A peer that has stalled gets no snapshot until it answers again.
    pub fn wants_snapshot(&self) -> bool {
        !self.is_streaming && self.unconfirmed.is_empty()
    }

    pub fn waiting_bytes(&self) -> usize {
        self.records.iter().map(|record| record.bytes.len()).sum()
    }

    pub fn push(&mut self, record: &Rc<Record>) {
        self.is_streaming |= record.is_snapshot;
        self.backlog += if record.is_snapshot {
            0
        } else {
            record.bytes.len()
        };
        self.records.push_back(Rc::clone(record));
        if !self.is_streaming
            || self.backlog > MAX_BATCH_BYTES
            || self.records.len() > MAX_WAITING_BATCHES
        {
            self.start_over();
        }
    }

    /// Drops what is waiting, so that the peer needs a snapshot.
    pub fn start_over(&mut self) {
        self.records.clear();
        (self.is_streaming, self.offset, self.backlog) = (false, 0, 0);
    }

    pub fn confirm(&mut self, blocks: u64) -> Result<(), MessageError> {
        let new = blocks
            .checked_sub(self.received_blocks)
            .ok_or(MessageError::Replayed)?;
        if new > self.unconfirmed.len() as u64 {
            return Err(MessageError::Malformed("it confirms more than was sent"));
        }
        self.unconfirmed.drain(..new as usize);
        self.received_blocks = blocks;
        Ok(())
    }

    /// Sends this frame's share of what is waiting, while fewer than `window` bytes are on their
    /// way.
    pub fn flush(&mut self, tick: u64, window: usize, mut send: impl FnMut(Vec<u8>)) {
        let mut snapshot_bytes = 0;
        while let Some(record) = self.records.front().cloned()
            && self.unconfirmed.iter().sum::<usize>() < window
            && !(record.is_snapshot
                && snapshot_bytes
                    >= MIN_SNAPSHOT_BYTES_PER_FRAME.max(record.bytes.len() / FRAMES_PER_SNAPSHOT))
        {
            let (start, end) = (
                self.offset,
                record.bytes.len().min(self.offset + BLOCK_BYTES),
            );
            let block = Block {
                is_snapshot: record.is_snapshot,
                is_first: start == 0,
                is_last: end == record.bytes.len(),
                compressed: &self
                    .codec
                    .compress(&record.bytes[start..end], record.is_snapshot),
            };
            self.offset = if block.is_last { 0 } else { end };
            self.records.pop_front_if(|_| block.is_last);
            match record.is_snapshot {
                true => snapshot_bytes += end - start,
                false => self.backlog -= end - start,
            }
            let index = self.received_blocks + self.unconfirmed.len() as u64;
            let message = Message::Block {
                session: self.session,
                index,
                tick,
                block,
            }
            .write();
            self.unconfirmed
                .push_back(message.len().max(MIN_MESSAGE_BYTES));
            send(message);
        }
    }
}
