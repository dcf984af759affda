//! Works out the orientation, colour and animation state of the bodies that are drawn.

use fearless_simd::prelude::*;

use super::bodies::{DrawnBodies, LivingBlock, SWAY_RATE};
use crate::crowd::air::lift::Pose;
use crate::crowd::animations::Playback;
use crate::crowd::bodies::attributes::{flag, timer};
use crate::crowd::bodies::{tint, walk_cycle};
use crate::crowd::geometry::lanes::{
    Bits, Floats, LANES, Lanes, Mask, TINY, Vectors, lane_groups, load, only, splat,
};

/// The seconds in which the action in the custom data goes from 0 to -1 after a death.
const CORPSE_TIME: f32 = 1.5;
/// The distance that one walk cycle of a look with no clips covers, in radii.
const STRIDE: f32 = 4.5;
/// The fraction of [`CORPSE_TIME`] that a corpse takes to fall.
const FALL_FRACTION: f32 = 0.3;
/// The angle of a fallen corpse, in turns. It is a little less than a quarter turn, which keeps a
/// flat back above the ground.
const FALLEN_ANGLE: f32 = 0.235;

/// The pace in the custom data of an agent that climbs, and of one that falls.
const CLIMBING_PACE: f32 = 2.0;
const FALLING_PACE: f32 = -1.0;

/// The orientation, colour and custom data of eight bodies.
pub struct Poses<S: Simd> {
    pub facing: Vectors<S>,
    pub mirrored: Mask<S>,
    /// The cosine and sine of the angle by which a body has fallen backward, unless all stand
    /// upright.
    pub tilt: Option<Vectors<S>>,
    /// The tint and the opacity.
    pub color: [Floats<S>; 4],
    /// The walk cycle, the pace, the action (an attack from 0 to 1, or a death from 0 to -1) and
    /// the hit flash.
    pub custom: [Floats<S>; 4],
}

/// The state of eight bodies that decides how far their idle and walk clips have played.
pub struct WalkStates<S: Simd> {
    pub entry: Bits<S>,
    pub walk_cycle: Bits<S>,
    /// The distance walked in the part of the latest move that is not shown yet, in radii.
    pub unshown: Floats<S>,
    pub is_frozen: Mask<S>,
    pub are_dead: bool,
}

/// The state of one body that decides which other clips it shows.
pub struct Actions<'a> {
    pub is_frozen: bool,
    pub attacked_at: Option<f64>,
    pub plays: &'a [Option<Playback>],
    /// The seconds since the body died, or `None` if it is alive.
    pub dead_for: Option<f32>,
    /// This is `None` unless the body climbs or falls.
    pub pose: Option<Pose>,
}

impl LivingBlock<'_> {
    /// Returns [`WalkStates::unshown`].
    #[inline(always)]
    fn unshown<S: Simd>(self, facing: Vectors<S>) -> Floats<S> {
        let (simd, attributes) = (facing.x.simd, &self.list.attributes[self.index]);
        let moved = Vectors::load(simd, &attributes.moved_x, &attributes.moved_y);
        moved.dot(facing) * self.lag / (load(simd, &self.list.radii.0[self.index]) + TINY)
    }
}

