//! Draws a 3D crowd with the node's own MultiMesh, and with extra batches for models and LODs.

use std::rc::Rc;

use glam::{Affine3A, Vec3};
use godot::classes::{ArrayMesh, Mesh, MultiMeshInstance3D, RenderingServer};
use godot::prelude::*;
use shamble_core::crowd::AgentId;
use shamble_core::instances::{Batches, FLOATS_3D, KindLook, Lamp, LampZones, View, Viewpoint};

use super::batch::{BatchInstance, BatchSettings};
use super::cameras::Cameras;
use super::instance_buffer::InstanceBuffer;
use super::renderer::{Appearance, DrawInputs, DrawState, Renderer, Source, reach, read_instance};
use super::stable_slots::StableSlots;
use super::viewports::ViewportsAndLights;
use super::zoned_batches::{ZonedBatches, lamps_around};
use crate::looks::kinds::BakedLooks;
use crate::looks::model::kind_models::KindModels;
use crate::looks::zombie::{self, ZombieLook};
use crate::support::placed_node::outermost_transform;
use crate::support::space::{Point, to_affine, to_transform};
use crate::world::SharedCrowd;

/// The number of batches before those of the models. They are the node's own MultiMesh and the
/// distant zombies.
const PLAIN_BATCHES: u16 = 2;

#[derive(Default)]
pub struct Renderer3d {
    /// The node's own MultiMesh and the bundled zombie. Both are created on first use.
    parts: Option<(InstanceBuffer, ZombieLook)>,
    /// An empty mesh, which is used when no kind has the node's own look. Any other mesh would
    /// count as a draw call.
    no_mesh: Option<Gd<Mesh>>,
    models: KindModels,
    /// All batches except the node's own. The list is empty while the node's own batch is enough.
    batches: Vec<BatchInstance>,
    /// These replace the batches while there are too many lamps for one of them.
    zoned: ZonedBatches,
    tracked: Option<Rc<ViewportsAndLights>>,
    /// This is set only while a camera needs motion vectors.
    stable_slots: Option<StableSlots>,
    inputs: DrawInputs<Placement3d>,
    uses_bundled_material: bool,
}

#[derive(Default, PartialEq)]
struct Placement3d {
    to_local: Affine3A,
    viewpoints: Vec<Viewpoint>,
    lamps: Vec<Lamp>,
}

impl Renderer for Renderer3d {
    type Point = Vector3;
    type Area = Aabb;

    fn corners(area: Aabb) -> [Vector3; 2] {
        [area.position, area.end()]
    }

    fn bake_looks(&mut self, appearance: &Appearance, clip_names: &[String]) -> bool {
        let settings = &appearance.look_settings;
        let is_outdated = !self.models.is_baked_from(settings, clip_names);
        if is_outdated {
            self.models = KindModels::new(settings, clip_names, PLAIN_BATCHES);
            self.inputs = DrawInputs::default();
        }
        is_outdated
    }

    fn looks(&self) -> &BakedLooks {
        &self.models.looks
    }

    fn heights(&self, appearance: &Appearance) -> Vec<Option<f32>> {
        let of_mesh =
            (appearance.mesh.as_ref()).map(|mesh| mesh.get_aabb().end().y / appearance.mesh_radius);
        let of_kind = |kind| self.models.heights.get(kind).copied().flatten().or(of_mesh);
        (0..appearance.look_settings.len().max(1))
            .map(|kind| of_kind(kind).filter(|height| height.is_finite()))
            .collect()
    }

