//! Chooses each agent's direction and pace for a substep, from its route, role and status.

use fearless_simd::prelude::*;

use super::context::SubstepContext;
use super::flanking::veer;
use super::squeezing;
use crate::crowd::CrowdId;
use crate::crowd::bodies::attributes::AttributeBlock;
use crate::crowd::bodies::level;
use crate::crowd::bodies::list::{GHOST, Owners};
use crate::crowd::bodies::status::{
    Activity, IN_PACK, NEEDS_NO_FIELD, THINKING_BITS, flagged, who_has,
};
use crate::crowd::geometry::lanes::{
    Bits, Floats, Lanes, Mask, TINY, Vectors, lane_groups, load, only, set_lanes, splat,
};
use crate::crowd::ground::maps::GroundMaps;
use crate::crowd::routing::roles::{BlockRoles, NO_GOAL, behavior_flag};
use crate::crowd::routing::route::{Way, ways};
use crate::crowd::routing::survey::SURVEY_INTERVAL;
use crate::crowd::routing::tags::{
    self, FIRST_OWN_GROUP, GROUP, PAUSED, STANDING, Stance, WANDERING,
};

/// An agent slows down over this many radii before a point.
const BRAKING: f32 = 0.5;
/// An agent stops this many radii short of a point.
const NEAR_ENOUGH: f32 = 0.05;
/// An agent that keeps its distance stops anywhere between these many radii inside that distance.
/// Its target is then in range even if the attack range is no longer than the distance.
const KEPT_INSIDE: [f32; 2] = [0.2, 0.6];
/// An agent is outside the pack if its route costs this many times the pack's reach.
const MAX_PACK_COST: f32 = 32.0;
/// An agent is also outside the pack if its straight distance to the target is this many times the
/// pack's reach. The margin allows for a target that has moved.
const BEYOND_PACK: f32 = 1.25;
/// An agent that has reached the distance it keeps counts as this many radii farther from the goal.
const IN_POSITION_LAG: f32 = 3.0;

/// An agent within this many radii of its goal may be touching it.
const AT_TARGET: f32 = 3.0;
/// An agent outside the region counts as this many radii farther from its goal than from the
/// region.
const OUTSIDE_RADII: f32 = 1000.0;

/// A body with this contact radius touches no other.
const UNTOUCHABLE: f32 = -1e9;
const RARE_HABITS: u32 =
    behavior_flag::STEERED | behavior_flag::PASSES_AGENTS | behavior_flag::KEEPS_PACE;

/// The part of a block's steering that its neighbours do not read.
#[derive(Clone, Copy, Default)]
pub struct Gait {
    /// The fraction of its speed at which the agent walks. It is negative for walking backward.
    pub pace: Lanes,
    /// The index of the agent's wall map in [`GroundMaps`].
    pub map: Lanes<u32>,
}

/// The result of steering for eight agents.
pub struct Steering<S: Simd> {
    pub way: Way<S>,
    pub pace: Floats<S>,
    pub map: Bits<S>,
    pub tag: Bits<S>,
    /// The radius for contacts with other agents. See [`squeezing::contact_radius`].
    pub contact_radius: Floats<S>,
}

impl<S: Simd> Steering<S> {
    /// Makes `agents` stand still and touch nobody.
    #[inline(always)]
    fn stop(&mut self, agents: Mask<S>) {
        self.way = Way::none(self.pace.simd).or(agents, self.way);
        self.pace = only(!agents, self.pace);
        self.contact_radius = only(!agents, self.contact_radius);
    }
}

/// Eight agents that are about to steer.
pub struct SteeringBlock<'a, S: Simd> {
    pub context: &'a SubstepContext<'a>,
    pub position: Vectors<S>,
    /// Where the wall maps and flow fields have the agents.
    pub on_sheet: Vectors<S>,
    pub radius: Floats<S>,
    pub owners: &'a Owners,
}

