//! Invalidates the cells when a property that decides them is set.

use godot::prelude::*;
use shamble_core::grid::Region;

use super::{CLASS, NavGrid, Origin};
use crate::support::check::Member;
use crate::support::link::Link;
use crate::support::scene::in_editor;

impl NavGrid {
    pub(super) fn choose_region(&mut self, region: Region) {
        let (source, state) = (self.source(), self.shared().unread());
        let (origin, before) = (state.origin, state.cells().map_region());
        let is_early = (state.early_readings.iter().flatten()).any(|early| early.part.is_none());
        drop(state);
        let is_settled = origin == Origin::Properties && !is_early && !before.is_empty();
        let reads_again = source.is_some() && (region.is_empty() || in_editor() || !is_settled);
        match source.filter(|_| !reads_again) {
            Some(source)
                if Member(CLASS, "region")
                    .ok(self.move_region(&source, region))
                    .is_none() =>
            {
                return;
            }
            Some(_) => self.invalidate_data(),
            None if region == before => {}
            None => {
                let mut state = if reads_again {
                    self.shared().unread()
                } else {
                    self.state()
                };
                *state.cells_mut() = state.cells().resized(region);
            }
        }
        self.chosen_region = (!region.is_empty() && origin != Origin::Replaced).then_some(region);
        if reads_again {
            self.change_rule("region", |_| {});
        }
    }

    /// Sets a property that names a source.
    pub(super) fn change_source(&mut self, property: &'static str, set: impl FnOnce(&mut Self)) {
        if self.allows(property) {
            set(self);
            let mut state = self.shared().unread();
            state.read_error = None;
            state.has_colliders = self.colliders.id().is_some() || self.data.is_some();
            state.anchors_mut().map = Link::to(self.map.get().as_ref());
            if self.source().is_some() || self.data.is_some() {
                state.origin = Origin::Unread;
            }
            drop(state);
            self.invalidate_data();
            self.schedule_recheck();
        }
    }

    /// Sets a property that says how a source is read.
    pub(super) fn change_rule(&mut self, property: &'static str, set: impl FnOnce(&mut Self)) {
        if self.allows(property) {
            set(self);
            let mut state = self.shared().unread();
            state.anchors_mut().floor_level = self.floor_level;
            if state.origin == Origin::Properties {
                state.origin = Origin::Unread;
            }
            drop(state);
            self.invalidate_data();
        }
    }

    /// Marks `data` as stale. Properties that are set outside the tree do not count, because they
    /// are being loaded together with the data that they produced.
    fn invalidate_data(&mut self) {
        self.is_data_current &= !self.base().is_inside_tree();
    }
}
