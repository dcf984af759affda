//! Copies the ticked (awake) bodies of a world into one range for each crowd, so that the time to
//! draw a crowd depends only on its own size.

use std::ops::Range;

use crate::crowd::bodies::Bodies;
use crate::crowd::bodies::list::BodyList;
use crate::crowd::geometry::lanes::LANES;
use crate::crowd::members::{CrowdId, Crowds};

#[derive(Default)]
pub struct ByCrowd {
    /// The range that each crowd fills in the copy, indexed by crowd id. Each range starts at the
    /// start of a block.
    ranges: Vec<Range<usize>>,
    /// The revision of the spatial index and the edit count of the bodies when the copy was made.
    copied_at: Option<(u64, u64)>,
}

impl ByCrowd {
    /// Brings `copy` up to date. One copy serves every crowd until a body changes. Any other code
    /// that writes to `copy` must also change the `revision` of the spatial index.
    pub fn catch_up(
        &mut self,
        crowds: &Crowds,
        bodies: &Bodies,
        revision: u64,
        copy: &mut BodyList,
    ) {
        let from = &bodies.active;
        let now = Some((revision, from.edits()));
        if std::mem::replace(&mut self.copied_at, now) == now && self.ranges.len() == crowds.slots()
        {
            return;
        }
        self.ranges.clear();
        self.ranges.resize(crowds.slots(), 0..0);
        let mut len = 0;
        for (id, crowd) in crowds.iter() {
            self.ranges[id.0 as usize] = len..len;
            len +=
                (crowd.records.living() - bodies.sleepers.count_of(id.0)).next_multiple_of(LANES);
        }
        copy.resize(len);
        self.copy_bodies(from, copy);
        for range in &self.ranges {
            (range.end..range.end.next_multiple_of(LANES)).for_each(|place| copy.vacate(place));
        }
    }

    /// Copies the bodies one at a time, because crowds that are mixed together have hardly any runs
    /// of consecutive bodies.
    fn copy_bodies(&mut self, from: &BodyList, to: &mut BodyList) {
        let to_attributes = to.attributes.as_mut_slice();
        let [to_x, to_y, to_radii] = [&mut to.positions.x, &mut to.positions.y, &mut to.radii]
            .map(|column| &mut column.0[..to_attributes.len()]);
        let positions = from.positions.x.0.iter().zip(&from.positions.y.0);
        let rest = from.owners.iter().zip(&from.attributes);
        for (((x, y), radii), (owners, attributes)) in positions.zip(&from.radii.0).zip(rest) {
            for lane in (0..LANES).filter(|&lane| radii[lane] > 0.0) {
                let next = &mut self.ranges[owners.crowd[lane] as usize].end;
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
        let range = &self.ranges[crowd.0 as usize];
        range.start / LANES..range.end.div_ceil(LANES)
    }
}
