//! Works out which agents are idle, and in which patches of the ground agents must stay awake.
//!
//! Around each busy agent lies a ring of patches that are awake. Around that lies a ring whose
//! agents sleep but are still simulated. So a moving agent only ever touches simulated bodies.
//!
//! No agent sleeps within sight or attack range of an enemy, whatever lies between them. So nothing
//! has to be woken when a door opens or the ground is lowered.

use crate::crowd::orders::squads::Task;
use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};
use glam::{IVec2, Vec2};

use crate::crowd::bodies::BodySet;
use crate::crowd::bodies::attributes::{AttributeBlock, IDLE_THROTTLE, flag};
use crate::crowd::bodies::sleepers::Sleepers;
use crate::crowd::bodies::status::{
    ALARM, Activity, IMPATIENCE, IN_PACK, IN_REACH, INTEREST, PRESSED, who_has,
};
use crate::crowd::bodies::walk_cycle;
use crate::crowd::geometry::bounds::Bounds;
use crate::crowd::geometry::circle::Circle;
use crate::crowd::geometry::lanes::{Bits, LANES, Mask, Vectors, lane_groups, load, set_lanes};
use crate::crowd::geometry::patches::{PatchSet, PatchSide};
use crate::crowd::routing::participants::Participants;
use crate::crowd::routing::roles::{Roles, rest};
use crate::crowd::workers::Workers;
use crate::crowd::{Crowd, CrowdId, WorldState};

/// An agent counts as still below this throttle. A throttle takes over a second to fall this low.
const STILL_THROTTLE: f32 = IDLE_THROTTLE + 0.02;
/// About one agent in a hundred of a pack jitters on the spot for ever, which would keep the others
/// awake. Motion counts as jitter within these limits: the throttle, the motion of a step in
/// seconds of walking, and the rotation of a step in turns.
const JITTER_THROTTLE: f32 = IDLE_THROTTLE + 0.2;
const JITTER_SECONDS: f32 = 0.01;
const JITTER_TURN: f32 = 0.001;
/// Long strides make larger jitter, so in a band any motion below this throttle counts as jitter.
const JITTER_THROTTLE_IN_BAND: f32 = 0.9;
/// The number of blocks that a thread takes at a time.
const BLOCKS_PER_BATCH: usize = 1024;
/// The bits of the `timers` attribute that hold the three timers.
const COUNTDOWNS: u32 = 0x00ff_ffff;
/// If the ground to keep awake needs more words of a [`PatchSet`] than this, all ground is awake.
const MAX_WORDS: u64 = 1 << 16;

#[derive(Default)]
pub struct WakeMap {
    /// The patches in which no agent sleeps.
    awake: PatchSet,
    /// The patches whose bodies all have to be in the active set.
    pub simulated: PatchSet,
    /// Whether every patch counts as awake. See [`MAX_WORDS`].
    pub is_everywhere: bool,
    /// What all the batches have found together.
    found: Findings,
    /// The patches within sight or attack range of the idle agents of one team.
    in_reach: PatchSet,
    /// The total size of the areas that were added to `awake`, in words.
    words: u64,
    batches: Vec<Findings>,
}

/// The parts of the world that decide where agents may sleep.
#[derive(Clone, Copy)]
pub(super) struct WakeContext<'a> {
    pub state: &'a WorldState,
    pub roles: &'a Roles,
    pub participants: &'a Participants,
    /// Whether a deep overlap keeps an agent busy. It prevents sleep, but wakes no neighbour.
    pub heeds_overlaps: bool,
}

/// What a scan of the active bodies has found.
#[derive(Default)]
struct Findings {
    /// The patches with an agent that cannot sleep.
    busy: PatchSet,
    /// The patches with an idle agent that is not flagged as asleep yet.
    newly_idle: PatchSet,
    /// For each team, the patches with its idle agents. It is empty with fewer than two teams.
    idle: Vec<PatchSet>,
    /// The bodies that are too large to sleep.
    large_bodies: Vec<Circle>,
}

impl Findings {
    fn clear(&mut self, teams: usize) {
        self.busy.clear();
        self.newly_idle.clear();
        self.large_bodies.clear();
        let count = if teams > 1 { teams } else { 0 };
        self.idle.resize_with(count, PatchSet::default);
        self.idle.iter_mut().for_each(PatchSet::clear);
    }

