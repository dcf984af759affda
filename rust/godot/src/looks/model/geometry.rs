//! Merges all the meshes of a scene into one, in which every vertex follows one or more bones.
//!
//! A rigid part gets a bone of its own. Vertices are stored where the saved scene has them, so that
//! all parts are simplified equally whatever their scale.

use glam::{Affine3A, Vec2, Vec3, Vec4};
use godot::classes::geometry_instance_3d::ShadowCastingSetting;
use godot::classes::mesh::{ArrayType, PrimitiveType};
use godot::classes::{ArrayMesh, GeometryInstance3D, Material, MeshInstance3D, Skeleton3D};
use godot::prelude::*;
use rustc_hash::FxHashMap;

use super::blend_shapes::{self, BlendShape, ShapeOffset};
use super::mesh_arrays::column;
use super::scene_poser::{ScenePose, ScenePoser};
use crate::support::space::{to_affine, to_vec3};

const MAX_WEIGHTS: usize = 8;

#[derive(Clone, Copy, Default)]
pub struct ModelVertex {
    pub position: Vec3,
    pub normal: Vec3,
    pub tangent: Vec4,
    pub uvs: [Vec2; 2],
    pub color: Vec4,
    /// Pairs of an index into [`Geometry::bones`] and a weight, with the largest weight first.
    pub weights: [(u16, f32); MAX_WEIGHTS],
    /// The index of the first of its [`Geometry::offsets`], and their number.
    pub offsets: [u32; 2],
    /// An index into [`Geometry::materials`].
    pub surface: usize,
}

#[derive(Clone, Default)]
pub struct Shape {
    pub vertices: Vec<ModelVertex>,
    pub triangles: Vec<[u32; 3]>,
}

/// One matrix in each row of the pose texture.
pub enum ModelBone {
    Moving(MovingBone),
    /// The scale of the matrix is the weight of the blend shape that has this joint.
    BlendShape(usize),
}

/// A bone that moves some of the vertices of one mesh.
pub struct MovingBone {
    mesh_joint: usize,
    /// The joint of the skeleton and the joint of the bone in it, or `None` for a rigid part.
    skeleton_joints: Option<(usize, usize)>,
    /// The transform from a vertex to the space of the bone's joint, or of the mesh's joint for a
    /// rigid part.
    bind: Affine3A,
}

pub struct PartMaterial {
    pub material: Option<Gd<Material>>,
    /// The name of the first part that uses the material.
    pub part: String,
    /// The scale of that part.
    pub scale: f32,
}

#[derive(Default)]
pub struct Geometry {
    pub shape: Shape,
    pub bones: Vec<ModelBone>,
    pub offsets: Vec<ShapeOffset>,
    pub materials: Vec<PartMaterial>,
    pub warnings: Vec<String>,
}

impl Shape {
    pub fn corners(&self, triangle: [u32; 3]) -> [&ModelVertex; 3] {
        triangle.map(|index| &self.vertices[index as usize])
    }
}

/// Returns the lowest and highest corners of the box around `vertices`.
pub fn bounds<'a>(vertices: impl Iterator<Item = &'a ModelVertex>) -> (Vec3, Vec3) {
    vertices.fold((Vec3::MAX, Vec3::MIN), |(low, high), vertex| {
        (low.min(vertex.position), high.max(vertex.position))
    })
}

impl ModelBone {
    pub fn matrix(&self, pose: &ScenePose) -> Affine3A {
        match self {
            Self::Moving(bone) => bone.matrix(pose),
            Self::BlendShape(joint) => Affine3A::from_scale(Vec3::splat(
                pose.locals.get(*joint).map_or(0.0, |own| own.position.x),
            )),
        }
    }
}

impl MovingBone {
    /// Returns the bone's matrix in `pose`. The matrix of a hidden part shrinks it to a point.
    fn matrix(&self, pose: &ScenePose) -> Affine3A {
        let global = |joint: usize| pose.globals.get(joint).copied().unwrap_or_default();
        let inner = (self.skeleton_joints).map_or(Affine3A::IDENTITY, |(skeleton, bone)| {
            global(skeleton).inverse() * global(bone)
        });
        let matrix = global(self.mesh_joint) * inner * self.bind;
        match matrix.is_finite() && pose.are_visible.get(self.mesh_joint) == Some(&true) {
            true => matrix,
            false => Affine3A {
                translation: global(self.mesh_joint).translation,
                ..Affine3A::ZERO
            },
        }
    }
}

