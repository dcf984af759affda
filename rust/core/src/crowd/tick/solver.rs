//! The phases of a tick that run over chunks of bodies: steer, walk and settle.
//!
//! Each is several short loops over a chunk and not one long one. A block's work is a chain of roots
//! and divisions, and only in a short loop does the processor start on the next block meanwhile.

use fearless_simd::dispatch;
use fearless_simd::prelude::*;
use glam::Vec2;

use super::contacts::{BodyColumns, Contacts};
use super::flanking::{Lookout, is_time_to_look, veer};
use super::movement::{LONGEST_PASS, Movers};
use super::outsiders::{Outsiders, Sorted};
use super::phases::{Phase, PhaseTimes, timed};
use super::scene::TickScene;
use super::steering::{Course, ways};
use super::windows::Windows;
use crate::crowd::index::bins::{BinTable, Bins};
use crate::crowd::plane::lanes::{LANES, Lanes, Mask, Vectors, set_lanes, splat};
use crate::crowd::snug::resize_snugly;
use crate::crowd::state::attributes::AttributeBlock;
use crate::crowd::state::bodies::{
    Bodies, BodyChunk, CHUNK, Column, Owners, PositionChunk, Positions,
};
use crate::crowd::workers::Workers;

/// What the thread that works on a chunk keeps from one phase to the next.
struct ChunkNotes {
    windows: Windows,
    /// For each block, a bit for each agent that found its way blocked.
    blocked: [u8; CHUNK],
    /// The farthest that one of its bodies moved along an axis.
    drift: f32,
}

/// The memory that a tick works in, kept so that the next one allocates nothing.
#[derive(Default)]
pub struct Solver {
    /// The sort copies the bodies to here, and the two then swap. Between ticks it is free.
    pub spare: Bodies,
    distances: Column,
    courses: Vec<Course>,
    notes: Vec<ChunkNotes>,
    outsiders: Outsiders,
}

