//! Sends the agents that hear a noise to look for its source.

use crate::crowd::error::CrowdError;
use crate::crowd::geometry::circle::Circle;
use crate::crowd::geometry::raised::Raised;
use crate::crowd::orders::order::{Order, OrderGoal};
use crate::crowd::orders::squads::Task;
use crate::crowd::{CrowdId, World};

/// Two noises count as one if their distance is at most this share of the radius. Otherwise a
/// machine gun would need a flow field for each shot.
const SAME_NOISE: f32 = 0.1;
/// An agent gives up on a noise after the time that it takes to walk this many times the noise's
/// radius, plus `NOISE_PATIENCE` seconds.
const NOISE_DETOUR: f32 = 2.0;
const NOISE_PATIENCE: f64 = 4.0;

impl World {
    pub(in crate::crowd) fn make_noise(
        &mut self,
        crowd: CrowdId,
        noise: Raised<Circle>,
    ) -> Result<(), CrowdError> {
        let (noise, world_view) = (self.local_body(noise)?, self.world_view());
        let mut hearers = self.touching(crowd, noise);
        let bodies = &self.state.bodies;
        hearers.retain(|&place| !world_view.agent(place).is_aware(bodies.status(place)));
        let speeds = hearers.iter().map(|&place| self.kind_at(place).speed);
        let Some(slowest) = speeds.reduce(f32::min) else {
            return Ok(());
        };
        let walk = f64::from(noise.flat.radius * NOISE_DETOUR / slowest.max(1e-3));
        let until = self.state.crowds[crowd].clock.seconds + walk + NOISE_PATIENCE;
        self.state.crowds[crowd].squads.prune();
        let order = self.order_for_noise(crowd, &hearers, noise, until)?;
        hearers
            .into_iter()
            .for_each(|place| self.assign(place, Task::Order { order, leg: 0 }));
        Ok(())
    }

    /// Returns the order for a noise, and reuses that of an earlier noise nearby. The earlier order
    /// moves to the new position only if all of its agents hear the new noise.
    fn order_for_noise(
        &mut self,
        crowd: CrowdId,
        hearers: &[usize],
        noise: Raised<Circle>,
        until: f64,
    ) -> Result<u32, CrowdError> {
        let (point, elevation) = (
            noise.flat.center,
            self.state.crowds[crowd].settings.elevation,
        );
        let height = noise.height.map(|height| elevation.to_grid(height));
        let goal = OrderGoal::Noise { point, until };
        let sheet_at =
            |point, height| (self.ground.as_ref()).map(|ground| ground.sheet_at(point, height));
        let ended = self.orders_ended_by(crowd, hearers);
        let has_room = self.has_room_for_order(crowd, hearers, &goal);
        let orders = &mut self.state.crowds[crowd].squads.orders;
        let is_same = |earlier: &Order| {
            let end = earlier.goal.end_of(0).center;
            earlier.goal.is_noise()
                && end.distance(point) <= noise.flat.radius * SAME_NOISE
                && sheet_at(end, earlier.heights.first().copied()) == sheet_at(point, height)
        };
        let same = orders
            .iter()
            .find(|(_, order)| is_same(order))
            .map(|(slot, _)| slot);
        let heights = Vec::from_iter(height);
        let Some(order) = same else {
            let new = || {
                orders.add(Order {
                    heights,
                    ..Order::new(goal)
                })
            };
            return has_room.then(new).ok_or(CrowdError::TooManyNoises);
        };
        let earlier = &mut orders[order];
        match &mut earlier.goal {
            OrderGoal::Noise { until: end, .. } if !ended.contains(&order) => *end = end.max(until),
            _ => (earlier.goal, earlier.heights) = (goal, heights),
        }
        Ok(order)
    }
}
