//! Lets an area pull agents and push them aside, and measures how they press on it.

use glam::{Vec2, Vec3};

use super::sweep::Sweep;
use crate::crowd::ballistics::flight::GROUND_DRAG;
use crate::crowd::bodies::level;
use crate::crowd::error::MAX_DISTANCE;
use crate::crowd::geometry::rectangle::Rectangle;
use crate::crowd::ground::maps::GroundMaps;
use crate::crowd::ground::terrain::Terrain;
use crate::crowd::kinds::weapon::Area;
use crate::crowd::routing::participants::Pusher;
use crate::crowd::{AgentId, AgentState, Crowd, CrowdId, Crowds, World};

/// A pull packs agents so that their bodies cover this share of the ground.
const PACKING: f32 = 0.7;
/// A solid area that comes at an agent faster than this many of its radii a second knocks it aside.
/// A slower one only shoves it.
const PLOUGHING: f32 = 4.0;
/// That agent is knocked this much to the side for each unit that it is knocked ahead.
const ASIDE: f32 = 0.8;

/// Returns the solid areas that the agents of `crowd` collide with.
pub fn solid_areas<'a>(
    crowds: &'a Crowds,
    crowd: &'a Crowd,
    ground: Option<&'a GroundMaps>,
) -> impl Iterator<Item = Pusher> {
    let is_solid = |own: &Crowd| {
        own.area_settings().is_some_and(|area| area.is_solid)
            && crowd
                .teams()
                .any(|team| Some(team) != own.spared_team(None))
    };
    let shapes = crowds
        .iter()
        .filter_map(move |(_, own)| Some((own, own.area.shape.filter(|_| is_solid(own))?)));
    shapes.map(move |(own, shape)| {
        let (terrain, reach) = (
            Terrain::of(ground, crowd.settings.elevation),
            shape.reach(Vec3::Z),
        );
        let tallest = crowd
            .settings
            .kinds
            .iter()
            .map(|kind| kind.height_of(kind.radius))
            .fold(0.0, f32::max);
        let is_level_with = |&sheet: &u32| {
            let rise = shape.center.z - terrain.height_at(shape.center.truncate(), sheet);
            !(own.settings.rules.uses_height && crowd.settings.rules.uses_height)
                || (-reach..reach + tallest).contains(&rise)
        };
        let sheets = 0..ground.map_or(1, |ground| ground.plain().grid.sheets().count() as u32);
        Pusher::of_rectangle(
            shape.outline(),
            sheets
                .filter(is_level_with)
                .fold(0, |bits, sheet| bits | 1 << sheet),
            own.spared_team(None),
        )
    })
}

impl World {
    /// Returns how the agents pressed on a solid area in its latest step. Each adds its mass times
    /// the speed at which it tries to walk into the area.
    pub fn push_on(&self, area: CrowdId) -> Vec2 {
        self.state.crowds[area].area.push
    }

    /// Returns the value for [`Self::push_on`].
    pub(super) fn apply_forces(
        &mut self,
        area: &Area,
        sweep: &Sweep,
        agents: &[(CrowdId, AgentId)],
        seconds: f32,
    ) -> Vec2 {
        if area.pull != 0.0 {
            self.pull(sweep.end.center.truncate(), area.pull, agents, seconds);
        }
        if !area.is_solid {
            return Vec2::ZERO;
        }
        let (outline, velocity) = (sweep.end.outline(), sweep.motion().truncate() / seconds);
        agents
            .iter()
            .filter_map(|&agent| self.meet_solid(agent, outline, velocity))
            .sum()
    }

    /// Each agent is pulled only as far as those nearer the centre leave room for it.
    fn pull(&mut self, center: Vec2, speed: f32, agents: &[(CrowdId, AgentId)], seconds: f32) {
        let body_of = |&(crowd, id): &(CrowdId, AgentId)| {
            Some((
                self.state.bodies.outline(self.place_of(crowd, id)?),
                crowd,
                id,
            ))
        };
        let mut bodies = Vec::from_iter(agents.iter().filter_map(body_of));
        bodies.sort_by(|a, b| {
            a.0.center
                .distance_squared(center)
                .total_cmp(&b.0.center.distance_squared(center))
        });
        let mut filled = 0.0_f32;
        for (body, crowd, id) in bodies {
            let (direction, distance) = (center - body.center).normalize_and_length();
            let room = if speed > 0.0 {
                distance - filled.sqrt()
            } else {
                f32::INFINITY
            };
            filled += body.radius * body.radius / PACKING;
            // A knockback loses some speed before its first move.
            let wanted = (speed.abs() * (1.0 + GROUND_DRAG * seconds)).min(room * GROUND_DRAG);
            self.speed_up(crowd, id, direction * speed.signum(), wanted);
        }
    }

    /// Knocks an agent out of the way of a fast area, and returns how it presses on the area.
    fn meet_solid(
        &mut self,
        (crowd, id): (CrowdId, AgentId),
        outline: Rectangle,
        velocity: Vec2,
    ) -> Option<Vec2> {
        let place = self.place_of(crowd, id)?;
        let (body, lightness) = (
            self.state.bodies.get(place),
            self.kind_at(place)
                .lightness(self.state.bodies.radius(place)),
        );
        let ((outward, gap), (forward, speed)) = (
            outline.way_out(body.position),
            velocity.normalize_and_length(),
        );
        let closing = if gap < 0.0 {
            speed
        } else {
            velocity.dot(outward)
        };
        if closing > PLOUGHING * body.radius {
            let side = forward.perp() * forward.perp_dot(body.position - outline.center).signum();
            self.speed_up(
                crowd,
                id,
                (forward + side * ASIDE).normalize(),
                closing * (1.0 + ASIDE * ASIDE).sqrt(),
            );
        }
        let walks = matches!(
            self.agent_state(crowd, id),
            AgentState::Chasing | AgentState::Attacking
        );
        walks.then(|| {
            -outward * body.attributes.facing().dot(-outward).max(0.0) * body.attributes.speed
                / lightness
        })
    }

    /// Raises an agent's knockback along the unit vector `direction` to `speed`, whatever its mass.
    fn speed_up(&mut self, crowd: CrowdId, id: AgentId, direction: Vec2, speed: f32) {
        let is_free =
            |&place: &usize| speed > 0.0 && self.state.bodies.level(place) != level::AIRBORNE;
        if let Some(place) = self.place_of(crowd, id).filter(is_free) {
            let place = self.leave_band(place);
            let own = self.state.crowds[crowd]
                .knockbacks
                .entry(self.state.bodies.entry(place))
                .or_default();
            *own += direction * (speed.min(MAX_DISTANCE) - own.dot(direction)).max(0.0);
        }
    }
}
