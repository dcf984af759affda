//! A further MultiMesh of a 3D crowd. It is no node, so nothing saves, copies or finds it.

use godot::classes::multi_mesh::TransformFormat;
use godot::classes::rendering_server::ShadowCastingSetting;
use godot::classes::{GeometryInstance3D, RenderingServer};
use godot::prelude::*;
use shamble_core::crowd::FLOATS_3D;

use super::instance_buffer::InstanceBuffer;

/// What a batch takes over from its node.
#[derive(Clone, Copy, PartialEq)]
pub struct BatchSetting {
    scenario: Rid,
    transform: Transform3D,
    is_visible: bool,
    layers: u32,
    shadows: i32,
    transparency: f32,
    /// The override and the overlay.
    pub materials: [Rid; 2],
}

pub struct BatchInstance {
    pub buffer: InstanceBuffer,
    instance: Rid,
    setting: Option<BatchSetting>,
}

impl BatchSetting {
    pub fn of(node: &Gd<GeometryInstance3D>, is_in_tree: bool) -> Self {
        let world = is_in_tree.then(|| node.get_world_3d()).flatten();
        let materials = [node.get_material_override(), node.get_material_overlay()];
        Self {
            scenario: world.map_or(Rid::Invalid, |world| world.get_scenario()),
            transform: if is_in_tree {
                node.get_global_transform()
            } else {
                Transform3D::IDENTITY
            },
            is_visible: is_in_tree && node.is_visible_in_tree(),
            layers: node.get_layer_mask(),
            shadows: node.get_cast_shadows_setting().ord(),
            transparency: node.get_transparency(),
            materials: materials.map(|material| material.map_or(Rid::Invalid, |own| own.get_rid())),
        }
    }
}

impl Default for BatchInstance {
    fn default() -> Self {
        let buffer = InstanceBuffer::new(TransformFormat::TRANSFORM_3D, FLOATS_3D);
        let instance =
            RenderingServer::singleton().instance_create2(buffer.multimesh.get_rid(), Rid::Invalid);
        Self {
            buffer,
            instance,
            setting: None,
        }
    }
}

impl BatchInstance {
    pub fn follow(&mut self, mut setting: BatchSetting) {
        setting.is_visible &= !self.buffer.is_empty();
        let old = self.setting.replace(setting);
        if old == Some(setting) {
            return;
        }
        let (mut server, instance) = (RenderingServer::singleton(), self.instance);
        if old.is_none_or(|old| old.scenario != setting.scenario) {
            server.instance_set_scenario(instance, setting.scenario);
        }
        server.instance_set_transform(instance, setting.transform);
        server.instance_set_visible(instance, setting.is_visible);
        server.instance_set_layer_mask(instance, setting.layers);
        server.instance_geometry_set_cast_shadows_setting(
            instance,
            ShadowCastingSetting::from_ord(setting.shadows),
        );
        server.instance_geometry_set_transparency(instance, setting.transparency);
        server.instance_geometry_set_material_override(instance, setting.materials[0]);
        server.instance_geometry_set_material_overlay(instance, setting.materials[1]);
    }
}

impl Drop for BatchInstance {
    fn drop(&mut self) {
        RenderingServer::singleton().free_rid(self.instance);
    }
}
