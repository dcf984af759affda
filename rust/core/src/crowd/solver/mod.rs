//! Steers and moves the agents in a substep. Each thread takes one chunk of bodies at a time.

pub mod context;
pub mod movement;

mod contacts;
mod extra_contacts;
mod flanking;
mod passes;
mod right_of_way;
mod squeezing;
mod steering;
mod windows;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};

use super::bodies::list::{
    BodyChunk, BodyList, CHUNK, Chunks, Column, Owners, PositionChunk, Positions,
};
use super::broadphase::bins::Bins;
use super::broadphase::places::Places;
use super::geometry::lanes::{LANES, Lanes, Vectors, load};
use super::memory::resize_scratch;
use super::phases::{Phase, PhaseTimes, timed};
use super::workers::Workers;
use contacts::BodyColumns;
use context::SubstepContext;
use extra_contacts::{ExtraContacts, SortedBodies};
use movement::LONGEST_PASS;
use passes::{ChunkScratch, ContactPass};
use right_of_way::IntentColumns;
use squeezing::ContactFlags;
use steering::{Gait, SteeringBlock};
use windows::Windows;

/// The result of steering for every body, indexed by place. See [`steering::Steering`].
#[derive(Default)]
struct SteeringColumns {
    directions: Positions,
    distances: Column,
    contact_radii: Column,
    tags: Vec<Lanes<u32>>,
    gaits: Vec<Gait>,
}

/// The part of the [`SteeringColumns`] that one thread writes.
struct SteeringChunk<'a> {
    directions: PositionChunk<'a>,
    distances: &'a mut [Lanes],
    contact_radii: &'a mut [Lanes],
    tags: &'a mut [Lanes<u32>],
    gaits: &'a mut [Gait],
}

impl SteeringColumns {
    fn resize(&mut self, blocks: usize) {
        let Positions { x, y } = &mut self.directions;
        for column in [x, y, &mut self.distances, &mut self.contact_radii] {
            resize_scratch(&mut column.0, blocks, Lanes::default());
        }
        resize_scratch(&mut self.tags, blocks, Lanes::default());
        resize_scratch(&mut self.gaits, blocks, Gait::default());
    }

    /// Gathers the data for a pass. `drift` is how far a body may have moved since the sort, as a
    /// fraction of its radius.
    fn sorted<'a>(
        &'a self,
        context: &SubstepContext<'a>,
        positions: &'a Positions,
        radii: &'a Column,
        owners: &'a [Owners],
        drift: f32,
    ) -> SortedBodies<'a> {
        SortedBodies {
            bins: context.bins,
            bodies: BodyColumns {
                x: positions.x.flat(),
                y: positions.y.flat(),
                radius: self.contact_radii.flat(),
                distance: self.distances.flat(),
            },
            owners,
            radii: radii.flat(),
            gaits: &self.gaits,
            intents: IntentColumns {
                direction_x: self.directions.x.flat(),
                direction_y: self.directions.y.flat(),
                tag: if context.roles.is_mixed {
                    self.tags.as_flattened()
                } else {
                    &[]
                },
            },
            drift,
        }
    }

    fn chunks_mut(&mut self) -> impl Chunks<Item = SteeringChunk<'_>> {
        let numbers =
            (self.distances.0.chunks_mut(CHUNK)).zip(self.contact_radii.0.chunks_mut(CHUNK));
        let rest = self
            .tags
            .chunks_mut(CHUNK)
            .zip(self.gaits.chunks_mut(CHUNK));
        let chunks = self.directions.chunks_mut().zip(numbers).zip(rest);
        chunks.map(
            |((directions, (distances, contact_radii)), (tags, gaits))| SteeringChunk {
                directions,
                distances,
                contact_radii,
                tags,
                gaits,
            },
        )
    }
}

/// The working memory of a substep. It is kept so that the next substep allocates nothing.
#[derive(Default)]
pub struct Solver {
    /// The sort copies the bodies to this list, and the two lists then swap.
    spare: BodyList,
    steering: SteeringColumns,
    scratch: Vec<ChunkScratch>,
    extra_contacts: ExtraContacts,
    /// The indices of the ghosts after the latest sort.
    pub ghosts: Vec<usize>,
}

impl Solver {
    /// Copies `bodies` into the order of the bins and finds their neighbours, while one thread runs
    /// `side_job`. [`Self::steer_and_walk`] then works on the copy.
    pub fn gather_sorted(
        &mut self,
        bodies: &BodyList,
        bins: &Bins,
        level: Level,
        substep: u32,
        workers: &mut Workers,
        side_job: Option<impl FnOnce() + Send>,
    ) {
        self.make_room(bins.order.len());
        let chunks = self.spare.chunks_mut().zip(&mut self.scratch);
        workers.for_each_beside(side_job, chunks, |(mut chunk, scratch)| {
            dispatch!(level, simd => chunk.gather(simd, bodies, &bins.order));
            dispatch!(level, simd => scratch.windows.find(simd, bins, &chunk.positions, substep));
        });
    }

    /// Steers and walks the bodies that [`Self::gather_sorted`] copied, and leaves them in `bodies`.
    /// [`Self::settle`] must follow.
    pub fn steer_and_walk(
        &mut self,
        bodies: &mut BodyList,
        places: &mut Places,
        context: &SubstepContext,
        workers: &mut Workers,
        times: &mut PhaseTimes,
    ) {
        self.spare.has_had_floors = context.bins.tables.iter().any(|table| table.floor != 0);
        std::mem::swap(bodies, &mut self.spare);
        self.spare.resize(bodies.len());
        let time = timed(|| self.steer(bodies, context, workers));
        times.add(Phase::Steer, time);
        let time = timed(|| self.walk(bodies, places, context, workers));
        times.add(Phase::Walk, time);
    }

