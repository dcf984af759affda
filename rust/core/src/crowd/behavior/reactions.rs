//! Lets agents think after a step, and does what their notes ask.

use glam::Vec2;

use super::{ALARM_RADII, Note, THOUGHTS_PER_SECOND};
use crate::crowd::CrowdId;
use crate::crowd::World;
use crate::crowd::bodies::status::{Activity, INTEREST, alerted};
use crate::crowd::events::CrowdEvent;
use crate::crowd::geometry::circle::Circle;
use crate::crowd::orders::squads::Task;
use crate::crowd::routing::roles::habit;

/// An alarm passes over those who have more interest left than this. So it dies out.
const DEAF_TO_ALARM: u32 = INTEREST.most / 2;
/// The widest gap at which a fighter stops before its enemy, in radii.
const FIGHTING_GAP: f32 = 0.25;

impl World {
    pub(in crate::crowd) fn think(&mut self) {
        self.scratch.beats.clear();
        if self.scratch.roles.habits & habit::THINKS == 0 {
            return;
        }
        self.sort_teams();
        let mut attributes = std::mem::take(&mut self.state.bodies.active.attributes);
        let (mut notes, mut workers) = (
            std::mem::take(&mut self.scratch.notes),
            std::mem::take(&mut self.workers),
        );
        let (world_view, scratch) = (self.world_view_with_enemies(), &self.scratch);
        let parts = (
            &scratch.participants,
            &scratch.roles,
            scratch.solver.distances(),
        );
        notes.think(&world_view, parts, &mut attributes, &mut workers);
        (self.state.bodies.active.attributes, self.workers) = (attributes, workers);

        let mut arrivals = Vec::new();
        for (place, note) in notes.iter() {
            let crowd = CrowdId(self.state.bodies.crowd(place));
            match note {
                Note::LocalGoal(point) => self.set_local_goal(place, point),
                Note::Approach(enemy) => self.approach(place, enemy as usize),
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
                    .enabled()
                    .filter(|(_, crowd)| crowd.settings.rules.team == team);
                let count = own.map(|(_, crowd)| crowd.records.living()).sum();
                buckets.fill(bodies, count, largest, |slot| {
                    crowds[CrowdId(slot)].settings.rules.team == team
                });
            });
    }

    /// Aims the agent at a point just short of `enemy`, so that it stops there and does not push.
    fn approach(&mut self, place: usize, enemy: usize) {
        let (world_view, body) = (self.world_view(), self.state.bodies.get(enemy));
        let agent = world_view.agent(place);
        let toward = (body.position - agent.body.center).normalize_or_zero();
        let gap = (agent.range_against_enemies() / 2.0).min(agent.body.radius * FIGHTING_GAP);
        // A foe that runs away will be farther off by the next thought. One that is pushed has no pace.
        let flight = world_view.agent(enemy).crowd.velocity_of(&body).dot(toward);
        let flight = flight.clamp(0.0, body.attributes.speed) * body.attributes.pace();
        let lead = flight / THOUGHTS_PER_SECOND as f32;
        let local_goal = body.position + toward * (lead - body.radius - gap);
        self.set_local_goal(place, local_goal);
    }

    fn set_local_goal(&mut self, place: usize, local_goal: Vec2) {
        let bodies = &self.state.bodies;
        self.state.crowds[CrowdId(bodies.crowd(place))]
            .set_local_goal(bodies.entry(place), local_goal);
    }

    /// Has an agent that goes by its senses chase what it takes to be at `source`. One that is
    /// busy with something that it can see keeps to that.
    pub(in crate::crowd) fn alert(&mut self, place: usize, source: Vec2, hops: u32) {
        let status = self.state.bodies.status(place);
        let is_busy =
            [Activity::Face, Activity::CloseIn, Activity::KeepAway].map(|it| it.is_in(status));
        if self.world_view().agent(place).relies_on_senses() && !is_busy.contains(&true) {
            self.set_local_goal(place, source);
        }
        self.state.bodies.set_status(place, alerted(status, hops));
    }

    fn spread_alarm(&mut self, place: usize, hops: u32) {
        let (world_view, bodies) = (self.world_view(), &self.state.bodies);
        let caller = world_view.agent(place);
        let mut hearers = smallvec::SmallVec::<[_; 64]>::new();
        let earshot = Circle::new(caller.body.center, caller.body.radius * ALARM_RADII);
        self.finder(None).visit_touching(earshot, |other| {
            if INTEREST.get(bodies.status(other)) <= DEAF_TO_ALARM {
                let hearer = world_view.agent(other);
                let is_friend =
                    hearer.crowd.settings.rules.team == caller.crowd.settings.rules.team;
                hearers.extend(
                    (is_friend && hearer.relies_on_senses() && caller.sees_agent(&hearer))
                        .then_some(other),
                );
            }
        });
        let source = caller.crowd.local_goal(caller.entry);
        (hearers.into_iter()).for_each(|other| self.alert(other, source, hops - 1));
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
                .push_back(CrowdEvent::Arrived(ids));
        }
    }

    fn keep_order_busy(&mut self, place: usize) {
        if let Task::Order { order, .. } = self.key_at(place).task {
            let crowd = &mut self.state.crowds[CrowdId(self.state.bodies.crowd(place))];
            crowd.squads.orders[order].last_busy = Some(crowd.clock.seconds);
        }
    }
}
