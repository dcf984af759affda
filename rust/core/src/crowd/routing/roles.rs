//! The part that each squad has in a step: its goal, its walls, its company and its habits.

use fearless_simd::prelude::*;
use rustc_hash::FxHashMap;

use super::participants::Participants;
use super::tags;
use super::tags::{FIRST_GROUP, OUTWEIGHS, PAUSED, STANDING, WADES};
use crate::crowd::bodies::list::Owners;
use crate::crowd::bodies::status::{OFF_DUTY, who_has};
use crate::crowd::geometry::circle::Circle;
use crate::crowd::geometry::lanes::{Bits, Floats, LANES, Lanes};
use crate::crowd::ground::maps::GroundMaps;
use crate::crowd::orders::squads::{Squad, Task};
use crate::crowd::{Crowd, CrowdId, Crowds, WorldState};

pub const NO_GOAL: u32 = u32::MAX;
/// As a multiple of the speed.
const MOST_STROLL_PACE: f32 = 4.0;
/// At most one in this many wades through its own company. An even mixture of sizes would sort
/// itself for minutes, and grind its small agents meanwhile.
const WADERS_ONE_IN: u32 = 5;

/// The bits of [`Role::habits`].
pub mod habit {
    /// It has more to decide than which way its field points.
    pub const THINKS: u32 = 1;
    pub const SLOWED_BY_COST: u32 = 2;
    /// Its goal is a point, where no body stops it.
    pub const STOPS_AT_GOAL: u32 = 4;
}

/// The bits of [`Role::rests`].
pub mod rest {
    /// While it stands and has noticed nothing.
    pub const STANDING: u32 = 1;
    /// It has nothing to follow.
    pub const AIMLESS: u32 = 2;
    /// While it gets nowhere in the pack at its goal.
    pub const IN_A_PACK: u32 = 4;
}

#[derive(Clone, Copy, PartialEq)]
pub struct Role {
    /// An index into [`Roles::goals`], or [`NO_GOAL`].
    pub goal: u32,
    /// The index of its walls in the ground.
    pub map: u32,
    /// Its company, team and bulk.
    pub tag: u32,
    pub habits: u32,
    /// When it may sleep.
    pub rests: u32,
    pub pack_reach: f32,
    pub keep_distance: f32,
    /// Zero if walls keep out the radius of each body.
    pub wall_radius: f32,
    /// The share of its speed at which it strolls.
    pub stroll_pace: f32,
}

/// That of a vacant place.
const NO_ROLE: Role = Role {
    goal: NO_GOAL,
    map: 0,
    tag: 0,
    habits: 0,
    rests: 0,
    pack_reach: 0.0,
    keep_distance: 0.0,
    wall_radius: 0.0,
    stroll_pace: 0.0,
};

impl Role {
    pub fn group(&self) -> usize {
        (self.tag & tags::GROUP) as usize
    }
}

/// What some squads walk to, on one field.
#[derive(Clone, Copy)]
pub struct Goal {
    /// The first of them.
    pub crowd: CrowdId,
    pub squad: u32,
    /// The index of the walls that it is planned among.
    pub plan: usize,
    /// The index of the team whose foes it leads to as well.
    pub enemies_of: Option<usize>,
    /// Whether its squads step.
    pub is_active: bool,
    /// Whether one of them has never been surveyed.
    pub is_new: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum GoalKey {
    /// Those of the crowd in this slot.
    Targets(u32),
    Spot([u32; 3]),
}

impl GoalKey {
    fn spot(Circle { center, radius }: Circle) -> Self {
        Self::Spot([center.x, center.y, radius].map(f32::to_bits))
    }
}

#[derive(Default)]
pub struct Roles {
    /// The active ones come first, in an order that a load restores.
    pub goals: Vec<Goal>,
    /// Those that have living agents, in rising order.
    pub teams: Vec<i64>,
    /// Whether any contact may need the tags.
    pub is_mixed: bool,
    /// The habits that any squad which steps has.
    pub habits: u32,
    /// Whether any squad has a wall radius of its own.
    pub has_wall_radii: bool,
    /// Whether any squad which steps may sleep.
    pub may_rest: bool,
    list: Vec<Role>,
    /// By a crowd's slot, where its squads begin in `list`.
    firsts: Vec<u32>,
    /// The one that all have, if they do.
    common: Option<Role>,
    /// A company, a bulk, how many have it, and an index into `list`.
    census: Vec<(usize, u8, u32, usize)>,
    goal_by_key: FxHashMap<(GoalKey, usize, Option<usize>, bool), u32>,
    /// By lure, layers, whether it keeps its distance, and team. With the goal of its first squad.
    groups: FxHashMap<(GoalKey, u32, bool, usize), (u32, u32)>,
}

/// One crowd, as its squads are cast.
struct Casting<'a> {
    id: CrowdId,
    crowd: &'a Crowd,
    steps: bool,
    is_paused: bool,
    team: usize,
    /// The first crowd with just the same targets, and the first with nearly the same.
    twin: u32,
    kin: u32,
}

