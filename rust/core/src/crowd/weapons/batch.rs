//! Divides a list of projectiles into parts that can be changed on their own.

use super::list::{Details, ProjectileBlock};
use super::projectile::{Memory, Projectile};
use crate::crowd::geometry::lanes::LANES;

/// Consecutive projectiles. A projectile's *number* is its index here. Up to 64 of them fly
/// together, so that a `u64` has one bit for each.
pub struct Batch<'a> {
    /// The index of the first projectile in the whole list.
    pub first: usize,
    pub blocks: &'a mut [ProjectileBlock],
    pub details: &'a mut [Details],
    pub memories: &'a mut [Option<Memory>],
}

impl Batch<'_> {
    #[inline(always)]
    pub fn edit<T>(
        &mut self,
        number: usize,
        change: impl FnOnce(&mut Projectile, &mut Option<Memory>) -> T,
    ) -> T {
        let (block, details) = (&mut self.blocks[number / LANES], &mut self.details[number]);
        let mut projectile = block.get(number % LANES, details);
        let result = change(&mut projectile, &mut self.memories[number]);
        block.set(number % LANES, details, &projectile);
        result
    }
}

/// Splits the projectiles from index `first` on into parts of `size`.
#[inline(always)]
pub fn in_batches<'a>(
    size: usize,
    first: usize,
    blocks: &'a mut [ProjectileBlock],
    details: &'a mut [Details],
    memories: &'a mut [Option<Memory>],
) -> impl DoubleEndedIterator<Item = Batch<'a>> + ExactSizeIterator {
    let parts = blocks
        .chunks_mut(size / LANES)
        .zip(details.chunks_mut(size));
    let parts = parts.zip(memories.chunks_mut(size)).enumerate();
    parts.map(move |(index, ((blocks, details), memories))| Batch {
        first: first + index * size,
        blocks,
        details,
        memories,
    })
}
