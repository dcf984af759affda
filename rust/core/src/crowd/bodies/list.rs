//! Stores the values of agents that every substep uses, in blocks of eight for SIMD. In this file,
//! a *place* is an index into one list.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use fearless_simd::prelude::*;
use glam::Vec2;

use super::attributes::{AttributeBlock, Attributes, IDLE_THROTTLE, flag};
use super::frame::{Reframing, is_in_reach};
use super::sets::BANDS;
use super::{level, walk_cycle};
use crate::crowd::error::{MAX_RADIUS, MIN_RADIUS};
use crate::crowd::geometry::bounds::Bounds;
use crate::crowd::geometry::circle::Circle;
use crate::crowd::geometry::lanes::{Bits, LANES, Lanes, Mask, Vectors, load, set_lanes};
use crate::crowd::ground::maps::OUTSIDE;
use crate::crowd::memory::{resize_tightly, shrink_tightly};

/// The coordinate of a vacant place. It is far from every agent, but distances to it are still
/// finite.
pub const NOWHERE: f32 = 1e17;
/// Bodies are kept apart by their radii times this factor. The margin absorbs the crowd's pressure.
pub const SPACING: f32 = 1.02;
/// The number of blocks that a thread takes at a time. It is small enough to share the work evenly
/// and to fit the cache.
pub const CHUNK: usize = 64;

/// This bit is set in the entry of a [ghost](crate::crowd::rates::ghosts).
pub const GHOST: u32 = 1 << 31;

/// A copy of one agent's body.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Body {
    pub position: Vec2,
    pub radius: f32,
    /// The index of the agent's record in its crowd.
    pub entry: u32,
    /// The index of the agent's squad in its crowd.
    pub squad: u32,
    /// The sheet of the grid that the agent stands on, or [`OUTSIDE`].
    pub sheet: u32,
    /// The agent's [`level`], with [`level::LIFTED`].
    pub level: u32,
    pub attributes: Attributes,
}

impl Body {
    pub fn is_in_range(&self) -> bool {
        let has_size = (MIN_RADIUS..=MAX_RADIUS).contains(&self.radius);
        has_size
            && self.sheet <= OUTSIDE
            && level::is_valid(self.level)
            && is_in_reach(self.position)
            && self.attributes.are_in_range()
    }

    pub fn moved(&self) -> Vec2 {
        Vec2::new(self.attributes.moved_x, self.attributes.moved_y)
    }

    /// Converts a body of a band, which is `lead` of its latest move ahead of the present.
    #[inline]
    pub fn at_present(mut self, lead: f32) -> Self {
        let (moved, own) = (self.moved(), &mut self.attributes);
        self.position -= moved * lead;
        own.heading -= own.turned * lead;
        own.heading -= own.heading.round_ties_even();
        own.walk_cycle = walk_cycle::rewind(own.walk_cycle, moved.length() * lead / self.radius);
        (own.moved_x, own.moved_y) = (moved / BANDS as f32).into();
        own.turned /= BANDS as f32;
        self
    }

    pub fn reframe(&mut self, change: &Reframing) {
        self.position = change.point(self.position);
        (self.attributes.moved_x, self.attributes.moved_y) = change.turn(self.moved()).into();
        self.attributes.heading = change.heading(self.attributes.heading);
    }
}

/// One number for each place. The numbers are contiguous, so that a SIMD load of an agent's
/// neighbours can start at any place.
#[derive(Default)]
pub struct Column(pub Vec<Lanes>);

impl Column {
    #[inline(always)]
    pub fn flat(&self) -> &[f32] {
        self.0.as_flattened()
    }

    #[inline]
    pub fn set(&mut self, place: usize, value: f32) {
        self.0[place / LANES][place % LANES] = value;
    }

    pub fn resize(&mut self, blocks: usize, fill: f32) {
        resize_tightly(&mut self.0, blocks, [fill; LANES]);
    }
}

#[derive(Default)]
pub struct Positions {
    pub x: Column,
    pub y: Column,
}

impl Positions {
    #[inline(always)]
    pub fn get(&self, place: usize) -> Vec2 {
        Vec2::new(self.x.flat()[place], self.y.flat()[place])
    }

    #[inline]
    pub fn set(&mut self, place: usize, position: Vec2) {
        self.x.set(place, position.x);
        self.y.set(place, position.y);
    }

    #[inline(always)]
    pub fn block<S: Simd>(&self, simd: S, block: usize) -> Vectors<S> {
        Vectors::load(simd, &self.x.0[block], &self.y.0[block])
    }

