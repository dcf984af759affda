//! Turns messages into bytes and back. docs/co-op.md describes the format.

use serde::{Deserialize, Serialize};

use super::operation::encode;

/// No message is longer than this, which every kind of connection can carry.
pub const MAX_MESSAGE_BYTES: usize = 16_000;

const MAGIC: [u8; 2] = *b"Sh";
/// Two releases may simulate differently, so only the same one can follow a host.
const RELEASE: [u8; 3] = [
    number(env!("CARGO_PKG_VERSION_MAJOR")),
    number(env!("CARGO_PKG_VERSION_MINOR")),
    number(env!("CARGO_PKG_VERSION_PATCH")),
];

/// A *session* is one attempt of one peer to follow the host. Each has a higher number than the
/// last.
#[derive(Serialize, Deserialize)]
pub enum Message<'a> {
    /// A peer asks for a snapshot and for everything after it.
    Join {
        session: u32,
    },
    /// A peer has received this many blocks.
    Received {
        session: u32,
        blocks: u64,
    },
    Leave {
        session: u32,
    },
    /// The host does not know the session, for example because its level has been loaded again.
    Unknown {
        session: u32,
    },
    Block {
        session: u32,
        /// The number of earlier blocks in the session.
        index: u64,
        /// The tick that the host's world had when it sent this.
        tick: u64,
        #[serde(borrow)]
        block: Block<'a>,
    },
}

#[derive(Serialize, Deserialize)]
pub struct Block<'a> {
    pub is_snapshot: bool,
    /// Whether the block starts a record. That discards an unfinished one.
    pub is_first: bool,
    pub is_last: bool,
    pub compressed: &'a [u8],
}

/// The reason why a message was refused. A refused message changes nothing.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum MessageError {
    /// The message has this many bytes.
    #[error("it has {0} bytes, and the limit is {MAX_MESSAGE_BYTES}")]
    Oversized(usize),
    /// The message cannot be read, for this reason.
    #[error("it is malformed: {0}")]
    Malformed(&'static str),
    /// The message is from this release.
    #[error("it is from Shamble {}.{}.{}, and this is {}; all players need the same version", .0[0], .0[1], .0[2], env!("CARGO_PKG_VERSION"))]
    OtherVersion([u8; 3]),
    /// The message, or a later one, has been received before.
    #[error("it is replayed: it has been received before")]
    Replayed,
    /// The message is valid, but not for this receiver.
    #[error("it is foreign: {0}")]
    Foreign(&'static str),
}

const fn number(text: &str) -> u8 {
    match u8::from_str_radix(text, 10) {
        Ok(number) => number,
        Err(_) => panic!("a part of the version is above 255"),
    }
}

impl<'a> Message<'a> {
    pub fn write(&self) -> Vec<u8> {
        let mut bytes = [&MAGIC[..], &RELEASE].concat();
        encode(self, &mut bytes);
        bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
        bytes
    }

    pub fn read(bytes: &'a [u8]) -> Result<Self, MessageError> {
        use MessageError::Malformed;
        if bytes.len() > MAX_MESSAGE_BYTES {
            return Err(MessageError::Oversized(bytes.len()));
        }
        let rest = bytes
            .strip_prefix(&MAGIC)
            .ok_or(Malformed("it is not a message of Shamble"))?;
        let (&release, rest) = rest
            .split_first_chunk()
            .ok_or(Malformed("it is too short"))?;
        if release != RELEASE {
            return Err(MessageError::OtherVersion(release));
        }
        let (content, checksum) = rest
            .split_last_chunk::<4>()
            .ok_or(Malformed("it is too short"))?;
        if crc32fast::hash(&bytes[..bytes.len() - checksum.len()]).to_le_bytes() != *checksum {
            return Err(Malformed("its checksum is wrong"));
        }
        match postcard::take_from_bytes(content) {
            Ok((message, [])) => Ok(message),
            _ => Err(Malformed("a value cannot be read")),
        }
    }
}
