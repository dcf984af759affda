//! Gathers the baked models of a node's kinds, and chooses the clips of each kind.

use std::cell::RefCell;
use std::f32::consts::FRAC_PI_2;
use std::rc::Rc;

use glam::Vec2;
use godot::classes::Mesh;
use godot::prelude::*;
use shamble_core::instances::{Clip, ClipSet, KindLook, ModelPose};

use super::{BakedClip, BakedModel, ClipUse};
use crate::looks::clip_names;
use crate::looks::kinds::{BakedLooks, LookSettings};

/// If a guessed walk clip would have to play more than this many times too fast, a run clip is used
/// instead.
const MAX_WALK_RATE: f32 = 2.0;
/// The longest side of a model is usually within this range, and that of a person is `PERSON`
/// radii.
const USUAL_RADII: std::ops::Range<f32> = 0.2..9.5;
const PERSON: f32 = 3.6;

#[derive(Default)]
pub struct KindModels {
    pub looks: BakedLooks,
    /// The height of each kind's model, in radii.
    pub heights: Vec<Option<f32>>,
    /// The mesh of each batch.
    pub meshes: Vec<Gd<Mesh>>,
    /// Each distinct model, with the index of its first batch.
    models: Vec<(Rc<RefCell<BakedModel>>, u16)>,
}

impl KindModels {
    pub fn is_baked_from(
        &self,
        look_settings: &[Option<LookSettings>],
        clip_names: &[String],
    ) -> bool {
        self.looks.are_baked_from(look_settings, clip_names)
            && !self
                .models
                .iter()
                .any(|(model, _)| model.borrow().is_outdated())
    }

    pub fn new(
        look_settings: &[Option<LookSettings>],
        clip_names: &[String],
        first_batch: u16,
    ) -> Self {
        let mut models = Self::default();
        models.looks.baked_from = (look_settings.to_vec(), clip_names.to_vec());
        models.heights.resize(look_settings.len(), None);
        for (kind, settings) in look_settings.iter().enumerate() {
            let look = settings
                .as_ref()
                .and_then(|settings| models.add_kind(kind, settings, clip_names, first_batch));
            models.looks.by_kind.push(look);
        }
        models
    }

    /// Returns an instance of the scene of a body's kind, or `None` if that kind has no model.
    pub fn instantiate(&self, pose: &ModelPose) -> Option<Gd<Node>> {
        let look = self
            .looks
            .by_kind
            .get(pose.kind)
            .or(self.looks.by_kind.first())?
            .as_ref()?;
        let (model, _) = self
            .models
            .iter()
            .rfind(|(_, first_batch)| *first_batch == look.first_batch)?;
        BakedModel::instantiate(model, pose)
    }

    fn add_kind(
        &mut self,
        kind: usize,
        settings: &LookSettings,
        clip_names: &[String],
        first_batch: u16,
    ) -> Option<KindLook> {
        let shared = BakedModel::shared(settings.source.clone().cast());
        let mut model = shared.borrow_mut();
        self.looks.warn(kind, model.warnings.clone());
        let known = self
            .models
            .iter()
            .find(|(known, _)| Rc::ptr_eq(known, &shared));
        let first_batch = known.map_or(first_batch + self.meshes.len() as u16, |known| known.1);
        if known.is_none() {
            self.models.push((Rc::clone(&shared), first_batch));
            self.meshes
                .extend(model.lods.iter().map(|(mesh, _)| mesh.clone()));
        }
        let (_, coarser) = model.lods.split_first()?;
        self.heights[kind] = Some(model.points.top / settings.radius);
        let lod_limits = Vec::from_iter(coarser.iter().map(|(_, pixels)| pixels * settings.radius));
        let (clips, turn, warnings) = choose_clips(&mut model, settings, clip_names);
        self.looks.warn(
            kind,
            warnings
                .into_iter()
                .chain(size_warning(model.points.size, settings)),
        );
        self.looks.clip_names.extend_from_slice(&model.clip_names);
        self.looks.reach = self.looks.reach.max(model.reach / settings.radius);
        Some(KindLook {
            mesh_radius: settings.radius,
            first_batch,
            lod_limits,
            turn: (turn != 0.0).then(|| Vec2::from_angle(turn)),
            clips: Some(clips),
        })
    }
}

/// A kind whose `look_scale` has been set is taken to have the size that it should.
fn size_warning(size: f32, settings: &LookSettings) -> Option<String> {
    let (radius, fitting) = (settings.radius, PERSON * settings.radius / size);
    let decimals = (2.0 - fitting.log10().floor()).max(0.0) as usize;
    (settings.look_scale == 1.0 && !USUAL_RADII.contains(&(size / radius))).then(|| {
        format!("Scene is {size:.2} m in size, and Radius is {radius} m. A Look Scale of {fitting:.decimals$} would fit.")
    })
}

/// Returns the clips, the angle by which the model must be turned to face +Z, and warnings.
fn choose_clips(
    model: &mut BakedModel,
    settings: &LookSettings,
    asked: &[String],
) -> (ClipSet, f32, Vec<String>) {
    let (names, mut poser) = (model.clip_names.clone(), None);
    let ([idle, walk, attack, death, climb, fall], warnings) = clip_names::choose(&names, settings);
    let mut bake = |name: Option<&String>, role| model.clip(name?, role, &mut poser);

    let mut walk = bake(walk, ClipUse::Walk);
    let rate =
        |baked: Option<BakedClip>| Some(settings.speed * baked?.clip.seconds / baked?.stride?);
    if let Some(walking) =
        rate(walk).filter(|&rate| rate > MAX_WALK_RATE && settings.animations[1].is_empty())
    {
        let run = bake(clip_names::guess_run(&names), ClipUse::Walk);
        walk = run
            .filter(|_| rate(run).is_some_and(|running| running < walking))
            .or(walk);
    }
    // If no stride could be measured, the clip plays at its own rate when the agent walks at full
    // speed.
    let stride = walk.map(|walk| walk.stride.unwrap_or(settings.speed * walk.clip.seconds));
    let stride = stride.filter(|&stride| stride > 0.0);
    // Without an idle clip, a standing agent holds the first pose of its walk.
    let held = Clip::new(1.0, walk.map_or(0, |walk| walk.clip.first), 0);
    let (idle, attack) = (bake(idle, ClipUse::Other), bake(attack, ClipUse::Other));
    let death = bake(death, ClipUse::Death);
    let [climb, fall] = [climb, fall].map(|name| Some(bake(name, ClipUse::OffGround)?.clip));
    let named = |name| Some(bake(Some(name), ClipUse::Other)?.clip);
    let turn = settings.facing_offset.to_radians() - walk.map_or(0.0, |walk| walk.heading);
    let forward = (-turn / FRAC_PI_2).round().rem_euclid(4.0) as usize;
    let clips = ClipSet {
        idle: idle.map_or(held, |idle| idle.clip),
        walk: walk.map(|walk| walk.clip),
        attack: attack.map(|attack| attack.clip),
        death: death.map(|death| death.clip),
        climb,
        fall,
        named: asked.iter().map(named).collect(),
        stride: stride.map_or(1.0, |stride| stride / settings.radius),
        impact: attack.map_or(0.5, |own| {
            settings.impact_in(own.clip.seconds, own.impacts[forward])
        }),
    };
    (clips, turn, warnings)
}
