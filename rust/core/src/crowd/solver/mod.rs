//! Shares the phases of a tick out among threads, a chunk of bodies at a time.

pub mod context;
pub mod movement;

mod contacts;
mod courses;
mod flanking;
mod outsiders;
mod passes;
mod right_of_way;
mod squeezing;
mod windows;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};

use super::bodies::list::{
    BodyChunk, BodyList, CHUNK, Chunks, Column, Owners, PositionChunk, Positions,
};
use super::broadphase::bins::Bins;
use super::broadphase::places::Places;
use super::geometry::lanes::{LANES, Lanes, Vectors, load};
use super::memory::resize_tightly;
use super::phases::{Phase, PhaseTimes, timed};
use super::workers::Workers;
use contacts::BodyColumns;
use context::SubstepContext;
use courses::{Choosers, Gait};
use movement::LONGEST_PASS;
use outsiders::{Outsiders, Sorted};
use passes::{ChunkNotes, ContactPass};
use right_of_way::PartyColumns;
use squeezing::Felt;
use windows::Windows;

/// The course of every body, by place.
#[derive(Default)]
struct Courses {
    directions: Positions,
    distances: Column,
    girths: Column,
    tags: Vec<Lanes<u32>>,
    gaits: Vec<Gait>,
}

/// Those that one thread writes.
struct CourseChunk<'a> {
    directions: PositionChunk<'a>,
    distances: &'a mut [Lanes],
    girths: &'a mut [Lanes],
    tags: &'a mut [Lanes<u32>],
    gaits: &'a mut [Gait],
}

impl Courses {
    fn resize(&mut self, blocks: usize) {
        let Positions { x, y } = &mut self.directions;
        for column in [x, y, &mut self.distances, &mut self.girths] {
            column.resize(blocks, 0.0);
        }
        resize_tightly(&mut self.tags, blocks, Lanes::default());
        resize_tightly(&mut self.gaits, blocks, Gait::default());
    }

    /// `drift` is how far a body may have moved since the sort, as a share of its radius.
    fn sorted<'a>(
        &'a self,
        context: &SubstepContext<'a>,
        positions: &'a Positions,
        radii: &'a Column,
        owners: &'a [Owners],
        drift: f32,
    ) -> Sorted<'a> {
        Sorted {
            bins: context.bins,
            bodies: BodyColumns {
                x: positions.x.flat(),
                y: positions.y.flat(),
                radius: self.girths.flat(),
                distance: self.distances.flat(),
            },
            owners,
            radii: radii.flat(),
            parties: PartyColumns {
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

    fn chunks_mut(&mut self) -> impl Chunks<Item = CourseChunk<'_>> {
        let numbers = (self.distances.0.chunks_mut(CHUNK)).zip(self.girths.0.chunks_mut(CHUNK));
        let rest = self
            .tags
            .chunks_mut(CHUNK)
            .zip(self.gaits.chunks_mut(CHUNK));
        let chunks = self.directions.chunks_mut().zip(numbers).zip(rest);
        chunks.map(
            |((directions, (distances, girths)), (tags, gaits))| CourseChunk {
                directions,
                distances,
                girths,
                tags,
                gaits,
            },
        )
    }
}

/// The memory that a tick works in, kept so that the next one allocates nothing.
#[derive(Default)]
pub struct Solver {
    /// The sort copies the bodies to this list, and the two lists then swap.
    spare: BodyList,
    courses: Courses,
    notes: Vec<ChunkNotes>,
    outsiders: Outsiders,
}

impl Solver {
    /// Copies `bodies` into the order of the bins and finds their neighbours, while one thread does
    /// `chore`. [`Self::substep`] takes the copy up.
    pub fn line_up(
        &mut self,
        (bodies, bins): (&BodyList, &Bins),
        (level, substep): (Level, u32),
        workers: &mut Workers,
        chore: impl FnOnce() + Send,
    ) {
        self.make_room(bins.order.len());
        let chunks = self.spare.chunks_mut().zip(&mut self.notes);
        workers.for_each_beside(chore, chunks, |(mut chunk, notes)| {
            dispatch!(level, simd => chunk.gather(simd, bodies, &bins.order));
            dispatch!(level, simd => notes.windows.find(simd, bins, &chunk.positions, substep));
        });
    }

    /// Moves the bodies that are lined up, and leaves them in `bodies`. Returns the farthest that
    /// one moved along an axis.
    pub fn substep(
        &mut self,
        (bodies, places): (&mut BodyList, &mut Places),
        context: &SubstepContext,
        workers: &mut Workers,
        times: &mut PhaseTimes,
    ) -> f32 {
        std::mem::swap(bodies, &mut self.spare);
        self.spare.resize(bodies.len());
        times.add(Phase::Steer, timed(|| self.steer(bodies, context, workers)));
        times.add(
            Phase::Walk,
            timed(|| self.walk((bodies, places), context, workers)),
        );
        times.add(
            Phase::Settle,
            timed(|| self.settle(bodies, context, workers)),
        );
        self.notes
            .iter()
            .map(|notes| notes.drift)
            .fold(0.0, f32::max)
    }

