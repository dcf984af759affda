//! Lets bodies of different sets collide.
//!
//! Before a set moves, it gets a copy of each nearby body of the other sets, where that body is at
//! present. These *ghosts* are steered and moved like the set's own bodies and are then removed. So
//! the solver needs no code for them, and a crowd moves across the edge of a set as it does inside.

use fearless_simd::dispatch;
use fearless_simd::prelude::*;
use glam::Vec2;

use super::ReducedRate;
use super::layout::Layout;
use super::storeys::{self, Seams};
use crate::bits::set_bits;
use crate::crowd::World;
use crate::crowd::bodies::list::{BodyList, GHOST};
use crate::crowd::bodies::{Bodies, BodySet};
use crate::crowd::broadphase::Broadphase;
use crate::crowd::geometry::bounds::Bounds;
use crate::crowd::geometry::circle::Circle;
use crate::crowd::geometry::lanes::{LANES, Vectors, load, set_lanes};
use crate::crowd::geometry::patches::PatchSet;

/// A set gets ghosts of the bodies with a gap of up to this many radii from its own.
const GAP: f32 = 1.0;
/// A band gets ghosts of the bodies whose outlines are within this many usual radii of it.
const BAND_MARGIN: f32 = 3.0;
/// The number of border bodies that a thread takes at a time.
const BODIES_PER_BATCH: usize = 128;

/// The places of the bodies that each set is about to get ghosts of.
#[derive(Default)]
pub struct Ghosts {
    for_fast: Vec<usize>,
    for_full_rate: Vec<usize>,
    for_band: Vec<usize>,
    /// The bodies at the full rate that may be next to the bodies of a band.
    border: Vec<usize>,
    batches: Vec<Vec<usize>>,
}

impl World {
    /// Finds the ghosts of the fast set, for a substep of `seconds`. Call this while the broadphase
    /// still knows where the bodies are, before any are knocked back or woken.
    pub(in crate::crowd) fn find_ghosts_for_fast_set(&mut self, seconds: f32) {
        let mut found = std::mem::take(&mut self.scratch.ghosts.for_fast);
        found.clear();
        for place in self.state.bodies.places_in(BodySet::FAST) {
            let body = self.state.bodies.get(place);
            let reach = body.radius * (1.0 + GAP)
                + (body.attributes.speed * seconds).min(body.radius * 16.0);
            let others = BodySet::active().filter(|&set| set != BodySet::FAST);
            find_touching(
                &self.state.bodies,
                &self.broadphase,
                others,
                (Circle::new(body.position, reach), u64::MAX),
                &mut found,
            );
        }
        self.scratch.ghosts.for_fast = found;
    }

    /// Adds ghosts to the sets that are about to move, which include the band if it `has_turn`.
    pub(in crate::crowd) fn add_ghosts(&mut self, has_turn: bool) {
        let mut ghosts = std::mem::take(&mut self.scratch.ghosts);
        ghosts.for_full_rate.clear();
        ghosts.for_band.clear();
        (ghosts.for_full_rate).extend(self.state.bodies.places_in(BodySet::FAST));
        let mut band = None;
        if let Some(reduced) = &self.state.rates.reduced {
            let (bodies, border) = (
                self.state.bodies.list(BodySet::FULL_RATE),
                &mut ghosts.border,
            );
            dispatch!(self.simd.0, simd => find_border(simd, reduced, &self.scratch.near.seams.patches, bodies, border));
            if has_turn {
                band = Some(reduced.due_band());
                self.find_ghosts_for_band(reduced, &mut ghosts);
            }
            self.find_ghosts_for_full_rate(reduced.layout, &mut ghosts);
        }
        self.copy_ghosts(&mut ghosts.for_fast, BodySet::FAST);
        self.copy_ghosts(&mut ghosts.for_full_rate, BodySet::FULL_RATE);
        if let Some(band) = band {
            self.copy_ghosts(&mut ghosts.for_band, band);
        }
        self.scratch.ghosts = ghosts;
    }

