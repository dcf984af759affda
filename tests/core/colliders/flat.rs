//! Tests of 2D shapes, checked against the separating axis test.

use glam::{Affine2, IVec2, Vec2, vec2};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;
use shamble_core::grid::colliders::{Colliders2d, Shape2d};
use shamble_core::grid::text;
use shamble_core::grid::{DiagonalMode, Grid};
use shamble_core::navigation::Level;

use crate::test_level::region;

fn read(shape: &Shape2d, placement: Affine2, side: i32) -> Grid {
    let mut colliders = Colliders2d::new(Some(region([0, 0], [side; 2])));
    colliders.add(shape, placement).unwrap();
    colliders.read(None).unwrap()
}

/// Returns whether a convex polygon overlaps the square that extends `half` from the cell's centre.
fn overlaps(polygon: &[Vec2], cell: IVec2, half: f32) -> bool {
    let edges = (0..polygon.len())
        .map(|index| (polygon[(index + 1) % polygon.len()] - polygon[index]).perp());
    edges.chain([Vec2::X, Vec2::Y]).all(|axis| {
        let along = polygon
            .iter()
            .map(|&corner| axis.dot(corner - (cell.as_vec2() + 0.5)));
        let reach = half * axis.abs().element_sum();
        along.clone().fold(f32::MAX, f32::min) <= reach && along.fold(f32::MIN, f32::max) >= -reach
    })
}

#[test]
fn a_cell_is_solid_exactly_if_a_shape_reaches_into_it() {
    let mut random = Pcg32::seed_from_u64(1);
    for round in 0..600 {
        let mut corners: Vec<_> = (0..2 + round % 2)
            .map(|_| {
                vec2(
                    random.random_range(-4.0..20.0),
                    random.random_range(-4.0..20.0),
                )
            })
            .collect();
        if round % 3 == 0 {
            corners
                .iter_mut()
                .for_each(|corner| *corner = corner.round());
        }
        let shape = if corners.len() == 2 {
            Shape2d::segments(corners.clone())
        } else {
            Shape2d::polygon(corners.clone())
        };
        let grid = read(&shape, Affine2::IDENTITY, 16);
        for cell in grid.region().cells() {
            let is_solid = grid.is_solid(cell);
            // A gap between the shape and the edge of the grid is opened like a door.
            let may_be_gap = (cell.min_element() < 2 || cell.max_element() > 13)
                && !overlaps(&corners, cell, 0.01);
            assert!(
                is_solid || may_be_gap || !overlaps(&corners, cell, 0.49),
                "{corners:?} misses {cell}"
            );
            assert!(
                !is_solid || overlaps(&corners, cell, 0.51),
                "{corners:?} takes {cell}"
            );
        }
    }
}

#[test]
fn a_thin_line_still_divides_a_level() {
    let mut random = Pcg32::seed_from_u64(2);
    for round in 0..400 {
        let lean = [0.0, 0.004, 0.5, 5.0][round % 4];
        let ends = [-1.0, 17.0].map(|y| vec2(8.0 + random.random_range(-1.0..1.0) * lean, y));
        let wall = match round / 4 % 2 {
            0 => Shape2d::segments(ends.into()),
            _ => Shape2d::polygon(vec![
                ends[0],
                ends[1],
                ends[1] + Vec2::X * 1e-4,
                ends[0] + Vec2::X * 1e-4,
            ]),
        };
        let swap = Affine2::from_cols(Vec2::Y, Vec2::X, Vec2::ZERO);
        for placement in [Affine2::IDENTITY, swap] {
            let mut level = Level::new(read(&wall, placement, 16));
            assert!(
                !level.connects(
                    IVec2::ZERO,
                    IVec2::splat(15),
                    DiagonalMode::AtLeastOneWalkable
                ),
                "{ends:?}"
            );
        }
    }
}

#[test]
fn a_shape_that_ends_on_a_cell_border_leaves_the_next_cell_open() {
    let hook = [[0, 0], [3, 0], [3, 3], [2, 3], [2, 1], [0, 1]].map(|at| IVec2::from(at).as_vec2());
    let mirror = Affine2::from_scale_angle_translation(vec2(-1.0, 1.0), 0.0, vec2(4.0, 1.0));
    let map = |placement| text::write(&read(&Shape2d::polygon(hook.into()), placement, 5));
    assert_eq!(
        map(Affine2::from_translation(Vec2::ONE)),
        ".....\n.###.\n...#.\n...#.\n....."
    );
    assert_eq!(map(mirror), ".....\n.###.\n.#...\n.#...\n.....");
    let below = read(
        &Shape2d::half_plane(Vec2::NEG_Y, -2.0),
        Affine2::IDENTITY,
        3,
    );
    assert_eq!(text::write(&below), "...\n...\n###");
}
