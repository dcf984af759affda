//! Bakes a kind's scene into one mesh for each level of detail (LOD), and a pose texture that the
//! meshes' shaders read.

pub mod kind_models;
pub mod scene_poser;

mod blend_shapes;
mod boxes;
mod geometry;
mod instance;
mod joint_pose;
mod lods;
mod materials;
mod mesh_arrays;
mod meshes;
mod motion;
mod recolor;
mod retargeting;

use std::cell::RefCell;
use std::rc::{Rc, Weak};

use glam::{Affine3A, Vec3};
use godot::classes::image::Format;
use godot::classes::{Image, ImageTexture, Mesh, SceneState};
use godot::prelude::*;
use rustc_hash::FxHashMap;
use shamble_core::instances::{Clip, MAX_ROWS};

use crate::support::watch::ChangeWatch;
use geometry::{Geometry, ModelBone};
use instance::RowPose;
use materials::{MaterialStyle, ModelMaterial, ModelTextures};
use meshes::{mesh_of, restyled};
use motion::TrackedPoints;
use scene_poser::{ScenePose, ScenePoser};

/// The limit on bones. Each bone takes three texels of a texture that is at most 4,096 wide, and
/// its index shares a float with a weight.
const MAX_BONES: usize = 1024;
/// Each material takes one surface, and this is the limit of a mesh in Godot.
const MAX_MATERIALS: usize = 256;
const FRAMES_PER_SECOND: f32 = 30.0;
const MIN_FRAMES: u32 = 16;
const MAX_FRAMES: u32 = 300;

thread_local! {
    static MODELS: RefCell<Vec<Weak<RefCell<BakedModel>>>> = RefCell::default();
}

/// The purpose of a clip, which decides what happens to its root motion.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum ClipUse {
    /// The root motion is measured to find the stride, and is then removed.
    Walk,
    /// Only the root motion track is removed, as an AnimationPlayer would do, so that the body
    /// falls where it does in its scene.
    Death,
    /// All root motion is removed, including that upward or downward.
    OffGround,
    /// All root motion across the ground is removed.
    Other,
}

#[derive(Clone, Copy)]
struct BakedClip {
    clip: Clip,
    /// The distance that one cycle covers, if it can be measured from the motion.
    stride: Option<f32>,
    /// The angle about Y from +Z to the way that the clip goes, if it is used as a walk.
    heading: f32,
    /// The fraction of the clip at which it would hit, for a model that faces +Z, +X, -Z and -X.
    impacts: [f32; 4],
}

struct BakedModel {
    scene: Gd<PackedScene>,
    /// A scene that is saved or reimported gets a new state, and may not emit `changed`.
    state: Option<Gd<SceneState>>,
    watch: ChangeWatch,
    /// The mesh of each LOD, with the number of pixels per unit below which it is used. The list is
    /// empty if the scene has nothing to draw.
    lods: Vec<(Gd<Mesh>, f32)>,
    materials: Vec<ModelMaterial>,
    /// Copies of the meshes of all LODs that have other materials.
    styled: Vec<(MaterialStyle, Vec<Gd<Mesh>>)>,
    bones: Vec<ModelBone>,
    points: TrackedPoints,
    clip_names: Vec<String>,
    /// Each clip is baked when it is first needed.
    clips: FxHashMap<(String, ClipUse), BakedClip>,
    /// The data of the pose texture. Its first row is the pose in which the scene was saved.
    rows: Vec<u8>,
    /// The pose of the scene in each row.
    row_poses: Vec<RowPose>,
    poses: Gd<ImageTexture>,
    reach: f32,
    warnings: Vec<String>,
}

impl BakedModel {
    /// Returns the cached model for `scene`, or bakes a new one.
    fn shared(scene: Gd<PackedScene>) -> Rc<RefCell<Self>> {
        let known = MODELS.with_borrow_mut(|models| {
            models.retain(|model| model.strong_count() > 0);
            let is_current = |model: &Self| model.scene == scene && !model.is_outdated();
            (models.iter().filter_map(Weak::upgrade))
                .find(|model| model.try_borrow().is_ok_and(|model| is_current(&model)))
        });
        known.unwrap_or_else(|| {
            let model = Rc::new(RefCell::new(Self::bake(scene)));
            MODELS.with_borrow_mut(|models| models.push(Rc::downgrade(&model)));
            model
        })
    }

    fn is_outdated(&self) -> bool {
        self.watch.has_changed() || self.scene.get_state() != self.state
    }

    fn bake(scene: Gd<PackedScene>) -> Self {
        let poser = ScenePoser::of(&scene);
        let mut geometry = poser.as_ref().map(Geometry::of).unwrap_or_default();
        let mut warnings = std::mem::take(&mut geometry.warnings);
        if geometry.bones.len() > MAX_BONES {
            warnings.push(format!(
                "Scene has more than {MAX_BONES} bones and parts, and is not used."
            ));
            geometry = Geometry::default();
        } else if geometry.materials.len() > MAX_MATERIALS {
            warnings.push(format!(
                "Scene has more than {MAX_MATERIALS} materials, and is not used."
            ));
            geometry = Geometry::default();
        } else if geometry.shape.triangles.is_empty() {
            let path = scene.get_path();
            let text = format!("Scene {path} has no mesh that is visible, and is not used.");
            // A scene that was never saved has an empty path.
            warnings.push(text.replace("  ", " "));
            geometry = Geometry::default();
        }
        let mut model = Self {
            state: scene.get_state(),
            watch: ChangeWatch::new(scene.clone().upcast()),
            scene,
            lods: Vec::new(),
            materials: Vec::new(),
            styled: Vec::new(),
            points: TrackedPoints::of(&geometry),
            bones: std::mem::take(&mut geometry.bones),
            clip_names: poser.as_ref().map_or(Vec::new(), ScenePoser::clip_names),
            clips: FxHashMap::default(),
            rows: Vec::new(),
            row_poses: Vec::new(),
            poses: ImageTexture::new_gd(),
            reach: 0.0,
            warnings,
        };
        if let Some(poser) = poser.filter(|_| !model.bones.is_empty()) {
            let rest = poser.rest();
            model.add_rows(&[model.bone_matrices(&rest)]);
            model.row_poses.push(RowPose::new(rest, Vec3::ZERO));
            model.add_lods(&geometry);
        }
        model
    }

