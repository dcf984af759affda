//! Says how wide a body is to the walls, and which cells it may enter.

use glam::{IVec2, Vec2};

use super::sliding::WIDEST_RADIUS;
use crate::grid::{ALL_LAYERS, Grid, View};

/// In cells. A wider body overlaps walls by the rest.
pub const WIDEST_BODY: u8 = 32;

#[derive(Clone, Copy, PartialEq)]
pub struct Footprint {
    pub layers: u32,
    /// In cells, along x and y.
    pub width: [u8; 2],
    /// Whether breakable walls are open at their cost, as they are to a plan.
    pub breaks_walls: bool,
    /// Of the body, in world units. A small body walks on finer cells than the grid's.
    pub radius: f32,
}

impl Footprint {
    /// The grid as it is.
    pub const PLAIN: Self = Self {
        layers: 1,
        width: [1, 1],
        breaks_walls: false,
        radius: f32::INFINITY,
    };
    /// Sight and shots cross whatever anyone may cross.
    pub const SIGHT: Self = Self {
        layers: ALL_LAYERS,
        ..Self::PLAIN
    };

    pub fn width_of(radius: f32, cells_per_unit: Vec2) -> [u8; 2] {
        // The slack that a body of one cell has too.
        let cells = (2.0 * radius * cells_per_unit - (1.0 - 2.0 * WIDEST_RADIUS)).ceil();
        (cells.to_array()).map(|cells| (cells as u8).clamp(1, WIDEST_BODY))
    }

    pub fn planning(self) -> Self {
        Self {
            breaks_walls: true,
            ..self
        }
    }

    /// Returns the view of `grid` that the body moves on. Footprints that see the same cells in
    /// this grid get the same view.
    pub fn view(self, grid: &Grid) -> View {
        let size = IVec2::from(self.width.map(i32::from));
        View {
            size,
            anchor: (size - 1) / 2,
            layers: if grid.has_layers() {
                self.layers
            } else {
                self.layers.min(1)
            },
            breaks_walls: self.breaks_walls && grid.has_breakables(),
            split: 1,
        }
    }
}
