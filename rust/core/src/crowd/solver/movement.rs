//! How an agent moves, given its way and its contacts.
//!
//! A tick has two passes. Each reads old positions and writes new ones, so the order in which
//! agents are handled does not matter. The first walks and separates; the second only separates.

use fearless_simd::prelude::*;
use fearless_simd::u8x32;
use glam::Vec2;

use super::contacts::Contacts;
use super::context::{Substep, SubstepContext};
use super::courses::Gait;
use super::squeezing;
use super::squeezing::Felt;
use crate::crowd::bodies::attributes::{AttributeBlock, IDLE_THROTTLE, flag};
use crate::crowd::bodies::list::{BodyList, Owners};
use crate::crowd::bodies::status::EASE;
use crate::crowd::bodies::walk_cycle;
use crate::crowd::geometry::lanes::{
    Bits, Floats, Ints, Mask, TINY, Vectors, lane_groups, load, only, scramble, set_lanes, splat,
};
use crate::crowd::ground::sliding::LONGEST_MOVE;
use crate::crowd::routing::participants::Participants;

/// The longest move of one pass, in radii. More would let an agent jump through another.
pub const LONGEST_PASS: f32 = 0.8;
/// How much of its progress a blocked agent tries to add, so that a queue gathers speed.
const EAGERNESS: f32 = 1.5;
/// A second's rise and fall of the throttle, as shares of the difference. A quick fall jitters.
const THROTTLE_RISE: f32 = 12.0;
const THROTTLE_FALL: f32 = 3.0;
/// At this penetration of what is ahead, in radii, an agent stops walking.
const FULLY_BLOCKED: f32 = 0.4;
/// Moves shorter than this share of a full stride are dropped, which brings a pack to rest.
const DEAD_ZONE: f32 = 0.2;
/// One that stands has the dead zone of this pace. A pack that has stopped pressing can loosen.
const STANDING_PACE: f32 = 0.6;
/// From this many dead zones a tick on, a character shows its walk with no idling mixed in.
const FULL_WALK: f32 = 1.25;
/// A contact this deep has no usable direction: the centres coincide.
const COINCIDENT: f32 = 1000.0;
/// A contact this deep is an overlap of about 2%, which is too much to fall asleep with.
const PRESSED: f32 = 0.04;
/// The fastest turn, in turns a second.
const TURN_RATE: f32 = 1.25;
/// How far past straight up or down a sprite must face before it is mirrored, as a cosine.
const MIRROR_MARGIN: f32 = 0.2;

/// Eight agents in one pass.
pub struct Movers<'a, S: Simd> {
    pub position: Vectors<S>,
    pub radius: Floats<S>,
    pub direction: Vectors<S>,
    pub gait: &'a Gait,
    pub owners: &'a Owners,
    pub attributes: &'a mut AttributeBlock,
}

