//! The crowd's own copy of the grid, with the tables that walls need.
//!
//! *Cell space* here is the grid's padded layout: the cell at column `x` and row `y` of it spans
//! `x` to `x + 1` and `y` to `y + 1`.

use std::collections::VecDeque;
use std::sync::OnceLock;

use fearless_simd::prelude::*;
use glam::{Affine2, IVec2, Vec2};

use super::bounds::Bounds;
use super::error::{CrowdError, check_point};
use super::lanes::{Ints, Vectors};
use crate::grid::{Grid, Region, Revision};

/// The neighbours of a cell, in the order of their bits in [`Terrain::walls`].
pub const AROUND: [IVec2; 8] = [
    IVec2::new(-1, 0),
    IVec2::new(1, 0),
    IVec2::new(0, -1),
    IVec2::new(0, 1),
    IVec2::new(-1, -1),
    IVec2::new(1, -1),
    IVec2::new(-1, 1),
    IVec2::new(1, 1),
];
/// Open ground within this many cells is found by looking; farther, from a table.
const NEARBY: i32 = 2;
const NO_CELL: u32 = u32::MAX;
const SMALLEST_CELL_AREA: f32 = 1e-8;

/// What differs from the terrain that the crowd last saw.
#[derive(Clone, Copy, PartialEq)]
pub enum Change {
    Nothing,
    Cells,
    Everything,
}

pub struct Terrain {
    pub grid: Grid,
    /// For each cell, which of its neighbours are solid.
    pub walls: Vec<u8>,
    pub to_cells: Affine2,
    pub to_world: Affine2,
    /// Turns a distance from a wall into cells, for walls across x and across y.
    pub cells_per_unit: Vec2,
    /// The side of a square with a cell's area.
    pub cell_size: f32,
    copied: Revision,
    nearest_open: OnceLock<Vec<u32>>,
}

impl Terrain {
    pub fn new(grid: &Grid) -> Self {
        let mut terrain = Self {
            grid: grid.clone(),
            walls: vec![u8::MAX; grid.solids().len()],
            to_cells: Affine2::IDENTITY,
            to_world: Affine2::IDENTITY,
            cells_per_unit: Vec2::ONE,
            cell_size: 1.0,
            copied: grid.revision(),
            nearest_open: OnceLock::new(),
        };
        for cell in grid.region().cells() {
            terrain.note_walls(cell);
        }
        terrain
    }

    /// Copies what was edited in `grid`.
    pub fn catch_up(&mut self, grid: &Grid) -> Change {
        if grid.revision() == self.copied {
            return Change::Nothing;
        }
        let Some(edits) = grid.edits_since(self.copied) else {
            *self = Self::new(grid);
            return Change::Everything;
        };
        for cell in edits {
            // The original took these values, so the copy does too.
            let _ = self.grid.set_solid(cell, grid.is_solid(cell));
            let _ = self.grid.set_cost(cell, grid.cost(cell));
            for offset in AROUND {
                self.note_walls(cell + offset);
            }
        }
        self.copied = grid.revision();
        self.nearest_open.take();
        Change::Cells
    }

    /// Lays the grid in the world, and returns whether it moved.
    pub fn place(&mut self, cell_to_world: Affine2) -> bool {
        let corner = (self.grid.region().origin() - 1).as_vec2();
        let to_world = cell_to_world * Affine2::from_translation(corner);
        let moved = to_world != self.to_world;
        self.to_world = to_world;
        self.to_cells = to_world.inverse();
        let rows = self.to_cells.matrix2.transpose();
        self.cells_per_unit = Vec2::new(rows.x_axis.length(), rows.y_axis.length());
        self.cell_size = to_world.matrix2.determinant().abs().sqrt();
        moved
    }

    /// Round the whole grid, in the world.
    pub fn bounds(&self) -> Bounds {
        let far = (self.size() - 1).as_vec2();
        let corners = [Vec2::ONE, far, far.with_x(1.0), far.with_y(1.0)];
        let corners = corners.map(|corner| Bounds::at(self.to_world.transform_point2(corner)));
        corners.into_iter().fold(Bounds::EMPTY, Bounds::union)
    }

    pub fn size(&self) -> IVec2 {
        self.grid.region().size() + 2
    }

    /// The cell of the padded layout that holds `position`, or the border cell nearest to it.
    pub fn cell(&self, position: Vec2) -> IVec2 {
        let cell = self.to_cells.transform_point2(position).floor().as_ivec2();
        cell.clamp(IVec2::ZERO, self.size() - 1)
    }

    pub fn index(&self, cell: IVec2) -> usize {
        cell.y as usize * self.grid.stride() + cell.x as usize
    }

    pub fn is_open(&self, position: Vec2) -> bool {
        self.is_open_cell(self.cell(position))
    }

    /// `position` if it is on open ground, else the nearest point that is, if there is any.
    pub fn free_ground(&self, position: Vec2) -> Option<Vec2> {
        self.nearby_ground(position).or_else(|| {
            let nearest = self.nearest_open.get_or_init(|| self.find_nearest_open());
            let index = nearest[self.index(self.cell(position))];
            (index != NO_CELL).then(|| self.point_in(self.grid.padded_at(index as usize), position))
        })
    }

