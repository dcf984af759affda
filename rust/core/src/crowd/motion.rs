//! How an agent moves, given its way and its contacts.
//!
//! A tick has two passes. Each reads old positions and writes new ones, so the order in which
//! agents are handled does not matter. The first walks and separates; the second only separates.

use fearless_simd::prelude::*;
use fearless_simd::u8x32;
use glam::Vec2;

use super::agents::{State, flag};
use super::contacts::Contacts;
use super::lanes::{Bits, Floats, Mask, TINY, Vectors, load, only, scramble, set_lanes, splat};
use super::terrain::Terrain;
use super::walls::LONGEST_MOVE;

/// The longest move of one pass, in radii. More would let an agent jump through another.
pub const LONGEST_PASS: f32 = 0.8;
/// The throttle of an agent that gets nowhere. It keeps leaning, so it notices a gap.
pub const IDLE_THROTTLE: f32 = 0.3;
/// How much of its progress a blocked agent tries to add, so that a queue gathers speed.
const EAGERNESS: f32 = 1.5;
/// A second's rise and fall of the throttle, as shares of the difference. A quick fall jitters.
const THROTTLE_RISE: f32 = 12.0;
const THROTTLE_FALL: f32 = 3.0;
/// At this penetration of what is ahead, in radii, an agent stops walking.
const FULLY_BLOCKED: f32 = 0.4;
/// Moves shorter than this share of a full stride are dropped, which brings a pack to rest.
const DEAD_ZONE: f32 = 0.2;
/// A contact this deep has no usable direction: the centres coincide.
const COINCIDENT: f32 = 1000.0;
/// The fastest turn, in turns a second.
const TURN_RATE: f32 = 1.25;
/// The ground that one walk cycle covers, in radii.
const STRIDE: f32 = 4.5;
/// Walk cycles a second of an agent that stands, which sways it.
const IDLE_GAIT: f32 = 0.25;
/// How far past straight up or down a sprite must face before it is mirrored, as a cosine.
const MIRROR_MARGIN: f32 = 0.2;

/// One step of the simulation's clock.
#[derive(Clone, Copy)]
pub struct Tick {
    pub number: u32,
    pub seconds: f32,
    /// How far the timers count down.
    pub timer_units: u8,
    /// Whether this is the first tick of a step.
    pub is_first: bool,
}

/// Eight agents in one pass.
pub struct Movers<'a, S: Simd> {
    pub position: Vectors<S>,
    pub radius: Floats<S>,
    pub direction: Vectors<S>,
    pub state: &'a mut State,
}

