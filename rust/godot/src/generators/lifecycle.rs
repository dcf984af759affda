//! When a generator generates, and what it does then.
//!
//! These functions take the node unbound, because a piece's script or a signal's handler may call
//! back into it at any step.

use std::rc::Rc;

use glam::{Affine2, Vec2};
use godot::classes::notify::NodeNotification;
use godot::global::Error;
use godot::obj::{Bounds, WithBaseField, bounds};
use godot::prelude::*;

use super::level::{Level, Settings};
use super::look::{self, Lighting, Look};
use super::output::map::{Map, Written};
use super::output::{Output, scenes};
use super::{editor, stage};
use crate::nav_grid::NavGrid;
use crate::support::check::Member;
use crate::support::scene::{in_editor, nearest_grid};
use crate::support::space::Frame;

pub trait Generator:
    WithBaseField<Base = Node> + Inherits<Node> + Bounds<Declarer = bounds::DeclUser>
{
    const CLASS: &'static str;

    fn settings(&self) -> Settings;
    fn output(&self) -> Output;
    fn lighting(&self) -> Lighting;
    /// The `grid` property.
    fn linked_grid(&self) -> Option<Gd<NavGrid>>;
    /// The `map` property, whatever the output.
    fn linked_map(&self) -> Option<Gd<Node>>;
    /// `live_preview` in the editor, and `auto_generate` in the game.
    fn generates_by_itself(&self) -> bool;
    fn state(&mut self) -> &mut State;
}

/// The methods of [`Generator`] that read the properties which both generators declare.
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

        fn generates_by_itself(&self) -> bool {
            match $crate::support::scene::in_editor() {
                true => self.live_preview,
                false => self.auto_generate,
            }
        }

        fn state(&mut self) -> &mut $crate::generators::lifecycle::State {
            &mut self.state
        }
    };
}
pub(super) use shared_properties;

/// Everything that decides what a generator makes.
#[derive(Clone, PartialEq)]
pub struct Recipe {
    pub settings: Settings,
    output: Output,
    is_2d: bool,
}

impl Recipe {
    pub fn of<T: Generator>(this: &Gd<T>) -> Self {
        let generator = this.bind();
        Self {
            settings: generator.settings(),
            output: generator.output(),
            is_2d: stage::is_2d(&node(this)),
        }
    }

    pub fn check(&self) -> Result<(), String> {
        self.settings.check().map_err(|error| error.to_string())?;
        self.output.check(&self.settings, self.is_2d)
    }
}

#[derive(Default)]
pub struct State {
    made: Option<(Recipe, Rc<Level>)>,
    /// The grid that holds the level.
    filled_grid: Option<InstanceId>,
    /// The size of a cell when the stage was built.
    cell_size: f32,
    look: Look,
    pub written: Written,
    pub editor: editor::Memory,
    is_generating: bool,
    /// Whether the level that was made on entering the tree is still to be announced.
    owes_signal: bool,
}

impl State {
    pub fn level(&self) -> Option<Rc<Level>> {
        self.made.as_ref().map(|(_, level)| level.clone())
    }

    pub fn recipe(&self) -> Option<&Recipe> {
        self.made.as_ref().map(|(recipe, _)| recipe)
    }
}

pub fn node<T: Generator>(this: &Gd<T>) -> Gd<Node> {
    this.clone().upcast()
}

pub fn notify<T: Generator>(generator: &mut T, what: NodeNotification) {
    let react: fn(&mut Gd<T>) = match what {
        // Every node of a scene enters before any is ready, so siblings in any order see the level.
        NodeNotification::ENTER_TREE => enter_tree,
        NodeNotification::READY => follow_scene,
        NodeNotification::INTERNAL_PROCESS if in_editor() => editor::process,
        NodeNotification::INTERNAL_PROCESS => follow_scene,
        _ => return,
    };
    let mut this = generator.to_gd();
    let _reentrant = generator.base_mut();
    react(&mut this);
}

fn enter_tree<T: Generator>(this: &mut Gd<T>) {
    node(this).set_process_internal(true);
    let is_wanted = !in_editor() && this.bind().generates_by_itself();
    if !is_wanted || this.bind_mut().state().made.is_some() {
        return follow_scene(this);
    }
    if build(this) == Error::OK && this.is_instance_valid() {
        // A handler must not run before its own node is ready.
        this.bind_mut().state().owes_signal = true;
        this.run_deferred_gd(|mut this| {
            if this.is_instance_valid() && this.bind_mut().state().owes_signal {
                announce(&mut this);
            }
        });
    }
}

pub fn generate<T: Generator>(this: &mut Gd<T>) -> Error {
    let error = build(this);
    if error == Error::OK && this.is_instance_valid() {
        announce(this);
    }
    error
}

fn announce<T: Generator>(this: &mut Gd<T>) {
    this.bind_mut().state().owes_signal = false;
    node(this).emit_signal("generated", &[]);
}

fn build<T: Generator>(this: &mut Gd<T>) -> Error {
    let member = Member(T::CLASS, "generate");
    let recipe = Recipe::of(this);
    let level = member.ok(recipe.check());
    let Some(level) = level.and_then(|()| member.ok(recipe.settings.generate())) else {
        return Error::ERR_INVALID_PARAMETER;
    };
    exclusively(this, member, |this| {
        take_down(this)?;
        let level = Rc::new(level);
        this.bind_mut().state().made = Some((recipe.clone(), level.clone()));
        editor::remember_properties(this);
        if let Some(grid) = find_grid(this) {
            fill_grid(this, grid);
        }
        put_up(this, &recipe, &level)
    })
}

