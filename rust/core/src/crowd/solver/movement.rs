//! Moves agents according to their steering and their contacts.
//!
//! A substep has two passes. Each reads old positions and writes new ones, so the order in which
//! agents are handled does not matter.

use fearless_simd::prelude::*;
use fearless_simd::u8x32;
use glam::Vec2;

use super::contacts::ContactSum;
use super::context::{Substep, SubstepContext};
use super::squeezing::{self, ContactFlags};
use super::steering::Gait;
use crate::crowd::bodies::attributes::{AttributeBlock, IDLE_THROTTLE, flag};
use crate::crowd::bodies::level;
use crate::crowd::bodies::list::{BodyList, Owners};
use crate::crowd::bodies::status::{IN_PACK, SLOWDOWN, who_has};
use crate::crowd::bodies::walk_cycle;
use crate::crowd::geometry::lanes::{
    Bits, Floats, Ints, Mask, TINY, Vectors, lane_groups, load, only, scramble, set_lanes, splat,
};
use crate::crowd::ground::sliding::LONGEST_MOVE;
use crate::crowd::routing::participants::Participants;

/// The longest move of one pass, in radii. A longer move could jump through another agent.
pub const LONGEST_PASS: f32 = 0.8;
/// A blocked agent tries for this multiple of its latest progress, so that a queue gathers speed.
const PROGRESS_GAIN: f32 = 1.5;
/// How fast the throttle rises and falls, as a multiple of the remaining difference per second. A
/// quick fall would make agents jitter.
const THROTTLE_RISE: f32 = 12.0;
const THROTTLE_FALL: f32 = 3.0;
/// An agent stops walking when it presses this many radii into a body ahead of it.
const FULLY_BLOCKED: f32 = 0.4;
/// A long stride presses deeper before the agent notices, so it has to stop sooner.
const FULLY_BLOCKED_IN_LONG_SUBSTEP: f32 = 0.12;
/// Moves shorter than this fraction of a full stride are dropped, which brings a pack to rest.
const DEAD_ZONE: f32 = 0.2;
/// In a long substep, a pack has this share of that dead zone. More would leave deep overlaps.
const PACK_DEAD_ZONE_SHARE: f32 = 0.55;
/// A standing agent has the dead zone of this pace. It is below 1 so that a pack can loosen once it
/// has stopped pressing.
const STANDING_PACE: f32 = 0.6;
/// At this many dead zones per substep, the walk animation has no idle animation mixed in.
const FULL_WALK: f32 = 1.25;
/// A contact this deep has no usable direction, because the centres coincide.
const COINCIDENT: f32 = 1000.0;
/// A contact this deep is an overlap of about 2%, which is too much to fall asleep with.
const PRESSED: f32 = 0.04;
/// A pack comes to rest less evenly with long substeps, so there the limit is an overlap of about
/// 14%.
const PRESSED_IN_LONG_SUBSTEP: f32 = 0.18;
/// The fastest rotation, in turns per second.
const TURN_RATE: f32 = 1.25;
/// How far past straight up or down a sprite must face before it is mirrored, as a cosine.
const MIRROR_MARGIN: f32 = 0.2;

/// Eight agents during one pass.
pub struct MovingBlock<'a, S: Simd> {
    pub context: &'a SubstepContext<'a>,
    pub position: Vectors<S>,
    pub radius: Floats<S>,
    pub direction: Vectors<S>,
    pub gait: &'a Gait,
    pub owners: &'a Owners,
    pub attributes: &'a mut AttributeBlock,
}

