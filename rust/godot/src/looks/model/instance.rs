//! Makes an instance of a model's scene that looks as one agent is drawn.

use godot::classes::base_material_3d::Transparency;
use std::cell::RefCell;

use glam::{Affine3A, Vec3};
use godot::classes::{
    AnimationPlayer, AnimationTree, BaseMaterial3D, Material, MeshInstance3D, StandardMaterial3D,
};
use godot::prelude::*;
use shamble_core::instances::ModelPose;

use super::BakedModel;
use super::joint_pose::JointPose;
use super::scene_poser::{ScenePose, ScenePoser};

/// The pose of a scene in one row of the pose texture.
pub struct RowPose {
    joints: Vec<JointPose>,
    /// This undoes the root motion.
    shift: Vec3,
}

impl RowPose {
    pub fn new(pose: ScenePose, shift: Vec3) -> Self {
        Self {
            joints: pose.locals,
            shift,
        }
    }
}

impl BakedModel {
    /// The model is not borrowed while the scene is instantiated, because its scripts may call a
    /// crowd.
    pub fn instantiate(model: &RefCell<Self>, pose: &ModelPose) -> Option<Gd<Node>> {
        let (scene, blend) = (model.borrow().scene.clone(), model.borrow().blend(pose)?);
        let poser = ScenePoser::of(&scene)?;
        let root = poser.into_posed(
            &blend.joints,
            pose.transform * Affine3A::from_translation(blend.shift),
        )?;
        prepare(
            root.clone(),
            Color::from_rgba(pose.color.x, pose.color.y, pose.color.z, pose.color.w),
        );
        Some(root)
    }

    fn blend(&self, pose: &ModelPose) -> Option<RowPose> {
        let mut rows = pose
            .rows()
            .filter_map(|(row, weight)| Some((self.row_poses.get(row)?, weight)));
        let (first, mut total) = rows.next()?;
        let (mut joints, mut shift) = (first.joints.clone(), first.shift);
        for (row, weight) in rows {
            total += weight;
            let share = weight / total;
            shift = shift.lerp(row.shift, share);
            for (joint, other) in joints.iter_mut().zip(&row.joints) {
                *joint = JointPose {
                    position: joint.position.lerp(other.position, share),
                    rotation: joint.rotation.lerp(other.rotation, share),
                    scale: joint.scale.lerp(other.scale, share),
                    is_visible: if share > 0.5 {
                        other.is_visible
                    } else {
                        joint.is_visible
                    },
                };
            }
        }
        Some(RowPose { joints, shift })
    }
}

/// Tints a node and its descendants, and keeps their animations from replacing the pose.
fn prepare(node: Gd<Node>, tint: Color) {
    node.get_children()
        .iter_shared()
        .for_each(|child| prepare(child, tint));
    match_class! { node,
        mut player @ AnimationPlayer => player.set_autoplay(""),
        mut tree @ AnimationTree => tree.set_active(false),
        part @ MeshInstance3D => tint_part(part, tint),
        _ => {}
    }
}

fn tint_part(mut part: Gd<MeshInstance3D>, tint: Color) {
    if tint == Color::WHITE {
        return;
    }
    let tinted = |material: Option<Gd<Material>>| {
        let mut own = match material {
            Some(material) => material
                .try_cast::<BaseMaterial3D>()
                .ok()?
                .duplicate_resource(),
            None => StandardMaterial3D::new_gd().upcast(),
        };
        let albedo = (own.get_albedo().srgb_to_linear() * tint.srgb_to_linear()).linear_to_srgb();
        own.set_albedo(albedo);
        if tint.a < 1.0 {
            own.set_transparency(Transparency::ALPHA_HASH);
        }
        Some(own)
    };
    if let Some(own) = part.get_material_override() {
        return tinted(Some(own))
            .into_iter()
            .for_each(|own| part.set_material_override(&own));
    }
    for surface in 0..part.get_surface_override_material_count() {
        if let Some(own) = tinted(part.get_active_material(surface)) {
            part.set_surface_override_material(surface, &own);
        }
    }
}
