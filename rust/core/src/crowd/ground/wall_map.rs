//! A grid as some agents meet it, with the tables that walls need.
//!
//! *Cell space* here is the grid's padded layout: the cell at column `x` and row `y` of it spans
//! `x` to `x + 1` and `y` to `y + 1`.

use std::collections::VecDeque;
use std::sync::OnceLock;

use fearless_simd::prelude::*;
use glam::{Affine2, DVec2, IVec2, Vec2};

use crate::crowd::geometry::bounds::Bounds;
use crate::crowd::geometry::lanes::{Ints, Vectors};
use crate::grid::{Areas, Grid, View, block};

/// The neighbours of a cell, in the order of their bits in [`WallMap::walls`].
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
pub const SMALLEST_CELL_AREA: f32 = 1e-8;

pub struct WallMap {
    pub grid: Grid,
    /// For each cell, which of its neighbours are solid.
    pub walls: Vec<u8>,
    pub to_cells: Affine2,
    pub to_world: Affine2,
    /// Turns a distance from a wall into cells, for walls across x and across y.
    pub cells_per_unit: Vec2,
    /// The side of a square with a cell's area.
    pub cell_size: f32,
    /// Equal for equal cells, however they came about. State refers to walls by this.
    pub fingerprint: u64,
    /// How many cells wide a body is, along x and y. Walls are grown by all but one cell of that.
    pub body_width: IVec2,
    /// How many of its cells lie along the side of one cell of the level.
    pub split: i32,
    /// How many cells cost less than 1.
    pub cheap_cells: usize,
    nearest_open: OnceLock<Vec<u32>>,
    areas: OnceLock<Areas>,
}

impl WallMap {
    pub fn new(grid: Grid, view: View) -> Self {
        let region = grid.region();
        let corners = [region.origin(), region.size()].map(bytemuck::cast::<IVec2, u64>);
        let mut map = Self {
            walls: vec![u8::MAX; grid.solids().len()],
            grid,
            to_cells: Affine2::IDENTITY,
            to_world: Affine2::IDENTITY,
            cells_per_unit: Vec2::ONE,
            cell_size: 1.0,
            fingerprint: mix(mix(corners[0]) ^ corners[1]),
            body_width: view.size,
            split: view.split,
            cheap_cells: 0,
            nearest_open: OnceLock::new(),
            areas: OnceLock::new(),
        };
        for index in map.grid.rows().flatten() {
            map.note_walls(index);
            map.fingerprint ^= map.print_of(index);
            map.cheap_cells += usize::from(map.grid.cost_at(index) < 1.0);
        }
        map
    }

    /// Lets `change` edit one cell. Returns the index of that cell if it was open and is solid now.
    pub fn edit(&mut self, cell: IVec2, change: impl FnOnce(&mut Grid)) -> Option<usize> {
        let index = self.grid.index(cell)?;
        let (was_solid, old_print) = (self.grid.solids()[index], self.print_of(index));
        self.cheap_cells -= usize::from(self.grid.cost_at(index) < 1.0);
        change(&mut self.grid);
        self.cheap_cells += usize::from(self.grid.cost_at(index) < 1.0);
        self.fingerprint ^= old_print ^ self.print_of(index);
        if self.grid.solids()[index] == was_solid {
            return None;
        }
        for offset in AROUND {
            if let Some(neighbour) = self.grid.index(cell + offset) {
                self.note_walls(neighbour);
            }
        }
        self.nearest_open.take();
        if let Some(areas) = self.areas.get_mut() {
            areas.set(index, !was_solid);
            if areas.is_cluttered() {
                self.areas.take();
            }
        }
        (!was_solid).then_some(index)
    }

    /// Becomes `new`. Returns the indices of the cells that were open and are solid now.
    pub fn replace(&mut self, new: Self) -> Vec<usize> {
        let (old, grid) = (std::mem::replace(self, new).grid, &self.grid);
        let is_new_wall =
            |&index: &usize| grid.solids()[index] && !old.is_solid(grid.cell_at(index));
        grid.rows().flatten().filter(is_new_wall).collect()
    }

