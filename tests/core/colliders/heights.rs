//! Tests of how heights are interpolated, saved and edited.

use glam::{IVec2, Vec2, vec2};
use shamble_core::grid::{Grid, GridError};
use shamble_core::navigation::Clearance;

use crate::test_level::{TestLevel, region};

fn tower() -> Grid {
    let level = TestLevel::with_ground(20.0).block([10.3, 0.0, 4.0], [18.0, 3.0, 16.0]);
    level.plank([3.0, 0.0, 8.0], [10.3, 3.0, 10.0], 3.0).read()
}

#[test]
fn the_ground_passes_through_each_centre_and_is_continuous() {
    let grid = tower();
    let is_open = |point: Vec2| !grid.is_solid(point.floor().as_ivec2());
    for cell in grid.region().cells().filter(|&cell| !grid.is_solid(cell)) {
        assert_eq!(grid.ground_height(cell.as_vec2() + 0.5), grid.height(cell));
    }
    for point in region([0, 0], [400, 400])
        .cells()
        .map(|at| at.as_vec2() * 0.05 + 0.013)
    {
        for next in [point + vec2(0.05, 0.0), point + vec2(0.0, 0.05)]
            .into_iter()
            .filter(|&next| is_open(point) && is_open(next))
        {
            assert!(
                (grid.ground_height(point) - grid.ground_height(next)).abs() < 0.08,
                "{point}"
            );
        }
    }
    assert_eq!(grid.ground_height(vec2(16.99, 14.99)), 3.0);
}

#[test]
fn an_opened_wall_takes_the_height_of_the_ground_beside_it() {
    let mut grid = TestLevel::default()
        .block([0.0, 0.0, 0.0], [9.0, 5.0, 9.0])
        .block([4.0, 5.0, 0.0], [5.0, 8.0, 9.0])
        .read();
    let gate = IVec2::new(4, 4);
    assert_eq!(grid.height(gate), 8.0);
    grid.set_solid(gate, false).unwrap();
    assert_eq!(grid.height(gate), 5.0);
    assert_eq!(grid.set_height(gate, 2e6), Err(GridError::Height(2e6)));
}

#[test]
fn saves_and_resizing_keep_heights() {
    let (grid, mut loaded) = (tower(), Grid::default());
    loaded.assign(Grid::read(&grid.save(1.0)).unwrap().0);
    let resized = grid.resized(region([-5, -5], [40, 40]));
    assert!(
        grid.map_region()
            .cells()
            .all(|cell| grid.has_same_cell(&loaded, cell) && grid.has_same_cell(&resized, cell))
    );
    let before = loaded.revision();
    loaded.set_height(IVec2::ONE, 0.5).unwrap();
    loaded.assign(Grid::read(&grid.save(1.0)).unwrap().0);
    assert_eq!(
        Vec::from_iter(loaded.edits_since(before).unwrap()),
        [IVec2::ONE; 2]
    );
}

#[test]
fn an_actor_keeps_its_height_above_the_ground() {
    for (height, ground, expected) in [(2.9, 2.0, 5.9), (1.0, 2.0, 5.0), (0.0, -3.0, 5.0)] {
        let mut clearance = Clearance::default();
        clearance.observe(height, ground, 0.0);
        assert!((clearance.height_on(5.0) - expected).abs() < 1e-5);
    }
    let mut clearance = Clearance::default();
    clearance.observe(1.5, 0.5, 0.0);
    clearance.expect(0.0);
    clearance.observe(0.0, -1.0, 0.0);
    assert_eq!(clearance.height_on(5.0), 6.0);
}
