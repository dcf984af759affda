//! Starts projectiles, for a script or for an agent's attack.

use glam::{Vec2, Vec3};

use super::projectile::{Projectile, flag};
use crate::crowd::ballistics::airspace::{
    Airspace, direct_flight_time, launch_velocity, muzzle_of,
};
use crate::crowd::combat::targeting::AttackTarget;
use crate::crowd::error::{CrowdError, MAX_DISTANCE, MAX_PROJECTILES, check_pairs};
use crate::crowd::geometry::capsule::{Capsule, DEFAULT_HEIGHT};
use crate::crowd::geometry::circle::Circle;
use crate::crowd::geometry::raised::Raised;
use crate::crowd::kinds::weapon::{ProjectileKind, Weapon};
use crate::crowd::{AgentId, CrowdId, World};

/// An agent aims at this share of a body's height.
const AIM: f32 = 0.6;
/// It leads by at most this share of its projectile's speed, so that the aim always converges.
const FASTEST_LEAD: f32 = 0.7;
const LEAD_ROUNDS: usize = 6;
/// Its projectile lives for at least this multiple of the time that it takes to arrive.
const SPARE_TIME: f32 = 1.25;

impl Projectile {
    fn new(
        id: i64,
        kind: u8,
        position: Vec3,
        velocity: Vec3,
        [fired_at, lifetime]: [f64; 2],
    ) -> Self {
        Self {
            id,
            fired_at,
            ends_at: fired_at + lifetime,
            position,
            velocity,
            moved: Vec3::ZERO,
            damage_scale: 1.0,
            bounces: 0,
            kind,
            flags: 0,
            steps: 0,
        }
    }
}

impl World {
    pub(in crate::crowd) fn fire(
        &mut self,
        weapon: CrowdId,
        origins: &[Raised<Vec2>],
        directions: &[Raised<Vec2>],
        index: usize,
    ) -> Result<Vec<AgentId>, CrowdError> {
        let (frame, own) = (self.state.frame, &mut self.state.crowds[weapon]);
        let kinds: &[ProjectileKind] = match &own.settings.weapon {
            Some(Weapon::Projectiles { kinds, .. }) => kinds,
            _ => &[],
        };
        let (last, count) = (
            kinds.len().saturating_sub(1),
            own.projectiles.count() + origins.len(),
        );
        let kind = kinds.get(index).ok_or(CrowdError::NoSuchKind {
            kind: index as i64,
            last,
        })?;
        check_pairs([("origins", origins.len()), ("directions", directions.len())])?;
        if count > MAX_PROJECTILES {
            return Err(CrowdError::TooManyProjectiles(count));
        }
        origins
            .iter()
            .try_for_each(|origin| origin.check("origin").map(drop))?;
        directions
            .iter()
            .try_for_each(|direction| direction.check("direction").map(drop))?;
        let times = [own.clock.seconds, kind.lifetime.into()];
        let launch = |(origin, direction): (&Raised<Vec2>, &Raised<Vec2>)| {
            let position = frame
                .to_local(origin.flat)
                .extend(origin.height.unwrap_or(0.0));
            let direction = direction
                .flat
                .extend(direction.height.unwrap_or(0.0))
                .as_dvec3()
                .normalize_or_zero()
                .as_vec3();
            own.projectiles.next_id += 1;
            let mut new = Projectile::new(
                own.projectiles.next_id,
                index as u8,
                position,
                direction * kind.speed,
                times,
            );
            new.flags = u8::from(direction == Vec3::ZERO) * flag::WAS_PLACED;
            match new.has(flag::WAS_PLACED) && !kind.hits_agents() {
                true => own.projectiles.pickups.add(new, kind),
                false => own.projectiles.push(new),
            }
            AgentId::from(new.id)
        };
        Ok(origins.iter().zip(directions).map(launch).collect())
    }

