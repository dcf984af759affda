//! Finding a crowd's agents by circle, cone, distance and ray.

use fearless_simd::dispatch;
use fearless_simd::prelude::*;
use glam::Vec2;

use super::World;
use crate::crowd::error::{CrowdError, check_number, check_point};
use crate::crowd::ground::maps::GroundMaps;
use crate::crowd::ground::wall_map::WallMap;
use crate::crowd::index::finder::Finder;
use crate::crowd::index::rays::Ray;
use crate::crowd::plane::circle::Circle;
use crate::crowd::state::crowds::CrowdId;
use crate::crowd::state::frame::LocalFrame;
use crate::crowd::state::records::{AgentId, Records};

/// The rays that a thread takes at a time. Fewer are not worth waking one for.
const RAYS_PER_CHUNK: usize = 256;
/// Sorting a body costs about as much as testing this many pairs of a ray and a stray.
const PAIRS_PER_SORTED: usize = 4;

/// Where a ray enters an agent.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Hit {
    /// The agent.
    pub id: AgentId,
    /// The point on its outline, or the start of a ray that starts inside it.
    pub position: Vec2,
    /// From the start of the ray.
    pub distance: f32,
}

impl World {
    /// The agents whose body touches `circle`.
    pub fn query_radius(&self, crowd: CrowdId, circle: Circle) -> Result<Vec<AgentId>, CrowdError> {
        let places = self
            .finder(Some(crowd))
            .touching(self.local_circle(circle)?);
        Ok(self.ids_at(crowd, places))
    }

    /// The agents whose body touches the part of `circle` that lies within `angle` radians to
    /// either side of `direction`.
    pub fn query_cone(
        &self,
        crowd: CrowdId,
        circle: Circle,
        direction: Vec2,
        angle: f32,
    ) -> Result<Vec<AgentId>, CrowdError> {
        let circle = self.local_circle(circle)?;
        check_point("direction", direction)?;
        check_number("angle", angle, 0.0..=std::f32::consts::TAU)?;
        let direction = direction
            .as_dvec2()
            .try_normalize()
            .ok_or(CrowdError::NoDirection)?;
        let places = (self.finder(Some(crowd))).in_cone(circle, direction.as_vec2(), angle);
        Ok(self.ids_at(crowd, places))
    }

    /// The agent whose centre is nearest to `point`, within `max_distance`, which may be infinite.
    pub fn nearest(
        &self,
        crowd: CrowdId,
        point: Vec2,
        max_distance: f32,
    ) -> Result<Option<AgentId>, CrowdError> {
        check_point("position", point)?;
        check_number("max_distance", max_distance, 0.0..=f32::INFINITY)?;
        let (point, records) = (
            self.state.frame.to_local(point),
            &self.state.crowds[crowd].records,
        );
        let place = self
            .finder(Some(crowd))
            .nearest(point, max_distance, records);
        Ok(place.map(|place| self.id_at(crowd, place)))
    }

    /// The first `max_hits` agents on the line from `from` to `to`, nearest first, up to the first
    /// wall.
    pub fn raycast(
        &self,
        crowd: CrowdId,
        from: Vec2,
        to: Vec2,
        max_hits: usize,
    ) -> Result<Vec<Hit>, CrowdError> {
        check_point("from", from)?;
        check_point("to", to)?;
        let caster = self.caster(crowd);
        Ok(dispatch!(self.simd.0, simd => match max_hits {
            0 => Vec::new(),
            1 => Vec::from_iter(caster.first(simd, from, to)),
            _ => caster.several(simd, from, to, max_hits),
        }))
    }

    /// The first agent on each line, as [`World::raycast`] finds it.
    pub fn raycast_many(
        &mut self,
        crowd: CrowdId,
        lines: &[[Vec2; 2]],
    ) -> Result<Vec<Option<AgentId>>, CrowdError> {
        for &[from, to] in lines {
            check_point("from", from)?;
            check_point("to", to)?;
        }
        if lines.len() * self.index.stray_count() > self.state.bodies.len() * PAIRS_PER_SORTED {
            self.index.refresh(self.simd.0, &self.state.bodies);
        }
        let mut ids = vec![None; lines.len()];
        let mut workers = std::mem::take(&mut self.workers);
        let (caster, simd) = (self.caster(crowd), self.simd.0);
        let chunks = lines
            .chunks(RAYS_PER_CHUNK)
            .zip(ids.chunks_mut(RAYS_PER_CHUNK));
        workers.for_each(chunks, |(lines, ids)| {
            dispatch!(simd, simd => for (&[from, to], id) in lines.iter().zip(ids) {
                *id = caster.first(simd, from, to).map(|hit| hit.id);
            });
        });
        self.workers = workers;
        Ok(ids)
    }

