//! The contacts that the windows do not cover: those with obstacles, with targets, and with agents
//! of another size class or on the other side of a seam.
//!
//! For each pair of classes, the search starts from the class for which it is cheaper. A few very
//! large or very small agents therefore cost only a search of their own surroundings.

use super::context::SubstepContext;
use std::ops::Range;

use fearless_simd::prelude::*;
use glam::{IVec2, Vec2};

use super::contacts::{BodyColumns, Contact, ContactSum, Neighbours};
use super::right_of_way::{IntentColumns, TaggedBodies};
use super::steering::Gait;
use crate::crowd::bodies::level;
use crate::crowd::bodies::list::{Owners, SPACING};
use crate::crowd::broadphase::bins::{BinTable, Bins};
use crate::crowd::geometry::bounds::Bounds;
use crate::crowd::geometry::lanes::{
    Bits, Floats, LANE_NUMBERS, LANES, Lanes, Mask, Vectors, load, only, set_lanes, splat,
};
use crate::crowd::ground::maps::{GroundMaps, OUTSIDE};
use crate::crowd::memory::resize_scratch;
use crate::crowd::routing::participants::Pusher;

const UNTOUCHED: u32 = u32::MAX;

/// The [`ContactSum`] of each block that has such contacts.
#[derive(Default)]
pub struct ExtraContacts {
    /// Each block's index in `sums`, or [`UNTOUCHED`].
    sum_of_block: Vec<u32>,
    sums: Vec<[Lanes; 6]>,
    at_seams: Vec<SeamAgent>,
}

#[derive(Clone, Copy)]
struct SeamAgent {
    place: usize,
    sheet: u32,
    level: u32,
    /// The other sheets that own a floor within its reach, as bits.
    others: u64,
}

/// All bodies, in the order of the bins.
#[derive(Clone, Copy)]
pub struct SortedBodies<'a> {
    pub bins: &'a Bins,
    pub bodies: BodyColumns<'a>,
    pub owners: &'a [Owners],
    /// The true radii. Squeezing does not shrink an agent against a target or an obstacle.
    pub radii: &'a [f32],
    pub gaits: &'a [Gait],
    pub intents: IntentColumns<'a>,
    /// How far an agent may have moved since the sort, as a fraction of its radius.
    pub drift: f32,
}

impl ExtraContacts {
    #[inline(always)]
    pub fn collect<S: Simd>(&mut self, simd: S, sorted: SortedBodies, context: &SubstepContext) {
        let (participants, ground) = (context.participants, context.ground);
        self.sums.clear();
        self.sum_of_block.clear();
        resize_scratch(&mut self.sum_of_block, sorted.owners.len(), UNTOUCHED);
        self.sums.reserve(64);
        let tables = sorted.bins.tables.as_slice();
        let mut unsqueezed = sorted;
        unsqueezed.bodies.radius = sorted.radii;
        for &pusher in &participants.pushers {
            for table in tables
                .iter()
                .filter(|table| {
                    table.level() == level::GROUND
                        || (table.level() == level::FLYING && pusher.rectangle.is_none())
                })
                .filter(|table| pusher.sheets >> (table.sheet() % OUTSIDE) & 1 == 1)
            {
                self.add_pusher(simd, unsqueezed, table, pusher, context);
            }
        }
        for (index, larger) in tables.iter().enumerate() {
            for smaller in tables[index + 1..]
                .iter()
                .filter(|table| table.floor == larger.floor)
            {
                let (seekers, sought) =
                    match search_cost(larger, smaller) <= search_cost(smaller, larger) {
                        true => (larger, smaller),
                        false => (smaller, larger),
                    };
                for place in seekers.places.clone() {
                    self.add_agent(simd, sorted, sought, place, None);
                }
            }
        }
        let Some(ground) = ground.filter(|ground| ground.plain().grid.has_seams()) else {
            return;
        };
        // The second pass has the same agents at its seams as the first.
        if sorted.drift == 0.0 {
            self.at_seams.clear();
            let is_on_map =
                |table: &&BinTable| table.sheet() != OUTSIDE && table.level() != level::AIRBORNE;
            for table in tables.iter().filter(is_on_map) {
                self.find_agents_at_seams(simd, sorted, table, ground);
            }
        }
        for index in 0..self.at_seams.len() {
            let SeamAgent {
                place,
                sheet,
                level,
                others,
            } = self.at_seams[index];
            for table in tables.iter().filter(|table| {
                table.level() == level && others.unbounded_shr(table.sheet()) & 1 == 1
            }) {
                self.add_agent(simd, sorted, table, place, Some((ground, sheet)));
            }
        }
    }