    fn add_lods(&mut self, geometry: &Geometry) {
        let textures = ModelTextures {
            poses: &self.poses,
            blend_shapes: blend_shapes::texture_of(&geometry.offsets),
        };
        let convert = |source| ModelMaterial::of(source, &textures, &mut self.warnings);
        let materials = Vec::from_iter(geometry.materials.iter().map(convert));
        let finest = mesh_of(&geometry.shape, &materials);
        self.lods.push((finest, f32::INFINITY));
        for (shape, pixels) in lods::coarser_lods(&geometry.shape) {
            (self.lods).push((mesh_of(&shape, &materials), pixels / self.points.size));
        }
        self.materials = materials;
    }

    /// Returns the mesh of each LOD. A MultiMesh cannot replace the materials of single surfaces,
    /// so each style needs its own meshes.
    fn meshes(&mut self, style: MaterialStyle) -> Vec<Gd<Mesh>> {
        let originals = self.lods.iter().map(|(mesh, _)| mesh);
        if style.flash_color == Color::WHITE && !style.is_translucent {
            return originals.cloned().collect();
        }
        if let Some((_, meshes)) = self.styled.iter().find(|(known, _)| *known == style) {
            return meshes.clone();
        }
        let copies = Vec::from_iter(
            self.materials
                .iter()
                .map(|own| (own.material.get_rid(), own.styled(style))),
        );
        let meshes = Vec::from_iter(originals.map(|mesh| restyled(mesh, &copies)));
        self.styled
            .retain(|(_, meshes)| meshes.iter().any(|mesh| mesh.get_reference_count() > 1));
        self.styled.push((style, meshes.clone()));
        meshes
    }

    /// Returns a clip, and bakes it if necessary. `poser` is created for the first clip that has to
    /// be baked, and is reused for later ones.
    fn clip(
        &mut self,
        name: &str,
        role: ClipUse,
        poser: &mut Option<ScenePoser>,
    ) -> Option<BakedClip> {
        let key = (name.to_owned(), role);
        if !self.clips.contains_key(&key) && self.clip_names.contains(&key.0) {
            if poser.is_none() {
                *poser = ScenePoser::of(&self.scene);
            }
            let baked = self.bake_clip(name, role, poser.as_ref()?)?;
            self.clips.insert(key.clone(), baked);
        }
        self.clips.get(&key).copied()
    }

    fn bake_clip(&mut self, name: &str, role: ClipUse, poser: &ScenePoser) -> Option<BakedClip> {
        let seconds = poser.seconds_of(name, role)?;
        let count = ((seconds * FRAMES_PER_SECOND).round() as u32).clamp(MIN_FRAMES, MAX_FRAMES);
        let first = self.row_count();
        if first + count >= MAX_ROWS {
            godot_error!(
                "CrowdKind.scene: the clip {name} does not fit beside the {first} frames that are \
                in use"
            );
            return None;
        }
        let poses = poser.sample_clip(name, count, role);
        let mut frames = Vec::from_iter(poses.iter().map(|pose| self.bone_matrices(pose)));
        let travel = match role {
            ClipUse::Death => Vec3::ZERO,
            ClipUse::OffGround => self.points.remove_root_motion(&mut frames, Vec3::ONE),
            _ => (self.points).remove_root_motion(&mut frames, Vec3::ONE.with_y(0.0)),
        };
        self.add_rows(&frames);
        let shift = |frame: u32| travel * -(frame as f32 / count as f32);
        self.row_poses.extend(
            poses
                .into_iter()
                .zip(0..)
                .map(|(pose, frame)| RowPose::new(pose, shift(frame))),
        );
        let (heading, stride) = self.points.gait(&frames, travel);
        Some(BakedClip {
            clip: Clip::new(seconds, first, count),
            stride,
            heading,
            impacts: [Vec3::Z, Vec3::X, Vec3::NEG_Z, Vec3::NEG_X]
                .map(|forward| self.points.impact(&frames, forward)),
        })
    }

    fn bone_matrices(&self, pose: &ScenePose) -> Vec<Affine3A> {
        self.bones.iter().map(|bone| bone.matrix(pose)).collect()
    }

    fn row_count(&self) -> u32 {
        (self.rows.len() / (self.bones.len() * size_of::<[f32; 12]>())) as u32
    }

    fn add_rows(&mut self, frames: &[Vec<Affine3A>]) {
        self.reach = self.reach.max(self.points.reach(frames));
        for bone in frames.iter().flatten() {
            let row = |axis| bone.matrix3.row(axis).extend(bone.translation[axis]);
            let floats = (0..3).flat_map(|axis| row(axis).to_array());
            self.rows.extend(floats.flat_map(f32::to_ne_bytes));
        }
        let (width, height) = (self.bones.len() as i32 * 3, self.row_count() as i32);
        let data = self.rows.as_slice().into();
        let image = Image::create_from_data(width, height, false, Format::RGBAF, &data);
        self.poses.set_image(image.as_ref());
    }
}