impl<S: Simd> Movers<'_, S> {
    /// The positions after the first pass, and what the agents felt.
    #[inline(always)]
    pub fn walk(
        &self,
        contacts: Contacts<S>,
        moves: Mask<S>,
        context: &SubstepContext,
    ) -> (Vectors<S>, Felt) {
        let (simd, substep) = (self.radius.simd, context.substep);
        let freedom = (-contacts.blocked / (self.radius * FULLY_BLOCKED + TINY) + 1.0).max(0.0);
        let stride = self.stride(substep) * load(simd, &self.attributes.throttle) * freedom;
        let mut motion = contacts.separation() * splat(simd, substep.firmness)
            + self.direction * only(moves, stride);
        for lane in set_lanes(contacts.deepest.simd_gt(COINCIDENT).to_bitmask()) {
            let kick = self.kick(lane, context) * substep.firmness;
            motion.x[lane] += kick.x;
            motion.y[lane] += kick.y;
        }
        // One that touches nobody is never at rest, however slowly it slides round a corner.
        let is_touched = contacts.weight.simd_gt(0.0);
        let felt = Felt {
            blocked: contacts.blocked.simd_gt(0.0).to_bitmask() as u8,
            touched: is_touched.to_bitmask() as u8,
            opposed: contacts.opposed.simd_gt(0.0).to_bitmask() as u8,
            pressed: contacts.deepest.simd_gt(PRESSED).to_bitmask() as u8,
        };
        (
            self.advance(motion, only(is_touched, self.dead_zone(substep)), context),
            felt,
        )
    }

    /// The positions after the second pass.
    #[inline(always)]
    pub fn settle(&self, separation: Vectors<S>, context: &SubstepContext) -> Vectors<S> {
        let firmness = splat(self.radius.simd, context.substep.firmness);
        self.advance(
            separation * firmness,
            self.dead_zone(context.substep),
            context,
        )
    }

    /// Updates the agents' attributes from how far the tick has `moved` them.
    #[inline(always)]
    pub fn finish(&mut self, moved: Vectors<S>, felt: Felt, substep: Substep) {
        let (simd, stride) = (self.radius.simd, self.stride(substep));
        let (progress, walks) = (
            (moved.dot(self.direction) / (stride + TINY)).max(0.0),
            load(simd, &self.gait.pace).abs().simd_gt(0.0),
        );
        self.adjust_throttle(
            only(walks, progress),
            Mask::from_bitmask(simd, felt.blocked.into()) | !walks,
            substep,
        );
        let statuses = Bits::load_array(simd, self.attributes.status);
        let ease =
            only(walks, (-load(simd, &self.gait.pace).abs() + 1.0).max(0.0)) * EASE.most as f32;
        let statuses = EASE.with_each(statuses, ease.to_int::<Ints<S>>().cast_unsigned());
        squeezing::after_substep(statuses, progress, stride.simd_gt(0.0), felt, substep)
            .store_array(&mut self.attributes.status);
        let facing = Vectors::from_turns(load(simd, &self.attributes.heading));
        let turned = self.turn(facing, substep);
        self.count_steps(moved.dot(facing), substep);
        let attributes = &mut *self.attributes;
        let carried = splat(simd, if substep.is_first { 0.0 } else { 1.0 });
        (Vectors::load(simd, &attributes.moved_x, &attributes.moved_y) * carried + moved)
            .store(&mut attributes.moved_x, &mut attributes.moved_y);
        (load(simd, &attributes.turned) * carried + turned).store_array(&mut attributes.turned);
        let countdown = u32::from_le_bytes([
            substep.timer_units,
            substep.timer_units,
            substep.timer_units,
            0,
        ]);
        let timers: u8x32<S> = Bits::load_array(simd, attributes.timers).bitcast();
        let timers = timers.saturating_sub(Bits::splat(simd, countdown).bitcast::<u8x32<S>>());
        timers
            .bitcast::<Bits<S>>()
            .store_array(&mut attributes.timers);
    }

    /// What it means to walk, with nobody in its way.
    #[inline(always)]
    fn stride(&self, substep: Substep) -> Floats<S> {
        self.stride_at(load(self.radius.simd, &self.gait.pace).abs(), substep)
    }

    #[inline(always)]
    fn stride_at(&self, pace: Floats<S>, substep: Substep) -> Floats<S> {
        (load(pace.simd, &self.attributes.speed) * pace * substep.seconds)
            .min(self.radius * LONGEST_PASS)
    }

    /// It is less for one that walks slowly, who would otherwise never start.
    #[inline(always)]
    fn dead_zone(&self, substep: Substep) -> Floats<S> {
        let pace = load(self.radius.simd, &self.gait.pace).abs();
        self.stride_at(
            pace.simd_gt(0.0)
                .select(pace, splat(pace.simd, STANDING_PACE)),
            substep,
        ) * DEAD_ZONE
    }

    #[inline(always)]
    fn advance(
        &self,
        mut motion: Vectors<S>,
        dead_zone: Floats<S>,
        context: &SubstepContext,
    ) -> Vectors<S> {
        let mut longest = self.radius * LONGEST_PASS;
        if let Some(ground) = context.ground {
            longest = longest.min(LONGEST_MOVE / ground.plain().cells_per_unit.max_element());
        }
        let is_too_long = motion.dot(motion).simd_gt(longest * longest);
        if is_too_long.any_true() {
            motion = (motion * (longest / motion.length())).or(is_too_long, motion);
        }
        // Walls come before the dead zone, or an agent that leans on one would creep along it.
        if let Some(ground) = context.ground {
            let radius = self.wall_radius(context);
            for (map, lanes) in lane_groups(Bits::load_array(self.radius.simd, self.gait.map)) {
                let slid = ground.at(map as usize).slide(self.position, radius, motion);
                motion = slid.or(lanes, motion);
            }
        }
        let shortest = dead_zone.min(longest * DEAD_ZONE);
        let moves = motion.dot(motion).simd_ge(shortest * shortest);
        if context.is_far_out {
            motion.x += dither(self.position.x, context.substep);
            motion.y += dither(self.position.y, context.substep);
        }
        (self.position + motion).or(moves, self.position)
    }

    #[inline(always)]
    fn wall_radius(&self, context: &SubstepContext) -> Floats<S> {
        if !context.roles.has_wall_radii {
            return self.radius;
        }
        let simd = self.radius.simd;
        let given =
            (context.roles.of_block(simd, self.owners)).floats(simd, |role| role.wall_radius);
        (given.simd_gt(0.0) & self.radius.simd_gt(0.0)).select(given, self.radius)
    }

    /// Parts agents that stand on one point, each in a direction of its own.
    #[cold]
    fn kick(&self, lane: usize, context: &SubstepContext) -> Vec2 {
        let who = self.owners.entry[lane] ^ scramble(self.owners.crowd[lane]);
        let [x, y, ..] = scramble(who ^ scramble(context.substep.number)).to_le_bytes();
        (Vec2::new(x.into(), y.into()) - 127.5).normalize() * self.radius[lane]
    }

    #[inline(always)]
    fn adjust_throttle(&mut self, progress: Floats<S>, held_back: Mask<S>, substep: Substep) {
        let simd = self.radius.simd;
        let wanted = held_back.select(
            (progress * EAGERNESS + IDLE_THROTTLE).min(1.0),
            splat(simd, 1.0),
        );
        let throttle = load(simd, &self.attributes.throttle);
        let rate = wanted
            .simd_gt(throttle)
            .select(splat(simd, THROTTLE_RISE), splat(simd, THROTTLE_FALL));
        (throttle + (wanted - throttle) * (rate * substep.seconds))
            .store_array(&mut self.attributes.throttle);
    }

    #[inline(always)]
    fn count_steps(&mut self, forward: Floats<S>, substep: Substep) {
        let simd = forward.simd;
        let old = Bits::load_array(simd, self.attributes.walk_cycle);
        let wanted = (forward.abs() / (self.dead_zone(substep) * FULL_WALK + TINY)).min(1.0);
        let new = walk_cycle::advance(old, forward / (self.radius + TINY), wanted, substep.seconds);
        let is_thawed = self.attributes.lacks(simd, flag::FROZEN);
        is_thawed
            .select(new, old)
            .store_array(&mut self.attributes.walk_cycle);
    }

    /// Turns toward the way, which is steady even while the agent is jostled. Returns the turn.
    #[inline(always)]
    fn turn(&mut self, facing: Vectors<S>, substep: Substep) -> Floats<S> {
        let simd = self.radius.simd;
        let heading = load(simd, &self.attributes.heading);
        let forward = self.direction * splat(simd, 1.0).copysign(load(simd, &self.gait.pace));
        let aside = facing.cross(forward);
        let is_behind = facing.dot(forward).simd_lt(0.0);
        let aside = is_behind.select(splat(simd, 1.0).copysign(aside), aside);
        let turned = only(
            aside.abs().simd_gt(0.01) & self.attributes.lacks(simd, flag::FROZEN),
            aside * (TURN_RATE * substep.seconds),
        );
        let heading = heading + turned;
        (heading - heading.round_ties_even()).store_array(&mut self.attributes.heading);

        let timers = Bits::load_array(simd, self.attributes.timers);
        let timers = facing
            .x
            .simd_lt(-MIRROR_MARGIN)
            .select(timers | flag::MIRRORED, timers);
        let timers = facing
            .x
            .simd_gt(MIRROR_MARGIN)
            .select(timers & !flag::MIRRORED, timers);
        timers.store_array(&mut self.attributes.timers);
        turned
    }
}

