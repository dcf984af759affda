//! The live preview, the configuration warnings, and the inspector's buttons with their undo.

use godot::classes::{EditorInterface, EditorUndoRedoManager};
use godot::global::randi;
use godot::prelude::*;

use super::class::{Generator, Recipe, node, properties};
use super::lifecycle;
use crate::support::check::Member;
use crate::support::scene::in_editor;

/// New seeds are below this number, so that they are easy to read out and type in.
const SEEDS: i64 = 1_000_000;

/// Updates the preview. Comparing recipes on each frame catches every kind of change, including an
/// undo, an edited LevelPiece and a reloaded extension.
pub fn process<T: Generator>(this: &mut Gd<T>) {
    let recipe = Recipe::of(this);
    let warning = recipe.check().err();
    let is_live = warning.is_none() && this.bind().generates_automatically();
    let old = std::mem::replace(&mut this.bind_mut().state().warning, warning.clone());
    if old != warning {
        node(this).update_configuration_warnings();
    }
    if is_live && lifecycle::is_stale(this, &recipe) {
        lifecycle::update_preview(this);
    }
    if this.is_instance_valid() {
        lifecycle::follow_scene(this);
    }
}

pub fn warnings<T: Generator>(generator: &T) -> PackedStringArray {
    let problem = Recipe::of(&generator.to_gd()).check().err();
    let warning =
        problem.map(|problem| GString::from(&format!("Nothing is generated: {problem}.")));
    warning.into_iter().collect()
}

pub enum Button {
    Generate,
    NewSeed,
}

/// The editor caches a property's default value. A Rust closure there would dangle after a hot
/// reload, so a button calls a method by name.
pub fn button<T: Generator>(generator: &T, button: Button) -> Callable {
    let press = Callable::from_object_method(&generator.to_gd(), "_press");
    press.bind(vslice![button as i64])
}

pub fn press<T: Generator>(this: &mut Gd<T>, button: i64) {
    let history = in_editor().then(|| EditorInterface::singleton().get_editor_undo_redo());
    let Some(mut history) = history.flatten() else {
        return;
    };
    let target = node(this);
    if button == Button::NewSeed as i64 {
        history.create_action("New Seed");
        history.add_do_property(&target, "seed", &(randi() % SEEDS).to_variant());
        history.add_undo_property(&target, "seed", &target.get("seed"));
    } else {
        if let Err(problem) = Recipe::of(this).check() {
            return Member(T::CLASS, "generate").error(problem);
        }
        history.create_action("Generate Level");
        history.add_do_method(&target, "generate", &[]);
        if this.bind_mut().state().level().is_some() {
            undo_by_generating(this, &mut history);
        } else {
            history.add_undo_method(&target, "clear", &[]);
        }
        undo_in_map(this, &mut history);
    }
    history.commit_action();
}

/// Adds undo steps that generate from the properties of the current level, and then restore the
/// properties as they are now.
fn undo_by_generating<T: Generator>(this: &mut Gd<T>, history: &mut Gd<EditorUndoRedoManager>) {
    let target = node(this);
    let then = this.bind_mut().state().generated_from.clone();
    let changed: Vec<_> = std::iter::zip(then, properties(this))
        .filter(|(then, now)| then != now)
        .collect();
    for ((name, value), _) in &changed {
        history.add_undo_property(&target, name, value);
    }
    history.add_undo_method(&target, "generate", &[]);
    for (_, (name, value)) in &changed {
        history.add_undo_property(&target, name, value);
    }
}

/// Adds undo steps that restore the map's cells. The map may hold the user's edits, or a level
/// whose properties are no longer known.
fn undo_in_map<T: Generator>(this: &Gd<T>, history: &mut Gd<EditorUndoRedoManager>) {
    let target = node(this);
    history.add_undo_property(&target, "_written", &target.get("_written"));
    if let Some(map) = this.bind().linked_map() {
        let cells = if map.is_class("GridMap") {
            "data"
        } else {
            "tile_map_data"
        };
        history.add_undo_property(&map, cells, &map.get(cells));
    }
}
