//! What each agent means to do in a tick, from its way, its role and its mind.

use fearless_simd::prelude::*;

use super::context::SubstepContext;
use super::flanking::veer;
use super::squeezing;
use crate::crowd::CrowdId;
use crate::crowd::bodies::attributes::AttributeBlock;
use crate::crowd::bodies::list::Owners;
use crate::crowd::bodies::status::{Activity, IN_PACK, OFF_DUTY, THOUGHTS, flagged, who_has};
use crate::crowd::geometry::lanes::{
    Bits, Floats, Lanes, Mask, TINY, Vectors, lane_groups, only, set_lanes, splat,
};
use crate::crowd::ground::maps::GroundMaps;
use crate::crowd::routing::roles::{BlockRoles, NO_GOAL, habit};
use crate::crowd::routing::route::{Way, ways};
use crate::crowd::routing::survey::SURVEY_INTERVAL;
use crate::crowd::routing::tags;
use crate::crowd::routing::tags::{GROUP, PAUSED, STANDING, STROLLING, Stance};

/// An agent slows down over this many radii before a point, and stops this many short of it.
const BRAKING: f32 = 0.5;
const NEAR_ENOUGH: f32 = 0.05;
/// One that keeps its distance stands anywhere between these many radii inside it. So it is in
/// reach even if its range is no longer than that distance.
const KEPT_INSIDE: [f32; 2] = [0.2, 0.6];
/// A way that costs this many times the reach of a pack is taken to be longer than that.
const DEAREST_PACK: f32 = 32.0;
/// So is a straight line of this many, which leaves room for a target that has moved on.
const BEYOND_PACK: f32 = 1.25;
/// In radii.
const PLACED_LAG: f32 = 3.0;

/// What only the agents of a block need to know of their course.
#[derive(Clone, Copy, Default)]
pub struct Gait {
    /// The share of its speed that it walks at; negative for one that walks backward.
    pub pace: Lanes,
    /// The index of its walls in the ground.
    pub map: Lanes<u32>,
}

/// The course of eight agents.
pub struct Course<S: Simd> {
    pub way: Way<S>,
    pub pace: Floats<S>,
    pub map: Bits<S>,
    pub tag: Bits<S>,
    /// The radius that its own company feels.
    pub girth: Floats<S>,
}

/// Eight agents about to choose.
pub struct Choosers<'a, S: Simd> {
    pub context: &'a SubstepContext<'a>,
    pub position: Vectors<S>,
    pub radius: Floats<S>,
    pub owners: &'a Owners,
}

