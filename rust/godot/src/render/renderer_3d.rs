//! Draws a 3D crowd with the node's own MultiMesh, and with extra batches for models and LODs.

use std::rc::Rc;

use glam::{Affine3A, Vec3};
use godot::classes::{ArrayMesh, Mesh, MultiMeshInstance3D, RenderingServer};
use godot::prelude::*;
use shamble_core::crowd::AgentId;
use shamble_core::instances::{Batches, KindLook, Lamp, LampZones, View, Viewpoint};

use super::batch::{BatchInstance, BatchSettings};
use super::cameras::Cameras;
use super::instance_buffer::InstanceBuffer;
use super::plain_batches::{
    BATCHES_PER_COLOR, MIN_BODIES_TO_SEPARATE, PlainMaterials, TRANSLUCENT_OFFSET,
};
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

#[derive(Default)]
pub struct Renderer3d {
    /// The node's own MultiMesh and the bundled zombie. Both are created on first use.
    parts: Option<(InstanceBuffer, ZombieLook)>,
    /// An empty mesh, which is used when no kind has the node's own look. Any other mesh would
    /// count as a draw call.
    no_mesh: Option<Gd<Mesh>>,
    models: KindModels,
    /// This is `None` while the node's own look has the user's materials.
    plain_materials: Option<PlainMaterials>,
    /// Whether the translucent bodies that have the node's own look are in batches of their own.
    separates_translucent: bool,
    /// All batches except the node's own, which is the first of the first flash colour. The
    /// models come after that colour, and then the other colours. The list is empty while the
    /// node's own batch is enough.
    batches: Vec<BatchInstance>,
    /// These replace the batches while there are too many lamps for one of them.
    zoned: ZonedBatches,
    tracked: Option<Rc<ViewportsAndLights>>,
    /// This is set only while a camera needs motion vectors.
    stable_slots: Option<StableSlots>,
    inputs: DrawInputs<Placement3d>,
    /// The bundled material that the node's own batch has been given.
    own_material: Option<Rid>,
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
        let is_outdated = !self
            .models
            .is_baked_from(settings, &appearance.styles, clip_names);
        if is_outdated {
            self.models = KindModels::new(
                settings,
                &appearance.styles,
                clip_names,
                BATCHES_PER_COLOR as u16,
            );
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
        let lacks_material = |surface| mesh.surface_get_material(surface).is_none();
        let is_bundled = node.get_material_override().is_none()
            && (appearance.mesh.is_none() || (0..mesh.get_surface_count()).all(lacks_material));
        if is_bundled != self.plain_materials.is_some() {
            self.plain_materials = is_bundled.then(|| PlainMaterials::new(look.material.clone()));
            self.inputs = DrawInputs::default();
        }
        if let Some(materials) = &mut self.plain_materials {
            let is_plain = |kind: usize| {
                self.models
                    .looks
                    .by_kind
                    .get(kind)
                    .is_none_or(Option::is_none)
            };
            let styles = appearance
                .styles
                .iter()
                .enumerate()
                .filter(|&(kind, _)| is_plain(kind));
            materials.set_flash_colors(styles.map(|(_, style)| style.flash_color));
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
        let (mesh, mesh_radius) = self.plain_mesh(appearance)?;
        let placement = Affine3A::from_translation(Vec3::Y * draw_state.base_height);
        let pose = read_instance(
            crowd,
            id,
            self.looks(),
            mesh_radius,
            draw_state,
            |instance, looks| instance.into_model_pose(looks, placement),
        )?;
        self.models.instantiate(&pose).or_else(|| {
            let mut node = MultiMeshInstance3D::new_alloc();
            node.set_multimesh(&InstanceBuffer::new_3d().into_single(
                mesh,
                pose.color,
                pose.custom,
            ));
            node.set_transform(to_transform(pose.transform));
            let bundled = self
                .plain_materials
                .as_ref()
                .map(|own| own.get(0, true).clone().upcast());
            let of_crowd = appearance
                .node
                .clone()
                .cast::<MultiMeshInstance3D>()
                .get_material_override();
            node.set_material_override(bundled.or(of_crowd).as_ref());
            Some(node.upcast())
        })
    }

    fn sync_with_node(&mut self, node: Gd<Node>, is_in_tree: bool) {
        self.tracked.take_if(|_| !is_in_tree);
        let node = node.cast::<MultiMeshInstance3D>();
        self.set_own_material(&node, self.bundled_material(0));
        if self.batches.is_empty() {
            return;
        }
        let of_node = BatchSettings::of(&node.upcast(), is_in_tree);
        let materials =
            Vec::from_iter(
                (0..=self.batches.len()).map(|batch| match self.plain_batch(batch) {
                    Some(_) => [
                        self.bundled_material(batch).unwrap_or(of_node.materials[0]),
                        of_node.materials[1],
                    ],
                    // Models do not use the node's materials, because those cannot pose the bones.
                    None => [Rid::Invalid; 2],
                }),
            );
        for (index, batch) in (1..).zip(&mut self.batches).chain(self.zoned.parts()) {
            let mut settings = of_node;
            settings.materials = materials[index];
            batch.sync_with_node(settings);
        }
    }

    fn release(&mut self, node: Gd<Node>) {
        self.batches.clear();
        self.zoned.truncate(0);
        self.plain_materials = None;
        self.set_own_material(&node.cast(), None);
    }
}

impl Renderer3d {
    /// Returns the index of a batch's flash colour and its place among the batches of that colour,
    /// or `None` for a batch of a model.
    fn plain_batch(&self, batch: usize) -> Option<(usize, usize)> {
        let index = match batch.checked_sub(BATCHES_PER_COLOR) {
            Some(later) => later.checked_sub(self.models.meshes.len())? + BATCHES_PER_COLOR,
            None => batch,
        };
        Some((index / BATCHES_PER_COLOR, index % BATCHES_PER_COLOR))
    }

