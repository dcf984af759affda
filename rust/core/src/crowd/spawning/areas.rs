//! Spawns agents at random points of an area.

use glam::{IVec2, Vec2};
use rand::RngExt;
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use crate::crowd::error::{CrowdError, MAX_DISTANCE, check_number, check_point};
use crate::crowd::geometry::bounds::Bounds;
use crate::crowd::geometry::circle::Circle;
use crate::crowd::geometry::raised::Raised;
use crate::crowd::ground::footprint::Footprint;
use crate::crowd::ground::maps::GroundMaps;
use crate::crowd::ground::neighbours::AROUND;
use crate::crowd::ground::wall_map::WallMap;
use crate::crowd::{AgentId, CrowdId, World};
use crate::grid::block;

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

/// An area is sampled at this many points along each side, to find out if it has an upper storey.
const SAMPLES: i32 = 16;

/// The ground on which a random spawn may put agents.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct SpawnArea {
    /// One corner of a rectangle.
    pub from: Vec2,
    /// The opposite corner.
    pub to: Vec2,
    /// The lowest and the highest point of the area. It takes the floors between them, or the
    /// nearest floor where there is none. Without heights it takes the lowest storey.
    pub heights: Option<[f32; 2]>,
    /// The parts that are left out, such as the surroundings of the player.
    pub excluded: Vec<Circle>,
    /// Ground with no path to any of these points is left out, as long as the area has other
    /// ground.
    pub goals: Vec<Raised<Vec2>>,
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
        center: Raised<Vec2>,
        count: usize,
        radius: f32,
        goals: Vec<Raised<Vec2>>,
        targets: Vec<Circle>,
    ) -> [Self; 2] {
        let distance = radius * DISTANCE_AROUND;
        let half_side = Self::side_around(count, radius) / 2.0;
        let widened = |target: &Circle| Circle::new(target.center, target.radius.max(distance));
        let square = Self {
            from: center.flat - half_side,
            to: center.flat + half_side,
            heights: center.height.map(|height| [height; 2]),
            excluded: targets.iter().map(widened).collect(),
            goals: goals.clone(),
        };
        let level = Self {
            from: Vec2::splat(-MAX_DISTANCE),
            to: Vec2::splat(MAX_DISTANCE),
            heights: square.heights,
            excluded: targets,
            goals,
        };
        [square, level]
    }

    /// Returns the side of the square that `count` agents get when they spawn around a point.
    pub fn side_around(count: usize, radius: f32) -> f32 {
        2.0 * ((count as f32).sqrt() * radius * SPACING_AROUND + radius * DISTANCE_AROUND)
    }
}

