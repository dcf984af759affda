//! The height of the ground under a crowd.

use fearless_simd::prelude::*;
use glam::Vec2;
use serde::{Deserialize, Serialize};

use super::maps::{GroundMaps, OUTSIDE};
use super::wall_map::WallMap;
use crate::crowd::error::MAX_LOCAL_VALUE;
use crate::crowd::geometry::circle::Circle;
use crate::crowd::geometry::lanes::{
    Bits, Floats, LANES, Lanes, Vectors, columns_of, load, set_lanes, splat,
};
use crate::crowd::geometry::raised::Raised;

/// The origin of a standing body is at most this many radii above its feet.
const HIGHEST_ORIGIN: f32 = 2.5;

/// An elevation converts a grid's heights to global heights.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Elevation {
    /// This is the global height of the grid's plane, or of the ground if there is no grid.
    pub base: f32,
    /// The grid's heights are multiplied by this.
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

impl Elevation {
    pub(crate) fn is_in_range(self) -> bool {
        [self.base, self.scale]
            .iter()
            .all(|value| value.abs() <= MAX_LOCAL_VALUE)
    }

    /// Converts a global height to the grid's own unit.
    #[inline]
    pub(crate) fn to_grid(self, height: f32) -> f32 {
        (height - self.base) / self.scale
    }
}

/// Positions are local, and heights are global.
#[derive(Clone, Copy)]
pub struct Terrain<'a> {
    ground: Option<&'a GroundMaps>,
    pub elevation: Elevation,
}

impl<'a> Terrain<'a> {
    #[inline]
    pub fn of(ground: Option<&'a GroundMaps>, elevation: Elevation) -> Self {
        Self { ground, elevation }
    }

    #[inline(always)]
    fn map_with_heights(self) -> Option<&'a WallMap> {
        self.ground
            .map(GroundMaps::plain)
            .filter(|map| map.grid.has_heights())
    }

    pub fn is_level(self) -> bool {
        self.map_with_heights().is_none()
    }

    #[inline]
    pub fn height_at(self, position: Vec2, sheet: u32) -> f32 {
        let rise = |map: &WallMap| {
            map.grid.ground_at(
                map.to_cells
                    .transform_point2(self.on_sheet(position, sheet)),
            )
        };
        self.elevation.base + self.map_with_heights().map_or(0.0, rise) * self.elevation.scale
    }

    /// Returns the height of the ground above the elevation's base.
    #[inline(always)]
    pub fn rises<S: Simd>(self, position: Vectors<S>, sheets: &Lanes<u32>) -> Floats<S> {
        let simd = position.x.simd;
        let Some((map, ground)) = self.map_with_heights().zip(self.ground) else {
            return splat(simd, 0.0);
        };
        let mut on_sheets = ground.on_sheets(position, sheets);
        for lane in set_lanes(
            Bits::load_array_ref(simd, sheets)
                .simd_eq(OUTSIDE)
                .to_bitmask(),
        ) {
            (on_sheets.x[lane], on_sheets.y[lane]) = ground.on_sheet(position.lane(lane), 0).into();
        }
        grounds_at(map, on_sheets) * self.elevation.scale
    }

    /// Returns the sheet of the floor at or just under `point`.
    #[inline]
    pub fn sheet_at(self, point: Raised<Vec2>) -> u32 {
        let height = || point.height.map(|height| self.elevation.to_grid(height));
        self.ground
            .map_or(0, |ground| ground.sheet_at(point.flat, height()))
    }

    #[inline]
    fn on_sheet(self, position: Vec2, sheet: u32) -> Vec2 {
        self.ground
            .map_or(position, |ground| ground.on_sheet(position, sheet))
    }

    /// Returns a lower and an upper bound on the height of the ground.
    pub fn bounds(self) -> (f32, f32) {
        let (low, high) = self
            .map_with_heights()
            .map_or((0.0, 0.0), |map| map.grid.height_bounds());
        let [one, other] =
            [low, high].map(|rise| self.elevation.base + rise * self.elevation.scale);
        (one.min(other), one.max(other))
    }

    /// Returns the height of the feet of a target or an obstacle, or `None` if it has no height. A
    /// node's origin may be at its feet or its centre, so a node just above the ground stands on
    /// it.
    pub fn feet_of(self, body: Raised<Circle>) -> Option<f32> {
        let (height, Circle { center, radius }) = (body.height?, body.flat);
        let sheet = self.sheet_at(body.center());
        let wall_top = self.map_with_heights().and_then(|map| {
            let on_sheet = self.on_sheet(center, sheet);
            let index = map.index(map.cell(on_sheet));
            let top = self.elevation.base + map.grid.height_at(index).top * self.elevation.scale;
            (map.is_in_wall(on_sheet) && top.is_finite() && top <= height + radius).then_some(top)
        });
        let surface = wall_top.unwrap_or_else(|| self.height_at(center, sheet));
        let stands = (0.0..=HIGHEST_ORIGIN * radius).contains(&(height - surface));
        Some(if stands { surface } else { height })
    }
}

