//! Finds what blocks a line of sight, a shot or a blast.
//!
//! If both ends of a line have a height, it passes over low walls and through windows, and stops at
//! hills, floors and ceilings. Any other line stops at every wall. Nothing blocks a line outside
//! the grid.

use glam::{IVec2, Vec2, Vec3};
use smallvec::{SmallVec, smallvec};

use super::line_part::LinePart;
use super::lines::cell_exit;
use super::maps::GroundMaps;
use super::terrain::{Elevation, Terrain};
use super::wall_map::WallMap;
use crate::crowd::geometry::bounds::Bounds;
use crate::crowd::geometry::raised::Raised;
use crate::grid::Span;

/// A line may dip this many cells into the ground, so that a line along a level floor is clear.
const GROUND_TOLERANCE: f32 = 0.01;
/// The grid knows the ground only to within a cell. A line that starts up to this many cells below
/// the ground is therefore moved up onto it.
const MAX_START_DEPTH: f32 = 1.0;
/// A line enters the grid this many cells inside the solid border, so that the border does not stop
/// it.
const INSET: f32 = 0.001;

/// These are the points that a line starts from. See [`Sight::origins`].
pub type Origins = SmallVec<[Raised<Vec2>; 4]>;

/// Positions are local, and heights are global.
#[derive(Clone, Copy)]
pub struct Sight<'a> {
    pub ground: Option<&'a GroundMaps>,
    pub elevation: Elevation,
}

