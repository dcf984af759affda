//! The MazeGenerator node.

use godot::classes::notify::NodeNotification;
use godot::global::Error;
use godot::prelude::*;
use godot::register::info::PropertyInfo;
use shamble_core::generation::maze::{Maze, MazeSettings};
use shamble_core::grid::Region;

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
use crate::support::space::{to_core, to_godot, to_rect};

/// Generates a maze or a dungeon from a seed, shows it, and fills a [NavGrid] with it.
///
/// ```gdscript
/// add_child(NavGrid.new())
/// var maze := MazeGenerator.new()
/// maze.seed = 7
/// add_child(maze)
/// ```
///
/// See [code]docs/maze-generator.md[/code] in the manual.
///
/// All of the floor is connected, and the outer wall is closed. With the default settings there is
/// exactly one path between any two cells.
#[derive(GodotClass)]
#[class(tool, init, base = Node)]
pub struct MazeGenerator {
    /// Generates the level now. The action can be undone. Use it when [member live_preview] is off.
    #[var(
        no_set, get = _get_generate_now, usage_flags = [EDITOR],
        hint = TOOL_BUTTON, hint_string = "Generate,Reload"
    )]
    generate_now: PhantomVar<Callable>,
    /// Picks a random [member seed]. The action can be undone.
    #[var(
        no_set, get = _get_new_seed, usage_flags = [EDITOR],
        hint = TOOL_BUTTON, hint_string = "New Seed,RandomNumberGenerator"
    )]
    new_seed: PhantomVar<Callable>,
    /// The grid to fill, starting at cell (0, 0). If it is not set, the nearest grid in the scene
    /// is used.
    #[export]
    grid: Link<NavGrid>,
    /// The same seed and settings give the same maze on every platform and in every release.
    #[export]
    seed: i64,
    /// The size of the maze in cells, including the outer wall. Leftover cells, as with an even
    /// size, thicken the east and south walls.
    #[export]
    #[var(set)]
    #[init(val = Vector2i::splat(21))]
    size: Vector2i,
    /// If enabled, the level is generated when the node enters the scene tree, before any node of
    /// the scene is ready. Cells that you painted over the same level in [member map] are kept.
    /// Later changes to properties take effect when you call [method generate].
    #[export]
    #[init(val = true)]
    auto_generate: bool,
    /// If enabled, the editor generates the level again whenever a property changes.
    #[export]
    #[init(val = true)]
    live_preview: bool,

    /// Controls the shape of the corridors. A value of 0 gives short corridors with many branches,
    /// and 1 gives long winding ones.
    #[export_group(name = "Layout")]
    #[export(range = (0.0, 1.0, 0.01))]
    #[init(val = bounded!("winding", 0.9, 0.0..=1.0))]
    winding: Bounded<f64>,
    /// The chance that a dead end is opened into a loop. At 0 the maze has no loops, and at 1 it
    /// has no dead ends.
    #[export(range = (0.0, 1.0, 0.01))]
    #[init(val = bounded!("loop_chance", 0.0, 0.0..=1.0))]
    loop_chance: Bounded<f64>,
    /// The width of a corridor in cells. Walls are always one cell thick.
    #[export(range = (1.0, 64.0, 1.0, suffix = "cells"))]
    #[init(val = bounded!("corridor_width", 1, 1..=64))]
    corridor_width: Bounded<i64>,
    /// The number of rooms to make, if they fit.
    #[export(range = (0.0, 100.0, 1.0, or_greater))]
    #[init(val = bounded!("room_count", 0, 0..=10_000))]
    room_count: Bounded<i64>,
    /// The longest side of a room in cells. A room is at least two corridors wide.
    #[export(range = (3.0, 256.0, 1.0, suffix = "cells"))]
    #[init(val = bounded!("room_size", 7, 3..=256))]
    room_size: Bounded<i64>,

    /// Selects what is built in addition to the grid. It is one of the [code]OUTPUT_[/code]
    /// constants.
    #[export_group(name = "Output")]
    #[export(enum = (Bundled = 0, Map = 1, Scenes = 2, None = 3))]
    #[var(set)]
    output: i64,
    /// The [GridMap] or [TileMapLayer] that [constant OUTPUT_MAP] writes to. The grid is aligned
    /// with this map, regardless of its [member NavGrid.cell_size].
    #[export]
    map: Link<Node>,
    /// The height of the bundled look's walls, in cells.
    #[export(range = (0.1, 16.0, 0.05, suffix = "cells"))]
    #[init(val = bounded!("wall_height", 1.2, 0.1..=16.0))]
    wall_height: Bounded<f64>,
    /// If enabled, the walls get collision on physics layer 1, and in 3D so does the floor. It
    /// applies to the bundled look, and to 3D scenes that use [member LevelPiece.fit_to_tile].
    #[export]
    #[init(val = true)]
    collision_enabled: bool,
    /// The brightness of the bundled look's lamps and windows. Use 0 for daytime.
    #[export(range = (0.0, 4.0, 0.01))]
    #[init(val = bounded!("lamp_energy", 1.0, 0.0..=16.0))]
    lamp_energy: Bounded<f64>,
    /// The bundled look is cut away where it would hide this node from the camera.
    #[export]
    see_through_target: Link<Node3D>,
    /// The radius of the opening around [member see_through_target], in metres.
    #[export(range = (0.5, 20.0, 0.1, or_greater, suffix = "m"))]
    #[init(val = bounded!("see_through_radius", 4.0, 0.0..=1000.0))]
    see_through_radius: Bounded<f64>,

    /// The piece for a wall cell. It is required.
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

    /// Records what was last written to [member map], so that the next level can replace exactly
    /// that.
    #[var(
        rename = _written, get = _get_written, set = _set_written,
        usage_flags = [STORAGE, INTERNAL]
    )]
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
    /// Shows the level with the addon's own art, which needs no setup. In 2D it is a flat plan.
    #[constant]
    const OUTPUT_BUNDLED: i32 = output::BUNDLED;
    /// Writes your pieces to [member map].
    #[constant]
    const OUTPUT_MAP: i32 = output::MAP;
    /// Instantiates the scenes of your pieces as internal children.
    #[constant]
    const OUTPUT_SCENES: i32 = output::SCENES;
    /// Only fills the grid.
    #[constant]
    const OUTPUT_NONE: i32 = output::NONE;

    /// Emitted when a new level is in place. For the level of [member auto_generate], it is emitted
    /// at the end of the frame, when the whole scene is ready.
    #[signal]
    fn generated();

    /// Generates the level and fills the grid. This replaces what the node built before, including
    /// any edits that you painted over it. If a setting or a piece is invalid, it logs and returns
    /// an error, and the old level stays.
    #[func(gd_self)]
    fn generate(mut this: Gd<Self>) -> Error {
        lifecycle::generate(&mut this)
    }

    /// Removes what this node built, and restores the cells of [member map] that the level covered.
    /// The grid keeps its walls.
    #[func(gd_self)]
    fn clear(mut this: Gd<Self>) {
        lifecycle::clear(&mut this);
    }

    /// Returns a floor cell in the north-west corner, or (-1, -1) if there is no maze.
    #[func]
    fn get_entrance(&self) -> Vector2i {
        self.with_maze(|maze| to_godot(maze.entrance()))
            .unwrap_or(-Vector2i::ONE)
    }

    /// Returns the exit, or (-1, -1) if there is no maze. The exit is the place along the outer
    /// wall of the south-east quarter that has the longest path from the entrance.
    #[func]
    fn get_exit(&self) -> Vector2i {
        self.with_maze(|maze| to_godot(maze.exit()))
            .unwrap_or(-Vector2i::ONE)
    }

    /// Returns the floor cells of each room.
    #[func]
    fn get_rooms(&self) -> Array<Rect2i> {
        self.with_maze(|maze| maze.rooms().iter().copied().map(to_rect).collect())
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
    fn with_maze<R>(&self, query: impl FnOnce(&Maze) -> R) -> Option<R> {
        match &*self.state.level()? {
            GeneratedLevel::Maze(maze) => Some(query(maze)),
            GeneratedLevel::Town(_) => None,
        }
    }

    /// The slots are in the order of `MazePiece`.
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
        GeneratorSettings::Maze(MazeSettings {
            size: to_core(self.size),
            seed: self.seed as u64,
            winding: self.winding.get() as f32,
            loop_chance: self.loop_chance.get() as f32,
            corridor_width: self.corridor_width.get() as i32,
            room_count: self.room_count.get() as i32,
            room_size: self.room_size.get() as i32,
        })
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
