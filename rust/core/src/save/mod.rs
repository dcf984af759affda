//! Turns saved states into bytes and back. docs/saves.md describes the format.
//!
//! Every value is stored under the name of its field or variant, so those names are part of the
//! format. A new field needs `#[serde(default)]`, and earlier saves then load without it.

pub(crate) mod column;
mod format_1;
pub(crate) mod sorted_keys;

use std::io::{self, BufWriter, Write};

use serde::Serialize;
use serde::de::DeserializeOwned;

const MAGIC: &[u8] = b"SHAMBLE";
/// A new field does not need a new version. A change to the meaning of a field does.
const VERSION: u32 = 2;
const SUBJECT_AT: usize = MAGIC.len();
const VERSION_AT: usize = SUBJECT_AT + 1;
const LENGTH_AT: usize = VERSION_AT + size_of::<u32>();
const HEADER: usize = LENGTH_AT + size_of::<u64>();
const CHECKSUM: usize = size_of::<u32>();
/// Deeper nesting than this is refused, so that damaged bytes cannot overflow the stack.
const MAX_DEPTH: usize = 32;

/// What a save holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Subject {
    /// The cells of a grid.
    Grid = 1,
    /// A crowd that is measured in pixels.
    Crowd2d = 2,
    /// A crowd that is measured in metres.
    Crowd3d = 3,
    /// A grid and all of its crowds.
    World = 4,
}

impl Subject {
    const ALL: [Self; 4] = [Self::Grid, Self::Crowd2d, Self::Crowd3d, Self::World];

    fn name(self) -> &'static str {
        match self {
            Self::Grid => "a grid",
            Self::Crowd2d => "a 2D crowd",
            Self::Crowd3d => "a 3D crowd",
            Self::World => "a crowd world",
        }
    }
}

/// The reason why a load was refused. A refused load changes nothing.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum SaveError {
    /// The bytes do not start with the header of a save.
    #[error("the bytes are not a saved state of Shamble")]
    Foreign,
    /// The bytes are a save of something else.
    #[error("the bytes are the state of {}, not of {}", found.name(), wanted.name())]
    OtherSubject {
        /// What the bytes hold.
        found: Subject,
        /// What the caller tried to load.
        wanted: Subject,
    },
    /// A later release wrote the bytes, in this version of the format.
    #[error("the bytes are in format {0}, from a newer Shamble; this one reads up to {VERSION}")]
    Newer(u32),
    /// A later release wrote the bytes, and loading them would lose the field with this name.
    #[error("the bytes are from a newer Shamble; this one does not know `{0}`")]
    UnknownField(String),
    /// The bytes end too early. The number is their length.
    #[error("the saved state is truncated: it ends after {0} bytes")]
    Truncated(usize),
    /// The checksum is wrong, or the bytes describe something impossible.
    #[error("the saved state is damaged: {0}")]
    Damaged(&'static str),
    /// The save is intact, but it needs a crowd, a kind or a grid that the game does not have.
    #[error("the saved state does not fit: {0}")]
    Mismatch(String),
}

impl SaveError {
    /// Returns the reason alone, for bytes that are not a saved state to the user.
    pub(crate) fn cause(&self) -> &str {
        match self {
            Self::Damaged(cause) => cause,
            _ => "it has an unknown value",
        }
    }
}

/// Refuses a save as damaged unless `condition` is true.
pub(crate) fn require(condition: bool, cause: &'static str) -> Result<(), SaveError> {
    condition.then_some(()).ok_or(SaveError::Damaged(cause))
}

pub(crate) fn write(subject: Subject, value: &impl Serialize) -> Vec<u8> {
    let mut bytes = [MAGIC, &[subject as u8], &VERSION.to_le_bytes(), &[0; 8]].concat();
    encode(&mut bytes, value);
    let length = (bytes.len() + CHECKSUM) as u64;
    bytes[LENGTH_AT..HEADER].copy_from_slice(&length.to_le_bytes());
    bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
    bytes
}

/// Reads a save in any version of the format. The caller must still check the values.
pub(crate) fn read<T: DeserializeOwned>(bytes: &[u8], subject: Subject) -> Result<T, SaveError> {
    match open(bytes, subject)? {
        (1, content) => decode(&format_1::convert(content, subject)?),
        (_, content) => decode(content),
    }
}

/// Returns the CRC-32 of the bytes that `value` would be saved as, without storing them.
pub(crate) fn checksum(value: &impl Serialize) -> u32 {
    struct Hasher(crc32fast::Hasher);
    impl Write for Hasher {
        fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
            self.0.update(bytes);
            Ok(bytes.len())
        }

        fn flush(&mut self) -> io::Result<()> {
            Ok(())
        }
    }
    let mut hasher = Hasher(crc32fast::Hasher::new());
    encode(&mut BufWriter::new(&mut hasher), value);
    hasher.0.finalize()
}

fn encode(writer: &mut impl Write, value: &impl Serialize) {
    rmp_serde::encode::write_named(writer, value).expect("writing to memory cannot fail");
}

fn decode<T: DeserializeOwned>(content: &[u8]) -> Result<T, SaveError> {
    let mut reader = rmp_serde::Deserializer::from_read_ref(content);
    reader.set_max_depth(MAX_DEPTH);
    let mut unknown = None;
    let value = serde_ignored::deserialize(&mut reader, |field| {
        unknown.get_or_insert_with(|| field.to_string());
    });
    match unknown {
        Some(field) => Err(SaveError::UnknownField(field)),
        None => value.map_err(|_| SaveError::Damaged("a value cannot be read")),
    }
}

/// Checks the header and the checksum, and returns the version and the content between them.
fn open(bytes: &[u8], wanted: Subject) -> Result<(u32, &[u8]), SaveError> {
    if bytes.is_empty() || bytes.iter().zip(MAGIC).any(|(byte, magic)| byte != magic) {
        return Err(SaveError::Foreign);
    }
    if bytes.len() < HEADER + CHECKSUM {
        return Err(SaveError::Truncated(bytes.len()));
    }
    let length: u64 = bytemuck::pod_read_unaligned(&bytes[LENGTH_AT..HEADER]);
    if length > bytes.len() as u64 {
        return Err(SaveError::Truncated(bytes.len()));
    }
    // The version comes first, because a later format may use another checksum.
    let version: u32 = bytemuck::pod_read_unaligned(&bytes[VERSION_AT..LENGTH_AT]);
    if version > VERSION {
        return Err(SaveError::Newer(version));
    }
    let (content, checksum) = bytes.split_at(bytes.len() - CHECKSUM);
    require(length == bytes.len() as u64, "other bytes follow its end")?;
    let is_intact = crc32fast::hash(content).to_le_bytes() == checksum;
    require(is_intact && version > 0, "its checksum is wrong")?;
    match (Subject::ALL.into_iter()).find(|&subject| subject as u8 == bytes[SUBJECT_AT]) {
        Some(found) if found == wanted => Ok((version, &content[HEADER..])),
        Some(found) => Err(SaveError::OtherSubject { found, wanted }),
        None => Err(SaveError::Foreign),
    }
}