impl Geometry {
    pub fn of(poser: &ScenePoser) -> Self {
        let (mut geometry, rest) = (Self::default(), poser.rest());
        for (node, joint) in poser.nodes.iter().filter(|own| rest.are_visible[own.1]) {
            let Ok(node) = node.clone().try_cast::<GeometryInstance3D>() else {
                continue;
            };
            // Such nodes are the scene's own substitutes for casting shadows or for distant views.
            if node.get_cast_shadows_setting() == ShadowCastingSetting::SHADOWS_ONLY
                || node.get_visibility_range_begin() > 0.0
            {
                continue;
            }
            match node.try_cast::<MeshInstance3D>() {
                Ok(part) => geometry.add_part(&part, *joint, poser, &rest),
                Err(other) => (geometry.warnings).push(format!(
                    "\"{}\" is a {}, and is left out. Only MeshInstance3Ds are drawn.",
                    other.get_name(),
                    other.get_class()
                )),
            }
        }
        geometry
    }

    fn add_part(
        &mut self,
        part: &Gd<MeshInstance3D>,
        joint: usize,
        poser: &ScenePoser,
        rest: &ScenePose,
    ) {
        let Some(mesh) = part.get_mesh() else { return };
        let name = part.get_name().to_string();
        let arrays = mesh.clone().try_cast::<ArrayMesh>().ok();
        if part.get_material_overlay().is_some() {
            (self.warnings).push(format!(
                "The Material Overlay of \"{name}\" is left out. Make it the material's Next Pass."
            ));
        }
        let (first_vertex, first_bone) = (self.shape.vertices.len(), self.bones.len());
        let (first_triangle, first_offset) = (self.shape.triangles.len(), self.offsets.len());
        let mut skin = PartSkin {
            binds: binds(part, poser).unwrap_or_default(),
            joint,
            used: FxHashMap::default(),
        };
        for surface in 0..mesh.get_surface_count() {
            if let Some(mesh) = &arrays
                && mesh.surface_get_primitive_type(surface) != PrimitiveType::TRIANGLES
            {
                (self.warnings).push(format!(
                    "Surface {surface} of \"{name}\" is not made of triangles, and is left out."
                ));
                continue;
            }
            let material = part.get_active_material(surface);
            let known = self
                .materials
                .iter()
                .position(|known| known.material == material);
            self.materials.extend(known.is_none().then(|| PartMaterial {
                material,
                part: name.clone(),
                scale: rest.globals[joint].matrix3.determinant().abs().cbrt(),
            }));
            let material = known.unwrap_or(self.materials.len() - 1);
            let shapes = (arrays.as_ref()).map_or(Vec::new(), |mesh| {
                BlendShape::all_of(part, mesh, surface, poser)
            });
            self.add_surface(
                &mesh.surface_get_arrays(surface),
                &shapes,
                material,
                &mut skin,
            );
        }
        let (bones, shape) = (&mut self.bones[first_bone..], &mut self.shape);
        let to_scene = (bones.iter().map(|bone| bone.matrix(rest)))
            .find(|matrix| matrix.matrix3.determinant().is_normal())
            .unwrap_or_default();
        for bone in bones {
            if let ModelBone::Moving(bone) = bone {
                bone.bind *= to_scene.inverse();
            }
        }
        (shape.vertices[first_vertex..].iter_mut()).for_each(|vertex| vertex.transform(&to_scene));
        if to_scene.matrix3.determinant() < 0.0 {
            for triangle in &mut shape.triangles[first_triangle..] {
                triangle.reverse();
            }
        }
        let mut shape_bones = FxHashMap::default();
        for offset in &mut self.offsets[first_offset..] {
            offset.transform(to_scene.matrix3);
            offset.weight = *shape_bones
                .entry(offset.weight)
                .or_insert_with_key(|&joint| {
                    self.bones.push(ModelBone::BlendShape(joint));
                    self.bones.len() - 1
                });
        }
    }

    fn add_surface(
        &mut self,
        arrays: &VarArray,
        shapes: &[BlendShape],
        surface: usize,
        skin: &mut PartSkin,
    ) {
        let [positions, normals] =
            [ArrayType::VERTEX, ArrayType::NORMAL].map(|which| column::<Vector3>(arrays, which));
        let uvs =
            [ArrayType::TEX_UV, ArrayType::TEX_UV2].map(|which| column::<Vector2>(arrays, which));
        let [tangents, weights] =
            [ArrayType::TANGENT, ArrayType::WEIGHTS].map(|which| column::<f32>(arrays, which));
        let [bones, mut indices] =
            [ArrayType::BONES, ArrayType::INDEX].map(|which| column::<i32>(arrays, which));
        let colors = column::<Color>(arrays, ArrayType::COLOR);
        let first = self.shape.vertices.len() as u32;
        let each = bones.len().min(weights.len()) / positions.len().max(1);
        for (index, &position) in positions.iter().enumerate() {
            let normal = normals.get(index).copied().map_or(Vec3::Y, to_vec3);
            let tangent = tangents.as_chunks().0.get(index).copied();
            let uv =
                |set: &Vec<Vector2>| set.get(index).map_or(Vec2::ZERO, |uv| uv.to_array().into());
            let color = colors.get(index).unwrap_or(&Color::WHITE);
            let influences = (index * each..(index + 1) * each).map(|at| (bones[at], weights[at]));
            let first_offset = self.offsets.len();
            let [position, normal] = blend_shapes::apply(
                shapes,
                index,
                [to_vec3(position), normal],
                &mut self.offsets,
            );
            self.shape.vertices.push(ModelVertex {
                position,
                offsets: [first_offset, self.offsets.len() - first_offset].map(|own| own as u32),
                normal,
                tangent: tangent
                    .map_or(normal.any_orthogonal_vector().extend(1.0), Vec4::from_array),
                uvs: uvs.each_ref().map(uv),
                color: Vec4::new(color.r, color.g, color.b, color.a),
                weights: skin.weights(influences, &mut self.bones),
                surface,
            });
        }
        if indices.is_empty() {
            indices.extend(0..positions.len() as i32);
        }
        let is_valid = |&index: &i32| {
            positions
                .get(index as usize)
                .is_some_and(|at| at.is_finite())
        };
        let triangles = (indices.as_chunks().0.iter())
            .filter(|triangle: &&[i32; 3]| triangle.iter().all(is_valid));
        (self.shape.triangles)
            .extend(triangles.map(|triangle| triangle.map(|index| first + index as u32)));
    }
}

