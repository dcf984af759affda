//! The two passes over the contacts of a chunk: walk, and settle.
//!
//! Each is several short loops over a chunk and not one long one. A block's work is a chain of roots
//! and divisions, and only in a short loop does the processor start on the next block meanwhile.

use fearless_simd::dispatch;
use fearless_simd::prelude::*;
use glam::Vec2;

use super::contacts::{BodyColumns, Contacts};
use super::context::SubstepContext;
use super::courses::Gait;
use super::flanking::{Lookout, is_time_to_look};
use super::movement::Movers;
use super::outsiders::{Outsiders, Sorted};
use super::squeezing::Felt;
use super::windows::Windows;
use crate::crowd::bodies::attributes::{AttributeBlock, flag};
use crate::crowd::bodies::list::{CHUNK, PositionChunk};
use crate::crowd::geometry::lanes::{Floats, LANES, Mask, Vectors, load, set_lanes, splat};

/// What the thread that works on a chunk keeps from one phase to the next.
pub struct ChunkNotes {
    pub windows: Windows,
    /// For each block.
    pub felt: [Felt; CHUNK],
    /// The farthest that one of its bodies moved along an axis.
    pub drift: f32,
}

/// What all threads read during one pass over the contacts.
pub struct ContactPass<'a> {
    context: &'a SubstepContext<'a>,
    sorted: Sorted<'a>,
    gaits: &'a [Gait],
    outsiders: &'a Outsiders,
}

impl<'a> ContactPass<'a> {
    pub fn begin(
        context: &'a SubstepContext,
        sorted: Sorted<'a>,
        gaits: &'a [Gait],
        outsiders: &'a mut Outsiders,
    ) -> Self {
        dispatch!(context.simd, simd => outsiders.collect(simd, sorted, context.participants));
        Self {
            context,
            sorted,
            gaits,
            outsiders,
        }
    }

    #[inline(always)]
    pub fn walk<S: Simd>(
        &self,
        simd: S,
        out: PositionChunk,
        attributes: &mut [AttributeBlock],
        notes: &mut ChunkNotes,
    ) {
        let (context, bodies) = (self.context, self.sorted.bodies.trimmed());
        let mut contacts = [Contacts::none(simd); CHUNK];
        for (index, windows) in notes.windows.blocks().enumerate() {
            prefetch(&attributes[index]);
            contacts[index] = self.contacts(simd, bodies, out.first_block + index, windows);
        }
        for (index, (attributes, &contacts)) in attributes.iter_mut().zip(&contacts).enumerate() {
            let block = out.first_block + index;
            let moves = context
                .participants
                .who_moves(simd, &self.sorted.owners[block]);
            let movers = self.movers(simd, bodies, block, attributes);
            let ((position, felt), before) =
                (movers.walk(contacts, moves, context), movers.position);
            // One that is pressed hard has to give way, or the overlap would stay.
            let would_move = position.x.simd_ne(before.x) | position.y.simd_ne(before.y);
            attributes.wake(
                simd,
                would_move & Mask::from_bitmask(simd, felt.pressed.into()),
            );
            let position = position.or(attributes.lacks(simd, flag::ASLEEP), before);
            position.store(&mut out.x[index], &mut out.y[index]);
            notes.felt[index] = felt;
        }
        for (block, attributes) in (out.first_block..).zip(attributes) {
            if is_time_to_look(block, context.substep.number)
                && let Some(table) = context.bins.table_of(block)
            {
                let lookout = Lookout {
                    context,
                    table,
                    bodies: BodyColumns {
                        radius: self.sorted.radii,
                        ..bodies
                    },
                };
                lookout.choose_sides(simd, block, &self.sorted.owners[block], attributes);
            }
        }
    }

