//! What a kind says of its look, and what becomes of that.

use godot::prelude::*;
use shamble_core::crowd::look::KindLook;

/// The seconds that an agent with no death clip takes to fall.
pub const FALL_TIME: f32 = 0.5;

/// Of a kind that has a scene or sprite frames.
#[derive(Clone, PartialEq)]
pub struct KindArt {
    pub source: Gd<Resource>,
    pub radius: f32,
    pub speed: f32,
    pub keeps_distance: bool,
    /// For idling, walking, attacking and dying. An empty one is guessed.
    pub animations: [StringName; 4],
    /// Seconds into the attack, or zero to guess.
    pub impact_time: f32,
    pub sprite_offset: Vector2,
}

/// The looks of a node's kinds.
#[derive(Default)]
pub struct Outfits {
    /// What they were made from: the kinds, and the clips that scripts have asked for.
    pub premises: (Vec<Option<KindArt>>, Vec<String>),
    /// For each kind; `None` for one that has the node's own look.
    pub looks: Vec<Option<KindLook>>,
    /// How far any of them reaches from an agent's position, in radii.
    pub reach: f32,
    pub warnings: Vec<String>,
    /// Of all kinds.
    pub clip_names: Vec<String>,
}

impl Outfits {
    pub fn are_for(&self, arts: &[Option<KindArt>], clip_names: &[String]) -> bool {
        self.premises.0 == arts && self.premises.1 == clip_names
    }

    pub fn warn(&mut self, kind: usize, warnings: impl IntoIterator<Item = String>) {
        (self.warnings).extend(
            warnings
                .into_iter()
                .map(|text| format!("Kind {kind}: {text}")),
        );
    }

    /// Never empty.
    pub fn looks_or(&self, plain: &KindLook) -> Vec<KindLook> {
        let own = (self.looks.iter()).map(|look| look.as_ref().unwrap_or(plain));
        own.chain(self.looks.is_empty().then_some(plain))
            .cloned()
            .collect()
    }

    pub fn has_clip(&self, name: &str) -> bool {
        self.clip_names.iter().any(|own| own == name)
    }

    pub fn has_plain_kind(&self) -> bool {
        self.looks.is_empty() || self.looks.contains(&None)
    }

    /// For each kind.
    pub fn fall_times(&self) -> Vec<f32> {
        let death = |look: &Option<KindLook>| Some(look.as_ref()?.clips.as_ref()?.death?.seconds);
        self.looks
            .iter()
            .map(|look| death(look).unwrap_or(FALL_TIME))
            .collect()
    }
}

impl KindArt {
    /// The share of an attack of `seconds` at which its blow lands.
    pub fn impact_in(&self, seconds: f32, guess: f32) -> f32 {
        match self.impact_time > 0.0 {
            true => (self.impact_time / seconds).min(1.0),
            false => guess,
        }
    }
}
