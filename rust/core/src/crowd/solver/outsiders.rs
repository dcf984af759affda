//! Contacts that the windows do not cover: with obstacles, targets and agents of another size class.
//!
//! Of two classes, the one for which that is less work looks up the other. So a few giants, or a
//! few dwarves, cost what their own surroundings do, and the many pay nothing.

use std::ops::Range;

use fearless_simd::prelude::*;

use super::contacts::{BodyColumns, Contacts, Neighbours, Touch};
use super::right_of_way::{Party, PartyColumns};
use crate::crowd::bodies::list::{Owners, SPACING};
use crate::crowd::broadphase::bins::{BinTable, Bins};
use crate::crowd::geometry::bounds::Bounds;
use crate::crowd::geometry::lanes::{
    Bits, Floats, LANE_NUMBERS, LANES, Lanes, Mask, Vectors, load, only, splat,
};
use crate::crowd::memory::resize_tightly;
use crate::crowd::routing::participants::{Participants, Pusher};

const UNTOUCHED: u32 = u32::MAX;

/// The [`Contacts`] of each block that has any.
#[derive(Default)]
pub struct Outsiders {
    sum_of_block: Vec<u32>,
    sums: Vec<[Lanes; 6]>,
}

/// The agents that outsiders are tested against.
#[derive(Clone, Copy)]
pub struct Sorted<'a> {
    pub bins: &'a Bins,
    pub bodies: BodyColumns<'a>,
    pub owners: &'a [Owners],
    /// Their true radii, which no impatience lessens for a target or an obstacle.
    pub radii: &'a [f32],
    pub parties: PartyColumns<'a>,
    /// How far an agent may have moved since the sort, as a share of its radius.
    pub drift: f32,
}

impl Outsiders {
    #[inline(always)]
    pub fn collect<S: Simd>(&mut self, simd: S, sorted: Sorted, participants: &Participants) {
        self.sums.clear();
        self.sum_of_block.clear();
        resize_tightly(&mut self.sum_of_block, sorted.owners.len(), UNTOUCHED);
        self.sums.reserve(64);
        let tables = sorted.bins.tables.as_slice();
        let mut whole = sorted;
        whole.bodies.radius = sorted.radii;
        for &pusher in &participants.pushers {
            for table in tables {
                self.add_pusher(simd, whole, table, pusher, participants);
            }
        }
        for (index, larger) in tables.iter().enumerate() {
            for smaller in &tables[index + 1..] {
                let (seekers, sought) = match effort(larger, smaller) <= effort(smaller, larger) {
                    true => (larger, smaller),
                    false => (smaller, larger),
                };
                for place in seekers.places.clone() {
                    self.add_seeker(simd, sorted, sought, place);
                }
            }
        }
    }

    #[inline(always)]
    pub fn contacts<S: Simd>(&self, simd: S, block: usize) -> Contacts<S> {
        match self.sums.get(self.sum_of_block[block] as usize) {
            None => Contacts::none(simd),
            Some([x, y, weight, blocked, deepest, opposed]) => Contacts {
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
        sorted: Sorted,
        table: &BinTable,
        pusher: Pusher,
        participants: &Participants,
    ) {
        let body = Neighbours {
            position: Vectors::splat(simd, pusher.outline.center),
            radius: splat(simd, pusher.outline.radius),
            // It is ahead of everyone, so it blocks whoever walks toward it.
            distance: splat(simd, -1e12),
        };
        sorted.visit_touching(
            simd,
            table,
            body,
            #[inline(always)]
            |block, mut touch| {
                let feels = participants.who_feels(simd, pusher, &sorted.owners[block]);
                (touch.depth, touch.share) = (only(feels, touch.depth), splat(simd, 1.0));
                let mut contacts = self.contacts(simd, block);
                contacts.add(touch, sorted.parties.direction(simd, block * LANES));
                self.store(block, contacts);
            },
        );
    }

    #[inline(always)]
    fn add_seeker<S: Simd>(&mut self, simd: S, sorted: Sorted, table: &BinTable, place: usize) {
        let (own_block, lane) = (place / LANES, place % LANES);
        let body = sorted.bodies.splat(simd, place);
        let direction = Vectors::splat(simd, sorted.parties.direction_of(place));
        let mut felt = Contacts::none(simd);
        sorted.visit_touching(
            simd,
            table,
            body,
            #[inline(always)]
            |block, touch| {
                let (mut contacts, first) = (self.contacts(simd, block), block * LANES);
                if let Some(&tag) = sorted.parties.tag.get(place) {
                    let seeker = Party {
                        body,
                        direction,
                        tag: Bits::splat(simd, tag),
                    };
                    let found = sorted
                        .parties
                        .window(sorted.bodies.window(simd, first), first);
                    contacts.add_meeting(found, seeker, touch.depth.simd_gt(0.0));
                    felt.add_meeting(seeker, found, touch.depth.simd_gt(0.0));
                } else {
                    contacts.add(touch, sorted.parties.direction(simd, first));
                    felt.add(touch.reversed(), direction);
                }
                self.store(block, contacts);
            },
        );
        if felt.deepest.max(felt.opposed).simd_gt(0.0).any_true() {
            let [x, y, weight, blocked, deepest, opposed] = self.sum_mut(own_block);
            x[lane] += sum(felt.push.x);
            y[lane] += sum(felt.push.y);
            weight[lane] += sum(felt.weight);
            blocked[lane] = blocked[lane].max(felt.blocked.reduce_max());
            deepest[lane] = deepest[lane].max(felt.deepest.reduce_max());
            opposed[lane] = opposed[lane].max(felt.opposed.reduce_max());
        }
    }

    #[inline(always)]
    fn store<S: Simd>(&mut self, block: usize, contacts: Contacts<S>) {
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

impl Sorted<'_> {
    /// Calls `visit` for each block of `table` that touches `body`, with the contact as the block
    /// feels it.
    #[inline(always)]
    fn visit_touching<S: Simd>(
        &self,
        simd: S,
        table: &BinTable,
        body: Neighbours<S>,
        mut visit: impl FnMut(usize, Touch<S>),
    ) {
        let reach =
            (body.radius[0] + table.class.largest) * SPACING + table.class.largest * self.drift;
        self.bins.visit_area(
            table,
            Bounds::at(body.position.lane(0)).grown(reach),
            #[inline(always)]
            |run| {
                for block in run.start / LANES..run.end.div_ceil(LANES) {
                    let mut touch = Touch::between(self.bodies.window(simd, block * LANES), body);
                    touch.depth = only(lanes_in(simd, block, &run), touch.depth);
                    if touch.depth.simd_gt(0.0).any_true() {
                        visit(block, touch);
                    }
                }
            },
        );
    }
}

/// How many rows of bins the agents of `seekers` look through to find those of `sought`.
fn effort(seekers: &BinTable, sought: &BinTable) -> f32 {
    seekers.places.len() as f32 * (seekers.class.largest / sought.class.largest + 2.0)
}

#[inline(always)]
fn lanes_in<S: Simd>(simd: S, block: usize, run: &Range<usize>) -> Mask<S> {
    let places = Bits::load_array(simd, LANE_NUMBERS).cast_signed() + (block * LANES) as i32;
    places.simd_ge(run.start as i32) & places.simd_lt(run.end as i32)
}

/// In a fixed order, which a processor's own sum across lanes does not promise.
#[inline(always)]
fn sum<S: Simd>(values: Floats<S>) -> f32 {
    let [a, b, c, d, e, f, g, h] = values.to_array();
    ((a + e) + (c + g)) + ((b + f) + (d + h))
}
