//! Spawns agents at random points of an area.

use glam::Vec2;
use rand::RngExt;
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use crate::crowd::error::{CrowdError, MAX_DISTANCE, check_point};
use crate::crowd::geometry::bounds::Bounds;
use crate::crowd::geometry::circle::Circle;
use crate::crowd::ground::footprint::Footprint;
use crate::crowd::ground::wall_map::{AROUND, WallMap};
use crate::crowd::{AgentId, CrowdId, World};

/// An area counts as having no free ground after this many random points in a row miss it.
const MAX_MISSES: usize = 100_000;
/// The same limit for ground that has a path to a goal. It is lower, because that search fails in
/// every spawn around a base that is walled in.
const MAX_MISSES_IF_CONNECTED: usize = 4096;
/// How many open points a random spawn tries in order to find one that no agent stands on.
const TRIES_FOR_ROOM: usize = 4;
/// [`SpawnArea::around`] gives each agent a square of ground that reaches this many radii to each
/// side.
const SPACING_AROUND: f32 = 2.5;
/// [`SpawnArea::around`] leaves out the ground within this many radii of a target.
const DISTANCE_AROUND: f32 = 16.0;
/// The ground around a goal is an island, such as a platform, if it holds fewer agents than this
/// and is less than this share of the area. Such a goal is ignored, or the whole wave would spawn
/// on the platform with the player.
const ISLAND_AGENTS: f32 = 100.0;
const ISLAND_SHARE: f32 = 0.05;

/// The ground on which a random spawn may put agents.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct SpawnArea {
    /// One corner of a rectangle.
    pub from: Vec2,
    /// The opposite corner.
    pub to: Vec2,
    /// The parts that are left out, such as the surroundings of the player.
    pub excluded: Vec<Circle>,
    /// Ground with no path to any of these points is left out, as long as the area has other
    /// ground.
    pub goals: Vec<Vec2>,
}

impl SpawnArea {
    /// Returns the whole rectangle between two corners.
    pub fn between(from: Vec2, to: Vec2) -> Self {
        Self {
            from,
            to,
            ..Self::default()
        }
    }

    /// Returns a square around `center` with room for `count` agents, and the whole level as a
    /// second choice.
    pub(in crate::crowd) fn around(
        center: Vec2,
        count: usize,
        radius: f32,
        goals: Vec<Vec2>,
        targets: Vec<Circle>,
    ) -> [Self; 2] {
        let distance = radius * DISTANCE_AROUND;
        let half_side = (count as f32).sqrt() * radius * SPACING_AROUND + distance;
        let widened = |target: &Circle| Circle::new(target.center, target.radius.max(distance));
        let square = Self {
            from: center - half_side,
            to: center + half_side,
            excluded: targets.iter().map(widened).collect(),
            goals: goals.clone(),
        };
        let level = Self {
            from: Vec2::splat(-MAX_DISTANCE),
            to: Vec2::splat(MAX_DISTANCE),
            excluded: targets,
            goals,
        };
        [square, level]
    }
}

/// A [`SpawnArea`] in local coordinates, for one kind.
struct SpawnGround {
    bounds: Bounds,
    excluded: Vec<Circle>,
    footprint: Footprint,
    /// The [areas](WallMap::area_at) that have a path to a goal. If it is empty, all areas count.
    connected: SmallVec<[u32; 4]>,
}

impl World {
    /// Spawns in the first area that has ground with a path to a goal, or else in the first area
    /// that has any free ground.
    pub(in crate::crowd) fn spawn_in_first_of(
        &mut self,
        crowd: CrowdId,
        count: usize,
        areas: &[SpawnArea],
        kind: usize,
    ) -> Result<Vec<AgentId>, CrowdError> {
        let radius = self.check_spawn(crowd, count, kind)?.radius;
        for area in areas {
            check_point("corner", area.from)?;
            check_point("corner", area.to)?;
            area.excluded.iter().try_for_each(|circle| circle.check())?;
        }
        if count == 0 {
            return Ok(Vec::new());
        }
        if self.state.crowds.living() == 0 {
            let bounds = self.part_on_grid(&areas[0]);
            let middle = self.state.frame.to_global(bounds.min.midpoint(bounds.max));
            self.begin_at(middle, radius);
        }
        let footprint = self.spawn_footprint(crowd, kind);
        let without_goals = areas.iter().map(|area| SpawnArea {
            goals: Vec::new(),
            ..area.clone()
        });
        let with_goals = areas.iter().filter(|area| !area.goals.is_empty()).cloned();
        let random = self.state.crowds[crowd].random.clone();
        let found = with_goals.chain(without_goals).find_map(|area| {
            let ground = self.spawn_ground(&area, footprint, radius);
            let tries = match ground.connected.is_empty() {
                true => MAX_MISSES,
                false => MAX_MISSES_IF_CONNECTED,
            };
            let point = self.random_point(crowd, &ground, tries);
            if point.is_none() {
                self.state.crowds[crowd].random = random.clone();
            }
            Some((point?, ground))
        });
        let (mut point, ground) = found.ok_or(CrowdError::NoFreeGround)?;
        let spawn_one = |_| {
            for _ in 0..TRIES_FOR_ROOM {
                if self.has_room(crowd, Circle::new(point, radius)) {
                    break;
                }
                // If no other point is found, the last one is used again and the stack spreads out.
                point = self.random_point(crowd, &ground, 256).unwrap_or(point);
            }
            self.add(crowd, point, kind)
        };
        let ids = (0..count).map(spawn_one).collect();
        self.tidy();
        Ok(ids)
    }

