//! Collects the models of a level and turns them into a few nodes.

use std::collections::BTreeMap;

use glam::{Affine3A, IVec2, Quat, Vec2, Vec3, Vec3Swizzles, vec3};
use godot::classes::geometry_instance_3d::ShadowCastingSetting;
use godot::classes::multi_mesh::TransformFormat;
use godot::classes::{
    ArrayMesh, ImageTexture, MeshInstance3D, MultiMesh, MultiMeshInstance3D, PlaneMesh,
};
use godot::prelude::*;

use super::model::{Model, Paint, Plot};
use super::{Materials, TILE, collision, props, texture};

/// Instances are drawn and culled in squares of this many metres.
const CHUNK: f32 = 64.0 * TILE;
/// No model is taller than this many metres, including its extra storeys.
const MAX_MODEL_HEIGHT: f32 = 32.0;
const FLOATS_PER_INSTANCE: usize = 16;

/// One placed copy of a model.
pub struct Instance {
    pub at: Vec3,
    /// The rotation, clockwise when seen from above.
    pub quarter_turns: f32,
    pub scale: Vec3,
    pub extra_storeys: u32,
    /// Chooses the colours and which windows are lit.
    pub variation: u32,
}

impl Instance {
    pub fn at(place: Vec2) -> Self {
        Self {
            at: vec3(place.x, 0.0, place.y),
            quarter_turns: 0.0,
            scale: Vec3::ONE,
            extra_storeys: 0,
            variation: 0,
        }
    }
}

/// The instances of one model, stored as a MultiMesh buffer for each chunk.
pub struct Batch {
    name: &'static str,
    model: Model,
    chunks: BTreeMap<[i32; 2], Vec<f32>>,
}

impl Batch {
    pub fn new(name: &'static str, model: Model) -> Self {
        let chunks = BTreeMap::new();
        Self {
            name,
            model,
            chunks,
        }
    }

    pub fn add(&mut self, instance: Instance) {
        let rotation = Quat::from_rotation_y(-instance.quarter_turns * std::f32::consts::FRAC_PI_2);
        let placed =
            Affine3A::from_scale_rotation_translation(instance.scale, rotation, instance.at);
        let buffer = self.chunks.entry(chunk_of(instance.at.xz())).or_default();
        for axis in 0..3 {
            buffer.extend(
                placed
                    .matrix3
                    .row(axis)
                    .extend(placed.translation[axis])
                    .to_array(),
            );
        }
        // The values are split into bytes, because the Compatibility renderer stores custom data as
        // half floats.
        let [first, second, third, _] = instance.variation.to_le_bytes();
        buffer.extend([instance.extra_storeys as u8, first, second, third].map(f32::from));
    }

    fn add_to(self, root: &mut Gd<Node3D>, materials: &Materials) {
        let mut mesh = self.model.into_mesh();
        mesh.surface_set_material(0, &materials.models);
        for ([x, y], buffer) in self.chunks {
            let mut node = MultiMeshInstance3D::new_alloc();
            node.set_name(&format!("{}_{x}_{y}", self.name));
            node.set_multimesh(&multimesh(&mesh, buffer));
            root.add_child(&node);
        }
    }
}

/// Rounding towards zero puts the outskirts in the neighbouring chunk, so a small town is one
/// chunk.
pub fn chunk_of(place: Vec2) -> [i32; 2] {
    (place / CHUNK).as_ivec2().to_array()
}

fn multimesh(mesh: &Gd<ArrayMesh>, buffer: Vec<f32>) -> Gd<MultiMesh> {
    let instances = buffer.as_chunks::<FLOATS_PER_INSTANCE>().0;
    // The engine's own bounds would miss the storeys that the shader adds.
    let own = mesh.get_aabb();
    let own = Aabb::new(
        own.position,
        Vector3::new(own.size.x, MAX_MODEL_HEIGHT, own.size.z),
    );
    let bounds = instances.iter().map(|row| {
        let [x, y, z] =
            [0, 4, 8].map(|start| Vector3::new(row[start], row[start + 1], row[start + 2]));
        let mut placed = Transform3D::new(
            Basis::from_rows(x, y, z),
            Vector3::new(row[3], row[7], row[11]),
        ) * own;
        placed.size.y = MAX_MODEL_HEIGHT;
        placed
    });
    let mut multimesh = MultiMesh::new_gd();
    multimesh.set_transform_format(TransformFormat::TRANSFORM_3D);
    multimesh.set_use_custom_data(true);
    multimesh.set_mesh(mesh);
    multimesh.set_custom_aabb(bounds.reduce(|all, one| all.merge(one)).unwrap_or_default());
    multimesh.set_instance_count(instances.len() as i32);
    multimesh.set_buffer(&buffer.into());
    multimesh
}

/// Builds the texture that tells the shaders where the lamps are. Each square of [`TILE`] metres
/// has at most one lamp, and `offset_in` gives its offset from the square's centre.
pub fn lamp_map(
    size: IVec2,
    offset_in: impl Fn(IVec2) -> Option<Vec2>,
) -> Option<Gd<ImageTexture>> {
    texture(size, |square| {
        offset_in(square).map_or([0; 4], |offset| {
            let [x, y] = ((offset / TILE + 0.5) * 255.0).round().to_array();
            [x as u8, y as u8, 255, 255]
        })
    })
}

/// Builds a wall of `height` on every plot.
pub fn walls(plots: &[Plot], height: f32, paint: Paint) -> Batch {
    let mut batch = Batch::new("Walls", props::cube(paint));
    for plot in plots {
        batch.add(Instance {
            scale: vec3(plot.half.x * 2.0, height, plot.half.y * 2.0),
            ..Instance::at(plot.centre)
        });
    }
    batch
}

pub struct Scenery {
    pub cells_per_metre: f32,
    pub ground: Plot,
    /// The texture that the ground's shader paints from.
    pub layout: Option<Gd<ImageTexture>>,
    pub lamps: Option<Gd<ImageTexture>>,
    pub batches: Vec<Batch>,
    pub obstacles: Vec<Plot>,
    pub obstacle_height: f32,
}

impl Scenery {
    pub(super) fn into_node(self, materials: &mut Materials, has_collision: bool) -> Gd<Node3D> {
        let mut root = Node3D::new_alloc();
        root.set_name("LevelLook");
        root.set_scale(Vector3::splat(self.cells_per_metre));
        for material in [&mut materials.ground, &mut materials.models] {
            material.set_shader_parameter("tiles", &self.layout.to_variant());
            material.set_shader_parameter("lamps", &self.lamps.to_variant());
        }
        root.add_child(&ground(self.ground, materials));
        for batch in self.batches {
            batch.add_to(&mut root, materials);
        }
        if has_collision {
            collision::add_bodies(
                &mut root,
                self.ground,
                &self.obstacles,
                self.obstacle_height,
            );
        }
        root
    }
}

fn ground(plot: Plot, materials: &Materials) -> Gd<MeshInstance3D> {
    let mut plane = PlaneMesh::new_gd();
    plane.set_size(Vector2::new(plot.half.x, plot.half.y) * 2.0);
    plane.set_center_offset(Vector3::new(plot.centre.x, 0.0, plot.centre.y));
    plane.set_material(&materials.ground);
    let mut node = MeshInstance3D::new_alloc();
    node.set_name("Ground");
    node.set_mesh(&plane);
    node.set_cast_shadows_setting(ShadowCastingSetting::OFF);
    node
}
