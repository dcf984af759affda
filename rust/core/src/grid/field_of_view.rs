//! Computes the field of view by shadow casting.

use glam::IVec2;

use super::moves::STEPS;
use super::{Grid, Lattice};

/// A fraction: cells to the side over cells ahead.
#[derive(Clone, Copy)]
struct Slope(i64, i64);

impl Slope {
    fn is_below(self, other: Self) -> bool {
        self.0 * other.1 < other.0 * self.1
    }
}

impl Grid {
    /// Returns the cells within `radius` to which `from` has a [line of
    /// sight](Self::has_line_of_sight), and the walls that end those lines, row by row. On hexagons
    /// the radius counts steps.
    pub fn visible_cells(&self, from: IVec2, radius: f32) -> Vec<IVec2> {
        let mut cells =
            Vec::from_iter((self.region.contains(from) && radius >= 0.0).then_some(from));
        if cells.is_empty() || self.blocks_sight(from) {
            return cells;
        }
        let sectors = match self.lattice {
            Lattice::Square => &[
                [0, 4],
                [1, 4],
                [1, 5],
                [2, 5],
                [2, 6],
                [3, 6],
                [3, 7],
                [0, 7],
            ][..],
            Lattice::Hexagonal => &[[0, 1], [1, 5], [5, 2], [2, 3], [3, 7], [7, 0]],
        };
        for edges in sectors {
            self.scan_sector(
                from,
                radius,
                edges.map(|direction| STEPS[direction]),
                &mut cells,
            );
        }
        cells.sort_unstable_by_key(|cell| (cell.y, cell.x));
        cells.dedup();
        cells
    }

    /// Adds the visible cells of the sector between two directions. The row at distance `depth` has
    /// `depth + 1` cells.
    fn scan_sector(
        &self,
        from: IVec2,
        radius: f32,
        [ahead, other]: [IVec2; 2],
        cells: &mut Vec<IVec2>,
    ) {
        // A square casts its shadow from its corners. A hexagon blocks a line only at the middle of
        // its row, so it has no thickness.
        let thickness = i64::from(self.lattice == Lattice::Square);
        let is_in_range = |offset: IVec2| thickness == 0 || offset.as_vec2().length() <= radius;
        let rows = (radius as i64).min(self.region.size().element_sum().into());
        let mut beams = vec![(1, Slope(0, 1), Slope(1, 1))];
        while let Some((depth, first, last)) = beams.pop().filter(|_| rows > 0) {
            let (mut lit_from, mut push_beam) = (first, |from: Slope, to: Slope| {
                beams.extend((depth < rows && !to.is_below(from)).then_some((depth + 1, from, to)));
            });
            for column in
                (first.0 * depth / first.1 - 1).max(0)..=(last.0 * depth / last.1 + 1).min(depth)
            {
                let offset = ahead * depth as i32 + (other - ahead) * column as i32;
                let (cell, middle) = (from + offset, Slope(column, depth));
                let is_seen = if self.blocks_sight(cell) {
                    let (low, high) = (
                        Slope(2 * column - 1, 2 * depth + thickness),
                        Slope(2 * column + 1, 2 * depth - thickness),
                    );
                    let is_met = low.is_below(last) && first.is_below(high);
                    if is_met {
                        push_beam(lit_from, low);
                        lit_from = high;
                    }
                    is_met && first.is_below(last) && self.region.contains(cell)
                } else {
                    // A line that grazes a corner may or may not pass, depending on the cell on the
                    // other side of that corner.
                    let is_inside = first.is_below(middle) && middle.is_below(last);
                    let is_on_edge = || !middle.is_below(first) && !last.is_below(middle);
                    is_inside || (is_on_edge() && self.has_line_of_sight(from, cell))
                };
                cells.extend((is_seen && is_in_range(offset)).then_some(cell));
            }
            push_beam(lit_from, last);
        }
    }
}
