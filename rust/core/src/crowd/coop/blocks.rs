//! Compresses the blocks of a record. Each is small, so that compressing it does not stall the
//! host, and no message can unpack to much.

use super::number_packing;

/// The most bytes that a block holds before it is compressed.
pub const BLOCK_BYTES: usize = 15_000;
/// The host sends a snapshot in place of a longer batch.
pub const MAX_BATCH_BYTES: usize = 16 << 20;
pub const MAX_SNAPSHOT_BYTES: usize = 512 << 20;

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
            return number_packing::pack(block);
        }
        let compressed = lz4_flex::block::compress_with_dict(block, &self.previous);
        block.clone_into(&mut self.previous);
        compressed
    }

    /// Returns `None`, and changes nothing, if the bytes are not a block.
    pub fn decompress(&mut self, compressed: &[u8], is_snapshot: bool) -> Option<Vec<u8>> {
        if is_snapshot {
            return number_packing::unpack(compressed, BLOCK_BYTES);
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
