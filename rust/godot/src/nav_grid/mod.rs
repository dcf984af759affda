//! NavGrid holds the level that navigators and crowds move on.

mod cells;
mod data;
mod display;
mod groups;
mod inspector;
mod layout;
mod link;
mod link_nodes;
mod loading;
mod locator;
mod occupants;
mod parts;
mod queries;
mod rules;
mod sources;
mod state;

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use godot::classes::notify::NodeNotification;
use godot::classes::{Texture2D, TileMapLayer};
use godot::prelude::*;
use godot::register::info::{PropertyInfo, PropertyUsageFlags};
use shamble_core::grid::{CELL_SIZES, Grid, MAX_HEIGHT, Region};

use crate::support::check::Member;
use crate::support::link::Link;
use crate::support::placed_node::frame_of;
use crate::support::scene::in_editor;
use crate::support::space::{to_core, to_rect};
use crate::support::threads::postpone_to_main_thread;
use data::NavGridData;
use display::GridDisplay;
pub use groups::{GroupSnapshot, SharedGroup};
pub use layout::frame_of_map;
pub use link::GridLink;
pub use locator::Locator;
pub use occupants::{NEWCOMERS, seat_newcomers};
use sources::{LargeShapes, grid_map};
pub use state::{GridState, SharedGrid};

const CLASS: &str = "NavGrid";

/// Records where the current cells came from.
#[derive(Clone, Copy, Default, PartialEq)]
enum Origin {
    /// The source properties have changed, and will be read when the cells are next needed.
    #[default]
    Unread,
    /// The cells come from the source properties, or from `region` alone.
    Properties,
    /// The cells come from a generator or a `load_` method. Only a new source or `rebuild` replaces
    /// them.
    Replaced,
}

/// The walls, costs and heights of a level, shared by navigators and crowds.
///
/// ```gdscript
/// var grid := NavGrid.new()
/// grid.text = "....\n.##.\n...."
/// add_child(grid)
/// grid.set_solid(Vector2i(0, 1), true)
/// ```
///
/// See [code]docs/nav-grid.md[/code] in the manual.
///
/// When its cells are first needed, the grid reads the first of [member map], [member colliders],
/// [member text], [member text_file] and [member texture] that is set. A generator or a script can
/// fill it instead. Every [MazeNavigator], [AStarAgent] and crowd whose grid is not set uses the
/// nearest one in the scene.
///
/// Cells use the map's own coordinates and may be negative. Positions are global.
#[derive(GodotClass)]
#[class(tool, init, base = Node)]
pub struct NavGrid {
    /// A [TileMapLayer] or [GridMap] that provides the walls, the costs and the placement of the
    /// cells. It can also be any other [Node2D] or [Node3D] whose children mark the walkable
    /// points, [member cell_size] apart. Call [method rebuild] after editing it.
    #[export]
    #[var(set)]
    map: Link<Node>,
    /// The root of a 2D or 3D level. The grid reads the static collision under this node, which
    /// includes static bodies, CSG, grid maps and tiles. In 3D it finds every floor that a body can
    /// stand on, and reads the ground of terrain plugins too. A cell is a wall if any shape reaches
    /// into it, so set [member cell_size] to about an agent's radius. The cells are complete by the
    /// end of the frame. Call [method rebuild_region] after changing the level.
    #[export]
    #[var(set)]
    colliders: Link<Node>,
    /// The side of a cell in world units. A [TileMapLayer] or [GridMap] uses its own cell size
    /// instead.
    #[export(range = (0.01, 128.0, 0.01, or_greater))]
    #[var(set)]
    #[init(val = 1.0)]
    cell_size: f32,
    /// The cells that the grid covers. Everything outside is solid. If it is not set, or is set to
    /// an empty rectangle, the region fits the source. Changing it keeps the cells that stay
    /// inside. New cells are read from the source, or are open if there is none. You can move it
    /// with the player on an endless map.
    #[export]
    #[var(get, set)]
    region: PhantomVar<Rect2i>,
    /// Stores the cells with the scene, so that a game does not have to read the source. Put a new
    /// [NavGridData] here, and the editor fills it and keeps it up to date. A game then reads the
    /// source only after [method rebuild] or after a rule changes.
    #[export]
    #[var(set)]
    data: Option<Gd<NavGridData>>,

