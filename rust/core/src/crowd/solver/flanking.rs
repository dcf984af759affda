//! Sends agents on the rim of a pack round it, so that it rings the target instead of queueing.
//!
//! Now and then a held-up agent looks for free ground diagonally ahead that is nearer to the
//! target, and veers to that side for as long as there is some and the pack is in its way.
//! Since each such move shortens its way, the pack still comes to rest.

use fearless_simd::prelude::*;
use glam::Vec2;

use super::contacts::BodyColumns;
use super::context::SubstepContext;
use crate::crowd::bodies::attributes::{AttributeBlock, flag};
use crate::crowd::bodies::list::Owners;
use crate::crowd::broadphase::bins::BinTable;
use crate::crowd::geometry::bounds::Bounds;
use crate::crowd::geometry::lanes::{Bits, LANES, Mask, Vectors, load, only, set_lanes, splat};
use crate::crowd::routing::roles::{NO_GOAL, Role, habit};
use crate::crowd::routing::route::ways;

/// The ticks between two looks of a block.
const LOOK_INTERVAL: u32 = 16;
/// Below this throttle an agent counts as held up.
const HELD_UP: f32 = 0.7;
/// A turn of more than this in one step, in turns, is a change of course.
const SHARP_TURN: f32 = 0.001;
/// Where it looks, in radii: to its side, and ahead.
const FAR_LOOK: [f32; 2] = [6.0, 4.0];
/// Every other look is nearer for those who pack round a point, as even a few should not queue.
const NEAR_LOOK: [f32; 2] = [2.2, 1.5];
/// The ground there must be free this far round, and this much nearer to the target, in radii.
const ROOM: f32 = 1.0;
const GAIN: f32 = 0.5;
/// With nobody this near the point straight ahead, in radii, there is no pack to go round.
const PACK_AHEAD: f32 = 2.5;
/// The tangent of the angle at which it veers.
const VEER: f32 = 1.4;
/// More agents than this in a row of bins are a heap, where looking on is pointless.
const MOST_IN_A_ROW: usize = 32;

/// `direction`, turned to the side that each agent has chosen.
#[inline(always)]
pub fn veer<S: Simd>(direction: Vectors<S>, attributes: &AttributeBlock) -> Vectors<S> {
    let simd = direction.x.simd;
    let flags = Bits::load_array(simd, attributes.timers);
    let is_veering = (flags & flag::VEERING).simd_ne(0);
    if !is_veering.any_true() {
        return direction;
    }
    let tangent = (flags & flag::VEERING_LEFT)
        .simd_ne(0)
        .select(splat(simd, VEER), splat(simd, -VEER));
    (direction + direction.left() * only(is_veering, tangent)).normalize()
}

pub fn is_time_to_look(block: usize, substep: u32) -> bool {
    substep
        .wrapping_add(block as u32)
        .is_multiple_of(LOOK_INTERVAL)
}

/// An agent that is turning has a new goal, and its pack is about to set off. Veering then would
/// only jam those behind, so it pauses.
#[inline(always)]
fn who_looks<S: Simd>(simd: S, attributes: &mut AttributeBlock, moves: Mask<S>) -> Mask<S> {
    let flags = Bits::load_array(simd, attributes.timers);
    let is_veering = (flags & flag::VEERING).simd_ne(0);
    let is_turning = load(simd, &attributes.turned).abs().simd_gt(SHARP_TURN) & !is_veering;
    let is_paused = (flags & flag::PAUSE).simd_ne(0);
    let counted_down = is_paused.select(flags - flag::PAUSE_UNIT, flags);
    let paused = is_turning.select(flags | flag::PAUSE, counted_down);
    moves
        .select(paused, flags)
        .store_array(&mut attributes.timers);
    let is_held_up = load(simd, &attributes.throttle).simd_lt(HELD_UP);
    moves & (is_veering | (is_held_up & !is_paused & !is_turning))
}