    fn bundled_material(&self, batch: usize) -> Option<Rid> {
        let (color, place) = self.plain_batch(batch)?;
        let is_translucent = place >= TRANSLUCENT_OFFSET || !self.separates_translucent;
        Some(
            self.plain_materials
                .as_ref()?
                .get(color, is_translucent)
                .get_rid(),
        )
    }

    /// A bundled material is set through the RenderingServer, so that it is not saved with the
    /// scene.
    fn set_own_material(&mut self, node: &Gd<MultiMeshInstance3D>, bundled: Option<Rid>) {
        if std::mem::replace(&mut self.own_material, bundled) != bundled {
            let material = bundled.or_else(|| Some(node.get_material_override()?.get_rid()));
            RenderingServer::singleton().instance_geometry_set_material_override(
                node.get_instance(),
                material.unwrap_or(Rid::Invalid),
            );
        }
    }

    /// Returns the look of each kind. `plain` is the node's own look.
    fn kind_looks(&self, appearance: &Appearance, mut plain: KindLook) -> Vec<KindLook> {
        plain.translucent_offset =
            u16::from(self.separates_translucent) * TRANSLUCENT_OFFSET as u16;
        let mut looks = self.models.looks.looks_or(&plain);
        let plain_kinds = looks
            .iter_mut()
            .zip(&appearance.styles)
            .filter(|(look, _)| look.clips.is_none());
        for (look, style) in plain_kinds {
            if let Some(color @ 1..) = self
                .plain_materials
                .as_ref()
                .and_then(|own| own.index_of(style.flash_color))
            {
                look.first_batch = (color * BATCHES_PER_COLOR + self.models.meshes.len()) as u16;
            }
        }
        looks
    }

    /// Keeps `count` batches beside the node's own, and gives each its mesh.
    fn set_up_batches(&mut self, appearance: &Appearance, count: usize) -> Option<()> {
        self.batches.resize_with(count, BatchInstance::default);
        let plain = [
            self.plain_mesh(appearance)?.0.clone(),
            self.parts.as_ref()?.1.far_mesh.clone()?,
        ];
        for batch in 1..=count {
            let mesh = match self.plain_batch(batch) {
                Some((_, place)) => &plain[place % TRANSLUCENT_OFFSET],
                None => &self.models.meshes[batch - BATCHES_PER_COLOR],
            };
            self.batches[batch - 1].buffer.set_mesh(mesh);
        }
        Some(())
    }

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
        let (view, placement) = (inputs.view(&fall_times), &inputs.placement);
        let (instances, mut plain) = (source.instances(&view), inputs.plain_look());
        // With culling off, scripts may rely on `multimesh` holding every zombie.
        let may_divide = inputs.draw_state.is_culled && !placement.viewpoints.is_empty();
        if may_divide && appearance.mesh.is_none() {
            plain.lod_limits.push(zombie::FAR_LOD_LIMIT);
        }
        self.separates_translucent = may_divide
            && self.plain_materials.is_some()
            && instances.count() >= MIN_BODIES_TO_SEPARATE;
        let (low, high, radius) = instances.extent().unwrap_or_default();
        let (lowest, highest) = inputs.draw_state.height_bounds;
        let bounds = Aabb::from_position_end(
            Vector3::from_plane(low, lowest),
            Vector3::from_plane(high, highest),
        );
        let bounds = global.affine_inverse() * bounds.grow(radius * view.margin);
        let reach = radius * inputs.reach * placement.to_local.matrix3.determinant().abs().cbrt();
        let zones = LampZones::new(&placement.lamps, reach);
        let colors = self
            .plain_materials
            .as_ref()
            .map_or(1, PlainMaterials::color_count);
        let is_one_batch = zones.is_none()
            && self.models.meshes.is_empty()
            && plain.lod_limits.is_empty()
            && colors == 1
            && !self.separates_translucent
            && self.stable_slots.is_none();
        let count = if is_one_batch {
            1
        } else {
            colors * BATCHES_PER_COLOR + self.models.meshes.len()
        };
        self.set_up_batches(appearance, count - 1);
        self.zoned.truncate(if zones.is_some() { count } else { 0 });
        let looks = self.kind_looks(appearance, plain);
        let Some((own, _)) = &mut self.parts else {
            return;
        };
        let others = self.batches.iter_mut().map(|batch| &mut batch.buffer);
        let mut buffers = Vec::from_iter([own].into_iter().chain(others));
        let counts = if is_one_batch {
            let count = instances.count();
            instances.write_3d(placement.to_local, buffers[0].reserve(count));
            vec![count]
        } else {
            let batches = instances.into_batches(&looks, &placement.viewpoints, placement.to_local);
            write(batches, &mut buffers, self.stable_slots.as_mut())
        };
        for (batch, (buffer, count)) in buffers.into_iter().zip(counts).enumerate() {
            if count > 0 {
                buffer.fit_bounds(bounds);
            }
            match &zones {
                Some(zones) => self.zoned.take_over(batch, buffer, count, zones, reach),
                None => buffer.show(count),
            }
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