    fn find_ghosts_for_full_rate(&mut self, layout: Layout, ghosts: &mut Ghosts) {
        let count = ghosts.border.len().div_ceil(BODIES_PER_BATCH);
        (ghosts.batches).resize_with(ghosts.batches.len().max(count), || {
            Vec::with_capacity(4 * BODIES_PER_BATCH)
        });
        let (bodies, broadphase) = (&self.state.bodies, &self.broadphase);
        let seams = &self.scratch.near.seams;
        let batches = ghosts
            .border
            .chunks(BODIES_PER_BATCH)
            .zip(&mut ghosts.batches);
        self.workers.for_each(batches, |(border, found)| {
            for &place in border {
                let Circle { center, radius } = bodies.outline(place);
                let reach = Circle::new(center, radius * (1.0 + GAP));
                let sheets = sheets_in_reach(bodies, place, &layout, seams);
                find_touching(bodies, broadphase, BodySet::bands(), (reach, sheets), found);
            }
        });
        (ghosts.batches.iter_mut()).for_each(|found| ghosts.for_full_rate.append(found));
        ghosts.batches.truncate(2 * count + 16);
    }

    fn find_ghosts_for_band(&self, reduced: &ReducedRate, ghosts: &mut Ghosts) {
        let (bodies, layout, seams) = (
            &self.state.bodies,
            &reduced.layout,
            &self.scratch.near.seams,
        );
        let margin = layout.usual_radius * BAND_MARGIN;
        let area_on = |sheet: u32| Some(layout.area(reduced.turn(), sheet)?.grown(margin));
        let is_in = |area: Bounds, place: usize| {
            let Circle { center, radius } = bodies.outline(place);
            radius > 0.0 && area.grown(radius).contains(center)
        };
        let sheets = self
            .ground
            .as_ref()
            .map_or(1, |ground| ground.plain().grid.sheets().count());
        let is_near = |&place: &usize| {
            let own = set_bits(sheets_in_reach(bodies, place, layout, seams))
                .take_while(|&own| own < sheets);
            own.filter_map(|sheet| area_on(sheet as u32))
                .any(|area| is_in(area, place))
        };
        let others = ghosts
            .border
            .iter()
            .copied()
            .chain(bodies.places_in(BodySet::FAST));
        ghosts.for_band.extend(others.filter(is_near));

        let beside = (0..sheets as u32).filter_map(|sheet| Some((sheet, area_on(sheet)?)));
        let over_seams = seams.list.iter().flat_map(|seam| {
            let [one, other] = seam.sheets;
            [(one, other), (other, one)]
                .into_iter()
                .filter_map(|(own, beyond)| {
                    Some((
                        beyond,
                        area_on(own)?.intersection(seam.bounds.grown(margin)),
                    ))
                })
        });
        for (sheet, area) in beside.chain(over_seams) {
            let is_other_band =
                |(set, _): &(BodySet, _)| set.is_band() && *set != reduced.due_band();
            for (set, index) in self.broadphase.in_use().filter(is_other_band) {
                let part = area.intersection(index.extent().grown(2.0 * index.largest_radius()));
                if !part.is_empty() {
                    index.visit_area_on(
                        |own| own == sheet,
                        part,
                        |index| {
                            let place = set.place(index);
                            let counts = is_in(area, place) && bodies.sheet(place) == sheet;
                            ghosts.for_band.extend(counts.then_some(place));
                        },
                    );
                }
            }
        }
    }

    /// The places are sorted, because the order in which they were found depends on the broadphase.
    fn copy_ghosts(&mut self, places: &mut Vec<usize>, set: BodySet) {
        let (bodies, index) = (
            &mut self.state.bodies,
            &mut self.broadphase.sets[set.index()],
        );
        if index.count == 0 {
            return;
        }
        places.sort_unstable();
        places.dedup();
        for &place in &*places {
            let (crowd, mut ghost) = (bodies.crowd(place), bodies.get(place));
            ghost.entry |= GHOST;
            bodies.list_mut(set).push(crowd, &ghost);
            index.count_in(ghost.radius);
        }
    }

