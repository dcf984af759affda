//! An extra MultiMesh of a 3D crowd. It exists only in the RenderingServer, so it is never saved,
//! duplicated or found as a node.

use godot::classes::geometry_instance_3d::GiMode;
use godot::classes::rendering_server::{InstanceFlags, ShadowCastingSetting};
use godot::classes::{GeometryInstance3D, RenderingServer};
use godot::prelude::*;

use super::instance_buffer::InstanceBuffer;

/// The settings that a batch copies from its crowd node.
#[derive(Clone, Copy, PartialEq)]
pub struct BatchSettings {
    scenario: Rid,
    transform: Transform3D,
    is_visible: bool,
    layers: u32,
    pub shadows: ShadowCastingSetting,
    transparency: f32,
    gi_mode: GiMode,
    /// The material override and the material overlay.
    pub materials: [Rid; 2],
}

pub struct BatchInstance {
    pub buffer: InstanceBuffer,
    instance: Rid,
    settings: Option<BatchSettings>,
}

impl BatchSettings {
    pub fn of(node: &Gd<GeometryInstance3D>, is_in_tree: bool) -> Self {
        let world = is_in_tree.then(|| node.get_world_3d()).flatten();
        let transform = is_in_tree.then(|| node.get_global_transform());
        let materials = [node.get_material_override(), node.get_material_overlay()];
        Self {
            scenario: world.map_or(Rid::Invalid, |world| world.get_scenario()),
            transform: transform.unwrap_or(Transform3D::IDENTITY),
            is_visible: is_in_tree && node.is_visible_in_tree(),
            layers: node.get_layer_mask(),
            shadows: ShadowCastingSetting::from_ord(node.get_cast_shadows_setting().ord()),
            transparency: node.get_transparency(),
            gi_mode: node.get_gi_mode(),
            materials: materials.map(|material| material.map_or(Rid::Invalid, |own| own.get_rid())),
        }
    }
}

impl Default for BatchInstance {
    fn default() -> Self {
        Self::new(InstanceBuffer::new_3d())
    }
}

impl BatchInstance {
    pub fn new(buffer: InstanceBuffer) -> Self {
        let instance =
            RenderingServer::singleton().instance_create2(buffer.multimesh.get_rid(), Rid::Invalid);
        Self {
            buffer,
            instance,
            settings: None,
        }
    }

    pub fn sync_with_node(&mut self, mut settings: BatchSettings) {
        settings.is_visible &= !self.buffer.is_empty();
        let old = self.settings.replace(settings);
        if old == Some(settings) {
            return;
        }
        let (mut server, instance) = (RenderingServer::singleton(), self.instance);
        if old.is_none_or(|old| old.scenario != settings.scenario) {
            server.instance_set_scenario(instance, settings.scenario);
        }
        server.instance_set_transform(instance, settings.transform);
        server.instance_set_visible(instance, settings.is_visible);
        server.instance_set_layer_mask(instance, settings.layers);
        server.instance_geometry_set_cast_shadows_setting(instance, settings.shadows);
        if old.is_none_or(|old| old.gi_mode != settings.gi_mode) {
            server.instance_geometry_set_flag(
                instance,
                InstanceFlags::USE_BAKED_LIGHT,
                settings.gi_mode == GiMode::STATIC,
            );
            server.instance_geometry_set_flag(
                instance,
                InstanceFlags::USE_DYNAMIC_GI,
                settings.gi_mode == GiMode::DYNAMIC,
            );
        }
        server.instance_geometry_set_transparency(instance, settings.transparency);
        server.instance_geometry_set_material_override(instance, settings.materials[0]);
        server.instance_geometry_set_material_overlay(instance, settings.materials[1]);
    }
}

impl Drop for BatchInstance {
    fn drop(&mut self) {
        RenderingServer::singleton().free_rid(self.instance);
    }
}
