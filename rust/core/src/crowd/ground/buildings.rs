//! Finds buildings, and the ground from which they are attacked.
//!
//! A *building* is a breakable cell that has a team. A large target whose centre is deep in a wall
//! is treated in the same way. All positions must have been moved to their sheets.

use glam::{IVec2, Vec2};

use super::maps::GroundMaps;
use super::wall_map::WallMap;
use crate::crowd::geometry::circle::Circle;
use crate::grid::block;

/// A line that ends this many cells inside a cell tells which cell it has reached.
pub const INSET: f32 = 0.03;
/// The walls within this many radii of a walled target's centre belong to it, so that a square
/// building is covered up to its corners.
pub const TARGET_CORNER: f32 = 1.45;
/// They are at most this many cells from the centre.
const LARGEST_TARGET: f32 = 256.0;

impl GroundMaps {
    /// Returns whether another team than `team` has buildings.
    #[inline]
    pub fn has_enemy_buildings(&self, team: i64) -> bool {
        self.plain().grid.building_teams().any(|own| own != team)
    }

    /// Returns the nearest visible building that `team` does not own and that is within `range` of
    /// `position`, with its nearest point.
    pub fn nearest_enemy_building(
        &self,
        team: i64,
        position: Vec2,
        range: f32,
    ) -> Option<(IVec2, Vec2)> {
        let map = self.plain();
        let (point, reach) = (
            map.to_cells.transform_point2(position),
            range * map.cells_per_unit,
        );
        let area = [point - reach, point + reach]
            .map(|corner| map.clamp_inside(corner.as_ivec2()) + map.to_grid());
        let nearest_where = |accepts: &dyn Fn(IVec2) -> bool| {
            let mut best = (range, None::<[i32; 2]>);
            self.buildings.visit_enemies(team, area, |cell| {
                let distance = map
                    .nearest_point(cell - map.to_grid(), position, 0.0)
                    .distance(position);
                let found = (distance, Some(cell.to_array()));
                if found < best && accepts(cell) {
                    best = found;
                }
            });
            best.1.map(IVec2::from)
        };
        let is_seen = |cell: IVec2| self.sees_cell(position, cell - map.to_grid());
        // Lines of sight are expensive, and the nearest building is rarely hidden.
        let nearest = nearest_where(&|_| true)?;
        let cell = if is_seen(nearest) {
            nearest
        } else {
            nearest_where(&|cell| self.is_exposed(cell) && is_seen(cell))?
        };
        Some((cell, map.nearest_point(cell - map.to_grid(), position, 0.0)))
    }

    /// Returns whether the first wall toward a cell of the plain map is that cell.
    pub fn sees_cell(&self, position: Vec2, cell: IVec2) -> bool {
        let point = self.plain().nearest_point(cell, position, INSET);
        let slack = 4.0 * INSET * self.plain().cell_size;
        (self.wall_in_sight(position, point, 1.0))
            .is_none_or(|share| (1.0 - share) * point.distance(position) <= slack)
    }

    /// Returns whether a cell of the grid has a side that is not against a wall.
    fn is_exposed(&self, cell: IVec2) -> bool {
        let map = self.plain();
        let index = map.index(cell - map.to_grid());
        map.grid.has_layers()
            || map.grid.has_outlines()
            || (0..4).any(|side| map.leads_on(index, side))
    }

    /// Returns whether `target` is so large, and so deep in a wall, that the wall is its body.
    #[inline]
    pub fn is_walled_in(&self, Circle { center, radius }: Circle) -> bool {
        let map = self.plain();
        let is_in_wall = |offset: Vec2| {
            let point = center + offset * radius / 2.0;
            map.is_on_a_sheet(map.cell(point)) && map.is_in_wall(point)
        };
        radius >= map.cell_size
            && [Vec2::ZERO, Vec2::X, Vec2::Y, Vec2::NEG_X, Vec2::NEG_Y]
                .into_iter()
                .all(is_in_wall)
    }

    /// Returns the cells of the grid that are the body of a target that [is walled
    /// in](Self::is_walled_in).
    pub fn walls_of(&self, target: Circle) -> impl Iterator<Item = IVec2> {
        let (map, radius) = (self.plain(), target.radius * TARGET_CORNER);
        let reach = (radius * map.cells_per_unit)
            .min(Vec2::splat(LARGEST_TARGET))
            .as_ivec2()
            + 1;
        let [first, last] =
            [-reach, reach].map(|offset| map.clamp_inside(map.cell(target.center) + offset));
        let is_part = move |&cell: &IVec2| {
            map.grid.is_wall_at(map.index(cell))
                && map
                    .nearest_point(cell, target.center, 0.5)
                    .distance(target.center)
                    <= radius
        };
        block(first, last - first + 1)
            .filter(is_part)
            .map(|cell| cell + map.to_grid())
    }

    /// Calls `visit` with each point of `map` from which a body touches a cell of the grid, and
    /// with the point that it then faces.
    pub fn visit_sides(&self, map: &WallMap, cell: IVec2, visit: &mut dyn FnMut(Vec2, Vec2)) {
        if !self.is_exposed(cell) {
            return;
        }
        let (plain, in_plain) = (self.plain(), cell - self.plain().to_grid());
        let center = plain.nearest_point(in_plain, Vec2::ZERO, 0.5);
        if map.is_open(center) {
            return visit(center, center);
        }
        let reach = map.radius_in_cells() as i32 + 1;
        let around = block(
            cell * map.split - map.to_grid() - reach,
            IVec2::splat(map.split + 2 * reach),
        );
        for side in
            around.filter(|&side| map.is_open_cell(side) && map.is_near_wall(map.index(side)))
        {
            let middle = map.nearest_point(side, center, 0.5);
            let surface = plain.nearest_point(in_plain, middle, 0.0);
            // A cell at a corner may be walled off on both sides.
            let is_beside = map
                .to_cells
                .transform_vector2(surface - middle)
                .abs()
                .min_element()
                < INSET;
            if is_beside && (reach == 1 && map.radius.is_none() || self.sees_cell(middle, in_plain))
            {
                visit_side(map, side, surface, visit);
            }
        }
    }
}

/// The distance must fall all the way to the wall, or the back rows would crush the front row. So
/// the cell behind the `surface` of the wall is a source too.
fn visit_side(map: &WallMap, side: IVec2, surface: Vec2, visit: &mut dyn FnMut(Vec2, Vec2)) {
    let nearest = map.nearest_point(side, surface, INSET);
    visit(nearest, surface);
    let toward = map
        .to_cells
        .transform_vector2(surface - nearest)
        .normalize_or_zero()
        .round()
        .as_ivec2();
    if map.radius.is_none() && !map.is_open_cell(side + toward) {
        let behind = map.nearest_point(side + toward, surface, 0.5);
        visit(behind, behind);
    }
}
