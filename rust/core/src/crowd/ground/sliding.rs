//! Keeps agents out of walls, from the eight cells round the one that they stand in.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};
use glam::Vec2;

use super::wall_map::WallMap;
use crate::crowd::geometry::lanes::{Bits, Floats, Mask, Vectors, splat};

/// A move is checked in pieces of at most this many cells. Under half a cell, a piece cannot reach
/// a wall that the eight neighbours do not show.
const LONGEST_PIECE: f32 = 0.45;
/// In cells. It bounds the work of a tick.
pub const LONGEST_MOVE: f32 = 64.0 * LONGEST_PIECE;
/// Walls see no more than a cell of an agent, so whoever has a route also fits through it.
pub const WIDEST_RADIUS: f32 = 0.49;
/// Keeps a centre far enough from a wall that rounding cannot put it inside.
const NARROWEST_RADIUS: f32 = 0.02;

const WEST: u32 = 1;
const EAST: u32 = 2;
const NORTH: u32 = 4;
const SOUTH: u32 = 8;
/// Shifted left by one for east and by two for south, it gives the other corners.
const NORTH_WEST: u32 = 16;

impl WallMap {
    /// What is left of `motion` for agents at `position` once the walls have had their say.
    #[inline(always)]
    pub fn slide<S: Simd>(
        &self,
        position: Vectors<S>,
        radius: Floats<S>,
        motion: Vectors<S>,
    ) -> Vectors<S> {
        let longest = LONGEST_PIECE / self.cells_per_unit.max_element();
        if motion.dot(motion).simd_gt(longest * longest).any_true() {
            return self.slide_in_pieces(position, radius, motion, longest);
        }
        self.slide_piece(position, radius, motion)
    }

    /// How many cells a body of `radius` keeps from walls across x and across y.
    pub fn clearance(&self, radius: f32) -> Vec2 {
        (radius * self.cells_per_unit - self.growth())
            .clamp(Vec2::splat(NARROWEST_RADIUS), Vec2::splat(WIDEST_RADIUS))
    }

    /// How many cells the walls have grown by on each side.
    #[inline(always)]
    fn growth(&self) -> Vec2 {
        (self.body_width - 1).as_vec2() * 0.5
    }

    /// The nearest point to an open `position` at which a body of `radius` can stand.
    pub fn clear_of_walls(&self, level: Level, position: Vec2, radius: f32) -> Vec2 {
        position
            + dispatch!(level, simd => {
                let (at, motion) = (Vectors::splat(simd, position), Vectors::splat(simd, Vec2::ZERO));
                self.slide_piece(at, splat(simd, radius), motion).lane(0)
            })
    }

    /// Out of line, as few scenes need it and it would crowd the tick's registers.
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
        let footing = self.footing(position);
        let walls = Bits::from_fn(simd, |lane| self.walls[footing.index[lane] as usize].into());
        let near_wall = walls.simd_ne(0) & radius.simd_gt(0.0);
        if !near_wall.any_true() {
            return motion;
        }
        let grown = self.growth();
        let clearance = Vectors {
            x: (radius * self.cells_per_unit.x - grown.x)
                .max(NARROWEST_RADIUS)
                .min(WIDEST_RADIUS),
            y: (radius * self.cells_per_unit.y - grown.y)
                .max(NARROWEST_RADIUS)
                .min(WIDEST_RADIUS),
        };
        let wanted = footing.local + motion.transform_vectors(&self.to_cells);
        let beside = Vectors {
            x: between_sides(wanted.x, clearance.x, has(walls, WEST), has(walls, EAST)),
            y: between_sides(wanted.y, clearance.y, has(walls, NORTH), has(walls, SOUTH)),
        };
        let allowed = round_corner(beside, footing.local, clearance, walls) - footing.local;
        allowed
            .transform_vectors(&self.to_world)
            .or(near_wall, motion)
    }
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
fn round_corner<S: Simd>(
    at: Vectors<S>,
    start: Vectors<S>,
    clearance: Vectors<S>,
    walls: Bits<S>,
) -> Vectors<S> {
    let simd = walls.simd;
    let (east, south) = (at.x.simd_gt(0.5), at.y.simd_gt(0.5));
    let north_side = east.select(walls >> 1, walls);
    let is_solid = has(south.select(north_side >> 2, north_side), NORTH_WEST);
    // Measured in clearances, so that a skewed or stretched cell needs no case of its own.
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
