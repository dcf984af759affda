//! Lets the agents think after a step, and applies their notes.

use glam::Vec2;

use super::thought::{Note, THOUGHTS_PER_SECOND};
use crate::crowd::bodies::status::{Activity, INTEREST, alerted};
use crate::crowd::events::CrowdEvent;
use crate::crowd::geometry::circle::Circle;
use crate::crowd::orders::squads::Task;
use crate::crowd::routing::roles::behavior_flag;
use crate::crowd::{CrowdId, World};

/// An alarm reaches the agents whose bodies are within this many radii of the caller's centre.
const ALARM_RADII: f32 = 7.0;
/// Agents with more interest left than this ignore an alarm, which makes the alarm die out.
const DEAF_TO_ALARM: u32 = INTEREST.most / 2;
/// The widest gap at which an agent stops in front of its enemy, in radii.
const FIGHTING_GAP: f32 = 0.25;

impl World {
    pub(in crate::crowd) fn think(&mut self) {
        self.scratch.due_attackers.clear();
        if self.scratch.roles.behavior_flags & behavior_flag::THINKS == 0 {
            return;
        }
        self.sort_teams();
        let mut attributes = std::mem::take(&mut self.state.bodies.active.attributes);
        let mut notes = std::mem::take(&mut self.scratch.notes);
        let mut workers = std::mem::take(&mut self.workers);
        let world_view = self.world_view_with_enemies();
        notes.think(&world_view, &self.scratch, &mut attributes, &mut workers);
        (self.state.bodies.active.attributes, self.workers) = (attributes, workers);

        let mut arrivals = Vec::new();
        for &(place, note) in notes.chunks.iter().flatten() {
            let place = place as usize;
            match note {
                Note::LocalGoal(point) => self.set_local_goal(place, point),
                Note::Approach(enemy) => self.approach(place, enemy as usize),
                Note::AttackDue => self.scratch.due_attackers.push(place),
                Note::Alarm(hops) => self.spread_alarm(place, hops),
                Note::Arrival => {
                    self.keep_order_busy(place);
                    arrivals.push((self.crowd_at(place), place));
                }
                Note::Straggling => self.keep_order_busy(place),
                Note::Switch(task) => self.assign(place, task),
            }
        }
        self.scratch.notes = notes;
        self.report_arrivals(arrivals);
    }

    /// Fills the buckets in which agents search for enemies.
    fn sort_teams(&mut self) {
        let largest = self.finder(None).largest_radius();
        let (teams, buckets) = (&self.scratch.roles.teams, &mut self.scratch.teams);
        let (crowds, bodies) = (&self.state.crowds, &self.state.bodies);
        let count = if teams.len() > 1 { teams.len() } else { 0 };
        buckets.resize_with(count, Default::default);
        let jobs = buckets.iter_mut().zip(teams);
        self.workers.for_each(jobs, |(buckets, &team)| {
            let is_member = |slot| crowds[CrowdId(slot)].settings.rules.team == team;
            let members = crowds.enabled().filter(|(id, _)| is_member(id.0));
            let count = members.map(|(_, crowd)| crowd.records.living()).sum();
            buckets.fill(bodies, count, largest, is_member);
        });
    }

    /// Sends the agent to a point just short of `enemy`, so that it stops there and does not push.
    fn approach(&mut self, place: usize, enemy: usize) {
        let (world_view, body) = (self.world_view(), self.state.bodies.get(enemy));
        let agent = world_view.agent(place);
        let toward = (body.position - agent.body.center).normalize_or_zero();
        let gap = (agent.range_against_enemies() / 2.0).min(agent.body.radius * FIGHTING_GAP);
        // An enemy that runs away will be farther off by the next thought. An enemy that is only
        // being pushed has a pace of zero.
        let flight = world_view.agent(enemy).crowd.velocity_of(&body).dot(toward);
        let flight = flight.clamp(0.0, body.attributes.speed) * body.attributes.pace();
        let lead = flight / THOUGHTS_PER_SECOND as f32;
        let local_goal = body.position + toward * (lead - body.radius - gap);
        self.set_local_goal(place, local_goal);
    }

    fn set_local_goal(&mut self, place: usize, point: Vec2) {
        let (crowd, entry) = (self.crowd_at(place), self.state.bodies.entry(place));
        self.state.crowds[crowd].set_local_goal(entry, point);
    }

    /// Alerts an agent, which passes the alarm on `hops` times. If the agent relies on its senses
    /// it heads for `source`, unless it is busy with something that it can see.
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
                let is_ally = hearer.team() == caller.team();
                if is_ally && hearer.relies_on_senses() && caller.sees_agent(&hearer) {
                    hearers.push(other);
                }
            }
        });
        let source = caller.crowd.local_goal(caller.entry);
        (hearers.into_iter()).for_each(|other| self.alert(other, source, hops - 1));
    }

    /// Queues one event for each crowd. An arrival is a crowd and the place of its agent.
    fn report_arrivals(&mut self, mut arrivals: Vec<(CrowdId, usize)>) {
        arrivals.sort_unstable();
        for same in arrivals.chunk_by(|a, b| a.0 == b.0) {
            let crowd = same[0].0;
            let ids = same.iter().map(|&(_, place)| self.id_at(crowd, place));
            let event = CrowdEvent::Arrived(ids.collect());
            self.state.crowds[crowd].events.reports.push_back(event);
        }
    }

    fn keep_order_busy(&mut self, place: usize) {
        if let Task::Order { order, .. } = self.key_at(place).task {
            let crowd = &mut self.state.crowds[CrowdId(self.state.bodies.crowd(place))];
            crowd.squads.orders[order].last_busy = Some(crowd.clock.seconds);
        }
    }
}
