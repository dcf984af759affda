//! The envelope round every saved state. docs/saves.md gives the format.

use bytemuck::Pod;
use serde::Serialize;
use serde::de::DeserializeOwned;

// Tables are written as they lie in memory.
const _: () = assert!(cfg!(target_endian = "little"));

const MAGIC: &[u8] = b"SHAMBLE";
/// Raise it with any change to what is saved, and keep reading every earlier one.
const VERSION: u32 = 1;
const SUBJECT_AT: usize = MAGIC.len();
const VERSION_AT: usize = SUBJECT_AT + 1;
const LENGTH_AT: usize = VERSION_AT + size_of::<u32>();
const HEADER: usize = LENGTH_AT + size_of::<u64>();
const CHECKSUM: usize = size_of::<u32>();

/// What a save holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Subject {
    /// The cells of a grid.
    Grid = 1,
    /// A crowd that is measured in pixels.
    Crowd2d = 2,
    /// A crowd that is measured in metres.
    Crowd3d = 3,
}

impl Subject {
    fn name(self) -> &'static str {
        match self {
            Self::Grid => "a grid",
            Self::Crowd2d => "a 2D crowd",
            Self::Crowd3d => "a 3D crowd",
        }
    }
}

/// Why bytes were refused. Nothing has then changed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum SaveError {
    /// They do not begin as a save does.
    #[error("the bytes are not a saved state of Shamble")]
    Foreign,
    /// They are a save of something else.
    #[error("the bytes are the state of {}, not of {}", found.name(), wanted.name())]
    OtherSubject {
        /// What they hold.
        found: Subject,
        /// What was to be loaded.
        wanted: Subject,
    },
    /// A later release wrote them, in this version of the format.
    #[error("the bytes are in format {0}, from a newer Shamble; this one reads up to {VERSION}")]
    Newer(u32),
    /// They end after this many.
    #[error("the saved state is truncated: it ends after {0} bytes")]
    Truncated(usize),
    /// The checksum is wrong, or what they describe cannot be.
    #[error("the saved state is damaged: {0}")]
    Damaged(&'static str),
}

/// Refuses a state in which something does not hold.
pub(crate) fn require(holds: bool, complaint: &'static str) -> Result<(), SaveError> {
    holds.then_some(()).ok_or(SaveError::Damaged(complaint))
}

pub(crate) struct SaveWriter(Vec<u8>);

impl SaveWriter {
    /// `size` is a guess that spares the copying of a buffer that grows.
    pub fn new(subject: Subject, size: usize) -> Self {
        let mut bytes = Vec::with_capacity(size + 1024);
        bytes.extend(MAGIC);
        bytes.push(subject as u8);
        bytes.extend(VERSION.to_le_bytes());
        bytes.resize(HEADER, 0);
        Self(bytes)
    }

    pub fn value(&mut self, value: &impl Serialize) {
        let bytes = postcard::to_extend(value, std::mem::take(&mut self.0));
        self.0 = bytes.expect("every saved list knows its length");
    }

    /// Rows whose number an earlier value gives.
    pub fn rows<T: Pod>(&mut self, rows: &[T]) {
        self.0.extend_from_slice(bytemuck::cast_slice(rows));
    }

    pub fn finish(mut self) -> Vec<u8> {
        let length = (self.0.len() + CHECKSUM) as u64;
        self.0[LENGTH_AT..HEADER].copy_from_slice(&length.to_le_bytes());
        let checksum = crc32fast::hash(&self.0);
        self.0.extend(checksum.to_le_bytes());
        self.0
    }
}

pub(crate) struct SaveReader<'a>(&'a [u8]);

impl<'a> SaveReader<'a> {
    pub fn open(bytes: &'a [u8], wanted: Subject) -> Result<Self, SaveError> {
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
        // Before the checksum, as a later format is free to change that.
        let version: u32 = bytemuck::pod_read_unaligned(&bytes[VERSION_AT..LENGTH_AT]);
        if version > VERSION {
            return Err(SaveError::Newer(version));
        }
        let (content, checksum) = bytes.split_at(bytes.len() - CHECKSUM);
        require(length == bytes.len() as u64, "other bytes follow its end")?;
        let is_whole = crc32fast::hash(content).to_le_bytes() == checksum;
        require(is_whole && version > 0, "its checksum is wrong")?;
        let subjects = [Subject::Grid, Subject::Crowd2d, Subject::Crowd3d];
        match (subjects.into_iter()).find(|&subject| subject as u8 == bytes[SUBJECT_AT]) {
            Some(found) if found == wanted => Ok(Self(&content[HEADER..])),
            Some(found) => Err(SaveError::OtherSubject { found, wanted }),
            None => Err(SaveError::Foreign),
        }
    }

    pub fn value<T: DeserializeOwned>(&mut self) -> Result<T, SaveError> {
        let unreadable = |_| SaveError::Damaged("a value cannot be read");
        let (value, rest) = postcard::take_from_bytes(self.0).map_err(unreadable)?;
        self.0 = rest;
        Ok(value)
    }

    /// It allocates only once the bytes are known to be there.
    pub fn rows<T: Pod>(&mut self, count: usize) -> Result<Vec<T>, SaveError> {
        let bytes = self.0.split_off(..count.saturating_mul(size_of::<T>()));
        let rows = bytes.ok_or(SaveError::Damaged("a table is too short"))?;
        let rows = rows.chunks_exact(size_of::<T>());
        Ok(rows.map(bytemuck::pod_read_unaligned).collect())
    }

    pub fn finish(self) -> Result<(), SaveError> {
        require(self.0.is_empty(), "a table is too long")
    }
}
