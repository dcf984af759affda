//! Sends agents on the rim of a pack round it, so that it rings the target instead of queueing.

use fearless_simd::prelude::*;
use glam::Vec2;

use super::bins::{Bins, Table};
use super::bounds::Bounds;
use super::contacts::{BodyColumns, Contacts};
use super::lanes::{Vectors, set_lanes};
use super::motion::Movers;
use super::steering::Guide;

/// Where an agent looks for room, in radii: to its side, and ahead.
const ASIDE: f32 = 5.0;
const AHEAD: f32 = 2.0;

pub struct Surroundings<'a> {
    pub bins: &'a Bins,
    pub table: &'a Table,
    pub bodies: BodyColumns<'a>,
    pub guide: &'a Guide<'a>,
}

impl Surroundings<'_> {
    /// Turns aside the blocked agents of the block at `place` that have room there.
    #[inline(always)]
    pub fn flank<S: Simd>(
        &self,
        simd: S,
        place: usize,
        movers: &mut Movers<S>,
        contacts: &Contacts<S>,
    ) {
        let throttle = super::lanes::load(simd, &movers.state.throttle);
        let candidates =
            throttle.simd_lt(0.9) & contacts.blocked.simd_gt(0.0) & contacts.weight.simd_lt(100.0);
        if !candidates.any_true() {
            return;
        }
        let forward = movers.direction;
        let left = Vectors {
            x: -forward.y,
            y: forward.x,
        };
        let ahead = movers.position + forward * (movers.radius * AHEAD);
        let aside = left * (movers.radius * ASIDE);
        for lane in set_lanes(candidates.to_bitmask()) {
            let radius = movers.radius[lane];
            let l = self.has_room(
                simd,
                (ahead + aside).lane(lane),
                radius,
                self.bodies.distance[place + lane],
            );
            let r = self.has_room(
                simd,
                (ahead - aside).lane(lane),
                radius,
                self.bodies.distance[place + lane],
            );
            if l != r {
                let side = left.lane(lane) * if l { 1.0 } else { -1.0 };
                let d =
                    (forward.lane(lane) + side * 2.0 * (1.0 - throttle[lane] * 1.0)).normalize();
                movers.direction.x[lane] = d.x;
                movers.direction.y[lane] = d.y;
            }
        }
    }

    #[inline(always)]
    fn has_room<S: Simd>(&self, simd: S, at: Vec2, radius: f32, distance: f32) -> bool {
        let reach = radius * 2.0;
        let mut free = true;
        self.bins
            .visit_area(self.table, Bounds::at(at).grown(reach), |run| {
                free = free
                    && run.take(16).all(|p| {
                        Vec2::new(self.bodies.x[p], self.bodies.y[p]).distance_squared(at)
                            > reach * reach
                    });
            });
        if !free {
            return false;
        }
        let way = self.guide.way(Vectors::splat(simd, at));
        way.distance[0] > 0.0 && way.distance[0] < distance - radius * 0.5
    }
}
