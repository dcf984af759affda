//! Tells the inspector which clips a kind has, and which of them were guessed.

use std::cell::RefCell;

use godot::classes::SpriteFrames;
use godot::prelude::*;
use godot::register::info::{PropertyHint, PropertyInfo};

use crate::looks::clip_names::{self};
use crate::looks::kinds::LookSettings;
use crate::looks::model::kind_models;
use crate::looks::model::scene_poser::ScenePoser;
use crate::looks::sprites::animations::Animations;
use crate::support::watch::ChangeWatch;

/// A resource that provides a kind's look and its animation clips.
pub trait ClipSource: Inherits<Resource> {
    fn clip_names(source: Gd<Self>) -> Vec<String>;

    fn chosen_clips(settings: &LookSettings) -> Vec<Option<String>>;
}

impl ClipSource for PackedScene {
    fn clip_names(scene: Gd<Self>) -> Vec<String> {
        ScenePoser::of(&scene)
            .map(|poser| poser.clip_names())
            .unwrap_or_default()
    }

    fn chosen_clips(settings: &LookSettings) -> Vec<Option<String>> {
        kind_models::chosen_clips(settings).into()
    }
}

impl ClipSource for SpriteFrames {
    fn clip_names(frames: Gd<Self>) -> Vec<String> {
        Animations::of(frames).names
    }

    fn chosen_clips(settings: &LookSettings) -> Vec<Option<String>> {
        let names = Self::clip_names(settings.source.clone().cast());
        let ([idle, walk, attack, death, ..], _) = clip_names::choose(&names, settings);
        vec![idle, walk, attack, death]
    }
}

/// Gives each `_animation` property a dropdown of the clips in `source`.
pub fn offer_clips<S: ClipSource>(property: &mut PropertyInfo, source: &Option<Gd<S>>) {
    if let Some(source) = source
        .clone()
        .filter(|_| property.property_name.ends_with("_animation"))
    {
        property.hint_info.hint = PropertyHint::ENUM_SUGGESTION;
        property.hint_info.hint_string = GString::from(&S::clip_names(source).join(","));
    }
}

/// The inspector asks for this text several times a second, and choosing a walk bakes a model. So
/// the text is kept with the settings that it is for.
#[derive(Default)]
pub struct GuessedClips(RefCell<Option<(LookSettings, ChangeWatch, GString)>>);

impl GuessedClips {
    /// Returns one line for each clip that the settings leave to be guessed.
    pub fn text<S: ClipSource>(&self, settings: LookSettings) -> GString {
        let known = self
            .0
            .take()
            .filter(|(known, watch, _)| *known == settings && !watch.has_changed());
        let (settings, watch, text) = known.unwrap_or_else(|| {
            let clips = (S::chosen_clips(&settings)
                .into_iter()
                .zip(clip_names::PURPOSES))
            .zip(&settings.animations);
            let guessed = clips.filter(|(_, asked)| asked.is_empty());
            let lines = guessed.map(|((clip, purpose), _)| {
                format!("{purpose}: {}", clip.as_deref().unwrap_or("no clip"))
            });
            let text = GString::from(&Vec::from_iter(lines).join("\n"));
            let watch = ChangeWatch::new(settings.source.clone());
            (settings, watch, text)
        });
        self.0.replace(Some((settings, watch, text.clone())));
        text
    }
}
