//! The part that each crowd has in a step.
//!
//! A crowd that is left out stands where it is. Its agents seem to give way like any other, but
//! that is thrown away: they take their share of each correction when their own crowd steps.

use std::ops::Range;

use fearless_simd::prelude::*;

use crate::crowd::bodies::list::Owners;
use crate::crowd::geometry::circle::Circle;
use crate::crowd::geometry::lanes::{Bits, Mask};
use crate::crowd::{CrowdId, Crowds};

const STANDS: u32 = u32::MAX;

/// A target or an obstacle: a body that moves agents and is not moved.
#[derive(Clone, Copy)]
pub struct Pusher {
    pub outline: Circle,
    set: u32,
}

#[derive(Default)]
pub struct Participants {
    /// The crowds that step, in the order of their ids.
    pub movers: Vec<CrowdId>,
    /// Crowds with the same targets and obstacles share a set, so twenty cost what one does.
    pub pushers: Vec<Pusher>,
    pusher_sets: Vec<Range<usize>>,
    /// By slot: which set of pushers the crowd feels, or [`STANDS`].
    felt_sets: Vec<u32>,
    is_anyone_standing: bool,
}

impl Participants {
    /// `pushers_of` gives the bodies that a crowd's agents keep out of.
    pub fn draw_up<I: Iterator<Item = Circle>>(
        &mut self,
        crowds: &Crowds,
        movers: impl Iterator<Item = CrowdId>,
        pushers_of: impl Fn(CrowdId) -> I,
    ) {
        self.movers.clear();
        self.movers.extend(movers);
        self.movers.sort_unstable();
        self.movers.dedup();
        self.pushers.clear();
        self.pusher_sets.clear();
        self.felt_sets.clear();
        self.felt_sets.resize(crowds.slots(), STANDS);
        for index in 0..self.movers.len() {
            let id = self.movers[index];
            self.felt_sets[id.0 as usize] = self.add_pushers(pushers_of(id));
        }
        let stands = |(id, _): &(CrowdId, _)| !self.moves(id.0);
        self.is_anyone_standing =
            (crowds.enabled().filter(stands)).any(|(_, crowd)| crowd.records.living() > 0);
    }

    /// Returns their set.
    fn add_pushers(&mut self, outlines: impl Iterator<Item = Circle>) -> u32 {
        let (first, set) = (self.pushers.len(), self.pusher_sets.len() as u32);
        self.pushers
            .extend(outlines.map(|outline| Pusher { outline, set }));
        let outlines_in =
            |range: Range<usize>| self.pushers[range].iter().map(|pusher| pusher.outline);
        let new = first..self.pushers.len();
        let is_same = |old: &Range<usize>| outlines_in(old.clone()).eq(outlines_in(new.clone()));
        if let Some(same) = self.pusher_sets.iter().position(is_same) {
            self.pushers.truncate(first);
            return same as u32;
        }
        self.pusher_sets.push(new);
        set
    }

    #[inline(always)]
    pub fn moves(&self, slot: u32) -> bool {
        self.felt_sets[slot as usize] != STANDS
    }

    #[inline(always)]
    pub fn who_moves<S: Simd>(&self, simd: S, owners: &Owners) -> Mask<S> {
        match self.is_anyone_standing {
            true => self.pusher_sets_of(simd, owners).simd_ne(STANDS),
            false => Mask::splat(simd, true),
        }
    }

    #[inline(always)]
    pub fn who_feels<S: Simd>(&self, simd: S, pusher: Pusher, owners: &Owners) -> Mask<S> {
        let sets = self.pusher_sets_of(simd, owners);
        sets.simd_eq(pusher.set) | sets.simd_eq(STANDS)
    }

    #[inline(always)]
    fn pusher_sets_of<S: Simd>(&self, simd: S, owners: &Owners) -> Bits<S> {
        Bits::from_fn(simd, |lane| self.felt_sets[owners.crowd[lane] as usize])
    }
}
