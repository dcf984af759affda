//! Converts lists of cells and diagonal modes to and from Godot's types.

use glam::IVec2;
use godot::meta::shape::GodotShape;
use godot::prelude::*;
use shamble_core::grid::{DiagonalMode, Grid, Sheets, Tiling};

use super::check::Member;
use super::space::{to_core, to_godot};

/// Converts the cells that movers use to the map's own coordinates.
#[derive(Default)]
pub struct MapCells {
    pub tiling: Tiling,
    pub sheets: Sheets,
}

impl MapCells {
    #[inline]
    pub fn tile_of(&self, cell: IVec2) -> Vector2i {
        to_godot(self.tiling.to_tile(self.sheets.on_map(cell)))
    }

    pub fn tiles_of(&self, cells: &[IVec2]) -> Array<Vector2i> {
        // Most paths stay on the first sheet, where no cell has to be converted.
        let last_row = cells.iter().fold(i32::MIN, |last, cell| last.max(cell.y));
        let tiles: Vec<_> = match self.tiling.is_plain() && self.sheets.sheet_of(last_row) == 0 {
            true => cells.iter().copied().map(to_godot).collect(),
            false => cells.iter().map(|&cell| self.tile_of(cell)).collect(),
        };
        tiles.as_slice().into()
    }

    /// Returns the cell that movers use for the lowest storey of `tile`.
    #[inline]
    pub fn cell_of(&self, tile: IVec2, grid: &Grid) -> IVec2 {
        grid.lowest_storey(self.tiling.to_lattice(tile))
    }
}

pub fn diagonal_mode(member: Member, number: i32) -> Option<DiagonalMode> {
    Some(DiagonalMode::ALL[member.in_range(number, 0..=3)? as usize])
}

/// An `Array[Vector2i]` parameter that also accepts an untyped array, as the engine's own
/// parameters do.
#[derive(Debug)]
pub struct CellList(AnyArray);

impl CellList {
    pub fn cells(&self) -> Result<Vec<IVec2>, String> {
        let cell = |value: Variant| match value.get_type() {
            VariantType::VECTOR2I => Ok(to_core(value.to())),
            _ => Err(format!("{value} is not a Vector2i")),
        };
        self.0.iter_shared().map(cell).collect()
    }
}

impl GodotConvert for CellList {
    type Via = AnyArray;

    fn godot_shape() -> GodotShape {
        Array::<Vector2i>::godot_shape()
    }
}

impl FromGodot for CellList {
    fn try_from_godot(array: AnyArray) -> Result<Self, ConvertError> {
        Ok(Self(array))
    }
}