    /// The physics layers whose shapes are read from [member colliders] and from the tiles of
    /// [member map].
    #[export_group(name = "Collider Rules")]
    #[export(flags_3d_physics)]
    #[var(set)]
    #[init(val = u32::MAX.into())]
    collision_mask: i64,
    /// Among the layers of [member collision_mask], these stop sight and shots. Leave out the layer
    /// of a fence that agents can see and shoot through. It applies to [member colliders], and to
    /// the collision of the tiles in [member map].
    #[export(flags_3d_physics)]
    #[var(set)]
    #[init(val = u32::MAX.into())]
    sight_mask: i64,
    /// The steepest walkable slope in 3D, in degrees.
    #[export(range = (0.0, 89.0, 0.1, degrees))]
    #[var(set)]
    #[init(val = 45.0)]
    max_slope: f32,
    /// The highest step that can be taken up or down in 3D, in metres. Away from other storeys, the
    /// cells on the roomier side of a higher step become walls.
    #[export(range = (0.0, 4.0, 0.01, or_greater, suffix = "m"))]
    #[var(set)]
    #[init(val = 0.3)]
    max_step: f32,
    /// The free height that a floor needs above it in 3D, in metres.
    #[export(range = (0.0, 8.0, 0.01, or_greater, suffix = "m"))]
    #[var(set)]
    #[init(val = 1.8)]
    headroom: f32,
    /// The height of the main floor above the grid's parent in 3D, in metres. A floor at this
    /// height is never treated as the roof of a wall.
    #[export(range = (-100.0, 100.0, 0.01, or_greater, or_less, suffix = "m"))]
    #[var(set)]
    floor_height: f32,

    /// The level as text, in the format of [method load_text].
    #[export_group(name = "Text and Image")]
    #[export(multiline)]
    #[var(set)]
    text: GString,
    /// A file that holds the level as text. It is exported with the scene that names it. If only a
    /// script names it, add it to the export preset's filter for non-resource files.
    #[export(file = "*.txt,*.map")]
    #[var(set)]
    text_file: GString,
    /// Extra characters that stand for a wall in a text map.
    #[export]
    #[var(set)]
    wall_characters: GString,
    /// Extra characters that stand for floor in a text map.
    #[export]
    #[var(set)]
    floor_characters: GString,
    /// The level as an image, which is read as in [method load_image].
    #[export]
    #[var(set)]
    texture: Option<Gd<Texture2D>>,

    /// If enabled, a cell of [member map] with no tile or item is solid. Turn it off for a map that
    /// holds only walls. With 3D [member colliders], turning it off puts ground at
    /// [member floor_height] wherever the colliders have none.
    #[export_group(name = "Map Rules")]
    #[export]
    #[var(set)]
    #[init(val = true)]
    empty_is_solid: bool,
    /// If enabled, every tile is a wall and every empty cell is floor. Use this for walls that are
    /// drawn over a background, and set [member region] to the whole playing field.
    #[export_subgroup(name = "TileMapLayer")]
    #[export]
    #[var(set)]
    tiles_are_solid: bool,
    /// If enabled, a tile with collision on [member collision_mask] is solid. This includes the
    /// static bodies of a scene tile, but not one-way polygons.
    #[export]
    #[var(set)]
    #[init(val = true)]
    collision_is_solid: bool,
    /// The custom data layer that marks a tile as solid.
    #[export]
    #[var(set)]
    #[init(val = "solid".into())]
    solid_data_layer: GString,
    /// The custom data layer that marks a tile as floor. If the [TileSet] has this layer, every
    /// tile without the mark is solid.
    #[export]
    #[var(set)]
    walkable_data_layer: GString,
    /// The custom data layer that holds a tile's cost. A tile that leaves it at 0 costs 1.
    #[export]
    #[var(set)]
    #[init(val = "cost".into())]
    cost_data_layer: GString,
    /// More layers that are read by the same rules as [member map]. Their empty cells change
    /// nothing. A cell is a wall if it is a wall on any layer, and its cost comes from the last
    /// tile that has one.
    #[export]
    #[var(set)]
    extra_layers: Array<Option<Gd<TileMapLayer>>>,
    /// More layers, on which every tile is a wall.
    #[export]
    #[var(set)]
    wall_layers: Array<Option<Gd<TileMapLayer>>>,
    /// The Y coordinate of the [GridMap] cells that are walked on.
    #[export_subgroup(name = "GridMap")]
    #[export]
    #[var(set)]
    floor_level: i32,
    /// The [MeshLibrary] items that are walls when they are on [member floor_level] or just above
    /// it. If the list is empty, every item just above the floor is a wall.
    #[export]
    #[var(set)]
    wall_items: PackedInt32Array,
    /// Maps [MeshLibrary] item numbers to the cost of walking on those items. It applies to items
    /// on [member floor_level], and an item that is not listed costs 1.
    #[export]
    #[var(set)]
    item_costs: VarDictionary,

    /// Draws walls in red, costly cells in orange and cheap ones in green, in the editor and in the
    /// game. Floor that has a height is blue, or violet where it is cut off from the main ground.
    /// The editor also draws this when a grid with [member colliders] is selected, and keeps it
    /// for as long as you select only parts of that level.
    #[export_group(name = "Debug", prefix = "debug_")]
    #[export]
    #[var(set)]
    debug_enabled: bool,

