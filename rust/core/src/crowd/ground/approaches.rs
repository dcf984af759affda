//! Finds where a target can be reached from. A target in a wall, such as a tower, may have several
//! sides.

use glam::Vec2;
use smallvec::SmallVec;

use super::wall_map::WallMap;

/// A side counts if it is at most this many cells farther than the nearest side. A player who leans
/// into a thin wall is therefore not reached from behind it.
const SIDE_TOLERANCE: f32 = 0.5;

impl WallMap {
    /// Returns one open point on each side, the nearest first. The list is empty if `target` is
    /// deep in a wall.
    pub fn approaches(&self, target: Vec2) -> SmallVec<[Vec2; 4]> {
        if self.is_open(target) {
            return SmallVec::from_slice(&[target]);
        }
        let gap = |point: &Vec2| self.to_cells.transform_vector2(point - target).length();
        let mut points: SmallVec<[_; 32]> = self.ground_around(target).collect();
        points.sort_unstable_by_key(|point| [gap(point), point.y, point.x].map(f32::to_bits));
        let mut sides = SmallVec::new();
        for point in &points {
            let is_new = |side: &Vec2| self.wall_between(*side, *point).is_some();
            if gap(point) <= gap(&points[0]) + SIDE_TOLERANCE * self.split as f32
                && sides.iter().all(is_new)
            {
                sides.push(*point);
            }
        }
        sides
    }
}
