//! Lists the bodies near many small circles at once.
//!
//! The loops have no branch that is hard to predict, so the processor works on several circles at a
//! time.

use fearless_simd::prelude::*;

use super::bins::BinTable;
use super::finder::Finder;
use super::set_index::SetIndex;
use crate::bits::set_bits;
use crate::crowd::bodies::BodySet;
use crate::crowd::geometry::bounds::Bounds;
use crate::crowd::geometry::circle::Circle;
use crate::crowd::geometry::lanes::{
    Bits, Floats, LANES, Lanes, Mask, Vectors, load, load_at, round_down, set_lanes,
};

/// The number of circles. A `u64` has one bit for each.
pub const BATCH: usize = 64;
pub const BLOCKS: usize = BATCH / LANES;
/// The bodies near a circle are not listed if it covers more rows of bins than this.
const MAX_ROWS: usize = 6;
const MAX_RUNS: usize = (BATCH * MAX_ROWS).next_power_of_two();
/// Up to this many bodies, it is faster to test each against all circles than to use their bins.
const FEW_BODIES: usize = 48;

#[derive(Default)]
pub struct Circles {
    x: [Lanes; BLOCKS],
    y: [Lanes; BLOCKS],
    radii: [Lanes; BLOCKS],
}

impl Circles {
    #[inline(always)]
    pub fn set<S: Simd>(&mut self, block: usize, center: Vectors<S>, radius: Floats<S>) {
        center.store(&mut self.x[block], &mut self.y[block]);
        radius.store_array(&mut self.radii[block]);
    }

    /// Returns the circles that touch `body`. It may also return those that nearly do.
    #[inline(always)]
    pub fn touching<S: Simd>(&self, simd: S, body: Circle) -> u64 {
        let radius = body.radius * 1.001 + super::rounding(body.center.abs().max_element());
        let mut found = 0;
        for block in 0..BLOCKS {
            let offset = self.centers(simd, block) - Vectors::splat(simd, body.center);
            let reach = load(simd, &self.radii[block]) + radius;
            found |= offset.dot(offset).simd_le(reach * reach).to_bitmask() << (block * LANES);
        }
        found
    }

    #[inline(always)]
    fn centers<S: Simd>(&self, simd: S, block: usize) -> Vectors<S> {
        Vectors::load(simd, &self.x[block], &self.y[block])
    }

    #[inline(always)]
    fn get(&self, number: usize) -> Circle {
        let [x, y, radius] =
            [&self.x, &self.y, &self.radii].map(|all| all.as_flattened()[number % BATCH]);
        Circle::new(glam::Vec2::new(x, y), radius)
    }

    #[inline(always)]
    fn bounds(&self, number: usize) -> Bounds {
        let Circle { center, radius } = self.get(number);
        Bounds::at(center).grown(radius)
    }
}

/// The bodies of any enabled crowd that a batch of circles may touch. Reuse it between batches.
#[derive(Default)]
pub struct NearBodies {
    /// Each entry has the number of a circle and the place of a body. They are in no fixed order,
    /// and one may be repeated.
    pub pairs: Vec<(u32, u32)>,
    /// One bit is set for each circle that may touch bodies which are not listed.
    pub unlisted: u64,
}

impl NearBodies {
    /// Keeps the pairs that `keep` picks. Unlike `Vec::retain`, it has no branch to mispredict.
    #[inline(always)]
    pub fn retain(&mut self, keep: impl Fn(usize, usize) -> bool) {
        let (pairs, mut kept) = (&mut self.pairs[..], 0);
        for next in 0..pairs.len() {
            let pair @ (number, place) = pairs[next];
            pairs[kept] = pair;
            kept += usize::from(keep(number as usize, place as usize));
        }
        self.pairs.truncate(kept);
    }
}

/// The working memory of a search. It is large, so reuse it between batches.
pub struct NearScratch {
    rows: Rows,
    runs: [Run; MAX_RUNS],
}

