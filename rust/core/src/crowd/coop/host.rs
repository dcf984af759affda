//! Sends the changes of a world to its peers.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::blocks::Record;
use super::message::{Message, MessageError};
use super::operation::Operation;
use super::outbox::Outbox;
use super::pacing::FRAMES_PER_BATCH;
use super::role::Role;
use crate::crowd::{World, WorldGrid};

/// A checksum costs about as much as a step, so it is taken only this often.
const FRAMES_PER_CHECKSUM: u64 = 60;
/// However often peers ask, the world is copied at most this often.
const FRAMES_PER_SNAPSHOT: u64 = 30;
/// The first use of new memory takes longer than the copy itself. So the memory for a snapshot is
/// gathered over several frames, this much in each.
const FRESH_BYTES_PER_FRAME: usize = 1 << 20;
/// Together with one more message, this many bytes fit the default buffer of a WebSocket.
const SMALL_WINDOW_BYTES: usize = 48_000;
const LARGE_WINDOW_BYTES: usize = 256_000;

/// The host's end of all connections. A peer is identified by any number.
#[derive(Default)]
pub struct Host {
    /// Whether the connection holds any number of messages. More of them may then be on their way,
    /// so that a lost packet slows a join less.
    has_large_buffers: bool,
    snapshot_memory: Vec<u8>,
    outboxes: BTreeMap<i32, Outbox>,
    /// The peers that must be told that their session is unknown.
    strangers: BTreeMap<i32, u32>,
    frame: u64,
    frames_in_batch: usize,
    next_snapshot: u64,
    /// The frame in which a checksum is due. It is `None` if the world has not changed since the
    /// last.
    next_checksum: Option<u64>,
}

impl Host {
    /// Creates a host for a connection that holds any number of messages until they are delivered.
    pub fn with_large_buffers() -> Self {
        Self {
            has_large_buffers: true,
            ..Self::default()
        }
    }

    /// Takes a message from a peer.
    pub fn receive(&mut self, peer: i32, bytes: &[u8]) -> Result<(), MessageError> {
        let (message, known) = (Message::read(bytes)?, self.outboxes.get_mut(&peer));
        match (message, known) {
            (Message::Block { .. } | Message::Unknown { .. }, _) => {
                return Err(MessageError::Foreign("only the authority may send it"));
            }
            (
                Message::Join { session }
                | Message::Received { session, .. }
                | Message::Leave { session },
                Some(known),
            ) if session < known.session => {
                return Err(MessageError::Replayed);
            }
            // A peer asks again until the first block arrives.
            (Message::Join { session }, Some(known)) if session == known.session => {}
            (Message::Join { session }, _) => _ = self.outboxes.insert(peer, Outbox::new(session)),
            (Message::Received { session, blocks }, Some(known)) if session == known.session => {
                known.confirm(blocks)?
            }
            (Message::Received { session, .. }, _) => _ = self.strangers.insert(peer, session),
            (Message::Leave { .. }, _) => _ = self.outboxes.remove(&peer),
        }
        Ok(())
    }

    /// Forgets the peers for which `is_connected` returns false.
    pub fn keep_peers(&mut self, is_connected: impl Fn(i32) -> bool) {
        self.outboxes.retain(|&peer, _| is_connected(peer));
        self.strangers.retain(|&peer, _| is_connected(peer));
    }

    /// Returns the bytes that are waiting to be sent to `peer`.
    pub fn backlog(&self, peer: i32) -> usize {
        self.outboxes.get(&peer).map_or(0, Outbox::waiting_bytes)
    }

    /// Makes `world` record its changes if any peer needs them. After this, give the world its grid
    /// and the [names](World::set_names) of its members, and call [`Self::end_frame`].
    pub fn prepare(&mut self, world: &mut World) {
        let is_needed = self
            .outboxes
            .values()
            .any(|own| own.is_streaming() || own.wants_snapshot());
        if is_needed != world.is_recording() {
            world.role = if is_needed {
                Role::Recording(Box::default())
            } else {
                Role::Alone
            };
            self.outboxes.values_mut().for_each(Outbox::start_over);
            self.frames_in_batch = 0;
        }
    }

