//! Builds pictures of walls, fields and paths, as coloured triangles in cell coordinates.

use glam::{IVec2, Vec2, Vec3};
use godot::prelude::*;
use shamble_core::grid::{CutOff, Grid, Sheets, Tiling};
use shamble_core::navigation::FieldCell;

const UNIT_SQUARE: [Vec2; 4] = [Vec2::ZERO, Vec2::X, Vec2::ONE, Vec2::Y];
/// These are a hexagon's corners, in thirds of a cell from its centre, on axes 60° apart.
const HEXAGON: [[f32; 2]; 6] = [
    [1.0, 1.0],
    [-1.0, 2.0],
    [-2.0, 1.0],
    [-1.0, -1.0],
    [1.0, -2.0],
    [2.0, -1.0],
];
/// Pictures are raised by this much, so that uneven ground does not poke through them.
const LIFT: f32 = 0.1;
const WALL: Color = Color::from_rgba(0.95, 0.22, 0.22, 0.5);
const FLOOR: Color = Color::from_rgba(0.2, 0.6, 1.0, 0.3);
const CUT_OFF: Color = Color::from_rgba(0.75, 0.3, 1.0, 0.5);
const COSTLY: Color = Color::from_rgb(1.0, 0.6, 0.1);
const CHEAP: Color = Color::from_rgb(0.3, 0.9, 0.4);
const NEAR: Color = Color::from_rgba(0.2, 0.9, 0.95, 0.4);
const FAR: Color = Color::from_rgba(0.3, 0.2, 0.9, 0.25);
const ARROW: Color = Color::from_rgba(1.0, 1.0, 1.0, 0.55);
const PATH: Color = Color::from_rgba(1.0, 0.92, 0.25, 0.95);

#[derive(Default)]
pub struct Sketch {
    /// X and Y are in cells, and Z is the height.
    pub(super) corners: Vec<Vec3>,
    pub(super) colors: Vec<Color>,
    /// The sketch lies on the level's surfaces, so objects in front of it may hide it.
    pub(super) is_on_surfaces: bool,
}

impl Sketch {
    /// Draws the walls, costs and sloping floors of the `extent` cells that start at `first`.
    pub fn of_cells(grid: &Grid, cut_off: &CutOff, first: IVec2, extent: IVec2) -> Self {
        let mut sketch = Self {
            is_on_surfaces: grid.has_heights(),
            ..Self::default()
        };
        let lift = LIFT * f32::from(sketch.is_on_surfaces);
        for y in first.y..first.y + extent.y {
            let cells = (first.x..first.x + extent.x).map(|x| IVec2::new(x, y));
            let row: Vec<_> = cells
                .map(|cell| (tint(grid, cut_off, cell), corner_heights(grid, cell)))
                .collect();
            let is_level = |heights: &[f32; 4]| heights.iter().all(|&height| height == heights[0]);
            let mut corner = grid.sheets().on_map(first.with_y(y)).as_vec2();
            for run in row.chunk_by(|a, b| a == b && is_level(&a.1)) {
                let extent = Vec2::new(run.len() as f32, 1.0);
                if let (Some(color), heights) = run[0] {
                    sketch.quad(
                        std::array::from_fn(|index| {
                            (corner + UNIT_SQUARE[index] * extent).extend(heights[index] + lift)
                        }),
                        color,
                    );
                }
                corner.x += extent.x;
            }
        }
        sketch
    }

    /// Draws the same as `of_cells`, for a map whose rows are offset.
    pub fn of_tiles(grid: &Grid, tiling: Tiling, first: IVec2, extent: IVec2) -> Self {
        let mut sketch = Self::default();
        for tile in (0..extent.y).flat_map(|y| (0..extent.x).map(move |x| first + IVec2::new(x, y)))
        {
            tint(grid, &CutOff::default(), tile)
                .into_iter()
                .for_each(|color| sketch.cell(tiling.to_lattice(tile), tiling, color));
        }
        sketch
    }

    /// Outlines the region. A grid with heights gets no outline, because it would hang in the air.
    pub fn of_edge(grid: &Grid) -> Self {
        let (mut sketch, region) = (Self::default(), grid.region());
        let corners = [0, 1, 2, 3, 0]
            .map(|index| region.origin().as_vec2() + UNIT_SQUARE[index] * region.size().as_vec2());
        if !grid.has_heights() {
            sketch.polyline(&corners, 0.08, WALL);
        }
        sketch
    }

