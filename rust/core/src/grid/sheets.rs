//! Lays the sheets of a level out in one flat grid.
//!
//! A *sheet* is a set of floors that never lie above each other. Sheet 0 covers the whole map at the
//! map's own coordinates. Each further sheet is a strip of rows beyond it, so every search and flow
//! field still works on plain rows and columns.

use std::ops::Range;
use std::sync::Arc;

use glam::{IVec2, Vec2};

use super::{GridError, Region};

/// A level is divided into at most this many sheets.
pub const MAX_SHEETS: usize = 64;
/// This many solid rows lie between two strips, so nothing that looks around a cell sees the next.
const GAP: i32 = 24;

/// The place of one sheet in the grid.
#[derive(Clone, Debug, PartialEq, Eq)]
struct Strip {
    /// The rows of the map that the sheet covers.
    rows: Range<i32>,
    /// The difference between a row of the grid and the row of the map that it stands for.
    shift: i32,
}

/// Converts between the cells of a map and those of the grid that holds its sheets.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Sheets(Option<Arc<[Strip]>>);

impl Sheets {
    /// Lays out a map whose sheets after the first cover `upper_rows`. Also returns the region of
    /// the whole grid.
    pub(super) fn new(map: Region, upper_rows: &[Range<i32>]) -> Result<(Self, Region), GridError> {
        if upper_rows.is_empty() {
            return Ok((Self::default(), map));
        }
        let (all, mut end) = (map.rows(), map.rows().end);
        let mut strips = vec![Strip {
            rows: all.clone(),
            shift: 0,
        }];
        for rows in upper_rows {
            let start = rows.start.clamp(all.start, all.end);
            let rows = start..rows.end.clamp(start, all.end);
            let shift = end + GAP - rows.start;
            end = rows.end + shift;
            strips.push(Strip { rows, shift });
        }
        let region = Region::of_sheets(map.origin(), map.size().with_y(end - all.start));
        let region = region.filter(|_| strips.len() <= MAX_SHEETS);
        Ok((
            Self(Some(strips.into())),
            region.ok_or(GridError::TooManyStoreys)?,
        ))
    }

    /// Returns the layout of a grid whose cells are each split into `parts` along both axes.
    pub(super) fn split(&self, parts: i32) -> Self {
        let split = |strip: &Strip| Strip {
            rows: strip.rows.start * parts..strip.rows.end * parts,
            shift: strip.shift * parts,
        };
        Self((self.0.as_ref()).map(|strips| strips.iter().map(split).collect()))
    }

    /// Returns whether the grid is just the map.
    #[inline]
    pub fn is_single(&self) -> bool {
        self.0.is_none()
    }

    /// Returns the number of sheets.
    #[inline]
    pub fn count(&self) -> usize {
        self.strips().len().max(1)
    }

    /// Returns the rows of the map that each sheet after the first covers.
    pub(super) fn upper_rows(&self) -> Vec<Range<i32>> {
        let upper = self.strips().iter().skip(1);
        upper.map(|strip| strip.rows.clone()).collect()
    }

    /// Returns the rows of the map that a sheet covers. A single sheet covers any row.
    #[inline]
    pub fn rows(&self, sheet: usize) -> Range<i32> {
        match self.strips().get(sheet) {
            Some(strip) => strip.rows.clone(),
            None if sheet == 0 => i32::MIN..i32::MAX,
            None => 0..0,
        }
    }

    /// Returns the offset from a cell of the map to the same cell of `sheet`.
    #[inline]
    pub fn shift(&self, sheet: usize) -> IVec2 {
        IVec2::new(0, self.strips().get(sheet).map_or(0, |strip| strip.shift))
    }

    /// Returns the sheet that a row of the grid belongs to or is nearest to.
    #[inline]
    pub fn sheet_of(&self, row: i32) -> usize {
        let is_reached = |strip: &Strip| strip.rows.start + strip.shift - GAP / 2 <= row;
        // Most rows that are asked about lie in the first sheet.
        match self.strips() {
            [_, second, rest @ ..] if is_reached(second) => 1 + rest.partition_point(is_reached),
            _ => 0,
        }
    }

    /// Returns the cell of the map that a cell of the grid stands for.
    #[inline]
    pub fn on_map(&self, cell: IVec2) -> IVec2 {
        cell - self.shift(self.sheet_of(cell.y))
    }

    /// Works like [`Self::on_map`] for a point, which is in cells.
    #[inline]
    pub fn point_on_map(&self, point: Vec2) -> Vec2 {
        point - self.shift(self.sheet_of(point.y as i32)).as_vec2()
    }

    /// Returns the point of the grid for a point of the map. A point beyond the rows of the sheet
    /// is moved near to them, or it would land on another sheet.
    #[inline]
    pub fn point_on(&self, sheet: usize, point: Vec2) -> Vec2 {
        let Some(Strip { rows, shift }) = self.strips().get(sheet) else {
            return point;
        };
        let [first, last] = [rows.start - GAP / 4, rows.end + GAP / 4].map(|row| row as f32);
        point.with_y(point.y.clamp(first, last) + *shift as f32)
    }

    #[inline]
    fn strips(&self) -> &[Strip] {
        self.0.as_deref().unwrap_or_default()
    }
}