impl<S: Simd> Choosers<'_, S> {
    #[inline(always)]
    pub fn choose(&self, attributes: &mut AttributeBlock) -> Course<S> {
        let (context, simd) = (self.context, self.radius.simd);
        let roles = context.roles.of_block(simd, self.owners);
        let habits = roles.bits(simd, |role| role.habits);
        let statuses = Bits::load_array(simd, attributes.status);
        let statuses = who_has(habits, habit::THINKS).select(statuses, statuses & !THOUGHTS);
        let mut way = ways(context.routes, roles.goals(statuses), self.position);
        way.direction = veer(way.direction, attributes);
        let mut course = Course {
            way,
            pace: only(way.distance.simd_gt(0.0), splat(simd, 1.0)),
            map: roles.bits(simd, |role| role.map),
            tag: Bits::splat(simd, 0),
            girth: squeezing::girth(self.radius, statuses),
        };
        if habits.simd_ne(0).any_true() {
            self.heed_habits(&mut course, &roles, habits, statuses);
        }
        let statuses = match context.substep.number % SURVEY_INTERVAL == SURVEY_INTERVAL / 2 {
            true => flagged(
                statuses,
                IN_PACK,
                way.is_walled | self.who_is_in_pack(course.way, &roles, statuses),
            ),
            false => statuses,
        };
        statuses.store_array(&mut attributes.status);
        if context.roles.is_mixed {
            course.tag = tag(&course, roles.bits(simd, |role| role.tag), statuses);
        }
        course
    }

    #[inline(always)]
    fn who_is_in_pack(&self, way: Way<S>, roles: &BlockRoles, statuses: Bits<S>) -> Mask<S> {
        let (mut length, reach) = (
            way.distance,
            roles.floats(statuses.simd, |role| role.pack_reach),
        );
        let (goals, mut is_unsure) = (
            roles.goals(statuses),
            length.simd_ge(reach) & length.simd_lt(reach * DEAREST_PACK),
        );
        // With enemies about, a field leads to them too.
        for (goal, follows) in lane_groups(goals).filter(|_| self.context.roles.teams.len() < 2) {
            if let Some(route) = self.context.routes.get(goal as usize) {
                is_unsure &= !(follows & route.who_is_beyond(self.position, reach * BEYOND_PACK));
            }
        }
        for lane in set_lanes((is_unsure & goals.simd_ne(NO_GOAL)).to_bitmask()) {
            let own = self.context.routes[goals[lane] as usize].length_at(self.position.lane(lane));
            length[lane] = own.unwrap_or(length[lane]);
        }
        length.simd_lt(reach) & !who_has(statuses, OFF_DUTY)
    }

    #[inline(always)]
    fn heed_habits(
        &self,
        course: &mut Course<S>,
        roles: &BlockRoles,
        habits: Bits<S>,
        statuses: Bits<S>,
    ) {
        let braked = self.brake(course.way.distance - self.radius * NEAR_ENOUGH);
        let stops = who_has(habits, habit::STOPS_AT_GOAL);
        course.pace = stops.select(braked, course.pace);
        // On the very point, the direction is noise.
        course.way.direction =
            course.way.direction * only(course.pace.simd_gt(0.0), splat(statuses.simd, 1.0));
        let has_local_goal = !Activity::Follow.who(statuses)
            & !Activity::Stand.who(statuses)
            & self.radius.simd_gt(0.0);
        if has_local_goal.any_true() {
            self.steer_to_local_goals(course, roles, has_local_goal, statuses);
        }
        let is_slowed = who_has(habits, habit::SLOWED_BY_COST);
        if let Some(ground) = self.context.ground.filter(|_| is_slowed.any_true()) {
            course.pace =
                is_slowed.select(course.pace / self.costs(ground, course.map), course.pace);
        }
    }

    #[inline(always)]
    fn steer_to_local_goals(
        &self,
        course: &mut Course<S>,
        roles: &BlockRoles,
        has_local_goal: Mask<S>,
        statuses: Bits<S>,
    ) {
        let (simd, way) = (statuses.simd, course.way);
        let mut local_goal = self.position;
        for lane in set_lanes(has_local_goal.to_bitmask()) {
            let crowd = &self.context.crowds[CrowdId(self.owners.crowd[lane])];
            (local_goal.x[lane], local_goal.y[lane]) =
                crowd.local_goal(self.owners.entry[lane]).into();
        }
        let direct = Way::straight(local_goal - self.position);
        let (strolls, closes_in) = (
            Activity::Stroll.who(statuses),
            Activity::CloseIn.who(statuses),
        );
        let stroll = self.brake(direct.distance - self.radius * NEAR_ENOUGH)
            * roles.floats(simd, |role| role.stroll_pace);

        let keeps_away = Activity::KeepAway.who(statuses);
        let spare = direct.distance - self.radius - roles.floats(simd, |role| role.keep_distance);
        let forward = self.brake(spare + self.radius * KEPT_INSIDE[0]);
        let backward = self.brake(-spare - self.radius * KEPT_INSIDE[1]);
        // What it sees may lie across water, so it goes on by the field.
        let goes_on = keeps_away & spare.simd_gt(0.0) & way.distance.simd_gt(0.0);

        let pace = keeps_away.select(forward - backward, only(strolls, stroll));
        let gap = direct.distance - self.radius;
        let approach = only(gap.simd_gt(self.radius * NEAR_ENOUGH), self.brake(gap));
        course.pace = has_local_goal.select(closes_in.select(approach, pace), course.pace);
        let sense = splat(simd, 1.0).copysign(course.pace);
        course.way.direction =
            (direct.direction * sense).or(has_local_goal & !goes_on, way.direction);
        course.way.distance = (strolls | closes_in | (keeps_away & way.distance.simd_eq(0.0)))
            .select(direct.distance, way.distance);
        // One that is in its place counts as behind the next row, so it lets that squeeze in.
        let is_placed = keeps_away & course.pace.simd_eq(0.0);
        course.way.distance += only(is_placed, self.radius * PLACED_LAG);
    }

    /// The pace with `gap` left to go.
    #[inline(always)]
    fn brake(&self, gap: Floats<S>) -> Floats<S> {
        (gap / (self.radius * BRAKING + TINY)).max(0.0).min(1.0)
    }

    #[inline(always)]
    fn costs(&self, ground: &GroundMaps, maps: Bits<S>) -> Floats<S> {
        let mut costs = splat(maps.simd, 1.0);
        for (map, lanes) in lane_groups(maps) {
            let map = ground.at(map as usize);
            let index = map.footing(self.position).index;
            let own = Floats::from_fn(maps.simd, |lane| map.grid.cost_at(index[lane] as usize));
            costs = lanes.select(own, costs);
        }
        costs
    }
}

#[inline(always)]
fn tag<S: Simd>(course: &Course<S>, of_role: Bits<S>, statuses: Bits<S>) -> Bits<S> {
    let simd = statuses.simd;
    let all = |value: u32| Bits::splat(simd, value);
    let walks = course.pace.abs().simd_gt(0.0);
    let strolls = Activity::Stroll.who(statuses) & walks;
    let is_aimless = who_has(statuses, OFF_DUTY) | course.way.distance.simd_eq(0.0);
    let own = of_role & GROUP;
    let group = (is_aimless & own.simd_ne(PAUSED))
        .select(strolls.select(all(STROLLING), all(STANDING)), own);
    let passes = walks & !who_has(statuses, IN_PACK);
    let stance = passes.select(all(Stance::Passing as u32), all(Stance::Settled as u32));
    let stance = strolls.select(all(Stance::Strolling as u32), stance);
    tags::posed(
        of_role & !GROUP | group,
        stance,
        squeezing::squeeze(statuses) * tags::FULL_SQUEEZE,
    )
}
