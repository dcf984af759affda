//! One tick of movement, as a list of phases over chunks of agents.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};

use super::Circle;
use super::agents::{Agents, Column, Positions, State, resize_snugly};
use super::bins::{Bins, Table};
use super::contacts::BodyColumns;
use super::flanking::{Lookout, is_time_to_look, veer};
use super::lanes::{LANES, Lanes, Mask, Vectors};
use super::motion::{LONGEST_PASS, Movers, Tick};
use super::outsiders::{Outsiders, Sorted};
use super::phases::{Phase, PhaseTimes, timed};
use super::spans::Spans;
use super::steering::{Course, Guide};
use super::workers::Workers;

/// The blocks that a thread takes at a time: few enough to share out evenly and stay in its cache.
pub const CHUNK: usize = 64;

/// What a tick moves the agents through.
#[derive(Clone, Copy)]
pub struct Scene<'a> {
    pub simd: Level,
    pub tick: Tick,
    pub bins: &'a Bins,
    pub guide: Guide<'a>,
    pub obstacles: &'a [Circle],
}

/// The memory that a tick works in, kept so that the next one allocates nothing.
#[derive(Default)]
pub struct Solver {
    /// The sort copies the agents to here, and the two then swap.
    spare: Agents,
    distances: Column,
    courses: Vec<Course>,
    /// For each block, a bit for each agent that found its way blocked.
    blocked: Vec<u8>,
    spans: Vec<Spans>,
    outsiders: Outsiders,
}

impl Solver {
    /// Puts `agents` in the order of the bins and moves them.
    pub fn tick(
        &mut self,
        agents: &mut Agents,
        scene: Scene,
        workers: &mut Workers,
        times: &mut PhaseTimes,
    ) {
        self.make_room(scene.bins.order.len());
        times.add(
            Phase::Steer,
            timed(|| self.gather_and_steer(agents, scene, workers)),
        );
        std::mem::swap(agents, &mut self.spare);
        self.spare.resize(agents.len());
        times.add(Phase::Walk, timed(|| self.walk(agents, scene, workers)));
        times.add(Phase::Settle, timed(|| self.settle(agents, scene, workers)));
    }

    fn make_room(&mut self, blocks: usize) {
        self.spare.resize(blocks * LANES);
        self.distances.resize(blocks, 0.0);
        resize_snugly(&mut self.courses, blocks, Course::default());
        resize_snugly(&mut self.blocked, blocks, 0);
        self.spans
            .resize_with(blocks.div_ceil(CHUNK), || Spans::for_blocks(CHUNK));
    }

    fn gather_and_steer(&mut self, old: &Agents, scene: Scene, workers: &mut Workers) {
        let new = &mut self.spare;
        let chunks = chunks_of(&mut new.positions)
            .zip(
                new.radii
                    .0
                    .chunks_mut(CHUNK)
                    .zip(new.states.chunks_mut(CHUNK)),
            )
            .zip(
                self.distances
                    .0
                    .chunks_mut(CHUNK)
                    .zip(self.courses.chunks_mut(CHUNK)),
            )
            .zip(&mut self.spans);
        workers.for_each(chunks, |(((mut chunk, (radii, states)), (distances, courses)), spans)| {
            chunk.gather(old, scene.bins, radii, states);
            dispatch!(scene.simd, simd => chunk.steer(simd, &scene, states, distances, courses, spans));
        });
    }

    /// From the agents' positions to the spare ones.
    fn walk(&mut self, agents: &mut Agents, scene: Scene, workers: &mut Workers) {
        let bodies = columns(&agents.positions, &agents.radii, &self.distances);
        collect_outsiders(&mut self.outsiders, &scene, bodies, &self.courses, 0.0);
        let pass = Pass {
            scene,
            bodies,
            outsiders: &self.outsiders,
        };
        let chunks = chunks_of(&mut self.spare.positions)
            .zip(agents.states.chunks_mut(CHUNK).zip(&self.spans))
            .zip(
                self.courses
                    .chunks(CHUNK)
                    .zip(self.blocked.chunks_mut(CHUNK)),
            );
        workers.for_each(chunks, |((chunk, (states, spans)), (courses, blocked))| {
            dispatch!(scene.simd, simd => pass.walk(simd, chunk, states, spans, courses, blocked));
        });
    }

