//! Decides when a generator generates, and builds the level.
//!
//! These functions take the node unbound, because a piece's script or a signal handler may call
//! back into it at any step.

use std::sync::Arc;

use godot::global::Error;
use godot::prelude::*;

use super::class::{Generator, GeneratorState, Recipe, node, properties};
use super::container;
use super::level::GeneratedLevel;
use super::look::plain_ground;
use super::output::map::Map;
use super::output::{Output, scenes};
use crate::nav_grid::{NavGrid, SharedGrid, frame_of_map};
use crate::support::check::Member;
use crate::support::placed_node::frame_of;
use crate::support::scene::in_editor;
use crate::support::signals::{Emission, defer, emit};
use crate::support::space::Frame;
use crate::support::threads::check_thread;

/// The reason why a level is generated.
#[derive(Clone, Copy, PartialEq)]
enum Trigger {
    /// The scene was opened or played, or a property changed. The user's painted edits are kept.
    Automatic,
    /// A script or a button asked for the level, which is then exactly what the seed gives.
    Requested,
}

pub fn enter_tree<T: Generator>(this: &mut Gd<T>) {
    node(this).set_process_internal(true);
    let is_wanted = !in_editor() && this.bind().generates_automatically();
    if !is_wanted || this.bind_mut().state().current.is_some() {
        return follow_scene(this);
    }
    if build(this, Trigger::Automatic) == Error::OK && this.is_instance_valid() {
        // A handler must not run before its own node is ready.
        this.bind_mut().state().is_signal_pending = true;
        defer(this, |mut this| {
            if this.bind_mut().state().is_signal_pending {
                emit_generated(&mut this);
            }
        });
    }
}

pub fn generate<T: Generator>(this: &mut Gd<T>) -> Error {
    build_and_emit(this, Trigger::Requested)
}

pub fn update_preview<T: Generator>(this: &mut Gd<T>) {
    build_and_emit(this, Trigger::Automatic);
}

fn build_and_emit<T: Generator>(this: &mut Gd<T>, trigger: Trigger) -> Error {
    let error = build(this, trigger);
    if error == Error::OK && this.is_instance_valid() {
        emit_generated(this);
    }
    error
}

fn emit_generated<T: Generator>(this: &mut Gd<T>) {
    this.bind_mut().state().is_signal_pending = false;
    emit(&mut node(this), [Emission::new("generated", &[])]);
}

fn build<T: Generator>(this: &mut Gd<T>, trigger: Trigger) -> Error {
    let member = Member(T::CLASS, "generate");
    if check_threads(this, member).is_none() {
        return Error::ERR_UNAVAILABLE;
    }
    let recipe = Recipe::of(this);
    let level = member.ok(recipe.check());
    let Some(level) = level.and_then(|()| member.ok(recipe.settings.generate())) else {
        return Error::ERR_INVALID_PARAMETER;
    };
    exclusively(this, member, |this| {
        carry_edits(this.bind_mut().state(), &recipe, &level, trigger);
        remove_level(this)?;
        let level = Arc::new(level);
        this.bind_mut().state().current = Some((recipe.clone(), level.clone()));
        if in_editor() {
            let properties = properties(this);
            this.bind_mut().state().generated_from = properties;
        }
        if let Some(grid) = find_grid(this) {
            fill_grid(this, grid);
        }
        build_output(this, &recipe, &level)
    })
}

fn carry_edits(
    state: &mut GeneratorState,
    recipe: &Recipe,
    level: &GeneratedLevel,
    trigger: Trigger,
) {
    if trigger == Trigger::Requested {
        return state.edits.drop_current();
    }
    // A scene that was just loaded has no previous level in memory. The level in its map can then
    // be recognised only if it is the same as the new one.
    let (old_recipe, old_level) =
        (state.current.as_ref()).map_or((recipe, level), |(recipe, level)| (recipe, level));
    (state.edits).set_aside(&old_recipe.output, old_level, state.written.fingerprint);
    state.edits.resume(&recipe.output, level);
}

pub fn clear<T: Generator>(this: &mut Gd<T>) {
    let member = Member(T::CLASS, "clear");
    if check_threads(this, member).is_some() {
        exclusively(this, member, remove_level);
    }
}