impl Default for NearScratch {
    fn default() -> Self {
        Self {
            rows: Rows::default(),
            runs: [Run::default(); MAX_RUNS],
        }
    }
}

/// The bodies in one row of the bins around one circle.
#[derive(Clone, Copy, Default)]
struct Run {
    first: u32,
    number: u16,
    /// One bit for each of the eight bodies from `first` on that counts.
    lanes: u16,
}

/// The bins of one table that are around each circle.
#[derive(Default)]
struct Rows {
    /// For each row, these are the keys at which each circle's bins start and end.
    keys: [[[Lanes<u32>; BLOCKS]; 2]; MAX_ROWS],
    /// These circles have any bins. A circle's spare rows are empty.
    circles: u64,
    /// The most rows that a circle has.
    count: usize,
}

impl Finder<'_> {
    /// Searches around the circles whose bits are set in `wanted`.
    #[inline(always)]
    pub fn find_near<S: Simd>(
        &self,
        simd: S,
        circles: &Circles,
        wanted: u64,
        scratch: &mut NearScratch,
        near: &mut NearBodies,
    ) {
        near.pairs.clear();
        near.unlisted = 0;
        if wanted == 0 {
            return;
        }
        for (set, index) in self.broadphase.in_use() {
            for table in &index.bins.tables {
                if table.places.len() <= FEW_BODIES {
                    for rank in table.places.clone() {
                        self.test_body(
                            simd,
                            set.place(index.index_at(rank)),
                            circles,
                            wanted,
                            near,
                        );
                    }
                } else {
                    near.unlisted |= scratch.rows.find(simd, (index, table), circles, wanted);
                    self.test_rows(simd, (set, table), circles, scratch, near);
                }
            }
            if index.unsorted.len() <= 4 * FEW_BODIES {
                for index in index.unsorted.indices() {
                    self.test_body(simd, set.place(index), circles, wanted, near);
                }
            } else {
                for number in set_bits(wanted) {
                    (index.unsorted).visit(circles.bounds(number), |index| {
                        near.pairs.push((number as u32, set.place(index) as u32))
                    });
                }
            }
        }
        if !self.bodies.sleepers.bounds().is_empty() {
            for number in set_bits(wanted) {
                let area = circles.bounds(number);
                let area = area.grown(super::rounding(area.magnitude()));
                (self.bodies.sleepers).visit_area(area, |_| near.unlisted |= 1 << number);
            }
        }
    }

    #[inline(always)]
    fn test_body<S: Simd>(
        &self,
        simd: S,
        place: usize,
        circles: &Circles,
        wanted: u64,
        near: &mut NearBodies,
    ) {
        if self.bodies.is_occupied(place) {
            let touching = circles.touching(simd, self.bodies.outline(place)) & wanted;
            (near.pairs).extend(set_bits(touching).map(|number| (number as u32, place as u32)));
        }
    }

    /// Tests each circle against the bodies in its rows. Each of the three loops is short, so that
    /// the processor waits for many loads at once.
    #[inline(always)]
    fn test_rows<S: Simd>(
        &self,
        simd: S,
        (set, table): (BodySet, &BinTable),
        circles: &Circles,
        NearScratch { rows, runs }: &mut NearScratch,
        near: &mut NearBodies,
    ) {
        let (index, (positions, radii)) =
            (&self.broadphase.sets[set.index()], self.in_bin_order(set));
        let (starts, x) = (index.bins.starts(table), positions.x.flat());
        let (y, radii) = (&positions.y.flat()[..x.len()], &radii.flat()[..x.len()]);
        let magnitude = 2.0 * index.bins.bounds.magnitude();
        let slack = index.travel * std::f32::consts::SQRT_2 + super::rounding(magnitude);
        let (keys, mut count) = (&rows.keys[..rows.count], 0);
        for number in set_bits(rows.circles).map(|number| number % BATCH) {
            for [from, to] in keys {
                let first = starts[from.as_flattened()[number] as usize];
                let len = starts[to.as_flattened()[number] as usize] - first;
                if branches::unlikely(len > LANES as u32) {
                    near.unlisted |= 1 << number;
                    break;
                }
                runs[count % MAX_RUNS] = Run {
                    first,
                    number: number as u16,
                    lanes: (1 << len) - 1,
                };
                count += usize::from(len > 0);
            }
        }
        let mut kept = 0;
        for next in 0..count.min(MAX_RUNS) {
            let mut run = runs[next];
            let (Circle { center, radius }, first) =
                (circles.get(run.number.into()), run.first as usize);
            let offset = Vectors {
                x: load_at(simd, x, first),
                y: load_at(simd, y, first),
            } - Vectors::splat(simd, center);
            let reach = load_at(simd, radii, first) * 1.001 + (radius + slack);
            run.lanes &= offset.dot(offset).simd_le(reach * reach).to_bitmask() as u16;
            runs[kept % MAX_RUNS] = run;
            kept += usize::from(run.lanes != 0);
        }
        for run in &runs[..kept] {
            for lane in set_lanes(run.lanes.into()) {
                let body = index.index_at(run.first as usize + lane);
                near.pairs.push((run.number.into(), set.place(body) as u32));
            }
        }
    }
}

