//! Materials for the shaders that are compiled into the library.

use godot::classes::{Shader, ShaderMaterial};
use godot::prelude::*;

pub fn shader_material(code: &str) -> Gd<ShaderMaterial> {
    let mut shader = Shader::new_gd();
    shader.set_code(code);
    let mut material = ShaderMaterial::new_gd();
    material.set_shader(&shader);
    material
}

/// Inserts the text of one of the addon's include files after the first line of `code`. Unlike
/// `#include`, this works wherever the addon is installed.
pub fn addon_shader(code: &str, include: &str) -> String {
    code.replacen('\n', &format!("\n{include}\n"), 1)
}
