//! Shows a sketch over the scene. It uses the rendering server directly, so that no node appears in
//! the user's tree and nothing outlives a reload.

use godot::classes::base_material_3d::{CullMode, Flags, ShadingMode, Transparency};
use godot::classes::mesh::{ArrayType, PrimitiveType};
use godot::classes::rendering_server::ShadowCastingSetting;
use godot::classes::{ArrayMesh, CanvasItem, RenderingServer, StandardMaterial3D};
use godot::prelude::*;

use super::sketch::Sketch;
use crate::support::scene::lineage;
use crate::support::space::{Frame, Point};

/// Later layers are drawn over earlier ones.
#[derive(Clone, Copy)]
pub enum Layer {
    Field,
    Walls,
    Path,
}

/// The 2D or 3D world to draw in.
#[derive(Clone, Copy, PartialEq)]
pub enum DrawTarget {
    Canvas(Rid),
    Scenario(Rid),
}

impl DrawTarget {
    pub fn spatial(node: &Gd<Node>) -> Option<Self> {
        Some(Self::Scenario(
            node.get_viewport()?.find_world_3d()?.get_scenario(),
        ))
    }

    /// Returns the world of `node` or of its nearest 2D or 3D ancestor. Without one, it returns the
    /// 3D world if there is a 3D camera, and otherwise the 2D world.
    pub fn of(node: &Gd<Node>) -> Option<Self> {
        let viewport = node.get_viewport()?;
        let scenario = || Self::spatial(node);
        for ancestor in lineage(node) {
            match ancestor.try_cast::<CanvasItem>() {
                Ok(item) => return Some(Self::Canvas(item.get_canvas())),
                Err(other) if other.is_class("Node3D") => return scenario(),
                Err(other) if other.is_class("Viewport") => break,
                Err(_) => {}
            }
        }
        match viewport.get_camera_3d() {
            Some(_) => scenario(),
            None => Some(Self::Canvas(viewport.find_world_2d()?.get_canvas())),
        }
    }
}

pub struct Overlay {
    item: Rid,
    target: DrawTarget,
    /// This keeps the mesh of a 3D overlay alive.
    _mesh: Option<Gd<ArrayMesh>>,
}

impl Overlay {
    pub fn new(sketch: &Sketch, target: DrawTarget, layer: Layer) -> Self {
        let colors = PackedColorArray::from(sketch.colors.as_slice());
        let mut server = RenderingServer::singleton();
        match target {
            DrawTarget::Canvas(canvas) => {
                let item = server.canvas_item_create();
                server.canvas_item_set_parent(item, canvas);
                server.canvas_item_set_z_index(item, 4000 + layer as i32);
                server.canvas_item_set_interpolated(item, false);
                if !colors.is_empty() {
                    let (indices, corners) = (PackedInt32Array::new(), corners(sketch));
                    server.canvas_item_add_triangle_array(item, &indices, &corners, &colors);
                }
                Self {
                    item,
                    target,
                    _mesh: None,
                }
            }
            DrawTarget::Scenario(scenario) => {
                let mesh = mesh(sketch, &colors, layer);
                let item = server.instance_create2(mesh.get_rid(), scenario);
                server.instance_geometry_set_cast_shadows_setting(item, ShadowCastingSetting::OFF);
                Self {
                    item,
                    target,
                    _mesh: Some(mesh),
                }
            }
        }
    }

    pub fn place(&self, frame: &Frame) {
        let mut server = RenderingServer::singleton();
        let [x, y, origin] = frame.to_plane.to_cols_array_2d().map(glam::Vec2::from);
        match self.target {
            DrawTarget::Canvas(_) => {
                let [x, y, origin] = [x, y, origin].map(|v| Vector2::from_plane(v, 0.0));
                server.canvas_item_set_transform(self.item, Transform2D::from_cols(x, y, origin));
            }
            DrawTarget::Scenario(_) => {
                let [x, z] = [x, y].map(|axis| Vector3::from_plane(axis, 0.0));
                let origin = Vector3::from_plane(origin, frame.height);
                let transform = Transform3D::from_cols(x, Vector3::UP * frame.up, z, origin);
                server.instance_set_transform(self.item, transform);
            }
        }
    }
}

impl Drop for Overlay {
    fn drop(&mut self) {
        RenderingServer::singleton().free_rid(self.item);
    }
}

fn corners<P: Point>(sketch: &Sketch) -> PackedArray<P> {
    let points = sketch.corners.iter();
    points
        .map(|point| P::from_plane(point.truncate(), point.z))
        .collect()
}

/// Builds an unlit mesh. A sketch without heights is drawn over everything, because a floor of
/// unknown thickness could hide it.
fn mesh(sketch: &Sketch, colors: &PackedColorArray, layer: Layer) -> Gd<ArrayMesh> {
    let (mut mesh, corners) = (ArrayMesh::new_gd(), corners::<Vector3>(sketch));
    if corners.is_empty() {
        return mesh;
    }
    let mut arrays = VarArray::new();
    arrays.resize(ArrayType::MAX.ord() as usize, &Variant::nil());
    arrays.set(ArrayType::VERTEX.ord() as usize, &corners.to_variant());
    arrays.set(ArrayType::COLOR.ord() as usize, &colors.to_variant());
    mesh.add_surface_from_arrays(PrimitiveType::TRIANGLES, &arrays);

    let mut material = StandardMaterial3D::new_gd();
    material.set_shading_mode(ShadingMode::UNSHADED);
    material.set_transparency(Transparency::ALPHA);
    material.set_cull_mode(CullMode::DISABLED);
    material.set_render_priority(100 + layer as i32);
    for flag in [
        Flags::ALBEDO_FROM_VERTEX_COLOR,
        Flags::SRGB_VERTEX_COLOR,
        Flags::DISABLE_FOG,
    ] {
        material.set_flag(flag, true);
    }
    material.set_flag(Flags::DISABLE_DEPTH_TEST, !sketch.is_on_surfaces);
    mesh.surface_set_material(0, &material);
    mesh
}
