//! Takes one crowd's bodies out of a world of several, so that drawing it costs what it holds.

use crate::crowd::plane::lanes::LANES;
use crate::crowd::state::bodies::{Bodies, CHUNK};
use crate::crowd::state::crowds::CrowdId;
use crate::crowd::workers::Workers;

#[derive(Default)]
pub struct Batches {
    /// The places of each crowd, filled up to whole blocks with the vacant place 0.
    places: Vec<Vec<u32>>,
    /// The revision of the index that they are from.
    revision: Option<u64>,
}

impl Batches {
    /// One pass serves every crowd until a body is sorted, added or removed.
    pub fn catch_up(&mut self, bodies: &Bodies, slots: usize, revision: u64) {
        if self.revision.replace(revision) == Some(revision) && self.places.len() == slots {
            return;
        }
        self.places.resize_with(slots, Vec::new);
        self.places.iter_mut().for_each(Vec::clear);
        for place in bodies.occupied() {
            self.places[bodies.crowd(place) as usize].push(place as u32);
        }
        for places in &mut self.places {
            places.resize(places.len().next_multiple_of(LANES), 0);
        }
    }

    /// One by one, as crowds that mingle leave no runs to speak of.
    pub fn gather(&self, crowd: CrowdId, from: &Bodies, to: &mut Bodies, workers: &mut Workers) {
        let (order, _) = self.places[crowd.0 as usize].as_chunks::<LANES>();
        to.resize(order.len() * LANES);
        workers.for_each(
            to.chunks_mut().zip(order.chunks(CHUNK)),
            |(chunk, order)| {
                for (block, places) in order.iter().enumerate() {
                    for (lane, &place) in places.iter().enumerate() {
                        let body = from.get(place as usize);
                        chunk.positions.x[block][lane] = body.position.x;
                        chunk.positions.y[block][lane] = body.position.y;
                        chunk.radii[block][lane] = body.radius;
                        chunk.attributes[block].set(lane, body.attributes);
                    }
                }
            },
        );
    }
}
