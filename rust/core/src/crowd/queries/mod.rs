//! Finds a crowd's agents by circle, cone and distance. A query that is given a height works in 3D,
//! where an agent is an upright capsule.

pub mod agents;
pub mod diagnosis;
pub mod raycasts;

mod views;

use glam::{Vec2, Vec3};

use super::bodies::list::SPACING;
use super::error::{CrowdError, check_number, check_point};
use super::geometry::circle::Circle;
use super::geometry::raised::Raised;
use super::{AgentId, CrowdId, World};

/// A target stops a little farther from agents than the distance at which it pushes them.
const TARGET_SPACING: f32 = SPACING * 1.005;

impl World {
    /// Returns the agents whose body touches `circle`.
    pub fn query_radius(
        &self,
        crowd: CrowdId,
        circle: impl Into<Raised<Circle>>,
    ) -> Result<Vec<AgentId>, CrowdError> {
        Ok(self.ids_at(crowd, self.touching(crowd, self.local_body(circle)?)))
    }

    /// Returns the agents whose body touches the part of `circle` that lies within `angle` radians
    /// of `direction`.
    pub fn query_cone(
        &self,
        crowd: CrowdId,
        circle: impl Into<Raised<Circle>>,
        direction: impl Into<Raised<Vec2>>,
        angle: f32,
    ) -> Result<Vec<AgentId>, CrowdError> {
        let body = self.local_body(circle)?;
        let direction = direction.into().check("direction")?;
        check_number("angle", angle, 0.0..=std::f32::consts::TAU)?;
        let rise = body.height.and(direction.height).unwrap_or(0.0);
        let direction = direction.flat.extend(rise).as_dvec3().try_normalize();
        let direction = direction.ok_or(CrowdError::NoDirection)?.as_vec3();
        let (sine, cosine) = libm::sincosf(angle.min(std::f32::consts::PI));
        let edge = Vec2::new(cosine, sine.max(0.0));
        let apex = body.flat.center.extend(body.height.unwrap_or(0.0));
        let touches_ball = |center: Vec3, radius: f32| {
            // The ball is rotated around the cone's axis into a plane whose x is that axis. Only
            // one edge of the cone then has to be tested.
            let offset = center - apex;
            let folded = Vec2::new(direction.dot(offset), direction.cross(offset).length());
            let on_edge = edge * edge.dot(folded).clamp(0.0, body.flat.radius);
            let is_within = folded.x >= cosine * folded.length()
                && folded.length() <= body.flat.radius + radius;
            is_within || folded.distance(on_edge) <= radius
        };
        let (mut places, world_view) = (self.touching(crowd, body), self.world_view());
        places.retain(|&place| {
            let Circle { center, radius } = self.state.bodies.outline(place);
            match body.height {
                Some(_) => (world_view.agent(place).capsule())
                    .has_on_axis(|point| touches_ball(point, radius)),
                None => touches_ball(center.extend(0.0), radius),
            }
        });
        Ok(self.ids_at(crowd, places))
    }

    /// Returns the agent whose centre is nearest to `point` and within `max_distance`, which may be
    /// infinite. In 3D the distance is measured to the axis of the agent's capsule.
    pub fn nearest(
        &self,
        crowd: CrowdId,
        point: impl Into<Raised<Vec2>>,
        max_distance: f32,
    ) -> Result<Option<AgentId>, CrowdError> {
        let Raised { flat, height } = point.into().check("position")?;
        check_number("max_distance", max_distance, 0.0..=f32::INFINITY)?;
        let (point, world_view) = (self.state.frame.to_local(flat), self.world_view());
        let distance = |place| match height {
            Some(height) => {
                (world_view.agent(place).capsule()).distance_from_axis(point.extend(height))
            }
            None => self.state.bodies.position(place).distance(point),
        };
        let records = &self.state.crowds[crowd].records;
        let place = (self.finder(Some(crowd))).nearest(point, max_distance, records, distance);
        Ok(place.map(|place| self.id_at(crowd, place)))
    }

    /// Returns what is left of `motion` when a round `body` slides along the agents in its way. The
    /// body may always move away from an agent that it overlaps. Walls are ignored. A body with a
    /// height passes over agents whose head is below its feet, and under agents that stand at least
    /// their own height above it.
    ///
    /// A body that is one of the crowd's targets stops before it would push an agent.
    pub fn slide_motion(
        &self,
        crowd: CrowdId,
        body: impl Into<Raised<Circle>>,
        motion: Vec2,
    ) -> Result<Vec2, CrowdError> {
        let body: Raised<Circle> = body.into();
        check_point("position", body.flat.center)?;
        check_point("motion", motion)?;
        let (body, world_view) = (self.local_body(body)?, self.world_view());
        let heights = self.terrain(crowd).feet_of(body).zip(body.height);
        let blocks = |place| {
            world_view.agent(place).kind.collides_with_agents
                && heights.is_none_or(|(feet, origin)| {
                    let agent = world_view.agent(place).capsule();
                    feet < agent.bottom + agent.height && origin > agent.bottom - agent.height
                })
        };
        let (state, mut outline, mut spacing) = (&self.state.crowds[crowd], body.flat, 1.0);
        // The crowd may still have the position from before the body's latest move.
        let is_this_body = |target: &Circle| {
            target.center.distance(body.flat.center) <= body.flat.radius + motion.length()
        };
        for target in state.targets_and_chased_nodes().filter(is_this_body) {
            (outline.radius, spacing) = (outline.radius.max(target.radius), TARGET_SPACING);
        }
        let finder = self.finder(Some(crowd));
        Ok(finder.slide(outline, spacing, motion, blocks))
    }

    /// Checks a global body and converts it to local coordinates.
    pub(in crate::crowd) fn local_body(
        &self,
        body: impl Into<Raised<Circle>>,
    ) -> Result<Raised<Circle>, CrowdError> {
        let body = body.into();
        body.check_body()?;
        Ok(self.state.frame.local_body(body))
    }

    /// Returns the places of the agents that touch `body`, which is in local coordinates. They are
    /// sorted, so the order is the same after a save is loaded.
    pub(in crate::crowd) fn touching(&self, crowd: CrowdId, body: Raised<Circle>) -> Vec<usize> {
        let mut places = self.finder(Some(crowd)).touching(body.flat);
        if body.height.is_some() {
            let world_view = self.world_view();
            places.retain(|&place| world_view.agent(place).capsule().touches(body));
        }
        places
    }

    fn ids_at(&self, crowd: CrowdId, places: Vec<usize>) -> Vec<AgentId> {
        (places.into_iter().map(|place| self.id_at(crowd, place))).collect()
    }
}
