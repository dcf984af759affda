//! Every body of a world, by place: those that a tick works on, then the sleepers.
//!
//! Whatever changes a body here also rouses it, so nothing else needs to know that it slept.

pub mod attributes;
pub mod frame;
pub mod list;
pub mod records;
pub mod sleepers;
pub mod status;
pub mod walk_cycle;

mod gather;

use glam::Vec2;

use super::geometry::circle::Circle;
use attributes::{Attributes, timer};
use list::{Body, BodyList};
use sleepers::Sleepers;

/// Added to a place in the list of the sleepers.
pub const FIRST_SLEEPER: usize = 1 << 30;

#[derive(Default)]
pub struct Bodies {
    /// In the order of the latest sort, then those added since. Those beside the sleepers are
    /// asleep too: they stand still, and give the others something to lean on.
    pub active: BodyList,
    pub sleepers: Sleepers,
}

/// Declares what reads a body from whichever list it is in.
macro_rules! readers {
    ($($name:ident -> $type:ty,)*) => {
        $(#[inline(always)]
        pub fn $name(&self, place: usize) -> $type {
            match place.checked_sub(FIRST_SLEEPER) {
                None => self.active.$name(place),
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
        status -> u32,
    }

    /// Returns its place.
    #[inline]
    pub fn push(&mut self, crowd: u32, body: &Body) -> usize {
        let place = self.active.push(crowd, body);
        self.active.wake(place);
        place
    }

    pub fn vacate(&mut self, place: usize) {
        match place.checked_sub(FIRST_SLEEPER) {
            None => self.active.vacate(place),
            Some(place) => self.sleepers.vacate(place),
        }
    }

    /// Has the next tick move it. Returns its list, and its place there.
    #[inline]
    pub fn wake(&mut self, place: usize) -> (&mut BodyList, usize) {
        let Some(place) = place.checked_sub(FIRST_SLEEPER) else {
            self.active.wake(place);
            return (&mut self.active, place);
        };
        if self.sleepers.list.wake(place) {
            self.sleepers.woken.push(place);
        }
        (&mut self.sleepers.list, place)
    }

    /// Only within a tick, before the sort.
    pub fn set_position(&mut self, place: usize, position: Vec2) {
        let (list, place) = self.wake(place);
        list.positions.set(place, position);
    }

    #[inline]
    pub fn set_squad(&mut self, place: usize, squad: u32) {
        let (list, place) = self.wake(place);
        list.set_squad(place, squad);
    }

    #[inline]
    pub fn set_status(&mut self, place: usize, status: u32) {
        let (list, place) = self.wake(place);
        list.set_status(place, status);
    }

    #[inline]
    pub fn edit(&mut self, place: usize, change: impl FnOnce(&mut Attributes)) {
        let (list, place) = self.wake(place);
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
        (self.active.occupied()).chain(sleepers.map(|place| FIRST_SLEEPER + place))
    }

    pub fn places_of(&self, crowd: u32) -> impl Iterator<Item = usize> {
        self.occupied()
            .filter(move |&place| self.crowd(place) == crowd)
    }
}
