//! Copies the active bodies of a world into one range for each crowd, so that the time to
//! draw a crowd depends only on its own size.

use std::ops::Range;

use crate::crowd::bodies::Bodies;
use crate::crowd::bodies::list::BodyList;
use crate::crowd::geometry::lanes::LANES;
use crate::crowd::{CrowdId, Crowds, WorldState};

#[derive(Default)]
pub struct ByCrowd {
    copy: BodyList,
    /// The range that each crowd fills in the copy, indexed by crowd id. Each range starts at the
    /// start of a block.
    ranges: Vec<Range<usize>>,
    /// The revision of the spatial index and the edit count of the bodies when the copy was made.
    copied_at: Option<(u64, u64)>,
}

impl ByCrowd {
    /// Returns a list and the blocks in it that hold the active bodies of `crowd`. One copy serves
    /// every crowd until the `revision` of the bodies changes.
    pub fn blocks_of(
        &mut self,
        crowd: CrowdId,
        state: &WorldState,
        revision: (u64, u64),
    ) -> (&BodyList, Range<usize>) {
        if self.copied_at.replace(revision) != Some(revision)
            || self.ranges.len() != state.crowds.slots()
        {
            self.copy_all(&state.crowds, &state.bodies);
        }
        let range = &self.ranges[crowd.0 as usize];
        (&self.copy, range.start / LANES..range.end.div_ceil(LANES))
    }

    /// Works like [`Self::blocks_of`] for a disabled crowd, which is rarely drawn anew.
    pub fn disabled_blocks_of(
        &mut self,
        crowd: CrowdId,
        from: &BodyList,
    ) -> (&BodyList, Range<usize>) {
        *self = Self::default();
        let is_own = |&place: &usize| from.crowd(place) == crowd.0;
        for place in from.occupied().filter(is_own) {
            self.copy.push(crowd.0, &from.get(place));
        }
        (&self.copy, 0..self.copy.blocks())
    }

    fn copy_all(&mut self, crowds: &Crowds, bodies: &Bodies) {
        self.ranges.clear();
        self.ranges.resize(crowds.slots(), 0..0);
        let mut len = 0;
        for (id, crowd) in crowds.enabled() {
            self.ranges[id.0 as usize] = len..len;
            len +=
                (crowd.records.living() - bodies.sleepers.count_of(id.0)).next_multiple_of(LANES);
        }
        self.copy.resize(len);
        self.copy_bodies(&bodies.active);
        for range in &self.ranges {
            (range.end..range.end.next_multiple_of(LANES))
                .for_each(|place| self.copy.vacate(place));
        }
    }

    /// Copies the bodies one at a time, because crowds that are mixed together have hardly any runs
    /// of consecutive bodies.
    fn copy_bodies(&mut self, from: &BodyList) {
        let to = &mut self.copy;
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
}
