//! Carries out what projectiles have touched in a step, and reports it.

use std::hint::black_box;

use glam::Vec3;

use super::collisions::{Collisions, Impact, Touched};
use super::store::Projectiles;
use super::surroundings::gap_to;
use crate::crowd::ballistics::push::Push;
use crate::crowd::bodies::status::ALARM_HOPS;
use crate::crowd::combat::blasts::{Blast, PlacedBlast};
use crate::crowd::combat::hits::Damage;
use crate::crowd::combat::targeting::AttackTarget;
use crate::crowd::events::CrowdEvent;
use crate::crowd::geometry::capsule::Capsule;
use crate::crowd::geometry::circle::Circle;
use crate::crowd::geometry::raised::Raised;
use crate::crowd::kinds::weapon::ProjectileKind;
use crate::crowd::{AgentId, CrowdId, World};

/// One projectile as it hits.
struct Shot<'a> {
    owner: CrowdId,
    kind: &'a ProjectileKind,
    impact: &'a Impact,
    projectiles: &'a Projectiles,
}

/// What has been hit, with the id of each projectile. An enemy stands for its whole crowd.
type Hits = Vec<(AttackTarget, i64)>;

impl World {
    /// Removes the projectiles that end.
    pub(super) fn apply_impacts(
        &mut self,
        owner: CrowdId,
        projectiles: &mut Projectiles,
        collisions: &[Collisions],
        targets: &[(AttackTarget, Capsule)],
    ) {
        let (mut ended, mut hits) = (Vec::<&Impact>::new(), Hits::new());
        for job in collisions {
            self.preload_victims(&job.impacts);
            for own in job.impacts.chunk_by(|a, b| a.index == b.index) {
                ended.extend(self.apply_impacts_of(owner, projectiles, own, targets, &mut hits));
            }
        }
        self.report_hits(owner, hits);
        if !ended.is_empty() && self.is_weapon(owner) {
            let global = |point: Vec3| self.state.frame.to_global(point.truncate()).extend(point.z);
            let ends = ended.iter().map(|impact| (impact.id, global(impact.point)));
            let event = CrowdEvent::ProjectilesEnded(ends.collect());
            self.state.crowds[owner].events.reports.push_back(event);
        }
        for impact in ended.iter().rev() {
            projectiles.swap_remove(impact.index as usize);
        }
    }