    /// On entry `out` holds the positions from before the tick.
    #[inline(always)]
    pub fn settle<S: Simd>(
        &self,
        simd: S,
        out: PositionChunk,
        attributes: &mut [AttributeBlock],
        notes: &mut ChunkNotes,
    ) {
        let (context, bodies) = (self.context, self.sorted.bodies.trimmed());
        // First the push that parts each body from the others, then how far the tick moved it.
        let mut moved = [Vectors::splat(simd, Vec2::ZERO); CHUNK];
        for (index, windows) in notes.windows.blocks().enumerate() {
            prefetch(&attributes[index]);
            moved[index] = self
                .contacts(simd, bodies, out.first_block + index, windows)
                .separation();
        }
        for (index, attributes) in attributes.iter_mut().enumerate() {
            let block = out.first_block + index;
            let moves = self.who_moves(simd, block, attributes);
            let (x, y) = (&mut out.x[index], &mut out.y[index]);
            let before = Vectors::load(simd, x, y);
            let movers = self.movers(simd, bodies, block, attributes);
            let position = movers.settle(moved[index], context).or(moves, before);
            position.store(x, y);
            moved[index] = position - before;
        }
        let mut drift = splat(simd, 0.0);
        for (index, (attributes, &moved)) in attributes.iter_mut().zip(&moved).enumerate() {
            let block = out.first_block + index;
            let stands = !self.who_moves(simd, block, attributes);
            let untouched = if stands.any_true() {
                Some(*attributes)
            } else {
                None
            };
            (self.movers(simd, bodies, block, attributes)).finish(
                moved,
                notes.felt[index],
                context.substep,
            );
            if let Some(untouched) = &untouched {
                set_lanes(stands.to_bitmask())
                    .for_each(|lane| attributes.set(lane, untouched.get(lane)));
            }
            drift = drift.max(moved.x.abs().max(moved.y.abs()));
        }
        notes.drift = drift.reduce_max();
    }

    #[inline(always)]
    fn who_moves<S: Simd>(&self, simd: S, block: usize, attributes: &AttributeBlock) -> Mask<S> {
        let steps = self
            .context
            .participants
            .who_moves(simd, &self.sorted.owners[block]);
        steps & attributes.lacks(simd, flag::ASLEEP)
    }

    /// A block in which nobody moves has none.
    #[inline(always)]
    fn contacts<S: Simd>(
        &self,
        simd: S,
        bodies: BodyColumns,
        block: usize,
        windows: &[u32],
    ) -> Contacts<S> {
        // A vacant lane counts for nothing, whichever crowd it names.
        let is_occupied = self.radii(simd, block).simd_gt(0.0);
        if !(is_occupied
            & self
                .context
                .participants
                .who_moves(simd, &self.sorted.owners[block]))
        .any_true()
        {
            return Contacts::none(simd);
        }
        let mut contacts = self.outsiders.contacts(simd, block);
        let (parties, place) = (self.sorted.parties, block * LANES);
        match self.context.roles.is_mixed {
            true => contacts.add_mixed_windows(simd, (bodies, parties), place, windows),
            false => {
                contacts.add_windows(simd, bodies, place, windows, parties.direction(simd, place))
            }
        }
        contacts
    }

    #[inline(always)]
    fn radii<S: Simd>(&self, simd: S, block: usize) -> Floats<S> {
        load(simd, &self.sorted.radii.as_chunks().0[block])
    }

    #[inline(always)]
    fn movers<'b, S: Simd>(
        &'b self,
        simd: S,
        bodies: BodyColumns,
        block: usize,
        attributes: &'b mut AttributeBlock,
    ) -> Movers<'b, S> {
        let own = bodies.window(simd, block * LANES);
        Movers {
            position: own.position,
            radius: self.radii(simd, block),
            direction: self.sorted.parties.direction(simd, block * LANES),
            gait: &self.gaits[block],
            owners: &self.sorted.owners[block],
            attributes,
        }
    }
}

/// Has a block arrive while its contacts are summed, for the loop that follows.
#[inline(always)]
fn prefetch(attributes: &AttributeBlock) {
    const CACHE_LINE: usize = 64;
    for line in bytemuck::bytes_of(attributes).chunks(CACHE_LINE) {
        branches::prefetch_read_data::<_, 1>(line.as_ptr());
    }
}