/// Returns what [`Grid::ground_at`](crate::grid::Grid::ground_at) does, for eight positions on their
/// sheets. Only a position at a seam, or on a slope beside a wall, is handed to that method.
#[inline(always)]
fn grounds_at<S: Simd>(map: &WallMap, position: Vectors<S>) -> Floats<S> {
    let (simd, grid, cells) = (position.x.simd, &map.grid, map.cell_positions(position));
    let (offset_x, offset_y) = (cells.local.x - 0.5, cells.local.y - 0.5);
    let (is_left, is_up, stride) = (offset_x.simd_lt(0.0), offset_y.simd_lt(0.0), grid.stride());
    let first = is_left.select(cells.index - 1, cells.index);
    let first = is_up.select(first - stride as i32, first).to_array();
    let (mut squares, mut is_by_wall) = ([[0.0; 4]; LANES], 0);
    for (lane, square) in squares.iter_mut().enumerate() {
        let rows = &grid.grounds()[first[lane] as usize..][..stride + 2];
        *square = [rows[0], rows[1], rows[stride], rows[stride + 1]];
        is_by_wall |= u64::from(map.walls[cells.index[lane] as usize] != 0) << lane;
    }
    let [a, b, c, d] = columns_of(simd, &squares);
    let is_flat = a.simd_eq(b) & a.simd_eq(c) & a.simd_eq(d);
    let (slopes, mut ground) = ((!is_flat).to_bitmask(), a);
    if slopes != 0 {
        let [near, far] = [
            [is_up.select(c, a), is_up.select(d, b)],
            [is_up.select(a, c), is_up.select(b, d)],
        ];
        let (own, beside) = (
            is_left.select(near[1], near[0]),
            is_left.select(near[0], near[1]),
        );
        let (ahead, across) = (
            is_left.select(far[1], far[0]),
            is_left.select(far[0], far[1]),
        );
        let (x, y) = (offset_x.abs().min(0.5), offset_y.abs().min(0.5));
        let (mut weights, mut rise) = ((-x + 1.0) * (-y + 1.0), splat(simd, 0.0));
        for (height, weight) in [
            (beside, x * (-y + 1.0)),
            (ahead, (-x + 1.0) * y),
            (across, x * y),
        ] {
            weights += weight;
            rise += weight * (height - own);
        }
        ground = is_flat.select(own, own + rise / weights);
    }
    let mut special = slopes & is_by_wall;
    // On open, flat ground both sheets of a seam have the same heights.
    for lane in set_lanes((slopes ^ is_by_wall) * u64::from(grid.has_seams())) {
        let square =
            [0, 1, stride, stride + 1].map(|step| grid.owner_at(first[lane] as usize + step));
        special |= u64::from(
            square
                .iter()
                .fold(false, |any, owner| any | owner.is_shared()),
        ) << lane;
    }
    if special != 0 {
        let (point, mut grounds) = (position.transform_points(&map.to_cells), ground.to_array());
        for lane in set_lanes(special) {
            grounds[lane] = grid.ground_at(point.lane(lane));
        }
        ground = load(simd, &grounds);
    }
    ground
}
