//! Builds the collision boxes of a level.

use std::collections::{BTreeMap, HashMap};

use glam::{IVec2, Vec2};
use godot::classes::{BoxShape3D, RectangleShape2D, StaticBody2D, StaticBody3D};
use godot::prelude::*;

use super::model::Plot;
use crate::generators::level::tiles;
use crate::support::space::Point;

/// Boxes are grouped into one body per square of this many metres, because adding a shape takes
/// longer the more shapes its body has.
const BODY_SIDE: f32 = 64.0;
const GROUND_DEPTH: f32 = 2.0;
/// The longest side of a box, in squares. It keeps each box within about one body's area.
const LONGEST_BOX: i32 = 32;

/// Covers the solid squares with a few rectangles that do not overlap. A square is `side` metres
/// wide.
pub fn cover(size: IVec2, side: f32, is_solid: impl Fn(IVec2) -> bool) -> Vec<Plot> {
    let index = |square: IVec2| (square.y * size.x + square.x) as usize;
    let mut is_left: Vec<_> = tiles(size).map(is_solid).collect();
    let mut plots = Vec::new();
    for corner in tiles(size) {
        let room = (size - corner).min(IVec2::splat(LONGEST_BOX));
        let is_left_at = |x, y| is_left[index(corner + IVec2::new(x, y))];
        let width = (0..room.x).take_while(|x| is_left_at(*x, 0)).count() as i32;
        if width == 0 {
            continue;
        }
        let rows = (0..room.y).take_while(|y| (0..width).all(|x| is_left_at(x, *y)));
        let extent = IVec2::new(width, rows.count() as i32);
        for offset in tiles(extent) {
            is_left[index(corner + offset)] = false;
        }
        let half = extent.as_vec2() * side / 2.0;
        let centre = corner.as_vec2() * side + half;
        plots.push(Plot { centre, half });
    }
    plots
}

pub fn add_bodies(root: &mut Gd<Node3D>, ground: Plot, obstacles: &[Plot], height: f32) {
    let mut bodies = BTreeMap::new();
    let mut shapes = HashMap::new();
    let boxes = obstacles.iter().map(|plot| (*plot, height));
    for (Plot { centre, half }, reach) in boxes.chain([(ground, -GROUND_DEPTH)]) {
        let size = Vector3::new(half.x * 2.0, reach.abs(), half.y * 2.0);
        let shape = shapes
            .entry(size.to_array().map(f32::to_bits))
            .or_insert_with(|| {
                let mut shape = BoxShape3D::new_gd();
                shape.set_size(size);
                shape
            });
        // The ground gets its own body, because it overlaps everything that moves.
        let body = bodies
            .entry((reach < 0.0, body_at(centre)))
            .or_insert_with(StaticBody3D::new_alloc);
        let owner = body.clone();
        let owner = body.create_shape_owner(&owner);
        let origin = Vector3::new(centre.x, reach / 2.0, centre.y);
        body.shape_owner_set_transform(owner, Transform3D::new(Basis::IDENTITY, origin));
        body.shape_owner_add_shape(owner, &*shape);
    }
    for body in bodies.values() {
        root.add_child(body);
    }
}

pub fn add_flat_bodies(root: &mut Gd<Node>, obstacles: &[Plot]) {
    let mut bodies = BTreeMap::new();
    for &Plot { centre, half } in obstacles {
        let mut shape = RectangleShape2D::new_gd();
        shape.set_size(Point::from_plane(half * 2.0, 0.0));
        let body = (bodies.entry(body_at(centre))).or_insert_with(StaticBody2D::new_alloc);
        let owner = body.clone();
        let owner = body.create_shape_owner(&owner);
        let origin = Point::from_plane(centre, 0.0);
        body.shape_owner_set_transform(owner, Transform2D::from_angle_origin(0.0, origin));
        body.shape_owner_add_shape(owner, &shape);
    }
    for body in bodies.values() {
        root.add_child(body);
    }
}

fn body_at(centre: Vec2) -> [i32; 2] {
    (centre / Vec2::splat(BODY_SIDE)).as_ivec2().to_array()
}
