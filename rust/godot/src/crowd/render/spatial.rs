//! Draws a crowd through a MultiMeshInstance3D, and further batches beside it.

use std::rc::Rc;

use glam::{Affine3A, Vec2, Vec3};
use godot::classes::multi_mesh::TransformFormat;
use godot::classes::{ArrayMesh, Mesh, MultiMeshInstance3D, RenderingServer};
use godot::prelude::*;
use shamble_core::crowd::look::{Eye, KindLook};
use shamble_core::crowd::{Batches, CrowdId, FLOATS_3D, World};
use shamble_core::save::Subject;

use super::art::Outfits;
use super::batch::{BatchInstance, BatchSetting};
use super::cameras::Cameras;
use super::instance_buffer::InstanceBuffer;
use super::model::troupe::Troupe;
use super::onlookers::Onlookers;
use super::renderer::{Appearance, Moment, Picture, Renderer, reach};
use super::seating::Seating;
use super::zombie::{self, ZombieLook};
use crate::support::placed_node::outermost_transform;
use crate::support::space::{Point, to_affine};

/// The node's own MultiMesh and the far zombies come before the models.
const PLAIN_BATCHES: u16 = 2;

#[derive(Default)]
pub struct SpatialRenderer {
    parts: Option<(InstanceBuffer, ZombieLook)>,
    /// For when no kind has the node's own look. Any other would count as a draw call.
    no_mesh: Option<Gd<Mesh>>,
    troupe: Troupe,
    /// All but the node's own. There are none until one is needed.
    batches: Vec<BatchInstance>,
    onlookers: Option<Rc<Onlookers>>,
    seating: Option<Seating>,
    picture: Picture<(Affine3A, Vec<Eye>)>,
    lends_material: bool,
}

impl Renderer for SpatialRenderer {
    type Point = Vector3;
    type Area = Aabb;
    const SUBJECT: Subject = Subject::Crowd3d;

    fn corners(area: Aabb) -> (Vec2, Vec2) {
        (area.position.to_plane(), area.end().to_plane())
    }

    fn tailor(&mut self, appearance: &Appearance, clip_names: &[String]) -> bool {
        let is_outdated = !self.troupe.is_for(&appearance.arts, clip_names);
        if is_outdated {
            self.troupe = Troupe::new(&appearance.arts, clip_names, PLAIN_BATCHES);
            self.picture = Picture::default();
        }
        is_outdated
    }

    fn outfits(&self) -> &Outfits {
        &self.troupe.outfits
    }

    fn heights(&self, appearance: &Appearance) -> Vec<Option<f32>> {
        let of_mesh =
            (appearance.mesh.as_ref()).map(|mesh| mesh.get_aabb().end().y / appearance.mesh_radius);
        let of_kind = |kind| self.troupe.heights.get(kind).copied().flatten().or(of_mesh);
        (0..appearance.arts.len().max(1))
            .map(|kind| of_kind(kind).filter(|height| height.is_finite()))
            .collect()
    }

    fn dress(&mut self, appearance: &Appearance) {
        let mut node = appearance.node.clone().cast::<MultiMeshInstance3D>();
        let (buffer, look) = self.parts.get_or_insert_with(|| {
            (
                InstanceBuffer::new(TransformFormat::TRANSFORM_3D, FLOATS_3D),
                zombie::zombie_3d(),
            )
        });
        let mesh = appearance.mesh.as_ref().unwrap_or(&look.mesh);
        buffer.set_mesh(match self.troupe.outfits.has_plain_kind() {
            true => mesh,
            false => self
                .no_mesh
                .get_or_insert_with(|| ArrayMesh::new_gd().upcast()),
        });
        if node.get_multimesh().as_ref() != Some(&buffer.multimesh) {
            node.set_multimesh(&buffer.multimesh);
        }
        lend_material(&node, mesh, look, &mut self.lends_material);
    }

    fn draw(
        &mut self,
        appearance: &Appearance,
        (world, crowd): (&mut World, CrowdId),
        moment: Moment,
    ) {
        let node = appearance.node.clone().cast::<MultiMeshInstance3D>();
        let global = outermost_transform(&node).unwrap_or_default();
        if let Some(picture) = self
            .frame(appearance, global, moment)
            .filter(|new| *new != self.picture)
        {
            self.paint(&picture, appearance, global, (world, crowd));
            self.picture = picture;
        }
        self.follow(node.upcast(), moment.is_in_tree);
    }

    fn follow(&mut self, node: Gd<Node>, is_in_tree: bool) {
        self.onlookers.take_if(|_| !is_in_tree);
        if let [far_zombies, models @ ..] = &mut self.batches[..] {
            let mut setting = BatchSetting::of(&node.cast(), is_in_tree);
            far_zombies.follow(setting);
            // The node's materials know nothing of bones.
            setting.materials = [Rid::Invalid; 2];
            models.iter_mut().for_each(|batch| batch.follow(setting));
        }
    }

    fn release(&mut self, node: Gd<Node>) {
        self.batches.clear();
        if std::mem::take(&mut self.lends_material) {
            let instance = node.cast::<MultiMeshInstance3D>().get_instance();
            RenderingServer::singleton()
                .instance_geometry_set_material_override(instance, Rid::Invalid);
        }
    }
}

