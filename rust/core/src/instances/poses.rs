//! Works out the position and pose of agents and corpses at a time between two steps.

use std::sync::LazyLock;

use fearless_simd::prelude::*;
use glam::Vec2;

use super::chunks::Chunks;
use super::view::View;
use crate::crowd::air::lift::{Lift, Pose};
use crate::crowd::animations::Playback;
use crate::crowd::bodies::Bodies;
use crate::crowd::bodies::attributes::{flag, timer};
use crate::crowd::bodies::list::{BodyList, CHUNK, NOWHERE};
use crate::crowd::bodies::{tint, walk_cycle};
use crate::crowd::combat::corpses::{Corpse, LONGEST_FALL};
use crate::crowd::geometry::lanes::{
    Bits, Floats, LANES, Lanes, Mask, TINY, Vectors, lane_groups, load, only, splat,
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
/// The seconds in which a corpse fades out.
const FADE_OUT_TIME: f32 = 0.675;
/// The angle of a fallen corpse, in turns. It is a little less than a quarter turn, which keeps a
/// flat back above the ground.
const FALLEN_ANGLE: f32 = 0.235;

/// The pace in the custom data of an agent that climbs, and of one that falls.
const CLIMBING_PACE: f32 = 2.0;
const FALLING_PACE: f32 = -1.0;

/// The bodies of one crowd. The blocks of the living agents come first, and the corpses follow in
/// blocks of eight.
#[derive(Clone, Copy)]
pub struct DrawnBodies<'a> {
    pub living: LivingBlocks<'a>,
    pub crowd: &'a Crowd,
    pub terrain: Terrain<'a>,
    /// The height of each body, which culling fills in. It is empty if all stand on level ground.
    pub rises: &'a [Lanes],
    /// The fraction of the latest step that is not shown yet.
    pub lag: f32,
    /// The crowd's corpses, from the oldest one that is still shown.
    pub corpses: &'a [Corpse],
    /// Whether each living agent is left out, by its entry. It is `None` if hidden corpses are
    /// drawn too.
    pub hidden: Option<&'a [bool]>,
    pub fall_times: &'a [f32],
    pub mesh_radius: f32,
    /// The part of the walk cycle that the clock adds, from 0 to 1.
    sway: f32,
}

/// The blocks that may hold visible agents of a crowd. Each chunk counts as [`CHUNK`] blocks.
#[derive(Clone, Copy)]
pub struct LivingBlocks<'a> {
    pub crowd: CrowdId,
    /// Whether no other crowd of the world has agents.
    pub is_alone: bool,
    pub bodies: &'a Bodies,
    pub chunks: &'a Chunks,
}

/// One block of living agents.
#[derive(Clone, Copy)]
struct LivingBlock<'a> {
    list: &'a BodyList,
    index: usize,
    /// The fraction of the block's latest move that is not shown yet.
    lag: f32,
    steps_per_move: f32,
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

