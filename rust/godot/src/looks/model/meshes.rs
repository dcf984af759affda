//! Builds an engine mesh from vertices and triangles, with one surface for each material.

use godot::classes::mesh::{ArrayCustomFormat, ArrayFormat, ArrayType, PrimitiveType};
use godot::classes::{ArrayMesh, Mesh, ShaderMaterial};
use godot::prelude::*;
use rustc_hash::FxHashMap;

use super::geometry::{ModelVertex, Shape};
use super::materials::ModelMaterial;

/// A smaller weight would be rounded to zero when it is added to a high bone index, and a weight of
/// zero ends the shader's loop.
const MIN_WEIGHT: f32 = 1.0 / 2048.0;

pub fn mesh_of(shape: &Shape, materials: &[ModelMaterial]) -> Gd<Mesh> {
    let (vertices, triangles) = (&shape.vertices, &shape.triangles);
    let mut mesh = ArrayMesh::new_gd();
    let float = ArrayCustomFormat::RGBA_FLOAT.ord() as u64;
    let has_offsets = vertices.iter().any(|vertex| vertex.offsets[1] > 0);
    let formats = (float * u64::from(has_offsets)) << ArrayFormat::CUSTOM2_SHIFT.ord()
        | float << ArrayFormat::CUSTOM0_SHIFT.ord()
        | float << ArrayFormat::CUSTOM1_SHIFT.ord();
    for (surface, material) in materials.iter().enumerate() {
        let (mut kept, mut new_indices) = (Vec::new(), FxHashMap::default());
        let own =
            (triangles.iter()).filter(|triangle| vertices[triangle[0] as usize].surface == surface);
        let indices = PackedInt32Array::from_iter(own.flatten().map(|&index| {
            *new_indices.entry(index).or_insert_with(|| {
                kept.push(&vertices[index as usize]);
                kept.len() as i32 - 1
            })
        }));
        if !indices.is_empty() {
            let mut arrays = arrays_of(&kept, indices, material);
            if has_offsets {
                let offsets = kept
                    .iter()
                    .flat_map(|own| [own.offsets[0] as f32, own.offsets[1] as f32, 0.0, 0.0]);
                arrays.set(
                    ArrayType::CUSTOM2.ord() as usize,
                    &PackedFloat32Array::from_iter(offsets).to_variant(),
                );
            }
            (mesh.add_surface_from_arrays_ex(PrimitiveType::TRIANGLES, &arrays))
                .flags(ArrayFormat::from_ord(formats))
                .done();
            let last = mesh.get_surface_count() - 1;
            mesh.surface_set_material(last, &material.material);
        }
    }
    mesh.upcast()
}

/// Returns a copy of `mesh` in which each material is replaced by the one that is listed with it.
pub fn restyled(mesh: &Gd<Mesh>, materials: &[(Rid, Gd<ShaderMaterial>)]) -> Gd<Mesh> {
    let mut copy = mesh.duplicate_resource();
    for surface in 0..mesh.get_surface_count() {
        let old = mesh.surface_get_material(surface).map(|old| old.get_rid());
        let new = materials
            .iter()
            .find(|(original, _)| Some(*original) == old);
        copy.surface_set_material(surface, new.map(|(_, new)| new));
    }
    copy
}

/// Bones and weights are stored as custom data, because the engine misreads its own bone arrays on
/// a MultiMesh when they have eight weights.
fn arrays_of(
    vertices: &[&ModelVertex],
    indices: PackedInt32Array,
    material: &ModelMaterial,
) -> VarArray {
    let all = || vertices.iter();
    let points = |part: fn(&ModelVertex) -> glam::Vec3| {
        PackedVector3Array::from_iter(all().map(|own| Vector3::from_array(part(own).into())))
    };
    let uvs = |set: usize| {
        PackedVector2Array::from_iter(all().map(|own| Vector2::from_array(own.uvs[set].into())))
    };
    let coded = |&(bone, weight): &(u16, f32)| match weight < MIN_WEIGHT {
        true => 0.0,
        false => f32::from(bone) + weight / 2.0,
    };
    let bones = |first: usize| {
        let weights = all().flat_map(|own| &own.weights[first..first + 4]);
        PackedFloat32Array::from_iter(weights.map(coded))
    };
    let tangents = PackedFloat32Array::from_iter(all().flat_map(|own| own.tangent.to_array()));
    let colors = PackedColorArray::from_iter(all().map(|own| material.vertex_color(own.color)));
    let mut arrays = VarArray::new();
    arrays.resize(ArrayType::MAX.ord() as usize, &Variant::nil());
    for (which, column) in [
        (ArrayType::VERTEX, points(|own| own.position).to_variant()),
        (ArrayType::NORMAL, points(|own| own.normal).to_variant()),
        (ArrayType::TANGENT, tangents.to_variant()),
        (ArrayType::COLOR, colors.to_variant()),
        (ArrayType::TEX_UV, uvs(0).to_variant()),
        (ArrayType::TEX_UV2, uvs(1).to_variant()),
        (ArrayType::CUSTOM0, bones(0).to_variant()),
        (ArrayType::CUSTOM1, bones(4).to_variant()),
        (ArrayType::INDEX, indices.to_variant()),
    ] {
        arrays.set(which.ord() as usize, &column);
    }
    arrays
}
