//! Finds the bodies of one active set by their position.

use fearless_simd::{Level, dispatch};

use super::bins::{BinTable, Bins};
use super::rounding;
use super::sizes::Sizes;
use super::unsorted::UnsortedBodies;
use crate::crowd::bodies::list::{BodyList, CHUNK, Column, Positions};
use crate::crowd::geometry::bounds::Bounds;
use crate::crowd::geometry::lanes::{LANES, Lanes};
use crate::crowd::workers::Workers;

/// The farthest that a substep moves a body, in its radii. It covers two passes and a wall's push.
const LONGEST_DRIFT: f32 = 2.6;

/// A copy of the positions and radii in the order of the bins. It exists only while the bodies
/// themselves are in another order.
#[derive(Default)]
pub(super) struct SortedOutlines {
    pub positions: Positions,
    pub radii: Column,
}

#[derive(Default)]
pub struct SetIndex {
    pub bins: Bins,
    /// The number of bodies in the set.
    pub count: usize,
    /// The farthest that a body has moved along an axis since the sort.
    pub drift: f32,
    /// In a band, this is at least as long as the latest move of any body along an axis. The
    /// present position of a body is somewhere along that move.
    pub travel: f32,
    /// In a band, these are the bounds of the centres in each chunk of the list.
    pub chunk_bounds: Vec<Bounds>,
    pub(super) sizes: Sizes,
    pub(super) unsorted: UnsortedBodies,
    pub(super) copy: Option<SortedOutlines>,
}

impl SetIndex {
    /// Returns how many bodies were added since the latest sort.
    pub fn unsorted_count(&self) -> usize {
        self.unsorted.len()
    }

    pub fn count_in(&mut self, radius: f32) {
        self.sizes.add(radius);
        self.count += 1;
    }

    pub fn count_out(&mut self, radius: f32) {
        self.sizes.remove(radius);
        self.count -= 1;
    }

    /// Computes the order of the bins. Before the next query, the caller must put the bodies in
    /// that order and fill in their places.
    pub fn sort(&mut self, simd: Level, bodies: &BodyList, workers: &mut Workers) {
        if self.sizes.is_stale {
            self.sizes = Sizes::of(bodies.radii.flat());
        }
        self.unsorted.clear();
        (self.copy, self.drift) = (None, 0.0);
        self.bins.sort(simd, bodies, &self.sizes, workers);
    }

    /// Sorts all bodies into bins without moving them in `bodies`, because their order is part of
    /// the simulation's state.
    pub fn refresh(&mut self, simd: Level, bodies: &BodyList, workers: &mut Workers) {
        self.sort(simd, bodies, workers);
        let pick = |column: &Column| {
            let pick_block = |order: &Lanes<u32>| order.map(|place| column.flat()[place as usize]);
            Column(self.bins.order.iter().map(pick_block).collect())
        };
        let (x, y) = (pick(&bodies.positions.x), pick(&bodies.positions.y));
        self.copy = Some(SortedOutlines {
            positions: Positions { x, y },
            radii: pick(&bodies.radii),
        });
    }

    pub fn measure_chunks(&mut self, level: Level, bodies: &BodyList, workers: &mut Workers) {
        let blocks = bodies.blocks();
        (self.chunk_bounds).resize(blocks.div_ceil(CHUNK), Bounds::EMPTY);
        let batches = self.chunk_bounds.chunks_mut(CHUNK).enumerate();
        workers.for_each(batches, |(batch, all)| {
            for (chunk, bounds) in (batch * CHUNK..).zip(all) {
                let own = chunk * CHUNK..blocks.min((chunk + 1) * CHUNK);
                *bounds = dispatch!(level, simd => bodies.bounds(simd, own));
            }
        });
    }

    /// Returns an upper bound on the radius of the bodies.
    pub fn largest_radius(&self) -> f32 {
        let sorted = self.bins.tables.first().map(|table| table.class.largest);
        sorted.unwrap_or(0.0).max(self.unsorted.largest_radius())
    }

    /// Returns a box that encloses the centres of the bodies.
    pub fn extent(&self) -> Bounds {
        if self.bins.tables.is_empty() {
            return self.unsorted.bounds();
        }
        let sorted = self.bins.bounds.grown(self.drift.max(self.travel));
        sorted.union(self.unsorted.bounds())
    }

    /// Calls `visit` with the index of every body that touches `area`, and possibly with others.
    #[inline(always)]
    pub fn visit_area(&self, area: Bounds, visit: impl FnMut(usize)) {
        self.visit_area_on(|_| true, area, visit);
    }

    /// Works like [`Self::visit_area`], but may skip the bodies that were sorted on a sheet that
    /// does not `count`.
    #[inline(always)]
    pub fn visit_area_on(
        &self,
        counts: impl Fn(u32) -> bool,
        area: Bounds,
        mut visit: impl FnMut(usize),
    ) {
        for table in self
            .bins
            .tables
            .iter()
            .filter(|table| counts(table.sheet()))
        {
            let area = area.grown(self.margin(table, area.magnitude()));
            (self.bins).visit_area(table, area, |run| {
                run.for_each(|rank| visit(self.index_at(rank)))
            });
        }
        self.unsorted.visit(area, visit);
    }

    /// Returns how far a body of `table` can reach beyond its bin, including the rounding error of
    /// numbers as large as `magnitude`.
    #[inline(always)]
    pub(super) fn margin(&self, table: &BinTable, magnitude: f32) -> f32 {
        let largest = table.class.largest;
        let moved = self.drift.min(largest * LONGEST_DRIFT).max(self.travel);
        largest * 1.001 + moved + rounding(magnitude)
    }

    /// Returns the index in the list of the body at `rank` in the order of the bins.
    #[inline(always)]
    pub(super) fn index_at(&self, rank: usize) -> usize {
        match self.copy {
            Some(_) => self.bins.order[rank / LANES][rank % LANES] as usize,
            None => rank,
        }
    }
}
