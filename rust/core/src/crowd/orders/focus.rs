//! Sends agents after one enemy.

use super::order::{Order, OrderGoal};
use crate::crowd::error::CrowdError;
use crate::crowd::geometry::circle::Circle;
use crate::crowd::geometry::raised::Raised;
use crate::crowd::{AgentId, CrowdId, World};

impl World {
    /// Agents on the enemy's team keep their orders. It is an error if all of them are.
    pub(in crate::crowd) fn order_attack(
        &mut self,
        crowd: CrowdId,
        ids: &[AgentId],
        enemy: (CrowdId, AgentId),
    ) -> Result<(), CrowdError> {
        let (world_view, attackers) = (self.world_view(), self.places_of(crowd, ids));
        let Some(place) = world_view.place_of(enemy).filter(|_| !attackers.is_empty()) else {
            return Ok(());
        };
        let team = world_view.agent(place).team();
        let attackers = attackers
            .into_iter()
            .filter(|&own| world_view.agent(own).team() != team);
        let ids = Vec::from_iter(attackers.map(|own| self.id_at(crowd, own)));
        if ids.is_empty() {
            return Err(CrowdError::SameTeam(team));
        }
        let goal = OrderGoal::Attack {
            enemy: Some(enemy),
            body: self.body_on_floor(place),
        };
        self.send(crowd, &ids, Order::new(goal))
    }

    /// Updates the positions of the enemies that a crowd's agents have orders to attack.
    pub(in crate::crowd) fn follow_attacked_enemies(&mut self, crowd: CrowdId) {
        for slot in 0..self.state.crowds[crowd].squads.orders.len() as u32 {
            let enemy = self.state.crowds[crowd]
                .squads
                .orders
                .get(slot)
                .and_then(|order| order.goal.enemy());
            if let Some(place) = enemy.and_then(|enemy| self.world_view().place_of(enemy)) {
                self.state.crowds[crowd].squads.orders[slot].goal = OrderGoal::Attack {
                    enemy,
                    body: self.body_on_floor(place),
                };
            }
        }
    }

    /// Returns an agent's outline, with the global height of the floor under it.
    pub(super) fn body_on_floor(&self, place: usize) -> Raised<Circle> {
        let (flat, sheet) = (
            self.state.bodies.outline(place),
            self.state.bodies.sheet(place),
        );
        Raised {
            flat,
            height: Some(
                self.terrain(self.crowd_at(place))
                    .height_at(flat.center, sheet),
            ),
        }
    }
}
