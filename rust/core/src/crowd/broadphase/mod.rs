//! Finds bodies by position and by id. It is a cache: no result depends on how it was built.

pub mod bins;
pub mod finder;
pub mod places;
pub mod rays;
pub mod sweeps;

mod counting;
mod sizes;
mod strays;

use fearless_simd::Level;

use super::CrowdId;
use super::bodies::list::{Body, BodyList, Column, Positions};
use super::bodies::{Bodies, BodySet};
use super::geometry::bounds::Bounds;
use super::geometry::lanes::LANES;
use super::workers::Workers;
use bins::{BinTable, Bins};
use places::Places;
use sizes::Sizes;
use strays::Strays;

/// The farthest that a tick moves a body, in its radii: two passes, and a wall's push.
const LONGEST_DRIFT: f32 = 2.6;

/// The outlines in the order of the bins, while the bodies are in another.
#[derive(Default)]
struct SortedOutlines {
    positions: Positions,
    radii: Column,
}

#[derive(Default)]
pub struct Broadphase {
    pub bins: Bins,
    pub places: Places,
    /// No body is faster than this, in radii a second.
    pub top_speed: Option<f32>,
    sizes: Sizes,
    strays: Strays,
    copy: Option<SortedOutlines>,
    /// The farthest that a body has moved along an axis since the sort.
    drift: f32,
    /// Differs whenever a body has another place.
    revision: u64,
}

impl Broadphase {
    pub fn revision(&self) -> u64 {
        self.revision
    }

    pub fn stray_count(&self) -> usize {
        self.strays.len()
    }

    pub fn add(&mut self, crowd: u32, body: &Body, place: usize) {
        self.add_for_sort(crowd, body, place);
        self.strays.add(place, body.position, body.radius);
    }

    /// Until the next sort it is found only by its id.
    pub fn add_for_sort(&mut self, crowd: u32, body: &Body, place: usize) {
        self.sizes.add(body.radius);
        self.top_speed = self
            .top_speed
            .map(|bound| bound.max(body.attributes.speed / body.radius));
        self.set_place(crowd, body.entry, place);
    }

    /// All that it knows of a sleeper.
    pub fn set_place(&mut self, crowd: u32, entry: u32, place: usize) {
        self.places.set(crowd, entry, place);
        self.revision += 1;
    }

    /// Notes the place of every body of a set that is not sorted.
    pub fn note_places(&mut self, bodies: &Bodies, set: BodySet) {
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

    /// Works out the order of the bins. Before the next query, the bodies are to be put in that
    /// order and their places filled in.
    pub fn sort(&mut self, simd: Level, bodies: &BodyList, workers: &mut Workers) {
        if self.sizes.is_too_wide {
            self.sizes = Sizes::of(bodies.radii.flat());
        }
        (self.strays, self.copy, self.drift) = Default::default();
        self.revision += 1;
        self.bins.sort(simd, bodies, &self.sizes, workers);
    }

    pub fn note_drift(&mut self, drift: f32) {
        self.drift = drift;
    }

    /// Takes in the strays, and leaves the bodies in their order, which is state.
    pub fn refresh(&mut self, simd: Level, bodies: &BodyList, workers: &mut Workers) {
        self.sort(simd, bodies, workers);
        self.places.fill(&bodies.owners, &bodies.radii);
        let pick = |column: &Column| {
            let blocks = self.bins.order.iter();
            Column(
                blocks
                    .map(|order| order.map(|place| column.flat()[place as usize]))
                    .collect(),
            )
        };
        let (x, y) = (pick(&bodies.positions.x), pick(&bodies.positions.y));
        self.copy = Some(SortedOutlines {
            positions: Positions { x, y },
            radii: pick(&bodies.radii),
        });
    }

    /// For bodies that have nothing to do with those that it knew.
    pub fn rebuild(&mut self, simd: Level, bodies: &BodyList, workers: &mut Workers) {
        (self.sizes, self.top_speed) = (Sizes::of(bodies.radii.flat()), None);
        self.refresh(simd, bodies, workers);
    }

    fn largest_radius(&self) -> f32 {
        (self.sizes.classes().next()).map_or(0.0, |class| class.largest)
    }

    /// Round the centres of all that are ticked.
    fn extent(&self) -> Bounds {
        let sorted = self
            .bins
            .tables
            .first()
            .map(|_| self.bins.bounds.grown(self.drift));
        sorted.unwrap_or(Bounds::EMPTY).union(self.strays.bounds())
    }

    /// How far a body of `table` reaches beyond its bin, with room for the rounding of numbers
    /// as large as `magnitude`.
    fn margin(&self, table: &BinTable, magnitude: f32) -> f32 {
        let largest = table.class.largest;
        largest * 1.001 + self.drift.min(largest * LONGEST_DRIFT) + rounding(magnitude)
    }

    /// The place of the body that comes at `rank` in the order of the bins.
    #[inline(always)]
    fn place_at(&self, rank: usize) -> usize {
        match self.copy {
            Some(_) => self.bins.order[rank / LANES][rank % LANES] as usize,
            None => rank,
        }
    }
}

/// Room for the rounding of numbers as large as `magnitude`.
#[inline(always)]
fn rounding(magnitude: f32) -> f32 {
    magnitude * 8.0 * f32::EPSILON
}