pub fn clear<T: Generator>(this: &mut Gd<T>) {
    exclusively(this, Member(T::CLASS, "clear"), take_down);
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
    stage::remove(&mut node(this), has_scripts);
    this.is_instance_valid().then_some(())
}

fn put_up<T: Generator>(this: &mut Gd<T>, recipe: &Recipe, level: &Level) -> Option<()> {
    let cell_size = cell_size(this);
    this.bind_mut().state().cell_size = cell_size;
    let stage = match &recipe.output {
        Output::Bundled(style) => {
            let mut stage = stage::create(recipe.is_2d);
            this.bind_mut().state().look.build(&mut stage, level, style);
            stage
        }
        Output::Scenes(kit) => {
            let mut stage = stage::create(recipe.is_2d);
            let cells_per_tile = recipe.settings.cells_per_tile();
            scenes::place(&mut stage, level, kit, cells_per_tile, cell_size);
            stage
        }
        Output::Map(_, kit) => {
            if let Some(mut map) = recipe.output.map().and_then(Map::of) {
                this.bind_mut().state().written = map.write(level, kit);
            }
            return Some(());
        }
        Output::None => return Some(()),
    };
    if !this.is_instance_valid() {
        stage.free();
        return None;
    }
    pose(this, &stage);
    stage::attach(&mut node(this), &stage);
    this.is_instance_valid().then_some(())
}

/// Keeps up with a grid that arrives late, a parent that moves, and the see-through target.
pub fn follow_scene<T: Generator>(this: &mut Gd<T>) {
    if this.bind_mut().state().made.is_none() {
        return;
    }
    let linked = this.bind().linked_grid();
    if linked.is_some() || filled_grid(this).is_none() {
        let grid = linked.or_else(|| nearest_grid(&node(this)));
        if let Some(grid) = grid.filter(|grid| filled_grid(this).as_ref() != Some(grid)) {
            fill_grid(this, grid);
        }
    }
    if let Some(stage) = stage::find(&node(this)) {
        pose(this, &stage);
    }
}

fn pose<T: Generator>(this: &mut Gd<T>, stage: &Gd<Node>) {
    stage::align(&node(this), stage, frame(this));
    let lighting = this.bind().lighting();
    this.bind_mut().state().look.update(stage, &lighting);
}

fn fill_grid<T: Generator>(this: &mut Gd<T>, mut grid: Gd<NavGrid>) {
    let Some((recipe, level)) = this.bind_mut().state().made.clone() else {
        return;
    };
    let mut cells = level.to_grid();
    if matches!(recipe.output, Output::Bundled(_)) && !recipe.is_2d {
        look::block_props(&level, &mut cells);
    }
    match recipe.output.map() {
        Some(map) => grid
            .bind_mut()
            .replace_grid_on(cells, &map, recipe.settings.cells_per_tile()),
        None => grid.bind_mut().replace_grid(cells),
    }
    this.bind_mut().state().filled_grid = Some(grid.instance_id());
}

fn filled_grid<T: Generator>(this: &mut Gd<T>) -> Option<Gd<NavGrid>> {
    let id = this.bind_mut().state().filled_grid?;
    Gd::try_from_instance_id(id).ok()
}

/// Like `nearest_grid`, but it also sees grids that are yet to enter the tree.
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

/// Where the level's cells lie. With no grid and no map they are one unit wide.
pub fn frame<T: Generator>(this: &mut Gd<T>) -> Frame {
    if let Some(grid) = filled_grid(this) {
        return grid.bind().frame();
    }
    let on_map = this.bind_mut().state().recipe().and_then(|recipe| {
        let mut frame = NavGrid::frame_of_map(&recipe.output.map()?).ok()?;
        let cell = Vec2::ONE / recipe.settings.cells_per_tile() as f32;
        frame.to_plane *= Affine2::from_scale(cell);
        Some(frame)
    });
    on_map.unwrap_or_else(|| parent_frame(&node(this)))
}

fn parent_frame(node: &Gd<Node>) -> Frame {
    let ancestor = stage::spatial_ancestor(node);
    ancestor.as_ref().and_then(Frame::of).unwrap_or_default()
}

/// The side of a cell in the units of the grid's parent.
fn cell_size<T: Generator>(this: &mut Gd<T>) -> f32 {
    let length = |frame: Frame| frame.to_plane.x_axis.length();
    filled_grid(this)
        .map(|grid| length(grid.bind().frame()) / length(parent_frame(&grid.clone().upcast())))
        .filter(|size| size.is_normal())
        .unwrap_or(1.0)
}

/// Whether the level is not the one that `recipe` would give now.
pub fn is_stale<T: Generator>(this: &mut Gd<T>, recipe: &Recipe) -> bool {
    let cell_size = cell_size(this);
    let mut generator = this.bind_mut();
    let state = generator.state();
    let is_resized = (cell_size / state.cell_size - 1.0).abs() > 1e-3;
    state.recipe() != Some(recipe) || (is_resized && matches!(recipe.output, Output::Scenes(_)))
}