impl SpatialRenderer {
    fn frame(
        &mut self,
        appearance: &Appearance,
        global: Transform3D,
        moment: Moment,
    ) -> Option<Picture<(Affine3A, Vec<Eye>)>> {
        let (mesh, mesh_radius) = match &appearance.mesh {
            Some(mesh) => (mesh, appearance.mesh_radius),
            None => (&self.parts.as_ref()?.1.mesh, zombie::RADIUS_3D),
        };
        let outfits = &self.troupe.outfits;
        let plain_reach =
            f32::from(outfits.has_plain_kind()) * reach(mesh.get_aabb()) / mesh_radius;
        let placement =
            to_affine(global).inverse() * Affine3A::from_translation(Vec3::Y * moment.base_height);
        let (mut regions, mut eyes) = (Vec::new(), Vec::new());
        if moment.is_in_tree {
            let onlookers =
                (self.onlookers).get_or_insert_with(|| Onlookers::shared(&appearance.node));
            let cameras = Cameras::of(
                appearance.node.clone().cast(),
                (moment.base_height, moment.ground_bounds.0),
                onlookers,
            );
            eyes = cameras.eyes();
            if moment.is_culled {
                regions = cameras.regions(onlookers);
            }
            self.seating =
                (cameras.need_motion_vectors()).then(|| self.seating.take().unwrap_or_default());
        }
        placement.is_finite().then_some(Picture {
            moment,
            placement: (placement, eyes),
            regions,
            mesh_radius,
            reach: outfits.reach.max(plain_reach),
        })
    }

    fn paint(
        &mut self,
        picture: &Picture<(Affine3A, Vec<Eye>)>,
        appearance: &Appearance,
        global: Transform3D,
        (world, crowd): (&mut World, CrowdId),
    ) {
        let Some((own, zombie)) = &mut self.parts else {
            return;
        };
        let (view, (placement, eyes)) = (picture.view(), &picture.placement);
        let instances = world.instances(crowd, &view);
        let mut plain = KindLook::default();
        plain.mesh_radius = picture.mesh_radius;
        // With culling off, `multimesh` holds every zombie, and scripts may count on that.
        if appearance.mesh.is_none() && picture.moment.is_culled && !eyes.is_empty() {
            plain.band_limits.push(zombie::FAR_BAND_LIMIT);
        }
        let is_one_batch =
            self.troupe.meshes.is_empty() && plain.band_limits.is_empty() && self.seating.is_none();
        let meshes = zombie.far_mesh.iter().chain(&self.troupe.meshes);
        let count = if is_one_batch {
            0
        } else {
            meshes.clone().count()
        };
        self.batches.resize_with(count, BatchInstance::default);
        (self.batches.iter_mut().zip(meshes)).for_each(|(batch, mesh)| batch.buffer.set_mesh(mesh));

        let others = self.batches.iter_mut().map(|batch| &mut batch.buffer);
        let mut buffers = Vec::from_iter([own].into_iter().chain(others));
        if let Some((low, high, radius)) = instances.extent() {
            let (lowest, highest) = picture.moment.ground_bounds;
            let (low, high) = (
                Vector3::from_plane(low, lowest),
                Vector3::from_plane(high, highest),
            );
            let bounds = global.affine_inverse()
                * Aabb::from_position_end(low, high).grow(radius * view.margin);
            buffers.iter_mut().for_each(|buffer| buffer.cover(bounds));
        }
        if is_one_batch {
            return buffers[0].upload(instances.count(), |floats| {
                instances.write_3d(*placement, floats)
            });
        }
        let looks = self.troupe.outfits.looks_or(&plain);
        upload(
            instances.into_batches(&looks, eyes, *placement),
            buffers,
            self.seating.as_mut(),
        );
    }
}

fn upload(batches: Batches, mut buffers: Vec<&mut InstanceBuffer>, seating: Option<&mut Seating>) {
    let mut counts = batches.counts().to_vec();
    counts.resize(buffers.len(), 0);
    let mut keys = vec![Vec::new(); buffers.len()];
    if seating.is_some() {
        batches
            .keys()
            .for_each(|(batch, key)| keys[batch].push(key));
    }
    let rooms = buffers.iter_mut().zip(&counts);
    let mut rooms = Vec::from_iter(rooms.map(|(buffer, &count)| buffer.room_for(count)));
    batches.write(rooms.iter_mut().map(|room| &mut **room).collect());
    if let Some(seating) = seating {
        (rooms.into_iter().enumerate())
            .for_each(|(batch, room)| seating.arrange(batch, &keys[batch], room));
    }
    (buffers.into_iter().zip(counts)).for_each(|(buffer, count)| buffer.show(count));
}

/// Gives a mesh with no material the bundled one. That goes through the server, so that it is not
/// saved with the scene.
fn lend_material(
    node: &Gd<MultiMeshInstance3D>,
    mesh: &Gd<Mesh>,
    look: &ZombieLook,
    is_lent: &mut bool,
) {
    let own = node.get_material_override();
    let is_bare = own.is_none()
        && (0..mesh.get_surface_count())
            .all(|surface| mesh.surface_get_material(surface).is_none());
    if std::mem::replace(is_lent, is_bare) != is_bare {
        let material = if is_bare {
            look.material.get_rid()
        } else {
            own.map_or(Rid::Invalid, |own| own.get_rid())
        };
        RenderingServer::singleton()
            .instance_geometry_set_material_override(node.get_instance(), material);
    }
}