impl<S: Simd> SteeringBlock<'_, S> {
    #[inline(always)]
    pub fn steer(&self, attributes: &mut AttributeBlock) -> Steering<S> {
        let (context, simd) = (self.context, self.radius.simd);
        let roles = context.roles.of_block(simd, self.owners);
        let behavior_flags = roles.bits(simd, |role| role.behavior_flags);
        let statuses = Bits::load_array(simd, attributes.status);
        let mut statuses = who_has(behavior_flags, behavior_flag::THINKS)
            .select(statuses, statuses & !THINKING_BITS);
        let mut way = ways(
            context.routes,
            roles.goals(statuses),
            self.position,
            self.on_sheet,
        );
        if let Some(ground) = context.ground.filter(|_| context.has_outsiders) {
            way = self.lead_outsiders_back(ground, &roles, roles.goals(statuses), way);
        }
        way.direction = veer(way.direction, attributes);
        let mut steering = Steering {
            way,
            pace: only(way.distance.simd_gt(0.0), splat(simd, 1.0)),
            map: roles.bits(simd, |role| role.map),
            tag: Bits::splat(simd, 0),
            contact_radius: squeezing::contact_radius(self.radius, statuses),
        };
        if behavior_flags.simd_ne(0).any_true() {
            self.apply_habits(&mut steering, &roles, behavior_flags, statuses);
            if who_has(behavior_flags, RARE_HABITS).any_true() {
                self.apply_rare_habits(
                    &mut steering,
                    &roles,
                    load(simd, &attributes.speed),
                    statuses,
                );
            }
        }
        if context.has_airborne {
            steering.stop(self.owners.who_is_on(simd, level::AIRBORNE));
        }
        if context.substep.number % SURVEY_INTERVAL == SURVEY_INTERVAL / 2 {
            let is_near = self.who_is_in_pack(steering.way, &roles, statuses);
            let is_in_pack = way.is_walled | (is_near & !self.who_is_at_a_gap(&steering, is_near));
            statuses = flagged(statuses, IN_PACK, is_in_pack);
        }
        statuses.store_array(&mut attributes.status);
        if context.roles.is_mixed {
            steering.tag = tag(
                &steering,
                roles.bits(simd, |role| role.tag),
                statuses,
                self.owners,
                behavior_flags,
            );
        }
        steering
    }

    /// Sends each agent that is outside the region, and has a goal, straight to the nearest open
    /// ground.
    #[inline(always)]
    fn lead_outsiders_back(
        &self,
        ground: &GroundMaps,
        roles: &BlockRoles,
        goals: Bits<S>,
        way: Way<S>,
    ) -> Way<S> {
        let is_outside = self.owners.who_is_outside(goals.simd) & self.radius.simd_gt(0.0);
        if !is_outside.any_true() {
            return way;
        }
        let (maps, mut entrance) = (roles.bits(goals.simd, |role| role.map), self.position);
        for lane in set_lanes((is_outside & goals.simd_ne(NO_GOAL)).to_bitmask()) {
            let (map, position) = (ground.at(maps[lane] as usize), self.position.lane(lane));
            let margin = self.radius[lane] * map.cells_per_unit.max_element() + 0.25;
            let inside = map.pulled_inside(position, margin).unwrap_or(position);
            let edge = map.point_in(map.cell(inside), inside);
            (entrance.x[lane], entrance.y[lane]) =
                map.nearest_open_point(edge).unwrap_or(position).into();
        }
        let mut back = Way::straight(entrance - self.position);
        back.distance += only(back.distance.simd_gt(0.0), self.radius * OUTSIDE_RADII);
        back.or(is_outside, way)
    }

    #[inline(always)]
    fn who_is_in_pack(&self, way: Way<S>, roles: &BlockRoles, statuses: Bits<S>) -> Mask<S> {
        let mut length = way.distance;
        let reach = roles.floats(statuses.simd, |role| role.pack_reach);
        let goals = roles.goals(statuses);
        let mut is_unsure = length.simd_ge(reach) & length.simd_lt(reach * MAX_PACK_COST);
        // If a flow field also leads to enemies, the distance to the targets proves nothing.
        for (goal, follows) in lane_groups(goals).filter(|_| !self.context.roles.has_other_sources)
        {
            if let Some(route) = self.context.routes.get(goal as usize) {
                is_unsure &= !(follows & route.who_is_beyond(self.position, reach * BEYOND_PACK));
            }
        }
        for lane in set_lanes((is_unsure & goals.simd_ne(NO_GOAL)).to_bitmask()) {
            let own = self.context.routes[goals[lane] as usize].length_at(self.on_sheet.lane(lane));
            length[lane] = own.unwrap_or(length[lane]);
        }
        length.simd_lt(reach) & !who_has(statuses, NEEDS_NO_FIELD)
    }

    /// Returns which of `agents` press on the side of a gap. They do not count as part of the pack
    /// beyond it, because two that are wedged there must be able to squeeze.
    #[inline(always)]
    fn who_is_at_a_gap(&self, steering: &Steering<S>, agents: Mask<S>) -> Mask<S> {
        let (
            Way {
                direction,
                distance,
                ..
            },
            mut found,
        ) = (steering.way, 0);
        if let Some(ground) = self
            .context
            .ground
            .filter(|ground| ground.plain().grid.has_outlines())
        {
            for lane in set_lanes((agents & distance.simd_gt(self.radius * AT_TARGET)).to_bitmask())
            {
                let map = ground.at(steering.map[lane] as usize);
                found |= u64::from(
                    map.presses_on_barrier(self.on_sheet.lane(lane), direction.lane(lane)),
                ) << lane;
            }
        }
        Mask::from_bitmask(self.radius.simd, found)
    }

    #[inline(always)]
    fn apply_habits(
        &self,
        steering: &mut Steering<S>,
        roles: &BlockRoles,
        behavior_flags: Bits<S>,
        statuses: Bits<S>,
    ) {
        let braked = self.brake(steering.way.distance - self.radius * NEAR_ENOUGH);
        let stops = who_has(behavior_flags, behavior_flag::STOPS_AT_GOAL);
        steering.pace = stops.select(braked, steering.pace);
        // The direction is only noise when an agent stands on its goal.
        steering.way.direction =
            steering.way.direction * only(steering.pace.simd_gt(0.0), splat(statuses.simd, 1.0));
        let has_path = Activity::FollowPath.who(statuses);
        if has_path.any_true() {
            self.steer_along_paths(steering, has_path);
        }
        let has_local_goal = !Activity::Follow.who(statuses)
            & !Activity::Stand.who(statuses)
            & !has_path
            & self.radius.simd_gt(0.0);
        if has_local_goal.any_true() {
            self.steer_to_local_goals(steering, roles, has_local_goal, statuses);
        }
        let is_slowed = who_has(behavior_flags, behavior_flag::SLOWED_BY_COST);
        if let Some(ground) = self.context.ground.filter(|_| is_slowed.any_true()) {
            steering.pace = is_slowed.select(
                steering.pace / self.costs(ground, steering.map),
                steering.pace,
            );
        }
    }

    #[inline(always)]
    fn apply_rare_habits(
        &self,
        steering: &mut Steering<S>,
        roles: &BlockRoles,
        speed: Floats<S>,
        statuses: Bits<S>,
    ) {
        let simd = speed.simd;
        let flags = roles.bits(simd, |role| role.behavior_flags);
        let keeps_pace =
            who_has(flags, behavior_flag::KEEPS_PACE) & !Activity::Wander.who(statuses);
        let top_pace = roles.floats(simd, |role| role.top_speed) / (speed + TINY);
        steering.pace = keeps_pace.select(steering.pace.min(top_pace), steering.pace);
        steering.contact_radius = who_has(flags, behavior_flag::PASSES_AGENTS)
            .select(splat(simd, UNTOUCHABLE), steering.contact_radius);
        for lane in set_lanes(
            (who_has(flags, behavior_flag::STEERED) & self.radius.simd_gt(0.0)).to_bitmask(),
        ) {
            let dashes = &self.context.crowds[CrowdId(self.owners.crowd[lane])].dashes;
            let direction = dashes
                .get(&(self.owners.entry[lane] & !GHOST))
                .map(|dash| dash.direction)
                .unwrap_or_default();
            (
                steering.way.direction.x[lane],
                steering.way.direction.y[lane],
            ) = direction.into();
            steering.pace[lane] = 1.0;
        }
    }

    #[inline(always)]
    fn steer_along_paths(&self, steering: &mut Steering<S>, has_path: Mask<S>) {
        let (mut corner, mut after) = (self.position, splat(self.radius.simd, 0.0));
        for lane in set_lanes(has_path.to_bitmask()) {
            let paths = &self.context.crowds[CrowdId(self.owners.crowd[lane])].paths;
            if let Some((point, length)) = paths.next_corner(self.owners.entry[lane] & !GHOST) {
                (corner.x[lane], corner.y[lane], after[lane]) = (point.x, point.y, length);
            }
        }
        let mut way = Way::straight(corner - self.position);
        steering.pace = has_path.select(
            self.brake(way.distance - self.radius * NEAR_ENOUGH),
            steering.pace,
        );
        way.distance += after;
        steering.way = way.or(has_path, steering.way);
    }

    #[inline(always)]
    fn steer_to_local_goals(
        &self,
        steering: &mut Steering<S>,
        roles: &BlockRoles,
        has_local_goal: Mask<S>,
        statuses: Bits<S>,
    ) {
        let (simd, way) = (statuses.simd, steering.way);
        let mut local_goal = self.position;
        for lane in set_lanes(has_local_goal.to_bitmask()) {
            let crowd = &self.context.crowds[CrowdId(self.owners.crowd[lane])];
            (local_goal.x[lane], local_goal.y[lane]) =
                crowd.local_goal(self.owners.entry[lane] & !GHOST).into();
        }
        let direct = Way::straight(local_goal - self.position);
        let wanders = Activity::Wander.who(statuses) | Activity::March.who(statuses);
        let closes_in = Activity::CloseIn.who(statuses);
        let wander = self.brake(direct.distance - self.radius * NEAR_ENOUGH)
            * roles.floats(simd, |role| role.wander_pace);

        let keeps_away = Activity::KeepAway.who(statuses);
        let excess = direct.distance - self.radius - roles.floats(simd, |role| role.keep_distance);
        let forward = self.brake(excess + self.radius * KEPT_INSIDE[0]);
        let backward = self.brake(-excess - self.radius * KEPT_INSIDE[1]);
        // The target may be visible across water, so the agent approaches along the flow field.
        let follows_field = keeps_away & excess.simd_gt(0.0) & way.distance.simd_gt(0.0);

        let pace = keeps_away.select(forward - backward, only(wanders, wander));
        let gap = direct.distance - self.radius;
        let approach = only(gap.simd_gt(self.radius * NEAR_ENOUGH), self.brake(gap));
        steering.pace = has_local_goal.select(closes_in.select(approach, pace), steering.pace);
        let sign = splat(simd, 1.0).copysign(steering.pace);
        steering.way.direction =
            (direct.direction * sign).or(has_local_goal & !follows_field, way.direction);
        steering.way.distance = (wanders | closes_in | (keeps_away & way.distance.simd_eq(0.0)))
            .select(direct.distance, way.distance);
        // An agent that is in position counts as behind the next row, so it lets that row squeeze
        // in.
        let is_in_position = keeps_away & steering.pace.simd_eq(0.0);
        steering.way.distance += only(is_in_position, self.radius * IN_POSITION_LAG);
    }

    /// Returns the pace of an agent that has `gap` left to walk.
    #[inline(always)]
    fn brake(&self, gap: Floats<S>) -> Floats<S> {
        (gap / (self.radius * BRAKING + TINY)).max(0.0).min(1.0)
    }

    #[inline(always)]
    fn costs(&self, ground: &GroundMaps, maps: Bits<S>) -> Floats<S> {
        let mut costs = splat(maps.simd, 1.0);
        for (map, lanes) in lane_groups(maps) {
            let map = ground.at(map as usize);
            let index = map.cell_positions(self.on_sheet).index;
            let own = Floats::from_fn(maps.simd, |lane| map.grid.cost_at(index[lane] as usize));
            costs = lanes.select(own, costs);
        }
        costs
    }
}

