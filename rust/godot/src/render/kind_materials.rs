//! Chooses the material that each kind of a 2D crowd is drawn with.

use godot::classes::{Material, ShaderMaterial};
use godot::prelude::*;
use rustc_hash::FxHashMap;

use crate::looks::kinds::KindStyle;
use crate::looks::with_flash_color;

/// Everything that the choice depends on.
#[derive(PartialEq)]
pub struct MaterialInputs {
    /// The materials that cannot be used have been left out.
    pub styles: Vec<KindStyle>,
    /// The material for kinds without one of their own, or `None` if that is the node's material.
    pub bundled: Option<Gd<ShaderMaterial>>,
    /// Copies of the bundled material must be made again when this setting of it changes.
    pub draws_zombie: bool,
}

#[derive(Default)]
pub struct KindMaterials {
    inputs: Option<MaterialInputs>,
    /// The distinct materials. `None` stands for the node's material.
    materials: Vec<Option<Gd<Material>>>,
    /// The index of each kind's material, and of the one that it has during a hit flash.
    pub by_kind: Vec<[u16; 2]>,
}

impl KindMaterials {
    pub fn update(&mut self, inputs: MaterialInputs) {
        if self.inputs.as_ref() == Some(&inputs) {
            return;
        }
        *self = Self::default();
        let mut bundled = FxHashMap::default();
        for style in &inputs.styles {
            // Each change of material takes a draw call, so kinds that differ only in their flash
            // share a material until they are hit.
            let indices = [inputs.styles[0].flash_color, style.flash_color].map(|color| {
                let key = [color.r, color.g, color.b, color.a].map(f32::to_bits);
                let copy = || Some(with_flash_color(inputs.bundled.as_ref()?, color).upcast());
                let of_color = bundled.entry(key).or_insert_with(copy).clone();
                self.add(style.material.clone().or(of_color))
            });
            self.by_kind.push(indices);
        }
        self.inputs = Some(inputs);
    }

    /// Returns whether every kind looks as it would with `bundled` or the node's material alone.
    pub fn are_default(&self) -> bool {
        let bundled = self
            .inputs
            .as_ref()
            .and_then(|inputs| inputs.bundled.clone());
        self.materials == [bundled.map(Gd::upcast)]
    }

    pub fn rids(&self) -> Vec<Option<Rid>> {
        self.materials
            .iter()
            .map(|own| Some(own.as_ref()?.get_rid()))
            .collect()
    }

    fn add(&mut self, material: Option<Gd<Material>>) -> u16 {
        let known = self.materials.iter().position(|known| *known == material);
        known.unwrap_or_else(|| {
            self.materials.push(material);
            self.materials.len() - 1
        }) as u16
    }
}
