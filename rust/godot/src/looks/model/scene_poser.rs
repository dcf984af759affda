//! Poses an instance of a scene outside the tree by reading the tracks of its animations.
//!
//! No AnimationPlayer runs, so no clip calls a method or plays a sound, and no `_ready` is called.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};

use glam::{Affine3A, Quat, Vec3};
use godot::classes::animation::{LoopMode, TrackType};
use godot::classes::{Animation, AnimationMixer, BoneAttachment3D, MeshInstance3D, Skeleton3D};
use godot::prelude::*;

use super::ClipUse;
use super::joint_pose::{JointIndices, JointPose};
use super::retargeting::{RetargetedBone, retargeted_bones};
use crate::support::space::{to_affine, to_transform, to_vec3};

/// The properties whose tracks affect a pose.
const POSE_PROPERTIES: [&str; 8] = [
    "position",
    "rotation",
    "rotation_degrees",
    "quaternion",
    "scale",
    "transform",
    "basis",
    "visible",
];

/// A node, a bone or a blend shape. A joint is always stored after its parent. The weight of a
/// blend shape is the x of its position.
#[derive(Clone)]
struct SceneJoint {
    parent: Option<usize>,
    local: Affine3A,
    is_visible: bool,
}

/// The transform of every joint in the scene's space, and whether it is visible.
pub struct ScenePose {
    pub locals: Vec<JointPose>,
    pub globals: Vec<Affine3A>,
    pub are_visible: Vec<bool>,
}

pub struct ScenePoser {
    /// The instance is freed with the poser, unless it has been taken.
    root: Option<Gd<Node>>,
    joints: Vec<SceneJoint>,
    by_name: JointIndices,
    /// Each 3D node of the scene, with the index of its joint.
    pub nodes: Vec<(Gd<Node3D>, usize)>,
    /// Each animation by name, with the node that its track paths start from.
    animations: BTreeMap<String, (Gd<Animation>, Gd<Node>)>,
    root_motion_tracks: Vec<NodePath>,
    retargeted: Vec<RetargetedBone>,
    /// The joints of the blend shapes that any clip changes.
    animated_shapes: OnceCell<BTreeSet<usize>>,
}

/// A track that moves a joint.
struct Channel {
    track: i32,
    kind: TrackType,
    joint: usize,
    node: Gd<Node3D>,
    property: NodePath,
    motion_scale: f32,
    is_blend_shape: bool,
}

impl ScenePoser {
    pub fn of(scene: &Gd<PackedScene>) -> Option<Self> {
        let root = scene.can_instantiate().then(|| scene.instantiate())??;
        let mut poser = Self {
            root: Some(root.clone()),
            retargeted: Vec::new(),
            animated_shapes: OnceCell::new(),
            joints: Vec::new(),
            by_name: JointIndices::default(),
            nodes: Vec::new(),
            animations: BTreeMap::new(),
            root_motion_tracks: Vec::new(),
        };
        poser.add(root, None);
        poser.retargeted =
            retargeted_bones(poser.nodes.iter().map(|(node, _)| node), &poser.by_name);
        Some(poser)
    }

    pub fn clip_names(&self) -> Vec<String> {
        self.animations.keys().cloned().collect()
    }

    pub fn joint(&self, node: InstanceId, bone: Option<i32>) -> Option<usize> {
        self.by_name.get(&(node, bone)).copied()
    }

    pub fn animates_blend_shape(&self, joint: usize) -> bool {
        let find = || {
            let channels = self.animations.values().flat_map(|(animation, root)| {
                (0..animation.get_track_count())
                    .filter_map(|track| self.channel(animation, root, track))
            });
            channels
                .filter(|own| own.is_blend_shape)
                .map(|own| own.joint)
                .collect()
        };
        self.animated_shapes.get_or_init(find).contains(&joint)
    }

    /// Returns the pose in which the scene was saved.
    pub fn rest(&self) -> ScenePose {
        pose_of(&self.joints)
    }

