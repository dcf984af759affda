//! Draws a crowd through a MultiMeshInstance3D.

use glam::{Affine3A, Vec2, Vec3};
use godot::classes::multi_mesh::TransformFormat;
use godot::classes::{Mesh, MultiMeshInstance3D, RenderingServer};
use godot::prelude::*;
use shamble_core::crowd::{CrowdId, FLOATS_3D, World};
use shamble_core::save::Subject;

use super::instance_buffer::InstanceBuffer;
use super::renderer::{Appearance, Moment, Picture, Renderer, reach};
use super::zombie::{self, ZombieLook};
use crate::support::placed_node::outermost_transform;
use crate::support::space::Point;

#[derive(Default)]
pub struct SpatialRenderer {
    parts: Option<(InstanceBuffer, ZombieLook)>,
    picture: Picture<Affine3A>,
    lends_material: bool,
}

impl Renderer for SpatialRenderer {
    type Point = Vector3;
    type Area = Aabb;
    const SUBJECT: Subject = Subject::Crowd3d;

    fn corners(area: Aabb) -> (Vec2, Vec2) {
        (area.position.to_plane(), area.end().to_plane())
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
        buffer.set_mesh(mesh);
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
        let Some((buffer, look)) = &mut self.parts else {
            return;
        };
        let node = appearance.node.clone().cast::<MultiMeshInstance3D>();
        let mesh = appearance.mesh.as_ref().unwrap_or(&look.mesh);
        let global = outermost_transform(&node).unwrap_or_default();
        let picture = Picture {
            moment,
            placement: to_affine(global).inverse()
                * Affine3A::from_translation(Vec3::Y * global.origin.y),
            sides: if moment.is_culled {
                sides(&node, global.origin.y)
            } else {
                Vec::new()
            },
            mesh_radius: if appearance.mesh.is_some() {
                appearance.mesh_radius
            } else {
                zombie::RADIUS_3D
            },
            mesh_reach: reach(mesh.get_aabb()),
        };
        if picture == self.picture || !picture.placement.is_finite() {
            return;
        }
        let view = picture.view();
        let instances = world.instances(crowd, &view);
        if let Some((low, high, radius)) = instances.extent() {
            let (low, high) = (
                Vector3::from_plane(low, global.origin.y),
                Vector3::from_plane(high, global.origin.y),
            );
            buffer.cover(
                global.affine_inverse()
                    * Aabb::from_position_end(low, high).grow(radius * view.margin),
            );
        }
        buffer.upload(instances.count(), |floats| {
            instances.write_3d(picture.placement, floats)
        });
        self.picture = picture;
    }

    fn release(&mut self, node: Gd<Node>) {
        if std::mem::take(&mut self.lends_material) {
            let instance = node.cast::<MultiMeshInstance3D>().get_instance();
            RenderingServer::singleton()
                .instance_geometry_set_material_override(instance, Rid::Invalid);
        }
    }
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

/// Where the camera's frustum cuts the ground.
fn sides(node: &Gd<MultiMeshInstance3D>, height: f32) -> Vec<Vec3> {
    let camera = node
        .get_viewport()
        .and_then(|viewport| viewport.get_camera_3d());
    let side = |plane: Plane| {
        Vec3::new(
            plane.normal.x,
            plane.normal.z,
            plane.normal.y * height - plane.d,
        )
    };
    camera.map_or_else(Vec::new, |camera| {
        camera.get_frustum().iter_shared().map(side).collect()
    })
}

fn to_affine(transform: Transform3D) -> Affine3A {
    let Transform3D { basis, origin } = transform;
    let columns = [basis.col_a(), basis.col_b(), basis.col_c(), origin];
    Affine3A::from_cols_array_2d(&columns.map(|column| column.to_array()))
}
