//! A footprint says how wide a body is to the walls, and which cells it may enter.

use glam::{IVec2, Vec2};

use super::links::Reach;
use super::sliding::WIDEST_RADIUS;
use crate::grid::{ALL_LAYERS, Grid, View, WallRule};

/// Walls treat a body as at most this many cells wide. A wider body overlaps them.
pub const WIDEST_BODY: u8 = 32;

/// Rounding the bits of an `f32` to a multiple of this leaves 16 values for each doubling.
const RADIUS_STEP: u32 = 1 << 19;

#[derive(Clone, Copy, PartialEq)]
pub struct Footprint {
    pub layers: u32,
    /// The width is in cells, along x and y.
    pub width: [u8; 2],
    /// If this is set, breakable walls count as open cells with a cost, as they do for pathfinding.
    pub breaks_walls: bool,
    /// The buildings of this team are not breakable.
    pub team: i64,
    pub passes_walls: bool,
    /// This is the body's radius in world units. A small body walks on subdivided cells.
    pub radius: f32,
    /// This is the radius that walls keep out, in world units. With `None`, outlines are ignored.
    pub wall_radius: Option<f32>,
    /// With `None`, the body takes no ledges.
    pub reach: Option<Reach>,
}

impl Footprint {
    /// This footprint sees the grid unchanged.
    pub const PLAIN: Self = Self {
        layers: 1,
        width: [1, 1],
        breaks_walls: false,
        team: 0,
        passes_walls: false,
        radius: f32::INFINITY,
        wall_radius: None,
        reach: None,
    };
    /// Lines of sight and shots cross every cell that is open on any layer.
    pub const SIGHT: Self = Self {
        layers: ALL_LAYERS,
        ..Self::PLAIN
    };

    pub fn width_of(radius: f32, cells_per_unit: Vec2) -> [u8; 2] {
        // Every body gets the same slack as a body that is one cell wide.
        let cells = (2.0 * radius * cells_per_unit - (1.0 - 2.0 * WIDEST_RADIUS)).ceil();
        (cells.to_array()).map(|cells| (cells as u8).clamp(1, WIDEST_BODY))
    }

    /// Returns the footprint that this body's flow fields use.
    pub fn planning(self) -> Self {
        Self {
            breaks_walls: true,
            ..self
        }
    }

    /// Returns the radius in cells that outlines keep out. It is rounded up so that kinds of nearly
    /// one size share a view, but a body still fits through any gap of its `width`.
    #[inline]
    pub fn radius_in_cells(self, cells_per_unit: Vec2) -> Option<f32> {
        let bits = (self.wall_radius? * cells_per_unit.max_element()).to_bits();
        let widest = f32::from(self.width[0].max(self.width[1]) - 1) / 2.0 + WIDEST_RADIUS;
        Some(f32::from_bits(bits.next_multiple_of(RADIUS_STEP)).min(widest))
    }

    /// Returns the view of `grid` that the body moves on. Footprints that see the same cells in
    /// this grid get the same view.
    pub fn view(self, grid: &Grid) -> View {
        let size = IVec2::from(self.width.map(i32::from));
        View {
            size,
            anchor: (size - 1) / 2,
            layers: match grid.has_layers() {
                true => self.layers,
                false => self.layers.min(1),
            },
            walls: if self.passes_walls {
                WallRule::Passes
            } else if self.breaks_walls && grid.has_breakables_for(self.team) {
                WallRule::Breaks((grid.count_buildings_of(self.team) > 0).then_some(self.team))
            } else {
                WallRule::AllSolid
            },
            ..View::PLAIN
        }
    }
}