impl<S: Simd> Movers<'_, S> {
    /// The positions after the first pass, and who found the way blocked.
    #[inline(always)]
    pub fn walk(
        &self,
        contacts: Contacts<S>,
        tick: Tick,
        terrain: Option<&Terrain>,
    ) -> (Vectors<S>, Mask<S>) {
        let simd = self.radius.simd;
        let freedom = (-contacts.blocked / (self.radius * FULLY_BLOCKED + TINY) + 1.0).max(0.0);
        let stride = self.full_stride(tick) * load(simd, &self.state.throttle) * freedom;
        let mut motion = separation(contacts) + self.direction * stride;
        for lane in set_lanes(contacts.deepest.simd_gt(COINCIDENT).to_bitmask()) {
            let kick = self.kick(lane, tick);
            motion.x[lane] += kick.x;
            motion.y[lane] += kick.y;
        }
        // One that touches nobody is never at rest, however slowly it slides round a corner.
        let dead_zone = only(contacts.weight.simd_gt(0.0), self.dead_zone(tick));
        (
            self.advance(motion, dead_zone, terrain),
            contacts.blocked.simd_gt(0.0),
        )
    }

    /// The positions after the second pass.
    #[inline(always)]
    pub fn settle(
        &self,
        contacts: Contacts<S>,
        tick: Tick,
        terrain: Option<&Terrain>,
    ) -> Vectors<S> {
        self.advance(separation(contacts), self.dead_zone(tick), terrain)
    }

    /// Updates the agents' own state from how far the tick has `moved` them.
    #[inline(always)]
    pub fn finish(&mut self, moved: Vectors<S>, blocked: Mask<S>, tick: Tick) {
        let simd = self.radius.simd;
        self.adjust_throttle(moved, blocked, tick);
        let turned = self.turn(tick);
        let state = &mut *self.state;
        let carried = splat(simd, if tick.is_first { 0.0 } else { 1.0 });
        (Vectors::load(simd, &state.moved_x, &state.moved_y) * carried + moved)
            .store(&mut state.moved_x, &mut state.moved_y);
        (load(simd, &state.turned) * carried + turned).store_array(&mut state.turned);
        let gait = load(simd, &state.gait) + gait_rate(state, self.radius) * tick.seconds;
        (gait - gait.floor()).store_array(&mut state.gait);
        let countdown =
            u32::from_le_bytes([tick.timer_units, tick.timer_units, tick.timer_units, 0]);
        let timers: u8x32<S> = Bits::load_array(simd, state.timers).bitcast();
        let timers = timers.saturating_sub(Bits::splat(simd, countdown).bitcast::<u8x32<S>>());
        timers.bitcast::<Bits<S>>().store_array(&mut state.timers);
    }

    #[inline(always)]
    fn full_stride(&self, tick: Tick) -> Floats<S> {
        (load(self.radius.simd, &self.state.speed) * tick.seconds).min(self.radius * LONGEST_PASS)
    }

    #[inline(always)]
    fn dead_zone(&self, tick: Tick) -> Floats<S> {
        self.full_stride(tick) * DEAD_ZONE
    }

    #[inline(always)]
    fn advance(
        &self,
        motion: Vectors<S>,
        dead_zone: Floats<S>,
        terrain: Option<&Terrain>,
    ) -> Vectors<S> {
        let mut longest = self.radius * LONGEST_PASS;
        if let Some(terrain) = terrain {
            longest = longest.min(LONGEST_MOVE / terrain.cells_per_unit.max_element());
        }
        let mut motion = motion * (longest / motion.length()).min(1.0);
        // Walls come before the dead zone, or an agent that leans on one would creep along it.
        if let Some(terrain) = terrain {
            motion = terrain.slide(self.position, self.radius, motion);
        }
        let shortest = dead_zone.min(longest * DEAD_ZONE);
        let moves = motion.dot(motion).simd_ge(shortest * shortest);
        (self.position + motion).or(moves, self.position)
    }

    /// Parts agents that stand on one point, each in a direction of its own.
    #[cold]
    fn kick(&self, lane: usize, tick: Tick) -> Vec2 {
        let [x, y, ..] = scramble(self.state.entry[lane] ^ scramble(tick.number)).to_le_bytes();
        (Vec2::new(x.into(), y.into()) - 127.5).normalize() * self.radius[lane]
    }

    #[inline(always)]
    fn adjust_throttle(&mut self, moved: Vectors<S>, blocked: Mask<S>, tick: Tick) {
        let simd = self.radius.simd;
        let progress = (moved.dot(self.direction) / (self.full_stride(tick) + TINY)).max(0.0);
        let held_back = blocked | self.direction.dot(self.direction).simd_lt(0.5);
        let wanted = held_back.select(
            (progress * EAGERNESS + IDLE_THROTTLE).min(1.0),
            splat(simd, 1.0),
        );
        let throttle = load(simd, &self.state.throttle);
        let rate = wanted
            .simd_gt(throttle)
            .select(splat(simd, THROTTLE_RISE), splat(simd, THROTTLE_FALL));
        (throttle + (wanted - throttle) * (rate * tick.seconds))
            .store_array(&mut self.state.throttle);
    }

    /// Turns toward the way, which is steady even while the agent is jostled. Returns the turn.
    #[inline(always)]
    fn turn(&mut self, tick: Tick) -> Floats<S> {
        let simd = self.radius.simd;
        let heading = load(simd, &self.state.heading);
        let facing = Vectors::from_turns(heading);
        let aside = facing.cross(self.direction);
        let is_behind = facing.dot(self.direction).simd_lt(0.0);
        let aside = is_behind.select(splat(simd, 1.0).copysign(aside), aside);
        let turned = only(
            aside.abs().simd_gt(0.01),
            aside * (TURN_RATE * tick.seconds),
        );
        let heading = heading + turned;
        (heading - heading.round_ties_even()).store_array(&mut self.state.heading);

        let timers = Bits::load_array(simd, self.state.timers);
        let timers = facing
            .x
            .simd_lt(-MIRROR_MARGIN)
            .select(timers | flag::MIRRORED, timers);
        let timers = facing
            .x
            .simd_gt(MIRROR_MARGIN)
            .select(timers & !flag::MIRRORED, timers);
        timers.store_array(&mut self.state.timers);
        turned
    }
}

#[inline(always)]
fn separation<S: Simd>(contacts: Contacts<S>) -> Vectors<S> {
    contacts.push * (splat(contacts.weight.simd, 1.0) / (contacts.weight * 1.0).max(1.0))
}

/// From 0 for an agent that stands to 1 for one at full speed.
#[inline(always)]
pub fn pace<S: Simd>(simd: S, state: &State) -> Floats<S> {
    let pace = (load(simd, &state.throttle) - IDLE_THROTTLE) * (1.0 / (1.0 - IDLE_THROTTLE));
    only(load(simd, &state.speed).simd_gt(0.0), pace.max(0.0))
}

/// Walk cycles a second.
#[inline(always)]
pub fn gait_rate<S: Simd>(state: &State, radius: Floats<S>) -> Floats<S> {
    let simd = radius.simd;
    (pace(simd, state) * load(simd, &state.speed) / (radius * STRIDE + TINY)).max(IDLE_GAIT)
}