impl Roles {
    pub fn cast(
        &mut self,
        state: &WorldState,
        participants: &Participants,
        ground: Option<&GroundMaps>,
    ) {
        let crowds = &state.crowds;
        self.begin(crowds);
        let others = || {
            crowds
                .enabled()
                .map(|(id, _)| id)
                .filter(|id| !participants.moves(id.0))
        };
        let all = || participants.movers.iter().copied().chain(others());
        for id in all() {
            let crowd = &crowds[id];
            let first_with = |matches: fn(&[Circle], &[Circle]) -> bool| {
                let other = all().find(|&other| matches(&crowds[other].targets, &crowd.targets));
                other.unwrap_or(id).0
            };
            let casting = Casting {
                id,
                crowd,
                steps: participants.moves(id.0),
                is_paused: state.clock.is_paused(crowd),
                team: self.team_index(crowd),
                twin: first_with(|one, other| one == other),
                kin: first_with(are_akin),
            };
            for (slot, squad) in crowd.squads.list.iter() {
                let role = self.role_for(&casting, slot, squad, ground);
                let index = (self.firsts[id.0 as usize] + slot) as usize;
                self.list[index] = role;
                (self.census).push((
                    role.group(),
                    tags::mass_class_in(role.tag),
                    squad.members,
                    index,
                ));
                self.habits |= if casting.steps { role.habits } else { 0 };
                self.has_wall_radii |= role.wall_radius > 0.0;
                self.may_rest |= casting.steps && role.rests != 0;
            }
        }
        self.choose_waders();
        self.compare();
    }

    fn begin(&mut self, crowds: &Crowds) {
        self.goals.clear();
        self.goal_by_key.clear();
        self.groups.clear();
        self.list.clear();
        self.census.clear();
        self.firsts.clear();
        self.firsts.resize(crowds.slots(), 0);
        self.teams.clear();
        (self.habits, self.has_wall_radii, self.may_rest) = (0, false, false);
        for (id, crowd) in crowds.iter() {
            self.firsts[id.0 as usize] = self.list.len() as u32;
            (self.list).resize(self.list.len() + crowd.squads.list.len(), NO_ROLE);
            let has_agents = crowd.records.living() > 0 && !crowd.is_disabled;
            (self.teams).extend(has_agents.then_some(crowd.settings.rules.team));
        }
        self.teams.sort_unstable();
        self.teams.dedup();
    }

