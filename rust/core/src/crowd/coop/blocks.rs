//! Compresses the blocks of a record. Each is small, so that compressing it does not stall the host,
//! and no message can unpack to much.

use miniz_oxide::deflate::compress_to_vec;
use miniz_oxide::inflate::decompress_to_vec_with_limit;

/// The most bytes that a block holds before it is compressed.
pub const BLOCK_BYTES: usize = 15_000;
/// The host sends a snapshot in place of a longer batch.
pub const MAX_BATCH_BYTES: usize = 16 << 20;
pub const MAX_SNAPSHOT_BYTES: usize = 512 << 20;

const FASTEST: u8 = 1;
/// Most of a snapshot is numbers of this size.
const NUMBER_BYTES: usize = 4;

/// A snapshot or a batch.
#[derive(Default)]
pub struct Record {
    pub is_snapshot: bool,
    pub bytes: Vec<u8>,
}

/// One end of a stream of blocks. A batch mostly repeats the one before it, so that serves as the
/// dictionary.
#[derive(Default)]
pub struct Codec {
    previous: Vec<u8>,
}

impl Codec {
    pub fn compress(&mut self, block: &[u8], is_snapshot: bool) -> Vec<u8> {
        if is_snapshot {
            // The high bytes of neighbouring numbers are alike, so each byte is put with its like.
            let mut grouped = Vec::with_capacity(block.len());
            for first in 0..NUMBER_BYTES {
                grouped.extend(block.iter().skip(first).step_by(NUMBER_BYTES));
            }
            return compress_to_vec(&grouped, FASTEST);
        }
        let compressed = lz4_flex::block::compress_with_dict(block, &self.previous);
        block.clone_into(&mut self.previous);
        compressed
    }

    /// Returns `None`, and changes nothing, if the bytes are not a block.
    pub fn decompress(&mut self, compressed: &[u8], is_snapshot: bool) -> Option<Vec<u8>> {
        if is_snapshot {
            let grouped = decompress_to_vec_with_limit(compressed, BLOCK_BYTES).ok()?;
            let places =
                (0..NUMBER_BYTES).flat_map(|first| (first..grouped.len()).step_by(NUMBER_BYTES));
            let mut block = vec![0; grouped.len()];
            places
                .zip(&grouped)
                .for_each(|(place, &byte)| block[place] = byte);
            return Some(block);
        }
        let mut block = vec![0; BLOCK_BYTES];
        let length =
            lz4_flex::block::decompress_into_with_dict(compressed, &mut block, &self.previous)
                .ok()?;
        block.truncate(length);
        self.previous.clone_from(&block);
        Some(block)
    }
}