    /// Scans one batch of the active bodies.
    #[inline(always)]
    fn gather<S: Simd>(&mut self, simd: S, context: WakeContext, set: BodySet, batch: usize) {
        let bodies = &context.state.bodies;
        let (list, roles) = (bodies.list(set), context.roles);
        self.clear(roles.teams.len());
        let blocks = list.attributes.iter().enumerate();
        for (block, attributes) in blocks.skip(batch * BLOCKS_PER_BATCH).take(BLOCKS_PER_BATCH) {
            let position = list.positions.block(simd, block);
            let radius = load(simd, &list.radii.0[block]);
            let rests = (roles.of_block(simd, &list.owners[block])).bits(simd, |role| role.rests);
            let is_occupied = radius.simd_gt(0.0);
            let is_large = radius.simd_gt(bodies.sleepers.largest_radius());
            let is_pressed = who_has(Bits::load_array(simd, attributes.status), PRESSED)
                & Mask::splat(simd, context.heeds_overlaps);
            let can_sleep = who_can_sleep(attributes, set, rests, is_pressed)
                & !is_large
                & !list.owners[block].who_is_lifted(simd);
            let patches = bodies.sleepers.side.patches_at(position);
            self.busy.insert_lanes(patches, is_occupied & !can_sleep);
            let is_awake = attributes.lacks(simd, flag::ASLEEP);
            self.newly_idle
                .insert_lanes(patches, is_occupied & can_sleep & is_awake);
            if roles.teams.len() > 1 {
                for (team, lanes) in lane_groups(roles.teams_in(simd, &list.owners[block])) {
                    let lanes = lanes & is_occupied & can_sleep;
                    if lanes.any_true() {
                        self.idle[team as usize].insert_lanes(patches, lanes);
                    }
                }
            }
            for lane in set_lanes(is_large.to_bitmask()) {
                self.large_bodies.push(list.outline(block * LANES + lane));
            }
        }
    }
}

impl WakeMap {
    pub(super) fn update(&mut self, level: Level, workers: &mut Workers, context: WakeContext) {
        let WorldState { bodies, crowds, .. } = context.state;
        let (teams, side) = (&context.roles.teams, bodies.sleepers.side);
        self.awake.clear();
        self.simulated.clear();
        self.found.clear(teams.len());
        (self.words, self.is_everywhere) = (0, false);
        let reaches = crowds.enabled().map(|(_, crowd)| reach_of(crowd));
        let enemy_range = reaches.reduce(f32::max).filter(|_| teams.len() > 1);

        let mut batches = std::mem::take(&mut self.batches);
        let mut used = 0;
        for set in BodySet::active().filter(|&set| bodies.list(set).blocks() > 1) {
            let own = used..used + bodies.list(set).blocks().div_ceil(BLOCKS_PER_BATCH);
            used = own.end;
            batches.resize_with(batches.len().max(used), Findings::default);
            workers.for_each(batches[own].iter_mut().enumerate(), |(batch, findings)| {
                dispatch!(level, simd => findings.gather(simd, context, set, batch));
            });
        }
        batches.truncate(used);
        for batch in &batches {
            self.found.busy.insert_all(&batch.busy);
            self.found.newly_idle.insert_all(&batch.newly_idle);
            for (all, idle) in self.found.idle.iter_mut().zip(&batch.idle) {
                all.insert_all(idle);
            }
            for body in &batch.large_bodies {
                let reach = 2.0 * body.radius + enemy_range.unwrap_or(0.0);
                self.wake_around(side, Circle::new(body.center, reach));
            }
        }
        self.batches = batches;

        self.add_targets(side, context);
        if let Some(reach) = enemy_range {
            let reach = side.patch_at(Vec2::splat(reach)) + 2;
            self.add_active_enemies(reach);
            for (index, &team) in teams.iter().enumerate() {
                let is_enemy = |slot| crowds[CrowdId(slot)].settings.rules.team != team;
                self.add_enemies_of_idle(index, reach, &bodies.sleepers, is_enemy);
            }
        }
        self.awake.insert_with_neighbours(&self.found.busy);
        self.simulated.insert_with_neighbours(&self.awake);
        self.simulated
            .insert_with_neighbours(&self.found.newly_idle);
    }

    #[inline]
    pub fn is_awake(&self, patch: IVec2) -> bool {
        self.is_everywhere || self.awake.contains(patch)
    }

    #[inline]
    pub fn is_simulated(&self, patch: IVec2) -> bool {
        self.is_everywhere || self.simulated.contains(patch)
    }

    /// Wakes the ground from which a target can be noticed, and the ground under an obstacle.
    fn add_targets(&mut self, side: PatchSide, context: WakeContext) {
        for pusher in &context.participants.pushers {
            self.wake_around(side, pusher.outline);
        }
        for (_, crowd) in context.state.crowds.enabled() {
            let reach = reach_of(crowd);
            for target in &crowd.targets {
                self.wake_around(side, Circle::new(target.center, target.radius + reach));
            }
        }
    }

