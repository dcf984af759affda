//! The bundled look of a town, which has shops and flats in the middle, houses around them, and
//! woods outside.

use glam::{IVec2, Vec2, Vec3, vec2};
use shamble_core::generation::Side;
use shamble_core::generation::roads::{Piece, Town};

use super::model::{Model, Paint, Plot, plot};
use super::scenery::{Batch, Instance, Scenery, lamp_map, walls};
use super::{Style, TILE, buildings, collision, props, texture};
use crate::generators::level::tiles;

const OBSTACLE_HEIGHT: f32 = 6.0;
const BOUNDARY_THICKNESS: f32 = 0.6;
const BOUNDARY_HEIGHT: f32 = 1.1;
/// A large town has a centre about every this many tiles.
const DISTRICT: i32 = 32;

#[derive(Clone, Copy)]
enum Zone {
    Centre,
    Suburb,
    /// A suburban lot with no street beside it.
    Backyard,
}

struct Design {
    name: &'static str,
    model: fn() -> Model,
    /// One of these is picked for each building.
    storeys: &'static [u32],
    /// The relative frequency of the design in each [`Zone`].
    weights: [u32; 3],
}

#[rustfmt::skip]
const DESIGNS: [Design; 9] = [
    Design { name: "Cottages", model: buildings::cottage,
             storeys: &[1, 1, 2], weights: [0, 24, 1] },
    Design { name: "Villas", model: buildings::villa,
             storeys: &[1, 2], weights: [0, 20, 1] },
    Design { name: "Bungalows", model: buildings::bungalow,
             storeys: &[1, 1, 2], weights: [0, 20, 0] },
    Design { name: "Orchards", model: buildings::orchard,
             storeys: &[1], weights: [0, 0, 6] },
    Design { name: "Terraces", model: buildings::terrace,
             storeys: &[2, 2, 3], weights: [20, 8, 0] },
    Design { name: "Shops", model: buildings::shop,
             storeys: &[1, 1, 2], weights: [18, 4, 0] },
    Design { name: "Mansards", model: buildings::mansard,
             storeys: &[2, 2, 3], weights: [16, 0, 0] },
    Design { name: "Flats", model: buildings::flats,
             storeys: &[3, 3, 3, 5, 8], weights: [12, 0, 0] },
    Design { name: "Churches", model: buildings::church,
             storeys: &[1], weights: [1, 1, 0] },
];

pub fn build_scenery(town: &Town, style: &Style) -> Scenery {
    let size = town.settings().size;
    let cell = TILE / town.settings().cells_per_tile as f32;
    let half = size.as_vec2() * TILE / 2.0;
    let area = Plot { centre: half, half };
    let boundary = boundary(area);
    let trees: Vec<_> = town
        .tiles()
        .flat_map(|tile| town.tree_cells(tile))
        .collect();

    let mut batches = building_batches(town, style.max_storeys);
    batches.extend(woods_batches(town, style.outskirts));
    batches.extend([
        park_tree_batch(town, &trees, cell),
        lamp_batch(town),
        walls(&boundary, BOUNDARY_HEIGHT, Paint::Hedge),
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

/// Returns the four hedges that mark the edge of the grid.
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

fn building_batches(town: &Town, max_storeys: u32) -> Vec<Batch> {
    let mut batches = Vec::from(DESIGNS.map(|design| Batch::new(design.name, (design.model)())));
    for tile in town.tiles() {
        let Some((Piece::Building, turns)) = town.piece(tile) else {
            continue;
        };
        // The tile's own random number picks the colours, so the design uses the number of a tile
        // outside the town.
        let [jitter, roll, height, _] = town.variation(!tile).to_le_bytes();
        let design = pick_design(zone_of(town, tile, jitter), roll);
        let storeys = DESIGNS[design].storeys;
        batches[design].add(Instance {
            quarter_turns: turns.into(),
            extra_storeys: storeys[usize::from(height) % storeys.len()].min(max_storeys) - 1,
            variation: town.variation(tile),
            ..Instance::at(centre(tile))
        });
    }
    batches
}

/// `jitter` moves the border of the centre, so that its buildings mix with those of the suburbs.
fn zone_of(town: &Town, tile: IVec2, jitter: u8) -> Zone {
    let size = town.settings().size;
    let district = size.as_vec2() / (size / DISTRICT).max(IVec2::ONE).as_vec2();
    let from_centre = (((tile.as_vec2() + 0.5) / district).fract() - 0.5).length();
    let is_on_street = Side::ALL
        .iter()
        .any(|side| town.connections(tile + side.offset()) != 0);
    if from_centre < 0.2 + f32::from(jitter) / 255.0 * 0.14 {
        Zone::Centre
    } else if is_on_street {
        Zone::Suburb
    } else {
        Zone::Backyard
    }
}

/// Returns an index into [`DESIGNS`], picked by `roll` according to the weights.
fn pick_design(zone: Zone, roll: u8) -> usize {
    let mut total = 0;
    let running_totals = DESIGNS.map(|design| {
        total += design.weights[zone as usize];
        total
    });
    let drawn = u32::from(roll) * total / 256;
    running_totals.partition_point(|sum| *sum <= drawn)
}

/// Returns the sides to which a park's paths lead, plus 16 to mark the tile as a park.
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

fn park_tree_batch(town: &Town, trees: &[IVec2], cell: f32) -> Batch {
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

fn woods_batches(town: &Town, width: i32) -> [Batch; 2] {
    let mut batches = [
        Batch::new("Pines", props::pine()),
        Batch::new("Trees", props::wild_tree()),
    ];
    // A tile has up to four trees, each near the middle of one quarter.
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

/// Returns the offset of a road tile's lamp from the tile's centre, and the side of the road that
/// it is on.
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
    // The post is shifted sideways to keep it clear of the doors.
    Some((outward * (TILE / 2.0 + 0.15) + outward.perp() * 2.4, side))
}

fn lamp_batch(town: &Town) -> Batch {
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
