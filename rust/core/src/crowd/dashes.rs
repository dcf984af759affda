//! Lets a script steer agents. During a *dash*, an agent moves at a given velocity and pushes
//! others aside.

use super::bodies::BodySet;
use glam::Vec2;
use serde::{Deserialize, Serialize};

use super::bodies::status::{ACTIVITY, Activity};
use super::clock::TIME_TOLERANCE;
use super::error::MAX_LOCAL_VALUE;
use super::error::{CrowdError, check_number, check_pairs};
use super::geometry::raised::Raised;
use super::orders::squads::Mode;
use super::{AgentId, CrowdId, World};

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Dash {
    /// This is a unit vector, or zero.
    pub direction: Vec2,
    /// The speed that the agent spawned with.
    own_speed: f32,
    /// The end of the dash on the crowd's clock.
    until: f64,
}

impl Dash {
    pub fn is_in_range(&self) -> bool {
        self.direction.length() < 2.0
            && (0.0..=MAX_LOCAL_VALUE).contains(&self.own_speed)
            && !self.until.is_nan()
    }
}

impl World {
    pub(super) fn set_velocities(
        &mut self,
        crowd: CrowdId,
        ids: &[AgentId],
        velocities: &[Raised<Vec2>],
        seconds: f32,
    ) -> Result<(), CrowdError> {
        check_pairs([("ids", ids.len()), ("velocities", velocities.len())])?;
        velocities
            .iter()
            .try_for_each(|&velocity| velocity.check("velocity").map(drop))?;
        check_number("seconds", seconds, 0.0..=f32::INFINITY)?;
        let until = self.state.crowds[crowd].clock.seconds + f64::from(seconds);
        for (&id, velocity) in ids.iter().zip(velocities) {
            let Some(place) = self
                .place_of(crowd, id)
                .filter(|&place| self.key_at(place).mode != Mode::Carried)
            else {
                continue;
            };
            let (direction, speed) = (velocity.flat.normalize_or_zero(), velocity.flat.length());
            let place = self.move_to_full_rate(place);
            let (own, bodies) = (&mut self.state.crowds[crowd], &mut self.state.bodies);
            let entry = bodies.entry(place);
            bodies.edit(place, |body| {
                let own_speed = own.speeds.replace_base(entry, body, speed);
                let own_speed = own
                    .dashes
                    .get(&entry)
                    .map_or(own_speed, |earlier| earlier.own_speed);
                own.dashes.insert(
                    entry,
                    Dash {
                        direction,
                        own_speed,
                        until,
                    },
                );
                (body.throttle, body.status) =
                    (1.0, ACTIVITY.with(body.status, Activity::Stand as u32));
                if direction != Vec2::ZERO && seconds > 0.0 {
                    body.face(direction);
                }
            });
            self.set_mode(place, Mode::Steered);
        }
        self.broadphase.top_speed = None;
        self.end_dashes(crowd);
        self.tidy();
        Ok(())
    }

    /// Returns the body's new place. The next step then plans its substeps for the body's speed.
    fn move_to_full_rate(&mut self, place: usize) -> usize {
        let (crowd, body) = (self.crowd_at(place), self.state.bodies.get(place));
        if BodySet::of(place).0 != BodySet::SLEEPING {
            return self.leave_band(place);
        }
        self.relocate(place, body.position, body.sheet);
        self.broadphase.place_of(crowd, body.entry)
    }

    /// Ends the dashes whose time is over. Call this only between steps, because it changes squads.
    pub(super) fn end_dashes(&mut self, crowd: CrowdId) {
        let own = &mut self.state.crowds[crowd];
        let now = own.clock.seconds + TIME_TOLERANCE;
        let mut ended = Vec::from_iter(own.dashes.extract_if(|_, dash| dash.until <= now));
        ended.sort_unstable_by_key(|&(entry, _)| entry);
        for (entry, dash) in ended {
            let (place, speeds) = (
                self.broadphase.place_of(crowd, entry),
                &mut self.state.crowds[crowd].speeds,
            );
            self.state.bodies.edit(place, |body| {
                _ = speeds.replace_base(entry, body, dash.own_speed)
            });
            self.set_mode(place, Mode::OnTask);
            self.resume_task(place);
            self.broadphase.top_speed = None;
        }
    }

    pub(super) fn set_facing(
        &mut self,
        crowd: CrowdId,
        ids: &[AgentId],
        direction: Raised<Vec2>,
    ) -> Result<(), CrowdError> {
        let direction = direction.check("direction")?.flat;
        let direction = direction
            .as_dvec2()
            .try_normalize()
            .ok_or(CrowdError::NoDirection)?
            .as_vec2();
        for place in self.places_of(crowd, ids) {
            self.state.bodies.edit(place, |body| body.face(direction));
            self.edit_post(place, |post| post.facing = Some(direction));
        }
        Ok(())
    }
}