    pub fn chunks_mut(&mut self) -> impl Chunks<Item = PositionChunk<'_>> {
        let chunks = self.x.0.chunks_mut(CHUNK).zip(self.y.0.chunks_mut(CHUNK));
        chunks.enumerate().map(|(index, (x, y))| PositionChunk {
            first_block: index * CHUNK,
            x,
            y,
        })
    }
}

/// An iterator over chunks of work, which threads can take from either end.
pub trait Chunks: DoubleEndedIterator + ExactSizeIterator + Send {}

impl<I: DoubleEndedIterator + ExactSizeIterator + Send> Chunks for I {}

/// The positions that one thread writes.
pub struct PositionChunk<'a> {
    pub first_block: usize,
    pub x: &'a mut [Lanes],
    pub y: &'a mut [Lanes],
}

/// The crowds, entries, squads and floors of eight bodies. The solver does not change them, so any thread
/// may read them.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C, align(64))]
pub struct Owners {
    /// The id of each body's crowd.
    pub crowd: Lanes<u32>,
    pub entry: Lanes<u32>,
    pub squad: Lanes<u32>,
    /// Each word holds a sheet and a [`level`].
    pub floor: Lanes<u32>,
}

impl Owners {
    #[inline(always)]
    pub fn sheets(&self) -> Lanes<u32> {
        self.floor.map(|floor| floor & level::SHEET_BITS)
    }

    /// Returns numbers that are equal for the bodies that can touch each other.
    #[inline(always)]
    pub fn contact_floors<S: Simd>(&self, simd: S) -> Bits<S> {
        Bits::load_array_ref(simd, &self.floor) & level::CONTACT_BITS
    }

    #[inline(always)]
    pub fn who_is_outside<S: Simd>(&self, simd: S) -> Mask<S> {
        (Bits::load_array_ref(simd, &self.floor) & level::SHEET_BITS).simd_eq(OUTSIDE)
    }

    #[inline(always)]
    pub fn who_is_on<S: Simd>(&self, simd: S, level: u32) -> Mask<S> {
        (self.contact_floors(simd) >> level::SHIFT).simd_eq(level)
    }

    #[inline(always)]
    pub fn who_is_lifted<S: Simd>(&self, simd: S) -> Mask<S> {
        (Bits::load_array_ref(simd, &self.floor) & (level::LIFTED << level::SHIFT)).simd_ne(0)
    }
}

/// A radius of zero marks a vacant place, and the first block is always vacant.
pub struct BodyList {
    pub positions: Positions,
    pub radii: Column,
    pub owners: Vec<Owners>,
    pub attributes: Vec<AttributeBlock>,
    /// While this is false, every body is on the ground of the first sheet.
    pub has_had_floors: bool,
    len: usize,
}

impl Default for BodyList {
    fn default() -> Self {
        let mut bodies = Self {
            positions: Positions::default(),
            radii: Column::default(),
            owners: Vec::new(),
            attributes: Vec::new(),
            has_had_floors: false,
            len: 0,
        };
        bodies.resize(LANES);
        bodies
    }
}

impl BodyList {
    /// Returns the number of places, including vacant ones.
    pub fn len(&self) -> usize {
        self.len
    }

    pub fn blocks(&self) -> usize {
        self.owners.len()
    }

    /// After the list shrinks, the unused places of its last block keep their old values.
    pub fn resize(&mut self, len: usize) {
        let blocks = len.div_ceil(LANES);
        if blocks != self.blocks() {
            self.positions.x.resize(blocks, NOWHERE);
            self.positions.y.resize(blocks, NOWHERE);
            self.radii.resize(blocks, 0.0);
            resize_tightly(&mut self.owners, blocks, Owners::default());
            resize_tightly(&mut self.attributes, blocks, AttributeBlock::default());
        }
        self.len = len;
    }

    /// Releases memory once most of it is unused, for example after many agents have fallen asleep.
    pub fn trim(&mut self) {
        if self.owners.capacity() > 2 * self.blocks() + 8 * CHUNK {
            shrink_tightly(&mut self.positions.x.0);
            shrink_tightly(&mut self.positions.y.0);
            shrink_tightly(&mut self.radii.0);
            shrink_tightly(&mut self.owners);
            shrink_tightly(&mut self.attributes);
        }
    }

    /// Returns the same bodies in the same order, with no vacant place between them.
    pub fn compacted(&self) -> Self {
        let mut compact = Self::default();
        compact.reserve(LANES + self.occupied().count());
        (self.occupied()).for_each(|place| _ = compact.push(self.crowd(place), &self.get(place)));
        compact
    }

