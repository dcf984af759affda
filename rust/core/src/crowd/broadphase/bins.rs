//! Sorts agents into square bins, row by row, so that neighbours lie side by side in memory.
//!
//! Each size class has a table of bins on each level of each sheet, and a bin's index in it is its
//! *key*. If a crowd covers far more bins than it has agents, the keys wrap around a smaller table.
//! The cost therefore depends on the number of agents and not on their area.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};
use glam::{IVec2, UVec2, Vec2};
use smallvec::SmallVec;

use super::counting::{CountingSort, NO_KEY, Section};
use super::sizes::{SizeClass, Sizes};
use crate::crowd::bodies::level;
use crate::crowd::bodies::list::{BodyList, SPACING};
use crate::crowd::geometry::bounds::Bounds;
use crate::crowd::geometry::lanes::{
    Bits, LANES, Lanes, Vectors, lane_groups, load, round_down, splat,
};
use crate::crowd::memory::{prefetch, resize_scratch};
use crate::crowd::workers::Workers;

/// In a wrapped table, rows are this fraction of the table apart, which spreads them most evenly.
const GOLDEN_SECTION: f64 = 0.618_033_988_749_895;
const SMALLEST_TABLE: usize = 16;
/// Up to this many bins per agent, the table does not wrap. That costs memory, but a substep then
/// reads the walls and the flow field in order.
const MAX_BINS_PER_AGENT: u64 = 6;
/// Memory is kept for the largest table that the agents could need, up to this many bins.
const MAX_SPARE_BINS: usize = 1 << 17;
/// The number of blocks whose bounds a thread measures at a time.
const STRETCH: usize = 512;

/// The bins of one size class on one level of one sheet.
pub struct BinTable {
    /// The count is that of the agents in this table.
    pub class: SizeClass,
    /// See [`Owners::contact_floors`](crate::crowd::bodies::list::Owners::contact_floors).
    pub floor: u32,
    /// The places of the class's agents. A vacant block lies on either side.
    pub places: Range<usize>,
    /// The difference in keys between one row of bins and the next.
    pub row_step: u32,
    /// Keys wrap at this value plus one, which is a power of two.
    pub key_mask: u32,
    /// The number of bins. Any higher key counts as an empty bin.
    len: u32,
    /// The index of the table's first entry in [`Bins::starts`].
    offset: u32,
    pub bins_per_unit: f32,
    pub first_bin: IVec2,
    pub last_bin: IVec2,
}

impl BinTable {
    fn new(class: SizeClass, floor: u32, bounds: Bounds, first_place: usize, offset: u32) -> Self {
        let bins_per_unit = 1.0 / (2.0 * SPACING * class.largest);
        let first_bin = (bounds.min * bins_per_unit).floor().as_ivec2() - 1;
        let last_bin = (bounds.max * bins_per_unit).floor().as_ivec2() + 1;
        let covered = (last_bin - first_bin + 1).as_u64vec2();
        let (len, row_step) =
            if covered.element_product() <= class.count as u64 * MAX_BINS_PER_AGENT {
                (covered.element_product() as usize, covered.x as u32)
            } else {
                let len = (class.count * 3 / 2)
                    .next_power_of_two()
                    .max(SMALLEST_TABLE);
                (len, (len as f64 * GOLDEN_SECTION) as u32 | 1)
            };
        Self {
            class,
            floor,
            places: first_place..first_place + class.count,
            row_step,
            key_mask: len.next_power_of_two() as u32 - 1,
            len: len as u32,
            offset,
            bins_per_unit,
            first_bin,
            last_bin,
        }
    }

    pub fn sheet(&self) -> u32 {
        self.floor & level::SHEET_BITS
    }

    pub fn level(&self) -> u32 {
        self.floor >> level::SHIFT
    }

    pub fn blocks(&self) -> Range<usize> {
        self.places.start / LANES..self.places.end.div_ceil(LANES)
    }

    #[inline(always)]
    pub fn keys<S: Simd>(&self, positions: Vectors<S>) -> Bits<S> {
        let column = round_down(positions.x * self.bins_per_unit) - self.first_bin.x;
        let row = round_down(positions.y * self.bins_per_unit) - self.first_bin.y;
        (row.cast_unsigned() * self.row_step + column.cast_unsigned()) & self.key_mask
    }

