//! Finds bodies by position and by id. It is only a cache, so no result depends on how it was
//! built.

pub mod bins;
pub mod finder;
pub mod places;
pub mod rays;
pub mod sweeps;

mod counting;
mod sizes;
mod unsorted;

use fearless_simd::Level;

use super::CrowdId;
use super::bodies::list::{Body, BodyList, Column, Positions};
use super::bodies::{Bodies, BodySet};
use super::geometry::bounds::Bounds;
use super::geometry::lanes::{LANES, Lanes};
use super::workers::Workers;
use bins::{BinTable, Bins};
use places::Places;
use sizes::Sizes;
use unsorted::UnsortedBodies;

/// The farthest that a substep moves a body, in its radii. It covers two passes and a wall's push.
const LONGEST_DRIFT: f32 = 2.6;

/// A copy of the positions and radii in the order of the bins. It exists only while the bodies
/// themselves are in another order.
#[derive(Default)]
struct SortedOutlines {
    positions: Positions,
    radii: Column,
}

#[derive(Default)]
pub struct Broadphase {
    pub bins: Bins,
    pub places: Places,
    /// An upper bound on the speed of all bodies, in radii per second, if one is known.
    pub top_speed: Option<f32>,
    sizes: Sizes,
    unsorted: UnsortedBodies,
    copy: Option<SortedOutlines>,
    /// The farthest that a body has moved along an axis since the sort.
    drift: f32,
    /// This changes whenever a body is added, removed or given another place.
    revision: u64,
}

impl Broadphase {
    pub fn revision(&self) -> u64 {
        self.revision
    }

    /// Returns how many bodies were added since the latest sort.
    pub fn unsorted_count(&self) -> usize {
        self.unsorted.len()
    }

    pub fn add(&mut self, crowd: u32, body: &Body, place: usize) {
        self.add_for_sort(crowd, body, place);
        self.unsorted.add(place, body.position, body.radius);
    }

    /// Adds a body that can be found only by its id until the next sort.
    pub fn add_for_sort(&mut self, crowd: u32, body: &Body, place: usize) {
        self.sizes.add(body.radius);
        let speed = body.attributes.speed / body.radius;
        self.top_speed = self.top_speed.map(|bound| bound.max(speed));
        self.set_place(crowd, body.entry, place);
    }

    /// Records a body's place, which is all that the broadphase knows about a sleeping body.
    pub fn set_place(&mut self, crowd: u32, entry: u32, place: usize) {
        self.places.set(crowd, entry, place);
        self.revision += 1;
    }

    /// Records the place of every body in a set that is not sorted into bins.
    pub fn record_places(&mut self, bodies: &Bodies, set: BodySet) {
        for place in bodies.places_in(set) {
            self.set_place(bodies.crowd(place), bodies.entry(place), place);
        }
    }

    pub fn remove(&mut self, radius: f32) {
        self.sizes.remove(radius);
        self.revision += 1;
    }

    #[inline]
    pub fn place_of(&self, crowd: CrowdId, entry: u32) -> usize {
        self.places.get(crowd, entry)
    }

    /// Computes the order of the bins. Before the next query, the caller must put the bodies in
    /// that order and fill in their places.
    pub fn sort(&mut self, simd: Level, bodies: &BodyList, workers: &mut Workers) {
        if self.sizes.is_stale {
            self.sizes = Sizes::of(bodies.radii.flat());
        }
        (self.unsorted, self.copy, self.drift) = Default::default();
        self.revision += 1;
        self.bins.sort(simd, bodies, &self.sizes, workers);
    }

    pub fn set_drift(&mut self, drift: f32) {
        self.drift = drift;
    }

    /// Sorts all bodies into bins without moving them in `bodies`, because their order is part of
    /// the simulation's state.
    pub fn refresh(&mut self, simd: Level, bodies: &BodyList, workers: &mut Workers) {
        self.sort(simd, bodies, workers);
        self.places.fill(&bodies.owners, &bodies.radii);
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

    /// Starts again with a completely new list of bodies.
    pub fn rebuild(&mut self, simd: Level, bodies: &BodyList, workers: &mut Workers) {
        (self.sizes, self.top_speed) = (Sizes::of(bodies.radii.flat()), None);
        self.refresh(simd, bodies, workers);
    }

    fn largest_radius(&self) -> f32 {
        (self.sizes.classes().next()).map_or(0.0, |class| class.largest)
    }

    /// Returns the bounds of the centres of all active bodies.
    fn extent(&self) -> Bounds {
        if self.bins.tables.is_empty() {
            return self.unsorted.bounds();
        }
        let sorted = self.bins.bounds.grown(self.drift);
        sorted.union(self.unsorted.bounds())
    }

    /// Returns how far a body of `table` can reach beyond its bin, including the rounding error of
    /// numbers as large as `magnitude`.
    fn margin(&self, table: &BinTable, magnitude: f32) -> f32 {
        let largest = table.class.largest;
        largest * 1.001 + self.drift.min(largest * LONGEST_DRIFT) + rounding(magnitude)
    }

    /// Returns the place of the body at index `rank` in the order of the bins.
    #[inline(always)]
    fn place_at(&self, rank: usize) -> usize {
        match self.copy {
            Some(_) => self.bins.order[rank / LANES][rank % LANES] as usize,
            None => rank,
        }
    }
}

/// Returns an upper bound on the rounding error of numbers as large as `magnitude`.
#[inline(always)]
fn rounding(magnitude: f32) -> f32 {
    magnitude * 8.0 * f32::EPSILON
}
