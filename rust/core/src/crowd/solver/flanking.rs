//! Sends agents at the edge of a pack around it, so that they surround the target and do not queue.
//!
//! At intervals, a held-up agent looks for free ground diagonally ahead that is nearer to the
//! target. It veers to that side as long as there is such ground and the pack is in its way. Each
//! such move shortens its route, so the pack still comes to rest.

use fearless_simd::prelude::*;
use glam::Vec2;

use super::contacts::BodyColumns;
use super::context::{Substep, SubstepContext};
use crate::crowd::bodies::attributes::{AttributeBlock, flag};
use crate::crowd::bodies::list::Owners;
use crate::crowd::bodies::status::who_has;
use crate::crowd::broadphase::bins::BinTable;
use crate::crowd::geometry::bounds::Bounds;
use crate::crowd::geometry::lanes::{Bits, LANES, Mask, Vectors, load, only, set_lanes, splat};
use crate::crowd::routing::roles::{NO_GOAL, Role, behavior_flag};
use crate::crowd::routing::route::ways;

/// Each block looks for free ground once in this many substeps, or twice if they are long.
const LOOK_INTERVAL: u32 = 16;
/// Below this throttle an agent counts as held up.
const HELD_UP: f32 = 0.7;
/// An agent that rotates by more than this many turns in one step is changing course.
const SHARP_TURN: f32 = 0.001;
/// How far to the side and how far ahead an agent looks, in radii.
const FAR_LOOK: [f32; 2] = [6.0, 4.0];
/// Agents whose goal is a point look this near every second time, so that even a few do not queue.
const NEAR_LOOK: [f32; 2] = [2.2, 1.5];
/// The ground at that point must be free within this many radii.
const ROOM: f32 = 1.0;
/// The point must be this many radii nearer to the target than the agent is.
const GAIN: f32 = 0.5;
/// If no body is within this many radii of the point straight ahead, there is no pack to go around.
const PACK_AHEAD: f32 = 2.5;
/// The tangent of the angle at which an agent veers.
const VEER: f32 = 1.4;
/// A row of bins with more agents than this counts as occupied without a test.
const MAX_ROW_AGENTS: usize = 32;

/// Returns `direction`, turned to the side that each agent has chosen.
#[inline(always)]
pub fn veer<S: Simd>(direction: Vectors<S>, attributes: &AttributeBlock) -> Vectors<S> {
    let simd = direction.x.simd;
    let flags = Bits::load_array(simd, attributes.timers);
    let is_veering = who_has(flags, flag::VEERING);
    if !is_veering.any_true() {
        return direction;
    }
    let tangent = who_has(flags, flag::VEERING_LEFT).select(splat(simd, VEER), splat(simd, -VEER));
    (direction + direction.left() * only(is_veering, tangent)).normalize()
}

pub fn is_time_to_look(block: usize, substep: Substep) -> bool {
    let count = substep.number.wrapping_add(block as u32);
    count.is_multiple_of(LOOK_INTERVAL)
        || (substep.is_long() && count.is_multiple_of(LOOK_INTERVAL / 2))
}

/// Returns the agents that look for free ground now. An agent that is turning skips its next few
/// looks: it has a new goal and its pack is about to leave, so veering would only block others.
#[inline(always)]
fn who_looks<S: Simd>(
    simd: S,
    attributes: &mut AttributeBlock,
    moves: Mask<S>,
    steps_per_move: f32,
) -> Mask<S> {
    let flags = Bits::load_array(simd, attributes.timers);
    let is_veering = who_has(flags, flag::VEERING);
    let is_turning = load(simd, &attributes.turned)
        .abs()
        .simd_gt(SHARP_TURN * steps_per_move)
        & !is_veering;
    let is_paused = who_has(flags, flag::PAUSE);
    let counted_down = is_paused.select(flags - flag::PAUSE_UNIT, flags);
    let paused = is_turning.select(flags | flag::PAUSE, counted_down);
    let timers = moves.select(paused, flags);
    timers.store_array(&mut attributes.timers);
    let is_held_up = load(simd, &attributes.throttle).simd_lt(HELD_UP);
    moves & (is_veering | (is_held_up & !is_paused & !is_turning))
}

