//! Sends agents to one slot each, and lets them trade slots on the way.

use glam::Vec2;

use super::assignment::{gain_of_swap, pair_up};
use super::post::{Formation, Post};
use super::squads::{Mode, Task};
use crate::crowd::error::CrowdError;
use crate::crowd::geometry::raised::Raised;
use crate::crowd::{AgentId, CrowdId, World};

/// The speed of a formation is measured once in this many ticks.
const SPEED_INTERVAL: u64 = 16;
/// An agent that chooses a slot compares at most this many.
const MOST_CHOICES: usize = 1024;
/// It gives up this much depth for a slot that is one unit less to the side.
const SIDEWAYS_COST: f32 = 0.3;

impl World {
    pub(in crate::crowd) fn order_formation(
        &mut self,
        crowd: CrowdId,
        ids: &[AgentId],
        slots: &[Raised<Vec2>],
        facing: Raised<Vec2>,
    ) -> Result<(), CrowdError> {
        let facing = facing.check("facing")?.flat.try_normalize();
        slots
            .iter()
            .try_for_each(|slot| slot.check("slot").map(drop))?;
        let places = self.places_of(crowd, ids);
        let too_few = CrowdError::TooFewSlots {
            slots: slots.len(),
            agents: places.len(),
        };
        let slots = slots.get(..places.len()).ok_or(too_few)?.iter();
        let mut slots = Vec::from_iter(slots.map(|&slot| Post {
            facing,
            is_new: true,
            ..self.post_at(crowd, slot)
        }));
        let by_radius =
            |&&a: &&usize, &&b: &&usize| self.kind_at(a).radius.total_cmp(&self.kind_at(b).radius);
        let Some(&smallest) = places.iter().min_by(by_radius) else {
            return Ok(());
        };
        self.prepare_maps();
        let layout = self.slot_layout(smallest);
        layout.space_out(&mut slots);
        let anchors = layout.anchors(&slots);
        let mut agents = Vec::from_iter(
            places
                .into_iter()
                .map(|place| (self.state.bodies.position(place), place)),
        );
        pair_up(&mut agents, &mut slots);
        let under_way = agents
            .iter()
            .map(|&(_, place)| self.id_at(crowd, place))
            .collect();
        let squads = &mut self.state.crowds[crowd].squads;
        squads.prune();
        let formation = squads.formations.add(Formation {
            anchors,
            speed: 0.0,
            under_way,
        });
        // If any agent has to go round a wall, those that would only just clear it go round with
        // it.
        let members = || {
            agents
                .iter()
                .map(|&(_, place)| place)
                .zip(slots.iter().copied())
        };
        let is_open =
            members().all(|(place, slot)| self.world_view().agent(place).has_direct_way_to(&slot));
        for (place, slot) in members() {
            self.state.crowds[crowd]
                .queues
                .forget(self.state.bodies.entry(place));
            self.leave_post(place, Task::Rest, Some(formation));
            self.set_post(place, slot);
            match is_open || self.world_view().agent(place).has_wide_way_to(&slot) {
                true => self.head_for(place, slot),
                false => self.find_route_to_post(place),
            }
        }
        self.measure_formation(crowd, formation);
        Ok(())
    }

    /// Updates the speeds of a crowd's formations, if that is due.
    pub(in crate::crowd) fn measure_formations(&mut self, crowd: CrowdId) {
        let formations = &self.state.crowds[crowd].squads.formations;
        if formations.len() > 0 && self.tick().is_multiple_of(SPEED_INTERVAL) {
            let moving = formations
                .iter()
                .filter(|(_, own)| !own.under_way.is_empty());
            Vec::from_iter(moving.map(|(slot, _)| slot))
                .into_iter()
                .for_each(|slot| self.measure_formation(crowd, slot));
        }
    }

    /// Agents that are frozen or steered by a script do not hold the others up.
    fn measure_formation(&mut self, crowd: CrowdId, formation: u32) {
        let mut under_way =
            std::mem::take(&mut self.state.crowds[crowd].squads.formations[formation].under_way);
        let mut slowest = None::<f32>;
        under_way.retain(|&id| {
            let Some((place, _)) = self.member_under_way(crowd, formation, id) else {
                return false;
            };
            let speed = self.state.bodies.get(place).attributes.speed;
            if speed > 0.0 && self.key_at(place).mode == Mode::OnTask {
                slowest = Some(slowest.map_or(speed, |slowest| slowest.min(speed)));
            }
            true
        });
        let own = &mut self.state.crowds[crowd].squads.formations[formation];
        (own.under_way, own.speed) = (under_way, slowest.unwrap_or(0.0));
    }

    /// Returns the place and the slot of an agent that has yet to arrive in a formation.
    fn member_under_way(
        &self,
        crowd: CrowdId,
        formation: u32,
        id: AgentId,
    ) -> Option<(usize, Post)> {
        let place = self
            .place_of(crowd, id)
            .filter(|&place| self.key_at(place).formation == Some(formation))?;
        Some((place, self.post_of(place).filter(|post| post.is_new)?))
    }

    /// Gives an agent that leaves its formation's route the farthest slot of those still on that
    /// route. It then stands in the way of none of them.
    pub(in crate::crowd) fn choose_slot(&mut self, place: usize) -> Option<()> {
        let (crowd, key, world_view) =
            (self.crowd_at(place), self.key_at(place), self.world_view());
        let (agent, own) = (
            world_view.agent(place),
            self.post_of(place).filter(|post| post.is_new)?,
        );
        let formation = &agent.crowd.squads.formations[key.formation?];
        let forward = (agent.squad.destination.center - agent.body.center).normalize_or_zero();
        let worth = |slot: &Post| {
            let offset = slot.point - agent.body.center;
            forward.dot(offset) - forward.perp_dot(offset).abs() * SIDEWAYS_COST
        };
        let members = formation
            .under_way
            .iter()
            .filter_map(|&id| self.member_under_way(crowd, key.formation?, id));
        let following = members
            .filter(|&(other, _)| self.key_at(other).task == key.task)
            .take(MOST_CHOICES);
        let (other, best) = following.max_by(|a, b| worth(&a.1).total_cmp(&worth(&b.1)))?;
        if worth(&best) > worth(&own) && agent.has_direct_way_to(&best) {
            self.set_post(place, own.moved_to(best));
            self.set_post(other, best.moved_to(own));
        }
        Some(())
    }

    /// Swaps the slots of two agents of a formation, unless an earlier swap has made that useless.
    pub(in crate::crowd) fn swap_slots(&mut self, places: [usize; 2]) -> Option<()> {
        let (world_view, slots) = (
            self.world_view(),
            [self.post_of(places[0])?, self.post_of(places[1])?],
        );
        let agents = places.map(|place| world_view.agent(place));
        let is_better = gain_of_swap(
            agents.map(|agent| agent.body.center),
            slots.map(|slot| slot.point),
        ) > 0.0
            && agents.iter().all(|agent| {
                agent.squad.key.task == Task::Rest && agent.squad.key.mode == Mode::OnTask
            })
            && agents[0].can_walk_straight_to_post(&slots[1])
            && agents[1].can_walk_straight_to_post(&slots[0]);
        for (own, other) in [(0, 1), (1, 0)].into_iter().filter(|_| is_better) {
            self.set_post(places[own], slots[own].moved_to(slots[other]));
            self.head_for(places[own], slots[own].moved_to(slots[other]));
        }
        Some(())
    }
}
