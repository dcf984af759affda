//! The two passes over the contacts of a chunk. The first walks and separates the agents, and the
//! second only separates them.
//!
//! Each pass is several short loops over the chunk instead of one long loop. The work on a block is
//! a chain of square roots and divisions, and only in a short loop can the processor start on the
//! next block while it waits for them.

use super::squeezing::who_follows_a_route;
use fearless_simd::dispatch;
use fearless_simd::prelude::*;
use glam::Vec2;

use super::contacts::{BodyColumns, ContactSum};
use super::context::SubstepContext;
use super::extra_contacts::{ExtraContacts, SortedBodies};
use super::flanking::{FlankSearch, is_time_to_look};
use super::movement::MovingBlock;
use super::squeezing::ContactFlags;
use super::windows::Windows;
use crate::crowd::bodies::attributes::{AttributeBlock, flag};
use crate::crowd::bodies::list::{CHUNK, PositionChunk};
use crate::crowd::geometry::lanes::{Bits, Floats, LANES, Mask, Vectors, load, set_lanes, splat};

/// The data of one chunk that is kept from one phase to the next.
pub struct ChunkScratch {
    pub windows: Windows,
    /// The flags that the first pass set for each block.
    pub flags: [ContactFlags; CHUNK],
    /// The farthest that any body of the chunk moved along an axis.
    pub drift: f32,
}

/// The data that all threads read during one pass over the contacts.
pub struct ContactPass<'a> {
    context: &'a SubstepContext<'a>,
    sorted: SortedBodies<'a>,
    extra_contacts: &'a ExtraContacts,
}

impl<'a> ContactPass<'a> {
    pub fn begin(
        context: &'a SubstepContext,
        sorted: SortedBodies<'a>,
        extra_contacts: &'a mut ExtraContacts,
    ) -> Self {
        dispatch!(context.simd, simd => extra_contacts.collect(simd, sorted, context));
        Self {
            context,
            sorted,
            extra_contacts,
        }
    }

    #[inline(always)]
    pub fn walk<S: Simd>(
        &self,
        simd: S,
        out: PositionChunk,
        attributes: &mut [AttributeBlock],
        scratch: &mut ChunkScratch,
    ) {
        let (context, bodies) = (self.context, self.sorted.bodies.trimmed());
        let mut contacts = [ContactSum::none(simd); CHUNK];
        for (index, windows) in scratch.windows.blocks().enumerate() {
            attributes[index].prefetch();
            contacts[index] = self.contacts(simd, bodies, out.first_block + index, windows);
        }
        for (index, (attributes, &contacts)) in attributes.iter_mut().zip(&contacts).enumerate() {
            let block = out.first_block + index;
            let moves = self.who_steps(simd, block);
            let agents = self.agents(simd, bodies, block, attributes);
            let before = agents.position;
            let (position, flags) = agents.walk(contacts, moves);
            // A sleeping agent that overlaps deeply must wake and move, or the overlap would stay.
            let would_move = position.x.simd_ne(before.x) | position.y.simd_ne(before.y);
            let is_pressed = Mask::from_bitmask(simd, flags.pressed.into());
            attributes.wake(simd, would_move & is_pressed);
            let position = position.or(attributes.lacks(simd, flag::ASLEEP), before);
            position.store(&mut out.x[index], &mut out.y[index]);
            scratch.flags[index] = flags;
        }
        for (block, attributes) in (out.first_block..).zip(attributes) {
            if is_time_to_look(block, context.substep)
                && let Some(table) = context.bins.table_of(block)
            {
                let search = FlankSearch {
                    context,
                    table,
                    bodies: BodyColumns {
                        radius: self.sorted.radii,
                        ..bodies
                    },
                };
                search.choose_sides(simd, block, &self.sorted.owners[block], attributes);
            }
        }
    }

