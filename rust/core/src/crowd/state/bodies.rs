//! Every body of a world, by place: those that a tick works on, then the sleepers.
//!
//! Whatever changes a body here also rouses it, so nothing else needs to know that it slept.

use glam::Vec2;

use super::attributes::{Attributes, timer};
use super::body_list::{Body, BodyList};
use super::sleepers::Sleepers;
use crate::crowd::plane::circle::Circle;

/// Added to a place in the list of the sleepers.
pub const FIRST_SLEEPER: usize = 1 << 30;

#[derive(Default)]
pub struct Bodies {
    /// In the order of the latest sort, then those added since. Those beside the sleepers are
    /// asleep too: they stand still, and give the others something to lean on.
    pub ticked: BodyList,
    pub sleepers: Sleepers,
}

/// Declares what reads a body from whichever list it is in.
macro_rules! readers {
    ($($name:ident -> $type:ty,)*) => {
        $(#[inline(always)]
        pub fn $name(&self, place: usize) -> $type {
            match place.checked_sub(FIRST_SLEEPER) {
                None => self.ticked.$name(place),
                Some(place) => self.sleepers.list.$name(place),
            }
        })*
    };
}

impl Bodies {
    readers! {
        get -> Body,
        position -> Vec2,
        radius -> f32,
        outline -> Circle,
        is_occupied -> bool,
        crowd -> u32,
        entry -> u32,
        squad -> u32,
        mind -> u32,
    }

    /// Returns its place.
    #[inline]
    pub fn push(&mut self, crowd: u32, body: &Body) -> usize {
        let place = self.ticked.push(crowd, body);
        self.ticked.rouse(place);
        place
    }

    pub fn vacate(&mut self, place: usize) {
        match place.checked_sub(FIRST_SLEEPER) {
            None => self.ticked.vacate(place),
            Some(place) => self.sleepers.vacate(place),
        }
    }

    /// Has the next tick move it. Returns its list, and its place there.
    #[inline]
    pub fn rouse(&mut self, place: usize) -> (&mut BodyList, usize) {
        let Some(place) = place.checked_sub(FIRST_SLEEPER) else {
            self.ticked.rouse(place);
            return (&mut self.ticked, place);
        };
        if self.sleepers.list.rouse(place) {
            self.sleepers.roused.push(place);
        }
        (&mut self.sleepers.list, place)
    }

    /// Only within a tick, before the sort.
    pub fn set_position(&mut self, place: usize, position: Vec2) {
        let (list, place) = self.rouse(place);
        list.positions.set(place, position);
    }

    #[inline]
    pub fn set_squad(&mut self, place: usize, squad: u32) {
        let (list, place) = self.rouse(place);
        list.set_squad(place, squad);
    }

    #[inline]
    pub fn set_mind(&mut self, place: usize, mind: u32) {
        let (list, place) = self.rouse(place);
        list.set_mind(place, mind);
    }

    #[inline]
    pub fn edit(&mut self, place: usize, change: impl FnOnce(&mut Attributes)) {
        let (list, place) = self.rouse(place);
        list.edit(place, change);
    }

    pub fn start_timer(&mut self, place: usize, which: usize, time: u8) {
        self.edit(place, |body| {
            body.timers = timer::with(body.timers, which, time)
        });
    }

    /// Every place that is not vacant.
    pub fn occupied(&self) -> impl Iterator<Item = usize> {
        let sleepers = self.sleepers.list.occupied();
        (self.ticked.occupied()).chain(sleepers.map(|place| FIRST_SLEEPER + place))
    }

    pub fn places_of(&self, crowd: u32) -> impl Iterator<Item = usize> {
        self.occupied()
            .filter(move |&place| self.crowd(place) == crowd)
    }
}