    /// Carries out the impacts of one projectile, and returns the one that ends it.
    #[inline(always)]
    fn apply_impacts_of<'a>(
        &mut self,
        owner: CrowdId,
        projectiles: &mut Projectiles,
        impacts: &'a [Impact],
        targets: &[(AttackTarget, Capsule)],
        hits: &mut Hits,
    ) -> Option<&'a Impact> {
        let kind = self.state.crowds[owner].projectile_kind(impacts[0].kind);
        let (kind, mut dead) = (kind.copied().unwrap_or_default(), 0);
        impacts.iter().find(|&impact| {
            let ends = match impact.touched {
                // An earlier projectile may have killed the agent in this step.
                Touched::Agent(crowd, id)
                    if self.state.crowds[crowd].records.find(id).is_none() =>
                {
                    projectiles.forget_victim(impact.index as usize, (crowd, id));
                    dead += 1;
                    return false;
                }
                Touched::Agent(..) => impact.earlier_victims.saturating_sub(dead) >= kind.pierce,
                Touched::Target(_) | Touched::End => true,
            };
            let shot = Shot {
                owner,
                kind: &kind,
                impact,
                projectiles,
            };
            match impact.touched {
                _ if kind.splash_radius > 0.0 => self.splash(&shot, targets, hits),
                Touched::Agent(crowd, id) => self.hit_directly(&shot, crowd, id, hits),
                Touched::Target(target) => hits.push((target, impact.id)),
                Touched::End => {}
            }
            ends
        })
    }

    /// Brings what a hit reads of its agent into the cache. That lies far apart in memory, and in a
    /// short loop the processor waits for many reads at once.
    fn preload_victims(&self, impacts: &[Impact]) {
        for impact in impacts {
            if let Touched::Agent(crowd, id) = impact.touched {
                let (own, entry) = (&self.state.crowds[crowd], id.entry());
                let timers = self
                    .state
                    .bodies
                    .timers(self.broadphase.place_of(crowd, entry));
                black_box((
                    own.records[entry].health,
                    own.full_health.get(entry as usize).copied(),
                    timers,
                ));
            }
        }
    }

    fn hit_directly(&mut self, shot: &Shot, crowd: CrowdId, id: AgentId, hits: &mut Hits) {
        if shot.kind.knock_back != 0.0
            && let Some(place) = self.place_of(crowd, id)
        {
            let away = || {
                (self.state.bodies.position(place) - shot.impact.point.truncate())
                    .normalize_or_zero()
            };
            let direction = shot
                .impact
                .direction
                .truncate()
                .try_normalize()
                .unwrap_or_else(away);
            self.push_agent(
                crowd,
                place,
                Push::Velocity(direction * shot.kind.knock_back, 0.0),
            );
        }
        self.wound(shot, crowd, id, hits);
    }

    fn wound(&mut self, shot: &Shot, crowd: CrowdId, id: AgentId, hits: &mut Hits) {
        let Some(entry) = self.state.crowds[crowd].records.find(id) else {
            return;
        };
        if !self.is_weapon(shot.owner) {
            let place = self.broadphase.place_of(crowd, entry);
            hits.push((AttackTarget::Enemy(crowd, 0), shot.impact.id));
            self.alert_to_shooter(place, shot.owner, shot.impact.id.into());
        }
        if shot.kind.damage > 0.0 {
            let damage = Damage {
                source: Some(shot.owner),
                source_id: Some(shot.impact.id),
                is_hit: true,
            };
            self.hurt(
                crowd,
                entry,
                shot.kind.damage * shot.impact.damage_scale,
                damage,
            );
        }
        if let Some(effect) = shot
            .kind
            .effect
            .as_ref()
            .filter(|_| self.state.crowds[crowd].records.is_living(entry))
        {
            self.apply_effect(crowd, entry, effect, Some(shot.owner));
        }
    }

    fn alert_to_shooter(&mut self, place: usize, crowd: CrowdId, shooter: AgentId) {
        if let Some(shooter) = self
            .place_of(crowd, shooter)
            .filter(|_| self.kind_at(place).has_senses())
        {
            self.alert(place, self.state.bodies.position(shooter), ALARM_HOPS);
        }
    }

    /// Whatever the projectile has touched is always part of its splash.
    fn splash(&mut self, shot: &Shot, targets: &[(AttackTarget, Capsule)], hits: &mut Hits) {
        let (Impact { point, touched, .. }, radius) = (*shot.impact, shot.kind.splash_radius);
        let airspace = self.airspace(shot.owner);
        let blast_for = |has_height: bool| {
            let sphere = Raised {
                flat: Circle::new(point.truncate(), radius),
                height: (airspace.is_3d && has_height).then_some(point.z),
            };
            PlacedBlast::new(
                Blast {
                    sphere,
                    passes_walls: false,
                },
                airspace.sight,
            )
        };
        for &(target, body) in targets {
            let is_reached = || {
                gap_to(body, point, airspace.is_3d) <= radius
                    && !blast_for(true).is_shielded(body, airspace.sight)
            };
            hits.extend(
                (touched == Touched::Target(target) || is_reached())
                    .then_some((target, shot.impact.id)),
            );
        }
        let memory = shot.projectiles.memories[shot.impact.index as usize].as_ref();
        let spared_team = self.state.crowds[shot.owner].spared_team(memory);
        let is_enemy = |team| Some(team) != spared_team;
        let enemies = (self.state.crowds.enabled())
            .filter(|(_, crowd)| shot.kind.hits_agents() && crowd.teams().any(is_enemy));
        let blasts = Vec::from_iter(
            enemies.map(|(id, crowd)| (id, blast_for(crowd.settings.rules.uses_height))),
        );
        for (crowd, blast) in blasts {
            let mut ids = Vec::from_iter(
                self.reached_by(crowd, &blast)
                    .into_iter()
                    .filter(|&place| is_enemy(self.world_view().agent(place).team()))
                    .map(|place| self.id_at(crowd, place)),
            );
            if let Touched::Agent(own, id) = touched
                && own == crowd
                && !ids.contains(&id)
            {
                ids.push(id);
            }
            if shot.kind.knock_back != 0.0 {
                self.push_in_blast(crowd, &blast, shot.kind.knock_back, spared_team);
            }
            ids.into_iter()
                .for_each(|id| self.wound(shot, crowd, id, hits));
        }
    }

    /// The hits of a crowd's projectiles are reported as the attacks of the agents that fired them.
    fn report_hits(&mut self, owner: CrowdId, mut hits: Hits) {
        hits.sort_by_key(|&(target, _)| target);
        let (is_weapon, own) = (self.is_weapon(owner), &mut self.state.crowds[owner]);
        for same in hits.chunk_by(|a, b| a.0 == b.0) {
            let ids = same.iter().map(|&(_, id)| id);
            let agents = ids.clone().map(AgentId::from);
            match same[0].0 {
                AttackTarget::Target(index) if is_weapon => own
                    .events
                    .reports
                    .push_back(CrowdEvent::TargetHit(index, ids.collect())),
                AttackTarget::Target(index) => {
                    own.events.attacks.extend(agents.map(|id| (index, id)))
                }
                AttackTarget::Chased(order) => {
                    let chased = own
                        .squads
                        .orders
                        .get(order)
                        .and_then(|order| order.goal.chased());
                    (own.events.reports).extend(
                        chased.map(|(number, _)| {
                            CrowdEvent::AttackedChased(number, agents.collect())
                        }),
                    );
                }
                AttackTarget::Enemy(crowd, _) => own
                    .events
                    .reports
                    .push_back(CrowdEvent::AttackedCrowd(crowd, agents.collect())),
                AttackTarget::Cell(_) => {}
            }
        }
    }
}
