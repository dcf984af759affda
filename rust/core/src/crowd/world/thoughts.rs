//! Lets agents think after a step, and does what their notes ask.

use super::World;
use crate::crowd::plane::circle::Circle;
use crate::crowd::state::crowds::CrowdId;
use crate::crowd::state::events::Report;
use crate::crowd::state::mind::{INTEREST, alerted};
use crate::crowd::state::squads::Task;
use crate::crowd::thinking::{ALARM_RADII, Note};
use crate::crowd::tick::roles::habit;

/// An alarm passes over those who have more interest left than this. So it dies out.
const DEAF_TO_ALARM: u32 = INTEREST.most / 2;

impl World {
    pub(super) fn think(&mut self) {
        self.scratch.beats.clear();
        if self.scratch.roles.habits & habit::THINKS == 0 {
            return;
        }
        self.sort_teams();
        let mut attributes = std::mem::take(&mut self.state.bodies.ticked.attributes);
        let (mut notes, mut workers) = (
            std::mem::take(&mut self.scratch.notes),
            std::mem::take(&mut self.workers),
        );
        let (arena, scratch) = (self.arena_with_foes(), &self.scratch);
        let parts = (&scratch.lineup, &scratch.roles, scratch.solver.distances());
        notes.think(&arena, parts, &mut attributes, &mut workers);
        (self.state.bodies.ticked.attributes, self.workers) = (attributes, workers);

        let mut arrivals = Vec::new();
        for (place, note) in notes.iter() {
            let crowd = CrowdId(self.state.bodies.crowd(place));
            match note {
                Note::Aim(point) => {
                    self.state.crowds[crowd].set_aim(self.state.bodies.entry(place), point)
                }
                Note::Beat => self.scratch.beats.push(place),
                Note::Alarm(hops) => self.spread_alarm(place, hops),
                Note::Arrival => {
                    self.keep_order_busy(place);
                    arrivals.push((crowd.0, place));
                }
                Note::Straggling => self.keep_order_busy(place),
                Note::Switch(task) => self.assign(place, task),
            }
        }
        self.scratch.notes = notes;
        self.report_arrivals(arrivals);
    }

    fn sort_teams(&mut self) {
        let largest = self.finder(None).largest_radius();
        let (teams, buckets) = (&self.scratch.roles.teams, &mut self.scratch.teams);
        let (crowds, bodies) = (&self.state.crowds, &self.state.bodies);
        buckets.resize_with(
            if teams.len() > 1 { teams.len() } else { 0 },
            Default::default,
        );
        self.workers
            .for_each(buckets.iter_mut().zip(teams), |(buckets, &team)| {
                let own = crowds
                    .iter()
                    .filter(|(_, crowd)| crowd.settings.rules.team == team);
                let count = own.map(|(_, crowd)| crowd.records.living()).sum();
                buckets.fill(bodies, count, largest, |slot| {
                    crowds[CrowdId(slot)].settings.rules.team == team
                });
            });
    }

    fn spread_alarm(&mut self, place: usize, hops: u32) {
        let (arena, bodies) = (self.arena(), &self.state.bodies);
        let caller = arena.agent(place);
        let mut hearers = smallvec::SmallVec::<[_; 64]>::new();
        let earshot = Circle::new(caller.body.center, caller.body.radius * ALARM_RADII);
        self.finder(None).visit_touching(earshot, |other| {
            if INTEREST.get(bodies.mind(other)) <= DEAF_TO_ALARM {
                let hearer = arena.agent(other);
                let is_friend =
                    hearer.crowd.settings.rules.team == caller.crowd.settings.rules.team;
                hearers.extend(
                    (is_friend && hearer.relies_on_senses() && caller.sees(hearer.body.center))
                        .then_some(other),
                );
            }
        });
        for other in hearers {
            self.state
                .bodies
                .set_mind(other, alerted(self.state.bodies.mind(other), hops - 1));
        }
    }

    /// Each is the slot of a crowd and a place.
    fn report_arrivals(&mut self, mut arrivals: Vec<(u32, usize)>) {
        arrivals.sort_unstable();
        for own in arrivals.chunk_by(|a, b| a.0 == b.0) {
            let id = CrowdId(own[0].0);
            let ids = own
                .iter()
                .map(|&(_, place)| self.id_at(id, place))
                .collect();
            self.state.crowds[id]
                .events
                .reports
                .push_back(Report::Arrival(ids));
        }
    }

    fn keep_order_busy(&mut self, place: usize) {
        if let Task::Errand { order, .. } = self.key_at(place).task {
            let crowd = &mut self.state.crowds[CrowdId(self.state.bodies.crowd(place))];
            crowd.squads.orders[order].last_busy = Some(crowd.clock.seconds);
        }
    }
}
