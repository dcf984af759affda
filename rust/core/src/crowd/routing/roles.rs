//! Works out the *role* of each squad in a step: its goal, its wall map, its group and its flags.

use fearless_simd::prelude::*;
use rustc_hash::FxHashMap;

use super::participants::{Participants, Pusher};
use super::tags::{self, FIRST_GROUP, HEAVY_IN_GROUP, OUTWEIGHS, PAUSED, STANDING};
use crate::crowd::bodies::list::Owners;
use crate::crowd::bodies::status::{NEEDS_NO_FIELD, who_has};
use crate::crowd::geometry::circle::Circle;
use crate::crowd::geometry::lanes::{Bits, Floats, LANES, Lanes, Mask};
use crate::crowd::ground::maps::GroundMaps;
use crate::crowd::orders::squads::{Mode, Squad, Task};
use crate::crowd::{Crowd, CrowdId, Crowds, WorldState};

pub const NO_GOAL: u32 = u32::MAX;
/// An agent wanders at no more than this multiple of its speed.
const MAX_WANDER_PACE: f32 = 4.0;
/// At most one agent in this many has right of way over its own group. An even mixture of sizes
/// would otherwise keep sorting itself for minutes, and crush its small agents meanwhile.
const HEAVY_ONE_IN: u32 = 5;

/// These are the bits of [`Role::behavior_flags`].
pub mod behavior_flag {
    /// The agents make decisions of their own, besides following the field.
    pub const THINKS: u32 = 1;
    pub const SLOWED_BY_COST: u32 = 2;
    /// The goal is a point with no body to stop the agents, so they have to brake.
    pub const STOPS_AT_GOAL: u32 = 4;
    /// The agents fly, or their layers may lead them over a ledge.
    pub const FLIES: u32 = 8;
    /// The agents move as their dashes say.
    pub const STEERED: u32 = 16;
    pub const PASSES_AGENTS: u32 = 32;
    /// The agents walk no faster than [`Role::top_speed`](super::Role::top_speed).
    pub const KEEPS_PACE: u32 = 64;
    /// An agent that wanders is on its way back to its post.
    pub const RETURNS: u32 = 128;
}

/// These are the bits of [`Role::rests`]. Each is a situation in which an agent may sleep.
pub mod rest {
    /// The agent stands and has noticed nothing.
    pub const STANDING: u32 = 1;
    /// The agent has nothing to follow.
    pub const AIMLESS: u32 = 2;
    /// The agent is blocked in the pack at its goal.
    pub const IN_A_PACK: u32 = 4;
}

#[derive(Clone, Copy, PartialEq)]
pub struct Role {
    /// This is an index into [`Roles::goals`], or [`NO_GOAL`].
    pub goal: u32,
    /// This is the index in [`GroundMaps`] of the walls that the agents collide with.
    pub map: u32,
    /// The tag holds the group, the team and the mass class.
    pub tag: u32,
    pub behavior_flags: u32,
    /// These bits say when the agents may sleep.
    pub rests: u32,
    pub pack_reach: f32,
    pub keep_distance: f32,
    /// If this is zero, each agent uses its own radius against walls.
    pub wall_radius: f32,
    /// The agents wander at this share of their speed.
    pub wander_pace: f32,
    /// This is the speed of the agents' formation.
    pub top_speed: f32,
    /// This is an index into [`Roles::teams`].
    pub team: u32,
}

/// This is the role of an empty slot.
const NO_ROLE: Role = Role {
    goal: NO_GOAL,
    map: 0,
    tag: 0,
    behavior_flags: 0,
    rests: 0,
    pack_reach: 0.0,
    keep_distance: 0.0,
    wall_radius: 0.0,
    wander_pace: 0.0,
    top_speed: 0.0,
    team: 0,
};

impl Role {
    pub fn group(&self) -> usize {
        (self.tag & tags::GROUP) as usize
    }
}

/// A goal is what one or more squads walk to. They share one flow field.
#[derive(Clone, Copy)]
pub struct Goal {
    /// `crowd` and `squad` identify the first squad with this goal.
    pub crowd: CrowdId,
    pub squad: u32,
    /// This is the index in [`GroundMaps`] of the walls that the field leads around.
    pub plan: usize,
    /// This is the index of the walls that the agents collide with.
    pub map: usize,
    /// The field also leads to the enemies of this team.
    pub enemies_of: Option<i64>,
    /// Only the enemies within about this distance of the agents count. It may be infinite.
    pub enemy_reach: f32,
    /// The field leads to buildings, or to a target that is walled in.
    pub besieges: bool,
    /// The goal is the point of an order.
    pub is_point: bool,
    /// The goal's squads take part in the step.
    pub is_active: bool,
    /// At least one of the squads has never been surveyed.
    pub is_new: bool,
}