    /// Like `free_ground`, but only for a point at most [`NEARBY`] cells deep in a wall.
    pub fn nearby_ground(&self, position: Vec2) -> Option<Vec2> {
        let cell = self.cell(position);
        if self.is_open_cell(cell) {
            return Some(position);
        }
        let cell = self.to_cells.transform_point2(position).floor().as_ivec2();
        (-NEARBY..=NEARBY)
            .flat_map(|y| (-NEARBY..=NEARBY).map(move |x| cell.saturating_add(IVec2::new(x, y))))
            .filter(|&cell| self.is_open_cell(cell))
            .map(|cell| self.point_in(cell, position))
            .min_by(|a, b| {
                a.distance_squared(position)
                    .total_cmp(&b.distance_squared(position))
            })
    }

    /// The share of the way from `from` to `to` at which a wall stands, if one does.
    pub fn wall_between(&self, from: Vec2, to: Vec2) -> Option<f32> {
        let mut cell = self.cell(from);
        let start = self.to_cells.transform_point2(from);
        let along = self.to_cells.transform_vector2(to - from);
        let step = along.signum().as_ivec2();
        let mut reached = 0.0;
        // The border is solid, so this ends.
        while self.is_open_cell(cell) {
            let far_sides = (cell + step.max(IVec2::ZERO)).as_vec2();
            let exits = (far_sides - start).abs() / along.abs();
            let exits = Vec2::select(exits.is_nan_mask(), Vec2::INFINITY, exits);
            let axis = exits.min_position();
            reached = exits[axis];
            if reached > 1.0 {
                return None;
            }
            cell[axis] += step[axis];
        }
        Some(reached)
    }

    fn is_open_cell(&self, cell: IVec2) -> bool {
        let inside = cell.as_uvec2().cmplt(self.size().as_uvec2()).all();
        inside && !self.grid.solids()[self.index(cell)]
    }

    /// The point of `cell` nearest to `position`, well clear of its sides.
    fn point_in(&self, cell: IVec2, position: Vec2) -> Vec2 {
        let corner = cell.as_vec2();
        let point = self.to_cells.transform_point2(position);
        self.to_world
            .transform_point2(point.clamp(corner + 0.25, corner + 0.75))
    }

    fn note_walls(&mut self, cell: IVec2) {
        let Some(index) = self.grid.index(cell) else {
            return;
        };
        let (solids, stride) = (self.grid.solids(), self.grid.stride() as i32);
        self.walls[index] = AROUND.iter().enumerate().fold(0, |bits, (bit, offset)| {
            let neighbour = index.wrapping_add_signed((offset.y * stride + offset.x) as isize);
            bits | u8::from(solids[neighbour]) << bit
        });
    }

    /// Spreads the index of every open cell into the walls round it.
    fn find_nearest_open(&self) -> Vec<u32> {
        let solids = self.grid.solids();
        let own = |(index, &solid): (usize, &bool)| if solid { NO_CELL } else { index as u32 };
        let mut nearest: Vec<u32> = solids.iter().enumerate().map(own).collect();
        let by_a_wall = |&index: &usize| !solids[index] && self.walls[index] != 0;
        let mut queue: VecDeque<usize> = (0..solids.len()).filter(by_a_wall).collect();
        while let Some(index) = queue.pop_front() {
            let cell = self.grid.padded_at(index);
            for offset in &AROUND[..4] {
                let next = self.index((cell + offset).clamp(IVec2::ZERO, self.size() - 1));
                if nearest[next] == NO_CELL {
                    nearest[next] = nearest[index];
                    queue.push_back(next);
                }
            }
        }
        nearest
    }
}

/// Where eight agents stand.
#[derive(Clone, Copy)]
pub struct Footing<S: Simd> {
    /// The cell's index. Anything outside counts as the nearest cell inside the border.
    pub index: Ints<S>,
    /// From 0 to 1 within that cell.
    pub local: Vectors<S>,
}

impl Terrain {
    #[inline(always)]
    pub fn footing<S: Simd>(&self, position: Vectors<S>) -> Footing<S> {
        let point = position.transform_points(&self.to_cells);
        let last = (self.size() - 2).as_vec2();
        let corner = Vectors {
            x: point.x.floor().max(1.0).min(last.x),
            y: point.y.floor().max(1.0).min(last.y),
        };
        Footing {
            index: corner.y.to_int::<Ints<S>>() * self.size().x + corner.x.to_int::<Ints<S>>(),
            local: point - corner,
        }
    }
}

pub fn check_frame(region: Region, cell_to_world: Affine2) -> Result<(), CrowdError> {
    let (near, far) = (region.origin(), region.origin() + region.size());
    let is_near = [near, far, near.with_x(far.x), far.with_x(near.x)]
        .iter()
        .all(|corner| check_point("", cell_to_world.transform_point2(corner.as_vec2())).is_ok());
    let has_area = cell_to_world.matrix2.determinant().abs() > SMALLEST_CELL_AREA;
    (is_near && has_area).then_some(()).ok_or(CrowdError::Frame)
}
