//! Compresses a block of a snapshot, most of which is columns of numbers of four bytes.
//!
//! Each number is replaced by its difference from what its neighbours predict. The bytes are then
//! grouped by their place in a number, because the high ones are mostly zero, and are deflated.

use miniz_oxide::deflate::core::{
    CompressionStrategy, CompressorOxide, TDEFLFlush, compress_to_output,
    create_comp_flags_from_zip_params,
};
use miniz_oxide::inflate::decompress_to_vec_with_limit;

use crate::crowd::flow::tiles::TILE_SIDE;

/// A higher level takes longer and saves less than 1%.
const LEVEL: i32 = 2;
const NUMBER_BYTES: usize = 4;
/// A cell of a flow field has up to this many numbers in one column.
const MAX_WIDTH: u8 = 2;
/// The bits of two floats differ by more than this if one is about a quarter larger than the other.
const JUMP: u32 = 1 << 21;
/// A layout is judged by every so many numbers.
const SAMPLE_STEP: usize = 61;

/// Says how a block is read as numbers.
#[derive(Clone, Copy)]
struct Layout {
    /// The bytes before the first number.
    offset: u8,
    /// The numbers in each cell of a flow field's tile. With 0, nothing is predicted.
    width: u8,
}

impl Layout {
    fn best_for(block: &[u8]) -> Self {
        let all = (0..NUMBER_BYTES as u8)
            .flat_map(|offset| (0..=MAX_WIDTH).map(move |width| Self { offset, width }));
        let bits = |layout: &Self| -> u32 {
            let numbers = layout.split(block).1;
            // Without a prediction, the deflating still finds the bytes that stay the same.
            let difference = |index: usize| match layout.width {
                0 => read(numbers, index) ^ read(numbers, index.wrapping_sub(1)),
                _ => fold(read(numbers, index).wrapping_sub(layout.predict(numbers, index))),
            };
            (0..numbers.len())
                .step_by(SAMPLE_STEP)
                .map(|index| u32::BITS - difference(index).leading_zeros())
                .sum()
        };
        all.min_by_key(bits).expect("there are layouts")
    }

    /// Returns the bytes before the numbers, the numbers, and the bytes after them.
    fn split(self, block: &[u8]) -> (&[u8], &[[u8; NUMBER_BYTES]], &[u8]) {
        let (before, rest) = block.split_at(block.len().min(self.offset.into()));
        let (numbers, after) = rest.as_chunks();
        (before, numbers, after)
    }

    /// A flow field is nearly a plane within a few cells, except at a wall.
    #[inline]
    fn predict(self, numbers: &[[u8; NUMBER_BYTES]], index: usize) -> u32 {
        let back =
            |cells: usize| read(numbers, index.wrapping_sub(cells * usize::from(self.width)));
        let (left, above, corner) = (
            back(1),
            back(TILE_SIDE as usize),
            back(TILE_SIDE as usize + 1),
        );
        match self.width {
            0 => 0,
            _ if left.abs_diff(corner) > JUMP => left,
            _ if above.abs_diff(corner) > JUMP => above,
            _ => left.wrapping_add(above).wrapping_sub(corner),
        }
    }

    fn groups(self) -> usize {
        NUMBER_BYTES * usize::from(self.width.max(1))
    }
}

/// A number outside the block counts as zero.
#[inline]
fn read(numbers: &[[u8; NUMBER_BYTES]], index: usize) -> u32 {
    numbers
        .get(index)
        .map_or(0, |&bytes| u32::from_le_bytes(bytes))
}

/// Moves the sign to the lowest bit, so that a small negative difference has high bytes of zero
/// too.
#[inline]
fn fold(difference: u32) -> u32 {
    difference << 1 ^ (difference.cast_signed() >> 31).cast_unsigned()
}

#[inline]
fn unfold(folded: u32) -> u32 {
    folded >> 1 ^ (folded & 1).wrapping_neg()
}

pub fn pack(block: &[u8]) -> Vec<u8> {
    let layout = Layout::best_for(block);
    let (before, numbers, after) = layout.split(block);
    let differences = (0..numbers.len()).map(|index| {
        fold(read(numbers, index).wrapping_sub(layout.predict(numbers, index))).to_le_bytes()
    });
    let bytes = [before, Vec::from_iter(differences).as_flattened(), after].concat();
    let flags = create_comp_flags_from_zip_params(LEVEL, 0, CompressionStrategy::Filtered as i32);
    let (mut deflater, mut packed) = (
        CompressorOxide::new(flags),
        vec![layout.offset, layout.width],
    );
    for first in 0..layout.groups() {
        let group = Vec::from_iter(bytes.iter().skip(first).step_by(layout.groups()).copied());
        // Each group gets codes of its own.
        let flush = if first + 1 < layout.groups() {
            TDEFLFlush::Sync
        } else {
            TDEFLFlush::Finish
        };
        compress_to_output(&mut deflater, &group, flush, |bytes| {
            packed.extend(bytes);
            true
        });
    }
    packed
}

/// Returns `None` if the bytes are not a packed block of at most `limit` bytes.
pub fn unpack(packed: &[u8], limit: usize) -> Option<Vec<u8>> {
    let (&[offset, width], deflated) = packed
        .split_first_chunk()
        .filter(|([_, width], _)| *width <= MAX_WIDTH)?;
    let (layout, grouped) = (
        Layout { offset, width },
        decompress_to_vec_with_limit(deflated, limit).ok()?,
    );
    let places =
        (0..layout.groups()).flat_map(|first| (first..grouped.len()).step_by(layout.groups()));
    let mut block = vec![0; grouped.len()];
    places
        .zip(&grouped)
        .for_each(|(place, &byte)| block[place] = byte);
    let numbers = block
        .get_mut(offset.into()..)
        .unwrap_or_default()
        .as_chunks_mut()
        .0;
    for index in 0..numbers.len() {
        numbers[index] = unfold(read(numbers, index))
            .wrapping_add(layout.predict(numbers, index))
            .to_le_bytes();
    }
    Some(block)
}