    /// Gives the instance a pose, and returns it. `placement` is applied to the whole scene.
    pub fn into_posed(mut self, poses: &[JointPose], placement: Affine3A) -> Option<Gd<Node>> {
        for (&(node, bone), &index) in &self.by_name {
            let (joint, pose) = (&self.joints[index], poses.get(index)?);
            let mut node = Gd::<Node3D>::from_instance_id(node);
            match bone {
                Some(shape) if node.is_class("MeshInstance3D") => node
                    .cast::<MeshInstance3D>()
                    .set_blend_shape_value(shape, pose.position.x),
                Some(bone) => {
                    let (mut skeleton, [x, y, z, w]) =
                        (node.cast::<Skeleton3D>(), pose.rotation.to_array());
                    skeleton
                        .set_bone_pose_position(bone, Vector3::from_array(pose.position.into()));
                    skeleton.set_bone_pose_rotation(bone, Quaternion::new(x, y, z, w));
                    skeleton.set_bone_pose_scale(bone, Vector3::from_array(pose.scale.into()));
                }
                None => {
                    // A transform that no clip changes may have a shear, which a pose would lose.
                    let is_saved = pose
                        .to_affine()
                        .abs_diff_eq(JointPose::of(joint.local, true).to_affine(), 1e-5);
                    let local = if is_saved {
                        joint.local
                    } else {
                        pose.to_affine()
                    };
                    node.set_transform(to_transform(if joint.parent.is_none() {
                        placement * local
                    } else {
                        local
                    }));
                    node.set_visible(pose.is_visible);
                }
            }
        }
        self.root.take()
    }

    pub(super) fn seconds_of(&self, clip: &str, role: ClipUse) -> Option<f32> {
        let (animation, _) = self.animations.get(clip)?;
        Some(animation.get_length() * passes(animation, role))
    }

    /// Divides a clip into `frames` frames. Returns the pose at the start of each, followed by the
    /// pose at the end of the last.
    pub(super) fn sample_clip(&self, clip: &str, frames: u32, role: ClipUse) -> Vec<ScenePose> {
        let (animation, root) = &self.animations[clip];
        let is_kept = |&track: &i32| {
            let is_root_motion =
                (self.root_motion_tracks).contains(&animation.track_get_path(track));
            animation.track_is_enabled(track)
                && animation.track_get_key_count(track) > 0
                && (role == ClipUse::Walk || !is_root_motion)
        };
        let tracks = (0..animation.get_track_count()).filter(is_kept);
        let mut channels =
            Vec::from_iter(tracks.filter_map(|track| self.channel(animation, root, track)));
        let state = |own: &Channel| (own.node.get_transform(), own.node.is_visible());
        let rest = Vec::from_iter(channels.iter().map(state));
        let pose = |joint: &SceneJoint| JointPose::of(joint.local, joint.is_visible);
        let mut poses = Vec::from_iter(self.joints.iter().map(pose));
        let mut joints = self.joints.clone();
        // The last sample is just before the end, because a looping clip is back at its start
        // there.
        let length = f64::from(animation.get_length()) * (1.0 - 1e-5);
        let pose_at = |frame: u32| {
            let played = f64::from(frame) / f64::from(frames) * f64::from(passes(animation, role));
            let time = length * played.min(2.0 - played);
            for channel in &mut channels {
                let (joint, pose) = (&mut joints[channel.joint], &mut poses[channel.joint]);
                channel.apply(animation, time, pose);
                joint.local = pose.to_affine();
                joint.is_visible = pose.is_visible;
            }
            for bone in &self.retargeted {
                poses[bone.target] = bone.pose(poses[bone.source], poses[bone.target]);
                joints[bone.target].local = poses[bone.target].to_affine();
            }
            pose_of(&joints)
        };
        let all = (0..=frames).map(pose_at).collect();
        for (channel, (transform, is_visible)) in channels.iter_mut().zip(rest) {
            channel.node.set_transform(transform);
            channel.node.set_visible(is_visible);
        }
        all
    }