    /// Fires the projectile of the agent at `place`, if its kind has one. Returns whether that
    /// takes the place of the attack. An attack on a wall counts at once, because a wall cannot
    /// dodge.
    pub(in crate::crowd) fn shoot(&mut self, place: usize, target: AttackTarget) -> bool {
        let (id, world_view) = (self.crowd_at(place), self.world_view());
        let agent = world_view.agent(place);
        let Some(kind) = &agent.kind.projectile else {
            return false;
        };
        let (crowd, airspace) = (agent.crowd, self.airspace(id));
        let is_structure = match target {
            AttackTarget::Enemy(..) => false,
            AttackTarget::Cell(_) => true,
            _ => agent
                .walled_target_within(agent.attack_range())
                .is_some_and(|seen| seen.target == target),
        };
        let (body, velocity) = match target {
            AttackTarget::Enemy(enemies, enemy) => {
                let velocity =
                    self.state.crowds[enemies].velocity_of(&self.state.bodies.get(enemy as usize));
                (Some(world_view.agent(enemy as usize).capsule()), velocity)
            }
            AttackTarget::Target(index) => {
                let velocity = crowd
                    .target_velocities
                    .get(index)
                    .copied()
                    .unwrap_or_default();
                (
                    crowd
                        .raised_targets()
                        .nth(index)
                        .map(|body| self.capsule_of(id, body)),
                    velocity,
                )
            }
            AttackTarget::Chased(order) => {
                let chased = crowd.squads.orders[order].goal.chased();
                (
                    chased.map(|(_, body)| self.capsule_of(id, body)),
                    Vec2::ZERO,
                )
            }
            AttackTarget::Cell(cell) => {
                let wall = agent.nearest_point_of(cell.into());
                (
                    wall.map(|wall| Capsule {
                        outline: Circle::new(wall, 0.0),
                        ..agent.capsule()
                    }),
                    Vec2::ZERO,
                )
            }
        };
        let Some(body) = body.filter(|_| crowd.projectiles.count() < MAX_PROJECTILES) else {
            return false;
        };
        let from = muzzle_of(agent.capsule());
        let (velocity, time) = aim(kind, airspace, from, body, velocity);
        let times = [
            crowd.clock.seconds,
            kind.lifetime.max(time * SPARE_TIME).into(),
        ];
        let projectile = Projectile {
            damage_scale: self.damage_scale_of(place),
            ..Projectile::new(
                self.id_at(id, place).into(),
                agent.squad.key.kind,
                from,
                velocity,
                times,
            )
        };
        let team = agent.squad.key.team;
        self.state.crowds[id]
            .projectiles
            .push_for_team(projectile, team);
        !is_structure
    }

    /// Puts each projectile of a crowd on the team of the agent that fired it, so that it cannot
    /// hit that agent.
    pub(in crate::crowd) fn give_teams_to_projectiles(&mut self, crowd: CrowdId) {
        for index in 0..self.state.crowds[crowd].projectiles.active.len() {
            let shooter = self.state.crowds[crowd].projectiles.active.details[index].id;
            if let Some(key) = self
                .place_of(crowd, shooter.into())
                .map(|place| self.key_at(place))
            {
                let memory = &mut self.state.crowds[crowd].projectiles.memories[index];
                if key.team.is_some() || memory.is_some() {
                    memory.get_or_insert_default().team = key.team;
                }
            }
        }
    }

    /// Returns the body of a target of `owner`. It has the proportions of a person.
    pub(super) fn capsule_of(&self, owner: CrowdId, target: Raised<Circle>) -> Capsule {
        let airspace = self.airspace(owner);
        let (terrain, radius) = (airspace.terrain(), target.flat.radius);
        let bottom = terrain.feet_of(target).unwrap_or(terrain.elevation.base);
        let top = (bottom + radius * DEFAULT_HEIGHT).max(target.height.unwrap_or(bottom) + radius);
        Capsule {
            outline: target.flat,
            bottom,
            height: top - bottom,
        }
    }

    /// A weapon's node may be at any height, so level ground is where the lowest crowd stands.
    pub(super) fn airspace(&self, owner: CrowdId) -> Airspace<'_> {
        let (own, mut sight) = (&self.state.crowds[owner].settings, self.sight(owner));
        let Some(Weapon::Projectiles { is_3d, .. }) = own.weapon else {
            return Airspace {
                sight,
                is_3d: own.rules.uses_height,
            };
        };
        if self.terrain(owner).is_level() {
            let bases = self
                .state
                .crowds
                .enabled()
                .map(|(_, crowd)| crowd.settings.elevation.base);
            sight.elevation.base = bases.reduce(f32::min).unwrap_or(own.elevation.base);
        }
        Airspace { sight, is_3d }
    }
}

/// Returns the velocity that takes a projectile to where a moving `body` will be, and the time that
/// this takes.
fn aim(
    kind: &ProjectileKind,
    airspace: Airspace,
    from: Vec3,
    body: Capsule,
    velocity: Vec2,
) -> (Vec3, f32) {
    let velocity = velocity.clamp_length_max(kind.speed * FASTEST_LEAD);
    let height = if airspace.is_3d {
        body.bottom + body.height * AIM
    } else {
        from.z
    };
    let after = |time: f32| (body.outline.center + velocity * time).extend(height);
    let mut time =
        (0..LEAD_ROUNDS).fold(0.0, |time, _| direct_flight_time(kind, from, after(time)));
    if kind.gravity > 0.0 && airspace.is_3d {
        let to_head = |time| after(time).with_z(body.eye_height());
        let clear_time = |time| {
            (airspace.clear_flight_time(kind, from, after(time)))
                .or_else(|| airspace.clear_flight_time(kind, from, to_head(time)))
        };
        time = (0..2).fold(time, |time, _| clear_time(time).unwrap_or(time));
    }
    let kind = ProjectileKind {
        gravity: kind.gravity * f32::from(airspace.is_3d),
        ..*kind
    };
    (
        launch_velocity(&kind, from, after(time), time).clamp_length_max(MAX_DISTANCE),
        time,
    )
}
