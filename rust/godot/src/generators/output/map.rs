//! Writes a level to the user's GridMap or TileMapLayer, and removes it again.

use std::f32::consts::FRAC_PI_2;

use glam::IVec2;
use godot::classes::tile_set::TileShape;
use godot::classes::{GridMap, TileMapLayer, TileSetAtlasSource};
use godot::prelude::*;

use super::Kit;
use crate::generators::level::{GeneratedLevel, GeneratorSettings, tiles};
use crate::generators::level_piece::Part;
use crate::nav_grid::frame_of_map;
use crate::support::space::to_godot;

/// The content of a cell, which is a GridMap's item and two zeros, or a tile's source and atlas
/// coordinates.
type Art = [i32; 3];
const EMPTY: Art = [-1; 3];
/// One cell of a map, stored as x, y, the three numbers of its [`Art`], and its orientation.
pub type MapCell = [i32; 6];

pub enum Map {
    Grid(Gd<GridMap>),
    Tiles(Gd<TileMapLayer>),
}

/// A record of what was written to a map. It is saved with the scene, like the map's cells, so that
/// the level can still be removed after the scene is loaded again.
#[derive(Default)]
pub struct Written {
    size: IVec2,
    palette: Vec<Art>,
    /// The user's own cells that the level covers.
    covered: Vec<MapCell>,
    /// Identifies the level. A saved scene may have none.
    pub fingerprint: Option<i32>,
}

impl Written {
    pub fn to_array(&self) -> PackedInt32Array {
        if self.palette.is_empty() {
            return PackedInt32Array::new();
        }
        let header = [self.size.x, self.size.y, self.palette.len() as i32];
        let parts = [
            &header,
            self.palette.as_flattened(),
            self.covered.as_flattened(),
            self.fingerprint.as_slice(),
        ];
        parts.concat().into()
    }

    /// An array that did not come from `to_array` is read as an empty record.
    pub fn from_array(array: &PackedInt32Array) -> Self {
        let read = || {
            let (&[x, y, count], rest) = array.as_slice().split_first_chunk()?;
            let (palette, covered) = rest.split_at_checked(usize::try_from(count).ok()? * 3)?;
            let (covered, fingerprint) = covered.as_chunks();
            let fits = x >= 0 && y >= 0 && x.checked_mul(y)? <= super::MAX_TILES;
            fits.then(|| Self {
                size: IVec2::new(x, y),
                palette: palette.as_chunks().0.to_vec(),
                covered: covered.to_vec(),
                fingerprint: fingerprint.first().copied(),
            })
        };
        read().unwrap_or_default()
    }
}

impl Map {
    pub fn of(node: Gd<Node>) -> Option<Self> {
        match node.try_cast() {
            Ok(map) => Some(Self::Grid(map)),
            Err(node) => node.try_cast().ok().map(Self::Tiles),
        }
    }

    pub fn check(&self, kit: &Kit, settings: &GeneratorSettings) -> Result<(), String> {
        match self {
            Self::Grid(map) => {
                let library = map.get_mesh_library().ok_or("map has no mesh_library")?;
                let items = library.get_item_list();
                kit.check(|&Part { item, .. }| {
                    let problem = || format!("has item {item}, which the map's mesh_library lacks");
                    items.contains(item).then_some(()).ok_or_else(problem)
                })
            }
            Self::Tiles(map) => {
                let set = map.get_tile_set().ok_or("map has no tile_set")?;
                frame_of_map(&map.clone().upcast()).map_err(|cause| format!("map: {cause}"))?;
                let turns_pieces = matches!(settings, GeneratorSettings::Town(_));
                if turns_pieces && set.get_tile_shape() != TileShape::SQUARE {
                    return Err("map must have square tiles, as no others can be turned".into());
                }
                kit.check(|part| {
                    let (id, coords) = (part.source_id, part.atlas_coords);
                    let source = set.has_source(id).then(|| set.get_source(id)).flatten();
                    if source.is_some_and(|source| source.has_tile(coords)) {
                        return Ok(());
                    }
                    Err(format!(
                        "has tile {coords} of source {id}, which the map's tile_set lacks"
                    ))
                })
            }
        }
    }

    pub fn write(&mut self, level: &GeneratedLevel, kit: &Kit) -> Written {
        let cells = Vec::from_iter(self.cells_of(level, kit).filter(|cell| !is_empty(cell)));
        let present = cells.iter().map(|cell| self.cell_at(tile_of(cell)));
        let covered = present.filter(|cell| !is_empty(cell)).collect();
        self.paint(&cells);
        Written {
            size: level.size(),
            palette: kit.parts().map(|part| self.art_of(part)).collect(),
            covered,
            fingerprint: Some(self.fingerprint(level, kit)),
        }
    }

