//! The RoadGenerator node.

mod queries;
mod recipe;

use godot::classes::notify::NodeNotification;
use godot::global::Error;
use godot::prelude::*;
use godot::register::info::PropertyInfo;
use shamble_core::generation::roads::{Piece, Town};

use super::class::{Generator, GeneratorState};
use super::editor::{self, Button};
use super::level_piece::LevelPiece;
use super::lifecycle;
use super::output;
use super::output::map::Written;
use super::{assign, checked_size};
use crate::nav_grid::NavGrid;
use crate::support::bounded::{Bounded, bounded};
use crate::support::check::Member;
use crate::support::link::Link;

/// Generates a town from a seed, shows it, and fills a [NavGrid] with it.
///
/// ```gdscript
/// add_child(NavGrid.new())
/// var roads := RoadGenerator.new()
/// roads.seed = 7
/// add_child(roads)
/// ```
///
/// See [code]docs/road-generator.md[/code] in the manual.
///
/// A ring road runs around the edge, and streets branch inward from it. All roads are connected,
/// and every open side of a road tile meets another. The tiles between the roads are called lots.
/// Each lot is a solid building or an open park. North is -Z in 3D and -Y in 2D.
#[derive(GodotClass)]
#[class(tool, init, base = Node)]
pub struct RoadGenerator {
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
    /// The same seed and settings give the same town on every platform and in every release.
    #[export]
    seed: i64,
    /// The size of the town in tiles, including the ring road.
    #[export]
    #[var(set)]
    #[init(val = Vector2i::splat(20))]
    size: Vector2i,
    /// The number of grid cells along one side of a tile. A street is one tile wide.
    #[export(range = (1.0, 64.0, 1.0))]
    #[init(val = bounded!("cells_per_tile", 8, 1..=64))]
    cells_per_tile: Bounded<i64>,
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

    /// Controls how many streets there are. A value of 0 gives only the ring road, and 1 puts a
    /// street wherever one fits.
    #[export_group(name = "Layout")]
    #[export(range = (0.0, 1.0, 0.01))]
    #[init(val = bounded!("density", 0.8, 0.0..=1.0))]
    density: Bounded<f64>,
    /// The smallest number of lots between two parallel streets.
    #[export(range = (1.0, 32.0, 1.0, suffix = "tiles"))]
    #[init(val = bounded!("block_size", 2, 1..=32))]
    block_size: Bounded<i64>,
    /// Controls how straight the streets are. At 0 they bend wherever they can, and at 1 they are
    /// straight and evenly spaced.
    #[export(range = (0.0, 1.0, 0.01))]
    #[init(val = bounded!("straightness", 0.7, 0.0..=1.0))]
    straightness: Bounded<f64>,
    /// If enabled, four streets may meet. When this and [member dead_ends] are both off, the town
    /// has only straights, corners and T-junctions.
    #[export]
    crossroads: bool,
    /// If enabled, a street may end without meeting another.
    #[export]
    dead_ends: bool,
    /// The approximate fraction of the lots that are parks.
    #[export(range = (0.0, 1.0, 0.01))]
    #[init(val = bounded!("park_ratio", 0.12, 0.0..=1.0))]
    park_ratio: Bounded<f64>,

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
    /// The width of the woods that the bundled look puts around the town, in tiles. They are
    /// outside the grid.
    #[export(range = (0.0, 16.0, 1.0, suffix = "tiles"))]
    #[init(val = bounded!("outskirts", 1, 0..=16))]
    outskirts: Bounded<i64>,
    /// The largest number of storeys that a bundled building has. Lower buildings hide less of the
    /// streets.
    #[export(range = (1.0, 8.0, 1.0))]
    #[init(val = bounded!("max_storeys", 4, 1..=8))]
    max_storeys: Bounded<i64>,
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

    /// A road that is open to the north and south. It is required.
    #[export_group(name = "Pieces")]
    #[export]
    straight_piece: Option<Gd<LevelPiece>>,
    /// A road that is open to the north and east. It is required.
    #[export]
    corner_piece: Option<Gd<LevelPiece>>,
    /// A road that is open to the north, east and west. It is required.
    #[export]
    t_junction_piece: Option<Gd<LevelPiece>>,
    /// A road that is open on every side. It is required if [member crossroads] is on.
    #[export]
    crossroads_piece: Option<Gd<LevelPiece>>,
    /// A road that is open to the north. It is required if [member dead_ends] is on.
    #[export]
    dead_end_piece: Option<Gd<LevelPiece>>,
    /// Buildings that face north. The seed picks one for each building lot. If the list is empty,
    /// those lots are left empty.
    #[export]
    building_pieces: Array<Option<Gd<LevelPiece>>>,
    /// Parks that face north. They are picked in the same way as [member building_pieces].
    #[export]
    park_pieces: Array<Option<Gd<LevelPiece>>>,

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
impl INode for RoadGenerator {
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
impl RoadGenerator {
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

    /// The tile is outside the town.
    #[constant]
    const PIECE_NONE: i32 = -1;
    /// A road that is open to the north and south before it is turned.
    #[constant]
    const PIECE_STRAIGHT: i32 = Piece::Straight as i32;
    /// A road that is open to the north and east before it is turned.
    #[constant]
    const PIECE_CORNER: i32 = Piece::Corner as i32;
    /// A road that is open to the north, east and west before it is turned.
    #[constant]
    const PIECE_T_JUNCTION: i32 = Piece::TJunction as i32;
    /// A road that is open on every side.
    #[constant]
    const PIECE_CROSSROADS: i32 = Piece::Crossroads as i32;
    /// A road that is open to the north before it is turned.
    #[constant]
    const PIECE_DEAD_END: i32 = Piece::DeadEnd as i32;
    /// A solid lot. It faces north before it is turned.
    #[constant]
    const PIECE_BUILDING: i32 = Piece::Building as i32;
    /// An open lot that is always reachable. It faces north before it is turned.
    #[constant]
    const PIECE_PARK: i32 = Piece::Park as i32;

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

    #[func]
    fn set_size(&mut self, value: Vector2i) {
        assign(
            &mut self.size,
            checked_size(member("size"), value, Town::MAX_SIDE),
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

fn member(name: &'static str) -> Member {
    Member(RoadGenerator::CLASS, name)
}