impl Solver {
    /// Puts `bodies` in the order of the bins and moves them. Returns the farthest that one moved
    /// along an axis.
    pub fn tick(
        &mut self,
        bodies: &mut Bodies,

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

    fn make_room(&mut self, blocks: usize) {
        self.spare.resize(blocks * LANES);
        self.distances.resize(blocks, 0.0);
        resize_snugly(&mut self.courses, blocks, Course::default());
        self.notes
            .resize_with(blocks.div_ceil(CHUNK), || ChunkNotes {
                windows: Windows::for_blocks(CHUNK),
                blocked: [0; CHUNK],
                drift: 0.0,
            });
    }

    fn gather_and_steer(&mut self, old: &Bodies, scene: &TickScene, workers: &mut Workers) {
        let ways = (self.distances.0.chunks_mut(CHUNK)).zip(self.courses.chunks_mut(CHUNK));
        let chunks = self.spare.chunks_mut().zip(ways).zip(&mut self.notes);
        workers.for_each(chunks, |((mut chunk, (distances, courses)), notes)| {
            dispatch!(scene.simd, simd => chunk.gather(simd, old, &scene.bins.order));
            dispatch!(scene.simd, simd => steer(simd, scene, &chunk, distances, courses, &mut notes.windows));
        });
    }

    /// From the bodies' positions to the spare ones.
    fn walk(&mut self, bodies: &mut Bodies, scene: &TickScene, workers: &mut Workers) {
        let columns = columns(&bodies.positions, &bodies.radii, &self.distances);
        let pass = ContactPass::begin(
            scene,
            columns,
            &bodies.owners,
            &self.courses,
            &mut self.outsiders,
            0.0,
        );
        let chunks = (self.spare.positions.chunks_mut())
            .zip(bodies.attributes.chunks_mut(CHUNK))
            .zip(&mut self.notes);
        workers.for_each(chunks, |((out, attributes), notes)| {
            dispatch!(scene.simd, simd => pass.walk(simd, out, attributes, notes));
        });
    }

    /// From the spare positions back to the bodies'.
    fn settle(&mut self, bodies: &mut Bodies, scene: &TickScene, workers: &mut Workers) {
        let columns = columns(&self.spare.positions, &bodies.radii, &self.distances);
        let pass = ContactPass::begin(
            scene,
            columns,
            &bodies.owners,
            &self.courses,
            &mut self.outsiders,
            LONGEST_PASS,
        );
        let chunks = (bodies.positions.chunks_mut())
            .zip(bodies.attributes.chunks_mut(CHUNK))
            .zip(&mut self.notes);
        workers.for_each(chunks, |((out, attributes), notes)| {
            dispatch!(scene.simd, simd => pass.settle(simd, out, attributes, notes));
        });
    }
}

fn columns<'a>(
    positions: &'a Positions,
    radii: &'a Column,
    distances: &'a Column,
) -> BodyColumns<'a> {
    BodyColumns {
        x: positions.x.flat(),
        y: positions.y.flat(),
        radius: radii.flat(),
        distance: distances.flat(),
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
    chunk: &BodyChunk,
    distances: &mut [Lanes],
    courses: &mut [Course],
    windows: &mut Windows,
) {
    let position =
        |index: usize| Vectors::load(simd, &chunk.positions.x[index], &chunk.positions.y[index]);
    if let Some(guide) = scene.guides.first() {
        (0..chunk.radii.len()).for_each(
            #[inline(always)]
            |index| guide.prefetch(position(index)),
        );
    }
    for (index, (distance, course)) in distances.iter_mut().zip(courses).enumerate() {
        let goals = scene.lineup.goals_of(simd, &chunk.owners[index]);
        let way = ways(scene.guides, goals, position(index));
        way.distance.store_array(distance);
        veer(way.direction, &chunk.attributes[index]).store(&mut course.x, &mut course.y);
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
    bodies: BodyColumns<'a>,
    owners: &'a [Owners],
    courses: &'a [Course],
    outsiders: &'a Outsiders,
}

impl<'a> ContactPass<'a> {
    /// `drift` is how far a body may have moved since the sort, as a share of its radius.
    fn begin(
        scene: &'a TickScene,
        bodies: BodyColumns<'a>,
        owners: &'a [Owners],
        courses: &'a [Course],
        outsiders: &'a mut Outsiders,
        drift: f32,
    ) -> Self {
        let sorted = Sorted {
            bins: scene.bins,
            bodies,
            owners,
            courses,
            drift,
        };
        dispatch!(scene.simd, simd => outsiders.collect(simd, sorted, scene.lineup));
        Self {
            scene,
            bodies,
            owners,
            courses,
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
        let (scene, bodies) = (self.scene, self.bodies.trimmed());
        let mut contacts = [Contacts::none(simd); CHUNK];
        for (index, windows) in notes.windows.blocks().enumerate() {
            prefetch(&attributes[index]);
            contacts[index] = self.contacts(simd, bodies, out.first_block + index, windows);
        }
        for (index, (attributes, &contacts)) in attributes.iter_mut().zip(&contacts).enumerate() {
            let block = out.first_block + index;
            let moves = scene.lineup.who_moves(simd, &self.owners[block]);
            let movers = self.movers(simd, bodies, block, attributes);
            let (position, is_blocked) = movers.walk(contacts, moves, scene);
            position.store(&mut out.x[index], &mut out.y[index]);
            notes.blocked[index] = is_blocked.to_bitmask() as u8;
        }
        for (block, attributes) in (out.first_block..).zip(attributes) {
            if is_time_to_look(block, scene.tick.number)
                && let Some(table) = table_of(scene.bins, block)
            {
                let lookout = Lookout {
                    scene,
                    table,
                    bodies,
                };
                lookout.choose_sides(simd, block, &self.owners[block], attributes);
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
        let (scene, bodies) = (self.scene, self.bodies.trimmed());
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
            let moves = scene.lineup.who_moves(simd, &self.owners[block]);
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
            let stands = !scene.lineup.who_moves(simd, &self.owners[block]);
            let untouched = if stands.any_true() {
                Some(*attributes)
            } else {
                None
            };
            let blocked = Mask::from_bitmask(simd, notes.blocked[index].into());
            (self.movers(simd, bodies, block, attributes)).finish(moved, blocked, scene.tick);
            if let Some(untouched) = &untouched {
                set_lanes(stands.to_bitmask())
                    .for_each(|lane| attributes.set(lane, untouched.get(lane)));
            }
            drift = drift.max(moved.x.abs().max(moved.y.abs()));
        }
        notes.drift = drift.reduce_max();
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
        let is_occupied = bodies.window(simd, block * LANES).radius.simd_gt(0.0);
        if !(is_occupied & self.scene.lineup.who_moves(simd, &self.owners[block])).any_true() {
            return Contacts::none(simd);
        }
        let mut contacts = self.outsiders.contacts(simd, block);
        let direction = self.courses[block].direction(simd);
        contacts.add_windows(simd, bodies, block * LANES, windows, direction);
        contacts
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
            radius: own.radius,
            direction: self.courses[block].direction(simd),
            owners: &self.owners[block],
            attributes,
        }
    }
}
