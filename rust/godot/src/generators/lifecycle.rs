//! When a generator generates, and what it does then.
//!
//! These functions take the node unbound, because a piece's script or a signal's handler may call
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

/// Why a level is made.
#[derive(Clone, Copy, PartialEq)]
enum Occasion {
    /// The scene was opened or played, or a property changed. What was painted by hand stays.
    Automatic,
    /// A script or a button asked for it, and gets the level just as the seed gives it.
    Requested,
}

pub fn enter_tree<T: Generator>(this: &mut Gd<T>) {
    node(this).set_process_internal(true);
    let is_wanted = !in_editor() && this.bind().generates_by_itself();
    if !is_wanted || this.bind_mut().state().made.is_some() {
        return follow_scene(this);
    }
    if build(this, Occasion::Automatic) == Error::OK && this.is_instance_valid() {
        // A handler must not run before its own node is ready.
        this.bind_mut().state().owes_signal = true;
        defer(this, |mut this| {
            if this.bind_mut().state().owes_signal {
                announce(&mut this);
            }
        });
    }
}

pub fn generate<T: Generator>(this: &mut Gd<T>) -> Error {
    build_and_announce(this, Occasion::Requested)
}

pub fn update_preview<T: Generator>(this: &mut Gd<T>) {
    build_and_announce(this, Occasion::Automatic);
}

fn build_and_announce<T: Generator>(this: &mut Gd<T>, occasion: Occasion) -> Error {
    let error = build(this, occasion);
    if error == Error::OK && this.is_instance_valid() {
        announce(this);
    }
    error
}

fn announce<T: Generator>(this: &mut Gd<T>) {
    this.bind_mut().state().owes_signal = false;
    emit(&mut node(this), [Emission::new("generated", &[])]);
}

fn build<T: Generator>(this: &mut Gd<T>, occasion: Occasion) -> Error {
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
        carry_edits(this.bind_mut().state(), (&recipe, &level), occasion);
        take_down(this)?;
        let level = Arc::new(level);
        this.bind_mut().state().made = Some((recipe.clone(), level.clone()));
        if in_editor() {
            let properties = properties(this);
            this.bind_mut().state().made_from = properties;
        }
        if let Some(grid) = find_grid(this) {
            fill_grid(this, grid);
        }
        put_up(this, &recipe, &level)
    })
}

fn carry_edits(
    state: &mut GeneratorState,
    (recipe, level): (&Recipe, &GeneratedLevel),
    occasion: Occasion,
) {
    if occasion == Occasion::Requested {
        return state.edits.drop_present();
    }
    // In a scene that was just loaded, the level in the map is known only if it is the new one.
    let (old_recipe, old_level) =
        (state.made.as_ref()).map_or((recipe, level), |(recipe, level)| (recipe, level));
    (state.edits).set_aside(&old_recipe.output, old_level, state.written.fingerprint);
    state.edits.resume(&recipe.output, level);
}

pub fn clear<T: Generator>(this: &mut Gd<T>) {
    let member = Member(T::CLASS, "clear");
    if check_threads(this, member).is_some() {
        exclusively(this, member, take_down);
    }
}

/// Whether this thread may use the generator and all that it writes to.
fn check_threads<T: Generator>(this: &mut Gd<T>, member: Member) -> Option<()> {
    let (own, mut generator) = (this.instance_id(), this.bind_mut());
    let grid = generator.linked_grid().map(|grid| grid.instance_id());
    let map = generator.linked_map().map(|map| map.instance_id());
    check_thread(
        member,
        [Some(own), grid, map, generator.state().filled_grid],
    )
}

/// Runs `change`, which gives `None` if the user's code freed the generator meanwhile.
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

fn take_down<T: Generator>(this: &mut Gd<T>) -> Option<()> {
    let (old_output, written) = {
        let mut generator = this.bind_mut();
        let state = generator.state();
        state.filled_grid = None;
        state.owes_signal = false;
        let output = state.made.take().map(|(recipe, _)| recipe.output);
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

fn put_up<T: Generator>(this: &mut Gd<T>, recipe: &Recipe, level: &GeneratedLevel) -> Option<()> {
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
    pose(this, &container);
    container::attach(&mut node(this), &container);
    this.is_instance_valid().then_some(())
}

/// Keeps up with a grid that arrives late, a parent that moves, and the see-through target.
pub fn follow_scene<T: Generator>(this: &mut Gd<T>) {
    if this.bind_mut().state().made.is_none() {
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
        pose(this, &container);
    }
}

fn pose<T: Generator>(this: &mut Gd<T>, container: &Gd<Node>) {
    container::align(&node(this), container, frame(this));
    let lighting = this.bind().lighting();
    this.bind_mut().state().look.update(container, &lighting);
}

fn fill_grid<T: Generator>(this: &mut Gd<T>, grid: Gd<NavGrid>) {
    let Some((recipe, level)) = this.bind_mut().state().made.clone() else {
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

/// Like `SharedGrid::nearest`, but it also sees grids that are yet to enter the tree.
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

/// `frame` for a script's call of `method`.
pub fn frame_for_call<T: Generator>(this: &mut Gd<T>, method: &'static str) -> Frame {
    let frame = check_threads(this, Member(T::CLASS, method)).map(|()| frame(this));
    frame.unwrap_or_default()
}

/// Where the level's cells lie. With no grid and no map they are one unit wide.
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

/// The side of a cell in the units of the grid's parent.
fn cell_size<T: Generator>(this: &mut Gd<T>) -> f32 {
    let length = |frame: Frame| frame.to_plane.x_axis.length();
    filled_grid(this)
        .map(|grid| length(grid_frame(&grid)) / length(parent_frame(&grid.clone().upcast())))
        .filter(|size| size.is_normal())
        .unwrap_or(1.0)
}

/// Whether the level is not the one that `recipe` would give now.
pub fn is_stale<T: Generator>(this: &mut Gd<T>, recipe: &Recipe) -> bool {
    let cell_size = cell_size(this);
    let mut generator = this.bind_mut();
    let state = generator.state();
    let is_resized = (cell_size / state.cell_size - 1.0).abs() > 1e-3;
    state.recipe() != Some(recipe) || (is_resized && matches!(recipe.output, Output::Scenes(..)))
}
