//! Moves the agents that are thrown or are crossing a link through a substep, and lands them.

use fearless_simd::prelude::*;
use glam::Vec2;

use super::crossing::{Climber, Crossing, Progress};
use super::lift::{Lift, Motion};
use super::{Block, Filter};
use crate::crowd::ballistics::flight::{AIR_DRAG, Flight};
use crate::crowd::ballistics::landing::{nearest_floor, sheet_to_stand_on};
use crate::crowd::ballistics::space::Space;
use crate::crowd::bodies::attributes::{Attributes, flag};
use crate::crowd::bodies::list::Body;
use crate::crowd::bodies::{BodySet, level, walk_cycle};
use crate::crowd::geometry::lanes::{Mask, scramble};
use crate::crowd::ground::footprint::Footprint;
use crate::crowd::kinds::Kind;
use crate::crowd::{CrowdEvent, World};

/// An agent turns toward a ledge at up to this many turns in a second.
const TURN_RATE: f32 = 2.0;
/// An agent that cannot walk still slides off a surface at this many radii in a second.
const SLOWEST_SLIDE: f32 = 4.0;
/// A landing is reported if the agent is as fast as after falling this many radii.
const SHORTEST_FALL: f32 = 0.15;

struct IsAirborne;

impl Filter for IsAirborne {
    #[inline(always)]
    fn lanes<S: Simd>(&self, _: &World, block: Block<S>) -> Mask<S> {
        block.lanes & block.owners.who_is_on(block.simd, level::AIRBORNE)
    }
}

/// A copy of one airborne agent.
struct Airborne<'a> {
    space: Space<'a>,
    kind: &'a Kind,
    footprint: Footprint,
    body: Body,
    lift: Lift,
    /// The speed at which it has hit a surface in this substep.
    impact: f32,
    /// What is left of its velocity after it has landed.
    knockback: Vec2,
}

impl World {
    /// Call this within a substep, before the sort.
    pub(in crate::crowd) fn move_airborne(&mut self, seconds: f32) {
        let mut places = self.pick([BodySet::FULL_RATE, BodySet::FAST].into_iter(), IsAirborne);
        // An agent that was asleep when it left the ground has not joined those sets yet.
        let (bodies, movers, awake) = (
            &self.state.bodies,
            &self.scratch.participants.movers,
            places.len(),
        );
        let woken = bodies
            .sleepers
            .woken
            .iter()
            .map(|&index| BodySet::SLEEPING.place(index));
        places.extend(woken.filter(|&place| {
            bodies.is_occupied(place)
                && bodies.level(place) == level::AIRBORNE
                && movers.contains(&self.crowd_at(place))
        }));
        places[awake..].sort_unstable();
        for &place in &places {
            let (id, key, body) = (
                self.crowd_at(place),
                self.key_at(place),
                self.state.bodies.get(place),
            );
            let crowd = &self.state.crowds[id];
            let Some(&lift) = crowd.lifts.get(&body.entry) else {
                continue;
            };
            let mut agent = Airborne {
                space: self.space(id, key.kind),
                kind: crowd.kind(key.kind),
                footprint: crowd.footprint(key),
                body,
                lift,
                impact: 0.0,
                knockback: Vec2::ZERO,
            };
            agent.advance(seconds);
            let is_reported = agent.impact * agent.impact
                > 2.0 * agent.space.gravity * SHORTEST_FALL * body.radius;
            let Airborne {
                body: mut moved,
                lift,
                impact,
                knockback,
                ..
            } = agent;
            moved.attributes.moved_x += moved.position.x - body.position.x;
            moved.attributes.moved_y += moved.position.y - body.position.y;
            moved.level = lift.motion.level() | level::LIFTED;
            let (list, index) = self.state.bodies.wake(place);
            list.set(index, &moved);

            let crowd = &mut self.state.crowds[id];
            crowd.lifts.insert(body.entry, lift);
            crowd
                .knockbacks
                .extend((knockback != Vec2::ZERO).then_some((body.entry, knockback)));
            if is_reported {
                let landing = (crowd.records.id(body.entry), impact);
                match crowd.events.reports.back_mut() {
                    Some(CrowdEvent::Landed(landings)) => landings.push(landing),
                    _ => crowd
                        .events
                        .reports
                        .push_back(CrowdEvent::Landed(vec![landing])),
                }
            }
        }
        self.scratch.air.places = places;
    }
}