impl Rows {
    /// Returns the circles that cover too many bins, or bins that wrap around the table.
    #[inline(always)]
    fn find<S: Simd>(
        &mut self,
        simd: S,
        (index, table): (&SetIndex, &BinTable),
        circles: &Circles,
        wanted: u64,
    ) -> u64 {
        let (margin, extent) = (
            index.margin(table, 2.0 * index.bins.bounds.magnitude()),
            index.bins.bounds,
        );
        let (last_key, mut unlisted) = (index.bins.starts(table).len() as u32 - 1, 0);
        let zero = Bits::splat(simd, 0);
        let (mut firsts, mut sizes, mut most) = ([zero; BLOCKS], [[zero; 2]; BLOCKS], zero);
        self.circles = 0;
        for block in 0..BLOCKS {
            let (center, reach) = (
                circles.centers(simd, block),
                load(simd, &circles.radii[block]) + margin,
            );
            let low = Vectors {
                x: (center.x - reach).max(extent.min.x),
                y: (center.y - reach).max(extent.min.y),
            };
            let high = Vectors {
                x: (center.x + reach).min(extent.max.x),
                y: (center.y + reach).min(extent.max.y),
            };
            let (shift, per_unit) = (block * LANES, table.bins_per_unit);
            let is_inside = low.x.simd_le(high.x)
                & low.y.simd_le(high.y)
                & Mask::from_bitmask(simd, wanted >> shift & 0xff);
            let width =
                (round_down(high.x * per_unit) - round_down(low.x * per_unit) + 1).cast_unsigned();
            let height =
                (round_down(high.y * per_unit) - round_down(low.y * per_unit) + 1).cast_unsigned();
            let is_small = width.max(height).simd_le(MAX_ROWS as u32);
            unlisted |= (is_inside & !is_small).to_bitmask() << shift;
            self.circles |= (is_inside & is_small).to_bitmask() << shift;
            let height = (is_inside & is_small).select(height, zero);
            (firsts[block], sizes[block], most) =
                (table.keys(low), [width, height], most.max(height));
        }
        self.count = most.reduce_max() as usize;
        for (row, [from, to]) in (0..).zip(&mut self.keys[..self.count]) {
            for (block, (key, &[width, height])) in firsts.iter_mut().zip(&sizes).enumerate() {
                let end = height.simd_gt(row).select(*key + width, *key);
                unlisted |= end.simd_gt(table.key_mask + 1).to_bitmask() << (block * LANES);
                (from[block], to[block]) =
                    (key.min(last_key).to_array(), end.min(last_key).to_array());
                *key = (*key + table.row_step) & table.key_mask;
            }
        }
        unlisted
    }
}
