//! Lists the bodies near many small circles at once.
//!
//! One loop lists the runs of bodies in the bins around each circle, and another tests them. Neither has
//! a branch that is hard to predict, so the processor works on several circles at once.

use fearless_simd::prelude::*;
use glam::Vec2;

use super::bins::BinTable;
use super::finder::Finder;
use super::set_index::SetIndex;
use crate::bits::set_bits;
use crate::crowd::geometry::bounds::Bounds;
use crate::crowd::geometry::circle::Circle;
use crate::crowd::geometry::lanes::{Bits, LANES, Lanes, Vectors, load, load_at, round_down};

/// The most circles in one call.
pub const BATCH: usize = 64;
/// The bodies near a circle are not listed if it covers more rows of bins than this.
const MAX_ROWS: usize = 6;
const MAX_RUNS: usize = BATCH * MAX_ROWS;

/// Up to [`BATCH`] circles, in blocks of eight.
pub struct Circles {
    pub count: usize,
    x: [Lanes; BATCH / LANES],
    y: [Lanes; BATCH / LANES],
    radii: [Lanes; BATCH / LANES],
}

impl Circles {
    #[inline(always)]
    pub fn new(circles: impl ExactSizeIterator<Item = Circle>) -> Self {
        let (count, [mut x, mut y, mut radii]) =
            (circles.len(), [[Lanes::default(); BATCH / LANES]; 3]);
        for (number, Circle { center, radius }) in circles.enumerate().take(BATCH) {
            let (block, lane) = (number / LANES, number % LANES);
            (x[block][lane], y[block][lane], radii[block][lane]) = (center.x, center.y, radius);
        }
        Self { count, x, y, radii }
    }

    #[inline(always)]
    fn get(&self, number: usize) -> Circle {
        let [x, y, radius] =
            [&self.x, &self.y, &self.radii].map(|all| all.as_flattened()[number % BATCH]);
        Circle::new(Vec2::new(x, y), radius)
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
    /// Each entry has the number of a circle and the place of a body. They are sorted by number.
    pub pairs: Vec<(usize, usize)>,
    /// One bit is set for each circle that may touch bodies which are not listed.
    pub unlisted: u64,
}

/// Consecutive bodies of one table that are near one circle.
#[derive(Clone, Copy, Default)]
struct Run {
    first: u32,
    number: u16,
    /// One bit for each of the eight bodies from `first` on that counts.
    lanes: u16,
}

impl Finder<'_> {
    #[inline(always)]
    pub fn find_near<S: Simd>(&self, simd: S, circles: &Circles, near: &mut NearBodies) {
        near.pairs.clear();
        near.unlisted = 0;
        let mut runs = [Run::default(); MAX_RUNS + 1];
        for (set, index) in self.broadphase.in_use() {
            let (positions, radii) = self.in_bin_order(set);
            let magnitude = 2.0 * index.bins.bounds.magnitude();
            let slack = index.travel * std::f32::consts::SQRT_2 + super::rounding(magnitude);
            for table in &index.bins.tables {
                let count = list_runs(simd, (index, table), circles, &mut runs, &mut near.unlisted);
                let mut kept = 0;
                for next in 0..count {
                    let mut run = runs[next];
                    let (Circle { center, radius }, first) =
                        (circles.get(run.number.into()), run.first as usize);
                    let offset = Vectors {
                        x: load_at(simd, positions.x.flat(), first),
                        y: load_at(simd, positions.y.flat(), first),
                    } - Vectors::splat(simd, center);
                    let reach = load_at(simd, radii.flat(), first) * 1.001 + (radius + slack);
                    run.lanes &= offset.dot(offset).simd_le(reach * reach).to_bitmask() as u16;
                    runs[kept] = run;
                    kept += usize::from(run.lanes != 0);
                }
                for run in &runs[..kept] {
                    for rank in set_bits(run.lanes.into()).map(|lane| run.first as usize + lane) {
                        near.pairs
                            .push((run.number.into(), set.place(index.index_at(rank))));
                    }
                }
            }
            if index.unsorted.len() > 0 {
                for number in 0..circles.count {
                    (index.unsorted).visit(circles.bounds(number), |index| {
                        near.pairs.push((number, set.place(index)))
                    });
                }
            }
        }
        if !self.bodies.sleepers.bounds().is_empty() {
            for number in 0..circles.count {
                let area = circles.bounds(number);
                let area = area.grown(super::rounding(area.magnitude()));
                (self.bodies.sleepers).visit_area(area, |_| near.unlisted |= 1 << number);
            }
        }
        if !near.pairs.is_sorted_by_key(|pair| pair.0) {
            near.pairs.sort_unstable_by_key(|pair| pair.0);
        }
    }
}

