//! Carries out what projectiles have touched in a step, and reports it.

use glam::Vec3;

use super::flight::{Flights, Impact, Touched, gap_to};
use super::projectile::{Memory, Projectile, flag};
use crate::crowd::ballistics::push::Push;
use crate::crowd::bodies::BodySet;
use crate::crowd::bodies::status::ALARM_HOPS;
use crate::crowd::combat::blasts::{Blast, PlacedBlast};
use crate::crowd::combat::hits::Damage;
use crate::crowd::combat::targeting::AttackTarget;
use crate::crowd::events::CrowdEvent;
use crate::crowd::geometry::capsule::Capsule;
use crate::crowd::geometry::circle::Circle;
use crate::crowd::geometry::lanes::LANES;
use crate::crowd::geometry::raised::Raised;
use crate::crowd::kinds::weapon::ProjectileKind;
use crate::crowd::{AgentId, CrowdId, World};

/// What an impact reads is loaded this many impacts before it.
const PREFETCHED: usize = 4;

/// One projectile as it hits.
struct Shot<'a> {
    owner: CrowdId,
    projectile: &'a Projectile,
    kind: &'a ProjectileKind,
    impact: &'a Impact,
    spared_team: Option<i64>,
}

/// What has been hit, with the id of each projectile. An enemy stands for its whole crowd.
type Hits = Vec<(AttackTarget, i64)>;

impl World {
    /// Removes the projectiles that end.
    pub(super) fn apply_impacts(
        &mut self,
        owner: CrowdId,
        active: &mut Vec<Projectile>,
        memories: &mut Vec<Option<Box<Memory>>>,
        flights: &[Flights],
        targets: &[(AttackTarget, Capsule)],
    ) {
        let (mut ended, mut hits) = (Vec::new(), Hits::new());
        let impacts = flights.iter().flat_map(|own| &own.impacts);
        let mut ahead = [2 * PREFETCHED, PREFETCHED].map(|count| impacts.clone().skip(count));
        for impact in impacts {
            self.prefetch_impacts(ahead.each_mut().map(Iterator::next), active, memories);
            let (projectile, memory) = (&mut active[impact.index], &mut memories[impact.index]);
            if projectile.has(flag::HAS_ENDED) {
                continue;
            }
            let kind = self.state.crowds[owner]
                .projectile_kind(projectile.kind)
                .copied()
                .unwrap_or_default();
            let ends = match impact.touched {
                // An earlier projectile may have killed the agent in this step.
                Touched::Agent(crowd, id) if self.place_of(crowd, id).is_none() => continue,
                Touched::Agent(crowd, id)
                    if memory.as_ref().is_some_and(|own| own.has_hit((crowd, id))) =>
                {
                    continue;
                }
                Touched::Agent(crowd, id) => {
                    kind.pierce == 0
                        || memory.get_or_insert_default().add_victim((crowd, id))
                            >= kind.pierce.into()
                }
                Touched::Target(_) | Touched::End => true,
            };
            let shot = Shot {
                owner,
                projectile,
                kind: &kind,
                spared_team: self.state.crowds[owner].spared_team(memory.as_deref()),
                impact,
            };
            match impact.touched {
                _ if kind.splash_radius > 0.0 => self.splash(&shot, targets, &mut hits),
                Touched::Agent(crowd, id) => self.hit_directly(&shot, crowd, id, &mut hits),
                Touched::Target(target) => hits.push((target, projectile.id)),
                Touched::End => {}
            }
            if ends {
                projectile.flags |= flag::HAS_ENDED;
                ended.push((impact.index, impact.point));
            }
        }
        self.report_hits(owner, hits);
        if !ended.is_empty() && self.is_weapon(owner) {
            let global = |point: Vec3| self.state.frame.to_global(point.truncate()).extend(point.z);
            let event = CrowdEvent::ProjectilesEnded(
                ended
                    .iter()
                    .map(|&(index, point)| (active[index].id, global(point)))
                    .collect(),
            );
            self.state.crowds[owner].events.reports.push_back(event);
        }
        for &(index, _) in ended.iter().rev() {
            active.swap_remove(index);
            memories.swap_remove(index);
        }
    }

    /// Starts loading what two later impacts will read. Each reads several places far apart in memory,
    /// and finds some of them through others.
    #[inline(always)]
    fn prefetch_impacts(
        &self,
        [far, near]: [Option<&Impact>; 2],
        active: &[Projectile],
        memories: &[Option<Box<Memory>>],
    ) {
        if let Some(&Impact {
            index,
            touched: Touched::Agent(crowd, id),
            ..
        }) = far
        {
            branches::prefetch_read_data::<_, 0>(&raw const active[index].id);
            branches::prefetch_read_data::<_, 0>(&raw const active[index].flags);
            Memory::prefetch(memories[index].as_deref());
            self.state.crowds[crowd].prefetch_health(id.entry());
        }
        if let Some(&Impact {
            index,
            touched: Touched::Agent(crowd, id),
            ..
        }) = near
        {
            memories[index]
                .as_deref()
                .inspect(|own| own.prefetch_victims());
            if let Some((set, index)) = self.place_of(crowd, id).map(BodySet::of) {
                let (list, block) = (self.state.bodies.list(set), index / LANES);
                list.attributes[block].prefetch();
                branches::prefetch_read_data::<_, 0>(&raw const list.owners[block].crowd);
                branches::prefetch_read_data::<_, 0>(&raw const list.owners[block].squad);
            }
        }
    }

    fn hit_directly(&mut self, shot: &Shot, crowd: CrowdId, id: AgentId, hits: &mut Hits) {
        if let Some(place) = self
            .place_of(crowd, id)
            .filter(|_| shot.kind.knock_back != 0.0)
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
        let Some(place) = self.place_of(crowd, id) else {
            return;
        };
        let entry = self.state.bodies.entry(place);
        if !self.is_weapon(shot.owner) {
            hits.push((AttackTarget::Enemy(crowd, 0), shot.projectile.id));
            self.alert_to_shooter(place, shot.owner, shot.projectile.id.into());
        }
        if shot.kind.damage > 0.0 {
            let damage = Damage {
                source: Some(shot.owner),
                source_id: Some(shot.projectile.id),
                is_hit: true,
            };
            self.hurt(
                crowd,
                place,
                shot.kind.damage * shot.projectile.damage_scale,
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
                    .then_some((target, shot.projectile.id)),
            );
        }
        let is_enemy = |team| Some(team) != shot.spared_team;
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
                self.push_in_blast(crowd, &blast, shot.kind.knock_back, shot.spared_team);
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
