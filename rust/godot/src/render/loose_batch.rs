//! A MultiMesh in 2D or 3D that follows a node, and exists only in the RenderingServer.

use godot::classes::PrimitiveMesh;
use godot::classes::multi_mesh::TransformFormat;
use godot::classes::rendering_server::{CanvasItemTextureFilter, ShadowCastingSetting};
use godot::classes::{Material, Mesh, RenderingServer, ShaderMaterial, Texture2D};
use godot::prelude::*;

use super::batch::{BatchInstance, BatchSettings};
use super::drawing_node::DrawingNode;
use super::instance_buffer::InstanceBuffer;
use super::strips::texture_filter_of;
use crate::support::material::{addon_shader, shader_material};

/// What the instances of a batch show. Only 2D uses the texture and the material.
#[derive(Clone, PartialEq)]
pub struct BatchLook {
    pub mesh: Gd<Mesh>,
    pub texture: Option<Gd<Texture2D>>,
    pub material: Option<Gd<Material>>,
}

impl BatchLook {
    /// Gives `mesh` a bundled shader, in which `include` is inserted.
    pub fn with_shader(
        mut mesh: Gd<PrimitiveMesh>,
        code: &str,
        include: &str,
    ) -> (Self, Gd<ShaderMaterial>) {
        let material = shader_material(&addon_shader(code, include));
        mesh.set_material(&material);
        let look = Self {
            mesh: mesh.upcast(),
            texture: None,
            material: Some(material.clone().upcast()),
        };
        (look, material)
    }
}

/// How a batch relates to its node.
#[derive(Clone, Copy, PartialEq)]
pub enum Layer {
    /// It is what the node draws, and uses the node's material.
    Own,
    /// It is drawn beside a crowd's agents, and in 2D above them.
    Beside,
    /// It is drawn like that, and casts no shadow.
    Overlay,
    /// It casts no shadow, and in 2D it is drawn under the agents.
    Underlay,
}

enum Target {
    Spatial(BatchInstance),
    Flat(InstanceBuffer, Rid),
}

pub struct LooseBatch {
    node: DrawingNode,
    target: Target,
    look: BatchLook,
    layer: Layer,
}

impl LooseBatch {
    /// `floats` is the size of an instance in 2D and in 3D.
    pub fn new(node: DrawingNode, look: BatchLook, floats: [usize; 2], layer: Layer) -> Self {
        let target = match &node {
            DrawingNode::Flat(parent) => {
                let mut server = RenderingServer::singleton();
                let item = server.canvas_item_create();
                server.canvas_item_set_parent(item, parent.get_canvas_item());
                server.canvas_item_set_use_parent_material(item, layer == Layer::Own);
                server.canvas_item_set_z_index(
                    item,
                    matches!(layer, Layer::Beside | Layer::Overlay).into(),
                );
                server.canvas_item_set_draw_behind_parent(item, layer == Layer::Underlay);
                server.canvas_item_set_interpolated(item, false);
                server.canvas_item_set_material(
                    item,
                    look.material
                        .as_ref()
                        .map_or(Rid::Invalid, |own| own.get_rid()),
                );
                Target::Flat(
                    InstanceBuffer::new(TransformFormat::TRANSFORM_2D, floats[0]),
                    item,
                )
            }
            DrawingNode::Spatial(_) => Target::Spatial(BatchInstance::new(InstanceBuffer::new(
                TransformFormat::TRANSFORM_3D,
                floats[1],
            ))),
        };
        let mut batch = Self {
            node,
            target,
            look: look.clone(),
            layer,
        };
        batch.buffer().set_mesh(&look.mesh);
        batch
    }

    pub fn node(&self) -> &DrawingNode {
        &self.node
    }

    fn buffer(&mut self) -> &mut InstanceBuffer {
        match &mut self.target {
            Target::Spatial(instance) => &mut instance.buffer,
            Target::Flat(buffer, _) => buffer,
        }
    }

    /// Shows the `count` instances that `write` fills in. It returns a box around them, in the
    /// space that [`DrawingNode::placement`] leads to.
    pub fn upload(&mut self, count: usize, write: impl FnOnce(&mut [f32]) -> Aabb) {
        if count == 0 && self.buffer().is_empty() {
            return;
        }
        let bounds = write(self.buffer().reserve(count));
        self.set_bounds(Some(bounds).filter(|_| count > 0));
        self.buffer().show(count);
    }

    /// Shows `count` instances that are all at the node's origin, for a shader that moves them to
    /// somewhere in `bounds`.
    pub fn show_at_origin(&mut self, count: usize, bounds: Aabb) {
        if count > 0 || !self.buffer().is_empty() {
            self.buffer().show_at_origin(count);
            self.set_bounds(Some(bounds).filter(|_| count > 0));
        }
    }

    fn set_bounds(&mut self, mut bounds: Option<Aabb>) {
        bounds = bounds.filter(|own| own.is_finite());
        if let Target::Flat(buffer, item) = &self.target {
            let mut server = RenderingServer::singleton();
            server.canvas_item_clear(*item);
            if let Some(Aabb { position, size }) = bounds {
                let texture = self
                    .look
                    .texture
                    .as_ref()
                    .map_or(Rid::Invalid, |own| own.get_rid());
                server
                    .canvas_item_add_multimesh_ex(*item, buffer.multimesh.get_rid())
                    .texture(texture)
                    .done();
                bounds = Some(Aabb::new(
                    Vector3::new(position.x, position.z, -1.0),
                    Vector3::new(size.x, size.z, 2.0),
                ));
            }
        }
        bounds.inspect(|&bounds| self.buffer().fit_bounds(bounds));
    }

    /// Places the batch relative to its node, if that is a 2D node.
    pub fn set_transform_2d(&mut self, transform: Transform2D) {
        if let Target::Flat(_, item) = self.target {
            RenderingServer::singleton().canvas_item_set_transform(item, transform);
        }
    }

    pub fn sync_with_node(&mut self, is_in_tree: bool) {
        match (&mut self.target, &self.node) {
            (Target::Spatial(instance), DrawingNode::Spatial(node)) => {
                let mut settings = BatchSettings::of(node, is_in_tree);
                if self.layer != Layer::Own {
                    settings.materials = [Rid::Invalid; 2];
                }
                if matches!(self.layer, Layer::Overlay | Layer::Underlay) {
                    settings.shadows = ShadowCastingSetting::OFF;
                }
                instance.sync_with_node(settings);
            }
            (Target::Flat(_, item), DrawingNode::Flat(parent)) => {
                let mut server = RenderingServer::singleton();
                server.canvas_item_set_light_mask(*item, parent.get_light_mask());
                server.canvas_item_set_visibility_layer(*item, parent.get_visibility_layer());
                server.canvas_item_set_default_texture_filter(
                    *item,
                    CanvasItemTextureFilter::from_ord(texture_filter_of(parent).ord()),
                );
            }
            _ => {}
        }
    }
}

impl Drop for LooseBatch {
    fn drop(&mut self) {
        if let Target::Flat(_, item) = self.target {
            RenderingServer::singleton().free_rid(item);
        }
    }
}