    /// Makes room for a total of `len` places, so that pushing them does not allocate.
    pub fn reserve(&mut self, len: usize) {
        let present = self.len;
        self.resize(len.max(present));
        self.resize(present);
    }

    /// Adds a body at the end, and returns its place.
    #[inline]
    pub fn push(&mut self, crowd: u32, body: &Body) -> usize {
        let place = self.len;
        self.resize(place + 1);
        self.owners[place / LANES].crowd[place % LANES] = crowd;
        self.set(place, body);
        place
    }

    #[inline]
    pub fn get(&self, place: usize) -> Body {
        Body {
            position: self.positions.get(place),
            radius: self.radius(place),
            entry: self.entry(place),
            squad: self.squad(place),
            sheet: self.sheet(place),
            level: self.floor(place) >> level::SHIFT,
            attributes: self.attributes[place / LANES].get(place % LANES),
        }
    }

    #[inline]
    pub fn set(&mut self, place: usize, body: &Body) {
        self.positions.set(place, body.position);
        self.radii.set(place, body.radius);
        self.owners[place / LANES].entry[place % LANES] = body.entry;
        self.set_squad(place, body.squad);
        self.set_floor(place, body.sheet, body.level);
        self.attributes[place / LANES].set(place % LANES, body.attributes);
    }

    pub fn vacate(&mut self, place: usize) {
        self.positions.set(place, Vec2::splat(NOWHERE));
        self.radii.set(place, 0.0);
        self.attributes[place / LANES].set(place % LANES, Attributes::default());
    }

    #[inline(always)]
    pub fn position(&self, place: usize) -> Vec2 {
        self.positions.get(place)
    }

    #[inline(always)]
    pub fn moved(&self, place: usize) -> Vec2 {
        let (block, lane) = (&self.attributes[place / LANES], place % LANES);
        Vec2::new(block.moved_x[lane], block.moved_y[lane])
    }

    #[inline(always)]
    pub fn radius(&self, place: usize) -> f32 {
        self.radii.flat()[place]
    }

    #[inline(always)]
    pub fn is_occupied(&self, place: usize) -> bool {
        self.radius(place) > 0.0
    }

    #[inline(always)]
    pub fn outline(&self, place: usize) -> Circle {
        Circle::new(self.positions.get(place), self.radius(place))
    }

    #[inline(always)]
    pub fn crowd(&self, place: usize) -> u32 {
        self.owners[place / LANES].crowd[place % LANES]
    }

    #[inline(always)]
    pub fn entry(&self, place: usize) -> u32 {
        self.owners[place / LANES].entry[place % LANES]
    }

    #[inline(always)]
    pub fn squad(&self, place: usize) -> u32 {
        self.owners[place / LANES].squad[place % LANES]
    }

    #[inline(always)]
    fn floor(&self, place: usize) -> u32 {
        self.owners[place / LANES].floor[place % LANES]
    }

    #[inline(always)]
    pub fn sheet(&self, place: usize) -> u32 {
        self.floor(place) & level::SHEET_BITS
    }

    #[inline(always)]
    pub fn level(&self, place: usize) -> u32 {
        self.floor(place) >> level::SHIFT & level::BITS
    }

    #[inline(always)]
    pub fn is_lifted(&self, place: usize) -> bool {
        self.floor(place) >> level::SHIFT & level::LIFTED != 0
    }

    #[inline]
    pub fn set_sheet(&mut self, place: usize, sheet: u32) {
        self.set_floor(place, sheet, self.floor(place) >> level::SHIFT);
    }

    #[inline]
    pub fn set_floor(&mut self, place: usize, sheet: u32, level: u32) {
        self.owners[place / LANES].floor[place % LANES] = sheet | level << level::SHIFT;
        self.has_had_floors |= sheet | level != 0;
    }

    #[inline]
    pub fn set_squad(&mut self, place: usize, squad: u32) {
        self.owners[place / LANES].squad[place % LANES] = squad;
    }

    #[inline(always)]
    pub fn status(&self, place: usize) -> u32 {
        self.attributes[place / LANES].status[place % LANES]
    }

    #[inline(always)]
    pub fn timers(&self, place: usize) -> u32 {
        self.attributes[place / LANES].timers[place % LANES]
    }

    #[inline]
    pub fn set_status(&mut self, place: usize, status: u32) {
        self.attributes[place / LANES].status[place % LANES] = status;
    }

