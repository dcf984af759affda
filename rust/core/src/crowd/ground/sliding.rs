//! Keeps agents out of walls, by looking at the eight cells around each agent's cell.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};
use glam::Vec2;

use super::wall_map::WallMap;
use crate::crowd::geometry::lanes::{Bits, Floats, Mask, Vectors, splat};

/// A move is checked in pieces of at most this many cells. A piece shorter than half a cell cannot
/// reach a wall beyond the eight neighbours.
const LONGEST_PIECE: f32 = 0.45;
/// An agent moves at most this many cells in a substep, which limits the work.
pub const LONGEST_MOVE: f32 = 64.0 * LONGEST_PIECE;
/// An agent keeps at most this many cells from a wall, so it fits through every cell of its path.
pub const WIDEST_RADIUS: f32 = 0.49;
/// An agent keeps at least this many cells from a wall, so that rounding cannot put it inside.
const NARROWEST_RADIUS: f32 = 0.02;

const WEST: u32 = 1;
const EAST: u32 = 2;
const NORTH: u32 = 4;
const SOUTH: u32 = 8;
/// Shifting this bit left by one for east and by two for south gives the other corners.
const NORTH_WEST: u32 = 16;

impl WallMap {
    /// Returns the part of `motion` that the walls allow for agents at `position`.
    #[inline(always)]
    pub fn slide<S: Simd>(
        &self,
        position: Vectors<S>,
        radius: Floats<S>,
        motion: Vectors<S>,
    ) -> Vectors<S> {
        if self.radius.is_some() {
            return self.slide_along_barriers(position, radius, motion);
        }
        let longest = LONGEST_PIECE / self.cells_per_unit.max_element();
        if motion.dot(motion).simd_gt(longest * longest).any_true() {
            return self.slide_in_pieces(position, radius, motion, longest);
        }
        self.slide_piece(position, radius, motion)
    }

    /// Returns how many cells a body of `radius` keeps from walls, along x and along y.
    pub fn clearance(&self, radius: f32) -> Vec2 {
        (radius * self.cells_per_unit - self.growth())
            .clamp(Vec2::splat(NARROWEST_RADIUS), Vec2::splat(WIDEST_RADIUS))
    }

    /// Returns how many cells the walls have been grown by on each side.
    #[inline(always)]
    fn growth(&self) -> Vec2 {
        (self.body_width - 1).as_vec2() * 0.5
    }

    /// Returns the point nearest to `position` where a body of `radius` fits. `position` must be
    /// open.
    pub fn clear_of_walls(&self, level: Level, position: Vec2, radius: f32) -> Vec2 {
        let push = dispatch!(level, simd => {
            let (at, motion) = (Vectors::splat(simd, position), Vectors::splat(simd, Vec2::ZERO));
            self.slide(at, splat(simd, radius), motion).lane(0)
        });
        position + push
    }

    /// This is not inlined, because few scenes need it and it would take registers from the hot
    /// loop.
    #[cold]
    #[inline(never)]
    fn slide_in_pieces<S: Simd>(
        &self,
        position: Vectors<S>,
        radius: Floats<S>,
        motion: Vectors<S>,
        longest: f32,
    ) -> Vectors<S> {
        let simd = radius.simd;
        simd.vectorize(
            #[inline(always)]
            || {
                let is_long = motion.dot(motion).simd_gt(longest * longest);
                let pieces = is_long.select((motion.length() / longest).ceil(), splat(simd, 1.0));
                let piece = motion * (splat(simd, 1.0) / pieces);
                let mut moved = Vectors::splat(simd, Vec2::ZERO);
                for done in 0..pieces.reduce_max() as u32 {
                    let farther = moved + self.slide_piece(position + moved, radius, piece);
                    moved = farther.or(pieces.simd_gt(done as f32), moved);
                }
                moved
            },
        )
    }

    #[inline(always)]
    fn slide_piece<S: Simd>(
        &self,
        position: Vectors<S>,
        radius: Floats<S>,
        motion: Vectors<S>,
    ) -> Vectors<S> {
        let simd = radius.simd;
        let cells = self.cell_positions(position);
        let walls = Bits::from_fn(simd, |lane| self.walls[cells.index[lane] as usize].into());
        let near_wall = walls.simd_ne(0) & radius.simd_gt(0.0);
        if !near_wall.any_true() {
            return motion;
        }
        let grown = self.growth();
        let clearance = Vectors {
            x: clamp_clearance(radius * self.cells_per_unit.x - grown.x),
            y: clamp_clearance(radius * self.cells_per_unit.y - grown.y),
        };
        let wanted = cells.local + motion.transform_vectors(&self.to_cells);
        let beside = Vectors {
            x: between_sides(wanted.x, clearance.x, has(walls, WEST), has(walls, EAST)),
            y: between_sides(wanted.y, clearance.y, has(walls, NORTH), has(walls, SOUTH)),
        };
        let allowed = avoid_corner(beside, cells.local, clearance, walls) - cells.local;
        allowed
            .transform_vectors(&self.to_world)
            .or(near_wall, motion)
    }
}

#[inline(always)]
fn clamp_clearance<S: Simd>(cells: Floats<S>) -> Floats<S> {
    cells.max(NARROWEST_RADIUS).min(WIDEST_RADIUS)
}

#[inline(always)]
fn has<S: Simd>(walls: Bits<S>, side: u32) -> Mask<S> {
    (walls & side).simd_ne(0)
}

#[inline(always)]
fn between_sides<S: Simd>(
    at: Floats<S>,
    clearance: Floats<S>,
    low: Mask<S>,
    high: Mask<S>,
) -> Floats<S> {
    let at = low.select(at.max(clearance), at);
    high.select(at.min(-clearance + 1.0), at)
}

/// Pushes `at` out of the diagonal neighbour nearest to it, or back to `start` if it is inside.
#[inline(always)]
fn avoid_corner<S: Simd>(
    at: Vectors<S>,
    start: Vectors<S>,
    clearance: Vectors<S>,
    walls: Bits<S>,
) -> Vectors<S> {
    let simd = walls.simd;
    let (east, south) = (at.x.simd_gt(0.5), at.y.simd_gt(0.5));
    let north_side = east.select(walls >> 1, walls);
    let is_solid = has(south.select(north_side >> 2, north_side), NORTH_WEST);
    // The offset is measured in clearances, so that skewed and stretched cells need no special
    // case.
    let away = Vectors {
        x: east.select((at.x - 1.0).min(0.0), at.x.max(0.0)) / clearance.x,
        y: south.select((at.y - 1.0).min(0.0), at.y.max(0.0)) / clearance.y,
    };
    let gap = away.length();
    let push = away * (splat(simd, 1.0) / gap - 1.0).max(0.0);
    let outside = Vectors {
        x: at.x + push.x * clearance.x,
        y: at.y + push.y * clearance.y,
    };
    outside.or(gap.simd_gt(1e-3), start).or(is_solid, at)
}