impl Goal {
    pub fn first_squad<'a>(&self, crowds: &'a Crowds) -> &'a Squad {
        &crowds[self.crowd].squads.list[self.squad]
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum GoalKey {
    /// The goal is the targets of the crowd in this slot.
    Targets(u32),
    /// The goal is only enemies. The flag is set if only those near the agents count.
    Enemies(bool),
    Place([u32; 3], u32),
}

impl GoalKey {
    fn place(Circle { center, radius }: Circle, sheet: u32) -> Self {
        Self::Place([center.x, center.y, radius].map(f32::to_bits), sheet)
    }
}

#[derive(Default)]
pub struct Roles {
    /// The active goals come first, in an order that is the same after loading a save.
    pub goals: Vec<Goal>,
    /// These are the teams that have living agents, in ascending order.
    pub teams: Vec<i64>,
    /// Some field leads to more than its targets' centres.
    pub has_other_sources: bool,
    /// Some contacts may need the tags to decide who gives way.
    pub is_mixed: bool,
    /// This is the union of the flags of all squads in the step.
    pub behavior_flags: u32,
    /// Some squad has a wall radius of its own.
    pub has_wall_radii: bool,
    /// Some squad in the step may sleep.
    pub may_sleep: bool,
    list: Vec<Role>,
    /// This is the index in `list` of each crowd's first squad, by the crowd's slot.
    first_squads: Vec<u32>,
    /// If all squads have the same role, this is that role.
    common: Option<Role>,
    /// Each squad has an entry of its group, its mass class, its size and its index in `list`.
    squad_masses: Vec<(usize, u8, u32, usize)>,
    /// The key is the goal, its wall map, `enemies_of`, whether partial paths are allowed, and
    /// whether it needs no field.
    goal_by_key: FxHashMap<(GoalKey, usize, Option<i64>, [bool; 2]), u32>,
    /// The value is the group, and the goal of its first squad.
    groups: FxHashMap<GroupKey, (u32, u32)>,
}

/// The approximate goal, the layers, the heights that the agents get over, whether they keep their
/// distance, seek enemies and collide with walls, and the team.
type GroupKey = (GoalKey, u32, [u32; 4], [bool; 3], i64);

/// This holds what the roles of all squads of one crowd have in common.
struct CrowdContext<'a> {
    id: CrowdId,
    crowd: &'a Crowd,
    steps: bool,
    is_paused: bool,
    ground: Option<&'a GroundMaps>,
    /// This is the slot of the first crowd with exactly the same targets.
    same_targets: u32,
    /// This is the slot of the first crowd whose targets overlap the targets of this crowd.
    similar_targets: u32,
}

impl Roles {
    /// Rebuilds the roles of all squads for a new step.
    pub fn rebuild(
        &mut self,
        state: &WorldState,
        participants: &Participants,
        ground: Option<&GroundMaps>,
    ) {
        let crowds = &state.crowds;
        self.begin(crowds);
        let enabled = || crowds.enabled().map(|(id, _)| id);
        let left_out = || enabled().filter(|id| !participants.moves(id.0));
        let all = || participants.movers.iter().copied().chain(left_out());
        for id in all() {
            let crowd = &crowds[id];
            let first_with = |matches: fn(&[Circle], &[Circle]) -> bool| {
                let other = all().find(|&other| {
                    matches(&crowds[other].targets, &crowd.targets)
                        && crowds[other].target_sheets == crowd.target_sheets
                });
                other.unwrap_or(id).0
            };
            let context = CrowdContext {
                id,
                crowd,
                steps: participants.moves(id.0),
                is_paused: state.clock.is_paused(crowd),
                ground,
                same_targets: first_with(|one, other| one == other),
                similar_targets: first_with(targets_overlap),
            };
            for (slot, squad) in crowd.squads.list.iter() {
                let role = self.role_for(&context, slot, squad);
                let index = (self.first_squads[id.0 as usize] + slot) as usize;
                self.list[index] = role;
                let mass_class = tags::mass_class_in(role.tag);
                (self.squad_masses).push((role.group(), mass_class, squad.members, index));
                self.behavior_flags |= if context.steps {
                    role.behavior_flags
                } else {
                    0
                };
                self.has_wall_radii |= role.wall_radius > 0.0;
                self.may_sleep |= context.steps && role.rests != 0;
            }
        }
        self.has_other_sources = self
            .goals
            .iter()
            .any(|goal| goal.enemies_of.is_some() || goal.besieges);
        self.mark_heavy_squads();
        self.find_common_role();
    }