    #[inline(always)]
    pub fn bin(&self, point: Vec2) -> IVec2 {
        (point * self.bins_per_unit).floor().as_ivec2()
    }

    #[inline(always)]
    pub fn key(&self, bin: IVec2) -> u32 {
        let bin = bin.wrapping_sub(self.first_bin).as_uvec2();
        bin.y.wrapping_mul(self.row_step).wrapping_add(bin.x) & self.key_mask
    }

    /// Returns the table's range in [`Bins::starts`]. An extra entry holds the end of the last bin.
    pub fn entries(&self) -> Range<usize> {
        self.offset as usize..(self.offset + self.len + 1) as usize
    }

    /// Returns the first key of each row of bins in `area`, and the number of bins in a row. Returns
    /// `None` if two of those bins share a key.
    #[inline(always)]
    fn rows_in(&self, area: Bounds) -> Option<(impl Iterator<Item = u32>, u32)> {
        let first = self.bin(area.min).max(self.first_bin);
        let last = self.bin(area.max).min(self.last_bin);
        let size = match first.cmpgt(last).any() {
            true => UVec2::ZERO,
            false => (last - first + 1).as_uvec2(),
        };
        let keys = (0..size.y).map(move |row| self.key(first + IVec2::new(0, row as i32)));
        (!self.rows_overlap(size.x, size.y)).then_some((keys, size.x))
    }

    /// Returns whether two bins of a rectangle share a key, which happens once the rectangle is
    /// about as large as the table.
    #[inline(always)]
    fn rows_overlap(&self, width: u32, height: u32) -> bool {
        let bins = self.key_mask + 1;
        u64::from(width) * u64::from(height) > u64::from(bins)
            || (1..height).any(|rows| {
                let apart = rows.wrapping_mul(self.row_step) & self.key_mask;
                apart.min(bins - apart) < width
            })
    }
}

/// The agents of one class on one floor.
#[derive(Clone, Copy)]
struct Census {
    /// The index of the class is in the upper half, and the floor is in the lower.
    key: u32,
    count: usize,
    bounds: Bounds,
}

#[derive(Default)]
pub struct Bins {
    /// The table of the largest agents comes first.
    pub tables: Vec<BinTable>,
    /// The bounds of the agents' centres at the latest sort.
    pub bounds: Bounds,
    /// The old place for each new place. A vacant place refers to place 0, which is always vacant.
    pub order: Vec<Lanes<u32>>,
    /// The first place of each bin of each table.
    starts: Vec<u32>,
    /// The bounds of each stretch, and whether all its agents are on the first floor.
    stretch_bounds: Vec<(Bounds, bool)>,
    /// The agents of each stretch, by class and floor. It is used only if they need it.
    census: Vec<Vec<Census>>,
    counting: CountingSort,
}

impl Bins {
    /// Fills in `order` without moving any body.
    pub fn sort(&mut self, level: Level, bodies: &BodyList, sizes: &Sizes, workers: &mut Workers) {
        let is_one_floor = self.measure(level, bodies, workers);
        self.tables.clear();
        match is_one_floor {
            true => sizes
                .classes()
                .for_each(|class| self.add_table(class, 0, self.bounds)),
            false => self.add_tables_by_floor(level, bodies, sizes, workers),
        }
        let (blocks, entries) = self.ends();
        resize_scratch(&mut self.order, blocks, [0; LANES]);
        // A table changes its size abruptly when it starts or stops wrapping.
        let most = (blocks * LANES * MAX_BINS_PER_AGENT as usize).min(MAX_SPARE_BINS);
        resize_scratch(&mut self.starts, entries.max(most), 0);
        let tables = &self.tables;
        self.counting.set_keys(bodies.blocks(), workers, |first_block, keys| {
            dispatch!(level, simd => find_keys(simd, tables, is_one_floor, bodies, first_block, keys))
        });
        let order = self.order.as_flattened_mut();
        let section = |table: &BinTable| Section {
            keys: table.entries(),
            first_place: table.places.start,
        };
        let sections: SmallVec<[_; 16]> = tables.iter().map(section).collect();
        self.counting
            .sort(&sections, &mut self.starts[..entries], order, workers);
        order[..LANES].fill(0);
        for table in tables {
            order[table.places.end..(table.blocks().end + 1) * LANES].fill(0);
        }
    }