impl DrawnBodies<'_> {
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
        let sway = -seconds_ago * SWAY_RATE as f32 + self.sway;
        let is_unfrozen = (timers & flag::FROZEN).simd_eq(0);
        let phase = walk_cycle::walk_phases(walk_cycles, walk_cycle::cycles_per_lap(STRIDE))
            + only(is_unfrozen, sway + radii * (1.0 / STRIDE));
        phase - phase.floor()
    }

    #[inline(always)]
    pub fn walk_states<S: Simd>(&self, block: usize, facing: Vectors<S>) -> WalkStates<S> {
        let simd = facing.x.simd;
        let (walk_cycle, timers, unshown) = match self.find(block) {
            Some(living) => {
                let attributes = &living.list.attributes[living.index];
                (
                    attributes.walk_cycle,
                    attributes.timers,
                    living.unshown(facing),
                )
            }
            None => {
                let corpses = self.corpses_of(block);
                (
                    corpses.map(|corpse| corpse.walk_cycle),
                    corpses.map(|corpse| corpse.timers),
                    splat(simd, 0.0),
                )
            }
        };
        let is_frozen = (Bits::load_array(simd, timers) & flag::FROZEN).simd_ne(0);
        WalkStates {
            entry: Bits::load_array(simd, self.entries(block)),
            walk_cycle: Bits::load_array(simd, walk_cycle),
            unshown: only(!is_frozen, unshown),
            is_frozen,
            are_dead: !self.is_living(block),
        }
    }

    /// Returns false if no body of the block can have any [`Actions`].
    #[inline(always)]
    pub fn may_have_actions(&self, block: usize) -> bool {
        !self.is_living(block) || !self.crowd.animations.is_empty() || !self.crowd.lifts.is_empty()
    }

    #[inline(always)]
    pub fn actions(&self, block: usize, lane: usize) -> Actions<'_> {
        let Some(LivingBlock { list, index, .. }) = self.find(block) else {
            let corpse = self.corpse(block, lane);
            return Actions {
                is_frozen: corpse.timers & flag::FROZEN != 0,
                attacked_at: corpse.animation.attacked_at,
                plays: &corpse.animation.plays,
                dead_for: Some(corpse.age(self.now())),
                pose: None,
            };
        };
        let (animations, entry) = (&self.crowd.animations, list.owners[index].entry[lane]);
        let lift = list
            .is_lifted(index * LANES + lane)
            .then(|| self.crowd.lifts.get(&entry));
        Actions {
            is_frozen: list.attributes[index].timers[lane] & flag::FROZEN != 0,
            attacked_at: animations.attacked_at(entry),
            plays: animations.plays(entry).map_or(&[], |plays| plays),
            dead_for: None,
            pose: lift
                .flatten()
                .map(|lift| lift.pose)
                .filter(|pose| pose.climb + pose.fall > 0.0),
        }
    }

    /// Returns each field of the agents' [`Pose`]s, unless none of them has one.
    #[inline(never)]
    fn lifted_poses(&self, block: usize) -> Option<[Lanes; 4]> {
        let mut poses = None::<[Lanes; 4]>;
        for (lane, lift) in self.lifts(block) {
            let (
                Pose {
                    climb,
                    fall,
                    lean,
                    cycle,
                },
                all,
            ) = (lift.pose, poses.get_or_insert_default());
            (all.iter_mut().zip([climb, fall, lean, cycle])).for_each(|(all, own)| all[lane] = own);
        }
        poses
    }

    #[inline(always)]
    pub fn poses<S: Simd>(&self, simd: S, block: usize) -> Poses<S> {
        let mut poses = self.poses_on_ground(simd, block);
        if !self.crowd.lifts.is_empty()
            && let Some([climb, fall, lean, cycle]) = &self.lifted_poses(block)
        {
            let (cycle, pace) = (poses.custom[0] + load(simd, cycle), poses.custom[1]);
            let pace = pace + (-pace + CLIMBING_PACE) * load(simd, climb);
            poses.custom[0] = cycle - cycle.floor();
            poses.custom[1] = pace + (-pace + FALLING_PACE) * load(simd, fall);
            poses.tilt = Some(Vectors::from_turns(-load(simd, lean)));
        }
        poses
    }

    #[inline(always)]
    fn poses_on_ground<S: Simd>(&self, simd: S, block: usize) -> Poses<S> {
        let Some(
            living @ LivingBlock {
                list,
                index: block,
                lag,
                steps_per_move,
            },
        ) = self.find(block)
        else {
            return self.corpse_poses(simd, block);
        };
        let attributes = &list.attributes[block];
        let seconds_ago = lag * steps_per_move * self.crowd.clock.latest_step;
        let timers = Bits::load_array(simd, attributes.timers);
        let facing = Vectors::from_turns(
            load(simd, &attributes.heading) - load(simd, &attributes.turned) * lag,
        );
        let unshown = living.unshown(facing);
        let walk_cycles = Bits::load_array(simd, attributes.walk_cycle);
        let attack = time_left(timers, timer::ATTACK, timer::ATTACK_TIME, seconds_ago);
        let [fade_in, flash] = self.fade_and_flash(living, timers, seconds_ago);
        Poses {
            facing,
            mirrored: (timers & flag::MIRRORED).simd_ne(0),
            tilt: None,
            color: color(Bits::load_array(simd, attributes.tint), -fade_in + 1.0),
            custom: [
                self.walk_phase(walk_cycles, timers, -unshown, splat(simd, 0.0)),
                attributes.pace(simd),
                only(attack.simd_gt(0.0), -attack + 1.0),
                flash,
            ],
        }
    }

    /// Returns the shares of the fade-in and of the hit flash that were left `seconds_ago`.
    #[inline(always)]
    fn fade_and_flash<S: Simd>(
        &self,
        living: LivingBlock,
        timers: Bits<S>,
        seconds_ago: f32,
    ) -> [Floats<S>; 2] {
        const BOTH: u32 = 0xff << (8 * timer::FADE_IN) | 0xff << (8 * timer::FLASH);
        let (simd, has_either) = (timers.simd, (timers & BOTH).simd_ne(0));
        let mut shares = [splat(simd, 0.0); 2];
        if has_either.any_true() {
            let squads = Bits::load_array(simd, living.list.owners[living.index].squad);
            for (squad, lanes) in
                lane_groups(has_either.select(squads, Bits::splat(simd, u32::MAX)))
            {
                let Some(squad) = self.crowd.squads.list.get(squad) else {
                    continue;
                };
                let kind = self.crowd.kind(squad.key.kind);
                let fade_in = time_left(
                    timers,
                    timer::FADE_IN,
                    timer::of_seconds(kind.fade_in_time),
                    seconds_ago,
                );
                let flash = time_left(
                    timers,
                    timer::FLASH,
                    timer::of_seconds(kind.flash_time),
                    seconds_ago,
                );
                shares = [
                    lanes.select(fade_in, shares[0]),
                    lanes.select(flash, shares[1]),
                ];
            }
        }
        shares
    }

    #[inline(always)]
    fn corpse_poses<S: Simd>(&self, simd: S, block: usize) -> Poses<S> {
        let corpses = self.corpses_of(block);
        let age = load(simd, &corpses.map(|corpse| corpse.age(self.now())));
        let progress = age * (1.0 / CORPSE_TIME);
        let fall = (progress * (1.0 / FALL_FRACTION)).min(1.0);
        let opacity = load(simd, &corpses.map(|corpse| self.opacity(corpse)));
        let flash_time = load(
            simd,
            &corpses.map(|corpse| self.crowd.kind(corpse.kind).flash_time),
        );
        let timers = Bits::load_array(simd, corpses.map(|corpse| corpse.timers));
        let tint = Bits::load_array(simd, corpses.map(|corpse| corpse.tint));
        let walk_cycles = Bits::load_array(simd, corpses.map(|corpse| corpse.walk_cycle));
        Poses {
            facing: Vectors::from_turns(load(simd, &corpses.map(|corpse| corpse.heading))),
            mirrored: (timers & flag::MIRRORED).simd_ne(0),
            tilt: Some(Vectors::from_turns(fall * fall * FALLEN_ANGLE)),
            color: color(tint, opacity),
            custom: [
                self.walk_phase(walk_cycles, timers, splat(simd, 0.0), age),
                splat(simd, 0.0),
                -progress.max(0.001).min(1.0),
                ((flash_time - age) / (flash_time + TINY)).max(0.0),
            ],
        }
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
    let earlier = (left + seconds_ago * timer::PER_SECOND as f32) * (1.0 / f32::from(full.max(1)));
    only(left.simd_gt(0.0), earlier.min(1.0))
}

#[inline(always)]
fn color<S: Simd>(tint: Bits<S>, opacity: Floats<S>) -> [Floats<S>; 4] {
    let [red, green, blue, alpha] = tint::unpack_each(tint);
    [red, green, blue, alpha * opacity]
}
