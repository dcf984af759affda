//! Finds the bodies in an area. All positions are in local coordinates.

use glam::Vec2;

use super::bins::BinTable;
use super::{Broadphase, rounding};
use crate::crowd::CrowdId;
use crate::crowd::bodies::list::{Column, Positions};
use crate::crowd::bodies::records::Records;
use crate::crowd::bodies::{Bodies, BodySet};
use crate::crowd::geometry::bounds::Bounds;
use crate::crowd::geometry::circle::Circle;
use crate::crowd::geometry::lanes::LANES;
use crate::crowd::memory::prefetch;

/// Searches the living agents of one crowd, or of all crowds if `crowd` is `None`.
#[derive(Clone, Copy)]
pub struct Finder<'a> {
    pub broadphase: &'a Broadphase,
    pub bodies: &'a Bodies,
    pub crowd: Option<CrowdId>,
    /// The bodies of a disabled crowd are in no table, so every one of them is tested.
    pub is_disabled: bool,
}

impl Finder<'_> {
    #[inline(always)]
    pub(super) fn includes(&self, place: usize) -> bool {
        self.bodies.is_occupied(place)
            && (self.crowd).is_none_or(|crowd| self.bodies.crowd(place) == crowd.0)
    }

    /// Returns the positions and the radii of a set, in the order of its bins.
    #[inline(always)]
    pub(super) fn in_bin_order(&self, set: BodySet) -> (&Positions, &Column) {
        let list = self.bodies.list(set);
        match &self.broadphase.sets[set.index()].copy {
            Some(copy) => (&copy.positions, &copy.radii),
            None => (&list.positions, &list.radii),
        }
    }

    /// Calls `visit` once with the place of every body that touches `area`, and possibly with
    /// others, in no fixed order. Returns how many places it tested.
    pub fn visit_near(&self, area: Bounds, mut visit: impl FnMut(usize)) -> usize {
        let (broadphase, mut tested) = (self.broadphase, 0);
        let mut test = |place| {
            tested += 1;
            if self.includes(place) {
                visit(place);
            }
        };
        if self.is_disabled {
            self.bodies.places_in(BodySet::DISABLED).for_each(test);
            return tested;
        }
        for (set, index) in broadphase.in_use() {
            index.visit_area(area, |index| test(set.place(index)));
        }
        let area = area.grown(rounding(area.magnitude()));
        (self.bodies.sleepers).visit_area(area, |run| {
            run.for_each(|place| test(BodySet::SLEEPING.place(place)))
        });
        tested
    }

    /// Starts loading the bodies in `area` into the cache, which is faster in order than one by one.
    /// It skips the tables that seem to have more than `most` bodies there.
    pub fn prefetch(&self, area: Bounds, most: usize) {
        let size = |bounds: Bounds| (bounds.max - bounds.min).max(Vec2::ZERO).element_product();
        for (set, index) in self.broadphase.in_use() {
            let ((positions, radii), bins) = (self.in_bin_order(set), &index.bins);
            let share = size(area.intersection(bins.bounds)) / size(bins.bounds);
            let is_wanted =
                |table: &&BinTable| share > 0.0 && share * table.places.len() as f32 <= most as f32;
            for table in bins.tables.iter().filter(is_wanted) {
                let area = area.grown(index.margin(table, area.magnitude()));
                bins.prefetch(table, area);
                bins.visit_area(table, area, |run| {
                    for column in [&positions.x, &positions.y, radii] {
                        prefetch(&column.flat()[run.clone()]);
                    }
                    let blocks = run.start / LANES..run.end.div_ceil(LANES);
                    prefetch(self.bodies.list(set).owners.get(blocks).unwrap_or_default());
                });
            }
        }
    }

    /// Returns the bounds of the centres of the bodies of all crowds.
    pub fn extent(&self) -> Bounds {
        if self.is_disabled {
            let centers = self.disabled().map(|body| Bounds::at(body.center));
            return centers.fold(Bounds::EMPTY, Bounds::union);
        }
        let sleeping = self.bodies.sleepers.bounds();
        let active = self.broadphase.in_use().map(|(_, index)| index.extent());
        active.fold(sleeping, Bounds::union)
    }

    /// Returns an upper bound on the radius of the bodies of all crowds.
    pub fn largest_radius(&self) -> f32 {
        let radii = self
            .broadphase
            .in_use()
            .map(|(_, index)| index.largest_radius());
        let (sleepers, active) = (&self.bodies.sleepers, radii.fold(0.0, f32::max));
        match sleepers.count() {
            _ if self.is_disabled => self.disabled().map(|body| body.radius).fold(0.0, f32::max),
            0 => active,
            _ => active.max(sleepers.largest_radius()),
        }
    }

    fn disabled(&self) -> impl Iterator<Item = Circle> {
        (self.bodies.places_in(BodySet::DISABLED)).map(|place| self.bodies.outline(place))
    }

    pub fn visit_touching(&self, circle: Circle, mut visit: impl FnMut(usize)) {
        self.visit_near(Bounds::at(circle.center).grown(circle.radius), |place| {
            if self.bodies.outline(place).touches(circle) {
                visit(place);
            }
        });
    }

    /// Returns whether no body on `sheet` touches `circle`.
    pub fn is_free(&self, circle: Circle, sheet: u32) -> bool {
        let mut is_free = true;
        self.visit_touching(circle, |place| is_free &= self.bodies.sheet(place) != sheet);
        is_free
    }

    /// Returns the places of the bodies that touch `circle`. They are sorted, so that their order
    /// is the same after a save is loaded.
    pub fn touching(&self, circle: Circle) -> Vec<usize> {
        let mut places = Vec::new();
        self.visit_touching(circle, |place| places.push(place));
        places.sort_unstable();
        places
    }

    /// Returns the place with the smallest `distance`, which must never be less than the distance
    /// from `point` to the body's centre. `records` must belong to the finder's crowd.
    pub fn nearest(
        &self,
        point: Vec2,
        max_distance: f32,
        records: &Records,
        distance: impl Fn(usize) -> f32,
    ) -> Option<usize> {
        let crowd = self.crowd.filter(|_| records.living() > 0)?;
        let extent = self.extent();
        let gap = point.distance(point.clamp(extent.min, extent.max));
        let mut reach = (gap + self.largest_radius()).min(max_distance);
        let mut best: Option<(f32, usize)> = None;
        let keep_nearer = |best: &mut Option<_>, place: usize| {
            let candidate = (distance(place), place);
            *best = Some(best.filter(|&best| best < candidate).unwrap_or(candidate));
        };
        loop {
            let area = Bounds::at(point).grown(reach);
            let tested = self.visit_near(area, |place| keep_nearer(&mut best, place));
            if reach == max_distance || best.is_some_and(|(distance, _)| distance <= reach) {
                break;
            }
            // For a small crowd among large ones, it is faster to go through its own records.
            if tested > records.entries() as usize {
                let living = (0..records.entries()).filter(|&entry| records.is_living(entry));
                living.for_each(|entry| {
                    keep_nearer(&mut best, self.broadphase.place_of(crowd, entry))
                });
                break;
            }
            reach = best
                .map_or(reach * 2.0, |(distance, _)| distance)
                .min(max_distance);
        }
        let (distance, place) = best?;
        (distance <= max_distance).then_some(place)
    }
}
