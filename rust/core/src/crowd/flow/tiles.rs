//! The cells of a flow field, in square tiles that exist only where a wave has been.
//!
//! A cell's *address* is its index in the tables here.

use fearless_simd::prelude::*;
use glam::IVec2;
use serde::{Deserialize, Serialize};

use super::sample::FlowSample;
use crate::crowd::geometry::lanes::{Ints, LANES, Lanes, set_lanes};
use crate::save::column;

const SHIFT: u32 = 5;
pub const TILE_SIDE: i32 = 1 << SHIFT;
pub const TILE_CELLS: usize = 1 << (2 * SHIFT);
const WITHIN: i32 = TILE_SIDE - 1;
/// All missing tiles share this slot, whose cells have no path.
pub const ABSENT: usize = 0;

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct TileHeader {
    /// Tiles are numbered row by row across the grid.
    number: u16,
    /// The current wave has entered the tile. If not, its arrival costs are left from an earlier
    /// wave.
    pub is_in_wave: bool,
    pub has_jam: bool,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct FlowTiles {
    /// This is the number of tiles in a row.
    #[serde(skip)]
    across: i32,
    /// This gives the slot of each tile, by the tile's number.
    #[serde(skip)]
    slots: Vec<u16>,
    pub headers: Vec<TileHeader>,
    #[serde(with = "column")]
    pub samples: Vec<FlowSample>,
    /// This is the length of each cell's path, in cells.
    #[serde(with = "column")]
    pub lengths: Vec<f32>,
    /// This is the lowest cost that the current wave has found, negated once the cell is settled.
    #[serde(with = "column")]
    pub arrival: Vec<f32>,
    /// This is the cost that crowding adds, in units of 1/1,024.
    #[serde(with = "column")]
    pub jam: Vec<u16>,
}

impl FlowTiles {
    /// `size` is the size of the grid's padded layout.
    pub fn new(size: IVec2) -> Self {
        let count: IVec2 = (size + WITHIN) >> SHIFT;
        let mut tiles = Self {
            across: count.x,
            slots: vec![ABSENT as u16; count.element_product() as usize],
            ..Self::default()
        };
        tiles.resize(1);
        tiles
    }

    /// An empty field has no tables, so no cell has an address.
    pub fn is_empty(&self) -> bool {
        self.headers.is_empty()
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.slots[..]) + self.samples.len() * BYTES_PER_CELL
    }

    #[inline(always)]
    pub fn slot(&self, cell: IVec2) -> usize {
        self.slots[self.number(cell)].into()
    }

    #[inline(always)]
    pub fn address(&self, cell: IVec2) -> usize {
        address_in(self.slot(cell), cell)
    }

    /// Returns the samples of eight 2×2 squares whose upper left cells are at `x` and `y`: first
    /// the upper pairs, then the lower pairs. A pair takes one load unless the square crosses a
    /// tile's edge.
    #[inline(always)]
    pub fn squares<S: Simd>(&self, x: Ints<S>, y: Ints<S>) -> [Lanes<[FlowSample; 2]>; 2] {
        let numbers = ((y >> SHIFT) * self.across + (x >> SHIFT)).to_array();
        let crosses_edge = (x & WITHIN).simd_eq(WITHIN) | (y & WITHIN).simd_eq(WITHIN);
        let within = crosses_edge
            .select(Ints::splat(x.simd, 0), (y & WITHIN) << SHIFT | (x & WITHIN))
            .to_array();
        let mut rows = [[[FlowSample::NO_ROUTE; 2]; LANES]; 2];
        for lane in 0..LANES {
            let address = usize::from(self.slots[numbers[lane] as usize]) * TILE_CELLS
                + within[lane] as usize;
            let samples = &self.samples[address..address + TILE_SIDE as usize + 2];
            rows[0][lane].copy_from_slice(&samples[..2]);
            rows[1][lane].copy_from_slice(&samples[TILE_SIDE as usize..]);
        }
        for lane in set_lanes(crosses_edge.to_bitmask()) {
            let sample = |right, down| {
                self.samples[self.address(IVec2::new(x[lane] + right, y[lane] + down))]
            };
            (rows[0][lane], rows[1][lane]) =
                ([sample(0, 0), sample(1, 0)], [sample(0, 1), sample(1, 1)]);
        }
        rows
    }

    /// Returns whether a tile holds any cell of a rectangle, which includes both of its corners.
    pub fn has_any_between(&self, first: IVec2, last: IVec2) -> bool {
        let (first, last) = (first >> SHIFT, last >> SHIFT);
        let row =
            |y: i32| &self.slots[(y * self.across) as usize..][first.x as usize..=last.x as usize];
        !self.is_empty()
            && (first.y..=last.y)
                .flat_map(row)
                .any(|&slot| usize::from(slot) != ABSENT)
    }

    /// Returns the first cell of the tile in `slot`.
    pub fn corner(&self, slot: usize) -> IVec2 {
        let number = i32::from(self.headers[slot].number);
        IVec2::new(number % self.across, number / self.across) << SHIFT
    }

    /// Returns the cost of the path from `cell`, if the current wave has settled it.
    pub fn settled_cost(&self, cell: IVec2) -> Option<f32> {
        let arrival = self.arrival[self.address(cell)];
        (self.headers[self.slot(cell)].is_in_wave && arrival.is_sign_negative()).then_some(-arrival)
    }

    /// Adds the tile that holds `cell`, and returns its slot.
    pub fn add(&mut self, cell: IVec2) -> usize {
        let (slot, number) = (self.headers.len(), self.number(cell));
        self.resize(slot + 1);
        (self.slots[number], self.headers[slot].number) = (slot as u16, number as u16);
        slot
    }

    /// Removes the tile in `slot`, and moves the last tile there.
    pub fn remove(&mut self, slot: usize) {
        let last = self.headers.len() - 1;
        self.slots[usize::from(self.headers[last].number)] = slot as u16;
        self.slots[usize::from(self.headers[slot].number)] = ABSENT as u16;
        self.headers[slot] = self.headers[last];
        self.samples.copy_within(cells_of(last), slot * TILE_CELLS);
        self.lengths.copy_within(cells_of(last), slot * TILE_CELLS);
        self.arrival.copy_within(cells_of(last), slot * TILE_CELLS);
        self.jam.copy_within(cells_of(last), slot * TILE_CELLS);
        self.resize(last);
    }

    /// Returns a copy for a padded layout of `size`, in which every cell lies `offset` farther on.
    pub fn moved(&self, offset: IVec2, size: IVec2) -> Self {
        let mut moved = Self::new(size);
        moved.reserve(self.samples.len());
        for slot in ABSENT + 1..self.headers.len() {
            let corner = self.corner(slot) + offset;
            let (first, end) = (corner.max(IVec2::ONE), (corner + TILE_SIDE).min(size - 1));
            // A row of a tile may end up in two tiles.
            let middle = ((first.x | WITHIN) + 1).min(end.x);
            for y in first.y..end.y {
                for run in [first.x..middle, middle..end.x]
                    .into_iter()
                    .filter(|run| !run.is_empty())
                {
                    let cell = IVec2::new(run.start, y);
                    if moved.slot(cell) == ABSENT {
                        moved.add(cell);
                    }
                    let (to, from) = (moved.address(cell), address_in(slot, cell - offset));
                    moved.samples[to..][..run.len()]
                        .copy_from_slice(&self.samples[from..][..run.len()]);
                    moved.lengths[to..][..run.len()]
                        .copy_from_slice(&self.lengths[from..][..run.len()]);
                }
            }
        }
        moved
    }

    /// Frees the memory of removed tiles once it exceeds half of the memory in use.
    pub fn shrink(&mut self) {
        let len = self.samples.len();
        if self.samples.capacity() > len + len / 2 {
            self.samples.shrink_to(len);
            self.lengths.shrink_to(len);
            self.arrival.shrink_to(len);
            self.jam.shrink_to(len);
        }
    }

    /// Rebuilds the slots of tiles that were read from a save, for a padded layout of `size`.
    /// Returns whether the saved values are valid.
    pub fn restore(&mut self, size: IVec2) -> bool {
        let lengths = [
            self.samples.len(),
            self.lengths.len(),
            self.arrival.len(),
            self.jam.len(),
        ];
        if lengths != [self.headers.len() * TILE_CELLS; 4] || self.is_empty() {
            return self.is_empty() && lengths == [0; 4];
        }
        let empty = Self::new(size);
        (self.across, self.slots) = (empty.across, empty.slots);
        let is_unique = |(header, slot): (&TileHeader, u16)| {
            (self.slots.get_mut(usize::from(header.number)))
                .is_some_and(|old| std::mem::replace(old, slot) == ABSENT as u16)
        };
        let is_distance = |value: f32| (0.0..=1e15).contains(&value) | (value == f32::INFINITY);
        self.headers.iter().zip(0..).skip(1).all(is_unique)
            && !self.headers[ABSENT].is_in_wave
            && (self.samples.iter()).fold(true, |all, sample| all & is_distance(sample.distance))
            && (self.lengths.iter()).fold(true, |all, length| all & (0.0..=1e15).contains(length))
            && (self.arrival.iter()).fold(true, |all, cost| all & is_distance(cost.abs()))
    }

    #[inline(always)]
    fn number(&self, cell: IVec2) -> usize {
        ((cell.y >> SHIFT) * self.across + (cell.x >> SHIFT)) as usize
    }

    fn reserve(&mut self, cells: usize) {
        self.samples.reserve_exact(cells);
        self.lengths.reserve_exact(cells);
        self.arrival.reserve_exact(cells);
        self.jam.reserve_exact(cells);
    }

    fn resize(&mut self, count: usize) {
        let cells = count * TILE_CELLS;
        if cells > self.samples.capacity() {
            // Grow by a quarter, because the default doubling wastes too much memory on a large
            // field.
            self.reserve(cells + count / 4 * TILE_CELLS - self.samples.len());
        }
        self.headers.resize(count, TileHeader::default());
        self.samples.resize(cells, FlowSample::NO_ROUTE);
        self.arrival.resize(cells, f32::INFINITY);
        self.lengths.resize(cells, 0.0);
        self.jam.resize(cells, 0);
    }
}

const BYTES_PER_CELL: usize = size_of::<FlowSample>() + 2 * size_of::<f32>() + size_of::<u16>();

/// Returns the addresses of the cells of the tile in `slot`.
pub fn cells_of(slot: usize) -> std::ops::Range<usize> {
    slot * TILE_CELLS..(slot + 1) * TILE_CELLS
}

#[inline(always)]
pub fn address_in(slot: usize, cell: IVec2) -> usize {
    slot * TILE_CELLS + ((cell.y & WITHIN) << SHIFT | cell.x & WITHIN) as usize
}

/// Returns whether all eight neighbours of `cell` are in the same tile as `cell`.
#[inline(always)]
pub fn is_tile_interior(cell: IVec2) -> bool {
    (((cell.x + 1) & WITHIN) > 1) & (((cell.y + 1) & WITHIN) > 1)
}