    /// Finds the bounds, and returns whether all agents are on the ground of the first sheet.
    fn measure(&mut self, level: Level, bodies: &BodyList, workers: &mut Workers) -> bool {
        let all = &mut self.stretch_bounds;
        all.resize(bodies.blocks().div_ceil(STRETCH), (Bounds::EMPTY, true));
        workers.for_each(all.iter_mut().enumerate(), |(index, own)| {
            let blocks = stretch(bodies, index);
            let is_one_floor = !bodies.has_had_floors
                || blocks.clone().all(|block| {
                    (0..LANES).all(|lane| {
                        bodies.owners[block].floor[lane] & level::CONTACT_BITS == 0
                            || bodies.radii.0[block][lane] == 0.0
                    })
                });
            *own = (
                dispatch!(level, simd => bodies.bounds(simd, blocks)),
                is_one_floor,
            );
        });
        self.bounds = all
            .iter()
            .map(|own| own.0)
            .fold(Bounds::EMPTY, Bounds::union);
        all.iter().all(|own| own.1)
    }

    fn add_tables_by_floor(
        &mut self,
        level: Level,
        bodies: &BodyList,
        sizes: &Sizes,
        workers: &mut Workers,
    ) {
        let classes: SmallVec<[SizeClass; 4]> = sizes.classes().collect();
        let mut census = std::mem::take(&mut self.census);
        census.resize_with(self.stretch_bounds.len(), Vec::new);
        workers.for_each(census.iter_mut().enumerate(), |(index, own)| {
            own.clear();
            dispatch!(level, simd => count_by_floor(simd, bodies, stretch(bodies, index), &classes, own));
        });
        let mut all = SmallVec::<[Census; 32]>::new();
        for part in census.iter().flatten() {
            match all.binary_search_by_key(&part.key, |own| own.key) {
                Ok(index) => {
                    all[index].count += part.count;
                    all[index].bounds = all[index].bounds.union(part.bounds);
                }
                Err(index) => all.insert(index, *part),
            }
        }
        for Census { key, count, bounds } in all {
            let class = classes[(key >> u16::BITS) as usize];
            self.add_table(
                SizeClass { count, ..class },
                key & level::CONTACT_BITS,
                bounds,
            );
        }
        self.census = census;
    }

    fn add_table(&mut self, class: SizeClass, floor: u32, bounds: Bounds) {
        let (blocks, entries) = self.ends();
        (self.tables).push(BinTable::new(
            class,
            floor,
            bounds,
            blocks * LANES,
            entries as u32,
        ));
    }

    /// Returns the first block and the first entry of `starts` that no table uses.
    fn ends(&self) -> (usize, usize) {
        (self.tables.last()).map_or((1, 0), |table| {
            (table.blocks().end + 1, table.entries().end)
        })
    }

    /// Returns the smallest radius at the latest sort, or infinity if there were no bodies.
    pub fn smallest_radius(&self) -> f32 {
        (self.tables.last()).map_or(f32::INFINITY, |table| table.class.smallest)
    }

    /// Returns the table whose agents are in `block`, or `None` if the block is vacant.
    #[inline(always)]
    pub fn table_of(&self, block: usize) -> Option<&BinTable> {
        (self.tables.iter()).find(|table| table.blocks().contains(&block))
    }

    /// Returns the first place of each bin of `table`, followed by the end of the last bin.
    #[inline(always)]
    pub fn starts(&self, table: &BinTable) -> &[u32] {
        &self.starts[table.entries()]
    }

    /// Returns the places in `len` bins from `key` on. The second range is empty unless the bins
    /// wrap around the table.
    #[inline(always)]
    pub fn runs(&self, table: &BinTable, key: u32, len: u32) -> [Range<usize>; 2] {
        let starts = self.starts(table);
        let (end, bins) = (key + len, table.key_mask + 1);
        let start = |key: u32| starts[key.min(table.len) as usize] as usize;
        let places = |from: u32, to: u32| start(from)..start(to);
        [
            places(key, end.min(bins)),
            places(0, end.saturating_sub(bins)),
        ]
    }

