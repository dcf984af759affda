//! Pushes an agent along the ground or into the air.

use crate::crowd::orders::squads::Mode;
use glam::Vec2;

use super::lift::Motion;
use crate::crowd::ballistics::flight::{AIR_DRAG, GROUND_DRAG};
use crate::crowd::ballistics::push::{Push, throw_over_ledge};
use crate::crowd::bodies::level;
use crate::crowd::ground::maps::OUTSIDE;
use crate::crowd::{CrowdId, MAX_DISTANCE, World};

impl World {
    /// Returns the velocity that the corpse of the agent at `place` would go on with.
    pub(in crate::crowd) fn momentum_at(&self, place: usize) -> Vec2 {
        let (crowd, body) = (
            &self.state.crowds[self.crowd_at(place)],
            self.state.bodies.get(place),
        );
        match (
            self.lift_at(place).map(|lift| lift.motion),
            crowd.knockbacks.get(&body.entry),
        ) {
            (Some(Motion::Thrown(velocity)), _) | (_, Some(&velocity)) => velocity,
            (Some(Motion::Flying { .. }), None) => crowd.velocity_of(&body),
            _ => Vec2::ZERO,
        }
    }

    pub(in crate::crowd) fn push_agent(&mut self, id: CrowdId, place: usize, push: Push) {
        if self.key_at(place).mode == Mode::Carried {
            return;
        }
        let place = self.leave_band(place);
        let (body, kind) = (self.state.bodies.get(place), *self.kind_at(place));
        let push = push.scaled(kind.lightness(body.radius));
        let (space, height) = (
            self.space(id, self.key_at(place).kind),
            self.height_at_place(place),
        );
        let (own, gravity) = (self.state.bodies.level(place), space.gravity);
        let sliding = self.state.crowds[id]
            .knockbacks
            .get(&body.entry)
            .copied()
            .unwrap_or_default();
        let throw = match self
            .lift_at(place)
            .map(|lift| (lift.motion, lift.altitude.speed))
        {
            _ if kind.flies() || body.sheet == OUTSIDE => None,
            Some((motion, speed)) if own == level::AIRBORNE => {
                let (velocity, upward) = push.in_the_air(body.radius, gravity);
                match motion {
                    Motion::Thrown(old) => Some((old + velocity, speed + upward)),
                    _ => Some(
                        push.throw(body.radius, gravity)
                            .unwrap_or((velocity, speed.min(0.0))),
                    ),
                }
            }
            _ => {
                let throw = push.throw(body.radius, gravity);
                let throw = throw.map(|(velocity, upward)| {
                    (velocity + sliding * (AIR_DRAG / GROUND_DRAG), upward)
                });
                throw.or_else(|| {
                    throw_over_ledge(space, body.position, body.sheet, sliding + push.flat())
                        .filter(|_| own == level::GROUND)
                })
            }
        };
        let upward = match throw {
            Some((velocity, upward)) => {
                self.state.crowds[id].knockbacks.remove(&body.entry);
                self.lift(
                    place,
                    Motion::Thrown(velocity.clamp_length_max(MAX_DISTANCE)),
                    height,
                );
                upward
            }
            // A flier that is over a ledge keeps to its way, because it has no floor to slide
            // along.
            None if own == level::AIRBORNE => return,
            None => {
                self.state.crowds[id]
                    .knockbacks
                    .insert(body.entry, sliding + push.flat());
                return;
            }
        };
        if let Some(lift) = self.state.crowds[id].lifts.get_mut(&body.entry) {
            lift.altitude.speed = upward.clamp(-MAX_DISTANCE, MAX_DISTANCE);
        }
    }
}
