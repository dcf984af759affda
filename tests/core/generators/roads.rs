use std::collections::HashSet;

use glam::{IVec2, ivec2};
use pathfinding::prelude::{bfs, bfs_reach};
use proptest::prelude::*;
use shamble_core::generation::Side;
use shamble_core::generation::roads::{Piece, Town, TownSettings};

use crate::maze::any_chance;
use crate::open_cells;

pub fn town(change: impl FnOnce(&mut TownSettings)) -> Town {
    let mut settings = TownSettings::default();
    change(&mut settings);
    Town::generate(&settings).unwrap()
}

fn roads(town: &Town) -> Vec<IVec2> {
    town.tiles()
        .filter(|tile| town.connections(*tile) != 0)
        .collect()
}

fn linked(town: &Town, tile: IVec2) -> Vec<IVec2> {
    let open = Side::ALL
        .into_iter()
        .filter(|side| town.connections(tile) & side.bit() != 0);
    open.map(|side| tile + side.offset()).collect()
}

fn count(town: &Town, piece: Piece) -> usize {
    town.tiles()
        .filter(|tile| town.piece(*tile).unwrap().0 == piece)
        .count()
}

prop_compose! {
    fn any_town()(
        size in (3..30, 3..30), seed: u64, cells_per_tile in 1..4, block_size in 1..6,
        chances in [any_chance(), any_chance(), any_chance()], crossroads: bool, dead_ends: bool,
    ) -> Town {
        town(|town| {
            town.size = size.into();
            town.seed = seed;
            town.cells_per_tile = cells_per_tile;
            town.block_size = block_size;
            [town.density, town.straightness, town.park_ratio] = chances;
            town.crossroads = crossroads;
            town.dead_ends = dead_ends;
        })
    }
}

proptest! {
    #[test]
    fn roads_side_by_side_are_joined_and_every_opening_meets_another(town in any_town()) {
        for tile in roads(&town) {
            for next in Side::ALL.map(|side| tile + side.offset()) {
                let is_road = town.connections(next) != 0;
                prop_assert_eq!(linked(&town, tile).contains(&next), is_road);
            }
        }
    }

    #[test]
    fn the_roads_are_one_network(town in any_town()) {
        let reached = bfs_reach(IVec2::ZERO, |tile| linked(&town, *tile));
        prop_assert_eq!(reached.count(), roads(&town).len());
    }

    #[test]
    fn a_ring_runs_round_the_edge(town in any_town()) {
        let last = town.settings().size - 1;
        for tile in town.tiles().filter(|tile| tile.min_element() == 0 || tile.cmpeq(last).any()) {
            prop_assert!(town.connections(tile) != 0);
        }
        let corners = [ivec2(0, last.y), IVec2::ZERO, ivec2(last.x, 0), last];
        for (turns, corner) in (0..).zip(corners) {
            prop_assert_eq!(town.piece(corner), Some((Piece::Corner, turns)));
        }
    }

    #[test]
    fn each_piece_opens_where_its_tile_connects_once_turned(town in any_town()) {
        use Side::{East, North, South, West};
        for tile in town.tiles() {
            let (piece, turns) = town.piece(tile).unwrap();
            let open: &[Side] = match piece {
                Piece::Straight => &[North, South],
                Piece::Corner => &[North, East],
                Piece::TJunction => &[North, East, West],
                Piece::Crossroads if town.settings().crossroads => &Side::ALL,
                Piece::DeadEnd if town.settings().dead_ends => &[North],
                Piece::Building | Piece::Park => &[],
                _ => panic!("the settings forbid a {piece:?}"),
            };
            let bits: u8 = open.iter().map(|side| side.turned(turns).bit()).sum();
            prop_assert_eq!(bits, town.connections(tile));
        }
    }

    #[test]
    fn every_lot_faces_its_nearest_street(town in any_town()) {
        let to_street = |lot: IVec2| {
            let around = |tile: &IVec2| Side::ALL.map(|side| tile + side.offset());
            bfs(&lot, around, |tile| town.connections(*tile) != 0).unwrap().len()
        };
        for lot in town.tiles().filter(|tile| town.connections(*tile) == 0).step_by(7) {
            let facing = town.facing(lot).unwrap();
            prop_assert_eq!(to_street(lot + facing.offset()), to_street(lot) - 1);
            prop_assert_eq!(Side::North.turned(town.piece(lot).unwrap().1), facing);
        }
    }

    #[test]
    fn only_buildings_are_solid_and_every_park_can_be_reached(town in any_town()) {
        let grid = town.to_grid();
        let cells = town.settings().cells_per_tile;
        prop_assert_eq!(grid.region().size(), town.settings().size * cells);
        for cell in grid.region().cells() {
            let (piece, _) = town.piece(cell / cells).unwrap();
            prop_assert_eq!(grid.is_solid(cell), piece == Piece::Building);
        }
        prop_assert!(open_cells::are_connected(&grid));
    }

    #[test]
    fn trees_stand_in_parks_and_cut_nothing_off(seed: u64, cells in 1..12, ratio in any_chance()) {
        let town = town(|town| {
            (town.size, town.seed) = (IVec2::splat(7), seed);
            (town.cells_per_tile, town.park_ratio) = (cells, ratio);
        });
        let mut grid = town.to_grid();
        for tree in town.tiles().flat_map(|tile| town.tree_cells(tile)) {
            prop_assert_eq!(town.piece(tree / cells).unwrap().0, Piece::Park);
            grid.set_solid(tree, true).unwrap();
        }
        prop_assert!(open_cells::are_connected(&grid));
    }

    #[test]
    fn a_route_is_a_shortest_path_along_the_roads(
        town in any_town(), ends: [prop::sample::Index; 2],
    ) {
        let [from, to] = ends.map(|end| *end.get(&roads(&town)));
        let route = town.route(from, to);
        let shortest = bfs(&from, |tile| linked(&town, *tile), |tile| *tile == to).unwrap();
        prop_assert_eq!((route[0], route[route.len() - 1]), (from, to));
        prop_assert_eq!(route.len(), shortest.len());
        prop_assert!(route.windows(2).all(|step| linked(&town, step[0]).contains(&step[1])));
    }

    #[test]
    fn road_points_visit_every_road_tile_before_any_twice(town in any_town(), seed: u64) {
        let roads: HashSet<_> = roads(&town).into_iter().collect();
        let cells = town.settings().cells_per_tile;
        let mut tiles = town.road_points(seed).map(|point| point.as_ivec2() / cells);
        for _ in 0..2 {
            prop_assert_eq!(&tiles.by_ref().take(roads.len()).collect::<HashSet<_>>(), &roads);
        }
    }
}