    /// Lays the grid in local coordinates that have their zero at `origin`.
    pub fn place(&mut self, cell_to_world: Affine2, origin: DVec2) {
        // The middle of an even number of cells is the line between two.
        let shift = ((self.body_width + 1) % 2).as_dvec2() * 0.5;
        let corner = (self.grid.region().origin() - 1).as_dvec2() + shift;
        let corner = corner / f64::from(self.split);
        let corner = cell_to_world.as_daffine2().transform_point2(corner) - origin;
        let axes = cell_to_world.matrix2 / self.split as f32;
        self.to_world = Affine2::from_mat2_translation(axes, corner.as_vec2());
        self.to_cells = self.to_world.inverse();
        let rows = self.to_cells.matrix2.transpose();
        self.cells_per_unit = Vec2::new(rows.x_axis.length(), rows.y_axis.length());
        self.cell_size = self.to_world.matrix2.determinant().abs().sqrt();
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
    #[inline]
    pub fn cell(&self, position: Vec2) -> IVec2 {
        // Cutting off is rounding down for all that the clamp leaves, and needs no call.
        let cell = self.to_cells.transform_point2(position).as_ivec2();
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
        if self.is_open(position) {
            return Some(position);
        }
        nearest_of(self.ground_around(position), position).or_else(|| {
            let nearest = self.nearest_open.get_or_init(|| self.find_nearest_open());
            let index = nearest[self.index(self.cell(position))];
            (index != NO_CELL).then(|| self.point_in(self.grid.padded_at(index as usize), position))
        })
    }

    /// The nearest point of each open cell within [`NEARBY`] cells of a body at `position`.
    pub fn ground_around(&self, position: Vec2) -> impl Iterator<Item = Vec2> {
        let cell = self.to_cells.transform_point2(position).floor().as_ivec2();
        let reach = self.body_width / 2 + NEARBY * self.split;
        block(-reach, reach * 2 + 1)
            .map(move |offset| cell.saturating_add(offset))
            .filter(|&cell| self.is_open_cell(cell))
            .map(move |cell| self.point_in(cell, position))
    }

    /// The share of the way from `from` to `to` at which a wall stands, if one does.
    pub fn wall_between(&self, from: Vec2, to: Vec2) -> Option<f32> {
        self.wall_within(from, to, 1.0)
    }

    /// Like `wall_between`, but it looks only as far as `share` of the way.
    pub fn wall_within(&self, from: Vec2, to: Vec2, share: f32) -> Option<f32> {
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
            if reached > share {
                return None;
            }
            cell[axis] += step[axis];
        }
        Some(reached)
    }

    pub fn is_open_cell(&self, cell: IVec2) -> bool {
        let inside = cell.as_uvec2().cmplt(self.size().as_uvec2()).all();
        inside && !self.grid.solids()[self.index(cell)]
    }

    /// The point of `cell` nearest to `position`, well clear of its sides.
    pub fn point_in(&self, cell: IVec2, position: Vec2) -> Vec2 {
        self.nearest_point(cell, position, 0.25)
    }

    /// The point of `cell` nearest to `position` that is `inset` cells from its sides.
    pub fn nearest_point(&self, cell: IVec2, position: Vec2, inset: f32) -> Vec2 {
        let (point, corner) = (self.to_cells.transform_point2(position), cell.as_vec2());
        (self.to_world).transform_point2(point.clamp(corner + inset, corner + (1.0 - inset)))
    }

    /// The same number for all cells that can be walked between, and `None` in a wall.
    pub fn area_at(&self, position: Vec2) -> Option<u32> {
        let find = || {
            Areas::new(
                self.grid.solids(),
                self.grid.stride(),
                self.grid.lattice().sides(),
            )
        };
        self.areas
            .get_or_init(find)
            .area(self.index(self.cell(position)))
    }

    fn print_of(&self, index: usize) -> u64 {
        let place = (index as u64) << 1 | u64::from(self.grid.solids()[index]);
        let print = mix(place << 32 | u64::from(self.grid.cost_at(index).to_bits()));
        match self.grid.special_bits(index) {
            0 => print,
            special => mix(print ^ special),
        }
    }

    fn note_walls(&mut self, index: usize) {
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

pub fn nearest_of(points: impl Iterator<Item = Vec2>, to: Vec2) -> Option<Vec2> {
    points.min_by(|a, b| a.distance_squared(to).total_cmp(&b.distance_squared(to)))
}

/// The finaliser of SplitMix64.
pub fn mix(value: u64) -> u64 {
    let mixed = (value ^ value >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    mixed ^ mixed >> 31
}

/// Where eight agents stand.
#[derive(Clone, Copy)]
pub struct Footing<S: Simd> {
    /// The cell. Anything outside counts as the nearest cell inside the border.
    pub x: Ints<S>,
    pub y: Ints<S>,
    pub index: Ints<S>,
    /// From 0 to 1 within that cell.
    pub local: Vectors<S>,
}

impl WallMap {
    #[inline(always)]
    pub fn footing<S: Simd>(&self, position: Vectors<S>) -> Footing<S> {
        let point = position.transform_points(&self.to_cells);
        let last = (self.size() - 2).as_vec2();
        let corner = Vectors {
            x: point.x.floor().max(1.0).min(last.x),
            y: point.y.floor().max(1.0).min(last.y),
        };
        let (x, y): (Ints<S>, Ints<S>) = (corner.x.to_int(), corner.y.to_int());
        Footing {
            x,
            y,
            index: y * self.size().x + x,
            local: point - corner,
        }
    }
}