    /// From the spare positions back to the agents'.
    fn settle(&mut self, agents: &mut Agents, scene: Scene, workers: &mut Workers) {
        let bodies = columns(&self.spare.positions, &agents.radii, &self.distances);
        collect_outsiders(
            &mut self.outsiders,
            &scene,
            bodies,
            &self.courses,
            LONGEST_PASS,
        );
        let pass = Pass {
            scene,
            bodies,
            outsiders: &self.outsiders,
        };
        let chunks = chunks_of(&mut agents.positions)
            .zip(agents.states.chunks_mut(CHUNK).zip(&self.spans))
            .zip(self.courses.chunks(CHUNK).zip(self.blocked.chunks(CHUNK)));
        workers.for_each(chunks, |((chunk, (states, spans)), (courses, blocked))| {
            dispatch!(scene.simd, simd => pass.settle(simd, chunk, states, spans, courses, blocked));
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

fn collect_outsiders(
    outsiders: &mut Outsiders,
    scene: &Scene,
    bodies: BodyColumns,
    courses: &[Course],
    drift: f32,
) {
    let sorted = Sorted {
        bins: scene.bins,
        bodies,
        courses,
        drift,
    };
    let round = scene.guide.targets.iter().chain(scene.obstacles).copied();
    dispatch!(scene.simd, simd => outsiders.collect(simd, sorted, round));
}

/// The positions that one thread writes.
struct Chunk<'a> {
    first_block: usize,
    x: &'a mut [Lanes],
    y: &'a mut [Lanes],
}

fn chunks_of(
    positions: &mut Positions,
) -> impl DoubleEndedIterator<Item = Chunk<'_>> + ExactSizeIterator {
    let chunks = positions
        .x
        .0
        .chunks_mut(CHUNK)
        .zip(positions.y.0.chunks_mut(CHUNK));
    chunks.enumerate().map(|(index, (x, y))| Chunk {
        first_block: index * CHUNK,
        x,
        y,
    })
}

/// The table whose agents are in `block`, unless it is vacant.
#[inline(always)]
fn table_of(bins: &Bins, block: usize) -> Option<&Table> {
    bins.tables
        .iter()
        .find(|table| table.blocks().contains(&block))
}

impl Chunk<'_> {
    fn gather(&mut self, old: &Agents, bins: &Bins, radii: &mut [Lanes], states: &mut [State]) {
        let blocks = old.states.len();
        let (old_x, old_y) = (&old.positions.x.0[..blocks], &old.positions.y.0[..blocks]);
        let old_radii = &old.radii.0[..blocks];
        for (index, order) in bins.order[self.first_block..][..states.len()]
            .iter()
            .enumerate()
        {
            let (x, y) = (&mut self.x[index], &mut self.y[index]);
            let (radius, state) = (&mut radii[index], &mut states[index]);
            for (lane, &place) in order.iter().enumerate() {
                let (block, old_lane) = (place as usize / LANES, place as usize % LANES);
                state.copy_lane(lane, &old.states[block], old_lane);
                x[lane] = old_x[block][old_lane];
                y[lane] = old_y[block][old_lane];
                radius[lane] = old_radii[block][old_lane];
            }
        }
    }

    #[inline(always)]
    fn steer<S: Simd>(
        &self,
        simd: S,
        scene: &Scene,
        states: &[State],
        distances: &mut [Lanes],
        courses: &mut [Course],
        spans: &mut Spans,
    ) {
        spans.clear();
        for (index, (distance, course)) in distances.iter_mut().zip(courses).enumerate() {
            let block = self.first_block + index;
            let position = Vectors::load(simd, &self.x[index], &self.y[index]);
            let way = scene.guide.way(position);
            way.distance.store_array(distance);
            veer(way.direction, &states[index]).store(&mut course.x, &mut course.y);
            match table_of(scene.bins, block) {
                Some(table) => {
                    let keys = table.keys(position).to_array();
                    spans.push_block(scene.bins, table, block, &keys, scene.tick.number);
                }
                None => spans.push_vacant_block(),
            }
        }
    }
}

struct Pass<'a> {
    scene: Scene<'a>,
    bodies: BodyColumns<'a>,
    outsiders: &'a Outsiders,
}

impl Pass<'_> {
    #[inline(always)]
    fn walk<S: Simd>(
        &self,
        simd: S,
        out: Chunk,
        states: &mut [State],
        spans: &Spans,
        courses: &[Course],
        blocked: &mut [u8],
    ) {
        let Scene {
            tick, bins, guide, ..
        } = &self.scene;
        let (bodies, terrain) = (self.bodies.trimmed(), guide.terrain());
        for (index, (state, spans)) in states.iter_mut().zip(spans.blocks()).enumerate() {
            let block = out.first_block + index;
            let movers = movers(simd, bodies, block, &courses[index], state);
            let mut contacts = self.outsiders.contacts(simd, block);
            contacts.add_neighbours(simd, bodies, block * LANES, spans, movers.direction);
            let (position, is_blocked) = movers.walk(contacts, *tick, terrain);
            position.store(&mut out.x[index], &mut out.y[index]);
            blocked[index] = is_blocked.to_bitmask() as u8;
            if let Some(table) =
                table_of(bins, block).filter(|_| is_time_to_look(block, tick.number))
            {
                Lookout {
                    bins,
                    table,
                    bodies,
                    guide,
                }
                .choose_sides(simd, block, state);
            }
        }
    }

    /// On entry `out` holds the positions from before the tick.
    #[inline(always)]
    fn settle<S: Simd>(
        &self,
        simd: S,
        out: Chunk,
        states: &mut [State],
        spans: &Spans,
        courses: &[Course],
        blocked: &[u8],
    ) {
        let (bodies, terrain) = (self.bodies.trimmed(), self.scene.guide.terrain());
        for (index, (state, spans)) in states.iter_mut().zip(spans.blocks()).enumerate() {
            let block = out.first_block + index;
            let mut movers = movers(simd, bodies, block, &courses[index], state);
            let mut contacts = self.outsiders.contacts(simd, block);
            contacts.add_neighbours(simd, bodies, block * LANES, spans, movers.direction);
            let position = movers.settle(contacts, self.scene.tick, terrain);
            let (x, y) = (&mut out.x[index], &mut out.y[index]);
            let moved = position - Vectors::load(simd, x, y);
            position.store(x, y);
            movers.finish(
                moved,
                Mask::from_bitmask(simd, blocked[index].into()),
                self.scene.tick,
            );
        }
    }
}

#[inline(always)]
fn movers<'a, S: Simd>(
    simd: S,
    bodies: BodyColumns,
    block: usize,
    course: &Course,
    state: &'a mut State,
) -> Movers<'a, S> {
    let own = bodies.window(simd, block * LANES);
    Movers {
        position: own.position,
        radius: own.radius,
        direction: course.direction(simd),
        state,
    }
}
