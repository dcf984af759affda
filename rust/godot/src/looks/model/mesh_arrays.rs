//! Reads the arrays of a mesh's surface.

use godot::classes::mesh::ArrayType;
use godot::meta::PackedElement;
use godot::prelude::*;

/// Returns an empty list if the surface has no such array.
pub fn column<T: PackedElement>(arrays: &VarArray, which: ArrayType) -> Vec<T> {
    let column = arrays.get(which.ord() as usize);
    let column = column.and_then(|own| own.try_to::<PackedArray<T>>().ok());
    column.map_or_else(Vec::new, |column| column.to_vec())
}
