//! Works out the position and pose of agents and corpses at a time between two steps.

use std::sync::LazyLock;

use fearless_simd::prelude::*;
use glam::Vec2;

use crate::crowd::animations::Playback;
use crate::crowd::bodies::attributes::{flag, timer};
use crate::crowd::bodies::list::{BodyList, NOWHERE};
use crate::crowd::bodies::sleepers::Sleepers;
use crate::crowd::bodies::walk_cycle;
use crate::crowd::combat::corpses::{Corpse, LONGEST_FALL};
use crate::crowd::geometry::lanes::{
    Bits, Floats, LANES, Lanes, Mask, TINY, Vectors, load, only, splat,
};
use crate::crowd::ground::terrain::Terrain;
use crate::crowd::{Crowd, CrowdId};

/// The seconds that an agent with no death clip takes to fall.
pub const FALL_TIME: f32 = 0.5;
/// The seconds in which the action in the custom data goes from 0 to -1 after a death.
const CORPSE_TIME: f32 = 1.5;
/// The distance that one walk cycle of a look with no clips covers, in radii.
const STRIDE: f32 = 4.5;
/// The walk cycles per second of an agent that stands, which make it sway.
const SWAY_RATE: f64 = 0.25;
/// The fraction of [`CORPSE_TIME`] that a corpse takes to fall.
const FALL_FRACTION: f32 = 0.3;
/// A corpse that lasts for [`CORPSE_TIME`] starts to fade after this fraction of it.
const FADING_FROM: f32 = 0.55;
/// The angle of a fallen corpse, in turns. It is a little less than a quarter turn, which keeps a
/// flat back above the ground.
const FALLEN_ANGLE: f32 = 0.235;

/// The bodies of one crowd. The blocks of the living agents come first, and the corpses follow in
/// blocks of eight.
#[derive(Clone, Copy)]
pub struct DrawnBodies<'a> {
    pub living: LivingBlocks<'a>,
    pub crowd: &'a Crowd,
    pub terrain: Terrain<'a>,
    /// The height of the ground under each body, which culling fills in. It is empty on level
    /// ground.
    pub rises: &'a [Lanes],
    /// The fraction of the latest step that is not shown yet.
    pub lag: f32,
    /// The crowd's corpses, from the oldest one that is still shown.
    pub corpses: &'a [Corpse],
    pub fall_times: &'a [f32],
}

/// The ticked blocks of a crowd, followed by the blocks of sleeping agents that may be visible.
#[derive(Clone, Copy)]
pub struct LivingBlocks<'a> {
    pub crowd: CrowdId,
    pub active: &'a BodyList,
    pub first_active: usize,
    pub active_blocks: usize,
    pub sleepers: &'a Sleepers,
    /// These blocks may also hold agents of other crowds.
    pub sleeping_blocks: &'a [u32],
}

impl<'a> LivingBlocks<'a> {
    #[inline(always)]
    fn blocks(&self) -> usize {
        self.active_blocks + self.sleeping_blocks.len()
    }

    /// Returns the list that holds `block` and its index there, or `None` for a block of corpses.
    #[inline(always)]
    fn find(&self, block: usize) -> Option<(&'a BodyList, usize)> {
        let Some(index) = block.checked_sub(self.active_blocks) else {
            return Some((self.active, self.first_active + block));
        };
        let block = *self.sleeping_blocks.get(index)?;
        Some((&self.sleepers.list, block as usize))
    }
}

/// The positions and radii at which eight bodies are drawn.
#[derive(Clone, Copy)]
pub struct DrawnCircles<S: Simd> {
    pub position: Vectors<S>,
    /// The radius is zero in an empty lane.
    pub radius: Floats<S>,
}

/// The orientation, colour and custom data of eight bodies.
pub struct Poses<S: Simd> {
    pub facing: Vectors<S>,
    pub mirrored: Mask<S>,
    /// The cosine and sine of the angle by which a body has fallen backward.
    pub tilt: Vectors<S>,
    /// The tint and the opacity.
    pub color: [Floats<S>; 4],
    /// The walk cycle, the pace, the action (an attack from 0 to 1, or a death from 0 to -1) and
    /// the hit flash.
    pub custom: [Floats<S>; 4],
}

