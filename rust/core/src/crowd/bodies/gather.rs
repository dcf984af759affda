//! Copies bodies into a new order, several at a time.
//!
//! Few agents change their bin from one substep to the next, so a new block usually consists of two
//! or three runs of lanes that were already side by side. Copying a run takes one shifted load for
//! each column.

use bytemuck::Pod;
use fearless_simd::prelude::*;

use super::attributes::AttributeBlock;
use super::list::{BodyChunk, BodyList};
use crate::crowd::geometry::lanes::{Bits, LANE_NUMBERS, LANES, Lanes, Mask};
use crate::crowd::memory::prefetch_item;

/// A block with more runs than this is quicker to copy lane by lane.
const MOST_RUNS: usize = 3;
/// The bodies of a block are loaded this many blocks before its turn.
const PREFETCHED: usize = 6;
const WIDEST_BLOCK: usize = size_of::<AttributeBlock>() / size_of::<u32>();

/// The lanes of a new block that come from the same old block with the same shift.
#[derive(Clone, Copy)]
struct LaneRun<S: Simd> {
    simd: S,
    block: usize,
    /// The old lane minus the new lane, plus [`LANES`] to keep it positive.
    shift: usize,
    lanes: Mask<S>,
}

impl BodyChunk<'_> {
    /// Fills each place of this chunk with the body of `from` whose place `order` gives.
    #[inline(always)]
    pub fn gather<S: Simd>(&mut self, simd: S, from: &BodyList, order: &[Lanes<u32>]) {
        let later = &order[self.positions.first_block..];
        let lane_numbers = Bits::load_array(simd, LANE_NUMBERS);
        for (index, order) in later[..self.radii.len()].iter().enumerate() {
            if let Some(ahead) = later.get(index + PREFETCHED) {
                let block = ahead[LANES / 2] as usize / LANES;
                prefetch_item(from.attributes.as_ptr().wrapping_add(block));
                prefetch_item(from.owners.as_ptr().wrapping_add(block));
            }
            let places = Bits::load_array_ref(simd, order);
            let (blocks, shifts) = (places >> 3, (places & 7) + LANES as u32 - lane_numbers);
            let runs = order
                .windows(2)
                .filter(|pair| pair[1] != pair[0] + 1)
                .count()
                + 1;
            if runs > MOST_RUNS {
                for (lane, &place) in order.iter().enumerate() {
                    let (block, own) = (place as usize / LANES, place as usize % LANES);
                    self.positions.x[index][lane] = from.positions.x.0[block][own];
                    self.positions.y[index][lane] = from.positions.y.0[block][own];
                    self.radii[index][lane] = from.radii.0[block][own];
                    copy_lane(&from.owners[block], own, &mut self.owners[index], lane);
                    copy_lane(
                        &from.attributes[block],
                        own,
                        &mut self.attributes[index],
                        lane,
                    );
                }
                continue;
            }
            // The block is built in locals and stored once, which avoids loading its old contents.
            let (mut x, mut y, mut radii) = Default::default();
            let (mut owners, mut attributes) = Default::default();
            let mut lanes_left = (1_u64 << LANES) - 1;
            while lanes_left != 0 {
                let lane = lanes_left.trailing_zeros() as usize % LANES;
                let place = order[lane] as usize;
                let (block, shift) = (place / LANES, place % LANES + LANES - lane);
                let lanes = blocks.simd_eq(block as u32) & shifts.simd_eq(shift as u32);
                lanes_left &= !lanes.to_bitmask();
                let run = LaneRun {
                    simd,
                    block,
                    shift,
                    lanes,
                };
                run.copy(&from.positions.x.0, &mut x);
                run.copy(&from.positions.y.0, &mut y);
                run.copy(&from.radii.0, &mut radii);
                run.copy(&from.owners, &mut owners);
                run.copy(&from.attributes, &mut attributes);
            }
            (self.positions.x[index], self.positions.y[index]) = (x, y);
            self.radii[index] = radii;
            (self.owners[index], self.attributes[index]) = (owners, attributes);
        }
    }
}

impl<S: Simd> LaneRun<S> {
    /// A `T` is one block of any number of columns. A shifted load also reads from the neighbouring
    /// columns, but only into lanes that are not copied.
    #[inline(always)]
    fn copy<T: Pod>(self, from: &[T], to: &mut T) {
        let simd = self.simd;
        let from: &[u32] = bytemuck::cast_slice(from);
        let to: &mut [u32] = bytemuck::cast_slice_mut(std::slice::from_mut(to));
        let start = (self.block * to.len() + self.shift).wrapping_sub(LANES);
        let padded: [u32; WIDEST_BLOCK];
        let shifted = match from.get(start..start.wrapping_add(to.len())) {
            Some(shifted) => shifted,
            None => {
                padded = read_past_an_end(from, start);
                &padded[..to.len()]
            }
        };
        for (from, to) in shifted.as_chunks().0.iter().zip(to.as_chunks_mut().0) {
            let new = Bits::load_array_ref(simd, from);
            let old = Bits::load_array_ref(simd, to);
            self.lanes.select(new, old).store_array(to);
        }
    }
}

/// A `T` is one block of any number of columns.
#[inline(always)]
fn copy_lane<T: Pod>(from: &T, from_lane: usize, to: &mut T, to_lane: usize) {
    let from: &[Lanes<u32>] = bytemuck::cast_slice(std::slice::from_ref(from));
    let to: &mut [Lanes<u32>] = bytemuck::cast_slice_mut(std::slice::from_mut(to));
    (from.iter().zip(to)).for_each(|(from, to)| to[to_lane] = from[from_lane]);
}

/// Reads zeros outside the list, for a shifted load from the first or the last block.
#[cold]
fn read_past_an_end(from: &[u32], start: usize) -> [u32; WIDEST_BLOCK] {
    std::array::from_fn(|index| from.get(start.wrapping_add(index)).copied().unwrap_or(0))
}
