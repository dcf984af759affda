//! Telling agents where to go. An id that is not alive is passed over.

use glam::Vec2;

use super::World;
use crate::crowd::error::{CrowdError, MAX_ORDERS, check_point};
use crate::crowd::plane::circle::Circle;
use crate::crowd::plane::raised::Raised;
use crate::crowd::state::crowds::CrowdId;
use crate::crowd::state::mind::{ACTIVITY, ARRIVED, Activity, HELD, IN_PACK, INTEREST};
use crate::crowd::state::orders::{Errand, Order};
use crate::crowd::state::records::AgentId;
use crate::crowd::state::squads::{SquadKey, Task};

/// A squad that is sent within this many cells of its old goal keeps its field, which is nearly right.
const SAME_WAY: f32 = 8.0;

impl World {
    /// Sends agents along `waypoints`, instead of after their crowd's targets and foes. At the last
    /// they pack, are reported as [arrived](crate::crowd::CrowdEvent::Arrived), and rest.
    ///
    /// A waypoint in a wall or off the grid counts as the nearest free ground. With no way to one,
    /// agents wait for one to open.
    pub fn order_route(
        &mut self,
        crowd: CrowdId,
        ids: &[AgentId],
        waypoints: &[Vec2],
    ) -> Result<(), CrowdError> {
        if waypoints.is_empty() {
            return Err(CrowdError::NoWaypoints);
        }
        waypoints
            .iter()
            .try_for_each(|&point| check_point("position", point))?;
        let route = waypoints
            .iter()
            .map(|&point| self.state.frame.to_local(point));
        self.send(crowd, ids, Errand::Route(route.collect()))
    }

    /// Sends agents after a body, which they strike. `quarry` names it in events and for
    /// [`World::move_quarries`].
    pub fn order_chase(
        &mut self,
        crowd: CrowdId,
        ids: &[AgentId],
        quarry: &str,
        body: impl Into<Raised<Circle>>,
    ) -> Result<(), CrowdError> {
        let (quarry, body) = (quarry.to_owned(), self.local_body(body)?);
        self.send(crowd, ids, Errand::Chase { quarry, body })
    }

    /// Asks `find` where each quarry of a crowd is now. Those who chase one that it does not find,
    /// or finds out of range, are free of their order.
    pub fn move_quarries(
        &mut self,
        crowd: CrowdId,
        mut find: impl FnMut(&str) -> Option<Raised<Circle>>,
    ) {
        let (frame, mut lost) = (self.state.frame, Vec::new());
        for (slot, order) in self.state.crowds[crowd].squads.orders.iter_mut() {
            if let Errand::Chase { quarry, body } = &mut order.errand {
                match find(quarry).filter(|found| found.check_body().is_ok()) {
                    Some(found) => *body = frame.local_body(found),
                    None => lost.push(Task::Errand {
                        order: slot,
                        leg: 0,
                    }),
                }
            }
        }
        if !lost.is_empty() {
            let places = self.state.bodies.places_of(crowd.0);
            let places: Vec<_> = places
                .filter(|&place| lost.contains(&self.key_at(place).task))
                .collect();
            places
                .into_iter()
                .for_each(|place| self.assign(place, Task::Free));
            self.state.crowds[crowd].squads.prune();
        }
    }

    /// Has agents stay where they are. They make way for those who pass, and then return.
    pub fn order_hold(&mut self, crowd: CrowdId, ids: &[AgentId]) {
        for place in self.places_of(crowd, ids) {
            self.assign(place, Task::Hold);
            let bodies = &self.state.bodies;
            self.state.crowds[crowd]
                .posts
                .insert(bodies.entry(place), bodies.position(place));
        }
    }

    /// Returns agents to their crowd's targets and foes.
    pub fn clear_orders(&mut self, crowd: CrowdId, ids: &[AgentId]) {
        for place in self.places_of(crowd, ids) {
            self.assign(place, Task::Free);
        }
    }