    /// Lists the agents of `table` that may touch those on the far side of a seam.
    #[inline(always)]
    fn find_agents_at_seams<S: Simd>(
        &mut self,
        simd: S,
        sorted: SortedBodies,
        table: &BinTable,
        ground: &GroundMaps,
    ) {
        let (map, sheet) = (ground.plain(), table.sheet());
        let largest = sorted.bins.tables[0].class.largest;
        let reach = ((table.class.largest + largest) * SPACING * map.cells_per_unit)
            .ceil()
            .as_ivec2();
        let shift = Vectors::splat(simd, ground.shift(sheet));
        for block in table.blocks() {
            let cells =
                map.cell_positions(sorted.bodies.window(simd, block * LANES).position + shift);
            let owners = (cells.index.to_array()).map(|index| map.grid.owner_at(index as usize));
            let shared =
                (owners.iter()).rfold(0, |bits, owner| bits << 1 | u64::from(owner.is_shared()));
            for lane in set_lanes(shared) {
                let (place, cell) = (
                    block * LANES + lane,
                    IVec2::new(cells.x[lane], cells.y[lane]),
                );
                let others = map.sheets_around(cell, reach) & !(1 << sheet);
                if others != 0 && place < table.places.end {
                    self.at_seams.push(SeamAgent {
                        place,
                        sheet,
                        level: table.level(),
                        others,
                    });
                }
            }
        }
    }

    #[inline(always)]
    pub fn contacts<S: Simd>(&self, simd: S, block: usize) -> ContactSum<S> {
        match self.sums.get(self.sum_of_block[block] as usize) {
            None => ContactSum::none(simd),
            Some([x, y, weight, blocked, deepest, opposed]) => ContactSum {
                push: Vectors::load(simd, x, y),
                weight: load(simd, weight),
                blocked: load(simd, blocked),
                deepest: load(simd, deepest),
                opposed: load(simd, opposed),
            },
        }
    }

    #[inline(always)]
    fn add_pusher<S: Simd>(
        &mut self,
        simd: S,
        sorted: SortedBodies,
        table: &BinTable,
        pusher: Pusher,
        context: &SubstepContext,
    ) {
        let body = Neighbours {
            position: Vectors::splat(simd, pusher.outline.center),
            radius: splat(simd, pusher.outline.radius),
            // The pusher counts as ahead of every agent, so it blocks those that walk toward it.
            distance: splat(simd, -1e12),
        };
        sorted.visit_touching(
            simd,
            table,
            body,
            #[inline(always)]
            |block, mut contact| {
                if let Some(rectangle) = pusher.rectangle {
                    let agents = sorted.bodies.window(simd, block * LANES);
                    let (position, radius) =
                        rectangle.touching_circles(agents.position, agents.radius);
                    let is_near = contact.depth.simd_gt(0.0);
                    contact = Contact::between(
                        agents,
                        Neighbours {
                            position,
                            radius,
                            ..body
                        },
                    );
                    contact.depth = only(is_near, contact.depth);
                }
                let owners = &sorted.owners[block];
                let feels = context.participants.who_feels(simd, pusher, owners)
                    & !context.roles.who_passes(simd, pusher, owners);
                (contact.depth, contact.share) = (only(feels, contact.depth), splat(simd, 1.0));
                let mut contacts = self.contacts(simd, block);
                contacts.add(contact, sorted.intents.direction(simd, block * LANES));
                self.store(block, contacts);
            },
        );
    }

