//! Tests a line that has heights against what is in one cell.

use glam::{IVec2, Vec2, Vec3};
use smallvec::SmallVec;

use super::wall_map::WallMap;
use crate::grid::{CellHeight, Outline, Segment, Span};

/// The part of a line that lies in one cell. It is in cell space, with the height as z.
#[derive(Clone, Copy)]
pub struct LinePart<'a> {
    pub map: &'a WallMap,
    pub cell: IVec2,
    pub start: Vec3,
    pub along: Vec3,
    /// The fractions of the whole line at which it enters and leaves the cell.
    pub entered: f32,
    pub left: f32,
    /// The line may dip this far into a surface.
    pub slack: f32,
    /// Whether the line starts in this cell.
    pub is_first: bool,
}

/// Each method returns the fraction of the line at which it is stopped, if it is.
impl LinePart<'_> {
    /// Whatever is in the cell counts as filling it from side to side.
    #[inline(always)]
    pub fn meets_solids(&self) -> Option<f32> {
        let (grid, index) = (&self.map.grid, self.map.index(self.cell));
        match grid.spans_at(index) {
            [] if grid.is_wall_at(index) => self.falls_below(grid.height_at(index).top),
            [] if self.lowest() < grid.height_bounds().1 => self.meets_floor(Vec2::ZERO),
            [] => None,
            spans => self.meets_spans(spans),
        }
    }

    /// Lets a line that meets the cell's solids at `hit` go on over the floor of an outline.
    pub fn refine(&self, mut hit: f32) -> Option<f32> {
        let grid = &self.map.grid;
        for sheet in (0..grid.sheets().count()).filter(|_| grid.has_outlines()) {
            let index = grid.index_on(sheet, self.cell + self.map.to_grid());
            if let Some(outline) = index.and_then(|index| grid.outline_at(index)) {
                hit = hit.max(self.meets_outline(outline, grid.sheets().shift(sheet).as_vec2())?);
            }
        }
        Some(hit)
    }

    /// Tests the pieces between the edges one by one. `shift` leads to the outline's sheet.
    fn meets_outline(&self, outline: &Outline, shift: Vec2) -> Option<f32> {
        let start = self.start.truncate() - self.cell.as_vec2();
        let line = Segment::new(start, start + self.along.truncate());
        let mut ends: SmallVec<[_; 4]> = outline.crossings(line, self.entered, self.left).collect();
        ends.sort_unstable_by(f32::total_cmp);
        let mut piece = Self {
            left: self.entered,
            ..*self
        };
        for edge in ends.into_iter().map(Some).chain([None]) {
            (piece.entered, piece.left) = (piece.left, edge.unwrap_or(self.left));
            let is_over_floor = self.height(piece.entered).max(self.height(piece.left))
                <= outline.ceiling
                && outline.covers(start + line.along() * piece.entered.midpoint(piece.left));
            let hit = if is_over_floor {
                piece.meets_floor(shift)
            } else {
                piece.meets_solids()
            };
            let hit = hit.or_else(|| {
                edge.and_then(|_| {
                    Self {
                        entered: piece.left,
                        ..piece
                    }
                    .meets_solids()
                })
            });
            if hit.is_some() {
                return hit;
            }
        }
        None
    }

    #[inline(always)]
    fn height(&self, share: f32) -> f32 {
        self.start.z + self.along.z * share + self.slack
    }

    #[inline(always)]
    fn lowest(&self) -> f32 {
        self.height(self.entered).min(self.height(self.left))
    }

    #[inline(always)]
    fn falls_below(&self, top: f32) -> Option<f32> {
        first_crossing(self.entered, self.left, |share| self.height(share) - top)
    }

    /// `shift` leads from the first sheet to the floor's sheet.
    #[inline(always)]
    fn meets_floor(&self, shift: Vec2) -> Option<f32> {
        let clearance = |share: f32| {
            self.height(share)
                - self
                    .map
                    .grid
                    .ground_at((self.start + self.along * share).truncate() + shift)
        };
        // Sample just inside the cell, because the next cell may be much higher. The ground also
        // bends at the middle of the cell.
        let [near, middle, far] =
            [0.01, 0.5, 0.99].map(|part| self.entered + (self.left - self.entered) * part);
        first_crossing(near, middle, clearance)
            .filter(|_| !self.is_first || clearance(middle) < 0.0)
            .or_else(|| first_crossing(middle, far, clearance))
    }

    fn meets_spans(&self, spans: &[Span]) -> Option<f32> {
        let grid = &self.map.grid;
        let (first, last) = (self.height(self.entered), self.height(self.left));
        let meets = |(number, span): (usize, &Span)| {
            let low = span.low + 2.0 * self.slack;
            if first.max(last) <= low {
                return None;
            } else if first < low {
                return first_crossing(self.entered, self.left, |share| low - self.height(share));
            }
            let sheet = span.floor as usize;
            let Some(index) = grid.index_on(sheet, self.cell + self.map.to_grid()) else {
                return self.falls_below(span.high);
            };
            let CellHeight { ground, top } = grid.height_at(index);
            match grid.is_wall_at(index) {
                // A script has built a wall on this floor, which reaches at most to the ceiling.
                true => {
                    self.falls_below(top.min(spans.get(number + 1).map_or(top, |above| above.low)))
                }
                false if self.lowest() >= span.high.max(ground) + self.map.grid.headroom() => None,
                false => self.meets_floor(grid.sheets().shift(sheet).as_vec2()),
            }
        };
        spans.iter().enumerate().filter_map(meets).reduce(f32::min)
    }
}

/// Returns where between `from` and `to` a linear `clearance` first falls below zero.
#[inline]
fn first_crossing(from: f32, to: f32, clearance: impl Fn(f32) -> f32) -> Option<f32> {
    match (clearance(from), clearance(to)) {
        (..0.0, _) => Some(from),
        (before, after @ ..0.0) => Some(from + (to - from) * before / (before - after)),
        _ => None,
    }
}
