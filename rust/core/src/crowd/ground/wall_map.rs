//! The grid as agents of one footprint see it, with lookup tables for collisions with walls.
//!
//! *Cell space* is the coordinate system of the grid's padded layout. The cell in column `x` and
//! row `y` spans `x` to `x + 1` and `y` to `y + 1`.
//!
//! On a grid with several sheets, a position must first be moved to its sheet with
//! [`GroundMaps::on_sheet`](super::maps::GroundMaps::on_sheet).

use std::collections::VecDeque;
use std::sync::OnceLock;

use fearless_simd::prelude::*;
use glam::{Affine2, DVec2, IVec2, Vec2};

use super::free_space::FreeSpace;
use super::links::Links;
use super::neighbours::{AROUND, gate, mark_one_solid, mark_solid_neighbours, mark_thin_walls};
use crate::crowd::geometry::bounds::Bounds;
use crate::crowd::geometry::lanes::{Ints, Vectors};
use crate::grid::{
    Areas, COPY_DEPTH, CellTable, Grid, JoinedAreas, Outline, Owner, Region, Segment, View,
    ViewCell, block,
};

/// Open ground within this many cells is found by a direct search. Farther ground comes from a
/// table.
const NEARBY: i32 = 2;
const NO_CELL: u32 = u32::MAX;
pub const SMALLEST_CELL_AREA: f32 = 1e-8;

#[derive(Clone)]
pub struct WallMap {
    pub grid: Grid,
    /// Each cell has one bit for each neighbour that is solid or has no gate to it.
    pub walls: Vec<u8>,
    /// This is the body's radius in cells, if the map follows the outlines of the grid.
    pub radius: Option<f32>,
    /// Only such a map has entries, for the cells near a barrier.
    pub free_space: CellTable<FreeSpace>,
    pub to_cells: Affine2,
    pub to_world: Affine2,
    /// This converts a distance from a wall to cells, along x and along y.
    pub cells_per_unit: Vec2,
    /// This is the side of a square with the area of a cell, in world units.
    pub cell_size: f32,
    /// This tells the maps of one grid apart.
    pub view_hash: u64,
    /// A body is this many cells wide along x and y. Walls are grown by that width less one cell.
    pub body_width: IVec2,
    /// Each cell of the level is subdivided into this many cells along each axis.
    pub split: i32,
    /// This many cells cost less than 1.
    pub cheap_cells: usize,
    pub links: Links,
    nearest_open: OnceLock<Vec<u32>>,
    areas: OnceLock<Areas>,
    joined_areas: OnceLock<JoinedAreas>,
}

impl WallMap {
    /// Creates a map with no thin walls, for cells that were derived as `view`.
    pub fn new(grid: Grid, view: View) -> Self {
        let mut walls = vec![u8::MAX; grid.solids().len()];
        (grid.rows()).for_each(|row| mark_solid_neighbours(&grid, row, &mut walls));
        Self {
            walls,
            radius: view.radius.map(|radius| radius * view.split as f32),
            free_space: CellTable::default(),
            to_cells: Affine2::IDENTITY,
            to_world: Affine2::IDENTITY,
            cells_per_unit: Vec2::ONE,
            cell_size: 1.0,
            view_hash: view.hash(),
            body_width: view.size,
            split: view.split,
            cheap_cells: grid.count_cheap_cells(),
            links: Links::default(),
            grid,
            nearest_open: OnceLock::new(),
            areas: OnceLock::new(),
            joined_areas: OnceLock::new(),
        }
    }

    /// Works like [`Self::edit`] for a map that follows outlines.
    pub fn edit_free_space(
        &mut self,
        cell: IVec2,
        new: ViewCell,
        space: Option<FreeSpace>,
    ) -> Option<usize> {
        let index = self.grid.index(cell)?;
        if self.free_space.get(index) == space.as_ref() && new.is_at(&self.grid, index) {
            return None;
        }
        self.areas.take();
        self.free_space.set(index, space);
        let new_wall = self.edit(cell, |grid| new.store(grid, cell));
        self.update_wall_bits(Region::of_cell(cell));
        new_wall
    }

