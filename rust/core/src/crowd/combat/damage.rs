//! Hurting and throwing agents, and telling what came of it.

use glam::Vec2;

use super::blasts::{Blast, PlacedBlast, blast_velocity};
use super::corpses::Corpse;
use crate::crowd::CrowdId;
use crate::crowd::World;
use crate::crowd::bodies::attributes::timer;
use crate::crowd::bodies::records::AgentId;
use crate::crowd::bodies::status::{ALARM_HOPS, INTEREST};
use crate::crowd::error::{CrowdError, MAX_DISTANCE, MAX_HEALTH, check_number, check_point};
use crate::crowd::events::DeadAgent;
use crate::crowd::geometry::capsule::Capsule;
use crate::crowd::geometry::circle::Circle;
use crate::crowd::ground::wall_map::nearest_of;

impl World {
    pub(in crate::crowd) fn damage(
        &mut self,
        crowd: CrowdId,
        id: AgentId,
        amount: f32,
    ) -> Result<(), CrowdError> {
        check_amount(amount)?;
        if let Some(place) = self.place_of(crowd, id) {
            self.hurt(crowd, place, amount);
        }
        Ok(())
    }

    pub(in crate::crowd) fn damage_radius(
        &mut self,
        crowd: CrowdId,
        blast: Blast,
        amount: f32,
    ) -> Result<Vec<AgentId>, CrowdError> {
        check_amount(amount)?;
        let places = self.reached_by(crowd, &self.place_blast(crowd, blast)?);
        let hurt = |place| {
            let id = self.id_at(crowd, place);
            self.hurt(crowd, place, amount);
            id
        };
        Ok(places.into_iter().map(hurt).collect())
    }

    pub(in crate::crowd) fn set_health(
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

    pub(in crate::crowd) fn knock_back(
        &mut self,
        crowd: CrowdId,
        id: AgentId,
        velocity: Vec2,
    ) -> Result<(), CrowdError> {
        check_point("velocity", velocity)?;
        if let Some(place) = self.place_of(crowd, id) {
            self.add_knockback(crowd, place, velocity);
        }
        Ok(())
    }

    pub(in crate::crowd) fn knock_back_radius(
        &mut self,
        crowd: CrowdId,
        blast: Blast,
        speed: f32,
    ) -> Result<(), CrowdError> {
        check_number("speed", speed, -MAX_DISTANCE..=MAX_DISTANCE)?;
        let blast = self.place_blast(crowd, blast)?;
        let velocity_at = |position| blast_velocity(blast.sphere.flat, speed, position);
        for place in self.reached_by(crowd, &blast) {
            self.add_knockback(crowd, place, velocity_at(self.state.bodies.position(place)));
        }
        let mut corpses = std::mem::take(&mut self.state.crowds[crowd].corpses);
        for corpse in &mut corpses {
            let lying = Capsule {
                outline: Circle::new(corpse.position, corpse.radius),
                bottom: self.terrain(crowd).height_at(corpse.position),
                height: 2.0 * corpse.radius,
            };
            if lying.touches(blast.sphere) && !blast.is_shielded(lying, self.sight(crowd)) {
                corpse.velocity += velocity_at(corpse.position) * corpse.lightness;
            }
        }
        self.state.crowds[crowd].corpses = corpses;
        Ok(())
    }

    fn place_blast(&self, crowd: CrowdId, blast: Blast) -> Result<PlacedBlast, CrowdError> {
        let sphere = self.local_body(blast.sphere)?;
        Ok(PlacedBlast::new(
            Blast { sphere, ..blast },
            self.sight(crowd),
        ))
    }

    fn reached_by(&self, crowd: CrowdId, blast: &PlacedBlast) -> Vec<usize> {
        let (mut places, world_view) = (self.touching(crowd, blast.sphere), self.world_view());
        places.retain(|&place| {
            !blast.is_shielded(world_view.agent(place).capsule(), self.sight(crowd))
        });
        places
    }

    fn lightness(&self, crowd: CrowdId, place: usize) -> f32 {
        (self.state.crowds[crowd].kind(self.key_at(place).kind))
            .lightness(self.state.bodies.radius(place))
    }

    fn add_knockback(&mut self, crowd: CrowdId, place: usize, velocity: Vec2) {
        let velocity = velocity * self.lightness(crowd, place);
        *(self.state.crowds[crowd]
            .knockbacks
            .entry(self.state.bodies.entry(place)))
        .or_default() += velocity;
    }

    pub(in crate::crowd) fn hurt(&mut self, crowd: CrowdId, place: usize, amount: f32) {
        let (state, own) = (&self.state.crowds[crowd], self.state.bodies.position(place));
        if state.kind(self.key_at(place).kind).has_senses() {
            // A script names no source, so an agent that knows of nothing else blames its target.
            let source = match INTEREST.get(self.state.bodies.status(place)) {
                0 => {
                    nearest_of(state.targets.iter().map(|target| target.center), own).unwrap_or(own)
                }
                _ => state.local_goal(self.state.bodies.entry(place)),
            };
            self.alert(place, source, ALARM_HOPS);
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
        let (distance, lightness) = (self.distance_to_goal(place), self.lightness(crowd, place));
        let state = &mut self.state.crowds[crowd];
        let throw = state
            .knockbacks
            .get(&body.entry)
            .copied()
            .unwrap_or_default();
        let kind = state.records[body.entry].kind;
        state.corpses.push(Corpse {
            velocity: throw,
            lightness,
            lying_time: state.kind(kind).corpse_time,
            kind,
            animation: state.animations.of(body.entry),
            ..Corpse::of(&body)
        });
        state.events.add_dead_agent(DeadAgent {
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
