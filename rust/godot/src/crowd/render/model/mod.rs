//! A kind's scene, baked: meshes of falling detail, and a texture of poses that their shaders read.

pub mod puppet;
pub mod troupe;

mod blocks;
mod detail;
mod geometry;
mod materials;
mod meshes;
mod motion;
mod paint;

use std::cell::RefCell;
use std::rc::{Rc, Weak};

use glam::Affine3A;
use godot::classes::image::Format;
use godot::classes::{Image, ImageTexture, Mesh, SceneState};
use godot::prelude::*;
use rustc_hash::FxHashMap;
use shamble_core::crowd::look::{Clip, MAX_ROWS};

use crate::support::watch::ChangeWatch;
use geometry::{Geometry, ModelBone};
use materials::Coat;
use meshes::mesh_of;
use motion::Landmarks;
use puppet::Puppet;

/// Three texels each must fit a texture that is 4,096 wide, and leave bits for a weight.
const MOST_BONES: usize = 1024;
const FRAMES_PER_SECOND: f32 = 30.0;
const FEWEST_FRAMES: u32 = 16;
const MOST_FRAMES: u32 = 300;

thread_local! {
    static MODELS: RefCell<Vec<Weak<RefCell<BakedModel>>>> = RefCell::default();
}

/// What becomes of a clip's root motion.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum ClipUse {
    /// It is measured, and taken out.
    Walk,
    /// Only what a player would take out is, so a body falls where it does in its scene.
    Death,
    Other,
}

#[derive(Clone, Copy)]
struct BakedClip {
    clip: Clip,
    /// The ground that one cycle covers, if its motion tells.
    stride: Option<f32>,
    impact: f32,
}

struct BakedModel {
    scene: Gd<PackedScene>,
    /// A scene that is saved or imported anew gets another, and may not say that it changed.
    state: Option<Gd<SceneState>>,
    watch: ChangeWatch,
    /// Each with the most pixels that a unit may cover for it. Empty if there is nothing to draw.
    bands: Vec<(Gd<Mesh>, f32)>,
    bones: Vec<ModelBone>,
    landmarks: Landmarks,
    clip_names: Vec<String>,
    /// Each is baked when it is first needed.
    clips: FxHashMap<(String, ClipUse), BakedClip>,
    /// The first is the scene as it was saved.
    rows: Vec<u8>,
    poses: Gd<ImageTexture>,
    reach: f32,
    warnings: Vec<String>,
}

impl BakedModel {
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
        let puppet = Puppet::of(&scene);
        let mut geometry = puppet.as_ref().map(Geometry::of).unwrap_or_default();
        let mut warnings = std::mem::take(&mut geometry.warnings);
        if geometry.bones.len() > MOST_BONES {
            warnings.push(format!(
                "Scene has more than {MOST_BONES} bones and parts, and is not used."
            ));
            geometry = Geometry::default();
        } else if geometry.triangles.is_empty() {
            warnings.push(
                format!(
                    "Scene {} has no mesh that is visible, and is not used.",
                    scene.get_path()
                )
                .replace("  ", " "),
            );
            geometry = Geometry::default();
        }
        let mut model = Self {
            state: scene.get_state(),
            watch: ChangeWatch::new(scene.clone().upcast()),
            scene,
            bands: Vec::new(),
            landmarks: Landmarks::of(&geometry),
            bones: std::mem::take(&mut geometry.bones),
            clip_names: puppet.as_ref().map(Puppet::clip_names).unwrap_or_default(),
            clips: FxHashMap::default(),
            rows: Vec::new(),
            poses: ImageTexture::new_gd(),
            reach: 0.0,
            warnings,
        };
        if let Some(puppet) = puppet.filter(|_| !model.bones.is_empty()) {
            let rest = puppet.rest();
            model.add_rows(&[model.bones.iter().map(|bone| bone.matrix(&rest)).collect()]);
            model.add_bands(&geometry);
        }
        model
    }

    fn add_bands(&mut self, geometry: &Geometry) {
        let coat = |source| Coat::of(source, &self.poses, &mut self.warnings);
        let coats = Vec::from_iter(geometry.materials.iter().map(coat));
        (self.bands).push((
            mesh_of(&geometry.vertices, &geometry.triangles, &coats),
            f32::INFINITY,
        ));
        for (shape, pixels) in detail::coarser_bands(geometry) {
            (self.bands).push((
                mesh_of(&shape.vertices, &shape.triangles, &coats),
                pixels / self.landmarks.size,
            ));
        }
    }

    /// `puppet` is made if a clip has to be baked, and serves for the next.
    fn clip(
        &mut self,
        name: &str,
        role: ClipUse,
        puppet: &mut Option<Puppet>,
    ) -> Option<BakedClip> {
        let key = (name.to_owned(), role);
        if !self.clips.contains_key(&key) && self.clip_names.contains(&key.0) {
            if puppet.is_none() {
                *puppet = Puppet::of(&self.scene);
            }
            let baked = self.bake_clip(name, role, puppet.as_ref()?)?;
            self.clips.insert(key.clone(), baked);
        }
        self.clips.get(&key).copied()
    }

    fn bake_clip(&mut self, name: &str, role: ClipUse, puppet: &Puppet) -> Option<BakedClip> {
        let seconds = puppet.seconds_of(name)?;
        let count =
            ((seconds * FRAMES_PER_SECOND).round() as u32).clamp(FEWEST_FRAMES, MOST_FRAMES);
        let first = self.row_count();
        if first + count >= MAX_ROWS {
            godot_error!(
                "CrowdKind.scene: the clip {name} does not fit beside the {first} frames that are in use"
            );
            return None;
        }
        let poses = puppet.perform(name, count, role == ClipUse::Walk);
        let mut frames = Vec::from_iter(
            poses
                .iter()
                .map(|pose| Vec::from_iter(self.bones.iter().map(|bone| bone.matrix(pose)))),
        );
        let travel = if role == ClipUse::Death {
            0.0
        } else {
            self.landmarks.hold_in_place(&mut frames)
        };
        self.add_rows(&frames);
        Some(BakedClip {
            clip: Clip::new(seconds, first, count),
            stride: if travel > 0.0 {
                Some(travel)
            } else {
                self.landmarks.stride(&frames)
            },
            impact: self.landmarks.impact(&frames),
        })
    }

    fn row_count(&self) -> u32 {
        (self.rows.len() / (self.bones.len() * size_of::<[f32; 12]>())) as u32
    }

    fn add_rows(&mut self, frames: &[Vec<Affine3A>]) {
        self.reach = self.reach.max(self.landmarks.reach(frames));
        for bone in frames.iter().flatten() {
            let rows = (0..3).flat_map(|axis| {
                bone.matrix3
                    .row(axis)
                    .extend(bone.translation[axis])
                    .to_array()
            });
            self.rows.extend(rows.flat_map(f32::to_ne_bytes));
        }
        let (width, height) = (self.bones.len() as i32 * 3, self.row_count() as i32);
        let image = Image::create_from_data(
            width,
            height,
            false,
            Format::RGBAF,
            &self.rows.as_slice().into(),
        );
        self.poses.set_image(image.as_ref());
    }
}