impl<S: Simd> MovingBlock<'_, S> {
    /// Returns the positions after the first pass, and the kinds of contact that the agents had.
    #[inline(always)]
    pub fn walk(&self, contacts: ContactSum<S>, moves: Mask<S>) -> (Vectors<S>, ContactFlags) {
        let (simd, substep) = (self.radius.simd, self.context.substep);
        let limit = if substep.is_long() {
            FULLY_BLOCKED_IN_LONG_SUBSTEP
        } else {
            FULLY_BLOCKED
        };
        let freedom = (-contacts.blocked / (self.radius * limit + TINY) + 1.0).max(0.0);
        let stride = self.stride_at(self.pace()) * self.throttle() * freedom;
        let mut motion = contacts.separation() * splat(simd, substep.firmness)
            + self.direction * only(moves, stride);
        for lane in set_lanes(contacts.deepest.simd_gt(COINCIDENT).to_bitmask()) {
            let random_push = self.random_push(lane) * substep.firmness;
            motion.x[lane] += random_push.x;
            motion.y[lane] += random_push.y;
        }
        // The dead zone applies only to agents that touch a body. Any other agent keeps moving,
        // however slowly it slides around a corner.
        let is_touched = contacts.weight.simd_gt(0.0);
        // A body that fell asleep in a band passes through the full rate, and must not wake there.
        let is_lenient = Mask::splat(simd, substep.is_long())
            | (Mask::splat(simd, self.context.has_bands)
                & !self.attributes.lacks(simd, flag::ASLEEP));
        let pressed = is_lenient.select(splat(simd, PRESSED_IN_LONG_SUBSTEP), splat(simd, PRESSED));
        let flags = ContactFlags {
            blocked: contacts.blocked.simd_gt(0.0).to_bitmask() as u8,
            touched: is_touched.to_bitmask() as u8,
            opposed: contacts.opposed.simd_gt(0.0).to_bitmask() as u8,
            pressed: contacts.deepest.simd_gt(pressed).to_bitmask() as u8,
        };
        let dead_zone = only(is_touched, self.dead_zone());
        (
            self.advance(motion, dead_zone, Mask::splat(simd, true)),
            flags,
        )
    }

    /// Returns the positions after the second pass.
    #[inline(always)]
    pub fn settle(&self, separation: Vectors<S>) -> Vectors<S> {
        let firmness = splat(self.radius.simd, self.context.substep.firmness);
        // The first pass has pushed everyone out of the walls, so those who stay need no second
        // check.
        let (motion, dead_zone) = (separation * firmness, self.dead_zone());
        let shortest = dead_zone.min(self.longest_move() * DEAD_ZONE);
        let moves =
            motion.dot(motion).simd_ge(shortest * shortest) & motion.dot(motion).simd_gt(0.0);
        self.advance(motion, dead_zone, moves)
    }

    /// Updates the agents' attributes from how far the substep has `moved` them.
    #[inline(always)]
    pub fn finish(&mut self, moved: Vectors<S>, flags: ContactFlags) {
        let (simd, substep) = (self.radius.simd, self.context.substep);
        let pace = self.pace();
        let stride = self.stride_at(pace);
        let progress = moved.dot(self.direction) / (stride + TINY);
        let walks = pace.simd_gt(0.0);
        let is_blocked = Mask::from_bitmask(simd, flags.blocked.into());
        self.adjust_throttle(only(walks, progress.max(0.0)), is_blocked | !walks);
        let statuses = Bits::load_array(simd, self.attributes.status);
        let ease = only(walks, (-pace + 1.0).max(0.0)) * SLOWDOWN.most as f32;
        let statuses = SLOWDOWN.with_each(statuses, ease.to_int::<Ints<S>>().cast_unsigned());
        squeezing::after_substep(statuses, progress, stride.simd_gt(0.0), flags, substep)
            .store_array(&mut self.attributes.status);
        let facing = Vectors::from_turns(load(simd, &self.attributes.heading));
        let turned = self.turn(facing);
        self.advance_walk_cycle(moved.dot(facing));
        let attributes = &mut *self.attributes;
        let carried = splat(simd, if substep.is_first { 0.0 } else { 1.0 });
        (Vectors::load(simd, &attributes.moved_x, &attributes.moved_y) * carried + moved)
            .store(&mut attributes.moved_x, &mut attributes.moved_y);
        (load(simd, &attributes.turned) * carried + turned).store_array(&mut attributes.turned);
        let units = substep.timer_units;
        let countdown = Bits::splat(simd, u32::from_le_bytes([units, units, units, 0]));
        let timers: u8x32<S> = Bits::load_array(simd, attributes.timers).bitcast();
        let timers: Bits<S> = timers
            .saturating_sub(countdown.bitcast::<u8x32<S>>())
            .bitcast();
        timers.store_array(&mut attributes.timers);
    }

    #[inline(always)]
    fn pace(&self) -> Floats<S> {
        load(self.radius.simd, &self.gait.pace).abs()
    }

    /// Returns how far each agent would walk in this substep with nothing in its way.
    #[inline(always)]
    fn stride_at(&self, pace: Floats<S>) -> Floats<S> {
        (load(pace.simd, &self.attributes.speed) * pace * self.context.substep.seconds)
            .min(self.radius * LONGEST_PASS)
    }

    #[inline(always)]
    fn who_is_in_pack(&self) -> Mask<S> {
        who_has(
            Bits::load_array(self.radius.simd, self.attributes.status),
            IN_PACK,
        )
    }

    /// In a pack, a blocked agent presses no harder in a long substep than in a usual one.
    #[inline(always)]
    fn throttle(&self) -> Floats<S> {
        let (throttle, substep) = (
            load(self.radius.simd, &self.attributes.throttle),
            self.context.substep,
        );
        if !substep.is_long() {
            return throttle;
        }
        let excess = IDLE_THROTTLE * (1.0 - substep.usual_share()) / (1.0 - IDLE_THROTTLE);
        throttle - only(self.who_is_in_pack(), (-throttle + 1.0) * excess)
    }

    /// The dead zone shrinks with the pace, or a slow agent would never start walking.
    #[inline(always)]
    fn full_dead_zone(&self) -> Floats<S> {
        let (pace, standing) = (self.pace(), splat(self.radius.simd, STANDING_PACE));
        self.stride_at(pace.simd_gt(0.0).select(pace, standing)) * DEAD_ZONE
    }

    /// In a long substep the dead zone grows only for a pack, because it would slow down a queue.
    #[inline(always)]
    fn dead_zone(&self) -> Floats<S> {
        let zone = self.full_dead_zone();
        match self.context.substep.is_long() {
            true => self.who_is_in_pack().select(
                zone * PACK_DEAD_ZONE_SHARE,
                zone * self.context.substep.usual_share(),
            ),
            false => zone,
        }
    }

    #[inline(always)]
    fn longest_move(&self) -> Floats<S> {
        let longest = self.radius * LONGEST_PASS;
        match self.context.ground {
            Some(ground) => longest.min(LONGEST_MOVE / ground.plain().cells_per_unit.max_element()),
            None => longest,
        }
    }

    /// Returns the positions after `motion`, which is limited in length. The agents in `slides` are
    /// also slid along the walls.
    #[inline(always)]
    fn advance(&self, mut motion: Vectors<S>, dead_zone: Floats<S>, slides: Mask<S>) -> Vectors<S> {
        let (context, longest) = (self.context, self.longest_move());
        let is_too_long = motion.dot(motion).simd_gt(longest * longest);
        if is_too_long.any_true() {
            motion = (motion * (longest / motion.length())).or(is_too_long, motion);
        }
        // Walls come before the dead zone, or an agent that leans on one would creep along it.
        if let Some(ground) = context.ground.filter(|_| slides.any_true()) {
            let (mut radius, on_sheet) = (
                only(slides, self.wall_radius()),
                context.on_sheets(self.position, self.owners),
            );
            if context.has_outsiders || context.has_airborne {
                let simd = radius.simd;
                let ignores_walls =
                    self.owners.who_is_outside(simd) | self.owners.who_is_on(simd, level::AIRBORNE);
                radius = only(!ignores_walls, radius);
            }
            for (map, lanes) in lane_groups(Bits::load_array(self.radius.simd, self.gait.map)) {
                let slid = ground
                    .at(map as usize)
                    .slide(on_sheet, only(lanes, radius), motion);
                motion = slid.or(lanes, motion);
            }
        }
        let shortest = dead_zone.min(longest * DEAD_ZONE);
        let moves = motion.dot(motion).simd_ge(shortest * shortest);
        if context.is_far_from_origin {
            motion.x += dither(self.position.x, context.substep);
            motion.y += dither(self.position.y, context.substep);
        }
        (self.position + motion).or(moves, self.position)
    }

    #[inline(always)]
    fn wall_radius(&self) -> Floats<S> {
        let (simd, roles) = (self.radius.simd, self.context.roles);
        if !roles.has_wall_radii {
            return self.radius;
        }
        let given = (roles.of_block(simd, self.owners)).floats(simd, |role| role.wall_radius);
        (given.simd_gt(0.0) & self.radius.simd_gt(0.0)).select(given, self.radius)
    }

    /// Returns a random motion that separates agents which stand on the same point.
    #[cold]
    fn random_push(&self, lane: usize) -> Vec2 {
        let seed = self.owners.entry[lane] ^ scramble(self.owners.crowd[lane]);
        let [x, y, ..] = scramble(seed ^ scramble(self.context.substep.number)).to_le_bytes();
        (Vec2::new(x.into(), y.into()) - 127.5).normalize() * self.radius[lane]
    }

    #[inline(always)]
    fn adjust_throttle(&mut self, progress: Floats<S>, held_back: Mask<S>) {
        let (simd, seconds) = (self.radius.simd, self.context.substep.seconds);
        let limited = (progress * PROGRESS_GAIN + IDLE_THROTTLE).min(1.0);
        let wanted = held_back.select(limited, splat(simd, 1.0));
        let throttle = load(simd, &self.attributes.throttle);
        let rate = wanted
            .simd_gt(throttle)
            .select(splat(simd, THROTTLE_RISE), splat(simd, THROTTLE_FALL));
        (throttle + (wanted - throttle) * (rate * seconds).min(1.0))
            .store_array(&mut self.attributes.throttle);
    }

    #[inline(always)]
    fn advance_walk_cycle(&mut self, forward: Floats<S>) {
        let (simd, seconds) = (forward.simd, self.context.substep.seconds);
        let old = Bits::load_array(simd, self.attributes.walk_cycle);
        let wanted = (forward.abs() / (self.full_dead_zone() * FULL_WALK + TINY)).min(1.0);
        let new = walk_cycle::advance(old, forward / (self.radius + TINY), wanted, seconds);
        let cycle = self.attributes.lacks(simd, flag::FROZEN).select(new, old);
        cycle.store_array(&mut self.attributes.walk_cycle);
    }

    /// Turns toward the steering direction, which is steady even while the agent is pushed about.
    /// Returns the angle turned, in turns.
    #[inline(always)]
    fn turn(&mut self, facing: Vectors<S>) -> Floats<S> {
        let simd = self.radius.simd;
        let heading = load(simd, &self.attributes.heading);
        let forward = self.direction * splat(simd, 1.0).copysign(load(simd, &self.gait.pace));
        let aside = facing.cross(forward);
        let is_behind = facing.dot(forward).simd_lt(0.0);
        let aside = is_behind.select(splat(simd, 1.0).copysign(aside), aside);
        let turns = aside.abs().simd_gt(0.01) & self.attributes.lacks(simd, flag::FROZEN);
        let turned = only(turns, aside * (TURN_RATE * self.context.substep.seconds));
        let heading = heading + turned;
        (heading - heading.round_ties_even()).store_array(&mut self.attributes.heading);

        let timers = Bits::load_array(simd, self.attributes.timers);
        let faces_left = facing.x.simd_lt(-MIRROR_MARGIN);
        let faces_right = facing.x.simd_gt(MIRROR_MARGIN);
        let timers = faces_left.select(timers | flag::MIRRORED, timers);
        let timers = faces_right.select(timers & !flag::MIRRORED, timers);
        timers.store_array(&mut self.attributes.timers);
        turned
    }
}

/// Returns an offset of up to half the gap between `position` and the next `f32`, different in each
/// substep. Adding it to a move makes the rounding right on average, so short moves are not lost.
#[inline(always)]
fn dither<S: Simd>(position: Floats<S>, substep: Substep) -> Floats<S> {
    const GOLDEN_STEP: u32 = 0x9e37_79b9;
    const EXPONENT: u32 = 0x7f80_0000;
    let share = substep.number.wrapping_mul(GOLDEN_STEP).cast_signed() as f32 / u32::MAX as f32;
    let power_of_two: Floats<S> = (position.bitcast::<Bits<S>>() & EXPONENT).bitcast();
    power_of_two * (share * f32::EPSILON)
}

/// Resets the motion that is recorded for the step before the solver would, so that knockback can
/// add to it.
#[inline(always)]
pub fn reset_motion<S: Simd>(simd: S, bodies: &mut BodyList, participants: &Participants) {
    for (attributes, owners) in bodies.attributes.iter_mut().zip(&bodies.owners) {
        let stands = !participants.who_moves(simd, owners);
        for values in [
            &mut attributes.moved_x,
            &mut attributes.moved_y,
            &mut attributes.turned,
        ] {
            only(stands, load(simd, values)).store_array(values);
        }
    }
}
