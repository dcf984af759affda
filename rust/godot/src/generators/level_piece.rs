//! LevelPiece describes one of the user's own pieces.

use godot::prelude::*;

use crate::support::check::Member;

/// One of your own pieces for a [RoadGenerator] or a [MazeGenerator]. It is a scene, a [GridMap]
/// item or a [TileMapLayer] tile.
///
/// ```gdscript
/// var wall := LevelPiece.new()
/// wall.item = 1
/// var maze := MazeGenerator.new()
/// maze.wall_piece = wall
/// add_child(maze)
/// ```
///
/// See [code]docs/generator-outputs.md[/code] in the manual.
///
/// Set the properties that the generator's [code]output[/code] uses. The others are ignored.
#[derive(GodotClass)]
#[class(tool, init, base = Resource)]
pub struct LevelPiece {
    /// The scene to place. Its origin goes to the centre of the tile, and its root must be a
    /// [Node3D] or a [Node2D].
    #[export]
    scene: Option<Gd<PackedScene>>,
    /// If enabled, [member scene] is centred and scaled so that its meshes, or in 2D its sprites
    /// and polygons, are as wide as a tile. A 3D level with such a piece also gets a plain ground,
    /// and collision if the generator's [code]collision_enabled[/code] is on.
    #[export]
    fit_to_tile: bool,
    /// The item in the [GridMap]'s [MeshLibrary].
    #[export(range = (0.0, 255.0, 1.0, or_greater))]
    #[var(set)]
    item: i64,

    /// The source in the [TileMapLayer]'s [TileSet].
    #[export_group(name = "Tile")]
    #[export(range = (0.0, 255.0, 1.0, or_greater))]
    #[var(set)]
    source_id: i64,
    /// The tile's coordinates in the atlas of that source.
    #[export]
    atlas_coords: Vector2i,

    /// If enabled, the piece is rotated to fit the level. Turn it off for art that must stay
    /// upright, such as a house drawn from the front.
    #[export_group(name = "Rotation")]
    #[export]
    #[init(val = true)]
    rotatable: bool,
    /// The number of quarter turns, clockwise when seen from above, that make the piece face the
    /// way that the generator expects.
    #[export(enum = (None = 0, Clockwise = 1, Half = 2, Counterclockwise = 3))]
    #[var(set)]
    rotation_offset: i64,
}

#[godot_api]
impl LevelPiece {
    #[func]
    fn set_item(&mut self, item: i64) {
        let checked = Member("LevelPiece", "item").in_range(item, 0..=i64::from(u16::MAX) - 1);
        self.item = checked.unwrap_or(self.item);
    }

    #[func]
    fn set_source_id(&mut self, id: i64) {
        let checked = Member("LevelPiece", "source_id").in_range(id, 0..=i64::from(i16::MAX));
        self.source_id = checked.unwrap_or(self.source_id);
    }

    #[func]
    fn set_rotation_offset(&mut self, turns: i64) {
        let checked = Member("LevelPiece", "rotation_offset").in_range(turns, 0..=3);
        self.rotation_offset = checked.unwrap_or(self.rotation_offset);
    }
}

/// A snapshot of a LevelPiece's values, so that the preview can tell when they change.
#[derive(Clone, PartialEq)]
pub struct Part {
    pub scene: Option<Gd<PackedScene>>,
    pub fits_to_tile: bool,
    pub item: i32,
    pub source_id: i32,
    pub atlas_coords: Vector2i,
    rotatable: bool,
    rotation_offset: u8,
}

impl Part {
    pub fn of(piece: &Gd<LevelPiece>) -> Self {
        let piece = piece.bind();
        Self {
            scene: piece.scene.clone(),
            fits_to_tile: piece.fit_to_tile,
            item: piece.item as i32,
            source_id: piece.source_id as i32,
            atlas_coords: piece.atlas_coords,
            rotatable: piece.rotatable,
            rotation_offset: piece.rotation_offset as u8,
        }
    }

    /// Returns the clockwise quarter turns to give this piece where the level asks for `turns`.
    pub fn turns(&self, turns: u8) -> u8 {
        (turns * u8::from(self.rotatable) + self.rotation_offset) % 4
    }
}