    /// Call this between every two physics ticks. `send` gets each message with its peer.
    pub fn end_frame(
        &mut self,
        world: &mut World,
        grid: Option<WorldGrid>,
        mut send: impl FnMut(i32, Vec<u8>),
    ) {
        self.frame += 1;
        self.record_frame(world, grid);
        for (peer, session) in std::mem::take(&mut self.strangers) {
            send(peer, Message::Unknown { session }.write());
        }
        let window = if self.has_large_buffers {
            LARGE_WINDOW_BYTES
        } else {
            SMALL_WINDOW_BYTES
        };
        for (&peer, outbox) in &mut self.outboxes {
            outbox.flush(world.tick(), window, |message| send(peer, message));
        }
    }

    fn is_ready_to_copy(&mut self, world: &World, grid: Option<WorldGrid>) -> bool {
        if !self.outboxes.values().any(Outbox::wants_snapshot) {
            self.snapshot_memory = Vec::new();
            return false;
        }
        let (memory, wanted) = (&mut self.snapshot_memory, world.estimate_copy_bytes(grid));
        let missing = wanted.saturating_sub(memory.len());
        memory.reserve_exact(missing);
        memory.resize(memory.len() + missing.min(FRESH_BYTES_PER_FRAME), u8::MAX);
        missing <= FRESH_BYTES_PER_FRAME && self.frame >= self.next_snapshot
    }

    fn record_frame(&mut self, world: &mut World, grid: Option<WorldGrid>) -> Option<()> {
        let (journal, cell_size) = (world.journal()?, grid.map(|grid| grid.cell_size));
        if std::mem::take(&mut journal.is_broken) {
            self.outboxes.values_mut().for_each(Outbox::start_over);
        }
        // The end of a frame takes one byte.
        let has_changes = journal.operations.len() > self.frames_in_batch;
        if std::mem::replace(&mut journal.cell_size, cell_size) != cell_size {
            world.admit(&Operation::SetCellSize(cell_size.unwrap_or(1.0)));
        }
        let is_comparable = world.has_caught_up_with(grid);
        let copies = self.is_ready_to_copy(world, grid) && is_comparable;
        if has_changes {
            self.next_checksum
                .get_or_insert(self.frame + FRAMES_PER_CHECKSUM);
        }
        if self
            .next_checksum
            .take_if(|due| {
                self.frame >= *due
                    && is_comparable
                    && !copies
                    && self.frames_in_batch + 1 == FRAMES_PER_BATCH
            })
            .is_some()
        {
            let checksum = world.checksum_on(grid.map(|grid| grid.cells));
            world.admit(&Operation::Checksum(checksum));
        }
        world.admit(&Operation::EndFrame);
        self.frames_in_batch += 1;
        if self.frames_in_batch == FRAMES_PER_BATCH || copies {
            let bytes = std::mem::take(&mut world.journal()?.operations);
            if bytes.len() > std::mem::take(&mut self.frames_in_batch) {
                let batch = Rc::new(Record {
                    is_snapshot: false,
                    bytes,
                });
                self.outboxes.values_mut().for_each(|own| own.push(&batch));
            }
        }
        if copies {
            let snapshot = Rc::new(Record {
                is_snapshot: true,
                bytes: world.write_copy(grid, std::mem::take(&mut self.snapshot_memory)),
            });
            let waiting = self
                .outboxes
                .values_mut()
                .filter(|own| own.wants_snapshot());
            waiting.for_each(|own| own.push(&snapshot));
            self.next_snapshot = self.frame + FRAMES_PER_SNAPSHOT;
        }
        Some(())
    }
}
