//! Records which crowds take part in a step, and which targets and obstacles each collides with.
//!
//! A crowd that is left out does not move. The solver treats its agents as if they gave way, but
//! discards their corrections. They take their share when their own crowd steps.

use crate::crowd::geometry::rectangle::Rectangle;
use std::ops::Range;

use fearless_simd::prelude::*;

use crate::crowd::bodies::list::Owners;
use crate::crowd::geometry::circle::Circle;
use crate::crowd::geometry::lanes::{Bits, Mask};
use crate::crowd::{CrowdId, Crowds};

const LEFT_OUT: u32 = u32::MAX;

/// A pusher is a target, an obstacle or a solid area. It moves agents, and they do not move it.
#[derive(Clone, Copy, PartialEq)]
pub struct Pusher {
    pub outline: Circle,
    /// If this is set, the pusher has this shape, and `outline` only encloses it.
    pub rectangle: Option<Rectangle>,
    /// The sheets whose agents it touches, as bits.
    pub sheets: u64,
    pub spared_team: Option<i64>,
    set: u32,
}

impl Pusher {
    pub fn round(outline: Circle, sheets: u64) -> Self {
        Self {
            outline,
            rectangle: None,
            sheets,
            spared_team: None,
            set: 0,
        }
    }

    pub fn of_rectangle(rectangle: Rectangle, sheets: u64, spared_team: Option<i64>) -> Self {
        Self {
            rectangle: Some(rectangle),
            spared_team,
            ..Self::round(rectangle.enclosing_circle(), sheets)
        }
    }
}

#[derive(Default)]
pub struct Participants {
    /// These are the crowds that take part in the step, sorted by id.
    pub movers: Vec<CrowdId>,
    /// Crowds with the same targets and obstacles share one set, so that each pusher is tested
    /// once.
    pub pushers: Vec<Pusher>,
    pusher_sets: Vec<Range<usize>>,
    /// This is the index of each crowd's set of pushers, or [`LEFT_OUT`], by the crowd's slot.
    crowd_sets: Vec<u32>,
    has_left_out_agents: bool,
}

impl Participants {
    /// Rebuilds the lists for a new step. `pushers_of` gives what a crowd collides with.
    pub fn rebuild<I: Iterator<Item = Pusher>>(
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
        self.crowd_sets.clear();
        self.crowd_sets.resize(crowds.slots(), LEFT_OUT);
        for index in 0..self.movers.len() {
            let id = self.movers[index];
            self.crowd_sets[id.0 as usize] = self.add_pushers(pushers_of(id));
        }
        let is_left_out = |(id, _): &(CrowdId, _)| !self.moves(id.0);
        self.has_left_out_agents =
            (crowds.enabled().filter(is_left_out)).any(|(_, crowd)| crowd.records.living() > 0);
    }

    /// Returns the index of the set that holds `outlines`, and adds that set if it is new.
    fn add_pushers(&mut self, outlines: impl Iterator<Item = Pusher>) -> u32 {
        let (first, set) = (self.pushers.len(), self.pusher_sets.len() as u32);
        (self.pushers).extend(outlines.map(|pusher| Pusher { set, ..pusher }));
        let outlines_in = |range: Range<usize>| {
            self.pushers[range]
                .iter()
                .map(|&pusher| Pusher { set: 0, ..pusher })
        };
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
        self.crowd_sets[slot as usize] != LEFT_OUT
    }

    #[inline(always)]
    pub fn who_moves<S: Simd>(&self, simd: S, owners: &Owners) -> Mask<S> {
        match self.has_left_out_agents {
            true => self.pusher_sets_of(simd, owners).simd_ne(LEFT_OUT),
            false => Mask::splat(simd, true),
        }
    }

    #[inline(always)]
    pub fn who_feels<S: Simd>(&self, simd: S, pusher: Pusher, owners: &Owners) -> Mask<S> {
        let sets = self.pusher_sets_of(simd, owners);
        sets.simd_eq(pusher.set) | sets.simd_eq(LEFT_OUT)
    }

    #[inline(always)]
    fn pusher_sets_of<S: Simd>(&self, simd: S, owners: &Owners) -> Bits<S> {
        Bits::from_fn(simd, |lane| self.crowd_sets[owners.crowd[lane] as usize])
    }
}