    #[inline]
    pub fn edit(&mut self, place: usize, change: impl FnOnce(&mut Attributes)) {
        let (block, lane) = (&mut self.attributes[place / LANES], place % LANES);
        let mut attributes = block.get(lane);
        change(&mut attributes);
        block.set(lane, attributes);
    }

    /// Returns the places in `block` that have [`flag::ASLEEP`].
    #[inline]
    pub fn asleep_in(&self, block: usize) -> impl Iterator<Item = usize> + use<> {
        let timers = self.attributes[block].timers.iter().enumerate();
        let lanes = timers.fold(0, |lanes, (lane, timers)| {
            lanes | u64::from(timers & flag::ASLEEP != 0) << lane
        });
        set_lanes(lanes).map(move |lane| block * LANES + lane)
    }

    /// Flags a body as asleep, and stops its motion and its walk animation. `lead` is the fraction of
    /// its latest move that it has not made yet.
    pub fn put_to_sleep(&mut self, place: usize, lead: f32) {
        self.positions
            .set(place, self.position(place) - self.moved(place) * lead);
        let (block, lane) = (&mut self.attributes[place / LANES], place % LANES);
        block.timers[lane] |= flag::ASLEEP;
        block.throttle[lane] = IDLE_THROTTLE;
        block.walk_cycle[lane] &= !walk_cycle::WEIGHT;
        (block.moved_x[lane], block.moved_y[lane], block.turned[lane]) = (0.0, 0.0, 0.0);
    }

    /// Clears [`flag::ASLEEP`], and returns whether it was set.
    #[inline]
    pub fn wake(&mut self, place: usize) -> bool {
        let timers = &mut self.attributes[place / LANES].timers[place % LANES];
        std::mem::replace(timers, *timers & !flag::ASLEEP) & flag::ASLEEP != 0
    }

    /// Returns every place that is not vacant.
    pub fn occupied(&self) -> impl Iterator<Item = usize> {
        (0..self.len).filter(|&place| self.is_occupied(place))
    }

    /// Returns the bounding box of the centres of the bodies in `blocks`.
    #[inline(always)]
    pub fn bounds<S: Simd>(&self, simd: S, blocks: Range<usize>) -> Bounds {
        let mut min = Vectors::splat(simd, Bounds::EMPTY.min);
        let mut max = Vectors::splat(simd, Bounds::EMPTY.max);
        for block in blocks {
            let position = self.positions.block(simd, block);
            let occupied = load(simd, &self.radii.0[block]).simd_gt(0.0);
            let (low, high) = (position.or(occupied, min), position.or(occupied, max));
            (min.x, min.y) = (min.x.min(low.x), min.y.min(low.y));
            (max.x, max.y) = (max.x.max(high.x), max.y.max(high.y));
        }
        Bounds {
            min: Vec2::new(min.x.reduce_min(), min.y.reduce_min()),
            max: Vec2::new(max.x.reduce_max(), max.y.reduce_max()),
        }
    }

    pub fn chunks_mut(&mut self) -> impl Chunks<Item = BodyChunk<'_>> {
        let circles = (self.positions.chunks_mut()).zip(self.radii.0.chunks_mut(CHUNK));
        let rest = (self.owners.chunks_mut(CHUNK)).zip(self.attributes.chunks_mut(CHUNK));
        (circles.zip(rest)).map(|((positions, radii), (owners, attributes))| BodyChunk {
            positions,
            radii,
            owners,
            attributes,
        })
    }
}

/// The bodies that one thread writes.
pub struct BodyChunk<'a> {
    pub positions: PositionChunk<'a>,
    pub radii: &'a mut [Lanes],
    pub owners: &'a mut [Owners],
    pub attributes: &'a mut [AttributeBlock],
}

impl BodyChunk<'_> {
    /// Writes the body at `index`, counted from the start of the chunk.
    #[inline]
    pub fn set(&mut self, index: usize, crowd: u32, body: &Body) {
        let (block, lane) = (index / LANES, index % LANES);
        (self.positions.x[block][lane], self.positions.y[block][lane]) = body.position.into();
        self.radii[block][lane] = body.radius;
        let owners = &mut self.owners[block];
        (owners.crowd[lane], owners.entry[lane]) = (crowd, body.entry);
        owners.squad[lane] = body.squad;
        owners.floor[lane] = body.sheet | body.level << level::SHIFT;
        self.attributes[block].set(lane, body.attributes);
    }
}
