//! What the cells are to a body of some width, on some layers.
//!
//! A wide body is moved as a narrow one, among walls that have grown by the difference. So the
//! walls and the flow fields need no case for it.

use glam::{IVec2, Vec2};

use super::sliding::WIDEST_RADIUS;
use crate::grid::{ALL_LAYERS, Grid, block};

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

/// What a [`Footprint`] makes of one cell.
#[derive(Clone, Copy)]
pub struct FootprintCell {
    pub is_solid: bool,
    pub cost: f32,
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

    /// Equal for passages to which the cells of `grid` are the same.
    pub fn simplified(self, grid: &Grid) -> Self {
        Self {
            layers: if grid.has_layers() {
                self.layers
            } else {
                self.layers.min(1)
            },
            width: self.width,
            breaks_walls: self.breaks_walls && grid.has_breakables(),
            ..Self::PLAIN
        }
    }

    pub fn size(self) -> IVec2 {
        IVec2::from(self.width.map(i32::from))
    }

    /// The first of the cells that a body in `cell` covers.
    pub fn first_covered(self, cell: IVec2) -> IVec2 {
        cell - (self.size() - 1) / 2
    }

    /// The first of the cells from which a body covers `cell`.
    pub fn first_covering(self, cell: IVec2) -> IVec2 {
        cell - self.size() / 2
    }

    /// The `extent` cells from `first` on, row by row. A cell costs what the dearest that the body
    /// covers does.
    pub fn cells(
        self,
        grid: &Grid,
        first: IVec2,
        extent: IVec2,
    ) -> impl Iterator<Item = FootprintCell> {
        let (size, covered) = (self.size(), extent + self.size() - 1);
        let mut costs: Vec<f32> = block(self.first_covered(first), covered)
            .map(|cell| self.cost_of(grid, cell))
            .collect();
        spread_greatest(&mut costs, size.x as usize, 1);
        spread_greatest(&mut costs, size.y as usize, covered.x as usize);
        block(IVec2::ZERO, extent).map(move |at| {
            let cost = costs[(at.y * covered.x + at.x) as usize];
            FootprintCell {
                is_solid: cost.is_infinite(),
                cost: if cost.is_infinite() { 1.0 } else { cost },
            }
        })
    }

    /// Infinite for a wall.
    fn cost_of(self, grid: &Grid, cell: IVec2) -> f32 {
        if grid.layers(cell) & self.layers != 0 {
            return grid.cost(cell);
        }
        (grid.breaking_cost(cell).filter(|_| self.breaks_walls)).unwrap_or(f32::INFINITY)
    }
}

/// Gives each value the greatest of the `count` from it on that lie `stride` apart.
fn spread_greatest(values: &mut [f32], count: usize, stride: usize) {
    let mut covered = 1;
    while covered < count {
        let more = covered.min(count - covered);
        for index in 0..values.len() - more * stride {
            values[index] = values[index].max(values[index + more * stride]);
        }
        covered += more;
    }
}
