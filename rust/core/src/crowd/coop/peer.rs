//! Receives the changes of a host, and replays them.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicU32, Ordering};

use super::blocks::{Codec, MAX_BATCH_BYTES, MAX_SNAPSHOT_BYTES, Record};
use super::message::{Block, Message, MessageError};
use super::operation::Operation;
use super::pacing::Pacing;
use super::replay::{Played, ReplayError};
use crate::crowd::World;

/// A peer confirms what it has received after this many ticks or bytes.
const TICKS_PER_CONFIRMATION: u32 = 30;
const BYTES_PER_CONFIRMATION: usize = 4000;
/// A peer that gets no answer asks to join again after this many ticks.
const TICKS_PER_REQUEST: u32 = 120;
/// A peer that is further behind than this asks for a snapshot instead of catching up.
const MAX_WAITING_FRAMES: usize = 3600;
const MAX_WAITING_BYTES: usize = MAX_SNAPSHOT_BYTES + MAX_BATCH_BYTES;
/// The wait before a new session doubles with each failure in a row, up to this many ticks.
const LONGEST_WAIT: u32 = 1800;

/// The numbers go on from one `Peer` to the next, because a host may still know the earlier one.
static NEXT_SESSION: AtomicU32 = AtomicU32::new(1);

/// A peer's end of its connection to the host.
#[derive(Default)]
pub struct Peer {
    session: Session,
    /// The number of sessions that have failed since the world was last found equal to the host's.
    failures: u32,
    /// The reason why the last session failed, until it is reported.
    failure: Option<String>,
}

struct Session {
    number: u32,
    /// The ticks until the next message to the host.
    wait: u32,
    blocks: u64,
    unconfirmed_bytes: usize,
    codec: Codec,
    unfinished: Option<Record>,
    records: VecDeque<Record>,
    /// The bytes of the first record that have been replayed.
    offset: usize,
    waiting_frames: usize,
    waiting_bytes: usize,
    pacing: Pacing,
    host_tick: u64,
}

impl Default for Session {
    fn default() -> Self {
        Self {
            number: NEXT_SESSION.fetch_add(1, Ordering::Relaxed),
            wait: 0,
            blocks: 0,
            unconfirmed_bytes: 0,
            codec: Codec::default(),
            unfinished: None,
            records: VecDeque::new(),
            offset: 0,
            waiting_frames: 0,
            waiting_bytes: 0,
            pacing: Pacing::default(),
            host_tick: 0,
        }
    }
}

impl Peer {
    /// Takes a message from the host.
    pub fn receive(&mut self, bytes: &[u8]) -> Result<(), MessageError> {
        let own = &mut self.session;
        match Message::read(bytes)? {
            Message::Join { .. } | Message::Received { .. } | Message::Leave { .. } => {
                return Err(MessageError::Foreign("it is meant for the authority"));
            }
            // This was on its way when the session ended.
            Message::Block { session, .. } | Message::Unknown { session }
                if session < own.number => {}
            Message::Block { session, .. } | Message::Unknown { session }
                if session > own.number =>
            {
                return Err(MessageError::Foreign("it is meant for another peer"));
            }
            Message::Unknown { .. } => self.fail("the host has started again".into()),
            Message::Block { index, .. } if index < own.blocks => {
                return Err(MessageError::Replayed);
            }
            Message::Block { index, .. } if index > own.blocks => {
                self.fail("a message from the host is missing".into())
            }
            Message::Block { tick, block, .. } => {
                let content = own.codec.decompress(block.compressed, block.is_snapshot);
                let content =
                    content.ok_or(MessageError::Malformed("it cannot be decompressed"))?;
                (own.blocks, own.host_tick) = (own.blocks + 1, tick);
                own.unconfirmed_bytes += bytes.len();
                own.wait = own.wait.min(TICKS_PER_CONFIRMATION);
                if let Err(cause) = own.add(&block, &content) {
                    self.fail(format!("the host sent something impossible: {cause}"));
                    return Err(MessageError::Malformed(cause));
                } else if own.waiting_frames > MAX_WAITING_FRAMES
                    || own.waiting_bytes > MAX_WAITING_BYTES
                {
                    self.fail("it has fallen too far behind".into());
                }
            }
        }
        Ok(())
    }

