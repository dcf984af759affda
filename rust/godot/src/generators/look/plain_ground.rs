//! Builds ground and collision for a level of fitted pieces, which may have neither.

use godot::classes::{MeshInstance3D, PlaneMesh, StandardMaterial3D};
use godot::prelude::*;
use shamble_core::grid::Grid;

use super::collision::{add_bodies, cover};
use super::model::Plot;
use crate::support::space::Point;

const GRASS: Color = Color::from_rgb(0.38, 0.52, 0.3);
/// The ground lies this many tiles below zero, so that a flat piece at zero stays above it.
const DEPTH: f32 = 0.002;

/// Builds the ground in units of cells. The collision boxes on solid cells are one tile high.
pub fn plain_ground(grid: &Grid, cells_per_tile: i32, has_collision: bool) -> Gd<Node3D> {
    let (size, tile) = (grid.region().size(), cells_per_tile as f32);
    let half = size.as_vec2() / 2.0;
    let (mut material, mut plane) = (StandardMaterial3D::new_gd(), PlaneMesh::new_gd());
    material.set_albedo(GRASS);
    plane.set_material(&material);
    plane.set_size(Point::from_plane(size.as_vec2(), 0.0));
    let (mut root, mut ground) = (Node3D::new_alloc(), MeshInstance3D::new_alloc());
    ground.set_mesh(&plane);
    ground.set_position(Point::from_plane(half, -DEPTH * tile));
    root.add_child(&ground);
    if has_collision {
        let obstacles = cover(size, 1.0, |cell| grid.is_solid(cell));
        add_bodies(&mut root, Plot { centre: half, half }, &obstacles, tile);
    }
    root
}