    fn view(&self) -> View<'_> {
        self.inputs.view(&[])
    }

    fn set_up_node(&mut self, appearance: &Appearance) {
        let mut node = appearance.node.clone().cast::<MultiMeshInstance3D>();
        let create = || (InstanceBuffer::new_3d(), zombie::zombie_3d());
        let (buffer, look) = self.parts.get_or_insert_with(create);
        let mesh = appearance.mesh.as_ref().unwrap_or(&look.mesh);
        buffer.set_mesh(match self.models.looks.has_plain_kind() {
            true => mesh,
            false => self
                .no_mesh
                .get_or_insert_with(|| ArrayMesh::new_gd().upcast()),
        });
        if node.get_multimesh().as_ref() != Some(&buffer.multimesh) {
            node.set_multimesh(&buffer.multimesh);
        }
        // A mesh without a material gets the bundled one. It is set through the RenderingServer, so
        // that it is not saved with the scene.
        let own = node.get_material_override();
        let lacks_material = |surface| mesh.surface_get_material(surface).is_none();
        let is_bare = own.is_none() && (0..mesh.get_surface_count()).all(lacks_material);
        if std::mem::replace(&mut self.uses_bundled_material, is_bare) != is_bare {
            let material = match is_bare {
                true => look.material.get_rid(),
                false => own.map_or(Rid::Invalid, |own| own.get_rid()),
            };
            RenderingServer::singleton()
                .instance_geometry_set_material_override(node.get_instance(), material);
        }
    }

    fn draw(&mut self, appearance: &Appearance, source: Source, draw_state: DrawState) {
        let node = appearance.node.clone().cast::<MultiMeshInstance3D>();
        let global = outermost_transform(&node).unwrap_or_default();
        let inputs = self.gather_inputs(appearance, global, draw_state);
        if let Some(inputs) = inputs.filter(|new| *new != self.inputs) {
            self.upload_instances(&inputs, appearance, global, source);
            self.inputs = inputs;
        }
        self.sync_with_node(node.upcast(), draw_state.is_in_tree);
    }

    fn instantiate(
        &self,
        appearance: &Appearance,
        crowd: &SharedCrowd,
        id: AgentId,
        draw_state: DrawState,
    ) -> Option<Gd<Node>> {
        let ((mesh, mesh_radius), fall_times) =
            (self.plain_mesh(appearance)?, self.models.looks.fall_times());
        let looks = self.models.looks.looks_or(&KindLook {
            mesh_radius,
            ..KindLook::default()
        });
        let view = View {
            interpolation: draw_state.interpolation,
            fall_times: &fall_times,
            ..View::default()
        };
        let placement = Affine3A::from_translation(Vec3::Y * draw_state.base_height);
        let pose = read_instance(crowd, id, &view, |instance| {
            instance.into_model_pose(&looks, placement)
        })?;
        self.models.instantiate(&pose).or_else(|| {
            let mut node = MultiMeshInstance3D::new_alloc();
            node.set_multimesh(&InstanceBuffer::new_3d().into_single(
                mesh,
                pose.color,
                pose.custom,
            ));
            node.set_transform(to_transform(pose.transform));
            node.set_material_override(
                match &self.parts {
                    Some((_, look)) if self.uses_bundled_material => {
                        Some(look.material.clone().upcast())
                    }
                    _ => appearance
                        .node
                        .clone()
                        .cast::<MultiMeshInstance3D>()
                        .get_material_override(),
                }
                .as_ref(),
            );
            Some(node.upcast())
        })
    }

    fn sync_with_node(&mut self, node: Gd<Node>, is_in_tree: bool) {
        self.tracked.take_if(|_| !is_in_tree);
        if self.batches.is_empty() {
            return;
        }
        let of_node = BatchSettings::of(&node.cast(), is_in_tree);
        let bundled = self.parts.as_ref().filter(|_| self.uses_bundled_material);
        for (index, batch) in (1..).zip(&mut self.batches).chain(self.zoned.parts()) {
            let mut settings = of_node;
            match bundled {
                // Models do not use the node's materials, because those cannot pose the bones.
                _ if index >= PLAIN_BATCHES.into() => settings.materials = [Rid::Invalid; 2],
                Some((_, look)) => settings.materials[0] = look.material.get_rid(),
                None => {}
            }
            batch.sync_with_node(settings);
        }
    }

    fn release(&mut self, node: Gd<Node>) {
        self.batches.clear();
        self.zoned.truncate(0);
        if std::mem::take(&mut self.uses_bundled_material) {
            let instance = node.cast::<MultiMeshInstance3D>().get_instance();
            RenderingServer::singleton()
                .instance_geometry_set_material_override(instance, Rid::Invalid);
        }
    }
}

