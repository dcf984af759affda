//! Passes the pose of one skeleton on to another, as a RetargetModifier3D does.

use glam::{Affine3A, Mat3, Quat, Vec3};
use godot::classes::retarget_modifier_3d::TransformFlag;
use godot::classes::{RetargetModifier3D, Skeleton3D};
use godot::prelude::*;

use super::joint_pose::{JointIndices, JointPose};
use crate::support::space::to_affine;

/// A bone that follows the bone of the same name in another skeleton.
pub struct RetargetedBone {
    /// These are the indices of the two joints.
    pub source: usize,
    pub target: usize,
    /// The rotations that come before and after the source's, so that one rest pose becomes the
    /// other.
    before: Quat,
    after: Quat,
    /// The rest positions of the source and of the target.
    rests: [Vec3; 2],
    motion_scale: f32,
    flags: TransformFlag,
}

impl RetargetedBone {
    /// Returns the new pose of the target.
    pub fn pose(&self, source: JointPose, mut target: JointPose) -> JointPose {
        if self.flags.is_set(TransformFlag::POSITION) {
            target.position =
                self.before * (source.position - self.rests[0]) * self.motion_scale + self.rests[1];
        }
        if self.flags.is_set(TransformFlag::ROTATION) {
            target.rotation = self.before * source.rotation * self.after;
        }
        if self.flags.is_set(TransformFlag::SCALE) {
            // The two bones may have different axes.
            let axes = Mat3::from_quat(self.after).to_cols_array_2d();
            target.scale = Vec3::from(axes.map(|axis| (Vec3::from(axis) * source.scale).length()));
        }
        target
    }
}

/// Returns the retargeted bones of a scene. A bone comes after the one that it follows.
pub fn retargeted_bones<'a>(
    nodes: impl Iterator<Item = &'a Gd<Node3D>>,
    joints: &JointIndices,
) -> Vec<RetargetedBone> {
    let of_skeleton = |node: &Gd<Node3D>| {
        let target = node.clone().try_cast::<Skeleton3D>().ok()?;
        let modifier = node
            .get_parent()?
            .try_cast::<RetargetModifier3D>()
            .ok()
            .filter(|own| own.is_active())?;
        let (source, profile) = (
            modifier.get_parent()?.try_cast::<Skeleton3D>().ok()?,
            modifier.get_profile()?,
        );
        let of_bone = |index| {
            let name = GString::from(&profile.get_bone_name(index));
            let (from, to) = (
                Rest::of(&source, &name, joints)?,
                Rest::of(&target, &name, joints)?,
            );
            Some(RetargetedBone {
                source: from.joint,
                target: to.joint,
                before: to.parent.inverse() * from.parent,
                after: from.global.inverse() * to.global,
                rests: [from.position, to.position],
                motion_scale: target.get_motion_scale() / source.get_motion_scale(),
                flags: modifier.get_enable_flags(),
            })
        };
        Some(Vec::from_iter(
            (0..profile.get_bone_size()).filter_map(of_bone),
        ))
    };
    nodes.filter_map(of_skeleton).flatten().collect()
}

/// The rest pose of a bone. The rotations of the bone and of its parent are in the skeleton's
/// space.
struct Rest {
    joint: usize,
    position: Vec3,
    global: Quat,
    parent: Quat,
}

impl Rest {
    fn of(skeleton: &Gd<Skeleton3D>, name: &GString, joints: &JointIndices) -> Option<Self> {
        let bone = skeleton.find_bone(name);
        let joint = *joints.get(&(skeleton.instance_id(), Some(bone)))?;
        let rotation = |bone: i32| {
            let rest = if bone < 0 {
                Affine3A::IDENTITY
            } else {
                to_affine(skeleton.get_bone_global_rest(bone))
            };
            rest.to_scale_rotation_translation().1
        };
        Some(Self {
            joint,
            position: to_affine(skeleton.get_bone_rest(bone)).translation.into(),
            global: rotation(bone),
            parent: rotation(skeleton.get_bone_parent(bone)),
        })
    }
}
