//! The properties that describe a kind's look, and the looks that are baked from them.

use godot::classes::Material;
use godot::prelude::*;
use shamble_core::instances::{FALL_TIME, KindLook};

/// The properties of a kind that has a scene or sprite frames.
#[derive(Clone, PartialEq)]
pub struct LookSettings {
    /// The kind's PackedScene or SpriteFrames.
    pub source: Gd<Resource>,
    /// The kind's radius and speed, in the units of the scene or in the pixels of the frames.
    pub radius: f32,
    pub speed: f32,
    pub look_scale: f32,
    /// This angle is in degrees.
    pub facing_offset: f32,
    pub keeps_distance: bool,
    /// The names of the idle, walk, attack, death, climb and fall clips. If a name is empty, the
    /// clip is guessed.
    pub animations: [StringName; 6],
    /// The seconds into the attack clip at which the attack hits. If it is zero, the time is
    /// guessed.
    pub impact_time: f32,
    pub sprite_offset: Vector2,
}

/// The properties that choose the materials of a kind, whatever it is drawn as.
#[derive(Clone, PartialEq)]
pub struct KindStyle {
    pub flash_color: Color,
    /// Only a 2D kind has one.
    pub material: Option<Gd<Material>>,
}

impl Default for KindStyle {
    fn default() -> Self {
        Self {
            flash_color: Color::WHITE,
            material: None,
        }
    }
}

/// The baked looks of all the kinds of one crowd node.
#[derive(Default)]
pub struct BakedLooks {
    /// The inputs of the bake, which are the kinds' settings and the clips that scripts have
    /// played.
    pub baked_from: (Vec<Option<LookSettings>>, Vec<String>),
    /// The look of each kind, or `None` for a kind that uses the node's own look.
    pub by_kind: Vec<Option<KindLook>>,
    /// The farthest that any of the looks extends from an agent's position, in radii.
    pub reach: f32,
    pub warnings: Vec<String>,
    /// The names of all the clips that any of the kinds has.
    pub clip_names: Vec<String>,
}

impl BakedLooks {
    pub fn are_baked_from(
        &self,
        look_settings: &[Option<LookSettings>],
        clip_names: &[String],
    ) -> bool {
        self.baked_from.0 == look_settings && self.baked_from.1 == clip_names
    }

    pub fn warn(&mut self, kind: usize, warnings: impl IntoIterator<Item = String>) {
        for text in warnings {
            self.warnings.push(format!("Kind {kind}: {text}"));
        }
    }

    /// Returns the look of each kind, with `plain` for those that have none. The list is never
    /// empty.
    pub fn looks_or(&self, plain: &KindLook) -> Vec<KindLook> {
        let own = (self.by_kind.iter()).map(|look| look.as_ref().unwrap_or(plain));
        let looks = own.chain(self.by_kind.is_empty().then_some(plain));
        looks.cloned().collect()
    }

    pub fn has_clip(&self, name: &str) -> bool {
        self.clip_names.iter().any(|own| own == name)
    }

    /// Returns whether any kind uses the node's own look.
    pub fn has_plain_kind(&self) -> bool {
        self.by_kind.is_empty() || self.by_kind.contains(&None)
    }

    /// Returns the seconds that an agent of each kind takes to fall when it dies.
    pub fn fall_times(&self) -> Vec<f32> {
        let death = |look: &Option<KindLook>| Some(look.as_ref()?.clips.as_ref()?.death?.seconds);
        let fall_time = |look| death(look).unwrap_or(FALL_TIME);
        self.by_kind.iter().map(fall_time).collect()
    }
}

impl LookSettings {
    /// Returns the fraction of an attack clip of `seconds` at which the attack hits.
    pub fn impact_in(&self, seconds: f32, guess: f32) -> f32 {
        match self.impact_time > 0.0 {
            true => (self.impact_time / seconds).min(1.0),
            false => guess,
        }
    }
}
