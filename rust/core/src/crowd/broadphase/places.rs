//! Maps an agent's entry in its crowd to the place of its body.

use crate::crowd::CrowdId;
use crate::crowd::bodies::BodySet;
use crate::crowd::bodies::list::{Column, GHOST, Owners};
use crate::crowd::geometry::lanes::LANES;
use crate::crowd::memory::resize_tightly;

/// The places, indexed by crowd and then by entry. The value for an unused entry is meaningless.
#[derive(Default)]
pub struct Places(Vec<Vec<u32>>);

impl Places {
    #[inline]
    pub fn get(&self, crowd: CrowdId, entry: u32) -> usize {
        self.0[crowd.0 as usize][entry as usize] as usize
    }

    #[inline]
    pub fn set(&mut self, crowd: u32, entry: u32, place: usize) {
        *self.slot(crowd, entry) = place as u32;
    }

    /// Records the place of every body. It runs on one thread, because the entries are in no order
    /// and several threads would contend for each cache line. It lists the indices of the ghosts in
    /// `ghosts` instead.
    pub fn fill(
        &mut self,
        set: BodySet,
        owners: &[Owners],
        radii: &Column,
        ghosts: &mut Vec<usize>,
    ) {
        ghosts.clear();
        for (block, (owners, radii)) in owners.iter().zip(&radii.0).enumerate() {
            let first = set.place(block * LANES) as u32;
            let is_own =
                |lane: usize| (radii[lane] > 0.0) & (owners.crowd[lane] == owners.crowd[0]);
            let highest = owners.entry.into_iter().fold(0, u32::max) as usize;
            match self.0.get_mut(owners.crowd[0] as usize) {
                // Most blocks are full and belong to one crowd.
                Some(places)
                    if highest < places.len()
                        && (0..LANES).fold(true, |all, lane| all & is_own(lane)) =>
                {
                    for (&entry, place) in owners.entry.iter().zip(first..) {
                        places[entry as usize] = place;
                    }
                }
                _ => {
                    for lane in (0..LANES).filter(|&lane| radii[lane] > 0.0) {
                        match owners.entry[lane] {
                            GHOST.. => ghosts.push(block * LANES + lane),
                            entry => *self.slot(owners.crowd[lane], entry) = first + lane as u32,
                        }
                    }
                }
            }
        }
    }

    #[inline(always)]
    fn slot(&mut self, crowd: u32, entry: u32) -> &mut u32 {
        let (crowd, entry) = (crowd as usize, entry as usize);
        if self.0.get(crowd).is_none_or(|places| entry >= places.len()) {
            self.make_room(crowd, entry);
        }
        &mut self.0[crowd][entry]
    }

    #[cold]
    fn make_room(&mut self, crowd: usize, entry: usize) {
        self.0.resize_with(self.0.len().max(crowd + 1), Vec::new);
        resize_tightly(&mut self.0[crowd], entry + 1, 0);
    }
}
