//! Who has nothing to do, and on which patches of ground nobody may sleep.
//!
//! Round each restless agent lies a ring of patches that are awake, and round that a ring that is
//! asleep but still ticked. So those who move only ever touch bodies that the tick knows.
//!
//! Nobody sleeps within sight or attack range of an enemy, whatever lies between them. So a door
//! that opens, or ground that is lowered, needs to wake nobody.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};
use glam::{IVec2, Vec2};

use crate::crowd::bodies::Bodies;
use crate::crowd::bodies::attributes::{AttributeBlock, IDLE_THROTTLE, flag};
use crate::crowd::bodies::sleepers::Sleepers;
use crate::crowd::bodies::status::{
    ALARM, Activity, IMPATIENCE, IN_PACK, IN_REACH, INTEREST, who_has,
};
use crate::crowd::bodies::walk_cycle;
use crate::crowd::geometry::bounds::Bounds;
use crate::crowd::geometry::circle::Circle;
use crate::crowd::geometry::lanes::{Bits, LANES, Mask, Vectors, lane_groups, load, set_lanes};
use crate::crowd::geometry::patches::{PatchSet, PatchSide};
use crate::crowd::routing::participants::Participants;
use crate::crowd::routing::roles::{Roles, rest};
use crate::crowd::workers::Workers;
use crate::crowd::{Crowd, CrowdId, Crowds};

/// A throttle takes over a second to fall this low.
const STILL_THROTTLE: f32 = IDLE_THROTTLE + 0.02;
/// One in a hundred of a pack rocks on the spot for ever, and would keep all the others awake. It
/// stays under this throttle, this much of a second's walk in a step, and this part of a turn.
const FIDGET_THROTTLE: f32 = IDLE_THROTTLE + 0.2;
const FIDGET_SECONDS: f32 = 0.01;
const FIDGET_TURN: f32 = 0.001;
/// The blocks that a thread takes at a time.
const STRETCH: usize = 1024;
const COUNTDOWNS: u32 = 0x00ff_ffff;
/// With more ground in sight than this, in words of a [`PatchSet`], all of it counts as stirred.
const MOST_WORDS: u64 = 1 << 16;

#[derive(Default)]
pub struct WakeMap {
    /// Where nobody sleeps.
    stirred: PatchSet,
    /// Where every body is ticked.
    pub watched: PatchSet,
    pub is_everywhere: bool,
    restless: PatchSet,
    /// Where some are drowsy and have not fallen asleep.
    dozing: PatchSet,
    /// For each team, where it has drowsy agents that are ticked. Empty with no enemies.
    drowsy: Vec<PatchSet>,
    /// The ground within reach of one of those teams.
    in_reach: PatchSet,
    words: u64,
    stretches: Vec<Findings>,
}

/// What one thread has found in a stretch of the bodies.
#[derive(Default)]
struct Findings {
    restless: PatchSet,
    dozing: PatchSet,
    drowsy: Vec<PatchSet>,
    /// Too large to sleep.
    giants: Vec<Circle>,
}

impl Findings {
    #[inline(always)]
    fn gather<S: Simd>(
        &mut self,
        simd: S,
        (bodies, crowds, roles): (&Bodies, &Crowds, &Roles),
        first_block: usize,
        pressed: impl Fn(usize) -> u8,
    ) {
        self.restless.clear();
        self.dozing.clear();
        self.giants.clear();
        clear_for_teams(&mut self.drowsy, roles);
        let list = &bodies.active;
        for (block, attributes) in list
            .attributes
            .iter()
            .enumerate()
            .skip(first_block)
            .take(STRETCH)
        {
            let position = list.positions.block(simd, block);
            let radius = load(simd, &list.radii.0[block]);
            let rests = (roles.of_block(simd, &list.owners[block])).bits(simd, |role| role.rests);
            let is_there = radius.simd_gt(0.0);
            let is_large = radius.simd_gt(bodies.sleepers.largest_radius());
            let is_pressed = Mask::from_bitmask(simd, pressed(block).into());
            let is_drowsy = who_is_drowsy(attributes, rests, is_pressed) & !is_large;
            let patches = bodies.sleepers.side.patches_at(position);
            self.restless.insert_lanes(patches, is_there & !is_drowsy);
            let is_awake = attributes.lacks(simd, flag::ASLEEP);
            self.dozing
                .insert_lanes(patches, is_there & is_drowsy & is_awake);
            if roles.teams.len() > 1 {
                for (slot, lanes) in lane_groups(Bits::load_array(simd, list.owners[block].crowd)) {
                    let lanes = lanes & is_there & is_drowsy;
                    if lanes.any_true() {
                        self.drowsy[roles.team_index(&crowds[CrowdId(slot)])]
                            .insert_lanes(patches, lanes);
                    }
                }
            }
            for lane in set_lanes(is_large.to_bitmask()) {
                self.giants.push(list.outline(block * LANES + lane));
            }
        }
    }
}

