//! Stores the bodies of a world's agents, in one set for each way of simulating them.
//!
//! A body's *place* is a number that holds its set and its index in that set. Places change in
//! every substep, so only the [broadphase](super::broadphase) may remember them. Changing a body
//! here also wakes it, so other code does not need to know whether it was asleep.

pub mod attributes;
pub mod frame;
pub mod list;
pub mod records;
pub mod sleepers;
pub mod status;
pub mod walk_cycle;

mod gather;

use glam::Vec2;

use super::geometry::bounds::Bounds;
use crate::crowd::geometry::circle::Circle;
use attributes::{Attributes, timer};
use frame::Reframing;
use list::{Body, BodyList};
use sleepers::Sleepers;

/// The bits of a place from this one up are the number of its set.
const SET_SHIFT: u32 = 30;

#[derive(Clone, Copy, PartialEq)]
pub enum BodySet {
    /// Every substep sorts and moves these bodies. The exception is a border of bodies around the
    /// sleeping set, which are flagged as asleep and stand still so that others can push against
    /// them.
    Active = 0,
    /// These bodies are found by queries, and cost a step nothing.
    Sleeping = 1,
    /// These bodies belong to disabled crowds. Only queries on their own crowd find them.
    Disabled = 2,
}

impl BodySet {
    /// Returns the place of the body at `index` of this set's list.
    #[inline(always)]
    pub const fn place(self, index: usize) -> usize {
        (self as usize) << SET_SHIFT | index
    }

    /// Returns the set of a place, and the index in that set's list.
    #[inline(always)]
    pub fn of(place: usize) -> (Self, usize) {
        match place >> SET_SHIFT {
            0 => (Self::Active, place),
            1 => (Self::Sleeping, place - Self::Sleeping.place(0)),
            _ => (Self::Disabled, place - Self::Disabled.place(0)),
        }
    }
}

#[derive(Default)]
pub struct Bodies {
    /// These are in the order of the latest sort, followed by those added since.
    pub active: BodyList,
    pub sleepers: Sleepers,
    pub disabled: BodyList,
}

/// Declares methods that read a body from whichever list it is in.
macro_rules! readers {
    ($($name:ident -> $type:ty,)*) => {
        $(#[inline(always)]
        pub fn $name(&self, place: usize) -> $type {
            let (set, index) = BodySet::of(place);
            self.list(set).$name(index)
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
        sheet -> u32,
        status -> u32,
    }

    #[inline(always)]
    pub fn list(&self, set: BodySet) -> &BodyList {
        match set {
            BodySet::Active => &self.active,
            BodySet::Sleeping => &self.sleepers.list,
            BodySet::Disabled => &self.disabled,
        }
    }

    pub fn vacate(&mut self, place: usize) {
        match BodySet::of(place) {
            (BodySet::Active, index) => self.active.vacate(index),
            (BodySet::Sleeping, index) => self.sleepers.vacate(index),
            (BodySet::Disabled, index) => self.disabled.vacate(index),
        }
    }

    /// Wakes a body, so that the next substep moves it. Returns its list and its index there.
    #[inline]
    pub fn wake(&mut self, place: usize) -> (&mut BodyList, usize) {
        let (set, index) = BodySet::of(place);
        let list = match set {
            BodySet::Active => &mut self.active,
            BodySet::Sleeping => &mut self.sleepers.list,
            BodySet::Disabled => &mut self.disabled,
        };
        if list.wake(index) && set == BodySet::Sleeping {
            self.sleepers.woken.push(index);
        }
        (list, index)
    }

    /// Call this only within a substep, before the sort.
    pub fn set_position(&mut self, place: usize, position: Vec2) {
        let (list, index) = self.wake(place);
        list.positions.set(index, position);
    }

    #[inline]
    pub fn set_squad(&mut self, place: usize, squad: u32) {
        let (list, index) = self.wake(place);
        list.set_squad(index, squad);
    }

    #[inline]
    pub fn set_status(&mut self, place: usize, status: u32) {
        let (list, index) = self.wake(place);
        list.set_status(index, status);
    }

    #[inline]
    pub fn edit(&mut self, place: usize, change: impl FnOnce(&mut Attributes)) {
        let (list, index) = self.wake(place);
        list.edit(index, change);
    }

    pub fn start_timer(&mut self, place: usize, which: usize, time: u8) {
        self.edit(place, |body| {
            body.timers = timer::with(body.timers, which, time)
        });
    }

    /// Converts every body to another local frame. The sleeping set must be empty.
    pub fn reframe(&mut self, change: &Reframing) {
        for list in [&mut self.active, &mut self.disabled] {
            for index in 0..list.len() {
                if list.is_occupied(index) {
                    let mut body = list.get(index);
                    body.reframe(change);
                    list.set(index, &body);
                }
            }
        }
    }

    pub fn places_in(&self, set: BodySet) -> impl Iterator<Item = usize> {
        self.list(set).occupied().map(move |index| set.place(index))
    }

    /// Returns the places of the bodies that take part in the world.
    pub fn enabled(&self) -> impl Iterator<Item = usize> {
        self.places_in(BodySet::Active)
            .chain(self.places_in(BodySet::Sleeping))
    }

    pub fn all(&self) -> impl Iterator<Item = usize> {
        self.enabled().chain(self.places_in(BodySet::Disabled))
    }

    /// Returns the places of the bodies whose centres are within `bounds`, in the order of [`Self::all`].
    pub fn places_within(&self, bounds: Bounds) -> Vec<usize> {
        let is_within = |&place: &usize| bounds.contains(self.position(place));
        let awake = self
            .places_in(BodySet::Active)
            .chain(self.places_in(BodySet::Disabled));
        let mut places = Vec::from_iter(awake.filter(is_within));
        self.sleepers.visit_area(bounds, |run| {
            let occupied = run.filter(|&index| self.sleepers.list.is_occupied(index));
            places.extend(
                occupied
                    .map(|index| BodySet::Sleeping.place(index))
                    .filter(is_within),
            );
        });
        places.sort_unstable();
        places
    }

    pub fn places_of(&self, crowd: u32) -> impl Iterator<Item = usize> {
        self.all().filter(move |&place| self.crowd(place) == crowd)
    }
}
