//! Reads the living agents and the corpses of a crowd as one list of blocks, at a time between two
//! steps.

use std::sync::LazyLock;

use fearless_simd::prelude::*;
use glam::Vec2;

use super::chunks::Chunks;
use super::view::View;
use crate::crowd::air::lift::Lift;
use crate::crowd::bodies::Bodies;
use crate::crowd::bodies::attributes::timer;
use crate::crowd::bodies::list::{BodyList, CHUNK, NOWHERE};
use crate::crowd::bodies::{level, tint};
use crate::crowd::combat::corpses::{Corpse, LONGEST_FALL};
use crate::crowd::geometry::lanes::{
    Bits, Floats, LANES, Lanes, Mask, Vectors, lane_groups, load, only, splat,
};
use crate::crowd::ground::terrain::Terrain;
use crate::crowd::{Crowd, CrowdId};

/// The seconds that an agent with no death clip takes to fall.
pub const FALL_TIME: f32 = 0.5;
/// The walk cycles per second of an agent that stands, which make it sway.
pub const SWAY_RATE: f64 = 0.25;
/// The seconds in which a corpse fades out.
const FADE_OUT_TIME: f32 = 0.675;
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
    pub sway: f32,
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
pub(super) struct LivingBlock<'a> {
    pub list: &'a BodyList,
    pub index: usize,
    /// The fraction of the block's latest move that is not shown yet.
    pub lag: f32,
    pub steps_per_move: f32,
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
    pub(super) fn find(&self, block: usize) -> Option<LivingBlock<'a>> {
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

    pub(super) fn opacity(&self, corpse: &Corpse) -> f32 {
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

    pub(super) fn corpse(&self, block: usize, lane: usize) -> &Corpse {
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
    #[inline(always)]
    pub(super) fn lifts(&self, block: usize) -> impl Iterator<Item = (usize, &'a Lift)> {
        let (crowd, id) = (self.crowd, self.living.crowd.0);
        let owners = self
            .find(block)
            .map(|LivingBlock { list, index, .. }| (&list.owners[index], &list.radii.0[index]));
        (0..LANES).filter_map(
            #[inline(always)]
            move |lane| {
                let (owners, radii) = owners?;
                let has_one = owners.floor[lane] & level::LIFTED << level::SHIFT != 0
                    && radii[lane] > 0.0
                    && owners.crowd[lane] == id;
                Some((
                    lane,
                    has_one.then(|| crowd.lifts.get(&owners.entry[lane]))??,
                ))
            },
        )
    }

    /// Returns the height of each body above the elevation's base.
    #[inline(always)]
    pub fn rises<S: Simd>(&self, simd: S, block: usize) -> Floats<S> {
        match self.rises.get(block) {
            Some(rises) => load(simd, rises),
            None => splat(simd, 0.0),
        }
    }

    pub(super) fn corpses_of(&self, block: usize) -> [&Corpse; LANES] {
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
