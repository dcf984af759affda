//! The blows of a step. All are aimed before any does damage, so no crowd gains from its turn.

use super::targeting::AttackTarget;
use crate::crowd::CrowdId;
use crate::crowd::World;
use crate::crowd::bodies::attributes::timer;
use crate::crowd::bodies::status::ALARM_HOPS;
use crate::crowd::events::CrowdEvent;
use crate::crowd::geometry::circle::Circle;

/// So that a usual step allocates nothing.
const USUAL_ATTACKS: usize = 64;

impl World {
    pub(in crate::crowd) fn fight(&mut self) {
        let (mut beats, mut attacks) = (
            std::mem::take(&mut self.scratch.beats),
            std::mem::take(&mut self.scratch.attacks),
        );
        beats.reserve(USUAL_ATTACKS);
        attacks.clear();
        attacks.reserve(USUAL_ATTACKS);
        self.find_attackers_near_targets(&mut beats);
        beats.sort_unstable();
        beats.dedup();
        for &place in &beats {
            attacks.extend(self.start_attack(place));
        }
        for index in 0..self.scratch.participants.movers.len() {
            self.end_windups(self.scratch.participants.movers[index], &mut attacks);
        }
        attacks.sort_unstable();
        for same in attacks.chunk_by(|a, b| a.0 == b.0 && is_one_report(a.1, b.1)) {
            self.report(same);
        }
        for &(slot, mark, place) in &attacks {
            self.wound(CrowdId(slot), mark, place);
        }
        (self.scratch.beats, self.scratch.attacks) = (beats, attacks);
        self.apply_pending_damage();
    }

    /// Most agents do not think, and are found from what they chase.
    fn find_attackers_near_targets(&self, beats: &mut Vec<usize>) {
        let world_view = self.world_view();
        for &id in &self.scratch.participants.movers {
            let crowd = &self.state.crowds[id];
            let attacks = crowd.settings.kinds.iter().filter_map(|kind| kind.attack);
            let Some(longest) = attacks.map(|attack| attack.range).reduce(f32::max) else {
                continue;
            };
            let chased_targets = crowd.squads.chased_targets().map(|body| body.flat);
            for target in crowd.targets.iter().copied().chain(chased_targets) {
                self.finder(Some(id)).visit_touching(
                    Circle::new(target.center, target.radius + longest),
                    |place| {
                        beats.extend(world_view.agent(place).is_on_beat().then_some(place));
                    },
                );
            }
        }
    }

    fn find_attack(&self, place: usize) -> Option<(u32, AttackTarget, usize)> {
        let (world_view, body) = (
            self.world_view_with_enemies(),
            self.state.bodies.get(place).attributes,
        );
        let agent = world_view.agent(place);
        let mark = agent.mark(agent.ready_attack(body.timers)?.range, body.status)?;
        Some((self.state.bodies.crowd(place), mark, place))
    }

    /// Returns the blow, unless it has a wind-up.
    fn start_attack(&mut self, place: usize) -> Option<(u32, AttackTarget, usize)> {
        let hit = self.find_attack(place)?;
        self.state
            .bodies
            .start_timer(place, timer::ATTACK, timer::ATTACK_TIME);
        let (id, kind) = (self.id_at(CrowdId(hit.0), place), self.key_at(place).kind);
        let crowd = &mut self.state.crowds[CrowdId(hit.0)];
        let attack = crowd.kind(kind).attack?;
        (crowd.animations).start_attack(
            self.state.bodies.entry(place),
            crowd.records.entries(),
            crowd.clock.seconds,
        );
        if attack.windup == 0.0 {
            return Some(hit);
        }
        let due = crowd.clock.seconds + f64::from(attack.windup.min(attack.interval));
        crowd.windups.push((id, due));
        None
    }

    fn end_windups(&mut self, id: CrowdId, attacks: &mut Vec<(u32, AttackTarget, usize)>) {
        let crowd = &mut self.state.crowds[id];
        // A wind-up of a whole number of ticks is not to take one more through rounding.
        let (mut windups, now) = (
            std::mem::take(&mut crowd.windups),
            crowd.clock.seconds + 1e-5,
        );
        let due = windups.extract_if(.., |(_, due)| *due <= now);
        attacks.extend(due.filter_map(|(agent, _)| self.find_attack(self.place_of(id, agent)?)));
        self.state.crowds[id].windups = windups;
    }

    fn report(&mut self, attacks: &[(u32, AttackTarget, usize)]) {
        let (crowd, bodies) = (
            &mut self.state.crowds[CrowdId(attacks[0].0)],
            &self.state.bodies,
        );
        let ids = attacks
            .iter()
            .map(|&(.., place)| crowd.records.id(bodies.entry(place)));
        let report = match attacks[0].1 {
            AttackTarget::Target(target) => {
                crowd.events.attacks.reserve(USUAL_ATTACKS);
                return crowd.events.attacks.extend(ids.map(|id| (target, id)));
            }
            AttackTarget::Chased(order) => {
                let (chased, _) = crowd.squads.orders[order]
                    .goal
                    .chased()
                    .expect("it was just attacked");
                CrowdEvent::AttackedChased(chased, ids.collect())
            }
            AttackTarget::Enemy(enemies, _) => {
                CrowdEvent::AttackedCrowd(CrowdId(enemies), ids.collect())
            }
            AttackTarget::Cell(_) => {
                let by_cell =
                    attacks
                        .chunk_by(|a, b| a.1 == b.1)
                        .filter_map(|same| match same[0].1 {
                            AttackTarget::Cell(cell) => Some((cell.into(), same.len() as u32)),
                            _ => None,
                        });
                CrowdEvent::AttackedCells(by_cell.collect())
            }
        };
        crowd.events.reports.push_back(report);
    }

    fn wound(&mut self, attacker: CrowdId, mark: AttackTarget, place: usize) {
        let AttackTarget::Enemy(_, dead_agent) = mark else {
            return;
        };
        let attack = self.state.crowds[attacker]
            .kind(self.key_at(place).kind)
            .attack;
        let crowd = CrowdId(self.state.bodies.crowd(dead_agent as usize));
        let wound = (
            self.id_at(crowd, dead_agent as usize),
            attack.map_or(0.0, |attack| attack.damage),
        );
        self.state.crowds[crowd].pending_damage.push(wound);
        if self
            .world_view()
            .agent(dead_agent as usize)
            .kind
            .has_senses()
        {
            self.alert(
                dead_agent as usize,
                self.state.bodies.position(place),
                ALARM_HOPS,
            );
        }
    }

    /// A crowd that steps by itself, later in the same frame, first gets its own blows in.
    fn apply_pending_damage(&mut self) {
        let clock = self.state.clock;
        let wounded = self.state.crowds.enabled().filter(|(_, crowd)| {
            !crowd.pending_damage.is_empty() && (clock.has_stepped(crowd) || clock.is_paused(crowd))
        });
        for id in wounded.map(|(id, _)| id).collect::<Vec<_>>() {
            let pending_damage = std::mem::take(&mut self.state.crowds[id].pending_damage);
            for (agent, damage) in pending_damage {
                if let Some(place) = self.place_of(id, agent) {
                    self.hurt(id, place, damage);
                }
            }
        }
    }
}

fn is_one_report(one: AttackTarget, other: AttackTarget) -> bool {
    match (one, other) {
        (AttackTarget::Enemy(one, _), AttackTarget::Enemy(other, _)) => one == other,
        (AttackTarget::Cell(_), AttackTarget::Cell(_)) => true,
        _ => one == other,
    }
}
