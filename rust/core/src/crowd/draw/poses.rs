//! How agents and corpses look at one moment between two steps.

use std::ops::Range;
use std::sync::LazyLock;

use fearless_simd::prelude::*;

use crate::crowd::ground::relief::Relief;
use crate::crowd::plane::lanes::{Bits, Floats, LANES, Lanes, Mask, Vectors, load, only, splat};
use crate::crowd::state::acts::Play;
use crate::crowd::state::attributes::{flag, timer};
use crate::crowd::state::body_list::{BodyList, NOWHERE};
use crate::crowd::state::corpses::{CORPSE_TIME, Corpse};
use crate::crowd::state::crowds::{CrowdId, CrowdState};
use crate::crowd::state::sleepers::Sleepers;

/// The share of a corpse's usual time that it spends falling, and the share after which it fades.
const FALLING: f32 = 0.3;
const FADING_FROM: f32 = 0.55;
/// A little short of a quarter turn, which keeps a flat back above the ground.
const FALLEN: f32 = 0.235;

/// The living agents' blocks, then the corpses in blocks of eight.
#[derive(Clone, Copy)]
pub struct Cast<'a> {
    pub living: Living<'a>,
    pub crowd: &'a CrowdState,
    pub relief: Relief<'a>,
    /// Of the ground under each block, once culling has found them. Empty on level ground.
    pub rises: &'a [Lanes],
    /// The share of the latest step that is not shown yet.
    pub lag: f32,
    /// What the clock adds to every walk cycle.
    pub sway: f32,
}

/// A crowd's ticked blocks, then those blocks of the sleepers that may be in view.
#[derive(Clone, Copy)]
pub struct Living<'a> {
    pub crowd: CrowdId,
    ticked: &'a BodyList,
    first_ticked: usize,
    ticked_blocks: usize,
    pub sleepers: &'a Sleepers,
    /// Other crowds may have lanes in them.
    pub sleeping_blocks: &'a [u32],
}

impl<'a> Living<'a> {
    pub fn of(
        crowd: CrowdId,
        (ticked, blocks): (&'a BodyList, Range<usize>),
        sleepers: &'a Sleepers,
    ) -> Self {
        Self {
            crowd,
            ticked,
            first_ticked: blocks.start,
            ticked_blocks: blocks.len(),
            sleepers,
            sleeping_blocks: &[],
        }
    }

    #[inline(always)]
    fn blocks(&self) -> usize {
        self.ticked_blocks + self.sleeping_blocks.len()
    }

    /// The list that holds one of its blocks, and where.
    #[inline(always)]
    fn find(&self, block: usize) -> Option<(&'a BodyList, usize)> {
        match block.checked_sub(self.ticked_blocks) {
            None => Some((self.ticked, self.first_ticked + block)),
            Some(index) => Some((
                &self.sleepers.list,
                *self.sleeping_blocks.get(index)? as usize,
            )),
        }
    }
}

/// Where eight bodies are drawn.
#[derive(Clone, Copy)]
pub struct Spots<S: Simd> {
    pub position: Vectors<S>,
    /// Zero where there is nobody.
    pub radius: Floats<S>,
}

/// The rest of how they look.
pub struct Poses<S: Simd> {
    pub facing: Vectors<S>,
    pub mirrored: Mask<S>,
    /// The cosine and sine of how far a body has fallen over backward.
    pub tilt: Vectors<S>,
    /// The tint and the opacity.
    pub color: [Floats<S>; 4],
    /// The walk cycle, the pace, the action (an attack from 0 to 1, a death from 0 to -1) and the
    /// flash of a hit.
    pub custom: [Floats<S>; 4],
}

/// What the clips of one body go by.
pub struct Performer<'a> {
    pub entry: u32,
    pub footwork: u32,
    /// The radii that it walked in the part of the latest step that is not shown yet.
    pub unshown: f32,
    pub is_frozen: bool,
    pub swung_at: Option<f64>,
    pub plays: &'a [Option<Play>],
    /// In seconds.
    pub dead_for: Option<f32>,
}