impl Airborne<'_> {
    fn advance(&mut self, seconds: f32) {
        match self.lift.motion {
            Motion::Thrown(_) if self.kind.flies() => self.find_floor(),
            Motion::Thrown(velocity) => self.fall(velocity, seconds),
            Motion::Crossing(crossing) => self.cross(crossing, seconds),
            Motion::Piled { .. } | Motion::Flying { .. } => {}
        }
    }

    fn fall(&mut self, mut velocity: Vec2, seconds: f32) {
        let mut flight = Flight {
            position: &mut self.body.position,
            velocity: &mut velocity,
            altitude: &mut self.lift.altitude,
            radius: self.body.radius,
        };
        let impact = flight.advance(self.space, seconds);
        self.lift.motion = Motion::Thrown(velocity);
        if let Some(impact) = impact {
            self.impact = impact;
            self.find_floor();
            if self.lift.motion.level() != level::AIRBORNE {
                self.knockback = velocity;
            }
        }
    }

    /// Puts the agent on the floor that it has come down on, or sends it to the nearest one.
    fn find_floor(&mut self) {
        let (position, height) = (self.body.position, self.lift.altitude.height);
        if let Some(sheet) = sheet_to_stand_on(self.space, self.footprint, position, height) {
            self.arrive(sheet);
        } else if let Some(floor) = nearest_floor(self.space, self.footprint, position, height) {
            self.lift.motion =
                Motion::Crossing(Crossing::slide(position, height, floor, self.kind.flies()));
        } else {
            // The level has no floor for this agent, so it stays where it is, as one that walks would.
            self.arrive(0);
        }
    }

    fn arrive(&mut self, sheet: u32) {
        self.body.sheet = sheet;
        let altitude = &mut self.lift.altitude;
        if self.kind.flies() {
            let speed = self.body.attributes.speed;
            self.lift.motion = Motion::Flying {
                wanted: altitude.height,
                speed,
                is_low: false,
            };
        } else {
            (self.lift.motion, altitude.height, altitude.speed) = (Motion::LANDED, 0.0, 0.0);
        }
    }

    fn cross(&mut self, mut crossing: Crossing, seconds: f32) {
        let (ground, before) = (self.space.ground, self.body.position);
        let is_intact =
            ground.is_some_and(|ground| crossing.is_intact(ground, ground.map(self.footprint)));
        let is_frozen = self.body.attributes.timers & flag::FROZEN != 0 && crossing.start.is_some();
        if !is_intact || (is_frozen && !self.kind.flies()) {
            self.lift.motion = Motion::Thrown(Vec2::ZERO);
            return;
        }
        let slowest = if crossing.is_climbing() || crossing.start.is_some() {
            1e-3
        } else {
            SLOWEST_SLIDE
        };
        let mut agent = Climber {
            space: self.space,
            kind: self.kind,
            position: &mut self.body.position,
            altitude: &mut self.lift.altitude,
            radius: self.body.radius,
            speed: self.body.attributes.speed.max(slowest * self.body.radius),
        };
        let progress = crossing.advance(&mut agent, seconds);
        let walked = self.body.position.distance(before) / self.body.radius;
        if !is_frozen {
            face_and_walk(
                &mut self.body.attributes,
                crossing.facing(),
                walked,
                seconds,
            );
        }
        match progress {
            Progress::UnderWay => self.lift.motion = Motion::Crossing(crossing),
            Progress::Falls => self.lift.motion = Motion::Thrown(self.leap(&crossing)),
            Progress::Arrived(impact) => {
                self.impact = impact;
                self.arrive(crossing.end_sheet);
            }
        }
    }

    /// Returns the velocity with which an agent goes on from the end of a drop. It differs between
    /// agents, and is zero if it could carry this one off the floor below.
    fn leap(&self, crossing: &Crossing) -> Vec2 {
        let share = 0.3 + 0.7 * (scramble(self.body.entry) % 256) as f32 / 256.0;
        let velocity = crossing.facing() * self.body.attributes.speed * share;
        let is_safe = self.space.ground.is_some_and(|ground| {
            let end = ground.on_sheet(crossing.end, crossing.end_sheet);
            ground
                .map(self.footprint)
                .wall_between(end, end + velocity / AIR_DRAG)
                .is_none()
        });
        if is_safe { velocity } else { Vec2::ZERO }
    }
}

/// Turns an agent toward `direction`, and advances its walk animation by `radii`.
fn face_and_walk(own: &mut Attributes, direction: Vec2, radii: f32, seconds: f32) {
    if direction != Vec2::ZERO {
        let turn = libm::atan2f(direction.y, direction.x) / std::f32::consts::TAU - own.heading;
        let turn = (turn - turn.round_ties_even()).clamp(-TURN_RATE * seconds, TURN_RATE * seconds);
        let heading = own.heading + turn;
        own.heading = heading - heading.round_ties_even();
        own.turned = (own.turned + turn).clamp(-0.5, 0.5);
    }
    if radii > 0.0 {
        own.walk_cycle = walk_cycle::walk_on(own.walk_cycle, radii);
    }
}
