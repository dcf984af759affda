//! Players save seeds, so these layouts must never change. If a test here fails, revert the change
//! or put the new behaviour behind a new setting.

use glam::{IVec2, ivec2};
use shamble_core::generation::maze::Maze;
use shamble_core::generation::roads::{Piece, Town};

use crate::maze::maze;
use crate::roads::town;

fn draw(size: IVec2, symbol: impl Fn(IVec2) -> char) -> String {
    let row = |y| {
        (0..size.x)
            .map(move |x| ivec2(x, y))
            .map(&symbol)
            .chain(['\n'])
    };
    (0..size.y).flat_map(row).collect()
}

fn draw_maze(maze: &Maze) -> String {
    draw(maze.size(), |cell| match cell {
        _ if maze.is_wall(cell) => '#',
        _ if cell == maze.entrance() => 'S',
        _ if cell == maze.exit() => 'E',
        _ => '.',
    })
}

/// Draws a building as an arrow towards its street, and a park as its number of quarter turns.
fn draw_town(town: &Town) -> String {
    let nth = |symbols: &str, index: u8| symbols.chars().nth(index.into()).unwrap();
    draw(town.settings().size, |tile| {
        match town.piece(tile).unwrap() {
            (Piece::Building, turns) => nth("^>v<", turns),
            (Piece::Park, turns) => nth("0123", turns),
            _ => nth(" ╵╶└╷│┌├╴┘─┴┐┤┬┼", town.connections(tile)),
        }
    })
}

/// Hashes with FNV-1a, because the standard library's hashes may change.
fn digest(text: &str) -> u64 {
    text.bytes().fold(0xcbf2_9ce4_8422_2325, |hash, byte| {
        (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3)
    })
}

/// Hashes the levels for a range of seeds, sizes and settings that reaches every branch of the
/// generators.
fn sweep(draw: impl Fn(u64, IVec2, &dyn Fn(u64) -> i32) -> String) -> u64 {
    let level = |index: u64| {
        let seed = index.wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let choice = |field: u64| (seed >> (20 + field * 4) & 3) as i32;
        draw(seed, ivec2(7 + index as i32, 70 - index as i32), &choice)
    };
    digest(&(0..64).map(level).collect::<String>())
}

#[test]
fn the_default_maze_is_unchanged() {
    let drawn = draw_maze(&maze(|_| {}));
    assert!(
        drawn.lines().eq(include_str!("golden/maze.txt").lines()),
        "\n{drawn}"
    );
}

#[test]
fn the_default_town_is_unchanged() {
    let drawn = draw_town(&town(|_| {}));
    assert!(
        drawn.lines().eq(include_str!("golden/town.txt").lines()),
        "\n{drawn}"
    );
}

#[test]
fn mazes_with_varied_settings_are_unchanged() {
    let found = sweep(|seed, size, choice| {
        draw_maze(&maze(|maze| {
            (maze.seed, maze.size) = (seed, size);
            maze.winding = choice(0) as f32 / 3.0;
            maze.loop_chance = choice(1) as f32 / 3.0;
            maze.corridor_width = choice(2) + 1;
            maze.room_count = choice(3) * 3;
            maze.room_size = choice(4) * 4 + 3;
        }))
    });
    assert_eq!(found, 0x84d2_cd9c_bb64_fb3c);
}

#[test]
fn towns_with_varied_settings_keep_their_layout_trees_and_points() {
    let found = sweep(|seed, size, choice| {
        let town = town(|town| {
            (town.seed, town.size) = (seed, size);
            town.density = (choice(0) + 1) as f32 / 4.0;
            town.straightness = choice(1) as f32 / 3.0;
            town.block_size = choice(2) + 1;
            town.park_ratio = choice(3) as f32 / 5.0;
            (town.crossroads, town.dead_ends) = (choice(4) > 1, choice(5) > 1);
            town.cells_per_tile = choice(6) * 3 + 1;
        });
        let trees = town.tiles().flat_map(|tile| town.tree_cells(tile));
        let trees: Vec<_> = trees.map(<[i32; 2]>::from).collect();
        let points = town.road_points(seed / 2).take(20);
        let points: Vec<_> = points
            .map(|point| point.to_array().map(f32::to_bits))
            .collect();
        let variation = town.variation(size / 2);
        format!("{}{trees:?}{points:?}{variation}", draw_town(&town))
    });
    assert_eq!(found, 0x3456_b145_01d1_4c97);
}