impl Cast<'_> {
    /// The moment that is shown, on the crowd's clock.
    #[inline(always)]
    pub fn now(&self) -> f64 {
        self.crowd.clock.seconds - f64::from(self.lag * self.crowd.clock.latest_step)
    }

    pub fn is_living(&self, block: usize) -> bool {
        block < self.living.blocks()
    }

    /// Of a body that is there.
    #[inline(always)]
    pub fn kind_and_entry(&self, block: usize, lane: usize) -> (u8, u32) {
        match self.living.find(block) {
            Some((list, block)) => (
                self.crowd.squads.list[list.owners[block].squad[lane]]
                    .key
                    .kind,
                list.owners[block].entry[lane],
            ),
            None => (
                self.corpse(block, lane).kind,
                self.corpse(block, lane).entry,
            ),
        }
    }

    #[inline(always)]
    pub fn performer(&self, block: usize, lane: usize, facing: glam::Vec2) -> Performer<'_> {
        let Some((list, block)) = self.living.find(block) else {
            let corpse = self.corpse(block, lane);
            return Performer {
                entry: corpse.entry,
                footwork: corpse.footwork,
                unshown: 0.0,
                is_frozen: corpse.timers & flag::FROZEN != 0,
                swung_at: corpse.act.swung_at,
                plays: &corpse.act.plays,
                dead_for: Some((corpse.age - self.lag * self.crowd.clock.latest_step).max(0.0)),
            };
        };
        let (attributes, entry) = (&list.attributes[block], list.owners[block].entry[lane]);
        let is_frozen = attributes.timers[lane] & flag::FROZEN != 0;
        let forward = attributes.moved_x[lane] * facing.x + attributes.moved_y[lane] * facing.y;
        Performer {
            entry,
            footwork: attributes.footwork[lane],
            unshown: if is_frozen {
                0.0
            } else {
                forward * self.lag / list.radii.0[block][lane]
            },
            is_frozen,
            swung_at: self.crowd.acts.swung_at(entry),
            plays: self.crowd.acts.plays(entry).map_or(&[], |plays| plays),
            dead_for: None,
        }
    }

    fn corpse(&self, block: usize, lane: usize) -> &Corpse {
        &self.crowd.corpses[(block - self.living.blocks()) * LANES + lane]
    }

    pub fn blocks(&self) -> usize {
        self.living.blocks() + self.crowd.corpses.len().div_ceil(LANES)
    }

    #[inline(always)]
    pub fn radii<S: Simd>(&self, simd: S, block: usize) -> Floats<S> {
        match self.living.find(block) {
            Some((list, at)) if block < self.living.ticked_blocks => load(simd, &list.radii.0[at]),
            Some((list, at)) => {
                let is_own =
                    Bits::load_array(simd, list.owners[at].crowd).simd_eq(self.living.crowd.0);
                only(is_own, load(simd, &list.radii.0[at]))
            }
            None => self.spots(simd, block).radius,
        }
    }

    #[inline(always)]
    pub fn spots<S: Simd>(&self, simd: S, block: usize) -> Spots<S> {
        let lag = splat(simd, self.lag);
        let Some((list, block)) = self.living.find(block) else {
            let corpses = self.corpses_of(block);
            let position = corpses.map(|corpse| corpse.position - corpse.moved * self.lag);
            return Spots {
                position: Vectors::load(simd, &position.map(|at| at.x), &position.map(|at| at.y)),
                radius: load(simd, &corpses.map(|corpse| corpse.radius)),
            };
        };
        let attributes = &list.attributes[block];
        let moved = Vectors::load(simd, &attributes.moved_x, &attributes.moved_y);
        Spots {
            position: list.positions.block(simd, block) - moved * lag,
            radius: load(simd, &list.radii.0[block]),
        }
    }

    /// How far above the elevation's base they stand.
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
        let gait =
            load(simd, &attributes.gait) + self.sway - attributes.gait_rate(radius) * seconds_ago;
        let attack = time_left(timers, timer::ATTACK, timer::ATTACK_TIME, seconds_ago);
        let fade_in = time_left(timers, timer::FADE_IN, timer::FADE_IN_TIME, seconds_ago);
        Poses {
            facing: Vectors::from_turns(
                load(simd, &attributes.heading) - load(simd, &attributes.turned) * self.lag,
            ),
            mirrored: (timers & flag::MIRRORED).simd_ne(0),
            tilt: Vectors::splat(simd, glam::Vec2::X),
            color: color(Bits::load_array(simd, attributes.tint), -fade_in + 1.0),
            custom: [
                gait - gait.floor(),
                attributes.pace(simd),
                only(attack.simd_gt(0.0), -attack + 1.0),
                time_left(timers, timer::FLASH, timer::FLASH_TIME, seconds_ago),
            ],
        }
    }

    #[inline(always)]
    fn corpse_poses<S: Simd>(&self, simd: S, block: usize) -> Poses<S> {
        let corpses = self.corpses_of(block);
        let age = (load(simd, &corpses.map(|corpse| corpse.age))
            - self.lag * self.crowd.clock.latest_step)
            .max(0.0);
        let progress = age * (1.0 / CORPSE_TIME);
        let fall = (progress * (1.0 / FALLING)).min(1.0);
        let end = load(simd, &corpses.map(|corpse| corpse.lifetime)) / CORPSE_TIME;
        let opacity = ((end - progress) * (1.0 / (1.0 - FADING_FROM))).min(1.0);
        let flash_seconds = f32::from(timer::FLASH_TIME) / timer::PER_SECOND as f32;
        let timers = Bits::load_array(simd, corpses.map(|corpse| corpse.timers));
        Poses {
            facing: Vectors::from_turns(load(simd, &corpses.map(|corpse| corpse.heading))),
            mirrored: (timers & flag::MIRRORED).simd_ne(0),
            tilt: Vectors::from_turns(fall * fall * FALLEN),
            color: color(
                Bits::load_array(simd, corpses.map(|corpse| corpse.tint)),
                opacity,
            ),
            custom: [
                load(simd, &corpses.map(|corpse| corpse.gait)),
                splat(simd, 0.0),
                -progress.max(0.001).min(1.0),
                (-age * (1.0 / flash_seconds) + 1.0).max(0.0),
            ],
        }
    }

    fn corpses_of(&self, block: usize) -> [&Corpse; LANES] {
        static NOBODY: LazyLock<Corpse> = LazyLock::new(|| Corpse {
            position: glam::Vec2::splat(NOWHERE),
            ..Corpse::default()
        });
        let first = (block - self.living.blocks()) * LANES;
        std::array::from_fn(|lane| {
            (self.crowd.corpses.get(first + lane)).unwrap_or_else(|| &NOBODY)
        })
    }
}

#[inline(always)]
fn byte<S: Simd>(bits: Bits<S>, which: usize) -> Floats<S> {
    ((bits >> (8 * which as u32)) & 0xff)
        .cast_signed()
        .to_float()
}

/// The share of a timer that was left `seconds_ago`; zero once it has run out.
#[inline(always)]
fn time_left<S: Simd>(timers: Bits<S>, which: usize, full: u8, seconds_ago: f32) -> Floats<S> {
    let left = byte(timers, which);
    let earlier = (left + seconds_ago * timer::PER_SECOND as f32) * (1.0 / f32::from(full));
    only(left.simd_gt(0.0), earlier.min(1.0))
}

#[inline(always)]
fn color<S: Simd>(tint: Bits<S>, opacity: Floats<S>) -> [Floats<S>; 4] {
    const SCALE: f32 = 1.0 / 255.0;
    [
        byte(tint, 0) * SCALE,
        byte(tint, 1) * SCALE,
        byte(tint, 2) * SCALE,
        opacity,
    ]
}