    /// Call this once in each tick. Returns a message for the host, if one is due.
    pub fn next_message(&mut self) -> Option<Vec<u8>> {
        let own = &mut self.session;
        own.wait = own.wait.saturating_sub(1);
        if own.wait > 0 && own.unconfirmed_bytes < BYTES_PER_CONFIRMATION {
            return None;
        }
        let session = own.number;
        let message;
        (message, own.wait) = match own.blocks {
            0 => (Message::Join { session }, TICKS_PER_REQUEST),
            blocks => (
                Message::Received { session, blocks },
                TICKS_PER_CONFIRMATION,
            ),
        };
        own.unconfirmed_bytes = 0;
        Some(message.write())
    }

    /// Returns the message that tells the host to stop sending.
    pub fn leave(self) -> Vec<u8> {
        Message::Leave {
            session: self.session.number,
        }
        .write()
    }

    /// Call this once in each tick. Returns the number of frames to replay in it. A game that is
    /// paused takes only snapshots.
    pub fn frames_due(&mut self, is_paused: bool) -> usize {
        let own = &mut self.session;
        if self.failure.is_some() || own.records.front().is_some_and(|record| record.is_snapshot) {
            1
        } else if is_paused {
            0
        } else {
            own.pacing.frames_due(own.waiting_frames)
        }
    }

    /// Replays one operation in `world`, which must be [following](World::follow). Returns `None`
    /// if none is waiting.
    pub fn replay_next(&mut self, world: &mut World) -> Option<Played> {
        if self.failure.is_none() {
            match self.session.replay_next(world)? {
                Ok(played) => {
                    self.failures *= u32::from(played != Played::Verified);
                    return Some(played);
                }
                Err(cause) => self.fail(cause.to_string()),
            }
        }
        self.failure.take().map(Played::Desynchronized)
    }

    /// Returns the ticks by which `world` is behind the latest one that the host has told of.
    pub fn delay(&self, world: &World) -> u64 {
        self.session.host_tick.saturating_sub(world.tick())
    }

    fn fail(&mut self, cause: String) {
        let wait = TICKS_PER_CONFIRMATION.saturating_mul(2_u32.saturating_pow(self.failures) - 1);
        self.session = Session {
            wait: wait.min(LONGEST_WAIT),
            ..Session::default()
        };
        (self.failures, self.failure) = (self.failures.saturating_add(1), Some(cause));
    }
}

impl Session {
    fn add(&mut self, block: &Block, content: &[u8]) -> Result<(), &'static str> {
        if block.is_first {
            self.unfinished = Some(Record {
                is_snapshot: block.is_snapshot,
                bytes: Vec::new(),
            });
        }
        let record = self.unfinished.as_mut().ok_or("a record has no start")?;
        let limit = if record.is_snapshot {
            MAX_SNAPSHOT_BYTES
        } else {
            MAX_BATCH_BYTES
        };
        if record.bytes.len() + content.len() > limit {
            return Err("a record is longer than the limit");
        }
        record.bytes.extend(content);
        if let Some(record) = self.unfinished.take_if(|_| block.is_last) {
            self.waiting_frames += if record.is_snapshot {
                1
            } else {
                count_frames(&record.bytes).ok_or("a change cannot be read")?
            };
            self.waiting_bytes += record.bytes.len();
            self.records.push_back(record);
        }
        Ok(())
    }

    fn replay_next(&mut self, world: &mut World) -> Option<Result<Played, ReplayError>> {
        let record = self.records.front()?;
        let (played, rest) = if record.is_snapshot {
            self.pacing.catch_up();
            let played = world.read_copy(&record.bytes).map(|()| Played::Snapshot);
            (played.map_err(ReplayError::from), 0)
        } else {
            let (operation, rest) = postcard::take_from_bytes(&record.bytes[self.offset..]).ok()?;
            (world.replay(operation), rest.len())
        };
        self.waiting_frames -=
            usize::from(matches!(played, Ok(Played::Snapshot | Played::EndOfFrame)));
        self.offset = record.bytes.len() - rest;
        if rest == 0 {
            self.waiting_bytes -= std::mem::take(&mut self.offset);
            self.records.pop_front();
        }
        Some(played)
    }
}

/// Returns `None` unless the bytes are one or more whole frames.
fn count_frames(mut batch: &[u8]) -> Option<usize> {
    let (mut frames, mut is_whole) = (0, false);
    while !batch.is_empty() {
        let operation;
        (operation, batch) = postcard::take_from_bytes(batch).ok()?;
        is_whole = matches!(operation, Operation::EndFrame);
        frames += usize::from(is_whole);
    }
    is_whole.then_some(frames)
}
