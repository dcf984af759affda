//! Contacts that the spans do not cover: with obstacles, targets and agents of another size class.
//!
//! The larger body looks up the smaller ones, so the cost follows the area of the few large bodies
//! and the many small ones pay nothing.

use std::ops::Range;

use fearless_simd::prelude::*;

use super::Circle;
use super::agents::resize_snugly;
use super::bins::{Bins, Table};
use super::bounds::Bounds;
use super::contacts::{Bodies, BodyColumns, Contacts, SPACING, Touch};
use super::lanes::{Floats, Ints, LANES, Lanes, Mask, Vectors, load, only, splat};
use super::steering::Course;

const UNTOUCHED: u32 = u32::MAX;

/// The [`Contacts`] of each block that has any.
#[derive(Default)]
pub struct Outsiders {
    sum_of_block: Vec<u32>,
    sums: Vec<[Lanes; 5]>,
}

/// The agents that outsiders are tested against.
#[derive(Clone, Copy)]
pub struct Sorted<'a> {
    pub bins: &'a Bins,
    pub bodies: BodyColumns<'a>,
    pub courses: &'a [Course],
    /// How far an agent may have moved since the sort, as a share of its radius.
    pub drift: f32,
}

impl Outsiders {
    #[inline(always)]
    pub fn collect<S: Simd>(
        &mut self,
        simd: S,
        sorted: Sorted,
        obstacles: impl Iterator<Item = Circle>,
    ) {
        self.sums.clear();
        self.sum_of_block.clear();
        resize_snugly(&mut self.sum_of_block, sorted.courses.len(), UNTOUCHED);
        self.sums.reserve(64);
        let tables = sorted.bins.tables.as_slice();
        for obstacle in obstacles {
            for table in tables {
                self.add_obstacle(simd, sorted, table, obstacle);
            }
        }
        for (index, larger) in tables.iter().enumerate() {
            for smaller in &tables[index + 1..] {
                for place in larger.places.clone() {
                    self.add_larger_agent(simd, sorted, smaller, place);
                }
            }
        }
    }

    #[inline(always)]
    pub fn contacts<S: Simd>(&self, simd: S, block: usize) -> Contacts<S> {
        match self.sums.get(self.sum_of_block[block] as usize) {
            None => Contacts::none(simd),
            Some([x, y, weight, blocked, deepest]) => Contacts {
                push: Vectors::load(simd, x, y),
                weight: load(simd, weight),
                blocked: load(simd, blocked),
                deepest: load(simd, deepest),
            },
        }
    }

    #[inline(always)]
    fn add_obstacle<S: Simd>(&mut self, simd: S, sorted: Sorted, table: &Table, obstacle: Circle) {
        let body = Bodies {
            position: Vectors::splat(simd, obstacle.center),
            radius: splat(simd, obstacle.radius),
            // It is ahead of everyone, so it blocks whoever walks toward it.
            distance: splat(simd, -1e12),
        };
        sorted.visit_touching(
            simd,
            table,
            body,
            #[inline(always)]
            |block, mut touch| {
                touch.share = splat(simd, 1.0);
                self.add(simd, sorted, block, touch);
            },
        );
    }

    #[inline(always)]
    fn add_larger_agent<S: Simd>(&mut self, simd: S, sorted: Sorted, table: &Table, place: usize) {
        let (own_block, lane) = (place / LANES, place % LANES);
        let body = sorted.bodies.splat(simd, place);
        let direction = Vectors::splat(simd, sorted.courses[own_block].direction_of(lane));
        let mut felt = Contacts::none(simd);
        sorted.visit_touching(
            simd,
            table,
            body,
            #[inline(always)]
            |block, touch| {
                self.add(simd, sorted, block, touch);
                felt.add(touch.reversed(), direction);
            },
        );
        if felt.deepest.simd_gt(0.0).any_true() {
            let [x, y, weight, blocked, deepest] = self.sum_mut(own_block);
            x[lane] += sum(felt.push.x);
            y[lane] += sum(felt.push.y);
            weight[lane] += sum(felt.weight);
            blocked[lane] = blocked[lane].max(felt.blocked.reduce_max());
            deepest[lane] = deepest[lane].max(felt.deepest.reduce_max());
        }
    }

    #[inline(always)]
    fn add<S: Simd>(&mut self, simd: S, sorted: Sorted, block: usize, touch: Touch<S>) {
        let mut contacts = self.contacts(simd, block);
        contacts.add(touch, sorted.courses[block].direction(simd));
        let [x, y, weight, blocked, deepest] = self.sum_mut(block);
        contacts.push.store(x, y);
        contacts.weight.store_array(weight);
        contacts.blocked.store_array(blocked);
        contacts.deepest.store_array(deepest);
    }

    #[inline(always)]
    fn sum_mut(&mut self, block: usize) -> &mut [Lanes; 5] {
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
        table: &Table,
        body: Bodies<S>,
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

#[inline(always)]
fn lanes_in<S: Simd>(simd: S, block: usize, run: &Range<usize>) -> Mask<S> {
    let places = Ints::load_array(simd, [0, 1, 2, 3, 4, 5, 6, 7]) + (block * LANES) as i32;
    places.simd_ge(run.start as i32) & places.simd_lt(run.end as i32)
}

/// In a fixed order, which a processor's own sum across lanes does not promise.
#[inline(always)]
fn sum<S: Simd>(values: Floats<S>) -> f32 {
    let [a, b, c, d, e, f, g, h] = values.to_array();
    ((a + e) + (c + g)) + ((b + f) + (d + h))
}