    /// Returns a hash of what [`Self::write`] would put in the map. Scenes store it, so the
    /// algorithm must never change.
    pub fn fingerprint(&self, level: &GeneratedLevel, kit: &Kit) -> i32 {
        let mix = |hash: i32, value: i32| (hash.rotate_left(5) ^ value).wrapping_mul(0x0100_0193);
        self.cells_of(level, kit).flatten().fold(1, mix)
    }

    /// Returns the cells in a level's area that differ from what was written there.
    pub fn differences(&self, level: &GeneratedLevel, kit: &Kit) -> Vec<MapCell> {
        let differing = |cell| Some(self.cell_at(tile_of(&cell))).filter(|now| *now != cell);
        self.cells_of(level, kit).filter_map(differing).collect()
    }

    pub fn paint(&mut self, cells: &[MapCell]) {
        for &[x, y, a, b, c, orientation] in cells {
            self.set(IVec2::new(x, y), [a, b, c], orientation);
        }
    }

    pub fn shows(&self, cell: &MapCell, part: &Part) -> bool {
        cell[2..5] == self.art_of(part)
    }

    fn cells_of(&self, level: &GeneratedLevel, kit: &Kit) -> impl Iterator<Item = MapCell> {
        let orientations = self.orientations();
        level.placements().map(move |placement| {
            let ([a, b, c], orientation) =
                kit.choose(placement).map_or((EMPTY, 0), |(part, turns)| {
                    (self.art_of(part), orientations[usize::from(turns)])
                });
            [placement.tile.x, placement.tile.y, a, b, c, orientation]
        })
    }

    fn cell_at(&self, tile: IVec2) -> MapCell {
        let art @ [a, b, c] = self.art_at(tile);
        let orientation = if art == EMPTY {
            0
        } else {
            self.orientation_at(tile)
        };
        [tile.x, tile.y, a, b, c, orientation]
    }

    /// Removes a level and restores the cells that it covered. Cells that were painted over with
    /// other art are kept.
    pub fn erase(&mut self, written: &Written) {
        for tile in tiles(written.size) {
            if written.palette.contains(&self.art_at(tile)) {
                self.set(tile, EMPTY, 0);
            }
        }
        for cell in &written.covered {
            if self.art_at(tile_of(cell)) == EMPTY {
                self.paint(&[*cell]);
            }
        }
    }

    /// Returns the map's own orientation code for each number of clockwise quarter turns.
    fn orientations(&self) -> [i32; 4] {
        const FLIP_H: i32 = TileSetAtlasSource::TRANSFORM_FLIP_H;
        const FLIP_V: i32 = TileSetAtlasSource::TRANSFORM_FLIP_V;
        const TRANSPOSE: i32 = TileSetAtlasSource::TRANSFORM_TRANSPOSE;
        match self {
            Self::Grid(map) => [0.0, 1.0, 2.0, 3.0].map(|turns| {
                let basis = Basis::from_axis_angle(Vector3::DOWN, turns * FRAC_PI_2);
                map.get_orthogonal_index_from_basis(basis)
            }),
            Self::Tiles(_) => [0, TRANSPOSE | FLIP_H, FLIP_H | FLIP_V, TRANSPOSE | FLIP_V],
        }
    }

    fn art_of(&self, part: &Part) -> Art {
        match self {
            Self::Grid(_) => [part.item, 0, 0],
            Self::Tiles(_) => [part.source_id, part.atlas_coords.x, part.atlas_coords.y],
        }
    }

    fn art_at(&self, tile: IVec2) -> Art {
        match self {
            Self::Grid(map) => match map.get_cell_item(on_floor(tile)) {
                -1 => EMPTY,
                item => [item, 0, 0],
            },
            Self::Tiles(map) => {
                let coords = map.get_cell_atlas_coords(to_godot(tile));
                [map.get_cell_source_id(to_godot(tile)), coords.x, coords.y]
            }
        }
    }

    fn orientation_at(&self, tile: IVec2) -> i32 {
        match self {
            Self::Grid(map) => map.get_cell_item_orientation(on_floor(tile)),
            Self::Tiles(map) => map.get_cell_alternative_tile(to_godot(tile)),
        }
    }

    fn set(&mut self, tile: IVec2, [id, x, y]: Art, orientation: i32) {
        match self {
            Self::Grid(map) => map
                .set_cell_item_ex(on_floor(tile), id)
                .orientation(orientation)
                .done(),
            Self::Tiles(map) => map
                .set_cell_ex(to_godot(tile))
                .source_id(id)
                .atlas_coords(Vector2i::new(x, y))
                .alternative_tile(orientation)
                .done(),
        }
    }
}

pub fn tile_of(cell: &MapCell) -> IVec2 {
    IVec2::from_slice(cell)
}

pub fn is_empty(cell: &MapCell) -> bool {
    cell[2..5] == EMPTY
}

fn on_floor(tile: IVec2) -> Vector3i {
    Vector3i::new(tile.x, 0, tile.y)
}