impl LivingBlocks<'_> {
    #[inline(always)]
    fn blocks(&self) -> usize {
        self.chunks.list.len() * CHUNK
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

impl<'a> DrawnBodies<'a> {
    pub fn new(
        living: LivingBlocks<'a>,
        crowd: &'a Crowd,
        terrain: Terrain<'a>,
        view: &View<'a>,
    ) -> Self {
        let lag = 1.0 - view.interpolation.clamp(0.0, 1.0);
        let mut bodies = Self {
            living,
            crowd,
            terrain,
            rises: &[],
            lag,
            corpses: &[],
            hidden: None,
            fall_times: view.fall_times,
            mesh_radius: view.mesh_radius,
            sway: 0.0,
        };
        bodies.sway = (bodies.now() * SWAY_RATE).fract() as f32;
        let is_gone = |corpse: &&Corpse| !bodies.shows(corpse);
        let gone = crowd.corpses.list.iter().take_while(is_gone).count();
        bodies.corpses = &crowd.corpses.list[gone..];
        bodies
    }

    pub fn with_rises(self, rises: &'a [Lanes]) -> Self {
        Self { rises, ..self }
    }

    /// Returns `None` for a block of corpses. `block` must not lie past the end of its chunk.
    #[inline(always)]
    fn find(&self, block: usize) -> Option<LivingBlock<'a>> {
        let LivingBlocks { bodies, chunks, .. } = self.living;
        let chunk = chunks.list.get(block / CHUNK)?;
        let (list, lead, steps_per_move) = match chunk.set {
            Some(set) => (bodies.list(set), bodies.lead(set), set.steps_per_move()),
            None => (&chunks.copy, 0.0, 1.0),
        };
        Some(LivingBlock {
            list,
            index: chunk.first_block as usize + block % CHUNK,
            lag: lead + self.lag / steps_per_move,
            steps_per_move,
        })
    }

    /// Starts loading the blocks from `first` on that have `visible` bodies.
    #[inline(always)]
    pub fn prefetch(&self, first: usize, visible: &[u8]) {
        let Some(LivingBlock { list, index, .. }) = self.find(first) else {
            return;
        };
        for (index, _) in (index..).zip(visible).filter(|(_, visible)| **visible != 0) {
            list.attributes[index].prefetch();
            for column in [&list.positions.x, &list.positions.y, &list.radii] {
                branches::prefetch_read_data::<_, 0>(&raw const column.0[index]);
            }
        }
    }

    /// Returns the age at which a corpse has faded out.
    fn lifetime(&self, corpse: &Corpse) -> f32 {
        let fall = self.fall_times.get(usize::from(corpse.kind));
        fall.map_or(FALL_TIME, |fall| fall.min(LONGEST_FALL)) + corpse.lying_time
    }

    fn opacity(&self, corpse: &Corpse) -> f32 {
        ((self.lifetime(corpse) - corpse.age(self.now())) / FADE_OUT_TIME).min(1.0)
    }

    /// Returns which bodies of a block fade, or have a tint that is not opaque.
    #[inline(always)]
    pub fn translucent_lanes<S: Simd>(&self, simd: S, block: usize) -> Mask<S> {
        let fades = match self.find(block) {
            Some(LivingBlock { list, index, .. }) => {
                Bits::load_array(simd, list.attributes[index].timers) & 0xff << (8 * timer::FADE_IN)
            }
            None => Bits::load_array(
                simd,
                self.corpses_of(block)
                    .map(|corpse| (self.opacity(corpse) < 1.0).into()),
            ),
        };
        (fades | tint::transparencies(Bits::load_array(simd, self.tints(block)))).simd_ne(0)
    }

    /// Returns the packed tint of each body of a block.
    #[inline(always)]
    pub fn tints(&self, block: usize) -> Lanes<u32> {
        match self.find(block) {
            Some(LivingBlock { list, index, .. }) => list.attributes[index].tint,
            None => self.corpses_of(block).map(|corpse| corpse.tint),
        }
    }

    fn shows(&self, corpse: &Corpse) -> bool {
        corpse.age(self.crowd.clock.seconds) < self.lifetime(corpse)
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
        let sway = -seconds_ago * SWAY_RATE as f32 + self.sway;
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

    /// Returns the kind of each body in the `visible` lanes, and `u32::MAX` in the others.
    #[inline(always)]
    pub fn kinds<S: Simd>(&self, simd: S, block: usize, visible: u8) -> Bits<S> {
        let (is_visible, none) = (
            Mask::from_bitmask(simd, visible.into()),
            Bits::splat(simd, u32::MAX),
        );
        let Some(LivingBlock { list, index, .. }) = self.find(block) else {
            let kinds = self.corpses_of(block).map(|corpse| corpse.kind.into());
            return is_visible.select(Bits::load_array(simd, kinds), none);
        };
        let (squads, mut kinds) = (Bits::load_array(simd, list.owners[index].squad), none);
        for (squad, lanes) in lane_groups(is_visible.select(squads, none)) {
            if let Some(squad) = self.crowd.squads.list.get(squad) {
                kinds = lanes.select(Bits::splat(simd, squad.key.kind.into()), kinds);
            }
        }
        kinds
    }

    /// Returns each body's entry in the crowd's records.
    #[inline(always)]
    pub fn entries(&self, block: usize) -> Lanes<u32> {
        match self.find(block) {
            Some(LivingBlock { list, index, .. }) => list.owners[index].entry,
            None => self.corpses_of(block).map(|corpse| corpse.entry),
        }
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

    /// Returns a bit for each body of a block that is hidden.
    #[inline(always)]
    pub fn hidden_lanes(&self, block: usize) -> u8 {
        let are_hidden = match self.hidden {
            Some(_) if !self.is_living(block) => {
                self.corpses_of(block).map(|corpse| corpse.is_hidden)
            }
            None | Some([]) => return 0,
            Some(hidden) => self
                .entries(block)
                .map(|entry| hidden.get(entry as usize) == Some(&true)),
        };
        are_hidden
            .iter()
            .rev()
            .fold(0, |bits, &is_hidden| bits << 1 | u8::from(is_hidden))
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
        let Some(LivingBlock { list, index, .. }) = self.find(block) else {
            return self.circles(simd, block).radius;
        };
        if block % CHUNK >= self.living.chunks.list[block / CHUNK].blocks as usize {
            return splat(simd, 0.0);
        }
        let radii = load(simd, &list.radii.0[index]);
        match self.living.is_alone {
            true => radii,
            false => only(
                Bits::load_array(simd, list.owners[index].crowd).simd_eq(self.living.crowd.0),
                radii,
            ),
        }
    }

    #[inline(always)]
    pub fn circles<S: Simd>(&self, simd: S, block: usize) -> DrawnCircles<S> {
        let Some(LivingBlock {
            list,
            index: block,
            lag,
            ..
        }) = self.find(block)
        else {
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
            position: list.positions.block(simd, block) - moved * splat(simd, lag),
            radius: load(simd, &list.radii.0[block]),
        }
    }

    #[inline(always)]
    pub fn sheets(&self, block: usize) -> Lanes<u32> {
        match self.find(block) {
            Some(LivingBlock { list, index, .. }) => list.owners[index].sheets(),
            None => self.corpses_of(block).map(|corpse| corpse.sheet),
        }
    }

    /// Returns whether any body may be off the ground.
    #[inline(always)]
    pub fn has_altitudes(&self) -> bool {
        !self.crowd.lifts.is_empty() || self.crowd.corpses.heights.is_some()
    }

    /// Replaces the height of the ground in `rises` for the bodies that are off it.
    #[inline(never)]
    pub fn raise(&self, block: usize, rises: &mut Lanes) {
        if self.is_living(block) {
            for (lane, lift) in self.lifts(block) {
                rises[lane] = lift.height(self.lag, || rises[lane]);
            }
            return;
        }
        for (rise, corpse) in rises.iter_mut().zip(self.corpses_of(block)) {
            *rise = corpse
                .altitude
                .map_or(*rise, |own| own.height - own.rose * self.lag);
        }
    }

    /// Returns the lane and the lift of each living agent of a block that has one.
    #[inline]
    fn lifts(&self, block: usize) -> impl Iterator<Item = (usize, &'a Lift)> {
        let living = self.find(block).into_iter();
        let (crowd, id) = (self.crowd, self.living.crowd.0);
        living.flat_map(move |LivingBlock { list, index, .. }| {
            (0..LANES).filter_map(move |lane| {
                let place = index * LANES + lane;
                let has_one =
                    list.is_lifted(place) && list.is_occupied(place) && list.crowd(place) == id;
                Some((lane, has_one.then(|| crowd.lifts.get(&list.entry(place)))??))
            })
        })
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

    /// Returns the height of each body above the elevation's base.
    #[inline(always)]
    pub fn rises<S: Simd>(&self, simd: S, block: usize) -> Floats<S> {
        match self.rises.get(block) {
            Some(rises) => load(simd, rises),
            None => splat(simd, 0.0),
        }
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
    let earlier = (left + seconds_ago * timer::PER_SECOND as f32) * (1.0 / f32::from(full.max(1)));
    only(left.simd_gt(0.0), earlier.min(1.0))
}

#[inline(always)]
fn color<S: Simd>(tint: Bits<S>, opacity: Floats<S>) -> [Floats<S>; 4] {
    let [red, green, blue, alpha] = tint::unpack_each(tint);
    [red, green, blue, alpha * opacity]
}