    fn begin(&mut self, crowds: &Crowds) {
        self.goals.clear();
        self.goal_by_key.clear();
        self.groups.clear();
        self.list.clear();
        self.squad_masses.clear();
        self.first_squads.clear();
        self.first_squads.resize(crowds.slots(), 0);
        self.teams.clear();
        (self.behavior_flags, self.has_wall_radii, self.may_sleep) = (0, false, false);
        for (id, crowd) in crowds.iter() {
            self.first_squads[id.0 as usize] = self.list.len() as u32;
            (self.list).resize(self.list.len() + crowd.squads.list.len(), NO_ROLE);
            for team in crowd.teams().filter(|_| !crowd.is_disabled) {
                self.teams
                    .extend((self.teams.last() != Some(&team)).then_some(team));
            }
        }
        self.teams.sort_unstable();
        self.teams.dedup();
    }

    fn role_for(&mut self, context: &CrowdContext, slot: u32, squad: &Squad) -> Role {
        let (crowd, ground, task) = (context.crowd, context.ground, squad.key.present_task());
        let (kind, footprint) = (crowd.kind(squad.key.kind), crowd.footprint(squad.key));
        let [map, plan] = [footprint, footprint.planning()]
            .map(|footprint| ground.map_or(0, |ground| ground.index_of(footprint)));
        let (group, goal) = self.group_and_goal(context, slot, squad, [map, plan]);
        let (team, own_goal) = (
            self.teams
                .partition_point(|&team| team < crowd.team_of(squad.key)),
            self.goals.get(goal as usize),
        );
        let is_at_war = own_goal.is_some_and(|goal| goal.enemies_of.is_some() || goal.besieges);
        let formation = squad
            .key
            .formation
            .filter(|_| squad.key.mode == Mode::OnTask);
        let top_speed = formation.map_or(0.0, |slot| crowd.squads.formations[slot].speed);
        let thinks = squad.key.task != Task::Free
            || squad.key.mode != Mode::OnTask
            || is_at_war
            || kind.standing_time() > 0.0
            || kind.has_senses()
            || kind.keep_distance > 0.0
            || self.teams.len() > 1
            || plan != map;
        let is_slowed = crowd.settings.rules.cost_slows && ground.is_some();
        let is_point = crowd.squads.leads_to_a_point(task);
        let has_layered_heights = |ground: &GroundMaps| {
            ground.plain().grid.has_heights() && ground.plain().grid.has_layers()
        };
        let flies = kind.flies() || (kind.layers > 1 && ground.is_some_and(has_layered_heights));
        let mass_class = kind.mass_class().unwrap_or(squad.key.mass_class);
        // Nothing moves a carried agent. It blocks others as an obstacle does.
        let is_carried = squad.key.mode == Mode::Carried;
        Role {
            goal,
            map: map as u32,
            tag: tags::tag(group, team, mass_class),
            behavior_flags: (u32::from(thinks) * behavior_flag::THINKS)
                | (u32::from(is_slowed) * behavior_flag::SLOWED_BY_COST)
                | (u32::from(is_point) * behavior_flag::STOPS_AT_GOAL)
                | (u32::from(flies) * behavior_flag::FLIES)
                | (u32::from(squad.key.mode == Mode::Steered || is_carried)
                    * behavior_flag::STEERED)
                | (u32::from(!kind.collides_with_agents || is_carried)
                    * behavior_flag::PASSES_AGENTS)
                | (u32::from(matches!(task, Task::Rest | Task::Hold)) * behavior_flag::RETURNS)
                | (u32::from(top_speed > 0.0) * behavior_flag::KEEPS_PACE),
            rests: sleep_conditions(crowd, squad, is_at_war),
            top_speed,
            team: team as u32,
            pack_reach: squad.pack_reach,
            keep_distance: kind.keep_distance,
            wall_radius: kind.wall_radius.given().unwrap_or(0.0),
            wander_pace: match task {
                Task::Free => (kind.wander_speed / kind.speed.max(1e-6)).min(MAX_WANDER_PACE),
                _ => 1.0,
            },
        }
    }

