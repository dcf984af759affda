//! Finds where nodes are on a grid, in the cells that navigators use.

use glam::{Affine2, Vec2};
use shamble_core::grid::Grid;

use crate::support::placed_node::PlacedNode;
use crate::support::space::Frame;

/// Each method returns `None` for a position that is not finite.
#[derive(Clone, Copy)]
pub struct Locator {
    frame: Frame,
    to_cells: Affine2,
}

impl Locator {
    pub fn new(frame: Frame) -> Self {
        Self {
            frame,
            to_cells: frame.to_plane.inverse(),
        }
    }

    /// Returns the point on the floor at or under a global position. `height` is called only on a
    /// grid with storeys.
    #[inline]
    pub fn point(
        &self,
        grid: &Grid,
        position: Vec2,
        height: impl FnOnce() -> Option<f32>,
    ) -> Option<Vec2> {
        let point = self.on_map(position)?;
        Some(match grid.sheets().is_single() {
            true => point,
            false => grid.place(
                point,
                height().map(|height| self.frame.local_height(height)),
            ),
        })
    }

    #[inline]
    pub fn target(&self, grid: &Grid, node: &PlacedNode) -> Option<Vec2> {
        self.point(grid, node.position()?, || Some(node.height()))
    }

    /// Returns the centre of an actor that is `size` cells wide.
    #[inline]
    pub fn actor(&self, grid: &Grid, node: &PlacedNode, size: i32) -> Option<Vec2> {
        let point = self.on_map(node.movable_position()?)?;
        Some(match grid.sheets().is_single() {
            true => point,
            false => grid.place_actor(
                point,
                self.frame.local_height(node.height()),
                (size - 1) as f32 / 2.0,
            ),
        })
    }

    #[inline]
    fn on_map(&self, position: Vec2) -> Option<Vec2> {
        Some(self.to_cells.transform_point2(position)).filter(|point| point.is_finite())
    }
}
