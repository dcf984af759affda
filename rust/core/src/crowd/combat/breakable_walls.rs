//! Finds the breakable wall that blocks an agent's path.

use glam::{IVec2, Vec2};

use crate::crowd::geometry::circle::Circle;
use crate::crowd::ground::footprint::Footprint;
use crate::crowd::ground::maps::GroundMaps;
use crate::crowd::ground::neighbours::side_toward;
use crate::crowd::ground::wall_map::{WallMap, nearest_of};
use crate::crowd::routing::route::Route;
use crate::grid::block;

/// A path leads into a wall if its direction has at least this component toward the wall.
const MIN_INTO_WALL: f32 = 0.3;
/// An agent within this many cells of a wall counts as touching it, whatever its attack range.
const SLACK: f32 = 0.03;
/// A path with at most this many cells left has reached the cell of its goal.
const AT_GOAL: f32 = 1.0;
/// A path is followed through at most this many cells.
const MAX_STEPS: f32 = 1024.0;

/// Searches along the path of one agent, on a grid that has breakable cells.
pub struct WallSearch<'a> {
    pub ground: &'a GroundMaps,
    pub footprint: Footprint,
    pub route: Route<'a>,
    pub body: Circle,
    pub wall_radius: f32,
}

impl WallSearch<'_> {
    /// Returns the cell that the agent has to break next, in the grid's coordinates, with the
    /// nearest point of that cell and the gap to it. Returns `None` if the cell is hidden or the
    /// gap is more than `range`.
    pub fn wall_within(&self, range: f32) -> Option<(IVec2, Vec2, f32)> {
        let (map, plain) = (self.ground.map(self.footprint), self.ground.plain());
        let Circle { center, radius } = self.body;
        let blocked = self
            .follow_path(range + radius.max(self.wall_radius))
            .err()?;
        let to_grid = plain.grid.region().origin() - 1;
        let in_grid =
            (blocked + map.grid.region().origin() - 1).div_euclid(IVec2::splat(map.split));
        let view = self.ground.view_of(self.footprint);
        // Among outlines, a closed cell also closes the rest of its doorway.
        let reach = view.radius.map_or(0, |radius| radius as i32 + 2);
        let walls = block(in_grid - view.anchor - reach, view.size + 2 * reach)
            .filter(|&cell| {
                plain.grid.layers(cell) & self.footprint.layers == 0
                    && plain
                        .grid
                        .breaking_cost(cell, Some(self.footprint.team))
                        .is_some()
            })
            .map(|cell| cell - to_grid);
        // The point lies just inside the cell, so that it tells which cell it belongs to.
        let points = walls.map(|cell| plain.nearest_point(cell, center, SLACK));
        let point = nearest_of(points, center)?;

        // Walls are grown for a wide body, so it may be stopped before it touches the cell.
        let to_blocked = map.nearest_point(blocked, center, 0.0).distance(center);
        let walk = match map.radius {
            Some(_) => map.room_at(center).max(to_blocked - map.cell_size),
            None => {
                to_blocked - (map.clearance(self.wall_radius) / map.cells_per_unit).max_element()
            }
        };
        let slack = SLACK * plain.cell_size;
        let gap = (point.distance(center) - radius).min(walk) - slack;
        (gap <= range && (gap <= 0.0 || self.ground.sees_cell(center, plain.cell(point))))
            .then(|| (plain.cell(point) + to_grid, point, gap.max(0.0)))
    }

    /// Returns whether the path reaches its goal without crossing a breakable cell.
    pub fn has_open_path(&self) -> bool {
        let map = self.ground.map(self.footprint);
        let length_from = |position| {
            let path = self.route.cell_path_at(position);
            path.map_or(f32::INFINITY, |(_, length)| length)
        };
        let end = self.follow_path(2.0 * length_from(self.body.center));
        end.is_ok_and(|end| {
            length_from(map.point_in(end, self.body.center)) <= AT_GOAL * map.cell_size
        })
    }

    /// Follows the path for about `length`, and returns the last cell in the coordinates of the
    /// wall map. The error is the first cell that the agent plans to cross but cannot enter.
    fn follow_path(&self, length: f32) -> Result<IVec2, IVec2> {
        let map = self.ground.map(self.footprint);
        let plan = self.ground.map(self.footprint.planning());
        let mut cell = map.cell(self.body.center);
        let mut point = map.to_cells.transform_point2(self.body.center);
        let mut length_left = length * map.cells_per_unit.max_element() + 1.0;
        for _ in 0..(2.0 * length_left).min(MAX_STEPS) as u32 {
            let direction = self.route.direction_in(cell).unwrap_or_default();
            let step = direction.signum().as_ivec2();
            let exits = ((cell + step.max(IVec2::ZERO)).as_vec2() - point).abs() / direction.abs();
            let next_along = |axis: usize| cell + IVec2::AXES[axis] * step[axis];
            let is_open = |map: &WallMap, axis: usize| {
                map.leads_on(map.index(cell), side_toward(axis, direction[axis]))
            };
            let leads_on = |&axis: &usize| {
                let least = if is_open(map, axis) {
                    0.0
                } else {
                    MIN_INTO_WALL
                };
                direction[axis].abs() > least && is_open(plan, axis)
            };
            let first = usize::from(exits.y < exits.x);
            let Some(axis) = [first, 1 - first].into_iter().find(leads_on) else {
                break;
            };
            if !is_open(map, axis) {
                return Err(next_along(axis));
            }
            let exit =
                (point + direction * exits[axis]).clamp(cell.as_vec2(), cell.as_vec2() + 1.0);
            length_left -= exit.distance(point);
            (cell, point) = (next_along(axis), exit);
            if length_left < 0.0 {
                break;
            }
        }
        Ok(cell)
    }
}
