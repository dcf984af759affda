//! The trait that both generators implement, and the state that both keep.

use std::sync::Arc;

use godot::classes::ClassDb;
use godot::obj::{Bounds, WithBaseField, bounds};
use godot::prelude::*;

use super::container;
use super::level::{GeneratedLevel, GeneratorSettings};
use super::look::{LevelLook, Lighting};
use super::output::Output;
use super::output::edits::HandEdits;
use super::output::map::Written;
use crate::nav_grid::NavGrid;

/// An undo leaves these properties alone, because they do not affect the level or are not values.
const NOT_RESTORED: [&str; 4] = ["live_preview", "_written", "generate_now", "new_seed"];

pub trait Generator:
    WithBaseField<Base = Node> + Inherits<Node> + Bounds<Declarer = bounds::DeclUser>
{
    const CLASS: &'static str;

    fn settings(&self) -> GeneratorSettings;
    fn output(&self) -> Output;
    fn lighting(&self) -> Lighting;
    /// Returns the `grid` property.
    fn linked_grid(&self) -> Option<Gd<NavGrid>>;
    /// Returns the `map` property, even if the output does not use it.
    fn linked_map(&self) -> Option<Gd<Node>>;
    /// Returns `live_preview` in the editor, and `auto_generate` in the game.
    fn generates_automatically(&self) -> bool;
    fn state(&mut self) -> &mut GeneratorState;
}

/// Implements the methods of [`Generator`] that read properties which both generators declare.
macro_rules! shared_properties {
    () => {
        fn lighting(&self) -> $crate::generators::look::Lighting {
            $crate::generators::look::Lighting {
                lamp_energy: self.lamp_energy.get() as f32,
                see_through_target: self.see_through_target.get(),
                see_through_radius: self.see_through_radius.get() as f32,
            }
        }

        fn linked_grid(&self) -> Option<Gd<$crate::nav_grid::NavGrid>> {
            self.grid.get()
        }

        fn linked_map(&self) -> Option<Gd<Node>> {
            self.map.get()
        }

        fn generates_automatically(&self) -> bool {
            match $crate::support::scene::in_editor() {
                true => self.live_preview,
                false => self.auto_generate,
            }
        }

        fn state(&mut self) -> &mut $crate::generators::class::GeneratorState {
            &mut self.state
        }
    };
}
pub(super) use shared_properties;

/// Holds everything that decides what a generator builds.
#[derive(Clone, PartialEq)]
pub struct Recipe {
    pub settings: GeneratorSettings,
    pub output: Output,
    pub is_2d: bool,
}

impl Recipe {
    pub fn of<T: Generator>(this: &Gd<T>) -> Self {
        let generator = this.bind();
        Self {
            settings: generator.settings(),
            output: generator.output(),
            is_2d: container::is_2d(&node(this)),
        }
    }

    pub fn check(&self) -> Result<(), String> {
        self.settings.check().map_err(|error| error.to_string())?;
        self.output.check(&self.settings, self.is_2d)
    }
}

#[derive(Default)]
pub struct GeneratorState {
    pub current: Option<(Recipe, Arc<GeneratedLevel>)>,
    /// The grid that holds the level.
    pub filled_grid: Option<InstanceId>,
    /// The size of a cell when the container was built.
    pub cell_size: f32,
    pub look: LevelLook,
    pub written: Written,
    pub edits: HandEdits,
    /// The problem that the editor shows as a warning.
    pub warning: Option<String>,
    /// The properties that the level was generated from, so that an undo can generate it again. It
    /// is filled only in the editor.
    pub generated_from: Vec<(StringName, Variant)>,
    pub is_generating: bool,
    /// Whether `generated` still has to be emitted for the level that was made on entering the
    /// tree.
    pub is_signal_pending: bool,
}

impl GeneratorState {
    pub fn level(&self) -> Option<Arc<GeneratedLevel>> {
        self.current.as_ref().map(|(_, level)| level.clone())
    }

    pub fn recipe(&self) -> Option<&Recipe> {
        self.current.as_ref().map(|(recipe, _)| recipe)
    }
}

pub fn node<T: Generator>(this: &Gd<T>) -> Gd<Node> {
    this.clone().upcast()
}

/// Returns the names and values of the properties that decide what is generated.
pub fn properties<T: Generator>(this: &Gd<T>) -> Vec<(StringName, Variant)> {
    let class = ClassDb::singleton();
    let list = class
        .class_get_property_list_ex(T::CLASS)
        .no_inheritance(true);
    list.done()
        .iter_shared()
        .filter_map(|property| Some(property.get("name")?.to_string()))
        .filter(|name| !NOT_RESTORED.contains(&name.as_str()))
        .map(|name| (StringName::from(&name), node(this).get(&name)))
        .collect()
}
