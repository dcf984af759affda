//! Turns the tiles between the streets into buildings and parks.

use std::collections::VecDeque;

use glam::IVec2;

use super::{Piece, Town, TownSettings};
use crate::generation::Side;
use crate::generation::random::SeededRandom;
use crate::generation::raster::{Network, Raster};
use crate::grid::block;

const FACING_STREAM: u64 = 2;
const PARK_STREAM: u64 = 3;
/// The longest side of a park, in tiles.
const LONGEST_PARK: i32 = 3;
/// A tile with fewer cells on a side has no room for a tree beside the paths through its middle.
const CELLS_FOR_TREES: i32 = 3;

#[derive(Clone, Copy, Debug)]
pub(super) struct Lot {
    pub facing: Side,
    pub is_park: bool,
}

impl Lot {
    fn building(facing: Side) -> Self {
        Self {
            facing,
            is_park: false,
        }
    }
}

pub(super) fn divide(roads: &Network, settings: &TownSettings) -> Raster<Option<Lot>> {
    let mut lots = Raster::new(roads.size(), None);
    let on_street = face_streets(&mut lots, roads, settings.seed);
    face_inner_lots_outward(&mut lots, roads, &on_street);
    lay_parks(&mut lots, on_street, settings);
    lots
}

/// Turns each lot beside a street to face one, and returns those lots.
fn face_streets(lots: &mut Raster<Option<Lot>>, roads: &Network, seed: u64) -> Vec<IVec2> {
    let mut random = SeededRandom::new(seed, FACING_STREAM);
    let mut on_street = Vec::new();
    for tile in roads.positions().filter(|tile| roads[*tile] == 0) {
        let streets = Side::ALL
            .into_iter()
            .filter(|side| roads[tile + side.offset()] != 0);
        if let Some(facing) = random.pick(streets) {
            lots[tile] = Some(Lot::building(facing));
            on_street.push(tile);
        }
    }
    on_street
}

fn face_inner_lots_outward(lots: &mut Raster<Option<Lot>>, roads: &Network, on_street: &[IVec2]) {
    let mut queue: VecDeque<_> = on_street.iter().copied().collect();
    while let Some(tile) = queue.pop_front() {
        for side in Side::ALL {
            let next = tile + side.offset();
            if roads[next] == 0 && lots[next].is_none() {
                lots[next] = Some(Lot::building(side.opposite()));
                queue.push_back(next);
            }
        }
    }
}

/// Each park is a rectangle that includes a lot on a street, so all of it is reachable.
fn lay_parks(lots: &mut Raster<Option<Lot>>, mut on_street: Vec<IVec2>, settings: &TownSettings) {
    let mut random = SeededRandom::new(settings.seed, PARK_STREAM);
    let count = lots
        .positions()
        .filter(|tile| lots[*tile].is_some())
        .count();
    let mut wanted = (count as f32 * settings.park_ratio + 0.5) as i32;
    while wanted > 0
        && let Some(gate) = random.take(&mut on_street)
    {
        let longest = LONGEST_PARK.min(wanted);
        let size = random.position_between(IVec2::splat(longest.min(2)), IVec2::splat(longest));
        // The park extends away from its street, into the block.
        let inward = lots[gate].map_or(IVec2::ZERO, |lot| -lot.facing.offset());
        let corner = gate + inward.min(IVec2::ZERO) * (size - 1);
        for tile in block(corner, size) {
            if lots.contains(tile)
                && let Some(lot) = &mut lots[tile]
            {
                wanted -= i32::from(!lot.is_park);
                lot.is_park = true;
            }
        }
    }
}

impl Town {
    /// Returns the cells of a park tile where trees stand. Making them solid never blocks a path.
    ///
    /// There is at most one in each quarter of the tile, and none in the middle row or column.
    pub fn tree_cells(&self, tile: IVec2) -> impl Iterator<Item = IVec2> + use<> {
        let cells = self.settings.cells_per_tile;
        let is_park = matches!(self.piece(tile), Some((Piece::Park, _)));
        let quarters = if is_park && cells >= CELLS_FOR_TREES {
            4
        } else {
            0
        };
        let variation = self.variation(tile);
        (0..quarters).filter_map(move |quarter| {
            let bits = (variation >> (quarter * 4)) as i32;
            let inset = cells / 5 + IVec2::new(bits & 1, bits >> 1 & 1) * (cells / 8);
            let far = IVec2::new(quarter & 1, quarter >> 1);
            let cell = tile * cells + inset + far * (cells - 1 - 2 * inset);
            (bits >> 2 & 3 != 0).then_some(cell)
        })
    }
}
