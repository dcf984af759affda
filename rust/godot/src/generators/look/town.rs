//! Dresses a town: shops and flats in the middle, houses round them, and woods outside.

use std::ops::RangeInclusive;

use glam::{IVec2, Vec2, Vec3, vec2};
use shamble_core::level::Side;
use shamble_core::roads::{Piece, Town};

use super::model::{Model, Plot, plot};
use super::scenery::{Batch, Instance, Scenery, lamp_map, masonry};
use super::{Style, TILE, buildings, collision, props, texture};
use crate::generators::level::tiles;

const OBSTACLE_HEIGHT: f32 = 6.0;
const BOUNDARY_THICKNESS: f32 = 0.6;
const BOUNDARY_HEIGHT: f32 = 1.1;
/// A large town has a centre about once in this many tiles.
const DISTRICT: i32 = 32;

/// A building, its storeys, and how often it stands in the centre, in the suburbs and deep in a block.
struct Design(&'static str, fn() -> Model, RangeInclusive<u32>, [u32; 3]);

const DESIGNS: [Design; 9] = [
    Design("Cottages", buildings::cottage, 1..=2, [0, 12, 1]),
    Design("Villas", buildings::villa, 1..=2, [0, 10, 1]),
    Design("Bungalows", buildings::bungalow, 1..=2, [0, 10, 0]),
    Design("Orchards", buildings::orchard, 1..=1, [0, 0, 6]),
    Design("Terraces", buildings::terrace, 2..=3, [10, 5, 0]),
    Design("Shops", buildings::shop, 1..=2, [8, 2, 0]),
    Design("Mansards", buildings::mansard, 2..=3, [9, 0, 0]),
    Design("Flats", buildings::flats, 3..=5, [8, 0, 0]),
    Design("Churches", buildings::church, 1..=1, [1, 1, 0]),
];

pub fn dress(town: &Town, style: &Style) -> Scenery {
    let size = town.settings().size;
    let cell = TILE / town.settings().cells_per_tile as f32;
    let half = size.as_vec2() * TILE / 2.0;
    let area = Plot { centre: half, half };
    let boundary = boundary(area);
    let trees: Vec<_> = town
        .tiles()
        .flat_map(|tile| town.tree_cells(tile))
        .collect();

    let mut batches = raise_buildings(town);
    batches.extend(plant_woods(town, style.outskirts));
    batches.extend([
        plant_parks(town, &trees, cell),
        put_up_lamps(town),
        masonry(&boundary, BOUNDARY_HEIGHT),
    ]);
    let mut obstacles = collision::cover(size, TILE, |tile| is(town, tile, Piece::Building));
    obstacles.extend(boundary);
    obstacles.extend(trees.iter().map(|tree| Plot {
        centre: (tree.as_vec2() + 0.5) * cell,
        half: Vec2::splat(cell / 2.0),
    }));
    Scenery {
        cells_per_metre: cell.recip(),
        ground: area.grown((style.outskirts as f32 * TILE).max(BOUNDARY_THICKNESS)),
        layout: texture(size, |tile| {
            [town.connections(tile), park_paths(town, tile), 0, 255]
        }),
        lamps: lamp_map(size, |tile| {
            let (post, side) = lamp_post(town, tile)?;
            Some(post - side.offset().as_vec2() * props::LAMP_REACH)
        }),
        batches,
        obstacles,
        obstacle_height: OBSTACLE_HEIGHT,
    }
}

fn is(town: &Town, tile: IVec2, piece: Piece) -> bool {
    town.piece(tile).is_some_and(|(found, _)| found == piece)
}

fn centre(tile: IVec2) -> Vec2 {
    (tile.as_vec2() + 0.5) * TILE
}

/// The low wall that shows where the grid ends.
fn boundary(Plot { centre, half }: Plot) -> [Plot; 4] {
    let (size, out) = (half * 2.0, half + BOUNDARY_THICKNESS / 2.0);
    let width = size.x + BOUNDARY_THICKNESS * 2.0;
    [
        plot(centre.x, centre.y - out.y, width, BOUNDARY_THICKNESS),
        plot(centre.x, centre.y + out.y, width, BOUNDARY_THICKNESS),
        plot(centre.x - out.x, centre.y, BOUNDARY_THICKNESS, size.y),
        plot(centre.x + out.x, centre.y, BOUNDARY_THICKNESS, size.y),
    ]
}

fn raise_buildings(town: &Town) -> Vec<Batch> {
    let mut batches: Vec<_> = DESIGNS
        .iter()
        .map(|design| Batch::new(design.0, design.1()))
        .collect();
    for tile in town.tiles() {
        let Some((Piece::Building, turns)) = town.piece(tile) else {
            continue;
        };
        // The tile's own number gives the colours, so the design takes that of a tile outside.
        let choice = town.variation(!tile);
        let quarter = quarter_of(town, tile, choice);
        let weights = DESIGNS.iter().map(|design| design.3[quarter]);
        let mut ticket = (choice >> 8) % weights.clone().sum::<u32>();
        let mut draws = weights.map(|weight| ticket.checked_sub(weight).map(|rest| ticket = rest));
        let design = draws.position(|draw| draw.is_none()).unwrap_or(0);
        let (fewest, most) = DESIGNS[design].2.clone().into_inner();
        batches[design].add(Instance {
            quarter_turns: turns.into(),
            extra_storeys: fewest - 1 + (choice >> 24) % (most - fewest + 1),
            variation: town.variation(tile),
            ..Instance::at(centre(tile))
        });
    }
    batches
}

/// Which of a design's three weights applies to a lot.
fn quarter_of(town: &Town, tile: IVec2, choice: u32) -> usize {
    let size = town.settings().size;
    let district = size.as_vec2() / (size / DISTRICT).max(IVec2::ONE).as_vec2();
    let from_centre = (((tile.as_vec2() + 0.5) / district).fract() - 0.5).length();
    let blur = (choice & 255) as f32 / 255.0 * 0.14;
    let is_on_street = Side::ALL
        .iter()
        .any(|side| town.connections(tile + side.offset()) != 0);
    if from_centre < 0.22 + blur {
        0
    } else if is_on_street {
        1
    } else {
        2
    }
}

/// The sides to which a park's paths lead, and 16 to mark it as a park.
fn park_paths(town: &Town, tile: IVec2) -> u8 {
    if !is(town, tile, Piece::Park) {
        return 0;
    }
    let leads_on = |side: &Side| {
        let next = tile + side.offset();
        is(town, next, Piece::Park)
            || (town.facing(tile) == Some(*side) && town.connections(next) != 0)
    };
    Side::ALL
        .into_iter()
        .filter(leads_on)
        .map(Side::bit)
        .sum::<u8>()
        | 16
}

fn plant_parks(town: &Town, trees: &[IVec2], cell: f32) -> Batch {
    let mut batch = Batch::new("ParkTrees", props::park_tree());
    for &tree in trees {
        let variation = town.variation(tree);
        let height = 1.0 + (variation >> 24) as f32 / 255.0 * 0.35;
        let width = cell.clamp(0.9, 1.3);
        batch.add(Instance {
            quarter_turns: (variation >> 20 & 3) as f32,
            scale: Vec3::new(width, height, width),
            variation,
            ..Instance::at((tree.as_vec2() + 0.5) * cell)
        });
    }
    batch
}

fn plant_woods(town: &Town, width: i32) -> [Batch; 2] {
    let mut batches = [
        Batch::new("Pines", props::pine()),
        Batch::new("Trees", props::wild_tree()),
    ];
    // Four trees to a tile, each anywhere near the middle of its quarter.
    let size = town.settings().size * 2;
    let spots = tiles(size + width * 4).map(|spot| spot - width * 2);
    for spot in spots.filter(|spot| spot.min_element() < 0 || spot.cmpge(size).any()) {
        let variation = town.variation(spot);
        let [kind, x, y, growth] = variation.to_le_bytes().map(|byte| f32::from(byte) / 255.0);
        if kind < 0.8 {
            batches[usize::from(kind < 0.25)].add(Instance {
                quarter_turns: x + y,
                scale: Vec3::splat(0.75 + growth * 0.5),
                variation: variation >> 8,
                ..Instance::at((spot.as_vec2() + 0.3 + vec2(x, y) * 0.4) * TILE / 2.0)
            });
        }
    }
    batches
}

/// Where a road tile's lamp stands, from the tile's centre, and on which side of the road.
///
/// The post is just inside a solid neighbour, so nothing walks through it.
fn lamp_post(town: &Town, tile: IVec2) -> Option<(Vec2, Side)> {
    let step = tile.element_sum();
    let open = town.connections(tile);
    if open == 0 || step % 2 != 0 {
        return None;
    }
    let side = (0..4)
        .map(|turns| Side::North.turned(turns + (step & 2) as u8))
        .find(|side| {
            let neighbour = town.piece(tile + side.offset());
            neighbour.is_none_or(|(piece, _)| piece == Piece::Building)
        })?;
    let outward = side.offset().as_vec2();
    // It stands to one side, clear of the doors.
    Some((outward * (TILE / 2.0 + 0.15) + outward.perp() * 2.4, side))
}

fn put_up_lamps(town: &Town) -> Batch {
    let mut batch = Batch::new("Lamps", props::street_lamp());
    for tile in town.tiles() {
        if let Some((post, side)) = lamp_post(town, tile) {
            batch.add(Instance {
                quarter_turns: f32::from(side.turned(2) as u8),
                ..Instance::at(centre(tile) + post)
            });
        }
    }
    batch
}
