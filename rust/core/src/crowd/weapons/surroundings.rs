//! Describes what a projectile can meet during a step.

use glam::Vec3;

use crate::crowd::Crowd;
use crate::crowd::ballistics::airspace::Airspace;
use crate::crowd::combat::targeting::{AttackTarget, WorldView};
use crate::crowd::geometry::bounds::Bounds;
use crate::crowd::geometry::capsule::Capsule;
use crate::crowd::ground::wall_map::WallMap;

/// What the projectiles of one owner fly through.
pub struct Surroundings<'a> {
    pub world_view: WorldView<'a>,
    pub owner: &'a Crowd,
    pub airspace: Airspace<'a>,
    /// See [`Airspace::flat_walls`].
    pub flat_walls: Option<&'a WallMap>,
    pub targets: &'a [(AttackTarget, Capsule)],
    /// The bounds of the bodies of all agents.
    pub agents: Bounds,
    pub seconds: f32,
}

/// Returns the distance from `point` to the surface of `body`.
#[inline]
pub fn gap_to(body: Capsule, point: Vec3, is_3d: bool) -> f32 {
    body.distance_from_axis(if is_3d {
        point
    } else {
        point.with_z(body.bottom)
    }) - body.outline.radius
}
