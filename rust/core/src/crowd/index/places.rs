//! From an agent's entry to its place.

use crate::crowd::plane::lanes::LANES;
use crate::crowd::snug::resize_snugly;
use crate::crowd::state::bodies::{Column, Owners};
use crate::crowd::state::crowds::CrowdId;

/// By crowd, then by entry. What it says of a free entry means nothing.
#[derive(Default)]
pub struct Places(Vec<Vec<u32>>);

impl Places {
    #[inline]
    pub fn get(&self, crowd: CrowdId, entry: u32) -> usize {
        self.0[crowd.0 as usize][entry as usize] as usize
    }

    #[inline(always)]
    pub fn set(&mut self, crowd: u32, entry: u32, place: usize) {
        let (crowd, entry) = (crowd as usize, entry as usize);
        match self
            .0
            .get_mut(crowd)
            .and_then(|places| places.get_mut(entry))
        {
            Some(known) => *known = place as u32,
            None => self.add(crowd, entry, place),
        }
    }

    pub fn fill(&mut self, owners: &[Owners], radii: &Column) {
        for (block, (owners, radii)) in owners.iter().zip(&radii.0).enumerate() {
            let first = block * LANES;
            // Most blocks are full, and of one crowd.
            let is_plain = (0..LANES).fold(true, |all, lane| {
                all & (radii[lane] > 0.0) & (owners.crowd[lane] == owners.crowd[0])
            });
            let highest = owners.entry.into_iter().fold(0, u32::max) as usize;
            match self.0.get_mut(owners.crowd[0] as usize) {
                Some(places) if is_plain && highest < places.len() => {
                    (owners.entry.iter().zip(first as u32..))
                        .for_each(|(&entry, place)| places[entry as usize] = place);
                }
                _ => {
                    for lane in (0..LANES).filter(|&lane| radii[lane] > 0.0) {
                        self.set(owners.crowd[lane], owners.entry[lane], first + lane);
                    }
                }
            }
        }
    }

    #[cold]
    fn add(&mut self, crowd: usize, entry: usize, place: usize) {
        self.0.resize_with(self.0.len().max(crowd + 1), Vec::new);
        resize_snugly(&mut self.0[crowd], entry + 1, 0);
        self.0[crowd][entry] = place as u32;
    }
}
