//! Pictures of walls, fields and paths, as coloured triangles in cell coordinates.

use glam::{IVec2, Vec2};
use godot::prelude::*;
use shamble_core::grid::Grid;
use shamble_core::navigation::FieldCell;

/// Keeps the picture of a huge, noisy grid to a size that can be drawn.
const MAX_RECTANGLES: usize = 1 << 18;
const WALL: Color = Color::from_rgba(0.95, 0.22, 0.22, 0.5);
const DEAR: Color = Color::from_rgb(1.0, 0.6, 0.1);
const CHEAP: Color = Color::from_rgb(0.3, 0.9, 0.4);
const NEAR: Color = Color::from_rgba(0.2, 0.9, 0.95, 0.4);
const FAR: Color = Color::from_rgba(0.3, 0.2, 0.9, 0.25);
const ARROW: Color = Color::from_rgba(1.0, 1.0, 1.0, 0.55);
const PATH: Color = Color::from_rgba(1.0, 0.92, 0.25, 0.95);

#[derive(Default)]
pub struct Sketch {
    pub(super) corners: Vec<Vec2>,
    pub(super) colors: Vec<Color>,
}

impl Sketch {
    /// Walls, costs and the edge of the region.
    pub fn of_grid(grid: &Grid) -> Self {
        let mut sketch = Self::default();
        let (first, size) = (grid.region().origin(), grid.region().size());
        for y in first.y..first.y + size.y {
            let cells = (first.x..first.x + size.x).map(|x| IVec2::new(x, y));
            let row: Vec<_> = cells.map(|cell| tint(grid, cell)).collect();
            let mut corner = IVec2::new(first.x, y).as_vec2();
            for run in row.chunk_by(|a, b| a == b) {
                let extent = Vec2::new(run.len() as f32, 1.0);
                if let Some(color) = run[0].filter(|_| sketch.corners.len() < 6 * MAX_RECTANGLES) {
                    sketch.rectangle(corner, extent, color);
                }
                corner.x += extent.x;
            }
        }
        let corners = [IVec2::ZERO, IVec2::X, IVec2::ONE, IVec2::Y, IVec2::ZERO];
        let edge = corners.map(|corner| (first + corner * size).as_vec2());
        sketch.polyline(&edge, 0.08, WALL);
        sketch
    }

    /// Cells shaded by distance, each with an arrow. The farthest is the last.
    pub fn of_field(cells: &[FieldCell]) -> Self {
        let mut sketch = Self::default();
        let farthest = cells.last().map_or(1.0, |cell| cell.distance.max(1e-6));
        for cell in cells {
            let corner = cell.cell.as_vec2();
            sketch.rectangle(corner, Vec2::ONE, NEAR.lerp(FAR, cell.distance / farthest));
            let ahead = cell.step.as_vec2().normalize_or_zero() * 0.2;
            let (centre, side) = (corner + 0.5, ahead.perp() * 0.6);
            let arrow = [ahead, side - ahead, -side - ahead].map(|offset| centre + offset);
            sketch.triangle(arrow, ARROW);
        }
        sketch
    }

    /// A line through `points` with a mark at its end.
    pub fn of_path(points: &[Vec2]) -> Self {
        let mut sketch = Self::default();
        if let [_, .., end] = points {
            sketch.polyline(points, 0.14, PATH);
            sketch.rectangle(end - 0.2, Vec2::splat(0.4), PATH);
        }
        sketch
    }

    fn polyline(&mut self, points: &[Vec2], width: f32, color: Color) {
        for pair in points.windows(2) {
            let along = (pair[1] - pair[0]).normalize_or_zero() * width / 2.0;
            let (from, to, side) = (pair[0] - along, pair[1] + along, along.perp());
            self.quad([from - side, to - side, to + side, from + side], color);
        }
    }

    fn rectangle(&mut self, corner: Vec2, extent: Vec2, color: Color) {
        let units = [Vec2::ZERO, Vec2::X, Vec2::ONE, Vec2::Y];
        self.quad(units.map(|unit| corner + unit * extent), color);
    }

    fn quad(&mut self, [a, b, c, d]: [Vec2; 4], color: Color) {
        self.triangle([a, b, c], color);
        self.triangle([a, c, d], color);
    }

    fn triangle(&mut self, corners: [Vec2; 3], color: Color) {
        self.corners.extend(corners);
        self.colors.extend([color; 3]);
    }
}

fn tint(grid: &Grid, cell: IVec2) -> Option<Color> {
    if grid.is_solid(cell) {
        return Some(WALL);
    }
    let doublings = grid.cost(cell).log2();
    let color = if doublings > 0.0 { DEAR } else { CHEAP };
    (doublings != 0.0).then(|| color.with_alpha((0.15 + 0.15 * doublings.abs()).min(0.7)))
}
