//! Takes one crowd's bodies out of a world of several, so that drawing it costs what it holds.

use fearless_simd::{Level, dispatch};

use crate::crowd::plane::lanes::LANES;
use crate::crowd::state::bodies::Bodies;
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

    pub fn gather(
        &self,
        crowd: CrowdId,
        from: &Bodies,
        to: &mut Bodies,
        simd: Level,
        workers: &mut Workers,
    ) {
        let (order, _) = self.places[crowd.0 as usize].as_chunks();
        to.resize(order.len() * LANES);
        workers.for_each(
            to.chunks_mut(),
            |mut chunk| dispatch!(simd, simd => chunk.gather(simd, from, order)),
        );
    }
}