    /// Returns the places in the bin that holds `point`.
    #[inline(always)]
    pub fn in_bin_of(&self, table: &BinTable, point: Vec2) -> Range<usize> {
        let [run, _] = self.runs(table, table.key(table.bin(point)), 1);
        run
    }

    /// Calls `visit` with ranges of places that include every agent of `table` that was in `area`
    /// at the sort. They may include other agents too, but no place is visited twice.
    #[inline(always)]
    pub fn visit_area(&self, table: &BinTable, area: Bounds, mut visit: impl FnMut(Range<usize>)) {
        let Some((keys, width)) = table.rows_in(area) else {
            return visit(table.places.clone());
        };
        for key in keys {
            for run in self.runs(table, key, width) {
                if !run.is_empty() {
                    visit(run);
                }
            }
        }
    }

    /// Starts loading the starts of the bins of `table` that are in `area`.
    pub fn prefetch(&self, table: &BinTable, area: Bounds) {
        if let Some((keys, width)) = table.rows_in(area) {
            let starts = self.starts(table);
            for key in keys {
                let end = starts.len().min((key + width) as usize + 1);
                prefetch(starts.get(key as usize..end).unwrap_or_default());
            }
        }
    }
}

#[inline(always)]
fn find_keys<S: Simd>(
    simd: S,
    tables: &[BinTable],
    is_one_floor: bool,
    bodies: &BodyList,
    first_block: usize,
    keys: &mut [Lanes<u32>],
) {
    for (block, keys) in (first_block..).zip(keys) {
        let position = bodies.positions.block(simd, block);
        let radius = load(simd, &bodies.radii.0[block]);
        let mut key = Bits::splat(simd, NO_KEY);
        for table in tables.iter().rev() {
            let mut belongs = radius.simd_ge(splat(simd, table.class.smallest));
            if !is_one_floor {
                belongs &= bodies.owners[block]
                    .contact_floors(simd)
                    .simd_eq(table.floor);
                if !belongs.any_true() {
                    continue;
                }
            }
            key = belongs.select(table.keys(position) + table.offset, key);
        }
        key.store_array(keys);
    }
}

fn stretch(bodies: &BodyList, index: usize) -> Range<usize> {
    index * STRETCH..bodies.blocks().min((index + 1) * STRETCH)
}

#[inline(always)]
fn count_by_floor<S: Simd>(
    simd: S,
    bodies: &BodyList,
    blocks: Range<usize>,
    classes: &[SizeClass],
    census: &mut Vec<Census>,
) {
    for block in blocks {
        let (position, radius) = (
            bodies.positions.block(simd, block),
            load(simd, &bodies.radii.0[block]),
        );
        let mut keys = Bits::splat(simd, u32::MAX);
        for (number, class) in classes.iter().enumerate().rev() {
            let own = bodies.owners[block].contact_floors(simd) | (number as u32) << u16::BITS;
            keys = radius.simd_ge(class.smallest).select(own, keys);
        }
        for (key, lanes) in lane_groups(keys).filter(|&(key, _)| key != u32::MAX) {
            // The bodies are still sorted by floor, so the latest entry usually fits.
            let index = census
                .iter()
                .rposition(|own| own.key == key)
                .unwrap_or_else(|| {
                    census.push(Census {
                        key,
                        count: 0,
                        bounds: Bounds::EMPTY,
                    });
                    census.len() - 1
                });
            let Census { count, bounds, .. } = &mut census[index];
            let low = position.or(lanes, Vectors::splat(simd, bounds.min));
            let high = position.or(lanes, Vectors::splat(simd, bounds.max));
            bounds.min = bounds
                .min
                .min(Vec2::new(low.x.reduce_min(), low.y.reduce_min()));
            bounds.max = bounds
                .max
                .max(Vec2::new(high.x.reduce_max(), high.y.reduce_max()));
            *count += lanes.to_bitmask().count_ones() as usize;
        }
    }
}
