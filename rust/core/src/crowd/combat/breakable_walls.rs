//! Which breakable wall stands in an agent's way.

use glam::{IVec2, Vec2};

use crate::crowd::geometry::circle::Circle;
use crate::crowd::ground::footprint::Footprint;
use crate::crowd::ground::maps::GroundMaps;
use crate::crowd::ground::wall_map::nearest_of;
use crate::crowd::routing::route::Route;
use crate::grid::block;

/// A way leads into a wall if at least this much of its direction does.
const LEAST_LEAN: f32 = 0.3;
/// In cells. One that leans on a wall is this near to it, whatever its range.
const SLACK: f32 = 0.03;
/// In cells. A way with no more than this left is in the cell of its goal.
const AT_GOAL: f32 = 1.0;
/// A way is followed through at most this many cells.
const MOST_STEPS: f32 = 1024.0;

/// An agent on a grid that has breakable cells.
pub struct Breaker<'a> {
    pub ground: &'a GroundMaps,
    pub footprint: Footprint,
    pub route: Route<'a>,
    pub body: Circle,
    pub wall_radius: f32,
}

impl Breaker<'_> {
    /// The cell that it has to break next, in the grid's own coordinates, the nearest point of that
    /// cell, and the gap to it. `None` unless the agent can see it and the gap is at most `range`.
    pub fn wall_within(&self, range: f32) -> Option<(IVec2, Vec2, f32)> {
        let (map, plain) = (self.ground.map(self.footprint), self.ground.plain());
        let Circle { center, radius } = self.body;
        let barred = self.follow_way(range + radius.max(self.wall_radius));
        if map.is_open_cell(barred) {
            return None;
        }
        let to_grid = plain.grid.region().origin() - 1;
        let in_grid = (barred + map.grid.region().origin() - 1).div_euclid(IVec2::splat(map.split));
        let view = self.footprint.view(&plain.grid);
        let walls = block(in_grid - to_grid - view.anchor, view.size)
            .filter(|&cell| plain.grid.layers(cell + to_grid) & self.footprint.layers == 0);
        // Just inside the cell, so that the point tells which cell it is.
        let point = nearest_of(
            walls.map(|cell| plain.nearest_point(cell, center, SLACK)),
            center,
        )?;

        // The walls of a wide body have grown, so it may be stopped before it touches the cell.
        let clearance = (map.clearance(self.wall_radius) / map.cells_per_unit).max_element();
        let walk = map.nearest_point(barred, center, 0.0).distance(center) - clearance;
        let slack = SLACK * plain.cell_size;
        let gap = (point.distance(center) - radius).min(walk) - slack;
        let is_hidden = || {
            let wall = self.ground.sight().wall_between(center, point);
            wall.is_some_and(|share| (1.0 - share) * point.distance(center) > 4.0 * slack)
        };
        (gap <= range && (gap <= 0.0 || !is_hidden()))
            .then(|| (plain.cell(point) + to_grid, point, gap.max(0.0)))
    }

    /// Whether its way leads to its goal through no breakable cell.
    pub fn has_open_way(&self) -> bool {
        let map = self.ground.map(self.footprint);
        let length_from = |position| {
            self.route
                .rough_way_at(position)
                .map_or(f32::INFINITY, |way| way.1)
        };
        let end = self.follow_way(2.0 * length_from(self.body.center));
        let left = length_from(map.point_in(end, self.body.center));
        map.is_open_cell(end) && left <= AT_GOAL * map.cell_size
    }

    /// Follows its way for about `length`, or into the first cell that it plans through and cannot
    /// enter. Returns the last cell, in cell space.
    fn follow_way(&self, length: f32) -> IVec2 {
        let map = self.ground.map(self.footprint);
        let plan = self.ground.map(self.footprint.planning());
        let mut cell = map.cell(self.body.center);
        let mut point = map.to_cells.transform_point2(self.body.center);
        let mut length_left = length * map.cells_per_unit.max_element() + 1.0;
        for _ in 0..(2.0 * length_left).min(MOST_STEPS) as u32 {
            let way = self.route.direction_in(cell).unwrap_or_default();
            let step = way.signum().as_ivec2();
            let exits = ((cell + step.max(IVec2::ZERO)).as_vec2() - point).abs() / way.abs();
            let next_along = |axis: usize| cell + IVec2::AXES[axis] * step[axis];
            let leads_on = |&axis: &usize| {
                let next = next_along(axis);
                let least = if map.is_open_cell(next) {
                    0.0
                } else {
                    LEAST_LEAN
                };
                way[axis].abs() > least && plan.is_open_cell(next)
            };
            let first = usize::from(exits.y < exits.x);
            let Some(axis) = [first, 1 - first].into_iter().find(leads_on) else {
                break;
            };
            let exit = (point + way * exits[axis]).clamp(cell.as_vec2(), cell.as_vec2() + 1.0);
            length_left -= exit.distance(point);
            (cell, point) = (next_along(axis), exit);
            if !map.is_open_cell(cell) || length_left < 0.0 {
                break;
            }
        }
        cell
    }
}
