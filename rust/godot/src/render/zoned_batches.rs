//! Draws each batch of a 3D crowd in several parts. The Mobile and Compatibility renderers give one
//! instance only a few lamps, so each part covers a zone that few lamps reach.

use std::collections::BTreeMap;

use godot::classes::{GeometryInstance3D, Light3D, RenderingServer};
use godot::prelude::*;
use shamble_core::instances::{FLOATS_3D, LAMPS_PER_DRAW, Lamp, LampZones, ZoneInstances};

use super::batch::BatchInstance;
use super::instance_buffer::InstanceBuffer;
use super::viewports::ViewportsAndLights;
use crate::support::space::to_vec3;

#[derive(Default)]
pub struct ZonedBatches {
    /// The key is the index of the batch and that of the zone.
    parts: BTreeMap<(usize, usize), BatchInstance>,
    sorted: Vec<ZoneInstances>,
}

/// Returns the lamps that may light `node`, in its local space. The list is empty if their number
/// is no problem.
pub fn lamps_around(node: &Gd<GeometryInstance3D>, tracked: &ViewportsAndLights) -> Vec<Lamp> {
    if RenderingServer::singleton().get_current_rendering_method() == "forward_plus" {
        return Vec::new();
    }
    let lights = Some(tracked.lights()).filter(|lights| lights.len() > LAMPS_PER_DRAW);
    let to_local = node.get_global_transform().affine_inverse();
    let shines = |light: &Gd<Light3D>| {
        !light.is_class("DirectionalLight3D")
            && light.is_visible_in_tree()
            && light.get_cull_mask() & node.get_layer_mask() != 0
            && light.get_world_3d() == node.get_world_3d()
    };
    let lamp = |light: Gd<Light3D>| {
        let bounds = to_local * (light.get_global_transform() * light.get_aabb());
        Lamp {
            corners: [bounds.position, bounds.end()].map(to_vec3),
            is_spot: light.is_class("SpotLight3D"),
        }
    };
    let lamps = lights.into_iter().flatten().filter(shines).map(lamp);
    lamps
        .filter(|lamp| lamp.corners.iter().all(|corner| corner.is_finite()))
        .collect()
}

impl ZonedBatches {
    /// Shows the first `count` instances of one batch in place of its buffer. Their mesh extends at
    /// most `reach` from their positions.
    pub fn take_over(
        &mut self,
        batch: usize,
        whole: &mut InstanceBuffer,
        count: usize,
        zones: &LampZones,
        reach: f32,
    ) {
        whole.show(0);
        let Some(mesh) = &whole.multimesh.get_mesh() else {
            return;
        };
        let floats = &whole.reserve(count)[..count * FLOATS_3D];
        zones.distribute(floats.as_chunks().0, &mut self.sorted);
        let is_used = |zone: usize| {
            self.sorted
                .get(zone)
                .is_some_and(|own| !own.instances.is_empty())
        };
        self.parts
            .retain(|&(own, zone), _| own != batch || is_used(zone));
        for (index, zone) in self
            .sorted
            .iter()
            .enumerate()
            .filter(|&(index, _)| is_used(index))
        {
            let buffer = &mut self.parts.entry((batch, index)).or_default().buffer;
            let [low, high] = zone
                .corners
                .map(|corner| Vector3::from_array(corner.into()));
            let floats = zone.instances.as_flattened();
            buffer.set_mesh(mesh);
            buffer
                .multimesh
                .set_custom_aabb(Aabb::from_position_end(low, high).grow(reach));
            buffer.upload(zone.instances.len(), |out| {
                out[..floats.len()].copy_from_slice(floats)
            });
        }
    }

    /// Drops the parts of all batches from `count` on.
    pub fn truncate(&mut self, count: usize) {
        self.parts.retain(|&(batch, _), _| batch < count);
    }

    /// Returns each part with the index of its batch.
    pub fn parts(&mut self) -> impl Iterator<Item = (usize, &mut BatchInstance)> {
        self.parts
            .iter_mut()
            .map(|(&(batch, _), part)| (batch, part))
    }
}
