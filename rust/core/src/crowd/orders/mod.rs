//! Gives orders to agents. The ids of agents that are not alive are ignored.

pub mod assignment;
pub mod formations;
pub mod order;
pub mod post;
pub mod posts;
pub mod queues;
pub mod squads;

mod destinations;
mod focus;
mod slot_layout;

use glam::Vec2;
use rustc_hash::FxHashSet;

use super::bodies::status::{ACTIVITY, ARRIVED, Activity, HELD, IN_PACK, INTEREST};
use super::error::{CrowdError, MAX_ORDERS};
use super::geometry::circle::Circle;
use super::geometry::raised::Raised;
use super::ground::maps::GroundMaps;
use super::input::CrowdInput;
use super::{AgentId, CrowdId, World};
use order::{Order, OrderGoal};
use post::Post;
use squads::{Mode, SquadKey, Task};

/// A squad that is sent within this many cells of its old goal keeps its flow field, which is still
/// nearly right.
const SAME_GOAL_CELLS: f32 = 8.0;

impl World {
    pub(in crate::crowd) fn order_route(
        &mut self,
        crowd: CrowdId,
        ids: &[AgentId],
        waypoints: &[Raised<Vec2>],
        loops: bool,
    ) -> Result<(), CrowdError> {
        if waypoints.is_empty() {
            return Err(CrowdError::NoWaypoints);
        }
        let mut route = Vec::with_capacity(waypoints.len());
        for &point in waypoints {
            route.push(self.state.frame.to_local(point.check("position")?.flat));
        }
        let mut order = Order::new(OrderGoal::Route(route));
        (order.loops, order.fights) = (loops && waypoints.len() > 1, loops);
        let elevation = self.state.crowds[crowd].settings.elevation;
        order.heights = waypoints
            .iter()
            .map_while(|point| Some(elevation.to_grid(point.height?)))
            .collect();
        self.send(crowd, ids, order)
    }

    pub(in crate::crowd) fn order_chase(
        &mut self,
        crowd: CrowdId,
        ids: &[AgentId],
        chased: u32,
        body: Raised<Circle>,
    ) -> Result<(), CrowdError> {
        let body = self.local_body(body)?;
        self.send(crowd, ids, Order::new(OrderGoal::Chase { chased, body }))
    }

    /// Returns the numbers of the nodes that a crowd's agents have orders to chase, or are carried
    /// by.
    pub fn chased(&self, crowd: CrowdId) -> impl Iterator<Item = u32> {
        let own = &self.state.crowds[crowd];
        let chased = own
            .squads
            .orders
            .iter()
            .filter_map(|(_, order)| Some(order.goal.chased()?.0));
        chased.chain(own.carriers.values().copied())
    }

    /// Updates the positions of the chased nodes, and ends the orders whose node is gone.
    pub(in crate::crowd) fn move_chased(&mut self, input: &CrowdInput) {
        let (crowd, frame, mut lost) = (input.crowd, self.state.frame, Vec::new());
        for (slot, order) in self.state.crowds[crowd].squads.orders.iter_mut() {
            if let OrderGoal::Chase { chased, body } = &mut order.goal
                && let Some((_, found)) = input.chased.iter().find(|(number, _)| number == chased)
            {
                match found.filter(|found| found.check_body().is_ok()) {
                    Some(found) => *body = frame.local_body(found),
                    None => lost.push(Some(slot)),
                }
            }
        }
        if !lost.is_empty() {
            let is_lost = |&place: &usize| lost.contains(&self.key_at(place).task.order());
            let places = self.state.bodies.places_of(crowd.0).filter(is_lost);
            for place in Vec::from_iter(places) {
                let has_more = self.state.crowds[crowd]
                    .queues
                    .has_any(self.state.bodies.entry(place));
                self.assign(place, if has_more { Task::Rest } else { Task::Free });
            }
            self.state.crowds[crowd].squads.prune();
        }
    }

