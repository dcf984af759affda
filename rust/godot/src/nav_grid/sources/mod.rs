//! Chooses the source of a grid's cells and reads it.

pub mod colliders;
pub mod files;
pub mod grid_map;
pub mod reading;
pub mod tile_map;

mod bodies;
mod markers;
mod server_bodies;
mod shapes_2d;
mod shapes_3d;
mod tiles;
mod window;

use glam::Affine2;
use godot::classes::{GridMap, Texture2D, TileMapLayer};
use godot::prelude::*;
use shamble_core::grid::Region;
use shamble_core::grid::text::{self, Legend};

use super::NavGrid;
use files::{read_file, read_image};
use reading::ReadResult;
pub use shapes_3d::LargeShapes;

pub enum Source {
    Colliders(Gd<Node>),
    Tiles(Gd<TileMapLayer>),
    Blocks(Gd<GridMap>),
    Markers(Gd<Node>),
    Text,
    File,
    Texture(Gd<Texture2D>),
}

impl Source {
    pub fn of_map(map: Gd<Node>) -> Self {
        (map.try_cast().map(Self::Tiles))
            .or_else(|map| map.try_cast().map(Self::Blocks))
            .unwrap_or_else(Self::Markers)
    }

    pub fn property(&self) -> &'static str {
        match self {
            Self::Tiles(_) | Self::Blocks(_) | Self::Markers(_) => "map",
            Self::Colliders(_) => "colliders",
            Self::Text => "text",
            Self::File => "text_file",
            Self::Texture(_) => "texture",
        }
    }

    /// Returns the transform from cells to the map's own plane, and the height of that plane. It
    /// returns `None` if the source is not a map or has no TileSet.
    pub fn cells_on_map(&self, cell_size: f32, floor_level: i32) -> Option<(Affine2, f32)> {
        match self {
            Self::Tiles(layer) => Some((tile_map::cells_on(layer)?, 0.0)),
            Self::Blocks(map) => Some(grid_map::cells_on(map, floor_level)),
            Self::Markers(parent) => Some((markers::cells_on(parent, cell_size), 0.0)),
            _ => None,
        }
    }

    pub fn depends_on_cell_size(&self) -> bool {
        matches!(self, Self::Markers(_) | Self::Colliders(_))
    }
}

impl NavGrid {
    /// Returns every source that is set. Only the first one is read.
    pub(super) fn sources(&self) -> impl Iterator<Item = Source> {
        self.source_slots().into_iter().flatten()
    }

    pub(super) fn source_slots(&self) -> [Option<Source>; 5] {
        [
            self.map.get().map(Source::of_map),
            self.colliders.get().map(Source::Colliders),
            (!self.text.is_empty()).then_some(Source::Text),
            (!self.text_file.is_empty()).then_some(Source::File),
            self.texture.clone().map(Source::Texture),
        ]
    }

    pub(super) fn source(&self) -> Option<Source> {
        self.sources().next()
    }

    /// Reads `source`. Without a `region`, the grid is fitted to the source.
    pub(super) fn read(&self, source: &Source, region: Option<Region>) -> ReadResult {
        let whole = match source {
            Source::Colliders(root) => return self.gather_shapes(root, region)?.read(None),
            Source::Tiles(layer) => return self.read_tiles(layer, region),
            Source::Blocks(map) => return self.read_blocks(map, region),
            Source::Markers(parent) => return markers::read(parent, self.cell_size, region),
            Source::Text => text::parse(&String::from(&self.text), &self.legend())?,
            Source::File => read_file(&self.text_file, &self.legend())
                .map_err(|cause| format!("{}: {cause}", self.text_file))?,
            Source::Texture(texture) => read_image(texture.get_image())?,
        };
        Ok(region.map(|region| whole.resized(region)).unwrap_or(whole))
    }

    pub(super) fn legend(&self) -> Legend {
        Legend {
            walls: self.wall_characters.to_string(),
            floors: self.floor_characters.to_string(),
        }
    }
}
