//! Reads a node whose children mark the walkable points.

use glam::{Affine2, Vec2};
use godot::prelude::*;
use shamble_core::grid::Region;

use super::reading::{Cover, ReadResult, assemble};
use crate::support::space::Point;

/// A marker on a cell's edge may fall short of it by this many cells through rounding.
const SLACK: f32 = 0.001;

pub(super) fn read(parent: &Gd<Node>, cell_size: f32, region: Option<Region>) -> ReadResult {
    if parent.is_class("CSGShape3D")
        || parent
            .get_children()
            .iter_shared()
            .any(|child| child.is_class("CSGShape3D") && !is_one_cell(&child, cell_size))
    {
        let name = parent.get_name();
        return Err(format!(
            "\"{name}\" is a level of CSG shapes; clear map, and set colliders to it instead"
        )
        .into());
    }
    let centre = first_centre(parent, cell_size);
    let mut cells = Vec::new();
    for point in points(parent) {
        if !point.is_finite() {
            return Err(format!("a marker is at {point}").into());
        }
        cells.push((
            (point / cell_size - centre).round().as_ivec2(),
            Cover::Floor,
        ));
    }
    if cells.is_empty() {
        let name = parent.get_name();
        return Err(match parent.is_class("TileMap") {
            true => format!(
                "\"{name}\" is an old TileMap; in the toolbox of its panel, \
                choose \"Extract TileMap layers as individual TileMapLayer nodes\", \
                and set map to one of those"
            ),
            false => format!(
                "\"{name}\" has no Node2D or Node3D children to mark cells; to read its collision, \
                set colliders instead"
            ),
        }
        .into());
    }
    assemble(&cells, region, true)
}

/// Returns the transform of the cells, shifted so that the markers are at their centres.
pub fn cells_on(parent: &Gd<Node>, cell_size: f32) -> Affine2 {
    let shift = Affine2::from_translation(first_centre(parent, cell_size) - 0.5);
    Affine2::from_scale(Vec2::splat(cell_size)) * shift
}

/// Returns the position, in cells, that a marker for cell (0, 0) would have.
fn first_centre(parent: &Gd<Node>, cell_size: f32) -> Vec2 {
    let point = points(parent).next().unwrap_or_default() / cell_size;
    point - (point + SLACK).floor()
}

fn points(parent: &Gd<Node>) -> impl Iterator<Item = Vec2> {
    (0..parent.get_child_count()).filter_map(|index| {
        Some(match parent.get_child(index)?.try_cast::<Node3D>() {
            Ok(child) => child.get_position().to_plane(),
            Err(child) => child.try_cast::<Node2D>().ok()?.get_position().to_plane(),
        })
    })
}

/// Returns whether a CSG shape is small enough to mark one cell.
fn is_one_cell(csg: &Gd<Node>, cell_size: f32) -> bool {
    let radius = || {
        Some(Vector3::splat(
            2.0 * csg.get("radius").try_to::<f32>().ok()?,
        ))
    };
    let size = csg.get("size").try_to::<Vector3>().ok().or_else(radius);
    size.is_some_and(|size| size.x.max(size.z) <= cell_size * (1.0 + SLACK))
}