    fn channel(&self, animation: &Gd<Animation>, root: &Gd<Node>, track: i32) -> Option<Channel> {
        let path = animation.track_get_path(track);
        let kind = animation.track_get_type(track);
        let node = root.get_node_or_null(&path)?.try_cast::<Node3D>().ok()?;
        let first = (path.get_subname_count() > 0).then(|| path.get_subname(0).to_string());
        let shape_name = first.as_deref().and_then(|first| match kind {
            TrackType::BLEND_SHAPE => Some(first),
            TrackType::VALUE | TrackType::BEZIER => first.strip_prefix("blend_shapes/"),
            _ => None,
        });
        let shape = shape_name.zip(node.clone().try_cast::<MeshInstance3D>().ok());
        let shape = shape.map(|(name, mut part)| part.find_blend_shape_by_name(name));
        let (bone, motion_scale) = match kind {
            _ if shape.is_some() => (shape, 1.0),
            TrackType::VALUE | TrackType::BEZIER => POSE_PROPERTIES
                .contains(&first?.as_str())
                .then_some((None, 1.0))?,
            TrackType::POSITION_3D | TrackType::ROTATION_3D | TrackType::SCALE_3D => {
                match node.clone().try_cast::<Skeleton3D>().ok().zip(first) {
                    Some((skeleton, bone)) => {
                        (Some(skeleton.find_bone(&bone)), skeleton.get_motion_scale())
                    }
                    None => (None, 1.0),
                }
            }
            _ => return None,
        };
        Some(Channel {
            track,
            kind,
            joint: self.joint(node.instance_id(), bone)?,
            node,
            property: NodePath::from(&path.get_concatenated_subnames()),
            motion_scale,
            is_blend_shape: shape.is_some(),
        })
    }

    fn add(&mut self, node: Gd<Node>, parent: Option<usize>) {
        if let Ok(mixer) = node.clone().try_cast::<AnimationMixer>() {
            self.add_animations(&mixer);
        }
        let spatial = node.clone().try_cast::<Node3D>().ok();
        let own = spatial.map(|node| self.add_node(node, parent));
        for child in node.get_children().iter_shared() {
            self.add(child, own);
        }
    }

    fn add_node(&mut self, node: Gd<Node3D>, parent: Option<usize>) -> usize {
        let id = node.instance_id();
        let attachment = node.clone().try_cast::<BoneAttachment3D>().ok();
        let bone = attachment.and_then(|attachment| self.bone_of(attachment));
        let local = match bone {
            Some(_) => Affine3A::IDENTITY,
            None => to_affine(node.get_transform()),
        };
        let joint = self.add_joint((id, None), bone.or(parent), local);
        self.joints[joint].is_visible = node.is_visible();
        if let Ok(skeleton) = node.clone().try_cast::<Skeleton3D>() {
            let roots = skeleton.get_parentless_bones();
            let mut waiting = Vec::from_iter(roots.as_slice().iter().map(|&bone| (bone, joint)));
            while let Some((bone, parent)) = waiting.pop() {
                let local = match skeleton.is_show_rest_only() {
                    true => skeleton.get_bone_rest(bone),
                    false => skeleton.get_bone_pose(bone),
                };
                let own = self.add_joint((id, Some(bone)), Some(parent), to_affine(local));
                let children = skeleton.get_bone_children(bone);
                waiting.extend(children.as_slice().iter().map(|&child| (child, own)));
            }
        }
        if let Ok(part) = node.clone().try_cast::<MeshInstance3D>() {
            for shape in 0..part.get_blend_shape_count() {
                let weight = Vec3::X * part.get_blend_shape_value(shape);
                self.add_joint((id, Some(shape)), None, Affine3A::from_translation(weight));
            }
        }
        self.nodes.push((node, joint));
        joint
    }

