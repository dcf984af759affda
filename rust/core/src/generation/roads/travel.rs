//! Finds routes and random points on the roads.

use glam::{IVec2, Vec2};

use super::Town;
use crate::generation::Side;
use crate::generation::random::SeededRandom;
use crate::generation::raster::Raster;

const POINT_STREAM: u64 = 4;
/// The largest distance of a point from the middle of the road, in tiles. It keeps points off the
/// pavement.
const POINT_SPREAD: f32 = 0.2;

impl Town {
    /// Returns a shortest route along the roads, including both ends. It is empty unless both ends
    /// are roads.
    pub fn route(&self, from: IVec2, to: IVec2) -> Vec<IVec2> {
        if self.connections(from) == 0 || self.connections(to) == 0 {
            return Vec::new();
        }
        let mut onward = Raster::new(self.roads.size(), None);
        for (tile, side) in self.roads.breadth_first(to) {
            onward[tile] = side;
            if tile == from {
                break;
            }
        }
        std::iter::successors(Some(from), |tile| Some(*tile + onward[*tile]?.offset())).collect()
    }

    /// Returns an endless sequence of random points on the roads, in cells. Every road tile gets
    /// one point before any gets a second. The same town and `seed` give the same points.
    pub fn road_points(&self, seed: u64) -> impl Iterator<Item = Vec2> {
        let mut random = SeededRandom::new(seed ^ self.settings.seed.rotate_left(32), POINT_STREAM);
        let mut unused = Vec::new();
        std::iter::from_fn(move || {
            if unused.is_empty() {
                unused.extend(self.tiles().filter(|tile| self.roads[*tile] != 0));
            }
            let tile = random.take(&mut unused)?;
            let arm = random
                .pick(Side::among(self.roads[tile]))?
                .offset()
                .as_vec2();
            let along = arm * (random.fraction() * 0.45);
            let across = arm.perp() * ((random.fraction() * 2.0 - 1.0) * POINT_SPREAD);
            Some((tile.as_vec2() + 0.5 + along + across) * self.settings.cells_per_tile as f32)
        })
    }
}
