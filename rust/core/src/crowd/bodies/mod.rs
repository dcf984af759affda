//! Stores the bodies of a world's agents, in one set for each way of simulating them.
//!
//! A body's *place* is a number that holds its set and its index in that set. Places change in
//! every substep, so only the [broadphase](super::broadphase) may remember them. Changing a body
//! here also wakes it, so other code does not need to know whether it was asleep.

pub mod attributes;
pub mod frame;
pub mod level;
pub mod list;
pub mod records;
pub mod sets;
pub mod sleepers;
pub mod status;
pub mod tint;
pub mod walk_cycle;

mod gather;

use glam::Vec2;

use crate::crowd::geometry::circle::Circle;
use attributes::{Attributes, timer};
use frame::Reframing;
use list::{Body, BodyList};
use sets::ACTIVE_SETS;
pub use sets::BodySet;
use sleepers::Sleepers;

#[derive(Default)]
pub struct Bodies {
    /// The list of each active set. Its bodies are in the order of its latest sort, followed by
    /// those added since.
    pub active: [BodyList; ACTIVE_SETS],
    pub sleepers: Sleepers,
    pub disabled: BodyList,
    /// For each active set, the fraction of its latest move that still lies in the future. It is
    /// zero unless the set is a band.
    pub leads: [f32; ACTIVE_SETS],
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
        radius -> f32,
        is_occupied -> bool,
        crowd -> u32,
        entry -> u32,
        squad -> u32,
        sheet -> u32,
        level -> u32,
        is_lifted -> bool,
        status -> u32,
        timers -> u32,
    }

    #[inline(always)]
    pub fn list(&self, set: BodySet) -> &BodyList {
        match self.active.get(set.index()) {
            Some(list) => list,
            None if set == BodySet::SLEEPING => &self.sleepers.list,
            None => &self.disabled,
        }
    }

    #[inline(always)]
    pub fn list_mut(&mut self, set: BodySet) -> &mut BodyList {
        match self.active.get_mut(set.index()) {
            Some(list) => list,
            None if set == BodySet::SLEEPING => &mut self.sleepers.list,
            None => &mut self.disabled,
        }
    }

    #[inline(always)]
    pub fn lead(&self, set: BodySet) -> f32 {
        self.leads.get(set.index()).copied().unwrap_or(0.0)
    }

    /// Returns a body as it is at present, as if it were simulated at the full rate.
    #[inline(always)]
    pub fn get(&self, place: usize) -> Body {
        let (set, index) = BodySet::of(place);
        let body = self.list(set).get(index);
        match set.is_band() {
            true => body.at_present(self.lead(set)),
            false => body,
        }
    }

    /// Returns where a body is at present, which is where it is drawn.
    #[inline(always)]
    pub fn position(&self, place: usize) -> Vec2 {
        let (set, index) = BodySet::of(place);
        let list = self.list(set);
        match set.is_band() {
            true => list.position(index) - list.moved(index) * self.lead(set),
            false => list.position(index),
        }
    }

    #[inline(always)]
    pub fn outline(&self, place: usize) -> Circle {
        Circle::new(self.position(place), self.radius(place))
    }

    pub fn vacate(&mut self, place: usize) {
        match BodySet::of(place) {
            (BodySet::SLEEPING, index) => self.sleepers.vacate(index),
            (set, index) => self.list_mut(set).vacate(index),
        }
    }

    /// Wakes a body, so that it moves when its set next does. Returns its list and its index there.
    #[inline]
    pub fn wake(&mut self, place: usize) -> (&mut BodyList, usize) {
        let (set, index) = BodySet::of(place);
        if self.list_mut(set).wake(index) && set == BodySet::SLEEPING {
            self.sleepers.woken.push(index);
        }
        (self.list_mut(set), index)
    }

    /// Call this only within a substep, before the sort. The body must not be in a band.
    pub fn set_position(&mut self, place: usize, position: Vec2) {
        let (list, index) = self.wake(place);
        list.positions.set(index, position);
    }

    #[inline]
    pub fn set_squad(&mut self, place: usize, squad: u32) {
        let (list, index) = self.wake(place);
        list.set_squad(index, squad);
    }

    /// Puts a body on `level` of `sheet`. The level may include [`level::LIFTED`].
    pub fn set_floor(&mut self, place: usize, sheet: u32, level: u32) {
        let (list, index) = self.wake(place);
        list.set_floor(index, sheet, level);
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
        for list in self.active.iter_mut().chain([&mut self.disabled]) {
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

    /// Returns the places of the bodies in the active sets.
    pub fn all_active(&self) -> impl Iterator<Item = usize> {
        BodySet::active().flat_map(|set| self.places_in(set))
    }

    pub fn all(&self) -> impl Iterator<Item = usize> {
        let sets = BodySet::active().chain([BodySet::SLEEPING, BodySet::DISABLED]);
        sets.flat_map(|set| self.places_in(set))
    }

    pub fn places_of(&self, crowd: u32) -> impl Iterator<Item = usize> {
        self.all().filter(move |&place| self.crowd(place) == crowd)
    }
}
