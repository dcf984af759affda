//! Converts lists of cells and diagonal modes to and from Godot's types.

use glam::IVec2;
use godot::meta::shape::GodotShape;
use godot::prelude::*;
use shamble_core::grid::{DiagonalMode, Tiling};

use super::check::Member;
use super::space::{to_core, to_godot};

/// Converts the cells that movers use to the map's own coordinates.
pub fn to_tiles(cells: &[IVec2], tiling: Tiling) -> Array<Vector2i> {
    let cells: Vec<_> = match tiling.is_plain() {
        true => cells.iter().copied().map(to_godot).collect(),
        false => cells
            .iter()
            .map(|&cell| to_godot(tiling.to_tile(cell)))
            .collect(),
    };
    cells.as_slice().into()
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
