//! Places a grid's cells in the world.

use std::sync::atomic::{AtomicU64, Ordering};

use glam::{Affine2, Vec2};
use godot::classes::GridMap;
use godot::prelude::*;
use shamble_core::grid::Tiling;

use super::sources::{Source, tile_map};
use crate::support::link::Link;
use crate::support::placed_node::{PlacedNode, SHORTEST_AXIS};
use crate::support::space::Frame;

static NEXT_SERIAL: AtomicU64 = AtomicU64::new(0);

/// The inputs of a layout. The cells lie on the first of `drawn_on`, `map` and `parent` that has a
/// transform.
#[derive(Default)]
pub struct Anchors {
    /// The map that a generator wrote to, and the number of grid cells along one cell of that map.
    pub drawn_on: Option<(Link<Node>, i32)>,
    pub map: Link<Node>,
    pub parent: Link<Node>,
    pub cell_size: f32,
    pub floor_level: i32,
}

/// Describes how the cells lie on their anchor node. Movers ask for the frame many times per tick,
/// and this cache reduces each request to one engine call.
#[derive(Default)]
pub struct CellLayout {
    /// Identifies the layout. If the frame changes while this stays the same, the level has moved.
    pub serial: Option<u64>,
    anchor: Option<PlacedNode>,
    cells: Affine2,
    /// The height of the floor along the anchor's Y axis.
    floor: f32,
    /// The height of a GridMap's cells.
    pub storey: Option<f32>,
    pub tiling: Tiling,
}

impl CellLayout {
    /// Returns `None` if the anchor has been freed.
    pub fn frame(&self) -> Option<Frame> {
        let anchor = self.anchor.as_ref();
        let mut frame = anchor.map_or(Some(Frame::default()), |anchor| {
            anchor.frame_above(self.floor)
        })?;
        frame.to_plane *= self.cells;
        Some(frame)
    }

    /// Returns whether the anchor has a scale of zero in `frame`.
    pub fn is_collapsed(&self, frame: &Frame) -> bool {
        let anchor = frame.to_plane.matrix2 * self.cells.matrix2.inverse();
        anchor
            .x_axis
            .length_squared()
            .min(anchor.y_axis.length_squared())
            < SHORTEST_AXIS * SHORTEST_AXIS
    }

    pub fn follow(&mut self, anchors: &Anchors) {
        let drawn = anchors.drawn_on.as_ref().and_then(|(map, cells)| {
            let mut layout = Self::on_map(map.get()?, anchors.cell_size, 0)?;
            layout.cells *= Affine2::from_scale(Vec2::splat(1.0 / *cells as f32));
            Some(layout)
        });
        let of_map = || Self::on_map(anchors.map.get()?, anchors.cell_size, anchors.floor_level);
        let mut new = drawn.or_else(of_map).unwrap_or_else(|| Self {
            anchor: anchors.parent.get().and_then(PlacedNode::of),
            cells: Affine2::from_scale(Vec2::splat(anchors.cell_size)),
            ..Self::default()
        });
        let key = |layout: &Self| (layout.anchor.as_ref().map(PlacedNode::id), layout.cells);
        let kept = self.serial.filter(|_| key(self) == key(&new));
        new.serial = kept.or_else(|| Some(NEXT_SERIAL.fetch_add(1, Ordering::Relaxed)));
        *self = new;
    }

    fn on_map(map: Gd<Node>, cell_size: f32, floor_level: i32) -> Option<Self> {
        let (cells, floor) = Source::of_map(map.clone()).cells_on_map(cell_size, floor_level)?;
        Some(Self {
            serial: None,
            tiling: map
                .clone()
                .try_cast()
                .map(|layer| tile_map::tiling_of(&layer))
                .unwrap_or_default(),
            storey: map
                .clone()
                .try_cast::<GridMap>()
                .ok()
                .map(|map| map.get_cell_size().y),
            anchor: PlacedNode::of(map),
            cells,
            floor,
        })
    }
}

/// Returns the frame of a TileMapLayer or of a GridMap's level 0, or the reason why `map` has none.
pub fn frame_of_map(map: &Gd<Node>) -> Result<Frame, String> {
    match Source::of_map(map.clone()) {
        Source::Tiles(layer) => {
            tile_map::tile_set_of(&layer).map_err(|cause| cause.to_string())?;
            if !tile_map::tiling_of(&layer).is_plain() {
                let needed =
                    "a generator needs square tiles, or isometric ones in a Diamond layout";
                return Err(format!(
                    "TileMapLayer \"{}\" has offset rows; {needed}",
                    layer.get_name()
                ));
            }
        }
        Source::Blocks(_) => {}
        _ => return Err(format!("{map} is not a TileMapLayer or GridMap")),
    }
    let layout = CellLayout::on_map(map.clone(), 1.0, 0);
    Ok(layout.and_then(|layout| layout.frame()).unwrap_or_default())
}
