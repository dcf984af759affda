//! Reads format 1, which release 0.2.0 wrote.
//!
//! Format 1 stores values by position, in the encoding of the `postcard` crate, and large tables as
//! raw rows. The types here have its layout and the field names of format 2, so reading one and
//! writing it again converts it. They share nothing with the simulation. Never reorder their
//! fields.

mod crowd;
mod field;
mod grid;

use bytemuck::Pod;
use serde::de::DeserializeOwned;

use super::{SaveError, Subject, encode, require};

/// Returns the content of the same save in format 2.
pub fn convert(content: &[u8], subject: Subject) -> Result<Vec<u8>, SaveError> {
    let (mut reader, mut converted) = (Reader(content), Vec::new());
    match subject {
        Subject::Grid => encode(&mut converted, &grid::read(&mut reader)?),
        Subject::Crowd2d => encode(&mut converted, &crowd::read(&mut reader, false)?),
        Subject::Crowd3d => encode(&mut converted, &crowd::read(&mut reader, true)?),
        Subject::World => return Err(SaveError::Foreign),
    }
    require(reader.0.is_empty(), "a table is too long").map(|()| converted)
}

struct Reader<'a>(&'a [u8]);

impl Reader<'_> {
    fn value<T: DeserializeOwned>(&mut self) -> Result<T, SaveError> {
        let unreadable = |_| SaveError::Damaged("a value cannot be read");
        let (value, rest) = postcard::take_from_bytes(self.0).map_err(unreadable)?;
        self.0 = rest;
        Ok(value)
    }

    /// Reads a table of `count` raw rows. It checks the length before it allocates.
    fn rows<T: Pod>(&mut self, count: usize) -> Result<Vec<T>, SaveError> {
        let bytes = self.0.split_off(..count.saturating_mul(size_of::<T>()));
        let bytes = bytes.ok_or(SaveError::Damaged("a table is too short"))?;
        Ok(bytemuck::pod_collect_to_vec(bytes))
    }
}

/// A list that format 1 stored value by value, and that format 2 stores as a column.
#[derive(Default, serde::Serialize, serde::Deserialize)]
#[serde(transparent)]
struct Column<T: Pod>(#[serde(serialize_with = "super::column::serialize")] Vec<T>);
