//! Chooses the height of each flier from what lies ahead of it.

use fearless_simd::prelude::*;
use glam::Vec2;

use super::lift::{Lift, Motion};
use super::{Block, Filter};
use crate::crowd::World;
use crate::crowd::ballistics::space::Space;
use crate::crowd::bodies::list::Body;
use crate::crowd::bodies::status::IN_REACH;
use crate::crowd::bodies::{BodySet, level};
use crate::crowd::combat::targeting::AgentView;
use crate::crowd::geometry::lanes::{Bits, Mask};
use crate::crowd::ground::maps::OUTSIDE;
use crate::crowd::kinds::Kind;
use crate::crowd::routing::roles::behavior_flag;

/// Each flier chooses its height once in this many ticks. It is a power of two.
const INTERVAL: u32 = 8;
/// A flier looks as far ahead as it flies in this many seconds, at no more than this many points.
const LOOK_AHEAD: f32 = 2.0;
const MAX_POINTS: f32 = 16.0;
/// It plans to rise or sink by this much for each unit that it flies.
const SLOPE: f32 = 0.7;
/// It plans to be at a height this many seconds early, because it follows its plan with a delay.
const LEAD: f32 = 0.5;
/// It can rise or sink at this multiple of its speed, and at least at this many radii in a second.
const VERTICAL_PACE: f32 = 1.5;
const SLOWEST: f32 = 2.0;
/// It attacks from this share of the greatest height at which its target is in range.
const ATTACK_HEIGHT: f32 = 0.6;

/// Picks the agents that fly or may start to, and whose turn it is in this tick.
struct IsDue(u32);

impl Filter for IsDue {
    #[inline(always)]
    fn lanes<S: Simd>(&self, world: &World, block: Block<S>) -> Mask<S> {
        let (simd, owners) = (block.simd, block.owners);
        let flags =
            (world.scratch.roles.of_block(simd, owners)).bits(simd, |role| role.behavior_flags);
        let flies = (flags & behavior_flag::FLIES).simd_ne(0) | owners.who_is_lifted(simd);
        let is_due = ((Bits::load_array(simd, owners.entry) + self.0) & (INTERVAL - 1)).simd_eq(0);
        block.lanes & flies & is_due & !owners.who_is_on(simd, level::AIRBORNE)
    }
}

/// Returns the lift of a flier that appears at its full height.
pub fn hovering(space: Space, kind: &Kind, body: &Body) -> Lift {
    let floor = space.floor_at(body.position, body.sheet);
    let highest = space.gap_at(body.position, floor).ceiling - kind.height_of(body.radius);
    let wanted = (floor + kind.fly_height).min(highest).max(floor);
    Lift::new(
        Motion::Flying {
            wanted,
            speed: 0.0,
            is_low: false,
        },
        wanted,
    )
}

impl World {
    pub(super) fn plan_flights(&mut self) {
        let mut crowds = self
            .scratch
            .participants
            .movers
            .iter()
            .map(|&id| &self.state.crowds[id]);
        if self.scratch.roles.behavior_flags & behavior_flag::FLIES == 0
            && crowds.all(|crowd| crowd.lifts.is_empty())
        {
            return;
        }
        let places = self.pick(BodySet::active(), IsDue(self.tick() as u32));
        for &place in &places {
            let is_flying = self
                .lift_at(place)
                .is_some_and(|lift| matches!(lift.motion, Motion::Flying { .. }));
            let bodies = &self.state.bodies;
            let role = self
                .scratch
                .roles
                .of(bodies.crowd(place), bodies.squad(place));
            let may_fly = role.behavior_flags & behavior_flag::FLIES != 0;
            if (!may_fly && !is_flying)
                || bodies.sheet(place) == OUTSIDE
                || (!is_flying && bodies.level(place) != level::GROUND)
            {
                continue;
            }
            let height = self.height_at_place(place);
            match may_fly.then(|| self.flight_of(place, height)).flatten() {
                Some(motion) => _ = self.lift(place, motion, height),
                None if is_flying && may_fly => self.put_on_ground(place),
                None if is_flying => _ = self.lift(place, Motion::Thrown(Vec2::ZERO), height),
                None => {}
            }
        }
        self.scratch.air.places = places;
    }

    /// Returns `None` for an agent that has no flying height and nothing to pass over.
    fn flight_of(&self, place: usize, height: f32) -> Option<Motion> {
        let (world_view, body) = (self.world_view(), self.state.bodies.get(place));
        let agent = world_view.agent(place);
        let (kind, space) = (
            agent.kind,
            self.space(self.crowd_at(place), agent.squad.key.kind),
        );
        let (left, tall) = (self.distance_left(place), kind.height_of(body.radius));
        let clearance = clearance_of(&agent, body.attributes.status, left);
        let forward = agent
            .route()
            .cell_path_at(agent.on_sheet())
            .map_or(body.moved().normalize_or_zero(), |(direction, _)| direction);
        let ahead =
            (body.attributes.speed * LOOK_AHEAD + body.radius).min(left.unwrap_or(body.radius));

        let floor = space.floor_at(body.position, body.sheet);
        let own = space.gap_at(body.position, floor);
        let mut under = if own.floor.is_finite() {
            own.floor
        } else {
            floor
        };
        let (mut top, mut ceiling, mut has_ledge) =
            (under, own.ceiling, under > floor + space.step());
        let (mut wanted, mut highest, lowest) = (under + clearance, own.ceiling - tall, under);
        let count = (ahead / (2.0 * space.longest_move()))
            .ceil()
            .min(MAX_POINTS);
        for distance in (1..=count as u32).map(|index| ahead * index as f32 / count) {
            let gap = space.gap_at(body.position + forward * distance, top);
            (top, ceiling) = (top.max(gap.floor), ceiling.min(gap.ceiling));
            if top + space.room > ceiling || top.is_infinite() {
                break;
            }
            let slack =
                (distance - 2.0 * body.radius - body.attributes.speed * LEAD).max(0.0) * SLOPE;
            has_ledge |= (gap.floor - under).abs() > space.step() + ahead / count;
            under = if gap.floor.is_finite() {
                gap.floor
            } else {
                under
            };
            wanted = wanted.max(under + clearance - slack);
            highest = highest.min((gap.ceiling - tall).max(under) + slack);
        }
        let speed = (body.attributes.speed * VERTICAL_PACE).max(SLOWEST * body.radius);
        (kind.flies() || has_ledge || height > floor + space.step() / 4.0).then_some(
            Motion::Flying {
                wanted: wanted.min(highest).max(lowest),
                speed,
                is_low: !kind.flies(),
            },
        )
    }
}

/// Returns how high above the ground a flier wants to be. It comes down as it nears what it attacks.
fn clearance_of(agent: &AgentView, status: u32, distance_left: Option<f32>) -> f32 {
    let (kind, width) = (agent.kind, 2.0 * agent.body.radius);
    let hunts = !agent.crowd.squads.leads_to_a_point(agent.squad.key.task);
    let distance = if status & IN_REACH != 0 {
        Some(0.0)
    } else {
        distance_left.filter(|_| hunts)
    };
    let Some((attack, distance)) = kind.attack.zip(distance) else {
        return kind.fly_height;
    };
    let (range, kept) = (attack.range + width, kind.keep_distance + width);
    let lowest = (range * range - kept * kept).max(0.0).sqrt() * ATTACK_HEIGHT;
    (lowest + (distance - range).max(0.0) * SLOPE).min(kind.fly_height)
}