#[test]
fn there_is_no_route_to_a_lot_or_out_of_town() {
    let town = town(|_| {});
    for end in [IVec2::ONE, IVec2::NEG_ONE, IVec2::MAX, IVec2::MIN] {
        assert_eq!(town.route(IVec2::ZERO, end), []);
        assert_eq!(town.route(end, IVec2::ZERO), []);
    }
}

#[test]
fn the_default_uses_the_ten_shapes_of_three_pieces() {
    let town = town(|_| {});
    let shapes: HashSet<_> = roads(&town)
        .iter()
        .map(|tile| town.connections(*tile))
        .collect();
    assert_eq!(shapes, HashSet::from([5, 10, 3, 6, 12, 9, 7, 11, 13, 14]));
}

#[test]
fn any_town_with_room_for_a_street_has_one() {
    for (side, seed) in (5..12).flat_map(|side| (0..50).map(move |seed| (side, seed))) {
        let town = town(|town| (town.size, town.seed) = (IVec2::splat(side), seed));
        assert!(
            count(&town, Piece::TJunction) >= 2,
            "side {side}, seed {seed}"
        );
    }
}

#[test]
fn each_setting_has_its_documented_effect() {
    let large = |change: &dyn Fn(&mut TownSettings)| {
        town(|town| {
            town.size = IVec2::splat(61);
            change(town);
        })
    };
    let by_density =
        [0.0, 0.3, 0.6, 1.0].map(|density| roads(&large(&|town| town.density = density)).len());
    assert!(
        by_density[0] == 240 && by_density.is_sorted_by(|a, b| a < b),
        "{by_density:?}"
    );
    let by_block = [8, 4, 2, 1].map(|size| roads(&large(&|town| town.block_size = size)).len());
    assert!(by_block.is_sorted_by(|a, b| a < b), "{by_block:?}");
    let bends = [1.0, 0.7, 0.0]
        .map(|value| count(&large(&|town| town.straightness = value), Piece::Corner));
    assert!(
        bends[0] == 4 && bends.is_sorted_by(|a, b| a < b),
        "{bends:?}"
    );
    assert!(count(&large(&|town| town.crossroads = true), Piece::Crossroads) > 10);
    assert!(count(&large(&|town| town.dead_ends = true), Piece::DeadEnd) > 10);
    for ratio in [0.0, 0.2, 0.6] {
        let town = large(&|town| town.park_ratio = ratio);
        let (parks, buildings) = (count(&town, Piece::Park), count(&town, Piece::Building));
        assert!((parks as f32 / (parks + buildings) as f32 - ratio).abs() < 0.01);
    }
}

#[test]
fn full_density_and_straightness_with_crossroads_give_a_regular_city() {
    let town = town(|town| {
        (town.size, town.block_size) = (ivec2(21, 17), 3);
        (town.density, town.straightness, town.crossroads) = (1.0, 1.0, true);
    });
    for tile in town.tiles() {
        assert_eq!(town.connections(tile) != 0, (tile % 4).min_element() == 0);
    }
}

#[test]
fn parks_and_cells_per_tile_leave_the_streets_alone() {
    let other = town(|town| (town.park_ratio, town.cells_per_tile) = (0.8, 1));
    assert_eq!(roads(&other), roads(&town(|_| {})));
}

#[test]
fn the_error_for_a_bad_setting_names_it() {
    let error_for = |change: fn(&mut TownSettings)| {
        let mut settings = TownSettings::default();
        change(&mut settings);
        Town::generate(&settings).unwrap_err().to_string()
    };
    assert!(error_for(|town| town.size.y = 2).starts_with("size (20, 2) must be from 3 to 1024"));
    assert!(error_for(|town| town.size = IVec2::MAX).starts_with("size"));
    assert!(error_for(|town| town.size.x = 1000).ends_with("cells_per_tile 8 must be from 1 to 4"));
    assert!(error_for(|town| town.cells_per_tile = 0).starts_with("cells_per_tile 0"));
    assert!(error_for(|town| town.density = f32::NAN).starts_with("density NaN"));
    assert!(error_for(|town| town.block_size = 0).starts_with("block_size 0"));
    assert!(error_for(|town| town.straightness = 2.0).starts_with("straightness 2"));
    assert!(error_for(|town| town.park_ratio = f32::INFINITY).starts_with("park_ratio inf"));
}