/// Checks that this thread may use the generator and every node that it writes to.
fn check_threads<T: Generator>(this: &mut Gd<T>, member: Member) -> Option<()> {
    let (own, mut generator) = (this.instance_id(), this.bind_mut());
    let grid = generator.linked_grid().map(|grid| grid.instance_id());
    let map = generator.linked_map().map(|map| map.instance_id());
    check_thread(
        member,
        [Some(own), grid, map, generator.state().filled_grid],
    )
}

/// Runs `change` unless another change is in progress. `change` returns `None` if the user's code
/// freed the generator.
fn exclusively<T: Generator>(
    this: &mut Gd<T>,
    member: Member,
    change: impl FnOnce(&mut Gd<T>) -> Option<()>,
) -> Error {
    if std::mem::replace(&mut this.bind_mut().state().is_generating, true) {
        member.error("the level is being replaced; call it deferred");
        return Error::ERR_BUSY;
    }
    if change(this).is_some() {
        this.bind_mut().state().is_generating = false;
    }
    Error::OK
}

fn remove_level<T: Generator>(this: &mut Gd<T>) -> Option<()> {
    let (old_output, written) = {
        let mut generator = this.bind_mut();
        let state = generator.state();
        state.filled_grid = None;
        state.is_signal_pending = false;
        let output = state.current.take().map(|(recipe, _)| recipe.output);
        (output, std::mem::take(&mut state.written))
    };
    // In a scene that was just loaded, the saved cells are in the map that is linked.
    let map = match &old_output {
        Some(output) => output.map(),
        None => this.bind().linked_map(),
    };
    if let Some(mut map) = map.and_then(Map::of) {
        map.erase(&written);
    }
    let has_scripts = !matches!(old_output, Some(Output::Bundled(_)));
    container::remove(&mut node(this), has_scripts);
    this.is_instance_valid().then_some(())
}

fn build_output<T: Generator>(
    this: &mut Gd<T>,
    recipe: &Recipe,
    level: &GeneratedLevel,
) -> Option<()> {
    let cell_size = cell_size(this);
    this.bind_mut().state().cell_size = cell_size;
    let container = match &recipe.output {
        Output::Bundled(style) => {
            let mut container = container::create(recipe.is_2d);
            this.bind_mut()
                .state()
                .look
                .build(&mut container, level, style);
            container
        }
        Output::Scenes(kit, has_collision) => {
            let mut container = container::create(recipe.is_2d);
            let cells_per_tile = recipe.settings.cells_per_tile();
            scenes::place(&mut container, level, kit, cells_per_tile, cell_size);
            if !recipe.is_2d && kit.parts().any(|part| part.fits_to_tile) {
                container.add_child(&plain_ground(
                    &level.to_grid(false),
                    cells_per_tile,
                    *has_collision,
                ));
            }
            container
        }
        Output::Map(..) => {
            if let Some((mut map, kit)) = recipe.output.map_and_kit() {
                let (written, edits) = (
                    map.write(level, kit),
                    this.bind_mut().state().edits.cells().to_vec(),
                );
                map.paint(&edits);
                this.bind_mut().state().written = written;
            }
            return Some(());
        }
        Output::None => return Some(()),
    };
    if !this.is_instance_valid() {
        container.free();
        return None;
    }
    update_container(this, &container);
    container::attach(&mut node(this), &container);
    this.is_instance_valid().then_some(())
}

/// Catches up with a grid that was added late, a parent that has moved, and the see-through target.
pub fn follow_scene<T: Generator>(this: &mut Gd<T>) {
    if this.bind_mut().state().current.is_none() {
        return;
    }
    let linked = this.bind().linked_grid();
    if linked.is_some() || filled_grid(this).is_none() {
        let grid = linked.or_else(|| SharedGrid::nearest(&node(this)));
        if let Some(grid) = grid.filter(|grid| filled_grid(this).as_ref() != Some(grid)) {
            fill_grid(this, grid);
        }
    }
    if let Some(container) = container::find(&node(this)) {
        update_container(this, &container);
    }
}

fn update_container<T: Generator>(this: &mut Gd<T>, container: &Gd<Node>) {
    container::align(&node(this), container, frame(this));
    let lighting = this.bind().lighting();
    this.bind_mut().state().look.update(container, &lighting);
}

