//! Draws a crowd through a MultiMeshInstance2D.

use glam::{Affine2, Vec2, Vec3};
use godot::classes::multi_mesh::TransformFormat;
use godot::classes::{Mesh, MultiMeshInstance2D, RenderingServer};
use godot::prelude::*;
use shamble_core::crowd::{CrowdId, FLOATS_2D, World};
use shamble_core::save::Subject;

use super::instance_buffer::InstanceBuffer;
use super::renderer::{Appearance, Moment, Picture, Renderer, reach};
use super::zombie::{self, ZombieLook};
use crate::support::space::{Frame, Point};

#[derive(Default)]
pub struct FlatRenderer {
    parts: Option<(InstanceBuffer, ZombieLook)>,
    /// The size of the node's texture, and a quad of that size.
    quad: Option<(Vector2, Gd<Mesh>)>,
    /// The placement, and whether sprites rotate.
    picture: Picture<(Affine2, bool)>,
    /// While the bundled material is lent, whether it draws the zombie.
    lent: Option<bool>,
}

impl Renderer for FlatRenderer {
    type Point = Vector2;
    type Area = Rect2;
    const SUBJECT: Subject = Subject::Crowd2d;

    fn corners(area: Rect2) -> (Vec2, Vec2) {
        (area.position.to_plane(), area.end().to_plane())
    }

    fn dress(&mut self, appearance: &Appearance) {
        let mut node = appearance.node.clone().cast::<MultiMeshInstance2D>();
        let own_mesh = appearance.mesh.clone().or_else(|| self.texture_quad(&node));
        let (buffer, look) = self.parts.get_or_insert_with(|| {
            (
                InstanceBuffer::new(TransformFormat::TRANSFORM_2D, FLOATS_2D),
                zombie::zombie_2d(),
            )
        });
        let mesh = own_mesh.as_ref().unwrap_or(&look.mesh);
        buffer.set_mesh(mesh);
        if node.get_multimesh().as_ref() != Some(&buffer.multimesh) {
            node.set_multimesh(&buffer.multimesh);
        }
        lend_material(&node, look, own_mesh.is_none(), &mut self.lent);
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
        let mut node = appearance.node.clone().cast::<MultiMeshInstance2D>();
        let mesh = buffer
            .multimesh
            .get_mesh()
            .unwrap_or_else(|| look.mesh.clone());
        let global = node.get_global_transform();
        let to_local = Frame::from(global).to_plane.inverse();
        let picture = Picture {
            moment,
            placement: (to_local, appearance.rotate_sprites),
            sides: if moment.is_culled {
                sides(&node)
            } else {
                Vec::new()
            },
            mesh_radius: if mesh != look.mesh {
                appearance.mesh_radius
            } else {
                zombie::RADIUS_2D
            },
            mesh_reach: reach(mesh.get_aabb()),
        };
        if picture == self.picture || !to_local.is_finite() {
            return;
        }
        let view = picture.view();
        let instances = world.instances(crowd, &view);
        if let Some((low, high, radius)) = instances.extent() {
            let bounds = Rect2::from_position_end(
                Vector2::from_plane(low, 0.0),
                Vector2::from_plane(high, 0.0),
            );
            let Rect2 { position, size } =
                global.affine_inverse() * bounds.grow(radius * view.margin);
            buffer.cover(Aabb::new(
                Vector3::new(position.x, position.y, -1.0),
                Vector3::new(size.x, size.y, 2.0),
            ));
        }
        buffer.upload(instances.count(), |floats| {
            instances.write_2d(to_local, appearance.rotate_sprites, floats)
        });
        // A canvas item works out its culling rectangle only when it is redrawn.
        node.queue_redraw();
        self.picture = picture;
    }
}

impl FlatRenderer {
    fn texture_quad(&mut self, node: &Gd<MultiMeshInstance2D>) -> Option<Gd<Mesh>> {
        let size = node.get_texture()?.get_size();
        self.quad.take_if(|(made_for, _)| *made_for != size);
        let (_, quad) = self
            .quad
            .get_or_insert_with(|| (size, zombie::quad(Rect2::new(-size / 2.0, size))));
        Some(quad.clone())
    }
}

/// Gives a node with no material the bundled one. That goes through the server, so that it is not
/// saved with the scene.
fn lend_material(
    node: &Gd<MultiMeshInstance2D>,
    look: &ZombieLook,
    is_zombie: bool,
    lent: &mut Option<bool>,
) {
    let wanted = node.get_material().is_none().then_some(is_zombie);
    if std::mem::replace(lent, wanted) != wanted && wanted.is_some() {
        look.material
            .clone()
            .set_shader_parameter("draws_zombie", &is_zombie.to_variant());
        RenderingServer::singleton()
            .canvas_item_set_material(node.get_canvas_item(), look.material.get_rid());
    }
}

/// The four sides of the viewport, in the node's canvas.
fn sides(node: &Gd<MultiMeshInstance2D>) -> Vec<Vec3> {
    let to_screen = Frame::from(node.get_canvas_transform()).to_plane;
    let (rows, size) = (
        to_screen.matrix2.transpose(),
        node.get_viewport_rect().size.to_plane(),
    );
    (0..2)
        .flat_map(|axis| {
            let (row, offset) = (rows.col(axis), to_screen.translation[axis]);
            [-row.extend(offset), row.extend(offset - size[axis])].map(|side| side / row.length())
        })
        .collect()
}