impl WakeMap {
    /// `pressed` gives the lanes of a block that are in the midst of being pushed apart.
    pub fn find(
        &mut self,
        (level, workers): (Level, &mut Workers),
        (bodies, crowds): (&Bodies, &Crowds),
        (roles, participants): (&Roles, &Participants),
        pressed: impl Fn(usize) -> u8 + Sync,
    ) {
        for set in [
            &mut self.stirred,
            &mut self.watched,
            &mut self.restless,
            &mut self.dozing,
        ] {
            set.clear();
        }
        clear_for_teams(&mut self.drowsy, roles);
        (self.words, self.is_everywhere) = (0, false);
        let side = bodies.sleepers.side;
        let reaches = crowds.enabled().map(|(_, crowd)| reach_of(crowd));
        let enemy_range = reaches.reduce(f32::max).filter(|_| roles.teams.len() > 1);
        let mut stretches = std::mem::take(&mut self.stretches);
        stretches.resize_with(bodies.active.blocks().div_ceil(STRETCH), Findings::default);
        workers.for_each(stretches.iter_mut().enumerate(), |(index, findings)| {
            dispatch!(level, simd => findings.gather(simd, (bodies, crowds, roles), index * STRETCH, &pressed));
        });
        for findings in &stretches {
            self.restless.insert_all(&findings.restless);
            self.dozing.insert_all(&findings.dozing);
            for (all, found) in self.drowsy.iter_mut().zip(&findings.drowsy) {
                all.insert_all(found);
            }
            for giant in &findings.giants {
                let reach = 2.0 * giant.radius + enemy_range.unwrap_or(0.0);
                self.stir_round(side, Circle::new(giant.center, reach));
            }
        }
        self.stretches = stretches;
        self.add_targets(side, crowds, participants);
        if let Some(reach) = enemy_range {
            let reach = side.patch_at(Vec2::splat(reach)) + 2;
            self.add_active_enemies(reach);
            for (index, &team) in roles.teams.iter().enumerate() {
                let is_enemy = |slot| crowds[CrowdId(slot)].settings.rules.team != team;
                self.add_enemies_of_idle(index, reach, &bodies.sleepers, is_enemy);
            }
        }
        self.stirred.insert_round(&self.restless);
        self.watched.insert_round(&self.stirred);
        self.watched.insert_round(&self.dozing);
    }

    #[inline]
    pub fn stirs(&self, patch: IVec2) -> bool {
        self.is_everywhere || self.stirred.contains(patch)
    }

    #[inline]
    pub fn watches(&self, patch: IVec2) -> bool {
        self.is_everywhere || self.watched.contains(patch)
    }

    /// The ground from which a target can be noticed, or which an obstacle covers.
    fn add_targets(&mut self, side: PatchSide, crowds: &Crowds, participants: &Participants) {
        for pusher in &participants.pushers {
            self.stir_round(side, pusher.outline);
        }
        for (_, crowd) in crowds.enabled() {
            let reach = reach_of(crowd);
            for target in &crowd.targets {
                self.stir_round(side, Circle::new(target.center, target.radius + reach));
            }
        }
    }

    /// Any restless agent may be a sleeper's foe. `reach` is in patches.
    fn add_active_enemies(&mut self, reach: IVec2) {
        let restless = std::mem::take(&mut self.restless);
        (restless.areas()).for_each(|[first, last]| self.stir([first - reach, last + reach]));
        self.restless = restless;
    }

