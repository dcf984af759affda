//! The blows of a step. All are aimed before any does damage, so no crowd gains from its turn.

use super::World;
use crate::crowd::combat::attacks::Mark;
use crate::crowd::plane::circle::Circle;
use crate::crowd::state::attributes::timer;
use crate::crowd::state::crowds::CrowdId;
use crate::crowd::state::events::Report;
use crate::crowd::state::mind::ALARM_HOPS;

/// So that a usual step allocates nothing.
const USUAL_BLOWS: usize = 64;

impl World {
    pub(super) fn fight(&mut self) {
        let (mut beats, mut blows) = (
            std::mem::take(&mut self.scratch.beats),
            std::mem::take(&mut self.scratch.blows),
        );
        beats.reserve(USUAL_BLOWS);
        blows.clear();
        blows.reserve(USUAL_BLOWS);
        self.find_beats_near_prey(&mut beats);
        beats.sort_unstable();
        beats.dedup();
        for &place in &beats {
            blows.extend(self.swing(place));
        }
        for index in 0..self.scratch.lineup.movers.len() {
            self.end_windups(self.scratch.lineup.movers[index], &mut blows);
        }
        blows.sort_unstable_by_key(|&(slot, mark, place)| {
            (self.state.crowds.rank_of(slot), slot, mark, place)
        });
        for same in blows.chunk_by(|a, b| a.0 == b.0 && is_one_report(a.1, b.1)) {
            self.report(same);
        }
        for &(slot, mark, place) in &blows {
            self.wound(CrowdId(slot), mark, place);
        }
        (self.scratch.beats, self.scratch.blows) = (beats, blows);
        self.take_wounds();
    }

    /// Most agents do not think, and are found from what they chase.
    fn find_beats_near_prey(&self, beats: &mut Vec<usize>) {
        let arena = self.arena();
        for &id in &self.scratch.lineup.movers {
            let crowd = &self.state.crowds[id];
            let attacks = crowd.settings.kinds.iter().filter_map(|kind| kind.attack);
            let Some(longest) = attacks.map(|attack| attack.range).reduce(f32::max) else {
                continue;
            };
            let quarries = crowd.squads.quarries().map(|body| body.flat);
            for prey in crowd.targets.iter().copied().chain(quarries) {
                self.finder(Some(id)).visit_touching(
                    Circle::new(prey.center, prey.radius + longest),
                    |place| {
                        beats.extend(arena.agent(place).is_on_beat().then_some(place));
                    },
                );
            }
        }
    }

    fn aim_blow(&self, place: usize) -> Option<(u32, Mark, usize)> {
        let (arena, body) = (
            self.arena_with_foes(),
            self.state.bodies.get(place).attributes,
        );
        let agent = arena.agent(place);
        let mark = agent.mark(agent.ready_attack(body.timers)?.range, body.mind)?;
        Some((self.state.bodies.crowd(place), mark, place))
    }

    /// Returns the blow, unless it has a wind-up.
    fn swing(&mut self, place: usize) -> Option<(u32, Mark, usize)> {
        let blow = self.aim_blow(place)?;
        self.state
            .bodies
            .start_timer(place, timer::ATTACK, timer::ATTACK_TIME);
        let (id, kind) = (self.id_at(CrowdId(blow.0), place), self.key_at(place).kind);
        let crowd = &mut self.state.crowds[CrowdId(blow.0)];
        let attack = crowd.kind(kind).attack?;
        (crowd.acts).swing(
            self.state.bodies.entry(place),
            crowd.records.entries(),
            crowd.clock.seconds,
        );
        if attack.windup == 0.0 {
            return Some(blow);
        }
        let due = crowd.clock.seconds + f64::from(attack.windup.min(attack.interval));
        crowd.swings.push((id, due));
        None
    }

    fn end_windups(&mut self, id: CrowdId, blows: &mut Vec<(u32, Mark, usize)>) {
        let crowd = &mut self.state.crowds[id];
        // A wind-up of a whole number of ticks is not to take one more through rounding.
        let (mut swings, now) = (
            std::mem::take(&mut crowd.swings),
            crowd.clock.seconds + 1e-5,
        );
        let due = swings.extract_if(.., |(_, due)| *due <= now);
        blows.extend(due.filter_map(|(agent, _)| self.aim_blow(self.place_of(id, agent)?)));
        self.state.crowds[id].swings = swings;
    }

    fn report(&mut self, blows: &[(u32, Mark, usize)]) {
        let (crowd, bodies) = (
            &mut self.state.crowds[CrowdId(blows[0].0)],
            &self.state.bodies,
        );
        let ids = blows
            .iter()
            .map(|&(.., place)| crowd.records.id(bodies.entry(place)));
        let report = match blows[0].1 {
            Mark::Target(target) => {
                crowd.events.blows.reserve(USUAL_BLOWS);
                return crowd.events.blows.extend(ids.map(|id| (target, id)));
            }
            Mark::Quarry(order) => {
                let (name, _) = crowd.squads.orders[order]
                    .errand
                    .quarry()
                    .expect("it was just struck");
                Report::Quarry(name.to_owned(), ids.collect())
            }
            Mark::Foe(rank, _) => Report::Crowd(rank, ids.collect()),
            Mark::Cell(_) => {
                let by_cell =
                    blows
                        .chunk_by(|a, b| a.1 == b.1)
                        .filter_map(|same| match same[0].1 {
                            Mark::Cell(cell) => Some((cell.into(), same.len() as u32)),
                            _ => None,
                        });
                Report::Cells(by_cell.collect())
            }
        };
        crowd.events.reports.push_back(report);
    }

    fn wound(&mut self, striker: CrowdId, mark: Mark, place: usize) {
        let Mark::Foe(_, victim) = mark else { return };
        let attack = self.state.crowds[striker]
            .kind(self.key_at(place).kind)
            .attack;
        let crowd = CrowdId(self.state.bodies.crowd(victim as usize));
        let wound = (
            self.id_at(crowd, victim as usize),
            attack.map_or(0.0, |attack| attack.damage),
        );
        self.state.crowds[crowd].wounds.push(wound);
        if self.arena().agent(victim as usize).kind.has_senses() {
            self.alert(
                victim as usize,
                self.state.bodies.position(place),
                ALARM_HOPS,
            );
        }
    }

    /// A crowd that steps by itself, later in the same frame, first gets its own blows in.
    fn take_wounds(&mut self) {
        let (crowds, lineup) = (&self.state.crowds, &self.scratch.lineup);
        let now = crowds[lineup.movers[0]].clock.seconds;
        let is_due = |id: CrowdId| {
            lineup.moves(id.0) || crowds[id].clock.seconds >= now || crowds.is_paused(id)
        };
        let wounded = crowds
            .iter()
            .filter(|&(id, crowd)| !crowd.wounds.is_empty() && is_due(id));
        for id in wounded.map(|(id, _)| id).collect::<Vec<_>>() {
            let wounds = std::mem::take(&mut self.state.crowds[id].wounds);
            for (agent, damage) in wounds {
                if let Some(place) = self.place_of(id, agent) {
                    self.hurt(id, place, damage);
                }
            }
        }
    }
}

fn is_one_report(one: Mark, other: Mark) -> bool {
    match (one, other) {
        (Mark::Foe(one, _), Mark::Foe(other, _)) => one == other,
        (Mark::Cell(_), Mark::Cell(_)) => true,
        _ => one == other,
    }
}