    fn role_for(
        &mut self,
        casting: &Casting,
        slot: u32,
        squad: &Squad,
        ground: Option<&GroundMaps>,
    ) -> Role {
        let (crowd, task) = (casting.crowd, squad.key.task);
        let (kind, footprint) = (crowd.kind(squad.key.kind), crowd.footprint(squad.key));
        let [map, plan] = [footprint, footprint.planning()]
            .map(|footprint| ground.map_or(0, |ground| ground.index_of(footprint)));
        let (group, goal) = self.group_and_goal(casting, slot, squad, plan);
        let thinks = task != Task::Free
            || kind.has_senses()
            || kind.keep_distance > 0.0
            || self.teams.len() > 1
            || plan != map;
        let is_point = crowd.squads.leads_to_a_point(task);
        let habits = [
            (thinks, habit::THINKS),
            (
                crowd.settings.rules.cost_slows && ground.is_some(),
                habit::SLOWED_BY_COST,
            ),
            (is_point, habit::STOPS_AT_GOAL),
        ];
        Role {
            goal,
            map: map as u32,
            tag: tags::tag(
                group,
                casting.team,
                kind.mass_class().unwrap_or(squad.key.mass_class),
            ),
            habits: habits.iter().map(|&(has, bit)| u32::from(has) * bit).sum(),
            rests: self.rests_of(crowd, squad),
            pack_reach: squad.pack_reach,
            keep_distance: kind.keep_distance,
            wall_radius: kind.wall_radius.given().unwrap_or(0.0),
            stroll_pace: match task {
                Task::Free => (kind.wander_speed / kind.speed.max(1e-6)).min(MOST_STROLL_PACE),
                _ => 1.0,
            },
        }
    }

    fn rests_of(&self, crowd: &Crowd, squad: &Squad) -> u32 {
        let kind = crowd.kind(squad.key.kind);
        match squad.key.task {
            _ if !crowd.stability.settings.has_lasted() => 0,
            Task::Rest | Task::Hold => rest::STANDING,
            Task::Free if kind.has_senses() => u32::from(kind.wander_speed == 0.0) * rest::STANDING,
            Task::Free if self.teams.len() > 1 || !crowd.stability.has_steady_way() => 0,
            Task::Free if crowd.targets.is_empty() => rest::AIMLESS,
            Task::Free => rest::IN_A_PACK,
            Task::Order { .. } => 0,
        }
    }

    fn group_and_goal(
        &mut self,
        casting: &Casting,
        slot: u32,
        squad: &Squad,
        plan: usize,
    ) -> (u32, u32) {
        let (crowd, task) = (casting.crowd, squad.key.task);
        let enemies_of = (task == Task::Free && self.teams.len() > 1).then_some(casting.team);
        if casting.is_paused {
            return (PAUSED, NO_GOAL);
        } else if crowd.targets_of(squad).is_empty() && enemies_of.is_none() {
            return (STANDING, NO_GOAL);
        }
        let (goal_of, rough_goal) = match crowd.squads.end_of(task) {
            Some(end) => (GoalKey::spot(squad.destination), GoalKey::spot(end)),
            None => (
                GoalKey::Targets(casting.twin),
                GoalKey::Targets(casting.kin),
            ),
        };
        let kind = crowd.kind(squad.key.kind);
        let group_key = (
            rough_goal,
            kind.layers,
            kind.keep_distance > 0.0,
            casting.team,
        );
        if let Some(&known) = self.groups.get(&group_key).filter(|_| !casting.steps) {
            // Measured by the same field as those who step, it is comparable with them.
            return known;
        }
        let next = self.goals.len() as u32;
        let goal_key = (
            goal_of,
            plan,
            enemies_of,
            crowd.settings.rules.allows_partial_path,
        );
        let goal = match casting.steps {
            true => *self.goal_by_key.entry(goal_key).or_insert(next),
            false => next,
        };
        self.goals.extend((goal == next).then_some(Goal {
            crowd: casting.id,
            squad: slot,
            plan,
            enemies_of,
            is_active: casting.steps,
            is_new: false,
        }));
        self.goals[goal as usize].is_new |= squad.pack_reach == 0.0;
        let count = self.groups.len() as u32 % (tags::GROUP - FIRST_GROUP);
        let group = self
            .groups
            .entry(group_key)
            .or_insert((FIRST_GROUP + count, goal));
        (group.0, goal)
    }