    pub(in crate::crowd) fn order_hold(&mut self, crowd: CrowdId, ids: &[AgentId]) {
        for place in self.places_of(crowd, ids) {
            self.give_task(place, Task::Hold);
            self.set_post(
                place,
                Post {
                    holds: true,
                    ..self.post_under(place)
                },
            );
        }
    }

    pub(in crate::crowd) fn clear_orders(&mut self, crowd: CrowdId, ids: &[AgentId]) {
        (self.places_of(crowd, ids).into_iter())
            .for_each(|place| self.give_task(place, Task::Free));
    }

    /// Gives the agents an order in place of all their earlier ones.
    fn send(&mut self, crowd: CrowdId, ids: &[AgentId], new: Order) -> Result<(), CrowdError> {
        let places = self.places_of(crowd, ids);
        if !places.is_empty() {
            self.state.crowds[crowd].squads.prune();
            let task = self.task_for(crowd, &places, new)?;
            places
                .into_iter()
                .for_each(|place| self.give_task(place, task));
        }
        Ok(())
    }

    /// Returns the task with which the agents at `places` start an order. They join an existing
    /// order if it is the same.
    fn task_for(
        &mut self,
        crowd: CrowdId,
        places: &[usize],
        new: Order,
    ) -> Result<Task, CrowdError> {
        let has_sheets = self.ground.as_ref().is_some_and(GroundMaps::has_sheets);
        let is_same = |(_, order): &(u32, &Order)| {
            order.goal.is_same_as(&new.goal)
                && (order.fights, order.loops) == (new.fights, new.loops)
                && (!has_sheets || order.heights == new.heights)
        };
        let same = self.state.crowds[crowd].squads.orders.iter().find(is_same);
        let order = match same.map(|(slot, _)| slot) {
            Some(order) => order,
            None if !self.has_room_for_order(crowd, places, &new.goal) => {
                return Err(CrowdError::TooManyOrders);
            }
            None => self.state.crowds[crowd].squads.orders.add(new),
        };
        let size = &mut self.state.crowds[crowd].squads.orders[order].size;
        *size = size.saturating_add(places.len() as u32);
        Ok(Task::Order { order, leg: 0 })
    }

    /// Returns whether the limit on orders allows `goal` for the agents at `places`. The orders
    /// that it replaces do not count, and noises have a limit of their own.
    pub(in crate::crowd) fn has_room_for_order(
        &self,
        crowd: CrowdId,
        places: &[usize],
        goal: &OrderGoal,
    ) -> bool {
        let orders = &self.state.crowds[crowd].squads.orders;
        let counts = |order: &Order| order.goal.is_noise() == goal.is_noise();
        orders.iter().filter(|(_, order)| counts(order)).count() < MAX_ORDERS
            || (self.orders_ended_by(crowd, places).into_iter()).any(|order| counts(&orders[order]))
    }

    /// Returns the orders that would have no agents left if the agents at `places` got a new order.
    pub(in crate::crowd) fn orders_ended_by(&self, crowd: CrowdId, places: &[usize]) -> Vec<u32> {
        let (squads, mut places) = (&self.state.crowds[crowd].squads, places.to_vec());
        places.sort_unstable();
        places.dedup();
        let mut leaving = vec![0; squads.list.len()];
        (places.iter()).for_each(|&place| leaving[self.state.bodies.squad(place) as usize] += 1);
        let mut goes_on = vec![false; squads.orders.len()];
        for (slot, squad) in squads.list.iter() {
            if let Task::Order { order, .. } = squad.key.task {
                goes_on[order as usize] |= squad.members > leaving[slot as usize];
            }
        }
        let orders = squads.orders.iter().map(|(order, _)| order);
        orders.filter(|&order| !goes_on[order as usize]).collect()
    }

    /// Returns the place of each living agent in `ids` once, in the order of the ids.
    pub(in crate::crowd) fn places_of(&self, crowd: CrowdId, ids: &[AgentId]) -> Vec<usize> {
        let mut seen = FxHashSet::with_capacity_and_hasher(ids.len(), Default::default());
        let places = ids.iter().filter_map(|&id| self.place_of(crowd, id));
        places.filter(|&place| seen.insert(place)).collect()
    }