    /// Wakes `reach` patches around every busy agent, because it may be an enemy of a sleeper.
    fn add_active_enemies(&mut self, reach: IVec2) {
        let busy = std::mem::take(&mut self.found.busy);
        (busy.areas()).for_each(|[first, last]| self.wake_area([first - reach, last + reach]));
        self.found.busy = busy;
    }

    /// Wakes the patches that hold enemies within `reach` patches of the idle agents of one team.
    /// Those enemies then keep the team awake in turn.
    fn add_enemies_of_idle(
        &mut self,
        team: usize,
        reach: IVec2,
        sleepers: &Sleepers,
        is_enemy: impl Fn(u32) -> bool,
    ) {
        self.in_reach.clear();
        let mut words = 0;
        for [first, last] in self.found.idle[team].areas() {
            let area = [first - reach, last + reach];
            words += PatchSet::words_in(area);
            if words > MAX_WORDS {
                self.is_everywhere = true;
                return;
            }
            self.in_reach.insert_area(area);
        }
        for (other, enemies) in self.found.idle.iter().enumerate() {
            if other != team {
                (self.in_reach.shared_with(enemies)).for_each(|patch| self.awake.insert(patch));
            }
        }
        if !sleepers.crowds().any(&is_enemy) {
            return;
        }
        let list = &sleepers.list;
        for patch in self.in_reach.shared_with(sleepers.patches()) {
            let mut places = sleepers.runs_in(patch).flatten();
            if places.any(|place| list.is_occupied(place) && is_enemy(list.crowd(place))) {
                self.awake.insert(patch);
            }
        }
    }

    /// Wakes the patches under `outline`, with a margin of one patch. The margin allows for the
    /// size of the sleepers, and for motion before the next check.
    fn wake_around(&mut self, side: PatchSide, outline: Circle) {
        self.wake_area(side.patches_in(Bounds::at(outline.center).grown(outline.radius + side.0)));
    }

    fn wake_area(&mut self, area: [IVec2; 2]) {
        self.words = self.words.saturating_add(PatchSet::words_in(area));
        self.is_everywhere |= self.words > MAX_WORDS;
        if !self.is_everywhere {
            self.awake.insert_area(area);
        }
    }
}

/// Returns the longest distance at which an agent of a crowd notices or attacks anything.
pub(super) fn reach_of(crowd: &Crowd) -> f32 {
    let has_guards = crowd
        .squads
        .list
        .iter()
        .any(|(_, squad)| squad.key.task == Task::Rest);
    crowd.settings.kinds.iter().fold(0.0, |longest, kind| {
        let attack_range = kind.attack.map_or(0.0, |attack| attack.range);
        longest.max(
            kind.sight_range
                .max(attack_range + f32::from(has_guards) * kind.guard_range),
        )
    })
}

/// Returns the agents that would not get anywhere in further substeps. `rests` holds the bits of
/// [`rest`].
#[inline(always)]
fn who_can_sleep<S: Simd>(
    attributes: &AttributeBlock,
    set: BodySet,
    rests: Bits<S>,
    is_pressed: Mask<S>,
) -> Mask<S> {
    let simd = rests.simd;
    let statuses = Bits::load_array(simd, attributes.status);
    let throttle = load(simd, &attributes.throttle);
    let moved = Vectors::load(simd, &attributes.moved_x, &attributes.moved_y);
    let motion = moved.x.abs().max(moved.y.abs());
    let turn = load(simd, &attributes.turned).abs();

    let cycles = Bits::load_array(simd, attributes.walk_cycle);
    let walks = who_has(cycles, walk_cycle::WEIGHT) & attributes.lacks(simd, flag::FROZEN);
    let is_still = (motion + turn).simd_eq(0.0) & throttle.simd_le(STILL_THROTTLE) & !walks;
    let is_idle = (Activity::Stand.who(statuses) & who_has(rests, rest::STANDING))
        | (Activity::Follow.who(statuses) & who_has(rests, rest::AIMLESS));

    let is_packed = Activity::Follow.who(statuses)
        & who_has(rests, rest::IN_A_PACK)
        & who_has(statuses, IN_PACK);
    let only_jitters = match set.is_band() {
        true => throttle.simd_le(JITTER_THROTTLE_IN_BAND),
        false => {
            motion.simd_le(load(simd, &attributes.speed) * JITTER_SECONDS)
                & turn.simd_le(JITTER_TURN)
                & throttle.simd_le(JITTER_THROTTLE)
        }
    };
    let busy_bits = IN_REACH | IMPATIENCE.bits() | INTEREST.bits() | ALARM.bits();
    let is_busy = who_has(statuses, busy_bits) | !attributes.lacks(simd, COUNTDOWNS);
    ((is_idle & is_still) | (is_packed & (is_still | (only_jitters & !is_pressed)))) & !is_busy
}