    fn choose_waders(&mut self) {
        self.census.sort_unstable();
        for group in self.census.chunk_by(|a, b| a.0 == b.0) {
            let total: u32 = group.iter().map(|&(_, _, members, _)| members).sum();
            let (mut heavier, most) = (0, (total / WADERS_ONE_IN).max(1));
            let usual = group.iter().rev().find_map(|&(_, mass_class, members, _)| {
                heavier += members;
                (heavier > most).then_some(mass_class)
            });
            for &(_, mass_class, _, index) in group {
                let wades =
                    usual.is_some_and(|usual| mass_class.saturating_sub(usual) >= OUTWEIGHS);
                self.list[index].tag |= u32::from(wades) * WADES;
            }
        }
    }

    fn compare(&mut self) {
        let roles = || self.census.iter().map(|&(.., index)| &self.list[index]);
        let first = roles().next().copied().unwrap_or(NO_ROLE);
        let is_mixed = roles().any(|role| {
            role.habits & habit::THINKS != 0
                || role.tag & WADES != 0
                || role.group() != first.group()
        });
        // Only mixed contacts read the tag.
        let is_common = roles().all(|role| {
            *role
                == Role {
                    tag: if is_mixed { first.tag } else { role.tag },
                    ..first
                }
        });
        (self.is_mixed, self.common) = (is_mixed, is_common.then_some(first));
    }

    pub fn team_index(&self, crowd: &Crowd) -> usize {
        (self.teams).partition_point(|&team| team < crowd.settings.rules.team)
    }

    pub fn group_count(&self) -> usize {
        self.groups.len() + FIRST_GROUP as usize
    }

    /// What it gives for a vacant place means nothing.
    #[inline(always)]
    pub fn of(&self, crowd: u32, squad: u32) -> &Role {
        let index = self.firsts[crowd as usize].wrapping_add(squad);
        self.list.get(index as usize).unwrap_or(&NO_ROLE)
    }

    #[inline(always)]
    pub fn of_block<S: Simd>(&self, simd: S, owners: &Owners) -> BlockRoles<'_> {
        let is_same = |values: &Lanes<u32>| Bits::load_array_ref(simd, values).simd_eq(values[0]);
        match &self.common {
            Some(role) => BlockRoles::One(role),
            None if (is_same(&owners.crowd) & is_same(&owners.squad)).all_true() => {
                BlockRoles::One(self.of(owners.crowd[0], owners.squad[0]))
            }
            None => BlockRoles::Each(std::array::from_fn(|lane| {
                self.of(owners.crowd[lane], owners.squad[lane])
            })),
        }
    }
}

/// Crowds that step in turn see a running target at slightly different places.
pub fn are_akin(one: &[Circle], other: &[Circle]) -> bool {
    let is_near = |(one, other): (&Circle, &Circle)| {
        one.center.distance(other.center) <= one.radius + other.radius
    };
    one.len() == other.len() && one.iter().zip(other).all(is_near)
}

/// The roles of eight agents.
#[derive(Clone, Copy)]
pub enum BlockRoles<'a> {
    One(&'a Role),
    Each([&'a Role; LANES]),
}

impl BlockRoles<'_> {
    /// Those who are off duty have none.
    #[inline(always)]
    pub fn goals<S: Simd>(&self, statuses: Bits<S>) -> Bits<S> {
        let own = self.bits(statuses.simd, |role| role.goal);
        who_has(statuses, OFF_DUTY).select(Bits::splat(statuses.simd, NO_GOAL), own)
    }

    #[inline(always)]
    pub fn bits<S: Simd>(&self, simd: S, part: impl Fn(&Role) -> u32) -> Bits<S> {
        match self {
            Self::One(role) => Bits::splat(simd, part(role)),
            Self::Each(roles) => Bits::from_fn(simd, |lane| part(roles[lane])),
        }
    }

    #[inline(always)]
    pub fn floats<S: Simd>(&self, simd: S, part: impl Fn(&Role) -> f32) -> Floats<S> {
        self.bits(simd, |role| part(role).to_bits()).bitcast()
    }
}
