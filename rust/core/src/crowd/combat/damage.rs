//! Damages, kills and knocks back agents.

use super::hits::Damage;
use glam::Vec2;

use super::blasts::{Blast, PlacedBlast, blast_push};
use super::corpses::Corpse;
use crate::crowd::ballistics::altitude::Altitude;
use crate::crowd::ballistics::push::{Push, throw_over_ledge};
use crate::crowd::error::{CrowdError, MAX_DISTANCE, MAX_HEALTH, check_number, check_pairs};
use crate::crowd::events::DeadAgent;
use crate::crowd::geometry::capsule::Capsule;
use crate::crowd::geometry::circle::Circle;
use crate::crowd::geometry::raised::Raised;
use crate::crowd::{AgentId, CrowdId, World};

impl World {
    pub(in crate::crowd) fn damage(
        &mut self,
        crowd: CrowdId,
        ids: &[AgentId],
        amounts: &[f32],
    ) -> Result<(), CrowdError> {
        check_pairs([("ids", ids.len()), ("amounts", amounts.len())])?;
        amounts.iter().copied().try_for_each(check_amount)?;
        for (&id, &amount) in ids.iter().zip(amounts) {
            if let Some(entry) = self.state.crowds[crowd].records.find(id) {
                self.hurt(crowd, entry, amount, Damage::default());
            }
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
            self.hurt(
                crowd,
                self.state.bodies.entry(place),
                amount,
                Damage::default(),
            );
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
        velocity: Raised<Vec2>,
    ) -> Result<(), CrowdError> {
        let Raised { flat, height } = velocity.check("velocity")?;
        if let Some(place) = self.place_of(crowd, id) {
            self.push_agent(crowd, place, Push::Velocity(flat, height.unwrap_or(0.0)));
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
        self.push_in_blast(crowd, &blast, speed, None);
        Ok(())
    }

    pub(in crate::crowd) fn push_in_blast(
        &mut self,
        crowd: CrowdId,
        blast: &PlacedBlast,
        speed: f32,
        spared_team: Option<i64>,
    ) {
        let mut places = self.reached_by(crowd, blast);
        places.retain(|&place| Some(self.world_view().agent(place).team()) != spared_team);
        for place in places {
            let push = blast_push(
                blast.sphere,
                speed,
                self.world_view().agent(place).capsule(),
            );
            self.push_agent(crowd, place, push);
        }
        let mut corpses = std::mem::take(&mut self.state.crowds[crowd].corpses);
        corpses.knock_back(|corpse| {
            if Circle::new(corpse.position, corpse.radius).touches(blast.sphere.flat) {
                self.blast_corpse(crowd, corpse, blast, speed);
            }
        });
        self.state.crowds[crowd].corpses = corpses;
    }

    fn blast_corpse(&self, crowd: CrowdId, corpse: &mut Corpse, blast: &PlacedBlast, speed: f32) {
        let (space, own) = (self.space(crowd, corpse.kind), &self.state.crowds[crowd]);
        let height = corpse.altitude.map_or_else(
            || space.floor_at(corpse.position, corpse.sheet),
            |own| own.height,
        );
        let lying = Capsule {
            outline: Circle::new(corpse.position, corpse.radius),
            bottom: own.settings.elevation.base + height,
            height: 2.0 * corpse.radius,
        };
        if !lying.touches(blast.sphere) || blast.is_shielded(lying, self.sight(crowd)) {
            return;
        }
        // An agent that the same blast has killed must fly as far as those that it has not.
        let upright = Capsule {
            height: own.kind(corpse.kind).height_of(corpse.radius),
            ..lying
        };
        let push = blast_push(blast.sphere, speed, upright).scaled(corpse.lightness);
        let throw = match corpse.altitude {
            Some(_) if corpse.is_falling && corpse.age(own.clock.seconds) > 0.0 => {
                Some(push.in_the_air(corpse.radius, space.gravity))
            }
            Some(_) => push
                .throw(corpse.radius, space.gravity)
                .or(Some((push.flat(), 0.0))),
            None => (push.throw(corpse.radius, space.gravity))
                .or_else(|| throw_over_ledge(space, corpse.position, corpse.sheet, push.flat())),
        };
        let (velocity, upward) = throw.unwrap_or((push.flat(), 0.0));
        corpse.velocity += velocity;
        if throw.is_some() {
            corpse
                .altitude
                .get_or_insert(Altitude {
                    height,
                    ..Altitude::default()
                })
                .speed += upward;
            corpse.is_falling = true;
        }
    }

    fn place_blast(&self, crowd: CrowdId, blast: Blast) -> Result<PlacedBlast, CrowdError> {
        let sphere = self.local_body(blast.sphere)?;
        let local = Blast { sphere, ..blast };
        Ok(PlacedBlast::new(local, self.sight(crowd)))
    }

    /// Returns the places of the agents that a blast touches and that nothing shields.
    pub(in crate::crowd) fn reached_by(&self, crowd: CrowdId, blast: &PlacedBlast) -> Vec<usize> {
        let (world_view, sight) = (self.world_view(), self.sight(crowd));
        let mut places = self.touching(crowd, blast.sphere);
        places.retain(|&place| !blast.is_shielded(world_view.agent(place).capsule(), sight));
        places
    }

    /// Kills the agent unless `health` is above zero.
    pub(in crate::crowd) fn set_health_at(&mut self, crowd: CrowdId, place: usize, health: f32) {
        if health > 0.0 {
            return self.state.crowds[crowd].set_health(self.state.bodies.entry(place), health);
        }
        let body = self.state.bodies.get(place);
        let position = self.global_position(body.position);
        let distance = self.distance_to_goal(place);
        let lightness = self.kind_at(place).lightness(body.radius);
        let (altitude, velocity) = (self.altitude_at(place), self.momentum_at(place));
        let state = &mut self.state.crowds[crowd];
        let kind = state.records[body.entry].kind;
        let base = state.settings.elevation.base;
        let corpse = Corpse {
            id: state.records.id(body.entry),
            is_hidden: state.is_hidden(body.entry),
            position: body.position,
            sheet: body.sheet,
            altitude: altitude.map(|own| Altitude {
                height: own.height - base,
                ..own
            }),
            is_falling: altitude.is_some(),
            moved: body.moved(),
            velocity,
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
        };
        // A carrier shows the death of its agent.
        if !state.carriers.contains_key(&body.entry) {
            state.corpses.push(corpse);
        }
        state.events.add_dead_agent(DeadAgent {
            sheet: body.sheet,
            altitude,
            id: state.records.id(body.entry),
            position,
            velocity: state.velocity_of(&body),
            heading: body.attributes.heading,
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
