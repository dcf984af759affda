//! Chooses the chunks of bodies that may hold visible agents of one crowd.

use glam::Vec4;
use smallvec::SmallVec;

use crate::crowd::bodies::list::{BodyList, CHUNK};
use crate::crowd::bodies::{Bodies, BodySet};
use crate::crowd::broadphase::Broadphase;
use crate::crowd::geometry::bounds::Bounds;
use crate::crowd::geometry::lanes::LANES;
use crate::crowd::workers::Workers;
use crate::crowd::{Crowd, CrowdId};

/// A crowd with less than one in this many of the active bodies is copied before it is drawn, so
/// that the time to draw it depends only on its own size.
const SMALL_SHARE: usize = 4;

/// The sides of one visible volume, in local coordinates.
pub type Sides = SmallVec<[Vec4; 8]>;

/// Up to [`CHUNK`] blocks of one list. They may also hold agents of other crowds.
#[derive(Clone, Copy)]
pub struct DrawnChunk {
    /// This is `None` for the copy of a small crowd.
    pub set: Option<BodySet>,
    pub first_block: u32,
    pub blocks: u32,
}

/// What decides whether any agent within some bounds can be visible.
pub struct Visibility<'a> {
    pub volumes: &'a [Sides],
    /// How far the mesh reaches from an agent's position, in radii.
    pub margin: f32,
    /// The lowest and the highest feet, above the base of the crowd's elevation.
    pub rises: [f32; 2],
}

impl Visibility<'_> {
    fn may_show(&self, Bounds { min, max }: Bounds, largest_radius: f32) -> bool {
        let lowest = min.extend(1.0).extend(self.rises[0]);
        let highest = max.extend(1.0).extend(self.rises[1]);
        // The reach is doubled to allow for rounding errors.
        let reach = 2.0 * largest_radius * self.margin.max(1.0);
        let is_inside = |&side: &Vec4| (lowest * side).min(highest * side).element_sum() <= reach;
        self.volumes.is_empty() || (self.volumes.iter()).any(|sides| sides.iter().all(is_inside))
    }
}

#[derive(Default)]
pub struct Chunks {
    pub list: Vec<DrawnChunk>,
    /// The present state of the agents of a small or disabled crowd.
    pub copy: BodyList,
    places: Vec<usize>,
}

/// One crowd, and the bodies of its world.
#[derive(Clone, Copy)]
pub struct CrowdBodies<'a> {
    pub id: CrowdId,
    pub crowd: &'a Crowd,
    pub bodies: &'a Bodies,
    pub broadphase: &'a Broadphase,
}

impl Chunks {
    pub fn choose(&mut self, of: CrowdBodies, visibility: &Visibility, workers: &mut Workers) {
        let (sleepers, asleep) = (&of.bodies.sleepers, of.bodies.sleepers.count_of(of.id.0));
        let all_active: usize = of.broadphase.in_use().map(|(_, index)| index.count).sum();
        let awake = of.crowd.records.living() - asleep;
        self.list.clear();
        // Copying visits the record of every agent, including those that sleep.
        if of.crowd.is_disabled || awake * SMALL_SHARE + asleep / LANES < all_active {
            self.copy_crowd(of, workers);
            self.list.extend(chunks_of(None, &self.copy));
        } else {
            for (set, index) in of.broadphase.in_use() {
                let may_show = |chunk: &DrawnChunk| {
                    let bounds = index.chunk_bounds.get(chunk.first_block as usize / CHUNK);
                    bounds.is_none_or(|bounds| {
                        visibility.may_show(bounds.grown(index.travel), index.largest_radius())
                    })
                };
                (self.list).extend(chunks_of(Some(set), of.bodies.list(set)).filter(may_show));
            }
        }
        if asleep > 0 {
            let chunks = chunks_of(Some(BodySet::SLEEPING), &sleepers.list).zip(sleepers.chunks());
            let near = chunks
                .filter(|(_, (own, _))| visibility.may_show(own.bounds, sleepers.largest_radius()));
            self.list.extend(near.map(|(chunk, _)| chunk));
        }
    }

    /// Chooses only the body at `place`, or none.
    pub fn choose_one(&mut self, of: CrowdBodies, place: Option<usize>, workers: &mut Workers) {
        self.places.clear();
        self.places.extend(place);
        self.copy_places(of, workers);
        self.list.clear();
        self.list.extend(chunks_of(None, &self.copy));
    }

    fn copy_crowd(&mut self, of: CrowdBodies, workers: &mut Workers) {
        let records = &of.crowd.records;
        let living = (0..records.entries()).filter(|&entry| records.is_living(entry));
        let places = living.map(|entry| of.broadphase.place_of(of.id, entry));
        self.places.clear();
        (self.places).extend(places.filter(|&place| BodySet::of(place).0 != BodySet::SLEEPING));
        self.copy_places(of, workers);
    }

    fn copy_places(&mut self, of: CrowdBodies, workers: &mut Workers) {
        self.copy.resize(self.places.len().next_multiple_of(LANES));
        (self.places.len()..self.copy.len()).for_each(|index| self.copy.vacate(index));
        let chunks = self
            .copy
            .chunks_mut()
            .zip(self.places.chunks(CHUNK * LANES));
        workers.for_each(chunks, |(mut chunk, places)| {
            for (index, &place) in places.iter().enumerate() {
                chunk.set(index, of.id.0, &of.bodies.get(place));
            }
        });
    }
}

fn chunks_of(set: Option<BodySet>, list: &BodyList) -> impl Iterator<Item = DrawnChunk> + use<> {
    let blocks = list.blocks();
    (0..blocks).step_by(CHUNK).map(move |first| DrawnChunk {
        set,
        first_block: first as u32,
        blocks: (blocks - first).min(CHUNK) as u32,
    })
}
