//! Routes and points on the roads.

use glam::{IVec2, Vec2};

use super::Town;
use crate::generation::Side;
use crate::generation::dice::Dice;
use crate::generation::raster::Raster;

const POINT_STREAM: u64 = 4;
/// How far from the middle of the road a point may be, in tiles. It stays off the pavement.
const POINT_SPREAD: f32 = 0.2;

impl Town {
    /// A shortest way along the connections, both ends included. Empty unless both are roads.
    pub fn route(&self, from: IVec2, to: IVec2) -> Vec<IVec2> {
        if self.connections(from) == 0 || self.connections(to) == 0 {
            return Vec::new();
        }
        let mut onward = Raster::new(self.roads.size(), None);
        for (tile, side) in self.roads.spread(to) {
            onward[tile] = side;
            if tile == from {
                break;
            }
        }
        std::iter::successors(Some(from), |tile| Some(*tile + onward[*tile]?.offset())).collect()
    }

    /// Endless random points on the roads, in cells. No tile has a second point before every
    /// tile has one. The same town and `seed` give the same points.
    pub fn road_points(&self, seed: u64) -> impl Iterator<Item = Vec2> {
        let mut dice = Dice::new(seed ^ self.settings.seed.rotate_left(32), POINT_STREAM);
        let mut unused = Vec::new();
        std::iter::from_fn(move || {
            if unused.is_empty() {
                unused.extend(self.tiles().filter(|tile| self.roads[*tile] != 0));
            }
            let tile = dice.take(&mut unused)?;
            let arm = dice.pick(Side::among(self.roads[tile]))?.offset().as_vec2();
            let along = arm * (dice.fraction() * 0.45);
            let across = arm.perp() * ((dice.fraction() * 2.0 - 1.0) * POINT_SPREAD);
            Some((tile.as_vec2() + 0.5 + along + across) * self.settings.cells_per_tile as f32)
        })
    }
}
