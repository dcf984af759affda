//! Finds the floor that a body stands on once it has come down.

use glam::{IVec2, Vec2};

use super::space::Space;
use crate::crowd::ground::footprint::Footprint;
use crate::crowd::ground::maps::GroundMaps;
use crate::grid::block;

/// A body that cannot stand where it lands looks this many cells of the grid around for a floor.
const SEARCH_CELLS: i32 = 8;

/// Returns the sheet on which a body at `position` and `height` can stand.
pub fn sheet_to_stand_on(
    space: Space,
    footprint: Footprint,
    position: Vec2,
    height: f32,
) -> Option<u32> {
    let Some(ground) = space.ground else {
        return Some(0);
    };
    let is_level = |floor: f32| (floor - height).abs() <= space.step();
    floors_at(ground, footprint, position).find(|&sheet| is_level(space.floor_at(position, sheet)))
}

/// Returns the nearest point that a body can slide and drop to, with its sheet. If a wall is in the
/// way of all of them, it returns any free ground.
pub fn nearest_floor(
    space: Space,
    footprint: Footprint,
    position: Vec2,
    height: f32,
) -> Option<(Vec2, u32)> {
    let ground = space.ground?;
    let map = ground.map(footprint);
    let (own, cells) = (
        map.to_cells.transform_point2(position).floor().as_ivec2(),
        SEARCH_CELLS * map.split,
    );
    let floor_in = |cell: IVec2| {
        let center = map.to_world.transform_point2(cell.as_vec2() + 0.5);
        let under = space.gap_at(center, height).floor;
        let sheet = sheet_to_stand_on(space, footprint, center, under)?;
        (under <= height + space.step() && space.is_line_clear(position, center, height))
            .then_some((center, sheet))
    };
    let in_ring = |ring: i32| {
        let square = block(IVec2::splat(-ring), IVec2::splat(2 * ring + 1));
        let floors = square
            .filter(|offset| offset.abs().max_element() == ring)
            .filter_map(|offset| floor_in(own.saturating_add(offset)));
        floors.min_by(|a, b| {
            a.0.distance_squared(position)
                .total_cmp(&b.0.distance_squared(position))
        })
    };
    (0..=cells + map.radius_in_cells() as i32)
        .find_map(in_ring)
        .or_else(|| {
            ground.free_ground(
                footprint,
                position,
                ground.sheet_at(position, Some(space.in_grid_unit(height))),
            )
        })
}

/// Returns the sheets that own a floor at `position` which is open to `footprint`.
fn floors_at(
    ground: &GroundMaps,
    footprint: Footprint,
    position: Vec2,
) -> impl Iterator<Item = u32> {
    let map = ground.map(footprint);
    (0..map.grid.sheets().count() as u32).filter(move |&sheet| {
        let on_sheet = ground.on_sheet(position, sheet);
        map.is_open(on_sheet) && map.owner(map.cell(on_sheet)).sheet() == Some(sheet as usize)
    })
}
