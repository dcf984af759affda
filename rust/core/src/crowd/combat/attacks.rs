//! Carries out the attacks of a step. Every attack chooses its target before any of them does
//! damage, so the order of the crowds gives none an advantage.

use glam::Vec2;

use super::hits::{Damage, PendingDamage};
use super::targeting::AttackTarget;
use super::targeting::Sighting;
use crate::crowd::bodies::attributes::timer;
use crate::crowd::bodies::status::ALARM_HOPS;
use crate::crowd::bodies::status::{ACTIVITY, Activity};
use crate::crowd::clock::TIME_TOLERANCE;
use crate::crowd::events::CellAttacks;
use crate::crowd::events::CrowdEvent;
use crate::crowd::geometry::circle::Circle;
use crate::crowd::orders::squads::Mode;
use crate::crowd::{CrowdId, World};

/// Room for this many attacks is reserved, so that a usual step allocates nothing.
const USUAL_ATTACKS: usize = 64;

/// The attacker's crowd, what it attacks, and the attacker's place.
type LandedAttack = (u32, AttackTarget, usize);

impl World {
    pub(in crate::crowd) fn fight(&mut self) {
        let mut attackers = std::mem::take(&mut self.scratch.due_attackers);
        let mut attacks = std::mem::take(&mut self.scratch.attacks);
        attackers.reserve(USUAL_ATTACKS);
        attacks.clear();
        attacks.reserve(USUAL_ATTACKS);
        self.find_attackers_near_targets(&mut attackers);
        attackers.sort_unstable();
        attackers.dedup();
        for &place in &attackers {
            attacks.extend(self.start_attack(place));
        }
        for index in 0..self.scratch.participants.movers.len() {
            self.end_windups(self.scratch.participants.movers[index], &mut attacks);
        }
        attacks.sort_unstable();
        attacks.retain(|&(_, target, attacker)| !self.shoot(attacker, target));
        for same in attacks.chunk_by(|a, b| a.0 == b.0 && share_an_event(a.1, b.1)) {
            self.report_attacks(same);
        }
        for &(_, target, attacker) in &attacks {
            if let AttackTarget::Enemy(crowd, enemy) = target {
                self.hit_enemy(attacker, crowd, enemy as usize);
            }
        }
        (self.scratch.due_attackers, self.scratch.attacks) = (attackers, attacks);
    }

    /// Most agents never think, so their attacks are found by searching around the targets.
    fn find_attackers_near_targets(&self, attackers: &mut Vec<usize>) {
        let world_view = self.world_view();
        for &id in &self.scratch.participants.movers {
            let crowd = &self.state.crowds[id];
            let attacks = crowd.settings.kinds.iter().filter_map(|kind| kind.attack);
            let Some(longest) = attacks.map(|attack| attack.range).reduce(f32::max) else {
                continue;
            };
            for target in crowd.targets_and_chased_nodes() {
                let reach = Circle::new(target.center, target.radius + longest);
                self.finder(Some(id)).visit_touching(reach, |place| {
                    attackers.extend(world_view.agent(place).is_attack_due().then_some(place));
                });
            }
        }
    }

    fn find_attack(&self, place: usize) -> Option<(LandedAttack, Sighting)> {
        let world_view = self.world_view_with_enemies();
        let (agent, body) = (world_view.agent(place), self.state.bodies.get(place));
        let range = agent
            .ready_attack(body.attributes.timers)
            .filter(|_| agent.squad.key.mode != Mode::Carried)?
            .range;
        let seen = agent.choose_target(range, body.attributes.status)?;
        Some(((self.state.bodies.crowd(place), seen.target, place), seen))
    }

    /// Starts an attack if something is in range, and returns it unless it has a wind-up.
    fn start_attack(&mut self, place: usize) -> Option<LandedAttack> {
        let (landed, seen) = self.find_attack(place)?;
        let stands = self.stands_to_attack(place, seen.point.flat);
        let (id, attack) = (self.crowd_at(place), self.kind_at(place).attack?);
        let (bodies, crowd) = (&mut self.state.bodies, &mut self.state.crowds[id]);
        bodies.start_timer(place, timer::ATTACK, timer::ATTACK_TIME);
        let (entry, now) = (bodies.entry(place), crowd.clock.seconds);
        (crowd.animations).start_attack(entry, crowd.records.entries(), now);
        if stands {
            bodies.set_status(
                place,
                ACTIVITY.with(bodies.status(place), Activity::Face as u32),
            );
            crowd.set_local_goal(entry, seen.point.flat);
        }
        if attack.windup == 0.0 {
            return Some(landed);
        }
        let due = now + f64::from(attack.windup.min(attack.interval));
        crowd.windups.push((crowd.records.id(entry), due));
        None
    }

