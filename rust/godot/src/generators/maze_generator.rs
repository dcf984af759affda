//! MazeGenerator.

use godot::classes::notify::NodeNotification;
use godot::global::Error;
use godot::prelude::*;
use godot::register::info::PropertyInfo;
use shamble_core::grid::Region;
use shamble_core::maze::{Maze, MazeSettings};

use super::class::{Generator, GeneratorState, shared_properties};
use super::editor::{self, Button};
use super::level::{GeneratedLevel, GeneratorSettings};
use super::level_piece::LevelPiece;
use super::lifecycle;
use super::look::Style;
use super::output::map::Written;
use super::output::{self, Kit, Output, Slot};
use super::{assign, checked_size};
use crate::nav_grid::NavGrid;
use crate::support::bounded::{Bounded, bounded};
use crate::support::check::Member;
use crate::support::link::Link;
use crate::support::space::{to_core, to_godot};

/// Makes a maze or a dungeon from a seed, shows it, and fills a [NavGrid] with it.
///
/// All of the floor is connected, and the outer wall is closed. With the defaults there is exactly one way between any two cells.
#[derive(GodotClass)]
#[class(tool, init, base = Node)]
pub struct MazeGenerator {
    /// Generates now, with undo. Use it when [member live_preview] is off.
    #[var(no_set, get = _get_generate_now, usage_flags = [EDITOR], hint = TOOL_BUTTON, hint_string = "Generate,Reload")]
    generate_now: PhantomVar<Callable>,
    /// Picks a random [member seed], with undo.
    #[var(no_set, get = _get_new_seed, usage_flags = [EDITOR], hint = TOOL_BUTTON, hint_string = "New Seed,RandomNumberGenerator")]
    new_seed: PhantomVar<Callable>,
    /// The grid to fill from cell (0, 0). Left empty, it is the nearest one in the scene.
    #[export]
    grid: Link<NavGrid>,
    /// The same seed and settings give the same maze on every platform and in every release.
    #[export]
    seed: i64,
    /// In cells, walls included. Cells that are left over, as with an even size, thicken the east and south walls.
    #[export]
    #[var(set)]
    #[init(val = Vector2i::splat(21))]
    size: Vector2i,
    /// Generates on entering the scene tree, before any node of the scene is ready. What you painted over the same level in [member map] stays. After that, changes take effect when you call [method generate].
    #[export]
    #[init(val = true)]
    auto_generate: bool,
    /// In the editor, generates again whenever a property changes.
    #[export]
    #[init(val = true)]
    live_preview: bool,

    /// From 0, short corridors with many branches, to 1, long winding ones.
    #[export_group(name = "Layout")]
    #[export(range = (0.0, 1.0, 0.01))]
    #[init(val = bounded!("winding", 0.9, 0.0..=1.0))]
    winding: Bounded<f64>,
    /// The chance that a dead end is opened into a loop. At 0 the maze is perfect, and at 1 it has no dead end.
    #[export(range = (0.0, 1.0, 0.01))]
    #[init(val = bounded!("loop_chance", 0.0, 0.0..=1.0))]
    loop_chance: Bounded<f64>,
    /// The width of a corridor. Walls are always one cell thick.
    #[export(range = (1.0, 64.0, 1.0, suffix = "cells"))]
    #[init(val = bounded!("corridor_width", 1, 1..=64))]
    corridor_width: Bounded<i64>,
    /// How many rooms to make, if they fit.
    #[export(range = (0.0, 100.0, 1.0, or_greater))]
    #[init(val = bounded!("room_count", 0, 0..=10_000))]
    room_count: Bounded<i64>,
    /// The longest side of a room. A room is at least two corridors wide.
    #[export(range = (3.0, 256.0, 1.0, suffix = "cells"))]
    #[init(val = bounded!("room_size", 7, 3..=256))]
    room_size: Bounded<i64>,