    /// Returns the part of an area that lies on the grid, in local coordinates.
    fn part_on_grid(&self, area: &SpawnArea) -> Bounds {
        let frame = self.state.frame;
        let bounds = Bounds::between(frame.to_local(area.from), frame.to_local(area.to));
        (self.ground.as_ref()).map_or(bounds, |ground| {
            bounds.intersection(ground.plain().bounds())
        })
    }

    fn spawn_ground(&self, area: &SpawnArea, footprint: Footprint, radius: f32) -> SpawnGround {
        let (frame, bounds) = (self.state.frame, self.part_on_grid(area));
        let to_local = |circle: &Circle| Circle::new(frame.to_local(circle.center), circle.radius);
        let mut connected = SmallVec::new();
        if let Some(ground) = &self.ground {
            let map = ground.map(footprint.planning());
            let island = (ISLAND_AGENTS * 4.0 * radius * radius)
                .min(ISLAND_SHARE * (bounds.max - bounds.min).element_product());
            let island_cells = (island / (map.cell_size * map.cell_size)) as usize;
            for goal in area.goals.iter().map(|&goal| frame.to_local(goal)) {
                let approaches = map.approaches(goal);
                for side in approaches.into_iter().chain(map.nearest_open_point(goal)) {
                    let new = map.area_at(side).filter(|area| !connected.contains(area));
                    connected.extend(new.filter(|_| reaches_more_than(map, side, island_cells)));
                }
            }
        }
        SpawnGround {
            bounds,
            excluded: area.excluded.iter().map(to_local).collect(),
            footprint,
            connected,
        }
    }

    fn random_point(&mut self, crowd: CrowdId, area: &SpawnGround, tries: usize) -> Option<Vec2> {
        let (bounds, footprint) = (area.bounds, area.footprint);
        if bounds.is_empty() {
            return None;
        }
        let random = &mut self.state.crowds[crowd].random.0;
        (0..tries).find_map(|_| {
            let share = Vec2::new(random.random(), random.random());
            let point = bounds.min + (bounds.max - bounds.min) * share;
            let is_open = self.ground.as_ref().is_none_or(|ground| {
                let is_connected = || {
                    let own = ground.map(footprint.planning()).area_at(point);
                    own.is_some_and(|own| area.connected.contains(&own))
                };
                ground.map(footprint).is_open(point)
                    && (area.connected.is_empty() || is_connected())
            });
            let is_clear = |circle: &Circle| circle.center.distance(point) >= circle.radius;
            (is_open && area.excluded.iter().all(is_clear)).then_some(point)
        })
    }

    fn has_room(&self, crowd: CrowdId, outline: Circle) -> bool {
        let spawn_stacks = &self.state.crowds[crowd].spawn_stacks;
        spawn_stacks.depth(outline.center, outline.radius) < 1.0
            && self.finder(None).is_free(outline)
    }
}

/// Returns whether more than `cells` cells can be reached on foot from `start`.
fn reaches_more_than(map: &WallMap, start: Vec2, cells: usize) -> bool {
    let mut waiting = vec![map.cell(start)];
    let mut seen = FxHashSet::from_iter([waiting[0]]);
    while let Some(cell) = waiting.pop().filter(|_| seen.len() <= cells) {
        let sides = AROUND[..4].iter().map(|&side| cell + side);
        waiting.extend(sides.filter(|&next| map.is_open_cell(next) && seen.insert(next)));
    }
    seen.len() > cells
}