pub struct FlankSearch<'a> {
    pub context: &'a SubstepContext<'a>,
    pub table: &'a BinTable,
    pub bodies: BodyColumns<'a>,
}

impl FlankSearch<'_> {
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
        let looks = who_looks(simd, attributes, moves, self.context.set.steps_per_move());
        let is_veering = !attributes.lacks(simd, flag::VEERING);
        let looks = (looks & (goals.simd_ne(NO_GOAL) | is_veering)).to_bitmask();
        if looks == 0 {
            return;
        }
        let own = self.bodies.window(simd, block * LANES);
        let (routes, maps) = (self.context.routes, roles.bits(simd, |role| role.map));
        let forward = ways(
            routes,
            goals,
            own.position,
            self.context.on_sheets(own.position, owners),
        )
        .direction;
        let is_near_turn = (self.context.substep.number / LOOK_INTERVAL).is_multiple_of(2);
        let is_near =
            |role: &Role| is_near_turn && role.behavior_flags & behavior_flag::STOPS_AT_GOAL != 0;
        let look = |role: &Role| if is_near(role) { NEAR_LOOK } else { FAR_LOOK };
        let [aside, ahead] =
            [0, 1].map(|axis| own.radius * roles.floats(simd, |role| look(role)[axis]));
        let (ahead, aside) = (own.position + forward * ahead, forward.left() * aside);
        let (left, right) = (ahead + aside, ahead - aside);
        let nearer = own.distance - own.radius * GAIN;
        let left_distance =
            ways(routes, goals, left, self.context.on_sheets(left, owners)).distance;
        let right_distance =
            ways(routes, goals, right, self.context.on_sheets(right, owners)).distance;
        for lane in set_lanes(looks) {
            let flags = &mut attributes.timers[lane];
            let old_side = *flags & flag::VEERING;
            *flags &= !flag::VEERING;
            let mut sides = [
                (flag::VEERING_LEFT, left.lane(lane), left_distance[lane]),
                (flag::VEERING_RIGHT, right.lane(lane), right_distance[lane]),
            ];
            if old_side == flag::VEERING_RIGHT || old_side == 0 && owners.entry[lane] % 2 == 1 {
                sides.reverse();
            }
            let (from, radius) = (own.position.lane(lane), own.radius[lane]);
            let is_better = |&(_, point, distance): &(u32, Vec2, f32)| {
                distance > 0.0
                    && distance < nearer[lane]
                    && self.is_free(point, radius * ROOM)
                    && !self.is_walled_off(maps[lane], from, point)
            };
            if let Some((side, ..)) = sides.into_iter().find(is_better)
                && !self.is_free(ahead.lane(lane), radius * PACK_AHEAD)
            {
                *flags |= side;
            }
        }
    }

    #[inline(always)]
    fn is_free(&self, point: Vec2, room: f32) -> bool {
        let is_clear_of = |place: usize| {
            let reach = room + self.bodies.radius[place];
            Vec2::new(self.bodies.x[place], self.bodies.y[place]).distance_squared(point)
                > reach * reach
        };
        // Inside a pack, testing two bodies of the point's own bin usually gives the answer.
        let bins = self.context.bins;
        if !bins.in_bin_of(self.table, point).take(2).all(is_clear_of) {
            return false;
        }
        let mut is_free = true;
        for table in bins
            .tables
            .iter()
            .filter(|table| table.floor == self.table.floor)
        {
            let area = Bounds::at(point).grown(room + table.class.largest);
            bins.visit_area(table, area, |mut run| {
                is_free = is_free && run.len() <= MAX_ROW_AGENTS && run.all(is_clear_of);
            });
        }
        is_free
    }

    fn is_walled_off(&self, map: u32, from: Vec2, point: Vec2) -> bool {
        self.context.ground.is_some_and(|ground| {
            let shift = ground.shift(self.table.sheet());
            ground
                .at(map as usize)
                .wall_between(from + shift, point + shift)
                .is_some()
        })
    }
}