    /// The way that each body had left in the latest tick, by place; zero where it had none.
    pub fn distances(&self) -> &[f32] {
        self.courses.distances.flat()
    }

    /// A bit for each body of `block` that was pressed in the latest tick.
    pub fn pressed(&self, block: usize) -> u8 {
        self.notes[block / CHUNK].felt[block % CHUNK].pressed
    }

    fn make_room(&mut self, blocks: usize) {
        self.spare.resize(blocks * LANES);
        self.spare.trim();
        self.courses.resize(blocks);
        self.notes
            .resize_with(blocks.div_ceil(CHUNK), || ChunkNotes {
                windows: Windows::for_blocks(CHUNK),
                felt: [Felt::default(); CHUNK],
                drift: 0.0,
            });
    }

    fn steer(&mut self, bodies: &mut BodyList, context: &SubstepContext, workers: &mut Workers) {
        let chunks = bodies.chunks_mut().zip(self.courses.chunks_mut());
        workers.for_each(chunks, |(mut chunk, mut courses)| {
            dispatch!(context.simd, simd => steer(simd, context, &mut chunk, &mut courses));
        });
    }

    /// From the bodies' positions to the spare ones. Meanwhile one thread notes their new places.
    fn walk(
        &mut self,
        (bodies, places): (&mut BodyList, &mut Places),
        context: &SubstepContext,
        workers: &mut Workers,
    ) {
        let sorted = self.courses.sorted(
            context,
            &bodies.positions,
            &bodies.radii,
            &bodies.owners,
            0.0,
        );
        let pass = ContactPass::begin(context, sorted, &self.courses.gaits, &mut self.outsiders);
        let chunks = (self.spare.positions.chunks_mut())
            .zip(bodies.attributes.chunks_mut(CHUNK))
            .zip(&mut self.notes);
        let note_places = || places.fill(&bodies.owners, &bodies.radii);
        workers.for_each_beside(note_places, chunks, |((out, attributes), notes)| {
            dispatch!(context.simd, simd => pass.walk(simd, out, attributes, notes));
        });
    }

    /// From the spare positions back to the bodies'.
    fn settle(&mut self, bodies: &mut BodyList, context: &SubstepContext, workers: &mut Workers) {
        let sorted = self.courses.sorted(
            context,
            &self.spare.positions,
            &bodies.radii,
            &bodies.owners,
            LONGEST_PASS,
        );
        let pass = ContactPass::begin(context, sorted, &self.courses.gaits, &mut self.outsiders);
        let chunks = (bodies.positions.chunks_mut())
            .zip(bodies.attributes.chunks_mut(CHUNK))
            .zip(&mut self.notes);
        workers.for_each(chunks, |((out, attributes), notes)| {
            dispatch!(context.simd, simd => pass.settle(simd, out, attributes, notes));
        });
    }
}

#[inline(always)]
fn steer<S: Simd>(
    simd: S,
    context: &SubstepContext,
    chunk: &mut BodyChunk,
    courses: &mut CourseChunk,
) {
    let position =
        |index: usize| Vectors::load(simd, &chunk.positions.x[index], &chunk.positions.y[index]);
    if let [route] = context.routes {
        (0..chunk.radii.len()).for_each(
            #[inline(always)]
            |index| route.prefetch(position(index)),
        );
    }
    // Another thread may have put them in order.
    for attributes in &*chunk.attributes {
        branches::prefetch_read_data::<_, 0>(&raw const attributes.timers);
        branches::prefetch_write_data::<_, 0>(&raw const attributes.status);
    }
    for (index, attributes) in chunk.attributes.iter_mut().enumerate() {
        let choosers = Choosers {
            context,
            position: position(index),
            radius: load(simd, &chunk.radii[index]),
            owners: &chunk.owners[index],
        };
        let (course, gait) = (choosers.choose(attributes), &mut courses.gaits[index]);
        (course.way.direction).store(
            &mut courses.directions.x[index],
            &mut courses.directions.y[index],
        );
        course
            .way
            .distance
            .store_array(&mut courses.distances[index]);
        course.girth.store_array(&mut courses.girths[index]);
        course.pace.store_array(&mut gait.pace);
        course.map.store_array(&mut gait.map);
        if context.roles.is_mixed {
            course.tag.store_array(&mut courses.tags[index]);
        }
    }
}
