//! Chooses the batches and materials of the 3D kinds that have no model, and so use the node's own
//! look.

use godot::classes::ShaderMaterial;
use godot::prelude::*;

use crate::looks::with_flash_color;
use crate::looks::zombie;

/// The kinds that flash in one colour share this many batches. They are for near and far agents,
/// and then for near and far agents that are translucent.
pub const BATCHES_PER_COLOR: usize = 4;
pub const TRANSLUCENT_OFFSET: usize = 2;
/// With fewer visible bodies than this, the faster material for opaque ones is not worth more draw
/// calls.
pub const MIN_BODIES_TO_SEPARATE: usize = 2000;

/// The bundled materials.
pub struct PlainMaterials {
    /// The opaque and the translucent material, which flash white.
    originals: [Gd<ShaderMaterial>; 2],
    by_color: Vec<(Color, [Gd<ShaderMaterial>; 2])>,
}

impl PlainMaterials {
    pub fn new(translucent: Gd<ShaderMaterial>) -> Self {
        Self {
            originals: [zombie::material_3d(false), translucent],
            by_color: Vec::new(),
        }
    }

    /// Makes materials for each distinct colour. The first colour is that of the node's own
    /// MultiMesh.
    pub fn set_flash_colors(&mut self, colors: impl Iterator<Item = Color>) {
        let old = std::mem::take(&mut self.by_color);
        for color in colors {
            if self.index_of(color).is_none() {
                let known = old.iter().find(|(known, _)| *known == color).cloned();
                let create = || {
                    (
                        color,
                        self.originals
                            .each_ref()
                            .map(|own| with_flash_color(own, color)),
                    )
                };
                let materials = known.unwrap_or_else(create);
                self.by_color.push(materials);
            }
        }
    }

    pub fn color_count(&self) -> usize {
        self.by_color.len().max(1)
    }

    pub fn index_of(&self, color: Color) -> Option<usize> {
        self.by_color.iter().position(|(known, _)| *known == color)
    }

    pub fn get(&self, color_index: usize, is_translucent: bool) -> &Gd<ShaderMaterial> {
        let materials = self
            .by_color
            .get(color_index)
            .map_or(&self.originals, |(_, own)| own);
        &materials[usize::from(is_translucent)]
    }
}
