//! Deals the ticked bodies of a world out by crowd, so that drawing a crowd costs what it holds.

use std::ops::Range;

use crate::crowd::plane::lanes::LANES;
use crate::crowd::state::bodies::Bodies;
use crate::crowd::state::body_list::BodyList;
use crate::crowd::state::crowds::{CrowdId, Crowds};

#[derive(Default)]
pub struct ByCrowd {
    /// By slot, the places that a crowd fills in the copy. Each starts a block.
    places: Vec<Range<usize>>,
    /// The index's revision and the bodies' count of edits when the copy was made.
    copied: Option<(u64, u64)>,
}

impl ByCrowd {
    /// One pass serves every crowd until a body changes. Whoever else writes `copy` also changes
    /// the index's `revision`.
    pub fn catch_up(
        &mut self,
        crowds: &Crowds,
        bodies: &Bodies,
        revision: u64,
        copy: &mut BodyList,
    ) {
        let from = &bodies.ticked;
        let now = Some((revision, from.edits()));
        if std::mem::replace(&mut self.copied, now) == now && self.places.len() == crowds.slots() {
            return;
        }
        self.places.clear();
        self.places.resize(crowds.slots(), 0..0);
        let mut len = 0;
        for (id, crowd) in crowds.iter() {
            self.places[id.0 as usize] = len..len;
            len +=
                (crowd.records.living() - bodies.sleepers.count_of(id.0)).next_multiple_of(LANES);
        }
        copy.resize(len);
        self.deal(from, copy);
        for places in &self.places {
            (places.end..places.end.next_multiple_of(LANES)).for_each(|place| copy.vacate(place));
        }
    }

    /// One by one, as crowds that mingle leave no runs to speak of.
    fn deal(&mut self, from: &BodyList, to: &mut BodyList) {
        let to_attributes = to.attributes.as_mut_slice();
        let [to_x, to_y, to_radii] = [&mut to.positions.x, &mut to.positions.y, &mut to.radii]
            .map(|column| &mut column.0[..to_attributes.len()]);
        let positions = from.positions.x.0.iter().zip(&from.positions.y.0);
        let rest = from.owners.iter().zip(&from.attributes);
        for (((x, y), radii), (owners, attributes)) in positions.zip(&from.radii.0).zip(rest) {
            for lane in (0..LANES).filter(|&lane| radii[lane] > 0.0) {
                let next = &mut self.places[owners.crowd[lane] as usize].end;
                let (block, to_lane) = (*next / LANES, *next % LANES);
                *next += 1;
                to_attributes[block].set(to_lane, attributes.get(lane));
                to_x[block][to_lane] = x[lane];
                to_y[block][to_lane] = y[lane];
                to_radii[block][to_lane] = radii[lane];
                to.owners[block].entry[to_lane] = owners.entry[lane];
                to.owners[block].squad[to_lane] = owners.squad[lane];
            }
        }
    }

    pub fn blocks_of(&self, crowd: CrowdId) -> Range<usize> {
        let places = &self.places[crowd.0 as usize];
        places.start / LANES..places.end.div_ceil(LANES)
    }
}
