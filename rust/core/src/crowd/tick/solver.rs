//! The phases of a tick that run over chunks of bodies: steer, walk and settle.
//!
//! Each is several short loops over a chunk and not one long one. A block's work is a chain of roots
//! and divisions, and only in a short loop does the processor start on the next block meanwhile.

use fearless_simd::dispatch;
use fearless_simd::prelude::*;
use glam::Vec2;

use super::contacts::{BodyColumns, Contacts};
use super::courses::{Choosers, Gait};
use super::flanking::{Lookout, is_time_to_look};
use super::meetings::PartyColumns;
use super::movement::{LONGEST_PASS, Movers};
use super::outsiders::{Outsiders, Sorted};
use super::patience::Felt;
use super::phases::{Phase, PhaseTimes, timed};
use super::scene::TickScene;
use super::windows::Windows;
use crate::crowd::index::bins::{BinTable, Bins};
use crate::crowd::plane::lanes::{Floats, LANES, Lanes, Mask, Vectors, load, set_lanes, splat};
use crate::crowd::snug::resize_snugly;
use crate::crowd::state::attributes::{AttributeBlock, flag};
use crate::crowd::state::body_list::{
    BodyChunk, BodyList, CHUNK, Chunks, Column, Owners, PositionChunk, Positions,
};
use crate::crowd::workers::Workers;