impl Renderer3d {
    /// Returns the mesh of the node's own look, and the radius at which it has its original size.
    fn plain_mesh<'a>(&'a self, appearance: &'a Appearance) -> Option<(&'a Gd<Mesh>, f32)> {
        match &appearance.mesh {
            Some(mesh) => Some((mesh, appearance.mesh_radius)),
            None => Some((&self.parts.as_ref()?.1.mesh, zombie::RADIUS_3D)),
        }
    }

    /// Returns `None` if the node is not set up yet, or if its transform cannot be inverted.
    fn gather_inputs(
        &mut self,
        appearance: &Appearance,
        global: Transform3D,
        draw_state: DrawState,
    ) -> Option<DrawInputs<Placement3d>> {
        let (mesh, mesh_radius) = self.plain_mesh(appearance)?;
        let looks = &self.models.looks;
        let plain_reach = f32::from(looks.has_plain_kind()) * reach(mesh.get_aabb()) / mesh_radius;
        let placement = to_affine(global).inverse()
            * Affine3A::from_translation(Vec3::Y * draw_state.base_height);
        let (mut volumes, mut viewpoints, mut lamps) = Default::default();
        if draw_state.is_in_tree {
            let tracked =
                (self.tracked).get_or_insert_with(|| ViewportsAndLights::shared(&appearance.node));
            let cameras = Cameras::of(appearance.node.clone().cast(), &draw_state, tracked);
            viewpoints = cameras.viewpoints();
            if draw_state.is_culled {
                volumes = cameras.volumes(tracked);
                lamps = lamps_around(&appearance.node.clone().cast(), tracked);
            }
            self.stable_slots = (cameras.need_motion_vectors())
                .then(|| self.stable_slots.take().unwrap_or_default());
        }
        placement.is_finite().then_some(DrawInputs {
            draw_state,
            placement: Placement3d {
                to_local: placement,
                viewpoints,
                lamps,
            },
            volumes,
            mesh_radius,
            reach: looks.reach.max(plain_reach),
        })
    }

    fn upload_instances(
        &mut self,
        inputs: &DrawInputs<Placement3d>,
        appearance: &Appearance,
        global: Transform3D,
        source: Source,
    ) {
        let fall_times = self.models.looks.fall_times();
        let Some((own, zombie)) = &mut self.parts else {
            return;
        };
        let (
            view,
            Placement3d {
                to_local: placement,
                viewpoints,
                lamps,
            },
        ) = (inputs.view(&fall_times), &inputs.placement);
        let instances = source.instances(&view);
        let mut plain = inputs.plain_look();
        // The distant mesh is not used with culling off, because scripts may then rely on
        // `multimesh` holding every zombie.
        if appearance.mesh.is_none() && inputs.draw_state.is_culled && !viewpoints.is_empty() {
            plain.lod_limits.push(zombie::FAR_LOD_LIMIT);
        }
        let scale = placement.matrix3.determinant().abs().cbrt();
        let reach = instances
            .extent()
            .map_or(0.0, |(.., radius)| radius * inputs.reach * scale);
        let zones = LampZones::new(lamps, reach);
        let is_one_batch = zones.is_none()
            && self.models.meshes.is_empty()
            && plain.lod_limits.is_empty()
            && self.stable_slots.is_none();
        let meshes = zombie.far_mesh.iter().chain(&self.models.meshes);
        let count = if is_one_batch {
            0
        } else {
            meshes.clone().count()
        };
        self.batches.resize_with(count, BatchInstance::default);
        (self.batches.iter_mut().zip(meshes)).for_each(|(batch, mesh)| batch.buffer.set_mesh(mesh));

        let others = self.batches.iter_mut().map(|batch| &mut batch.buffer);
        let mut buffers = Vec::from_iter([own].into_iter().chain(others));
        self.zoned
            .truncate(if zones.is_some() { buffers.len() } else { 0 });
        if let Some((low, high, radius)) = instances.extent() {
            let (lowest, highest) = inputs.draw_state.height_bounds;
            let low = Vector3::from_plane(low, lowest);
            let high = Vector3::from_plane(high, highest);
            let bounds = global.affine_inverse()
                * Aabb::from_position_end(low, high).grow(radius * view.margin);
            for buffer in &mut buffers {
                buffer.fit_bounds(bounds);
            }
        }
        if is_one_batch {
            return buffers[0].upload(instances.count(), |floats| {
                instances.write_3d(*placement, floats)
            });
        }
        let looks = self.models.looks.looks_or(&plain);
        let batches = instances.into_batches(&looks, viewpoints, *placement);
        let mut counts = write(batches, &mut buffers, self.stable_slots.as_mut());
        for (batch, (buffer, count)) in buffers.into_iter().zip(&mut counts).enumerate() {
            if let Some((zones, mesh)) = zones
                .as_ref()
                .and_then(|zones| Some((zones, buffer.multimesh.get_mesh()?)))
            {
                let floats = &buffer.reserve(*count)[..std::mem::take(count) * FLOATS_3D];
                self.zoned.show(batch, &mesh, floats, zones, reach);
            }
            buffer.show(*count);
        }
    }
}

/// Writes each batch to its buffer, and returns the number of instances in each.
fn write(
    batches: Batches,
    buffers: &mut [&mut InstanceBuffer],
    stable_slots: Option<&mut StableSlots>,
) -> Vec<usize> {
    let mut counts = batches.counts().to_vec();
    counts.resize(buffers.len(), 0);
    let mut keys = vec![Vec::new(); buffers.len()];
    if stable_slots.is_some() {
        for (batch, key) in batches.keys() {
            keys[batch].push(key);
        }
    }
    let outputs = buffers.iter_mut().zip(&counts);
    let mut outputs = Vec::from_iter(outputs.map(|(buffer, &count)| buffer.reserve(count)));
    batches.write(outputs.iter_mut().map(|output| &mut **output).collect());
    if let Some(stable_slots) = stable_slots {
        (outputs.into_iter().enumerate())
            .for_each(|(batch, output)| stable_slots.arrange(batch, &keys[batch], output));
    }
    counts
}
