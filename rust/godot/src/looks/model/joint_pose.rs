//! The pose of one node or bone.

use glam::{Affine3A, Quat, Vec3};
use godot::prelude::InstanceId;
use rustc_hash::FxHashMap;

/// The index of the joint for each node, each bone of a skeleton and each blend shape of a mesh.
pub type JointIndices = FxHashMap<(InstanceId, Option<i32>), usize>;

/// The transform of a joint relative to its parent.
#[derive(Clone, Copy, PartialEq)]
pub struct JointPose {
    pub position: Vec3,
    pub rotation: Quat,
    pub scale: Vec3,
    pub is_visible: bool,
}

impl JointPose {
    pub fn to_affine(self) -> Affine3A {
        Affine3A::from_scale_rotation_translation(self.scale, self.rotation, self.position)
    }

    pub fn of(local: Affine3A, is_visible: bool) -> Self {
        let (scale, rotation, position) = match local.matrix3.determinant().is_normal() {
            true => local.to_scale_rotation_translation(),
            false => (Vec3::ZERO, Quat::IDENTITY, local.translation.into()),
        };
        Self {
            position,
            rotation,
            scale,
            is_visible,
        }
    }
}