    pub(in crate::crowd) fn key_at(&self, place: usize) -> SquadKey {
        let bodies = &self.state.bodies;
        self.state.crowds[CrowdId(bodies.crowd(place))].squads.list[bodies.squad(place)].key
    }

    /// Starts a task that replaces the agent's post, formation and queued orders.
    fn give_task(&mut self, place: usize, task: Task) {
        let (crowd, entry) = (self.crowd_at(place), self.state.bodies.entry(place));
        self.state.crowds[crowd].queues.forget(entry);
        self.leave_post(place, task, None);
    }

    /// Starts a task that replaces the agent's post and formation.
    fn leave_post(&mut self, place: usize, task: Task, formation: Option<u32>) {
        let (crowd, entry) = (self.crowd_at(place), self.state.bodies.entry(place));
        self.state.crowds[crowd].posts.remove(&entry);
        self.start_task(
            place,
            SquadKey {
                task,
                formation,
                ..self.key_at(place)
            },
        );
    }

    /// Moves an agent on to another part of what it has been told to do.
    pub(in crate::crowd) fn assign(&mut self, place: usize, task: Task) {
        self.start_task(
            place,
            SquadKey {
                task,
                ..self.key_at(place)
            },
        );
    }

    /// Makes an agent put its task aside, or take it up again.
    pub(in crate::crowd) fn set_mode(&mut self, place: usize, mode: Mode) {
        self.move_to_squad(
            place,
            SquadKey {
                mode,
                ..self.key_at(place)
            },
        );
        self.state
            .bodies
            .set_status(place, self.state.bodies.status(place) & !(HELD | IN_PACK));
    }

    /// Moves an agent to the squad for `key`, and resets its progress on the previous task.
    fn start_task(&mut self, place: usize, mut key: SquadKey) {
        if key.mode == Mode::Fighting {
            key.mode = Mode::OnTask;
        }
        self.move_to_squad(place, key);
        let bodies = &mut self.state.bodies;
        let crowd = &mut self.state.crowds[CrowdId(bodies.crowd(place))];
        crowd.paths.by_entry.remove(&bodies.entry(place));
        bodies.set_status(place, bodies.status(place) & !(ARRIVED | HELD | IN_PACK));
        // An agent that has stood still would count as a jam in the first survey of its new route.
        if key.task.order().is_some() {
            self.state.bodies.edit(place, |body| body.throttle = 1.0);
        }
        self.resume_task(place);
    }

    /// Gives an agent the activity that suits its task until it next thinks.
    pub(in crate::crowd) fn resume_task(&mut self, place: usize) {
        let (key, kind, status) = (
            self.key_at(place),
            self.kind_at(place),
            self.state.bodies.status(place),
        );
        let activity = match key.present_task() {
            Task::Rest | Task::Hold => Activity::Stand,
            Task::Free if kind.has_senses() && INTEREST.get(status) == 0 => Activity::Stand,
            Task::Free | Task::Order { .. } => Activity::Follow,
        };
        self.state
            .bodies
            .set_status(place, ACTIVITY.with(status, activity as u32));
    }

    pub(in crate::crowd) fn move_to_squad(&mut self, place: usize, key: SquadKey) {
        let bodies = &mut self.state.bodies;
        let squads = &mut self.state.crowds[CrowdId(bodies.crowd(place))].squads;
        let (old, new) = (bodies.squad(place), squads.join(key));
        squads.list[old].members -= 1;
        bodies.set_squad(place, new);
        let ground = self.ground.as_ref();
        let near = ground.map_or(0.0, |ground| ground.plain().cell_size * SAME_GOAL_CELLS);
        let ends = [old, new].map(|squad| squads.end_of(squads.list[squad].key.present_task()));
        if let [Some(from), Some(to)] = ends
            && from.center.distance(to.center) <= near
        {
            squads.list[new].field = squads.list[new].field.or(squads.list[old].field);
        }
    }
}