    fn stands_to_attack(&self, place: usize, point: Vec2) -> bool {
        let (world_view, body) = (self.world_view_with_enemies(), self.state.bodies.get(place));
        let agent = world_view.agent(place);
        let backs_away = Activity::KeepAway.is_in(body.attributes.status)
            && body.attributes.pace() > 0.5
            && body.moved().dot(point - body.position) < 0.0;
        agent.squad.key.mode != Mode::Steered
            && (agent.kind.standing_time() > 0.0
                || (backs_away && agent.standing_time(point) > 0.0))
    }

    /// An attack chooses its target again when its wind-up ends, so it can miss.
    fn end_windups(&mut self, id: CrowdId, attacks: &mut Vec<LandedAttack>) {
        let mut windups = std::mem::take(&mut self.state.crowds[id].windups);
        let now = self.state.crowds[id].clock.seconds + TIME_TOLERANCE;
        let due = windups.extract_if(.., |(_, due)| *due <= now);
        attacks.extend(
            due.filter_map(|(agent, _)| Some(self.find_attack(self.place_of(id, agent)?)?.0)),
        );
        self.state.crowds[id].windups = windups;
    }

    /// Queues the events for attacks that [`share_an_event`].
    fn report_attacks(&mut self, attacks: &[LandedAttack]) {
        let (slot, target, _) = attacks[0];
        if let AttackTarget::Cell(_) = target {
            return self.report_attacks_on_cells(attacks);
        }
        let (crowd, bodies) = (&mut self.state.crowds[CrowdId(slot)], &self.state.bodies);
        let ids = (attacks.iter()).map(|&(.., place)| crowd.records.id(bodies.entry(place)));
        let event = match target {
            AttackTarget::Target(target) => {
                crowd.events.attacks.reserve(USUAL_ATTACKS);
                return crowd.events.attacks.extend(ids.map(|id| (target, id)));
            }
            AttackTarget::Chased(order) => {
                let chased = crowd.squads.orders[order].goal.chased();
                CrowdEvent::AttackedChased(chased.expect("it was just attacked").0, ids.collect())
            }
            AttackTarget::Enemy(enemies, _) => CrowdEvent::AttackedCrowd(enemies, ids.collect()),
            AttackTarget::Cell(_) => return,
        };
        crowd.events.reports.push_back(event);
    }

    fn report_attacks_on_cells(&mut self, attacks: &[LandedAttack]) {
        let damage_of = |&(.., place): &LandedAttack| {
            let kind = self.kind_at(place);
            let damage = kind
                .projectile
                .map(|own| own.damage)
                .or(kind.attack.map(|own| own.damage));
            damage.unwrap_or(0.0) * self.damage_scale_of(place)
        };
        let cells = attacks
            .chunk_by(|a, b| a.1 == b.1)
            .filter_map(|same| match same[0].1 {
                AttackTarget::Cell(cell) => Some(CellAttacks {
                    cell: cell.into(),
                    hits: same.len() as u32,
                    damage: same.iter().map(damage_of).sum(),
                }),
                _ => None,
            });
        let event = CrowdEvent::AttackedCells(cells.collect());
        self.state.crowds[CrowdId(attacks[0].0)]
            .events
            .reports
            .push_back(event);
    }

    /// Queues the damage to the agent of `crowd` at the place `enemy`, and alerts that agent.
    fn hit_enemy(&mut self, attacker: usize, crowd: CrowdId, enemy: usize) {
        let (source, id) = (self.crowd_at(attacker), self.id_at(crowd, enemy));
        let amount = self.kind_at(attacker).attack.map_or(0.0, |it| it.damage)
            * self.damage_scale_of(attacker);
        let damage = Damage {
            source: Some(source),
            source_id: Some(self.id_at(source, attacker).into()),
            is_hit: true,
        };
        (self.state.crowds[crowd].pending_damage).push(PendingDamage(id, amount, damage));
        if self.kind_at(enemy).has_senses() {
            self.alert(enemy, self.state.bodies.position(attacker), ALARM_HOPS);
        }
    }

    /// Returns what the effects of the agent at `place` multiply its damage by.
    pub(in crate::crowd) fn damage_scale_of(&self, place: usize) -> f32 {
        let effects = &self.state.crowds[self.crowd_at(place)].effects;
        effects.product(self.state.bodies.entry(place), |effect| {
            effect.damage_dealt_scale
        })
    }
}

fn share_an_event(one: AttackTarget, other: AttackTarget) -> bool {
    match (one, other) {
        (AttackTarget::Enemy(one, _), AttackTarget::Enemy(other, _)) => one == other,
        (AttackTarget::Cell(_), AttackTarget::Cell(_)) => true,
        _ => one == other,
    }
}