/// The state of one body that decides which clips it shows.
pub struct AnimationInput<'a> {
    pub entry: u32,
    pub walk_cycle: u32,
    /// The distance walked in the part of the latest step that is not shown yet, in radii.
    pub unshown: f32,
    pub is_frozen: bool,
    pub attacked_at: Option<f64>,
    pub plays: &'a [Option<Playback>],
    /// The seconds since the body died, or `None` if it is alive.
    pub dead_for: Option<f32>,
}

impl<'a> DrawnBodies<'a> {
    pub fn new(
        living: LivingBlocks<'a>,
        crowd: &'a Crowd,
        terrain: Terrain<'a>,
        interpolation: f32,
        fall_times: &'a [f32],
    ) -> Self {
        let lag = 1.0 - interpolation.clamp(0.0, 1.0);
        let mut bodies = Self {
            living,
            crowd,
            terrain,
            rises: &[],
            lag,
            corpses: &[],
            fall_times,
        };
        let is_gone = |corpse: &&Corpse| !bodies.shows(corpse);
        let gone = crowd.corpses.iter().take_while(is_gone).count();
        bodies.corpses = &crowd.corpses[gone..];
        bodies
    }

    /// Returns the age at which a corpse has faded out.
    fn lifetime(&self, corpse: &Corpse) -> f32 {
        let fall = self.fall_times.get(usize::from(corpse.kind));
        fall.map_or(FALL_TIME, |fall| fall.min(LONGEST_FALL)) + corpse.lying_time
    }

    fn shows(&self, corpse: &Corpse) -> bool {
        corpse.age < self.lifetime(corpse)
    }

    /// Returns the walk cycle of a look with no clips, `seconds_ago` and after `radii` more of
    /// walking. It follows the clock too, so that a sleeping agent sways without being simulated.
    #[inline(always)]
    fn walk_phase<S: Simd>(
        &self,
        walk_cycles: Bits<S>,
        timers: Bits<S>,
        radii: Floats<S>,
        seconds_ago: Floats<S>,
    ) -> Floats<S> {
        let sway = -seconds_ago * SWAY_RATE as f32 + (self.now() * SWAY_RATE).fract() as f32;
        let is_unfrozen = (timers & flag::FROZEN).simd_eq(0);
        let phase = walk_cycle::walk_phases(walk_cycles, walk_cycle::cycles_per_lap(STRIDE))
            + only(is_unfrozen, sway + radii * (1.0 / STRIDE));
        phase - phase.floor()
    }

    /// Returns the time that is shown, on the crowd's clock.
    #[inline(always)]
    pub fn now(&self) -> f64 {
        self.crowd.clock.seconds - f64::from(self.lag * self.crowd.clock.latest_step)
    }

    pub fn is_living(&self, block: usize) -> bool {
        block < self.living.blocks()
    }

    /// Returns the kind of a body and its entry in the crowd's records. The lane must not be empty.
    #[inline(always)]
    pub fn kind_and_entry(&self, block: usize, lane: usize) -> (u8, u32) {
        let Some((list, block)) = self.living.find(block) else {
            let corpse = self.corpse(block, lane);
            return (corpse.kind, corpse.entry);
        };
        let owners = &list.owners[block];
        let squad = &self.crowd.squads.list[owners.squad[lane]];
        (squad.key.kind, owners.entry[lane])
    }