impl ModelVertex {
    fn transform(&mut self, by: &Affine3A) {
        let tangent = by.transform_vector3(self.tangent.truncate());
        let tangent = tangent.normalize_or(Vec3::X);
        self.position = by.transform_point3(self.position);
        self.normal = (by.matrix3.inverse().transpose() * self.normal).normalize_or(Vec3::Y);
        self.tangent = tangent.extend(self.tangent.w * by.matrix3.determinant().signum());
    }

    pub fn posed(&self, bones: &[Affine3A]) -> Vec3 {
        let weights = self.weights.iter().take_while(|(_, weight)| *weight > 0.0);
        let posed = |bone: u16| bones[usize::from(bone)].transform_point3(self.position);
        weights.map(|&(bone, weight)| posed(bone) * weight).sum()
    }
}

/// The joints of a skeleton and of a bone in it, and the transform from a vertex to that bone.
type SkinBind = ((usize, usize), Affine3A);

struct PartSkin {
    binds: Vec<Option<SkinBind>>,
    joint: usize,
    /// The bone that has been created for each bind. The key `None` is for vertices without one.
    used: FxHashMap<Option<usize>, u16>,
}

impl PartSkin {
    fn weights(
        &mut self,
        influences: impl Iterator<Item = (i32, f32)>,
        bones: &mut Vec<ModelBone>,
    ) -> [(u16, f32); MAX_WEIGHTS] {
        let (mut weights, mut total) = ([(0, 0.0); MAX_WEIGHTS], 0.0);
        for (slot, (bind, weight)) in weights.iter_mut().zip(influences) {
            if weight > 0.0 && self.binds.get(bind as usize).is_some_and(Option::is_some) {
                *slot = (self.bone(Some(bind as usize), bones), weight);
                total += weight;
            }
        }
        if total == 0.0 {
            (weights[0], total) = ((self.bone(None, bones), 1.0), 1.0);
        }
        weights.sort_by(|a, b| b.1.total_cmp(&a.1));
        weights.map(|(bone, weight)| (bone, weight / total))
    }

    fn bone(&mut self, bind: Option<usize>, bones: &mut Vec<ModelBone>) -> u16 {
        *self.used.entry(bind).or_insert_with(|| {
            let (skeleton_joints, bind) = bind.and_then(|bind| self.binds[bind]).unzip();
            bones.push(ModelBone::Moving(MovingBone {
                mesh_joint: self.joint,
                skeleton_joints,
                bind: bind.unwrap_or_default(),
            }));
            bones.len() as u16 - 1
        })
    }
}

/// Returns `None` if the part has no skeleton.
fn binds(part: &Gd<MeshInstance3D>, poser: &ScenePoser) -> Option<Vec<Option<SkinBind>>> {
    let path = Some(part.get_skeleton_path()).filter(|path| !path.is_empty())?;
    let mut skeleton = part
        .get_node_or_null(&path)?
        .try_cast::<Skeleton3D>()
        .ok()?;
    let skin = (part.get_skin()).or_else(|| skeleton.create_skin_from_rest_transforms())?;
    let bind = |index| {
        let name = skin.get_bind_name(index);
        let bone = if name.is_empty() {
            skin.get_bind_bone(index)
        } else {
            skeleton.find_bone(&GString::from(&name))
        };
        let [own, bone] = [None, Some(bone)].map(|bone| poser.joint(skeleton.instance_id(), bone));
        Some(((own?, bone?), to_affine(skin.get_bind_pose(index))))
    };
    Some((0..skin.get_bind_count()).map(bind).collect())
}