    /// Lets `change` edit one cell. Returns the index of that cell if it was open and is solid now.
    pub fn edit(&mut self, cell: IVec2, change: impl FnOnce(&mut Grid)) -> Option<usize> {
        let index = self.grid.index(cell)?;
        let was_solid = self.grid.solids()[index];
        self.cheap_cells -= usize::from(self.grid.cost_at(index) < 1.0);
        change(&mut self.grid);
        self.cheap_cells += usize::from(self.grid.cost_at(index) < 1.0);
        self.joined_areas.take();
        if self.grid.solids()[index] == was_solid {
            return None;
        }
        match self.radius {
            Some(_) => self.update_wall_bits(Region::of_cell(cell)),
            None => mark_one_solid(&self.grid, cell, &mut self.walls),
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

    /// Returns the indices of the cells that are solid and were open in `old`, in ascending order.
    pub fn walls_added_since(&self, old: &Self) -> Vec<usize> {
        let mut new_walls = Vec::new();
        for (own, before) in self.grid.shared_rows(&old.grid) {
            let (now, then) = (&self.grid.solids()[own.clone()], &old.grid.solids()[before]);
            if now != then {
                let added = own
                    .zip(now.iter().zip(then))
                    .filter(|&(_, (&now, &then))| now && !then);
                new_walls.extend(added.map(|(index, _)| index));
            }
        }
        new_walls
    }

    /// Debug builds use this to check a map that kept old cells against one that was derived afresh.
    pub fn has_same_cells(&self, other: &Self) -> bool {
        self.grid.fingerprint() == other.grid.fingerprint()
            && self.walls == other.walls
            && self.free_space.iter().eq(other.free_space.iter())
    }

    /// Lays the grid in local coordinates that have their zero at `origin`.
    pub fn place(&mut self, cell_to_world: Affine2, origin: DVec2) {
        let shift = self.center_shift().as_dvec2();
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

    /// The centre of a body that is an even number of cells wide lies between two cells.
    pub fn center_shift(&self) -> Vec2 {
        ((self.body_width + 1) % 2).as_vec2() * 0.5
    }

    /// Returns the radius of the widest body that the map serves, in its own cells.
    pub fn radius_in_cells(&self) -> f32 {
        self.radius
            .unwrap_or(self.body_width.max_element() as f32 / 2.0)
    }

    /// Converts a local position to the cells of the grid.
    #[inline]
    pub fn grid_point(&self, position: Vec2) -> Vec2 {
        self.to_cells.transform_point2(position) + self.to_grid().as_vec2()
    }

    /// Returns the bounds of the map, in local coordinates.
    pub fn bounds(&self) -> Bounds {
        self.bounds_between(IVec2::ONE, self.map_size() - 1)
    }

    /// Returns the point nearest to `position` that is `margin` cells inside the edge of the map, or
    /// `None` if `position` is that far inside already.
    pub fn pulled_inside(&self, position: Vec2, margin: f32) -> Option<Vec2> {
        let point = self.to_cells.transform_point2(position);
        let inside = Self::kept_off_edge(point, self.map_size().as_vec2(), margin);
        (inside != point).then(|| self.to_world.transform_point2(inside))
    }

    /// Moves a point in cell space to at least `margin` cells inside the edge of a map of this `size`.
    #[inline]
    pub fn kept_off_edge(point: Vec2, size: Vec2, margin: f32) -> Vec2 {
        let first = (size / 2.0).min(Vec2::splat(1.0 + margin));
        point.clamp(first, size - first)
    }

    /// Returns the local bounds of a rectangle in cell space.
    pub fn bounds_between(&self, near: IVec2, far: IVec2) -> Bounds {
        let corners =
            [near, far, far.with_x(near.x), far.with_y(near.y)].map(|corner| corner.as_vec2());
        let corners = corners.map(|corner| Bounds::at(self.to_world.transform_point2(corner)));
        corners.into_iter().fold(Bounds::EMPTY, Bounds::union)
    }

    /// Returns the size of the padded layout, which has a solid border of one cell.
    pub fn size(&self) -> IVec2 {
        self.grid.region().size() + 2
    }

    /// Returns the size of the first sheet with its border.
    #[inline]
    pub fn map_size(&self) -> IVec2 {
        self.grid.map_region().size() + 2
    }

    /// Returns the offset from the padded layout to the grid's own coordinates.
    #[inline]
    pub fn to_grid(&self) -> IVec2 {
        self.grid.region().origin() - 1
    }

    /// Returns the sheet that a row of the padded layout belongs to.
    #[inline]
    pub fn sheet_of(&self, cell: IVec2) -> usize {
        self.grid.sheets().sheet_of(cell.y + self.to_grid().y)
    }

    /// Returns the cell of the first sheet that lies over or under `cell`.
    #[inline]
    pub fn on_map(&self, cell: IVec2) -> IVec2 {
        match self.grid.sheets().is_single() {
            true => cell,
            false => cell - self.grid.sheets().shift(self.sheet_of(cell)),
        }
    }

    /// Returns whether `cell` is inside the border and not between two sheets.
    pub fn is_on_a_sheet(&self, cell: IVec2) -> bool {
        self.grid
            .index_on(self.sheet_of(cell), self.on_map(cell) + self.to_grid())
            .is_some()
    }

    #[inline(always)]
    pub fn owner(&self, cell: IVec2) -> Owner {
        self.grid.owner_at(self.index(cell))
    }

    /// Returns the sheets that own the cells next to `cell` and those `reach` cells from it, as bits.
    #[inline]
    pub fn sheets_around(&self, cell: IVec2, reach: IVec2) -> u64 {
        let sheets_at = |reach: IVec2| {
            let owners = AROUND
                .iter()
                .map(|&offset| self.owner(self.clamp_inside(cell + offset * reach)));
            owners
                .filter(|owner| owner.is_shared())
                .filter_map(Owner::sheet)
                .fold(0, |bits, sheet| bits | 1 << sheet)
        };
        sheets_at(IVec2::ONE)
            | if reach == IVec2::ONE {
                0
            } else {
                sheets_at(reach.min(IVec2::splat(COPY_DEPTH as i32)))
            }
    }

    /// Returns the cell that owns the floor of `cell`, which is `cell` unless it holds a copy.
    #[inline]
    pub fn owner_of(&self, cell: IVec2) -> IVec2 {
        self.grid.owner_of(cell + self.to_grid()) - self.to_grid()
    }

    /// Returns the cell of the padded layout that holds `position`, or the nearest border cell.
    #[inline]
    pub fn cell(&self, position: Vec2) -> IVec2 {
        // After the clamp, truncating gives the same result as `floor`, and it needs no function
        // call.
        let cell = self.to_cells.transform_point2(position).as_ivec2();
        cell.clamp(IVec2::ZERO, self.size() - 1)
    }

    /// Returns the cell nearest to `cell` that is inside the border.
    #[inline]
    pub fn clamp_inside(&self, cell: IVec2) -> IVec2 {
        cell.clamp(IVec2::ONE, self.size() - 2)
    }

    pub fn index(&self, cell: IVec2) -> usize {
        cell.y as usize * self.grid.stride() + cell.x as usize
    }

    /// Returns whether `position` is in an open cell, and not behind a wall that runs through it.
    #[inline]
    pub fn is_open(&self, position: Vec2) -> bool {
        let cell = self.cell(position);
        let is_reached = |space: &FreeSpace| {
            space.reaches(self.to_cells.transform_point2(position) - cell.as_vec2())
        };
        self.is_open_cell(cell) && self.free_space.get(self.index(cell)).is_none_or(is_reached)
    }

    /// Returns whether `position` is in a cell that is solid on every layer, and not on the floor of its
    /// outline.
    #[inline]
    pub fn is_in_wall(&self, position: Vec2) -> bool {
        let (cell, grid) = (self.cell(position), &self.grid);
        let is_floor = |outline: &Outline| {
            outline.covers(self.to_cells.transform_point2(position) - cell.as_vec2())
        };
        grid.is_wall_at(self.index(cell))
            && !grid.outline_at(self.index(cell)).is_some_and(is_floor)
    }

    /// Returns whether a body can walk from a cell to its neighbour on one of the first four sides of [`AROUND`].
    #[inline(always)]
    pub fn leads_on(&self, index: usize, side: usize) -> bool {
        self.walls[index] >> side & 1 == 0
    }

    #[inline(always)]
    pub fn is_near_wall(&self, index: usize) -> bool {
        (self.walls[index] != 0) | self.free_space.contains(index)
    }

    /// Returns the samples of a side at which a body can cross it, as bits.
    #[inline(always)]
    pub fn gate(&self, index: usize, side: usize) -> u32 {
        gate(&self.grid, &self.free_space, index, side)
    }

    /// Returns the offset to `position` from the nearest point of each barrier of its cell, in cell space.
    #[inline]
    pub(super) fn offsets_from_barriers(&self, position: Vec2) -> impl Iterator<Item = Vec2> {
        let cell = self.cell(position);
        let local = self.to_cells.transform_point2(position) - cell.as_vec2();
        let space = self.free_space.get(self.index(cell));
        let barriers = space.into_iter().flat_map(|space| &space.barriers);
        barriers.map(move |barrier| barrier.offset_to(local))
    }

    /// Returns the distance in world units that a body at `position` can move before it touches a barrier.
    pub fn room_at(&self, position: Vec2) -> f32 {
        let distance = self
            .offsets_from_barriers(position)
            .map(Vec2::length)
            .reduce(f32::min);
        distance
            .zip(self.radius)
            .map_or(1.0, |(distance, radius)| distance - radius)
            * self.cell_size
    }

    /// Returns `position` if it is on open ground, and otherwise the nearest open point, if any.
    pub fn nearest_open_point(&self, position: Vec2) -> Option<Vec2> {
        if self.is_open(position) {
            return Some(position);
        }
        nearest_of(self.ground_around(position), position).or_else(|| {
            let nearest = self.nearest_open.get_or_init(|| self.find_nearest_open());
            let index = nearest[self.index(self.cell(position))];
            (index != NO_CELL).then(|| self.point_in(self.grid.padded_at(index as usize), position))
        })
    }

    /// Returns the nearest point of each open cell within [`NEARBY`] cells of a body at `position`. Points
    /// behind a barrier count only if there are no others.
    pub fn ground_around(&self, position: Vec2) -> impl Iterator<Item = Vec2> {
        let point = self.to_cells.transform_point2(position);
        let (cell, corner) = (point.floor().as_ivec2(), point.floor());
        let reach = self.body_width / 2 + NEARBY * self.split + self.radius.unwrap_or(0.0) as i32;
        let all = move || {
            block(-reach, reach * 2 + 1)
                .map(move |offset| cell.saturating_add(offset))
                .filter(|&cell| self.is_open_cell(cell))
                .map(move |cell| self.point_in(cell, position))
        };
        let is_in_front = move |space: &FreeSpace, other: Vec2| {
            space
                .first_crossing(Segment::new(
                    point - corner,
                    self.to_cells.transform_point2(other) - corner,
                ))
                .is_none()
        };
        let space = self.free_space.get(self.index(self.cell(position)));
        let space = space.filter(|space| all().any(|other| is_in_front(space, other)));
        all().filter(move |&other| space.is_none_or(|space| is_in_front(space, other)))
    }

    pub fn is_open_cell(&self, cell: IVec2) -> bool {
        let inside = cell.as_uvec2().cmplt(self.size().as_uvec2()).all();
        inside && !self.grid.solids()[self.index(cell)]
    }

    /// Returns a point of `cell` near to `position` that is a quarter of a cell from its sides, or else
    /// clear of its barriers.
    pub fn point_in(&self, cell: IVec2, position: Vec2) -> Vec2 {
        let nearest = self.nearest_point(cell, position, 0.25);
        let Some(space) = self
            .free_space
            .get(self.index(cell))
            .filter(|space| space.is_open())
        else {
            return nearest;
        };
        let start = self.to_cells.transform_point2(nearest) - cell.as_vec2();
        let fits = |&point: &Vec2| {
            space.is_clear(point, self.radius.unwrap_or_default()) && space.reaches(point)
        };
        let point = [0.0, 0.25, 0.5, 0.75]
            .map(|share| start.lerp(space.inner_point, share))
            .into_iter()
            .find(fits);
        let point = point
            .unwrap_or(space.inner_point)
            .clamp(Vec2::splat(0.01), Vec2::splat(0.99));
        self.to_world.transform_point2(cell.as_vec2() + point)
    }

    /// Returns the point of `cell` nearest to `position` that is `inset` cells from its sides.
    pub fn nearest_point(&self, cell: IVec2, position: Vec2, inset: f32) -> Vec2 {
        let (point, corner) = (self.to_cells.transform_point2(position), cell.as_vec2());
        (self.to_world).transform_point2(point.clamp(corner + inset, corner + (1.0 - inset)))
    }

    /// Returns a number that all connected open cells share, or `None` in a wall.
    pub fn area_at(&self, position: Vec2) -> Option<u32> {
        let grid = &self.grid;
        let joins = |index: usize| [0, 2].map(|side| self.leads_on(index, side));
        let find = || match self.radius {
            Some(_) => Areas::with_thin_walls(grid.solids(), grid.stride(), joins),
            None => Areas::new(grid.solids(), grid.stride(), grid.lattice().sides()),
        };
        let areas = self.areas.get_or_init(find);
        let joined =
            (self.joined_areas).get_or_init(|| JoinedAreas::new(grid, areas, std::iter::empty()));
        joined.area(areas, self.index(self.cell(position)))
    }

    /// Renews the bits of the cells in `changed` and of their neighbours.
    pub(super) fn update_wall_bits(&mut self, changed: Region) {
        let grid = &self.grid;
        let rows = |reach: i32| grid.rows_in(changed.grown_within(reach, grid.region()));
        rows(1).for_each(|row| mark_solid_neighbours(grid, row, &mut self.walls));
        if self.radius.is_some() {
            (rows(2).flatten())
                .for_each(|index| mark_thin_walls(grid, &self.free_space, index, &mut self.walls));
        }
    }

    /// Returns the index of the nearest open cell for every cell, by a breadth-first search.
    fn find_nearest_open(&self) -> Vec<u32> {
        let solids = self.grid.solids();
        let own = |(index, &solid): (usize, &bool)| if solid { NO_CELL } else { index as u32 };
        let mut nearest: Vec<u32> = solids.iter().enumerate().map(own).collect();
        let by_a_wall = |&index: &usize| !solids[index] && self.walls[index] != 0;
        let mut queue: VecDeque<usize> = (0..solids.len()).filter(by_a_wall).collect();
        while let Some(index) = queue.pop_front() {
            let cell = self.grid.padded_at(index);
            for offset in &AROUND[..4] {
                let beside = (cell + offset).clamp(IVec2::ZERO, self.size() - 1);
                let next = self.index(beside);
                if nearest[next] == NO_CELL && self.sheet_of(beside) == self.sheet_of(cell) {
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

/// This holds the positions of eight agents on the grid.
#[derive(Clone, Copy)]
pub struct CellPositions<S: Simd> {
    /// `x` and `y` give the cell. A position outside the grid gets the nearest cell inside the
    /// border.
    pub x: Ints<S>,
    pub y: Ints<S>,
    pub index: Ints<S>,
    /// This is the position relative to that cell, from 0 to 1 inside it.
    pub local: Vectors<S>,
}

impl WallMap {
    #[inline(always)]
    pub fn cell_positions<S: Simd>(&self, position: Vectors<S>) -> CellPositions<S> {
        let point = position.transform_points(&self.to_cells);
        let last = (self.size() - 2).as_vec2();
        let corner = Vectors {
            x: point.x.floor().max(1.0).min(last.x),
            y: point.y.floor().max(1.0).min(last.y),
        };
        let (x, y): (Ints<S>, Ints<S>) = (corner.x.to_int(), corner.y.to_int());
        CellPositions {
            x,
            y,
            index: y * self.size().x + x,
            local: point - corner,
        }
    }
}
