//! Bakes blend shapes. One that no clip changes is applied to the vertices. For the others, the
//! shader adds offsets from a texture, and reads the weights from the pose texture.

use glam::{Mat3A, Vec3};
use godot::classes::image::Format;
use godot::classes::mesh::{ArrayType, BlendShapeMode};
use godot::classes::{ArrayMesh, Image, ImageTexture, MeshInstance3D};
use godot::prelude::*;

use super::mesh_arrays::column;
use super::scene_poser::ScenePoser;
use crate::support::space::to_vec3;

/// `crowd_model.gdshaderinc` has this number too.
const OFFSETS_PER_ROW: usize = 1024;

/// How one blend shape at full weight moves one vertex.
#[derive(Clone, Copy)]
pub struct ShapeOffset {
    position: Vec3,
    normal: Vec3,
    /// This is the joint that holds the weight until the part is complete, and then its bone.
    pub weight: usize,
}

/// One blend shape of one surface.
pub struct BlendShape {
    positions: Vec<Vector3>,
    normals: Vec<Vector3>,
    is_relative: bool,
    saved_weight: f32,
    /// The joint that holds the weight, if a clip changes it.
    joint: Option<usize>,
}

impl BlendShape {
    pub fn all_of(
        part: &Gd<MeshInstance3D>,
        mesh: &Gd<ArrayMesh>,
        surface: i32,
        poser: &ScenePoser,
    ) -> Vec<Self> {
        if mesh.get_blend_shape_count() == 0 {
            return Vec::new();
        }
        let shapes = mesh.surface_get_blend_shape_arrays(surface);
        let shape = |(arrays, index): (VarArray, i32)| Self {
            positions: column(&arrays, ArrayType::VERTEX),
            normals: column(&arrays, ArrayType::NORMAL),
            is_relative: mesh.get_blend_shape_mode() == BlendShapeMode::RELATIVE,
            saved_weight: part.get_blend_shape_value(index),
            joint: (poser.joint(part.instance_id(), Some(index)))
                .filter(|&joint| poser.animates_blend_shape(joint)),
        };
        shapes.iter_shared().zip(0..).map(shape).collect()
    }
}

/// Returns the position and normal of a vertex with the shapes that no clip changes. The other
/// shapes that move it are added to `offsets`.
pub fn apply(
    shapes: &[BlendShape],
    vertex: usize,
    base: [Vec3; 2],
    offsets: &mut Vec<ShapeOffset>,
) -> [Vec3; 2] {
    let mut applied = base;
    for shape in shapes {
        let offset = |column: &[Vector3], base: Vec3| {
            let offset = column
                .get(vertex)
                .map(|&own| to_vec3(own) - if shape.is_relative { Vec3::ZERO } else { base });
            offset
                .filter(|offset| offset.is_finite())
                .unwrap_or_default()
        };
        let (position, normal) = (
            offset(&shape.positions, base[0]),
            offset(&shape.normals, base[1]),
        );
        match shape.joint {
            Some(weight) if position != Vec3::ZERO || normal.length() > 0.01 => {
                offsets.push(ShapeOffset {
                    position,
                    normal,
                    weight,
                })
            }
            Some(_) => {}
            None => {
                applied = [
                    applied[0] + position * shape.saved_weight,
                    applied[1] + normal * shape.saved_weight,
                ]
            }
        }
    }
    applied
}

impl ShapeOffset {
    pub fn transform(&mut self, by: Mat3A) {
        self.position = by * self.position;
        self.normal = by.inverse().transpose() * self.normal * by.determinant().abs().cbrt();
    }
}

/// Returns `None` if there are no offsets.
pub fn texture_of(offsets: &[ShapeOffset]) -> Option<Gd<ImageTexture>> {
    let rows = Some(offsets.len().div_ceil(OFFSETS_PER_ROW)).filter(|&rows| rows > 0)?;
    let texels = offsets.iter().flat_map(|own| {
        [
            own.position.extend(own.weight as f32),
            own.normal.extend(0.0),
        ]
    });
    let mut floats = PackedFloat32Array::from_iter(texels.flat_map(|texel| texel.to_array()));
    floats.resize(rows * OFFSETS_PER_ROW * 8);
    let image = Image::create_from_data(
        OFFSETS_PER_ROW as i32 * 2,
        rows as i32,
        false,
        Format::RGBAF,
        &floats.to_byte_array(),
    )?;
    ImageTexture::create_from_image(&image)
}