    fn group_and_goal(
        &mut self,
        context: &CrowdContext,
        slot: u32,
        squad: &Squad,
        [map, plan]: [usize; 2],
    ) -> (u32, u32) {
        let (crowd, task, team) = (
            context.crowd,
            squad.key.present_task(),
            context.crowd.team_of(squad.key),
        );
        let (kind, is_fighting) = (crowd.kind(squad.key.kind), squad.key.mode == Mode::Fighting);
        let has_buildings = context
            .ground
            .is_some_and(|ground| ground.has_enemy_buildings(team));
        let enemies_of =
            (task == Task::Free && kind.does_harm() && (self.teams.len() > 1 || has_buildings))
                .then_some(team);
        if context.is_paused {
            return (PAUSED, NO_GOAL);
        } else if crowd.targets_of(squad).is_empty() && enemies_of.is_none() {
            return (STANDING, NO_GOAL);
        }
        let (exact_goal, rough_goal) = match crowd.squads.end_of(task) {
            Some(end) => (
                GoalKey::place(squad.destination, squad.sheet),
                GoalKey::place(end, squad.sheet),
            ),
            None if !squad.key.chases_crowd_targets() => {
                (GoalKey::Enemies(is_fighting), GoalKey::Enemies(false))
            }
            None => (
                GoalKey::Targets(context.same_targets),
                GoalKey::Targets(context.similar_targets),
            ),
        };
        let heights = [
            kind.climb_height,
            kind.drop_height,
            kind.pile_height,
            kind.fly_height,
        ];
        let group_key = (
            rough_goal,
            kind.layers,
            heights.map(f32::to_bits),
            [
                kind.keep_distance > 0.0,
                enemies_of.is_some(),
                kind.collides_with_walls,
            ],
            team,
        );
        if let Some(&known) = self.groups.get(&group_key).filter(|_| !context.steps) {
            // A squad that is left out uses its group's field, so their distances can be compared.
            return known;
        }
        let next = self.goals.len() as u32;
        let allows_partial_path = crowd.settings.rules.allows_partial_path;
        let goal_key = (
            exact_goal,
            plan,
            enemies_of,
            [allows_partial_path, squad.takes_paths],
        );
        let goal = match context.steps {
            true => *self.goal_by_key.entry(goal_key).or_insert(next),
            false => next,
        };
        self.goals.extend((goal == next).then(|| Goal {
            crowd: context.id,
            squad: slot,
            plan,
            map,
            enemies_of,
            enemy_reach: 0.0,
            is_point: crowd.squads.leads_to_a_point(task),
            besieges:
                (has_buildings && enemies_of.is_some())
                    || context.ground.is_some_and(|ground| {
                        crowd.walled_targets_of(squad, ground).next().is_some()
                    }),
            is_active: context.steps,
            is_new: false,
        }));
        let reach = &mut self.goals[goal as usize].enemy_reach;
        *reach = reach.max(if is_fighting {
            kind.notice_range()
        } else {
            f32::INFINITY
        });
        self.goals[goal as usize].is_new |= squad.pack_reach == 0.0;
        let count = self.groups.len() as u32 % (tags::GROUP - FIRST_GROUP);
        let new_group = (FIRST_GROUP + count, goal);
        (self.groups.entry(group_key).or_insert(new_group).0, goal)
    }

    /// Marks the squads that are much heavier than most of their group.
    fn mark_heavy_squads(&mut self) {
        self.squad_masses.sort_unstable();
        for group in self.squad_masses.chunk_by(|a, b| a.0 == b.0) {
            let total: u32 = group.iter().map(|&(_, _, members, _)| members).sum();
            let (mut heavier, max_heavy) = (0, (total / HEAVY_ONE_IN).max(1));
            let usual = group.iter().rev().find_map(|&(_, mass_class, members, _)| {
                heavier += members;
                (heavier > max_heavy).then_some(mass_class)
            });
            for &(_, mass_class, _, index) in group {
                let is_heavy =
                    usual.is_some_and(|usual| mass_class.saturating_sub(usual) >= OUTWEIGHS);
                self.list[index].tag |= u32::from(is_heavy) * HEAVY_IN_GROUP;
            }
        }
    }

