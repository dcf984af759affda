//! Finds where the level stops a projectile, and which arc gets past it.

use fearless_simd::prelude::*;
use glam::{Vec2, Vec3};

use crate::crowd::geometry::capsule::Capsule;
use crate::crowd::geometry::lanes::{Floats, Vectors};
use crate::crowd::geometry::raised::Raised;
use crate::crowd::ground::maps::GroundMaps;
use crate::crowd::ground::sight::Sight;
use crate::crowd::ground::terrain::Terrain;
use crate::crowd::ground::wall_map::WallMap;
use crate::crowd::kinds::weapon::ProjectileKind;

/// An agent fires from this share of its height.
const MUZZLE: f32 = 0.75;
/// On a grid without heights, a projectile that has gravity passes over walls at this height.
const WALL_HEIGHT: f32 = 2.0;
/// If the direct arc is blocked, arcs of these heights are tried, as shares of their length.
const LOBS: [f32; 4] = [0.15, 0.3, 0.6, 1.2];
/// An arc is tested as this many straight lines.
const ARC_PIECES: u32 = 8;
/// The slant of a surface is found with lines that start this many cells before it, and that differ
/// in direction by the second number.
const PROBE_CELLS: f32 = 0.2;
const PROBE_SPREAD: f32 = 0.05;

pub fn muzzle_of(body: Capsule) -> Vec3 {
    body.outline
        .center
        .extend(body.bottom + body.height * MUZZLE)
}

/// Without heights in the grid, the ground is level at the base of the sight's elevation.
#[derive(Clone, Copy)]
pub struct Airspace<'a> {
    pub sight: Sight<'a>,
    pub is_3d: bool,
}

impl<'a> Airspace<'a> {
    #[inline]
    pub fn raised(self, point: Vec3) -> Raised<Vec2> {
        Raised {
            flat: point.truncate(),
            height: self.is_3d.then_some(point.z),
        }
    }

    /// Returns the map of the walls that stop projectiles, if the grid has no heights.
    pub fn flat_walls(self) -> Option<&'a WallMap> {
        let ground = self.sight.ground.filter(|_| self.terrain().is_level());
        ground.map(GroundMaps::sight)
    }

    /// Returns one bit for each of eight lines that [`Self::obstacle`] has to test. It takes the
    /// result of [`Self::flat_walls`].
    #[inline(always)]
    pub fn who_may_be_stopped<S: Simd>(
        &self,
        flat_walls: Option<&WallMap>,
        from: [Floats<S>; 3],
        to: [Floats<S>; 3],
    ) -> u64 {
        let low = to[2].simd_lt(self.sight.elevation.base).to_bitmask() * u64::from(self.is_3d);
        let flat = |[x, y, _]: [Floats<S>; 3]| Vectors { x, y };
        match (self.sight.ground, flat_walls) {
            (None, _) => low,
            (Some(ground), Some(map)) => low | ground.who_may_meet_walls(map, flat(from), flat(to)),
            (Some(_), None) => u64::MAX,
        }
    }

    /// Returns the share of a line at which the level stops a projectile.
    pub fn obstacle(&self, from: Vec3, to: Vec3, has_gravity: bool) -> Option<f32> {
        let in_sight = || self.sight.obstacle(self.raised(from), self.raised(to), 1.0);
        if !self.is_3d
            || (self.sight.ground).is_some_and(|ground| ground.plain().grid.has_heights())
        {
            return in_sight();
        }
        let [start, end] = [from.z, to.z].map(|height| height - self.sight.elevation.base);
        let floor = (start >= -1e-3 && end < -1e-3).then(|| (start / (start - end)).max(0.0));
        let is_low = |&share: &f32| !has_gravity || start + (end - start) * share < WALL_HEIGHT;
        let wall = (!has_gravity || start.min(end) < WALL_HEIGHT)
            .then(in_sight)
            .flatten();
        floor
            .into_iter()
            .chain(wall.filter(is_low))
            .reduce(f32::min)
    }

    /// Returns the normal of the surface that a projectile with the unit `direction` has met at `point`.
    pub fn normal_at(self, point: Vec3, direction: Vec3, has_gravity: bool) -> Vec3 {
        let back = PROBE_CELLS * self.cell_size();
        let from = point - direction * back;
        let aside = direction.cross(Vec3::Z).normalize_or(Vec3::X);
        let along_surface = |turn: Vec3| {
            let offsets = [PROBE_SPREAD, -PROBE_SPREAD]
                .map(|spread| (direction + turn * spread) * (3.0 * back));
            let hits = offsets
                .map(|offset| Some(offset * self.obstacle(from, from + offset, has_gravity)?));
            let [one, other] = hits.map(|hit| hit.unwrap_or(direction * back));
            one - other
        };
        let upward = if self.is_3d {
            along_surface(aside.cross(direction))
        } else {
            Vec3::Z
        };
        let normal = along_surface(aside).cross(upward).normalize_or(direction);
        normal * -normal.dot(direction).signum()
    }

    pub fn terrain(&self) -> Terrain<'_> {
        Terrain::of(self.sight.ground, self.sight.elevation)
    }

    pub fn cell_size(self) -> f32 {
        (self.sight.ground).map_or(1.0, |ground| ground.plain().cell_size)
    }

    /// Returns the time of the lowest arc from `from` to `to` that nothing blocks.
    pub fn clear_flight_time(self, kind: &ProjectileKind, from: Vec3, to: Vec3) -> Option<f32> {
        let (distance, direct) = (from.distance(to), direct_flight_time(kind, from, to));
        let lobs = LOBS.map(|height| (8.0 * height * distance / kind.gravity).sqrt());
        let is_clear = |&time: &f32| {
            let velocity = launch_velocity(kind, from, to, time);
            let at = |piece: u32| {
                let time = time * piece as f32 / ARC_PIECES as f32;
                from + (velocity - Vec3::Z * kind.gravity * time / 2.0) * time
            };
            (0..ARC_PIECES).all(|piece| self.obstacle(at(piece), at(piece + 1), true).is_none())
        };
        std::iter::once(direct)
            .chain(lobs.into_iter().filter(|&time| time > direct))
            .find(is_clear)
    }
}

pub fn direct_flight_time(kind: &ProjectileKind, from: Vec3, to: Vec3) -> f32 {
    (from.distance(to) / kind.speed.max(1e-3)).clamp(1e-4, 1e3)
}

/// Returns the velocity with which a projectile gets to `to` after `time`.
pub fn launch_velocity(kind: &ProjectileKind, from: Vec3, to: Vec3, time: f32) -> Vec3 {
    (to - from) / time + Vec3::Z * kind.gravity * time / 2.0
}