/// Up to half the gap between `position` and the next number either way, differently on each
/// tick. Added to a move, it makes rounding right on average, where it would swallow a short one.
#[inline(always)]
fn dither<S: Simd>(position: Floats<S>, substep: Substep) -> Floats<S> {
    const GOLDEN_STEP: u32 = 0x9e37_79b9;
    const EXPONENT: u32 = 0x7f80_0000;
    let share = substep.number.wrapping_mul(GOLDEN_STEP).cast_signed() as f32 / u32::MAX as f32;
    let power_of_two: Floats<S> = (position.bitcast::<Bits<S>>() & EXPONENT).bitcast();
    power_of_two * (share * f32::EPSILON)
}

/// The highest speed, in radii a second, among those who move and among all.
#[inline(always)]
pub fn top_speed<S: Simd>(simd: S, bodies: &BodyList, participants: &Participants) -> (f32, f32) {
    let (mut of_movers, mut of_all) = (splat(simd, 0.0), splat(simd, 0.0));
    for ((attributes, owners), radii) in bodies
        .attributes
        .iter()
        .zip(&bodies.owners)
        .zip(&bodies.radii.0)
    {
        let radius = load(simd, radii);
        let rate = only(radius.simd_gt(0.0), load(simd, &attributes.speed) / radius);
        of_movers = of_movers.max(only(participants.who_moves(simd, owners), rate));
        of_all = of_all.max(rate);
    }
    (of_movers.reduce_max(), of_all.reduce_max())
}

/// Starts the record of a step's motion before the solver would, so that a throw can add to it.
#[inline(always)]
pub fn forget_motion<S: Simd>(simd: S, bodies: &mut BodyList, participants: &Participants) {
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