/// Fills the first of `runs` with the bodies in the rows of bins that each circle covers, and returns
/// their number.
#[inline(always)]
fn list_runs<S: Simd>(
    simd: S,
    (index, table): (&SetIndex, &BinTable),
    circles: &Circles,
    runs: &mut [Run; MAX_RUNS + 1],
    unlisted: &mut u64,
) -> usize {
    let margin = index.margin(table, 2.0 * index.bins.bounds.magnitude());
    let (starts, extent, mut count) = (index.bins.starts(table), index.bins.bounds, 0);
    let last_key = starts.len() as u32 - 1;
    for block in 0..circles.count.div_ceil(LANES) {
        let center = Vectors::load(simd, &circles.x[block], &circles.y[block]);
        let reach = load(simd, &circles.radii[block]) + margin;
        let low = Vectors {
            x: (center.x - reach).max(extent.min.x),
            y: (center.y - reach).max(extent.min.y),
        };
        let high = Vectors {
            x: (center.x + reach).min(extent.max.x),
            y: (center.y + reach).min(extent.max.y),
        };
        let is_inside = low.x.simd_le(high.x) & low.y.simd_le(high.y);
        let width =
            round_down(high.x * table.bins_per_unit) - round_down(low.x * table.bins_per_unit) + 1;
        let height =
            round_down(high.y * table.bins_per_unit) - round_down(low.y * table.bins_per_unit) + 1;
        let is_small = width.max(height).simd_le(MAX_ROWS as i32);
        let rows = (is_inside & is_small).select(height.cast_unsigned(), Bits::splat(simd, 0));
        let (mut key, mut is_unlisted) = (table.keys(low), is_inside & !is_small);
        let mut ranges = [[[0; LANES]; 2]; MAX_ROWS];
        let ranges = &mut ranges[..rows.reduce_max() as usize];
        for (row, [from, to]) in (0..).zip(&mut *ranges) {
            let end = rows.simd_gt(row).select(key + width.cast_unsigned(), key);
            // A row that wraps around the table has a second run.
            is_unlisted |= end.simd_gt(table.key_mask + 1);
            (*from, *to) = (key.min(last_key).to_array(), end.min(last_key).to_array());
            key = (key + table.row_step) & table.key_mask;
        }
        let mut skipped = is_unlisted.to_bitmask();
        let in_use = u64::MAX >> (BATCH - circles.count) >> (block * LANES);
        for lane in set_bits(rows.simd_gt(0).to_bitmask() & in_use).map(|lane| lane % LANES) {
            for [from, to] in &*ranges {
                let first = starts[from[lane] as usize];
                let len = starts[to[lane] as usize] - first;
                let lanes = ((1 << len.min(LANES as u32)) - 1) as u16;
                runs[count] = Run {
                    first,
                    number: (block * LANES + lane) as u16,
                    lanes,
                };
                count += usize::from(len > 0);
                skipped |= u64::from(len > LANES as u32) << lane;
            }
        }
        *unlisted |= skipped << (block * LANES);
    }
    count
}
