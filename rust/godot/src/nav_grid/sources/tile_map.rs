//! Reads TileMapLayers.

use glam::{Affine2, IVec2, Vec2};
use godot::classes::tile_set::{TileLayout, TileOffsetAxis, TileShape};
use godot::classes::{TileMapLayer, TileSet};
use godot::prelude::*;
use shamble_core::grid::colliders::Shape2d;
use shamble_core::grid::{Numbering, Region, Tiling};

use super::reading::{Cover, MAX_SCANNED_CELLS, ReadResult, assemble};
use super::shapes_2d::tile_placement;
use super::tiles::TileReader;
use crate::nav_grid::NavGrid;
use crate::support::space::{Frame, Point, to_core, to_godot};

/// When a part of a map is read, a tile's shapes are assumed to reach at most this many tiles.
const TILE_REACH: i32 = 12;

/// Collects what all the layers put on the map's cells.
#[derive(Default)]
struct Covers {
    tiling: Tiling,
    /// Only the tiles near these cells are needed, if it is set.
    window: Option<Region>,
    /// These cells decide the size of the grid.
    cells: Vec<(IVec2, Cover)>,
    /// The cells that large wall tiles cover beyond their own. They do not enlarge the grid.
    overhangs: Vec<(IVec2, Cover)>,
}

impl NavGrid {
    fn covers(&self, map: &Gd<TileMapLayer>, window: Option<Region>) -> ReadResult<Covers> {
        let (mut covers, to_cells) = (
            Covers {
                tiling: tiling_of(map),
                window,
                ..Covers::default()
            },
            frame(map).unwrap_or_default().to_plane.inverse(),
        );
        for layer in [map.clone()]
            .into_iter()
            .chain(live_layers(&self.extra_layers))
        {
            let reader = TileReader::new(self, tile_set_of(&layer)?, self.tiles_are_solid);
            covers.add(&layer, reader, (layer != *map).then_some(to_cells))?;
        }
        for layer in live_layers(&self.wall_layers) {
            covers.add(
                &layer,
                TileReader::new(self, tile_set_of(&layer)?, true),
                Some(to_cells),
            )?;
        }
        Ok(covers)
    }

    /// Returns the smallest part of `area` that holds all of its tiles.
    pub(in crate::nav_grid) fn used_tiles(
        &self,
        map: &Gd<TileMapLayer>,
        area: Region,
    ) -> ReadResult<Region> {
        let cells = self
            .covers(map, Some(area))?
            .cells
            .into_iter()
            .map(|(cell, _)| cell);
        Ok(Region::around(cells.filter(|&cell| area.contains(cell)))?)
    }

    pub(super) fn read_tiles(&self, map: &Gd<TileMapLayer>, region: Option<Region>) -> ReadResult {
        let Covers {
            tiling,
            mut cells,
            overhangs,
            ..
        } = self.covers(map, region)?;
        let region =
            region.map_or_else(|| Region::around(cells.iter().map(|(cell, _)| *cell)), Ok)?;
        tiling.check(region)?;
        cells.extend(overhangs);
        assemble(
            &cells,
            Some(region),
            self.empty_is_solid && !self.tiles_are_solid,
        )
    }

    /// Returns the properties that name a custom data layer which no TileSet has. A missing layer
    /// is not reported if the property has its default value.
    pub(in crate::nav_grid) fn missing_data_layers(
        &self,
        map: &Gd<TileMapLayer>,
    ) -> Vec<(&'static str, String)> {
        let layers = [map.clone()]
            .into_iter()
            .chain(live_layers(&self.extra_layers));
        let tile_sets = Vec::from_iter(layers.filter_map(|layer| layer.get_tile_set()));
        let named = [
            ("solid_data_layer", &self.solid_data_layer, "solid"),
            ("walkable_data_layer", &self.walkable_data_layer, ""),
            ("cost_data_layer", &self.cost_data_layer, "cost"),
        ];
        let is_missing = |name: &GString| {
            tile_sets
                .iter()
                .all(|set| set.get_custom_data_layer_by_name(name) < 0)
        };
        let missing = (named.into_iter())
            .filter(|&(_, name, usual)| !name.is_empty() && *name != usual && is_missing(name));
        (missing.map(|(property, name, _)| {
            (
                property,
                format!("the TileSet has no custom data layer \"{name}\""),
            )
        }))
        .collect()
    }
}