    /// The value that the user gave to `region`.
    chosen_region: Option<Region>,
    /// Whether `data` still matches the source.
    #[init(val = true)]
    is_data_current: bool,
    large_shapes: RefCell<LargeShapes>,
    shared: OnceCell<Rc<SharedGrid>>,
    display: GridDisplay,
    base: Base<Node>,
}

#[godot_api]
impl INode for NavGrid {
    fn on_notification(&mut self, what: NodeNotification) {
        match what {
            _ if postpone_to_main_thread(self, what) => {}
            NodeNotification::ENTER_TREE => self.register_in_tree(),
            NodeNotification::PARENTED => self.find_parent(),
            NodeNotification::UNPARENTED => {
                self.shared().unread().anchors_mut().parent = Link::default()
            }
            NodeNotification::EXTENSION_RELOADED => {
                self.find_parent();
                if self.base().is_inside_tree() {
                    self.register_in_tree();
                }
            }
            NodeNotification::EXIT_TREE => {
                self.shared().set_in_tree(false);
                self.erase();
            }
            NodeNotification::EDITOR_PRE_SAVE => self.check_for_edits(),
            NodeNotification::INTERNAL_PROCESS => self.process_display(),
            NodeNotification::INTERNAL_PHYSICS_PROCESS => {
                self.log_warnings();
                let mut state = self.shared().unread();
                state.level.drop_unused_fields();
                state.invalidate_map_layout();
                state.link_nodes.read_nodes();
            }
            _ => {}
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        self.warnings()
    }

    fn on_validate_property(&self, property: &mut PropertyInfo) {
        if in_editor()
            && (self.unused_properties().iter()).any(|&name| property.property_name == name)
        {
            property.usage = PropertyUsageFlags::STORAGE;
        }
        // A derived region must not be saved, because a stale one would crop the next load.
        if property.property_name == "region" {
            if self.shared().unread().origin == Origin::Replaced {
                property.usage = PropertyUsageFlags::EDITOR | PropertyUsageFlags::READ_ONLY;
            } else if self.chosen_region.is_none()
                && (self.source().is_some() || self.data.is_some())
            {
                property.usage = PropertyUsageFlags::EDITOR;
            }
        }
    }
}

#[godot_api]
impl NavGrid {
    #[func]
    fn set_map(&mut self, map: Option<Gd<Node>>) {
        if let Some(map) = map.as_ref().filter(|map| frame_of(map).is_none()) {
            return Member(CLASS, "map").error(format_args!("{map} is not a Node2D or Node3D"));
        }
        self.change_source("map", |grid| grid.map = Link::to(map.as_ref()));
    }

    #[func]
    fn set_cell_size(&mut self, size: f32) {
        let size = Member(CLASS, "cell_size").in_range(size, CELL_SIZES);
        if let Some(size) = size.filter(|_| self.allows("cell_size")) {
            self.cell_size = size;
            self.shared().unread().anchors_mut().cell_size = size;
            if self
                .source()
                .is_some_and(|source| source.depends_on_cell_size())
            {
                self.change_rule("cell_size", |_| {});
            }
        }
    }

    #[func]
    fn get_region(&self) -> Rect2i {
        let region = self
            .allows("region")
            .then(|| self.state().cells().map_region());
        to_rect(region.unwrap_or_default())
    }

    #[func]
    fn set_region(&mut self, region: Rect2i) {
        let region = Region::new(to_core(region.position), to_core(region.size));
        if let Some(region) = Member(CLASS, "region")
            .ok(region)
            .filter(|_| self.allows_edit("region").is_ok())
        {
            self.choose_region(region);
        }
    }

    #[func]
    fn set_colliders(&mut self, colliders: Option<Gd<Node>>) {
        self.change_source("colliders", |grid| {
            grid.colliders = Link::to(colliders.as_ref())
        });
    }

    #[func]
    fn set_data(&mut self, data: Option<Gd<NavGridData>>) {
        if !self.allows("data") {
            return;
        }
        let bytes = data.as_ref().map(|data| data.bind().bytes.clone());
        let cell_size = bytes.and_then(|bytes| Some(Grid::read(bytes.as_slice()).ok()?.1));
        self.set_cell_size(cell_size.unwrap_or(self.cell_size));
        self.change_source("data", |grid| grid.data = data);
        self.is_data_current = true;
    }

    #[func]
    fn set_collision_mask(&mut self, mask: i64) {
        if let Some(mask) = Member(CLASS, "collision_mask").mask(mask) {
            self.change_rule("collision_mask", |grid| grid.collision_mask = mask.into());
        }
    }

    #[func]
    fn set_sight_mask(&mut self, mask: i64) {
        if let Some(mask) = Member(CLASS, "sight_mask").mask(mask) {
            self.change_rule("sight_mask", |grid| grid.sight_mask = mask.into());
        }
    }