    /// Stirs the patches that hold enemies within `reach` patches of the drowsy agents of one team.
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
        for area in self.drowsy[team]
            .areas()
            .map(|[first, last]| [first - reach, last + reach])
        {
            words += PatchSet::words_in(area);
            if words > MOST_WORDS {
                self.is_everywhere = true;
                return;
            }
            self.in_reach.insert_area(area);
        }
        for (_, enemies) in self
            .drowsy
            .iter()
            .enumerate()
            .filter(|&(other, _)| other != team)
        {
            (self.in_reach.shared_with(enemies)).for_each(|patch| self.stirred.insert(patch));
        }
        if !sleepers.crowds().any(&is_enemy) {
            return;
        }
        let list = &sleepers.list;
        for patch in self.in_reach.shared_with(sleepers.patches()) {
            let mut places = sleepers.runs_in(patch).flatten();
            if places.any(|place| list.is_occupied(place) && is_enemy(list.crowd(place))) {
                self.stirred.insert(patch);
            }
        }
    }

    /// With a patch to spare, for the sleepers' own size and for what moves before the next look.
    fn stir_round(&mut self, side: PatchSide, outline: Circle) {
        self.stir(side.patches_in(Bounds::at(outline.center).grown(outline.radius + side.0)));
    }

    fn stir(&mut self, area: [IVec2; 2]) {
        self.words = self.words.saturating_add(PatchSet::words_in(area));
        self.is_everywhere |= self.words > MOST_WORDS;
        if !self.is_everywhere {
            self.stirred.insert_area(area);
        }
    }
}

fn clear_for_teams(sets: &mut Vec<PatchSet>, roles: &Roles) {
    let count = Some(roles.teams.len()).filter(|&count| count > 1);
    sets.resize_with(count.unwrap_or(0), PatchSet::default);
    sets.iter_mut().for_each(PatchSet::clear);
}

/// How far its agents see or strike.
fn reach_of(crowd: &Crowd) -> f32 {
    let kinds = crowd.settings.kinds.iter();
    let reaches = kinds.map(|kind| {
        kind.sight_range
            .max(kind.attack.map_or(0.0, |attack| attack.range))
    });
    reaches.fold(0.0, f32::max)
}

/// Those who would get nowhere in further ticks. `rests` holds the bits of [`rest`].
#[inline(always)]
fn who_is_drowsy<S: Simd>(
    attributes: &AttributeBlock,
    rests: Bits<S>,
    is_pressed: Mask<S>,
) -> Mask<S> {
    let simd = rests.simd;
    let (statuses, throttle) = (
        Bits::load_array(simd, attributes.status),
        load(simd, &attributes.throttle),
    );
    let moved = Vectors::load(simd, &attributes.moved_x, &attributes.moved_y);
    let (motion, turn) = (
        moved.x.abs().max(moved.y.abs()),
        load(simd, &attributes.turned).abs(),
    );

    let walks = who_has(
        Bits::load_array(simd, attributes.walk_cycle),
        walk_cycle::WEIGHT,
    ) & attributes.lacks(simd, flag::FROZEN);
    let is_still = (motion + turn).simd_eq(0.0) & throttle.simd_le(STILL_THROTTLE) & !walks;
    let is_idle = (Activity::Stand.who(statuses) & who_has(rests, rest::STANDING))
        | (Activity::Follow.who(statuses) & who_has(rests, rest::AIMLESS));

    let is_packed = Activity::Follow.who(statuses)
        & who_has(rests, rest::IN_A_PACK)
        & who_has(statuses, IN_PACK);
    let only_fidgets = motion.simd_le(load(simd, &attributes.speed) * FIDGET_SECONDS)
        & turn.simd_le(FIDGET_TURN)
        & throttle.simd_le(FIDGET_THROTTLE);

    let is_busy = who_has(
        statuses,
        IN_REACH | IMPATIENCE.bits() | INTEREST.bits() | ALARM.bits(),
    ) | !attributes.lacks(simd, COUNTDOWNS);
    ((is_idle & is_still) | (is_packed & (is_still | (only_fidgets & !is_pressed)))) & !is_busy
}