impl Covers {
    /// Adds the tiles of `layer`. `to_cells` transforms from the world to the map's cells, and is
    /// `None` if `layer` is the map itself.
    fn add(
        &mut self,
        layer: &Gd<TileMapLayer>,
        mut reader: TileReader,
        to_cells: Option<Affine2>,
    ) -> ReadResult<()> {
        let (own_cells, own_tiling, tiling) = (
            cells_on(layer).unwrap_or_default(),
            tiling_of(layer),
            self.tiling,
        );
        let to_world = Frame::from(layer.get_global_transform()).to_plane;
        let to_map = to_cells.map_or(own_cells.inverse(), |to_cells| to_cells * to_world);
        let is_coarser = (to_map * own_cells).matrix2.determinant().abs() > 1.01;
        let whole_cell = Shape2d::rectangle(Vec2::splat(0.999));
        let nearby = self
            .window
            .filter(|_| tiling.is_plain() && own_tiling.is_plain())
            .and_then(|window| {
                let (first, end) = (window.origin(), window.origin() + window.size());
                let corners = [first, end, first.with_x(end.x), end.with_x(first.x)];
                let to_own = (to_map * own_cells).inverse();
                let own =
                    corners.map(|corner| to_own.transform_point2(corner.as_vec2()).as_ivec2());
                Region::around(own.into_iter().flat_map(|cell| {
                    [
                        cell.saturating_sub(IVec2::splat(TILE_REACH)),
                        cell.saturating_add(IVec2::splat(TILE_REACH)),
                    ]
                }))
                .ok()
            });
        let cells: Vec<_> =
            match nearby.filter(|nearby| nearby.size().element_product() <= MAX_SCANNED_CELLS) {
                Some(nearby) => nearby
                    .cells()
                    .map(to_godot)
                    .filter(|&cell| layer.get_cell_source_id(cell) >= 0)
                    .collect(),
                None => layer.get_used_cells().iter_shared().collect(),
            };
        for cell in cells {
            let tile = reader.tile(layer, cell);
            let centre = to_map
                * own_cells
                * Affine2::from_translation(own_tiling.to_lattice(to_core(cell)).as_vec2() + 0.5);
            let own = to_cells.map_or(to_core(cell), |_| tiling.tile_under(centre.translation));
            self.cells.push((own, tile.cover));
            let mut spread = |cell| match (tiling.to_tile(cell), tile.cover) {
                (other, _) if other == own => {}
                (other, cover) if cover.is_solid() => self.overhangs.push((other, cover)),
                covered => self.cells.push(covered),
            };
            if is_coarser && !tile.is_only_its_shapes {
                whole_cell.visit_centres(centre, &mut spread)?;
            }
            for (shape, in_tile) in &tile.shapes {
                shape
                    .visit_centres(to_map * tile_placement(layer, cell) * *in_tile, &mut spread)?;
            }
        }
        Ok(())
    }
}

/// Reads the elements as variants, because a typed element panics once its node is freed.
fn live_layers(layers: &Array<Option<Gd<TileMapLayer>>>) -> Vec<Gd<TileMapLayer>> {
    let layers = layers.clone().upcast_any_array();
    layers
        .iter_shared()
        .filter_map(|layer| layer.try_to().ok())
        .collect()
}

/// Returns the transform from the lattice that movers use to the layer's own plane.
pub fn cells_on(layer: &Gd<TileMapLayer>) -> Option<Affine2> {
    let tiling = layer.get_tile_set().map(|_| tiling_of(layer))?;
    let [centre, right, down] = [IVec2::ZERO, IVec2::X, IVec2::Y].map(|cell| {
        layer
            .map_to_local(to_godot(tiling.to_tile(cell)))
            .to_plane()
    });
    let (x, y) = (right - centre, down - centre);
    Some(Affine2::from_cols(x, y, centre - (x + y) / 2.0))
}

fn frame(layer: &Gd<TileMapLayer>) -> Option<Frame> {
    let mut frame = Frame::from(layer.get_global_transform());
    frame.to_plane *= cells_on(layer)?;
    Some(frame)
}

pub fn tile_set_of(layer: &Gd<TileMapLayer>) -> ReadResult<Gd<TileSet>> {
    Ok(layer
        .get_tile_set()
        .ok_or_else(|| format!("TileMapLayer \"{}\" has no TileSet", layer.get_name()))?)
}

pub fn tiling_of(layer: &Gd<TileMapLayer>) -> Tiling {
    let Some(tile_set) = layer
        .get_tile_set()
        .filter(|tile_set| tile_set.get_tile_shape() != TileShape::SQUARE)
    else {
        return Tiling::default();
    };
    let numbering = match tile_set.get_tile_layout() {
        TileLayout::STACKED_OFFSET => Numbering::StackedOffset,
        TileLayout::STAIRS_RIGHT => Numbering::StairsRight,
        TileLayout::STAIRS_DOWN => Numbering::StairsDown,
        TileLayout::DIAMOND_RIGHT => Numbering::DiamondRight,
        TileLayout::DIAMOND_DOWN => Numbering::DiamondDown,
        _ => Numbering::Stacked,
    };
    let is_vertical = tile_set.get_tile_offset_axis() == TileOffsetAxis::VERTICAL;
    match tile_set.get_tile_shape() {
        TileShape::ISOMETRIC => Tiling::isometric(numbering, is_vertical),
        _ => Tiling::hexagonal(numbering, is_vertical),
    }
}