    #[func]
    fn set_max_slope(&mut self, degrees: f32) {
        if let Some(degrees) = Member(CLASS, "max_slope").in_range(degrees, 0.0..=89.0) {
            self.change_rule("max_slope", |grid| grid.max_slope = degrees);
        }
    }

    #[func]
    fn set_max_step(&mut self, height: f32) {
        if let Some(height) = Member(CLASS, "max_step").in_range(height, 0.0..=MAX_HEIGHT) {
            self.change_rule("max_step", |grid| grid.max_step = height);
        }
    }

    #[func]
    fn set_headroom(&mut self, height: f32) {
        if let Some(height) = Member(CLASS, "headroom").in_range(height, 0.0..=MAX_HEIGHT) {
            self.change_rule("headroom", |grid| grid.headroom = height);
        }
    }

    #[func]
    fn set_floor_height(&mut self, height: f32) {
        if let Some(height) =
            Member(CLASS, "floor_height").in_range(height, -MAX_HEIGHT..=MAX_HEIGHT)
        {
            self.change_rule("floor_height", |grid| grid.floor_height = height);
        }
    }

    #[func]
    fn set_tiles_are_solid(&mut self, solid: bool) {
        self.change_rule("tiles_are_solid", |grid| grid.tiles_are_solid = solid);
    }

    #[func]
    fn set_walkable_data_layer(&mut self, name: GString) {
        self.change_rule("walkable_data_layer", |grid| {
            grid.walkable_data_layer = name
        });
    }

    #[func]
    fn set_extra_layers(&mut self, layers: Array<Option<Gd<TileMapLayer>>>) {
        self.change_rule("extra_layers", |grid| grid.extra_layers = layers);
    }

    #[func]
    fn set_text(&mut self, text: GString) {
        self.change_source("text", |grid| grid.text = text);
    }

    #[func]
    fn set_text_file(&mut self, path: GString) {
        self.change_source("text_file", |grid| grid.text_file = path);
    }

    #[func]
    fn set_texture(&mut self, texture: Option<Gd<Texture2D>>) {
        self.change_source("texture", |grid| grid.texture = texture);
    }

    #[func]
    fn set_wall_characters(&mut self, characters: GString) {
        self.change_rule("wall_characters", |grid| grid.wall_characters = characters);
    }

    #[func]
    fn set_floor_characters(&mut self, characters: GString) {
        self.change_rule("floor_characters", |grid| {
            grid.floor_characters = characters
        });
    }

    #[func]
    fn set_empty_is_solid(&mut self, solid: bool) {
        self.change_rule("empty_is_solid", |grid| grid.empty_is_solid = solid);
    }

    #[func]
    fn set_collision_is_solid(&mut self, solid: bool) {
        self.change_rule("collision_is_solid", |grid| grid.collision_is_solid = solid);
    }

    #[func]
    fn set_solid_data_layer(&mut self, name: GString) {
        self.change_rule("solid_data_layer", |grid| grid.solid_data_layer = name);
    }

    #[func]
    fn set_cost_data_layer(&mut self, name: GString) {
        self.change_rule("cost_data_layer", |grid| grid.cost_data_layer = name);
    }

    #[func]
    fn set_wall_layers(&mut self, layers: Array<Option<Gd<TileMapLayer>>>) {
        self.change_rule("wall_layers", |grid| grid.wall_layers = layers);
    }

    #[func]
    fn set_floor_level(&mut self, level: i32) {
        self.change_rule("floor_level", |grid| grid.floor_level = level);
    }

    #[func]
    fn set_wall_items(&mut self, items: PackedInt32Array) {
        self.change_rule("wall_items", |grid| grid.wall_items = items);
    }

    #[func]
    fn set_item_costs(&mut self, costs: VarDictionary) {
        let checked = Member(CLASS, "item_costs").ok(grid_map::item_costs(&costs));
        if checked.is_some() {
            self.change_rule("item_costs", |grid| grid.item_costs = costs);
        }
    }

    #[func]
    fn set_debug_enabled(&mut self, enabled: bool) {
        if self.allows("debug_enabled") {
            self.debug_enabled = enabled;
            self.base_mut().set_process_internal(enabled || in_editor());
            self.draw();
        }
    }
}

impl NavGrid {
    fn find_parent(&mut self) {
        self.shared().unread().anchors_mut().parent = Link::to(self.base().get_parent().as_ref());
    }

    fn register_in_tree(&mut self) {
        self.shared().set_in_tree(true);
        self.schedule_recheck();
        let displays = self.debug_enabled || in_editor();
        self.base_mut().set_process_internal(displays);
        self.base_mut().set_physics_process_internal(true);
    }
}