impl Sight<'_> {
    #[inline]
    pub fn is_clear(self, from: Raised<Vec2>, to: Raised<Vec2>) -> bool {
        self.obstacle(from, to, 1.0).is_none()
    }

    /// This is [`Self::is_clear`] for many lines that start at the same point.
    pub fn is_clear_from(self, origins: &Origins, to: Raised<Vec2>) -> bool {
        (origins.iter()).any(|&origin| self.obstacle_from_origin(origin, to, 1.0).is_none())
    }

    /// Returns the fraction of the line at which it meets a wall or a hill, looking as far as
    /// `share`.
    #[inline]
    pub fn obstacle(self, from: Raised<Vec2>, to: Raised<Vec2>, share: f32) -> Option<f32> {
        let ground = self.ground?;
        let map = ground.sight();
        if !ground.plain().grid.has_heights() && map.is_open(from.flat) {
            return ground.wall_in_sight(from.flat, to.flat, share);
        }
        (self.origins(from).into_iter()).try_fold(0.0_f32, |farthest, origin| {
            Some(farthest.max(self.obstacle_from_origin(origin, to, share)?))
        })
    }

    /// Returns the points at which a line from `from` starts.
    ///
    /// A line from just inside a wall starts on the nearest side. From the middle of a wall, such as a
    /// tower, it starts on every side. From deep inside a wall it has no origin.
    pub fn origins(self, from: Raised<Vec2>) -> Origins {
        let Some(ground) = self.ground else {
            return smallvec![from];
        };
        let (map, Elevation { base, scale }) = (ground.plain(), self.elevation);
        let point = map.to_cells.transform_point2(from.flat);
        if !inside(map).contains(point) {
            return smallvec![from];
        }
        let spans = map.grid.spans_at(map.index(map.cell(from.flat)));
        // A point just under a ceiling would otherwise count as standing on the floor above.
        let is_under_ceiling = |height: f32| {
            let height = self.elevation.to_grid(height);
            let slack = GROUND_TOLERANCE * map.cell_size / scale.abs();
            let is_in_gap = |pair: &[Span]| {
                pair[0].high + map.grid.headroom() / 2.0 < height && height < pair[1].low - slack
            };
            spans.windows(2).any(is_in_gap)
        };
        if from.height.is_some_and(is_under_ceiling) {
            return smallvec![from];
        }
        let sheet = Terrain::of(self.ground, self.elevation).sheet_at(from);
        let (on_sheet, shift) = (ground.on_sheet(from.flat, sheet), ground.shift(sheet));
        let index = map.index(map.cell(on_sheet));
        let mut is_wall = map.is_in_wall(on_sheet);
        let mut surface = match is_wall {
            true => map.grid.height_at(index).top,
            false => map.grid.ground_at(map.to_cells.transform_point2(on_sheet)),
        };
        if let Some(height) = from.height.map(|height| self.elevation.to_grid(height))
            && is_wall
            && !spans.is_empty()
            && !map.grid.height_at(index).is_floor()
        {
            let around = spans
                .iter()
                .find(|span| (span.low..span.high).contains(&height));
            (is_wall, surface) = (around.is_some(), around.map_or(f32::MIN, |span| span.high));
        }
        let surface = base + surface * scale;
        let depth = from.height.map_or(f32::INFINITY, |height| surface - height);
        if is_wall && depth > GROUND_TOLERANCE * map.cell_size {
            let sides = ground.sight().approaches(on_sheet);
            if !sides.is_empty() || depth > MAX_START_DEPTH * map.cell_size {
                return (sides.into_iter().map(|side| Raised {
                    flat: side - shift,
                    ..from
                }))
                .collect();
            }
        }
        let is_buried = (0.0..=MAX_START_DEPTH * map.cell_size).contains(&depth);
        let height = is_buried.then_some(surface).or(from.height);
        smallvec![Raised { height, ..from }]
    }

    fn obstacle_from_origin(self, from: Raised<Vec2>, to: Raised<Vec2>, share: f32) -> Option<f32> {
        let ground = self.ground?;
        match from.height.zip(to.height) {
            Some((start, end)) if ground.plain().grid.has_heights() => {
                let (from, to) = (from.flat.extend(start), to.flat.extend(end));
                self.obstacle_in_space(ground.plain(), from, to, share)
            }
            _ => wall_in_plane(ground, from.flat, to.flat, share),
        }
    }

    fn obstacle_in_space(self, map: &WallMap, from: Vec3, to: Vec3, share: f32) -> Option<f32> {
        let Elevation { base, scale } = self.elevation;
        let to_cells = |point: Vec3| {
            map.to_cells
                .transform_point2(point.truncate())
                .extend((point.z - base) / scale)
        };
        let (start, along) = (to_cells(from), to_cells(to) - to_cells(from));
        let (mut entered, last) = inside(map).clip(start.truncate(), along.truncate(), 1.0);
        let (last, at) = (last.min(share), |share: f32| start + along * share);
        let mut cell = map.clamp_inside(at(entered).truncate().as_ivec2());
        let step = along.truncate().signum().as_ivec2();
        let slack = GROUND_TOLERANCE * map.cell_size / scale.abs();

        let (mut is_first, far_border) = (entered == 0.0, map.map_size() - 1);
        while entered <= last && cell.cmpgt(IVec2::ZERO).all() && cell.cmplt(far_border).all() {
            let (axis, exit) = cell_exit(cell, step, start.truncate(), along.truncate());
            let part = LinePart {
                map,
                cell,
                start,
                along,
                entered,
                left: exit.min(last),
                slack,
                is_first,
            };
            let (hit, left) = (
                part.meets_solids().and_then(|hit| part.refine(hit)),
                part.left,
            );
            if hit.is_some() || exit >= last {
                return hit;
            }
            (entered, is_first) = (left, false);
            cell[axis] += step[axis];
        }
        None
    }
}

/// Returns the bounds of the map without its border, in cell space.
fn inside(map: &WallMap) -> Bounds {
    Bounds::between(Vec2::ONE, (map.map_size() - 1).as_vec2()).grown(-INSET)
}

/// Only the walls of the first sheet stop such a line.
fn wall_in_plane(ground: &GroundMaps, from: Vec2, to: Vec2, share: f32) -> Option<f32> {
    let map = ground.sight();
    if map.is_open(from) && map.sheet_of(map.cell(from)) == 0 {
        return ground.wall_in_sight(from, to, share);
    }
    let start = map.to_cells.transform_point2(from);
    let along = map.to_cells.transform_vector2(to - from);
    let (entered, left) = inside(map).clip(start, along, share);
    if entered >= left {
        return None;
    }
    let entrance = (start + along * entered).clamp(inside(map).min, inside(map).max);
    let (entrance, rest) = (map.to_world.transform_point2(entrance), 1.0 - entered);
    let wall = ground.wall_in_sight(entrance, to, (share - entered) / rest)?;
    Some(entered + wall * rest)
}