    /// On entry, `out` holds the positions from before the substep.
    #[inline(always)]
    pub fn settle<S: Simd>(
        &self,
        simd: S,
        out: PositionChunk,
        attributes: &mut [AttributeBlock],
        scratch: &mut ChunkScratch,
    ) {
        let bodies = self.sorted.bodies.trimmed();
        // This holds each body's separation at first, and later how far the substep moved it.
        let mut moved = [Vectors::splat(simd, Vec2::ZERO); CHUNK];
        for (index, windows) in scratch.windows.blocks().enumerate() {
            attributes[index].prefetch();
            let block = out.first_block + index;
            let contacts = self.contacts(simd, bodies, block, windows);
            moved[index] = contacts.separation();
            // Two agents that meet head-on in a gap are apart again before every first pass.
            if self.context.roles.is_mixed {
                let follows = who_follows_a_route(Bits::load_array(simd, attributes[index].status));
                let (flags, opposed) = (
                    &mut scratch.flags[index],
                    (contacts.opposed.simd_gt(0.0) & follows).to_bitmask() as u8,
                );
                (flags.touched, flags.opposed) = (flags.touched | opposed, flags.opposed | opposed);
            }
        }
        for (index, attributes) in attributes.iter_mut().enumerate() {
            let block = out.first_block + index;
            let moves = self.who_moves(simd, block, attributes);
            let (x, y) = (&mut out.x[index], &mut out.y[index]);
            let before = Vectors::load(simd, x, y);
            let agents = self.agents(simd, bodies, block, attributes);
            let position = agents.settle(moved[index]).or(moves, before);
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
            let mut agents = self.agents(simd, bodies, block, attributes);
            agents.finish(moved, scratch.flags[index]);
            if let Some(untouched) = &untouched {
                set_lanes(stands.to_bitmask())
                    .for_each(|lane| attributes.set(lane, untouched.get(lane)));
            }
            drift = drift.max(moved.x.abs().max(moved.y.abs()));
        }
        scratch.drift = drift.reduce_max();
    }

    /// Returns the agents whose crowd takes part in this step.
    #[inline(always)]
    fn who_steps<S: Simd>(&self, simd: S, block: usize) -> Mask<S> {
        let owners = &self.sorted.owners[block];
        self.context.participants.who_moves(simd, owners)
    }

    #[inline(always)]
    fn who_moves<S: Simd>(&self, simd: S, block: usize, attributes: &AttributeBlock) -> Mask<S> {
        self.who_steps(simd, block) & attributes.lacks(simd, flag::ASLEEP)
    }

    /// Sums the contacts of a block. The sum is empty if no agent in the block moves.
    #[inline(always)]
    fn contacts<S: Simd>(
        &self,
        simd: S,
        bodies: BodyColumns,
        block: usize,
        windows: &[u32],
    ) -> ContactSum<S> {
        // A vacant lane is ignored, even if it names a crowd that moves.
        let is_occupied = self.radii(simd, block).simd_gt(0.0);
        if !(is_occupied & self.who_steps(simd, block)).any_true() {
            return ContactSum::none(simd);
        }
        let mut contacts = self.extra_contacts.contacts(simd, block);
        let (intents, place) = (self.sorted.intents, block * LANES);
        if self.context.roles.is_mixed {
            contacts.add_mixed_windows(simd, bodies, intents, place, windows);
        } else {
            contacts.add_windows(
                simd,
                bodies,
                place,
                windows,
                intents.direction(simd, place),
                |_, _, depth| depth,
            );
        }
        contacts
    }

    #[inline(always)]
    fn radii<S: Simd>(&self, simd: S, block: usize) -> Floats<S> {
        load(simd, &self.sorted.radii.as_chunks().0[block])
    }

    #[inline(always)]
    fn agents<'b, S: Simd>(
        &'b self,
        simd: S,
        bodies: BodyColumns,
        block: usize,
        attributes: &'b mut AttributeBlock,
    ) -> MovingBlock<'b, S> {
        MovingBlock {
            context: self.context,
            position: bodies.window(simd, block * LANES).position,
            radius: self.radii(simd, block),
            direction: self.sorted.intents.direction(simd, block * LANES),
            gait: &self.sorted.gaits[block],
            owners: &self.sorted.owners[block],
            attributes,
        }
    }
}
