//! Which breakable wall stands in an agent's way.

use glam::{IVec2, Vec2};

use crate::crowd::ground::maps::GroundMaps;
use crate::crowd::ground::passages::Passage;
use crate::crowd::plane::circle::Circle;
use crate::grid::block;

/// A way leads across a side of its cell if at least this much of its direction does.
const LEAST_LEAN: f32 = 0.3;
/// In cells. One that leans on a wall is this near to it, whatever its range.
const SLACK: f32 = 0.1;

/// The cell, in the grid's own coordinates, that `body` has to break to go on along `way`, which is
/// in cell space; and the middle of that cell. `None` unless it is within `range`.
pub fn wall_to_break(
    ground: &GroundMaps,
    passage: Passage,
    body: Circle,
    way: Vec2,
    range: f32,
) -> Option<(IVec2, Vec2)> {
    let (map, plan, plain) = (
        ground.map(passage),
        ground.map(passage.planning()),
        ground.plain(),
    );
    let (own, main) = (map.cell(body.center), way.abs().max_position());
    let next_along = |axis: usize| own + IVec2::AXES[axis] * way[axis].signum() as i32;
    let mut axes = [main, 1 - main]
        .into_iter()
        .filter(|&axis| way[axis].abs() >= LEAST_LEAN);
    let next =
        axes.find_map(|axis| Some(next_along(axis)).filter(|&next| plan.is_open_cell(next)))?;
    if map.is_open_cell(next) {
        return None;
    }
    let point = map.to_cells.transform_point2(body.center);
    let to_side = point.clamp(next.as_vec2(), next.as_vec2() + 1.0) - point;
    // The walls of a wide body have grown by all but one cell of it.
    let cells = to_side.abs() + (map.body_width - 1).as_vec2() * 0.5 - SLACK;
    let axis = (next - own).abs().max_position();
    if cells[axis] / map.cells_per_unit[axis] > body.radius + range {
        return None;
    }
    let to_grid = plain.grid.region().origin() - 1;
    let middle = |cell: IVec2| {
        plain
            .to_world
            .transform_point2((cell - to_grid).as_vec2() + 0.5)
    };
    let covered = block(passage.first_covered(next + to_grid), passage.size());
    let walls = covered
        .filter(|&cell| plain.grid.layers(cell) & passage.layers == 0)
        .map(|cell| (cell, middle(cell)));
    walls.min_by(|(_, a), (_, b)| {
        a.distance_squared(body.center)
            .total_cmp(&b.distance_squared(body.center))
    })
}