pub struct Lookout<'a> {
    pub context: &'a SubstepContext<'a>,
    pub table: &'a BinTable,
    pub bodies: BodyColumns<'a>,
}

impl Lookout<'_> {
    #[inline(always)]
    pub fn choose_sides<S: Simd>(
        &self,
        simd: S,
        block: usize,
        owners: &Owners,
        attributes: &mut AttributeBlock,
    ) {
        let roles = self.context.roles.of_block(simd, owners);
        let goals = roles.goals(Bits::load_array(simd, attributes.status));
        let moves = self.context.participants.who_moves(simd, owners)
            & attributes.lacks(simd, flag::ASLEEP);
        let looks = who_looks(simd, attributes, moves);
        let is_veering = !attributes.lacks(simd, flag::VEERING);
        let looks = (looks & (goals.simd_ne(NO_GOAL) | is_veering)).to_bitmask();
        if looks == 0 {
            return;
        }
        let own = self.bodies.window(simd, block * LANES);
        let (routes, maps) = (self.context.routes, roles.bits(simd, |role| role.map));
        let forward = ways(routes, goals, own.position).direction;
        let is_near_turn = (self.context.substep.number / LOOK_INTERVAL).is_multiple_of(2);
        let is_near = |role: &Role| is_near_turn && role.habits & habit::STOPS_AT_GOAL != 0;
        let look = |role: &Role| if is_near(role) { NEAR_LOOK } else { FAR_LOOK };
        let [aside, ahead] =
            [0, 1].map(|axis| own.radius * roles.floats(simd, |role| look(role)[axis]));
        let (ahead, aside) = (own.position + forward * ahead, forward.left() * aside);
        let (left, right) = (ahead + aside, ahead - aside);
        let nearer = own.distance - own.radius * GAIN;
        let (left_way, right_way) = (
            ways(routes, goals, left).distance,
            ways(routes, goals, right).distance,
        );
        for lane in set_lanes(looks) {
            let flags = &mut attributes.timers[lane];
            let was = *flags & flag::VEERING;
            *flags &= !flag::VEERING;
            let mut sides = [
                (flag::VEERING_LEFT, left.lane(lane), left_way[lane]),
                (flag::VEERING_RIGHT, right.lane(lane), right_way[lane]),
            ];
            if was == flag::VEERING_RIGHT || was == 0 && owners.entry[lane] % 2 == 1 {
                sides.reverse();
            }
            let (from, radius) = (own.position.lane(lane), own.radius[lane]);
            let is_better = |&(_, spot, way): &(u32, Vec2, f32)| {
                way > 0.0
                    && way < nearer[lane]
                    && self.is_free(spot, radius * ROOM)
                    && !self.is_walled_off(maps[lane], from, spot)
            };
            if let Some((side, ..)) = sides.into_iter().find(is_better)
                && !self.is_free(ahead.lane(lane), radius * PACK_AHEAD)
            {
                *flags |= side;
            }
        }
    }

    #[inline(always)]
    fn is_free(&self, spot: Vec2, room: f32) -> bool {
        let is_clear_of = |place: usize| {
            let reach = room + self.bodies.radius[place];
            Vec2::new(self.bodies.x[place], self.bodies.y[place]).distance_squared(spot)
                > reach * reach
        };
        // Inside a pack, this settles it at a fraction of the cost.
        if !self
            .context
            .bins
            .in_bin_of(self.table, spot)
            .take(2)
            .all(is_clear_of)
        {
            return false;
        }
        let mut is_free = true;
        for table in &self.context.bins.tables {
            self.context.bins.visit_area(
                table,
                Bounds::at(spot).grown(room + table.class.largest),
                |mut run| {
                    is_free = is_free && run.len() <= MOST_IN_A_ROW && run.all(is_clear_of);
                },
            );
        }
        is_free
    }

    fn is_walled_off(&self, map: u32, from: Vec2, spot: Vec2) -> bool {
        (self.context.ground)
            .is_some_and(|ground| ground.at(map as usize).wall_between(from, spot).is_some())
    }
}
