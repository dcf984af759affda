//! Keeps the moves that agents carry out after their present order.

use std::collections::VecDeque;

use glam::Vec2;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::order::Order;
use super::post::Post;
use super::squads::Task;
use crate::crowd::bodies::frame::Reframing;
use crate::crowd::bodies::status::ARRIVED;
use crate::crowd::error::{CrowdError, MAX_QUEUED_ORDERS};
use crate::crowd::geometry::raised::Raised;
use crate::crowd::{AgentId, CrowdId, World};
use crate::save::sorted_keys;

#[derive(Clone, Copy, Serialize, Deserialize)]
struct Move {
    goal: Post,
    fights: bool,
}

impl Move {
    fn order(self) -> Order {
        Order {
            fights: self.fights,
            ..Order::to_point(self.goal.point, self.goal.height)
        }
    }
}

/// The queued moves of the agents that have any, by entry.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Queues(#[serde(serialize_with = "sorted_keys::map")] FxHashMap<u32, VecDeque<Move>>);

impl Queues {
    #[inline]
    pub fn has_any(&self, entry: u32) -> bool {
        self.0.contains_key(&entry)
    }

    pub fn forget(&mut self, entry: u32) {
        self.0.remove(&entry);
    }

    pub fn reframe(&mut self, change: &Reframing) {
        self.0
            .values_mut()
            .flatten()
            .for_each(|own| own.goal.reframe(change));
    }

    pub fn are_consistent(&self, is_living: impl Fn(u32) -> bool) -> bool {
        self.0.iter().all(|(&entry, moves)| {
            is_living(entry) && !moves.is_empty() && moves.iter().all(|own| own.goal.is_in_range())
        })
    }
}

impl World {
    pub(in crate::crowd) fn order_move(
        &mut self,
        crowd: CrowdId,
        ids: &[AgentId],
        position: Raised<Vec2>,
        fights: bool,
        is_queued: bool,
    ) -> Result<(), CrowdError> {
        let new = Move {
            goal: self.post_at(crowd, position.check("position")?),
            fights,
        };
        if !is_queued {
            return self.send(crowd, ids, new.order());
        }
        let (busy, idle): (Vec<_>, Vec<_>) = self
            .places_of(crowd, ids)
            .into_iter()
            .partition(|&place| self.is_busy(place));
        let busy = Vec::from_iter(busy.into_iter().map(|place| self.state.bodies.entry(place)));
        let Queues(queues) = &self.state.crowds[crowd].queues;
        if busy.iter().any(|entry| {
            queues
                .get(entry)
                .is_some_and(|moves| moves.len() >= MAX_QUEUED_ORDERS)
        }) {
            return Err(CrowdError::TooManyQueuedOrders);
        }
        let idle = Vec::from_iter(idle.into_iter().map(|place| self.id_at(crowd, place)));
        self.send(crowd, &idle, new.order())?;
        let Queues(queues) = &mut self.state.crowds[crowd].queues;
        busy.into_iter()
            .for_each(|entry| queues.entry(entry).or_default().push_back(new));
        Ok(())
    }

    /// Returns whether an agent has an order that it has not finished.
    fn is_busy(&self, place: usize) -> bool {
        let world_view = self.world_view();
        let (agent, has_arrived) = (
            world_view.agent(place),
            self.state.bodies.status(place) & ARRIVED != 0,
        );
        let goal = agent.crowd.squads.goal(agent.squad.key.task);
        agent.crowd.queues.has_any(agent.entry)
            || match agent.post() {
                Some(post) => post.is_new,
                None => {
                    goal.is_some_and(|goal| !(goal.is_noise() || (goal.is_point() && has_arrived)))
                }
            }
    }

    /// While the crowd has too many orders, the agent rests and asks again.
    pub(in crate::crowd) fn start_queued_order(&mut self, place: usize) {
        let (crowd, entry) = (self.crowd_at(place), self.state.bodies.entry(place));
        let Some(next) = self.state.crowds[crowd]
            .queues
            .0
            .get(&entry)
            .map(|moves| moves[0])
        else {
            return;
        };
        let task = self.task_for(crowd, &[place], next.order());
        self.leave_post(place, task.unwrap_or(Task::Rest), None);
        let queues = &mut self.state.crowds[crowd].queues;
        if let Some(moves) = queues.0.get_mut(&entry).filter(|_| task.is_ok()) {
            moves.pop_front();
            if moves.is_empty() {
                queues.forget(entry);
            }
        }
    }
}