    /// Removes the ghosts of a set that has just moved.
    pub(in crate::crowd) fn remove_ghosts(&mut self, set: BodySet) {
        let (list, index) = (
            self.state.bodies.list_mut(set),
            &mut self.broadphase.sets[set.index()],
        );
        for place in self.scratch.solvers[set].ghosts.drain(..) {
            index.count_out(list.radius(place));
            list.vacate(place);
        }
    }
}

/// Returns the sheets whose bodies the one at `place` may touch, as bits.
#[inline]
fn sheets_in_reach(bodies: &Bodies, place: usize, layout: &Layout, seams: &Seams) -> u64 {
    let (set, index) = BodySet::of(place);
    let (list, side) = (bodies.list(set), layout.side());
    match seams.list.is_empty() || list.radius(index) > layout.largest_radius() {
        true => u64::MAX,
        false => seams.sheets_in_reach(side.patch_at(list.position(index)), list.sheet(index)),
    }
}

/// Adds the places of the bodies of `sets` that touch `circle` and are on one of `sheets` to `found`.
/// A body may have crossed a seam since it was sorted, so near a seam both of its sheets must count.
#[inline]
fn find_touching(
    bodies: &Bodies,
    broadphase: &Broadphase,
    sets: impl Iterator<Item = BodySet>,
    (circle, sheets): (Circle, u64),
    found: &mut Vec<usize>,
) {
    let area = Bounds::at(circle.center).grown(circle.radius);
    for set in sets {
        let (index, list) = (&broadphase.sets[set.index()], bodies.list(set));
        if area
            .grown(2.0 * index.largest_radius())
            .intersection(index.extent())
            .is_empty()
        {
            continue;
        }
        // The end of a body's move is quicker to read than its present position.
        let reach = Circle::new(circle.center, circle.radius + 1.5 * index.travel);
        let counts = |sheet: u32| sheets.rotate_right(sheet) & 1 == 1;
        index.visit_area_on(
            counts,
            area,
            #[inline(always)]
            |index| {
                let is_near = list.is_occupied(index)
                    && counts(list.sheet(index))
                    && list.outline(index).touches(reach);
                if is_near && bodies.outline(set.place(index)).touches(circle) {
                    found.push(set.place(index));
                }
            },
        );
    }
}

/// Lists the bodies that are large, are at one of the `seams`, or are not well inside the near ground.
#[inline(always)]
fn find_border<S: Simd>(
    simd: S,
    reduced: &ReducedRate,
    seams: &[PatchSet],
    bodies: &BodyList,
    border: &mut Vec<usize>,
) {
    let (side, near) = (reduced.layout.side(), &reduced.near);
    border.clear();
    for (block, radii) in bodies.radii.0.iter().enumerate() {
        let (position, radius) = (bodies.positions.block(simd, block), load(simd, radii));
        let mut is_inside = radius.simd_gt(0.0) & radius.simd_le(reduced.layout.largest_radius());
        for corner in [[-0.5, -0.5], [0.5, -0.5], [-0.5, 0.5], [0.5, 0.5]] {
            let corner = position + Vectors::splat(simd, Vec2::from(corner) * side.0);
            is_inside =
                near.who_is_on_it(side.patches_at(corner), &bodies.owners[block], is_inside);
        }
        is_inside &= !storeys::who_is_in(
            seams,
            side.patches_at(position),
            &bodies.owners[block],
            is_inside,
        );
        let lanes = set_lanes((radius.simd_gt(0.0) & !is_inside).to_bitmask());
        border.extend(lanes.map(|lane| BodySet::FULL_RATE.place(block * LANES + lane)));
    }
}