    /// Finds out whether the solver can ignore the tags, and whether all squads have the same role.
    fn find_common_role(&mut self) {
        let roles = || {
            self.squad_masses
                .iter()
                .map(|&(.., index)| &self.list[index])
        };
        let first = roles().next().copied().unwrap_or(NO_ROLE);
        let is_mixed = roles().any(|role| {
            role.behavior_flags & behavior_flag::THINKS != 0
                || role.tag & HEAVY_IN_GROUP != 0
                || role.group() != first.group()
        });
        // The tags may differ if no contact reads them.
        let is_common = roles().all(|role| {
            let tag = if is_mixed { first.tag } else { role.tag };
            *role == Role { tag, ..first }
        });
        (self.is_mixed, self.common) = (is_mixed, is_common.then_some(first));
    }

    /// Returns each agent's index into [`Self::teams`].
    #[inline(always)]
    pub fn teams_in<S: Simd>(&self, simd: S, owners: &Owners) -> Bits<S> {
        self.of_block(simd, owners).bits(simd, |role| role.team)
    }

    /// Returns the agents that a pusher does not touch, whatever their crowd.
    #[inline(always)]
    pub fn who_passes<S: Simd>(&self, simd: S, pusher: Pusher, owners: &Owners) -> Mask<S> {
        const THROUGH_EVERYTHING: u32 = behavior_flag::STEERED | behavior_flag::PASSES_AGENTS;
        if pusher.spared_team.is_none()
            && self.behavior_flags & THROUGH_EVERYTHING != THROUGH_EVERYTHING
        {
            return Mask::splat(simd, false);
        }
        let passes = |role: &Role| {
            role.behavior_flags & THROUGH_EVERYTHING == THROUGH_EVERYTHING
                || pusher
                    .spared_team
                    .is_some_and(|team| self.teams.get(role.team as usize) == Some(&team))
        };
        self.of_block(simd, owners)
            .bits(simd, |role| passes(role).into())
            .simd_ne(0)
    }

    pub fn group_count(&self) -> usize {
        self.groups.len() + FIRST_GROUP as usize
    }

    /// The result is meaningless for a lane that holds no agent.
    #[inline(always)]
    pub fn of(&self, crowd: u32, squad: u32) -> &Role {
        let index = self.first_squads[crowd as usize].wrapping_add(squad);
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

/// Returns the bits of [`rest`] for a squad. It `is_at_war` if it goes after enemies or structures.
fn sleep_conditions(crowd: &Crowd, squad: &Squad, is_at_war: bool) -> u32 {
    let kind = crowd.kind(squad.key.kind);
    match squad.key.task {
        _ if !crowd.stability.settings.has_lasted() => 0,
        // The sleeping set tells teams apart only by crowd.
        _ if squad.key.mode != Mode::OnTask || squad.key.team.is_some() => 0,
        Task::Rest | Task::Hold => rest::STANDING,
        Task::Free if kind.has_senses() => u32::from(kind.wander_speed == 0.0) * rest::STANDING,
        Task::Free if is_at_war || !crowd.stability.has_steady_way() => 0,
        Task::Free if crowd.targets.is_empty() => rest::AIMLESS,
        Task::Free => rest::IN_A_PACK,
        Task::Order { .. } => 0,
    }
}

/// Returns whether the targets overlap pair by pair. Crowds that step one after another see a
/// moving target at slightly different positions.
fn targets_overlap(one: &[Circle], other: &[Circle]) -> bool {
    let is_near = |(one, other): (&Circle, &Circle)| {
        one.center.distance(other.center) <= one.radius + other.radius
    };
    one.len() == other.len() && one.iter().zip(other).all(is_near)
}

/// This holds the roles of eight agents.
#[derive(Clone, Copy)]
pub enum BlockRoles<'a> {
    One(&'a Role),
    Each([&'a Role; LANES]),
}

impl BlockRoles<'_> {
    /// Returns each agent's goal, or [`NO_GOAL`] if its activity needs no field.
    #[inline(always)]
    pub fn goals<S: Simd>(&self, statuses: Bits<S>) -> Bits<S> {
        let own = self.bits(statuses.simd, |role| role.goal);
        who_has(statuses, NEEDS_NO_FIELD).select(Bits::splat(statuses.simd, NO_GOAL), own)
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