    /// What is built besides the grid: one of the [code]OUTPUT_[/code] constants.
    #[export_group(name = "Output")]
    #[export(enum = (Bundled = 0, Map = 1, Scenes = 2, None = 3))]
    #[var(set)]
    output: i64,
    /// The [GridMap] or [TileMapLayer] that [constant OUTPUT_MAP] writes to. The grid is laid over it, whatever its [member NavGrid.cell_size].
    #[export]
    map: Link<Node>,
    /// The height of the bundled look's walls.
    #[export(range = (0.1, 16.0, 0.05, suffix = "cells"))]
    #[init(val = bounded!("wall_height", 1.2, 0.1..=16.0))]
    wall_height: Bounded<f64>,
    /// Gives the bundled look, or 3D scenes with [member LevelPiece.fit_to_tile], solid walls on physics layer 1, and in 3D a floor.
    #[export]
    #[init(val = true)]
    collision_enabled: bool,
    /// How brightly the bundled look's lamps and windows shine. Use 0 for daytime.
    #[export(range = (0.0, 4.0, 0.01))]
    #[init(val = bounded!("lamp_energy", 1.0, 0.0..=16.0))]
    lamp_energy: Bounded<f64>,
    /// The bundled look is cut away where it would hide this node from the camera.
    #[export]
    see_through_target: Link<Node3D>,
    /// The radius of the opening round [member see_through_target].
    #[export(range = (0.5, 20.0, 0.1, or_greater, suffix = "m"))]
    #[init(val = bounded!("see_through_radius", 4.0, 0.0..=1000.0))]
    see_through_radius: Bounded<f64>,

    /// The piece for a wall cell. It is needed.
    #[export_group(name = "Pieces")]
    #[export]
    wall_piece: Option<Gd<LevelPiece>>,
    /// The piece for a floor cell. Without it the floor is left empty.
    #[export]
    floor_piece: Option<Gd<LevelPiece>>,
    /// The piece for the entrance. Without it [member floor_piece] is used.
    #[export]
    entrance_piece: Option<Gd<LevelPiece>>,
    /// The piece for the exit. Without it [member floor_piece] is used.
    #[export]
    exit_piece: Option<Gd<LevelPiece>>,

    /// What was last written to [member map], so that the next level can replace just that.
    #[var(rename = _written, get = _get_written, set = _set_written, usage_flags = [STORAGE, INTERNAL])]
    written: PhantomVar<PackedInt32Array>,
    state: GeneratorState,
    base: Base<Node>,
}

#[godot_api]
impl INode for MazeGenerator {
    fn on_notification(&mut self, what: NodeNotification) {
        super::notify(self, what);
    }

    fn on_validate_property(&self, property: &mut PropertyInfo) {
        output::hide_unused(self.output, property);
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        editor::warnings(self)
    }
}

#[godot_api]
impl MazeGenerator {
    /// Shows the level in the addon's own style, with nothing to set up. In 2D it is a flat plan.
    #[constant]
    const OUTPUT_BUNDLED: i32 = output::BUNDLED;
    /// Writes your pieces to [member map].
    #[constant]
    const OUTPUT_MAP: i32 = output::MAP;
    /// Places your pieces' scenes, as internal children.
    #[constant]
    const OUTPUT_SCENES: i32 = output::SCENES;
    /// Only fills the grid.
    #[constant]
    const OUTPUT_NONE: i32 = output::NONE;

    /// Emitted when a new level is in place. For the level of [member auto_generate] it comes at the end of the frame, when the whole scene is ready.
    #[signal]
    fn generated();

    /// Makes the level, fills the grid, and replaces what this node built before, with any edits made to it by hand. If a setting or a piece is at fault, it logs why and leaves the old level in place.
    #[func(gd_self)]
    fn generate(mut this: Gd<Self>) -> Error {
        lifecycle::generate(&mut this)
    }