    fn send(&mut self, crowd: CrowdId, ids: &[AgentId], errand: Errand) -> Result<(), CrowdError> {
        let places = self.places_of(crowd, ids);
        if places.is_empty() {
            return Ok(());
        }
        let squads = &mut self.state.crowds[crowd].squads;
        squads.prune();
        let same = squads
            .orders
            .iter()
            .find(|(_, order)| order.errand.is_same_as(&errand));
        let order = match same.map(|(slot, _)| slot) {
            Some(order) => order,
            None if !self.has_room_for_order(crowd, &places, &errand) => {
                return Err(CrowdError::TooManyOrders);
            }
            None => self.state.crowds[crowd]
                .squads
                .orders
                .add(Order::new(errand)),
        };
        places
            .into_iter()
            .for_each(|place| self.assign(place, Task::Errand { order, leg: 0 }));
        Ok(())
    }

    /// Whether the limit allows `errand` for the agents at `places`. The orders that it replaces
    /// do not count, and noises have a limit of their own.
    pub(super) fn has_room_for_order(
        &self,
        crowd: CrowdId,
        places: &[usize],
        errand: &Errand,
    ) -> bool {
        let orders = &self.state.crowds[crowd].squads.orders;
        let counts = |order: &Order| order.errand.is_noise() == errand.is_noise();
        orders.iter().filter(|(_, order)| counts(order)).count() < MAX_ORDERS
            || (self.orders_ended_by(crowd, places).into_iter()).any(|order| counts(&orders[order]))
    }

    /// The orders that have no agent but those at `places`.
    pub(super) fn orders_ended_by(&self, crowd: CrowdId, places: &[usize]) -> Vec<u32> {
        let (squads, mut places) = (&self.state.crowds[crowd].squads, places.to_vec());
        places.sort_unstable();
        places.dedup();
        let mut leaving = vec![0; squads.list.len()];
        (places.iter()).for_each(|&place| leaving[self.state.bodies.squad(place) as usize] += 1);
        let mut goes_on = vec![false; squads.orders.len()];
        for (slot, squad) in squads.list.iter() {
            if let Task::Errand { order, .. } = squad.key.task {
                goes_on[order as usize] |= squad.members > leaving[slot as usize];
            }
        }
        let orders = squads.orders.iter().map(|(order, _)| order);
        orders.filter(|&order| !goes_on[order as usize]).collect()
    }

    fn places_of(&self, crowd: CrowdId, ids: &[AgentId]) -> Vec<usize> {
        ids.iter()
            .filter_map(|&id| self.place_of(crowd, id))
            .collect()
    }

    pub(super) fn key_at(&self, place: usize) -> SquadKey {
        let bodies = &self.state.bodies;
        self.state.crowds[CrowdId(bodies.crowd(place))].squads.list[bodies.squad(place)].key
    }

    /// Has an agent begin `task`.
    pub(super) fn assign(&mut self, place: usize, task: Task) {
        let key = SquadKey {
            task,
            ..self.key_at(place)
        };
        self.move_to_squad(place, key);
        let bodies = &mut self.state.bodies;
        let crowd = &mut self.state.crowds[CrowdId(bodies.crowd(place))];
        crowd.posts.remove(&bodies.entry(place));
        let (kind, mind) = (crowd.kind(key.kind), bodies.mind(place));
        let activity = match task {
            Task::Rest | Task::Hold => Activity::Stand,
            Task::Free if kind.has_senses() && INTEREST.get(mind) == 0 => Activity::Stand,
            Task::Free | Task::Errand { .. } => Activity::Follow,
        };
        bodies.set_mind(
            place,
            ACTIVITY.with(mind & !(ARRIVED | HELD | IN_PACK), activity as u32),
        );
    }

    pub(super) fn move_to_squad(&mut self, place: usize, key: SquadKey) {
        let bodies = &mut self.state.bodies;
        let squads = &mut self.state.crowds[CrowdId(bodies.crowd(place))].squads;
        let (old, new) = (bodies.squad(place), squads.join(key));
        squads.list[old].members -= 1;
        bodies.set_squad(place, new);
        let near = self
            .ground
            .as_ref()
            .map_or(0.0, |ground| ground.plain().cell_size * SAME_WAY);
        let ends = [old, new].map(|squad| squads.end_of(squads.list[squad].key.task));
        if let [Some(from), Some(to)] = ends
            && from.center.distance(to.center) <= near
        {
            squads.list[new].field = squads.list[new].field.or(squads.list[old].field);
        }
    }
}
