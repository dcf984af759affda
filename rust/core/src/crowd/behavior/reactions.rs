//! Lets the agents think after a step, and applies their notes.

use fearless_simd::dispatch;
use glam::Vec2;
use smallvec::SmallVec;

use super::thought::{Note, PostNote, THOUGHTS_PER_SECOND};
use crate::crowd::bodies::BodySet;
use crate::crowd::bodies::status::{Activity, INTEREST, alerted};
use crate::crowd::combat::enemies::TeamBuckets;
use crate::crowd::events::CrowdEvent;
use crate::crowd::geometry::bounds::Bounds;
use crate::crowd::geometry::circle::Circle;
use crate::crowd::orders::post::Post;
use crate::crowd::orders::squads::{Mode, Task};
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
        let mut notes = std::mem::take(&mut self.scratch.notes);
        let mut workers = std::mem::take(&mut self.workers);
        let used =
            (self.moved_sets()).fold(0, |next, set| notes.think(self, set, next, &mut workers));
        self.workers = workers;
        notes.chunks.truncate(2 * used);
        let all = notes.chunks[..used].iter().flatten();
        for &(place, note) in all.clone() {
            if let (Note::Status(status), (set, index)) = (note, BodySet::of(place as usize)) {
                self.state.bodies.list_mut(set).set_status(index, status);
            }
        }
        let mut arrivals = Vec::new();
        for &(place, note) in all {
            let place = place as usize;
            match note {
                Note::Status(_) => {}
                Note::LocalGoal(point) => self.set_local_goal(place, point),
                Note::Approach(enemy) => self.approach(place, enemy as usize),
                Note::AttackDue => self.scratch.due_attackers.push(place),
                Note::Alarm(hops) => self.spread_alarm(place, hops),
                Note::Arrival => {
                    self.keep_order_busy(place);
                    arrivals.push((self.crowd_at(place), place));
                }
                Note::NeedsPath => self.plan_path(place),
                Note::PassCorner => self.edit_path(place, |path| {
                    (_, path.stuck_thoughts) = (path.corners.pop(), 0)
                }),
                Note::Stuck => self.edit_path(place, |path| path.stuck_thoughts += 1),
                Note::CheckedProgress => {
                    let position = self.state.bodies.position(place);
                    self.edit_path(place, |path| path.checked_at = Some(position));
                }
                Note::NeedsField => self.give_field(place),
                Note::Straggling => self.keep_order_busy(place),
                Note::Switch(task) => self.assign(place, task),
                Note::StartFight => self.start_fight(place),
                Note::EndFight => {
                    self.set_mode(place, Mode::OnTask);
                    self.resume_task(place);
                }
                Note::StartQueuedOrder => self.start_queued_order(place),
                Note::Post(note) => self.apply_post_note(place, note),
            }
        }
        self.scratch.notes = notes;
        self.report_arrivals(arrivals);
    }

    fn start_fight(&mut self, place: usize) {
        if self.key_at(place).task == Task::Rest && self.post_of(place).is_none() {
            let facing = Some(self.state.bodies.get(place).attributes.facing());
            self.set_post(
                place,
                Post {
                    facing,
                    ..self.post_under(place)
                },
            );
        }
        self.set_mode(place, Mode::Fighting);
    }

    fn apply_post_note(&mut self, place: usize, note: PostNote) {
        match note {
            PostNote::TakeGoal => self.take_goal_as_post(place),
            PostNote::NeedsRoute => self.find_route_to_post(place),
            PostNote::LeaveRoute => {
                self.choose_slot(place);
                self.walk_to_post(place);
            }
            PostNote::MoveHere => self.move_post_to_agent(place),
            PostNote::Reached => self.edit_post(place, |post| post.is_new = false),
            PostNote::Held(thoughts) => self.edit_post(place, |post| post.held_thoughts = thoughts),
            PostNote::Swap(other) => _ = self.swap_slots([place, other as usize]),
        }
    }

    /// Fills the buckets in which agents search for enemies.
    fn sort_teams(&mut self) {
        let (reach, level) = (self.enemy_search_range(), self.simd.0);
        let (teams, buckets) = (&self.scratch.roles.teams, &mut self.scratch.teams);
        let (roles, bodies) = (&self.scratch.roles, &self.state.bodies);
        buckets.resize_with(
            if teams.len() > 1 { teams.len() } else { 0 },
            Default::default,
        );
        // No agent sleeps or is in a band within that range of an enemy.
        let all = BodySet::active().chain([BodySet::SLEEPING]);
        let sets = all.filter(|set| reach.is_none() || (set.is_active() && !set.is_band()));
        self.workers
            .for_each(buckets.iter_mut().enumerate(), |(team, buckets)| {
                dispatch!(level, simd => buckets.measure(simd, bodies, sets.clone(), roles, team as u32));
            });
        let extents = SmallVec::<[_; 8]>::from_iter(buckets.iter().map(TeamBuckets::extent));
        self.workers.for_each(buckets.iter_mut().enumerate(), |(team, buckets)| {
            let others = extents.iter().enumerate().filter(|&(other, _)| other != team);
            let area = others.fold(Bounds::EMPTY, |all, (_, &extent)| all.union(extent));
            dispatch!(level, simd => buckets.fill(simd, bodies, area.grown(reach.unwrap_or(f32::MAX))));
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
        let mut hearers = SmallVec::<[_; 64]>::new();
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