#[inline(always)]
fn tag<S: Simd>(
    steering: &Steering<S>,
    of_role: Bits<S>,
    statuses: Bits<S>,
    owners: &Owners,
    behavior_flags: Bits<S>,
) -> Bits<S> {
    let simd = statuses.simd;
    let all = |value: u32| Bits::splat(simd, value);
    let walks = steering.pace.abs().simd_gt(0.0);
    let wanders = Activity::Wander.who(statuses) & walks;
    let needs_no_field = who_has(statuses, NEEDS_NO_FIELD) & !Activity::FollowPath.who(statuses);
    let has_no_goal = needs_no_field | steering.way.distance.simd_eq(0.0);
    let own = of_role & GROUP;
    let group = (has_no_goal & own.simd_ne(PAUSED))
        .select(wanders.select(all(WANDERING), all(STANDING)), own);
    let dashes = who_has(behavior_flags, behavior_flag::STEERED);
    let seeks_post = (Activity::March.who(statuses) & walks)
        | (wanders & who_has(behavior_flags, behavior_flag::RETURNS));
    let has_own_goal = (dashes | seeks_post) & own.simd_ne(PAUSED);
    let number = Bits::load_array(simd, owners.entry) + (Bits::load_array(simd, owners.crowd) << 9);
    let group = has_own_goal.select((number | FIRST_OWN_GROUP) & GROUP, group);
    let passes = walks & !who_has(statuses, IN_PACK);
    let stance = passes.select(all(Stance::Passing as u32), all(Stance::Settled as u32));
    let stance = wanders.select(all(Stance::Wandering as u32), stance);
    let stance = dashes.select(all(Stance::Dashing as u32), stance);
    let squeeze = squeezing::squeeze(statuses) * tags::FULL_SQUEEZE;
    tags::with_stance(of_role & !GROUP | group, stance, squeeze)
}
