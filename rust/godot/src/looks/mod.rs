//! Prepares what agents look like. It bakes the scenes and sprite frames of kinds into meshes and
//! textures for instanced drawing, and builds the bundled zombie.

pub mod clip_names;
pub mod kinds;
pub mod model;
pub mod projectiles;
pub mod sprites;
pub mod texture_region;
pub mod zombie;

use godot::classes::{Material, ShaderMaterial};
use godot::prelude::*;

/// Returns whether `material` is a ShaderMaterial whose code contains `text`.
pub fn shader_contains(material: Gd<Material>, text: &str) -> bool {
    let material = material.try_cast::<ShaderMaterial>().ok();
    let shader = material.and_then(|material| material.get_shader());
    shader.is_some_and(|shader| shader.get_code().contains(text))
}

/// Returns `material` if `color` is white, and otherwise a copy that flashes in that colour.
pub fn with_flash_color(material: &Gd<ShaderMaterial>, color: Color) -> Gd<ShaderMaterial> {
    if color == Color::WHITE {
        return material.clone();
    }
    let mut copy = material.duplicate_resource();
    copy.set_shader_parameter("shamble_flash_color", &color.to_variant());
    copy
}
