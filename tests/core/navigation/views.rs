//! Tests that the field of view agrees with the lines of sight.

use shamble_core::grid::Grid;

use crate::oracle::GridGenerator;
use crate::tactics::hexagons;
use crate::{cell, level};

#[test]
fn a_cell_is_visible_if_there_is_a_line_of_sight_either_way() {
    for seed in 0..300 {
        let (mut generator, is_hexagonal) = (GridGenerator::new(seed, false), seed % 2 == 1);
        let grid = generator.grid_of(cell(23, 19));
        let grid = if is_hexagonal { hexagons(&grid) } else { grid };
        let (from, radius) = (
            generator.cell(&grid),
            [0.0, 1.0, 5.5, 9.0, f32::INFINITY][seed as usize % 5],
        );
        let visible = grid.visible_cells(from, radius);
        for to in grid.region().cells().filter(|&to| !grid.is_solid(to)) {
            let offset = to - from;
            let steps = (offset.abs().element_sum() + offset.element_sum().abs()) / 2;
            let is_near = if is_hexagonal {
                steps as f32
            } else {
                offset.as_vec2().length()
            } <= radius;
            assert_eq!(
                visible.contains(&to),
                is_near && grid.has_line_of_sight(from, to),
                "seed {seed}: {from} to {to}"
            );
            assert_eq!(
                grid.has_line_of_sight(from, to),
                grid.has_line_of_sight(to, from)
            );
        }
    }
}

#[test]
fn all_the_walls_of_a_room_are_seen_and_nothing_behind_them() {
    let room = level("#########\n#########\n##.....##\n##.....##\n##.....##\n#########\n#########");
    let is_of_room = |at: &glam::IVec2| (1..=7).contains(&at.x) && (1..=5).contains(&at.y);
    let grid: &Grid = room.grid();
    for from in grid.region().cells().filter(|&from| !grid.is_solid(from)) {
        assert_eq!(
            grid.visible_cells(from, 99.0),
            Vec::from_iter(grid.region().cells().filter(is_of_room)),
            "{from}"
        );
    }
    assert_eq!(
        [cell(0, 0), cell(-1, 0)].map(|from| grid.visible_cells(from, 9.0).len()),
        [1, 0]
    );
}
