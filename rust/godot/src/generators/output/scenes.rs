//! Builds a level from the user's own scenes.

use std::f32::consts::FRAC_PI_2;

use glam::Vec2;
use godot::classes::ClassDb;
use godot::prelude::*;

use super::Kit;
use super::fitting::measure;
use crate::generators::level::GeneratedLevel;
use crate::support::space::Point;

pub fn check(kit: &Kit, is_2d: bool) -> Result<(), String> {
    let class = if is_2d { "Node2D" } else { "Node3D" };
    kit.check(|part| {
        let scene = part.scene.as_ref().filter(|scene| scene.can_instantiate());
        let root = root_class(scene.ok_or("has no scene")?).unwrap_or_default();
        if ClassDb::singleton().is_parent_class(&root, class) {
            return Ok(());
        }
        Err(format!(
            "has a scene whose root is a {root}, but the level is among {class}s"
        ))
    })
}

fn root_class(scene: &Gd<PackedScene>) -> Option<StringName> {
    let state = scene.get_state()?;
    match state.get_node_instance(0) {
        Some(inherited) => root_class(&inherited),
        None => Some(state.get_node_type(0)),
    }
}

/// Adds a scene for every tile to `root`, whose units are cells of `cell_size`.
pub fn place(
    root: &mut Gd<Node>,
    level: &GeneratedLevel,
    kit: &Kit,
    cells_per_tile: i32,
    cell_size: f32,
) {
    for placement in level.placements() {
        let Some((part, turns)) = kit.choose(placement) else {
            continue;
        };
        let Some(node) = part.scene.as_ref().and_then(|scene| scene.instantiate()) else {
            continue;
        };
        // A scene that is not fitted keeps its own size, whatever the cell size is.
        let fitted = part.fits_to_tile.then(|| measure(&node)).flatten();
        let (middle, scale) = fitted.map_or((Vec2::ZERO, cell_size.recip()), |(middle, width)| {
            (middle, cells_per_tile as f32 / width)
        });
        let centre = (placement.tile.as_vec2() + 0.5) * cells_per_tile as f32;
        let angle = f32::from(turns) * FRAC_PI_2;
        if let Ok(mut node) = node.clone().try_cast::<Node3D>() {
            let basis = Basis::from_axis_angle(Vector3::DOWN, angle) * scale;
            let placed = Transform3D::new(basis, Point::from_plane(centre, 0.0));
            let own = node
                .get_transform()
                .translated(Point::from_plane(-middle, 0.0));
            node.set_transform(placed * own);
        } else if let Ok(mut node) = node.clone().try_cast::<Node2D>() {
            let placed = Transform2D::from_angle_origin(angle, Point::from_plane(centre, 0.0));
            let own = node
                .get_transform()
                .translated(Point::from_plane(-middle, 0.0));
            node.set_transform(placed.scaled_local(Vector2::splat(scale)) * own);
        }
        root.add_child(&node);
    }
}