fn fill_grid<T: Generator>(this: &mut Gd<T>, grid: Gd<NavGrid>) {
    let Some((recipe, level)) = this.bind_mut().state().current.clone() else {
        return;
    };
    let shows_trees = matches!(recipe.output, Output::Bundled(_)) && !recipe.is_2d;
    let (map, cells_per_tile) = (recipe.output.map(), recipe.settings.cells_per_tile());
    if let Some(shared) = SharedGrid::of(grid.instance_id()) {
        let map = map.as_ref().map(|map| (map, cells_per_tile));
        let mut cells = level.to_grid(shows_trees);
        (this.bind_mut().state().edits).apply_to(&mut cells, &recipe.output, &level);
        shared.unread().fill(cells, map);
    }
    this.bind_mut().state().filled_grid = Some(grid.instance_id());
}

fn filled_grid<T: Generator>(this: &mut Gd<T>) -> Option<Gd<NavGrid>> {
    let id = this.bind_mut().state().filled_grid?;
    Gd::try_from_instance_id(id).ok()
}

/// Works like `SharedGrid::nearest`, but also finds grids that have not entered the tree yet.
fn find_grid<T: Generator>(this: &Gd<T>) -> Option<Gd<NavGrid>> {
    let within = |ancestor: Gd<Node>| {
        ancestor.clone().try_cast().ok().or_else(|| {
            let grids = ancestor.find_children_ex("*").type_("NavGrid").owned(false);
            grids.done().front()?.try_cast().ok()
        })
    };
    let linked = this.bind().linked_grid();
    linked.or_else(|| {
        let top = in_editor().then(|| node(this).get_owner()).flatten();
        let parent = |node: &Gd<Node>| node.get_parent().filter(|_| top.as_ref() != Some(node));
        std::iter::successors(Some(node(this)), parent).find_map(within)
    })
}

/// Returns the level's frame for a script's call of `method`, after checking the thread.
pub fn frame_for_call<T: Generator>(this: &mut Gd<T>, method: &'static str) -> Frame {
    let frame = check_threads(this, Member(T::CLASS, method)).map(|()| frame(this));
    frame.unwrap_or_default()
}

/// Returns the placement of the level's cells. Without a grid or a map, they are one unit wide.
fn frame<T: Generator>(this: &mut Gd<T>) -> Frame {
    if let Some(grid) = filled_grid(this) {
        return grid_frame(&grid);
    }
    let on_map = this.bind_mut().state().recipe().and_then(|recipe| {
        let frame = frame_of_map(&recipe.output.map()?).ok()?;
        Some(frame.scaled(1.0 / recipe.settings.cells_per_tile() as f32))
    });
    on_map.unwrap_or_else(|| parent_frame(&node(this)))
}

fn grid_frame(grid: &Gd<NavGrid>) -> Frame {
    let frame = SharedGrid::of(grid.instance_id()).map(|grid| grid.unread().fresh_frame());
    frame.unwrap_or_default()
}

fn parent_frame(node: &Gd<Node>) -> Frame {
    let ancestor = container::spatial_ancestor(node);
    ancestor.as_ref().and_then(frame_of).unwrap_or_default()
}

/// Returns the side of a cell in the units of the grid's parent.
fn cell_size<T: Generator>(this: &mut Gd<T>) -> f32 {
    let length = |frame: Frame| frame.to_plane.x_axis.length();
    filled_grid(this)
        .map(|grid| length(grid_frame(&grid)) / length(parent_frame(&grid.clone().upcast())))
        .filter(|size| size.is_normal())
        .unwrap_or(1.0)
}

/// Returns whether the current level differs from the one that `recipe` would give now.
pub fn is_stale<T: Generator>(this: &mut Gd<T>, recipe: &Recipe) -> bool {
    let cell_size = cell_size(this);
    let mut generator = this.bind_mut();
    let state = generator.state();
    let is_resized = (cell_size / state.cell_size - 1.0).abs() > 1e-3;
    state.recipe() != Some(recipe) || (is_resized && matches!(recipe.output, Output::Scenes(..)))
}
