//! Hurting and throwing agents, and telling what came of it.

use glam::Vec2;

use super::World;
use crate::crowd::combat::throws::blast_velocity;
use crate::crowd::error::{CrowdError, MAX_DISTANCE, MAX_HEALTH, check_number, check_point};
use crate::crowd::ground::relief::Relief;
use crate::crowd::plane::circle::Circle;
use crate::crowd::plane::raised::Raised;
use crate::crowd::state::attributes::sway;
use crate::crowd::state::attributes::timer;
use crate::crowd::state::corpses::Corpse;
use crate::crowd::state::crowds::CrowdId;
use crate::crowd::state::events::{CrowdEvent, Death, Events, Victim};
use crate::crowd::state::mind::{ALARM_HOPS, alerted};
use crate::crowd::state::records::AgentId;

impl World {
    /// Takes `amount` from an agent's health, and makes it flash. With none left it is dead at once.
    pub fn damage(&mut self, crowd: CrowdId, id: AgentId, amount: f32) -> Result<(), CrowdError> {
        check_amount(amount)?;
        if let Some(place) = self.place_of(crowd, id) {
            self.hurt(crowd, place, amount);
        }
        Ok(())
    }

    /// Damages every agent of a crowd that touches `circle`, and returns them.
    pub fn damage_radius(
        &mut self,
        crowd: CrowdId,
        circle: impl Into<Raised<Circle>>,
        amount: f32,
    ) -> Result<Vec<AgentId>, CrowdError> {
        check_amount(amount)?;
        let places = self.touching(crowd, self.local_body(circle)?);
        let hurt = |place| {
            let id = self.id_at(crowd, place);
            self.hurt(crowd, place, amount);
            id
        };
        Ok(places.into_iter().map(hurt).collect())
    }

    /// Sets an agent's health, with no flash. Zero kills it.
    pub fn set_health(
        &mut self,
        crowd: CrowdId,
        id: AgentId,
        health: f32,
    ) -> Result<(), CrowdError> {
        check_number("health", health, 0.0..=MAX_HEALTH)?;
        if let Some(place) = self.place_of(crowd, id) {
            self.leave_with(crowd, place, health);
        }
        Ok(())
    }

    /// Throws an agent. It slows quickly, covering a fifth of `velocity` in all, and stops at walls.
    /// The mass of a kind that has a [`Physique`](crate::crowd::Physique) divides the velocity.
    pub fn knock_back(
        &mut self,
        crowd: CrowdId,
        id: AgentId,
        velocity: Vec2,
    ) -> Result<(), CrowdError> {
        check_point("velocity", velocity)?;
        if let Some(place) = self.place_of(crowd, id) {
            self.add_throw(crowd, place, velocity);
        }
        Ok(())
    }

    /// Throws a crowd's agents and corpses that touch `circle` away from its centre, at `speed` in
    /// the middle and half of it at the edge. A negative speed pulls them in.
    pub fn knock_back_radius(
        &mut self,
        crowd: CrowdId,
        circle: impl Into<Raised<Circle>>,
        speed: f32,
    ) -> Result<(), CrowdError> {
        check_number("speed", speed, -MAX_DISTANCE..=MAX_DISTANCE)?;
        let body = self.local_body(circle)?;
        let blast = body.flat;
        for place in self.touching(crowd, body) {
            self.add_throw(
                crowd,
                place,
                blast_velocity(blast, speed, self.state.bodies.position(place)),
            );
        }
        let state = &mut self.state.crowds[crowd];
        let relief = Relief::of(self.ground.as_ref(), state.settings.elevation);
        for corpse in &mut state.corpses {
            let rise =
                (body.height).map_or(0.0, |height| height - relief.height_at(corpse.position));
            if (corpse.position - blast.center).extend(rise).length()
                <= blast.radius + corpse.radius
            {
                corpse.velocity += blast_velocity(blast, speed, corpse.position) * corpse.lightness;
            }
        }
        Ok(())
    }

    /// Whether [`World::next_event`] has anything to tell.
    pub fn has_events(&self, crowd: CrowdId) -> bool {
        self.state.crowds[crowd].events.has_due()
    }

    /// Takes the next thing that a crowd's steps have to report. What is not taken yet is saved.
    pub fn next_event(&mut self, crowd: CrowdId) -> Option<CrowdEvent> {
        self.state.crowds[crowd].events.next_due()
    }

    /// Ends the time in which [`World::agent`] answers for those that an event reported dead.
    pub fn forget_dead(&mut self, crowd: CrowdId, deaths: &[Death]) {
        self.state.crowds[crowd].events.forget(deaths);
    }

    pub(crate) fn events_mut(&mut self, crowd: CrowdId) -> &mut Events {
        &mut self.state.crowds[crowd].events
    }

    fn lightness(&self, crowd: CrowdId, place: usize) -> f32 {
        (self.state.crowds[crowd].kind(self.key_at(place).kind))
            .lightness(self.state.bodies.radius(place))
    }

    fn add_throw(&mut self, crowd: CrowdId, place: usize, velocity: Vec2) {
        let velocity = velocity * self.lightness(crowd, place);
        *(self.state.crowds[crowd]
            .thrown
            .entry(self.state.bodies.entry(place)))
        .or_default() += velocity;
    }

    pub(super) fn hurt(&mut self, crowd: CrowdId, place: usize, amount: f32) {
        if self.state.crowds[crowd]
            .kind(self.key_at(place).kind)
            .has_senses()
        {
            self.state
                .bodies
                .set_mind(place, alerted(self.state.bodies.mind(place), ALARM_HOPS));
        }
        let health = self.state.crowds[crowd].records[self.state.bodies.entry(place)].health;
        (self.state.bodies).start_timer(place, timer::FLASH, timer::FLASH_TIME);
        self.leave_with(crowd, place, health - amount);
    }

    fn leave_with(&mut self, crowd: CrowdId, place: usize, health: f32) {
        let body = self.state.bodies.get(place);
        if health > 0.0 {
            return self.state.crowds[crowd].records[body.entry].health = health;
        }
        let position = self.global_position(body.position);
        let (distance, lightness) = (self.way_left(place), self.lightness(crowd, place));
        let state = &mut self.state.crowds[crowd];
        let throw = state.thrown.get(&body.entry).copied().unwrap_or_default();
        let kind = state.records[body.entry].kind;
        state.corpses.push(Corpse {
            velocity: throw,
            lightness,
            lifetime: state.kind(kind).corpse_time,
            kind,
            act: state.acts.of(body.entry),
            gait: (body.attributes.gait + sway(state.clock.seconds)).fract(),
            ..Corpse::of(&body)
        });
        state.events.add_victim(Victim {
            id: state.records.id(body.entry),
            position,
            velocity: state.velocity_of(&body),
            radius: body.radius,
            kind,
            distance,
        });
        self.remove(crowd, place);
    }
}

fn check_amount(amount: f32) -> Result<(), CrowdError> {
    check_number("amount", amount, 0.0..=f32::INFINITY)
}
