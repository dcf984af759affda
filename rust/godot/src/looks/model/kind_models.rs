//! Gathers the baked models of a node's kinds, and chooses the clips of each kind.

use std::cell::RefCell;
use std::rc::Rc;

use godot::classes::Mesh;
use godot::prelude::*;
use shamble_core::instances::{Clip, ClipSet, KindLook};

use super::scene_poser::ScenePoser;
use super::{BakedClip, BakedModel, ClipUse};
use crate::looks::clip_names;
use crate::looks::kinds::{BakedLooks, LookSettings};

/// If a guessed walk clip would have to play more than this many times too fast, a run clip is used
/// instead.
const MAX_WALK_RATE: f32 = 2.0;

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

    fn add_kind(
        &mut self,
        kind: usize,
        settings: &LookSettings,
        clip_names: &[String],
        first_batch: u16,
    ) -> Option<KindLook> {
        let (shared, mut look) = (
            BakedModel::shared(settings.source.clone().cast()),
            KindLook::default(),
        );
        let mut model = shared.borrow_mut();
        self.looks.warn(kind, model.warnings.clone());
        let known = self
            .models
            .iter()
            .find(|(known, _)| Rc::ptr_eq(known, &shared));
        look.first_batch =
            known.map_or(first_batch + self.meshes.len() as u16, |&(_, first)| first);
        if known.is_none() {
            self.models.push((Rc::clone(&shared), look.first_batch));
            self.meshes
                .extend(model.lods.iter().map(|(mesh, _)| mesh.clone()));
        }
        let (_, coarser) = model.lods.split_first()?;
        self.heights[kind] = Some(model.points.top / settings.radius);
        look.lod_limits = coarser
            .iter()
            .map(|(_, pixels)| pixels * settings.radius)
            .collect();
        let (clips, warnings) = choose_clips(&mut model, settings, clip_names);
        self.looks.warn(kind, warnings);
        self.looks.clip_names.extend_from_slice(&model.clip_names);
        self.looks.reach = self.looks.reach.max(model.reach / settings.radius);
        (look.mesh_radius, look.clips) = (settings.radius, Some(clips));
        Some(look)
    }
}

fn choose_clips(
    model: &mut BakedModel,
    settings: &LookSettings,
    asked: &[String],
) -> (ClipSet, Vec<String>) {
    let (names, poser, mut clips) = (
        model.clip_names.clone(),
        &mut None::<ScenePoser>,
        ClipSet::default(),
    );
    let ([idle, walk, attack, death], warnings) = clip_names::choose(&names, settings);
    let mut bake = |name: Option<&String>, role| model.clip(name?, role, poser);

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
    clips.stride = stride
        .filter(|&stride| stride > 0.0)
        .map_or(1.0, |stride| stride / settings.radius);
    clips.walk = walk.map(|walk| walk.clip);

    let held = Clip::new(1.0, clips.walk.map_or(0, |walk| walk.first), 0);
    clips.idle = bake(idle, ClipUse::Other).map_or(held, |idle| idle.clip);
    let attack = bake(attack, ClipUse::Other);
    clips.attack = attack.map(|attack| attack.clip);
    clips.impact = attack.map_or(0.5, |attack| {
        settings.impact_in(attack.clip.seconds, attack.impact)
    });
    clips.death = bake(death, ClipUse::Death).map(|death| death.clip);
    clips.named = Vec::from_iter(
        asked
            .iter()
            .map(|name| Some(bake(Some(name), ClipUse::Other)?.clip)),
    );
    (clips, warnings)
}
