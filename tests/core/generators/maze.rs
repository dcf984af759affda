use glam::{IVec2, ivec2};
use proptest::prelude::*;
use shamble_core::generation::maze::{Maze, MazeSettings};

use crate::open_cells;

pub fn maze(change: impl FnOnce(&mut MazeSettings)) -> Maze {
    let mut settings = MazeSettings::default();
    change(&mut settings);
    Maze::generate(&settings).unwrap()
}

pub fn any_chance() -> impl Strategy<Value = f32> {
    prop_oneof![Just(0.0), Just(1.0), 0.0_f32..1.0]
}

prop_compose! {
    fn any_maze()(
        spare in (0..40, 0..40), seed: u64, winding in any_chance(), loop_chance in any_chance(),
        width in 1..5, room_count in 0..8, room_size in 3..20,
    ) -> Maze {
        maze(|maze| {
            maze.size = IVec2::from(spare) + width + 2;
            maze.seed = seed;
            maze.winding = winding;
            maze.loop_chance = loop_chance;
            maze.corridor_width = width;
            maze.room_count = room_count;
            maze.room_size = room_size;
        })
    }
}

proptest! {
    #[test]
    fn with_no_loop_chance_there_is_one_path_between_any_two_cells(
        size in (3..50, 3..50), seed: u64, winding in any_chance(),
    ) {
        let maze = maze(|maze| (maze.size, maze.seed, maze.winding) = (size.into(), seed, winding));
        let grid = maze.to_grid();
        prop_assert_eq!(grid.region().size(), size.into());
        prop_assert!(open_cells::are_connected(&grid));
        prop_assert_eq!(open_cells::loops(&grid), 0);
        let junctions = ((IVec2::from(size) - 1) / 2).element_product() as usize;
        prop_assert_eq!(open_cells::all(&grid).len(), junctions * 2 - 1);
    }

    #[test]
    fn the_floor_is_connected_inside_a_closed_wall(maze in any_maze()) {
        let grid = maze.to_grid();
        prop_assert!(open_cells::are_connected(&grid));
        for cell in open_cells::all(&grid) {
            prop_assert!(cell.min_element() > 0 && (maze.size() - cell).min_element() > 1);
        }
        prop_assert!(!grid.is_solid(maze.entrance()) && !grid.is_solid(maze.exit()));
    }

    #[test]
    fn rooms_are_open_and_apart(maze in any_maze()) {
        for (index, room) in maze.rooms().iter().enumerate() {
            for cell in room.cells() {
                prop_assert!(!maze.is_wall(cell));
                for near in [-2, 0, 2].map(|x| [-2, 0, 2].map(|y| cell + ivec2(x, y))).concat() {
                    prop_assert!(maze.rooms()[..index].iter().all(|other| !other.contains(near)));
                }
            }
        }
    }

    #[test]
    fn a_wide_maze_is_a_narrow_one_with_its_corridors_stretched(seed: u64, width in 2..6) {
        let narrow = maze(|maze| (maze.size, maze.seed) = (ivec2(13, 9), seed));
        let size = ivec2(6, 4) * (width + 1) + 1;
        let wide = maze(|maze| (maze.size, maze.seed, maze.corridor_width) = (size, seed, width));
        for cell in wide.to_grid().region().cells() {
            let squeezed = cell / (width + 1) * 2 + (cell % (width + 1)).signum();
            prop_assert_eq!(wide.is_wall(cell), narrow.is_wall(squeezed));
        }
    }

    #[test]
    fn the_exit_is_the_longest_walk_to_the_outer_wall_of_the_opposite_quarter(
        seed: u64, winding in any_chance(),
    ) {
        let size = ivec2(13, 13);
        let maze = maze(|maze| (maze.size, maze.seed, maze.winding) = (size, seed, winding));
        let grid = maze.to_grid();
        let walk = |to: IVec2| open_cells::steps(&grid, IVec2::ONE, to);
        let far = [(11, 7), (11, 9), (11, 11), (9, 11), (7, 11)].map(IVec2::from);
        prop_assert_eq!(maze.entrance(), IVec2::ONE);
        prop_assert!(far.contains(&maze.exit()));
        prop_assert_eq!(Some(walk(maze.exit())), far.into_iter().map(walk).max());
    }
}

#[test]
fn loop_chance_opens_dead_ends_into_loops() {
    let grids = [0.0, 0.3, 1.0].map(|chance| {
        maze(|maze| (maze.size, maze.loop_chance) = (IVec2::splat(61), chance)).to_grid()
    });
    let [none, some, most] = grids.each_ref().map(open_cells::loops);
    assert!(
        none == 0 && some > 0 && most > some * 2,
        "{none} {some} {most}"
    );
    assert_eq!(open_cells::dead_ends(&grids[2]), 0);
}

#[test]
fn more_winding_gives_fewer_dead_ends_and_a_longer_path() {
    let [branchy, winding] = [0.0, 1.0]
        .map(|winding| maze(|maze| (maze.size, maze.winding) = (IVec2::splat(61), winding)));
    let dead_ends = |maze: &Maze| open_cells::dead_ends(&maze.to_grid());
    let way = |maze: &Maze| open_cells::steps(&maze.to_grid(), maze.entrance(), maze.exit());
    assert!(dead_ends(&branchy) > dead_ends(&winding) * 2);
    assert!(way(&winding) > way(&branchy) * 3);
}

#[test]
fn rooms_that_fit_are_all_made_and_add_no_loop_of_corridors() {
    for seed in 0..20 {
        let maze =
            maze(|maze| (maze.size, maze.seed, maze.room_count) = (IVec2::splat(51), seed, 8));
        assert_eq!(maze.rooms().len(), 8);
        assert!(
            maze.rooms()
                .iter()
                .all(|room| room.size().max_element() <= 7)
        );
        let within_rooms: i32 = maze
            .rooms()
            .iter()
            .map(|room| (room.size() - 1).element_product())
            .sum();
        assert_eq!(open_cells::loops(&maze.to_grid()), within_rooms as usize);
    }
}

#[test]
fn the_error_for_a_bad_setting_names_it() {
    let error_for = |change: fn(&mut MazeSettings)| {
        let mut settings = MazeSettings::default();
        change(&mut settings);
        Maze::generate(&settings).unwrap_err().to_string()
    };
    assert!(error_for(|maze| maze.size.x = 2).starts_with("size (2, 21) must be from 3 to 4096"));
    assert!(error_for(|maze| maze.size = IVec2::MAX).starts_with("size"));
    assert!(
        error_for(|maze| maze.corridor_width = 20).starts_with("size (21, 21) must be from 22")
    );
    assert!(error_for(|maze| maze.corridor_width = i32::MAX).starts_with("corridor_width"));
    assert!(error_for(|maze| maze.winding = f32::NAN).starts_with("winding NaN"));
    assert!(error_for(|maze| maze.loop_chance = -1.0).starts_with("loop_chance -1"));
    assert!(error_for(|maze| maze.room_count = -1).starts_with("room_count -1"));
    assert!(error_for(|maze| maze.room_size = 0).starts_with("room_size 0"));
}
