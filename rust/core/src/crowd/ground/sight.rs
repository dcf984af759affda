//! Finds what blocks a line of sight, a shot or a blast.
//!
//! If both ends of a line have a height, it passes over low walls and through windows, and stops at
//! hills, floors and ceilings. Any other
//! line stops at every wall. Nothing blocks a line outside the grid.

use glam::{IVec2, Vec2, Vec3};
use smallvec::{SmallVec, smallvec};

use super::maps::GroundMaps;
use super::terrain::{Elevation, Terrain};
use super::wall_map::{WallMap, cell_exit};
use crate::crowd::geometry::bounds::Bounds;
use crate::crowd::geometry::raised::Raised;
use crate::grid::{CellHeight, Span};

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
            return map.wall_within(from.flat, to.flat, share);
        }
        (self.origins(from).into_iter()).try_fold(0.0_f32, |farthest, origin| {
            Some(farthest.max(self.obstacle_from_origin(origin, to, share)?))
        })
    }

    /// Returns the points at which a line from `from` starts.
    ///
    /// A wall fills every cell that it touches, which often includes the cell of a player who leans
    /// on it. A line from inside a wall therefore starts on the nearest side. From the middle of a
    /// wall, such as a tower, it starts on every side. From deep inside a wall it has no origin.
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
        let sheet = Terrain::of(self.ground, self.elevation).sheet_at(from);
        let (on_sheet, shift) = (ground.on_sheet(from.flat, sheet), ground.shift(sheet));
        let index = map.index(map.cell(on_sheet));
        let mut is_wall = map.grid.is_wall_at(index);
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
            _ => wall_in_plane(ground.sight(), from.flat, to.flat, share),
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
        let highest_ground = map.grid.height_bounds().1;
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
            let (index, left) = (map.index(cell), part.left);
            let hit = match map.grid.spans_at(index) {
                [] if map.grid.is_wall_at(index) => part.falls_below(map.grid.height_at(index).top),
                [] if part.lowest() < highest_ground => part.meets_floor(Vec2::ZERO),
                [] => None,
                spans => part.meets_spans(spans),
            };
            if hit.is_some() || exit >= last {
                return hit;
            }
            (entered, is_first) = (left, false);
            cell[axis] += step[axis];
        }
        None
    }
}

/// The part of a line that lies in one cell. It is in cell space, with the height as z.
struct LinePart<'a> {
    map: &'a WallMap,
    cell: IVec2,
    start: Vec3,
    along: Vec3,
    /// The fractions of the whole line at which it enters and leaves the cell.
    entered: f32,
    left: f32,
    /// The line may dip this far into a surface.
    slack: f32,
    /// Whether the line starts in this cell.
    is_first: bool,
}

/// Each method returns the fraction of the line at which it is stopped, if it is.
impl LinePart<'_> {
    #[inline(always)]
    fn height(&self, share: f32) -> f32 {
        self.start.z + self.along.z * share + self.slack
    }

    #[inline(always)]
    fn lowest(&self) -> f32 {
        self.height(self.entered).min(self.height(self.left))
    }

    #[inline(always)]
    fn falls_below(&self, top: f32) -> Option<f32> {
        first_crossing(self.entered, self.left, |share| self.height(share) - top)
    }

    /// `shift` leads from the first sheet to the floor's sheet.
    #[inline(always)]
    fn meets_floor(&self, shift: Vec2) -> Option<f32> {
        let clearance = |share: f32| {
            self.height(share)
                - self
                    .map
                    .grid
                    .ground_at((self.start + self.along * share).truncate() + shift)
        };
        // Sample just inside the cell, because the next cell may be much higher. The ground also
        // bends at the middle of the cell.
        let [near, middle, far] =
            [0.01, 0.5, 0.99].map(|part| self.entered + (self.left - self.entered) * part);
        first_crossing(near, middle, clearance)
            .filter(|_| !self.is_first || clearance(middle) < 0.0)
            .or_else(|| first_crossing(middle, far, clearance))
    }

    fn meets_spans(&self, spans: &[Span]) -> Option<f32> {
        let grid = &self.map.grid;
        let (first, last) = (self.height(self.entered), self.height(self.left));
        let meets = |(number, span): (usize, &Span)| {
            let low = span.low + 2.0 * self.slack;
            if first.max(last) <= low {
                return None;
            } else if first < low {
                return first_crossing(self.entered, self.left, |share| low - self.height(share));
            }
            let sheet = span.floor as usize;
            let Some(index) = grid.index_on(sheet, self.cell + self.map.to_grid()) else {
                return self.falls_below(span.high);
            };
            let CellHeight { ground, top } = grid.height_at(index);
            match grid.is_wall_at(index) {
                // A script has built a wall on this floor, which reaches at most to the ceiling.
                true => {
                    self.falls_below(top.min(spans.get(number + 1).map_or(top, |above| above.low)))
                }
                false if self.lowest() >= span.high.max(ground) + self.map.grid.headroom() => None,
                false => self.meets_floor(grid.sheets().shift(sheet).as_vec2()),
            }
        };
        spans.iter().enumerate().filter_map(meets).reduce(f32::min)
    }
}

/// Returns the bounds of the map without its border, in cell space.
fn inside(map: &WallMap) -> Bounds {
    Bounds::between(Vec2::ONE, (map.map_size() - 1).as_vec2()).grown(-INSET)
}

/// Only the walls of the first sheet stop such a line.
fn wall_in_plane(map: &WallMap, from: Vec2, to: Vec2, share: f32) -> Option<f32> {
    if map.is_open(from) && map.sheet_of(map.cell(from)) == 0 {
        return map.wall_within(from, to, share);
    }
    let start = map.to_cells.transform_point2(from);
    let along = map.to_cells.transform_vector2(to - from);
    let (entered, left) = inside(map).clip(start, along, share);
    if entered >= left {
        return None;
    }
    let entrance = (start + along * entered).clamp(inside(map).min, inside(map).max);
    let (entrance, rest) = (map.to_world.transform_point2(entrance), 1.0 - entered);
    let wall = map.wall_within(entrance, to, (share - entered) / rest)?;
    Some(entered + wall * rest)
}

/// Returns where between `from` and `to` a linear `clearance` first falls below zero.
#[inline]
fn first_crossing(from: f32, to: f32, clearance: impl Fn(f32) -> f32) -> Option<f32> {
    match (clearance(from), clearance(to)) {
        (..0.0, _) => Some(from),
        (before, after @ ..0.0) => Some(from + (to - from) * before / (before - after)),
        _ => None,
    }
}