    /// Moves every vertex to the height of the ground of `grid`.
    pub fn draped_on(mut self, grid: &Grid) -> Self {
        for triangle in self.corners.as_chunks_mut::<3>().0 {
            let middle = triangle.iter().sum::<Vec3>() / 3.0;
            (triangle.iter_mut()).for_each(|corner| {
                let height = grid.ground_height(corner.lerp(middle, 0.01).truncate());
                *corner = grid.sheets().point_on_map(corner.truncate()).extend(height);
            });
        }
        self
    }

    /// Shades each cell by its distance and draws an arrow on it. The farthest cell must be last.
    pub fn of_field(cells: &[FieldCell], tiling: Tiling) -> Self {
        let mut sketch = Self::default();
        let farthest = cells.last().map_or(1.0, |cell| cell.distance.max(1e-6));
        for cell in cells {
            let corner = cell.cell.as_vec2();
            sketch.cell(cell.cell, tiling, NEAR.lerp(FAR, cell.distance / farthest));
            let ahead = cell.step.as_vec2().normalize_or_zero() * 0.2;
            let (centre, side) = (corner + 0.5, ahead.perp() * 0.6);
            let arrow =
                [ahead, side - ahead, -side - ahead].map(|offset| (centre + offset).extend(0.0));
            sketch.triangle(arrow, ARROW);
        }
        sketch
    }

    /// Draws a line through `points`, with a square at its end.
    pub fn of_path(points: &[Vec2], sheets: &Sheets) -> Self {
        let mut sketch = Self::default();
        if let [_, .., end] = points {
            for pair in points.windows(2) {
                // Each piece is drawn in the sheet that it ends in.
                let start = sheets.point_on(
                    sheets.sheet_of(pair[1].y as i32),
                    sheets.point_on_map(pair[0]),
                );
                sketch.polyline(&[start, pair[1]], 0.14, PATH);
            }
            sketch.rectangle(end - 0.2, Vec2::splat(0.4), PATH);
        }
        sketch
    }

    fn polyline(&mut self, points: &[Vec2], width: f32, color: Color) {
        for pair in points.windows(2) {
            let along = (pair[1] - pair[0]).normalize_or_zero() * width / 2.0;
            let (from, to, side) = (pair[0] - along, pair[1] + along, along.perp());
            self.quad(
                [from - side, to - side, to + side, from + side].map(|corner| corner.extend(0.0)),
                color,
            );
        }
    }

    fn cell(&mut self, cell: IVec2, tiling: Tiling, color: Color) {
        if !tiling.is_hexagonal() {
            return self.rectangle(cell.as_vec2(), Vec2::ONE, color);
        }
        let [a, b, c, d, e, f] =
            HEXAGON.map(|corner| (cell.as_vec2() + 0.5 + Vec2::from(corner) / 3.0).extend(0.0));
        self.quad([a, b, c, d], color);
        self.quad([d, e, f, a], color);
    }

    fn rectangle(&mut self, corner: Vec2, extent: Vec2, color: Color) {
        self.quad(
            UNIT_SQUARE.map(|unit| (corner + unit * extent).extend(0.0)),
            color,
        );
    }

    fn quad(&mut self, [a, b, c, d]: [Vec3; 4], color: Color) {
        self.triangle([a, b, c], color);
        self.triangle([a, c, d], color);
    }

    fn triangle(&mut self, corners: [Vec3; 3], color: Color) {
        self.corners.extend(corners);
        self.colors.extend([color; 3]);
    }
}

fn tint(grid: &Grid, cut_off: &CutOff, cell: IVec2) -> Option<Color> {
    if !grid.is_storey(cell) {
        return None;
    } else if grid.is_solid(cell) {
        return (!grid.is_abyss(cell)).then_some(WALL);
    }
    let doublings = grid.cost(cell).log2();
    let color = if doublings > 0.0 { COSTLY } else { CHEAP };
    let floor = if cut_off.contains(cell) {
        CUT_OFF
    } else {
        FLOOR
    };
    let cost =
        (doublings != 0.0).then(|| color.with_alpha((0.15 + 0.15 * doublings.abs()).min(0.7)));
    cost.or(grid.has_heights().then_some(floor))
}

/// Returns the heights in the order of [`UNIT_SQUARE`]. A wall is drawn at the height of its top.
fn corner_heights(grid: &Grid, cell: IVec2) -> [f32; 4] {
    match grid.has_heights() && !grid.is_solid(cell) {
        true => UNIT_SQUARE.map(|unit| grid.ground_height(cell.as_vec2() + 0.01 + unit * 0.98)),
        false => [grid.height(cell); 4],
    }
}
