//! Choosing the source of the cells, and reading text and pictures.

use std::error::Error;

use glam::{Affine2, IVec2, Vec2};
use godot::classes::file_access::ModeFlags;
use godot::classes::image::Format;
use godot::classes::{FileAccess, GridMap, Image, Texture2D, TileMapLayer};
use godot::prelude::*;
use shamble_core::grid::{Grid, Region};
use shamble_core::text::{self, Legend};

use super::{NavGrid, grid_map, markers, tile_map};
use crate::support::space::{Frame, to_core};

/// Room for the largest grid at four bytes a cell, with its line ends and indentation.
const MAX_FILE_BYTES: u64 = 80 << 20;

pub(super) type Reading<T = Grid> = Result<T, Box<dyn Error>>;

pub(super) enum Source {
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
            Self::Text => "text",
            Self::File => "text_file",
            Self::Texture(_) => "texture",
        }
    }

    pub fn is_markers(&self) -> bool {
        matches!(self, Self::Markers(_))
    }
}

impl NavGrid {
    /// Every source that is set. The first one counts.
    pub(super) fn sources(&self) -> impl Iterator<Item = Source> {
        [
            self.map.get().map(Source::of_map),
            (!self.text.is_empty()).then_some(Source::Text),
            (!self.text_file.is_empty()).then_some(Source::File),
            self.texture.clone().map(Source::Texture),
        ]
        .into_iter()
        .flatten()
    }

    pub(super) fn source(&self) -> Option<Source> {
        self.sources().next()
    }

    pub(super) fn read(&self, source: &Source) -> Reading {
        match source {
            Source::Tiles(layer) => self.read_tiles(layer),
            Source::Blocks(map) => self.read_blocks(map),
            Source::Markers(parent) => markers::read(parent, self.cell_size),
            Source::Text => Ok(text::parse(&String::from(&self.text), &self.legend())?),
            Source::File => read_file(&self.text_file, &self.legend())
                .map_err(|cause| format!("{}: {cause}", self.text_file).into()),
            Source::Texture(texture) => read_image(texture.get_image()),
        }
    }

    /// `None` once the map is freed.
    pub(super) fn frame_of(&self, map: &Source, floor_level: i32) -> Option<Frame> {
        match map {
            Source::Tiles(layer) if layer.is_instance_valid() => tile_map::frame(layer),
            Source::Blocks(map) => grid_map::frame(map, floor_level),
            Source::Markers(parent) if parent.is_instance_valid() => {
                markers::frame(parent, self.cell_size)
            }
            _ => None,
        }
    }

    pub(super) fn legend(&self) -> Legend {
        let mut legend = Legend::default();
        legend.walls = self.wall_characters.to_string();
        legend.floors = self.floor_characters.to_string();
        legend
    }
}

pub(super) fn scaled(mut frame: Frame, cell_size: f32) -> Frame {
    frame.to_plane *= Affine2::from_scale(Vec2::splat(cell_size));
    frame
}

/// A grid that just covers `cells`, each a wall or floor with a cost. A wall wins over floor.
pub(super) fn assemble(cells: &[(IVec2, Option<f32>)], empty_is_solid: bool) -> Reading {
    let region = Region::around(cells.iter().map(|(cell, _)| *cell))?;
    let mut grid = Grid::from_fn(region, |_| empty_is_solid);
    for (cell, cost) in cells {
        if let Some(cost) = cost {
            grid.set_solid(*cell, false)?;
            grid.set_cost(*cell, *cost)
                .map_err(|cause| format!("cell {cell}: {cause}"))?;
        }
    }
    for (cell, _) in cells.iter().filter(|(_, cost)| cost.is_none()) {
        grid.set_solid(*cell, true)?;
    }
    Ok(grid)
}

/// The value of an int or a float.
pub(super) fn number(value: &Variant) -> Option<f32> {
    let whole = || value.try_to::<i64>().ok().map(|whole| whole as f32);
    value.try_to::<f32>().ok().or_else(whole)
}

fn read_file(path: &GString, legend: &Legend) -> Reading {
    let mut file = FileAccess::open(path, ModeFlags::READ).ok_or("the file cannot be opened")?;
    let length = file.get_length();
    if length > MAX_FILE_BYTES {
        return Err(format!("{length} bytes are more than any map takes").into());
    }
    let bytes = file.get_buffer(length as i64);
    Ok(text::parse_bytes(bytes.as_slice(), legend)?)
}

pub(super) fn read_image(image: Option<Gd<Image>>) -> Reading {
    let image = image.filter(|image| !image.is_empty());
    let image = image.ok_or("the image is null or empty")?;
    let region = Region::new(IVec2::ZERO, to_core(image.get_size()))?;
    let mut copy = Image::new_gd();
    copy.copy_from(&image);
    if copy.is_compressed() && copy.decompress() != godot::global::Error::OK {
        return Err("the image cannot be decompressed; import it as Lossless".into());
    }
    copy.convert(Format::LA8);
    let data = copy.get_data();
    let (pixels, _) = data.as_slice().as_chunks::<2>();
    Ok(Grid::from_fn(region, |cell| {
        let [lightness, alpha] = pixels[(cell.y * region.size().x + cell.x) as usize];
        lightness.min(alpha) < 128
    }))
}
