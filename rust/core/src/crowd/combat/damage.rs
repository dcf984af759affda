//! Damages, kills and knocks back agents.

use glam::Vec2;

use super::blasts::{Blast, PlacedBlast, blast_velocity};
use super::corpses::Corpse;
use crate::crowd::bodies::attributes::timer;
use crate::crowd::bodies::status::{ALARM_HOPS, INTEREST};
use crate::crowd::error::{CrowdError, MAX_DISTANCE, MAX_HEALTH, check_number, check_point};
use crate::crowd::events::DeadAgent;
use crate::crowd::geometry::capsule::Capsule;
use crate::crowd::geometry::circle::Circle;
use crate::crowd::ground::wall_map::nearest_of;
use crate::crowd::{AgentId, CrowdId, World};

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
        let mut ids = Vec::new();
        for place in self.reached_by(crowd, &self.place_blast(crowd, blast)?) {
            ids.push(self.id_at(crowd, place));
            self.hurt(crowd, place, amount);
        }
        Ok(ids)
    }

    pub(in crate::crowd) fn set_health(
        &mut self,
        crowd: CrowdId,
        id: AgentId,
        health: f32,
    ) -> Result<(), CrowdError> {
        check_number("health", health, 0.0..=MAX_HEALTH)?;
        if let Some(place) = self.place_of(crowd, id) {
            self.set_health_at(crowd, place, health);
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
        corpses.knock_back(|corpse| {
            let outline = Some(Circle::new(corpse.position, corpse.radius));
            let lying = Capsule {
                outline: outline.filter(|outline| outline.touches(blast.sphere.flat))?,
                bottom: self.terrain(crowd).height_at(corpse.position, corpse.sheet),
                height: 2.0 * corpse.radius,
            };
            (lying.touches(blast.sphere) && !blast.is_shielded(lying, self.sight(crowd)))
                .then(|| velocity_at(corpse.position) * corpse.lightness)
        });
        self.state.crowds[crowd].corpses = corpses;
        Ok(())
    }

    fn place_blast(&self, crowd: CrowdId, blast: Blast) -> Result<PlacedBlast, CrowdError> {
        let sphere = self.local_body(blast.sphere)?;
        let local = Blast { sphere, ..blast };
        Ok(PlacedBlast::new(local, self.sight(crowd)))
    }

    /// Returns the places of the agents that a blast touches and that nothing shields.
    fn reached_by(&self, crowd: CrowdId, blast: &PlacedBlast) -> Vec<usize> {
        let (world_view, sight) = (self.world_view(), self.sight(crowd));
        let mut places = self.touching(crowd, blast.sphere);
        places.retain(|&place| !blast.is_shielded(world_view.agent(place).capsule(), sight));
        places
    }

    fn add_knockback(&mut self, crowd: CrowdId, place: usize, velocity: Vec2) {
        let place = self.leave_band(place);
        let body = self.state.bodies.get(place);
        let velocity = velocity * self.kind_at(place).lightness(body.radius);
        let knockbacks = &mut self.state.crowds[crowd].knockbacks;
        *knockbacks.entry(body.entry).or_default() += velocity;
    }

    /// Takes `amount` off an agent's health, and makes it flash and become alert.
    pub(in crate::crowd) fn hurt(&mut self, crowd: CrowdId, place: usize, amount: f32) {
        let (state, entry) = (&self.state.crowds[crowd], self.state.bodies.entry(place));
        let health = state.records[entry].health;
        if self.kind_at(place).has_senses() {
            // Damage from a script has no source. An agent that has noticed nothing else assumes
            // that it came from the nearest target.
            let position = self.state.bodies.position(place);
            let targets = state.targets.iter().map(|target| target.center);
            let source = match INTEREST.get(self.state.bodies.status(place)) {
                0 => nearest_of(targets, position).unwrap_or(position),
                _ => state.local_goal(entry),
            };
            self.alert(place, source, ALARM_HOPS);
        }
        (self.state.bodies).start_timer(place, timer::FLASH, timer::FLASH_TIME);
        self.set_health_at(crowd, place, health - amount);
    }

    /// Kills the agent unless `health` is above zero.
    fn set_health_at(&mut self, crowd: CrowdId, place: usize, health: f32) {
        let body = self.state.bodies.get(place);
        if health > 0.0 {
            self.state.crowds[crowd].records[body.entry].health = health;
            return;
        }
        let position = self.global_position(body.position);
        let distance = self.distance_to_goal(place);
        let lightness = self.kind_at(place).lightness(body.radius);
        let state = &mut self.state.crowds[crowd];
        let kind = state.records[body.entry].kind;
        let knockback = state.knockbacks.get(&body.entry).copied();
        state.corpses.push(Corpse {
            position: body.position,
            sheet: body.sheet,
            moved: body.moved(),
            velocity: knockback.unwrap_or_default(),
            lightness,
            radius: body.radius,
            heading: body.attributes.heading,
            tint: body.attributes.tint,
            timers: body.attributes.timers,
            died_at: state.clock.seconds,
            lying_time: state.kind(kind).corpse_time,
            kind,
            entry: body.entry,
            walk_cycle: body.attributes.walk_cycle,
            animation: state.animations.of(body.entry),
        });
        state.events.add_dead_agent(DeadAgent {
            sheet: body.sheet,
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