    /// Adds the contacts between the body at `place` and the bodies of `table`, to both sides.
    /// Across a seam, `seam` has the ground and the body's own sheet, and each side adds its own.
    #[inline(always)]
    fn add_agent<S: Simd>(
        &mut self,
        simd: S,
        sorted: SortedBodies,
        table: &BinTable,
        place: usize,
        seam: Option<(&GroundMaps, u32)>,
    ) {
        let (own_block, lane) = (place / LANES, place % LANES);
        let body = sorted.bodies.splat(simd, place);
        let direction = Vectors::splat(simd, sorted.intents.direction_of(place));
        let mut own_sum = ContactSum::none(simd);
        sorted.visit_touching(
            simd,
            table,
            body,
            #[inline(always)]
            |block, mut contact| {
                let (mut contacts, first) = (self.contacts(simd, block), block * LANES);
                if let Some((ground, sheet)) = seam {
                    // The other sheet may also have a floor above or below this one.
                    for lane in set_lanes(contact.depth.simd_gt(0.0).to_bitmask()) {
                        let there =
                            Vec2::new(sorted.bodies.x[first + lane], sorted.bodies.y[first + lane]);
                        if !ground.are_on_one_floor(
                            (body.position.lane(0), sheet),
                            (there, table.sheet()),
                        ) {
                            contact.depth[lane] = 0.0;
                        }
                    }
                }
                if let Some(&tag) = sorted.intents.tag.get(place) {
                    let seeker = TaggedBodies {
                        body,
                        direction,
                        tag: Bits::splat(simd, tag),
                    };
                    let found = sorted.bodies.window(simd, first);
                    let found = sorted.intents.window(found, first);
                    contacts.add_tagged(found, seeker, contact.depth.simd_gt(0.0));
                    own_sum.add_tagged(seeker, found, contact.depth.simd_gt(0.0));
                } else {
                    contacts.add(contact, sorted.intents.direction(simd, first));
                    own_sum.add(contact.reversed(), direction);
                }
                if seam.is_none() {
                    self.store(block, contacts);
                }
            },
        );
        if own_sum.deepest.max(own_sum.opposed).simd_gt(0.0).any_true() {
            let [x, y, weight, blocked, deepest, opposed] = self.sum_mut(own_block);
            x[lane] += sum(own_sum.push.x);
            y[lane] += sum(own_sum.push.y);
            weight[lane] += sum(own_sum.weight);
            blocked[lane] = blocked[lane].max(own_sum.blocked.reduce_max());
            deepest[lane] = deepest[lane].max(own_sum.deepest.reduce_max());
            opposed[lane] = opposed[lane].max(own_sum.opposed.reduce_max());
        }
    }

    #[inline(always)]
    fn store<S: Simd>(&mut self, block: usize, contacts: ContactSum<S>) {
        let [x, y, weight, blocked, deepest, opposed] = self.sum_mut(block);
        contacts.push.store(x, y);
        contacts.weight.store_array(weight);
        contacts.blocked.store_array(blocked);
        contacts.deepest.store_array(deepest);
        contacts.opposed.store_array(opposed);
    }

    #[inline(always)]
    fn sum_mut(&mut self, block: usize) -> &mut [Lanes; 6] {
        if self.sum_of_block[block] == UNTOUCHED {
            self.sum_of_block[block] = self.sums.len() as u32;
            self.sums.push(Default::default());
        }
        &mut self.sums[self.sum_of_block[block] as usize]
    }
}

impl SortedBodies<'_> {
    /// Calls `visit` for each block of `table` that touches `body`, with the contact from the
    /// block's point of view.
    #[inline(always)]
    fn visit_touching<S: Simd>(
        &self,
        simd: S,
        table: &BinTable,
        body: Neighbours<S>,
        mut visit: impl FnMut(usize, Contact<S>),
    ) {
        let reach = (body.radius[0] + table.class.largest).max(0.0) * SPACING
            + table.class.largest * self.drift;
        self.bins.visit_area(
            table,
            Bounds::at(body.position.lane(0)).grown(reach),
            #[inline(always)]
            |run| {
                for block in run.start / LANES..run.end.div_ceil(LANES) {
                    let mut contact =
                        Contact::between(self.bodies.window(simd, block * LANES), body);
                    contact.depth = only(lanes_in(simd, block, &run), contact.depth);
                    if contact.depth.simd_gt(0.0).any_true() {
                        visit(block, contact);
                    }
                }
            },
        );
    }
}

/// Estimates how many rows of bins the agents of `seekers` search to find those of `sought`.
fn search_cost(seekers: &BinTable, sought: &BinTable) -> f32 {
    seekers.places.len() as f32 * (seekers.class.largest / sought.class.largest + 2.0)
}

#[inline(always)]
fn lanes_in<S: Simd>(simd: S, block: usize, run: &Range<usize>) -> Mask<S> {
    let places = Bits::load_array(simd, LANE_NUMBERS).cast_signed() + (block * LANES) as i32;
    places.simd_ge(run.start as i32) & places.simd_lt(run.end as i32)
}

/// Adds the lanes in a fixed order, which a processor's own sum across lanes does not guarantee.
#[inline(always)]
fn sum<S: Simd>(values: Floats<S>) -> f32 {
    let [a, b, c, d, e, f, g, h] = values.to_array();
    ((a + e) + (c + g)) + ((b + f) + (d + h))
}
