//! Finds a crowd's agents on a line. The line is tested in 3D if both of its ends have a height.

use fearless_simd::dispatch;
use fearless_simd::prelude::*;
use glam::{Vec2, Vec3};

use crate::crowd::bodies::BodySet;
use crate::crowd::bodies::frame::LocalFrame;
use crate::crowd::bodies::records::{AgentId, Records};
use crate::crowd::broadphase::finder::Finder;
use crate::crowd::broadphase::rays::Ray;
use crate::crowd::combat::targeting::WorldView;
use crate::crowd::error::CrowdError;
use crate::crowd::geometry::raised::Raised;
use crate::crowd::ground::sight::Sight;
use crate::crowd::ground::terrain::Terrain;
use crate::crowd::{CrowdId, World};

/// The number of rays that a thread takes at a time. Fewer are not worth waking a thread for.
const RAYS_PER_CHUNK: usize = 256;
/// Sorting one body into the bins costs about as much as this many tests of a ray against a body
/// that is not in the bins yet.
const PAIRS_PER_SORTED: usize = 4;

/// Where a ray enters an agent.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hit {
    /// The agent that was hit.
    pub id: AgentId,
    /// The point on its outline, or the start of a ray that starts inside it.
    pub position: Vec2,
    /// The height of that point, or of the ground there if the ray has no height.
    pub height: f32,
    /// The distance from the start of the ray.
    pub distance: f32,
}

impl World {
    /// Returns the first `max_hits` agents on the line from `from` to `to`, nearest first. The line
    /// ends at the first wall. In 3D it passes over walls that are low enough, and stops at hills.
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

    /// Returns the first agent on each line, as [`World::raycast`] finds it.
    pub fn raycast_many<P: Into<Raised<Vec2>> + Copy + Sync>(
        &mut self,
        crowd: CrowdId,
        lines: &[[P; 2]],
    ) -> Result<Vec<Option<AgentId>>, CrowdError> {
        for &[from, to] in lines {
            from.into().check("from")?;
            to.into().check("to")?;
        }
        self.sort_new_bodies_for(lines.len());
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

    /// Sorts the bodies that are not in the bins yet, if that pays for this many rays.
    pub(in crate::crowd) fn sort_new_bodies_for(&mut self, rays: usize) {
        let index = &self.broadphase.sets[BodySet::FULL_RATE.index()];
        if rays * index.unsorted_count() > index.count * PAIRS_PER_SORTED {
            self.refresh_broadphase();
        }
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

/// Casts rays against one crowd. Hits are ordered by distance and then by id.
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
struct Line {
    /// The line as seen from above.
    ray: Ray,
    end: Vec2,
    /// The heights of both ends, if the line is in 3D.
    heights: Option<(f32, f32)>,
    /// The full length, including any difference in height.
    length: f32,
}

impl Line {
    /// Converts a `distance` along the line to the distance as seen from above.
    #[inline(always)]
    fn flat_distance(&self, distance: f32) -> f32 {
        match self.heights {
            Some(_) => distance * (self.ray.length / self.length).min(1.0),
            None => distance,
        }
    }
}

impl RayCaster<'_> {
    #[inline(always)]
    fn line(&self, [from, to]: [Raised<Vec2>; 2]) -> Line {
        let (end, heights) = (self.frame.to_local(to.flat), from.height.zip(to.height));
        let ray = Ray::between(self.frame.to_local(from.flat), end);
        let length = heights.map_or(ray.length, |(from, to)| {
            Vec2::new(ray.length, to - from).length()
        });
        Line {
            ray,
            end,
            heights,
            length,
        }
    }

    /// Returns the distance at which the line enters the body at `place`, and the agent's id.
    /// `flat_entry` is the distance at which it enters the outline as seen from above.
    #[inline(always)]
    fn entry(&self, line: &Line, place: usize, flat_entry: f32) -> Option<(f32, AgentId)> {
        let distance = match line.heights {
            Some((from, to)) => {
                let (from, to) = (line.ray.from.extend(from), line.end.extend(to));
                (self.world_view.agent(place).capsule())
                    .entry_distance(from, (to - from).normalize_or(Vec3::X))
                    .filter(|&distance| distance <= line.length)?
            }
            None => flat_entry,
        };
        Some((distance, self.records.id(self.finder.bodies.entry(place))))
    }

    /// Returns the share of the line at which a wall or a hill stops it, if that is within `share`.
    #[inline(always)]
    fn obstacle(&self, line: &Line, share: f32) -> Option<f32> {
        let (from, to) = line.heights.unzip();
        let ends = [(line.ray.from, from), (line.end, to)];
        let [from, to] = ends.map(|(flat, height)| Raised { flat, height });
        self.sight.obstacle(from, to, share)
    }

    /// Returns the nearest hit. Walls are tested last, and only as far as that hit.
    #[inline(always)]
    fn first<S: Simd>(&self, simd: S, ends: [Raised<Vec2>; 2]) -> Option<Hit> {
        let (line, mut first) = (self.line(ends), None::<(f32, AgentId)>);
        self.finder.visit_ray(simd, line.ray, |place, flat_entry| {
            let Some(hit) = self.entry(&line, place, flat_entry) else {
                return f32::INFINITY;
            };
            first = Some(first.filter(|&first| first < hit).unwrap_or(hit));
            line.flat_distance(hit.0)
        });
        let (distance, id) = first?;
        let wall = self.obstacle(&line, (distance / line.length * 1.001).min(1.0));
        let is_in_view = wall.is_none_or(|share| share > 0.0 && distance <= line.length * share);
        is_in_view.then(|| self.hit(&line, (distance, id)))
    }

    #[inline(always)]
    fn several<S: Simd>(&self, simd: S, ends: [Raised<Vec2>; 2], max_hits: usize) -> Vec<Hit> {
        let line = self.line(ends);
        let share = match self.obstacle(&line, 1.0) {
            Some(0.0) => return Vec::new(),
            share => share.unwrap_or(1.0),
        };
        let mut hits = Vec::new();
        let keep_first = |hits: &mut Vec<(f32, AgentId)>| {
            hits.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
            hits.dedup();
            hits.truncate(max_hits);
        };
        let (mut ray, mut sort_at) = (line.ray, max_hits);
        ray.length *= share;
        self.finder.visit_ray(simd, ray, |place, flat_entry| {
            let hit = self.entry(&line, place, flat_entry);
            hits.extend(hit.filter(|hit| hit.0 <= line.length * share));
            if hits.len() < sort_at {
                return f32::INFINITY;
            }
            keep_first(&mut hits);
            sort_at = hits.len() * 2;
            (hits.get(max_hits - 1)).map_or(f32::INFINITY, |last| line.flat_distance(last.0))
        });
        keep_first(&mut hits);
        hits.into_iter().map(|hit| self.hit(&line, hit)).collect()
    }

    #[inline(always)]
    fn hit(&self, line: &Line, (distance, id): (f32, AgentId)) -> Hit {
        let position = line.ray.at(line.flat_distance(distance));
        let height = match line.heights {
            Some((from, to)) => from + (to - from) * (distance / line.length).min(1.0),
            None => {
                let place = self
                    .records
                    .find(id)
                    .zip(self.finder.crowd)
                    .map(|(entry, crowd)| self.finder.broadphase.place_of(crowd, entry));
                self.terrain.height_at(
                    position,
                    place.map_or(0, |place| self.finder.bodies.sheet(place)),
                )
            }
        };
        Hit {
            id,
            position: self.frame.to_global(position),
            height,
            distance,
        }
    }
}
