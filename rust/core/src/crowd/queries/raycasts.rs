//! Finding a crowd's agents on a line. One whose ends both have a height runs through space.

use fearless_simd::dispatch;
use fearless_simd::prelude::*;
use glam::{Vec2, Vec3};

use crate::crowd::CrowdId;
use crate::crowd::World;
use crate::crowd::bodies::frame::LocalFrame;
use crate::crowd::bodies::records::{AgentId, Records};
use crate::crowd::broadphase::finder::Finder;
use crate::crowd::broadphase::rays::Ray;
use crate::crowd::combat::targeting::WorldView;
use crate::crowd::error::CrowdError;
use crate::crowd::geometry::raised::Raised;
use crate::crowd::ground::sight::Sight;
use crate::crowd::ground::terrain::Terrain;

/// The rays that a thread takes at a time. Fewer are not worth waking one for.
const RAYS_PER_CHUNK: usize = 256;
/// Sorting a body costs about as much as testing this many pairs of a ray and a stray.
const PAIRS_PER_SORTED: usize = 4;

/// Where a ray enters an agent.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hit {
    /// The agent.
    pub id: AgentId,
    /// The point on its outline, or the start of a ray that starts inside it.
    pub position: Vec2,
    /// Of that point, or of the ground there if the ray has none.
    pub height: f32,
    /// From the start of the ray.
    pub distance: f32,
}

impl World {
    /// The first `max_hits` agents on the line from `from` to `to`, nearest first, up to the first
    /// wall. In space it passes over walls that are low enough, and stops at hills.
    pub fn raycast(
        &self,
        crowd: CrowdId,
        from: impl Into<Raised<Vec2>>,
        to: impl Into<Raised<Vec2>>,
        max_hits: usize,
    ) -> Result<Vec<Hit>, CrowdError> {
        let ends = [from.into().check("from")?, to.into().check("to")?];
        let caster = self.caster(crowd);
        Ok(dispatch!(self.simd.0, simd => match max_hits {
            0 => Vec::new(),
            1 => Vec::from_iter(caster.first(simd, ends)),
            _ => caster.several(simd, ends, max_hits),
        }))
    }

    /// The first agent on each line, as [`World::raycast`] finds it.
    pub fn raycast_many<P: Into<Raised<Vec2>> + Copy + Sync>(
        &mut self,
        crowd: CrowdId,
        lines: &[[P; 2]],
    ) -> Result<Vec<Option<AgentId>>, CrowdError> {
        for &[from, to] in lines {
            from.into().check("from")?;
            to.into().check("to")?;
        }
        if lines.len() * self.broadphase.stray_count()
            > self.state.bodies.active.len() * PAIRS_PER_SORTED
        {
            self.broadphase
                .refresh(self.simd.0, &self.state.bodies.active, &mut self.workers);
        }
        let mut ids = vec![None; lines.len()];
        let mut workers = std::mem::take(&mut self.workers);
        let (caster, simd) = (self.caster(crowd), self.simd.0);
        let chunks = lines
            .chunks(RAYS_PER_CHUNK)
            .zip(ids.chunks_mut(RAYS_PER_CHUNK));
        workers.for_each(chunks, |(lines, ids)| {
            dispatch!(simd, simd => for (&[from, to], id) in lines.iter().zip(ids) {
                *id = caster.first(simd, [from.into(), to.into()]).map(|hit| hit.id);
            });
        });
        self.workers = workers;
        Ok(ids)
    }

    fn caster(&self, crowd: CrowdId) -> RayCaster<'_> {
        RayCaster {
            finder: self.finder(Some(crowd)),
            world_view: self.world_view(),
            terrain: self.terrain(crowd),
            sight: self.sight(crowd),
            records: &self.state.crowds[crowd].records,
            frame: self.state.frame,
        }
    }
}

/// Hits are ordered by distance and then by id.
struct RayCaster<'a> {
    finder: Finder<'a>,
    world_view: WorldView<'a>,
    terrain: Terrain<'a>,
    sight: Sight<'a>,
    records: &'a Records,
    frame: LocalFrame,
}

/// A line in local coordinates.
#[derive(Clone, Copy)]
struct Shot {
    /// Seen from above.
    ray: Ray,
    end: Vec2,
    /// The heights of its ends, if it runs through space.
    heights: Option<(f32, f32)>,
    /// In space, if it runs there.
    length: f32,
}

impl Shot {
    fn ends(&self) -> Option<(Vec3, Vec3)> {
        (self.heights).map(|(from, to)| (self.ray.from.extend(from), self.end.extend(to)))
    }