    /// What is left of `motion` for a round `body` that slides along the agents in its way. It may
    /// always move away from one that it overlaps. Walls play no part.
    pub fn slide_motion(
        &self,
        crowd: CrowdId,
        body: Circle,
        motion: Vec2,
    ) -> Result<Vec2, CrowdError> {
        check_point("position", body.center)?;
        check_point("motion", motion)?;
        Ok(self
            .finder(Some(crowd))
            .slide(self.local_circle(body)?, motion))
    }

    pub(super) fn local_circle(&self, circle: Circle) -> Result<Circle, CrowdError> {
        circle.check()?;
        Ok(Circle::new(
            self.state.frame.to_local(circle.center),
            circle.radius,
        ))
    }

    fn ids_at(&self, crowd: CrowdId, places: Vec<usize>) -> Vec<AgentId> {
        (places.into_iter().map(|place| self.id_at(crowd, place))).collect()
    }

    fn caster(&self, crowd: CrowdId) -> RayCaster<'_> {
        RayCaster {
            finder: self.finder(Some(crowd)),
            records: &self.state.crowds[crowd].records,
            walls: self.ground.as_ref().map(GroundMaps::sight),
            frame: self.state.frame,
        }
    }
}

/// Hits are ordered by distance and then by id.
struct RayCaster<'a> {
    finder: Finder<'a>,
    records: &'a Records,
    walls: Option<&'a WallMap>,
    frame: LocalFrame,
}

impl RayCaster<'_> {
    /// Walls are looked for last, and only as far as the hit.
    #[inline(always)]
    fn first<S: Simd>(&self, simd: S, from: Vec2, to: Vec2) -> Option<Hit> {
        let (from, to) = (self.frame.to_local(from), self.frame.to_local(to));
        let ray = Ray::between(from, to);
        let mut first: Option<(f32, AgentId)> = None;
        self.finder.visit_ray(simd, ray, |place, distance| {
            let hit = (distance, self.records.id(self.finder.bodies.entry(place)));
            first = Some(first.filter(|&first| first < hit).unwrap_or(hit));
            distance
        });
        let (distance, id) = first?;
        let share = (distance / ray.length * 1.001).min(1.0);
        let wall = self
            .walls
            .and_then(|walls| walls.wall_within(from, to, share));
        let is_in_view = wall.is_none_or(|share| share > 0.0 && distance <= ray.length * share);
        is_in_view.then(|| self.hit(&ray, (distance, id)))
    }

    #[inline(always)]
    fn several<S: Simd>(&self, simd: S, from: Vec2, to: Vec2, max_hits: usize) -> Vec<Hit> {
        let (from, to) = (self.frame.to_local(from), self.frame.to_local(to));
        let mut ray = Ray::between(from, to);
        match self.walls.and_then(|walls| walls.wall_between(from, to)) {
            Some(0.0) => return Vec::new(),
            Some(share) => ray.length *= share,
            None => {}
        }
        let mut hits = Vec::new();
        let keep_first = |hits: &mut Vec<(f32, AgentId)>| {
            hits.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
            hits.dedup();
            hits.truncate(max_hits);
        };
        let mut sort_at = max_hits;
        self.finder.visit_ray(simd, ray, |place, distance| {
            hits.push((distance, self.records.id(self.finder.bodies.entry(place))));
            if hits.len() < sort_at {
                return f32::INFINITY;
            }
            keep_first(&mut hits);
            sort_at = hits.len() * 2;
            hits.get(max_hits - 1).map_or(f32::INFINITY, |last| last.0)
        });
        keep_first(&mut hits);
        hits.into_iter().map(|hit| self.hit(&ray, hit)).collect()
    }

    #[inline(always)]
    fn hit(&self, ray: &Ray, (distance, id): (f32, AgentId)) -> Hit {
        let position = self.frame.to_global(ray.at(distance));
        Hit {
            id,
            position,
            distance,
        }
    }
}