/// A [`SpawnArea`] in local coordinates, for one kind.
struct SpawnGround {
    bounds: Bounds,
    /// The heights are in the grid's own unit.
    heights: Option<[f32; 2]>,
    /// Whether the area picks out an upper storey. Points that have no such floor are then left
    /// out.
    is_upstairs: bool,
    excluded: Vec<Circle>,
    footprint: Footprint,
    /// The [areas](WallMap::area_at) that have a path to a goal. If it is empty, all areas count.
    connected: FxHashSet<u32>,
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
            (area.heights.into_iter().flatten()).try_for_each(|height| {
                check_number("corner", height, -MAX_DISTANCE..=MAX_DISTANCE)
            })?;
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
            let ground = self.spawn_ground(crowd, &area, footprint, radius);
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
        self.reserve(crowd, count);
        let spawn_one = |_| {
            for _ in 0..TRIES_FOR_ROOM {
                if self.has_room(crowd, Circle::new(point.0, radius), point.1) {
                    break;
                }
                // If no other point is found, the last one is used again and the stack spreads out.
                point = self.random_point(crowd, &ground, 256).unwrap_or(point);
            }
            self.add(crowd, point.0, point.1, kind)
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

    fn spawn_ground(
        &self,
        crowd: CrowdId,
        area: &SpawnArea,
        footprint: Footprint,
        radius: f32,
    ) -> SpawnGround {
        let (frame, bounds) = (self.state.frame, self.part_on_grid(area));
        let to_local = |circle: &Circle| Circle::new(frame.to_local(circle.center), circle.radius);
        let mut connected = FxHashSet::default();
        if let Some(ground) = &self.ground {
            let map = ground.map(footprint.planning());
            let island = (ISLAND_AGENTS * 4.0 * radius * radius)
                .min(ISLAND_SHARE * (bounds.max - bounds.min).element_product());
            let island_cells = (island / (map.cell_size * map.cell_size)) as usize;
            for (goal, sheet) in area.goals.iter().map(|&goal| self.on_floor(crowd, goal)) {
                let goal = ground.on_sheet(goal, sheet);
                let approaches = map.approaches(goal);
                for side in approaches.into_iter().chain(map.nearest_open_point(goal)) {
                    let new = map.area_at(side).filter(|area| !connected.contains(area));
                    connected.extend(new.filter(|_| reaches_more_than(map, side, island_cells)));
                }
            }
            map.add_linked_areas(&mut connected);
        }
        let elevation = self.terrain(crowd).elevation;
        let heights = area
            .heights
            .map(|heights| heights.map(|height| elevation.to_grid(height)));
        let heights = heights.map(|[one, other]| [one.min(other), one.max(other)]);
        let has_upper_floor = |sample: IVec2| {
            let point =
                bounds.min + (bounds.max - bounds.min) * (sample.as_vec2() + 0.5) / SAMPLES as f32;
            let floors =
                (self.ground.as_ref()).map(|ground| storeys_at(ground.plain(), point, heights));
            floors.is_some_and(|floors| {
                floors
                    .iter()
                    .skip(1)
                    .any(|floor| floor.gap == 0.0 && floor.is_open)
            })
        };
        let has_sheets = self.ground.as_ref().is_some_and(GroundMaps::has_sheets);
        SpawnGround {
            bounds,
            heights,
            is_upstairs: has_sheets
                && block(IVec2::ZERO, IVec2::splat(SAMPLES)).any(has_upper_floor),
            excluded: area.excluded.iter().map(to_local).collect(),
            footprint,
            connected,
        }
    }

    /// Returns the point with its sheet.
    fn random_point(
        &mut self,
        crowd: CrowdId,
        area: &SpawnGround,
        tries: usize,
    ) -> Option<(Vec2, u32)> {
        let (bounds, footprint) = (area.bounds, area.footprint);
        if bounds.is_empty() {
            return None;
        }
        let random = &mut self.state.crowds[crowd].random.0;
        (0..tries).find_map(|_| {
            let share = Vec2::new(random.random(), random.random());
            let point = bounds.min + (bounds.max - bounds.min) * share;
            let sheet = match self.ground.as_ref().filter(|ground| ground.has_sheets()) {
                None => 0,
                Some(ground) => {
                    let storeys = storeys_at(ground.plain(), point, area.heights);
                    let inside: SmallVec<[_; 4]> =
                        storeys.iter().filter(|storey| storey.gap == 0.0).collect();
                    match inside.len() {
                        0 if area.is_upstairs => return None,
                        0 => storeys.iter().min_by(|a, b| a.gap.total_cmp(&b.gap))?.sheet,
                        count => inside[random.random_range(0..count as u32) as usize].sheet,
                    }
                }
            };
            let is_open = self.ground.as_ref().is_none_or(|ground| {
                let point = ground.on_sheet(point, sheet);
                let is_connected = || {
                    let own = ground.map(footprint.planning()).area_at(point);
                    own.is_some_and(|own| area.connected.contains(&own))
                };
                ground.map(footprint).is_open(point)
                    && (area.connected.is_empty() || is_connected())
            });
            let is_clear = |circle: &Circle| circle.center.distance(point) >= circle.radius;
            (is_open && area.excluded.iter().all(is_clear)).then_some((point, sheet))
        })
    }

    fn has_room(&self, crowd: CrowdId, outline: Circle, sheet: u32) -> bool {
        let spawn_stacks = &self.state.crowds[crowd].spawn_stacks;
        spawn_stacks.depth(outline.center + self.shift(sheet), outline.radius) < 1.0
            && self.finder(None).is_free(outline, sheet)
    }
}

/// One storey at a point of a spawn area.
struct Storey {
    sheet: u32,
    /// How far the storey is above or below the area. It is zero inside.
    gap: f32,
    is_open: bool,
}

/// Returns the storeys at a local point, from the lowest up. Without `heights` it has only the
/// lowest.
fn storeys_at(map: &WallMap, point: Vec2, heights: Option<[f32; 2]>) -> SmallVec<[Storey; 4]> {
    let (grid, tolerance) = (&map.grid, map.grid.height_tolerance());
    let describe = |cell: IVec2| {
        let ground = grid.height_at(map.index(cell - map.to_grid())).ground;
        Storey {
            sheet: grid.sheets().sheet_of(cell.y) as u32,
            gap: heights.map_or(0.0, |[low, high]| {
                ((low - ground).max(ground - high) - tolerance).max(0.0)
            }),
            is_open: !grid.is_solid(cell),
        }
    };
    let storeys = grid.storeys(map.cell(point) + map.to_grid()).into_iter();
    storeys
        .take(heights.map_or(1, |_| usize::MAX))
        .map(describe)
        .collect()
}

/// Returns whether more than `cells` cells can be reached on foot from `start`.
fn reaches_more_than(map: &WallMap, start: Vec2, cells: usize) -> bool {
    let mut waiting = vec![map.cell(start)];
    let mut seen = FxHashSet::from_iter([waiting[0]]);
    while let Some(cell) = waiting.pop().filter(|_| seen.len() <= cells) {
        let sides = (0..4).filter(|&side| map.leads_on(map.index(cell), side));
        let sides = sides.map(|side| map.owner_of(cell + AROUND[side]));
        waiting.extend(sides.filter(|&next| map.is_open_cell(next) && seen.insert(next)));
    }
    seen.len() > cells
}