/// What the thread that works on a chunk keeps from one phase to the next.
struct ChunkNotes {
    windows: Windows,
    /// For each block.
    felt: [Felt; CHUNK],
    /// The farthest that one of its bodies moved along an axis.
    drift: f32,
}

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
        resize_snugly(&mut self.tags, blocks, Lanes::default());
        resize_snugly(&mut self.gaits, blocks, Gait::default());
    }

    /// `drift` is how far a body may have moved since the sort, as a share of its radius.
    fn sorted<'a>(
        &'a self,
        scene: &TickScene<'a>,
        positions: &'a Positions,
        radii: &'a Column,
        owners: &'a [Owners],
        drift: f32,
    ) -> Sorted<'a> {
        Sorted {
            bins: scene.bins,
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
                tag: if scene.roles.is_mixed {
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
    /// The sort copies the bodies to here, and the two then swap. Between ticks it is free.
    pub spare: BodyList,
    courses: Courses,
    notes: Vec<ChunkNotes>,
    outsiders: Outsiders,
}

impl Solver {
    /// Puts `bodies` in the order of the bins and moves them. Returns the farthest that one moved
    /// along an axis.
    pub fn tick(
        &mut self,
        bodies: &mut BodyList,
        scene: &TickScene,
        workers: &mut Workers,
        times: &mut PhaseTimes,
    ) -> f32 {
        self.make_room(scene.bins.order.len());
        times.add(
            Phase::Steer,
            timed(|| self.gather_and_steer(bodies, scene, workers)),
        );
        std::mem::swap(bodies, &mut self.spare);
        self.spare.resize(bodies.len());
        times.add(Phase::Walk, timed(|| self.walk(bodies, scene, workers)));
        times.add(Phase::Settle, timed(|| self.settle(bodies, scene, workers)));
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

    fn gather_and_steer(&mut self, old: &BodyList, scene: &TickScene, workers: &mut Workers) {
        let chunks = self
            .spare
            .chunks_mut()
            .zip(self.courses.chunks_mut())
            .zip(&mut self.notes);
        workers.for_each(chunks, |((mut chunk, mut courses), notes)| {
            dispatch!(scene.simd, simd => chunk.gather(simd, old, &scene.bins.order));
            dispatch!(scene.simd, simd => steer(simd, scene, &mut chunk, &mut courses, &mut notes.windows));
        });
    }

    /// From the bodies' positions to the spare ones.
    fn walk(&mut self, bodies: &mut BodyList, scene: &TickScene, workers: &mut Workers) {
        let sorted =
            self.courses
                .sorted(scene, &bodies.positions, &bodies.radii, &bodies.owners, 0.0);
        let pass = ContactPass::begin(scene, sorted, &self.courses.gaits, &mut self.outsiders);
        let chunks = (self.spare.positions.chunks_mut())
            .zip(bodies.attributes.chunks_mut(CHUNK))
            .zip(&mut self.notes);
        workers.for_each(chunks, |((out, attributes), notes)| {
            dispatch!(scene.simd, simd => pass.walk(simd, out, attributes, notes));
        });
    }

    /// From the spare positions back to the bodies'.
    fn settle(&mut self, bodies: &mut BodyList, scene: &TickScene, workers: &mut Workers) {
        let sorted = self.courses.sorted(
            scene,
            &self.spare.positions,
            &bodies.radii,
            &bodies.owners,
            LONGEST_PASS,
        );
        let pass = ContactPass::begin(scene, sorted, &self.courses.gaits, &mut self.outsiders);
        let chunks = (bodies.positions.chunks_mut())
            .zip(bodies.attributes.chunks_mut(CHUNK))
            .zip(&mut self.notes);
        workers.for_each(chunks, |((out, attributes), notes)| {
            dispatch!(scene.simd, simd => pass.settle(simd, out, attributes, notes));
        });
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

/// The table whose agents are in `block`, unless it is vacant.
#[inline(always)]
fn table_of(bins: &Bins, block: usize) -> Option<&BinTable> {
    (bins.tables.iter()).find(|table| table.blocks().contains(&block))
}

#[inline(always)]
fn steer<S: Simd>(
    simd: S,
    scene: &TickScene,
    chunk: &mut BodyChunk,
    courses: &mut CourseChunk,
    windows: &mut Windows,
) {
    let position =
        |index: usize| Vectors::load(simd, &chunk.positions.x[index], &chunk.positions.y[index]);
    if let [guide] = scene.guides {
        (0..chunk.radii.len()).for_each(
            #[inline(always)]
            |index| guide.prefetch(position(index)),
        );
    }
    for (index, attributes) in chunk.attributes.iter_mut().enumerate() {
        let choosers = Choosers {
            scene,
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
        if scene.roles.is_mixed {
            course.tag.store_array(&mut courses.tags[index]);
        }
    }
    windows.clear();
    for (index, block) in (chunk.positions.first_block..)
        .take(chunk.radii.len())
        .enumerate()
    {
        match table_of(scene.bins, block) {
            Some(table) => {
                let keys = table.keys(position(index)).to_array();
                windows.push_block(simd, scene.bins, table, block, &keys, scene.tick.number);
            }
            None => windows.push_vacant_block(),
        }
    }
}

/// What all threads read during one pass over the contacts.
struct ContactPass<'a> {
    scene: &'a TickScene<'a>,
    sorted: Sorted<'a>,
    gaits: &'a [Gait],
    outsiders: &'a Outsiders,
}

impl<'a> ContactPass<'a> {
    fn begin(
        scene: &'a TickScene,
        sorted: Sorted<'a>,
        gaits: &'a [Gait],
        outsiders: &'a mut Outsiders,
    ) -> Self {
        dispatch!(scene.simd, simd => outsiders.collect(simd, sorted, scene.lineup));
        Self {
            scene,
            sorted,
            gaits,
            outsiders,
        }
    }

    #[inline(always)]
    fn walk<S: Simd>(
        &self,
        simd: S,
        out: PositionChunk,
        attributes: &mut [AttributeBlock],
        notes: &mut ChunkNotes,
    ) {
        let (scene, bodies) = (self.scene, self.sorted.bodies.trimmed());
        let mut contacts = [Contacts::none(simd); CHUNK];
        for (index, windows) in notes.windows.blocks().enumerate() {
            prefetch(&attributes[index]);
            contacts[index] = self.contacts(simd, bodies, out.first_block + index, windows);
        }
        for (index, (attributes, &contacts)) in attributes.iter_mut().zip(&contacts).enumerate() {
            let block = out.first_block + index;
            let moves = scene.lineup.who_moves(simd, &self.sorted.owners[block]);
            let movers = self.movers(simd, bodies, block, attributes);
            let ((position, felt), before) = (movers.walk(contacts, moves, scene), movers.position);
            // One that is pressed hard has to give way, or the overlap would stay.
            let would_move = position.x.simd_ne(before.x) | position.y.simd_ne(before.y);
            attributes.rouse(
                simd,
                would_move & Mask::from_bitmask(simd, felt.pressed.into()),
            );
            let position = position.or(attributes.lacks(simd, flag::ASLEEP), before);
            position.store(&mut out.x[index], &mut out.y[index]);
            notes.felt[index] = felt;
        }
        for (block, attributes) in (out.first_block..).zip(attributes) {
            if is_time_to_look(block, scene.tick.number)
                && let Some(table) = table_of(scene.bins, block)
            {
                let lookout = Lookout {
                    scene,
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
    fn settle<S: Simd>(
        &self,
        simd: S,
        out: PositionChunk,
        attributes: &mut [AttributeBlock],
        notes: &mut ChunkNotes,
    ) {
        let (scene, bodies) = (self.scene, self.sorted.bodies.trimmed());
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
            let position = movers.settle(moved[index], scene).or(moves, before);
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
                scene.tick,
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
            .scene
            .lineup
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
                .scene
                .lineup
                .who_moves(simd, &self.sorted.owners[block]))
        .any_true()
        {
            return Contacts::none(simd);
        }
        let mut contacts = self.outsiders.contacts(simd, block);
        let (parties, place) = (self.sorted.parties, block * LANES);
        match self.scene.roles.is_mixed {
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