    /// Removes what this node built, and puts back the cells of [member map] that it covered. The grid keeps its walls.
    #[func(gd_self)]
    fn clear(mut this: Gd<Self>) {
        lifecycle::clear(&mut this);
    }

    /// A floor cell in the north-west corner, or (-1, -1) when there is no maze.
    #[func]
    fn get_entrance(&self) -> Vector2i {
        self.ask(|maze| to_godot(maze.entrance()))
            .unwrap_or(-Vector2i::ONE)
    }

    /// A floor cell by the outer wall of the south-east quarter, as long a walk from the entrance as can be, or (-1, -1) when there is no maze.
    #[func]
    fn get_exit(&self) -> Vector2i {
        self.ask(|maze| to_godot(maze.exit()))
            .unwrap_or(-Vector2i::ONE)
    }

    /// The floor cells of each room.
    #[func]
    fn get_rooms(&self) -> Array<Rect2i> {
        let to_rect = |room: &Region| Rect2i::new(to_godot(room.origin()), to_godot(room.size()));
        self.ask(|maze| maze.rooms().iter().map(to_rect).collect())
            .unwrap_or_default()
    }

    #[func]
    fn set_size(&mut self, value: Vector2i) {
        assign(
            &mut self.size,
            checked_size(member("size"), value, Region::MAX_SIDE),
        );
    }

    #[func]
    fn set_output(&mut self, value: i64) {
        assign(&mut self.output, member("output").in_range(value, 0..=3));
        self.base_mut().notify_property_list_changed();
    }

    #[func]
    fn _get_generate_now(&self) -> Callable {
        editor::button(self, Button::Generate)
    }

    #[func]
    fn _get_new_seed(&self) -> Callable {
        editor::button(self, Button::NewSeed)
    }

    #[func(gd_self)]
    fn _press(mut this: Gd<Self>, button: i64) {
        editor::press(&mut this, button);
    }

    #[func]
    fn _get_written(&self) -> PackedInt32Array {
        self.state.written.to_array()
    }

    #[func]
    fn _set_written(&mut self, array: PackedInt32Array) {
        self.state.written = Written::from_array(&array);
    }
}

impl MazeGenerator {
    fn ask<R>(&self, question: impl FnOnce(&Maze) -> R) -> Option<R> {
        match &*self.state.level()? {
            GeneratedLevel::Maze(maze) => Some(question(maze)),
            GeneratedLevel::Town(_) => None,
        }
    }

    /// In the order of `MazePiece`.
    fn kit(&self) -> Kit {
        let or_floor = |piece: &Option<_>| piece.clone().or(self.floor_piece.clone());
        Kit(vec![
            Slot::new("wall_piece", true, self.wall_piece.clone()),
            Slot::new("floor_piece", false, self.floor_piece.clone()),
            Slot::new("entrance_piece", false, or_floor(&self.entrance_piece)),
            Slot::new("exit_piece", false, or_floor(&self.exit_piece)),
        ])
    }
}

impl Generator for MazeGenerator {
    const CLASS: &'static str = "MazeGenerator";

    fn settings(&self) -> GeneratorSettings {
        let mut maze = MazeSettings::default();
        maze.size = to_core(self.size);
        maze.seed = self.seed as u64;
        maze.winding = self.winding.get() as f32;
        maze.loop_chance = self.loop_chance.get() as f32;
        maze.corridor_width = self.corridor_width.get() as i32;
        maze.room_count = self.room_count.get() as i32;
        maze.room_size = self.room_size.get() as i32;
        GeneratorSettings::Maze(maze)
    }

    fn output(&self) -> Output {
        let style = Style {
            has_collision: self.collision_enabled,
            wall_height: self.wall_height.get() as f32,
            ..Style::default()
        };
        Output::new(self.output, style, self.map.get(), || self.kit())
    }

    shared_properties!();
}

fn member(name: &'static str) -> Member {
    Member(MazeGenerator::CLASS, name)
}
