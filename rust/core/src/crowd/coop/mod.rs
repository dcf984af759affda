//! Keeps the worlds of several players equal, with traffic that does not depend on the number of
//! agents.
//!
//! The world of the *host* records each *operation* that changes it. The world of each other *peer*
//! starts from a *snapshot*, and replays those operations. The operations of one physics tick of the
//! game are a *frame*, and a few frames are sent together as a *batch*. Snapshots and batches are
//! *records*, and a record travels in one or more *blocks*.
//!
//! The game carries the messages. It must deliver them reliably and in order.

mod blocks;
mod host;
mod message;
mod number_packing;
mod operation;
mod outbox;
mod pacing;
mod peer;
mod recording;
mod replay;
mod role;
mod snapshot;

pub use host::Host;
pub use message::{MAX_MESSAGE_BYTES, MessageError};
pub use operation::MemberNames;
pub use peer::Peer;
pub use replay::Played;
pub(super) use role::Role;
