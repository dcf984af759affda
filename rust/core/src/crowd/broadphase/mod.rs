//! Finds bodies by position and by id. It is only a cache, so no result depends on how it was
//! built.

pub mod bins;
pub mod finder;
pub mod nearness;
pub mod places;
pub mod rays;
pub mod set_index;
pub mod sweeps;

mod counting;
mod sizes;
mod unsorted;

use fearless_simd::Level;

use super::CrowdId;
use super::bodies::list::Body;
use super::bodies::sets::ACTIVE_SETS;
use super::bodies::{Bodies, BodySet};
use super::workers::Workers;
use places::Places;
use set_index::SetIndex;

#[derive(Default)]
pub struct Broadphase {
    pub sets: [SetIndex; ACTIVE_SETS],
    pub places: Places,
    /// An upper bound on the speed of the bodies that are not in a band, in radii per second, if
    /// one is known.
    pub top_speed: Option<f32>,
}

impl Broadphase {
    /// Returns the index of each active set that has bodies.
    #[inline(always)]
    pub fn in_use(&self) -> impl Iterator<Item = (BodySet, &SetIndex)> {
        (BodySet::active().zip(&self.sets)).filter(|(_, index)| index.count > 0)
    }

    /// Adds a body at a place in an active set.
    pub fn add(&mut self, crowd: u32, body: &Body, place: usize) {
        self.add_for_sort(crowd, body, place);
        let (set, index) = BodySet::of(place);
        (self.sets[set.index()].unsorted).add(index, body.position, body.radius);
    }

    /// Makes room to [`add`](Self::add) this many bodies to a set.
    pub fn reserve(&mut self, set: BodySet, count: usize) {
        self.sets[set.index()].unsorted.reserve(count);
    }

    /// Adds a body that can be found only by its id until the next sort.
    pub fn add_for_sort(&mut self, crowd: u32, body: &Body, place: usize) {
        self.sets[BodySet::of(place).0.index()].count_in(body.radius);
        let speed = body.attributes.speed / body.radius;
        self.top_speed = self.top_speed.map(|bound| bound.max(speed));
        self.places.set(crowd, body.entry, place);
    }

    /// Records the place of every body in a set. It is all that the broadphase knows about the sets
    /// that are not active.
    pub fn record_places(&mut self, bodies: &Bodies, set: BodySet) {
        for place in bodies.places_in(set) {
            (self.places).set(bodies.crowd(place), bodies.entry(place), place);
        }
    }

    #[inline]
    pub fn place_of(&self, crowd: CrowdId, entry: u32) -> usize {
        self.places.get(crowd, entry)
    }

    /// Starts again with a completely new list of bodies in an active set.
    pub fn rebuild(&mut self, simd: Level, bodies: &Bodies, set: BodySet, workers: &mut Workers) {
        let (list, mut index) = (bodies.list(set), SetIndex::default());
        (list.occupied()).for_each(|place| index.count_in(list.radius(place)));
        index.refresh(simd, list, workers);
        if set.is_band() {
            let moves = list.occupied().map(|place| list.moved(place));
            index.travel = moves.fold(0.0, |longest, moved| moved.abs().max_element().max(longest));
            index.measure_chunks(simd, list, workers);
        }
        (self.sets[set.index()], self.top_speed) = (index, None);
        self.record_places(bodies, set);
    }
}

/// Returns an upper bound on the rounding error of numbers as large as `magnitude`.
#[inline(always)]
fn rounding(magnitude: f32) -> f32 {
    magnitude * 8.0 * f32::EPSILON
}
