//! Gathers the baked models of a node's kinds, and chooses the clips of each kind.

use std::cell::RefCell;
use std::f32::consts::FRAC_PI_2;
use std::rc::Rc;

use glam::Vec2;
use godot::classes::Mesh;
use godot::prelude::*;
use shamble_core::instances::{Clip, ClipSet, KindLook, ModelPose};

use super::materials::MaterialStyle;
use super::scene_poser::ScenePoser;
use super::{BakedModel, ClipUse};
use crate::looks::clip_names::{self, ChosenClips};
use crate::looks::kinds::{BakedLooks, KindStyle, LookSettings};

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
    /// Each distinct model and flash colour, with the index of its first batch.
    models: Vec<(Rc<RefCell<BakedModel>>, Color, u16)>,
    styles: Vec<KindStyle>,
}

impl KindModels {
    pub fn is_baked_from(
        &self,
        look_settings: &[Option<LookSettings>],
        styles: &[KindStyle],
        clip_names: &[String],
    ) -> bool {
        self.looks.are_baked_from(look_settings, clip_names)
            && self.styles == styles
            && !self
                .models
                .iter()
                .any(|(model, ..)| model.borrow().is_outdated())
    }

    pub fn new(
        look_settings: &[Option<LookSettings>],
        styles: &[KindStyle],
        clip_names: &[String],
        first_batch: u16,
    ) -> Self {
        let mut models = Self {
            styles: styles.to_vec(),
            ..Self::default()
        };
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
        let (model, ..) = self
            .models
            .iter()
            .rfind(|(.., first_batch)| *first_batch == look.first_batch)?;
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
        let flash_color = self
            .styles
            .get(kind)
            .map_or(Color::WHITE, |style| style.flash_color);
        let known = (self.models.iter())
            .find(|(known, color, _)| Rc::ptr_eq(known, &shared) && *color == flash_color);
        let first_batch = known.map_or(first_batch + self.meshes.len() as u16, |known| known.2);
        if known.is_none() {
            self.models
                .push((Rc::clone(&shared), flash_color, first_batch));
            for is_translucent in [false, true] {
                self.meshes.extend(model.meshes(MaterialStyle {
                    flash_color,
                    is_translucent,
                }));
            }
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
            translucent_offset: model.lods.len() as u16,
            lod_limits,
            turn: (turn != 0.0).then(|| Vec2::from_angle(turn)),
            clips: Some(clips),
            ..KindLook::default()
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

/// Returns the clips that a kind with these settings plays.
pub fn chosen_clips(settings: &LookSettings) -> ChosenClips {
    choose_names(
        &mut BakedModel::shared(settings.source.clone().cast()).borrow_mut(),
        settings,
        &mut None,
    )
    .0
}

/// Returns the names of the clips, and warnings.
fn choose_names(
    model: &mut BakedModel,
    settings: &LookSettings,
    poser: &mut Option<ScenePoser>,
) -> (ChosenClips, Vec<String>) {
    let names = model.clip_names.clone();
    let (mut chosen, warnings) = clip_names::choose(&names, settings);
    let mut rate = |name: Option<&String>| {
        let baked = model.clip(name?, ClipUse::Walk, poser)?;
        Some(settings.speed * baked.clip.seconds / baked.stride?)
    };
    let walking = rate(chosen[1].as_ref())
        .filter(|&rate| rate > MAX_WALK_RATE && settings.animations[1].is_empty());
    let run = clip_names::guess_run(&names);
    if walking.is_some_and(|walking| rate(run).is_some_and(|running| running < walking)) {
        chosen[1] = run.cloned();
    }
    (chosen, warnings)
}

/// Returns the clips, the angle by which the model must be turned to face +Z, and warnings.
fn choose_clips(
    model: &mut BakedModel,
    settings: &LookSettings,
    asked: &[String],
) -> (ClipSet, f32, Vec<String>) {
    let mut poser = None;
    let (names, warnings) = choose_names(model, settings, &mut poser);
    let [idle, walk, attack, death, climb, fall] = names.each_ref().map(Option::as_ref);
    let mut bake = |name: Option<&String>, role| model.clip(name?, role, &mut poser);
    let walk = bake(walk, ClipUse::Walk);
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