    #[inline(always)]
    pub fn animation_input(&self, block: usize, lane: usize, facing: Vec2) -> AnimationInput<'_> {
        let Some((list, block)) = self.living.find(block) else {
            let corpse = self.corpse(block, lane);
            return AnimationInput {
                entry: corpse.entry,
                walk_cycle: corpse.walk_cycle,
                unshown: 0.0,
                is_frozen: corpse.timers & flag::FROZEN != 0,
                attacked_at: corpse.animation.attacked_at,
                plays: &corpse.animation.plays,
                dead_for: Some((corpse.age - self.lag * self.crowd.clock.latest_step).max(0.0)),
            };
        };
        let (attributes, entry) = (&list.attributes[block], list.owners[block].entry[lane]);
        let is_frozen = attributes.timers[lane] & flag::FROZEN != 0;
        let forward = attributes.moved_x[lane] * facing.x + attributes.moved_y[lane] * facing.y;
        let unshown = forward * self.lag / list.radii.0[block][lane];
        let animations = &self.crowd.animations;
        AnimationInput {
            entry,
            walk_cycle: attributes.walk_cycle[lane],
            unshown: if is_frozen { 0.0 } else { unshown },
            is_frozen,
            attacked_at: animations.attacked_at(entry),
            plays: animations.plays(entry).map_or(&[], |plays| plays),
            dead_for: None,
        }
    }

    fn corpse(&self, block: usize, lane: usize) -> &Corpse {
        &self.corpses[(block - self.living.blocks()) * LANES + lane]
    }

    pub fn blocks(&self) -> usize {
        self.living.blocks() + self.corpses.len().div_ceil(LANES)
    }

    /// Returns the radii of a block. Empty lanes and agents of other crowds have a radius of zero.
    #[inline(always)]
    pub fn radii<S: Simd>(&self, simd: S, block: usize) -> Floats<S> {
        match self.living.find(block) {
            Some((list, at)) if block < self.living.active_blocks => load(simd, &list.radii.0[at]),
            Some((list, at)) => {
                let is_own =
                    Bits::load_array(simd, list.owners[at].crowd).simd_eq(self.living.crowd.0);
                only(is_own, load(simd, &list.radii.0[at]))
            }
            None => self.circles(simd, block).radius,
        }
    }

    #[inline(always)]
    pub fn circles<S: Simd>(&self, simd: S, block: usize) -> DrawnCircles<S> {
        let lag = splat(simd, self.lag);
        let Some((list, block)) = self.living.find(block) else {
            let corpses = self.corpses_of(block);
            let position = corpses.map(|corpse| corpse.position - corpse.moved * self.lag);
            return DrawnCircles {
                position: Vectors::load(simd, &position.map(|at| at.x), &position.map(|at| at.y)),
                radius: load(simd, &corpses.map(|corpse| corpse.radius)),
            };
        };
        let attributes = &list.attributes[block];
        let moved = Vectors::load(simd, &attributes.moved_x, &attributes.moved_y);
        DrawnCircles {
            position: list.positions.block(simd, block) - moved * lag,
            radius: load(simd, &list.radii.0[block]),
        }
    }

    #[inline(always)]
    pub fn sheets(&self, block: usize) -> Lanes<u32> {
        match self.living.find(block) {
            Some((list, block)) => list.owners[block].sheet,
            None => self.corpses_of(block).map(|corpse| corpse.sheet),
        }
    }

    /// Returns the height of each body's ground above the elevation's base.
    #[inline(always)]
    pub fn rises<S: Simd>(&self, simd: S, block: usize) -> Floats<S> {
        match self.rises.get(block) {
            Some(rises) => load(simd, rises),
            None => splat(simd, 0.0),
        }
    }

    #[inline(always)]
    pub fn poses<S: Simd>(&self, simd: S, block: usize) -> Poses<S> {
        let Some((list, block)) = self.living.find(block) else {
            return self.corpse_poses(simd, block);
        };
        let attributes = &list.attributes[block];
        let seconds_ago = self.lag * self.crowd.clock.latest_step;
        let timers = Bits::load_array(simd, attributes.timers);
        let radius = load(simd, &list.radii.0[block]);
        let facing = Vectors::from_turns(
            load(simd, &attributes.heading) - load(simd, &attributes.turned) * self.lag,
        );
        let moved = Vectors::load(simd, &attributes.moved_x, &attributes.moved_y);
        let unshown = moved.dot(facing) * self.lag / (radius + TINY);
        let walk_cycles = Bits::load_array(simd, attributes.walk_cycle);
        let attack = time_left(timers, timer::ATTACK, timer::ATTACK_TIME, seconds_ago);
        let fade_in = time_left(timers, timer::FADE_IN, timer::FADE_IN_TIME, seconds_ago);
        Poses {
            facing,
            mirrored: (timers & flag::MIRRORED).simd_ne(0),
            tilt: Vectors::splat(simd, Vec2::X),
            color: color(Bits::load_array(simd, attributes.tint), -fade_in + 1.0),
            custom: [
                self.walk_phase(walk_cycles, timers, -unshown, splat(simd, 0.0)),
                attributes.pace(simd),
                only(attack.simd_gt(0.0), -attack + 1.0),
                time_left(timers, timer::FLASH, timer::FLASH_TIME, seconds_ago),
            ],
        }
    }

    #[inline(always)]
    fn corpse_poses<S: Simd>(&self, simd: S, block: usize) -> Poses<S> {
        let corpses = self.corpses_of(block);
        let seconds_ago = self.lag * self.crowd.clock.latest_step;
        let age = (load(simd, &corpses.map(|corpse| corpse.age)) - seconds_ago).max(0.0);
        let progress = age * (1.0 / CORPSE_TIME);
        let fall = (progress * (1.0 / FALL_FRACTION)).min(1.0);
        let end = load(simd, &corpses.map(|corpse| self.lifetime(corpse))) / CORPSE_TIME;
        let opacity = ((end - progress) * (1.0 / (1.0 - FADING_FROM))).min(1.0);
        let flash_seconds = f32::from(timer::FLASH_TIME) / timer::PER_SECOND as f32;
        let timers = Bits::load_array(simd, corpses.map(|corpse| corpse.timers));
        let tint = Bits::load_array(simd, corpses.map(|corpse| corpse.tint));
        let walk_cycles = Bits::load_array(simd, corpses.map(|corpse| corpse.walk_cycle));
        Poses {
            facing: Vectors::from_turns(load(simd, &corpses.map(|corpse| corpse.heading))),
            mirrored: (timers & flag::MIRRORED).simd_ne(0),
            tilt: Vectors::from_turns(fall * fall * FALLEN_ANGLE),
            color: color(tint, opacity),
            custom: [
                self.walk_phase(walk_cycles, timers, splat(simd, 0.0), age),
                splat(simd, 0.0),
                -progress.max(0.001).min(1.0),
                (-age * (1.0 / flash_seconds) + 1.0).max(0.0),
            ],
        }
    }

    fn corpses_of(&self, block: usize) -> [&Corpse; LANES] {
        static EMPTY_LANE: LazyLock<Corpse> = LazyLock::new(|| Corpse {
            position: Vec2::splat(NOWHERE),
            ..Corpse::default()
        });
        let first = (block - self.living.blocks()) * LANES;
        std::array::from_fn(|lane| match self.corpses.get(first + lane) {
            Some(corpse) if self.shows(corpse) => corpse,
            _ => &*EMPTY_LANE,
        })
    }
}

#[inline(always)]
fn byte<S: Simd>(bits: Bits<S>, which: usize) -> Floats<S> {
    let byte = (bits >> (8 * which as u32)) & 0xff;
    byte.cast_signed().to_float()
}

/// Returns the fraction of a timer that was left `seconds_ago`, or zero if it has run out.
#[inline(always)]
fn time_left<S: Simd>(timers: Bits<S>, which: usize, full: u8, seconds_ago: f32) -> Floats<S> {
    let left = byte(timers, which);
    let earlier = (left + seconds_ago * timer::PER_SECOND as f32) * (1.0 / f32::from(full));
    only(left.simd_gt(0.0), earlier.min(1.0))
}

#[inline(always)]
fn color<S: Simd>(tint: Bits<S>, opacity: Floats<S>) -> [Floats<S>; 4] {
    const SCALE: f32 = 1.0 / 255.0;
    let [red, green, blue] = [byte(tint, 0), byte(tint, 1), byte(tint, 2)];
    [red * SCALE, green * SCALE, blue * SCALE, opacity]
}