    /// Returns each body's distance to its goal in the latest substep, indexed by place. It is zero
    /// for a body with no route.
    pub fn distances(&self) -> &[f32] {
        self.steering.distances.flat()
    }

    fn make_room(&mut self, blocks: usize) {
        self.spare.resize(blocks * LANES);
        self.spare.trim();
        self.steering.resize(blocks);
        // The sets that share this memory differ a little in size, so some spare chunks are kept.
        let chunks = blocks.div_ceil(CHUNK);
        let wanted = chunks + chunks / 8 + 2;
        if !(chunks..=2 * wanted).contains(&self.scratch.len()) {
            self.scratch.resize_with(wanted, || ChunkScratch {
                windows: Windows::for_blocks(CHUNK),
                flags: [ContactFlags::default(); CHUNK],
                drift: 0.0,
            });
        }
    }

    fn steer(&mut self, bodies: &mut BodyList, context: &SubstepContext, workers: &mut Workers) {
        let chunks = bodies.chunks_mut().zip(self.steering.chunks_mut());
        workers.for_each(chunks, |(mut chunk, mut steering)| {
            dispatch!(context.simd, simd => steer(simd, context, &mut chunk, &mut steering));
        });
    }

    /// Runs the first pass, which reads the bodies' positions and writes the spare ones. Meanwhile
    /// one thread records the bodies' new places.
    fn walk(
        &mut self,
        bodies: &mut BodyList,
        places: &mut Places,
        context: &SubstepContext,
        workers: &mut Workers,
    ) {
        let sorted = self.steering.sorted(
            context,
            &bodies.positions,
            &bodies.radii,
            &bodies.owners,
            0.0,
        );
        let pass = ContactPass::begin(context, sorted, &mut self.extra_contacts);
        let chunks = (self.spare.positions.chunks_mut())
            .zip(bodies.attributes.chunks_mut(CHUNK))
            .zip(&mut self.scratch);
        let record_places =
            || places.fill(context.set, &bodies.owners, &bodies.radii, &mut self.ghosts);
        workers.for_each_beside(
            Some(record_places),
            chunks,
            |((out, attributes), scratch)| {
                dispatch!(context.simd, simd => pass.walk(simd, out, attributes, scratch));
            },
        );
    }

    /// Runs the second pass, which reads the spare positions and writes the bodies' own. It needs no
    /// routes, and one thread runs `side_job` meanwhile. Returns the farthest that any body moved along
    /// an axis.
    pub fn settle(
        &mut self,
        bodies: &mut BodyList,
        context: &SubstepContext,
        workers: &mut Workers,
        side_job: Option<impl FnOnce() + Send>,
    ) -> f32 {
        let sorted = self.steering.sorted(
            context,
            &self.spare.positions,
            &bodies.radii,
            &bodies.owners,
            LONGEST_PASS,
        );
        let pass = ContactPass::begin(context, sorted, &mut self.extra_contacts);
        let chunks = (bodies.positions.chunks_mut())
            .zip(bodies.attributes.chunks_mut(CHUNK))
            .zip(&mut self.scratch);
        workers.for_each_beside(side_job, chunks, |((out, attributes), scratch)| {
            dispatch!(context.simd, simd => pass.settle(simd, out, attributes, scratch));
        });
        let used = &self.scratch[..bodies.blocks().div_ceil(CHUNK)];
        let drifts = used.iter().map(|scratch| scratch.drift);
        drifts.fold(0.0, f32::max)
    }
}

#[inline(always)]
fn steer<S: Simd>(
    simd: S,
    context: &SubstepContext,
    chunk: &mut BodyChunk,
    steering: &mut SteeringChunk,
) {
    let position =
        |index: usize| Vectors::load(simd, &chunk.positions.x[index], &chunk.positions.y[index]);
    if let [route] = context.routes {
        (0..chunk.radii.len()).for_each(
            #[inline(always)]
            |index| route.prefetch(context.on_sheets(position(index), &chunk.owners[index])),
        );
    }
    // Another thread may have sorted these bodies, so they may not be in this core's cache.
    for attributes in &*chunk.attributes {
        branches::prefetch_read_data::<_, 0>(&raw const attributes.timers);
        branches::prefetch_write_data::<_, 0>(&raw const attributes.status);
    }
    for (index, attributes) in chunk.attributes.iter_mut().enumerate() {
        let agents = SteeringBlock {
            context,
            position: position(index),
            on_sheet: context.on_sheets(position(index), &chunk.owners[index]),
            radius: load(simd, &chunk.radii[index]),
            owners: &chunk.owners[index],
        };
        let chosen = agents.steer(attributes);
        let (way, gait) = (chosen.way, &mut steering.gaits[index]);
        let PositionChunk { x, y, .. } = &mut steering.directions;
        way.direction.store(&mut x[index], &mut y[index]);
        way.distance.store_array(&mut steering.distances[index]);
        chosen
            .contact_radius
            .store_array(&mut steering.contact_radii[index]);
        chosen.pace.store_array(&mut gait.pace);
        chosen.map.store_array(&mut gait.map);
        if context.roles.is_mixed {
            chosen.tag.store_array(&mut steering.tags[index]);
        }
    }
}