    #[inline(always)]
    fn raised_ends(&self) -> [Raised<Vec2>; 2] {
        let (from, to) = self.heights.unzip();
        [(self.ray.from, from), (self.end, to)].map(|(flat, height)| Raised { flat, height })
    }

    /// Seen from above, for a `distance` along it.
    #[inline(always)]
    fn ground_covered(&self, distance: f32) -> f32 {
        match self.heights {
            Some(_) => distance * (self.ray.length / self.length).min(1.0),
            None => distance,
        }
    }
}

impl RayCaster<'_> {
    #[inline(always)]
    fn shot(&self, [from, to]: [Raised<Vec2>; 2]) -> Shot {
        let (end, heights) = (self.frame.to_local(to.flat), from.height.zip(to.height));
        let ray = Ray::between(self.frame.to_local(from.flat), end);
        let length = heights.map_or(ray.length, |(from, to)| {
            Vec2::new(ray.length, to - from).length()
        });
        Shot {
            ray,
            end,
            heights,
            length,
        }
    }

    /// How far along `shot` the body at `place` is entered, whose outline is `across` away.
    #[inline(always)]
    fn entry(&self, shot: &Shot, place: usize, across: f32) -> Option<(f32, AgentId)> {
        let distance = match shot.ends() {
            Some((from, to)) => (self.world_view.agent(place).capsule())
                .entry_distance(from, (to - from).normalize_or(Vec3::X))
                .filter(|&distance| distance <= shot.length)?,
            None => across,
        };
        Some((distance, self.records.id(self.finder.bodies.entry(place))))
    }

    /// The share of `shot` at which something stops it, if that is within `share`.
    #[inline(always)]
    fn obstacle(&self, shot: &Shot, share: f32) -> Option<f32> {
        let [from, to] = shot.raised_ends();
        self.sight.obstacle(from, to, share)
    }

    /// Walls are looked for last, and only as far as the hit.
    #[inline(always)]
    fn first<S: Simd>(&self, simd: S, ends: [Raised<Vec2>; 2]) -> Option<Hit> {
        let (shot, mut first) = (self.shot(ends), None::<(f32, AgentId)>);
        self.finder.visit_ray(simd, shot.ray, |place, across| {
            let Some(hit) = self.entry(&shot, place, across) else {
                return f32::INFINITY;
            };
            first = Some(first.filter(|&first| first < hit).unwrap_or(hit));
            shot.ground_covered(hit.0)
        });
        let (distance, id) = first?;
        let wall = self.obstacle(&shot, (distance / shot.length * 1.001).min(1.0));
        let is_in_view = wall.is_none_or(|share| share > 0.0 && distance <= shot.length * share);
        is_in_view.then(|| self.hit(&shot, (distance, id)))
    }

    #[inline(always)]
    fn several<S: Simd>(&self, simd: S, ends: [Raised<Vec2>; 2], max_hits: usize) -> Vec<Hit> {
        let shot = self.shot(ends);
        let share = match self.obstacle(&shot, 1.0) {
            Some(0.0) => return Vec::new(),
            share => share.unwrap_or(1.0),
        };
        let mut hits = Vec::new();
        let keep_first = |hits: &mut Vec<(f32, AgentId)>| {
            hits.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
            hits.dedup();
            hits.truncate(max_hits);
        };
        let (ray, mut sort_at) = (
            Ray {
                length: shot.ray.length * share,
                ..shot.ray
            },
            max_hits,
        );
        self.finder.visit_ray(simd, ray, |place, across| {
            hits.extend(
                (self.entry(&shot, place, across)).filter(|hit| hit.0 <= shot.length * share),
            );
            if hits.len() < sort_at {
                return f32::INFINITY;
            }
            keep_first(&mut hits);
            sort_at = hits.len() * 2;
            (hits.get(max_hits - 1)).map_or(f32::INFINITY, |last| shot.ground_covered(last.0))
        });
        keep_first(&mut hits);
        hits.into_iter().map(|hit| self.hit(&shot, hit)).collect()
    }

    #[inline(always)]
    fn hit(&self, shot: &Shot, (distance, id): (f32, AgentId)) -> Hit {
        let position = shot.ray.at(shot.ground_covered(distance));
        let height = match shot.heights {
            Some((from, to)) => from + (to - from) * (distance / shot.length).min(1.0),
            None => self.terrain.height_at(position),
        };
        Hit {
            id,
            position: self.frame.to_global(position),
            height,
            distance,
        }
    }
}
