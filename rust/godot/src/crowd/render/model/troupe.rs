//! The models of a node's kinds, and the clips that each kind takes from its own.

use std::cell::RefCell;
use std::rc::Rc;

use godot::classes::Mesh;
use godot::prelude::*;
use shamble_core::crowd::look::{Clip, ClipSet, KindLook};

use super::puppet::Puppet;
use super::{BakedClip, BakedModel, ClipUse};
use crate::crowd::render::art::{KindArt, Outfits};
use crate::crowd::render::clip_names;

/// A guessed walk that would play more than this many times too fast gives way to a run.
const BRISKEST_WALK: f32 = 2.0;

#[derive(Default)]
pub struct Troupe {
    pub outfits: Outfits,
    /// For each kind, how tall its model is, in radii.
    pub heights: Vec<Option<f32>>,
    /// One for each batch.
    pub meshes: Vec<Gd<Mesh>>,
    /// Each with its first batch.
    models: Vec<(Rc<RefCell<BakedModel>>, u16)>,
}

impl Troupe {
    pub fn is_for(&self, arts: &[Option<KindArt>], clip_names: &[String]) -> bool {
        self.outfits.are_for(arts, clip_names)
            && !self
                .models
                .iter()
                .any(|(model, _)| model.borrow().is_outdated())
    }

    pub fn new(arts: &[Option<KindArt>], clip_names: &[String], first_batch: u16) -> Self {
        let mut troupe = Self::default();
        troupe.outfits.premises = (arts.to_vec(), clip_names.to_vec());
        troupe.heights.resize(arts.len(), None);
        for (kind, art) in arts.iter().enumerate() {
            let look = art
                .as_ref()
                .and_then(|art| troupe.dress(kind, art, clip_names, first_batch));
            troupe.outfits.looks.push(look);
        }
        troupe
    }

    fn dress(
        &mut self,
        kind: usize,
        art: &KindArt,
        clip_names: &[String],
        first_batch: u16,
    ) -> Option<KindLook> {
        let (shared, mut look) = (
            BakedModel::shared(art.source.clone().cast()),
            KindLook::default(),
        );
        let mut model = shared.borrow_mut();
        self.outfits.warn(kind, model.warnings.clone());
        let known = self
            .models
            .iter()
            .find(|(known, _)| Rc::ptr_eq(known, &shared));
        look.first_batch =
            known.map_or(first_batch + self.meshes.len() as u16, |&(_, first)| first);
        if known.is_none() {
            self.models.push((Rc::clone(&shared), look.first_batch));
            self.meshes
                .extend(model.bands.iter().map(|(mesh, _)| mesh.clone()));
        }
        let (_, coarser) = model.bands.split_first()?;
        self.heights[kind] = Some(model.landmarks.top / art.radius);
        look.band_limits = coarser
            .iter()
            .map(|(_, pixels)| pixels * art.radius)
            .collect();
        let (clips, warnings) = choose_clips(&mut model, art, clip_names);
        self.outfits.warn(kind, warnings);
        self.outfits.clip_names.extend_from_slice(&model.clip_names);
        self.outfits.reach = self.outfits.reach.max(model.reach / art.radius);
        (look.mesh_radius, look.clips) = (art.radius, Some(clips));
        Some(look)
    }
}

fn choose_clips(model: &mut BakedModel, art: &KindArt, asked: &[String]) -> (ClipSet, Vec<String>) {
    let (names, puppet, mut clips) = (
        model.clip_names.clone(),
        &mut None::<Puppet>,
        ClipSet::default(),
    );
    let ([idle, walk, attack, death], warnings) = clip_names::choose(&names, art);
    let mut bake = |name: Option<&String>, role| model.clip(name?, role, puppet);

    let mut walk = bake(walk, ClipUse::Walk);
    let haste = |baked: Option<BakedClip>| Some(art.speed * baked?.clip.seconds / baked?.stride?);
    if let Some(walking) =
        haste(walk).filter(|&haste| haste > BRISKEST_WALK && art.animations[1].is_empty())
    {
        let run = bake(clip_names::guess_run(&names), ClipUse::Walk);
        walk = run
            .filter(|_| haste(run).is_some_and(|running| running < walking))
            .or(walk);
    }
    // With no feet to go by, it plays at its own speed while the agent walks at full speed.
    let stride = walk.map(|walk| walk.stride.unwrap_or(art.speed * walk.clip.seconds));
    clips.stride = stride
        .filter(|&stride| stride > 0.0)
        .map_or(1.0, |stride| stride / art.radius);
    clips.walk = walk.map(|walk| walk.clip);

    let held = Clip::new(1.0, clips.walk.map_or(0, |walk| walk.first), 0);
    clips.idle = bake(idle, ClipUse::Other).map_or(held, |idle| idle.clip);
    let attack = bake(attack, ClipUse::Other);
    clips.attack = attack.map(|attack| attack.clip);
    clips.impact = attack.map_or(0.5, |attack| {
        art.impact_in(attack.clip.seconds, attack.impact)
    });
    clips.death = bake(death, ClipUse::Death).map(|death| death.clip);
    clips.named = Vec::from_iter(
        asked
            .iter()
            .map(|name| Some(bake(Some(name), ClipUse::Other)?.clip)),
    );
    (clips, warnings)
}
