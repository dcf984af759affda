//! How high the ground is under a crowd, and what a line through space meets.

use fearless_simd::prelude::*;
use glam::{IVec2, Vec2, Vec3};

use super::maps::GroundMaps;
use super::wall_map::WallMap;
use crate::crowd::plane::bounds::Bounds;
use crate::crowd::plane::lanes::{Floats, Vectors, splat};

/// A line may lie this many cells deep in the ground, so that one along a level floor passes.
const GRAZING: f32 = 0.01;

/// From a grid's heights to global ones.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Elevation {
    /// The global height of the grid's plane, or of the ground where there is no grid.
    pub base: f32,
    /// What the grid's heights are multiplied by.
    pub scale: f32,
}

impl Default for Elevation {
    fn default() -> Self {
        Self {
            base: 0.0,
            scale: 1.0,
        }
    }
}

/// Positions are local, and heights are global.
#[derive(Clone, Copy)]
pub struct Relief<'a> {
    map: Option<&'a WallMap>,
    pub elevation: Elevation,
}

impl<'a> Relief<'a> {
    #[inline]
    pub fn of(ground: Option<&'a GroundMaps>, elevation: Elevation) -> Self {
        Self {
            map: ground.map(GroundMaps::plain),
            elevation,
        }
    }

    #[inline(always)]
    fn hills(self) -> Option<&'a WallMap> {
        self.map.filter(|map| map.grid.has_heights())
    }

    pub fn is_level(self) -> bool {
        self.hills().is_none()
    }

    #[inline]
    pub fn height_at(self, position: Vec2) -> f32 {
        let rise = |map: &WallMap| map.grid.ground_at(map.to_cells.transform_point2(position));
        self.elevation.base + self.hills().map_or(0.0, rise) * self.elevation.scale
    }

    /// Above the elevation's base.
    #[inline(always)]
    pub fn rises<S: Simd>(self, position: Vectors<S>) -> Floats<S> {
        let simd = position.x.simd;
        let Some(map) = self.hills() else {
            return splat(simd, 0.0);
        };
        let point = position.transform_points(&map.to_cells);
        Floats::from_fn(simd, |lane| map.grid.ground_at(point.lane(lane))) * self.elevation.scale
    }

    /// No ground is below the first or above the second.
    pub fn bounds(self) -> (f32, f32) {
        let (low, high) = self
            .hills()
            .map_or((0.0, 0.0), |map| map.grid.height_bounds());
        let [one, other] =
            [low, high].map(|rise| self.elevation.base + rise * self.elevation.scale);
        (one.min(other), one.max(other))
    }

    /// The share of the way at which a wall or a hill stands, if one does within `share` of it.
    /// Nothing does outside the grid. Nor does the wall that it starts in: a wall takes every cell
    /// that it touches, and so often that of someone who stands beside it.
    pub fn obstacle_within(self, from: Vec3, to: Vec3, share: f32) -> Option<f32> {
        let (map, Elevation { base, scale }) = (self.map?, self.elevation);
        let to_cells = |point: Vec3| {
            map.to_cells
                .transform_point2(point.truncate())
                .extend((point.z - base) / scale)
        };
        let (start, along) = (to_cells(from), to_cells(to) - to_cells(from));
        let inside = Bounds::between(Vec2::ONE, (map.size() - 1).as_vec2());
        let (mut entered, last) = inside.clip(start.truncate(), along.truncate(), 1.0);
        let (last, at) = (last.min(share), |share: f32| start + along * share);
        let mut cell = at(entered)
            .truncate()
            .as_ivec2()
            .clamp(IVec2::ONE, map.size() - 2);
        let (step, slack) = (
            along.truncate().signum().as_ivec2(),
            GRAZING * map.cell_size / scale.abs(),
        );
        let clearance = |share: f32| at(share).z + slack - map.grid.ground_at(at(share).truncate());
        let mut is_first = entered == 0.0;
        while entered <= last && cell.cmpgt(IVec2::ZERO).all() && cell.cmplt(map.size() - 1).all() {
            let far_sides = (cell + step.max(IVec2::ZERO)).as_vec2();
            let exits = (far_sides - start.truncate()).abs() / along.truncate().abs();
            let exits = Vec2::select(exits.is_nan_mask(), Vec2::INFINITY, exits);
            let (axis, index) = (exits.min_position(), map.index(cell));
            let left = exits[axis].min(last);
            let met = if map.grid.is_wall_at(index) {
                let top = map.grid.height_at(index).top;
                let is_inside = is_first && start.z < top;
                descent(entered, left, |share| at(share).z + slack - top).filter(|_| !is_inside)
            } else if map.grid.has_heights() {
                // Just inside the cell, as the next may be far higher. The ground bends in the middle.
                let [near, middle, far] =
                    [0.01, 0.5, 0.99].map(|part| entered + (left - entered) * part);
                descent(near, middle, clearance)
                    .filter(|_| !is_first || clearance(middle) < 0.0)
                    .or_else(|| descent(middle, far, clearance))
            } else {
                None
            };
            if met.is_some() || exits[axis] >= last {
                return met;
            }
            (entered, is_first) = (left, false);
            cell[axis] += step[axis];
        }
        None
    }
}

/// Where between two shares a `clearance` that changes evenly first falls below zero.
#[inline]
fn descent(from: f32, to: f32, clearance: impl Fn(f32) -> f32) -> Option<f32> {
    match (clearance(from), clearance(to)) {
        (..0.0, _) => Some(from),
        (before, after @ ..0.0) => Some(from + (to - from) * before / (before - after)),
        _ => None,
    }
}