    fn bone_of(&self, attachment: Gd<BoneAttachment3D>) -> Option<usize> {
        let skeleton = match attachment.get_use_external_skeleton() {
            true => attachment.get_node_or_null(&attachment.get_external_skeleton()),
            false => attachment.get_parent(),
        };
        let skeleton = skeleton?.try_cast::<Skeleton3D>().ok()?;
        let named = Some(skeleton.find_bone(&attachment.get_bone_name())).filter(|&bone| bone >= 0);
        let bone = named.unwrap_or(attachment.get_bone_idx());
        self.joint(skeleton.instance_id(), Some(bone))
    }

    fn add_joint(
        &mut self,
        name: (InstanceId, Option<i32>),
        parent: Option<usize>,
        local: Affine3A,
    ) -> usize {
        self.by_name.insert(name, self.joints.len());
        self.joints.push(SceneJoint {
            parent,
            local,
            is_visible: true,
        });
        self.joints.len() - 1
    }

    fn add_animations(&mut self, mixer: &Gd<AnimationMixer>) {
        self.root_motion_tracks.push(mixer.get_root_motion_track());
        let Some(root) = mixer.get_node_or_null(&mixer.get_root_node()) else {
            return;
        };
        let names = mixer.get_animation_list();
        for name in names.as_slice().iter().filter(|name| **name != "RESET") {
            if let Some(animation) = mixer.get_animation(&StringName::from(name)) {
                (self.animations.entry(name.to_string())).or_insert((animation, root.clone()));
            }
        }
    }
}

impl Drop for ScenePoser {
    fn drop(&mut self) {
        if let Some(root) = self.root.take() {
            root.free();
        }
    }
}

impl Channel {
    fn apply(&mut self, animation: &Gd<Animation>, time: f64, pose: &mut JointPose) {
        let track = self.track;
        let value = match self.kind {
            TrackType::POSITION_3D => {
                return pose.position =
                    to_vec3(animation.position_track_interpolate(track, time)) * self.motion_scale;
            }
            TrackType::SCALE_3D => {
                return pose.scale = to_vec3(animation.scale_track_interpolate(track, time));
            }
            TrackType::ROTATION_3D => {
                let Quaternion { x, y, z, w } = animation.rotation_track_interpolate(track, time);
                return pose.rotation = Quat::from_xyzw(x, y, z, w).normalize();
            }
            TrackType::BLEND_SHAPE => animation
                .blend_shape_track_interpolate(track, time)
                .to_variant(),
            TrackType::BEZIER => animation.bezier_track_interpolate(track, time).to_variant(),
            _ => animation.value_track_interpolate(track, time),
        };
        if self.is_blend_shape {
            return pose.position.x = value.try_to_relaxed().unwrap_or_default();
        }
        self.node.set_indexed(&self.property, &value);
        if self.property == NodePath::from("visible") {
            return pose.is_visible = self.node.is_visible();
        }
        *pose = JointPose::of(to_affine(self.node.get_transform()), pose.is_visible);
    }
}

/// A ping-pong clip plays forward and then backward, unless it is a death.
fn passes(animation: &Gd<Animation>, role: ClipUse) -> f32 {
    if animation.get_loop_mode() == LoopMode::PINGPONG && role != ClipUse::Death {
        2.0
    } else {
        1.0
    }
}

fn pose_of(joints: &[SceneJoint]) -> ScenePose {
    let mut globals = Vec::<Affine3A>::with_capacity(joints.len());
    let mut are_visible = Vec::<bool>::with_capacity(joints.len());
    for joint in joints {
        let (parent, local) = (joint.parent, joint.local);
        globals.push(parent.map_or(local, |parent| globals[parent] * local));
        are_visible.push(joint.is_visible && parent.is_none_or(|parent| are_visible[parent]));
    }
    ScenePose {
        locals: joints
            .iter()
            .map(|joint| JointPose::of(joint.local, joint.is_visible))
            .collect(),
        globals,
        are_visible,
    }
}
